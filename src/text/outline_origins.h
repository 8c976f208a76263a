/* What a prefab's outline says of where one object, and each of its values, came from. */
#ifndef PFI_OUTLINE_ORIGINS_H
#define PFI_OUTLINE_ORIGINS_H

#include "base/base.h"

#include <prefab/blueprint.h>

/* Start one as {.allocator = allocator, .blueprint = blueprint}. */
typedef struct pfi_outline_origins {
    const pf_allocator *allocator;
    const pf_blueprint *blueprint;
    size_t position; /* of the next object, in pre-order */
    pf_prefab *base;
    PFI_ARRAY(pf_override) overrides;
    PFI_ARRAY(const pf_override *) sorted;
    size_t taken;
} pfi_outline_origins;

/* Moves to the next object. */
pf_status pfi_outline_origins_advance(pfi_outline_origins *origins);
/* The next override to list under a component, or for 0 under the object itself; null if there is
 * no more. Ask for components in rising order. */
const pf_override *pfi_outline_origins_take(pfi_outline_origins *origins, pf_type component);
void pfi_outline_origins_free(pfi_outline_origins *origins);

#endif
