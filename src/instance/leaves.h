/* A component's leaves are the fields that compare and merge whole: all but structs, whose fields
 * stand in for them, and but transient fields and pointers, which no prefab has a say in. */
#ifndef PFI_LEAVES_H
#define PFI_LEAVES_H

#include "codec/value_codec.h"

typedef struct pfi_leaf {
    const pfi_type *component, *type;
    uint32_t offset;
    uint32_t depth;
    const pfi_field *path[PFI_MAX_TYPE_DEPTH + 1];
} pfi_leaf;

typedef pf_status (*pfi_leaf_visitor)(void *context, const pfi_leaf *leaf);
pf_status pfi_each_leaf(const pfi_type *component, pfi_leaf_visitor visit, void *context);

/* The leaf's field path, from its component's name on. */
char *pfi_leaf_path(pfi_arena *arena, const pfi_leaf *leaf);

/* Whether any leaf of a struct fails to match that of `base`. */
bool pfi_leaves_differ(const pfi_ref_rule *rule, const pfi_type *type, const void *value,
                       const void *base);
/* Writes a struct with just those leaves, so that reading it over `base` gives `value`. */
pf_status pfi_encode_changes(const pfi_encoder *encoder, const pfi_ref_rule *rule,
                             const pfi_type *type, const void *value, const void *base);

#endif
