/* Finding the pool for a structure, and taking and giving up its slots. */
#ifndef PFI_POOL_H
#define PFI_POOL_H

#include "world/world.h"

/* Both make the pool if need be. It lasts until the next pfi_pools_tidy unless it is pinned or has
 * a live slot. With a blueprint, the shape must be that blueprint's. */
pfi_pool *pfi_pool_of_blueprint(pf_world *world, pf_blueprint *blueprint);
pfi_pool *pfi_pool_of_shape(pf_world *world, const pfi_shape *shape, pf_blueprint *blueprint);

/* For a pool that shares no string with its blueprint: gives it another of the same shape, or
 * none. */
void pfi_pool_relink(pf_world *world, pfi_pool *pool, pf_blueprint *blueprint);

/* Frees the empty pools, once there are enough pools for that to be worth a look. */
void pfi_pools_tidy(pf_world *world);
/* Frees the empty pools and, if asked, the empty chunks of the others. Not during a query. */
void pfi_pools_sweep(pf_world *world, bool chunks_too);

pf_status pfi_pool_grow(pf_world *world, pfi_pool *pool, size_t count);
PFI_COLD pf_status pfi_fail_too_many(const pf_world *world, const pfi_pool *pool, size_t count);

/* After this, `count` slots can be taken. */
PFI_INLINE pf_status pfi_pool_reserve(pf_world *world, pfi_pool *pool, size_t count) {
    if (PFI_UNLIKELY(count > UINT32_MAX || (uint64_t)count * pool->layout->node_count >
                                               world->max_objects - world->count))
        return pfi_fail_too_many(world, pool, count);
    return pool->free_slots >= count ? PF_OK
                                     : pfi_pool_grow(world, pool, count - pool->free_slots);
}

/* Lists a chunk that is about to get a fresh or a dying slot. */
PFI_INLINE void pfi_chunk_unsettle(pf_world *world, pfi_chunk *chunk) {
    if (!(chunk->fresh | chunk->dying)) {
        chunk->next_unsettled = world->unsettled;
        world->unsettled = chunk;
    }
}

/* Makes `count` free slots of the pool's first open chunk live. Their bytes are not yet valid. */
PFI_INLINE void pfi_pool_take(pf_world *world, pfi_pool *pool, uint64_t slots, uint32_t count) {
    pfi_chunk *chunk = pool->open;
    chunk->live |= slots;
    chunk->free ^= slots;
    if (!chunk->free)
        pool->open = chunk->next_open;
    pool->free_slots -= count;
    world->count += (size_t)count * chunk->node_count;
    if (PFI_UNLIKELY(world->queries)) {
        pfi_chunk_unsettle(world, chunk);
        chunk->fresh |= slots;
    }
}

/* Takes one reserved slot, and gives its root. */
PFI_INLINE pf_object pfi_pool_take_one(pf_world *world, pfi_pool *pool, uint8_t **data) {
    const pfi_chunk *chunk = pool->open;
    uint32_t slot = pfi_lowest_bit(chunk->free);
    pf_object root = pfi_slot_root(chunk, slot);
    *data = pfi_slot_data(chunk, slot);
    pfi_pool_take(world, pool, chunk->free & (0 - chunk->free), 1);
    return root;
}

/* For a slot whose objects are all gone, and own nothing. */
void pfi_slot_give_up(pf_world *world, pfi_chunk *chunk, uint32_t slot);
/* When the outermost query ends: new objects become visible, and dying slots free. */
void pfi_slots_settle(pf_world *world);

#endif
