/* Reading files and asking about paths, with synchronous libuv calls. */
#include "io/files/files.h"

#include <inttypes.h>
#include <stdlib.h>

#define LARGEST_READ (1U << 30)
#define HOLDER_TRIES 50
#define HOLDER_PAUSE_MILLISECONDS 20

int pfi_ask_about(const char *path, bool follow_links, uv_stat_t *status) {
    uv_fs_t request;
    int code = (follow_links ? uv_fs_stat : uv_fs_lstat)(NULL, &request, path, NULL);
    *status = code == 0 ? request.statbuf : (uv_stat_t){0};
    uv_fs_req_cleanup(&request);
    return code;
}

/* After a try that gave `code`. Editors, indexers and virus scanners hold a file only briefly. */
static bool waits_for_holder(int code, int *tries) {
    if (!pfi_is_held_open(code) || ++*tries > HOLDER_TRIES)
        return false;
    uv_sleep(HOLDER_PAUSE_MILLISECONDS);
    return true;
}

int pfi_remove_file(const char *path) {
    int code, tries = 0;
    do {
        uv_fs_t request;
        code = uv_fs_unlink(NULL, &request, path, NULL);
        uv_fs_req_cleanup(&request);
    } while (waits_for_holder(code, &tries));
    return code;
}

int pfi_remove_folder(const char *path) {
    uv_fs_t request;
    int code = uv_fs_rmdir(NULL, &request, path, NULL);
    uv_fs_req_cleanup(&request);
    return code;
}

int pfi_rename_file(const char *from, const char *to) {
    int code, tries = 0;
    do
        code = pfi_try_rename(from, to);
    while (waits_for_holder(code, &tries));
    return code;
}

pfi_path_kind pfi_entry_kind_of(const char *path, bool follow_links) {
    uv_stat_t status;
    if (pfi_ask_about(path, follow_links, &status) < 0)
        return PFI_PATH_ABSENT;
    if (PFI_HAS_TYPE(status, S_IFLNK))
        return PFI_PATH_LINK;
    return PFI_HAS_TYPE(status, S_IFDIR) ? PFI_PATH_FOLDER : PFI_PATH_FILE;
}

uint64_t pfi_path_fingerprint(const char *path, bool files) {
    uv_stat_t status;
    if (pfi_ask_about(path, true, &status) < 0 || (!files && !PFI_HAS_TYPE(status, S_IFDIR)))
        return 0;
    uint64_t facts[] = {pfi_hash_bytes(path, strlen(path)),
                        status.st_dev,
                        status.st_ino,
                        status.st_mode,
                        status.st_size,
                        (uint64_t)status.st_ctim.tv_sec,
                        (uint64_t)status.st_ctim.tv_nsec,
                        (uint64_t)status.st_mtim.tv_sec, /* FAT has no other */
                        (uint64_t)status.st_mtim.tv_nsec};
    /* A folder's size and time also change with files that no load reads. */
    return pfi_hash_bytes(facts, PFI_HAS_TYPE(status, S_IFDIR) ? 4 * sizeof *facts : sizeof facts);
}

pfi_path_kind pfi_path_kind_of(const char *path) {
    if (pfi_entry_kind_of(path, true) == PFI_PATH_FOLDER)
        return PFI_PATH_FOLDER;
    int code = pfi_ask_about(path, false, &(uv_stat_t){0});
    return code == UV_ENOENT || code == UV_ENOTDIR ? PFI_PATH_ABSENT : PFI_PATH_FILE;
}

bool pfi_is_file(const char *path) {
    return pfi_entry_kind_of(path, true) == PFI_PATH_FILE;
}

static pf_status describe_entry(pfi_arena *arena, const char *folder, const uv_dirent_t *found,
                                pfi_folder_entry *entry) {
    entry->path = pfi_join_path(arena, folder, found->name);
    if (!entry->path)
        return PF_ERROR_MEMORY;
    entry->name = entry->path + pfi_folder_length(entry->path);
    /* Some file systems do not tell the kinds in a listing. */
    bool untold = found->type == UV_DIRENT_UNKNOWN;
    entry->is_link = untold ? pfi_entry_kind_of(entry->path, false) == PFI_PATH_LINK
                            : found->type == UV_DIRENT_LINK;
    entry->is_folder = untold || entry->is_link
                           ? pfi_entry_kind_of(entry->path, true) == PFI_PATH_FOLDER
                           : found->type == UV_DIRENT_DIR;
    return PF_OK;
}

static int compare_entries(const void *a, const void *b) {
    return strcmp(((const pfi_folder_entry *)a)->name, ((const pfi_folder_entry *)b)->name);
}

pf_status pfi_list_folder(pfi_arena *arena, const char *path, pfi_folder_entry **entries,
                          size_t *count) {
    uv_fs_t request;
    int code = uv_fs_scandir(NULL, &request, path, 0, NULL);
    *entries = code < 0 ? NULL : pfi_arena_allocate(arena, (size_t)code, sizeof **entries);
    pf_status status = *entries ? PF_OK : PF_ERROR_MEMORY;
    size_t listed = 0;
    /* Always to the end: libuv 1.44 can leak an entry of a listing that is left early. */
    for (uv_dirent_t found; code >= 0 && uv_fs_scandir_next(&request, &found) == 0;)
        if (status == PF_OK)
            status = describe_entry(arena, path, &found, &(*entries)[listed++]);
    uv_fs_req_cleanup(&request);
    /* Windows lists in an order of its own. */
    if (status == PF_OK && listed > 1)
        qsort(*entries, listed, sizeof **entries, compare_entries);
    *count = status == PF_OK ? listed : 0;
    return code < 0 ? pfi_fail_file(code, "list", path) : status;
}

typedef struct open_file {
    const char *path;
    uv_file file;
    size_t size;
} open_file;

static void close_file(open_file opened) {
    uv_fs_t request;
    uv_fs_close(NULL, &request, opened.file, NULL);
    uv_fs_req_cleanup(&request);
}

static pf_status measure(open_file *opened, size_t limit) {
    uv_fs_t request;
    pfi_place place = {opened->path, 0, 0};
    int code = uv_fs_fstat(NULL, &request, opened->file, NULL);
    uv_stat_t status = request.statbuf;
    uv_fs_req_cleanup(&request);
    if (code < 0)
        return pfi_fail_file(code, "read", opened->path);
    if (!PFI_HAS_TYPE(status, S_IFREG))
        return PFI_FAIL_AT(PF_ERROR_IO, place, "'%s' is not a regular file", opened->path);
    if (status.st_size > limit || status.st_size >= SIZE_MAX)
        return PFI_FAIL_AT(PF_ERROR_LIMIT, place,
                           "the file's size, %" PRIu64 " bytes, is over the limit of %zu",
                           status.st_size, limit);
    opened->size = (size_t)status.st_size;
    return PF_OK;
}

static uv_file open_to_read(const char *path) {
    uv_file file;
    int tries = 0;
    do {
        uv_fs_t request;
        /* Without the second flag, opening a named pipe would wait for a writer. */
        file = uv_fs_open(NULL, &request, path, UV_FS_O_RDONLY | UV_FS_O_NONBLOCK, 0, NULL);
        uv_fs_req_cleanup(&request);
    } while (waits_for_holder(file, &tries));
    return file;
}

size_t pfi_read_start(const char *path, char *start, size_t size) {
    uv_file file = open_to_read(path);
    if (file < 0)
        return 0;
    uv_fs_t request;
    uv_buf_t buffer = uv_buf_init(start, (unsigned)size);
    int count = uv_fs_read(NULL, &request, file, &buffer, 1, 0, NULL);
    uv_fs_req_cleanup(&request);
    close_file((open_file){.file = file});
    return count > 0 ? (size_t)count : 0;
}

static pf_status open_regular(const char *path, size_t limit, open_file *opened) {
    uv_file file = open_to_read(path);
    *opened = (open_file){path, file, 0};
    if (file < 0)
        return pfi_fail_file(file, "open", path);
    pf_status status = measure(opened, limit);
    if (status != PF_OK)
        close_file(*opened);
    return status;
}

/* It asks for one byte more, which shows a file that is still being written. */
static pf_status read_all(open_file opened, char *bytes) {
    size_t length = 0;
    char spare;
    int code;
    do {
        uv_fs_t request;
        size_t wanted = opened.size - length < LARGEST_READ ? opened.size - length : LARGEST_READ;
        uv_buf_t buffer =
            wanted > 0 ? uv_buf_init(bytes + length, (unsigned)wanted) : uv_buf_init(&spare, 1);
        code = uv_fs_read(NULL, &request, opened.file, &buffer, 1, -1, NULL);
        uv_fs_req_cleanup(&request);
        if (code < 0)
            return pfi_fail_file(code, "read", opened.path);
        length += (size_t)code;
    } while (code > 0 && length <= opened.size);
    if (length != opened.size)
        return PFI_FAIL_AT(PF_ERROR_IO, (pfi_place){.file = opened.path},
                           "the file %s while it was being read",
                           length > opened.size ? "grew" : "shrank");
    return PF_OK;
}

pf_status pfi_read_file(pfi_arena *arena, const char *path, size_t limit, pfi_text *content) {
    open_file opened;
    PFI_TRY(open_regular(path, limit, &opened));
    char *bytes = pfi_arena_allocate(arena, opened.size + 1, 1);
    pf_status status = bytes ? read_all(opened, bytes) : PF_ERROR_MEMORY;
    close_file(opened);
    if (status == PF_OK)
        *content = (pfi_text){bytes, opened.size};
    return status;
}

pfi_source *pfi_read_source(const pf_allocator *allocator, const char *path, size_t limit) {
    open_file opened;
    if (open_regular(path, limit, &opened) != PF_OK)
        return NULL;
    char *bytes = NULL;
    pfi_source *source = pfi_source_allocate(allocator, path, opened.size, NULL, 0, &bytes);
    if (source && read_all(opened, bytes) != PF_OK) {
        pfi_source_release(source);
        source = NULL;
    }
    close_file(opened);
    return source;
}
