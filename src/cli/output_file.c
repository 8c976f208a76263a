/* Replacing a subcommand's own output, and keeping anyone else's file. */
#include "cli/output_file.h"

#include "io/files.h"

#include <sys/stat.h>

/* What is no regular file is left for the write to refuse. */
pf_status cli_output_file_check(const cli_output_file *file, bool *foreign) {
    struct stat found;
    *foreign = stat(file->path, &found) == 0 && S_ISREG(found.st_mode) && found.st_size > 0;
    if (*foreign && file->is_own) {
        pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
        pfi_arena arena = {.allocator = &allocator};
        pfi_text content;
        *foreign = pfi_read_file(&arena, file->path, UINT32_MAX, &content) != PF_OK ||
                   !file->is_own(content);
        pfi_arena_free(&arena);
    }
    if (*foreign && !file->replace)
        return PFI_FAIL(
            PF_ERROR_EXISTS,
            "'%s' exists, and may be a person's work; --replace replaces it and keeps a backup",
            file->path);
    return PF_OK;
}

pf_status cli_output_file_write(const cli_output_file *file, pfi_file_writer *write, void *user) {
    bool foreign;
    PFI_TRY(cli_output_file_check(file, &foreign));
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    pfi_arena arena = {.allocator = &allocator};
    pfi_replacement replacement = {.arena = &arena, .path = file->path, .keep = foreign};
    pf_status status = pfi_replace_file(&replacement, write, user);
    pfi_arena_free(&arena);
    return status;
}
