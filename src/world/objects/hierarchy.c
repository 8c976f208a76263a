/* Attaching objects, and walking the hierarchy, also onward from an object that has just been
 * destroyed or moved. */
#include "world/objects/edit.h"

#include <prefab/hierarchy.h>

static bool is_uniform(pf_vec3 vector, float each) {
    return vector.x == each && vector.y == each && vector.z == each;
}

static bool is_identity(const pf_transform *transform) {
    pf_quat turn = transform->rotation;
    return is_uniform(transform->position, 0) && is_uniform(transform->scale, 1) &&
           is_uniform((pf_vec3){turn.x, turn.y, turn.z}, 0) && turn.w == 1;
}

/* Rewrites the Transform so that the object stays in place below `parent`. */
static pf_status keep_in_place(pf_world *world, uint32_t index, uint32_t parent, bool *added) {
    pf_transform local;
    PFI_TRY(pfi_transform_below(world, index, parent, &local));
    pf_transform *transform = pfi_component(world, index, PF_TRANSFORM);
    if (transform) {
        *transform = local;
    } else if (!is_identity(&local)) {
        if (!pfi_component_add(world, index, world->schema->types[PF_TRANSFORM], &local))
            return PF_ERROR_MEMORY;
        *added = true;
    }
    return PF_OK;
}

/* A Transform that was just added hears nothing before its create hook. */
static void announce_activity(pf_world *world, uint32_t index, bool added) {
    pfi_column *column = added ? pfi_column_of(pfi_overlay_of(world, index), PF_TRANSFORM) : NULL;
    if (column)
        column->unborn |= pfi_bit(index);
    pfi_announce_activity(world, index);
    if (column)
        column->unborn &= ~pfi_bit(index);
}

static pf_status move(pf_world *world, pf_object object, uint32_t parent, uint32_t before,
                      pf_attach_mode mode) {
    uint32_t index = pfi_index(object);
    if (mode != PF_ATTACH_KEEP_LOCAL && mode != PF_ATTACH_KEEP_GLOBAL)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "%d is no attach mode", (int)mode);
    if (pfi_is_inside(world, parent, index))
        return PFI_FAIL(PF_ERROR_CYCLE, "cannot attach '%.*s' into its own subtree",
                        PFI_SHOW(pfi_object_name(world, index)));
    PFI_TRY(pfi_world_check_lasting(world, parent));
    if (PFI_UNLIKELY(world->spawnings))
        PFI_TRY(pfi_check_stays_hidden(world, index, parent));
    if (before == index)
        return PF_OK;
    PFI_TRY(pfi_link_reserve(world, index, parent, before));
    bool rewrite = mode == PF_ATTACH_KEEP_GLOBAL && parent != pfi_parent(world, index),
         added = false;
    if (rewrite)
        PFI_TRY(keep_in_place(world, index, parent, &added));
    pfi_link(world, index, parent, before);
    pfi_world_sync(world);
    if (pfi_refresh_activity(world, index))
        announce_activity(world, index, added);
    if (added)
        pfi_run_create_hook(world, index, PF_TRANSFORM);
    else if (rewrite && pfi_component(world, index, PF_TRANSFORM))
        pfi_world_changed(world, object, PF_TRANSFORM);
    return PF_OK;
}

pf_status pf_attach(pf_world *world, pf_object object, pf_object parent, pf_attach_mode mode) {
    PFI_TRY(pfi_world_check_editable(world, object));
    if (PFI_UNLIKELY(!pfi_live_chunk(world, parent)))
        return pfi_world_check(world, parent);
    if (mode == PF_ATTACH_KEEP_LOCAL && !world->endings && !world->spawnings &&
        pfi_link_simply(world, object, pfi_index(parent)))
        return PF_OK;
    return move(world, object, pfi_index(parent), 0, mode);
}

pf_status pf_attach_before(pf_world *world, pf_object object, pf_object sibling,
                           pf_attach_mode mode) {
    PFI_TRY(pfi_world_check_editable(world, object));
    PFI_TRY(pfi_world_check(world, sibling));
    uint32_t parent = pfi_parent(world, pfi_index(sibling));
    if (!parent)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "the sibling has no parent, and roots have no order");
    return move(world, object, parent, pfi_index(sibling), mode);
}

pf_status pf_detach(pf_world *world, pf_object object, pf_attach_mode mode) {
    PFI_TRY(pfi_world_check_editable(world, object));
    return move(world, object, 0, 0, mode);
}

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

static PFI_NOINLINE pf_object next_in_any_tree(const pf_world *world, pf_object root,
                                               pf_object object) {
    if (pfi_world_check_given(world) != PF_OK || pfi_world_check(world, root) != PF_OK)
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

/* In an unedited instance, the next object is the next node. */
pf_object pf_next_in_tree(const pf_world *world, pf_object root, pf_object object) {
    const pfi_chunk *chunk = world ? pfi_live_chunk(world, root) : NULL;
    if (chunk && !(chunk->edited & pfi_slot_bit(chunk, pfi_index(root)))) {
        const pfi_layout *layout = chunk->layout;
        uint32_t top = pfi_node_of(chunk, pfi_index(root)), end = layout->nodes[top].end;
        pf_object first = pfi_slot_root(chunk, pfi_slot_of(chunk, pfi_index(root)));
        uint32_t node = pfi_layout_node(layout, first, object);
        if (node >= top && node < end)
            return node + 1 == end ? (pf_object){0} : pfi_layout_object(layout, first, node + 1);
    }
    return next_in_any_tree(world, root, object);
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
