/* Listing an object's groups, for saves. */
#ifndef PFI_GROUPS_H
#define PFI_GROUPS_H

#include "world/storage/access.h"

typedef struct pfi_join {
    uint64_t serial; /* rises with each join in a world */
    pf_object object;
    const char *group; /* the world has one address for it */
} pfi_join;

typedef PFI_ARRAY(pfi_join) pfi_joins;

/* Appends those of a live object. */
pf_status pfi_groups_list(const pf_world *world, pf_object object, pfi_joins *joins);

#endif
