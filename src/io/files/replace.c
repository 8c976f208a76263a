/* pf_write_file: an atomic write that spares what a person wrote. */
#include "io/files/atomic.h"
#include "io/files/backup.h"
#include "io/files/files.h"
#include "io/load/folder.h"

#include <uv.h>

#define SAMPLE_SIZE 512

typedef struct request {
    const char *path;
    pf_file_content content;
    void *user;
    pf_file_desc desc;
    pf_sink file;
    bool begun, packed; /* the new content starts as a pack or a save does */
} request;

/* No UTF-8 text starts with such a byte, and a small MessagePack map or array does. */
static bool starts_packed(char first) {
    return ((unsigned char)first & 0xC0U) == 0x80U;
}

/* Gives how many bytes it read: none of what is no regular file, or cannot be read. */
static size_t read_sample(const char *path, char sample[SAMPLE_SIZE]) {
    uv_fs_t asked;
    uv_file file = uv_fs_open(NULL, &asked, path, UV_FS_O_RDONLY | UV_FS_O_NONBLOCK, 0, NULL);
    uv_fs_req_cleanup(&asked);
    if (file < 0)
        return 0;
    uv_buf_t buffer = uv_buf_init(sample, SAMPLE_SIZE);
    int size = uv_fs_read(NULL, &asked, file, &buffer, 1, 0, NULL);
    uv_fs_req_cleanup(&asked);
    (void)uv_fs_close(NULL, &asked, file, NULL);
    uv_fs_req_cleanup(&asked);
    return size > 0 ? (size_t)size : 0;
}

/* A prefab or types file; and where the content is no text, any text. */
static bool is_by_hand(const char *path, bool any_text) {
    pfi_text name = pfi_text_of(path);
    bool authored = pfi_folder_role(&name) != PFI_ROLE_NONE;
    char sample[SAMPLE_SIZE];
    size_t size = authored || any_text ? read_sample(path, sample) : 0;
    return size > 0 && (authored || (!starts_packed(sample[0]) && !memchr(sample, 0, size)));
}

static bool pass_on(void *user, const void *bytes, size_t size) {
    request *asked = user;
    if (size > 0 && !asked->begun) {
        asked->begun = true;
        asked->packed = starts_packed(*(const char *)bytes);
    }
    return asked->file.write(asked->file.user, bytes, size);
}

/* It looks at the old file last, so as to see one that came meanwhile. */
static pf_status write_content(void *user, pf_sink file) {
    request *asked = user;
    asked->file = file;
    PFI_TRY(asked->content(asked->user, (pf_sink){pass_on, asked}));
    if (asked->desc.replace || !is_by_hand(asked->path, asked->packed))
        return PF_OK;
    return PFI_FAIL_AT(PF_ERROR_EXISTS, (pfi_place){.file = asked->path},
                       "'%s' exists, and a person may have written it; %s", asked->path,
                       asked->packed ? "move it away, or choose another path"
                                     : "`replace` replaces it and keeps a backup");
}

static pf_status write_request(const char *path, void *user) {
    request *asked = user;
    return pfi_write_atomically(path, write_content, asked, &asked->desc);
}

pf_status pf_write_file(const char *path, pf_file_content content, void *user,
                        const pf_file_desc *desc) {
    if (!path || !content)
        return PFI_FAIL_NULL(path ? "content" : "path");
    request asked = {.path = path, .content = content, .user = user};
    if (desc)
        asked.desc = *desc;
    if (!asked.desc.allocator.allocate != !asked.desc.allocator.release)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "an allocator needs both its functions, or neither");
    pf_allocator allocator = pfi_allocator_or_default(asked.desc.allocator);
    pfi_arena arena = {.allocator = &allocator};
    pfi_replacement replacement = {
        .arena = &arena, .path = path, .keep = asked.desc.replace && is_by_hand(path, true)};
    pf_status status = pfi_replace_file(&replacement, write_request, &asked);
    pfi_arena_free(&arena);
    return status;
}
