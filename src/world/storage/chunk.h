/* Making and freeing chunks, each with a range of object indexes. */
#ifndef PFI_CHUNK_H
#define PFI_CHUNK_H

#include "world/storage/records.h"

/* With every slot free, and in none of the pool's lists. */
pfi_chunk *pfi_chunk_create(pf_world *world, pfi_pool *pool, uint32_t capacity);
/* A second step, so that the chunks of a batch lie close together: a spawn streams through them,
 * and these would slow it down by an eighth if they lay in between. */
pf_status pfi_chunk_add_eras(pf_world *world, pfi_chunk *chunk);
/* It has no live slot. Its range remembers the highest generation. */
void pfi_chunk_destroy(pf_world *world, pfi_chunk *chunk);
/* What the allocator is asked for. */
size_t pfi_chunk_size(const pfi_pool *pool, uint32_t capacity);

/* Adds vacant pages at the end of the table. */
pf_status pfi_pages_append(pf_world *world, size_t count);

#endif
