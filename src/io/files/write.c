/* Writing a file so that nothing is lost: atomically, durably, and with numbered backups. */
#include "io/files/writing.h"

#include <inttypes.h>
#include <stdio.h>

#define BUFFER_SIZE ((size_t)64 << 10)
#define NAME_ATTEMPTS 100
#define PERMISSION_BITS 0777

/* Some systems cannot flush a folder, and it may be one that can be written but not opened. */
int pfi_flush_folder(char *path, size_t length) {
    uv_fs_t request;
    char kept = path[length];
    path[length] = '\0';
    uv_file folder =
        ended(&request, uv_fs_open(NULL, &request, length ? path : ".", UV_FS_O_RDONLY, 0, NULL));
    path[length] = kept;
    int code = folder;
    if (folder >= 0) {
        code = ended(&request, uv_fs_fsync(NULL, &request, folder, NULL));
        (void)ended(&request, uv_fs_close(NULL, &request, folder, NULL));
    }
    bool impossible =
        code == UV_EINVAL || code == UV_ENOTSUP || code == UV_EACCES || code == UV_EPERM;
    return impossible ? 0 : code;
}

pf_status pfi_make_folders(pfi_file_writing *writing) {
    const char *path = writing->path;
    PFI_TRY(pfi_check_storable_path(path));
    size_t parent_length = pfi_root_length(path);
    for (const char *slash = path + parent_length; *slash; slash++) {
        if (!pfi_is_separator(*slash))
            continue;
        uv_fs_t request;
        pfi_made_folder *made = pfi_arena_allocate(writing->arena, 1, sizeof *made);
        char *folder = pfi_arena_duplicate(writing->arena, path, (size_t)(slash - path));
        if (!made || !folder)
            return PF_ERROR_MEMORY;
        int code = ended(&request, uv_fs_mkdir(NULL, &request, folder, PERMISSION_BITS, NULL));
        if (code == 0) {
            *made = (pfi_made_folder){folder, writing->made};
            writing->made = made;
            code = pfi_flush_folder(folder, parent_length);
        }
        /* Windows says of a file on the way that the path is missing. */
        if (code == UV_EEXIST && pfi_is_file(folder))
            return pfi_fail_file(UV_ENOTDIR, "make the folder", folder);
        if (code < 0 && code != UV_EEXIST &&
            (made->path || pfi_path_kind_of(folder) != PFI_PATH_FOLDER))
            return pfi_fail_file(code, "make the folder", folder);
        parent_length = (size_t)(slash - path) + 1;
    }
    return PF_OK;
}

pf_status pfi_make_folders_for(pfi_arena *arena, const char *path) {
    return pfi_make_folders(&(pfi_file_writing){.arena = arena, .path = path});
}

/* One that has come to hold anything stays. */
void pfi_remove_folders(const pfi_made_folder *made) {
    for (; made; made = made->earlier)
        (void)pfi_remove_folder(made->path);
}

/* A rename would put a file in the place of a device, a pipe or a link, so those are seen to. */
pf_status pfi_find_target(pfi_file_writing *writing) {
    uv_fs_t request;
    const char *path = writing->target = writing->path;
    PFI_TRY(pfi_check_storable_path(path));
    int code = ended(&request, uv_fs_lstat(NULL, &request, path, NULL));
    if (code == 0 && PFI_HAS_TYPE(request.statbuf, S_IFLNK)) {
        writing->target = pfi_real_path(writing->arena, path);
        if (!writing->target)
            return pfi_failure();
        code = ended(&request, uv_fs_stat(NULL, &request, writing->target, NULL));
    }
    if (code < 0 && code != UV_ENOENT)
        return pfi_fail_file(code, "write", path);
    writing->replaces = code == 0;
    if (writing->replaces && !PFI_HAS_TYPE(request.statbuf, S_IFREG))
        return PFI_FAIL_AT(PF_ERROR_IO, (pfi_place){.file = path},
                           "cannot write '%s': it is not a regular file", path);
    writing->permissions =
        writing->replaces ? (int)(request.statbuf.st_mode & PERMISSION_BITS) : 0666;
    writing->folder_length = pfi_folder_length(writing->target);
    return PF_OK;
}

/* The name is hidden, so that a load passes over one that a crash has left. */
static pf_status open_temporary(pfi_file_writing *writing) {
    size_t length = writing->folder_length;
    writing->temporary = pfi_arena_allocate(writing->arena, 1, length + PFI_TEMPORARY_NAME_SIZE);
    if (!writing->temporary)
        return PF_ERROR_MEMORY;
    memcpy(writing->temporary, writing->target, length);
    writing->file = UV_EEXIST;
    for (unsigned attempt = 0; attempt < NAME_ATTEMPTS && writing->file == UV_EEXIST; attempt++) {
        uv_fs_t request;
        snprintf(writing->temporary + length, PFI_TEMPORARY_NAME_SIZE,
                 ".prefab-%ld-%" PRIx64 ".tmp", (long)uv_os_getpid(),
                 pfi_hash_word(uv_hrtime() + attempt));
        int flags = UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_EXCL;
        writing->file = ended(&request, uv_fs_open(NULL, &request, writing->temporary, flags,
                                                   writing->permissions, NULL));
    }
    return writing->file < 0 ? pfi_fail_file(writing->file, "write", writing->path) : PF_OK;
}

static bool drain(pfi_file_writing *writing) {
    for (size_t done = 0; done < writing->buffered && writing->code == 0;) {
        uv_fs_t request;
        uv_buf_t rest = uv_buf_init(writing->buffer + done, (unsigned)(writing->buffered - done));
        int code = ended(&request, uv_fs_write(NULL, &request, writing->file, &rest, 1, -1, NULL));
        if (code > 0)
            done += (size_t)code;
        else
            writing->code = code < 0 ? code : UV_EIO;
    }
    writing->buffered = 0;
    return writing->code == 0;
}

static bool take_bytes(void *user, const void *bytes, size_t size) {
    pfi_file_writing *writing = user;
    for (size_t done = 0; done < size;) {
        if (writing->buffered == BUFFER_SIZE && !drain(writing))
            return false;
        size_t room = BUFFER_SIZE - writing->buffered;
        size_t piece = size - done < room ? size - done : room;
        memcpy(writing->buffer + writing->buffered, (const char *)bytes + done, piece);
        writing->buffered += piece;
        done += piece;
    }
    return writing->code == 0;
}

static pf_status fill_temporary(pfi_file_writing *writing, pf_file_content content, void *user) {
    uv_fs_t request;
    uint64_t errors = pfi_error_count();
    pf_status status = content(user, (pf_sink){take_bytes, writing});
    if (status == PF_OK && drain(writing)) {
        /* The umask may have taken some away. Not every file system has permissions. */
        if (writing->replaces)
            (void)ended(&request,
                        uv_fs_fchmod(NULL, &request, writing->file, writing->permissions, NULL));
        if (!writing->flushed_later)
            writing->code = ended(&request, uv_fs_fsync(NULL, &request, writing->file, NULL));
    }
    int closed = ended(&request, uv_fs_close(NULL, &request, writing->file, NULL));
    if (writing->code < 0 || (status == PF_OK && closed < 0))
        return pfi_fail_file(writing->code < 0 ? writing->code : closed, "write", writing->path);
    if (status != PF_OK && pfi_error_count() == errors)
        return PFI_FAIL(status, "the content of '%s' could not be made", writing->path);
    return status;
}

pf_status pfi_write_temporary(pfi_file_writing *writing, pf_file_content content, void *user) {
    writing->buffer = pfi_allocate(writing->arena->allocator, BUFFER_SIZE);
    pf_status status = writing->buffer ? open_temporary(writing) : PF_ERROR_MEMORY;
    if (status == PF_OK) {
        status = fill_temporary(writing, content, user);
        if (status != PF_OK)
            (void)pfi_remove_file(writing->temporary);
    }
    pfi_release(writing->arena->allocator, writing->buffer);
    return status;
}

static pf_status write_file(pfi_file_writing *writing, pf_file_content content, void *user) {
    PFI_TRY(pfi_find_target(writing));
    PFI_TRY(pfi_write_temporary(writing, content, user));
    int renamed = pfi_rename_file(writing->temporary, writing->target);
    if (renamed < 0) {
        (void)pfi_remove_file(writing->temporary);
        return pfi_fail_file(renamed, "write", writing->path);
    }
    int code = pfi_flush_folder(writing->temporary, writing->folder_length);
    return code < 0 ? pfi_fail_file(code, "flush the folder of the new", writing->path) : PF_OK;
}

pf_status pfi_write_atomically(const char *path, pf_file_content content, void *user,
                               const pf_file_desc *desc) {
    PFI_TRY(pfi_check_path_given(path));
    if (!pfi_needs_separator(path))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "'%s' names a folder, not a file", path);
    pf_file_desc given = desc ? *desc : (pf_file_desc){0};
    pf_allocator allocator = pfi_allocator_or_default(given.allocator);
    pfi_arena arena = {.allocator = &allocator};
    pfi_file_writing writing = {.arena = &arena, .path = path};
    pf_status status = given.make_folders ? pfi_make_folders(&writing) : PF_OK;
    if (status == PF_OK)
        status = write_file(&writing, content, user);
    if (status != PF_OK)
        pfi_remove_folders(writing.made);
    pfi_arena_free(&arena);
    return status;
}

pf_status pfi_text_content(void *text, pf_sink sink) {
    const pfi_text *bytes = text;
    return sink.write(sink.user, bytes->data, bytes->length) ? PF_OK : PF_ERROR_IO;
}

pf_status pfi_write_bytes(const char *path, pfi_text bytes, const pf_file_desc *desc) {
    return pfi_write_atomically(path, pfi_text_content, &bytes, desc);
}

#define SUFFIX_SIZE sizeof ".~4294967295~"
/* With the suffix, it fits any file system's limit on one part of a path. */
#define LONGEST_STEM (256 - SUFFIX_SIZE)

/* For a file system that has no hard links. */
static pf_status copy(pfi_arena *arena, const char *path, const char *backup) {
    pfi_text content;
    PFI_TRY(pfi_read_file(arena, path, SIZE_MAX, &content));
    return pfi_write_bytes(backup, content, &(pf_file_desc){.allocator = *arena->allocator});
}

const char *pfi_make_backup(pfi_arena *arena, const char *path) {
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
        int code = ended(&request, uv_fs_link(NULL, &request, real, backup, NULL));
        if (code == 0)
            return backup;
        if (code != UV_EEXIST && pfi_entry_kind_of(backup, false) == PFI_PATH_ABSENT)
            return copy(arena, real, backup) == PF_OK ? backup : NULL;
    }
}

pf_status pfi_replace_file(pfi_replacement *replacement, pfi_file_writer *write, void *user) {
    const char *path = replacement->path;
    replacement->backup = replacement->keep ? pfi_make_backup(replacement->arena, path) : NULL;
    if (replacement->keep && !replacement->backup)
        return pfi_failure();
    uint64_t before = pfi_path_fingerprint(path, true);
    pf_status status = write(path, user);
    replacement->written = status == PF_OK || pfi_path_fingerprint(path, true) != before;
    if (!replacement->written && replacement->backup && pfi_remove_file(replacement->backup) == 0)
        replacement->backup = NULL;
    return status;
}

#define SAMPLE_SIZE 512

/* pf_write_file spares what a person wrote. */
typedef struct guarded_write {
    const char *path;
    pf_file_content content;
    void *user;
    pf_file_desc desc;
    pf_sink file;
    bool begun, packed; /* the new content starts as a pack or a save does */
} guarded_write;

/* No UTF-8 text starts with such a byte, and a small MessagePack map or array does. */
static bool starts_packed(char first) {
    return ((unsigned char)first & 0xC0U) == 0x80U;
}

/* A prefab or types file; and where the content is no text, any text. */
static bool is_by_hand(const char *path, bool any_text) {
    bool authored = pfi_names_content(path);
    char sample[SAMPLE_SIZE];
    size_t size = authored || any_text ? pfi_read_start(path, sample, sizeof sample) : 0;
    return size > 0 && (authored || (!starts_packed(sample[0]) && !memchr(sample, 0, size)));
}

static bool pass_on(void *user, const void *bytes, size_t size) {
    guarded_write *asked = user;
    if (size > 0 && !asked->begun) {
        asked->begun = true;
        asked->packed = starts_packed(*(const char *)bytes);
    }
    return asked->file.write(asked->file.user, bytes, size);
}

/* It looks at the old file last, so as to see one that came meanwhile. */
static pf_status write_content(void *user, pf_sink file) {
    guarded_write *asked = user;
    asked->file = file;
    PFI_TRY(asked->content(asked->user, (pf_sink){pass_on, asked}));
    if (asked->desc.replace || !is_by_hand(asked->path, asked->packed))
        return PF_OK;
    return PFI_FAIL_AT(PF_ERROR_EXISTS, (pfi_place){.file = asked->path},
                       "'%s' exists, and a person may have written it; %s", asked->path,
                       asked->packed ? "move it away, or choose another path"
                                     : "`replace` replaces it and keeps a backup");
}

static pf_status write_guarded(const char *path, void *user) {
    guarded_write *asked = user;
    return pfi_write_atomically(path, write_content, asked, &asked->desc);
}

pf_status pf_write_file(const char *path, pf_file_content content, void *user,
                        const pf_file_desc *desc) {
    if (!path || !content)
        return PFI_FAIL_NULL(path ? "content" : "path");
    guarded_write asked = {.path = path, .content = content, .user = user};
    if (desc)
        asked.desc = *desc;
    if (!asked.desc.allocator.allocate != !asked.desc.allocator.release)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "an allocator needs both its functions, or neither");
    pf_allocator allocator = pfi_allocator_or_default(asked.desc.allocator);
    pfi_arena arena = {.allocator = &allocator};
    pfi_replacement replacement = {
        .arena = &arena, .path = path, .keep = asked.desc.replace && is_by_hand(path, true)};
    pf_status status = pfi_replace_file(&replacement, write_guarded, &asked);
    pfi_arena_free(&arena);
    return status;
}
