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

PFI_INLINE void discard_whole(pf_world *world, pfi_chunk *chunk, uint32_t index) {
    const pfi_layout *layout = chunk->layout;
    uint32_t slot = pfi_slot_of(chunk, index);
    uint8_t *data = pfi_slot_data(chunk, slot);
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
    chunk->edited |= pfi_bit(slot);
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

pf_status pf_destroy(pf_world *world, pf_object object) {
    pfi_chunk *chunk = world && !world->frozen ? pfi_live_chunk(world, object) : NULL;
    uint32_t index = pfi_index(object);
    if (!chunk || !goes_whole(chunk, index) || (chunk->pool->hooks & PFI_HOOK_DESTROY) ||
        pfi_is_moved(world, index))
        return destroy_in_general(world, object);
    discard_whole(world, chunk, index);
    return PF_OK;
}
