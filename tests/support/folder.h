/* Temporary folders of files, and stores loaded from them. */
#ifndef TESTS_FOLDER_H
#define TESTS_FOLDER_H

#include <prefab/prefab.h>

typedef struct test_folder {
    char path[512];
} test_folder;

test_folder folder_create(void);
/* `name` may have subfolders, which are made. */
void folder_write(const test_folder *folder, const char *name, const char *text);
void folder_write_bytes(const test_folder *folder, const char *name, const void *bytes,
                        size_t size);
void folder_delete(const test_folder *folder, const char *name);
/* Removes it with all that is in it. */
void folder_destroy(const test_folder *folder);

/* Loads pairs of a file's name and its text, ended by null, from a folder that is then removed. */
pf_status load_files(pf_store *store, const char *const *files);
#define LOAD_FILES(store, ...) load_files(store, (const char *const[]){__VA_ARGS__, NULL})

#endif
