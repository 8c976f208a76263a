/* An object's own active flag, and what its ancestors make of it. */
#include "support/scene.h"

static void set_active(pf_object object, bool active) {
    ASSERT_OK(pf_set_active(scene.world, object, active));
}

START_TEST(an_inactive_object_hides_its_descendants_but_keeps_their_flags) {
    pf_world *world = scene.world;
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    pf_object barrel = scene_find(left, "Barrel");
    scene_spawn("ship");
    set_active(left, false);
    ck_assert(!pf_active(world, left) && !pf_active_in_hierarchy(world, left));
    ck_assert(pf_active(world, barrel) && !pf_active_in_hierarchy(world, barrel));
    ck_assert(pf_active_in_hierarchy(world, scene_find(ship, "Right")));
    ck_assert_uint_eq(scene_count(scene.cargo), 6);
    ck_assert_uint_eq(pf_world_count(world), 8);
    set_active(ship, false);
    ck_assert_uint_eq(scene_count(scene.cargo), 4);
    set_active(ship, true);
    ck_assert(!pf_active_in_hierarchy(world, barrel));
    set_active(left, true);
    ck_assert_uint_eq(scene_count(scene.cargo), 8);
}
END_TEST

START_TEST(activity_follows_attaching_and_detaching) {
    pf_object closet = scene_create(NULL, NO_OBJECT), row = scene_spawn("row");
    pf_object child = scene_find(row, "150");
    set_active(closet, false);
    ASSERT_OK(pf_attach(scene.world, row, closet, PF_ATTACH_KEEP_LOCAL));
    ck_assert_uint_eq(scene_count(0), 0);
    ck_assert(!pf_active_in_hierarchy(scene.world, scene_create(NULL, child)));
    ASSERT_OK(pf_detach(scene.world, child, PF_ATTACH_KEEP_LOCAL));
    ck_assert_uint_eq(scene_count(0), 2);
    ASSERT_OK(pf_detach(scene.world, row, PF_ATTACH_KEEP_LOCAL));
    ck_assert_uint_eq(scene_count(scene.cargo), ROW_LENGTH);
}
END_TEST

START_TEST(a_prefab_can_start_inactive) {
    ASSERT_OK(LOAD_FILES(scene.store, "trap.prefab.yaml",
                         "children: [{name: Jaw, active: false, children: [{name: Tooth}]}]"));
    pf_object traps[70];
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("trap"), 70, traps, SPAWN()));
    ck_assert_uint_eq(scene_count(0), 70);
    ck_assert(pf_active(scene.world, scene_find(traps[69], "Jaw/Tooth")));
    set_active(scene_find(traps[69], "Jaw"), true);
    ck_assert_uint_eq(scene_count(0), 72);
}
END_TEST

START_TEST(a_spawn_under_an_inactive_parent_is_hidden) {
    pf_object closet = scene_create(NULL, NO_OBJECT);
    set_active(closet, false);
    ASSERT_OK(
        pf_instantiate_many(scene.world, scene_prefab("ship"), 70, NULL, SPAWN(.parent = closet)));
    must(pf_instantiate(scene.world, "row", SPAWN(.parent = closet)));
    ck_assert_uint_eq(scene_count(0), 0);
    set_active(closet, true);
    ck_assert_uint_eq(scene_count(scene.cargo), 70 * 4 + ROW_LENGTH);
}
END_TEST

START_TEST(a_clone_takes_its_own_flags_and_not_its_ancestors) {
    pf_world *world = scene.world;
    pf_object ship = scene_spawn("ship");
    set_active(ship, false);
    pf_object left = must(pf_clone(world, scene_find(ship, "Left"), SPAWN()));
    ck_assert(pf_active_in_hierarchy(world, scene_find(left, "Barrel")));
    pf_object copy = must(pf_clone(world, ship, SPAWN()));
    ck_assert(!pf_active(world, copy) && pf_active(world, scene_find(copy, "Left")));
    ck_assert_uint_eq(scene_count(0), 2);

    set_active(ship, true);
    ASSERT_OK(pf_attach(world, ship, copy, PF_ATTACH_KEEP_LOCAL));
    must(pf_clone(world, ship, SPAWN()));
    ck_assert_uint_eq(scene_count(0), 6);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_test(tests, an_inactive_object_hides_its_descendants_but_keeps_their_flags);
    tcase_add_test(tests, activity_follows_attaching_and_detaching);
    ADD_STRATEGY_TEST(tests, a_prefab_can_start_inactive);
    ADD_STRATEGY_TEST(tests, a_spawn_under_an_inactive_parent_is_hidden);
    ADD_STRATEGY_TEST(tests, a_clone_takes_its_own_flags_and_not_its_ancestors);
}
