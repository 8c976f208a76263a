/* Listing all that differs between two states of one world, by index, a part at a time. */
#include "text/print/compare.h"

/* The quick way past most objects of a large world. Containers' items lie outside those bytes. */
static bool is_untouched(const pfi_comparer *self, uint32_t index) {
    const pf_world *a = self->sides[0].world, *b = self->sides[1].world;
    const pfi_chunk *first = pfi_chunk_of(a, index), *second = pfi_chunk_of(b, index);
    const pfi_layout *layout = first->layout;
    if (layout != second->layout || layout->parts.count || first->first != second->first ||
        pfi_overlay_of(a, index) || pfi_overlay_of(b, index) ||
        ((first->edited | second->edited) & pfi_slot_bit(first, index)) ||
        a->schedule.queue.count || b->schedule.queue.count)
        return false;
    const pfi_node *node = pfi_layout_node_of(a, index);
    const uint8_t *one = pfi_slot_data(first, pfi_slot_of(first, index));
    const uint8_t *other = pfi_slot_data(second, pfi_slot_of(second, index));
    for (uint32_t i = node->first_cell; i < node->end_cell; i++) {
        const pfi_cell *cell = &layout->cells[i];
        if (memcmp(one + cell->offset, other + cell->offset, cell->type->size) != 0)
            return false;
    }
    return true;
}

static void list_object(pfi_comparer *self, uint32_t index) {
    const pfi_listing *listing = self->listing;
    const pf_object both[2] = {pfi_shown_at(self->sides[0].world, index),
                               pfi_shown_at(self->sides[1].world, index)};
    pf_object *named = self->mismatch->objects;
    self->listed = index;
    self->work += PFI_WORK_OF_AN_OBJECT;
    if (both[0].id != both[1].id) {
        for (size_t side = 0; side < 2; side++) {
            if (!both[side].id || !(side ? listing->added : listing->removed))
                continue;
            named[side] = both[side];
            named[!side] = (pf_object){0};
            pfi_word_lone(self, side);
            pfi_mismatch_end(self);
        }
    } else if (both[0].id && listing->changed && !is_untouched(self, index)) {
        const uint32_t pair[2] = {index, index};
        named[0] = named[1] = both[0];
        self->work += PFI_WORK_OF_A_PAIR;
        pfi_compare_pair(self, pair);
    }
}

static uint64_t live_lanes_in(const pf_world *world, uint64_t page) {
    return page < world->page_count ? pfi_live_lanes(&world->pages[page]) : 0;
}

bool pfi_list_differences(const pf_world *before, const pf_world *after, pfi_listing *listing) {
    char buffer[PFI_PRINT_BUFFER_SIZE];
    pf_mismatch mismatch = {.found = true};
    pfi_comparer self = {.sides = {{before, pfi_world_newest_schema(before, NULL), NULL},
                                   {after, pfi_world_newest_schema(after, NULL), NULL}},
                         .mismatch = &mismatch,
                         .listing = listing,
                         .printer.buffer = buffer};
    size_t pages = before->page_count > after->page_count ? before->page_count : after->page_count;
    while (listing->next / PFI_LANES < pages && self.work < PFI_WORK_OF_A_CALL) {
        uint64_t page = listing->next / PFI_LANES;
        uint64_t lanes = (live_lanes_in(before, page) | live_lanes_in(after, page)) &
                         UINT64_MAX << listing->next % PFI_LANES;
        self.work += PFI_WORK_OF_A_PAGE;
        for (; lanes && self.work < PFI_WORK_OF_A_CALL; lanes &= lanes - 1)
            list_object(&self, (uint32_t)(page * PFI_LANES) + pfi_lowest_bit(lanes));
        listing->next = page * PFI_LANES + (lanes ? pfi_lowest_bit(lanes) : PFI_LANES);
    }
    for (size_t side = 0; side < 2; side++)
        pfi_schema_release(self.sides[side].schema);
    return listing->next / PFI_LANES < pages;
}
