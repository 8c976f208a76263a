/* A sketch's nodes and components. */
#include "store/sketch.h"

#include "types/value.h"
#include "world/shape.h"

void pfi_sketch_init(pfi_sketch *sketch, const pf_allocator *allocator, const pfi_schema *schema,
                     size_t node_limit) {
    *sketch = (pfi_sketch){
        .heap = {.allocator = allocator, .schema = schema, .pinning = true},
        .arena = {.allocator = allocator},
        .node_limit = node_limit < PFI_NO_NODE ? node_limit : PFI_NO_NODE,
    };
}

void pfi_sketch_free(pfi_sketch *sketch) {
    const pf_allocator *allocator = sketch->arena.allocator;
    for (size_t number = 0; number < sketch->nodes.count; number++) {
        pfi_sketch_node *node = sketch->nodes.items[number];
        for (size_t i = 0; i < node->components.count; i++)
            pfi_value_release(&sketch->heap, node->components.items[i].type,
                              node->components.items[i].value);
        PFI_ARRAY_FREE(allocator, &node->components);
    }
    PFI_ARRAY_FREE(allocator, &sketch->nodes);
    PFI_ARRAY_FREE(allocator, &sketch->ids);
    PFI_ARRAY_FREE(allocator, &sketch->segment);
    pfi_table_free(allocator, &sketch->ids_by_name);
    pfi_table_free(allocator, &sketch->nodes_by_name);
    pfi_heap_free(&sketch->heap);
    pfi_arena_free(&sketch->arena);
}

pf_status pfi_sketch_add_node(pfi_sketch *sketch, pfi_sketch_node *parent,
                              pfi_sketch_node **node) {
    if (sketch->nodes.count == sketch->node_limit)
        return PFI_FAIL(PF_ERROR_LIMIT, "too many objects: the limit for one prefab is %zu",
                        sketch->node_limit);
    pfi_sketch_node *added = pfi_arena_allocate(&sketch->arena, 1, sizeof *added);
    if (!added)
        return PF_ERROR_MEMORY;
    *added = (pfi_sketch_node){
        .parent = parent,
        .name = pfi_text_of(""),
        .active = true,
        .number = (uint32_t)sketch->nodes.count,
    };
    PFI_TRY(PFI_PUSH(sketch->arena.allocator, &sketch->nodes, added));
    if (parent) {
        *(parent->last_child ? &parent->last_child->next : &parent->first_child) = added;
        parent->last_child = added;
    }
    sketch->names_indexed = false;
    *node = added;
    return PF_OK;
}

/* Where the type is among the node's components, or would go. */
static size_t position_of(const pfi_sketch_node *node, pf_type type) {
    size_t low = 0;
    size_t high = node->components.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (node->components.items[middle].type->id < type)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

pf_status pfi_sketch_component_of(pfi_sketch *sketch, pfi_sketch_node *node, const pfi_type *type,
                                  void **value) {
    size_t at = position_of(node, type->id);
    if (at < node->components.count && node->components.items[at].type->id == type->id) {
        *value = node->components.items[at].value;
        return PF_OK;
    }
    PFI_TRY(PFI_RESERVE(sketch->arena.allocator, &node->components, 1));
    *value = pfi_arena_allocate(&sketch->arena, 1, type->size > 0 ? type->size : 1);
    if (!*value)
        return PF_ERROR_MEMORY;
    PFI_TRY(pfi_value_init(&sketch->heap, type, *value));
    pfi_sketch_component *place = node->components.items + at;
    memmove(place + 1, place, (node->components.count++ - at) * sizeof *place);
    *place = (pfi_sketch_component){type, *value};
    return PF_OK;
}
