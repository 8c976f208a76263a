/* The one place that answers what a live object's links, name, activity and components are: the
 * layout's, unless an overlay says otherwise.
 *
 * An object's children are its layout's children that are still at home (neither dead nor moved),
 * followed by its listed ones. */
#ifndef PFI_NODE_H
#define PFI_NODE_H

#include "world/storage/records.h"

PFI_INLINE pfi_overlay *pfi_overlay_of(const pf_world *world, uint32_t index) {
    return pfi_page_of(world, index)->overlay;
}

/* The object's links, which have been reserved. */
PFI_INLINE pfi_links *pfi_links_of(const pf_world *world, uint32_t index) {
    return &pfi_overlay_of(world, index)->links[index % PFI_LANES];
}

/* Null if its page has none. */
PFI_INLINE pfi_extra *pfi_extra_of(const pf_world *world, uint32_t index) {
    const pfi_overlay *overlay = pfi_overlay_of(world, index);
    return overlay && overlay->extras ? &overlay->extras[index % PFI_LANES] : NULL;
}

/* The object's extra, which has been reserved. */
PFI_INLINE pfi_extra *pfi_reserved_extra(const pf_world *world, uint32_t index) {
    return &pfi_overlay_of(world, index)->extras[index % PFI_LANES];
}

/* `overlay` may be null. */
PFI_INLINE pfi_column *pfi_column_of(const pfi_overlay *overlay, pf_type type) {
    pfi_column *column = overlay ? overlay->columns.items : NULL;
    for (size_t left = overlay ? overlay->columns.count : 0; left; left--, column++)
        if (column->id == type)
            return column;
    return NULL;
}

PFI_INLINE bool pfi_column_packed(const pfi_column *column) {
    return column->packed;
}

/* Of a column that is not packed. */
PFI_INLINE void **pfi_column_pointer(const pfi_column *column, uint32_t index) {
    return (void **)(void *)column->data + index % PFI_LANES;
}

PFI_INLINE void *pfi_column_cell(const pfi_column *column, uint32_t index) {
    return pfi_column_packed(column) ? column->data + (size_t)(index % PFI_LANES) * column->size
                                     : *pfi_column_pointer(column, index);
}

PFI_INLINE size_t pfi_column_size(const pfi_column *column) {
    return PFI_LANES * (pfi_column_packed(column) ? column->size : sizeof(void *));
}

PFI_INLINE const pfi_node *pfi_layout_node_of(const pf_world *world, uint32_t index) {
    const pfi_chunk *chunk = pfi_chunk_of(world, index);
    return &chunk->layout->nodes[pfi_node_of(chunk, index)];
}

PFI_INLINE bool pfi_is_moved(const pf_world *world, uint32_t index) {
    const pfi_overlay *overlay = pfi_overlay_of(world, index);
    return overlay && (overlay->moved & pfi_bit(index));
}

PFI_INLINE bool pfi_is_home(const pf_world *world, uint32_t index) {
    return !(pfi_page_of(world, index)->dead & pfi_bit(index)) && !pfi_is_moved(world, index);
}

/* The first of `node` and its later siblings, in the instance of `index`, that is at home. */
PFI_INLINE uint32_t pfi_first_at_home(const pf_world *world, uint32_t index, uint32_t node) {
    const pfi_chunk *chunk = pfi_chunk_of(world, index);
    for (; node != PFI_NO_NODE; node = chunk->layout->nodes[node].next)
        if (pfi_is_home(world, pfi_index_of_node(chunk, index, node)))
            return pfi_index_of_node(chunk, index, node);
    return 0;
}

PFI_INLINE uint32_t pfi_first_listed(const pf_world *world, uint32_t index) {
    const pfi_extra *extra = pfi_extra_of(world, index);
    return extra ? extra->first : 0;
}

PFI_INLINE uint32_t pfi_parent(const pf_world *world, uint32_t index) {
    if (pfi_is_moved(world, index))
        return pfi_links_of(world, index)->parent;
    uint32_t parent = pfi_layout_node_of(world, index)->parent;
    return parent == PFI_NO_NODE ? 0
                                 : pfi_index_of_node(pfi_chunk_of(world, index), index, parent);
}

PFI_INLINE uint32_t pfi_first_home_child(const pf_world *world, uint32_t index) {
    const pfi_chunk *chunk = pfi_chunk_of(world, index);
    const pfi_overlay *overlay = pfi_overlay_of(world, index);
    if (overlay && (overlay->spilled & pfi_bit(index)))
        return 0;
    return pfi_first_at_home(world, index,
                             pfi_layout_first_child(chunk->layout, pfi_node_of(chunk, index)));
}

PFI_INLINE uint32_t pfi_first_child(const pf_world *world, uint32_t index) {
    uint32_t child = pfi_first_home_child(world, index);
    return child ? child : pfi_first_listed(world, index);
}

PFI_INLINE uint32_t pfi_next_sibling(const pf_world *world, uint32_t index) {
    if (pfi_is_moved(world, index))
        return pfi_links_of(world, index)->next;
    const pfi_node *node = pfi_layout_node_of(world, index);
    uint32_t next = pfi_first_at_home(world, index, node->next);
    if (next || node->parent == PFI_NO_NODE)
        return next;
    return pfi_first_listed(world,
                            pfi_index_of_node(pfi_chunk_of(world, index), index, node->parent));
}

/* In a pre-order walk from `root`: the object after the descendants of `index`. */
PFI_INLINE uint32_t pfi_after_subtree(const pf_world *world, uint32_t root, uint32_t index) {
    for (; index && index != root; index = pfi_parent(world, index)) {
        uint32_t next = pfi_next_sibling(world, index);
        if (next)
            return next;
    }
    return 0;
}

PFI_INLINE uint32_t pfi_next_in_tree(const pf_world *world, uint32_t root, uint32_t index) {
    uint32_t child = pfi_first_child(world, index);
    return child ? child : pfi_after_subtree(world, root, index);
}

/* With a NUL after it. */
PFI_INLINE pfi_text pfi_object_name(const pf_world *world, uint32_t index) {
    const pfi_overlay *overlay = pfi_overlay_of(world, index);
    if (overlay && (overlay->renamed & pfi_bit(index)))
        return pfi_string_view(overlay->extras[index % PFI_LANES].name);
    return pfi_layout_node_of(world, index)->name;
}

PFI_INLINE bool pfi_is_active(const pf_world *world, uint32_t index) {
    return pfi_layout_node_of(world, index)->active !=
           ((pfi_page_of(world, index)->flipped_active & pfi_bit(index)) != 0);
}

/* It or an ancestor is inactive. */
PFI_INLINE bool pfi_is_dormant(const pf_world *world, uint32_t index) {
    return pfi_layout_node_of(world, index)->dormant !=
           ((pfi_page_of(world, index)->flipped_dormant & pfi_bit(index)) != 0);
}

PFI_INLINE bool pfi_is_hidden(const pf_world *world, uint32_t index) {
    return pfi_page_of(world, index)->hidden & pfi_bit(index);
}

PFI_INLINE const pfi_band *pfi_band_of(const pfi_chunk *chunk, uint32_t index, pf_type type) {
    return pfi_page_band(&chunk->described[(index - chunk->first) / PFI_LANES], type);
}

PFI_INLINE uint64_t pfi_live_lanes(const pfi_page *page) {
    return (page->chunk->shift ? page->chunk->live : 0 - page->chunk->live) & ~page->dead;
}

/* Of a page that has a chunk: the lanes whose objects have the type, if they are alive. */
PFI_INLINE uint64_t pfi_lanes_with(const pfi_page *page, uint32_t number, pf_type type) {
    const pfi_band *band = pfi_band_of(page->chunk, number * PFI_LANES, type);
    const pfi_column *column = pfi_column_of(page->overlay, type);
    uint64_t lanes = band ? band->lanes : 0;
    return column ? (lanes & ~column->removed) | column->added : lanes;
}

/* Where the layout has the component, whether or not it has been removed. */
PFI_INLINE void *pfi_own_cell(const pfi_chunk *chunk, uint32_t index, pf_type type) {
    const pfi_band *band = pfi_band_of(chunk, index, type);
    uint32_t lane = index % PFI_LANES;
    if (band && chunk->shift)
        return pfi_slot_data(chunk, lane) + band->offset;
    if (!band || !(band->lanes >> lane & 1))
        return NULL;
    size_t row =
        band->lanes == UINT64_MAX ? lane : pfi_bit_count(band->lanes & (pfi_bit(lane) - 1));
    return chunk->data + band->offset + row * band->size;
}

PFI_INLINE void *pfi_component(const pf_world *world, uint32_t index, pf_type type) {
    const pfi_page *page = pfi_page_of(world, index);
    const pfi_column *column = pfi_column_of(page->overlay, type);
    if (column && (column->added & pfi_bit(index)))
        return pfi_column_cell(column, index);
    return column && (column->removed & pfi_bit(index)) ? NULL
                                                        : pfi_own_cell(page->chunk, index, type);
}

/* A walk over an object's components by rising type. Any change of structure ends it. */
typedef struct pfi_components {
    const pfi_type *type;
    void *value;

    const pfi_cell *cell, *cell_end;
    const pfi_column *column, *column_end;
    uint8_t *slot;
    uint32_t index;
} pfi_components;

PFI_INLINE pfi_components pfi_components_of(const pf_world *world, uint32_t index) {
    const pfi_page *page = pfi_page_of(world, index);
    const pfi_node *node = pfi_layout_node_of(world, index);
    pfi_components walk = {
        .cell = page->chunk->layout->cells + node->first_cell,
        .cell_end = page->chunk->layout->cells + node->end_cell,
        .slot = pfi_slot_data(page->chunk, pfi_slot_of(page->chunk, index)),
        .index = index,
    };
    if (page->overlay && page->overlay->columns.count) {
        walk.column = page->overlay->columns.items;
        walk.column_end = walk.column + page->overlay->columns.count;
    }
    return walk;
}

PFI_INLINE bool pfi_components_next(pfi_components *walk) {
    while (walk->column != walk->column_end &&
           (walk->cell == walk->cell_end || walk->column->id <= walk->cell->id)) {
        const pfi_column *column = walk->column++;
        if (column->removed & pfi_bit(walk->index)) {
            walk->cell++;
        } else if (column->added & pfi_bit(walk->index)) {
            walk->type = column->type;
            walk->value = pfi_column_cell(column, walk->index);
            return true;
        }
    }
    if (walk->cell == walk->cell_end)
        return false;
    walk->type = walk->cell->type;
    walk->value = walk->slot + walk->cell++->offset;
    return true;
}

#endif
