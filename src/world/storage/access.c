/* What every call starts with: the store's current types, and checks of a world and a handle. */
#include "world/storage/storage.h"

void pfi_world_take_schema(pf_world *world) {
    world->epoch = atomic_load_explicit(&world->registry->epoch, memory_order_acquire);
    pfi_schema *schema = pfi_registry_current(world->registry);
    pfi_schema_release(world->schema);
    world->heap.schema = world->schema = schema;
}

pfi_heap *pfi_world_heap(pf_world *world) {
    pfi_world_sync(world);
    return &world->heap;
}

pf_status pfi_world_hold(pf_world *world, const pfi_type *type) {
    while (world->held.count <= type->id)
        PFI_TRY(PFI_PUSH(world->allocator, &world->held, 0));
    if (!world->held.items[type->id])
        PFI_TRY(pfi_registry_hold(world->registry, type));
    world->held.items[type->id] = 1;
    return PF_OK;
}

pf_status pfi_world_check(const pf_world *world, pf_object object) {
    if (!world)
        return PFI_FAIL_NULL("the world");
    if (pfi_live_chunk(world, object))
        return PF_OK;
    if (!object.id)
        return PFI_FAIL(PF_ERROR_STALE, "the object is null");
    if (object.id >> 32 == 0)
        return PFI_FAIL(PF_ERROR_STALE, "handle %#llx is no world's: is it a blueprint's?",
                        (unsigned long long)object.id);
    return PFI_FAIL(PF_ERROR_STALE,
                    "stale handle %#llx: the object was destroyed, or is another world's",
                    (unsigned long long)object.id);
}

bool pfi_is_dying(const pf_world *world, uint32_t index) {
    for (; index; index = pfi_parent(world, index))
        for (const pfi_ending *ending = world->endings; ending; ending = ending->outer)
            if (ending->index == index && !ending->type)
                return true;
    return false;
}

pf_status pfi_world_check_idle(const pf_world *world) {
    PFI_TRY(pfi_world_check_thawed(world));
    if (world->hook_depth)
        return PFI_FAIL(PF_ERROR_BUSY, "this cannot be done inside a hook");
    return PF_OK;
}

void pfi_tether_tie(pfi_tether *tether, pf_world *world) {
    *tether = (pfi_tether){world, world->tethers};
    world->tethers = tether;
}

void pfi_tether_untie(pfi_tether *tether) {
    if (!tether->world)
        return;
    pfi_tether **link = &tether->world->tethers;
    while (*link != tether)
        link = &(*link)->next;
    *link = tether->next;
}
