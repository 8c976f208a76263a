/* Laying a finished sketch out in pre-order, as a blueprint. */
#include "store/sketch.h"

#include "store/store.h"
#include "world/blueprint.h"

typedef struct flattening {
    const pfi_sketch *sketch;
    uint32_t *positions; /* by node number; PFI_NO_NODE for one that the root does not reach */
    pfi_shape shape;
    PFI_ARRAY(const void *) values;
    PFI_ARRAY(pfi_id) ids;
} flattening;

static const pfi_sketch_node *next_in_tree(const pfi_sketch_node *node) {
    if (node->first_child)
        return node->first_child;
    while (node && !node->next)
        node = node->parent;
    return node ? node->next : NULL;
}

static pf_status add_node(flattening *flat, const pfi_sketch_node *node) {
    uint32_t parent = node->parent ? flat->positions[node->parent->number] : PFI_NO_NODE;
    flat->positions[node->number] = flat->shape.node_count;
    PFI_TRY(pfi_shape_add_node(&flat->shape, parent, node->name, node->active));
    for (size_t i = 0; i < node->components.count; i++) {
        const pfi_sketch_component *component = &node->components.items[i];
        PFI_TRY(pfi_shape_add_type(&flat->shape, component->type->id));
        PFI_TRY(PFI_PUSH(flat->shape.allocator, &flat->values, component->value));
    }
    return PF_OK;
}

static pf_status gather(flattening *flat) {
    const pfi_sketch *sketch = flat->sketch;
    const pf_allocator *allocator = flat->shape.allocator;
    flat->positions = pfi_allocate_zeroed(allocator, sketch->nodes.count, sizeof(uint32_t));
    if (!flat->positions)
        return PF_ERROR_MEMORY;
    for (size_t number = 0; number < sketch->nodes.count; number++)
        flat->positions[number] = PFI_NO_NODE;
    for (const pfi_sketch_node *node = sketch->nodes.items[0]; node; node = next_in_tree(node))
        PFI_TRY(add_node(flat, node));
    for (size_t i = 0; i < sketch->ids.count; i++) {
        const pfi_sketch_id *id = sketch->ids.items[i];
        pfi_id placed = {flat->positions[id->scope->number], flat->positions[id->node->number],
                         id->name};
        if (placed.scope != PFI_NO_NODE && placed.node != PFI_NO_NODE)
            PFI_TRY(PFI_PUSH(allocator, &flat->ids, placed));
    }
    return PF_OK;
}

static uint32_t position_of(void *context, pf_object reference) {
    const flattening *flat = context;
    return reference.id ? flat->positions[pfi_sketch_target(flat->sketch, reference)->number]
                        : PFI_NO_NODE;
}

pf_status pfi_sketch_flatten(const pfi_sketch *sketch, pf_prefab *prefab, pfi_schema *schema,
                             pf_blueprint **blueprint) {
    const pfi_registry *registry = &prefab->store->registry;
    flattening flat = {.sketch = sketch, .shape = {.allocator = &registry->allocator}};
    pf_status status = gather(&flat);
    if (status == PF_OK) {
        *blueprint = pfi_blueprint_create(&(pfi_blueprint_desc){
            .shape = &flat.shape,
            .schema = schema,
            .values = flat.values.items,
            .node_of = position_of,
            .context = &flat,
            .ids = flat.ids.items,
            .id_count = flat.ids.count,
            .log = &registry->log,
            .prefab = prefab,
        });
        status = *blueprint ? PF_OK : pf_last_error()->status;
    }
    pfi_release(&registry->allocator, flat.positions);
    pfi_shape_free(&flat.shape);
    PFI_ARRAY_FREE(&registry->allocator, &flat.values);
    PFI_ARRAY_FREE(&registry->allocator, &flat.ids);
    return status;
}
