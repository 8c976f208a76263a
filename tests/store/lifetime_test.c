/* A store and what is made from it may end in any order. */
#include "support/allocator.h"
#include "support/folder.h"
#include "support/suite.h"

#include <stdio.h>

static test_allocator counts;

static pf_store *open_store(void) {
    pf_store *store = pf_store_create(&(pf_store_desc){.allocator = test_allocator_use(&counts)});
    ASSERT_OK(LOAD_FILES(store, "gun.prefab.yaml", "components: {Sprite: {layer: 3}}",
                         "ship.prefab.yaml", "children: [{name: Gun, prefab: gun}]"));
    return store;
}

START_TEST(each_works_until_it_ends_and_the_last_frees_all) {
    pf_store *store = open_store();
    pf_world *world = pf_world_create(store, NULL);
    pf_loader *loader = pf_loader_create(store);
    pf_blueprint *blueprint = pf_blueprint_open(pf_store_find_prefab(store, "ship"));
    int left[] = {0, 1, 2, 3};
    for (int count = 4, order = _i; count > 0; order /= count--) {
        int ending = left[order % count];
        left[order % count] = left[count - 1];
        ck_assert_uint_gt(counts.blocks, 0);
        if (ending == 0) {
            pf_store_destroy(store);
        } else if (ending == 1) {
            ck_assert(pf_find(world, pf_instantiate(world, "ship", NULL), "Gun").id);
            pf_world_destroy(world);
        } else if (ending == 2) {
            const pf_load_event *events;
            ck_assert_uint_eq(pf_loader_poll(loader, &events), 0);
            pf_loader_destroy(loader);
        } else {
            pf_prefab *gun = pf_blueprint_base(blueprint, pf_blueprint_find(blueprint, "Gun"));
            pf_blueprint *inner = pf_blueprint_open(gun);
            pf_blueprint_close(blueprint);
            const pf_sprite *sprite =
                pf_blueprint_get(inner, pf_blueprint_object(inner, 0), PF_SPRITE);
            ck_assert_int_eq(sprite->layer, 3);
            pf_blueprint_close(inner);
        }
    }
    ck_assert_uint_eq(counts.blocks, 0);
}
END_TEST

START_TEST(a_reflection_a_result_or_a_server_may_be_the_last) {
    test_folder folder = folder_create();
    char path[600];
    snprintf(path, sizeof path, "%s/save", folder.path);
    pf_store *store = open_store();
    pf_world *world = pf_world_create(store, NULL);
    pf_object ship = pf_instantiate(world, "ship", NULL);
    ASSERT_OK(pf_world_save_file(world, path, NULL));
    pf_reflection *reflection = _i == 0 ? pf_reflection_open(store) : NULL;
    pf_differences *differences = _i == 1 ? pf_differences_of(world, ship) : NULL;
    pf_restored *restored = _i == 2 ? pf_world_restore_file(world, path, NULL) : NULL;
    pf_server *server =
        _i == 3 ? pf_server_create(store, &(pf_server_desc){.listen = "127.0.0.1:0",
                                                            .token = "a token of this test"})
                : NULL;
    ck_assert_msg(reflection || differences || restored || server, "%s", pf_last_error()->message);
    pf_store_destroy(store);
    pf_world_destroy(world);
    pf_reflection_close(reflection);
    pf_differences_free(differences);
    pf_restored_free(restored);
    pf_server_destroy(server);
    ck_assert_uint_eq(counts.blocks, 0);
    folder_destroy(&folder);
}
END_TEST

static void change_again(void *store, pf_severity severity, const pf_error *problem) {
    (void)severity;
    (void)problem;
    ck_assert_int_eq(pf_store_unload(*(pf_store **)store, "nowhere"), PF_ERROR_BUSY);
    ck_assert_int_eq(pf_store_load(*(pf_store **)store, "prefabs"), PF_ERROR_BUSY);
    counts.calls++;
}

START_TEST(a_change_from_the_log_of_a_change_is_refused) {
    test_folder folder = folder_create();
    folder_write(&folder, "bad.prefab.yaml", "nme: x");
    pf_store *store = pf_store_create(&(pf_store_desc){.log = {change_again, (void *)&store}});
    ck_assert_int_ne(pf_store_load(store, folder.path), PF_OK);
    ck_assert_uint_gt(counts.calls, 0);
    ck_assert_ptr_nonnull(strstr(pf_last_error()->message, "nme"));
    pf_store_destroy(store);
    folder_destroy(&folder);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_change_from_the_log_of_a_change_is_refused);
    tcase_add_loop_test(tests, a_reflection_a_result_or_a_server_may_be_the_last, 0, 4);
    tcase_add_loop_test(tests, each_works_until_it_ends_and_the_last_frees_all, 0, 24);
}
