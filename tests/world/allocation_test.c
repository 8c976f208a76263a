/* When any one allocation of an edit to values fails, it gives an error and changes nothing. The
 * scene checks for leaks. */
#include "support/scene.h"
#include "support/trees.h"

#include <stdlib.h>

#define EDIT_COUNT 17

static pf_object sampler, donor;

static void *at(const char *path) {
    return scene_field(sampler, path);
}

/* Another instance's value, whose strings this world has yet to make its own. */
static pf_value donated(const char *path) {
    pf_type type = 0;
    const void *data = pf_field(scene.world, donor, path, &type);
    return pf_data(type, data);
}

static void declare_crates(void) {
    ASSERT_OK(LOAD_FILES(scene.store, "crate.types.yaml",
                         "Parcel: {fields: {words: {type: list<string>, default: [to, you]}}}\n"
                         "Crate: {fields: {parcels: {type: list<Parcel>,\n"
                         "  default: [words: []]}}}"));
}

static void set_stage(void) {
    scene_new_world(NULL);
    sampler = scene_spawn("sampler");
    donor = scene_spawn("sampler");
    scene_add(sampler, pf_store_find_type(scene.store, "Crate"));
    /* One more key makes this map grow, and gives it an index. */
    for (char key[] = "a"; pf_map_count(at("Sampler.prices")) < 8; key[0]++)
        ck_assert(pf_map_put(scene.world, at("Sampler.prices"), pf_text(key), pf_int(0)));
}

static bool edit(int way) {
    pf_world *world = scene.world;
    switch (way) {
    case 0:
        return !pf_string_set(world, at("Sampler.title"), "new");
    case 1:
        return pf_list_append(world, at("Sampler.words"), pf_text("new"));
    case 2:
        return pf_list_insert(world, at("Sampler.slots"), 0, donated("Sampler.slot"));
    case 3:
        return !pf_list_set(world, at("Sampler.slots"), 0, donated("Sampler.slot"));
    case 4:
        return !pf_list_resize(world, at("Crate.parcels"), 6);
    case 5:
        return pf_map_put(world, at("Sampler.prices"), pf_text("new"), pf_int(3));
    case 6:
        return pf_map_put(world, at("Sampler.parts"), pf_ref(donor), pf_default());
    case 7:
        return pf_map_put(world, pf_any_map(at("Sampler.extra")), pf_text("list"),
                          donated("Sampler.extra"));
    case 8:
        return !pf_any_set(world, at("Sampler.extra.map"), donated("Sampler.extra"));
    case 9:
        return !pf_field_set(world, sampler, "Sampler.extra.new", donated("Sampler.extra"));
    case 10:
        return !pf_field_set(world, sampler, "Sampler.pair", donated("Sampler.pair"));
    case 11:
        return !pf_field_set(world, sampler, "Sampler", donated("Sampler"));
    case 12:
        return !pf_field_set(world, sampler, "Crate.parcels.0", pf_default());
    case 13:
        return !pf_schedule(world, sampler, 1, "Sampler.slots", donated("Sampler.slots"));
    case 14:
        return pf_add(world, donor, pf_store_find_type(scene.store, "Parcel"));
    case 15:
        return !pf_world_set_hooks(world, scene.sampler, NULL);
    default:
        return !pf_world_reserve(world, scene_prefab("ship"), 70);
    }
}

START_TEST(an_edit_of_values_that_runs_out_of_memory_changes_nothing) {
    set_stage();
    ck_assert(edit(_i));
    char *expected = world_snapshot(scene.world);
    size_t failures = 0;
    for (bool reached = true; reached; failures += reached) {
        set_stage();
        char *before = world_snapshot(scene.world);
        scene.counts.fail_at = scene.counts.calls + failures + 1;
        bool succeeded = edit(_i);
        reached = scene.counts.calls >= scene.counts.fail_at;
        scene.counts.fail_at = 0;
        ck_assert(succeeded != reached);
        if (reached) {
            ASSERT_LAST_ERROR(PF_ERROR_MEMORY, "memory");
            ASSERT_TEXT(world_snapshot(scene.world), before);
            ck_assert_uint_eq(pf_scheduled_count(scene.world, sampler), 0);
            ck_assert(edit(_i));
        }
        ASSERT_TEXT(world_snapshot(scene.world), expected);
        free(before);
    }
    ck_assert_uint_gt(failures, 0);
    free(expected);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_checked_fixture(tests, declare_crates, NULL);
    tcase_add_loop_test(tests, an_edit_of_values_that_runs_out_of_memory_changes_nothing, 0,
                        EDIT_COUNT);
}
