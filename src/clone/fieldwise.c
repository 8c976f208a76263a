/* The two strategies that go component by component. The reflected one copies field by field, from
 * descriptors; the handwritten one has a clone function for each built-in component. */
#include "clone/cloner.h"

/* Copies one component into raw memory, which on failure owns nothing. */
typedef pf_status (*cell_copier)(pfi_copy *copy, const pfi_cell *cell, void *to, const void *from);

PFI_INLINE pf_status fill_cells(pfi_cloner *cloner, const pfi_piece *piece,
                                cell_copier copy_cell) {
    const pfi_layout *layout = piece->pool->layout;
    pfi_copy *copy = pfi_piece_copier(cloner, piece);
    const uint8_t *whole = piece->from;
    uint8_t *to = piece->to;
    const pfi_cell *cells = layout->cells;
    for (uint32_t i = 0, count = layout->cell_count; i < count; i++) {
        const void *from = whole ? whole + cells[i].offset : pfi_piece_original(cloner, piece, i);
        pf_status status = copy_cell(copy, &cells[i], to + cells[i].offset, from);
        if (PFI_UNLIKELY(status != PF_OK)) {
            pfi_release_cells(cloner->world, layout, piece->to, i);
            return status;
        }
    }
    return PF_OK;
}

static pf_status copy_reflected(pfi_copy *copy, const pfi_cell *cell, void *to, const void *from) {
    return pfi_value_copy(copy, cell->type, to, from, false);
}

static pf_status clone_transform(pf_transform *to, const pf_transform *from) {
    to->position = from->position;
    to->rotation = from->rotation;
    to->scale = from->scale;
    return PF_OK;
}

static pf_status clone_motion(pf_motion *to, const pf_motion *from) {
    to->velocity = from->velocity;
    to->acceleration = from->acceleration;
    to->drag = from->drag;
    return PF_OK;
}

static pf_status clone_sprite(pfi_copy *copy, pf_sprite *to, const pf_sprite *from) {
    to->color = from->color;
    to->layer = from->layer;
    return pfi_string_copy(copy->heap, copy->pinned, from->texture, &to->texture);
}

static pf_status clone_collider(pfi_copy *copy, const pfi_type *type, pf_collider *to,
                                const pf_collider *from) {
    const pfi_type *points = type->fields[type->field_count - 1].type;
    to->shape = from->shape;
    to->radius = from->radius;
    to->size = from->size;
    return pfi_value_copy(copy, points, &to->points, &from->points, false);
}

static pf_status copy_handwritten(pfi_copy *copy, const pfi_cell *cell, void *to,
                                  const void *from) {
    switch (cell->id) {
    case PF_TRANSFORM:
        return clone_transform(to, from);
    case PF_MOTION:
        return clone_motion(to, from);
    case PF_SPRITE:
        return clone_sprite(copy, to, from);
    case PF_COLLIDER:
        return clone_collider(copy, cell->type, to, from);
    default:
        return copy_reflected(copy, cell, to, from);
    }
}

static pf_status fill_handwritten(pfi_cloner *cloner, const pfi_piece *piece) {
    return fill_cells(cloner, piece, copy_handwritten);
}

const pfi_strategy pfi_handwritten = {"handwritten", NULL, fill_handwritten};

static pf_status fill_reflected(pfi_cloner *cloner, const pfi_piece *piece) {
    return fill_cells(cloner, piece, copy_reflected);
}

const pfi_strategy pfi_reflected = {"reflected", NULL, fill_reflected};
