/* A shape spells out a hierarchy's structure as words, so that equal structures compare equal. */
#ifndef PFI_SHAPE_H
#define PFI_SHAPE_H

#include "base/base.h"

#define PFI_NO_NODE UINT32_MAX

/* Each node is these words, then its name with a NUL, padded to words, then its types. */
enum {
    PFI_SHAPE_PARENT,
    PFI_SHAPE_ACTIVE,
    PFI_SHAPE_TYPE_COUNT,
    PFI_SHAPE_NAME_LENGTH,
    PFI_SHAPE_HEAD
};

static inline size_t pfi_structure_name_words(size_t length) {
    return length / sizeof(uint32_t) + 1;
}

/* Start one as {.allocator = allocator}. */
typedef struct pfi_structure {
    const pf_allocator *allocator;
    PFI_ARRAY(uint32_t) words;
    size_t newest; /* where the last node's words start */
    uint32_t node_count, cell_count;
} pfi_structure;

/* Nodes come in pre-order, and the first one's parent is PFI_NO_NODE. */
pf_status pfi_structure_add_node(pfi_structure *shape, uint32_t parent, pfi_text name,
                                 bool active);
/* Gives the newest node a component. Its types come in rising order. */
pf_status pfi_structure_add_type(pfi_structure *shape, pf_type type);
void pfi_structure_clear(pfi_structure *shape);
void pfi_structure_free(pfi_structure *shape);

#endif
