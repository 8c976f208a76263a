/* Bringing an instance in line with a blueprint, three ways: what the instance has as its own
 * blueprint had it follows the target, and what it has changed stays, unless that is reverted. */
#ifndef PFI_RECONCILE_H
#define PFI_RECONCILE_H

#include "instance/diff/diff.h"
#include "world/world.h"

#include <prefab/capture.h>

typedef struct pfi_reconcile_desc {
    const pfi_instance_map *map;
    pf_blueprint *target;
    /* For each of the target's nodes, the old one that it is, or PFI_NO_NODE; and the reverse.
     * Both are null where nodes keep their numbers. */
    const uint32_t *old_nodes, *new_nodes;
    bool revert_all;
    const pf_difference *revert; /* or null */
} pfi_reconcile_desc;

/* Adds the edits to the plan. The instance gets a binding if it has one or now needs one. */
pf_status pfi_reconcile(pfi_plan *plan, const pfi_reconcile_desc *desc);

#endif
