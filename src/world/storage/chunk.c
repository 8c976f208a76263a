/* Making and freeing chunks, each with a range of object indexes. */
#include "world/storage/chunk.h"

#include "world/storage/overlay.h"

#define CACHE_LINE 64U
#define MOST_PAGES ((size_t)1 << (32 - PFI_LANE_BITS))

/* Ranges are powers of two that never split or merge, so one generation speaks for each. */
static uint32_t range_order(const pfi_layout *layout) {
    uint32_t order = 0;
    while ((uint32_t)1 << order < pfi_layout_page_count(layout))
        order++;
    return order;
}

pf_status pfi_pages_append(pf_world *world, size_t count) {
    /* The last page stays unused, so that the index after any object fits 32 bits. */
    if (count >= MOST_PAGES - world->page_count)
        return PFI_FAIL(PF_ERROR_LIMIT, "the world has run out of object indexes");
    if (world->page_capacity - world->page_count < count)
        PFI_TRY(pfi_array_grow(world->allocator, &world->pages, &world->page_capacity,
                               world->page_count, count, sizeof *world->pages));
    for (size_t i = 0; i < count; i++)
        world->pages[world->page_count++] =
            (pfi_page){.chunk = &world->vacant, .generation = world->mark};
    return PF_OK;
}

/* Gives the range's first page, or 0. */
static uint32_t claim_range(pf_world *world, uint32_t order) {
    uint32_t first = world->free_ranges[order];
    if (first) {
        world->free_ranges[order] = world->pages[first].next_free;
        return first;
    }
    first = (uint32_t)world->page_count;
    return pfi_pages_append(world, (size_t)1 << order) == PF_OK ? first : 0;
}

static size_t block_size(const pfi_pool *pool, uint32_t capacity) {
    return CACHE_LINE + pfi_align(sizeof(pfi_chunk), CACHE_LINE) + (size_t)pool->stride * capacity;
}

size_t pfi_chunk_size(const pfi_pool *pool, uint32_t capacity) {
    return block_size(pool, capacity) + capacity * sizeof(uint64_t);
}

pf_status pfi_chunk_add_eras(pf_world *world, pfi_chunk *chunk) {
    chunk->eras = pfi_allocate(world->allocator, chunk->capacity * sizeof *chunk->eras);
    return chunk->eras ? PF_OK : PF_ERROR_MEMORY;
}

pfi_chunk *pfi_chunk_create(pf_world *world, pfi_pool *pool, uint32_t capacity) {
    const pfi_layout *layout = pool->layout;
    void *block = pfi_allocate(world->allocator, block_size(pool, capacity));
    uint32_t page = block ? claim_range(world, range_order(layout)) : 0;
    if (!page) {
        pfi_release(world->allocator, block);
        return NULL;
    }
    pfi_chunk *chunk = pfi_align_pointer(block, CACHE_LINE);
    *chunk = (pfi_chunk){
        .free = pfi_low_bits(capacity),
        .data = (uint8_t *)chunk + pfi_align(sizeof *chunk, CACHE_LINE),
        .layout = layout,
        .first = page << PFI_LANE_BITS,
        .stride = pool->stride,
        .node_count = layout->node_count,
        .shift = (uint8_t)layout->shift,
        .slot_mask = (uint8_t)((1U << layout->shift) - 1),
        .capacity = (uint8_t)capacity,
        .pool = pool,
        .block = block,
    };
    for (uint32_t slot = 0; slot < PFI_LANES; slot++)
        chunk->generations[slot] = world->pages[page].generation;
    for (uint32_t i = 0; i < pfi_layout_page_count(layout); i++)
        world->pages[page + i].chunk = chunk;
    return chunk;
}

void pfi_chunk_destroy(pf_world *world, pfi_chunk *chunk) {
    pfi_page *pages = pfi_page_of(world, chunk->first);
    for (uint32_t i = 0; i < pfi_layout_page_count(chunk->layout); i++) {
        pfi_overlay_free(world, pages[i].overlay);
        pages[i] = (pfi_page){.chunk = &world->vacant};
    }
    for (uint32_t slot = 0; slot < chunk->capacity; slot++)
        if (chunk->generations[slot] > pages->generation)
            pages->generation = chunk->generations[slot];
    if (pages->generation != UINT32_MAX) {
        uint32_t *free_ranges = &world->free_ranges[range_order(chunk->layout)];
        pages->next_free = *free_ranges;
        *free_ranges = chunk->first >> PFI_LANE_BITS;
    }
    pfi_release(world->allocator, chunk->eras);
    pfi_release(world->allocator, chunk->block);
}
