/* Bringing an instance in line with a blueprint, three ways: what the instance has as its own
 * blueprint had it follows the target, and what it has changed stays, unless that is reverted. */
#ifndef PFI_RECONCILE_H
#define PFI_RECONCILE_H

#include "instance/diff/diff.h"

#include <prefab/capture.h>

typedef struct pfi_reconcile_desc {
    const pfi_instance_map *map;
    pf_blueprint *target;
    pfi_match match;                   /* all zero where nodes keep their numbers */
    const pfi_instance_map *reverting; /* that instance or one nested in it; null in a merge */
    const pf_difference *revert;       /* the only one to undo; or null for all */
    /* Optional, by the target's node: a live object that is to be that node, just as it is. */
    const pf_object *adopted;
    /* Gets each nested instance that the target has lost and that stays, as one of its own. */
    pf_status (*merge_parted)(void *context, pfi_instance instance);
    void *context;
} pfi_reconcile_desc;

/* Adds the edits to the plan. The instance gets a binding if it has one or now needs one. */
pf_status pfi_reconcile(pfi_plan *plan, const pfi_reconcile_desc *desc);

#endif
