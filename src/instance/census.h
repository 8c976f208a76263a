/* A census lists live subtrees in pre-order, and says which objects their prefabs account for. */
#ifndef PFI_CENSUS_H
#define PFI_CENSUS_H

#include "instance/diff/diff.h"

/* An instance, with just its members: the objects that are in place all the way up to its root.
 * Any other of its prefab's counts as removed, and if it is alive, as added where it now is. */
typedef struct pfi_household {
    pfi_roster members; /* its table is not filled */
} pfi_household;

typedef struct pfi_resident {
    pf_object object;
    struct pfi_resident *parent; /* null for a subtree's root */
    uint32_t depth;
    uint32_t node;            /* in the household's blueprint; 0 for its root */
    pfi_household *household; /* or null */
} pfi_resident;

typedef struct pfi_census {
    const pf_world *world;
    pfi_arena arena;
    PFI_ARRAY(pfi_resident) residents;
    pfi_table by_handle;
} pfi_census;

/* The roots are alive, and none is inside another. Free the census after a failure too. */
pf_status pfi_census_take(pfi_census *census, const pf_world *world, const pf_object *roots,
                          size_t count);
/* Makes a household of the instance whose root is this resident. Call it in pre-order. */
pf_status pfi_census_add_household(pfi_census *census, pfi_resident *root, pfi_instance instance);
void pfi_census_free(pfi_census *census);

/* Null for an object outside. */
pfi_resident *pfi_census_find(const pfi_census *census, pf_object object);

PFI_INLINE size_t pfi_census_position(const pfi_census *census, const pfi_resident *resident) {
    return (size_t)(resident - census->residents.items);
}

/* It comes with its household's prefab, and is not that one's root. */
PFI_INLINE bool pfi_is_inherited(const pfi_resident *resident) {
    return resident->household && resident->node != 0;
}

#endif
