/* Comparing worlds by place, and worlds of two stores. tests/world/checksum has the rest. */
#include "support/scene.h"
#include "world/world.h"

#include <stdio.h>

static pf_mismatch mismatch;

/* As "path|field|first value|second value". */
static void expect(pf_world *first, pf_world *second, pf_pairing pairing, const char *wanted) {
    char text[sizeof mismatch] = "";
    ASSERT_OK(pf_world_compare(first, second, pairing, &mismatch));
    if (mismatch.found)
        snprintf(text, sizeof text, "%s|%s|%s|%s", mismatch.path, mismatch.field,
                 mismatch.values[0], mismatch.values[1]);
    ck_assert_str_eq(text, wanted);
    if (pairing == PF_PAIR_BY_HANDLE)
        ck_assert(mismatch.found == (pf_world_checksum(first) != pf_world_checksum(second)));
}

START_TEST(by_place_handles_and_the_order_of_roots_do_not_count) {
    pf_world *world = scene.world, *other = pf_world_create(scene.store, NULL);
    pf_object bullet = pf_instantiate(other, "bullet", NULL);
    must(pf_instantiate(other, "ship", NULL));
    pf_object second = must(pf_instantiate(other, "ship", NULL));
    scene_spawn("ship");
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    ASSERT_OK(pf_field_set(other, second, "Links.kept", pf_ref(bullet)));
    links_of(ship)->kept = scene_spawn("bullet");
    expect(world, other, PF_PAIR_BY_PLACE, "");

    links_of(left)->target = ship;
    expect(world, other, PF_PAIR_BY_PLACE, "ship[1]/Left|Links.target|ship[1]|ship[1]/Right");
    ASSERT_SAME(mismatch.objects[0], left);
    ASSERT_SAME(mismatch.objects[1], pf_find(other, second, "Left"));
    ASSERT_OK(pf_attach(world, left, ship, PF_ATTACH_KEEP_LOCAL));
    expect(world, other, PF_PAIR_BY_PLACE, "ship[1]/Right|(next sibling)|ship[1]/Left|null");
    ASSERT_OK(pf_rename(world, scene_find(left, "Barrel"), "a/b"));
    expect(world, other, PF_PAIR_BY_PLACE, "ship[1]/Left/a\\/b|(name)|\"a/b\"|\"Barrel\"");
    ASSERT_OK(pf_destroy(world, left));
    expect(world, other, PF_PAIR_BY_PLACE, "ship[1]/Left|(object)|absent|present");
    ASSERT_NONE(mismatch.objects[0]);
    pf_world_destroy(other);
}
END_TEST

static const struct {
    const char *types, *found;
} stores[] = {
    {"Aid: {fields: {}}\nKit: {fields: {part: component_ref, all: list<i32>, n: i32}}", ""},
    {"Kit: {fields: {n: i32, all: list<f32>, part: component_ref, p: pointer}}", ""},
    {"Kit: {fields: {n: i64, all: list<i32>, part: component_ref}}", "a|Kit.n|0 (i32)|0 (i64)"},
    {"Kit: {fields: {n: i32, all: list<i32>, part: component_ref, m: i32}}", "a|Kit.m|absent|0"},
    {"Kit: {fields: {m: {type: i32, renamed_from: [n]}, all: list<i32>, part: component_ref}}",
     "a|Kit.n|0|absent"},
};

START_TEST(two_stores_meet_by_the_names_of_types_and_fields) {
    pf_store *both[2];
    pf_world *worlds[2];
    for (size_t i = 0; i < 2; i++) {
        both[i] = pf_store_create(NULL);
        ASSERT_OK(LOAD_FILES(both[i], "a.types.yaml",
                             i ? stores[_i].types
                               : "Kit: {fields: {n: i32, all: list<i32>, part: component_ref}}",
                             "a.prefab.yaml", "components: {Kit: {part: '.:Kit'}}"));
        worlds[i] = pf_world_create(both[i], NULL);
        must(pf_instantiate(worlds[i], "a", NULL));
    }
    expect(worlds[0], worlds[1], PF_PAIR_BY_HANDLE, stores[_i].found);
    expect(worlds[0], worlds[1], PF_PAIR_BY_PLACE, stores[_i].found);
    for (size_t i = 0; i < 2; i++) {
        pf_world_destroy(worlds[i]);
        pf_store_destroy(both[i]);
    }
}
END_TEST

START_TEST(the_hidden_objects_of_a_spread_spawn_do_not_count) {
    pf_object ship = scene_spawn("ship");
    pf_world *clone = pf_world_clone(scene.world, NULL);
    pf_spawning spawning =
        pf_spawn_begin(scene.world, scene_prefab("row"), 50, &(pf_spawn_desc){.parent = ship});
    bool done = false;
    while (scene.world->count == clone->count)
        ASSERT_OK(pf_spawn_advance(scene.world, spawning, 0, NULL, &done));
    ck_assert(!done);
    expect(scene.world, clone, PF_PAIR_BY_HANDLE, "");
    expect(clone, scene.world, PF_PAIR_BY_PLACE, "");
    ASSERT_OK(pf_spawn_cancel(scene.world, spawning));
    pf_world_destroy(clone);
}
END_TEST

START_TEST(long_text_is_cut_between_characters_and_a_deep_path_at_its_start) {
    char name[20001] = "";
    for (size_t i = 0; i + 1 < sizeof name; i++)
        name[i] = (char)(i % 2 ? 0xA9 : 0xC3);
    pf_object object = NO_OBJECT;
    for (int i = 0; i < 1000; i++)
        object = scene_create("a", object);
    pf_world *clone = pf_world_clone(scene.world, NULL);
    ASSERT_OK(pf_rename(clone, object, name));
    ASSERT_OK(pf_world_compare(scene.world, clone, PF_PAIR_BY_PLACE, &mismatch));
    ck_assert_mem_eq(mismatch.path, ".../a/a/", 8);
    ck_assert_str_eq(mismatch.values[1] + 249, "\xC3\xA9...");
    pf_world_destroy(clone);
}
END_TEST

START_TEST(bad_arguments_and_a_lack_of_memory_are_errors) {
    pf_world *world = scene.world;
    scene_spawn("row");
    ASSERT_FAILS(pf_world_compare(world, NULL, PF_PAIR_BY_PLACE, &mismatch), PF_ERROR_ARGUMENT,
                 "null");
    ASSERT_FAILS(pf_world_compare(world, world, PF_PAIR_BY_PLACE, NULL), PF_ERROR_ARGUMENT,
                 "null");
    pf_status status;
    size_t allocation = 0;
    do {
        scene.counts.fail_at = scene.counts.calls + ++allocation;
        status = pf_world_compare(world, world, PF_PAIR_BY_PLACE, &mismatch);
        ck_assert(!mismatch.found);
    } while (status == PF_ERROR_MEMORY);
    scene.counts.fail_at = 0;
    ASSERT_OK(status);
    ck_assert_uint_gt(allocation, 4);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_test(tests, by_place_handles_and_the_order_of_roots_do_not_count);
    tcase_add_loop_test(tests, two_stores_meet_by_the_names_of_types_and_fields, 0,
                        sizeof stores / sizeof *stores);
    tcase_add_test(tests, the_hidden_objects_of_a_spread_spawn_do_not_count);
    tcase_add_test(tests, long_text_is_cut_between_characters_and_a_deep_path_at_its_start);
    tcase_add_test(tests, bad_arguments_and_a_lack_of_memory_are_errors);
}
