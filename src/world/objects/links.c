/* The links between objects that have left their layout's place. */
#include "world/objects/edit.h"

/* A walk over children skips those that have left home; a gap this long is closed. */
#define LONGEST_GAP 64

PFI_INLINE void insert(pf_world *world, uint32_t index, uint32_t parent, uint32_t before) {
    pfi_extra *children = pfi_reserved_extra(world, parent);
    pfi_overlay *overlay = pfi_overlay_of(world, index);
    uint32_t *after_new = before ? &pfi_links_of(world, before)->previous : &children->last;
    uint32_t previous = *after_new;
    pfi_links *links = pfi_links_of(world, index);
    *links = (pfi_links){parent, previous, before, links->departure};
    *(previous ? &pfi_links_of(world, previous)->next : &children->first) = index;
    *after_new = index;
    overlay->moved |= pfi_bit(index);
    pfi_mark_edited(world, parent);
}

PFI_INLINE void take_out(pf_world *world, pfi_links links) {
    pfi_extra *children = pfi_reserved_extra(world, links.parent);
    *(links.previous ? &pfi_links_of(world, links.previous)->next : &children->first) = links.next;
    *(links.next ? &pfi_links_of(world, links.next)->previous : &children->last) = links.previous;
}

/* Gives its place in the world's ring. */
PFI_INLINE uint32_t depart(pf_world *world, pf_object object, uint32_t parent, uint32_t next) {
    uint32_t place = (uint32_t)(world->departure_count++ % PFI_DEPARTURES);
    world->departures[place] = (pfi_departure){object, pfi_handle(world, parent), next, false};
    return place;
}

static uint32_t next_at_home(const pf_world *world, uint32_t index) {
    return pfi_first_at_home(world, index, pfi_layout_node_of(world, index)->next);
}

/* Lists all of an object's children, in the same order. */
static pf_status spill(pf_world *world, uint32_t parent) {
    PFI_TRY(pfi_reserve_extra(world, parent));
    uint32_t first = pfi_first_home_child(world, parent);
    for (uint32_t child = first; child; child = next_at_home(world, child))
        PFI_TRY(pfi_reserve_links(world, child));
    uint32_t listed = pfi_first_listed(world, parent);
    for (uint32_t child = first; child; child = next_at_home(world, child))
        insert(world, child, parent, listed);
    pfi_overlay_of(world, parent)->spilled |= pfi_bit(parent);
    return PF_OK;
}

static uint32_t gap_around(const pf_world *world, uint32_t index) {
    const pfi_chunk *chunk = pfi_chunk_of(world, index);
    const pfi_node *nodes = chunk->layout->nodes, *node = &nodes[pfi_node_of(chunk, index)];
    uint32_t gap = 0;
    for (uint32_t at = node->previous; gap < LONGEST_GAP && at != PFI_NO_NODE &&
                                       !pfi_is_home(world, pfi_index_of_node(chunk, index, at));
         at = nodes[at].previous)
        gap++;
    for (uint32_t at = node->next; gap < LONGEST_GAP && at != PFI_NO_NODE &&
                                   !pfi_is_home(world, pfi_index_of_node(chunk, index, at));
         at = nodes[at].next)
        gap++;
    return gap;
}

/* Without the memory for it, walks are slower but still right. */
static PFI_NOINLINE void close_gaps(pf_world *world, uint32_t parent) {
    pfi_saved_error error;
    pfi_error_save(&error);
    if (spill(world, parent) != PF_OK)
        pfi_error_restore(&error);
}

void pfi_unlink(pf_world *world, uint32_t index) {
    uint32_t parent = pfi_parent(world, index);
    if (!parent)
        return;
    depart(world, pfi_handle(world, index), parent, pfi_next_sibling(world, index));
    if (!pfi_is_moved(world, index) && gap_around(world, index) == LONGEST_GAP)
        close_gaps(world, parent);
    if (!pfi_is_moved(world, index))
        return;
    take_out(world, *pfi_links_of(world, index));
    pfi_overlay_of(world, index)->moved &= ~pfi_bit(index);
}

pf_status pfi_link_reserve(pf_world *world, uint32_t index, uint32_t parent, uint32_t before) {
    PFI_TRY(pfi_reserve_links(world, index));
    if (before && !pfi_is_moved(world, before))
        return spill(world, parent);
    return parent ? pfi_reserve_extra(world, parent) : PF_OK;
}

void pfi_link(pf_world *world, uint32_t index, uint32_t parent, uint32_t before) {
    pfi_links *links = pfi_links_of(world, index);
    uint64_t number = world->departure_count;
    pfi_unlink(world, index);
    if (world->departure_count != number)
        links->departure = (uint32_t)(number % PFI_DEPARTURES);
    pfi_departure *departure = &world->departures[links->departure];
    if (departure->object.id == pfi_handle(world, index).id)
        departure->attached = parent != 0;
    pfi_overlay_of(world, index)->relinked |= pfi_bit(index);
    bool is_root = pfi_node_of(pfi_chunk_of(world, index), index) == 0;
    if (!is_root)
        pfi_mark_edited(world, index);
    if (parent) {
        insert(world, index, parent, before);
        if (world->spawnings && pfi_is_hidden(world, parent))
            pfi_set_hidden(world, index, true);
    } else if (!is_root) {
        *links = (pfi_links){.departure = links->departure};
        pfi_overlay_of(world, index)->moved |= pfi_bit(index);
    }
}

/* No flag in its page is reversed, and its layout has none that is off. */
PFI_INLINE bool is_plainly_active(const pfi_page *page) {
    return !page->flipped_dormant && !page->chunk->layout->has_inactive;
}

bool pfi_link_simply(pf_world *world, pf_object object, uint32_t parent) {
    uint32_t index = pfi_index(object), lane = index % PFI_LANES;
    const pfi_page *page = pfi_page_of(world, index), *parent_page = pfi_page_of(world, parent);
    pfi_overlay *overlay = page->overlay;
    if (!overlay || !(overlay->moved >> lane & 1) || !parent_page->overlay ||
        !parent_page->overlay->extras || !is_plainly_active(page) ||
        !is_plainly_active(parent_page))
        return false;
    bool childless =
        page->chunk->node_count == 1 && !(overlay->extras && overlay->extras[lane].first);
    pfi_links *links = &overlay->links[lane];
    if (!links->parent || (childless ? parent == index : pfi_is_inside(world, parent, index)))
        return false;
    links->departure = depart(world, object, links->parent, links->next);
    world->departures[links->departure].attached = true;
    overlay->relinked |= pfi_bit(index);
    take_out(world, *links);
    insert(world, index, parent, 0);
    return true;
}

void pfi_link_roots(pf_world *world, const pfi_chunk *chunk, uint64_t slots, uint32_t parent) {
    pfi_extra *children = pfi_reserved_extra(world, parent);
    pfi_overlay *overlay = pfi_overlay_of(world, chunk->first);
    uint32_t previous = children->last, first = chunk->first;
    uint32_t *next = previous ? &pfi_links_of(world, previous)->next : &children->first;
    overlay->moved |= slots;
    for (pfi_links *links = overlay->links; slots; slots &= slots - 1) {
        uint32_t slot = pfi_lowest_bit(slots);
        links[slot].parent = parent;
        links[slot].previous = previous;
        *next = previous = first + slot;
        next = &links[slot].next;
    }
    *next = 0;
    children->last = previous;
    pfi_mark_edited(world, parent);
}

bool pfi_is_inside(const pf_world *world, uint32_t index, uint32_t root) {
    if (!pfi_first_child(world, root))
        return index == root;
    while (index && index != root)
        index = pfi_parent(world, index);
    return index == root;
}

uint32_t pfi_next_root(const pf_world *world, uint32_t index) {
    for (index++; index >> PFI_LANE_BITS < world->page_count; index++) {
        const pfi_page *page = pfi_page_of(world, index);
        if (!page->chunk->live ||
            (pfi_place_of(page->chunk, index) && !(page->overlay && page->overlay->moved)))
            index |= PFI_LANES - 1;
        else if (pfi_live_chunk(world, pfi_handle(world, index)) && !pfi_parent(world, index) &&
                 !pfi_is_hidden(world, index))
            return index;
    }
    return 0;
}
