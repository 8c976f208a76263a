/* For each type, the pages that may hold it: what lets a query cost what it matches. */
#include "world/storage/storage.h"

pf_status pfi_holders_add(pf_world *world, pf_type type, uint32_t page) {
    while (world->holders.count <= type)
        PFI_TRY(PFI_PUSH(world->allocator, &world->holders, (pfi_page_set){0}));
    pfi_page_set *set = &world->holders.items[type];
    uint32_t number = page / PFI_LANES;
    size_t at = pfi_page_set_search(set, number);
    if (at == set->count || set->items[at].number != number) {
        PFI_TRY(PFI_RESERVE(world->allocator, set, 1));
        memmove(set->items + at + 1, set->items + at, (set->count++ - at) * sizeof *set->items);
        set->items[at] = (pfi_page_word){.number = number};
    }
    set->items[at].pages |= pfi_bit(page);
    return PF_OK;
}

pf_status pfi_holders_add_layout(pf_world *world, const pfi_layout *layout, uint32_t first_page) {
    for (uint32_t position = 0; position < pfi_layout_page_count(layout); position++) {
        const pfi_layout_page *page = &layout->pages[position];
        PFI_TRY(pfi_holders_add(world, PFI_ANY_OBJECT, first_page + position));
        for (const pfi_band *band = page->bands; band != page->bands + page->band_count; band++)
            PFI_TRY(pfi_holders_add(world, band->id, first_page + position));
    }
    return PF_OK;
}

size_t pfi_holders_size(const pf_world *world) {
    size_t size = world->holders.capacity * sizeof(pfi_page_set);
    for (size_t type = 0; type < world->holders.count; type++)
        size += world->holders.items[type].capacity * sizeof(pfi_page_word);
    return size;
}

static bool holds(const pf_world *world, uint32_t number, pf_type type) {
    const pfi_page *page = &world->pages[number];
    return pfi_column_of(page->overlay, type) ||
           (page->chunk != &world->vacant &&
            (type == PFI_ANY_OBJECT || pfi_band_of(page->chunk, number * PFI_LANES, type)));
}

void pfi_holders_trim(pf_world *world) {
    bool any_left = false;
    for (pf_type type = 0; type < world->holders.count; type++) {
        pfi_page_set *set = &world->holders.items[type];
        size_t kept = 0;
        for (size_t i = 0; i < set->count; i++) {
            pfi_page_word word = set->items[i];
            for (uint64_t pages = word.pages; pages; pages &= pages - 1)
                if (!holds(world, word.number * PFI_LANES + pfi_lowest_bit(pages), type))
                    word.pages ^= pages & (0 - pages);
            if (word.pages)
                set->items[kept++] = word;
        }
        set->count = kept;
        any_left |= kept != 0;
        if (!kept)
            PFI_ARRAY_FREE(world->allocator, set);
    }
    if (!any_left)
        PFI_ARRAY_FREE(world->allocator, &world->holders);
}
