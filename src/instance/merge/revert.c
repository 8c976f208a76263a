/* Undoing an instance's differences from its prefab. */
#include "instance/merge/reconcile.h"

static pf_status check_current(pf_world *world, pf_object root, const pf_difference *difference) {
    pf_differences *current = pf_differences_of(world, root);
    if (!current)
        return pfi_failure();
    bool found = pfi_differences_find(current, difference) != NULL;
    pf_differences_free(current);
    return found ? PF_OK : PF_ERROR_NOT_FOUND;
}

static pf_status check_revert(const pfi_instance_map *map, const pf_difference *difference) {
    const pf_world *world = map->world;
    const pfi_layout *layout = map->instance.blueprint->layout;
    for (uint32_t above = pfi_parent(world, pfi_index(pfi_instance_map_object(map, map->top)));
         above; above = pfi_parent(world, above))
        if (pfi_instance_map_node(map, pfi_handle(world, above)) != PFI_NO_NODE)
            return PFI_FAIL(PF_ERROR_CYCLE,
                            "the instance's root lies below one of its own objects");
    if (!difference || difference->kind != PF_DIFFERENCE_OBJECT_MOVED)
        return PF_OK;
    pf_object parent = pfi_instance_map_object(
        map, layout->nodes[pfi_instance_map_node(map, difference->object)].parent);
    if (!parent.id)
        return PFI_FAIL(PF_ERROR_NOT_FOUND, "the object's parent was removed; revert that first");
    if (pfi_is_inside(world, pfi_index(parent), pfi_index(difference->object)))
        return PFI_FAIL(PF_ERROR_CYCLE,
                        "the object's parent was moved below it; revert that first");
    return PF_OK;
}

/* What is reverted follows the prefab again. */
static void untouch(pf_world *world, const pfi_instance_map *map,
                    const pf_difference *difference) {
    for (uint32_t node = map->top; !difference && node < pfi_instance_map_end(map); node++)
        if (pfi_instance_map_object(map, node).id)
            pfi_untouch_object(world, pfi_instance_map_object(map, node));
    if (difference)
        pfi_untouch_difference(world, difference);
}

/* All of a nested instance's owner is reconciled, so that its references follow what comes back.
 */
static pf_status plan_revert(pfi_plan *plan, const pfi_instance_map *map,
                             const pf_difference *difference) {
    pfi_instance_map owner = {0};
    PFI_TRY(check_revert(map, difference));
    pf_status status = map->top ? pfi_instance_map_init(&owner, map->world, map->instance) : PF_OK;
    if (status == PF_OK)
        status = pfi_reconcile(plan, &(pfi_reconcile_desc){.map = map->top ? &owner : map,
                                                           .target = map->instance.blueprint,
                                                           .reverting = map,
                                                           .revert = difference});
    pfi_instance_map_free(&owner);
    return status;
}

pf_status pf_revert(pf_world *world, pf_object root, const pf_difference *difference) {
    PFI_TRY(pfi_world_check_editable(world, root));
    if (world->endings)
        return PFI_FAIL(PF_ERROR_BUSY, "a destroy hook cannot revert");
    if (difference)
        PFI_TRY(check_current(world, root, difference));
    pfi_world_sync(world);
    pfi_instance_map map;
    pfi_plan plan = pfi_plan_begin(world);
    plan.cause = PF_CAUSE_REVERT;
    pf_status status = pfi_instance_map_of(&map, world, root);
    if (status == PF_OK)
        status = plan_revert(&plan, &map, difference);
    if (status == PF_OK)
        untouch(world, &map, difference);
    pfi_instance_map_free(&map);
    (status == PF_OK ? pfi_plan_carry_out : pfi_plan_abandon)(&plan);
    return status;
}
