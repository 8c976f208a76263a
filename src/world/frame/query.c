/* Queries: each page gives a mask of the lanes that match, and each run of set bits is a run. */
#include "world/runtime/runtime.h"

#include <prefab/query.h>

/* Where one page's objects have one type: in their slots, or in a column of added ones. */
typedef struct source {
    uint64_t own, added;
    uint64_t layout_lanes;
    uint32_t offset, size;
    const pfi_column *column;
} source;

static pf_status count_types(const pf_world *world, const pf_type *types, uint32_t capacity,
                             uint32_t *count) {
    for (*count = 0; *count < capacity && types[*count] && types[*count] != PF_TYPES_END; ++*count)
        if (!pfi_schema_component(world->schema, types[*count]))
            return pfi_failure();
    for (uint32_t i = *count + 1; i < capacity; i++)
        if (types[i])
            return PFI_FAIL(PF_ERROR_NOT_FOUND,
                            "a list of the query's types has a 0 before its end: "
                            "did a search for a type fail?");
    return PF_OK;
}

static pf_status take_filters(pf_query *query, const pf_world *world) {
    uint32_t without, optional;
    PFI_TRY(count_types(world, query->private_desc.without, PF_QUERY_MAX_FILTERS, &without));
    PFI_TRY(count_types(world, query->private_desc.optional, PF_QUERY_MAX_FILTERS, &optional));
    if (query->private_type_count + optional > PF_QUERY_MAX_TYPES)
        return PFI_FAIL(PF_ERROR_LIMIT, "a query takes at most %d types, with the optional ones",
                        PF_QUERY_MAX_TYPES);
    query->private_without_count = (uint8_t)without;
    query->private_optional_count = (uint8_t)optional;
    query->private_filtered = without || optional;
    return PF_OK;
}

pf_status pf_query_begin(pf_query *query, pf_world *world, const pf_query_desc *desc) {
    if (!query)
        return PFI_FAIL_NULL("the query");
    *query = (pf_query){0};
    if (desc)
        query->private_desc = *desc;
    if (!world)
        return PFI_FAIL_NULL("the world");
    pfi_world_sync(world);
    if (desc && !desc->types[0])
        return PFI_FAIL(PF_ERROR_NOT_FOUND,
                        "the query has a 0 as its first type: did a search for a type fail? "
                        "To match every object, give PF_NO_TYPES");
    desc = &query->private_desc;
    PFI_TRY(count_types(world, desc->types, PF_QUERY_MAX_TYPES, &query->private_type_count));
    PFI_TRY(take_filters(query, world));
    query->private_world = world;
    /* Only the first query after a spawn writes, and any that race with it write the same. */
    query->private_era = pfi_world_era(world) | 1;
    if (pfi_world_era(world) != query->private_era)
        atomic_store_explicit(&world->era, query->private_era, memory_order_relaxed);
    return PF_OK;
}

void pf_query_end(pf_query *query) {
    if (!query)
        return;
    query->private_world = NULL;
    query->count = 0;
}

static PFI_NOINLINE uint64_t slots_before(const pfi_chunk *chunk, uint64_t era) {
    uint64_t before = chunk->live & chunk->older;
    for (uint64_t slots = chunk->older_era < era ? 0 : before; slots; slots &= slots - 1)
        if (chunk->eras[pfi_lowest_bit(slots)] > era)
            before ^= pfi_bit(pfi_lowest_bit(slots));
    return before;
}

/* The live slots that were taken before the query began. */
PFI_INLINE uint64_t visible_slots(const pf_query *query, const pfi_chunk *chunk) {
    return PFI_LIKELY(chunk->era < query->private_era) ? chunk->live
                                                       : slots_before(chunk, query->private_era);
}

/* `position` counts the chunk's pages. */
PFI_INLINE uint64_t visible_lanes(const pf_query *query, const pfi_page *page, uint32_t position) {
    const pfi_chunk *chunk = page->chunk;
    uint64_t lanes = visible_slots(query, chunk), dormant;
    if (!lanes)
        return 0;
    if (chunk->shift) {
        dormant = chunk->layout->nodes[position].dormant ? UINT64_MAX : 0;
    } else {
        lanes = pfi_low_bits(chunk->node_count - position * PFI_LANES);
        dormant = chunk->layout->pages[position].dormant;
    }
    return lanes & ~page->dead &
           (query->private_desc.include_inactive ? UINT64_MAX
                                                 : ~(dormant ^ page->flipped_dormant));
}

PFI_INLINE source find_source(const pfi_page *page, uint32_t position, pf_type type) {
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

/* Points the column at the lane's component, and gives the lanes that its stride reaches. */
PFI_INLINE uint64_t aim_column(pf_query *query, uint32_t column, const pfi_page *page,
                               const source *from, uint32_t lane) {
    if (from->column && (from->added & pfi_bit(lane))) {
        query->data[column] = pfi_column_cell(from->column, lane);
        query->stride[column] = from->column->size;
        return pfi_column_packed(from->column) ? from->added : pfi_bit(lane);
    }
    size_t row =
        page->chunk->shift ? lane : pfi_bit_count(from->layout_lanes & (pfi_bit(lane) - 1));
    query->data[column] = page->chunk->data + from->offset + row * from->size;
    query->stride[column] = from->size;
    return from->own;
}

static uint64_t excluded_lanes(const pf_query *query, const pfi_page *page, uint32_t position) {
    uint64_t lanes = 0;
    for (uint32_t i = 0; i < query->private_without_count; i++) {
        source from = find_source(page, position, query->private_desc.without[i]);
        lanes |= from.own | from.added;
    }
    return lanes;
}

/* Gives the lanes that can share a run with this one: a run ends where a component comes or goes.
 */
static uint64_t aim_optional_columns(pf_query *query, const pfi_page *page, uint32_t position,
                                     uint32_t lane) {
    uint64_t lanes = UINT64_MAX;
    for (uint32_t i = 0; i < query->private_optional_count; i++) {
        uint32_t column = query->private_type_count + i;
        source from = find_source(page, position, query->private_desc.optional[i]);
        uint64_t present = from.own | from.added;
        if (present & pfi_bit(lane)) {
            lanes &= aim_column(query, column, page, &from, lane);
        } else {
            lanes &= ~present;
            query->data[column] = NULL;
            query->stride[column] = 0;
        }
    }
    return lanes;
}

/* Looks at the page afresh for each run, so that edits made between runs count. */
PFI_INLINE bool find_run(pf_query *query, uint32_t index, bool filtered) {
    const pfi_page *page = pfi_page_of(query->private_world, index);
    uint32_t position = (index - page->chunk->first) / PFI_LANES;
    uint64_t lanes = visible_lanes(query, page, position) & ~(pfi_bit(index) - 1);
    if (filtered && lanes)
        lanes &= ~excluded_lanes(query, page, position);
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
    for (uint32_t i = 0; i < type_count; i++)
        lanes &= aim_column(query, i, page, &sources[i], lane);
    if (filtered)
        lanes &= aim_optional_columns(query, page, position, lane);
    query->count = pfi_run_length(lanes, lane);
    query->private_first = index / PFI_LANES * PFI_LANES + lane;
    query->private_next = query->private_first + (uint32_t)query->count;
    return true;
}

/* `filtered` is a constant at each call, so a plain query's loop has no code for filters. */
PFI_INLINE bool next_run(pf_query *query, bool filtered) {
    uint32_t index = query->private_next;
    for (; index / PFI_LANES < query->private_world->page_count;
         index = (index / PFI_LANES + 1) * PFI_LANES)
        if (find_run(query, index, filtered))
            return true;
    query->private_next = index;
    query->count = 0;
    return false;
}

bool pf_query_next(pf_query *query) {
    if (!pfi_given(query, "the query"))
        return false;
    if (!query->private_world)
        return false;
    return PFI_UNLIKELY(query->private_filtered) ? next_run(query, true) : next_run(query, false);
}

/* A row whose slot has come free since must not name the slot's next occupant. */
static PFI_NOINLINE pf_object doubtful_object(const pf_query *query, size_t row) {
    if (!query || row >= query->count) {
        (void)(query ? PFI_FAIL(PF_ERROR_ARGUMENT, "the query's run has no row %zu", row)
                     : PFI_FAIL_NULL("the query"));
        return (pf_object){0};
    }
    uint32_t index = query->private_first + (uint32_t)row;
    const pfi_chunk *chunk = pfi_chunk_of(query->private_world, index);
    uint64_t bit = pfi_slot_bit(chunk, index);
    bool same =
        (chunk->resting & bit) || ((chunk->live & chunk->older & bit) &&
                                   chunk->eras[pfi_slot_of(chunk, index)] < query->private_era);
    return same ? pfi_handle(query->private_world, index) : (pf_object){0};
}

pf_object pf_query_object(const pf_query *query, size_t row) {
    if (PFI_LIKELY(query && row < query->count)) {
        uint32_t index = query->private_first + (uint32_t)row;
        const pfi_chunk *chunk = pfi_chunk_of(query->private_world, index);
        if (PFI_LIKELY(chunk->era < query->private_era &&
                       (chunk->live >> pfi_slot_of(chunk, index) & 1)))
            return pfi_handle(query->private_world, index);
    }
    return doubtful_object(query, row);
}

/* A component that was removed and added again may lie elsewhere. */
static bool keeps_components(const pf_query *query, size_t row) {
    uint32_t required = query->private_type_count;
    for (uint32_t i = 0; i < required + query->private_optional_count; i++) {
        pf_type type = i < required ? query->private_desc.types[i]
                                    : query->private_desc.optional[i - required];
        if (query->data[i] &&
            pfi_component(query->private_world, query->private_first + (uint32_t)row, type) !=
                PF_ROW(query, void, i, row))
            return false;
    }
    return true;
}

bool pf_query_alive(const pf_query *query, size_t row) {
    pf_object object = pf_query_object(query, row);
    return object.id && pfi_live_chunk(query->private_world, object) &&
           (!pfi_page_of(query->private_world, pfi_index(object))->overlay ||
            keeps_components(query, row));
}
