/* Which live objects are which nodes of a prefab.
 *
 * An instance in a slot of its blueprint's own layout needs no record. Any other, such as the
 * clone of an edited one, has a binding on its root. */
#ifndef PFI_BINDING_H
#define PFI_BINDING_H

#include "world/storage/overlay.h"

typedef struct pfi_binding {
    pf_blueprint *blueprint;
    pf_object objects[]; /* by node; null or stale for one that is gone */
} pfi_binding;

typedef struct pfi_instance {
    pf_blueprint *blueprint;
    pf_object root;
    const pfi_binding *binding; /* or null */
} pfi_instance;

/* With every object null. The world holds the blueprint's types. */
pfi_binding *pfi_binding_create(pf_world *world, pf_blueprint *blueprint);
/* Null is ignored. */
void pfi_binding_free(pf_world *world, pfi_binding *binding);

/* False unless the object is the root of an instance. */
PFI_INLINE bool pfi_instance_at(const pf_world *world, uint32_t index, pfi_instance *instance) {
    const pfi_chunk *chunk = pfi_chunk_of(world, index);
    const pfi_extra *extra = pfi_extra_of(world, index);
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

#endif
