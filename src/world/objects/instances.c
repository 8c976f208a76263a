/* Which live objects are which nodes of a prefab, and finding one by its path or its id. */
#include "world/objects/edit.h"

#include <prefab/hierarchy.h>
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

pf_prefab *pf_prefab_of(const pf_world *world, pf_object object) {
    pfi_instance instance;
    if (pfi_world_check(world, object) != PF_OK ||
        !pfi_instance_at(world, pfi_index(object), &instance))
        return NULL;
    return instance.blueprint->prefab;
}

static uint64_t tree_parent(const void *world, uint64_t object) {
    return pfi_parent(world, (uint32_t)object);
}

static uint64_t tree_first_child(const void *world, uint64_t object) {
    return pfi_first_child(world, (uint32_t)object);
}

static uint64_t tree_next_sibling(const void *world, uint64_t object) {
    return pfi_next_sibling(world, (uint32_t)object);
}

static pfi_text tree_name(const void *world, uint64_t object) {
    return pfi_object_name(world, (uint32_t)object);
}

static uint64_t tree_root(const void *world, uint64_t object) {
    pfi_instance instance;
    uint32_t index = (uint32_t)object;
    while (!pfi_instance_at(world, index, &instance) && pfi_parent(world, index))
        index = pfi_parent(world, index);
    return index;
}

static bool is_node_of(const pf_world *world, uint32_t root, pf_object object,
                       pfi_instance *instance) {
    return pfi_instance_at(world, root, instance) &&
           pfi_instance_node(instance, object) != PFI_NO_NODE;
}

/* The instance that an object was made as a part of, wherever it is attached now. This finds it if
 * its root lies in the object's slot. */
static bool find_owner(const pf_world *world, uint32_t index, pfi_instance *instance) {
    const pfi_chunk *chunk = pfi_chunk_of(world, index);
    pf_object object = pfi_handle(world, index);
    for (uint32_t node = pfi_node_of(chunk, index); node != PFI_NO_NODE;
         node = chunk->layout->nodes[node].parent)
        if (is_node_of(world, pfi_index_of_node(chunk, index, node), object, instance))
            return true;
    return false;
}

/* A nested prefab that a restore, a merge or a revert made is known only to a binding. */
typedef struct bound_id {
    uint32_t scope; /* the innermost object around the start that has the id in one; or 0 */
    pf_object found;
} bound_id;

static void search_binding(const pf_world *world, const pfi_binding *binding, uint32_t start,
                           pfi_text name, bound_id *best) {
    for (size_t i = 0; i < binding->blueprint->id_count; i++) {
        const pfi_id *id = &binding->blueprint->ids[i];
        pf_object scope = binding->objects[id->scope];
        if (id->scope && pfi_text_equal(id->name, name) && pfi_live_chunk(world, scope) &&
            pfi_is_inside(world, start, pfi_index(scope)) &&
            (!best->scope || pfi_is_inside(world, pfi_index(scope), best->scope)))
            *best = (bound_id){pfi_index(scope), binding->objects[id->node]};
    }
}

static bound_id search_bindings(const pf_world *world, uint32_t start, pfi_text name) {
    bound_id best = {0};
    for (const pfi_page *page = world->pages; page < world->pages + world->page_count; page++)
        for (size_t lane = 0; page->overlay && page->overlay->extras && lane < PFI_LANES; lane++)
            if (page->overlay->extras[lane].binding)
                search_binding(world, page->overlay->extras[lane].binding, start, name, &best);
    return best;
}

static uint32_t index_if_alive(const pf_world *world, pf_object object) {
    return pfi_live_chunk(world, object) ? pfi_index(object) : 0;
}

/* A leading id is looked for in each nested prefab around the object, from the inside out. */
static uint64_t tree_by_id(const void *world, uint64_t object, pfi_text id, bool leading) {
    uint32_t root = (uint32_t)tree_root(world, object);
    pfi_instance nearest, owner;
    bool has_nearest = pfi_instance_at(world, root, &nearest), has_owner = false, moved = true;
    bound_id bound = {0};
    bool searched = false;
    for (uint32_t index = (uint32_t)object;; index = pfi_parent(world, index)) {
        pf_object at = pfi_handle(world, index);
        const pfi_instance *instance = &nearest;
        uint32_t scope = has_nearest ? pfi_instance_node(instance, at) : PFI_NO_NODE;
        if (scope == PFI_NO_NODE) {
            has_owner = moved ? find_owner(world, index, &owner) : has_owner;
            instance = &owner;
            scope = has_owner ? pfi_instance_node(instance, at) : PFI_NO_NODE;
        }
        uint32_t node =
            scope == PFI_NO_NODE ? PFI_NO_NODE : pfi_blueprint_id(instance->blueprint, scope, id);
        if (node != PFI_NO_NODE)
            return index_if_alive(world, pfi_instance_object(instance, node));
        if (scope == PFI_NO_NODE && !searched && pfi_first_child(world, index)) {
            bound = search_bindings(world, index, id);
            searched = true;
        }
        if (bound.scope == index)
            return index_if_alive(world, bound.found);
        if (index == root || !leading)
            return 0;
        moved = instance == &nearest || pfi_is_moved(world, index);
    }
}

pf_object pf_find(const pf_world *world, pf_object from, const char *path) {
    pfi_tree tree = {world,     tree_parent, tree_first_child, tree_next_sibling,
                     tree_name, tree_root,   tree_by_id,       NULL};
    uint64_t found = 0;
    if (pfi_given(path, "the path") && pfi_world_check(world, from) == PF_OK &&
        pfi_path_walk(&tree, pfi_index(from), pfi_text_of(path), &found) == PF_OK)
        return pfi_handle(world, (uint32_t)found);
    return (pf_object){0};
}
