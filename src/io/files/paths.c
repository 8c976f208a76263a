/* The text of paths. A caller's may have the system's separators; those made here have slashes. */
#include "io/files/files.h"

#define PATH_SIZE 4096

char *pfi_use_slashes(char *path) {
    for (char *at = path; at && *at; at++)
        if (pfi_is_separator(*at))
            *at = '/';
    return path;
}

char *pfi_copy_path(pfi_arena *arena, const char *path) {
    return pfi_use_slashes(pfi_arena_duplicate(arena, path, strlen(path)));
}

size_t pfi_folder_length(const char *path) {
    size_t length = strlen(path), root = pfi_root_length(path);
    while (length > root && !pfi_is_separator(path[length - 1]))
        length--;
    return length;
}

bool pfi_needs_separator(const char *folder) {
    size_t length = strlen(folder);
    return !pfi_is_separator(folder[length - 1]) &&
           !(pfi_root_is_partial(folder) && length == pfi_root_length(folder));
}

char *pfi_join_path(pfi_arena *arena, const char *folder, const char *name) {
    size_t length = strlen(folder), size = strlen(name) + 1;
    char *path = pfi_arena_allocate(arena, length + 1 + size, 1);
    if (!path)
        return NULL;
    memcpy(path, folder, length);
    if (pfi_needs_separator(folder))
        path[length++] = '/';
    memcpy(path + length, name, size);
    return pfi_use_slashes(path);
}

char *pfi_real_path(pfi_arena *arena, const char *path) {
    uv_fs_t request;
    int code = uv_fs_realpath(NULL, &request, path, NULL);
    char *real = code < 0 ? NULL : pfi_copy_path(arena, request.ptr);
    uv_fs_req_cleanup(&request);
    if (code < 0)
        pfi_fail_file(code, "open", path);
    return real;
}

char *pfi_absolute_path(pfi_arena *arena, const char *path) {
    size_t root = pfi_root_length(path);
    if (pfi_root_is_partial(path)) {
        const char *start = pfi_arena_duplicate(arena, path, root);
        start = start ? pfi_real_path(arena, start) : NULL;
        return start ? pfi_join_path(arena, start, path + root) : NULL;
    }
    if (root > 0)
        return pfi_copy_path(arena, path);
    char folder[PATH_SIZE];
    size_t room = sizeof folder;
    int code = uv_cwd(folder, &room);
    if (code == 0)
        return pfi_join_path(arena, folder, path);
    pfi_fail_file(code, "find the working folder for", path);
    return NULL;
}

pf_status pfi_check_path_given(const char *path) {
    if (!path)
        return PFI_FAIL_NULL("path");
    return path[0] ? PF_OK : PFI_FAIL(PF_ERROR_ARGUMENT, "the path is empty");
}

static pf_status check_names(const char *path, size_t start, bool any_separator) {
    for (size_t at = start;; at++) {
        if (path[at] && !(any_separator ? pfi_is_separator(path[at]) : path[at] == '/'))
            continue;
        pfi_text name = {path + start, at - start};
        const char *fault = pfi_name_fault(name);
        if (fault)
            return PFI_FAIL_AT(PF_ERROR_ARGUMENT, (pfi_place){.file = path},
                               "no file or folder can be named '%.*s': %s", PFI_SHOW(name), fault);
        if (!path[at])
            return PF_OK;
        start = at + 1;
    }
}

pf_status pfi_check_storable_path(const char *path) {
    return check_names(path, pfi_root_length(path), true);
}

pf_status pfi_check_storable_below(const char *below) {
    return check_names(below, 0, false);
}
