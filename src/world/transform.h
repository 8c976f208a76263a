/* Global transforms. */
#ifndef PFI_TRANSFORM_H
#define PFI_TRANSFORM_H

#include "world/world.h"

#include <prefab/components.h>

/* The local transform that would keep the object where it is, below `parent` (or 0 for none). */
pf_status pfi_transform_below(const pf_world *world, uint32_t index, uint32_t parent,
                              pf_transform *local);
bool pfi_transform_equal(const pf_transform *a, const pf_transform *b);

#endif
