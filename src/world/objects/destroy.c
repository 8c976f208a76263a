/* Destroying subtrees without allocating, after their hooks in the reverse of pre-order. */
#include "world/objects/edit.h"

/* From this depth of hooks on, a chain of destroys goes on in a loop and not on the stack. */
#define DEEPEST_CHAIN 64U

void pfi_release_cells(pf_world *world, const pfi_layout *layout, uint8_t *slot, uint32_t count) {
    for (const pfi_cell *cell = layout->cells; cell < layout->cells + count; cell++)
        pfi_value_release(&world->heap, cell->type, slot + cell->offset);
}

/* Whether nothing but its slot, and perhaps its root's parent, knows of this instance. */
PFI_INLINE bool goes_whole(const pfi_chunk *chunk, uint32_t index) {
    return pfi_is_plain_root(chunk, index) && !(chunk->grouped & pfi_slot_bit(chunk, index));
}

void pfi_release_slots(pf_world *world, const pfi_chunk *chunk, uint64_t slots) {
    const pfi_layout *layout = chunk->layout;
    bool counted = layout->strings.count && pfi_heap_may_count(&world->heap);
    for (uint64_t left = counted ? slots : 0; left; left &= left - 1) {
        uint8_t *data = pfi_slot_data(chunk, pfi_lowest_bit(left));
        for (const uint32_t *at = layout->strings.items, *end = at + layout->strings.count;
             at != end; at++)
            if (PFI_UNLIKELY(pfi_string_counted(*(pf_string *)(void *)(data + *at))))
                pfi_string_release((void *)(data + *at));
    }
    for (size_t i = 0; i < layout->parts.count; i++)
        pfi_release_rows(
            &world->heap, layout->parts.items[i].type,
            (pfi_selection){chunk->data + layout->parts.items[i].offset, chunk->stride, slots});
}

PFI_INLINE void discard_whole(pf_world *world, pfi_chunk *chunk, uint32_t index) {
    uint32_t slot = pfi_slot_of(chunk, index);
    if (pfi_slots_may_own(world, chunk->layout))
        pfi_release_slots(world, chunk, pfi_bit(slot));
    world->count -= chunk->node_count;
    pfi_slot_give_up(world, chunk, slot);
}

static void clear_overlay(pf_world *world, pfi_overlay *overlay, uint32_t index) {
    uint64_t bit = pfi_bit(index);
    for (size_t i = 0; i < overlay->columns.count; i++) {
        pfi_column *column = &overlay->columns.items[i];
        if (column->added & bit)
            pfi_cell_release(world, column, index);
        column->added &= ~bit;
        column->removed &= ~bit;
        column->unborn &= ~bit;
        column->replaced &= ~bit;
    }
    if (overlay->extras) {
        pfi_extra *extra = &overlay->extras[index % PFI_LANES];
        pfi_string_release(&extra->name);
        pfi_groups_leave_all(world, extra);
        if (extra->binding || overlay->owners)
            pfi_unbind(world, index);
        *extra = (pfi_extra){0};
    }
    overlay->moved &= ~bit;
    overlay->spilled &= ~bit;
    overlay->renamed &= ~bit;
}

/* One object, whose children are gone; or a whole instance. */
static void discard_leaf(pf_world *world, uint32_t index) {
    pfi_page *page = pfi_page_of(world, index);
    pfi_chunk *chunk = page->chunk;
    if (goes_whole(chunk, index)) {
        if (page->overlay)
            page->overlay->moved &= ~pfi_bit(index);
        discard_whole(world, chunk, index);
        return;
    }
    for (pfi_components walk = pfi_components_of(world, index); pfi_components_next(&walk);)
        if (walk.type->holds & PFI_HOLDS_MEMORY)
            pfi_value_release(&world->heap, walk.type, walk.value);
    if (page->overlay)
        clear_overlay(world, page->overlay, index);
    uint32_t slot = pfi_slot_of(chunk, index);
    page->dead |= pfi_bit(index);
    page->hidden &= ~pfi_bit(index);
    pfi_mark_edited(world, index);
    world->count--;
    if (++chunk->dead_counts[slot] == chunk->node_count)
        pfi_slot_give_up(world, chunk, slot);
}

PFI_INLINE uint32_t first_leaf(const pf_world *world, uint32_t index) {
    for (;;) {
        uint32_t child =
            goes_whole(pfi_chunk_of(world, index), index) ? 0 : pfi_first_child(world, index);
        if (!child)
            return index;
        index = child;
    }
}

void pfi_discard(pf_world *world, uint32_t root) {
    for (uint32_t index = first_leaf(world, root); index != root;) {
        uint32_t sibling = pfi_next_sibling(world, index);
        uint32_t next = sibling ? first_leaf(world, sibling) : pfi_parent(world, index);
        discard_leaf(world, index);
        index = next;
    }
    /* Not sooner: once unlinked, it counts as at home, and its home may be inside this subtree. */
    pfi_unlink(world, root);
    discard_leaf(world, root);
}

static uint32_t last_home_child(const pf_world *world, uint32_t parent) {
    uint32_t last = 0;
    for (uint32_t child = pfi_first_home_child(world, parent); child;
         child = pfi_first_at_home(world, child, pfi_layout_node_of(world, child)->next))
        last = child;
    return last;
}

static uint32_t previous_sibling(const pf_world *world, uint32_t index) {
    if (pfi_is_moved(world, index)) {
        const pfi_links *links = pfi_links_of(world, index);
        return links->previous ? links->previous : last_home_child(world, links->parent);
    }
    for (uint32_t node; (node = pfi_layout_node_of(world, index)->previous) != PFI_NO_NODE;) {
        index = pfi_index_of_node(pfi_chunk_of(world, index), index, node);
        if (pfi_is_home(world, index))
            return index;
    }
    return 0;
}

/* The last object of the subtree in pre-order. */
static uint32_t last_below(const pf_world *world, uint32_t index) {
    for (;;) {
        const pfi_extra *extra = pfi_extra_of(world, index);
        uint32_t child = extra && extra->last ? extra->last : last_home_child(world, index);
        if (!child)
            return index;
        index = child;
    }
}

static PFI_NOINLINE void end_tree(pf_world *world, uint32_t root) {
    for (uint32_t index = last_below(world, root); index != root;) {
        pfi_run_destroy_hooks(world, index);
        uint32_t sibling = previous_sibling(world, index);
        index = sibling ? last_below(world, sibling) : pfi_parent(world, index);
    }
    pfi_run_destroy_hooks(world, root);
    for (uint32_t index = root; index; index = pfi_next_in_tree(world, root, index))
        pfi_page_of(world, index)->ended &= ~pfi_bit(index);
}

/* Whether the instance is just its layout's cells, and every listener knows of each. */
PFI_INLINE bool ends_whole(const pf_world *world, const pfi_chunk *chunk, uint32_t root,
                           pf_cause cause) {
    return root - chunk->first == pfi_slot_of(chunk, root) &&
           !((chunk->edited | chunk->unborn) & pfi_bit(root - chunk->first)) &&
           cause != PF_CAUSE_CANCEL && !pfi_is_hidden(world, root);
}

PFI_INLINE void end_whole(pf_world *world, const pfi_chunk *chunk, pf_object root) {
    const pfi_layout *layout = chunk->layout;
    uint8_t *data = pfi_slot_data(chunk, pfi_index(root) - chunk->first);
    /* No other hook asks what has ended. */
    bool marks = world->hook_kinds & (PFI_HOOK_CHANGED | PFI_HOOK_ACTIVE | PFI_HOOK_CLONE);
    const pfi_cell *cell = layout->cells + layout->cell_count;
    for (uint32_t node = layout->node_count; node--;) {
        pf_object object = pfi_layout_object(layout, root, node);
        if (marks)
            pfi_page_of(world, pfi_index(object))->ended |= pfi_bit(pfi_index(object));
        for (const pfi_cell *first = layout->cells + layout->nodes[node].first_cell;
             cell != first;) {
            const pfi_listeners *listeners = pfi_hooks_of(world, (--cell)->id);
            for (size_t i = listeners->sets.count; i--;)
                pfi_tell_destroyed(world, &listeners->sets.items[i], object, cell->id,
                                   data + cell->offset);
        }
    }
    for (uint32_t node = 0; marks && node < layout->node_count; node++) {
        uint32_t index = pfi_index(pfi_layout_object(layout, root, node));
        pfi_page_of(world, index)->ended &= ~pfi_bit(index);
    }
}

PFI_INLINE void destroy_now(pf_world *world, pfi_chunk *chunk, pf_object object, pf_cause cause) {
    uint32_t root = pfi_index(object);
    bool whole = ends_whole(world, chunk, root, cause);
    if ((whole ? chunk->pool->hooks : pfi_hooks_below(world, chunk, root)) & PFI_HOOK_DESTROY) {
        pfi_ending ending = {root, 0, world->endings};
        pf_cause outer = world->cause;
        pfi_world_sync(world);
        world->endings = &ending;
        world->cause = cause;
        if (whole)
            end_whole(world, chunk, object);
        else
            end_tree(world, root);
        world->cause = outer;
        world->endings = ending.outer;
    }
    if (whole && !(chunk->grouped & pfi_bit(root - chunk->first)) && !pfi_is_moved(world, root))
        discard_whole(world, chunk, root);
    else
        pfi_discard(world, root);
}

static PFI_NOINLINE void destroy_at(pf_world *world, uint32_t root, pf_cause cause) {
    destroy_now(world, pfi_chunk_of(world, root), pfi_handle(world, root), cause);
}

/* A chain that destroys more than there was feeds on its own spawns, and is a runaway. */
void pfi_destroy_doomed(pf_world *world) {
    size_t allowed = world->count + PFI_MAX_HOOK_DEPTH;
    world->hook_depth++;
    for (size_t i = 0, destroyed = 0; i < world->doomed.count; i++) {
        pfi_doomed due = world->doomed.items[i];
        if (!pfi_live_chunk(world, due.object))
            continue;
        if (++destroyed == allowed)
            pfi_hooks_run_away(world, 0);
        world->postponing = false;
        destroy_at(world, pfi_index(due.object), due.cause);
    }
    world->postponing = false;
    world->doomed.count = 0;
    if (--world->hook_depth == 0)
        world->runaway = false;
}

void pfi_destroy(pf_world *world, uint32_t root, pf_cause cause) {
    destroy_at(world, root, cause);
    pfi_destroy_postponed(world);
}

static PFI_NOINLINE pf_status destroy_from_hook(pf_world *world, pf_object object,
                                                pf_cause cause) {
    uint32_t root = pfi_index(object);
    if (pfi_is_dying(world, root))
        return PF_OK;
    bool waits = (world->postponing || world->hook_depth >= DEEPEST_CHAIN) &&
                 (pfi_hooks_below(world, pfi_chunk_of(world, root), root) & PFI_HOOK_DESTROY);
    bool too_deep = waits;
    for (const pfi_ending *ending = world->endings; ending && !waits; ending = ending->outer)
        waits = pfi_is_inside(world, ending->index, root);
    if (!waits) {
        pfi_destroy(world, root, cause);
        return PF_OK;
    }
    PFI_TRY(PFI_PUSH(world->allocator, &world->doomed, (pfi_doomed){object, cause}));
    world->postponing |= too_deep;
    return PF_OK;
}

static PFI_NOINLINE pf_status destroy_checked(pf_world *world, pf_object object, pf_cause cause) {
    PFI_TRY(pfi_world_check_thawed(world));
    pfi_chunk *chunk = pfi_live_chunk(world, object);
    if (!chunk)
        return pfi_world_check(world, object);
    if (world->endings)
        return destroy_from_hook(world, object, cause);
    destroy_now(world, chunk, object, cause);
    pfi_destroy_postponed(world);
    return PF_OK;
}

pf_status pf_unload(pf_world *world, pf_object object) {
    return destroy_checked(world, object, PF_CAUSE_UNLOAD);
}

/* The lanes of this page that have the root of an instance which nothing but its slot knows of,
 * and no hook. */
PFI_INLINE uint64_t plain_roots(const pf_world *world, uint32_t index, pfi_chunk **found) {
    if (PFI_UNLIKELY(index / PFI_LANES >= world->page_count))
        return 0;
    const pfi_page *page = pfi_page_of(world, index);
    pfi_chunk *chunk = *found = page->chunk;
    uint64_t slots = chunk->live & ~(chunk->edited | chunk->grouped | chunk->unborn |
                                     chunk->cloned | page->hidden);
    if (page->overlay)
        slots &= ~page->overlay->moved;
    if (!slots || index - chunk->first >= PFI_LANES || (chunk->pool->hooks & PFI_HOOK_DESTROY))
        return 0;
    return slots;
}

/* Moves the slot on to its next generation, if the object is one of those roots. */
PFI_INLINE bool end_generation(pfi_chunk *chunk, uint64_t roots, pf_object object) {
    uint32_t slot = pfi_index(object) % PFI_LANES, generation = (uint32_t)(object.id >> 32);
    if (!(roots >> slot & 1) || chunk->generations[slot] != generation ||
        generation == PFI_RETIRED - 1)
        return false;
    chunk->generations[slot] = generation + 1;
    return true;
}

PFI_INLINE pf_status discard_slots(pf_world *world, pfi_chunk *chunk, uint64_t slots,
                                   uint32_t count) {
    world->count -= (size_t)count * chunk->node_count;
    pfi_slots_give_up(world, chunk, slots, count);
    return PF_OK;
}

/* Apart, so that the caller's other path saves no registers. */
static PFI_NOINLINE pf_status discard_owner(pf_world *world, pfi_chunk *chunk, uint32_t slot) {
    pfi_release_slots(world, chunk, pfi_bit(slot));
    return discard_slots(world, chunk, pfi_bit(slot), 1);
}

pf_status pf_destroy(pf_world *world, pf_object object) {
    pfi_chunk *chunk = NULL;
    uint32_t index = pfi_index(object);
    uint64_t roots = world && !world->frozen ? plain_roots(world, index, &chunk) : 0;
    if (!end_generation(chunk, roots, object))
        return destroy_checked(world, object, PF_CAUSE_EDIT);
    if (pfi_slots_may_own(world, chunk->layout))
        return discard_owner(world, chunk, index % PFI_LANES);
    return discard_slots(world, chunk, pfi_bit(index), 1);
}

/* Takes the plain roots of one page that the list starts with, and gives their count. */
static uint32_t destroy_neighbours(pf_world *world, const pf_object *objects, size_t count) {
    pfi_chunk *chunk = NULL;
    uint32_t first = pfi_index(*objects), done = 0;
    uint64_t roots = plain_roots(world, first, &chunk), left = roots;
    for (; done < count && (pfi_index(objects[done]) ^ first) < PFI_LANES &&
           end_generation(chunk, left, objects[done]);
         done++)
        left ^= pfi_bit(pfi_index(objects[done]));
    if (done && pfi_slots_may_own(world, chunk->layout))
        pfi_release_slots(world, chunk, roots ^ left);
    if (done)
        (void)discard_slots(world, chunk, roots ^ left, done);
    return done;
}

pf_status pf_destroy_many(pf_world *world, const pf_object *objects, size_t count) {
    PFI_TRY(pfi_world_check_thawed(world));
    if (count && !objects)
        return PFI_FAIL_NULL("the array of objects");
    for (size_t at = 0; at < count;) {
        uint32_t done = destroy_neighbours(world, objects + at, count - at);
        if (!done && pfi_live_chunk(world, objects[at]))
            PFI_TRY(destroy_checked(world, objects[at], PF_CAUSE_EDIT));
        at += done ? done : 1;
    }
    return PF_OK;
}
