/* Bad input to a world gets an error that names the cause, and changes nothing. */
#include "support/scene.h"
#include "support/trees.h"

#include <stdlib.h>

/* The error that `failed` must leave behind. */
static pf_status expected_status;
static const char *expected_words;

static void expect(pf_status status, const char *words) {
    expected_status = status;
    expected_words = words;
}

#define REFUSED(failed)                                                                           \
    do {                                                                                          \
        pf_fail(PF_ERROR_IO, "no call has failed");                                               \
        ck_assert(failed);                                                                        \
        ASSERT_LAST_ERROR(expected_status, expected_words);                                       \
    } while (0)

static void try_reading(pf_world *world, pf_object object) {
    pf_transform transform;
    float matrix[16];
    ck_assert(!pf_alive(world, object));
    REFUSED(!pf_name(world, object) || !*pf_name(world, object));
    REFUSED(!pf_active(world, object));
    REFUSED(!pf_active_in_hierarchy(world, object));
    REFUSED(!pf_get(world, object, PF_TRANSFORM));
    REFUSED(!pf_components_of(world, object, NULL, 0));
    REFUSED(!pf_parent(world, object).id);
    REFUSED(!pf_first_child(world, object).id);
    REFUSED(!pf_next_child(world, object, NO_OBJECT).id);
    REFUSED(!pf_child_count(world, object));
    REFUSED(!pf_next_in_tree(world, object, object).id);
    REFUSED(!pf_find(world, object, ".").id);
    REFUSED(pf_global_transform(world, object, &transform));
    REFUSED(pf_global_matrix(world, object, matrix));
    REFUSED(!pf_groups_of(world, object, NULL, 0));
    REFUSED(!pf_prefab_of(world, object));
    REFUSED(!pf_field(world, object, "Transform.scale", NULL));
    REFUSED(pf_field_get(world, object, "Transform", PF_TRANSFORM, &transform));
    REFUSED(!pf_scheduled_count(world, object));
}

static void try_changing(pf_world *world, pf_object object, pf_object good) {
    pf_object copies[2];
    REFUSED(pf_destroy(world, object));
    REFUSED(pf_rename(world, object, "name"));
    REFUSED(pf_set_active(world, object, false));
    REFUSED(!pf_add(world, object, PF_MOTION));
    REFUSED(pf_set(world, object, scene.cargo, &(Cargo){1}));
    REFUSED(pf_remove(world, object, PF_TRANSFORM));
    REFUSED(pf_attach(world, object, good, PF_ATTACH_KEEP_LOCAL));
    REFUSED(pf_attach(world, good, object, PF_ATTACH_KEEP_GLOBAL));
    REFUSED(pf_attach_before(world, object, good, PF_ATTACH_KEEP_LOCAL));
    REFUSED(pf_attach_before(world, good, object, PF_ATTACH_KEEP_LOCAL));
    REFUSED(pf_detach(world, object, PF_ATTACH_KEEP_LOCAL));
    REFUSED(pf_group_add(world, "foes", object));
    REFUSED(pf_group_remove(world, "foes", object));
    REFUSED(pf_field_set(world, object, "Transform.scale.x", pf_int(2)));
    REFUSED(pf_schedule(world, object, 1, "Transform.scale.x", pf_int(2)));
    REFUSED(pf_unschedule(world, object));
    REFUSED(!pf_clone(world, object, NULL).id);
    REFUSED(pf_clone_many(world, object, 2, copies, NULL));
    REFUSED(pf_clone_together(world, (pf_object[]){good, object}, 2, copies, NULL));
}

static void assert_unchanged(char *before) {
    ASSERT_TEXT(world_snapshot(scene.world), before);
    free(before);
}

START_TEST(stale_handles_are_refused) {
    pf_world *world = scene.world;
    pf_object ship = scene_spawn("ship"), good = scene_find(ship, "Right");
    pf_object stale = _i ? scene_find(ship, "Left") : scene_spawn("ship");
    ASSERT_OK(pf_destroy(world, stale));
    if (_i == 2)
        stale.id = UINT64_MAX;
    scene_spawn("ship");
    char *before = world_snapshot(world);
    expect(PF_ERROR_STALE, "stale");
    try_reading(world, stale);
    try_changing(world, stale, good);
    REFUSED(!pf_create(world, "child", stale).id);
    REFUSED(!pf_instantiate(world, "ship", &(pf_spawn_desc){.parent = stale}).id);
    REFUSED(!pf_clone(world, good, &(pf_spawn_desc){.parent = stale}).id);
    if (_i != 1) { /* a walk goes on from a child that was destroyed */
        REFUSED(!pf_next_sibling(world, stale).id);
        REFUSED(!pf_next_in_tree(world, ship, stale).id);
    }
    assert_unchanged(before);
}
END_TEST

START_TEST(the_null_object_is_refused) {
    pf_object good = scene_find(scene_spawn("ship"), "Right");
    char *before = world_snapshot(scene.world);
    expect(PF_ERROR_STALE, "null");
    try_reading(scene.world, NO_OBJECT);
    REFUSED(!pf_next_sibling(scene.world, NO_OBJECT).id);
    try_changing(scene.world, NO_OBJECT, good);
    assert_unchanged(before);
}
END_TEST

START_TEST(a_null_world_is_refused) {
    pf_object ship = scene_spawn("ship");
    pf_query query;
    expect(PF_ERROR_ARGUMENT, "world");
    try_reading(NULL, ship);
    try_changing(NULL, ship, ship);
    REFUSED(!pf_create(NULL, "name", NO_OBJECT).id);
    REFUSED(!pf_instantiate(NULL, "ship", NULL).id);
    REFUSED(pf_instantiate_many(NULL, scene_prefab("ship"), 1, NULL, NULL));
    REFUSED(pf_world_step(NULL, 1));
    REFUSED(pf_world_trim(NULL));
    REFUSED(pf_world_set_hooks(NULL, PF_MOTION, NULL));
    REFUSED(pf_query_begin(&query, NULL, NULL));
    ck_assert(!pf_query_next(&query));
    pf_query_end(&query);
    REFUSED(!pf_world_store(NULL));
    REFUSED(!pf_world_count(NULL));
    REFUSED(!pf_world_measure(NULL).slot_bytes);
    REFUSED(!pf_world_roots(NULL, NULL, 0));
    REFUSED(!pf_group_has(NULL, "foes", ship));
    REFUSED(!pf_group_members(NULL, "foes", NULL, 0));
    pf_world_destroy(NULL);
}
END_TEST

START_TEST(other_null_arguments_are_refused) {
    pf_world *world = scene.world;
    pf_object ship = scene_spawn("ship"), copy;
    ASSERT_OK(pf_group_add(world, "foes", ship));
    char *before = world_snapshot(world);
    expect(PF_ERROR_ARGUMENT, "null");
    REFUSED(!pf_world_create(NULL, NULL));
    REFUSED(!pf_instantiate(world, NULL, NULL).id);
    REFUSED(pf_instantiate_many(world, NULL, 1, NULL, NULL));
    REFUSED(pf_clone_together(world, NULL, 1, &copy, NULL));
    REFUSED(pf_set(world, ship, PF_MOTION, NULL));
    REFUSED(!pf_find(world, ship, NULL).id);
    REFUSED(pf_global_transform(world, ship, NULL));
    REFUSED(pf_global_matrix(world, ship, NULL));
    REFUSED(pf_group_add(world, NULL, ship));
    REFUSED(pf_group_remove(world, NULL, ship));
    REFUSED(!pf_group_has(world, NULL, ship));
    REFUSED(!pf_group_members(world, NULL, NULL, 0));
    REFUSED(pf_query_begin(NULL, world, NULL));
    REFUSED(pf_terminal_velocity(NULL).x == 0);
    REFUSED(pf_stopping_distance(NULL).x == 0);
    REFUSED(!pf_query_next(NULL));
    REFUSED(!pf_query_alive(NULL, 0));
    REFUSED(!pf_query_object(NULL, 0).id);
    REFUSED(!pf_clone_map_ref(NULL, ship).id);
    pf_query_end(NULL);
    assert_unchanged(before);
}
END_TEST

START_TEST(a_null_array_is_never_written) {
    pf_object ship = scene_spawn("ship");
    ASSERT_OK(pf_group_add(scene.world, "foes", ship));
    ck_assert_uint_le(pf_components_of(scene.world, ship, NULL, 8), 3);
    ck_assert_uint_le(pf_world_roots(scene.world, NULL, 8), 1);
    ck_assert_uint_le(pf_group_members(scene.world, "foes", NULL, 8), 1);
    ck_assert_uint_le(pf_groups_of(scene.world, ship, NULL, 8), 1);
}
END_TEST

START_TEST(a_row_outside_the_run_is_no_object) {
    scene_spawn("bullet");
    scene_spawn("ship");
    pf_query query;
    ASSERT_OK(pf_query_begin(&query, scene.world, NULL));
    ASSERT_NONE(pf_query_object(&query, 0));
    ck_assert(pf_query_next(&query));
    ASSERT_NONE(pf_query_object(&query, query.count));
    ck_assert(!pf_query_alive(&query, SIZE_MAX));
    pf_query_end(&query);
    ASSERT_NONE(pf_query_object(&query, 0));
}
END_TEST

START_TEST(only_structs_are_components) {
    const pf_type types[] = {0, 9999, PF_I32, pf_store_find_type(scene.store, "Mood")};
    const char *names[] = {"0", "9999", "i32", "Mood"};
    pf_world *world = scene.world;
    pf_object ship = scene_spawn("ship");
    char *before = world_snapshot(world);
    expect(_i < 2 ? PF_ERROR_NOT_FOUND : PF_ERROR_TYPE, names[_i]);
    REFUSED(!pf_get(world, ship, types[_i]));
    REFUSED(!pf_add(world, ship, types[_i]));
    REFUSED(pf_set(world, ship, types[_i], &(Cargo){1}));
    REFUSED(pf_remove(world, ship, types[_i]));
    REFUSED(pf_world_set_hooks(world, types[_i], &(pf_hooks){0}));
    pf_blueprint *blueprint = pf_blueprint_open(scene_prefab("ship"));
    REFUSED(!pf_blueprint_get(blueprint, pf_blueprint_object(blueprint, 0), types[_i]));
    pf_blueprint_close(blueprint);
    assert_unchanged(before);
}
END_TEST

START_TEST(what_is_absent_is_named) {
    pf_object ship = scene_spawn("ship");
    ASSERT_FAILS(pf_remove(scene.world, ship, PF_MOTION), PF_ERROR_NOT_FOUND, "Motion");
    ASSERT_FAILS(pf_group_remove(scene.world, "foes", ship), PF_ERROR_NOT_FOUND, "foes");
    ASSERT_NONE(pf_instantiate(scene.world, "shipp", NULL));
    ASSERT_LAST_ERROR(PF_ERROR_NOT_FOUND, "shipp");
    ck_assert_uint_eq(pf_world_count(scene.world), 4);
}
END_TEST

START_TEST(senseless_arguments_are_refused) {
    pf_world *world = scene.world;
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left"), copies[2];
    pf_object loner = scene_create(NULL, NO_OBJECT);
    char *before = world_snapshot(world);
    expect(PF_ERROR_ARGUMENT, "strategy");
    REFUSED(!pf_instantiate(world, "ship", &(pf_spawn_desc){.strategy = (pf_strategy)4}).id);
    REFUSED(!pf_clone(world, ship, &(pf_spawn_desc){.strategy = (pf_strategy)-1}).id);
    expect(PF_ERROR_ARGUMENT, "mode");
    REFUSED(pf_attach(world, loner, ship, (pf_attach_mode)2));
    expect(PF_ERROR_ARGUMENT, "UTF-8");
    REFUSED(pf_rename(world, ship, "\xFF"));
    REFUSED(!pf_create(world, "\xC3", ship).id);
    expect(PF_ERROR_ARGUMENT, "");
    REFUSED(pf_attach_before(world, left, loner, PF_ATTACH_KEEP_LOCAL));
    REFUSED(pf_clone_together(world, (pf_object[]){ship, left}, 2, copies, NULL));
    REFUSED(pf_clone_together(world, (pf_object[]){left, ship}, 2, copies, NULL));
    REFUSED(pf_clone_together(world, (pf_object[]){left, left}, 2, copies, NULL));
    assert_unchanged(before);
}
END_TEST

START_TEST(a_prefab_of_another_store_is_refused) {
    pf_store *store = pf_store_create(NULL);
    pf_world *world = pf_world_create(store, NULL);
    ASSERT_FAILS(pf_instantiate_many(world, scene_prefab("ship"), 1, NULL, NULL),
                 PF_ERROR_ARGUMENT, "store");
    pf_world_destroy(world);
    pf_store_destroy(store);
}
END_TEST

START_TEST(a_count_past_the_limit_is_refused) {
    const size_t counts[] = {SIZE_MAX, SIZE_MAX / 4 + 1, SIZE_MAX / 4 + 2, UINT32_MAX, 25000000};
    pf_object ship = scene_spawn("ship");
    char *before = world_snapshot(scene.world);
    expect(PF_ERROR_LIMIT, "count");
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        REFUSED(pf_instantiate_many(scene.world, scene_prefab("ship"), counts[i], NULL, SPAWN()));
        REFUSED(pf_clone_many(scene.world, ship, counts[i], NULL, SPAWN()));
    }
    assert_unchanged(before);
}
END_TEST

/* Like a system that overcommits: it grants small blocks without end, but no huge one. */
static void *overcommit(void *calls, size_t size) {
    ck_assert_uint_lt(++*(size_t *)calls, 10000);
    return size > (size_t)1 << 30 ? NULL : malloc(size);
}

static void give_back(void *calls, void *block) {
    (void)calls;
    free(block);
}

START_TEST(a_count_too_large_for_memory_is_refused_at_once) {
    size_t calls = 0;
    pf_store *store =
        pf_store_create(&(pf_store_desc){.allocator = {overcommit, give_back, &calls}});
    ASSERT_OK(LOAD_FILES(store, "dot.prefab.yaml", "components: {Transform: {}}",
                         "empty.prefab.yaml", "{}"));
    pf_world *world = pf_world_create(store, &(pf_world_desc){.max_objects = SIZE_MAX});
    expect(PF_ERROR_MEMORY, "2000000000");
    for (int empty = 0; empty < 2; empty++) {
        pf_prefab *prefab = pf_store_find_prefab(store, empty ? "empty" : "dot");
        pf_object source = must(pf_instantiate(world, pf_prefab_name(prefab), NULL));
        REFUSED(pf_instantiate_many(world, prefab, 2000000000, NULL, SPAWN()));
        REFUSED(pf_clone_many(world, source, 2000000000, NULL, SPAWN()));
    }
    ck_assert_uint_eq(pf_world_count(world), 2);
    pf_world_destroy(world);
    pf_store_destroy(store);
}
END_TEST

START_TEST(a_batch_that_runs_out_of_memory_gives_it_back) {
    scene_spawn("ship");
    char *before = world_snapshot(scene.world);
    size_t bytes = scene.counts.bytes;
    scene.counts.fail_at = scene.counts.calls + 300;
    ASSERT_FAILS(pf_instantiate_many(scene.world, scene_prefab("ship"), 200000, NULL, SPAWN()),
                 PF_ERROR_MEMORY, "memory");
    ck_assert_uint_lt(scene.counts.bytes, bytes + 500000);
    assert_unchanged(before);
}
END_TEST

START_TEST(a_world_holds_no_more_than_its_limit) {
    pf_world *world = scene_new_world(&(pf_world_desc){.max_objects = 9});
    pf_object ships[2], copies[2];
    expect(PF_ERROR_LIMIT, "9");
    REFUSED(pf_instantiate_many(world, scene_prefab("ship"), 3, NULL, SPAWN()));
    ASSERT_OK(pf_instantiate_many(world, scene_prefab("ship"), 2, ships, SPAWN()));
    REFUSED(!pf_instantiate(world, "ship", SPAWN()).id);
    REFUSED(!pf_clone(world, scene_find(ships[0], "Left"), SPAWN()).id);
    REFUSED(pf_clone_together(world, ships, 2, copies, SPAWN(.shallow = true)));
    pf_object last = must(pf_clone(world, ships[0], SPAWN(.shallow = true)));
    REFUSED(!pf_create(world, NULL, NO_OBJECT).id);
    REFUSED(!pf_instantiate(world, "bullet", SPAWN()).id);
    scene_add(last, PF_MOTION);
    ck_assert_uint_eq(pf_world_count(world), 9);
    ASSERT_OK(pf_destroy(world, scene_find(ships[0], "Right")));
    scene_create(NULL, NO_OBJECT);
}
END_TEST

/* Both worlds make the same calls, so only their marks tell their handles apart. */
START_TEST(handles_of_other_worlds_and_blueprints_are_refused) {
    pf_store *store = _i == 2 ? pf_store_create(NULL) : scene.store;
    pf_world *other = pf_world_create(store, NULL), *world = scene.world;
    pf_blueprint *blueprint = pf_blueprint_open(scene_prefab("ship"));
    pf_object foreign =
        _i == 3 ? pf_blueprint_object(blueprint, 0) : must(pf_create(other, NULL, NO_OBJECT));
    pf_blueprint_close(blueprint);
    if (_i == 1) {
        pf_world_destroy(other);
        other = NULL;
        world = scene_new_world(NULL);
    }
    pf_object twin = scene_create(NULL, NO_OBJECT), ship = scene_spawn("ship");
    ck_assert_uint_eq((uint32_t)twin.id, (uint32_t)foreign.id);
    pf_object good = scene_find(ship, "Right");
    char *before = world_snapshot(world);
    expect(PF_ERROR_STALE, _i == 3 ? "blueprint's" : "another world's");
    try_reading(world, foreign);
    try_changing(world, foreign, good);
    REFUSED(!pf_create(world, "child", foreign).id);
    REFUSED(!pf_instantiate(world, "ship", &(pf_spawn_desc){.parent = foreign}).id);
    REFUSED(!pf_next_sibling(world, foreign).id);
    REFUSED(!pf_next_child(world, ship, foreign).id);
    REFUSED(!pf_next_in_tree(world, ship, foreign).id);
    REFUSED(!pf_differences_of(world, foreign));
    REFUSED(pf_revert(world, foreign, NULL));
    REFUSED(!pf_capture(world, foreign, "captured", NULL));
    assert_unchanged(before);

    scene_add(twin, scene.links);
    links_of(twin)->target = foreign;
    for (int strategy = 0; strategy < STRATEGY_COUNT; strategy++) {
        pf_spawn_desc desc = {.strategy = (pf_strategy)strategy};
        ck_assert(!pf_alive(world, links_of(must(pf_clone(world, twin, &desc)))->target));
    }
    pf_world_destroy(other);
    if (store != scene.store)
        pf_store_destroy(store);
}
END_TEST

START_TEST(reusing_a_slot_does_not_reach_the_handles_of_later_worlds) {
    pf_object foreign[100];
    for (size_t i = 0; i < 100; i++) {
        pf_world *other = pf_world_create(scene.store, NULL);
        foreign[i] = must(pf_create(other, NULL, NO_OBJECT));
        pf_world_destroy(other);
    }
    size_t mistaken = 0;
    for (int round = 0; round < 10000; round++) {
        pf_object own = scene_create(NULL, NO_OBJECT);
        for (size_t i = 0; i < 100; i++)
            mistaken += pf_alive(scene.world, foreign[i]);
        mistaken += pf_destroy(scene.world, own) != PF_OK;
    }
    ck_assert_uint_eq(mistaken, 0);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_loop_test(tests, stale_handles_are_refused, 0, 3);
    tcase_add_test(tests, the_null_object_is_refused);
    tcase_add_test(tests, a_null_world_is_refused);
    tcase_add_test(tests, other_null_arguments_are_refused);
    tcase_add_test(tests, a_null_array_is_never_written);
    tcase_add_test(tests, a_row_outside_the_run_is_no_object);
    tcase_add_loop_test(tests, only_structs_are_components, 0, 4);
    tcase_add_test(tests, what_is_absent_is_named);
    tcase_add_test(tests, senseless_arguments_are_refused);
    tcase_add_test(tests, a_prefab_of_another_store_is_refused);
    ADD_STRATEGY_TEST(tests, a_count_past_the_limit_is_refused);
    ADD_STRATEGY_TEST(tests, a_count_too_large_for_memory_is_refused_at_once);
    ADD_STRATEGY_TEST(tests, a_batch_that_runs_out_of_memory_gives_it_back);
    ADD_STRATEGY_TEST(tests, a_world_holds_no_more_than_its_limit);
    tcase_add_loop_test(tests, handles_of_other_worlds_and_blueprints_are_refused, 0, 4);
    tcase_add_test(tests, reusing_a_slot_does_not_reach_the_handles_of_later_worlds);
}
