/* Packs: what they keep, what they cost, and how they lie over one another. */
#include "store/store.h"
#include "support/packs.h"
#include "support/stored.h"

#define LAYER(number) ("components: {Sprite: {layer: " #number "}}\n")
#define ASSERT_LAYER(f, name, number)                                                             \
    ck_assert_int_eq((int)spawned_number(f, name, "Sprite.layer"), number)

START_TEST(a_pack_spawns_what_its_folder_does) {
    fixture text, packed;
    fixture_open(&text);
    fixture_open(&packed);
    ASSERT_OK(pf_store_load(text.store, _i ? "prefabs" : VERSION_1_SOURCES));
    load_and_free(packed.store, pack_of(text.store, NULL));
    pf_prefab *prefabs[64];
    size_t count = pf_store_prefabs(text.store, prefabs, 64);
    ck_assert(count > 0 && count <= 64);
    ck_assert_uint_eq(pf_store_prefabs(packed.store, NULL, 0), count);
    for (size_t i = 0; i < count; i++) {
        const char *name = pf_prefab_name(prefabs[i]);
        if (pf_prefab_is_shared_data(prefabs[i]))
            continue;
        const char *expected = json_of(&text, fixture_spawn(&text, name));
        ck_assert_msg(strcmp(json_of(&packed, fixture_spawn(&packed, name)), expected) == 0, "%s",
                      name);
    }
    ck_assert_str_eq(packed.log.text, "");
    fixture_close(&text);
    fixture_close(&packed);
}
END_TEST

START_TEST(the_same_sources_give_the_same_bytes) {
    const char *types = "B: {fields: {a: A}}\nA: {enum: [x, y]}\n";
    text_buffer first =
        PACK_FILES("t.types.yaml", types, "b.prefab.yaml", LAYER(2), "a.prefab.yaml",
                   "aliases: [z, y]\ncomponents: {Sprite: {layer: 1}}");
    /* In another folder, in other layers, and with the types numbered the other way round. */
    pf_store *store = pf_store_create(NULL);
    ASSERT_OK(LOAD_FILES(store, "t.types.yaml", "B:\n", "b.prefab.yaml", LAYER(2)));
    ASSERT_OK(LOAD_FILES(store, "u.types.yaml", types, "a.prefab.yaml",
                         "# a comment\naliases:\n- z\n- y\ncomponents: {Sprite: {layer: 1}}"));
    assert_same_bytes(pack_of(store, NULL), first);
    pf_store_destroy(store);

    store = pf_store_create(NULL);
    ASSERT_OK(pf_store_load_pack(store, first.text, first.length));
    assert_same_bytes(pack_of(store, NULL), first);
    pf_store_destroy(store);
    free(first.text);
}
END_TEST

START_TEST(an_empty_store_makes_a_pack) {
    fixture f;
    fixture_open(&f);
    load_and_free(f.store, pack_of(f.store, &(pf_pack_desc){.patch = _i}));
    ck_assert_uint_eq(pf_store_prefabs(f.store, NULL, 0), 0);
    fixture_close(&f);
}
END_TEST

START_TEST(later_packs_win_and_the_same_bytes_do_not_pile_up) {
    fixture f;
    fixture_open(&f);
    text_buffer packs[] = {PACK_FILES("a.prefab.yaml",
                                      "aliases: [old]\ncomponents: {Sprite: {layer: 1}}",
                                      "b.prefab.yaml", LAYER(5)),
                           PACK_FILES("a.prefab.yaml", LAYER(2), "c.prefab.yaml", LAYER(6))};
    size_t settled = 0;
    for (int round = 0; round < 40; round++) {
        ASSERT_OK(pf_store_load_pack(f.store, packs[round % 2].text, packs[round % 2].length));
        ASSERT_LAYER(&f, "a", 1 + round % 2);
        ASSERT_LAYER(&f, "old", 1 + round % 2);
        ASSERT_LAYER(&f, "b", 5);
        ck_assert_uint_eq(pf_store_prefabs(f.store, NULL, 0), round ? 3 : 2);
        if (round == 9)
            settled = f.memory.bytes;
    }
    ck_assert_uint_le(f.memory.bytes, settled);
    free(packs[0].text);
    free(packs[1].text);
    fixture_close(&f);
}
END_TEST

START_TEST(a_patch_holds_only_its_layer_and_reaches_variants_below) {
    fixture maker, game;
    fixture_open(&maker);
    fixture_open(&game);
    ASSERT_OK(LOAD_FILES(maker.store, "t.types.yaml", "Hull: {fields: {armour: i32}}\n",
                         "base.prefab.yaml", LAYER(1), "variant.prefab.yaml", "prefab: base\n"));
    load_and_free(game.store, pack_of(maker.store, NULL));
    ASSERT_LAYER(&game, "variant", 1);

    ASSERT_OK(LOAD_FILES(maker.store, "t.types.yaml", "Paint:\n", "base.prefab.yaml",
                         "components: {Sprite: {layer: 2}, Hull: {armour: 3}, Paint: }\n"));
    text_buffer patch = pack_of(maker.store, &(pf_pack_desc){.patch = true});
    pf_store *alone = pf_store_create(NULL);
    ASSERT_OK(pf_store_load_pack(alone, patch.text, patch.length));
    ck_assert_uint_eq(pf_store_prefabs(alone, NULL, 0), 1);
    ck_assert(pf_store_find_type(alone, "Paint") && !pf_store_find_type(alone, "Hull"));
    pf_store_destroy(alone);

    load_and_free(game.store, patch);
    ASSERT_LAYER(&game, "variant", 2);
    ck_assert_int_eq((int)spawned_number(&game, "variant", "Hull.armour"), 3);
    ASSERT_OK(LOAD_FILES(game.store, "base.prefab.yaml", LAYER(4)));
    ASSERT_LAYER(&game, "variant", 4);
    fixture_close(&maker);
    fixture_close(&game);
}
END_TEST

START_TEST(a_pack_file_is_reloaded_in_its_place) {
    fixture f;
    fixture_open(&f);
    test_folder folder = folder_create();
    char path[1024];
    snprintf(path, sizeof path, "%s/game.pfpack", folder.path);
    text_buffer old = PACK_FILES("a.prefab.yaml", LAYER(1), "gone.prefab.yaml", "");
    folder_write_bytes(&folder, "game.pfpack", old.text, old.length);
    ASSERT_OK(pf_store_load(f.store, path));
    ASSERT_OK(LOAD_FILES(f.store, "a.prefab.yaml", LAYER(2)));

    pf_store *maker = pf_store_create(NULL);
    ASSERT_OK(LOAD_FILES(maker, "a.prefab.yaml", LAYER(3), "b.prefab.yaml", LAYER(4)));
    ASSERT_OK(pf_store_write_pack_file(maker, path, NULL));
    pf_store_destroy(maker);
    ASSERT_OK(pf_store_load(f.store, path));
    ASSERT_LAYER(&f, "a", 2);
    ASSERT_LAYER(&f, "b", 4);
    ck_assert_ptr_null(pf_store_find_prefab(f.store, "gone"));

    folder_write_bytes(&folder, "game.pfpack", old.text, old.length - 1);
    ASSERT_FAILS(pf_store_load(f.store, path), PF_ERROR_FORMAT, "'gone' is damaged");
    ck_assert_str_eq(pf_last_error()->file, path);
    ck_assert_uint_eq(f.errors, 1);
    ASSERT_LAYER(&f, "b", 4);
    fixture_close(&f);

    fixture_open_with(&f, (pf_store_limits){.file_size = 10});
    ASSERT_FAILS(pf_store_load(f.store, path), PF_ERROR_LIMIT, "over the limit of 10");
    fixture_close(&f);
    free(old.text);
    folder_destroy(&folder);
}
END_TEST

static test_allocator cost_of_opening(size_t count) {
    pf_store *maker = pf_store_create(NULL);
    pfi_source *source = stored_source(maker, "a", "{nodes: [{name: a}]}");
    pfi_change *change = pfi_change_begin(maker, "layer");
    for (size_t i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "many/%zu", i);
        if (pfi_layer_add_prefab(change->layer, pfi_text_of(name), source, NULL, 0) != PF_OK)
            ck_abort();
    }
    ASSERT_OK(pfi_change_commit(change, NULL));
    pfi_source_release(source);
    fixture f;
    fixture_open(&f);
    load_and_free(f.store, pack_of(maker, NULL));
    pf_store_destroy(maker);
    ck_assert_uint_eq(pf_store_prefabs(f.store, NULL, 0), count);
    fixture_spawn(&f, "many/999");
    test_allocator cost = f.memory;
    fixture_close(&f);
    return cost;
}

START_TEST(opening_takes_linear_memory_and_no_allocation_for_each_prefab) {
    test_allocator small = cost_of_opening(1000), large = cost_of_opening(10000);
    ck_assert_uint_le(large.calls, small.calls + 50);
    ck_assert_uint_le(large.bytes, small.bytes * 12);
}
END_TEST

static bool refuse(void *user, const void *bytes, size_t size) {
    (void)user, (void)bytes, (void)size;
    return false;
}

START_TEST(bad_arguments_are_refused) {
    fixture f;
    fixture_open(&f);
    pf_sink sink = {refuse, NULL};
    ASSERT_FAILS(pf_store_load_pack(NULL, "", 0), PF_ERROR_ARGUMENT, "store");
    ASSERT_FAILS(pf_store_load_pack(f.store, NULL, 1), PF_ERROR_ARGUMENT, "bytes");
    ASSERT_FAILS(pf_store_load_pack(f.store, NULL, 0), PF_ERROR_FORMAT, "empty");
    ASSERT_FAILS(pf_store_load_pack(f.store, "name: a\n", 8), PF_ERROR_FORMAT, "not a pack");
    ASSERT_FAILS(pf_store_write_pack(NULL, sink, NULL), PF_ERROR_ARGUMENT, "store");
    ASSERT_FAILS(pf_store_write_pack(f.store, (pf_sink){0}, NULL), PF_ERROR_ARGUMENT, "sink");
    ASSERT_FAILS(pf_store_write_pack(f.store, sink, NULL), PF_ERROR_IO, "sink");
    ASSERT_FAILS(pf_store_write_pack_file(NULL, "a", NULL), PF_ERROR_ARGUMENT, "store");
    ASSERT_FAILS(pf_store_write_pack_file(f.store, NULL, NULL), PF_ERROR_ARGUMENT, "path");
    if (_i) {
        ASSERT_OK(LOAD_FILES(f.store, "a\\b.prefab.yaml", ""));
        ASSERT_FAILS(pf_store_write_pack(f.store, sink, NULL), PF_ERROR_ARGUMENT, "backslash");
    }
    fixture_close(&f);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_pack_spawns_what_its_folder_does, 0, 2);
    tcase_add_test(tests, the_same_sources_give_the_same_bytes);
    tcase_add_loop_test(tests, an_empty_store_makes_a_pack, 0, 2);
    tcase_add_test(tests, later_packs_win_and_the_same_bytes_do_not_pile_up);
    tcase_add_test(tests, a_patch_holds_only_its_layer_and_reaches_variants_below);
    tcase_add_test(tests, a_pack_file_is_reloaded_in_its_place);
    tcase_add_test(tests, opening_takes_linear_memory_and_no_allocation_for_each_prefab);
    tcase_add_loop_test(tests, bad_arguments_are_refused, 0, 2);
}
