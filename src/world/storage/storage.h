/* Finding the pool for a structure, and taking and giving up its slots. */
#ifndef PFI_POOL_H
#define PFI_POOL_H

#include "world/storage/records.h"

/* Both make the pool if need be. It lasts until the next pfi_pools_tidy unless it is pinned or has
 * a live slot. With a blueprint, the shape must be that blueprint's. */
pfi_pool *pfi_pool_of_blueprint(pf_world *world, pf_blueprint *blueprint);
pfi_pool *pfi_pool_of_structure(pf_world *world, const pfi_structure *shape,
                                pf_blueprint *blueprint);

/* For a pool that shares no string with its blueprint: gives it another of the same shape, or
 * none. */
void pfi_pool_relink(pf_world *world, pfi_pool *pool, pf_blueprint *blueprint);

/* Frees the empty pools, once there are enough pools for that to be worth a look. */
void pfi_pools_tidy(pf_world *world);
/* Ends the quarantine, and frees the empty pools and, if asked, the empty chunks of the others. */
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

/* As pfi_pool_reserve, and with room for those of the pool's slots that the quarantine may hold.
 */
pf_status pfi_pool_reserve_lasting(pf_world *world, pfi_pool *pool, size_t count);

/* Whether slots can be taken from the pool's first open chunk without pfi_pool_catch_up. */
PFI_INLINE bool pfi_pool_is_current(const pf_world *world, const pfi_pool *pool) {
    return PFI_LIKELY(pool->open->era == pfi_world_era(world));
}

/* Dates the slots that this chunk has, so that queries can tell later ones from them. */
void pfi_pool_catch_up(pf_world *world, pfi_pool *pool);

/* Makes `count` free slots of the pool's first open chunk live. Their bytes are not yet valid. */
PFI_INLINE void pfi_pool_take_current(pf_world *world, pfi_pool *pool, uint64_t slots,
                                      uint32_t count) {
    pfi_chunk *chunk = pool->open;
    chunk->live |= slots;
    chunk->free ^= slots;
    if (!chunk->free)
        pool->open = chunk->next_open;
    pool->free_slots -= count;
    world->count += (size_t)count * chunk->node_count;
}

PFI_INLINE void pfi_pool_take(pf_world *world, pfi_pool *pool, uint64_t slots, uint32_t count) {
    if (!pfi_pool_is_current(world, pool))
        pfi_pool_catch_up(world, pool);
    pfi_pool_take_current(world, pool, slots, count);
}

/* Takes one reserved slot, and gives its root. */
PFI_INLINE pf_object pfi_pool_take_one_current(pf_world *world, pfi_pool *pool, uint8_t **data) {
    const pfi_chunk *chunk = pool->open;
    uint32_t slot = pfi_lowest_bit(chunk->free);
    pf_object root = pfi_slot_root(chunk, slot);
    *data = pfi_slot_data(chunk, slot);
    pfi_pool_take_current(world, pool, chunk->free & (0 - chunk->free), 1);
    return root;
}

PFI_INLINE pf_object pfi_pool_take_one(pf_world *world, pfi_pool *pool, uint8_t **data) {
    if (!pfi_pool_is_current(world, pool))
        pfi_pool_catch_up(world, pool);
    return pfi_pool_take_one_current(world, pool, data);
}

/* For a slot whose objects are all gone, and own nothing. Once the world has been queried, the
 * slot passes through the quarantine, and so does the memory of a large added component. */
void pfi_slot_give_up(pf_world *world, pfi_chunk *chunk, uint32_t slot);
void pfi_large_cell_release(pf_world *world, void *cell, uint32_t size);

#endif
