/* A layout is the immutable structure of a hierarchy, and where its components lie in a slot.
 *
 * A slot has one column per component type, in which the nodes that have it follow in pre-order.
 * A cell is one component of one node. */
#ifndef PFI_LAYOUT_H
#define PFI_LAYOUT_H

#include "types/types.h"
#include "world/layouts/structure.h"

/* Object indexes come in pages of this many lanes. */
#define PFI_LANES 64U
#define PFI_LANE_BITS 6U

typedef struct pfi_node {
    uint32_t first_cell, end_cell;
    uint32_t parent, previous, next; /* PFI_NO_NODE where there is none */
    uint32_t end;                    /* the first node after its descendants */
    bool active, dormant;            /* dormant: it or an ancestor is inactive */
    pfi_text name;                   /* with a NUL after it */
} pfi_node;

typedef struct pfi_cell {
    pf_type id;
    uint32_t offset;
    const pfi_type *type;
} pfi_cell;

/* Of a tall layout: the nodes of one page that have one type, and the first one's offset. */
typedef struct pfi_band {
    uint64_t lanes;
    uint32_t offset, size;
    pf_type id;
} pfi_band;

typedef struct pfi_layout_page {
    uint64_t dormant;
    uint32_t first_band, end_band;
} pfi_layout_page;

/* A part of a slot that a byte copy does not get right. */
typedef struct pfi_part {
    uint32_t offset;
    bool keep;
    const pfi_type *type;
    /* For a transient field: the struct whose default has its value, and where. Else null. */
    const pfi_type *owner;
    uint32_t owner_offset;
} pfi_part;

typedef PFI_ARRAY(uint32_t) pfi_offsets;

typedef struct pfi_layout {
    pfi_node *nodes;
    pfi_cell *cells;
    uint32_t node_count, cell_count;
    /* A node's index is its root's plus (node << shift). A wide layout has PFI_LANE_BITS: a page
     * is one node of up to 64 instances. A tall one has 0: a page is 64 nodes of one instance. */
    uint32_t shift;
    uint32_t size, alignment;
    uint32_t root_transform; /* its offset, or UINT32_MAX */

    pfi_offsets refs, strings; /* outside containers and transients; refs not those to keep */
    PFI_ARRAY(pfi_part) parts; /* containers and transient fields */
    PFI_ARRAY(const pfi_type *) types; /* each once, in rising order */
    pfi_layout_page *pages;
    PFI_ARRAY(pfi_band) bands;

    uint32_t *words; /* its shape */
    size_t word_count;
    uint64_t hash;
    atomic_size_t references;
    const pf_allocator *allocator;
} pfi_layout;

pfi_layout *pfi_layout_create(const pfi_structure *shape, const pfi_schema *schema);
pfi_layout *pfi_layout_retain(pfi_layout *layout);
void pfi_layout_release(pfi_layout *layout);

uint64_t pfi_structure_hash(const pfi_structure *shape);
bool pfi_layout_has_structure(const pfi_layout *layout, const pfi_structure *shape);

PFI_INLINE const pfi_cell *pfi_layout_cell(const pfi_layout *layout, uint32_t node, pf_type type) {
    const pfi_cell *end = layout->cells + layout->nodes[node].end_cell;
    for (const pfi_cell *cell = layout->cells + layout->nodes[node].first_cell; cell != end;
         cell++)
        if (cell->id == type)
            return cell;
    return NULL;
}

/* The pages that a chunk of this layout takes. */
PFI_INLINE uint32_t pfi_layout_page_count(const pfi_layout *layout) {
    return layout->shift ? layout->node_count : (layout->node_count + PFI_LANES - 1) / PFI_LANES;
}

PFI_INLINE uint32_t pfi_layout_first_child(const pfi_layout *layout, uint32_t node) {
    return layout->nodes[node].end > node + 1 ? node + 1 : PFI_NO_NODE;
}

/* The handle of a node, in the instance whose root is `root`. */
PFI_INLINE pf_object pfi_layout_object(const pfi_layout *layout, pf_object root, uint32_t node) {
    return (pf_object){root.id + ((uint64_t)node << layout->shift)};
}

/* The reverse; PFI_NO_NODE for an object outside that instance. */
PFI_INLINE uint32_t pfi_layout_node(const pfi_layout *layout, pf_object root, pf_object object) {
    uint64_t distance = object.id - root.id;
    uint64_t node = distance >> layout->shift;
    return node < layout->node_count && node << layout->shift == distance ? (uint32_t)node
                                                                          : PFI_NO_NODE;
}

#endif
