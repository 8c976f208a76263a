/* Which live objects are which nodes of a prefab.
 *
 * An instance in a slot of its blueprint's own layout needs no record. Any other, such as the
 * clone of an edited one, has a binding on its root, and each nested root in it a pfi_owner.
 *
 * A nested instance is a part of its owner, the instance that it was made with, wherever it is
 * attached. One that outlives that is an orphan. Since a destroy takes no memory, it stays a node
 * of its slot, or of the binding, which one of the orphans then holds, until it is next needed as
 * an instance and gets a binding to its own prefab. */
#ifndef PFI_INSTANCES_H
#define PFI_INSTANCES_H

#include "world/storage/storage.h"

typedef struct pfi_binding {
    pf_blueprint *blueprint;
    pf_object objects[]; /* by node; null or stale for one that is gone */
} pfi_binding;

typedef struct pfi_instance {
    pf_blueprint *blueprint;
    pf_object root;
    const pfi_binding *binding; /* or null */
} pfi_instance;

PFI_INLINE size_t pfi_binding_size(const pf_blueprint *blueprint) {
    return sizeof(pfi_binding) + blueprint->layout->node_count * sizeof(pf_object);
}

/* With every object null. The world holds the blueprint's types. */
pfi_binding *pfi_binding_create(pf_world *world, pf_blueprint *blueprint);
/* Null is ignored. */
void pfi_binding_free(pf_world *world, pfi_binding *binding);

/* After this, pfi_bind cannot fail. The binding has its objects, and the first is alive. */
pf_status pfi_bind_reserve(pf_world *world, const pfi_binding *binding);
/* Gives the binding to its first object, in place of any that that has. Any other of its
 * objects that is an instance of its own stops being one. */
void pfi_bind(pf_world *world, pfi_binding *binding);
/* Gives an instance in its own slot a binding that says the same. */
pf_status pfi_bind_slot(pf_world *world, const pfi_instance *instance);
/* For an object that is being destroyed, and has an extra. */
void pfi_unbind(pf_world *world, uint32_t index);

/* Null if its page has none. */
PFI_INLINE pfi_owner *pfi_owner_of(const pf_world *world, uint32_t index) {
    const pfi_overlay *overlay = pfi_overlay_of(world, index);
    return overlay && overlay->owners ? &overlay->owners[index % PFI_LANES] : NULL;
}

/* False unless the object is the root of an instance that is not nested. */
PFI_INLINE bool pfi_instance_at(const pf_world *world, uint32_t index, pfi_instance *instance) {
    const pfi_chunk *chunk = pfi_chunk_of(world, index);
    const pfi_extra *extra = pfi_extra_of(world, index);
    const pfi_owner *owner = pfi_owner_of(world, index);
    if (owner && owner->holder)
        return false;
    instance->binding = extra ? extra->binding : NULL;
    instance->blueprint = instance->binding                ? instance->binding->blueprint
                          : pfi_node_of(chunk, index) == 0 ? chunk->pool->blueprint
                                                           : NULL;
    instance->root = pfi_handle(world, index);
    return instance->blueprint != NULL;
}

/* It may be null or stale. */
PFI_INLINE pf_object pfi_instance_object(const pfi_instance *instance, uint32_t node) {
    return instance->binding
               ? instance->binding->objects[node]
               : pfi_layout_object(instance->blueprint->layout, instance->root, node);
}

/* PFI_NO_NODE for an object that is none of the prefab's. With a binding, this is a search. */
uint32_t pfi_instance_node(const pfi_instance *instance, pf_object object);

/* A nested instance, as a node of its owner. */
typedef struct pfi_nested {
    pfi_instance owner;
    uint32_t node;
    bool orphan; /* the owner's root is gone, or an instance of something else now */
} pfi_nested;

/* False unless the live object is the root of a nested instance. */
bool pfi_nested_at(const pf_world *world, uint32_t index, pfi_nested *nested);
/* The version that a live object is the root of an instance of, nested or not; or null. */
pf_blueprint *pfi_version_at(const pf_world *world, uint32_t index);

/* nested.c: taking a nested instance for one of its own. */

/* Gives a live object, or what stands for it, if that is among some objects; else null. */
typedef struct pfi_selector {
    pf_object (*select)(const void *context, pf_object object);
    const void *context;
} pfi_selector;

/* The node of the nested prefab at `root` that a node is; PFI_NO_NODE if another prefab added it
 * or swapped it in. */
uint32_t pfi_nested_node(const pf_blueprint *blueprint, uint32_t root, uint32_t node);
/* Whether no nested instance around it in its owner's prefab is selected and accounts for it. A
 * null selector takes every live object. */
bool pfi_nested_is_outermost(const pf_world *world, const pfi_nested *nested,
                             const pfi_selector *among);
/* Whether the live object is an orphan that is no part of another. */
bool pfi_is_left_alone(const pf_world *world, uint32_t index, pfi_nested *nested);
/* Its version, in types that the world now holds; or null and an error. The caller closes it. */
pf_blueprint *pfi_nested_open(pf_world *world, const pfi_nested *nested);
/* Puts the selected objects into an empty binding of that. */
void pfi_nested_fill(const pf_world *world, const pfi_nested *nested, const pfi_selector *among,
                     pfi_binding *binding);
/* Both, in a new binding that is ready for pfi_bind. What the prefabs around it override is marked
 * as the game's own. */
pf_status pfi_nested_part(pf_world *world, const pfi_nested *nested, const pfi_selector *among,
                          pfi_binding **binding);
/* Whether those prefabs override a field of a node; for PFI_NAME_COMPONENT, a pf_override_kind. */
bool pfi_nested_overrides(const pf_world *world, const pfi_nested *nested, uint32_t node,
                          pf_type component, uint32_t offset);
/* If the live object is an orphan or a nested part of one, binds that to its own prefab. */
pf_status pfi_orphan_settle(pf_world *world, uint32_t index);
/* The same for all of a world's. */
pf_status pfi_orphans_settle(pf_world *world);

#endif
