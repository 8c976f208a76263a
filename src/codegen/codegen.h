/* Generating from a store: a C and C++ header of its types, and a JSON Schema of its files. */
#ifndef CODEGEN_H
#define CODEGEN_H

#include "base/base.h"

#include <prefab/prefab.h>
#include <stdio.h>

/* Whether the text can start an identifier that no language or library reserves. */
bool codegen_prefix_valid(const char *prefix);
/* `prefix` is null or valid. Errors of the stream are the caller's to look for. */
pf_status codegen_write_header(const pf_store *store, const char *prefix, FILE *stream);

/* Nothing may change the store meanwhile. The text lies in the arena. */
pf_status codegen_make_schema(pf_store *store, pfi_arena *arena, pfi_text *text);
/* Whether that wrote it, and nobody has edited it since. */
bool codegen_is_own_schema(pfi_text content);

#endif
