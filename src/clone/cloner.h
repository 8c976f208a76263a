/* A job is one spawn's description of what to copy, and the interface of the four strategies. */
#ifndef PFI_JOB_H
#define PFI_JOB_H

#include "codec/codec.h"
#include "types/types.h"
#include "world/world.h"

/* One hierarchy, which is copied into one slot. */
typedef struct pfi_piece {
    pfi_pool *pool; /* its layout is the structure of both the original and the copy */
    /* The original, if it lies whole in a slot of that layout; else null, and the job's `cells`
     * say where its components are. */
    const uint8_t *from;
    size_t first_cell;
    pf_object original;

    uint8_t *to;
    pf_object copy;
    /* For the serialized strategy. */
    msgpack_object unpacked;
} pfi_piece;

/* Where an original's copy goes. */
typedef struct pfi_position {
    pf_object original;
    uint32_t piece, node;
} pfi_position;

/* A world keeps one job for its memory. No hook that may spawn runs while it is in use. */
typedef struct pf_clone_map {
    pf_world *world;
    bool of_prototype; /* so a reference that is not remapped means nothing in the world */
    bool shallow;
    PFI_ARRAY(pfi_piece) pieces;
    PFI_ARRAY(const void *) cells;
    PFI_ARRAY(pfi_instance) instances; /* those whose copies need a binding */
    /* Every original, and a hash table of them. One whole piece needs neither. */
    PFI_ARRAY(pfi_position) originals, table;

    pfi_offsets ancestors; /* of the object that is being gathered, as nodes */
    pfi_copy copier;
    pfi_structure shape;
    pfi_writer writer;
    pfi_reader reader;
} pfi_cloner;

void pfi_cloner_init(pfi_cloner *job, pf_world *world);
/* Frees its memory, and leaves it usable. */
void pfi_cloner_trim(pfi_cloner *job);

/* Each starts the job anew. The sources are alive. */
pf_status pfi_cloner_plan_prefab(pfi_cloner *job, pfi_pool *pool, bool shallow);
pf_status pfi_cloner_plan_objects(pfi_cloner *job, const pf_object *sources, size_t count,
                                  bool shallow);
/* Links the copies of the job's instances to their prefabs. */
pf_status pfi_cloner_bind(pfi_cloner *job);

/* False if the object is not being copied. */
PFI_INLINE bool pfi_cloner_locate(const pfi_cloner *job, pf_object object,
                                  pfi_position *position) {
    if (job->table.count == 0) {
        const pfi_piece *piece = job->pieces.items;
        *position = (pfi_position){object, 0,
                                   pfi_layout_node(piece->pool->layout, piece->original, object)};
        return position->node != PFI_NO_NODE;
    }
    size_t mask = job->table.count - 1;
    for (size_t at = pfi_hash_word(object.id) & mask; job->table.items[at].original.id;
         at = (at + 1) & mask) {
        if (job->table.items[at].original.id == object.id) {
            *position = job->table.items[at];
            return true;
        }
    }
    return false;
}

PFI_INLINE pf_object pfi_cloner_copy_at(const pfi_cloner *job, pfi_position position) {
    const pfi_piece *piece = &job->pieces.items[position.piece];
    return pfi_layout_object(piece->pool->layout, piece->copy, position.node);
}

/* Whether a reference is to lead into the copy, and where. */
PFI_INLINE bool pfi_cloner_remaps(const pfi_cloner *job, pf_object reference, bool keep,
                                  pfi_position *position) {
    return !keep && (!job->shallow || job->of_prototype) &&
           pfi_cloner_locate(job, reference, position);
}

/* What any other reference becomes. */
PFI_INLINE pf_object pfi_cloner_outside(const pfi_cloner *job, pf_object reference) {
    return job->of_prototype ? (pf_object){0} : reference;
}

PFI_INLINE pf_object pfi_cloner_map(const pfi_cloner *job, pf_object reference, bool keep) {
    pfi_position position;
    return pfi_cloner_remaps(job, reference, keep, &position) ? pfi_cloner_copy_at(job, position)
                                                              : pfi_cloner_outside(job, reference);
}

PFI_INLINE const void *pfi_piece_original(const pfi_cloner *job, const pfi_piece *piece,
                                          uint32_t cell) {
    return piece->from ? piece->from + piece->pool->layout->cells[cell].offset
                       : job->cells.items[piece->first_cell + cell];
}

/* How values are copied into this piece's slot. */
PFI_INLINE pfi_copy *pfi_piece_copier(pfi_cloner *job, const pfi_piece *piece) {
    const pfi_pool *pool = piece->pool;
    job->copier.pinned = pool->blueprint ? &pool->blueprint->heap : NULL;
    job->copier.spare = piece->to + pool->layout->size;
    job->copier.spare_size = pool->stride - pool->layout->size;
    return &job->copier;
}

typedef struct pfi_strategy {
    const char *name;
    /* Optional: runs before each round of copies gets its slots, and may set the pieces' pools. */
    pf_status (*begin)(pfi_cloner *job);
    /* Writes the piece's slot, once every piece has one. On failure the slot owns nothing. */
    pf_status (*fill)(pfi_cloner *job, const pfi_piece *piece);
} pfi_strategy;

extern const pfi_strategy pfi_compiled, pfi_handwritten, pfi_reflected, pfi_serialized;

#endif
