/* Writing text so that any reader of YAML 1.1 or 1.2 takes it for that very text. */
#ifndef PFI_QUOTING_H
#define PFI_QUOTING_H

#include "codec/codec.h"

typedef enum pfi_quoting {
    PFI_QUOTE_NEVER,
    PFI_QUOTE_IN_FLOW, /* only inside [ ] or { } */
    PFI_QUOTE_ALWAYS
} pfi_quoting;

/* All text here is valid UTF-8. */
pfi_quoting pfi_quoting_for(pfi_text text);
/* One for each character. */
size_t pfi_text_columns(pfi_text text);
/* The columns that it takes inside [ ]. */
size_t pfi_quoted_width(pfi_text text, pfi_quoting quoting);
/* On one line. */
void pfi_write_quoted(pfi_writer *writer, pfi_text text);

/* Whether the text can stand as a block of lines, which has no escapes, and would outlast an
 * editor that trims the ends of lines. */
bool pfi_text_suits_block(pfi_text text);

#endif
