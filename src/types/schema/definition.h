/* Types as a program or a file defines them, before their names are resolved. */
#ifndef PFI_DEFINITION_H
#define PFI_DEFINITION_H

#include "types/values/heap.h"

/* A field or an enum value. */
typedef struct pfi_member {
    pfi_name name;
    pfi_place place;
    int32_t value;

    pfi_text type; /* null data for opaque bytes */
    pfi_place type_place;
    uint32_t flags;
    size_t offset, size;        /* in a registered struct */
    pfi_text default_text;      /* in a registered struct; null data for none */
    const void *stored_default; /* in a declared struct; null for none */
    pfi_place default_place;
} pfi_member;

typedef struct pfi_definition {
    pfi_name name;
    pfi_place place;
    bool is_enum;
    bool broken; /* a fault in it was reported, so what depends on it is passed over */
    const pfi_member *members;
    size_t member_count;

    size_t size, alignment;      /* of a registered struct */
    const void *defaults;        /* of a registered struct */
    const uint8_t *member_bytes; /* of a registered struct: 0 for each byte of padding; or null */

    size_t layer;       /* of a declaration */
    const void *origin; /* of a declaration, for read_default */
} pfi_definition;

/* Notes each fault that shows without other types, and marks the definition broken by them. It
 * fails only if the build cannot go on. */
pf_status pfi_definition_check(const pf_allocator *allocator, pfi_definition *definition,
                               pfi_faults *faults);
/* Puts the field's name before the last error, and gives that a place. */
void pfi_error_in_field(const pfi_name *type, const pfi_name *field, pfi_place place);
/* Fails because `first` has already given out a name: "the field 'x' is defined twice". */
pf_status pfi_fail_twice(const char *what, pfi_text name, pfi_place place, pfi_place first);

/* All that files declare, ordered by layer from the lowest. */
typedef struct pfi_declared {
    const pfi_definition *definitions;
    size_t count;
    /* Reads a member's stored_default over a live value. */
    pf_status (*read_default)(const void *origin, const void *stored, pfi_heap *heap,
                              const pf_log *log, const pfi_type *type, void *value);
    void (*release)(struct pfi_declared *declared);
} pfi_declared;

/* A program's type. It lies in its own arena, with all that it points to. */
typedef struct pfi_registration {
    pfi_definition definition;
    pfi_arena arena;
    pf_type id; /* 0 until it is committed */
    struct pfi_registration *older;
} pfi_registration;

/* Null is ignored. */
void pfi_registration_free(pfi_registration *registration);

#endif
