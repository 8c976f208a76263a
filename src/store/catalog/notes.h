/* What the store keeps with a blueprint: what it was made from, and who changed what. */
#ifndef PFI_NOTES_H
#define PFI_NOTES_H

#include "world/world.h"

/* A prefab that the source names as its base, nests or swaps in. The blueprint that was used is
 * known by its prefab and version, so that noting it does not keep it alive. */
typedef struct pfi_ingredient {
    size_t name_offset, name_length; /* of its first mention, in the source's bytes */
    size_t uses;
    const pf_prefab *prefab;
    uint64_t version;
} pfi_ingredient;

typedef struct pfi_lineage {
    pf_prefab *base;
    size_t first_override, override_count;
    /* The entry that brought it, and if that is another prefab, its node there. */
    uint32_t entry, origin;
    bool inherited;
    bool name_borrowed; /* from the root of `base` */
} pfi_lineage;

typedef struct pfi_notes {
    uint64_t version;                  /* the epoch that it was compiled for */
    size_t own_objects;                /* that no other prefab describes */
    uint64_t objects;                  /* after expansion and before removals */
    uint64_t own_weight, weight, work; /* as in pfi_unit */
    uint32_t depth;                    /* of nesting; 0 with no ingredients */
    bool captured; /* its source is, or that of anything that it is made from */

    PFI_ARRAY(pfi_ingredient) ingredients;
    pfi_lineage *lineages;            /* by node; null with no ingredients */
    PFI_ARRAY(pf_override) overrides; /* their text is in the blueprint's heap */
} pfi_notes;

/* Empty notes, which the blueprint then owns. */
pfi_notes *pfi_notes_attach(pf_blueprint *blueprint);
pfi_lineage pfi_notes_lineage(const pf_blueprint *blueprint, uint32_t node);

static inline pfi_notes *pfi_notes_of(const pf_blueprint *blueprint) {
    return blueprint->notes;
}

#endif
