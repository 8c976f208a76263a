/* Reading YAML values by their types, into the form that codec/value_codec.h describes. */
#ifndef PFI_TEXT_VALUES_H
#define PFI_TEXT_VALUES_H

#include "text/read/reader.h"

void pfi_transcribe_value(pfi_transcript *out, const pfi_type *type, pfi_yaml *node);

/* Writes into the open map what sets the field at `path`, whose type is `type`. */
void pfi_transcribe_assignment(pfi_transcript *out, pfi_text path, pfi_yaml *key,
                               const pfi_type *type, pfi_yaml *value);

typedef enum pfi_field_edit {
    PFI_FIELD_ASSIGN,
    PFI_FIELD_APPEND,
    PFI_FIELD_RESIZE,
    PFI_FIELD_REMOVE
} pfi_field_edit;

/* What a key of a struct, such as "position.x" or "items.append", asks for. */
typedef struct pfi_field_key {
    pfi_field_edit edit;
    pfi_text path;        /* without the edit */
    const pfi_type *type; /* at the end of the path */
    bool transient;       /* some field on the way is */
    bool in_map;          /* the last segment may be a key that is yet to be added */
} pfi_field_key;

pf_status pfi_field_key_parse(const pfi_type *type, pfi_text text, pfi_field_key *key);
/* A field's name with the escapes that it needs in a path. */
pfi_text pfi_field_segment(pfi_transcript *out, pfi_text name);
/* Writes the value that the key's edit takes. */
void pfi_transcribe_edit(pfi_transcript *out, const pfi_field_key *key, pfi_yaml *node);

/* Whether the type is a pointer or opaque, or a container of those: it has no form as text. */
bool pfi_type_lacks_text(const pfi_type *type);

#endif
