/* Temporary folders of files, and stores loaded from them. */
#include "support/folder.h"

#include <check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#define PATH_SIZE 2048
#define MOST_NAPS 5000

static void join(char path[PATH_SIZE], const char *folder, const char *name) {
    ck_assert_int_lt(snprintf(path, PATH_SIZE, "%s/%s", folder, name), PATH_SIZE);
}

static int done(uv_fs_t *request, int code) {
    uv_fs_req_cleanup(request);
    return code;
}

test_folder folder_create(void) {
    test_folder folder;
    char parent[PATH_SIZE], pattern[PATH_SIZE];
    ck_assert_int_eq(uv_os_tmpdir(parent, &(size_t){sizeof parent}), 0);
    join(pattern, parent, "prefab-test-XXXXXX");
    uv_fs_t request;
    ck_assert_int_eq(uv_fs_mkdtemp(NULL, &request, pattern, NULL), 0);
    ck_assert_uint_lt(strlen(request.path), sizeof folder.path);
    memcpy(folder.path, request.path, strlen(request.path) + 1);
    uv_fs_req_cleanup(&request);
    for (char *at = folder.path; (at = strchr(at, '\\')) != NULL;)
        *at = '/';
    return folder;
}

void folder_write_bytes(const test_folder *folder, const char *name, const void *bytes,
                        size_t size) {
    char path[PATH_SIZE];
    uv_fs_t request;
    join(path, folder->path, name);
    for (char *slash = strchr(path + strlen(folder->path), '/'); slash;
         slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)done(&request, uv_fs_mkdir(NULL, &request, path, 0700, NULL));
        *slash = '/';
    }
    int flags = UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_TRUNC;
    uv_file file = done(&request, uv_fs_open(NULL, &request, path, flags, 0666, NULL));
    ck_assert_msg(file >= 0, "cannot write %s: %s", path, uv_strerror(file));
    uv_buf_t all = uv_buf_init((char *)bytes, (unsigned)size);
    if (size > 0)
        ck_assert_int_eq(done(&request, uv_fs_write(NULL, &request, file, &all, 1, -1, NULL)),
                         (int)size);
    ck_assert_int_eq(done(&request, uv_fs_close(NULL, &request, file, NULL)), 0);
}

void folder_write(const test_folder *folder, const char *name, const char *text) {
    folder_write_bytes(folder, name, text, strlen(text));
}

/* While a watcher looks at an entry, Windows refuses to remove it, or keeps its name for now. */
static int remove_wholly(int (*remove_entry)(uv_loop_t *, uv_fs_t *, const char *, uv_fs_cb),
                         const char *path) {
    uv_fs_t request;
    int code, naps = 0;
    while ((code = done(&request, remove_entry(NULL, &request, path, NULL))) == UV_EBUSY &&
           ++naps < MOST_NAPS)
        uv_sleep(1);
    while (code == 0 && done(&request, uv_fs_lstat(NULL, &request, path, NULL)) != UV_ENOENT &&
           ++naps < MOST_NAPS)
        uv_sleep(1);
    return code;
}

static void remove_tree(const char *path) {
    uv_fs_t request;
    if (remove_wholly(uv_fs_unlink, path) == 0)
        return;
    ck_assert_msg(uv_fs_scandir(NULL, &request, path, 0, NULL) >= 0, "cannot remove %s", path);
    for (uv_dirent_t entry; uv_fs_scandir_next(&request, &entry) == 0;) {
        char child[PATH_SIZE];
        join(child, path, entry.name);
        remove_tree(child);
    }
    uv_fs_req_cleanup(&request);
    int code = remove_wholly(uv_fs_rmdir, path);
    ck_assert_msg(code == 0, "cannot remove %s: %s", path, uv_strerror(code));
}

void folder_delete(const test_folder *folder, const char *name) {
    char path[PATH_SIZE];
    join(path, folder->path, name);
    remove_tree(path);
}

void folder_destroy(const test_folder *folder) {
    remove_tree(folder->path);
}

pf_status load_files(pf_store *store, const char *const *files) {
    test_folder folder = folder_create();
    for (; files[0]; files += 2)
        folder_write(&folder, files[0], files[1]);
    pf_status status = pf_store_load(store, folder.path);
    folder_destroy(&folder);
    return status;
}
