/* Writing free text so that it cannot drive a terminal, start a line or reorder what is shown. */
#ifndef PFI_ESCAPE_H
#define PFI_ESCAPE_H

#include "base/base.h"

#include <prefab/base.h>
#include <stdio.h>

/* Stands for a byte that belongs to no character. */
#define PFI_MALFORMED UINT32_MAX

/* Gives the character at `at`, and moves past it. */
uint32_t pfi_next_character(pfi_text text, size_t *at);
/* A C0 or C1 control, a separator of lines or paragraphs, or a control of the text's direction. */
bool pfi_is_control(uint32_t code);

/* These two go on if the sink refuses, so it must remember that. */

/* For people: a control becomes \xNN or \uNNNN, and a malformed byte \xNN. A backslash goes before
 * each of `special`, which are ASCII punctuation. */
void pfi_escape_plain(pfi_text text, const char *special, pf_sink sink);
/* A JSON string with its quotes. A malformed byte becomes U+FFFD. */
void pfi_escape_json(pfi_text text, pf_sink sink);

/* For the command: the library itself never prints. */
static inline bool pfi_stream_write(void *stream, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, stream) == size;
}

static inline pf_sink pfi_stream_sink(FILE *stream) {
    return (pf_sink){pfi_stream_write, stream};
}

static inline void pfi_put_escaped(FILE *stream, const char *text) {
    pfi_escape_plain(pfi_text_of(text), "", pfi_stream_sink(stream));
}

static inline void pfi_put_json_string(FILE *stream, const char *text) {
    pfi_escape_json(pfi_text_of(text), pfi_stream_sink(stream));
}

#endif
