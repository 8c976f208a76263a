/* A build tree's nodes and components, and copying them from a base or nested prefab. */
#include "store/compile/compilation.h"

/* Up to this many, looking at each for a name is quicker than indexing them. */
#define FEW_CHILDREN 16

void pfi_tree_free(pfi_build_tree *tree) {
    const pf_allocator *allocator = tree->arena.allocator;
    for (size_t number = 0; tree->has_containers && number < tree->nodes.count; number++) {
        const pfi_tree_node *node = tree->nodes.items[number];
        for (size_t i = 0; i < node->component_count; i++)
            pfi_value_release(&tree->heap, node->components[i].type, node->components[i].value);
    }
    PFI_ARRAY_FREE(allocator, &tree->nodes);
    PFI_ARRAY_FREE(allocator, &tree->settled);
    PFI_ARRAY_FREE(allocator, &tree->ids);
    PFI_ARRAY_FREE(allocator, &tree->segment);
    pfi_table_free(allocator, &tree->ids_by_name);
    pfi_table_free(allocator, &tree->namesakes);
    pfi_heap_free(&tree->heap);
    pfi_arena_free(&tree->arena);
}

pf_status pfi_tree_add_node(pfi_build_tree *tree, pfi_tree_node **node) {
    pfi_tree_node *added = pfi_arena_allocate(&tree->arena, 1, sizeof *added);
    if (!added)
        return PF_ERROR_MEMORY;
    added->name = pfi_text_of("");
    added->number = (uint32_t)tree->nodes.count;
    added->position = PFI_NO_NODE;
    added->active = true;
    PFI_TRY(PFI_PUSH(tree->arena.allocator, &tree->nodes, added));
    *node = added;
    return PF_OK;
}

void pfi_tree_move(pfi_build_tree *tree, pfi_tree_node *node, pfi_tree_node *parent,
                   pfi_tree_node *next) {
    if (node->parent) {
        *(node->previous ? &node->previous->next : &node->parent->first_child) = node->next;
        *(node->next ? &node->next->previous : &node->parent->last_child) = node->previous;
        node->parent->child_count--;
    }
    tree->names_indexed &= node->parent == parent;
    node->parent = parent;
    node->previous = node->next = NULL;
    if (!parent)
        return;
    parent->indexed |= ++parent->child_count > FEW_CHILDREN || node->former_names;
    node->next = next;
    node->previous = next ? next->previous : parent->last_child;
    *(node->previous ? &node->previous->next : &parent->first_child) = node;
    *(next ? &next->previous : &parent->last_child) = node;
}

pf_status pfi_tree_add_former_name(pfi_build_tree *tree, pfi_tree_node *node, pfi_text name,
                                   bool recent) {
    pfi_tree_name *former = pfi_arena_allocate(&tree->arena, 1, sizeof *former);
    if (!former)
        return PF_ERROR_MEMORY;
    *former = (pfi_tree_name){name, recent, node->former_names};
    node->former_names = former;
    if (node->parent)
        node->parent->indexed = true;
    tree->names_indexed = false;
    return PF_OK;
}

/* The next in pre-order, or null after the last of its tree. */
static pfi_tree_node *next_node(const pfi_tree_node *node) {
    if (node->first_child)
        return node->first_child;
    while (node && !node->next)
        node = node->parent;
    return node ? node->next : NULL;
}

void pfi_tree_spread_losses(pfi_build_tree *tree) {
    for (size_t number = 0; number < tree->nodes.count; number++) {
        const pfi_tree_node *top = tree->nodes.items[number];
        for (pfi_tree_node *node = top->parent ? NULL : top->first_child; node;
             node = next_node(node))
            if (!node->lost_to)
                node->lost_to = node->parent->lost_to;
    }
}

pf_status pfi_tree_settle(pfi_build_tree *tree) {
    PFI_TRY(PFI_RESERVE(tree->arena.allocator, &tree->settled, tree->nodes.count));
    for (pfi_tree_node *node = tree->nodes.items[0]; node; node = next_node(node)) {
        if (node->lost_to)
            continue;
        node->position = (uint32_t)tree->settled.count;
        tree->settled.items[tree->settled.count++] = node;
    }
    return PF_OK;
}

PFI_INLINE pf_status make_room(pfi_build_tree *tree, pfi_tree_node *node, uint32_t capacity) {
    pfi_tree_component *larger = pfi_arena_allocate(&tree->arena, capacity, sizeof *larger);
    if (!larger)
        return PF_ERROR_MEMORY;
    if (node->component_count > 0)
        memcpy(larger, node->components, node->component_count * sizeof *larger);
    node->components = larger;
    node->component_capacity = capacity;
    return PF_OK;
}

PFI_INLINE pf_status add_component(pfi_build_tree *tree, pfi_tree_node *node, const pfi_type *type,
                                   void **value) {
    if (node->component_count == node->component_capacity)
        PFI_TRY(make_room(tree, node, node->component_count ? 2 * node->component_count : 2));
    *value = pfi_arena_allocate(&tree->arena, 1, type->size > 0 ? type->size : 1);
    if (!*value)
        return PF_ERROR_MEMORY;
    size_t at = pfi_tree_component_place(node, type->id);
    pfi_tree_component *place = node->components + at;
    if (at < node->component_count)
        memmove(place + 1, place, (node->component_count - at) * sizeof *place);
    node->component_count++;
    tree->component_count++;
    tree->has_containers |= (type->holds & PFI_HOLDS_CONTAINERS) != 0;
    *place = (pfi_tree_component){type, *value};
    return PF_OK;
}

pf_status pfi_tree_add_component(pfi_build_tree *tree, pfi_tree_node *node, const pfi_type *type,
                                 void **value) {
    return add_component(tree, node, type, value);
}

void pfi_tree_remove_component(pfi_build_tree *tree, pfi_tree_node *node, pf_type type) {
    size_t at = pfi_tree_component_place(node, type);
    pfi_tree_component *place = node->components + at;
    pfi_value_release(&tree->heap, place->type, place->value);
    memmove(place, place + 1, (--node->component_count - at) * sizeof *place);
}

pf_status pfi_tree_copy_former_names(pfi_build_tree *tree, pfi_tree_node *node) {
    size_t count = 0;
    const pfi_former_name *names = pfi_blueprint_former_names(
        node->copy->blueprint, node->number - node->copy->first, &count);
    while (count-- > 0)
        PFI_TRY(pfi_tree_add_former_name(tree, node, names[count].name, false));
    return PF_OK;
}

static pf_status copy_node(pfi_build_tree *tree, const pfi_tree_copy *copy, uint32_t position) {
    const pfi_node *original = &copy->blueprint->layout->nodes[position];
    pfi_tree_node *node = NULL;
    PFI_TRY(pfi_tree_add_node(tree, &node));
    node->copy = copy;
    node->name = original->name;
    node->active = original->active;
    if (position == 0)
        return PF_OK;
    node->name_borrowed = pfi_provenance_lineage(copy->blueprint, position).name_borrowed;
    pfi_tree_move(tree, node, tree->nodes.items[copy->first + original->parent], NULL);
    return copy->blueprint->former_name_count ? pfi_tree_copy_former_names(tree, node) : PF_OK;
}

pf_status pfi_tree_copy_structure(pfi_build_tree *tree, const pf_blueprint *blueprint,
                                  pfi_tree_node **root) {
    pfi_tree_copy *copy = pfi_arena_allocate(&tree->arena, 1, sizeof *copy);
    if (!copy)
        return PF_ERROR_MEMORY;
    *copy = (pfi_tree_copy){blueprint, (uint32_t)tree->nodes.count};
    for (uint32_t position = 0; position < blueprint->layout->node_count; position++)
        PFI_TRY(copy_node(tree, copy, position));
    pfi_tree_node **nodes = tree->nodes.items + copy->first;
    for (size_t i = 0; i < blueprint->id_count; i++) {
        const pfi_id *id = &blueprint->ids[i];
        PFI_TRY(pfi_tree_add_id(tree,
                                (pfi_tree_id){nodes[id->scope], nodes[id->node], id->name, true}));
    }
    *root = nodes[0];
    return PF_OK;
}

typedef struct copying {
    const pfi_build_tree *tree;
    const pfi_tree_copy *copy;
} copying;

/* A reference to a lost node stays until the end, so that a prefab may still replace it, or take
 * it out of a map, without a warning. */
static pf_object to_tree(void *context, pf_object reference, bool keep) {
    const copying *state = context;
    uint32_t position =
        pfi_layout_node(state->copy->blueprint->layout, PFI_PROTOTYPE_ROOT, reference);
    (void)keep;
    return pfi_tree_reference(
        pfi_tree_current(state->tree->nodes.items[state->copy->first + position]));
}

static pf_status copy_components(pfi_build_tree *tree, pfi_tree_node *node) {
    const pf_blueprint *blueprint = node->copy->blueprint;
    const pfi_node *original = &blueprint->layout->nodes[node->number - node->copy->first];
    copying state = {tree, node->copy};
    pfi_copy copy = {.heap = &tree->heap, .map = to_tree, .context = &state};
    PFI_TRY(make_room(tree, node, original->end_cell - original->first_cell));
    for (uint32_t i = original->first_cell; i < original->end_cell; i++) {
        const pfi_cell *cell = &blueprint->layout->cells[i];
        void *value = NULL;
        PFI_TRY(add_component(tree, node, cell->type, &value));
        const uint8_t *from = blueprint->prototype + cell->offset;
        if (cell->type->holds & (PFI_HOLDS_REFS | PFI_HOLDS_CONTAINERS))
            PFI_TRY(pfi_value_copy(&copy, cell->type, value, from, false));
        else
            memcpy(value, from, cell->type->size);
    }
    return PF_OK;
}

pf_status pfi_tree_copy_values(pfi_build_tree *tree) {
    for (size_t position = 0; position < tree->settled.count; position++)
        if (tree->settled.items[position]->copy)
            PFI_TRY(copy_components(tree, tree->settled.items[position]));
    return PF_OK;
}
