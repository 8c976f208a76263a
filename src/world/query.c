/* Queries: each page gives a mask of the lanes that match, and each run of set bits is a run. */
#include "world/overlay.h"
#include "world/pool.h"

#include <prefab/query.h>

/* Where one page's objects have one type: in their slots, or in a column of added ones. */
typedef struct source {
    uint64_t own, added;
    uint64_t layout_lanes;
    uint32_t offset, size;
    const pfi_column *column;
} source;

pf_status pf_query_begin(pf_query *query, pf_world *world, const pf_query_desc *desc) {
    if (!query)
        return PFI_FAIL_NULL("the query");
    *query = (pf_query){0};
    if (desc)
        query->private_desc = *desc;
    if (!world)
        return PFI_FAIL_NULL("the world");
    pfi_world_sync(world);
    const pf_type *types = query->private_desc.types;
    for (uint32_t *count = &query->private_type_count;
         *count < PF_QUERY_MAX_TYPES && types[*count]; ++*count)
        if (!pfi_schema_component(world->schema, types[*count]))
            return pf_last_error()->status;
    query->private_world = world;
    world->queries++;
    return PF_OK;
}

void pf_query_end(pf_query *query) {
    if (!query || !query->private_world)
        return;
    if (--query->private_world->queries == 0) {
        pfi_slots_settle(query->private_world);
        pfi_orphans_free(query->private_world);
    }
    query->private_world = NULL;
    query->count = 0;
}

/* `position` counts the chunk's pages. */
static uint64_t visible_lanes(const pfi_page *page, uint32_t position, bool include_inactive) {
    const pfi_chunk *chunk = page->chunk;
    uint64_t lanes = chunk->live & ~chunk->fresh, dormant;
    if (!lanes)
        return 0;
    if (chunk->shift) {
        dormant = chunk->layout->nodes[position].dormant ? UINT64_MAX : 0;
    } else {
        lanes = pfi_low_bits(chunk->node_count - position * PFI_LANES);
        dormant = chunk->layout->pages[position].dormant;
    }
    return lanes & ~page->dead &
           (include_inactive ? UINT64_MAX : ~(dormant ^ page->flipped_dormant));
}

static source find_source(const pfi_page *page, uint32_t position, pf_type type) {
    const pfi_layout *layout = page->chunk->layout;
    source found = {.column = pfi_column_of(page->overlay, type)};
    if (layout->shift) {
        const pfi_cell *cell = pfi_layout_cell(layout, position, type);
        found.layout_lanes = cell ? UINT64_MAX : 0;
        found.offset = cell ? cell->offset : 0;
        found.size = page->chunk->stride;
    } else {
        for (uint32_t i = layout->pages[position].first_band; i < layout->pages[position].end_band;
             i++) {
            const pfi_band *band = &layout->bands.items[i];
            if (band->id == type) {
                found.layout_lanes = band->lanes;
                found.offset = band->offset;
                found.size = band->size;
                break;
            }
        }
    }
    found.own = found.layout_lanes & ~(found.column ? found.column->removed : 0);
    found.added = found.column ? found.column->added : 0;
    return found;
}

/* Looks at the page afresh for each run, so that edits made between runs count. */
static bool find_run(pf_query *query, uint32_t index) {
    const pfi_page *page = pfi_page_of(query->private_world, index);
    uint32_t position = (index - page->chunk->first) / PFI_LANES;
    uint64_t lanes = visible_lanes(page, position, query->private_desc.include_inactive) &
                     ~(pfi_bit(index) - 1);
    source sources[PF_QUERY_MAX_TYPES];
    uint32_t type_count = query->private_type_count;
    for (uint32_t i = 0; i < type_count; i++) {
        if (!lanes)
            return false;
        sources[i] = find_source(page, position, query->private_desc.types[i]);
        lanes &= sources[i].own | sources[i].added;
    }
    if (!lanes)
        return false;
    uint32_t lane = pfi_lowest_bit(lanes);
    for (uint32_t i = 0; i < type_count; i++) {
        const source *from = &sources[i];
        if (from->column && (from->added & pfi_bit(lane))) {
            lanes &= pfi_column_packed(from->column) ? from->added : pfi_bit(lane);
            query->data[i] = pfi_column_cell(from->column, lane);
            query->stride[i] = from->column->size;
        } else {
            size_t row = page->chunk->shift
                             ? lane
                             : pfi_bit_count(from->layout_lanes & (pfi_bit(lane) - 1));
            lanes &= from->own;
            query->data[i] = page->chunk->data + from->offset + row * from->size;
            query->stride[i] = from->size;
        }
    }
    query->count = pfi_run_length(lanes, lane);
    query->private_first = index / PFI_LANES * PFI_LANES + lane;
    query->private_next = query->private_first + (uint32_t)query->count;
    return true;
}

bool pf_query_next(pf_query *query) {
    if (!query || !query->private_world)
        return false;
    uint32_t index = query->private_next;
    for (; index / PFI_LANES < query->private_world->page_count;
         index = (index / PFI_LANES + 1) * PFI_LANES)
        if (find_run(query, index))
            return true;
    query->private_next = index;
    query->count = 0;
    return false;
}

pf_object pf_query_object(const pf_query *query, size_t row) {
    if (query && row < query->count)
        return pfi_handle(query->private_world, query->private_first + (uint32_t)row);
    (void)PFI_FAIL(PF_ERROR_ARGUMENT, "the query's run has no row %zu", row);
    return (pf_object){0};
}

bool pf_query_alive(const pf_query *query, size_t row) {
    pf_object object = pf_query_object(query, row);
    return object.id && pfi_live_chunk(query->private_world, object);
}
