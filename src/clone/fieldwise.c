/* The handwritten strategy: a clone function for each built-in component. */
#include "clone/cells.h"

#include <prefab/components.h>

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

static pf_status copy_cell(pfi_copy *copy, const pfi_cell *cell, void *to, const void *from) {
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
        return pfi_value_copy(copy, cell->type, to, from, false);
    }
}

static pf_status fill(pfi_cloner *job, const pfi_piece *piece) {
    return pfi_fill_cells(job, piece, copy_cell);
}

const pfi_strategy pfi_handwritten = {"handwritten", NULL, fill};
