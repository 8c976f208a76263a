/* A pool's chunks, each with a range of object indexes. */
#include "world/storage/storage.h"

#define FIRST_CHUNK_BYTES 4096U
#define MOST_CHUNK_BYTES (256U << 10)
#define PROBED_BYTES ((uint64_t)256 << 20)
#define CACHE_LINE 64U
#define SLOT_NOTE_BYTES (sizeof(uint64_t) + sizeof(uint32_t)) /* an era and a dead count */
#define MOST_PAGES ((size_t)1 << (32 - PFI_LANE_BITS))

/* Ranges are powers of two that never split or merge, so one generation speaks for each. */
static uint32_t range_order(const pfi_layout *layout) {
    uint32_t order = 0;
    while ((uint32_t)1 << order < pfi_layout_page_count(layout))
        order++;
    return order;
}

pf_status pfi_pages_reach(pf_world *world, size_t count) {
    if (count > world->page_capacity)
        PFI_TRY(pfi_array_grow(world->allocator, &world->pages, &world->page_capacity,
                               world->page_count, count - world->page_count,
                               sizeof *world->pages));
    while (world->page_count < count)
        world->pages[world->page_count++] = (pfi_page){.chunk = &world->vacant};
    return PF_OK;
}

/* Gives the range's first page, or 0. */
static uint32_t claim_range(pf_world *world, uint32_t order) {
    uint32_t first = world->free_ranges[order];
    if (first) {
        world->free_ranges[order] = world->pages[first].next_free;
        return first;
    }
    first = (uint32_t)world->pages_used;
    /* The last page stays unused, so that the index after any object fits 32 bits. */
    if ((size_t)1 << order >= MOST_PAGES - first) {
        (void)PFI_FAIL(PF_ERROR_LIMIT, "the world has run out of object indexes");
        return 0;
    }
    if (pfi_pages_reach(world, first + ((size_t)1 << order)) != PF_OK)
        return 0;
    world->pages_used += (size_t)1 << order;
    world->pages[first].generation = world->mark;
    return first;
}

static size_t block_size(uint32_t stride, uint32_t capacity) {
    return CACHE_LINE + pfi_align(sizeof(pfi_chunk), CACHE_LINE) + (size_t)stride * capacity;
}

size_t pfi_chunk_size(const pfi_chunk *chunk) {
    return block_size(chunk->stride, chunk->capacity) + chunk->capacity * SLOT_NOTE_BYTES +
           (chunk->matrices ? pfi_matrices_size(chunk) : 0);
}

static pfi_chunk *allocate_chunk(pf_world *world, const pfi_layout *layout, uint32_t stride,
                                 uint32_t capacity) {
    void *block = pfi_allocate(world->allocator, block_size(stride, capacity));
    if (!block)
        return NULL;
    pfi_chunk *chunk = pfi_align_pointer(block, CACHE_LINE);
    *chunk = (pfi_chunk){
        .data = (uint8_t *)chunk + pfi_align(sizeof *chunk, CACHE_LINE),
        .described = layout->pages,
        .layout = layout,
        .stride = stride,
        .node_count = layout->node_count,
        .shift = (uint8_t)layout->shift,
        .slot_mask = (uint8_t)((1U << layout->shift) - 1),
        .capacity = (uint8_t)capacity,
        .block = block,
    };
    return chunk;
}

/* A second step, so that the chunks of a batch lie close together: a spawn streams through them,
 * and these would slow it down by an eighth if they lay in between. */
static bool add_notes(pf_world *world, pfi_chunk *chunk) {
    chunk->eras = pfi_allocate_zeroed(world->allocator, chunk->capacity, SLOT_NOTE_BYTES);
    chunk->dead_counts = chunk->eras ? (uint32_t *)(chunk->eras + chunk->capacity) : NULL;
    return chunk->eras != NULL;
}

void pfi_chunk_free(pf_world *world, pfi_chunk *chunk) {
    if (!chunk)
        return;
    pfi_release(world->allocator, chunk->matrix_block);
    pfi_release(world->allocator, chunk->eras);
    pfi_release(world->allocator, chunk->block);
}

pfi_chunk *pfi_chunk_create_like(pf_world *world, const pfi_chunk *model) {
    pfi_chunk *chunk = allocate_chunk(world, model->layout, model->stride, model->capacity);
    if (!chunk || !add_notes(world, chunk)) {
        pfi_chunk_free(world, chunk);
        return NULL;
    }
    chunk->first = model->first;
    return chunk;
}

/* With every slot free, and in none of the pool's lists. */
static pfi_chunk *create_chunk(pf_world *world, pfi_pool *pool, uint32_t capacity) {
    const pfi_layout *layout = pool->layout;
    pfi_chunk *chunk = allocate_chunk(world, layout, pool->stride, capacity);
    uint32_t page = chunk ? claim_range(world, range_order(layout)) : 0;
    if (!page) {
        pfi_chunk_free(world, chunk);
        return NULL;
    }
    chunk->free = pfi_low_bits(capacity);
    chunk->first = page << PFI_LANE_BITS;
    chunk->pool = pool;
    for (uint32_t slot = 0; slot < PFI_LANES; slot++)
        chunk->generations[slot] = world->pages[page].generation;
    for (uint32_t i = 0; i < pfi_layout_page_count(layout); i++)
        world->pages[page + i] =
            (pfi_page){chunk, world->pages[page + i].overlay, .dead = ~layout->pages[i].lanes};
    return chunk;
}

/* It has no live slot. Its range remembers the highest generation. */
static void destroy_chunk(pf_world *world, pfi_chunk *chunk) {
    pfi_page *pages = pfi_page_of(world, chunk->first);
    for (uint32_t i = 0; i < pfi_layout_page_count(chunk->layout); i++) {
        pfi_overlay_free(world, &pages[i]);
        pages[i] = (pfi_page){.chunk = &world->vacant};
    }
    world->edits++;
    for (uint32_t slot = 0; slot < chunk->capacity; slot++)
        if (chunk->generations[slot] > pages->generation)
            pages->generation = chunk->generations[slot];
    if (pages->generation != PFI_RETIRED) {
        uint32_t *free_ranges = &world->free_ranges[range_order(chunk->layout)];
        pages->next_free = *free_ranges;
        *free_ranges = chunk->first >> PFI_LANE_BITS;
    }
    pfi_chunk_free(world, chunk);
}

void pfi_pool_shrink(pf_world *world, pfi_pool *pool) {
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
        destroy_chunk(world, chunk);
    }
}

/* For slots of `size` bytes from `start` on. */
static void return_free_slots(const pfi_chunk *chunk, void *start, size_t size) {
    for (uint64_t slots = chunk->free; slots;) {
        uint32_t first = pfi_lowest_bit(slots), count = pfi_run_length(slots, first);
        pfi_return_pages((uint8_t *)start + first * size, count * size);
        slots &= ~(pfi_low_bits(count) << first);
    }
}

void pfi_pool_trim(pfi_pool *pool) {
    pfi_chunk *by_room[PFI_LANES + 1] = {0};
    for (pfi_chunk *chunk = pool->open, *next; chunk; chunk = next) {
        next = chunk->next_open;
        chunk->next_open = by_room[pfi_bit_count(chunk->free)];
        by_room[pfi_bit_count(chunk->free)] = chunk;
        return_free_slots(chunk, chunk->data, chunk->stride);
        if (chunk->matrices) {
            return_free_slots(chunk, chunk->matrices, chunk->node_count * sizeof(pf_matrix));
            return_free_slots(chunk, pfi_matrix_sources(chunk),
                              chunk->node_count * sizeof(pf_transform));
        }
    }
    pool->open = NULL;
    for (size_t room = PFI_LANES; room; room--) {
        for (pfi_chunk *chunk = by_room[room], *next; chunk; chunk = next) {
            next = chunk->next_open;
            chunk->next_open = pool->open;
            pool->open = chunk;
        }
    }
}

pf_status pfi_fail_too_many(const pf_world *world, const pfi_pool *pool, size_t count) {
    return PFI_FAIL(
        PF_ERROR_LIMIT,
        "a count of %zu, with %u objects each, would pass the world's limit of %zu objects", count,
        pool->layout->node_count, world->max_objects);
}

/* A pool's first chunk is small, and each later one at least doubles it, up to the largest. */
static uint32_t next_capacity(const pfi_pool *pool, size_t wanted) {
    size_t most = pool->layout->shift ? MOST_CHUNK_BYTES / pool->nominal_size : 1;
    size_t capacity = FIRST_CHUNK_BYTES / pool->nominal_size;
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
        (uint64_t)(count / capacity) * (block_size(pool->stride, capacity) +
                                        pfi_layout_page_count(pool->layout) * sizeof(pfi_page));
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
        *end = create_chunk(world, pool, next_capacity(pool, count));
        if (!*end)
            break;
        slots += (*end)->capacity;
        end = &(*end)->next_open;
    }
    bool whole = slots >= count;
    for (pfi_chunk *chunk = added; whole && chunk; chunk = chunk->next_open)
        whole = add_notes(world, chunk) &&
                pfi_holders_add_layout(world, chunk->layout, chunk->first / PFI_LANES) == PF_OK;
    if (!whole) {
        for (pfi_chunk *next; added; added = next) {
            next = added->next_open;
            destroy_chunk(world, added);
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
    size_t margin = PFI_QUARANTINE_BYTES / pool->nominal_size;
    margin = margin < PFI_QUARANTINE_ENTRIES ? margin : PFI_QUARANTINE_ENTRIES;
    /* Its oldest and its newest entry may each have a whole chunk. */
    size_t wanted = count + margin + (size_t)2 * (next_capacity(pool, PFI_LANES) - 1);
    return count && wanted > pool->free_slots
               ? pfi_pool_grow(world, pool, wanted - pool->free_slots)
               : PF_OK;
}
