/* A sketch's nodes and components. */
#include "store/compile/tree.h"

#include "types/types.h"

void pfi_sketch_init(pfi_sketch *sketch, const pf_allocator *allocator, const pfi_schema *schema) {
    *sketch = (pfi_sketch){
        .heap = {.allocator = allocator, .schema = schema, .pinning = true},
        .arena = {.allocator = allocator},
    };
}

void pfi_sketch_free(pfi_sketch *sketch) {
    const pf_allocator *allocator = sketch->arena.allocator;
    for (size_t number = 0; number < sketch->nodes.count; number++) {
        const pfi_sketch_node *node = sketch->nodes.items[number];
        for (size_t i = 0; i < node->component_count; i++)
            pfi_value_release(&sketch->heap, node->components[i].type, node->components[i].value);
    }
    PFI_ARRAY_FREE(allocator, &sketch->nodes);
    PFI_ARRAY_FREE(allocator, &sketch->settled);
    PFI_ARRAY_FREE(allocator, &sketch->ids);
    PFI_ARRAY_FREE(allocator, &sketch->segment);
    pfi_table_free(allocator, &sketch->ids_by_name);
    pfi_table_free(allocator, &sketch->namesakes);
    pfi_heap_free(&sketch->heap);
    pfi_arena_free(&sketch->arena);
}

pf_status pfi_sketch_add_node(pfi_sketch *sketch, pfi_sketch_node **node) {
    pfi_sketch_node *added = pfi_arena_allocate(&sketch->arena, 1, sizeof *added);
    if (!added)
        return PF_ERROR_MEMORY;
    *added = (pfi_sketch_node){
        .name = pfi_text_of(""),
        .number = (uint32_t)sketch->nodes.count,
        .position = PFI_NO_NODE,
        .active = true,
    };
    PFI_TRY(PFI_PUSH(sketch->arena.allocator, &sketch->nodes, added));
    *node = added;
    return PF_OK;
}

void pfi_sketch_move(pfi_sketch *sketch, pfi_sketch_node *node, pfi_sketch_node *parent,
                     pfi_sketch_node *next) {
    if (node->parent) {
        *(node->previous ? &node->previous->next : &node->parent->first_child) = node->next;
        *(node->next ? &node->next->previous : &node->parent->last_child) = node->previous;
    }
    sketch->names_indexed &= node->parent == parent;
    node->parent = parent;
    node->previous = node->next = NULL;
    if (!parent)
        return;
    node->next = next;
    node->previous = next ? next->previous : parent->last_child;
    *(node->previous ? &node->previous->next : &parent->first_child) = node;
    *(next ? &next->previous : &parent->last_child) = node;
}

pf_status pfi_sketch_add_former_name(pfi_sketch *sketch, pfi_sketch_node *node, pfi_text name,
                                     bool recent) {
    pfi_sketch_name *former = pfi_arena_allocate(&sketch->arena, 1, sizeof *former);
    if (!former)
        return PF_ERROR_MEMORY;
    *former = (pfi_sketch_name){name, recent, node->former_names};
    node->former_names = former;
    sketch->names_indexed = false;
    return PF_OK;
}

pfi_sketch_node *pfi_sketch_next(const pfi_sketch_node *node) {
    if (node->first_child)
        return node->first_child;
    while (node && !node->next)
        node = node->parent;
    return node ? node->next : NULL;
}

void pfi_sketch_spread_losses(pfi_sketch *sketch) {
    for (size_t number = 0; number < sketch->nodes.count; number++) {
        const pfi_sketch_node *top = sketch->nodes.items[number];
        for (pfi_sketch_node *node = top->parent ? NULL : top->first_child; node;
             node = pfi_sketch_next(node))
            if (!node->lost_to)
                node->lost_to = node->parent->lost_to;
    }
    sketch->names_indexed = false;
}

pf_status pfi_sketch_settle(pfi_sketch *sketch) {
    PFI_TRY(PFI_RESERVE(sketch->arena.allocator, &sketch->settled, sketch->nodes.count));
    for (pfi_sketch_node *node = sketch->nodes.items[0]; node; node = pfi_sketch_next(node)) {
        if (node->lost_to)
            continue;
        node->position = (uint32_t)sketch->settled.count;
        sketch->settled.items[sketch->settled.count++] = node;
    }
    return PF_OK;
}

/* Where the type is among the node's components, or would go. */
static size_t position_of(const pfi_sketch_node *node, pf_type type) {
    size_t low = 0;
    size_t high = node->component_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (node->components[middle].type->id < type)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void *pfi_sketch_component_of(const pfi_sketch_node *node, pf_type type) {
    size_t at = position_of(node, type);
    return at < node->component_count && node->components[at].type->id == type
               ? node->components[at].value
               : NULL;
}

static pf_status grow_components(pfi_sketch *sketch, pfi_sketch_node *node) {
    uint32_t capacity = node->component_capacity ? node->component_capacity * 2 : 2;
    pfi_sketch_component *larger = pfi_arena_allocate(&sketch->arena, capacity, sizeof *larger);
    if (!larger)
        return PF_ERROR_MEMORY;
    if (node->component_count > 0)
        memcpy(larger, node->components, node->component_count * sizeof *larger);
    node->components = larger;
    node->component_capacity = capacity;
    return PF_OK;
}

pf_status pfi_sketch_add_component(pfi_sketch *sketch, pfi_sketch_node *node, const pfi_type *type,
                                   void **value) {
    if (node->component_count == node->component_capacity)
        PFI_TRY(grow_components(sketch, node));
    *value = pfi_arena_allocate(&sketch->arena, 1, type->size > 0 ? type->size : 1);
    if (!*value)
        return PF_ERROR_MEMORY;
    size_t at = position_of(node, type->id);
    pfi_sketch_component *place = node->components + at;
    memmove(place + 1, place, (node->component_count++ - at) * sizeof *place);
    *place = (pfi_sketch_component){type, *value};
    return PF_OK;
}

void pfi_sketch_remove_component(pfi_sketch *sketch, pfi_sketch_node *node, pf_type type) {
    size_t at = position_of(node, type);
    pfi_sketch_component *place = node->components + at;
    pfi_value_release(&sketch->heap, place->type, place->value);
    memmove(place, place + 1, (--node->component_count - at) * sizeof *place);
}
