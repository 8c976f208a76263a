/* The loop that the strategies which go component by component share. */
#ifndef PFI_CELLS_H
#define PFI_CELLS_H

#include "clone/cloner.h"
#include "world/world.h"

/* Copies one component into raw memory, which on failure owns nothing. */
typedef pf_status (*pfi_cell_copier)(pfi_copy *copy, const pfi_cell *cell, void *to,
                                     const void *from);

PFI_INLINE pf_status pfi_fill_cells(pfi_cloner *job, const pfi_piece *piece,
                                    pfi_cell_copier copy_cell) {
    const pfi_layout *layout = piece->pool->layout;
    pfi_copy *copy = pfi_piece_copier(job, piece);
    const uint8_t *whole = piece->from;
    uint8_t *to = piece->to;
    const pfi_cell *cells = layout->cells;
    for (uint32_t i = 0, count = layout->cell_count; i < count; i++) {
        const void *from = whole ? whole + cells[i].offset : pfi_piece_original(job, piece, i);
        pf_status status = copy_cell(copy, &cells[i], to + cells[i].offset, from);
        if (PFI_UNLIKELY(status != PF_OK)) {
            pfi_release_cells(job->world, layout, piece->to, i);
            return status;
        }
    }
    return PF_OK;
}

#endif
