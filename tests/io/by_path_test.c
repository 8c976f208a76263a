/* Saves and packs in files. */
#include "support/packs.h"
#include "support/scene.h"
#include "support/trees.h"

#include <unistd.h>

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

static pf_status write_pack_or_save(bool pack, const char *path) {
    return pack ? pf_store_write_pack_file(scene.store, path, NULL)
                : pf_world_save_file(scene.world, path, NULL);
}

START_TEST(the_folders_of_a_file_are_made) {
    test_folder folder = folder_create();
    char path[600];
    snprintf(path, sizeof path, "%s/saves/ada/slot1", folder.path);
    ASSERT_OK(write_pack_or_save(_i, path));
    ck_assert_int_eq(access(path, R_OK), 0);
    folder_destroy(&folder);
}
END_TEST

#ifndef _WIN32
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* A limit on the size of files stands in for a full disk, and its signal for a kill. Gives the
 * writer's status, or the signal that ended it. */
static int write_in_little_room(bool pack, const char *path, void (*on_signal)(int)) {
    pid_t child = fork();
    if (child == 0) {
        signal(SIGXFSZ, on_signal);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){16, 16});
        _exit((int)write_pack_or_save(pack, path));
    }
    int ending = 0;
    ck_assert_int_eq(waitpid(child, &ending, 0), child);
    return WIFEXITED(ending) ? WEXITSTATUS(ending) : WTERMSIG(ending);
}

START_TEST(a_full_disk_or_a_kill_leaves_the_old_file) {
    test_folder folder = folder_create();
    char path[600];
    snprintf(path, sizeof path, "%s/file", folder.path);
    folder_write(&folder, "file", "\x85old");
    ck_assert_int_eq(write_in_little_room(_i, path, SIG_IGN), PF_ERROR_IO);
    ck_assert_int_eq(write_in_little_room(_i, path, SIG_DFL), SIGXFSZ);
    text_buffer kept = file_bytes(path);
    ck_assert_str_eq(kept.text, "\x85old");
    free(kept.text);
    folder_destroy(&folder);
}
END_TEST
#endif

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
    tcase_add_loop_test(tests, the_folders_of_a_file_are_made, 0, 2);
#ifndef _WIN32
    tcase_add_loop_test(tests, a_full_disk_or_a_kill_leaves_the_old_file, 0, 2);
#endif
    tcase_add_test(tests, null_arguments_are_errors);
}
