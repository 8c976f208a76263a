/* A world's storage: its view of the store's types, the checks that every call starts with, and
 * its pools and overlays. records.h has the structs, and node.h reads an object from them. */
#ifndef PFI_STORAGE_H
#define PFI_STORAGE_H

#include "world/storage/node.h"

/* The store's current schema, unless that lays out differently a type that the world holds: then
 * the world's own, which it keeps until it is migrated. The caller releases it. */
pfi_schema *pfi_world_newest_schema(const pf_world *world, bool *behind);
/* Whether the schema can read and write all that the world holds. */
bool pfi_world_fits(const pf_world *world, const pfi_schema *schema);
/* Takes the newest schema, and tells whether that can read and write the blueprint's values. */
bool pfi_world_admits(pf_world *world, const pf_blueprint *blueprint);
/* The schema has every type that the world holds. */
void pfi_world_set_schema(pf_world *world, pfi_schema *schema);
void pfi_world_take_schema(pf_world *world);
/* For a call that takes a world's values into the store. */
pf_status pfi_world_check_migrated(pf_world *world);

PFI_INLINE bool pfi_world_is_current(const pf_world *world) {
    return world->epoch == atomic_load_explicit(&world->registry->epoch, memory_order_relaxed);
}

/* Takes the newest schema, unless a frozen callback is running. So a call that may run
 * one does this first. */
PFI_INLINE void pfi_world_sync(pf_world *world) {
    if (PFI_UNLIKELY(!pfi_world_is_current(world)) && !world->frozen)
        pfi_world_take_schema(world);
}

/* Keeps the type's memory layout until the world is migrated. PF_ERROR_BUSY if a load on another
 * thread has just changed it. */
pf_status pfi_world_hold(pf_world *world, const pfi_type *type);
/* The world's heap. Its schema is first brought up to the store's, unless a hook is running;
 * types outlive a schema, but defaults do not. */
pfi_heap *pfi_world_heap(pf_world *world);

PFI_INLINE const pf_log *pfi_world_log(const pf_world *world) {
    return &world->registry->log;
}

/* Fails, naming the cause, for a null world and for an object that is not alive. */
pf_status pfi_world_check(const pf_world *world, pf_object object);

/* The chunk of a live object where no hook limits its editing; or null, and no error. */
PFI_INLINE pfi_chunk *pfi_editable_chunk(const pf_world *world, pf_object object) {
    return PFI_LIKELY(world && !world->frozen && !world->endings) ? pfi_live_chunk(world, object)
                                                                  : NULL;
}

PFI_INLINE pf_status pfi_world_check_given(const pf_world *world) {
    return PFI_LIKELY(world) ? PF_OK : PFI_FAIL_NULL("the world");
}

/* For a call that writes to the world or allocates, and that a frozen callback may still make. */
PFI_INLINE pf_status pfi_world_check_exclusive(const pf_world *world) {
    PFI_TRY(pfi_world_check_given(world));
    if (PFI_UNLIKELY(world->parallel))
        return PFI_FAIL(PF_ERROR_BUSY, "this cannot be done during a parallel query; "
                                       "record it with one of the pf_defer calls");
    return PF_OK;
}

/* For a call that sets a value and then runs changed hooks. */
PFI_INLINE pf_status pfi_world_check_unsealed(const pf_world *world) {
    PFI_TRY(pfi_world_check_exclusive(world));
    if (PFI_UNLIKELY(world->sealed))
        return PFI_FAIL(PF_ERROR_LIMIT, "hooks have caused each other to a depth of %d",
                        PFI_MAX_HOOK_DEPTH);
    return PF_OK;
}

/* Fails for a null world, and where the structure may not change. */
PFI_INLINE pf_status pfi_world_check_thawed(const pf_world *world) {
    PFI_TRY(pfi_world_check_given(world));
    if (PFI_LIKELY(!world->frozen))
        return PF_OK;
    PFI_TRY(pfi_world_check_unsealed(world));
    return PFI_FAIL(PF_ERROR_BUSY, "this hook or callback may not change the world's structure");
}

/* Whether the object lies in a subtree whose destroy hooks are running. */
bool pfi_is_dying(const pf_world *world, uint32_t index);

/* For a live object that is to get a child or a component, or to change in structure otherwise. */
PFI_INLINE pf_status pfi_world_check_lasting(const pf_world *world, uint32_t index) {
    if (PFI_UNLIKELY(world->endings) && pfi_is_dying(world, index))
        return PFI_FAIL(PF_ERROR_BUSY,
                        "a hook cannot change the structure of what is being destroyed");
    return PF_OK;
}

/* Those two, and pfi_world_check. */
PFI_INLINE pf_status pfi_world_check_editable(const pf_world *world, pf_object object) {
    if (PFI_LIKELY(pfi_editable_chunk(world, object)))
        return PF_OK;
    PFI_TRY(pfi_world_check_thawed(world));
    PFI_TRY(pfi_world_check(world, object));
    return pfi_world_check_lasting(world, pfi_index(object));
}

void pfi_tether_tie(pfi_tether *tether, pf_world *world);
/* One with no world is ignored. */
void pfi_tether_untie(pfi_tether *tether);

/* Fails inside any hook. */
pf_status pfi_world_check_idle(const pf_world *world);

/* Never null. The result lasts until hooks are next set. */
PFI_INLINE const pfi_listeners *pfi_hooks_of(const pf_world *world, pf_type type) {
    static const pfi_listeners none;
    return type < world->hooks.count ? &world->hooks.items[type] : &none;
}

uint32_t pfi_hooks_of_layout(const pf_world *world, const pfi_layout *layout);

/* Both make the pool if need be. It lasts until the next pfi_pools_tidy unless it is pinned or has
 * a live slot. With a blueprint, the structure must be that blueprint's. In a world that is
 * behind, the first may give a pool whose blueprint is a conversion of this one. */
pfi_pool *pfi_pool_of_blueprint(pf_world *world, pf_blueprint *blueprint);
pfi_pool *pfi_pool_of_structure(pf_world *world, const pfi_structure *structure,
                                pf_blueprint *blueprint);

/* For a pool that shares no string with its blueprint: gives it another of the same structure, or
 * none. */
void pfi_pool_relink(pf_world *world, pfi_pool *pool, pf_blueprint *blueprint);

/* Take and give up the pool's references to its layout and its blueprint. */
void pfi_pool_retain(pfi_pool *pool);
void pfi_pool_release(pfi_pool *pool);
/* Lets it be found, unless it is closed. The world's table has room. */
void pfi_pool_list(pf_world *world, pfi_pool *pool);

/* Frees the empty pools, once there are enough pools for that to be worth a look. */
void pfi_pools_tidy(pf_world *world);
/* Ends the quarantine, and frees the empty pools and, if asked, the empty chunks of the others. */
void pfi_pools_sweep(pf_world *world, bool chunks_too);

/* Frees its empty chunks. */
void pfi_pool_shrink(pf_world *world, pfi_pool *pool);
/* Lets the system take back the pages under its free slots, and puts its fullest chunks first in
 * line, so that the emptiest can run empty. */
void pfi_pool_trim(pfi_pool *pool);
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
/* Dates live slots as if they had just been taken. */
void pfi_slots_renew(pf_world *world, pfi_chunk *chunk, uint64_t slots);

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

/* The live slots that were taken before `era`, which is odd. */
uint64_t pfi_older_slots(const pfi_chunk *chunk, uint64_t era);

PFI_INLINE bool pfi_slot_is_older(const pfi_chunk *chunk, uint32_t slot, uint64_t era) {
    return (chunk->live & pfi_bit(slot)) &&
           (chunk->era < era || ((chunk->older & pfi_bit(slot)) && chunk->eras[slot] < era));
}

/* For a slot whose objects are all gone, and own nothing. Once the world has been queried, the
 * slot passes through the quarantine, and so does the memory of a large added component. */
void pfi_slot_give_up(pf_world *world, pfi_chunk *chunk, uint32_t slot);
void pfi_large_cell_release(pf_world *world, const pfi_column *column, uint32_t index);
void pfi_quarantine_add(pf_world *world, pfi_quarantined newest);
void pfi_quarantine_end(pf_world *world);

/* Gives up the memory of an added component, which owns nothing. */
PFI_INLINE void pfi_cell_release(pf_world *world, const pfi_column *column, uint32_t index) {
    if (column->nominal_size > PFI_MOST_PACKED_BYTES)
        pfi_large_cell_release(world, column, index);
}

/* At least 1, and no more than it takes to pass every limit. */
PFI_INLINE uint32_t pfi_nominal_bytes(uint64_t size) {
    return size > PFI_QUARANTINE_BYTES ? PFI_QUARANTINE_BYTES + 1 : size ? (uint32_t)size : 1;
}

PFI_INLINE pfi_quarantined *pfi_quarantine_entry(pf_world *world, uint32_t number) {
    return &world->quarantine.entries[number % PFI_QUARANTINE_ENTRIES];
}

PFI_INLINE void pfi_slots_recycle(pfi_chunk *chunk, uint64_t slots, uint32_t count) {
    if (!chunk->free) {
        chunk->next_open = chunk->pool->open;
        chunk->pool->open = chunk;
    }
    chunk->free |= slots;
    chunk->pool->free_slots += count;
}

/* The last step of pfi_slot_give_up, for `count` slots with no marks, in their next generation. */
PFI_INLINE void pfi_slots_give_up(pf_world *world, pfi_chunk *chunk, uint64_t slots,
                                  uint32_t count) {
    chunk->live ^= slots;
    chunk->older &= ~slots;
    world->edits++;
    if (!pfi_world_is_queried(world)) {
        pfi_slots_recycle(chunk, slots, count);
        return;
    }
    pfi_quarantined *newest = pfi_quarantine_entry(world, world->quarantine.end - 1);
    bool joins = chunk->resting && newest->memory == chunk;
    chunk->resting |= slots;
    if (!joins) {
        pfi_quarantine_add(world,
                           (pfi_quarantined){chunk, slots, count, chunk->pool->nominal_size, 0});
        return;
    }
    newest->slots |= slots;
    newest->count += count;
    world->quarantine.count += count;
    world->quarantine.bytes += (size_t)count * newest->nominal_size;
}

/* Among a world's holders, in the place of a type: every page of a chunk. */
#define PFI_ANY_OBJECT 0U

/* The position of the first word whose number is not lower. */
PFI_INLINE size_t pfi_page_set_search(const pfi_page_set *set, uint32_t number) {
    size_t low = 0, high = set->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (set->items[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Adding twice is harmless. Pages that have lost a type stay among its holders until a trim. */
pf_status pfi_holders_add(pf_world *world, pf_type type, uint32_t page);
/* The same for all that a chunk of this layout holds. */
pf_status pfi_holders_add_layout(pf_world *world, const pfi_layout *layout, uint32_t first_page);
void pfi_holders_trim(pf_world *world);
size_t pfi_holders_size(const pf_world *world);

PFI_INLINE pf_transform *pfi_matrix_sources(const pfi_chunk *chunk) {
    return (void *)(chunk->matrices + (size_t)chunk->capacity * chunk->node_count);
}

PFI_INLINE size_t pfi_matrices_size(const pfi_chunk *chunk) {
    return (size_t)chunk->capacity * chunk->node_count *
               (sizeof(pf_matrix) + sizeof(pf_transform)) +
           (chunk->node_count / PFI_LANES + 1) * sizeof(uint64_t);
}

/* What it has asked of the allocator. */
size_t pfi_chunk_size(const pfi_chunk *chunk);
/* With the same indexes and room, but no slot, and in no page and no pool. */
pfi_chunk *pfi_chunk_create_like(pf_world *world, const pfi_chunk *model);
/* Its memory alone. Null is ignored. */
void pfi_chunk_free(pf_world *world, pfi_chunk *chunk);

/* Adds vacant pages until the table has `count`. */
pf_status pfi_pages_reach(pf_world *world, size_t count);

/* The memory of a large added component, from the spares if they have it; and giving it to them.
 */
void *pfi_large_cell_take(pf_world *world, uint32_t size);
void pfi_large_cell_spare(pf_world *world, void *cell, uint32_t size);
void pfi_spares_free(pf_world *world);
size_t pfi_spares_size(const pf_world *world);

/* For a record that a restore may have made. */
PFI_INLINE void pfi_world_release(pf_world *world, void *record) {
    if ((uintptr_t)record - (uintptr_t)world->region.block >=
        world->region.size + (world->region.block ? PFI_MAX_ALIGNMENT : 0))
        pfi_release(world->allocator, record);
}

/* Each makes what is missing for this object's page. */
pf_status pfi_overlay_make_links(pf_world *world, uint32_t index);
pf_status pfi_overlay_make_extras(pf_world *world, uint32_t index);
pf_status pfi_overlay_make_owners(pf_world *world, uint32_t index);
pfi_column pfi_empty_column(const pfi_type *type);
/* The result lasts until the page gets another column. */
pfi_column *pfi_overlay_make_column(pf_world *world, uint32_t index, const pfi_type *type);
/* Frees the page's overlay, if it has one. No object needs it. */
void pfi_overlay_free(pf_world *world, pfi_page *page);
/* Frees the parts of a page's overlay that nothing uses. */
void pfi_overlay_trim(pf_world *world, pfi_page *page);
size_t pfi_overlay_size(const pfi_overlay *overlay);

PFI_INLINE pf_status pfi_reserve_links(pf_world *world, uint32_t index) {
    const pfi_overlay *overlay = pfi_overlay_of(world, index);
    return overlay && overlay->links ? PF_OK : pfi_overlay_make_links(world, index);
}

PFI_INLINE pf_status pfi_reserve_extra(pf_world *world, uint32_t index) {
    return pfi_extra_of(world, index) ? PF_OK : pfi_overlay_make_extras(world, index);
}

#endif
