/* Saves in files. */
#include "support/scene.h"
#include "support/trees.h"

#include <stdio.h>

START_TEST(a_file_is_restored_and_outlives_a_failed_save) {
    test_folder folder = folder_create();
    char path[600];
    snprintf(path, sizeof path, "%s/slot.pfsave", folder.path);
    ck_assert_ptr_null(pf_world_restore_file(scene.world, path, NULL));
    ASSERT_LAST_ERROR(PF_ERROR_IO, "slot.pfsave");

    pf_object ship = scene_spawn("ship");
    cargo_of(ship)->weight = 4;
    ASSERT_OK(pf_world_save_file(scene.world, path, NULL));
    ASSERT_FAILS(pf_world_save_file(scene.world, path, &(pf_save_desc){.root_count = 1}),
                 PF_ERROR_ARGUMENT, "roots");
    pf_restored *restored = pf_world_restore_file(scene.world, path, NULL);
    ck_assert_uint_eq(restored->root_count, 1);
    ASSERT_SAME_TREE(scene.world, restored->roots[0], ship);
    pf_restored_free(restored);

    folder_write(&folder, "slot.pfsave", "text");
    ck_assert_ptr_null(pf_world_restore_file(scene.world, path, NULL));
    ASSERT_LAST_ERROR(PF_ERROR_FORMAT, "this is not a save");
    ck_assert_str_eq(pf_last_error()->file, path);
    folder_destroy(&folder);
}
END_TEST

START_TEST(null_arguments_are_errors) {
    ASSERT_FAILS(pf_world_save_file(NULL, "unused", NULL), PF_ERROR_ARGUMENT, "world");
    ASSERT_FAILS(pf_world_save_file(scene.world, NULL, NULL), PF_ERROR_ARGUMENT, "path");
    ck_assert_ptr_null(pf_world_restore_file(NULL, "unused", NULL));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "world");
    ck_assert_ptr_null(pf_world_restore_file(scene.world, NULL, NULL));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "path");
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_test(tests, a_file_is_restored_and_outlives_a_failed_save);
    tcase_add_test(tests, null_arguments_are_errors);
}
