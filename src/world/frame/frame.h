/* What a game does with all its objects in each frame: queries, and global matrices. */
#ifndef PFI_FRAME_H
#define PFI_FRAME_H

#include "world/storage/storage.h"

#include <prefab/query.h>

/* The rows of a run are evenly spaced, in one page. */
PFI_INLINE uint32_t pfi_query_index(const pf_query *query, size_t row) {
    return query->private_first + (uint32_t)row * query->private_step;
}

/* The optional types' columns follow the others. */
PFI_INLINE pf_type pfi_query_column_type(const pf_query *query, uint32_t column) {
    return column < query->private_type_count
               ? query->private_desc.types[column]
               : query->private_desc.optional[column - query->private_type_count];
}

/* Divides a query that has just begun into at most `most` parts of about equal work, and gives
 * their count. `bounds` takes one index more than that, in rising order. */
size_t pfi_query_divide(const pf_query *query, uint32_t *bounds, size_t most);
/* Lets a query that has just begun visit only the indexes from `first` up to `end`, which starts a
 * page or is UINT32_MAX. */
void pfi_query_confine(pf_query *query, uint32_t first, uint32_t end);

/* An object's global matrix, from its parent's and its own Transform; either may be null. */
void pfi_matrix_compose(pf_matrix *result, const pf_matrix *parent, const pf_transform *local);

/* Ends an era: what is spawned from now on can be told from all that is there. Only the first call
 * after a spawn writes, and any that race with it write the same. */
PFI_INLINE uint64_t pfi_world_note_era(pf_world *world) {
    uint64_t era = pfi_world_era(world) | 1;
    if (pfi_world_era(world) != era)
        atomic_store_explicit(&world->era, era, memory_order_relaxed);
    return era;
}

#endif
