/* Parents, the order of children, and finding objects by path. */
#include "support/saves.h"
#include "support/scene.h"
#include "support/trees.h"

static void attach(pf_object object, pf_object parent) {
    ASSERT_OK(pf_attach(scene.world, object, parent, PF_ATTACH_KEEP_LOCAL));
}

static void attach_before(pf_object object, pf_object sibling) {
    ASSERT_OK(pf_attach_before(scene.world, object, sibling, PF_ATTACH_KEEP_LOCAL));
}

START_TEST(children_keep_the_order_they_were_given) {
    pf_object ship = scene_spawn("ship");
    pf_object left = scene_find(ship, "Left"), right = scene_find(ship, "Right");
    pf_object tail = scene_create("Tail", ship), nose = scene_create("Nose", NO_OBJECT);
    attach_before(nose, left);
    ASSERT_OUTLINE(scene.world, ship, "ship(Nose Left(Barrel) Right Tail)");
    attach_before(right, left);
    ASSERT_OUTLINE(scene.world, ship, "ship(Nose Right Left(Barrel) Tail)");
    attach_before(right, left);
    ASSERT_OUTLINE(scene.world, ship, "ship(Nose Right Left(Barrel) Tail)");
    attach_before(nose, nose);
    ASSERT_OUTLINE(scene.world, ship, "ship(Nose Right Left(Barrel) Tail)");
    attach(nose, ship);
    ASSERT_OUTLINE(scene.world, ship, "ship(Right Left(Barrel) Tail Nose)");
    attach_before(tail, scene_find(left, "Barrel"));
    ASSERT_OUTLINE(scene.world, ship, "ship(Right Left(Tail Barrel) Nose)");
    ASSERT_SAME(pf_parent(scene.world, tail), left);
    ck_assert_uint_eq(pf_child_count(scene.world, ship), 3);
    ASSERT_OUTLINE(scene.world, scene_spawn("ship"), "ship(Left(Barrel) Right)");
}
END_TEST

START_TEST(detaching_makes_a_root) {
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left"), roots[3] = {0};
    ASSERT_OK(pf_detach(scene.world, left, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_detach(scene.world, left, PF_ATTACH_KEEP_LOCAL));
    ASSERT_NONE(pf_parent(scene.world, left));
    ASSERT_NONE(pf_next_sibling(scene.world, left));
    ASSERT_OUTLINE(scene.world, ship, "ship(Right)");
    ck_assert_uint_eq(pf_world_roots(scene.world, roots, 1), 2);
    ASSERT_NONE(roots[1]);
    ck_assert_uint_eq(pf_world_roots(scene.world, roots, 3), 2);
    ck_assert((roots[0].id == ship.id && roots[1].id == left.id) ||
              (roots[0].id == left.id && roots[1].id == ship.id));
}
END_TEST

START_TEST(an_instance_can_be_turned_upside_down) {
    pf_object ship = scene_spawn("ship"), barrel = scene_find(ship, "Left/Barrel");
    pf_object holder = scene_create("holder", NO_OBJECT);
    if (_i)
        attach(barrel, holder);
    else
        ASSERT_OK(pf_detach(scene.world, barrel, PF_ATTACH_KEEP_LOCAL));
    attach(ship, barrel);
    ASSERT_OUTLINE(scene.world, barrel, "Barrel(ship(Left Right))");
    ASSERT_OK(pf_destroy(scene.world, barrel));
    ASSERT_OUTLINE(scene.world, holder, "holder");
    ck_assert_uint_eq(pf_world_count(scene.world), 1);
}
END_TEST

START_TEST(attaching_into_its_own_subtree_is_a_cycle) {
    pf_world *world = scene.world;
    pf_object ship = scene_spawn("ship"), barrel = scene_find(ship, "Left/Barrel");
    pf_object scope = scene_create("Scope", barrel);
    ASSERT_FAILS(pf_attach(world, ship, ship, PF_ATTACH_KEEP_LOCAL), PF_ERROR_CYCLE, "");
    ASSERT_FAILS(pf_attach(world, ship, barrel, PF_ATTACH_KEEP_GLOBAL), PF_ERROR_CYCLE, "");
    ASSERT_FAILS(pf_attach(world, ship, scope, PF_ATTACH_KEEP_LOCAL), PF_ERROR_CYCLE, "");
    ASSERT_FAILS(pf_attach_before(world, barrel, scope, PF_ATTACH_KEEP_LOCAL), PF_ERROR_CYCLE, "");
    ASSERT_OUTLINE(world, ship, "ship(Left(Barrel(Scope)) Right)");
    ck_assert(transform_of(ship)->position.x == 1);
}
END_TEST

START_TEST(a_walk_is_in_pre_order_and_stays_under_its_root) {
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    scene_create("Scope", left);
    const char *names[] = {"ship", "Left", "Barrel", "Scope", "Right"};
    pf_object object = ship;
    for (size_t i = 0; i < 5; i++, object = pf_next_in_tree(scene.world, ship, object))
        ck_assert_str_eq(pf_name(scene.world, object), names[i]);
    ASSERT_NONE(object);
    ASSERT_NONE(pf_next_in_tree(scene.world, left, scene_find(left, "Scope")));
}
END_TEST

static void assert_row(pf_object row, const pf_object *children, const bool *gone) {
    pf_object child = pf_first_child(scene.world, row);
    size_t count = 0;
    for (size_t i = 0; i < ROW_LENGTH; i++) {
        if (gone[i])
            continue;
        if (child.id != children[i].id)
            ck_abort_msg("child %zu is out of place", i);
        child = pf_next_sibling(scene.world, child);
        count++;
    }
    ASSERT_NONE(child);
    ck_assert_uint_eq(pf_child_count(scene.world, row), count);
}

/* From the front, from the back, from the middle, and alternately. */
static size_t victim(int order, size_t turn) {
    size_t orders[] = {turn, ROW_LENGTH - 1 - turn, (turn + 50) % ROW_LENGTH,
                       2 * turn % ROW_LENGTH + 2 * turn / ROW_LENGTH};
    return orders[order];
}

START_TEST(order_survives_losing_long_runs_of_siblings) {
    bool moving = _i & 4, starved = _i & 8;
    pf_object row = scene_spawn("row"), shelter = scene_create(NULL, NO_OBJECT);
    pf_object children[ROW_LENGTH] = {pf_first_child(scene.world, row)};
    bool gone[ROW_LENGTH] = {false};
    for (size_t i = 1; i < ROW_LENGTH; i++)
        children[i] = pf_next_sibling(scene.world, children[i - 1]);
    for (size_t turn = 0; turn < ROW_LENGTH; turn++) {
        size_t index = victim(_i & 3, turn);
        gone[index] = true;
        if (moving && (!starved || turn % 2)) {
            attach(children[index], shelter);
        } else {
            scene.counts.fail_all = starved;
            ASSERT_OK(pf_destroy(scene.world, children[index]));
            scene.counts.fail_all = false;
        }
        assert_row(row, children, gone);
    }
    scene_create("last", row);
    ASSERT_OUTLINE(scene.world, row, "row(last)");
}
END_TEST

START_TEST(paths_go_down_up_and_from_the_root) {
    pf_object ship = scene_spawn("ship"), left = pf_first_child(scene.world, ship);
    pf_object barrel = pf_first_child(scene.world, left);
    pf_object right = pf_next_sibling(scene.world, left);
    ASSERT_SAME(scene_find(ship, "Left/Barrel"), barrel);
    ASSERT_SAME(scene_find(ship, "."), ship);
    ASSERT_SAME(scene_find(barrel, "../../Right/."), right);
    ASSERT_SAME(scene_find(barrel, "/"), ship);
    ASSERT_SAME(scene_find(barrel, "/Right"), right);
    ASSERT_SAME(scene_find(right, "$barrel"), barrel);
    ASSERT_SAME(scene_find(right, "$left/Barrel"), barrel);
}
END_TEST

START_TEST(the_root_of_a_path_is_the_nearest_instance_or_else_the_tree) {
    pf_object top = scene_create("top", NO_OBJECT), middle = scene_create("middle", top);
    pf_object outer = scene_spawn("ship"), inner = scene_spawn("ship");
    attach(outer, middle);
    attach(inner, scene_find(outer, "Right"));
    pf_object added = scene_create("added", scene_find(inner, "Left"));
    ASSERT_SAME(scene_find(middle, "/"), top);
    ASSERT_SAME(scene_find(scene_find(outer, "Right"), "/"), outer);
    ASSERT_SAME(scene_find(added, "/"), inner);
    ASSERT_SAME(scene_find(added, "$right"), scene_find(inner, "Right"));
    ASSERT_SAME(scene_find(outer, "Right/ship/$barrel"), scene_find(inner, "Left/Barrel"));
    ASSERT_NONE(pf_find(scene.world, middle, "$left"));
    ASSERT_LAST_ERROR(PF_ERROR_NOT_FOUND, "left");
}
END_TEST

START_TEST(an_id_survives_renames_and_moves_but_not_destruction) {
    pf_object ship = scene_spawn("ship"), barrel = scene_find(ship, "Left/Barrel");
    ASSERT_OK(pf_rename(scene.world, barrel, "Tube"));
    attach(barrel, scene_find(ship, "Right"));
    ASSERT_SAME(scene_find(ship, "$barrel"), barrel);
    ASSERT_SAME(scene_find(ship, "Right/Tube"), barrel);
    ASSERT_OK(pf_destroy(scene.world, barrel));
    ASSERT_NONE(pf_find(scene.world, ship, "$barrel"));
    ASSERT_LAST_ERROR(PF_ERROR_NOT_FOUND, "barrel");
}
END_TEST

START_TEST(a_backslash_escapes_special_characters) {
    const char *cases[][2] = {{"a/b", "a\\/b"}, {"..", "\\.\\."}, {"$left", "\\$left"},
                              {"a:b", "a\\:b"}, {"a=b", "a\\=b"}, {"a\\b", "a\\\\b"}};
    pf_object ship = scene_spawn("ship");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        pf_object child = scene_create(cases[i][0], ship);
        ASSERT_SAME(scene_find(ship, cases[i][1]), child);
    }
}
END_TEST

START_TEST(a_path_that_leads_nowhere_or_two_ways_says_so) {
    pf_object ship = scene_spawn("ship");
    ASSERT_NONE(pf_find(scene.world, ship, "Left/Muzzle"));
    ASSERT_LAST_ERROR(PF_ERROR_NOT_FOUND, "Muzzle");
    ASSERT_NONE(pf_find(scene.world, ship, "Lef"));
    ASSERT_LAST_ERROR(PF_ERROR_NOT_FOUND, "Lef");
    ASSERT_NONE(pf_find(scene.world, ship, ".."));
    ASSERT_LAST_ERROR(PF_ERROR_NOT_FOUND, "..");
    pf_object twin = scene_create("Left", ship);
    ASSERT_NONE(pf_find(scene.world, ship, "Left/Barrel"));
    ASSERT_LAST_ERROR(PF_ERROR_AMBIGUOUS, "Left");
    ASSERT_OK(pf_destroy(scene.world, twin));
    ck_assert_str_eq(pf_name(scene.world, scene_find(ship, "Left/Barrel")), "Barrel");
}
END_TEST

START_TEST(a_nested_prefab_keeps_its_ids_wherever_it_is_attached) {
    pf_world *world = scene.world;
    ASSERT_OK(LOAD_FILES(scene.store, "goblin.prefab.yaml",
                         "children: [{name: Club, id: weapon}, {name: Hand}]", "camp.prefab.yaml",
                         "children: [{name: Rider, prefab: goblin}]"));
    pf_object camp = scene_spawn("camp"), mount = scene_spawn("goblin");
    if (_i == 1) {
        ASSERT_OK(pf_rename(world, camp, "edited"));
        camp = must(pf_clone(world, camp, NULL));
    }
    if (_i == 4) {
        ASSERT_OK(pf_destroy(world, scene_find(camp, "Rider")));
        ASSERT_OK(pf_revert(world, camp, NULL));
    }
    pf_object rider = scene_find(camp, "Rider"), own = scene_find(rider, "Club");
    ASSERT_OK(pf_attach(world, rider, mount, PF_ATTACH_KEEP_LOCAL));
    if (_i == 2)
        ASSERT_OK(pf_destroy(world, camp));
    if (_i == 3) {
        ASSERT_OK(pf_rename(world, mount, "Mount"));
        text_buffer save = save_of(world, NULL);
        world = scene_new_world(NULL);
        pf_restored *restored = pf_world_restore(world, save.text, save.length, NULL);
        ck_assert_uint_eq(restored->root_count, 2);
        mount = restored->roots[strcmp(pf_name(world, restored->roots[0]), "Mount") != 0];
        pf_restored_free(restored);
        free(save.text);
        rider = scene_find(mount, "Rider");
        own = scene_find(rider, "Club");
    }
    pf_object hand = scene_find(rider, "Hand");
    ASSERT_SAME(scene_find(rider, "$weapon"), own);
    ASSERT_SAME(scene_find(hand, "$weapon"), own);
    ASSERT_SAME(scene_find(scene_create("Ring", hand), "$weapon"), own);
    ASSERT_SAME(scene_find(mount, "Rider/$weapon"), own);
    ASSERT_SAME(scene_find(mount, "$weapon"), scene_find(mount, "Club"));

    ASSERT_OK(pf_destroy(world, own));
    ASSERT_NONE(pf_find(world, rider, "$weapon"));
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_test(tests, children_keep_the_order_they_were_given);
    tcase_add_test(tests, detaching_makes_a_root);
    tcase_add_loop_test(tests, an_instance_can_be_turned_upside_down, 0, 2);
    tcase_add_test(tests, attaching_into_its_own_subtree_is_a_cycle);
    tcase_add_test(tests, a_walk_is_in_pre_order_and_stays_under_its_root);
    tcase_add_loop_test(tests, order_survives_losing_long_runs_of_siblings, 0, 16);
    tcase_add_test(tests, paths_go_down_up_and_from_the_root);
    tcase_add_test(tests, the_root_of_a_path_is_the_nearest_instance_or_else_the_tree);
    tcase_add_test(tests, an_id_survives_renames_and_moves_but_not_destruction);
    tcase_add_test(tests, a_backslash_escapes_special_characters);
    tcase_add_test(tests, a_path_that_leads_nowhere_or_two_ways_says_so);
    tcase_add_loop_test(tests, a_nested_prefab_keeps_its_ids_wherever_it_is_attached, 0, 5);
}
