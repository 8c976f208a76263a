/* The parts of the decoder that do not recurse: values without members, and following keys. */
#ifndef PFI_DECODING_H
#define PFI_DECODING_H

#include "codec/codec.h"

/* One call of pfi_decode. */
typedef struct pfi_decoding {
    const pfi_decoder *decoder;
    bool strict;             /* as the decoder is */
    const char *last_string; /* of the input, where only strings have places */
    /* In a save: the innermost struct and field, once there is one. */
    const pfi_type *owner;
    pfi_text field;
} pfi_decoding;

static inline pfi_place pfi_decoding_place(const pfi_decoding *decoding) {
    const pfi_decoder *decoder = decoding->decoder;
    return decoder->locate && decoding->last_string
               ? decoder->locate(decoder->context, decoding->last_string)
               : (pfi_place){0};
}

#define PFI_DECODING_WARN(decoding, status, ...)                                                  \
    pfi_warn((decoding)->decoder->log, status, pfi_decoding_place(decoding), __VA_ARGS__)

/* decode_scalars.c */

PFI_COLD pf_status pfi_fail_mismatch(const pfi_type *type, const msgpack_object *packed);
/* For a type that has no members, or an `any` that is given none. */
pf_status pfi_decode_scalar(pfi_decoding *decoding, const pfi_type *type, void *value,
                            const msgpack_object *packed, bool keep);

/* struct_keys.c */

/* Within a phase, keys apply as they were written. */
typedef enum pfi_key_phase {
    PFI_PHASE_WHOLE,
    PFI_PHASE_SIZE,
    PFI_PHASE_PATH,
    PFI_PHASE_APPEND,
    PFI_PHASE_COUNT
} pfi_key_phase;

/* A key that is not just a field's name. */
typedef struct pfi_path_key {
    const pfi_type *owner;
    pfi_text text;
    pfi_text target; /* the text without its edit */
    pfi_key_edit edit;
    pfi_key_phase phase;
} pfi_path_key;

pfi_path_key pfi_path_key_classify(const pfi_type *owner, pfi_text text);
/* Moves `at` to the key's target. One that is gone is no failure: `reached` stays false. */
pf_status pfi_path_key_follow(const pfi_decoding *decoding, const pfi_path_key *key,
                              pfi_located *at, bool *reached);
/* The same for a strict decoder, which goes by what an `any` holds to tell an edit from a key. */
pf_status pfi_path_key_require(const pfi_decoder *decoder, pfi_text path, pfi_located *at,
                               pfi_key_edit *edit);
/* Warns of it, with the last error as the reason. */
void pfi_path_key_ignore(const pfi_decoding *decoding, const pfi_path_key *key);
/* Tells whether stored data sets this field of the struct. It warns of a transient one, and
 * outside a save it fails for an absent one. */
pf_status pfi_decoding_admit(const pfi_decoding *decoding, const pfi_type *type,
                             const pfi_field *field, bool *taken);

#endif
