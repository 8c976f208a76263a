/* Passing over the untouched members of instances changes nothing in a save. */
#include "support/edits.h"
#include "support/saves.h"
#include "support/trees.h"

/* Puts each object where it already is. No instance that has such a member is pruned. */
static void move_in_place(pf_object root) {
    pf_world *world = scene.world;
    for (pf_object at = pf_first_child(world, root); at.id;
         at = pf_next_in_tree(world, root, at)) {
        pf_object next = pf_next_sibling(world, at);
        ASSERT_OK(next.id ? pf_attach_before(world, at, next, PF_ATTACH_KEEP_LOCAL)
                          : pf_attach(world, at, pf_parent(world, at), PF_ATTACH_KEEP_LOCAL));
    }
}

/* Edits that leave an instance's structure alone. */
static void edit_quietly(uint64_t *random, pf_object root) {
    pf_world *world = scene.world;
    pf_object object = random_object(random, root);
    Cargo *cargo = pf_get(world, object, scene.cargo);
    Links *links = pf_get(world, object, scene.links);
    uint32_t choice = random_below(random, 6);
    if (choice == 0 && cargo)
        cargo->weight++;
    else if (choice == 1 && cargo)
        ASSERT_OK(pf_field_set(world, object, "Cargo.weight", pf_int(cargo->weight)));
    else if (choice == 2 && cargo)
        ASSERT_OK(pf_schedule(world, object, 1, "Cargo.weight", pf_int(5)));
    else if (choice == 3 && links && pf_list_count(&links->many))
        *(pf_object *)pf_list_at(&links->many, 0) = random_object(random, root);
    else if (choice == 4 && links)
        links->target = random_object(random, root);
    else if (choice == 5)
        ASSERT_OK(pf_group_add(world, "crew", object));
}

START_TEST(a_save_is_the_same_with_and_without_pruning) {
    uint64_t random = 5 + (uint64_t)_i;
    for (int trial = 0; trial < 150; trial++) {
        pf_object root = scene_spawn(_i ? "row" : "ship");
        for (uint32_t edits = random_below(&random, 8); edits; edits--)
            (random_below(&random, 2) ? random_edit : edit_quietly)(&random, root);
        text_buffer pruned = save_tree(scene.world, root);
        move_in_place(root);
        text_buffer whole = save_tree(scene.world, root);
        ck_assert_uint_eq(pruned.length, whole.length);
        ck_assert(memcmp(pruned.text, whole.text, whole.length) == 0);
        free(whole.text);
        pf_object copy = restore_tree(scene.world, pruned, NULL);
        ASSERT_SAME_TREE(scene.world, copy, root);
        ASSERT_OK(pf_destroy(scene.world, copy));
        ASSERT_OK(pf_destroy(scene.world, root));
    }
}
END_TEST

START_TEST(a_member_with_the_bytes_of_the_prototype_s_reference_is_not_untouched) {
    pf_object ship = scene_spawn("ship");
    pf_blueprint *blueprint = pf_blueprint_open(scene_prefab("ship"));
    links_of(scene_find(ship, "Left/Barrel"))->target =
        ((const Links *)pf_blueprint_get(blueprint, pf_blueprint_find(blueprint, "Left/Barrel"),
                                         scene.links))
            ->target;
    pf_blueprint_close(blueprint);
    ASSERT_NONE(links_of(scene_find(round_trip(scene.world, ship), "Left/Barrel"))->target);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_loop_test(tests, a_save_is_the_same_with_and_without_pruning, 0, 2);
    tcase_add_test(tests, a_member_with_the_bytes_of_the_prototype_s_reference_is_not_untouched);
}
