/* Mirroring pools, chunks and pages. A chunk that fits stays in place, so no component that lasts
 * is moved. One that is not needed now is shelved, for a later mirror that needs it again. */
#include "world/mirror/steps.h"

/* Where slots are this large, the gaps between live ones are worth leaving out. */
#define LARGE_SLOT 512U

uint64_t pfi_lasting_lanes(const pfi_mirror *mirror, uint32_t page) {
    const pfi_page *to = &mirror->to->pages[page], *from = pfi_source_page(mirror, page);
    uint64_t lanes = pfi_live_lanes(to) & pfi_live_lanes(from);
    if (!lanes || !pfi_layout_same(to->chunk->layout, from->chunk->layout) ||
        !pfi_chunk_fits(to->chunk, from->chunk))
        return 0;
    for (uint32_t slot = 0; slot < to->chunk->capacity; slot++)
        if (to->chunk->generations[slot] != from->chunk->generations[slot])
            lanes &= to->chunk->shift ? ~pfi_bit(slot) : 0;
    return lanes;
}

static pf_status prepare_chunk(pf_world *to, const pfi_chunk *model) {
    uint32_t page = model->first / PFI_LANES;
    const pfi_chunk *present = to->pages[page].chunk;
    if (present->layout != model->layout || present->first != model->first)
        PFI_TRY(pfi_holders_add_layout(to, model->layout, page));
    if (pfi_chunk_fits(present, model))
        return PF_OK;
    pfi_chunk **shelved = &to->spares.chunks.items[page];
    if (*shelved && pfi_chunk_fits(*shelved, model))
        return PF_OK;
    pfi_chunk_free(to, *shelved);
    *shelved = pfi_chunk_create_like(to, model);
    return *shelved ? PF_OK : PF_ERROR_MEMORY;
}

static pf_status prepare_pools(pf_world *to, const pf_world *from) {
    size_t count = 0, own = 0;
    for (const pfi_pool *pool = from->pools; pool; pool = pool->next)
        count++;
    for (const pfi_pool *pool = to->pools; pool; pool = pool->next)
        own++;
    for (const pfi_pool *pool = to->spares.pools; pool; pool = pool->next)
        own++;
    for (; own < count; own++) {
        pfi_pool *pool = pfi_allocate(to->allocator, sizeof *pool);
        if (!pool)
            return PF_ERROR_MEMORY;
        *pool = (pfi_pool){.next = to->spares.pools};
        to->spares.pools = pool;
    }
    PFI_TRY(pfi_table_hold(to->allocator, &to->pool_table, count));
    return pfi_table_hold(to->allocator, &to->spares.pool_map, count);
}

pf_status pfi_chunks_prepare(pfi_mirror *mirror) {
    pf_world *to = mirror->to;
    PFI_TRY(pfi_pages_reach(to, mirror->from->pages_used));
    while (to->spares.chunks.count < to->page_count)
        PFI_TRY(PFI_PUSH(to->allocator, &to->spares.chunks, NULL));
    for (const pfi_pool *pool = mirror->from->pools; pool; pool = pool->next)
        for (const pfi_chunk *chunk = pool->chunks; chunk; chunk = chunk->next)
            PFI_TRY(prepare_chunk(to, chunk));
    return prepare_pools(to, mirror->from);
}

/* `data` is the chunk's, or that of its copy. */
static void relocate_slots(pfi_mirror *mirror, const pfi_chunk *source, uint8_t *data) {
    pfi_relocation *values = &mirror->values;
    const pfi_layout *layout = source->layout;
    bool counted =
        mirror->from->is_snapshot ? source->counted : pfi_heap_may_count(&mirror->from->heap);
    size_t strings = counted && (values->room || values->heap) ? layout->strings.count : 0;
    if (!strings && !layout->parts.count)
        return;
    values->from = source->data;
    values->to = data;
    values->span = (size_t)source->capacity * source->stride;
    for (uint64_t slots = strings ? source->live : 0; slots; slots &= slots - 1) {
        uint8_t *slot = data + (size_t)pfi_lowest_bit(slots) * source->stride;
        for (const uint32_t *at = layout->strings.items, *end = at + strings; at != end; at++)
            if (PFI_UNLIKELY(pfi_string_counted(*(pf_string *)(void *)(slot + *at))))
                pfi_relocate_string(values, (void *)(slot + *at));
    }
    for (size_t i = 0; i < layout->parts.count; i++)
        pfi_relocate_rows(
            values, layout->parts.items[i].type,
            (pfi_selection){data + layout->parts.items[i].offset, source->stride, source->live});
    values->span = 0;
}

void pfi_chunks_measure(pfi_mirror *mirror) {
    for (const pfi_pool *pool = mirror->from->pools; pool; pool = pool->next)
        for (const pfi_chunk *chunk = pool->chunks; chunk; chunk = chunk->next)
            relocate_slots(mirror, chunk, chunk->data);
}

static void copy_slots(pfi_chunk *chunk, const pfi_chunk *source) {
    uint64_t slots = source->live;
    for (uint32_t shift = 1; source->stride < LARGE_SLOT && shift < PFI_LANES; shift *= 2)
        slots |= slots >> shift;
    while (slots) {
        uint32_t first = pfi_lowest_bit(slots), count = pfi_run_length(slots, first);
        memcpy(pfi_slot_data(chunk, first), pfi_slot_data(source, first),
               (size_t)count * source->stride);
        slots &= ~(pfi_low_bits(count) << first);
    }
}

/* Copies the pages' masks, and tells whether the same objects were there before. */
static bool copy_pages(pf_world *to, const pf_world *from, pfi_chunk *chunk,
                       const pfi_chunk *source) {
    pfi_page *page = pfi_page_of(to, source->first);
    const pfi_page *model = pfi_page_of(from, source->first);
    bool same =
        page->chunk == chunk && chunk->layout == source->layout && chunk->live == source->live &&
        !memcmp(chunk->generations, source->generations, source->capacity * sizeof(uint32_t));
    for (uint32_t left = pfi_layout_page_count(source->layout); left; left--, page++, model++) {
        pfi_overlay *overlay = page->overlay;
        same &= page->dead == model->dead;
        *page = *model;
        page->chunk = chunk;
        page->overlay = overlay;
    }
    return same;
}

static void copy_chunk(pfi_mirror *mirror, pfi_chunk *chunk, const pfi_chunk *source) {
    if (!copy_pages(mirror->to, mirror->from, chunk, source)) {
        chunk->era = pfi_world_era(mirror->to);
        chunk->older = 0;
        memcpy(chunk->generations, source->generations, sizeof chunk->generations);
    }
    if (chunk->edited | source->edited)
        memcpy(chunk->dead_counts, source->dead_counts, source->capacity * sizeof(uint32_t));
    chunk->live = source->live;
    chunk->free = source->free;
    chunk->edited = source->edited;
    chunk->grouped = source->grouped;
    chunk->cloned = source->cloned;
    chunk->resting = source->resting;
    chunk->layout = source->layout;
    chunk->described = source->described;
    copy_slots(chunk, source);
    mirror->values.counted = false;
    relocate_slots(mirror, source, chunk->data);
    chunk->counted = mirror->values.counted;
}

/* Gives those that the source has no use for, linked by `next`. */
static pfi_chunk *list_surplus(const pfi_mirror *mirror) {
    pfi_chunk *surplus = NULL;
    for (const pfi_pool *pool = mirror->to->pools; pool; pool = pool->next) {
        for (pfi_chunk *chunk = pool->chunks, *next; chunk; chunk = next) {
            next = chunk->next;
            if (pfi_chunk_fits(chunk, pfi_source_page(mirror, chunk->first / PFI_LANES)->chunk))
                continue;
            chunk->next = surplus;
            surplus = chunk;
        }
    }
    return surplus;
}

static void copy_pool(pfi_mirror *mirror, pfi_pool *pool, const pfi_pool *source) {
    pf_world *to = mirror->to;
    pfi_pool old = *pool;
    *pool = *source;
    pool->next = old.next;
    pool->hooks = to->hook_kinds ? pfi_hooks_of_layout(to, pool->layout) : 0;
    pfi_chunk **link = &pool->chunks;
    for (const pfi_chunk *model = source->chunks; model; model = model->next) {
        pfi_chunk *chunk = pfi_chunk_of(to, model->first);
        if (!pfi_chunk_fits(chunk, model)) {
            chunk = to->spares.chunks.items[model->first / PFI_LANES];
            to->spares.chunks.items[model->first / PFI_LANES] = NULL;
        }
        copy_chunk(mirror, chunk, model);
        chunk->pool = pool;
        *link = chunk;
        link = &chunk->next;
    }
    *link = NULL;
    link = &pool->open;
    for (const pfi_chunk *model = source->open; model; model = model->next_open) {
        *link = pfi_chunk_of(to, model->first);
        link = &(*link)->next_open;
    }
    *link = NULL;
    if (pool->layout != old.layout || pool->blueprint != old.blueprint) {
        pfi_pool_retain(pool);
        pfi_pool_release(&old);
    }
    pfi_pool_list(to, pool);
    pfi_table_put(&to->spares.pool_map, pfi_hash_word((uintptr_t)source), pool);
}

static void copy_pools(pfi_mirror *mirror) {
    pf_world *to = mirror->to;
    pfi_table_clear(&to->pool_table);
    pfi_table_clear(&to->spares.pool_map);
    pfi_pool **link = &to->pools;
    for (const pfi_pool *source = mirror->from->pools; source; source = source->next) {
        if (!*link) {
            *link = to->spares.pools;
            to->spares.pools = (*link)->next;
            (*link)->next = NULL;
        }
        copy_pool(mirror, *link, source);
        link = &(*link)->next;
    }
    while (*link) {
        pfi_pool *pool = *link;
        *link = pool->next;
        pfi_pool_release(pool);
        *pool = (pfi_pool){.next = to->spares.pools};
        to->spares.pools = pool;
    }
}

void pfi_chunks_copy(pfi_mirror *mirror) {
    pf_world *to = mirror->to;
    pfi_chunk *surplus = list_surplus(mirror);
    copy_pools(mirror);
    for (uint32_t number = 1; number < to->page_count; number++) {
        const pfi_page *model = pfi_source_page(mirror, number);
        if (model->chunk == &mirror->from->vacant)
            to->pages[number] =
                (pfi_page){&to->vacant, to->pages[number].overlay, .generation = model->generation,
                           .next_free = model->next_free};
    }
    for (pfi_chunk *next; surplus; surplus = next) {
        next = surplus->next;
        pfi_chunk **shelved = &to->spares.chunks.items[surplus->first / PFI_LANES];
        pfi_chunk_free(to, *shelved);
        *shelved = surplus;
    }
}

pfi_pool *pfi_mirrored_pool(const pfi_mirror *mirror, const pfi_pool *source) {
    return source ? pfi_table_at(&mirror->to->spares.pool_map, pfi_hash_word((uintptr_t)source))
                  : NULL;
}
