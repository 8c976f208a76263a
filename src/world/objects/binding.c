/* Which live objects are which nodes of a prefab. */
#include "world/objects/binding.h"

#include <prefab/spawn.h>

pfi_binding *pfi_binding_create(pf_world *world, pf_blueprint *blueprint) {
    pfi_binding *binding = pfi_allocate_zeroed(
        world->allocator, 1, sizeof *binding + blueprint->layout->node_count * sizeof(pf_object));
    if (binding)
        binding->blueprint = pfi_blueprint_retain(blueprint);
    return binding;
}

void pfi_binding_free(pf_world *world, pfi_binding *binding) {
    if (!binding)
        return;
    pf_blueprint_close(binding->blueprint);
    pfi_release(world->allocator, binding);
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

pf_prefab *pf_prefab_of(const pf_world *world, pf_object object) {
    pfi_instance instance;
    if (pfi_world_check(world, object) != PF_OK ||
        !pfi_instance_at(world, pfi_index(object), &instance))
        return NULL;
    return instance.blueprint->prefab;
}
