/* Traits tell objects of one name apart by their contents. Saves store them, so the way in which
 * they are computed is part of the format. */
#ifndef PFI_TRAITS_H
#define PFI_TRAITS_H

#include "instance/siblings.h"
#include "world/world.h"

#define PFI_MOST_TRAITS 6U
/* The bit that is set in the trait of an object's position, and in no other. */
#define PFI_TRAIT_IS_POSITION 1U

typedef struct pfi_traits {
    uint64_t whole; /* a hash of all but its own name, with its descendants */
    uint32_t count;
    /* Hashes of its first fields and children that no sibling of its name shares. */
    uint64_t items[PFI_MOST_TRAITS];
} pfi_traits;

/* By node, in the arena. `siblings` are the blueprint's. */
pfi_traits *pfi_traits_of(pfi_arena *arena, const pf_blueprint *blueprint,
                          const pfi_sibling *siblings);

#endif
