/* Moving one instance to a version of its prefab that was made from it. */
#ifndef PFI_MERGE_H
#define PFI_MERGE_H

#include "instance/diff/diff.h"

/* As a merge would, with `adopted` as in pfi_reconcile_desc. */
pf_status pfi_plan_adoption(pfi_plan *plan, const pfi_instance_map *map, pf_blueprint *target,
                            pfi_match match, const pf_object *adopted);

#endif
