/* Destroying subtrees, children first and without allocating. */
#include "world/objects/edit.h"

void pfi_release_cells(pf_world *world, const pfi_layout *layout, uint8_t *slot, uint32_t count) {
    for (const pfi_cell *cell = layout->cells; cell < layout->cells + count; cell++)
        pfi_value_release(&world->heap, cell->type, slot + cell->offset);
}

/* Whether nothing but its slot, and perhaps its root's parent, knows of this instance. */
PFI_INLINE bool goes_whole(const pfi_chunk *chunk, uint32_t index) {
    return pfi_is_plain_root(chunk, index) && !(chunk->grouped & pfi_slot_bit(chunk, index));
}

/* Releases what an unedited instance owns. */
PFI_INLINE void release_slot(pf_world *world, const pfi_layout *layout, uint8_t *data) {
    size_t strings =
        layout->strings.count && pfi_heap_may_count(&world->heap) ? layout->strings.count : 0;
    for (size_t i = 0; i < strings; i++) {
        pf_string *string = (pf_string *)(void *)(data + layout->strings.items[i]);
        if (pfi_string_counted(*string))
            pfi_string_release(string);
    }
    for (size_t i = 0; i < layout->parts.count; i++)
        if (layout->parts.items[i].type->holds & PFI_HOLDS_MEMORY)
            pfi_value_release(&world->heap, layout->parts.items[i].type,
                              data + layout->parts.items[i].offset);
}

PFI_INLINE void discard_whole(pf_world *world, pfi_chunk *chunk, uint32_t index) {
    uint32_t slot = pfi_slot_of(chunk, index);
    release_slot(world, chunk->layout, pfi_slot_data(chunk, slot));
    world->count -= chunk->node_count;
    pfi_slot_give_up(world, chunk, slot);
}

static void clear_overlay(pf_world *world, pfi_overlay *overlay, uint32_t index) {
    uint64_t bit = pfi_bit(index);
    for (size_t i = 0; i < overlay->columns.count; i++) {
        pfi_column *column = &overlay->columns.items[i];
        if ((column->added & bit) && !pfi_column_packed(column))
            pfi_large_cell_release(world, *pfi_column_pointer(column, index), column->size);
        column->added &= ~bit;
        column->removed &= ~bit;
        column->unborn &= ~bit;
    }
    if (overlay->extras) {
        pfi_extra *extra = &overlay->extras[index % PFI_LANES];
        pfi_string_release(&extra->name);
        pfi_groups_leave_all(world, extra);
        pfi_binding_free(world, extra->binding);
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
    pfi_mark_edited(world, index);
    world->count--;
    if (++chunk->dead_counts[slot] == chunk->node_count)
        pfi_slot_give_up(world, chunk, slot);
}

PFI_INLINE uint32_t first_leaf(const pf_world *world, uint32_t index, bool whole_is_leaf) {
    for (;;) {
        bool stop = whole_is_leaf && goes_whole(pfi_chunk_of(world, index), index);
        uint32_t child = stop ? 0 : pfi_first_child(world, index);
        if (!child)
            return index;
        index = child;
    }
}

/* The next object is found before each visit, so `visit` may destroy the one that it is given. */
PFI_INLINE void each_below(pf_world *world, uint32_t root, bool whole_is_leaf,
                           void (*visit)(pf_world *, uint32_t)) {
    for (uint32_t index = first_leaf(world, root, whole_is_leaf); index != root;) {
        uint32_t sibling = pfi_next_sibling(world, index);
        uint32_t next =
            sibling ? first_leaf(world, sibling, whole_is_leaf) : pfi_parent(world, index);
        visit(world, index);
        index = next;
    }
}

void pfi_discard(pf_world *world, uint32_t root) {
    each_below(world, root, true, discard_leaf);
    /* Not sooner: once unlinked, it counts as at home, and its home may be inside this subtree. */
    pfi_unlink(world, root);
    discard_leaf(world, root);
}

static void forget_ending(pf_world *world, uint32_t index) {
    pfi_page_of(world, index)->ended &= ~pfi_bit(index);
}

static void run_destroy_hooks(pf_world *world, uint32_t root) {
    pfi_world_sync(world);
    each_below(world, root, false, pfi_run_destroy_hooks);
    pfi_run_destroy_hooks(world, root);
    if (world->hook_kinds & PFI_HOOK_CHANGED) {
        each_below(world, root, false, forget_ending);
        forget_ending(world, root);
    }
}

static PFI_NOINLINE pf_status destroy_in_general(pf_world *world, pf_object object) {
    PFI_TRY(pfi_world_check_editable(world, object));
    uint32_t root = pfi_index(object);
    const pfi_chunk *chunk = pfi_chunk_of(world, root);
    if ((pfi_is_plain_root(chunk, root) ? chunk->pool->hooks : world->hook_kinds) &
        PFI_HOOK_DESTROY)
        run_destroy_hooks(world, root);
    pfi_discard(world, root);
    return PF_OK;
}

/* The lanes of this page that have the root of an instance which nothing but its slot knows of,
 * and no hook. */
PFI_INLINE uint64_t plain_roots(const pf_world *world, uint32_t index, pfi_chunk **found) {
    if (PFI_UNLIKELY(index / PFI_LANES >= world->page_count))
        return 0;
    const pfi_page *page = pfi_page_of(world, index);
    pfi_chunk *chunk = *found = page->chunk;
    uint64_t slots =
        chunk->live & ~(chunk->edited | chunk->grouped | chunk->unborn | chunk->cloned);
    if (page->overlay)
        slots &= ~page->overlay->moved;
    if (!slots || index - chunk->first >= PFI_LANES || (chunk->pool->hooks & PFI_HOOK_DESTROY))
        return 0;
    return slots;
}

PFI_INLINE bool owns_memory(const pf_world *world, const pfi_layout *layout) {
    return layout->parts.count || (layout->strings.count && pfi_heap_may_count(&world->heap));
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

static PFI_NOINLINE void release_slots(pf_world *world, const pfi_chunk *chunk, uint64_t slots) {
    for (; slots; slots &= slots - 1)
        release_slot(world, chunk->layout, pfi_slot_data(chunk, pfi_lowest_bit(slots)));
}

PFI_INLINE pf_status discard_slots(pf_world *world, pfi_chunk *chunk, uint64_t slots,
                                   uint32_t count) {
    world->count -= (size_t)count * chunk->node_count;
    pfi_slots_give_up(world, chunk, slots, count);
    return PF_OK;
}

/* Apart, so that the caller's other path saves no registers. */
static PFI_NOINLINE pf_status discard_owner(pf_world *world, pfi_chunk *chunk, uint32_t slot) {
    release_slot(world, chunk->layout, pfi_slot_data(chunk, slot));
    return discard_slots(world, chunk, pfi_bit(slot), 1);
}

pf_status pf_destroy(pf_world *world, pf_object object) {
    pfi_chunk *chunk = NULL;
    uint32_t index = pfi_index(object);
    uint64_t roots = world && !world->frozen ? plain_roots(world, index, &chunk) : 0;
    if (!end_generation(chunk, roots, object))
        return destroy_in_general(world, object);
    if (owns_memory(world, chunk->layout))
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
    if (done && owns_memory(world, chunk->layout))
        release_slots(world, chunk, roots ^ left);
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
            PFI_TRY(destroy_in_general(world, objects[at]));
        at += done ? done : 1;
    }
    return PF_OK;
}
