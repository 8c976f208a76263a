/* The memory behind a type descriptor, and making and comparing descriptors. */
#ifndef PFI_DESCRIPTOR_H
#define PFI_DESCRIPTOR_H

#include "types/descriptors/expression.h"

/* It lies in its own arena, with all that `type` points to but other types. */
typedef struct pfi_descriptor {
    pfi_type type;
    pfi_arena arena;
    struct pfi_descriptor *next;
} pfi_descriptor;

/* With a copy of the name, and otherwise all zero. */
pfi_descriptor *pfi_descriptor_create(const pf_allocator *allocator, const pfi_name *name);
/* Complete but for its id. A type that is too large or too deep is PF_ERROR_LIMIT. */
pf_status pfi_descriptor_create_compound(const pf_allocator *allocator, pfi_compound compound,
                                         pfi_descriptor **result);
/* Frees it and those after it. Null is ignored. */
void pfi_descriptors_free(pfi_descriptor *first);

/* Whether either can stand for the other in every way. */
bool pfi_type_identical(const pfi_type *a, const pfi_type *b);
/* `size` is apart from the type, since it may not fit there. */
pf_status pfi_type_check_limits(const pfi_type *type, uint64_t size);

pf_status pfi_name_copy(pfi_arena *arena, const pfi_name *name, pfi_name *copy);
bool pfi_name_equal(const pfi_name *a, const pfi_name *b);

/* Puts `name` in a table with room, under each of its texts. If one is taken already, it stops
 * there, and gives that text and its holder. */
const pfi_name *pfi_names_put(pfi_table *table, const pfi_name *name, pfi_text *taken);

#endif
