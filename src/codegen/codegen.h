/* Generating a C and C++ header of a store's declared types, with their registration. */
#ifndef CODEGEN_H
#define CODEGEN_H

#include <prefab/prefab.h>
#include <stdio.h>

/* Whether the text can start an identifier that no language or library reserves. */
bool codegen_prefix_valid(const char *prefix);
/* `prefix` is null or valid. Errors of the stream are the caller's to look for. */
pf_status codegen_write_header(const pf_store *store, const char *prefix, FILE *stream);

#endif
