/* Replacing a subcommand's own output, and keeping anyone else's file. */
#include "cli/shell/shell.h"

#include <inttypes.h>
#include <stdlib.h>

#define CHECKSUM_LINE_SIZE 96

/* What is no regular file is left for the write to refuse. */
pf_status cli_output_file_check(const cli_output_file *file, bool *foreign) {
    uv_stat_t found;
    *foreign = pfi_ask_about(file->path, true, &found) == 0 && PFI_HAS_TYPE(found, S_IFREG) &&
               found.st_size > 0;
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

static void format_checksum(pfi_text text, bool html, char line[CHECKSUM_LINE_SIZE]) {
    pfi_checksum_tables tables;
    pfi_checksum_tables_fill(&tables);
    snprintf(line, CHECKSUM_LINE_SIZE, "%s As prefab wrote it, with checksum %08" PRIx32 " %s\n",
             html ? "<!--" : "/*", pfi_checksum(&tables, text.data, text.length),
             html ? "-->" : "*/");
}

static pf_status write_text(const char *path, void *text) {
    return pfi_write_bytes(path, *(const pfi_text *)text, NULL);
}

pf_status cli_write_generated(const cli_output_file *file, bool html,
                              pf_status (*generate)(void *user, FILE *stream), void *user) {
    char line[CHECKSUM_LINE_SIZE];
    pfi_memory_stream memory;
    if (!pfi_memory_stream_open(&memory))
        return PFI_FAIL(PF_ERROR_MEMORY, "out of memory");
    pf_status status = generate(user, memory.stream);
    bool whole = pfi_memory_stream_flush(&memory);
    if (whole) {
        format_checksum((pfi_text){memory.text, memory.size}, html, line);
        fputs(line, memory.stream);
    }
    if (!whole || !pfi_memory_stream_flush(&memory))
        status = PFI_FAIL(PF_ERROR_MEMORY, "out of memory");
    pfi_text text = {memory.text, memory.size};
    if (status == PF_OK && file->path)
        status = cli_output_file_write(file, write_text, &text);
    else if (status == PF_OK && fwrite(text.data, 1, text.length, stdout) != text.length)
        status = PF_ERROR_IO;
    pfi_memory_stream_close(&memory);
    return status;
}

bool cli_is_generated(pfi_text content) {
    char *plain = calloc(content.length + 1, 1);
    if (!plain)
        return false;
    size_t length = 0, last_line = 0;
    for (size_t i = 0; i < content.length; i++) {
        if (length > 0 && plain[length - 1] == '\n')
            last_line = length;
        if (content.data[i] != '\r')
            plain[length++] = content.data[i];
    }
    char line[CHECKSUM_LINE_SIZE];
    format_checksum((pfi_text){plain, last_line}, plain[last_line] == '<', line);
    bool same = pfi_text_is((pfi_text){plain + last_line, length - last_line}, line);
    free(plain);
    return same;
}
