/* The first line of an imported file: where it came from, and whether it has been edited. */
#include "import/core/job.h"

#include "io/io.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#define OPENING "# Imported from "
#define CLOSING " by prefab import, checksum %08" PRIx32 "\n"
#define CLOSING_LENGTH (sizeof " by prefab import, checksum 00000000\n" - 1)

pfi_text import_origin(import *job, pfi_text path) {
    char *origin = import_allocate(job, path.length + 1, 3), *end = origin;
    /* Only ASCII, since YAML takes some other characters for line breaks, even in a comment. */
    for (size_t i = 0; i < path.length; i++) {
        unsigned char byte = (unsigned char)path.data[i];
        if (byte < ' ' || byte > '~' || byte == '%')
            end += snprintf(end, sizeof "%00", "%%%02X", byte);
        else
            *end++ = (char)byte;
    }
    return (pfi_text){origin, (size_t)(end - origin)};
}

bool import_is_origin(import *job, const import_input *input, pfi_text origin) {
    pfi_text whole = import_origin(job, pfi_text_of(input->location));
    if (origin.length >= whole.length)
        return pfi_text_equal(origin, input->origin);
    const char *tail = whole.data + whole.length - origin.length;
    return tail[-1] == '/' && memcmp(tail, origin.data, origin.length) == 0;
}

pfi_text import_stamp_line(import *job, pfi_text origin, pfi_text body) {
    return import_format_text(job, OPENING "%.*s" CLOSING, (int)origin.length, origin.data,
                              pfi_checksum(&job->checksums, body.data, body.length));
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

import_stamp import_read_stamp(import *job, pfi_arena *arena, const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return (import_stamp){.state = IMPORT_ABSENT};
    import_stamp stamp = {.state = IMPORT_FOREIGN};
    pfi_text text;
    if (!S_ISREG(status.st_mode) || pfi_read_file(arena, path, INT32_MAX, &text) != PF_OK)
        return stamp;
    text = without_returns(arena, text);
    size_t length = strcspn(text.data, "\n") + 1, opening = strlen(OPENING);
    if (length > text.length || length < opening + CLOSING_LENGTH ||
        strncmp(text.data, OPENING, opening) != 0 ||
        strncmp(text.data + length - CLOSING_LENGTH, CLOSING, strcspn(CLOSING, "%")) != 0)
        return stamp;
    stamp.origin = (pfi_text){text.data + opening, length - opening - CLOSING_LENGTH};
    stamp.body = (pfi_text){text.data + length, text.length - length};
    pfi_text line = import_stamp_line(job, stamp.origin, stamp.body);
    stamp.state =
        pfi_text_equal(line, (pfi_text){text.data, length}) ? IMPORT_INTACT : IMPORT_EDITED;
    return stamp;
}
