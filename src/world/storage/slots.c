/* Dating the slots that are taken, and giving up slots by way of the quarantine. */
#include "world/storage/storage.h"

static void catch_up(pf_world *world, pfi_chunk *chunk) {
    uint64_t era = pfi_world_era(world);
    era += era & 1;
    atomic_store_explicit(&world->era, era, memory_order_relaxed);
    chunk->older_era = chunk->era;
    for (uint64_t slots = chunk->live & ~chunk->older; slots; slots &= slots - 1)
        chunk->eras[pfi_lowest_bit(slots)] = chunk->older_era;
    chunk->older = chunk->live;
    chunk->era = era;
}

void pfi_pool_catch_up(pf_world *world, pfi_pool *pool) {
    catch_up(world, pool->open);
}

void pfi_slots_renew(pf_world *world, pfi_chunk *chunk, uint64_t slots) {
    if (chunk->era != pfi_world_era(world))
        catch_up(world, chunk);
    chunk->older &= ~slots;
}

uint64_t pfi_older_slots(const pfi_chunk *chunk, uint64_t era) {
    uint64_t before = chunk->live & chunk->older;
    for (uint64_t slots = chunk->older_era < era ? 0 : before; slots; slots &= slots - 1)
        if (chunk->eras[pfi_lowest_bit(slots)] > era)
            before ^= pfi_bit(pfi_lowest_bit(slots));
    return before;
}

static void release_oldest(pf_world *world) {
    pfi_quarantine *quarantine = &world->quarantine;
    const pfi_quarantined *oldest = pfi_quarantine_entry(world, quarantine->first++);
    quarantine->count -= oldest->count;
    quarantine->bytes -= (size_t)oldest->count * oldest->nominal_size;
    if (!oldest->slots) {
        pfi_release(world->allocator, oldest->memory);
        return;
    }
    pfi_chunk *chunk = oldest->memory;
    chunk->resting ^= oldest->slots;
    pfi_slots_recycle(chunk, oldest->slots, oldest->count);
}

/* Whether enough has followed the last slot of the oldest entry. */
static bool oldest_has_rested(pf_world *world) {
    const pfi_quarantine *quarantine = &world->quarantine;
    const pfi_quarantined *oldest = pfi_quarantine_entry(world, quarantine->first);
    return quarantine->count - oldest->count >= PFI_QUARANTINE_ENTRIES ||
           quarantine->bytes - (size_t)(oldest->count - 1) * oldest->nominal_size >
               PFI_QUARANTINE_BYTES;
}

void pfi_quarantine_add(pf_world *world, pfi_quarantined newest) {
    pfi_quarantine *quarantine = &world->quarantine;
    if (quarantine->end - quarantine->first == PFI_QUARANTINE_ENTRIES)
        release_oldest(world);
    *pfi_quarantine_entry(world, quarantine->end++) = newest;
    quarantine->count += newest.count;
    quarantine->bytes += (size_t)newest.count * newest.nominal_size;
    while (quarantine->first != quarantine->end && oldest_has_rested(world))
        release_oldest(world);
}

void pfi_quarantine_end(pf_world *world) {
    while (world->quarantine.first != world->quarantine.end)
        release_oldest(world);
}

void pfi_large_cell_release(pf_world *world, const pfi_column *column, uint32_t index) {
    void *cell = pfi_column_packed(column) ? NULL : *pfi_column_pointer(column, index);
    if (pfi_world_is_queried(world))
        pfi_quarantine_add(world,
                           (pfi_quarantined){cell, 0, 1, column->nominal_size, column->size});
    else
        pfi_release(world->allocator, cell);
}

static void clear_edits(pf_world *world, pfi_chunk *chunk, uint32_t slot) {
    uint64_t kept = chunk->shift ? ~pfi_bit(slot) : 0;
    pfi_page *page = pfi_page_of(world, chunk->first);
    for (uint32_t i = 0; i < pfi_layout_page_count(chunk->layout); i++, page++) {
        page->dead &= kept | ~chunk->described[i].lanes;
        page->hidden &= kept;
        page->flipped_active &= kept;
        page->touched_active &= kept;
        page->flipped_dormant &= kept;
    }
    chunk->dead_counts[slot] = 0;
    chunk->edited &= ~pfi_bit(slot);
}

void pfi_slot_give_up(pf_world *world, pfi_chunk *chunk, uint32_t slot) {
    uint64_t bit = pfi_bit(slot);
    chunk->grouped &= ~bit;
    chunk->unborn &= ~bit;
    chunk->cloned &= ~bit;
    if ((chunk->edited & bit) || world->spawnings)
        clear_edits(world, chunk, slot);
    if (PFI_LIKELY(++chunk->generations[slot] != PFI_RETIRED)) {
        pfi_slots_give_up(world, chunk, bit, 1);
        return;
    }
    chunk->live &= ~bit;
    chunk->older &= ~bit;
    world->edits++;
}
