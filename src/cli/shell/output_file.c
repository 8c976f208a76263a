/* Replacing a subcommand's own output, and keeping anyone else's file. */
#include "cli/output_file.h"

#include "codec/codec.h"
#include "io/io.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define STAMP_SIZE 96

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

char *cli_stamp(pfi_text text, bool html, size_t *size) {
    pfi_checksum_tables tables;
    char *stamped = malloc(text.length + STAMP_SIZE);
    if (!stamped)
        return NULL;
    pfi_checksum_tables_fill(&tables);
    memcpy(stamped, text.data, text.length);
    int length =
        snprintf(stamped + text.length, STAMP_SIZE,
                 "%s As prefab wrote it, with checksum %08" PRIx32 " %s\n", html ? "<!--" : "/*",
                 pfi_checksum(&tables, text.data, text.length), html ? "-->" : "*/");
    *size = text.length + (size_t)length;
    return stamped;
}

bool cli_is_stamped(pfi_text content) {
    char *plain = calloc(content.length + 1, 1);
    if (!plain)
        return false;
    size_t length = 0, last_line = 0, size = 0;
    for (size_t i = 0; i < content.length; i++) {
        if (length > 0 && plain[length - 1] == '\n')
            last_line = length;
        if (content.data[i] != '\r')
            plain[length++] = content.data[i];
    }
    char *again = cli_stamp((pfi_text){plain, last_line}, plain[last_line] == '<', &size);
    bool same = again && pfi_text_equal((pfi_text){again, size}, (pfi_text){plain, length});
    free(again);
    free(plain);
    return same;
}
