/* Merging reloaded prefabs into live instances. */
#include "support/edits.h"
#include "support/events.h"
#include "support/shortage.h"
#include "support/trees.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static test_folder folder;

static void open_folder(void) {
    folder = folder_create();
}

static void close_folder(void) {
    folder_destroy(&folder);
}

static void write_prefab(const char *name, const char *text) {
    char file[100];
    snprintf(file, sizeof file, "%s.prefab.yaml", name);
    folder_write(&folder, file, text);
    ASSERT_OK(pf_store_load(scene.store, folder.path));
}

static void reload(const char *text) {
    write_prefab("cart", text);
    ASSERT_OK(pf_world_merge(scene.world));
}

static pf_object start(const char *text) {
    write_prefab("cart", text);
    return scene_spawn("cart");
}

static pf_sprite *sprite_of(pf_object object) {
    return scene_get(object, PF_SPRITE);
}

START_TEST(live_instances_change_only_when_they_are_merged) {
    pf_object cart = start("components: {Cargo: {weight: 1}}");
    write_prefab("cart", "components: {Cargo: {weight: 2}, Tag: }");
    pf_object newer = must(pf_instantiate(scene.world, "cart", SPAWN(.shallow = false)));
    ck_assert_ptr_nonnull(pf_get(scene.world, newer, scene.tag));
    ck_assert_int_eq(cargo_of(cart)->weight, 1);
    ASSERT_OK(pf_world_merge(scene.world));
    ASSERT_SAME_TREE(scene.world, cart, newer);
    ASSERT_SAME_TREE(scene.world, must(pf_clone(scene.world, cart, SPAWN(.shallow = false))),
                     newer);
}
END_TEST

START_TEST(a_base_reaches_its_variants_and_what_nests_them) {
    write_prefab("cart", "components: {Cargo: {weight: 1}, Sprite: {layer: 1}}");
    write_prefab("heavy", "prefab: cart\ncomponents: {Cargo: {weight: 50}}");
    write_prefab("train", "children: [{name: Car, prefab: heavy}]");
    const char *names[] = {"cart", "heavy", "train"};
    pf_object roots[3];
    for (int i = 0; i < 3; i++)
        roots[i] = must(pf_instantiate(scene.world, names[i], SPAWN(.shallow = false)));
    reload("components: {Cargo: {weight: 2}, Sprite: {layer: 7}}\nchildren: [{name: Wheel}]");
    for (int i = 0; i < 3; i++)
        ASSERT_SAME_TREE(scene.world, roots[i], scene_spawn(names[i]));
    ck_assert_int_eq(cargo_of(scene_find(roots[2], "Car"))->weight, 50);
    ck_assert_int_eq(sprite_of(scene_find(roots[2], "Car"))->layer, 7);
}
END_TEST

START_TEST(live_state_survives_a_reload_and_a_half_written_file_changes_nothing) {
    write_prefab("cart", "components: {Sprite: {layer: 1, texture: a.png}}\nchildren: [{name: "
                         "Kept, components: {Cargo: }}, {name: Lost}]");
    pf_object depot = scene_create("Depot", NO_OBJECT);
    pf_object cart = must(pf_instantiate(scene.world, "cart", SPAWN(.parent = depot)));
    pf_object kept = scene_find(cart, "Kept"), lost = scene_find(cart, "Lost");
    pf_sprite *sprite = sprite_of(cart);
    Cargo *cargo = cargo_of(kept);
    sprite->layer = 9;
    scene_add(cart, scene.tag);
    scene_create("Rider", lost);

    reload("components: {Sprite: {layer: 2, texture: b.png}}\nchildren: [{name: Kept, components: "
           "{Cargo: }}]");
    ASSERT_OUTLINE(scene.world, depot, "Depot(cart(Kept Rider))");
    ck_assert_ptr_eq(sprite_of(cart), sprite);
    ck_assert_ptr_eq(cargo_of(kept), cargo);
    ck_assert_int_eq(sprite->layer, 9);
    ck_assert_str_eq(pf_string_text(sprite->texture), "b.png");
    ck_assert_ptr_nonnull(pf_get(scene.world, cart, scene.tag));
    ck_assert(!pf_alive(scene.world, lost));

    char *before = world_snapshot(scene.world);
    folder_write(&folder, "cart.prefab.yaml", "components: {Sprite: {layer: 3, tex");
    ck_assert_int_ne(pf_store_load(scene.store, folder.path), PF_OK);
    ASSERT_OK(pf_world_merge(scene.world));
    ASSERT_TEXT(world_snapshot(scene.world), before);
    free(before);
}
END_TEST

START_TEST(fields_compare_with_the_version_last_merged_and_containers_whole) {
    pf_object cart = start("components: {Cargo: {weight: 1}, Collider: {points: [[1, 1]]}}");
    pf_object other = scene_spawn("cart");
    pf_list *points = scene_field(cart, "Collider.points");
    ck_assert_ptr_nonnull(pf_list_append(scene.world, points, pf_default()));
    reload("components: {Cargo: {weight: 2}, Collider: {points: [[5, 5], [6, 6], [7, 7]]}}");
    reload("components: {Cargo: {weight: 3}, Collider: {points: [[5, 5], [6, 6], [8, 8]]}}");
    ck_assert_int_eq(cargo_of(cart)->weight, 3);
    ck_assert_uint_eq(pf_list_count(points), 2);
    ck_assert_float_eq(((pf_vec2 *)pf_list_at(points, 0))->x, 1);
    ASSERT_SAME_TREE(scene.world, other, scene_spawn("cart"));
    ASSERT_SAME_TREE(scene.world, other,
                     must(pf_clone(scene.world, other, SPAWN(.shallow = false))));
}
END_TEST

START_TEST(transient_state_stays_and_new_defaults_arrive) {
    folder_write(
        &folder, "a.types.yaml",
        "Oven: {fields: {heat: {type: i32, transient: true}, size: {type: i32, default: 1}}}");
    pf_object cart = start("components: {Oven: }");
    ASSERT_OK(pf_field_set(scene.world, cart, "Oven.heat", pf_int(200)));
    folder_write(
        &folder, "a.types.yaml",
        "Oven: {fields: {heat: {type: i32, transient: true}, size: {type: i32, default: 4}}}");
    reload("components: {Oven: }");
    ck_assert_int_eq(*(int32_t *)scene_field(cart, "Oven.heat"), 200);
    ck_assert_int_eq(*(int32_t *)scene_field(cart, "Oven.size"), 4);
}
END_TEST

START_TEST(objects_match_by_id_then_by_name_or_former_name_then_by_order) {
    pf_object cart = start("children: [{name: A, id: a}, {name: B}, {name: C}, {name: C}]");
    pf_object a = pf_first_child(scene.world, cart), b = pf_next_sibling(scene.world, a);
    pf_object c = pf_next_sibling(scene.world, b), second_c = pf_next_sibling(scene.world, c);
    reload("children:\n- {name: A}\n- {name: C}\n- {name: B}\n- {name: D, renamed_from: B, "
           "children: [{name: Moved, id: a}]}");
    ASSERT_OUTLINE(scene.world, cart, "cart(A C B D(Moved))");
    ASSERT_SAME(scene_find(cart, "D/Moved"), a);
    ASSERT_SAME(scene_find(cart, "$a"), a);
    ASSERT_SAME(scene_find(cart, "D"), b);
    ASSERT_SAME(scene_find(cart, "C"), c);
    ck_assert(!pf_alive(scene.world, second_c));
}
END_TEST

START_TEST(what_the_program_removed_renamed_or_moved_stays_so) {
    pf_object cart = start("components: {Tag: }\nchildren: [{name: A}, {name: B, id: b}, {name: "
                           "C, components: {Cargo: }}]");
    pf_object c = scene_find(cart, "C");
    ASSERT_OK(pf_remove(scene.world, cart, scene.tag));
    ASSERT_OK(pf_destroy(scene.world, scene_find(cart, "A")));
    ASSERT_OK(pf_rename(scene.world, scene_find(cart, "B"), "Mine"));
    ASSERT_OK(pf_detach(scene.world, c, PF_ATTACH_KEEP_LOCAL));
    scene_create("Rider", cart);
    reload("components: {Tag: }\nchildren: [{name: A, children: [{}]}, {name: B2, id: b}, {name: "
           "New}, {name: C, components: {Cargo: {weight: 4}}}]");
    ASSERT_OUTLINE(scene.world, cart, "cart(Mine New Rider)");
    ck_assert_ptr_null(pf_get(scene.world, cart, scene.tag));
    ASSERT_NONE(pf_parent(scene.world, c));
    ck_assert_int_eq(cargo_of(c)->weight, 4);
}
END_TEST

static void on_create(const pf_hook_event *event) {
    record_create(event);
    ASSERT_FAILS(pf_world_merge(event->world), PF_ERROR_BUSY, "hook");
}

START_TEST(hooks_hear_of_just_what_changed) {
    start("components: {Sprite: }\nchildren: [{name: Same, components: {Sprite: }}, {name: Old, "
          "components: {Sprite: }}]");
    ASSERT_OK(pf_world_set_hooks(
        scene.world, PF_SPRITE,
        &(pf_hooks){.create = on_create, .destroy = record_destroy, .changed = record_changed}));
    reload("components: {Sprite: {layer: 1, texture: a}}\nchildren: [{name: Same, components: "
           "{Sprite: }}, {name: New, components: {Sprite: }}]");
    ck_assert_str_eq(recorded_events(), "destroy:Old changed:cart create:New ");
}
END_TEST

START_TEST(instances_follow_an_alias_and_outlive_an_unloaded_prefab) {
    pf_object cart = start("components: {Sprite: {texture: a.png}}");
    folder_delete(&folder, "cart.prefab.yaml");
    write_prefab("wagon", "aliases: [cart]\ncomponents: {Sprite: {texture: b.png}}");
    ASSERT_OK(pf_world_merge(scene.world));
    ck_assert_str_eq(pf_prefab_name(pf_prefab_of(scene.world, cart)), "wagon");
    folder_delete(&folder, "wagon.prefab.yaml");
    write_prefab("other", "{}");
    ASSERT_OK(pf_world_merge(scene.world));
    ck_assert_str_eq(pf_string_text(sprite_of(must(pf_clone(scene.world, cart, NULL)))->texture),
                     "b.png");
}
END_TEST

/* Up to eight objects with ids, in a random tree, with random values and references. */
static void write_object(char **end, uint64_t *random, int object, const int *parents) {
    int target = (int)random_below(random, 8);
    *end += sprintf(*end, "{id: o%d, name: N%d-%u, active: %s, components: {", object, object,
                    random_below(random, 2), random_below(random, 5) ? "true" : "false");
    if (random_below(random, 2))
        *end += sprintf(*end, "Sprite: {texture: t%u}, ", random_below(random, 100000));
    if (random_below(random, 4) == 0)
        *end += sprintf(*end, "Bulk: {cells.3: %u}, ", random_below(random, 9));
    if (parents[target] >= 0 && random_below(random, 2))
        *end += sprintf(*end, "Links: {target: $o%d, many: [., $o%d], scores: {$o%d: 1}}", target,
                        target, target);
    *end += sprintf(*end, "}, children: [");
    for (int i = 0, first = (int)random_below(random, 8); i < 8; i++) {
        int child = (first + i) % 8;
        if (child && parents[child] == object) {
            write_object(end, random, child, parents);
            *end += sprintf(*end, ", ");
        }
    }
    *end += sprintf(*end, "]}");
}

static void write_random_cart(uint64_t *random) {
    int parents[8] = {0}, placed[8] = {0};
    uint32_t count = 1;
    for (int i = 0, first = (int)random_below(random, 7); i < 7; i++) {
        int object = 1 + (first + i) % 7;
        parents[object] = random_below(random, 4) ? placed[random_below(random, count)] : -1;
        if (parents[object] >= 0)
            placed[count++] = object;
    }
    char text[4000], *end = text;
    write_object(&end, random, 0, parents);
    write_prefab("cart", text);
}

START_TEST(an_untouched_instance_equals_a_new_one_after_any_reloads) {
    uint64_t random = 1;
    write_random_cart(&random);
    pf_object first = scene_spawn("cart"), edited = scene_spawn("cart");
    for (int round = 0; round < 500; round++) {
        pf_object previous = scene_spawn("cart"), clone = must(pf_clone(scene.world, first, NULL));
        random_edit(&random, edited);
        write_random_cart(&random);
        ASSERT_OK(pf_world_merge(scene.world));
        pf_object fresh = scene_spawn("cart");
        const pf_object merged[] = {first, previous, clone};
        for (int i = 0; i < 3; i++)
            ASSERT_SAME_TREE(scene.world, merged[i], fresh);
        if (round % 10 == 9) {
            ASSERT_OK(pf_revert(scene.world, edited, NULL));
            ASSERT_SAME_TREE(scene.world, edited, fresh);
            ASSERT_OK(pf_world_trim(scene.world));
        }
        const pf_object done[] = {previous, clone, fresh};
        for (int i = 0; i < 3; i++)
            ASSERT_OK(pf_destroy(scene.world, done[i]));
    }
}
END_TEST

static pf_status merge_all(pf_object root) {
    (void)root;
    return pf_world_merge(scene.world);
}

START_TEST(a_merge_that_runs_out_of_memory_changes_nothing) {
    size_t failures = 0;
    uint64_t random = 2;
    write_random_cart(&random);
    pf_object cart = scene_spawn("cart");
    for (int round = 0; round < 10; round++) {
        scene_spawn("cart");
        write_random_cart(&random);
        failures += try_without_memory(merge_all, cart);
        ASSERT_SAME_TREE(scene.world, cart, scene_spawn("cart"));
    }
    ck_assert_uint_gt(failures, 25);
}
END_TEST

START_TEST(old_versions_are_freed_and_an_idle_merge_allocates_nothing) {
    pf_object cart = start("{}"), passing = scene_spawn("cart");
    size_t settled = 0;
    for (int round = 0; round <= 1000; round++) {
        char text[200];
        snprintf(text, sizeof text,
                 "components: {Sprite: {texture: t%05d}}\nchildren: [{name: N%05d}]", round,
                 round / 2);
        reload(text);
        ASSERT_OK(pf_destroy(scene.world, passing));
        passing = scene_spawn("cart");
        settled = round == 100 ? scene.counts.bytes : settled;
    }
    ck_assert_uint_le(scene.counts.bytes, settled);
    ASSERT_SAME_TREE(scene.world, cart, passing);
    size_t calls = scene.counts.calls;
    ASSERT_OK(pf_world_merge(scene.world));
    ck_assert_uint_eq(scene.counts.calls, calls);
}
END_TEST

static void do_nothing(const pf_hook_event *event) {
    (void)event;
}

START_TEST(spawning_what_was_reserved_allocates_nothing) {
    if (_i)
        ASSERT_OK(pf_world_set_hooks(scene.world, scene.cargo, &(pf_hooks){.create = do_nothing}));
    ASSERT_OK(pf_world_reserve(scene.world, scene_prefab("ship"), 500));
    size_t calls = scene.counts.calls;
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("ship"), 499, NULL, NULL));
    scene_spawn("ship");
    ck_assert_uint_eq(scene.counts.calls, calls);
    ASSERT_FAILS(pf_world_reserve(scene.world, scene_prefab("ship"), SIZE_MAX), PF_ERROR_LIMIT,
                 "limit");
}
END_TEST

static pf_world *merging;
static pf_object merged;
static pf_status meddled;

static void meddle(void *user, pf_severity severity, const pf_error *problem) {
    (void)user;
    (void)severity;
    (void)problem;
    if (merging)
        meddled = pf_destroy(merging, merged);
}

START_TEST(the_log_cannot_destroy_what_is_being_merged) {
    test_folder base = folder_create(), patch = folder_create();
    folder_write(&base, "a.prefab.yaml", "children: [{name: A}]");
    folder_write(&patch, "a.prefab.yaml",
                 "children: [{name: A}, {prefab: b, overrides: {Gone: {active: false}}}]");
    folder_write(&base, "b.prefab.yaml", "name: B");
    pf_store *own = pf_store_create(&(pf_store_desc){.log = {meddle, NULL}});
    ASSERT_OK(pf_store_load(own, base.path));
    pf_world *live = pf_world_create(own, NULL);
    merged = pf_instantiate(live, "a", NULL);
    ASSERT_OK(pf_store_load(own, patch.path));
    merging = live;
    ASSERT_OK(pf_world_merge(live));
    ck_assert_int_eq(meddled, PF_ERROR_BUSY);
    ck_assert_uint_eq(pf_child_count(live, merged), 2);
    pf_world_destroy(live);
    pf_store_destroy(own);
    folder_destroy(&base);
    folder_destroy(&patch);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_log_cannot_destroy_what_is_being_merged);
    scene_use(tests);
    tcase_add_checked_fixture(tests, open_folder, close_folder);
    ADD_STRATEGY_TEST(tests, live_instances_change_only_when_they_are_merged);
    ADD_STRATEGY_TEST(tests, a_base_reaches_its_variants_and_what_nests_them);
    ADD_STRATEGY_TEST(tests, live_state_survives_a_reload_and_a_half_written_file_changes_nothing);
    ADD_STRATEGY_TEST(tests, fields_compare_with_the_version_last_merged_and_containers_whole);
    tcase_add_test(tests, transient_state_stays_and_new_defaults_arrive);
    tcase_add_test(tests, objects_match_by_id_then_by_name_or_former_name_then_by_order);
    tcase_add_test(tests, what_the_program_removed_renamed_or_moved_stays_so);
    tcase_add_test(tests, hooks_hear_of_just_what_changed);
    tcase_add_test(tests, instances_follow_an_alias_and_outlive_an_unloaded_prefab);
    tcase_add_test(tests, an_untouched_instance_equals_a_new_one_after_any_reloads);
    tcase_add_test(tests, a_merge_that_runs_out_of_memory_changes_nothing);
    tcase_add_test(tests, old_versions_are_freed_and_an_idle_merge_allocates_nothing);
    tcase_add_loop_test(tests, spawning_what_was_reserved_allocates_nothing, 0, 2);
}
