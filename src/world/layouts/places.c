/* Placing a layout's nodes, and what a query needs to know of each page. */
#include "world/layouts/layouts.h"

/* The nodes that have the same types as this one. */
typedef struct archetype {
    const pfi_cell *cells;
    uint32_t cell_count;
    uint32_t next_place; /* at first, how many they are */
} archetype;

static bool is_same(const void *item, const void *key) {
    const archetype *a = item, *b = key;
    if (a->cell_count != b->cell_count)
        return false;
    for (uint32_t i = 0; i < a->cell_count; i++)
        if (a->cells[i].id != b->cells[i].id)
            return false;
    return true;
}

/* Lists them in the order of their first nodes, and notes each node's in its `place`. */
static pf_status list_archetypes(pfi_layout *layout, pfi_table *table, archetype *list) {
    archetype *found = NULL;
    for (pfi_node *node = layout->nodes; node < layout->nodes + layout->node_count; node++) {
        archetype own = {layout->cells + node->first_cell, node->end_cell - node->first_cell, 0};
        if (!found || !is_same(found, &own)) {
            uint64_t hash = 0;
            for (uint32_t i = 0; i < own.cell_count; i++)
                hash = pfi_hash_word(hash + own.cells[i].id);
            found = pfi_table_find(table, hash, is_same, &own);
            if (!found) {
                *(found = &list[table->count]) = own;
                PFI_TRY(pfi_table_insert(layout->allocator, table, hash, found));
            }
        }
        found->next_place++;
        node->place = (uint32_t)(found - list);
    }
    return PF_OK;
}

static pf_status place_by_archetype(pfi_layout *layout) {
    pfi_table table = {0};
    archetype *list = pfi_allocate(layout->allocator, layout->node_count * sizeof *list);
    pf_status status = list ? list_archetypes(layout, &table, list) : PF_ERROR_MEMORY;
    for (uint32_t i = 0, place = 0; status == PF_OK && i < table.count; i++) {
        uint32_t count = list[i].next_place;
        list[i].next_place = place;
        place += count;
    }
    for (uint32_t at = 0; status == PF_OK && at < layout->node_count; at++)
        layout->nodes[at].place = list[layout->nodes[at].place].next_place++;
    pfi_table_free(layout->allocator, &table);
    pfi_release(layout->allocator, list);
    return status;
}

pf_status pfi_layout_place_nodes(pfi_layout *layout) {
    layout->placed = pfi_allocate(layout->allocator, layout->node_count * sizeof *layout->placed);
    if (!layout->placed)
        return PF_ERROR_MEMORY;
    if (!layout->shift)
        PFI_TRY(place_by_archetype(layout));
    for (uint32_t at = 0; at < layout->node_count; at++) {
        if (layout->shift)
            layout->nodes[at].place = at;
        layout->placed[layout->nodes[at].place] = at;
    }
    return PF_OK;
}

/* `newest` has for each type its latest band, plus 1. */
static pf_status list_bands(pfi_layout *layout, size_t *newest) {
    PFI_ARRAY(pfi_band) bands = {0};
    size_t first = 0; /* of the page's */
    PFI_TRY(PFI_RESERVE(layout->allocator, &bands, 1));
    layout->bands = bands.items;
    for (uint32_t place = 0; place < layout->node_count; place++) {
        const pfi_node *node = &layout->nodes[layout->placed[place]];
        pfi_layout_page *page = &layout->pages[layout->shift ? place : place / PFI_LANES];
        uint64_t lanes = layout->shift ? UINT64_MAX : pfi_bit(place);
        first = page->lanes ? first : bands.count;
        page->lanes |= lanes;
        page->dormant |= node->dormant ? lanes : 0;
        PFI_TRY(PFI_RESERVE(layout->allocator, &bands, node->end_cell - node->first_cell));
        layout->bands = bands.items;
        for (uint32_t i = node->first_cell; i < node->end_cell; i++) {
            const pfi_cell *cell = &layout->cells[i];
            if (newest[cell->id] <= first) {
                bands.items[bands.count++] =
                    (pfi_band){0, cell->offset, cell->type->size, cell->id};
                newest[cell->id] = bands.count;
            }
            bands.items[newest[cell->id] - 1].lanes |= lanes;
        }
        page->band_count = bands.count - first;
    }
    for (uint32_t i = 0; i < pfi_layout_page_count(layout); i++)
        layout->pages[i].bands =
            i ? layout->pages[i - 1].bands + layout->pages[i - 1].band_count : layout->bands;
    return PF_OK;
}

pf_status pfi_layout_describe_pages(pfi_layout *layout, const pfi_schema *schema) {
    layout->pages = pfi_allocate_zeroed(layout->allocator, pfi_layout_page_count(layout),
                                        sizeof *layout->pages);
    size_t *newest = pfi_allocate_zeroed(layout->allocator, schema->count, sizeof *newest);
    pf_status status = layout->pages && newest ? list_bands(layout, newest) : PF_ERROR_MEMORY;
    pfi_release(layout->allocator, newest);
    return status;
}
