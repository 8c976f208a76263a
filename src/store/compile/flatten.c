/* Laying a finished sketch out in pre-order, as a blueprint. */
#include "store/compile/compilation.h"

typedef struct flattening {
    pfi_compilation *compilation;
    pfi_structure shape;
    PFI_ARRAY(const void *) values;
    PFI_ARRAY(pfi_id) ids;
    PFI_ARRAY(pfi_former_name) former_names;
} flattening;

static pf_status add_node(flattening *flat, const pfi_sketch_node *node) {
    const pf_allocator *allocator = flat->shape.allocator;
    uint32_t parent = node->parent ? node->parent->position : PFI_NO_NODE;
    PFI_TRY(pfi_structure_add_node(&flat->shape, parent, node->name, node->active));
    for (size_t i = 0; i < node->component_count; i++) {
        PFI_TRY(pfi_structure_add_type(&flat->shape, node->components[i].type->id));
        PFI_TRY(PFI_PUSH(allocator, &flat->values, node->components[i].value));
    }
    for (const pfi_sketch_name *former = node->former_names; former; former = former->next)
        if (!pfi_text_equal(former->text, node->name))
            PFI_TRY(PFI_PUSH(allocator, &flat->former_names,
                             (pfi_former_name){node->position, former->text}));
    return PF_OK;
}

static pf_status gather(flattening *flat) {
    const pfi_sketch *sketch = &flat->compilation->sketch;
    for (size_t position = 0; position < sketch->settled.count; position++)
        PFI_TRY(add_node(flat, sketch->settled.items[position]));
    for (size_t i = 0; i < sketch->ids.count; i++) {
        const pfi_sketch_id *id = sketch->ids.items[i];
        pfi_id placed = {id->scope->position, pfi_sketch_current(id->node)->position, id->name};
        if (placed.scope != PFI_NO_NODE && placed.node != PFI_NO_NODE)
            PFI_TRY(PFI_PUSH(flat->shape.allocator, &flat->ids, placed));
    }
    return PF_OK;
}

/* If the reference is a map's key, a warning follows, which belongs to the override at fault. */
static uint32_t position_of(void *context, pf_object reference) {
    pfi_compilation *compilation = context;
    const pfi_sketch_node *node = pfi_sketch_target(&compilation->sketch, reference);
    if (node->lost_to)
        compilation->at_hand = pfi_compile_place(compilation, node->lost_to, PFI_ENTRY_TARGET);
    return node->position;
}

pf_status pfi_compile_flatten(pfi_compilation *compilation, pf_blueprint **blueprint) {
    const pf_allocator *allocator = &compilation->recipe->library->store->holding_allocator;
    flattening flat = {.compilation = compilation, .shape = {.allocator = allocator}};
    pf_status status = gather(&flat);
    if (status == PF_OK) {
        *blueprint = pfi_blueprint_create(&(pfi_blueprint_desc){
            .shape = &flat.shape,
            .schema = compilation->recipe->library->schema,
            .values = flat.values.items,
            .node_of = position_of,
            .context = compilation,
            .ids = flat.ids.items,
            .id_count = flat.ids.count,
            .former_names = flat.former_names.items,
            .former_name_count = flat.former_names.count,
            .log = &compilation->log,
            .prefab = compilation->unit->prefab,
        });
        status = *blueprint ? PF_OK : pfi_failure();
    }
    pfi_structure_free(&flat.shape);
    PFI_ARRAY_FREE(allocator, &flat.values);
    PFI_ARRAY_FREE(allocator, &flat.ids);
    PFI_ARRAY_FREE(allocator, &flat.former_names);
    return status;
}
