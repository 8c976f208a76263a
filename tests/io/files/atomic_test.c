/* Writing a file: all of it or nothing, and nothing left beside it. */
#include "io/io.h"
#include "support/packs.h"
#include "support/special_files.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

static test_folder folder;

static void create_folder(void) {
    folder = folder_create();
    folder_write(&folder, "file", "old");
}

static void destroy_folder(void) {
    folder_destroy(&folder);
}

/* Valid until the next call. */
static const char *path_of(const char *name) {
    static char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder.path, name);
    return path;
}

static void assert_file(const char *name, const char *expected) {
    text_buffer bytes = file_bytes(path_of(name));
    ck_assert(strcmp(bytes.text, expected) == 0);
    free(bytes.text);
}

static void assert_entries(size_t expected) {
    DIR *listing = opendir(folder.path);
    ck_assert_ptr_nonnull(listing);
    size_t count = 0;
    while (readdir(listing))
        count++;
    closedir(listing);
    ck_assert_uint_eq(count - 2, expected);
}

static pf_status write_text(const char *name, const char *text, const pf_file_desc *desc) {
    return pfi_write_bytes(path_of(name), pfi_text_of(text), desc);
}

/* More than a buffer holds. */
static const char *long_text(void) {
    static char text[200001];
    for (size_t i = 0; i + 1 < sizeof text; i++)
        text[i] = (char)('a' + i % 23);
    return text;
}

START_TEST(a_file_is_made_or_replaced_with_its_permissions) {
    mode_t mask = (mode_t)umask(027);
    struct stat status;
    ck_assert_int_eq(chmod(path_of("file"), 0604), 0);
    ASSERT_OK(write_text("file", long_text(), NULL));
    assert_file("file", long_text());
    ck_assert(stat(path_of("file"), &status) == 0 && (status.st_mode & 0777) == 0604);
    ASSERT_OK(write_text("empty", "", NULL));
    assert_file("empty", "");
    ck_assert(stat(path_of("empty"), &status) == 0 && (status.st_mode & 0777) == 0640);
    assert_entries(2);
    umask(mask);
}
END_TEST

static pf_status give_up_halfway(void *message, pf_sink sink) {
    ck_assert(sink.write(sink.user, long_text(), strlen(long_text())));
    char path[1024];
    snprintf(path, sizeof path, "%s/file", folder.path);
    text_buffer bytes = file_bytes(path);
    ck_assert_str_eq(bytes.text, "old");
    free(bytes.text);
    assert_entries(2);
    return message ? pf_fail(PF_ERROR_CALLBACK, message) : PF_ERROR_CALLBACK;
}

START_TEST(content_that_fails_leaves_the_old_file) {
    ASSERT_FAILS(pf_write_file(path_of("file"), give_up_halfway, _i ? "no more" : NULL, NULL),
                 PF_ERROR_CALLBACK, _i ? "no more" : "could not be made");
    assert_file("file", "old");
    assert_entries(1);
}
END_TEST

/* A limit on the size of files stands in for a full disk. */
START_TEST(a_write_that_fails_leaves_the_old_file) {
    limit_file_size(_i ? 199999 : 70000);
    pf_status status = write_text("file", long_text(), NULL);
    limit_file_size(0);
    ASSERT_FAILS(status, PF_ERROR_IO, "too large");
    assert_file("file", "old");
    assert_entries(1);
}
END_TEST

START_TEST(a_lack_of_memory_leaves_the_old_file) {
    test_allocator memory = {0};
    pf_file_desc desc = {test_allocator_use(&memory), .make_folders = true};
    for (pf_status status = PF_ERROR_MEMORY; status != PF_OK;) {
        assert_file("file", "old");
        memory = (test_allocator){.fail_at = memory.fail_at + 1};
        status = write_text("file", "new", &desc);
        ck_assert_int_eq(status, memory.calls >= memory.fail_at ? PF_ERROR_MEMORY : PF_OK);
        ck_assert_uint_eq(memory.blocks, 0);
        assert_entries(1);
    }
    assert_file("file", "new");
}
END_TEST

START_TEST(folders_are_made_only_when_asked_for) {
    const pf_file_desc desc = {.make_folders = true};
    ASSERT_FAILS(write_text("a/b//c", "new", NULL), PF_ERROR_IO, "no such file");
    ASSERT_OK(write_text("a/b//c", "new", &desc));
    assert_file("a/b/c", "new");
    ASSERT_FAILS(write_text("file/b/c", "new", &desc), PF_ERROR_IO, "not a directory");
}
END_TEST

START_TEST(a_failure_removes_the_folders_that_it_made_and_no_others) {
    folder_write(&folder, "empty/gone", "");
    folder_delete(&folder, "empty/gone");
    test_allocator memory = {0};
    pf_file_desc desc = {test_allocator_use(&memory), .make_folders = true};
    for (pf_status status = PF_ERROR_MEMORY; status != PF_OK;) {
        assert_entries(2);
        ck_assert_int_ne(access(path_of("empty/c"), F_OK), 0);
        memory = (test_allocator){.fail_at = memory.fail_at + 1};
        status = write_text("a/b/../../empty/c/file", "new", &desc);
    }
    ck_assert_uint_gt(memory.fail_at, 2);
    assert_file("empty/c/file", "new");
}
END_TEST

START_TEST(a_link_is_followed_and_only_regular_files_are_replaced) {
    make_symbolic_link("file", path_of("link"));
    ASSERT_OK(write_text("link", "new", NULL));
    assert_file("file", "new");
    ck_assert(pfi_entry_kind_of(path_of("link"), false) == PFI_PATH_LINK);
    make_pipe(path_of("pipe"));
    ASSERT_FAILS(write_text("pipe", "new", NULL), PF_ERROR_IO, "not a regular file");
    ASSERT_FAILS(write_text(".", "new", NULL), PF_ERROR_IO, "not a regular file");
    ASSERT_FAILS(write_text("", "new", NULL), PF_ERROR_ARGUMENT, "names a folder");
    ASSERT_FAILS(pfi_write_bytes("", pfi_text_of(""), NULL), PF_ERROR_ARGUMENT, "empty");
    ASSERT_FAILS(pf_write_file(path_of("file"), NULL, NULL, NULL), PF_ERROR_ARGUMENT, "content");
    assert_entries(3);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, create_folder, destroy_folder);
    tcase_add_test(tests, a_file_is_made_or_replaced_with_its_permissions);
    tcase_add_loop_test(tests, content_that_fails_leaves_the_old_file, 0, 2);
    tcase_add_loop_test(tests, a_write_that_fails_leaves_the_old_file, 0, 2);
    tcase_add_test(tests, a_lack_of_memory_leaves_the_old_file);
    tcase_add_test(tests, folders_are_made_only_when_asked_for);
    tcase_add_test(tests, a_failure_removes_the_folders_that_it_made_and_no_others);
    tcase_add_test(tests, a_link_is_followed_and_only_regular_files_are_replaced);
}
