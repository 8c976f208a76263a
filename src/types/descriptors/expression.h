/* Type expressions: a name, list<T>, map<K, V> or array<T, N>, with any spacing. */
#ifndef PFI_EXPRESSION_H
#define PFI_EXPRESSION_H

#include "types/descriptors/descriptors.h"

/* A type that has no name of its own: a list, a map, an array, or `count` opaque bytes. */
typedef struct pfi_compound {
    pfi_kind kind;
    const pfi_type *key, *element;
    uint32_t count;
} pfi_compound;

static inline bool pfi_type_is_compound(const pfi_type *type) {
    return type->kind == PFI_KIND_LIST || type->kind == PFI_KIND_MAP ||
           type->kind == PFI_KIND_ARRAY || type->kind == PFI_KIND_OPAQUE;
}

static inline pfi_compound pfi_compound_of(const pfi_type *type) {
    return (pfi_compound){type->kind, type->key, type->element, type->count};
}

/* For tables of descriptors. Parts count by id, so a compound outlives their renaming. */
uint64_t pfi_compound_hash(pfi_compound compound);
bool pfi_compound_matches(const void *type, const void *compound);

/* Gives the types of an expression's parts, innermost first. Null ends the reading. */
typedef struct pfi_resolver {
    const pfi_type *(*named)(void *context, pfi_text name);
    const pfi_type *(*compound)(void *context, pfi_compound compound);
    void *context;
} pfi_resolver;

/* Null, without an error of its own, if the syntax is bad or the resolver gave null. */
const pfi_type *pfi_expression_resolve(pfi_text text, const pfi_resolver *resolver);
/* Checks the syntax alone. */
pf_status pfi_expression_check(pfi_text text);
/* Whether an expression can name this: it is not empty, has no < > or comma, and no outer space.
 */
bool pfi_expression_is_name(pfi_text text);

#endif
