/* Where each object lies in a tree that is being outlined, so that paths cost no searching. */
#ifndef PFI_OUTLINE_INDEX_H
#define PFI_OUTLINE_INDEX_H

#include "base/base.h"

typedef struct pfi_outline_row {
    pf_object object;
    pfi_text name;
    struct pfi_outline_row *parent, *next; /* the next in pre-order */
    size_t depth, position, child_count;   /* its position among its siblings, from 0 */
    bool name_shared;
} pfi_outline_row;

/* Start one as {.arena = {.allocator = allocator}}. */
typedef struct pfi_outline_index {
    pfi_arena arena;
    pfi_outline_row *root;
    pfi_table rows_by_object, rows_by_name;
} pfi_outline_index;

/* `root` is alive. Clear the index after a failure too. */
pf_status pfi_outline_index_build(pfi_outline_index *index, const pf_world *world, pf_object root);
/* Frees it, and leaves it ready for another tree. */
void pfi_outline_index_clear(pfi_outline_index *index);
/* Null for an object outside the tree. */
const pfi_outline_row *pfi_outline_index_find(const pfi_outline_index *index, pf_object object);

#endif
