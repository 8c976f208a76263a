/* Finding a live object by its path or its id. */
#include "world/objects/objects.h"

#include <prefab/hierarchy.h>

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
    pfi_nested nested;
    uint32_t index = (uint32_t)object;
    while (!pfi_instance_at(world, index, &instance) &&
           !pfi_is_left_alone(world, index, &nested) && pfi_parent(world, index))
        index = pfi_parent(world, index);
    return index;
}

/* A leading id is looked for in each nested prefab around the object, from the inside out. */
static uint64_t tree_by_id(const void *world, uint64_t object, pfi_text id, bool leading) {
    uint32_t root = (uint32_t)tree_root(world, object);
    for (uint32_t index = (uint32_t)object;; index = pfi_parent(world, index)) {
        pfi_nested scope = {0};
        uint32_t node =
            pfi_instance_at(world, index, &scope.owner) || pfi_nested_at(world, index, &scope)
                ? pfi_blueprint_id(scope.owner.blueprint, scope.node, id)
                : PFI_NO_NODE;
        if (node != PFI_NO_NODE) {
            pf_object found = pfi_instance_object(&scope.owner, node);
            return pfi_live_chunk(world, found) ? pfi_index(found) : 0;
        }
        if (index == root || !leading)
            return 0;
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
