/* The reflected strategy: every component field by field, from its descriptor. */
#include "clone/cells.h"

static pf_status copy_cell(pfi_copy *copy, const pfi_cell *cell, void *to, const void *from) {
    return pfi_value_copy(copy, cell->type, to, from, false);
}

static pf_status fill(pfi_cloner *job, const pfi_piece *piece) {
    return pfi_fill_cells(job, piece, copy_cell);
}

const pfi_strategy pfi_reflected = {"reflected", NULL, fill};
