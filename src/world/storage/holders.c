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

void pfi_holders_drop(pf_world *world, pf_type type, uint32_t page) {
    if (type >= world->holders.count)
        return;
    pfi_page_set *set = &world->holders.items[type];
    size_t at = pfi_page_set_search(set, page / PFI_LANES);
    if (at == set->count || set->items[at].number != page / PFI_LANES)
        return;
    set->items[at].pages &= ~pfi_bit(page);
    if (!set->items[at].pages)
        memmove(set->items + at, set->items + at + 1, (--set->count - at) * sizeof *set->items);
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

void pfi_holders_drop_layout(pf_world *world, const pfi_layout *layout, uint32_t first_page) {
    for (uint32_t position = 0; position < pfi_layout_page_count(layout); position++) {
        const pfi_layout_page *page = &layout->pages[position];
        pfi_holders_drop(world, PFI_ANY_OBJECT, first_page + position);
        for (const pfi_band *band = page->bands; band != page->bands + page->band_count; band++)
            pfi_holders_drop(world, band->id, first_page + position);
    }
}

size_t pfi_holders_size(const pf_world *world) {
    size_t size = world->holders.capacity * sizeof(pfi_page_set);
    for (size_t type = 0; type < world->holders.count; type++)
        size += world->holders.items[type].capacity * sizeof(pfi_page_word);
    return size;
}

void pfi_holders_trim(pf_world *world) {
    bool any_left = false;
    for (size_t type = 0; type < world->holders.count; type++) {
        any_left |= world->holders.items[type].count != 0;
        if (!world->holders.items[type].count)
            PFI_ARRAY_FREE(world->allocator, &world->holders.items[type]);
    }
    if (!any_left)
        PFI_ARRAY_FREE(world->allocator, &world->holders);
}
