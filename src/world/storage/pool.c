/* Finding the pool for a structure, and taking and giving up its slots. */
#include "world/storage/storage.h"

#include "world/storage/chunk.h"
#include "world/objects/objects.h"

#define FIRST_CHUNK_BYTES 2048U
#define MOST_CHUNK_BYTES (256U << 10)
#define PROBED_BYTES ((uint64_t)256 << 20)
#define SPARE_POOLS 16U

typedef struct pool_key {
    const pfi_structure *shape; /* null to match by blueprint alone */
    const pf_blueprint *blueprint;
} pool_key;

static bool pool_matches(const void *item, const void *wanted) {
    const pfi_pool *pool = item;
    const pool_key *key = wanted;
    /* One that was relinked may have no room for its new blueprint's containers. */
    return pool->blueprint == key->blueprint &&
           (!key->blueprint || pool->stride == key->blueprint->stride) &&
           (!key->shape || pfi_layout_has_structure(pool->layout, key->shape));
}

static uint64_t pool_hash(uint64_t shape_hash, const pf_blueprint *blueprint) {
    return shape_hash ^ pfi_hash_word((uintptr_t)blueprint);
}

static pfi_pool *create_pool(pf_world *world, pfi_layout *layout, pf_blueprint *blueprint) {
    for (size_t i = 0; i < layout->types.count; i++)
        if (pfi_world_hold(world, layout->types.items[i]) != PF_OK)
            return NULL;
    pfi_pool *pool = pfi_allocate(world->allocator, sizeof *pool);
    if (!pool || pfi_table_insert(world->allocator, &world->pool_table,
                                  pool_hash(layout->hash, blueprint), pool) != PF_OK) {
        pfi_release(world->allocator, pool);
        return NULL;
    }
    *pool = (pfi_pool){
        .layout = pfi_layout_retain(layout),
        .blueprint = blueprint ? pfi_blueprint_retain(blueprint) : NULL,
        .stride = blueprint ? blueprint->stride : layout->size,
        .hooks = pfi_hooks_of_layout(world, layout),
        .next = world->pools,
    };
    world->pools = pool;
    return pool;
}

pfi_pool *pfi_pool_of_blueprint(pf_world *world, pf_blueprint *blueprint) {
    pfi_pool *pool =
        pfi_table_find(&world->pool_table, pool_hash(blueprint->layout->hash, blueprint),
                       pool_matches, &(pool_key){NULL, blueprint});
    return pool ? pool : create_pool(world, blueprint->layout, blueprint);
}

pfi_pool *pfi_pool_of_structure(pf_world *world, const pfi_structure *shape,
                                pf_blueprint *blueprint) {
    pfi_pool *pool =
        pfi_table_find(&world->pool_table, pool_hash(pfi_structure_hash(shape), blueprint),
                       pool_matches, &(pool_key){shape, blueprint});
    if (pool)
        return pool;
    if (blueprint) {
        if (pfi_layout_has_structure(blueprint->layout, shape))
            return create_pool(world, blueprint->layout, blueprint);
        (void)PFI_FAIL(PF_ERROR_FORMAT, "the hierarchy does not have its prefab's structure");
        return NULL;
    }
    pfi_layout *layout = pfi_layout_create(shape, world->schema);
    pool = layout ? create_pool(world, layout, NULL) : NULL;
    pfi_layout_release(layout);
    return pool;
}

void pfi_pool_relink(pf_world *world, pfi_pool *pool, pf_blueprint *blueprint) {
    pfi_table_remove(&world->pool_table, pool_hash(pool->layout->hash, pool->blueprint), pool);
    pf_blueprint_close(pool->blueprint);
    pool->blueprint = blueprint ? pfi_blueprint_retain(blueprint) : NULL;
    /* It takes the room that it has just left, so this cannot fail. */
    (void)pfi_table_insert(world->allocator, &world->pool_table,
                           pool_hash(pool->layout->hash, blueprint), pool);
}

static bool pool_empty(const pfi_pool *pool) {
    for (const pfi_chunk *chunk = pool->chunks; chunk; chunk = chunk->next)
        if (chunk->live || chunk->resting)
            return false;
    return true;
}

static void free_empty_chunks(pf_world *world, pfi_pool *pool) {
    for (pfi_chunk **link = &pool->open; *link;) {
        if ((*link)->live)
            link = &(*link)->next_open;
        else
            *link = (*link)->next_open;
    }
    for (pfi_chunk **link = &pool->chunks; *link;) {
        pfi_chunk *chunk = *link;
        if (chunk->live) {
            link = &chunk->next;
            continue;
        }
        *link = chunk->next;
        pool->capacity -= chunk->capacity;
        pool->free_slots -= pfi_bit_count(chunk->free);
        pfi_chunk_destroy(world, chunk);
    }
}

static void sweep(pf_world *world, bool chunks_too) {
    for (pfi_pool **link = &world->pools; *link;) {
        pfi_pool *pool = *link;
        bool unused = !pool->pins && pool_empty(pool);
        if (unused || chunks_too)
            free_empty_chunks(world, pool);
        if (!unused) {
            link = &pool->next;
            continue;
        }
        *link = pool->next;
        if (pool == world->bare)
            world->bare = NULL;
        pfi_table_remove(&world->pool_table, pool_hash(pool->layout->hash, pool->blueprint), pool);
        pfi_layout_release(pool->layout);
        pf_blueprint_close(pool->blueprint);
        pfi_release(world->allocator, pool);
    }
    world->sweep_at = world->pool_table.count + world->pool_table.count / 2;
}

void pfi_pools_tidy(pf_world *world) {
    if (world->pool_table.count >= world->sweep_at + SPARE_POOLS)
        sweep(world, false);
}

pf_status pfi_fail_too_many(const pf_world *world, const pfi_pool *pool, size_t count) {
    return PFI_FAIL(
        PF_ERROR_LIMIT,
        "a count of %zu, with %u objects each, would pass the world's limit of %zu objects", count,
        pool->layout->node_count, world->max_objects);
}

/* A pool's first chunk is small, and each later one at least doubles it, up to the largest. */
static uint32_t next_capacity(const pfi_pool *pool, size_t wanted) {
    size_t stride = pool->stride ? pool->stride : 1;
    size_t most = pool->layout->shift ? MOST_CHUNK_BYTES / stride : 1;
    size_t capacity = FIRST_CHUNK_BYTES / stride;
    capacity = capacity > wanted ? capacity : wanted;
    capacity = capacity > pool->capacity ? capacity : pool->capacity;
    capacity = capacity < most ? capacity : most;
    return capacity > PFI_LANES ? PFI_LANES : capacity ? (uint32_t)capacity : 1;
}

/* A system that overcommits grants any number of small blocks, and kills the process when they
 * are written. It does refuse one block that cannot fit, so a huge batch first asks for that. */
static pf_status probe_memory(pf_world *world, const pfi_pool *pool, size_t count) {
    uint32_t capacity = next_capacity(pool, count);
    uint64_t size =
        (uint64_t)(count / capacity) *
        (pfi_chunk_size(pool, capacity) + pfi_layout_page_count(pool->layout) * sizeof(pfi_page));
    if (size < PROBED_BYTES)
        return PF_OK;
    void *block = size == (size_t)size ? pfi_allocate(world->allocator, (size_t)size) : NULL;
    if (!block)
        return PFI_FAIL(PF_ERROR_MEMORY, "out of memory: a count of %zu needs %llu MiB",
                        count + pool->free_slots, (unsigned long long)(size >> 20));
    pfi_release(world->allocator, block);
    return PF_OK;
}

pf_status pfi_pool_grow(pf_world *world, pfi_pool *pool, size_t count) {
    PFI_TRY(probe_memory(world, pool, count));
    pfi_chunk *added = NULL, **end = &added;
    size_t slots = 0;
    while (slots < count) {
        *end = pfi_chunk_create(world, pool, next_capacity(pool, count));
        if (!*end)
            break;
        slots += (*end)->capacity;
        end = &(*end)->next_open;
    }
    bool whole = slots >= count;
    for (pfi_chunk *chunk = added; whole && chunk; chunk = chunk->next_open)
        whole = pfi_chunk_add_eras(world, chunk) == PF_OK;
    if (!whole) {
        for (pfi_chunk *next; added; added = next) {
            next = added->next_open;
            pfi_chunk_destroy(world, added);
        }
        return pfi_failure();
    }
    for (end = &pool->open; *end;)
        end = &(*end)->next_open;
    for (*end = added; added; added = added->next_open) {
        added->next = pool->chunks;
        pool->chunks = added;
    }
    pool->capacity += slots;
    pool->free_slots += slots;
    return PF_OK;
}

pf_status pfi_pool_reserve_lasting(pf_world *world, pfi_pool *pool, size_t count) {
    PFI_TRY(pfi_pool_reserve(world, pool, count));
    size_t margin = PFI_QUARANTINE_BYTES / (pool->stride ? pool->stride : 1);
    size_t wanted = count + (margin < PFI_QUARANTINE_ENTRIES ? margin : PFI_QUARANTINE_ENTRIES);
    return count && wanted > pool->free_slots
               ? pfi_pool_grow(world, pool, wanted - pool->free_slots)
               : PF_OK;
}

void pfi_pool_catch_up(pf_world *world, pfi_pool *pool) {
    pfi_chunk *chunk = pool->open;
    uint64_t era = pfi_world_era(world);
    era += era & 1;
    atomic_store_explicit(&world->era, era, memory_order_relaxed);
    chunk->older_era = chunk->era;
    for (uint64_t slots = chunk->live & ~chunk->older; slots; slots &= slots - 1)
        chunk->eras[pfi_lowest_bit(slots)] = chunk->older_era;
    chunk->older = chunk->live;
    chunk->era = era;
}

static void clear_edits(pf_world *world, pfi_chunk *chunk, uint32_t slot) {
    uint64_t kept = chunk->shift ? ~pfi_bit(slot) : 0;
    pfi_page *page = pfi_page_of(world, chunk->first);
    for (const pfi_page *end = page + pfi_layout_page_count(chunk->layout); page < end; page++) {
        page->dead &= kept;
        page->flipped_active &= kept;
        page->touched_active &= kept;
        page->flipped_dormant &= kept;
    }
    chunk->dead_counts[slot] = 0;
    chunk->edited &= ~pfi_bit(slot);
}

PFI_INLINE void recycle(pfi_chunk *chunk, uint32_t slot) {
    /* A slot that has used up its generations is retired. */
    if (PFI_UNLIKELY(++chunk->generations[slot] == UINT32_MAX))
        return;
    if (!chunk->free) {
        chunk->next_open = chunk->pool->open;
        chunk->pool->open = chunk;
    }
    chunk->free |= pfi_bit(slot);
    chunk->pool->free_slots++;
}

PFI_INLINE void release(pf_world *world, pfi_remains remains) {
    if (PFI_UNLIKELY(remains.slot == PFI_LANES)) {
        pfi_release(world->allocator, remains.memory);
        return;
    }
    pfi_chunk *chunk = remains.memory;
    chunk->resting ^= pfi_bit(remains.slot);
    recycle(chunk, remains.slot);
}

/* Releases the oldest entries, until the rest take less than `bytes`. */
static PFI_NOINLINE void shrink_quarantine(pf_world *world, size_t bytes) {
    pfi_quarantine *quarantine = &world->quarantine;
    while (quarantine->first != quarantine->end && quarantine->bytes >= bytes) {
        pfi_remains oldest = quarantine->entries[quarantine->first++ % PFI_QUARANTINE_ENTRIES];
        quarantine->bytes -= oldest.size;
        release(world, oldest);
    }
}

PFI_INLINE void confine(pf_world *world, pfi_remains remains) {
    pfi_quarantine *quarantine = &world->quarantine;
    pfi_remains *entry = &quarantine->entries[quarantine->end % PFI_QUARANTINE_ENTRIES];
    pfi_remains oldest = *entry;
    bool full = quarantine->end++ - quarantine->first == PFI_QUARANTINE_ENTRIES;
    *entry = remains;
    quarantine->bytes += remains.size;
    if (PFI_LIKELY(full)) {
        quarantine->first++;
        quarantine->bytes -= oldest.size;
        release(world, oldest);
    }
    if (PFI_UNLIKELY(quarantine->bytes > PFI_QUARANTINE_BYTES))
        shrink_quarantine(world, PFI_QUARANTINE_BYTES + 1);
}

void pfi_large_cell_release(pf_world *world, void *cell, uint32_t size) {
    if (pfi_world_era(world))
        confine(world, (pfi_remains){cell, PFI_LANES, size});
    else
        pfi_release(world->allocator, cell);
}

void pfi_slot_give_up(pf_world *world, pfi_chunk *chunk, uint32_t slot) {
    uint64_t bit = pfi_bit(slot);
    chunk->live &= ~bit;
    chunk->grouped &= ~bit;
    chunk->unborn &= ~bit;
    chunk->cloned &= ~bit;
    if (chunk->edited & bit)
        clear_edits(world, chunk, slot);
    if (!pfi_world_era(world)) {
        recycle(chunk, slot);
        return;
    }
    chunk->older &= ~bit;
    chunk->resting |= bit;
    confine(world, (pfi_remains){chunk, slot, chunk->stride});
}

void pfi_pools_sweep(pf_world *world, bool chunks_too) {
    shrink_quarantine(world, 0);
    sweep(world, chunks_too);
}
