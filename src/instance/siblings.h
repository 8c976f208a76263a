/* Telling siblings apart by name. */
#ifndef PFI_SIBLINGS_H
#define PFI_SIBLINGS_H

#include "world/world.h"

typedef struct pfi_sibling {
    uint32_t parent;
    pfi_text name;
    bool unique; /* a path can name it: it has a name, and no sibling has the same */
} pfi_sibling;

/* Finds out which are unique. */
pf_status pfi_siblings_compare(const pf_allocator *allocator, pfi_sibling *siblings, size_t count);
/* Compared, by node, in the arena. */
pfi_sibling *pfi_siblings_of_layout(pfi_arena *arena, const pfi_layout *layout);

#endif
