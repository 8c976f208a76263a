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

/* One page, as its chunk's layout has it. */
typedef struct view {
    const pfi_page *page;
    const pfi_chunk *chunk;
    uint32_t position; /* among the chunk's pages */
} view;

PFI_INLINE uint64_t visible_lanes(const pf_query *query, view at) {
    const pfi_layout_page *described = &at.chunk->layout->pages[at.position];
    uint64_t lanes = PFI_LIKELY(at.chunk->era < query->private_era)
                         ? at.chunk->live
                         : pfi_older_slots(at.chunk, query->private_era);
    if (!at.chunk->shift && lanes)
        lanes = described->lanes;
    if (!query->private_desc.include_inactive)
        lanes &= ~(described->dormant ^ at.page->flipped_dormant);
    return lanes & ~(at.page->dead | at.page->hidden);
}

static uint64_t lanes_with(view at, pf_type type) {
    const pfi_band *band = pfi_layout_band(at.chunk->layout, at.position, type);
    const pfi_column *column = pfi_column_of(at.page->overlay, type);
    uint64_t lanes = band ? band->lanes : type == PF_GLOBAL_MATRIX ? UINT64_MAX : 0;
    return column ? (lanes & ~column->removed) | column->added : lanes;
}

/* A column's component for a lane is at origin + lane * stride. Where `rows` is not 0, only those
 * lanes take up room. */
PFI_INLINE void aim(pf_query *query, uint32_t column, const void *origin, size_t stride,
                    uint64_t rows) {
    query->private_origins[column] = (uintptr_t)origin;
    query->stride[column] = stride;
    query->private_rows[column] = rows;
    query->private_sparse |= rows != 0;
}

/* Aims a column at the layout's components, and gives the lanes that have one. */
PFI_INLINE uint64_t aim_at_slots(pf_query *query, uint32_t column, view at, pf_type type) {
    const pfi_chunk *chunk = at.chunk;
    const pfi_band *band = pfi_layout_band(chunk->layout, at.position, type);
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
    uint32_t required = query->private_type_count;
    for (uint32_t i = 0; i < query->private_without_count; i++)
        lanes &= ~lanes_with(at, desc->without[i]);
    for (uint32_t i = 0; i < required; i++)
        lanes &= lanes_with(at, desc->types[i]);
    uint64_t others = 0;
    for (uint32_t i = 0; lanes && i < query->private_column_count; i++)
        others |=
            lanes & ~aim_for_lane(query, i, at,
                                  i < required ? desc->types[i] : desc->optional[i - required],
                                  pfi_lowest_bit(lanes));
    if (!others)
        return lanes;
    query->private_next = query->private_base + pfi_lowest_bit(others);
    return lanes & (pfi_bit(query->private_next) - 1);
}

PFI_INLINE void point(pf_query *query, uint32_t column, size_t row) {
    query->data[column] = (void *)(query->private_origins[column] + row * query->stride[column]);
}

static PFI_NOINLINE bool point_all(pf_query *query, uint32_t lane) {
    for (uint32_t i = 0; i < query->private_column_count; i++) {
        uint64_t rows = query->private_rows[i];
        point(query, i, rows ? pfi_bit_count(rows & (pfi_bit(lane) - 1)) : lane);
    }
    return true;
}

/* Yields the first run of these lanes, and keeps the rest. */
PFI_INLINE bool yield(pf_query *query, uint64_t lanes) {
    uint32_t lane = pfi_lowest_bit(lanes);
    uint64_t carried = lanes + (lanes & (0 - lanes));
    query->count = (carried ? pfi_lowest_bit(carried) : PFI_LANES) - lane;
    query->private_lanes = lanes & carried;
    query->private_first = query->private_base + lane;
    if (query->private_sparse)
        return point_all(query, lane);
    point(query, 0, lane);
    point(query, 1, lane);
    return true;
}

PFI_INLINE bool is_unedited(const pfi_page *page, const pfi_layout_page *described) {
    return !(page->dead | page->hidden | page->flipped_dormant | described->dormant) &&
           (!page->overlay || !page->overlay->columns.count);
}

static bool has_filter_type(const pf_query *query, const pfi_layout *layout) {
    for (size_t i = 0; query->private_filtered && i < layout->types.count; i++)
        for (size_t filter = 0; filter < PF_QUERY_MAX_FILTERS; filter++)
            if (layout->types.items[i]->id == query->private_desc.without[filter] ||
                layout->types.items[i]->id == query->private_desc.optional[filter])
                return true;
    return false;
}

/* A prefab that is nested many times puts a type on every so many nodes. Those make one run with a
 * longer stride, across pages. The columns are aimed at the page of `node`, which matches. */
static PFI_NOINLINE bool yield_spaced(pf_query *query, view at, uint32_t node) {
    const pfi_layout *layout = at.chunk->layout;
    uint32_t steps[PF_QUERY_MAX_TYPES], step = 1, last = layout->node_count - 1;
    uint32_t count = query->private_type_count;
    for (uint32_t i = 0; i < count; i++) {
        const pfi_band *band = pfi_layout_band(layout, at.position, query->private_desc.types[i]);
        steps[i] = band ? band->step : 1;
        step = steps[i] > step ? steps[i] : step;
        last = band && band->last < last ? band->last : last;
    }
    if (last / PFI_LANES <= at.position || has_filter_type(query, layout))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (step % steps[i])
            return false;
    uint64_t reach = node + (uint64_t)step * (PFI_LANES - 1);
    uint32_t most = (query->private_end - 1 - at.chunk->first) / PFI_LANES, end = at.position;
    last = last < reach ? last : (uint32_t)reach;
    while (end <= last / PFI_LANES && end <= most &&
           is_unedited(at.page + (end - at.position), &layout->pages[end]))
        end++;
    if (end == at.position)
        return false;
    last = last < end * PFI_LANES ? last : end * PFI_LANES - 1;
    point_all(query, node % PFI_LANES);
    for (uint32_t i = 0; i < count; i++)
        query->stride[i] *= step / steps[i];
    query->count = (last - node) / step + 1;
    query->private_first = at.chunk->first + node;
    query->private_step = step;
    query->private_next = pfi_query_index(query, query->count - 1) + 1;
    query->private_pages = 0;
    return true;
}

/* Yields the first run of the page from `index` on, if it has one. */
PFI_INLINE bool enter_page(pf_query *query, uint32_t index) {
    const pfi_page *page = pfi_page_of(query->private_world, index);
    view at = {page, page->chunk, (index - page->chunk->first) / PFI_LANES};
    uint64_t lanes = visible_lanes(query, at) & (0 - pfi_bit(index));
    query->private_base = index / PFI_LANES * PFI_LANES;
    query->private_next = query->private_base + PFI_LANES;
    if (!lanes)
        return false;
    query->private_sparse = false;
    if (query->private_filtered || (page->overlay && page->overlay->columns.count))
        lanes = aim_in_general(query, at, lanes);
    else
        for (uint32_t i = 0; i < query->private_type_count; i++)
            lanes &= aim_at_slots(query, i, at, query->private_desc.types[i]);
    if (!lanes)
        return false;
    if (query->private_sparse && !at.chunk->shift &&
        yield_spaced(query, at, at.position * PFI_LANES + pfi_lowest_bit(lanes)))
        return true;
    query->private_sparse |= query->private_column_count > 2;
    query->private_step = 1;
    return yield(query, lanes);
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
    query->count = 0;
    return false;
}

bool pf_query_next(pf_query *query) {
    if (query && query->private_lanes && query->private_edits == query->private_world->edits)
        return yield(query, query->private_lanes);
    return next_in_general(query);
}
