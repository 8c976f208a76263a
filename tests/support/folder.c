/* Temporary folders of files, and stores loaded from them. */
#include "support/folder.h"

#include <check.h>
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define PATH_SIZE 2048

static void join(char path[PATH_SIZE], const char *folder, const char *name) {
    ck_assert_int_lt(snprintf(path, PATH_SIZE, "%s/%s", folder, name), PATH_SIZE);
}

test_folder folder_create(void) {
    test_folder folder;
    const char *parent = getenv("TMPDIR");
    snprintf(folder.path, sizeof folder.path, "%s/prefab-test-XXXXXX", parent ? parent : "/tmp");
    ck_assert_ptr_nonnull(mkdtemp(folder.path));
    return folder;
}

void folder_write_bytes(const test_folder *folder, const char *name, const void *bytes,
                        size_t size) {
    char path[PATH_SIZE];
    join(path, folder->path, name);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(bytes, 1, size, file), size);
    ck_assert_int_eq(fclose(file), 0);
}

void folder_write(const test_folder *folder, const char *name, const char *text) {
    folder_write_bytes(folder, name, text, strlen(text));
}

static void remove_tree(const char *path) {
    struct stat status;
    ck_assert_int_eq(lstat(path, &status), 0);
    DIR *listing = S_ISDIR(status.st_mode) ? opendir(path) : NULL;
    if (listing) {
        for (struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
            char child[PATH_SIZE];
            join(child, path, entry->d_name);
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                remove_tree(child);
        }
        closedir(listing);
    }
    ck_assert_int_eq(remove(path), 0);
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
