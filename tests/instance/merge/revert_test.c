/* Listing an instance's differences from its prefab, and reverting them. */
#include "support/edits.h"
#include "support/events.h"
#include "support/shortage.h"
#include "support/trees.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pf_differences *differences_of(pf_object root) {
    pf_differences *list = pf_differences_of(scene.world, root);
    ck_assert_msg(list, "%s", pf_last_error()->message);
    return list;
}

/* As "kind:name:detail" words. The caller frees it. */
static char *describe(pf_object root) {
    static const char *const kinds[] = {"field",   "+component", "-component", "name", "active",
                                        "+object", "-object",    "moved",      "order"};
    pf_differences *list = differences_of(root);
    char *text = calloc(list->count + 1, 200), *end = text;
    for (size_t i = 0; i < list->count; i++) {
        const pf_difference *item = &list->items[i];
        end += snprintf(end, 200, "%s%s:%s:%s", end == text ? "" : " ", kinds[item->kind],
                        item->original.id ? pf_blueprint_name(list->blueprint, item->original)
                                          : pf_name(scene.world, item->object),
                        *item->field || !item->component
                            ? item->field
                            : pf_store_type_name(scene.store, item->component));
    }
    pf_differences_free(list);
    return text;
}

static pf_status revert_number(pf_object root, size_t number) {
    pf_differences *list = differences_of(root);
    ck_assert_uint_lt(number, list->count);
    pf_status status = pf_revert(scene.world, root, &list->items[number]);
    pf_differences_free(list);
    return status;
}

START_TEST(a_new_instance_and_its_clone_have_no_differences) {
    const char *names[] = {"bullet", "ship", "row", "sampler"};
    for (size_t i = 0; i < 4; i++) {
        pf_object root = must(pf_instantiate(scene.world, names[i],
                                             SPAWN(.parent = scene_create("Hangar", NO_OBJECT))));
        ASSERT_TEXT(describe(root), "");
        ASSERT_TEXT(describe(must(pf_clone(scene.world, root, SPAWN(.shallow = false)))), "");
    }
}
END_TEST

START_TEST(each_kind_of_difference_is_listed) {
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left"),
              right = scene_find(ship, "Right");
    cargo_of(ship)->weight = 21;
    scene_add(ship, scene.tag);
    ASSERT_OK(pf_attach_before(scene.world, right, left, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_rename(scene.world, left, "Port"));
    ASSERT_OK(pf_destroy(scene.world, scene_find(left, "Barrel")));
    ASSERT_OK(pf_set_active(scene.world, right, false));
    ASSERT_OK(pf_remove(scene.world, right, scene.cargo));
    scene_create("Flag", right);
    ASSERT_TEXT(describe(ship),
                "field:ship:Cargo.weight +component:ship:Tag order:ship: name:Left: "
                "-object:Barrel: active:Right: -component:Right:Cargo +object:Flag:");
    ASSERT_OK(pf_detach(scene.world, left, PF_ATTACH_KEEP_LOCAL));
    char *text = describe(ship);
    ck_assert_ptr_nonnull(strstr(text, "moved:Left:"));
    free(text);
}
END_TEST

START_TEST(reverting_one_leaves_the_others_and_keeps_pointers) {
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    Cargo *cargo = cargo_of(left);
    cargo_of(ship)->weight = 5;
    cargo->weight = 6;
    ASSERT_OK(revert_number(ship, 1));
    ASSERT_TEXT(describe(ship), "field:ship:Cargo.weight");
    ck_assert_ptr_eq(cargo_of(left), cargo);
    ck_assert_int_eq(cargo->weight, 1);
}
END_TEST

START_TEST(a_removed_child_returns_with_its_descendants_its_place_and_references_to_it) {
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    ASSERT_OK(pf_destroy(scene.world, left));
    ASSERT_TEXT(describe(ship), "-object:Left:");
    ASSERT_OK(revert_number(ship, 0));
    ASSERT_SAME_TREE(scene.world, ship, scene_spawn("ship"));
    ck_assert(!pf_alive(scene.world, left));
    ASSERT_SAME(scene_find(ship, "$barrel"), scene_find(ship, "Left/Barrel"));
}
END_TEST

START_TEST(reverting_runs_the_hooks) {
    pf_object ship = scene_spawn("ship");
    ASSERT_OK(pf_destroy(scene.world, scene_find(ship, "Left")));
    scene_add(scene_create("Flag", ship), scene.cargo);
    cargo_of(ship)->weight = 0;
    ASSERT_OK(pf_world_set_hooks(scene.world, scene.cargo,
                                 &(pf_hooks){.create = record_create,
                                             .destroy = record_destroy,
                                             .changed = record_changed}));
    ASSERT_OK(pf_revert(scene.world, ship, NULL));
    ck_assert_str_eq(recorded_events(), "destroy:Flag changed:ship create:Left create:Barrel ");
}
END_TEST

START_TEST(bad_requests_are_refused) {
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    ck_assert_ptr_null(pf_differences_of(scene.world, left));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "'Left' is not the root");
    ASSERT_FAILS(pf_revert(scene.world, NO_OBJECT, NULL), PF_ERROR_STALE, "null");
    ASSERT_FAILS(pf_revert(scene.world, ship, &(pf_difference){.kind = PF_DIFFERENCE_NAME}),
                 PF_ERROR_NOT_FOUND, "that difference");
    ASSERT_OK(pf_detach(scene.world, left, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_attach(scene.world, ship, left, PF_ATTACH_KEEP_LOCAL));
    ASSERT_FAILS(pf_revert(scene.world, ship, NULL), PF_ERROR_CYCLE, "below one of its own");
}
END_TEST

static pf_object edited(uint64_t *random, const char *name) {
    pf_object root = scene_spawn(name);
    for (uint32_t count = 1 + random_below(random, 14); count; count--)
        random_edit(random, root);
    return random_below(random, 3) ? root : must(pf_clone(scene.world, root, NULL));
}

START_TEST(reverting_all_of_any_edits_gives_a_fresh_instance) {
    uint64_t random = 1;
    for (int round = 0; round < 400; round++) {
        const char *name = round % 20 ? "ship" : "row";
        pf_object root = edited(&random, name);
        ASSERT_OK(pf_revert(scene.world, root, NULL));
        ASSERT_TEXT(describe(root), "");
        ASSERT_SAME_TREE(scene.world, root, scene_spawn(name));
    }
}
END_TEST

START_TEST(reverting_one_at_a_time_in_any_order_ends_at_a_fresh_instance) {
    uint64_t random = 2;
    for (int round = 0; round < 300; round++) {
        pf_object root = edited(&random, "ship");
        for (int turn = 0;; turn++) {
            ck_assert_int_lt(turn, 200);
            pf_differences *list = differences_of(root);
            uint32_t count = (uint32_t)list->count;
            pf_differences_free(list);
            if (count == 0)
                break;
            if (revert_number(root, random_below(&random, count)) != PF_OK)
                ck_assert_ptr_nonnull(strstr(pf_last_error()->message, "revert that first"));
        }
        ASSERT_SAME_TREE(scene.world, root, scene_spawn("ship"));
    }
}
END_TEST

static pf_status revert_all(pf_object root) {
    return pf_revert(scene.world, root, NULL);
}

START_TEST(a_revert_that_runs_out_of_memory_changes_nothing) {
    size_t failures = 0;
    uint64_t random = 3;
    for (int round = 0; round < 25; round++) {
        scene_new_world(NULL);
        pf_object root = edited(&random, "ship");
        failures += try_without_memory(revert_all, root);
        ASSERT_SAME_TREE(scene.world, root, scene_spawn("ship"));
    }
    ck_assert_uint_gt(failures, 25);
}
END_TEST

START_TEST(a_move_back_that_would_make_a_cycle_is_refused) {
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    pf_object barrel = scene_find(left, "Barrel");
    ASSERT_OK(pf_attach(scene.world, barrel, ship, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_attach(scene.world, left, barrel, PF_ATTACH_KEEP_LOCAL));
    pf_differences *list = differences_of(ship);
    size_t at = 0;
    while (list->items[at].kind != PF_DIFFERENCE_OBJECT_MOVED ||
           list->items[at].object.id != barrel.id)
        ck_assert_uint_lt(++at, list->count);
    ASSERT_FAILS(pf_revert(scene.world, ship, &list->items[at]), PF_ERROR_CYCLE,
                 "revert that first");
    pf_differences_free(list);
    ASSERT_OK(pf_revert(scene.world, ship, NULL));
    ASSERT_SAME_TREE(scene.world, ship, scene_spawn("ship"));
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    ADD_STRATEGY_TEST(tests, a_new_instance_and_its_clone_have_no_differences);
    tcase_add_test(tests, each_kind_of_difference_is_listed);
    tcase_add_test(tests, reverting_one_leaves_the_others_and_keeps_pointers);
    tcase_add_test(tests,
                   a_removed_child_returns_with_its_descendants_its_place_and_references_to_it);
    tcase_add_test(tests, reverting_runs_the_hooks);
    tcase_add_test(tests, bad_requests_are_refused);
    tcase_add_test(tests, reverting_all_of_any_edits_gives_a_fresh_instance);
    tcase_add_test(tests, reverting_one_at_a_time_in_any_order_ends_at_a_fresh_instance);
    tcase_add_test(tests, a_revert_that_runs_out_of_memory_changes_nothing);
    tcase_add_test(tests, a_move_back_that_would_make_a_cycle_is_refused);
}
