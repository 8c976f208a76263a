/* Changing the hierarchy. */
#include "world/objects/edit.h"
#include "world/objects/objects.h"
#include "world/objects/transform.h"

#include <prefab/hierarchy.h>

bool pfi_is_inside(const pf_world *world, uint32_t index, uint32_t root) {
    if (!pfi_first_child(world, root))
        return index == root;
    while (index && index != root)
        index = pfi_parent(world, index);
    return index == root;
}

/* Rewrites the Transform so that the object stays in place below `parent`. */
static pf_status keep_in_place(pf_world *world, uint32_t index, uint32_t parent, bool *added) {
    pf_transform local, identity = pf_transform_identity();
    PFI_TRY(pfi_transform_below(world, index, parent, &local));
    pf_transform *transform = pfi_component(world, index, PF_TRANSFORM);
    if (transform) {
        *transform = local;
    } else if (!pfi_transform_equal(&local, &identity)) {
        if (!pfi_component_add(world, index, world->schema->types[PF_TRANSFORM], &local))
            return PF_ERROR_MEMORY;
        *added = true;
    }
    return PF_OK;
}

/* A Transform that was just added hears nothing before its create hook. */
static void announce_activity(pf_world *world, uint32_t index, bool added) {
    pfi_column *column = added ? pfi_column_of(pfi_overlay_of(world, index), PF_TRANSFORM) : NULL;
    if (column)
        column->unborn |= pfi_bit(index);
    pfi_announce_activity(world, index);
    if (column)
        column->unborn &= ~pfi_bit(index);
}

static pf_status move(pf_world *world, pf_object object, uint32_t parent, uint32_t before,
                      pf_attach_mode mode) {
    uint32_t index = pfi_index(object);
    if (mode != PF_ATTACH_KEEP_LOCAL && mode != PF_ATTACH_KEEP_GLOBAL)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "%d is no attach mode", (int)mode);
    if (pfi_is_inside(world, parent, index))
        return PFI_FAIL(PF_ERROR_CYCLE, "cannot attach '%.*s' into its own subtree",
                        PFI_SHOW(pfi_object_name(world, index)));
    if (before == index)
        return PF_OK;
    PFI_TRY(pfi_link_reserve(world, index, parent, before));
    bool rewrite = mode == PF_ATTACH_KEEP_GLOBAL && parent != pfi_parent(world, index),
         added = false;
    if (rewrite)
        PFI_TRY(keep_in_place(world, index, parent, &added));
    pfi_link(world, index, parent, before);
    pfi_world_sync(world);
    if (pfi_refresh_activity(world, index))
        announce_activity(world, index, added);
    if (added)
        pfi_run_create_hook(world, index, PF_TRANSFORM);
    else if (rewrite && pfi_component(world, index, PF_TRANSFORM))
        pfi_world_changed(world, object, PF_TRANSFORM);
    return PF_OK;
}

pf_status pf_attach(pf_world *world, pf_object object, pf_object parent, pf_attach_mode mode) {
    PFI_TRY(pfi_world_check_editable(world, object));
    PFI_TRY(pfi_world_check(world, parent));
    return move(world, object, pfi_index(parent), 0, mode);
}

pf_status pf_attach_before(pf_world *world, pf_object object, pf_object sibling,
                           pf_attach_mode mode) {
    PFI_TRY(pfi_world_check_editable(world, object));
    PFI_TRY(pfi_world_check(world, sibling));
    uint32_t parent = pfi_parent(world, pfi_index(sibling));
    if (!parent)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "the sibling has no parent, and roots have no order");
    return move(world, object, parent, pfi_index(sibling), mode);
}

pf_status pf_detach(pf_world *world, pf_object object, pf_attach_mode mode) {
    PFI_TRY(pfi_world_check_editable(world, object));
    return move(world, object, 0, 0, mode);
}
