/* Copying prototypes and objects: in line, by blitting, or in steps under any strategy. */
#ifndef PFI_CLONE_H
#define PFI_CLONE_H

#include "codec/codec.h"
#include "world/world.h"

#include <prefab/spawn.h>

#define PFI_LEAST_SMALL_SLOT 32U
#define PFI_MOST_SMALL_SLOT 128U

PFI_INLINE bool pfi_slot_is_small(size_t size) {
    return size >= PFI_LEAST_SMALL_SLOT && size <= PFI_MOST_SMALL_SLOT;
}

/* For the slot of a lone object, this costs less than the call to memcpy. */
PFI_INLINE void pfi_copy_small_slot(uint8_t *to, const uint8_t *from, size_t size) {
    memcpy(to, from, 32);
    if (size > 64)
        memcpy(to + 32, from + 32, 32);
    if (size > 96)
        memcpy(to + 64, from + 64, 32);
    memcpy(to + size - 32, from + size - 32, 32);
}

/* Writes one instance into a slot that has been taken. */
void pfi_blit(const pf_blueprint *blueprint, uint8_t *to, pf_object root);

/* Whether a byte copy is all that pfi_blit does, and a small one. */
PFI_INLINE bool pfi_blits_in_line(const pf_blueprint *blueprint) {
    return !blueprint->refs.count && !blueprint->pointers.count &&
           pfi_slot_is_small(blueprint->stride);
}

/* Bytes for one field of each copy, in a wide layout. Offsets are in the component. */
typedef struct pfi_field_write {
    uint32_t node;
    const pfi_cell *cell;
    uint32_t offset, size;
    uint32_t marked_offset, marked_size; /* what counts as set; nothing if its size is 0 */
    const uint8_t *values;
    size_t stride;
} pfi_field_write;

/* What the copies of a blit get besides; all zero is nothing. A parent is not dormant, and with
 * transforms the root has a Transform. */
typedef struct pfi_batch {
    const pf_transform *transforms;
    uint32_t parent;
    const pfi_field_write *writes;
    size_t write_count;
} pfi_batch;

/* Makes `count` instances of the pool's blueprint, and runs no hook. `roots` may be null. */
pf_status pfi_blit_batch(pf_world *world, pfi_pool *pool, size_t count, pf_object *roots,
                         const pfi_batch *batch);

/* One copy to look at, also of shared data, which cannot be spawned. */
pf_status pfi_blit_blueprint(pf_world *world, pf_blueprint *blueprint, pf_object *root);

/* Makes `count` clones of an unedited instance whose layout has no parts, and runs no hook. */
pf_status pfi_blit_clones(pf_world *world, pf_object source, size_t count, pf_object *copies);

/* One hierarchy, which is copied into one slot. */
typedef struct pfi_piece {
    pfi_pool *pool; /* its layout is the structure of both the original and the copy */
    /* The original, if it lies whole in a slot of that layout; else null, and the cloner's `cells`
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

/* One spawn's description of what to copy. A world keeps one for its memory. No hook that may
 * spawn runs while it is in use. */
typedef struct pf_clone_map {
    pf_world *world;
    bool of_prototype; /* so a reference that is not remapped means nothing in the world */
    bool shallow;
    PFI_ARRAY(pfi_piece) pieces;
    PFI_ARRAY(const void *) cells;
    PFI_ARRAY(pfi_instance) instances; /* those whose copies need a binding */
    PFI_ARRAY(pfi_nested) nested;      /* and those that may */
    /* Every original, and a hash table of them. One whole piece needs neither. */
    PFI_ARRAY(pfi_position) originals, table;

    pfi_offsets ancestors; /* of the object that is being gathered, as nodes */
    pfi_copy copier;
    pfi_stencil stencil;
    uint64_t traced_layout; /* the hash of the one that the stencil is for */
    pfi_structure structure;
    pfi_writer writer;
    pfi_reader reader;
} pfi_cloner;

void pfi_cloner_init(pfi_cloner *cloner, pf_world *world);
/* Frees its memory, and leaves it usable. */
void pfi_cloner_trim(pfi_cloner *cloner);
/* Each starts the cloner anew. The sources are alive. */
pf_status pfi_cloner_plan_prefab(pfi_cloner *cloner, pfi_pool *pool, bool shallow);
pf_status pfi_cloner_plan_objects(pfi_cloner *cloner, const pf_object *sources, size_t count,
                                  bool shallow);

/* pfi_blit_clones for a layout with parts. Unless it sets `*done`, it has made nothing, and the
 * clones need a strategy. */
pf_status pfi_stencil_clones(pfi_cloner *cloner, pf_object source, size_t count, pf_object *copies,
                             bool *done);

typedef struct pfi_spawner {
    pfi_cloner cloner;
    /* The roots made so far. A create hook may spawn, so each spawn stacks its own on top. */
    pfi_roots roots;
} pfi_spawner;

/* Whether a descriptor, which may be null, asks for nothing but the defaults. */
PFI_INLINE bool pfi_spawn_is_plain(const pf_spawn_desc *desc) {
    return !desc || (desc->strategy == PF_CLONE_COMPILED && !desc->parent.id && !desc->shallow &&
                     !desc->transforms && !desc->prepare && !desc->argument_count);
}

/* Checks the strategy and the parent. */
pf_status pfi_spawn_check(const pf_world *world, const pf_spawn_desc *desc);
/* Copies the planned cloner `rounds` times. `roots` takes a handle for each piece of each round.
 */
pf_status pfi_spawn(pfi_spawner *spawner, size_t rounds, pf_object *roots,
                    const pf_spawn_desc *desc);
/* pfi_blit_batch, and then the create hooks. */
pf_status pfi_spawn_blitted(pfi_spawner *spawner, pfi_pool *pool, size_t count, pf_object *roots,
                            const pfi_batch *batch);

/* The steps of pfi_spawn up to the create hooks, for a spread spawn. The world is frozen. */

/* Copies the cloner's one piece, and marks the copy unborn. */
pf_status pfi_spawn_unborn(pfi_spawner *spawner, const pf_spawn_desc *desc, pf_object *root);
/* Runs all the clone hooks of the birth's next node, or takes back those that succeeded. */
pf_status pfi_clone_next_node(const pfi_cloner *cloner, const pfi_piece *piece, pfi_birth *birth);
/* The transform and `prepare`, for copy number `position`. */
pf_status pfi_spawn_set_values(pf_world *world, const pf_spawn_desc *desc, pf_object root,
                               size_t position);

#endif
