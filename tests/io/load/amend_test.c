/* Changes that touch a few prefabs: they give what a fresh load does, at the cost of those few. */
#include "io/io.h"
#include "support/allocator.h"
#include "support/folder.h"
#include "support/suite.h"
#include "support/trees.h"

#include <stdio.h>
#include <stdlib.h>

#define NAMES 6

static pf_status reload(pf_store *store, const test_folder *folder, const char *file) {
    return pfi_load(store, folder->path,
                    &(pfi_load_options){.changed = &file, .changed_count = 1, .compile = true},
                    NULL);
}

/* Names from NAMES on are only ever aliases. Null if it cannot be spawned. */
static char *outline_of(pf_world *world, unsigned number) {
    char name[16];
    snprintf(name, sizeof name, "p%u", number);
    pf_object root = pf_instantiate(world, name, NULL);
    return root.id ? tree_outline(world, root) : NULL;
}

static void assert_as_if_fresh(pf_world *world, const test_folder layers[2], uint64_t *random) {
    pf_store *store = pf_store_create(NULL);
    pf_world *fresh = pf_world_create(store, NULL);
    ASSERT_OK(pf_store_load(store, layers[0].path));
    ASSERT_OK(pf_store_load(store, layers[1].path));
    pf_store_memory memory = pf_store_measure(pf_world_store(world));
    ck_assert_uint_eq(memory.prefabs, pf_store_measure(store).prefabs);
    ck_assert_uint_eq(memory.source_bytes, pf_store_measure(store).source_bytes);
    for (int i = 0; i < NAMES; i++) {
        unsigned number = random_below(random, NAMES + 2);
        char *actual = outline_of(world, number), *expected = outline_of(fresh, number);
        ck_assert_pstr_eq(actual, expected);
        free(actual);
        free(expected);
    }
    pf_world_destroy(fresh);
    pf_store_destroy(store);
}

static void make_text(char text[128], uint64_t *random, int version) {
    size_t used = (size_t)snprintf(text, 128, "name: v%d\n", version);
    if (random_below(random, 3) == 0)
        used += (size_t)snprintf(text + used, 128 - used, "aliases: [p%u]\n",
                                 random_below(random, NAMES + 2));
    if (random_below(random, 3))
        snprintf(text + used, 128 - used, "children: [{prefab: p%u}]\n",
                 random_below(random, NAMES + 2));
}

static void set_file(const test_folder *folder, const char *file, const char *text) {
    folder_write(folder, file, text);
    if (!text[0])
        folder_delete(folder, file);
}

START_TEST(any_changes_of_single_files_give_what_a_fresh_load_does) {
    uint64_t random = 11 + (uint64_t)_i;
    test_allocator counts = {0};
    pf_store *store = pf_store_create(&(pf_store_desc){.allocator = test_allocator_use(&counts)});
    pf_world *world = pf_world_create(store, NULL);
    test_folder layers[2] = {folder_create(), folder_create()};
    char texts[2][NAMES][128] = {{""}};
    ASSERT_OK(pf_store_load(store, layers[0].path));
    ASSERT_OK(pf_store_load(store, layers[1].path));
    size_t accepted = 0;
    for (int round = 0; round < 200; round++) {
        unsigned layer = random_below(&random, 2), number = random_below(&random, NAMES);
        char file[32], text[128] = "";
        snprintf(file, sizeof file, "p%u.prefab.yaml", number);
        if (random_below(&random, 3))
            make_text(text, &random, round);
        set_file(&layers[layer], file, text);
        if (reload(store, &layers[layer], file) == PF_OK) {
            memcpy(texts[layer][number], text, sizeof text);
            accepted++;
        }
        set_file(&layers[layer], file, texts[layer][number]);
        if (random_below(&random, 10) == 0) {
            ASSERT_OK(pf_store_unload(store, layers[1].path));
            free(outline_of(world, number));
            ASSERT_OK(pf_store_load(store, layers[1].path));
        }
        assert_as_if_fresh(world, layers, &random);
    }
    ck_assert_uint_gt(accepted, 80);
    pf_world_destroy(world);
    pf_store_destroy(store);
    ck_assert_uint_eq(counts.blocks, 0);
    folder_destroy(&layers[0]);
    folder_destroy(&layers[1]);
}
END_TEST

static size_t asked;

static void *allocate(void *user, size_t size) {
    (void)user;
    asked += size;
    return malloc(size);
}

static void release(void *user, void *block) {
    (void)user;
    free(block);
}

static void change_a_few(pf_world *world, const test_folder *game, const test_folder *mod,
                         int round) {
    pf_store *store = pf_world_store(world);
    char text[32];
    snprintf(text, sizeof text, "name: v%d", round);
    folder_write(game, "p1.prefab.yaml", text);
    ASSERT_OK(reload(store, game, "p1.prefab.yaml"));
    snprintf(text, sizeof text, "new%d.prefab.yaml", round);
    folder_write(game, text, "{}");
    ASSERT_OK(reload(store, game, text));
    pf_object root = pf_create(world, "Hut", (pf_object){0});
    ck_assert(pf_capture(world, root, "hut", NULL));
    ASSERT_OK(pf_prefab_unload(pf_capture(world, root, "hut", NULL)));
    ASSERT_OK(pf_store_load(store, mod->path));
    ASSERT_OK(pf_store_unload(store, mod->path));
}

static size_t bytes_to_change_a_few_of(int count) {
    test_folder game = folder_create(), mod = folder_create();
    folder_write(&mod, "p2.prefab.yaml", "{}");
    for (int i = 0; i < count; i++) {
        char file[32];
        snprintf(file, sizeof file, "p%d.prefab.yaml", i);
        folder_write(&game, file, i ? "prefab: p0" : "{}");
    }
    pf_store *store = pf_store_create(&(pf_store_desc){.allocator = {allocate, release, NULL}});
    pf_world *world = pf_world_create(store, NULL);
    ASSERT_OK(pf_store_load(store, game.path));
    for (int round = 0; round < 3; round++) {
        asked = 0;
        change_a_few(world, &game, &mod, round);
    }
    pf_world_destroy(world);
    pf_store_destroy(store);
    folder_destroy(&game);
    folder_destroy(&mod);
    return asked;
}

START_TEST(changing_a_few_prefabs_takes_no_more_memory_among_many) {
    ck_assert_uint_le(bytes_to_change_a_few_of(1500), bytes_to_change_a_few_of(150) + 1000);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, any_changes_of_single_files_give_what_a_fresh_load_does, 0, 4);
    tcase_add_test(tests, changing_a_few_prefabs_takes_no_more_memory_among_many);
}
