/* Walks that destroy or move what they visit. */
#include "support/scene.h"

#include <string.h>

/* ROW_LENGTH children in their layout's place, then as many attached ones. */
static pf_object long_row(void) {
    pf_object row = scene_spawn("row");
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("ship"), ROW_LENGTH, NULL,
                                  &(pf_spawn_desc){.parent = row}));
    return row;
}

START_TEST(a_walk_over_siblings_may_destroy_them) {
    pf_world *world = scene.world;
    pf_object row = long_row();
    size_t visited = 0;
    for (pf_object at = pf_first_child(world, row); at.id;
         at = pf_next_sibling(world, at), visited++) {
        pf_object next = pf_next_sibling(world, at);
        ASSERT_OK(pf_destroy(world, _i == 1 ? next : at));
        if (_i)
            ASSERT_OK(pf_destroy(world, _i == 1 ? at : next));
        /* It takes over the memory of a ship that has gone. */
        scene_spawn("ship");
    }
    ck_assert_uint_eq(visited, _i ? ROW_LENGTH : 2 * ROW_LENGTH);
    ck_assert_uint_eq(pf_child_count(world, row), 0);
}
END_TEST

START_TEST(a_walk_over_children_may_move_them) {
    pf_world *world = scene.world;
    pf_object row = long_row(), heir = scene_create("heir", NO_OBJECT);
    for (pf_object at = NO_OBJECT; (at = pf_next_child(world, row, at)).id;) {
        ASSERT_OK(_i == 1 ? pf_detach(world, at, PF_ATTACH_KEEP_LOCAL)
                          : pf_attach(world, at, heir, PF_ATTACH_KEEP_LOCAL));
        if (_i == 2)
            ASSERT_OK(pf_destroy(world, at));
    }
    ck_assert_uint_eq(pf_child_count(world, row), 0);
    ck_assert_uint_eq(pf_child_count(world, heir), _i ? 0 : 2 * ROW_LENGTH);
    ASSERT_NONE(pf_next_child(world, row, heir));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "no child");
}
END_TEST

START_TEST(a_walk_over_a_tree_passes_over_what_has_left_it) {
    pf_world *world = scene.world;
    pf_object root = scene_create("root", NO_OBJECT), heir = scene_create("heir", NO_OBJECT);
    ASSERT_OK(pf_instantiate_many(world, scene_prefab("ship"), 2, NULL,
                                  &(pf_spawn_desc){.parent = root}));
    static const char *const victims[] = {"Left", "Left", "Left", "Barrel", "Right"};
    static const char *const expected[] = {"rsLRsLR", "rsLRsLR", "rsLRsLR", "rsLBRsLBR",
                                           "rsLBRsLBR"};
    char initials[16] = "";
    size_t count = 0;
    for (pf_object at = root; at.id && count < 15; at = pf_next_in_tree(world, root, at)) {
        pf_object parent = pf_parent(world, at);
        initials[count++] = *pf_name(world, at);
        if (strcmp(pf_name(world, at), victims[_i]) != 0)
            continue;
        ASSERT_OK(_i == 1   ? pf_attach(world, at, heir, PF_ATTACH_KEEP_LOCAL)
                  : _i == 2 ? pf_detach(world, at, PF_ATTACH_KEEP_LOCAL)
                            : pf_destroy(world, at));
        if (_i == 3)
            ASSERT_OK(pf_destroy(world, parent));
    }
    ck_assert_str_eq(initials, expected[_i]);
}
END_TEST

START_TEST(a_place_that_is_forgotten_or_gone_is_an_error) {
    pf_world *world = scene.world;
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    ASSERT_OK(pf_destroy(world, left));
    for (int i = 0; i < 255; i++)
        ASSERT_OK(pf_destroy(world, scene_create(NULL, ship)));
    ASSERT_SAME(pf_next_sibling(world, left), scene_find(ship, "Right"));
    ASSERT_OK(pf_destroy(world, _i ? ship : scene_create(NULL, ship)));
    ASSERT_NONE(pf_next_sibling(world, left));
    ASSERT_LAST_ERROR(PF_ERROR_STALE, "destroyed");
}
END_TEST

START_TEST(a_walk_never_goes_on_at_a_place_that_was_left_before_it) {
    pf_world *world = scene.world;
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    pf_object crate = scene_create("crate", ship);
    if (_i)
        ASSERT_OK(pf_detach(world, left, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_attach(world, left, crate, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_destroy(world, crate));
    ASSERT_NONE(pf_next_sibling(world, left));
    ASSERT_NONE(pf_next_in_tree(world, ship, left));
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_loop_test(tests, a_walk_over_siblings_may_destroy_them, 0, 3);
    tcase_add_loop_test(tests, a_walk_over_children_may_move_them, 0, 3);
    tcase_add_loop_test(tests, a_walk_over_a_tree_passes_over_what_has_left_it, 0, 5);
    tcase_add_loop_test(tests, a_place_that_is_forgotten_or_gone_is_an_error, 0, 2);
    tcase_add_loop_test(tests, a_walk_never_goes_on_at_a_place_that_was_left_before_it, 0, 2);
}
