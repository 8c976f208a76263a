/* A run with detours and rollbacks gives what a straight run of the reference strategy does. */
#include "support/folder.h"
#include "support/model.h"
#include "support/suite.h"
#include "support/trees.h"

#include <stdio.h>
#include <stdlib.h>

static void play_both_ways(int seed, size_t population, size_t reload_every) {
    model_options options = model_options_for(seed, 600);
    options.population = population;
    options.reload_every = reload_every;
    options.hooks = seed % 2;
    options.strategy = PF_CLONE_SERIALIZED;
    options.trace = calloc(options.steps, sizeof *options.trace);
    ck_assert_ptr_nonnull(options.trace);
    uint64_t straight = model_run(&options);

    options.rollbacks = true;
    options.strategy = PF_CLONE_COMPILED;
    options.mix_strategies = seed % 4 >= 2;
    ck_assert_uint_eq(model_run(&options), straight);
    free(options.trace);
}

START_TEST(rollbacks_leave_no_trace) {
    play_both_ways(300 + _i, 400, 0);
}
END_TEST

/* Here chunks come and go, so that one handle means different objects in different snapshots. */
START_TEST(rollbacks_leave_no_trace_in_a_small_world) {
    play_both_ways(400 + _i, 40, 0);
}
END_TEST

START_TEST(rollbacks_leave_no_trace_among_reloads_and_merges) {
    play_both_ways(500 + _i, 200, 130);
}
END_TEST

START_TEST(an_excluded_type_is_left_alone_by_any_rollback) {
    static const char *const types[] = {"Transform", "Sprite", "Tether", "Web"};
    model_options options = model_options_for(600 + _i, 600);
    options.population = 100;
    options.reload_every = 250;
    options.hooks = options.mix_strategies = options.rollbacks = true;
    options.excluded = types[_i];
    model_run(&options);
}
END_TEST

static void load_edition(pf_store *store, const test_folder *folder, int edition) {
    char text[80];
    snprintf(text, sizeof text, "components: {Sprite: {layer: %d}}", edition);
    folder_write(folder, "tile.prefab.yaml", text);
    ASSERT_OK(pf_store_load(store, folder->path));
}

/* The merge leaves two pools of one blueprint, in a table that is keyed by its address. */
START_TEST(handles_after_a_merge_do_not_depend_on_addresses) {
    pf_store *store = pf_store_create(NULL);
    test_folder folder = folder_create();
    pf_blueprint *kept[100];
    uint64_t first = 0;
    load_edition(store, &folder, -1);
    for (int round = 0; round < 100; round++) {
        pf_world *world = pf_world_create(store, NULL);
        pf_object tile = pf_instantiate(world, "tile", NULL);
        load_edition(store, &folder, round);
        kept[round] = pf_blueprint_open(pf_store_find_prefab(store, "tile"));
        pf_instantiate(world, "tile", NULL);
        ASSERT_OK(pf_world_merge(world));
        for (char name[] = "a"; name[0] <= 'z'; name[0]++) {
            pf_rename(world, tile, name);
            pf_clone(world, tile, NULL);
        }
        ASSERT_OK(pf_world_trim(world));
        uint64_t handle = unmarked_id(world, pf_instantiate(world, "tile", NULL));
        first = round == 0 ? handle : first;
        ck_assert_uint_eq(handle, first);
        pf_world_destroy(world);
    }
    for (int round = 0; round < 100; round++)
        pf_blueprint_close(kept[round]);
    folder_destroy(&folder);
    pf_store_destroy(store);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, rollbacks_leave_no_trace, 0, 2);
    tcase_add_loop_test(tests, rollbacks_leave_no_trace_in_a_small_world, 0, 4);
    tcase_add_loop_test(tests, rollbacks_leave_no_trace_among_reloads_and_merges, 0, 2);
    tcase_add_loop_test(tests, an_excluded_type_is_left_alone_by_any_rollback, 0, 4);
    tcase_add_test(tests, handles_after_a_merge_do_not_depend_on_addresses);
}
