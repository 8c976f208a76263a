/* The token that clients present. */
#ifndef PFI_SERVICE_ACCESS_H
#define PFI_SERVICE_ACCESS_H

#include "codec/codec.h"

#define PFI_LONGEST_TOKEN 1024

/* All zero is none. */
typedef struct pfi_token {
    size_t length;
    char bytes[PFI_LONGEST_TOKEN + 1]; /* zero after the length */
} pfi_token;

/* Null sets none. */
pf_status pfi_token_set(pfi_token *token, const char *text);
/* Makes a random one, and writes it to a new file that only its owner can read. */
pf_status pfi_token_generate(pfi_token *token, const char *path);
/* Judges the parameters of `auth`, in a time that does not depend on the token. */
pf_status pfi_token_check(const pfi_token *token, const msgpack_object *params);

#endif
