/* The interface of the four strategies, and how they map an original to its copy. */
#ifndef PFI_CLONER_H
#define PFI_CLONER_H

#include "clone/clone.h"

/* Links the copies of the cloner's instances to their prefabs. */
pf_status pfi_cloner_bind(pfi_cloner *cloner);

/* False if the object is not being copied. */
PFI_INLINE bool pfi_cloner_locate(const pfi_cloner *cloner, pf_object object,
                                  pfi_position *position) {
    if (cloner->table.count == 0) {
        const pfi_piece *piece = cloner->pieces.items;
        *position = (pfi_position){object, 0,
                                   pfi_layout_node(piece->pool->layout, piece->original, object)};
        return position->node != PFI_NO_NODE;
    }
    size_t mask = cloner->table.count - 1;
    for (size_t at = pfi_hash_word(object.id) & mask; cloner->table.items[at].original.id;
         at = (at + 1) & mask) {
        if (cloner->table.items[at].original.id == object.id) {
            *position = cloner->table.items[at];
            return true;
        }
    }
    return false;
}

PFI_INLINE pf_object pfi_cloner_copy_at(const pfi_cloner *cloner, pfi_position position) {
    const pfi_piece *piece = &cloner->pieces.items[position.piece];
    return pfi_layout_object(piece->pool->layout, piece->copy, position.node);
}

/* Whether a reference is to lead into the copy, and where. */
PFI_INLINE bool pfi_cloner_remaps(const pfi_cloner *cloner, pf_object reference, bool keep,
                                  pfi_position *position) {
    return !keep && (!cloner->shallow || cloner->of_prototype) &&
           pfi_cloner_locate(cloner, reference, position);
}

/* What any other reference becomes. */
PFI_INLINE pf_object pfi_cloner_outside(const pfi_cloner *cloner, pf_object reference) {
    return cloner->of_prototype ? (pf_object){0} : reference;
}

PFI_INLINE pf_object pfi_cloner_map(const pfi_cloner *cloner, pf_object reference, bool keep) {
    pfi_position position;
    return pfi_cloner_remaps(cloner, reference, keep, &position)
               ? pfi_cloner_copy_at(cloner, position)
               : pfi_cloner_outside(cloner, reference);
}

PFI_INLINE const void *pfi_piece_original(const pfi_cloner *cloner, const pfi_piece *piece,
                                          uint32_t cell) {
    return piece->from ? piece->from + piece->pool->layout->cells[cell].offset
                       : cloner->cells.items[piece->first_cell + cell];
}

/* How values are copied into this piece's slot. */
PFI_INLINE pfi_copy *pfi_piece_copier(pfi_cloner *cloner, const pfi_piece *piece) {
    const pfi_pool *pool = piece->pool;
    cloner->copier.pinned = pool->blueprint ? &pool->blueprint->heap : NULL;
    cloner->copier.spare = piece->to + pool->layout->size;
    cloner->copier.spare_size = pool->stride - pool->layout->size;
    return &cloner->copier;
}

typedef struct pfi_strategy {
    const char *name;
    /* Optional: runs before each round of copies gets its slots, and may set the pieces' pools. */
    pf_status (*begin)(pfi_cloner *cloner);
    /* Writes the piece's slot, once every piece has one. On failure the slot owns nothing. */
    pf_status (*fill)(pfi_cloner *cloner, const pfi_piece *piece);
} pfi_strategy;

extern const pfi_strategy pfi_compiled, pfi_handwritten, pfi_reflected, pfi_serialized;

#endif
