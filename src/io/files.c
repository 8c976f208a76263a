/* Reading files and asking about paths, with synchronous libuv calls. */
#include "io/files.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <uv.h>

#define LARGEST_READ (1U << 30)

pf_status pfi_fail_file(int code, const char *action, const char *path) {
    char reason[128];
    pf_status status = code == UV_ENOMEM ? PF_ERROR_MEMORY : PF_ERROR_IO;
    return PFI_FAIL_AT(status, ((pfi_place){path, 0, 0}), "cannot %s '%s': %s", action, path,
                       uv_strerror_r(code, reason, sizeof reason));
}

char *pfi_real_path(pfi_arena *arena, const char *path) {
    uv_fs_t request;
    int code = uv_fs_realpath(NULL, &request, path, NULL);
    char *real = code < 0 ? NULL : pfi_arena_duplicate(arena, request.ptr, strlen(request.ptr));
    uv_fs_req_cleanup(&request);
    if (code < 0)
        pfi_fail_file(code, "open", path);
    return real;
}

static pf_status read_open_file(pfi_arena *arena, uv_file file, const char *path, size_t limit,
                                pfi_text *content) {
    uv_fs_t request;
    pfi_place place = {path, 0, 0};
    int code = uv_fs_fstat(NULL, &request, file, NULL);
    uv_stat_t status = request.statbuf;
    uv_fs_req_cleanup(&request);
    if (code < 0)
        return pfi_fail_file(code, "read", path);
    if (!S_ISREG(status.st_mode))
        return PFI_FAIL_AT(PF_ERROR_IO, place, "'%s' is not a regular file", path);
    if (status.st_size > limit || status.st_size >= SIZE_MAX)
        return PFI_FAIL_AT(PF_ERROR_LIMIT, place,
                           "the file's size, %" PRIu64 " bytes, is over the limit of %zu",
                           status.st_size, limit);

    /* The byte to spare shows a file that is still being written. */
    size_t room = (size_t)status.st_size + 1, length = 0;
    char *bytes = pfi_arena_allocate(arena, room, 1);
    if (!bytes)
        return PF_ERROR_MEMORY;
    do {
        size_t wanted = room - length < LARGEST_READ ? room - length : LARGEST_READ;
        uv_buf_t buffer = uv_buf_init(bytes + length, (unsigned)wanted);
        code = uv_fs_read(NULL, &request, file, &buffer, 1, -1, NULL);
        uv_fs_req_cleanup(&request);
        if (code < 0)
            return pfi_fail_file(code, "read", path);
        length += (size_t)code;
    } while (code > 0 && length < room);
    if (length == room)
        return PFI_FAIL_AT(PF_ERROR_IO, place, "the file grew while it was being read");
    *content = (pfi_text){bytes, length};
    return PF_OK;
}

pf_status pfi_read_file(pfi_arena *arena, const char *path, size_t limit, pfi_text *content) {
    uv_fs_t request;
    /* Without the second flag, opening a named pipe would wait for a writer. */
    uv_file file = uv_fs_open(NULL, &request, path, UV_FS_O_RDONLY | UV_FS_O_NONBLOCK, 0, NULL);
    uv_fs_req_cleanup(&request);
    if (file < 0)
        return pfi_fail_file(file, "open", path);
    pf_status status = read_open_file(arena, file, path, limit, content);
    uv_fs_close(NULL, &request, file, NULL);
    uv_fs_req_cleanup(&request);
    return status;
}
