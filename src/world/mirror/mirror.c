/* The order of a mirror's steps, and the state that lies in the world's own fields. */
#include "world/mirror/steps.h"

/* Each field of a world is state, which this file or one beside it copies; or the host's, or a
 * cache, which stay; or empty while the world is idle. A new one needs that choice. */
_Static_assert(sizeof(void *) != 8 || sizeof(pf_world) == 15656,
               "decide what a snapshot does with the world's new field");

static pf_status hold_types(pf_world *to, const pf_world *from) {
    for (pf_type type = 0; type < from->held.count; type++)
        if (from->held.items[type] && (type >= to->held.count || !to->held.items[type]))
            PFI_TRY(pfi_world_hold(to, from->held.items[type]));
    return PF_OK;
}

/* The old region is still in use, so a larger one waits beside it. */
static pf_status reserve_region(pf_world *to, size_t size) {
    pfi_spares *spares = &to->spares;
    if (size <= to->region.size && to->region.block)
        return PF_OK;
    size += size / 4;
    spares->region.block = pfi_allocate(to->allocator, size + PFI_MAX_ALIGNMENT);
    spares->region.size = size;
    return spares->region.block ? PF_OK : PF_ERROR_MEMORY;
}

static pf_status prepare(pfi_mirror *mirror) {
    pf_world *to = mirror->to;
    const pf_world *from = mirror->from;
    if (from->count > to->max_objects)
        return PFI_FAIL(PF_ERROR_LIMIT, "%zu objects would pass the world's limit of %zu",
                        from->count, to->max_objects);
    PFI_TRY(hold_types(to, from));
    PFI_TRY(pfi_chunks_prepare(mirror));
    PFI_TRY(pfi_overlays_prepare(mirror));
    PFI_TRY(pfi_touches_prepare_copy(to, from));
    PFI_TRY(pfi_groups_prepare_copy(to, from, &mirror->values));
    PFI_TRY(pfi_schedule_prepare_copy(to, from, &mirror->values));
    if (mirror->shares && from->is_snapshot)
        mirror->values.size = from->region.used;
    else
        pfi_chunks_measure(mirror);
    PFI_TRY(mirror->values.status);
    PFI_TRY(pfi_events_prepare(mirror));
    return reserve_region(to, mirror->values.size);
}

pf_status pfi_mirror_prepare(pfi_mirror *mirror) {
    mirror->values = (pfi_relocation){.heap = mirror->shares ? NULL : &mirror->to->heap};
    mirror->cells_end = &mirror->cells;
    pf_status status = prepare(mirror);
    if (status == PF_OK)
        return PF_OK;
    *mirror->cells_end = mirror->to->spares.cells;
    mirror->to->spares.cells = mirror->cells;
    pfi_relocation_end(&mirror->values);
    return status;
}

static void release_slots(pf_world *world) {
    for (const pfi_pool *pool = world->pools; pool; pool = pool->next) {
        if (!pfi_slots_may_own(world, pool->layout))
            continue;
        for (const pfi_chunk *chunk = pool->chunks; chunk; chunk = chunk->next)
            if (!world->is_snapshot || chunk->counted)
                pfi_release_slots(world, chunk, chunk->live);
    }
}

static void open_region(pf_world *to, pfi_relocation *values) {
    if (to->spares.region.block) {
        pfi_release(to->allocator, to->region.block);
        to->region = to->spares.region;
        to->spares.region = (pfi_region){0};
    }
    values->room = pfi_align_pointer(to->region.block, PFI_MAX_ALIGNMENT);
    values->size = 0;
}

/* The source's large components are not in it, but they take their turns all the same. */
static void copy_quarantine(pf_world *to, const pf_world *from) {
    for (uint32_t i = to->quarantine.first; i != to->quarantine.end; i++) {
        const pfi_quarantined *entry = pfi_quarantine_entry(to, i);
        if (!entry->slots && entry->memory)
            pfi_large_cell_spare(to, entry->memory, entry->size);
    }
    to->quarantine = from->quarantine;
    atomic_store_explicit(&to->queried, pfi_world_is_queried(from), memory_order_relaxed);
    for (uint32_t i = to->quarantine.first; i != to->quarantine.end; i++) {
        pfi_quarantined *entry = pfi_quarantine_entry(to, i);
        entry->memory =
            entry->slots ? pfi_chunk_of(to, ((pfi_chunk *)entry->memory)->first) : NULL;
    }
}

void pfi_mirror_carry_out(pfi_mirror *mirror) {
    pf_world *to = mirror->to;
    const pf_world *from = mirror->from;
    pfi_events_before(mirror);
    pfi_groups_clear(to);
    pfi_schedule_clear(to);
    pfi_overlays_release(mirror);
    release_slots(to);

    open_region(to, &mirror->values);
    /* To queries and matrices, what comes back is new. */
    atomic_store_explicit(&to->era, (pfi_world_era(to) | 1) + 1, memory_order_relaxed);
    to->edits++;
    pfi_overlays_copy(mirror);
    pfi_chunks_copy(mirror);
    pfi_overlays_mark_kept(mirror);
    pfi_touches_copy_all(to, from);
    pfi_groups_copy(to, from, &mirror->values);
    pfi_schedule_copy(to, from, &mirror->values);
    copy_quarantine(to, from);
    to->count = from->count;
    to->pages_used = from->pages_used;
    memcpy(to->free_ranges, from->free_ranges, sizeof to->free_ranges);
    to->sweep_at = from->sweep_at;
    to->bare = pfi_mirrored_pool(mirror, from->bare);
    to->departure_count = from->departure_count;
    memcpy(to->departures, from->departures, sizeof to->departures);
    to->region.used = mirror->values.size;
    pfi_relocation_end(&mirror->values);
    pfi_events_put_back(mirror);
}
