/* Indexing live subtrees, and telling siblings apart by name. */
#include "instance/diff/diff.h"

pfi_indexed_object *pfi_subtree_index_find(const pfi_subtree_index *subtree, pf_object object) {
    return pfi_table_at(&subtree->by_handle, pfi_hash_word(object.id));
}

pf_status pfi_subtree_index_make(pfi_subtree_index *subtree, const pf_world *world,
                                 const pf_object *roots, size_t count) {
    *subtree = (pfi_subtree_index){.world = world, .arena = {.allocator = world->allocator}};
    return pfi_subtree_index_fill(subtree, roots, count, NULL);
}

static pf_status list_subtree(pfi_subtree_index *subtree, uint32_t root,
                              const pfi_pruner *pruner) {
    const pf_world *world = subtree->world;
    for (uint32_t at = root; at;) {
        pf_object object = pfi_handle(world, at);
        bool passes = pruner && pfi_is_hidden(world, at) && !pfi_is_hidden(world, root);
        if (pruner && !passes)
            PFI_TRY(pruner->prune(pruner->context, object, &passes));
        if (!passes)
            PFI_TRY(PFI_PUSH(world->allocator, &subtree->objects,
                             (pfi_indexed_object){.object = object, .depth = at != root}));
        at = passes ? pfi_after_subtree(world, root, at) : pfi_next_in_tree(world, root, at);
    }
    return PF_OK;
}

pf_status pfi_subtree_index_fill(pfi_subtree_index *subtree, const pf_object *roots, size_t count,
                                 const pfi_pruner *pruner) {
    const pf_world *world = subtree->world;
    PFI_TRY(PFI_RESERVE(world->allocator, &subtree->objects, count));
    for (size_t i = 0; i < count; i++)
        PFI_TRY(list_subtree(subtree, pfi_index(roots[i]), pruner));
    PFI_TRY(pfi_table_reserve(world->allocator, &subtree->by_handle, subtree->objects.count));
    for (size_t i = 0; i < subtree->objects.count; i++) {
        pfi_indexed_object *indexed = &subtree->objects.items[i], *parent = indexed - (i > 0);
        if (indexed->depth) {
            while (pfi_index(parent->object) != pfi_parent(world, pfi_index(indexed->object)))
                parent = parent->parent;
            indexed->parent = parent;
            indexed->depth = parent->depth + 1;
            indexed->position = parent->child_count++;
        }
        PFI_TRY(pfi_table_insert(world->allocator, &subtree->by_handle,
                                 pfi_hash_word(indexed->object.id), indexed));
    }
    return PF_OK;
}

pf_status pfi_subtree_index_nest(pfi_subtree_index *subtree, pfi_indexed_object *root,
                                 pfi_instance instance) {
    const pfi_layout *layout = instance.blueprint->layout;
    pfi_instance_map *nested = pfi_arena_allocate(&subtree->arena, 1, sizeof *nested);
    pfi_binding *members = pfi_arena_allocate(
        &subtree->arena, 1, sizeof *members + layout->node_count * sizeof(pf_object));
    if (!nested || !members)
        return PF_ERROR_MEMORY;
    members->blueprint = instance.blueprint;
    *nested = (pfi_instance_map){.world = subtree->world,
                                 .instance = {instance.blueprint, root->object, members}};
    for (uint32_t node = 0; node < layout->node_count; node++) {
        pfi_indexed_object *indexed =
            node ? pfi_subtree_index_find(subtree, pfi_instance_object(&instance, node)) : root;
        if (node &&
            !(indexed && indexed->parent &&
              indexed->parent->object.id == members->objects[layout->nodes[node].parent].id))
            continue;
        members->objects[node] = indexed->object;
        indexed->nested = nested;
        indexed->node = node;
    }
    return PF_OK;
}

pf_status pfi_subtree_index_describe(pfi_subtree_index *subtree, pf_world *world,
                                     const pfi_nested *nested, const pfi_selector *among,
                                     pfi_instance *instance) {
    PFI_TRY(PFI_RESERVE(world->allocator, &subtree->opened, 1));
    pf_blueprint *version = pfi_nested_open(world, nested);
    if (!version)
        return pfi_failure();
    subtree->opened.items[subtree->opened.count++] = version;
    pfi_binding *binding = pfi_arena_allocate(&subtree->arena, 1, pfi_binding_size(version));
    if (!binding)
        return PF_ERROR_MEMORY;
    binding->blueprint = version;
    pfi_nested_fill(world, nested, among, binding);
    *instance = (pfi_instance){version, binding->objects[0], binding};
    return PF_OK;
}

void pfi_subtree_index_free(pfi_subtree_index *subtree) {
    for (size_t i = 0; i < subtree->opened.count; i++)
        pf_blueprint_close(subtree->opened.items[i]);
    PFI_ARRAY_FREE(subtree->world->allocator, &subtree->opened);
    pfi_arena_free(&subtree->arena);
    pfi_table_free(subtree->world->allocator, &subtree->by_handle);
    PFI_ARRAY_FREE(subtree->world->allocator, &subtree->objects);
}

static bool are_namesakes(const void *a, const void *b) {
    const pfi_sibling *left = a, *right = b;
    return left->parent == right->parent && pfi_text_equal(left->name, right->name);
}

static pf_status find_unique(const pf_allocator *allocator, pfi_sibling *siblings, size_t count) {
    pfi_table firsts = {0};
    PFI_TRY(pfi_table_reserve(allocator, &firsts, count));
    for (pfi_sibling *sibling = siblings; sibling < siblings + count; sibling++) {
        uint64_t hash = pfi_hash_bytes(sibling->name.data, sibling->name.length) ^
                        pfi_hash_word(sibling->parent);
        pfi_sibling *namesake = pfi_table_find(&firsts, hash, are_namesakes, sibling);
        sibling->unique = !namesake && sibling->name.length;
        if (namesake)
            namesake->unique = false;
        else
            (void)pfi_table_insert(allocator, &firsts, hash, sibling);
    }
    pfi_table_free(allocator, &firsts);
    return PF_OK;
}

pfi_sibling *pfi_siblings_of_layout(pfi_arena *arena, const pfi_layout *layout) {
    pfi_sibling *siblings = pfi_arena_allocate(arena, layout->node_count, sizeof *siblings);
    for (uint32_t node = 0; siblings && node < layout->node_count; node++)
        siblings[node] =
            (pfi_sibling){.parent = layout->nodes[node].parent, .name = layout->nodes[node].name};
    return siblings && find_unique(arena->allocator, siblings, layout->node_count) == PF_OK
               ? siblings
               : NULL;
}

pfi_sibling *pfi_siblings_of_index(pfi_subtree_index *subtree) {
    size_t count = subtree->objects.count;
    pfi_sibling *siblings = pfi_arena_allocate(&subtree->arena, count, sizeof *siblings);
    for (size_t i = 0; siblings && i < count; i++) {
        const pfi_indexed_object *indexed = &subtree->objects.items[i];
        siblings[i].name = pfi_object_name(subtree->world, pfi_index(indexed->object));
        siblings[i].parent = indexed->parent
                                 ? (uint32_t)pfi_subtree_index_position(subtree, indexed->parent)
                                 : PFI_NO_NODE;
    }
    return siblings && find_unique(subtree->arena.allocator, siblings, count) == PF_OK ? siblings
                                                                                       : NULL;
}
