/* Reusing, measuring and giving back memory, while stale handles stay stale. */
#include "support/scene.h"
#include "support/trees.h"

#include <stdlib.h>

static const char *const prefab_names[] = {"bullet", "ship", "sampler", "row"};

static void destroy_all(const pf_object *objects, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (pf_destroy(scene.world, objects[i]) != PF_OK)
            ck_abort_msg("%s", pf_last_error()->message);
}

START_TEST(steady_spawning_and_destroying_allocates_nothing) {
    pf_object roots[150];
    size_t calls = 0;
    for (int round = 0; round < 10; round++) {
        if (round == 3) /* by now the quarantine is full */
            calls = scene.counts.calls;
        ASSERT_OK(
            pf_instantiate_many(scene.world, scene_prefab(prefab_names[_i]), 140, roots, NULL));
        for (size_t i = 140; i < 150; i++)
            roots[i] = scene_spawn(prefab_names[_i]);
        ASSERT_OK(pf_world_step(scene.world, 1));
        destroy_all(roots, 150);
    }
    ck_assert_uint_eq(scene.counts.calls, calls);
}
END_TEST

START_TEST(steady_spawning_under_a_parent_and_cloning_allocate_nothing) {
    pf_object parent = scene_create(NULL, NO_OBJECT), source = scene_spawn("bullet");
    size_t calls = 0;
    for (int round = 0; round < 500; round++) {
        if (round == 2)
            calls = scene.counts.calls;
        pf_spawn_desc desc = {.parent = parent};
        pf_object made[] = {must(pf_instantiate(scene.world, "ship", &desc)),
                            must(pf_clone(scene.world, source, &desc))};
        destroy_all(made, 2);
    }
    ck_assert_uint_eq(scene.counts.calls, calls);
}
END_TEST

START_TEST(destroying_needs_no_memory) {
    pf_world *world = scene.world;
    pf_object ship = scene_spawn("ship"), row = scene_spawn("row"), plain = scene_spawn("ship");
    pf_object sampler = must(pf_instantiate(world, "sampler", &(pf_spawn_desc){.parent = ship}));
    ASSERT_OK(pf_field_set(world, sampler, "Sampler.title", pf_text("made at run time")));
    ASSERT_OK(pf_group_add(world, "foes", sampler));
    ASSERT_OK(pf_schedule(world, sampler, 1, "Sampler.title", pf_text("later")));
    scene_add(scene_create("Scope", scene_find(ship, "Left")), scene.bulk);
    pf_query query = {0};
    if (_i)
        ASSERT_OK(pf_query_begin(&query, world, NULL));

    scene.counts.fail_all = true;
    ASSERT_OK(pf_destroy(world, scene_find(plain, "Left/Barrel")));
    ASSERT_OK(pf_destroy(world, scene_find(plain, "Right")));
    ASSERT_OK(pf_destroy(world, scene_find(ship, "Left")));
    for (int i = 0; i < ROW_LENGTH - 1; i++)
        ASSERT_OK(pf_destroy(world, pf_first_child(world, row)));
    ASSERT_OUTLINE(world, plain, "ship(Left)");
    ASSERT_OUTLINE(world, ship, "ship(Right sampler(Child))");
    ASSERT_OUTLINE(world, row, "row(199)");
    destroy_all((pf_object[]){ship, row}, 2);
    pf_query_end(&query);
    ck_assert_uint_eq(pf_world_count(world), 2);
}
END_TEST

START_TEST(the_measure_follows_instances_survivors_and_edits) {
    pf_world *world = scene.world;
    pf_object ship = scene_spawn("ship"), right = scene_find(ship, "Right");
    pf_world_memory one = pf_world_measure(world);
    ck_assert(one.used_bytes >= 2 * sizeof(pf_transform) && one.slot_bytes >= one.used_bytes);
    ck_assert_uint_eq(one.pinned_bytes, 0);
    pf_object other = scene_spawn("ship");
    ck_assert_uint_eq(pf_world_measure(world).used_bytes, 2 * one.used_bytes);
    ASSERT_OK(pf_destroy(world, other));

    ASSERT_OK(pf_detach(world, right, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_destroy(world, ship));
    pf_world_memory pinned = pf_world_measure(world);
    ck_assert_uint_eq(pinned.used_bytes, one.used_bytes);
    ck_assert(pinned.pinned_bytes >= 2 * sizeof(pf_transform));
    ck_assert_uint_lt(pinned.pinned_bytes, pinned.used_bytes);
    scene_add(right, scene.bulk);
    ck_assert_uint_ge(pf_world_measure(world).overlay_bytes, one.overlay_bytes + sizeof(Bulk));

    ASSERT_OK(pf_destroy(world, right));
    ASSERT_OK(pf_world_trim(world));
    pf_world_memory none = pf_world_measure(world);
    ck_assert_uint_lt(none.slot_bytes, one.slot_bytes);
    ck_assert_uint_eq(none.used_bytes + none.pinned_bytes + none.overlay_bytes, 0);
}
END_TEST

START_TEST(trimming_gives_memory_back_and_spares_the_living) {
    static pf_object ships[5000];
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("ship"), 5000, ships, NULL));
    size_t full = scene.counts.bytes;
    destroy_all(ships, 2500);
    destroy_all(ships + 2501, 2499);
    ASSERT_OK(pf_world_trim(scene.world));
    ck_assert_uint_lt(scene.counts.bytes, full / 5);
    ASSERT_SAME_TREE(scene.world, ships[2500], scene_spawn("ship"));
}
END_TEST

START_TEST(a_trim_spares_scattered_survivors_and_the_fullest_chunk_is_filled_first) {
    static pf_object bulks[640];
    ASSERT_OK(LOAD_FILES(scene.store, "bulk.prefab.yaml", "components: {Bulk: {}}"));
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("bulk"), 640, bulks, NULL));
    ASSERT_OK(pf_world_propagate(scene.world));
    for (int32_t i = 0; i < 640; i++) {
        Bulk *bulk = scene_get(bulks[i], scene.bulk);
        bulk->cells[0] = bulk->cells[99] = i;
        if (i % 37 && (i <= 320 || i >= 380))
            destroy_all(&bulks[i], 1);
    }
    ASSERT_OK(pf_world_trim(scene.world));
    for (int32_t i = 0; i < 640; i += 37) {
        const Bulk *bulk = scene_get(bulks[i], scene.bulk);
        ck_assert(bulk->cells[0] == i && bulk->cells[99] == i);
    }
    ck_assert_uint_eq((uint32_t)scene_spawn("bulk").id, (uint32_t)bulks[320].id);
    size_t held = pf_world_measure(scene.world).slot_bytes;
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("bulk"), 500, NULL, NULL));
    ck_assert_uint_eq(pf_world_measure(scene.world).slot_bytes, held);
}
END_TEST

START_TEST(a_list_of_any_objects_is_destroyed_at_once) {
    pf_world *world = scene.world;
    if (_i)
        ASSERT_OK(pf_world_step(world, 0));
    pf_object list[210] = {0}, spared = scene_spawn("bullet");
    ASSERT_OK(pf_instantiate_many(world, scene_prefab("bullet"), 200, list, NULL));
    ASSERT_OK(pf_group_add(world, "foes", list[3]));
    ASSERT_OK(pf_attach(world, list[5], spared, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_attach(world, list[8], list[7], PF_ATTACH_KEEP_LOCAL));
    list[200] = list[199];
    list[202] = (pf_object){spared.id + ((uint64_t)1 << 32)};
    list[203] = scene_spawn("sampler");
    ASSERT_OK(pf_field_set(world, list[203], "Sampler.title", pf_text("made at run time")));
    list[204] = scene_spawn("row");
    list[205] = scene_find(scene_spawn("ship"), "Left");
    list[206] = (pf_object){UINT64_MAX};
    ASSERT_OK(pf_destroy_many(world, list, 210));
    for (size_t i = 0; i < 210; i++)
        ck_assert(!pf_alive(world, list[i]));
    ck_assert(pf_alive(world, spared) && !pf_child_count(world, spared));
    ck_assert_uint_eq(pf_group_members(world, "foes", NULL, 0), 0);
    ck_assert(pf_world_count(world) == 3 && scene_count(0) == 3);
    ASSERT_OK(pf_destroy_many(world, NULL, 0));
    ck_assert_int_eq(pf_destroy_many(world, NULL, 1), PF_ERROR_ARGUMENT);
}
END_TEST

static size_t collect(pf_object root, pf_object *objects) {
    size_t count = 0;
    for (pf_object object = root; object.id; object = pf_next_in_tree(scene.world, root, object))
        objects[count++] = object;
    return count;
}

START_TEST(stale_handles_stay_stale_through_trims_and_other_layouts) {
    pf_object *dead = calloc(40000, sizeof *dead), roots[70];
    size_t dead_count = 0;
    uint64_t random = 3;
    for (int round = 0; round < 40; round++) {
        size_t kind = random_below(&random, 4),
               count = 1 + random_below(&random, kind == 3 ? 4 : 70);
        ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab(prefab_names[kind]), count, roots,
                                      NULL));
        for (size_t i = 0; i < dead_count; i++)
            if (pf_alive(scene.world, dead[i]))
                ck_abort_msg("a handle came back to life in round %d", round);
        for (size_t i = 0; i < count; i++)
            dead_count += collect(roots[i], dead + dead_count);
        destroy_all(roots, count);
        if (round % 3)
            ASSERT_OK(pf_world_trim(scene.world));
    }
    ck_assert_uint_gt(dead_count, 1000);
    free(dead);
}
END_TEST

START_TEST(a_handle_stays_stale_past_sixteen_bits_of_reuse) {
    pf_object first = scene_spawn("bullet");
    ASSERT_OK(pf_destroy(scene.world, first));
    for (int i = 0; i < 70000; i++) {
        pf_object bullet = scene_spawn("bullet");
        if (pf_alive(scene.world, first))
            ck_abort_msg("the handle came back to life after %d spawns", i);
        destroy_all(&bullet, 1);
    }
    ck_assert_uint_eq(pf_world_count(scene.world), 0);
}
END_TEST

START_TEST(made_up_handles_are_not_alive) {
    pf_object objects[ROW_LENGTH + 6];
    size_t count = collect(scene_spawn("row"), objects);
    count += collect(scene_spawn("ship"), objects + count);
    objects[count++] = scene_spawn("bullet");
    size_t alive = 0;
    uint64_t first = objects[0].id >> 32;
    for (uint64_t generation = first - 1; generation < first + 3; generation++)
        for (uint64_t index = 0; index < 20000; index++)
            alive += pf_alive(scene.world, (pf_object){generation << 32 | index});
    ck_assert_uint_eq(alive, count);
    ck_assert(!pf_alive(scene.world, (pf_object){UINT64_MAX}));
    ck_assert(!pf_alive(scene.world, (pf_object){objects[0].id | UINT32_MAX}));
}
END_TEST

START_TEST(a_queried_world_holds_back_at_most_a_mebibyte) {
    ASSERT_OK(LOAD_FILES(scene.store, "big.types.yaml",
                         "Big: {fields: {cells: 'array<u8, 300000>'}}", "big.prefab.yaml",
                         "components: {Big: {}}"));
    ASSERT_OK(pf_world_step(scene.world, 0));
    for (int round = 0; round < 20; round++)
        ASSERT_OK(pf_destroy(scene.world, scene_spawn("big")));
    ck_assert_uint_lt(pf_world_measure(scene.world).slot_bytes, 1500000);
    ASSERT_OK(pf_world_trim(scene.world));
    ck_assert_uint_lt(pf_world_measure(scene.world).slot_bytes, 300000);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_loop_test(tests, steady_spawning_and_destroying_allocates_nothing, 0, 4);
    tcase_add_test(tests, steady_spawning_under_a_parent_and_cloning_allocate_nothing);
    tcase_add_loop_test(tests, destroying_needs_no_memory, 0, 2);
    tcase_add_test(tests, the_measure_follows_instances_survivors_and_edits);
    tcase_add_test(tests, trimming_gives_memory_back_and_spares_the_living);
    tcase_add_test(tests, a_trim_spares_scattered_survivors_and_the_fullest_chunk_is_filled_first);
    tcase_add_loop_test(tests, a_list_of_any_objects_is_destroyed_at_once, 0, 2);
    tcase_add_test(tests, stale_handles_stay_stale_through_trims_and_other_layouts);
    tcase_add_test(tests, a_handle_stays_stale_past_sixteen_bits_of_reuse);
    tcase_add_test(tests, made_up_handles_are_not_alive);
    tcase_add_test(tests, a_queried_world_holds_back_at_most_a_mebibyte);
}
