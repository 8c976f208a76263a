/* What the two halves of the decoder share: whole values, and keys that are field paths. */
#ifndef PFI_DECODING_H
#define PFI_DECODING_H

#include "codec/codec.h"

/* One call of pfi_decode. */
typedef struct pfi_decoding {
    const pfi_decoder *decoder;
    const char *near; /* the input's string that was read last, since only strings have places */
    /* In a save: the innermost struct and field, once there is one. */
    const pfi_type *owner;
    pfi_text field;
} pfi_decoding;

pf_status pfi_decode_value(pfi_decoding *decoding, const pfi_type *type, void *value,
                           const msgpack_object *packed, bool keep);
/* Reads an array over a list's elements from `first` on, which it adds. The list has its type. */
pf_status pfi_decode_elements(pfi_decoding *decoding, pf_list *list, size_t first,
                              const msgpack_object *packed, bool keep);
/* Drop `key` afterwards, unless this fails. The map has its type. */
pf_status pfi_decode_key(pfi_decoding *decoding, const pf_map *map, const msgpack_object *packed,
                         bool keep, pfi_temporary *key);

/* Applies those keys of a struct's map that are not just a field's name. */
pf_status pfi_decode_path_keys(pfi_decoding *decoding, const pfi_type *type, void *value,
                               const msgpack_object *packed, bool keep);

/* Tells whether stored data sets this field of the struct. It warns of a transient one, and
 * outside a save it fails for an absent one. */
pf_status pfi_decoding_admit(const pfi_decoding *decoding, const pfi_type *type,
                             const pfi_field *field, bool *taken);
pfi_place pfi_decoding_place(const pfi_decoding *decoding);

#define PFI_DECODING_WARN(decoding, status, ...)                                                  \
    pfi_warn((decoding)->decoder->log, status, pfi_decoding_place(decoding), __VA_ARGS__)

#endif
