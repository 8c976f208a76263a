/* Temporary folders for generated stores. */
#include "bench/harness/harness.h"

#include "io/io.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <uv.h>

static void fail_on(const char *path, const char *reason) {
    char message[BENCH_PATH_SIZE + 100];
    snprintf(message, sizeof message, "cannot write %s: %s", path, reason);
    pf_fail(PF_ERROR_IO, message);
}

void bench_scratch_path(char path[BENCH_PATH_SIZE], const char *folder, const char *name) {
    snprintf(path, BENCH_PATH_SIZE, "%s/%s", folder, name);
}

char *bench_scratch_create(void) {
    char parent[BENCH_PATH_SIZE / 2], path[BENCH_PATH_SIZE];
    bool named = uv_os_tmpdir(parent, &(size_t){sizeof parent}) == 0 && *parent;
    bench_scratch_path(path, named ? parent : "/tmp", "prefab-bench-XXXXXX");
    char *folder = bench_allocate(BENCH_PATH_SIZE, 1);
    if (!folder)
        return NULL;
    uv_fs_t request;
    int code = uv_fs_mkdtemp(NULL, &request, path, NULL);
    if (code == 0)
        snprintf(folder, BENCH_PATH_SIZE, "%s", request.path);
    uv_fs_req_cleanup(&request);
    if (code == 0)
        return folder;
    fail_on(path, uv_strerror(code));
    free(folder);
    return NULL;
}

void bench_scratch_destroy(char *folder) {
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    pfi_arena arena = {.allocator = &allocator};
    pfi_folder_entry *entries;
    size_t count;
    if (folder && pfi_list_folder(&arena, folder, &entries, &count) == PF_OK) {
        for (size_t i = 0; i < count; i++)
            (void)pfi_remove_file(entries[i].path);
        (void)pfi_remove_folder(folder);
    }
    pfi_arena_free(&arena);
    free(folder);
}

FILE *bench_scratch_open(const char *folder, const char *name) {
    char path[BENCH_PATH_SIZE];
    bench_scratch_path(path, folder, name);
    /* On Windows, fopen does not take UTF-8. */
    uv_fs_t request;
    int flags = UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_TRUNC;
    uv_file opened = uv_fs_open(NULL, &request, path, flags, 0666, NULL);
    uv_fs_req_cleanup(&request);
    FILE *file = opened < 0 ? NULL : fdopen(opened, "wb");
    if (!file)
        fail_on(path, opened < 0 ? uv_strerror(opened) : strerror(errno));
    return file;
}

bool bench_scratch_close(FILE *file) {
    bool written = !ferror(file);
    if (fclose(file) == 0 && written)
        return true;
    fail_on("a temporary file", strerror(errno));
    return false;
}

bool bench_scratch_write(const char *folder, const char *name, const char *format, ...) {
    FILE *file = bench_scratch_open(folder, name);
    if (!file)
        return false;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(file, format, arguments);
    va_end(arguments);
    return bench_scratch_close(file);
}

bool bench_scratch_write_prefab(const char *folder, size_t number, int edition) {
    char name[40];
    snprintf(name, sizeof name, "p%zu.prefab.yaml", number);
    if (number % 4 == 3)
        return bench_scratch_write(
            folder, name,
            "prefab: p%zu\noverrides:\n  $gun:\n    components:\n      Gun: {damage: %d}\n",
            number - 1, edition);
    return bench_scratch_write(
        folder, name,
        "components:\n  Transform: {position: [%zu, 2, 3]}\n  Motion: {drag: 0.4}\n"
        "  Sprite: {texture: hull%zu.png, layer: %d}\nchildren:\n"
        "  - name: Engine\n    components:\n      Transform: {position: [0, -1, 0]}\n"
        "      Sprite: {texture: flame.png}\n"
        "  - name: Gun\n    id: gun\n    components:\n      Transform:\n"
        "      Gun: {muzzle: Muzzle, damage: 3}\n    children:\n"
        "      - name: Muzzle\n        components:\n          Transform: {position: [0, 1, 0]}\n",
        number, number, edition);
}

char *bench_scratch_store(size_t count) {
    char *folder = bench_scratch_create();
    bool written =
        folder && bench_scratch_write(folder, "game.types.yaml",
                                      "Gun:\n  fields:\n    muzzle: ref\n    damage: i32\n");
    for (size_t i = 0; written && i < count; i++)
        written = bench_scratch_write_prefab(folder, i, 0);
    if (written)
        return folder;
    bench_scratch_destroy(folder);
    return NULL;
}
