/* Numbered backups, with synchronous libuv calls. */
#include "io/files/backup.h"

#include "io/files/atomic.h"
#include "io/files/files.h"
#include "io/files/walk.h"

#include <stdio.h>
#include <uv.h>

#define SUFFIX_SIZE sizeof ".~4294967295~"
/* With the suffix, it fits any file system's limit on one part of a path. */
#define LONGEST_STEM (256 - SUFFIX_SIZE)

/* For a file system that has no hard links. */
static pf_status copy(pfi_arena *arena, const char *path, const char *backup) {
    pfi_text content;
    PFI_TRY(pfi_read_file(arena, path, SIZE_MAX, &content));
    return pfi_write_bytes(backup, content, &(pf_file_desc){.allocator = *arena->allocator});
}

static const char *make_backup(pfi_arena *arena, const char *path) {
    const char *real = pfi_real_path(arena, path);
    char *backup = real ? pfi_arena_allocate(arena, strlen(real) + SUFFIX_SIZE, 1) : NULL;
    if (!backup)
        return NULL;
    const char *name = strrchr(real, '/') + 1;
    size_t length = (size_t)(name - real) + pfi_text_cut(pfi_text_of(name), LONGEST_STEM).length;
    memcpy(backup, real, length);
    for (unsigned number = 1;; number++) {
        snprintf(backup + length, SUFFIX_SIZE, ".~%u~", number);
        uv_fs_t request;
        int code = uv_fs_link(NULL, &request, real, backup, NULL);
        uv_fs_req_cleanup(&request);
        if (code == 0)
            return backup;
        if (code != UV_EEXIST && pfi_entry_kind_of(backup, false) == PFI_ENTRY_MISSING)
            return copy(arena, real, backup) == PF_OK ? backup : NULL;
    }
}

static bool remove_file(const char *path) {
    uv_fs_t request;
    int code = uv_fs_unlink(NULL, &request, path, NULL);
    uv_fs_req_cleanup(&request);
    return code == 0;
}

pf_status pfi_replace_file(pfi_replacement *replacement, pfi_file_writer *write, void *user) {
    const char *path = replacement->path;
    replacement->backup = replacement->keep ? make_backup(replacement->arena, path) : NULL;
    if (replacement->keep && !replacement->backup)
        return pfi_failure();
    uint64_t before = pfi_entry_stamp(path, true);
    pf_status status = write(path, user);
    replacement->written = status == PF_OK || pfi_entry_stamp(path, true) != before;
    if (!replacement->written && replacement->backup && remove_file(replacement->backup))
        replacement->backup = NULL;
    return status;
}

bool pfi_replacement_undo(const pfi_replacement *replacement) {
    if (!replacement->backup)
        return remove_file(replacement->path);
    uv_fs_t request;
    int code = uv_fs_rename(NULL, &request, replacement->backup, replacement->path, NULL);
    uv_fs_req_cleanup(&request);
    return code == 0;
}
