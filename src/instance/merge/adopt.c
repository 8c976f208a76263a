/* Moving one instance to a version of its prefab that was made from it. */
#include "instance/merge/merge.h"
#include "instance/merge/reconcile.h"

static pf_status leave_to_next_merge(void *context, pfi_instance instance) {
    (void)context;
    (void)instance;
    return PF_OK;
}

pf_status pfi_plan_adoption(pfi_plan *plan, const pfi_instance_map *map, pf_blueprint *target,
                            pfi_match match, const pf_object *adopted) {
    PFI_TRY(pfi_plan_check_thawed(plan));
    for (size_t i = 0; i < target->layout->types.count; i++)
        PFI_TRY(pfi_world_hold(plan->world, target->layout->types.items[i]));
    return pfi_reconcile(plan, &(pfi_reconcile_desc){.map = map,
                                                     .target = target,
                                                     .match = match,
                                                     .merge_parted = leave_to_next_merge,
                                                     .adopted = adopted});
}
