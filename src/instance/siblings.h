/* Telling siblings apart by name. */
#ifndef PFI_SIBLINGS_H
#define PFI_SIBLINGS_H

#include "world/layout.h"

typedef struct pfi_sibling {
    uint32_t parent;
    pfi_text name;
    uint32_t rank; /* how many earlier siblings have this name */
    bool unique;   /* a path can name it: it has a name, and no sibling has the same */
} pfi_sibling;

/* Sets each one's rank and uniqueness. */
pf_status pfi_siblings_rank(const pf_allocator *allocator, pfi_sibling *siblings, size_t count);
/* Ranked, by node, in the arena. */
pfi_sibling *pfi_siblings_of_layout(pfi_arena *arena, const pfi_layout *layout);

#endif
