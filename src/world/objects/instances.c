/* Which live objects are which nodes of a prefab: bindings, and who owns a nested instance. */
#include "world/objects/edit.h"

#include <prefab/spawn.h>

pfi_binding *pfi_binding_create(pf_world *world, pf_blueprint *blueprint) {
    pfi_binding *binding = pfi_allocate_zeroed(world->allocator, 1, pfi_binding_size(blueprint));
    if (binding)
        binding->blueprint = pfi_blueprint_retain(blueprint);
    return binding;
}

void pfi_binding_free(pf_world *world, pfi_binding *binding) {
    if (!binding)
        return;
    pf_blueprint_close(binding->blueprint);
    pfi_world_release(world, binding);
}

uint32_t pfi_instance_node(const pfi_instance *instance, pf_object object) {
    const pfi_layout *layout = instance->blueprint->layout;
    if (!instance->binding)
        return pfi_layout_node(layout, instance->root, object);
    for (uint32_t node = 0; node < layout->node_count; node++)
        if (instance->binding->objects[node].id == object.id)
            return node;
    return PFI_NO_NODE;
}

/* The binding that has the object where its record says, or null. */
static const pfi_binding *owning_binding(const pf_world *world, uint32_t index, pfi_owner owner) {
    const pfi_extra *extra =
        owner.holder / PFI_LANES < world->page_count ? pfi_extra_of(world, owner.holder) : NULL;
    const pfi_binding *binding = extra ? extra->binding : NULL;
    return binding && owner.node < binding->blueprint->layout->node_count &&
                   binding->objects[owner.node].id == pfi_handle(world, index).id
               ? binding
               : NULL;
}

static bool is_nested_in_slot(const pf_world *world, uint32_t index) {
    const pfi_chunk *chunk = pfi_chunk_of(world, index);
    return chunk->pool->blueprint &&
           pfi_nested_version(chunk->pool->blueprint, pfi_node_of(chunk, index));
}

bool pfi_nested_at(const pf_world *world, uint32_t index, pfi_nested *nested) {
    const pfi_owner *owner = pfi_owner_of(world, index);
    pfi_instance now;
    if (owner && owner->holder) {
        const pfi_binding *binding = owning_binding(world, index, *owner);
        if (!binding || !pfi_nested_version(binding->blueprint, owner->node))
            return false;
        *nested = (pfi_nested){{binding->blueprint, binding->objects[0], binding},
                               owner->node,
                               binding->objects[0].id != pfi_handle(world, owner->holder).id};
        return true;
    }
    if (!is_nested_in_slot(world, index) || pfi_instance_at(world, index, &now))
        return false;
    const pfi_chunk *chunk = pfi_chunk_of(world, index);
    pf_object root = pfi_slot_root(chunk, pfi_slot_of(chunk, index));
    *nested = (pfi_nested){{chunk->pool->blueprint, root, NULL},
                           pfi_node_of(chunk, index),
                           !pfi_live_chunk(world, root) ||
                               !pfi_instance_at(world, pfi_index(root), &now) || now.binding};
    return true;
}

pf_blueprint *pfi_version_at(const pf_world *world, uint32_t index) {
    pfi_instance instance;
    pfi_nested nested;
    if (pfi_instance_at(world, index, &instance))
        return instance.blueprint;
    return pfi_nested_at(world, index, &nested)
               ? pfi_nested_version(nested.owner.blueprint, nested.node)
               : NULL;
}

pf_prefab *pf_prefab_of(const pf_world *world, pf_object object) {
    const pf_blueprint *version =
        pfi_world_check(world, object) == PF_OK ? pfi_version_at(world, pfi_index(object)) : NULL;
    return version ? version->prefab : NULL;
}

/* An object that was the root of an instance needs a record too, to say that it no longer is. */
static bool needs_owner(const pf_world *world, const pfi_binding *binding, uint32_t node) {
    uint32_t index = pfi_index(binding->objects[node]);
    pfi_instance own;
    if (!pfi_live_chunk(world, binding->objects[node]))
        return false;
    const pfi_owner *owner = pfi_owner_of(world, index);
    return (owner && owner->holder) || pfi_nested_version(binding->blueprint, node) ||
           is_nested_in_slot(world, index) || pfi_instance_at(world, index, &own);
}

pf_status pfi_bind_reserve(pf_world *world, const pfi_binding *binding) {
    for (uint32_t node = 1; node < binding->blueprint->layout->node_count; node++)
        if (needs_owner(world, binding, node))
            PFI_TRY(pfi_overlay_make_owners(world, pfi_index(binding->objects[node])));
    return pfi_reserve_extra(world, pfi_index(binding->objects[0]));
}

/* Passes a binding that `holder` has given up, or null, to the last of the nested roots that still
 * depend on it; or frees it. */
static void bequeath(pf_world *world, uint32_t holder, pfi_binding *binding) {
    uint32_t heir = 0;
    for (size_t i = binding ? binding->blueprint->nested_roots.count : 0; i--;) {
        pf_object object = binding->objects[binding->blueprint->nested_roots.items[i]];
        uint32_t index = pfi_index(object);
        pfi_owner *owner = pfi_live_chunk(world, object) ? pfi_owner_of(world, index) : NULL;
        if (!owner || owner->holder != holder || owning_binding(world, index, *owner))
            continue;
        heir = heir ? heir : index;
        owner->holder = heir;
    }
    if (heir)
        pfi_reserved_extra(world, heir)->binding = binding;
    else
        pfi_binding_free(world, binding);
}

/* Gives back the binding that the object had. */
static pfi_binding *exchange(pf_world *world, uint32_t index, pfi_binding *binding,
                             pfi_owner owner) {
    pfi_extra *extra = pfi_reserved_extra(world, index);
    pfi_binding *old = extra->binding;
    extra->binding = binding;
    if (pfi_owner_of(world, index))
        *pfi_owner_of(world, index) = owner;
    return old;
}

void pfi_bind(pf_world *world, pfi_binding *binding) {
    uint32_t root = pfi_index(binding->objects[0]);
    pfi_binding *old = exchange(world, root, binding, (pfi_owner){0});
    pfi_mark_edited(world, root);
    for (uint32_t node = 1; node < binding->blueprint->layout->node_count; node++) {
        uint32_t index = pfi_index(binding->objects[node]);
        if (!needs_owner(world, binding, node) || !pfi_owner_of(world, index))
            continue;
        bequeath(world, index, exchange(world, index, NULL, (pfi_owner){root, node}));
        pfi_mark_edited(world, index);
    }
    bequeath(world, root, old);
}

pf_status pfi_bind_slot(pf_world *world, const pfi_instance *instance) {
    pfi_binding *binding = pfi_binding_create(world, instance->blueprint);
    for (uint32_t node = 0; binding && node < instance->blueprint->layout->node_count; node++)
        binding->objects[node] = pfi_instance_object(instance, node);
    if (!binding || pfi_bind_reserve(world, binding) != PF_OK) {
        pfi_binding_free(world, binding);
        return PF_ERROR_MEMORY;
    }
    pfi_bind(world, binding);
    return PF_OK;
}

void pfi_unbind(pf_world *world, uint32_t index) {
    bequeath(world, index, exchange(world, index, NULL, (pfi_owner){0}));
}
