/* Unloading folders, packs and prefabs under live instances. */
#include "support/project.h"
#include "support/stored.h"
#include "support/suite.h"

#include <stdio.h>
#include <string.h>

static struct {
    char bytes[8192];
    size_t size;
} pack;

static bool append(void *user, const void *bytes, size_t size) {
    (void)user;
    ck_assert_uint_le(size, sizeof pack.bytes - pack.size);
    memcpy(pack.bytes + pack.size, bytes, size);
    pack.size += size;
    return true;
}

static void load_ship(void) {
    EDIT("ship", "components: {Kit: {health: 1, items: [flare]}}", "scout", "prefab: ship");
}

static void load_pack_on_top(void) {
    pf_store *other = pf_store_create(NULL);
    ASSERT_OK(LOAD_FILES(other, "ship.prefab.yaml", "children: [{name: Mod}]"));
    pack.size = 0;
    ASSERT_OK(pf_store_write_pack(other, (pf_sink){append, NULL}, NULL));
    pf_store_destroy(other);
    ASSERT_OK(pf_store_load_pack(project.store, pack.bytes, pack.size));
}

START_TEST(live_instances_outlast_the_layer_that_declared_their_types) {
    load_ship();
    pf_prefab *prefab = project_prefab("scout");
    pf_object live = project_spawn("scout", _i);
    ASSERT_OK(pf_store_unload(project.store, project.folder.path));
    ASSERT_PROBLEMS(0, 0);
    ck_assert_uint_eq(pf_store_measure(project.store).prefabs, 0);
    ASSERT_FAILS(pf_instantiate_many(project.world, prefab, 1, NULL, NULL), PF_ERROR_NOT_FOUND,
                 "no longer loaded");
    ASSERT_NONE(pf_instantiate(project.world, "scout", NULL));
    ASSERT_OK(pf_world_merge(project.world));
    ck_assert_int_eq(INT_AT(live, ".", "Kit.health"), 1);
    ASSERT_SAME_TREE(project.world, live,
                     must(pf_clone(project.world, live, SPAWN(.shallow = false))));
    ASSERT_FAILS(pf_store_unload(project.store, project.folder.path), PF_ERROR_NOT_FOUND,
                 "is not loaded");
    ASSERT_OK(pf_store_load(project.store, project.folder.path));
    ASSERT_OK(pf_prefab_compile(prefab));
}
END_TEST

START_TEST(unloading_frees_memory_and_types_that_nothing_holds) {
    size_t unloaded = 0;
    for (int round = 0; round < 3; round++) {
        load_ship();
        ASSERT_OK(pf_prefab_compile(project_prefab("scout")));
        pf_store_memory memory = pf_store_measure(project.store);
        ck_assert(memory.prefabs == 2 && memory.compiled == 2);
        ck_assert(memory.source_bytes > 0 && memory.compiled_bytes > 0);
        size_t loaded = project.counts.bytes;
        ASSERT_OK(pf_store_unload(project.store, project.folder.path));
        ck_assert_uint_le(project.counts.bytes,
                          loaded - memory.source_bytes - memory.compiled_bytes);
        ck_assert_uint_eq(pf_store_measure(project.store).source_bytes, 0);
        ck_assert_uint_eq(pf_store_find_type(project.store, "Kit"), 0);
        ck_assert(round == 0 || project.counts.bytes == unloaded);
        unloaded = project.counts.bytes;
    }
}
END_TEST

START_TEST(what_lay_below_a_pack_shows_again) {
    load_ship();
    load_pack_on_top();
    ASSERT_OUTLINE(project.world, project_spawn("scout", 0), "scout(Mod)");
    ASSERT_OK(pf_store_unload_pack(project.store, pack.bytes, pack.size));
    ASSERT_OUTLINE(project.world, project_spawn("scout", 0), "scout");
    ASSERT_FAILS(pf_store_unload_pack(project.store, pack.bytes, pack.size), PF_ERROR_NOT_FOUND,
                 "not loaded");
}
END_TEST

START_TEST(a_deleted_file_can_be_unloaded) {
    load_pack_on_top();
    ASSERT_OK(pf_store_unload_pack(project.store, pack.bytes, pack.size));
    folder_write_bytes(&project.folder, "mod.pfpack", pack.bytes, pack.size);
    char path[600];
    snprintf(path, sizeof path, "%s/./mod.pfpack", project.folder.path);
    ASSERT_OK(pf_store_load(project.store, path));
    folder_delete(&project.folder, "mod.pfpack");
    ASSERT_OK(pf_store_unload(project.store, path));
    ck_assert_uint_eq(pf_store_prefabs(project.store, NULL, 0), 0);
}
END_TEST

START_TEST(a_prefab_is_gone_from_every_layer_until_one_is_loaded_again) {
    load_ship();
    load_pack_on_top();
    pf_prefab *ship = project_prefab("ship");
    pf_object live = project_spawn("ship", 0);
    ASSERT_OK(pf_prefab_unload(ship));
    ASSERT_FAILS(pf_prefab_compile(ship), PF_ERROR_NOT_FOUND, "no longer loaded");
    ASSERT_FAILS(pf_prefab_compile(project_prefab("scout")), PF_ERROR_NOT_FOUND, "'ship'");
    ASSERT_FAILS(pf_prefab_unload(ship), PF_ERROR_NOT_FOUND, "no longer loaded");
    ASSERT_OUTLINE(project.world, live, "ship(Mod)");
    ASSERT_OK(pf_store_load(project.store, project.folder.path));
    ASSERT_OUTLINE(project.world, project_spawn("scout", 0), "scout");
}
END_TEST

START_TEST(any_allocation_of_an_unload_may_fail) {
    load_ship();
    if (_i > 0)
        project_spawn("scout", 0);
    pf_prefab *ship = project_prefab("ship");
    for (size_t call = 1;; call++) {
        project.counts.fail_at = project.counts.calls + call;
        pf_status status =
            _i == 2 ? pf_prefab_unload(ship) : pf_store_unload(project.store, project.folder.path);
        project.counts.fail_at = 0;
        if (status == PF_OK)
            break;
        ASSERT_FAILS(status, PF_ERROR_MEMORY, "memory");
        ASSERT_OK(pf_prefab_compile(project_prefab("scout")));
    }
    ck_assert_ptr_null(pf_store_find_prefab(project.store, "ship"));
}
END_TEST

/* At some count the array of layers is full, and must not move under the change. */
START_TEST(a_prefab_can_be_unloaded_from_any_number_of_layers) {
    for (size_t count = 1; count <= 20; count++) {
        char name[16];
        snprintf(name, sizeof name, "%zu", count);
        ASSERT_OK(COMMIT_LAYER(project.store, name, NULL, name, "{}", "shared", "{}"));
        uintptr_t layers = (uintptr_t)project.store->catalog->layers.items;
        ASSERT_OK(pf_prefab_unload(project_prefab("shared")));
        ck_assert_uint_eq((uintptr_t)project.store->catalog->layers.items, layers);
        ck_assert_uint_eq(pf_store_prefabs(project.store, NULL, 0), count);
    }
}
END_TEST

START_TEST(bad_arguments_are_errors) {
    ASSERT_FAILS(pf_store_unload(NULL, "x"), PF_ERROR_ARGUMENT, "store");
    ASSERT_FAILS(pf_store_unload(project.store, NULL), PF_ERROR_ARGUMENT, "path");
    ASSERT_FAILS(pf_store_unload_pack(project.store, NULL, 1), PF_ERROR_ARGUMENT, "bytes");
    ASSERT_FAILS(pf_store_unload_pack(project.store, NULL, 0), PF_ERROR_FORMAT, "");
    ASSERT_FAILS(pf_prefab_unload(NULL), PF_ERROR_ARGUMENT, "prefab");
    ck_assert_uint_eq(pf_store_measure(NULL).prefabs, 0);
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "store");
}
END_TEST

void add_tests(TCase *tests) {
    project_use(tests);
    ADD_STRATEGY_TEST(tests, live_instances_outlast_the_layer_that_declared_their_types);
    tcase_add_test(tests, unloading_frees_memory_and_types_that_nothing_holds);
    tcase_add_test(tests, what_lay_below_a_pack_shows_again);
    tcase_add_test(tests, a_deleted_file_can_be_unloaded);
    tcase_add_test(tests, a_prefab_is_gone_from_every_layer_until_one_is_loaded_again);
    tcase_add_loop_test(tests, any_allocation_of_an_unload_may_fail, 0, 3);
    tcase_add_test(tests, a_prefab_can_be_unloaded_from_any_number_of_layers);
    tcase_add_test(tests, bad_arguments_are_errors);
}
