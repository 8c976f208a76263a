/* Taking a census. */
#include "instance/census.h"

#include "world/world.h"

static bool has_handle(const void *resident, const void *object) {
    return ((const pfi_resident *)resident)->object.id == ((const pf_object *)object)->id;
}

pfi_resident *pfi_census_find(const pfi_census *census, pf_object object) {
    return pfi_table_find(&census->by_handle, pfi_hash_word(object.id), has_handle, &object);
}

pf_status pfi_census_take(pfi_census *census, const pf_world *world, const pf_object *roots,
                          size_t count) {
    *census = (pfi_census){.world = world, .arena = {.allocator = world->allocator}};
    for (size_t i = 0; i < count; i++)
        for (uint32_t index = pfi_index(roots[i]); index;
             index = pfi_next_in_tree(world, pfi_index(roots[i]), index))
            PFI_TRY(PFI_PUSH(world->allocator, &census->residents,
                             (pfi_resident){.object = pfi_handle(world, index)}));
    PFI_TRY(pfi_table_reserve(world->allocator, &census->by_handle, census->residents.count));
    for (size_t i = 0; i < census->residents.count; i++) {
        pfi_resident *resident = &census->residents.items[i];
        uint32_t parent = pfi_parent(world, pfi_index(resident->object));
        resident->parent = parent ? pfi_census_find(census, pfi_handle(world, parent)) : NULL;
        resident->depth = resident->parent ? resident->parent->depth + 1 : 0;
        PFI_TRY(pfi_table_insert(world->allocator, &census->by_handle,
                                 pfi_hash_word(resident->object.id), resident));
    }
    return PF_OK;
}

pf_status pfi_census_add_household(pfi_census *census, pfi_resident *root, pfi_instance instance) {
    const pfi_layout *layout = instance.blueprint->layout;
    pfi_household *household = pfi_arena_allocate(&census->arena, 1, sizeof *household);
    pfi_binding *members = pfi_arena_allocate(
        &census->arena, 1, sizeof *members + layout->node_count * sizeof(pf_object));
    if (!household || !members)
        return PF_ERROR_MEMORY;
    members->blueprint = instance.blueprint;
    *household = (pfi_household){
        {.world = census->world, .instance = {instance.blueprint, root->object, members}}};
    for (uint32_t node = 0; node < layout->node_count; node++) {
        pfi_resident *resident =
            node ? pfi_census_find(census, pfi_instance_object(&instance, node)) : root;
        if (node &&
            !(resident && resident->parent &&
              resident->parent->object.id == members->objects[layout->nodes[node].parent].id))
            continue;
        members->objects[node] = resident->object;
        resident->household = household;
        resident->node = node;
    }
    return PF_OK;
}

void pfi_census_free(pfi_census *census) {
    pfi_arena_free(&census->arena);
    pfi_table_free(census->world->allocator, &census->by_handle);
    PFI_ARRAY_FREE(census->world->allocator, &census->residents);
}
