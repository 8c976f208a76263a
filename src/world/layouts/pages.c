/* What a query needs of a layout: each page's bands, and the series of its scattered types. */
#include "world/layouts/layouts.h"

/* What is known of one type meanwhile. */
typedef struct tally {
    pfi_band *band;       /* its newest */
    uint32_t nodes, runs; /* that have it, and how many of those do not follow another */
    uint32_t after;       /* the node after the latest of them */
    uint32_t first_series, end_series;
} tally;

static uint32_t position_of(const pfi_layout *layout, uint32_t node) {
    return layout->shift ? node : node / PFI_LANES;
}

/* Gives the number of bands. */
static size_t count_cells(const pfi_layout *layout, tally *tallies) {
    size_t bands = 0;
    for (uint32_t at = 0; at < layout->node_count; at++) {
        for (uint32_t i = layout->nodes[at].first_cell; i < layout->nodes[at].end_cell; i++) {
            tally *type = &tallies[layout->cells[i].id];
            bands +=
                !type->nodes || position_of(layout, type->after - 1) != position_of(layout, at);
            type->runs += !type->nodes++ || type->after != at;
            type->after = at + 1;
        }
    }
    return bands;
}

static pf_status list_bands(pfi_layout *layout, tally *tallies) {
    pfi_band *end = layout->bands =
        pfi_allocate_zeroed(layout->allocator, count_cells(layout, tallies), sizeof *end);
    for (uint32_t at = 0; end && at < layout->node_count; at++) {
        const pfi_node *node = &layout->nodes[at];
        pfi_layout_page *page = &layout->pages[position_of(layout, at)];
        uint64_t lanes = layout->shift ? UINT64_MAX : pfi_bit(at);
        if (!page->lanes)
            page->bands = end;
        page->lanes |= lanes;
        page->dormant |= node->dormant ? lanes : 0;
        for (uint32_t i = node->first_cell; i < node->end_cell; i++) {
            const pfi_cell *cell = &layout->cells[i];
            tally *type = &tallies[cell->id];
            if (!type->band || type->band < page->bands) {
                type->band = end;
                *end++ = (pfi_band){0, cell->offset, cell->type->size, cell->id, 0, 0};
            }
            type->band->lanes |= lanes;
        }
        page->bands_end = end;
    }
    return end ? PF_OK : PF_ERROR_MEMORY;
}

static bool is_scattered(const tally *type) {
    return type->runs > 1 && type->runs * (uint64_t)4 > type->nodes;
}

static bool are_alike(const pfi_layout *layout, const pfi_node *a, const pfi_node *b) {
    uint32_t count = a->end_cell - a->first_cell;
    if (b->end_cell - b->first_cell != count || a->dormant != b->dormant)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (layout->cells[a->first_cell + i].id != layout->cells[b->first_cell + i].id)
            return false;
    return true;
}

/* Adds a node that is like the others, if it keeps their spacing. */
static bool extend(const pfi_layout *layout, pfi_series *series, uint32_t at) {
    const pfi_node *node = &layout->nodes[at];
    uint32_t step = at - pfi_series_last(series);
    if (series->count == 1 && step <= UINT16_MAX) {
        series->step = (uint16_t)step;
        series->second_cell = node->first_cell;
    }
    if (step != series->step || series->count == PFI_LANES)
        return false;
    for (uint32_t i = 0; i < node->end_cell - node->first_cell; i++) {
        uint64_t first = layout->cells[series->cell + i].offset;
        uint64_t stride = layout->cells[series->second_cell + i].offset - first;
        if (layout->cells[node->first_cell + i].offset != first + stride * series->count)
            return false;
    }
    series->count++;
    return true;
}

static void add_to_series(pfi_layout *layout, tally *type, uint32_t at) {
    const pfi_node *node = &layout->nodes[at];
    pfi_series *next = &layout->series[type->end_series];
    bool alike = type->end_series > type->first_series &&
                 are_alike(layout, &layout->nodes[next[-1].node], node);
    if (alike && extend(layout, next - 1, at))
        return;
    *next = (pfi_series){at, node->first_cell, node->first_cell, 1, 1, alike};
    type->end_series++;
}

/* A type's series are of use where they are no more than its runs of neighbours. */
static void give_series_to_bands(pfi_layout *layout, tally *tallies) {
    for (uint32_t position = 0; position < pfi_layout_page_count(layout); position++) {
        const pfi_layout_page *page = &layout->pages[position];
        for (pfi_band *band = page->bands; band != page->bands_end; band++) {
            tally *type = &tallies[band->id];
            if (!is_scattered(type) || type->end_series - type->first_series > type->runs)
                continue;
            while (pfi_series_last(&layout->series[type->first_series]) < position * PFI_LANES)
                type->first_series++;
            band->first_series = type->first_series;
            band->end_series = type->end_series;
        }
    }
}

static pf_status list_series(pfi_layout *layout, tally *tallies) {
    uint32_t most = 0;
    for (size_t i = 0; i < layout->types.count; i++) {
        tally *type = &tallies[layout->types.items[i]->id];
        type->first_series = type->end_series = most;
        most += is_scattered(type) ? type->nodes : 0;
    }
    if (!most)
        return PF_OK;
    layout->series = pfi_allocate_zeroed(layout->allocator, most, sizeof *layout->series);
    if (!layout->series)
        return PF_ERROR_MEMORY;
    for (uint32_t at = 0; at < layout->node_count; at++)
        for (uint32_t i = layout->nodes[at].first_cell; i < layout->nodes[at].end_cell; i++)
            if (is_scattered(&tallies[layout->cells[i].id]))
                add_to_series(layout, &tallies[layout->cells[i].id], at);
    give_series_to_bands(layout, tallies);
    return PF_OK;
}

pf_status pfi_layout_describe_pages(pfi_layout *layout, const pfi_schema *schema) {
    layout->pages = pfi_allocate_zeroed(layout->allocator, pfi_layout_page_count(layout),
                                        sizeof *layout->pages);
    tally *tallies = pfi_allocate_zeroed(layout->allocator, schema->count, sizeof *tallies);
    pf_status status = layout->pages && tallies ? list_bands(layout, tallies) : PF_ERROR_MEMORY;
    if (status == PF_OK && !layout->shift)
        status = list_series(layout, tallies);
    pfi_release(layout->allocator, tallies);
    return status;
}
