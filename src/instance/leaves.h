/* A component's leaves are the fields that compare and merge whole: all but structs, whose fields
 * stand in for them, and but transient fields and pointers, which no prefab has a say in. */
#ifndef PFI_LEAVES_H
#define PFI_LEAVES_H

#include "codec/codec.h"

typedef struct pfi_leaf {
    const pfi_type *component, *type;
    uint32_t offset;
    uint32_t flags; /* of all the fields on its path */
    uint32_t depth;
    const pfi_field *path[PFI_MAX_TYPE_DEPTH + 1];
} pfi_leaf;

typedef pf_status (*pfi_leaf_visitor)(void *context, const pfi_leaf *leaf);
pf_status pfi_each_leaf(const pfi_type *component, pfi_leaf_visitor visit, void *context);

/* The leaf's field path, from its component's name on. */
char *pfi_leaf_path(pfi_arena *arena, const pfi_leaf *leaf);

/* Chooses among a component's leaves. */
typedef struct pfi_leaf_filter {
    bool (*takes)(const void *context, const pfi_type *type, uint32_t offset, uint32_t flags);
    const void *context;
} pfi_leaf_filter;

bool pfi_any_leaf(const pfi_leaf_filter *filter, const pfi_type *component);
/* Writes a struct with just the chosen leaves. */
pf_status pfi_encode_leaves(const pfi_encoder *encoder, const pfi_leaf_filter *filter,
                            const pfi_type *component, const void *value);

/* Whether any leaf of a struct fails to match that of `base`. */
bool pfi_leaves_differ(const pfi_ref_rule *rule, const pfi_type *type, const void *value,
                       const void *base);
/* Writes a struct with just those leaves, so that reading it over `base` gives `value`. */
pf_status pfi_encode_changes(const pfi_encoder *encoder, const pfi_ref_rule *rule,
                             const pfi_type *type, const void *value, const void *base);

#endif
