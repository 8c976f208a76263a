/* Changing several files, all or none. The new contents are written beside them first, and the old
 * files stay under other names until the end. */
#include "io/files/writing.h"

#include <stdio.h>

/* From so many files on, one flush of the file system costs less than one of each. */
#define MANY_FILES 64
#define REMOVERS 8 /* threads, for the old versions of so many files */

typedef struct pfi_staged_file {
    const pfi_file_change *change;
    pfi_file_writing writing;
    const char *spare; /* the old file's other name */
    bool written, placed, vacated;
} staged_file;

static int link_file(const char *from, const char *to) {
    uv_fs_t request;
    return ended(&request, uv_fs_link(NULL, &request, from, to, NULL));
}

static bool is_new(const staged_file *file) {
    return !file->change->old.data || file->change->moved_to;
}

static pf_status fail_in_the_way(const char *path) {
    return PFI_FAIL_AT(PF_ERROR_EXISTS, (pfi_place){.file = path}, "the file '%s' exists", path);
}

static pf_status check_unchanged(const pf_allocator *allocator, const pfi_file_change *change) {
    if (!change->old.data)
        return PF_OK;
    pfi_arena arena = {.allocator = allocator};
    pfi_text now;
    pf_status status = pfi_path_kind_of(change->path) == PFI_PATH_FILE
                           ? pfi_read_file(&arena, change->path, change->old.length, &now)
                           : PF_ERROR_LIMIT;
    if (status == PF_ERROR_LIMIT || (status == PF_OK && !pfi_text_equal(now, change->old)))
        status = PFI_FAIL_AT(PF_ERROR_BUSY, (pfi_place){.file = change->path},
                             "someone has just changed the file '%s'", change->path);
    pfi_arena_free(&arena);
    return status;
}

static pf_status stage(staged_file *file) {
    const pfi_file_change *change = file->change;
    pfi_file_writing *writing = &file->writing;
    PFI_TRY(pfi_check_path_given(change->path));
    writing->path = change->path;
    if (change->old.data)
        PFI_TRY(pfi_find_target(writing));
    if (is_new(file)) {
        pfi_file_writing old = *writing;
        writing->path = change->moved_to ? change->moved_to : change->path;
        PFI_TRY(pfi_make_folders(writing));
        PFI_TRY(pfi_find_target(writing));
        writing->replaces = old.replaces;
        writing->permissions = old.replaces ? old.permissions : writing->permissions;
    }
    pfi_text content = change->content;
    PFI_TRY(pfi_write_temporary(writing, pfi_text_content, &content));
    file->written = true;
    return PF_OK;
}

static bool share_folder(const pfi_file_writing *a, const pfi_file_writing *b) {
    return a->folder_length == b->folder_length &&
           memcmp(a->target, b->target, a->folder_length) == 0;
}

/* Of files that have no flush of their own: once for their contents, and once for their names. */
static pf_status flush_file_systems(const pfi_transaction *transaction) {
    uint64_t flushed = UINT64_MAX;
    for (size_t i = 0; i < transaction->count; i++) {
        const pfi_file_writing *writing = &transaction->files[i].writing;
        if (!writing->flushed_later ||
            (i > 0 && share_folder(writing, &transaction->files[i - 1].writing)))
            continue;
        const char *path = transaction->files[i].placed ? writing->target : writing->temporary;
        uv_fs_t request;
        uv_file file = ended(&request, uv_fs_open(NULL, &request, path, UV_FS_O_RDONLY, 0, NULL));
        int code = file < 0 ? file : ended(&request, uv_fs_fstat(NULL, &request, file, NULL));
        if (code == 0 && request.statbuf.st_dev != flushed) {
            flushed = request.statbuf.st_dev;
            code = pfi_flush_file_system(file);
        }
        if (file >= 0)
            (void)ended(&request, uv_fs_close(NULL, &request, file, NULL));
        if (code < 0)
            return pfi_fail_file(code, "write", writing->path);
    }
    return PF_OK;
}

/* A hidden name beside `path`, as unlikely to be taken as the temporary file's. */
static char *spare_name(const staged_file *file, const char *path) {
    size_t length = pfi_folder_length(path);
    size_t room = PFI_TEMPORARY_NAME_SIZE + sizeof ".old";
    char *name = pfi_arena_allocate(file->writing.arena, 1, length + room);
    if (name) {
        memcpy(name, path, length);
        snprintf(name + length, room, ".old%s",
                 file->writing.temporary + file->writing.folder_length);
    }
    return name;
}

static pf_status set_aside(staged_file *file) {
    const pfi_file_change *change = file->change;
    pfi_arena *arena = file->writing.arena;
    if (change->keep && !change->moved_to) {
        file->spare = pfi_make_backup(arena, change->path);
        return file->spare ? PF_OK : pfi_failure();
    }
    const char *spare = spare_name(file, change->moved_to ? change->path : file->writing.target);
    if (!spare)
        return PF_ERROR_MEMORY;
    if (change->moved_to) {
        int code = pfi_rename_file(change->path, spare);
        if (code < 0)
            return pfi_fail_file(code, "move", change->path);
        file->vacated = true;
    } else if (link_file(file->writing.target, spare) < 0) {
        PFI_TRY(
            pfi_write_bytes(spare, change->old, &(pf_file_desc){.allocator = *arena->allocator}));
    }
    file->spare = spare;
    return PF_OK;
}

/* A link, unlike a rename, replaces nothing; but not every file system has them. */
static pf_status place(staged_file *file) {
    const pfi_file_writing *writing = &file->writing;
    if (is_new(file) && link_file(writing->temporary, writing->target) == 0) {
        (void)pfi_remove_file(writing->temporary);
    } else if (is_new(file) && pfi_entry_kind_of(writing->target, false) != PFI_PATH_ABSENT) {
        return fail_in_the_way(writing->path);
    } else {
        int code = pfi_rename_file(writing->temporary, writing->target);
        if (code < 0)
            return pfi_fail_file(code, "write", writing->path);
    }
    file->placed = true;
    return PF_OK;
}

static pf_status take_steps(pfi_transaction *transaction) {
    staged_file *files = transaction->files;
    for (size_t i = 0; i < transaction->count; i++)
        PFI_TRY(stage(&files[i]));
    PFI_TRY(flush_file_systems(transaction));
    /* Each is looked at last, so that a change has the least time to slip by. */
    for (size_t i = 0; i < transaction->count; i++) {
        PFI_TRY(check_unchanged(transaction->arena->allocator, files[i].change));
        if (files[i].change->old.data)
            PFI_TRY(set_aside(&files[i]));
        PFI_TRY(place(&files[i]));
    }
    for (size_t i = 0; i < transaction->count; i++) {
        pfi_file_writing *writing = &files[i].writing;
        bool done =
            writing->flushed_later || (i > 0 && share_folder(writing, &files[i - 1].writing));
        int code = done ? 0 : pfi_flush_folder(writing->temporary, writing->folder_length);
        if (code < 0)
            return pfi_fail_file(code, "flush the folder of", writing->path);
    }
    return flush_file_systems(transaction);
}

pf_status pfi_transaction_apply(pfi_transaction *transaction, const pfi_file_change *changes,
                                size_t count) {
    transaction->files = pfi_arena_allocate(transaction->arena, count, sizeof(staged_file));
    if (!transaction->files)
        return PF_ERROR_MEMORY;
    transaction->count = count;
    for (size_t i = 0; i < count; i++) {
        transaction->files[i] =
            (staged_file){.change = &changes[i], .writing.arena = transaction->arena};
        transaction->files[i].writing.flushed_later = pfi_flush_file_system && count >= MANY_FILES;
    }
    pf_status status = take_steps(transaction);
    if (status != PF_OK && !pfi_transaction_end(transaction, false))
        pfi_error_context("some files have changed and could not be put back");
    return status;
}

static bool put_back(const staged_file *file) {
    const pfi_file_writing *writing = &file->writing;
    bool whole = true;
    if (file->written && !file->placed)
        (void)pfi_remove_file(writing->temporary);
    if (file->placed)
        whole = is_new(file) ? pfi_remove_file(writing->target) == 0
                             : pfi_rename_file(file->spare, writing->target) == 0;
    if (file->vacated)
        whole &= pfi_rename_file(file->spare, file->change->path) == 0;
    else if (file->spare && !file->placed)
        (void)pfi_remove_file(file->spare);
    pfi_remove_folders(writing->made);
    return whole;
}

/* Every so many of a transaction's files. */
typedef struct share {
    const pfi_transaction *transaction;
    size_t first;
    uv_thread_t thread;
    bool started;
} share;

static void remove_share(void *user) {
    const share *own = user;
    for (size_t i = own->first; i < own->transaction->count; i += REMOVERS) {
        const staged_file *file = &own->transaction->files[i];
        if (file->spare && (file->vacated || !file->change->keep))
            (void)pfi_remove_file(file->spare);
    }
}

/* A removal may wait for the disk to discard the file's blocks, so many wait side by side. */
static void remove_spares(const pfi_transaction *transaction) {
    share shares[REMOVERS];
    for (size_t i = 0; i < REMOVERS; i++) {
        shares[i] = (share){.transaction = transaction, .first = i};
        shares[i].started = transaction->count >= MANY_FILES &&
                            pfi_thread_start(&shares[i].thread, remove_share, &shares[i]) == 0;
        if (!shares[i].started)
            remove_share(&shares[i]);
    }
    for (size_t i = 0; i < REMOVERS; i++)
        if (shares[i].started)
            (void)uv_thread_join(&shares[i].thread);
}

bool pfi_transaction_end(pfi_transaction *transaction, bool keep) {
    bool whole = true;
    if (keep)
        remove_spares(transaction);
    for (size_t i = transaction->count; !keep && i-- > 0;)
        whole &= put_back(&transaction->files[i]);
    transaction->count = 0;
    return whole;
}
