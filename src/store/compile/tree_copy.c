/* Copying a base or nested prefab from its blueprint into a sketch. */
#include "store/compile/tree.h"

#include "store/catalog/notes.h"
#include "types/types.h"

pf_status pfi_sketch_copy_former_names(pfi_sketch *sketch, pfi_sketch_node *node) {
    size_t count = 0;
    const pfi_former_name *names = pfi_blueprint_former_names(
        node->copy->blueprint, node->number - node->copy->first, &count);
    while (count-- > 0)
        PFI_TRY(pfi_sketch_add_former_name(sketch, node, names[count].name, false));
    return PF_OK;
}

static pf_status copy_node(pfi_sketch *sketch, const pfi_sketch_copy *copy, uint32_t position) {
    const pfi_node *original = &copy->blueprint->layout->nodes[position];
    pfi_sketch_node *node = NULL;
    PFI_TRY(pfi_sketch_add_node(sketch, &node));
    node->copy = copy;
    node->name = original->name;
    node->active = original->active;
    if (position == 0)
        return PF_OK;
    node->name_borrowed = pfi_notes_lineage(copy->blueprint, position).name_borrowed;
    pfi_sketch_move(sketch, node, sketch->nodes.items[copy->first + original->parent], NULL);
    return pfi_sketch_copy_former_names(sketch, node);
}

pf_status pfi_sketch_copy_structure(pfi_sketch *sketch, const pf_blueprint *blueprint,
                                    pfi_sketch_node **root) {
    pfi_sketch_copy *copy = pfi_arena_allocate(&sketch->arena, 1, sizeof *copy);
    if (!copy)
        return PF_ERROR_MEMORY;
    *copy = (pfi_sketch_copy){blueprint, (uint32_t)sketch->nodes.count};
    for (uint32_t position = 0; position < blueprint->layout->node_count; position++)
        PFI_TRY(copy_node(sketch, copy, position));
    pfi_sketch_node **nodes = sketch->nodes.items + copy->first;
    for (size_t i = 0; i < blueprint->id_count; i++) {
        const pfi_id *id = &blueprint->ids[i];
        PFI_TRY(pfi_sketch_add_id(
            sketch, (pfi_sketch_id){nodes[id->scope], nodes[id->node], id->name, true}));
    }
    *root = nodes[0];
    return PF_OK;
}

typedef struct copying {
    const pfi_sketch *sketch;
    const pfi_sketch_copy *copy;
} copying;

/* A reference to a lost node stays until the end, so that a prefab may still replace it, or take
 * it out of a map, without a warning. */
static pf_object to_sketch(void *context, pf_object reference, bool keep) {
    const copying *state = context;
    uint32_t position =
        pfi_layout_node(state->copy->blueprint->layout, PFI_PROTOTYPE_ROOT, reference);
    (void)keep;
    return pfi_sketch_reference(
        pfi_sketch_current(state->sketch->nodes.items[state->copy->first + position]));
}

static pf_status copy_components(pfi_sketch *sketch, pfi_sketch_node *node) {
    const pf_blueprint *blueprint = node->copy->blueprint;
    const pfi_node *original = &blueprint->layout->nodes[node->number - node->copy->first];
    copying state = {sketch, node->copy};
    pfi_copy copy = {.heap = &sketch->heap, .map = to_sketch, .context = &state};
    for (uint32_t i = original->first_cell; i < original->end_cell; i++) {
        const pfi_cell *cell = &blueprint->layout->cells[i];
        void *value = NULL;
        PFI_TRY(pfi_sketch_add_component(sketch, node, cell->type, &value));
        PFI_TRY(
            pfi_value_copy(&copy, cell->type, value, blueprint->prototype + cell->offset, false));
    }
    return PF_OK;
}

pf_status pfi_sketch_copy_values(pfi_sketch *sketch) {
    for (size_t position = 0; position < sketch->settled.count; position++)
        if (sketch->settled.items[position]->copy)
            PFI_TRY(copy_components(sketch, sketch->settled.items[position]));
    return PF_OK;
}
