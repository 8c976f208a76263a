/* Walking the hierarchy, also onward from an object that has just been destroyed or moved. */
#include "world/objects/edit.h"

#include <prefab/hierarchy.h>

static pf_object handle_or_none(const pf_world *world, uint32_t index) {
    return index ? pfi_handle(world, index) : (pf_object){0};
}

pf_object pf_parent(const pf_world *world, pf_object object) {
    return handle_or_none(
        world, pfi_world_check(world, object) == PF_OK ? pfi_parent(world, pfi_index(object)) : 0);
}

pf_object pf_first_child(const pf_world *world, pf_object object) {
    return handle_or_none(world, pfi_world_check(world, object) == PF_OK
                                     ? pfi_first_child(world, pfi_index(object))
                                     : 0);
}

static const pfi_departure *departure(const pf_world *world, uint64_t number) {
    return &world->departures[number % PFI_DEPARTURES];
}

/* Whether a walk over the children of `root`, or over its whole tree, covers this parent's. One
 * that has been destroyed since is taken to have been inside. A `root` of 0 covers all. */
static bool covers(const pf_world *world, uint32_t root, bool is_tree, pf_object parent) {
    if (!pfi_live_chunk(world, parent))
        return !root || is_tree;
    return !root ||
           (is_tree ? pfi_is_inside(world, pfi_index(parent), root) : pfi_index(parent) == root);
}

/* The place in that walk which the object last left, brought up to date with all that has left
 * since. In a tree, a parent that was destroyed gives way to its own place. */
static bool find_place(const pf_world *world, pf_object object, uint32_t root, bool is_tree,
                       pfi_departure *place) {
    uint64_t end = world->departure_count, number = end;
    /* A destroyed object whose last departure was to another place went with an ancestor. */
    bool doubtful = (is_tree || !root) && !pfi_live_chunk(world, object);
    for (;;) {
        if (number == 0 || end - number == PFI_DEPARTURES)
            return false;
        *place = *departure(world, --number);
        if (place->object.id != object.id)
            continue;
        if (doubtful && place->attached)
            return false;
        if (covers(world, root, is_tree, place->parent))
            break;
        doubtful = false;
    }
    while (++number < end) {
        const pfi_departure *later = departure(world, number);
        if (later->parent.id == place->parent.id && pfi_index(later->object) == place->next)
            place->next = later->next;
        else if (is_tree && later->object.id == place->parent.id &&
                 !pfi_live_chunk(world, later->object))
            *place = *later;
    }
    return pfi_live_chunk(world, place->parent);
}

pf_object pf_next_sibling(const pf_world *world, pf_object object) {
    if (PFI_LIKELY(world && pfi_live_chunk(world, object)))
        return handle_or_none(world, pfi_next_sibling(world, pfi_index(object)));
    pfi_departure place;
    if (world && find_place(world, object, 0, false, &place))
        return handle_or_none(world, place.next);
    (void)pfi_world_check(world, object);
    return (pf_object){0};
}

pf_object pf_next_child(const pf_world *world, pf_object parent, pf_object child) {
    if (!child.id)
        return pf_first_child(world, parent);
    if (pfi_world_check(world, parent) != PF_OK)
        return (pf_object){0};
    if (pfi_live_chunk(world, child) && pfi_parent(world, pfi_index(child)) == pfi_index(parent))
        return handle_or_none(world, pfi_next_sibling(world, pfi_index(child)));
    pfi_departure place;
    if (find_place(world, child, pfi_index(parent), false, &place))
        return handle_or_none(world, place.next);
    if (pfi_world_check(world, child) == PF_OK)
        (void)PFI_FAIL(PF_ERROR_ARGUMENT, "the object is no child of that parent");
    return (pf_object){0};
}

size_t pf_child_count(const pf_world *world, pf_object object) {
    size_t count = 0;
    for (uint32_t child = pfi_index(pf_first_child(world, object)); child;
         child = pfi_next_sibling(world, child))
        count++;
    return count;
}

/* Only an object whose move is remembered is worth the climb that tells. */
static bool has_moved_out(const pf_world *world, uint32_t root, pf_object object) {
    uint32_t index = pfi_index(object);
    const pfi_overlay *overlay = pfi_overlay_of(world, index);
    return overlay && overlay->links &&
           departure(world, pfi_links_of(world, index)->departure)->object.id == object.id &&
           !pfi_is_inside(world, index, root);
}

pf_object pf_next_in_tree(const pf_world *world, pf_object root, pf_object object) {
    if (pfi_world_check(world, root) != PF_OK)
        return (pf_object){0};
    uint32_t top = pfi_index(root);
    if (PFI_LIKELY(pfi_live_chunk(world, object) && !has_moved_out(world, top, object)))
        return handle_or_none(world, pfi_next_in_tree(world, top, pfi_index(object)));
    pfi_departure place;
    if (find_place(world, object, top, true, &place) && covers(world, top, true, place.parent))
        return handle_or_none(world, place.next
                                         ? place.next
                                         : pfi_after_subtree(world, top, pfi_index(place.parent)));
    if (pfi_world_check(world, object) == PF_OK)
        (void)PFI_FAIL(PF_ERROR_ARGUMENT, "the object is not below that root");
    return (pf_object){0};
}

size_t pf_world_roots(const pf_world *world, pf_object *roots, size_t capacity) {
    if (pfi_world_check_given(world) != PF_OK)
        return 0;
    size_t count = 0;
    for (uint32_t index = pfi_next_root(world, 0); index;
         index = pfi_next_root(world, index), count++)
        if (roots && count < capacity)
            roots[count] = pfi_handle(world, index);
    return count;
}

uint32_t pfi_next_root(const pf_world *world, uint32_t index) {
    for (index++; index >> PFI_LANE_BITS < world->page_count; index++) {
        if (!pfi_chunk_of(world, index)->live)
            index |= PFI_LANES - 1;
        else if (pfi_live_chunk(world, pfi_handle(world, index)) && !pfi_parent(world, index))
            return index;
    }
    return 0;
}
