/* What every call starts with: the store's current types, and checks of a world and a handle. */
#include "world/storage/storage.h"

bool pfi_world_fits(const pf_world *world, const pfi_schema *schema) {
    for (size_t id = 0; schema != world->schema && id < world->held.count; id++)
        if (world->held.items[id] &&
            !pfi_registry_fits(world->registry, world->held.items[id], schema))
            return false;
    return true;
}

pfi_schema *pfi_world_newest_schema(const pf_world *world, bool *behind) {
    pfi_schema *schema = pfi_registry_current(world->registry);
    bool fits = pfi_world_fits(world, schema);
    if (behind)
        *behind = !fits;
    if (fits)
        return schema;
    pfi_schema_release(schema);
    return pfi_schema_retain(world->schema);
}

void pfi_world_set_schema(pf_world *world, pfi_schema *schema) {
    if (schema == world->schema)
        return;
    for (pf_type id = 0; id < world->held.count; id++) {
        const pfi_type **held = &world->held.items[id];
        if (*held && *held != schema->types[id]) {
            pfi_registry_move_hold(world->registry, *held, schema->types[id]);
            *held = schema->types[id];
        }
    }
    pfi_schema_release(world->schema);
    world->heap.schema = world->schema = pfi_schema_retain(schema);
}

void pfi_world_take_schema(pf_world *world) {
    world->epoch = atomic_load_explicit(&world->registry->epoch, memory_order_acquire);
    pfi_schema *schema = pfi_world_newest_schema(world, &world->behind);
    pfi_world_set_schema(world, schema);
    pfi_schema_release(schema);
}

bool pfi_world_admits(pf_world *world, const pf_blueprint *blueprint) {
    if (blueprint->schema != world->schema)
        pfi_world_take_schema(world);
    const pfi_layout *layout = blueprint->layout;
    for (size_t i = 0; blueprint->schema != world->schema && i < layout->types.count; i++)
        if (!pfi_registry_fits(world->registry, layout->types.items[i], world->schema))
            return false;
    return true;
}

pf_status pfi_world_check_migrated(pf_world *world) {
    pfi_world_sync(world);
    return world->behind ? PFI_FAIL(PF_ERROR_BUSY, "a load has changed types that the world "
                                                   "holds: call pf_world_merge first")
                         : PF_OK;
}

pfi_heap *pfi_world_heap(pf_world *world) {
    pfi_world_sync(world);
    return &world->heap;
}

static const pfi_type *own_type(const pf_world *world, const pfi_type *type) {
    const pfi_type *own = pfi_schema_type(world->schema, type->id);
    return own && pfi_type_same(own, type) ? own : NULL;
}

pf_status pfi_world_hold(pf_world *world, const pfi_type *type) {
    while (world->held.count <= type->id)
        PFI_TRY(PFI_PUSH(world->allocator, &world->held, NULL));
    if (!own_type(world, type))
        pfi_world_take_schema(world);
    const pfi_type *own = own_type(world, type);
    if (own && (world->held.items[type->id] || pfi_registry_hold(world->registry, own) == PF_OK)) {
        world->held.items[type->id] = own;
        return PF_OK;
    }
    /* Trying again is of no use to a world that is behind. */
    return PFI_FAIL(world->behind ? PF_ERROR_TYPE : PF_ERROR_BUSY,
                    "the type '%.*s' has changed in the store: call pf_world_merge first",
                    PFI_SHOW(type->name.text));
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
