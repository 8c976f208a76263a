/* An overlay holds the edits to one page's objects. Each part is made when it is first needed,
 * and an object's entries are cleared when it is destroyed. */
#ifndef PFI_OVERLAY_H
#define PFI_OVERLAY_H

#include "world/storage/records.h"

typedef struct pfi_links {
    uint32_t parent, previous, next;
    uint32_t departure; /* where in the world's ring its last move is, if it is still there */
} pfi_links;

typedef struct pfi_extra {
    /* Its listed children, which follow those still in their layout's place. */
    uint32_t first, last;
    pf_string name;
    struct pfi_membership *groups;
    struct pfi_binding *binding;
} pfi_extra;

/* Larger added components are allocated one by one, so that a sparse column wastes little. */
#define PFI_MOST_PACKED_BYTES 64U

/* One component type, where the page's objects differ from their layout in having it. */
typedef struct pfi_column {
    pf_type id;
    uint32_t size;
    uint64_t added, removed;
    uint64_t unborn; /* a plan has put it there, and its create hook has yet to run */
    uint8_t *data;   /* for each lane a component, or if those are large a pointer to one */
    const pfi_type *type;
} pfi_column;

typedef struct pfi_overlay {
    PFI_ARRAY(pfi_column) columns; /* by rising id */
    /* A bit for each lane. */
    uint64_t moved;   /* `links` has its place, and the layout's is void */
    uint64_t spilled; /* all its children are listed */
    uint64_t renamed;
    pfi_links *links;
    pfi_extra *extras;
} pfi_overlay;

/* Each makes what is missing for this object's page. */
pf_status pfi_overlay_make_links(pf_world *world, uint32_t index);
pf_status pfi_overlay_make_extras(pf_world *world, uint32_t index);
/* The result lasts until the page gets another column. */
pfi_column *pfi_overlay_make_column(pf_world *world, uint32_t index, const pfi_type *type);

/* Null is ignored. Its objects are gone. */
void pfi_overlay_free(pf_world *world, pfi_overlay *overlay);
/* Frees the parts of a page's overlay that nothing uses. */
void pfi_overlay_trim(pf_world *world, pfi_page *page);
size_t pfi_overlay_size(const pfi_overlay *overlay);

PFI_INLINE pfi_overlay *pfi_overlay_of(const pf_world *world, uint32_t index) {
    return pfi_page_of(world, index)->overlay;
}

PFI_INLINE pf_status pfi_reserve_links(pf_world *world, uint32_t index) {
    const pfi_overlay *overlay = pfi_overlay_of(world, index);
    return overlay && overlay->links ? PF_OK : pfi_overlay_make_links(world, index);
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

PFI_INLINE pf_status pfi_reserve_extra(pf_world *world, uint32_t index) {
    return pfi_extra_of(world, index) ? PF_OK : pfi_overlay_make_extras(world, index);
}

/* The object's extra, which has been reserved. */
PFI_INLINE pfi_extra *pfi_reserved_extra(const pf_world *world, uint32_t index) {
    return &pfi_overlay_of(world, index)->extras[index % PFI_LANES];
}

/* `overlay` may be null. */
PFI_INLINE pfi_column *pfi_column_of(const pfi_overlay *overlay, pf_type type) {
    for (size_t i = 0; overlay && i < overlay->columns.count; i++)
        if (overlay->columns.items[i].id == type)
            return &overlay->columns.items[i];
    return NULL;
}

PFI_INLINE bool pfi_column_packed(const pfi_column *column) {
    return column->size <= PFI_MOST_PACKED_BYTES;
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

#endif
