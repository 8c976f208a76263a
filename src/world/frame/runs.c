/* Finding a query's runs. The world's holders give the pages to look at, a page gives a mask of
 * the lanes that match, and each run of set bits is a run of rows.
 *
 * The query keeps the pages and lanes that are left, and trusts them until the world is edited. */
#include "world/frame/frame.h"

#define NO_PAGE (UINT32_MAX / PFI_LANES)

/* The first word from `*number` on in which all the query's types have a page; 0 without one. */
static uint64_t find_pages(const pf_query *query, uint32_t *number) {
    const pf_world *world = query->private_world;
    uint32_t count = query->private_type_count ? query->private_type_count : 1;
    uint64_t pages = UINT64_MAX;
    for (uint32_t i = 0; i < count;) {
        pf_type type = query->private_desc.types[i];
        if (!query->private_type_count || type == PF_GLOBAL_MATRIX)
            type = PFI_ANY_OBJECT;
        if (type >= world->holders.count)
            return 0;
        const pfi_page_set *set = &world->holders.items[type];
        size_t at = pfi_page_set_search(set, *number);
        if (at == set->count)
            return 0;
        if (set->items[at].number == *number && (pages &= set->items[at].pages)) {
            i++;
            continue;
        }
        *number = pages ? set->items[at].number : *number + 1;
        pages = UINT64_MAX;
        i = 0;
    }
    return pages;
}

/* The first page from `page` on that may match. `left` keeps the rest of its word, or is 0. */
PFI_INLINE uint32_t next_page(const pf_query *query, uint32_t page, uint64_t *left) {
    uint32_t number = page / PFI_LANES;
    uint64_t from_here = 0 - pfi_bit(page), pages = page % PFI_LANES ? *left & from_here : 0;
    if (PFI_UNLIKELY(!pages)) {
        number += *left && page % PFI_LANES;
        pages = find_pages(query, &number);
        if (pages && number == page / PFI_LANES && !(pages &= from_here)) {
            number++;
            pages = find_pages(query, &number);
        }
        if (!pages)
            return NO_PAGE;
    }
    *left = pages;
    return number * PFI_LANES + pfi_lowest_bit(pages);
}

size_t pfi_query_divide(const pf_query *query, uint32_t *bounds, size_t most) {
    uint64_t left = 0, total = 0, seen = 0;
    if (!query->private_world || !query->private_end)
        return 0;
    for (uint32_t page = 0; (page = next_page(query, page, &left)) != NO_PAGE; page++)
        total++;
    size_t count = total < most ? (size_t)total : most, made = 0;
    left = 0;
    for (uint32_t page = 0; made < count; page++) {
        page = next_page(query, page, &left);
        if (seen++ * count >= made * total)
            bounds[made++] = page * PFI_LANES;
    }
    bounds[count] = UINT32_MAX;
    return count;
}

/* One page, and what its chunk's layout says of it. */
typedef struct view {
    const pfi_page *page;
    const pfi_chunk *chunk;
    const pfi_layout_page *described;
    uint32_t position; /* among the chunk's pages */
} view;

/* Of a page that has a chunk. */
PFI_INLINE view view_of(const pf_world *world, uint32_t index) {
    const pfi_page *page = pfi_page_of(world, index);
    uint32_t position = (index - page->chunk->first) / PFI_LANES;
    return (view){page, page->chunk, &page->chunk->described[position], position};
}

PFI_INLINE uint64_t visible_lanes(const pf_query *query, view at, uint64_t slots) {
    uint64_t lanes = at.chunk->shift ? slots : 0 - slots;
    if (!query->private_desc.include_inactive)
        lanes &= ~(at.described->dormant ^ at.page->flipped_dormant);
    return lanes & ~(at.page->dead | at.page->hidden);
}

static uint64_t lanes_with(view at, pf_type type) {
    return type == PF_GLOBAL_MATRIX
               ? UINT64_MAX
               : pfi_lanes_with(at.page, at.chunk->first / PFI_LANES + at.position, type);
}

/* A column's component for a lane is at origin + lane * stride. Where `rows` is not 0, only those
 * lanes take up room. */
PFI_INLINE void aim(pf_query *query, size_t column, const void *origin, size_t stride,
                    uint64_t rows) {
    query->private_columns[column].origin = (uintptr_t)origin;
    query->private_columns[column].size = stride;
    query->private_columns[column].rows = rows;
    if (rows)
        query->private_sparse = true;
}

/* Aims a column at the layout's components, and gives the lanes that have one. */
PFI_INLINE uint64_t aim_at_slots(pf_query *query, size_t column, view at, pf_type type) {
    const pfi_chunk *chunk = at.chunk;
    const pfi_band *band = pfi_page_band(at.described, type);
    if (band && chunk->shift)
        aim(query, column, chunk->data + band->offset, chunk->stride, 0);
    else if (band)
        aim(query, column, chunk->data + band->offset, band->size,
            band->lanes & (band->lanes + 1) ? band->lanes : 0);
    else if (type != PF_GLOBAL_MATRIX)
        return 0;
    else if (chunk->shift)
        aim(query, column, chunk->matrices + at.position, chunk->node_count * sizeof(pf_matrix),
            0);
    else
        aim(query, column, chunk->matrices + (size_t)at.position * PFI_LANES, sizeof(pf_matrix),
            0);
    return band ? band->lanes : UINT64_MAX;
}

/* Aims a column where the lane has its component, and gives the lanes for which that is right. */
static uint64_t aim_for_lane(pf_query *query, uint32_t column, view at, pf_type type,
                             uint32_t lane) {
    const pfi_column *edits = pfi_column_of(at.page->overlay, type);
    uint64_t present = lanes_with(at, type), added = edits ? edits->added : 0;
    if (!(present & pfi_bit(lane))) {
        aim(query, column, NULL, 0, 0);
        return ~present;
    }
    if (!(added & pfi_bit(lane)))
        return aim_at_slots(query, column, at, type) & present & ~added;
    bool packed = pfi_column_packed(edits);
    aim(query, column, packed ? edits->data : pfi_column_cell(edits, lane), edits->size,
        packed ? 0 : pfi_bit(lane));
    return packed ? added : pfi_bit(lane);
}

/* For a page with columns, or a query with filters. Of the lanes that match, it gives those up to
 * the first whose components lie elsewhere, and lets the query go on from that one. */
static PFI_NOINLINE uint64_t aim_in_general(pf_query *query, view at, uint64_t lanes) {
    const pf_query_desc *desc = &query->private_desc;
    for (uint32_t i = 0; i < query->private_without_count; i++)
        lanes &= ~lanes_with(at, desc->without[i]);
    for (uint32_t i = 0; i < query->private_type_count; i++)
        lanes &= lanes_with(at, desc->types[i]);
    uint64_t others = 0;
    for (uint32_t i = 0; lanes && i < query->private_column_count; i++)
        others |= lanes & ~aim_for_lane(query, i, at, pfi_query_column_type(query, i),
                                        pfi_lowest_bit(lanes));
    if (!others)
        return lanes;
    query->private_next = query->private_base + pfi_lowest_bit(others);
    return lanes & (pfi_bit(query->private_next) - 1);
}

PFI_INLINE void point(pf_query *query, size_t column, size_t row, size_t step) {
    size_t size = query->private_columns[column].size;
    query->data[column] = (void *)(query->private_columns[column].origin + row * size);
    query->stride[column] = step * size;
}

static PFI_NOINLINE bool point_all(pf_query *query, uint32_t lane, uint32_t step) {
    uint64_t before = pfi_bit(lane) - 1, within = pfi_bit(lane + step) - pfi_bit(lane);
    for (size_t i = 0; i < query->private_column_count; i++) {
        uint64_t rows = query->private_columns[i].rows;
        if (rows)
            point(query, i, pfi_bit_count(rows & before),
                  step > 1 ? pfi_bit_count(rows & within) : 1);
        else
            point(query, i, lane, step);
    }
    return true;
}

/* Yields the first run of these lanes, and keeps the rest. */
PFI_INLINE bool yield(pf_query *query, uint64_t lanes) {
    uint32_t lane = pfi_lowest_bit(lanes), step = 1;
    uint64_t rest = lanes & (lanes - 1);
    if (query->private_in_pairs && rest) {
        step = pfi_lowest_bit(rest) - lane;
        query->count = 2;
        query->private_lanes = rest & (rest - 1);
    } else {
        uint64_t carried = lanes + (lanes ^ rest);
        query->count = (carried ? pfi_lowest_bit(carried) : PFI_LANES) - lane;
        query->private_lanes = lanes & carried;
    }
    query->private_first = query->private_base + lane;
    query->private_step = step;
    if (query->private_sparse)
        return point_all(query, lane, step);
    point(query, 0, lane, step);
    point(query, 1, lane, step);
    return true;
}

/* Any two rows have a stride. So where a page has several runs and none of 8, its rows come in
 * pairs, and the processor can tell when the program's loop over a run will end. */
PFI_INLINE bool yield_first(pf_query *query, uint64_t lanes) {
    uint64_t long_runs = lanes & lanes >> 1;
    long_runs &= long_runs >> 2;
    query->private_in_pairs =
        (lanes & (lanes + (lanes & (0 - lanes)))) && !(long_runs & long_runs >> 4);
    return yield(query, lanes);
}

PFI_INLINE bool has_columns(const pfi_page *page) {
    return page->overlay && page->overlay->columns.count;
}

PFI_INLINE void begin_page(pf_query *query, uint32_t index) {
    query->private_base = index / PFI_LANES * PFI_LANES;
    query->private_next = query->private_base + PFI_LANES;
    query->private_sparse = query->private_column_count > 2;
}

PFI_INLINE uint64_t aim_all_at_slots(pf_query *query, view at, uint64_t lanes) {
    for (size_t i = 0, count = query->private_type_count; i < count; i++)
        lanes &= aim_at_slots(query, i, at, query->private_desc.types[i]);
    return lanes;
}

/* Yields the first run of the page from `index` on, if it has one. */
static bool enter_page(pf_query *query, uint32_t index) {
    begin_page(query, index);
    if (!pfi_chunk_of(query->private_world, index)->live)
        return false;
    view at = view_of(query->private_world, index);
    uint64_t slots = at.chunk->era < query->private_era
                         ? at.chunk->live
                         : pfi_older_slots(at.chunk, query->private_era);
    uint64_t lanes = visible_lanes(query, at, slots) & (0 - pfi_bit(index));
    if (lanes && (query->private_filtered || has_columns(at.page)))
        lanes = aim_in_general(query, at, lanes);
    else if (lanes)
        lanes = aim_all_at_slots(query, at, lanes);
    return lanes && yield_first(query, lanes);
}

static PFI_NOINLINE bool next_in_general(pf_query *query) {
    if (!pfi_given(query, "the query") || !query->private_world)
        return false;
    if (PFI_UNLIKELY(query->private_edits != query->private_world->edits)) {
        query->private_edits = query->private_world->edits;
        query->private_lanes = query->private_pages = 0;
        if (query->count)
            query->private_next = pfi_query_index(query, query->count - 1) + 1;
    }
    while (query->private_next < query->private_end) {
        uint32_t index = query->private_next;
        uint32_t start = next_page(query, index / PFI_LANES, &query->private_pages) * PFI_LANES;
        if (start == NO_PAGE * PFI_LANES || start >= query->private_end)
            break;
        if (enter_page(query, start > index ? start : index))
            return true;
    }
    query->private_end = 0;
    query->private_pages = 0;
    query->count = 0;
    return false;
}

/* The step to the next page of the same word, where that is as its layout says. It calls nothing
 * until it is done, and so saves few registers. */
static PFI_NOINLINE bool next_plain_page(pf_query *query) {
    uint32_t page = query->private_next / PFI_LANES;
    uint64_t pages = query->private_pages & (0 - pfi_bit(page));
    if (!pages || query->private_next % PFI_LANES || !(page % PFI_LANES) ||
        query->private_filtered)
        return next_in_general(query);
    uint32_t index = (page / PFI_LANES * PFI_LANES + pfi_lowest_bit(pages)) * PFI_LANES;
    if (index >= query->private_end || !pfi_chunk_of(query->private_world, index)->live)
        return next_in_general(query);
    view at = view_of(query->private_world, index);
    if (at.chunk->era >= query->private_era || has_columns(at.page))
        return next_in_general(query);
    begin_page(query, index);
    if (pages &= pages - 1)
        PFI_PREFETCH((at.page - index / PFI_LANES % PFI_LANES)[pfi_lowest_bit(pages)].chunk);
    uint64_t lanes = visible_lanes(query, at, at.chunk->live);
    lanes = lanes ? aim_all_at_slots(query, at, lanes) : 0;
    return lanes ? yield_first(query, lanes) : next_in_general(query);
}

bool pf_query_next(pf_query *query) {
    if (PFI_UNLIKELY(!query || !query->private_world ||
                     query->private_edits != query->private_world->edits))
        return next_in_general(query);
    return query->private_lanes ? yield(query, query->private_lanes) : next_plain_page(query);
}
