/* Replacing files in the output folder: never outside it, never one that a person has edited, and
 * only once all the new ones are on the disk, as new types beside old prefabs might not load. */
#include "import/output/internal.h"

#include <inttypes.h>

pf_status destination_check_folder(const char *folder) {
    if (pfi_is_file(folder))
        return PFI_FAIL(PF_ERROR_IO, "'%s' is in the way: it is not a folder", folder);
    return PF_OK;
}

pf_status destination_make_folder(const char *folder) {
    pfi_arena arena = {.allocator = &import_heap};
    pf_status status = pfi_check_path_given(folder);
    if (status == PF_OK)
        status = pfi_make_folders_for(&arena, pfi_join_path(&arena, folder, ""));
    pfi_arena_free(&arena);
    return status;
}

/* A link could lead out of the folder, so none below it is followed. */
static pf_status check_kind(const char *path, bool is_folder, bool *exists) {
    uv_stat_t status;
    int code = pfi_ask_about(path, false, &status);
    *exists = code == 0;
    if (!*exists)
        return code == UV_ENOENT
                   ? PF_OK
                   : PFI_FAIL(PF_ERROR_IO, "cannot write '%s': %s", path, uv_strerror(code));
    if (PFI_HAS_TYPE(status, S_IFLNK))
        return PFI_FAIL(PF_ERROR_IO, "'%s' is a link, and nothing is written through one", path);
    if (is_folder ? !PFI_HAS_TYPE(status, S_IFDIR) : !PFI_HAS_TYPE(status, S_IFREG))
        return PFI_FAIL(PF_ERROR_IO, "'%s' is in the way: it is not a %s", path,
                        is_folder ? "folder" : "regular file");
    return PF_OK;
}

pf_status destination_check_file(const char *folder, char *path, bool *exists) {
    char *below = path + strlen(folder) + pfi_needs_separator(folder);
    PFI_TRY(pfi_check_storable_below(below));
    *exists = true;
    for (char *slash = strchr(below, '/'); slash && *exists; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        pf_status status = check_kind(path, true, exists);
        *slash = '/';
        PFI_TRY(status);
    }
    return *exists ? check_kind(path, false, exists) : PF_OK;
}

pf_status destination_write(const char *path, pfi_text content) {
    return pfi_write_bytes(path, content, &(pf_file_desc){.make_folders = true});
}

#define OPENING "# Imported from "
#define CLOSING " by prefab import, checksum %08" PRIx32 "\n"
#define CLOSING_LENGTH (sizeof " by prefab import, checksum 00000000\n" - 1)

static pfi_text first_line(import_output *out, pfi_text origin, pfi_text body) {
    return import_print(out->run, OPENING "%.*s" CLOSING, (int)origin.length, origin.data,
                        pfi_checksum(&out->checksums, body.data, body.length));
}

/* Version control may change the line endings, and that is no edit. */
static pfi_text without_returns(pfi_arena *arena, pfi_text text) {
    char *plain = pfi_arena_allocate(arena, text.length + 1, 1);
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] != '\r' || i + 1 == text.length || text.data[i + 1] != '\n')
            plain[length++] = text.data[i];
    return (pfi_text){plain, length};
}

import_provenance import_read_provenance(import_output *out, const char *path) {
    pfi_arena *arena = &out->last_read;
    pfi_arena_free(arena);
    uv_stat_t status;
    if (pfi_ask_about(path, false, &status) < 0)
        return (import_provenance){.state = IMPORT_ABSENT};
    import_provenance found = {.state = IMPORT_FOREIGN};
    pfi_text text;
    if (!PFI_HAS_TYPE(status, S_IFREG) || pfi_read_file(arena, path, INT32_MAX, &text) != PF_OK)
        return found;
    text = without_returns(arena, text);
    size_t length = strcspn(text.data, "\n") + 1, opening = strlen(OPENING);
    if (length > text.length || length < opening + CLOSING_LENGTH ||
        strncmp(text.data, OPENING, opening) != 0 ||
        strncmp(text.data + length - CLOSING_LENGTH, CLOSING, strcspn(CLOSING, "%")) != 0)
        return found;
    found.origin = (pfi_text){text.data + opening, length - opening - CLOSING_LENGTH};
    found.body = (pfi_text){text.data + length, text.length - length};
    pfi_text line = first_line(out, found.origin, found.body);
    found.state =
        pfi_text_equal(line, (pfi_text){text.data, length}) ? IMPORT_INTACT : IMPORT_EDITED;
    return found;
}

/* Hidden, so that a load passes over it. Always the same, so that the next import takes up what a
 * killed one has left. */
static char *staged_path(import *run, const char *path) {
    const char *name = path + pfi_folder_length(path);
    return (char *)import_print(run, "%.*s.%s.imported", (int)(name - path), path, name).data;
}

bool import_stage(import_output *out, const char *path, pfi_text origin, pfi_text body) {
    import *run = out->run;
    char *staged = staged_path(run, path);
    pfi_text line = first_line(out, origin, body);
    char *whole = pfi_allocate(&import_heap, line.length + body.length);
    memcpy(whole, line.data, line.length);
    memcpy(whole + line.length, body.data, body.length);
    bool exists,
        written = destination_check_file(run->desc->output, staged, &exists) == PF_OK &&
                  destination_write(staged, (pfi_text){whole, line.length + body.length}) == PF_OK;
    pfi_release(&import_heap, whole);
    if (!written) {
        out->abandoned = true;
        pfi_error_context("cannot replace '%s'", path);
        return import_last_error(run, NULL);
    }
    /* Not every file system has permissions. */
    uv_stat_t former;
    if (pfi_ask_about(path, true, &former) == 0) {
        uv_fs_t request;
        (void)uv_fs_chmod(NULL, &request, staged, (int)(former.st_mode & 0777), NULL);
        uv_fs_req_cleanup(&request);
    }
    IMPORT_PUSH(run, &out->staged, path);
    return true;
}

/* A long import leaves time to edit a file after it was staged. */
static void check_unedited(import_output *out, const char *path) {
    import_provenance found = import_read_provenance(out, path);
    if (found.state != IMPORT_ABSENT && found.state != IMPORT_INTACT) {
        out->abandoned = true;
        import_error(out->run, (pfi_place){.file = path}, "it was edited during the import");
    }
}

/* With the folders that this empties. */
static void remove_former(import_output *out, const import_former *former) {
    import *run = out->run;
    if (import_read_provenance(out, former->path).state != IMPORT_INTACT)
        return;
    int code = pfi_remove_file(former->path);
    if (code < 0) {
        pfi_fail_file(code, "remove", former->path);
        import_last_error(run, NULL);
        return;
    }
    ++*(former->successor ? &run->summary.moved : &run->summary.removed);
    const char *folder = former->path;
    for (const char *slash = strchr(former->name.data, '/'); slash;
         slash = strchr(slash + 1, '/')) {
        folder = import_folder_of(run, folder);
        (void)pfi_remove_folder(folder);
    }
}

void import_commit(import_output *out) {
    import *run = out->run;
    for (size_t i = 0; !out->abandoned && i < out->staged.count; i++)
        check_unedited(out, out->staged.items[i]);
    if (out->abandoned) {
        import_error(run, (pfi_place){0}, "no file in '%s' is changed", run->desc->output);
        import_summary *summary = &run->summary;
        summary->files = summary->prefabs = summary->objects = 0;
        summary->components = summary->types = 0;
    }
    for (size_t i = 0; i < out->staged.count; i++) {
        const char *path = out->staged.items[i], *staged = staged_path(run, path);
        int code = out->abandoned ? UV_ECANCELED : pfi_rename_file(staged, path);
        if (code == 0) {
            run->summary.written++;
            continue;
        }
        if (!out->abandoned) {
            pfi_fail_file(code, "write", path);
            import_last_error(run, NULL);
        }
        (void)pfi_remove_file(staged);
    }
    bool whole = !out->abandoned && run->summary.written == out->staged.count;
    for (size_t i = 0; whole && i < out->formers.count; i++)
        if (out->formers.items[i]->gone)
            remove_former(out, out->formers.items[i]);
}
