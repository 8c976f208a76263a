/* A layout is the immutable structure of a hierarchy, and where its components lie in a slot.
 *
 * A slot has one column per component type, in which the nodes that have it follow by place.
 * A cell is one component of one node.
 *
 * Nodes are numbered in pre-order. In a wide layout that is also their place. In a tall one, nodes
 * with the same types are placed together, so that a query finds them side by side. */
#ifndef PFI_LAYOUTS_H
#define PFI_LAYOUTS_H

#include "types/types.h"

#include <prefab/blueprint.h>

#define PFI_NO_NODE UINT32_MAX
#define PFI_NO_TRANSFORM UINT32_MAX

/* A hierarchy's nodes, names and types as words, so that equal hierarchies compare equal. Start
 * one as {.allocator = allocator}. */
typedef struct pfi_structure {
    const pf_allocator *allocator;
    PFI_ARRAY(uint32_t) words;
    size_t newest; /* where the last node's words start */
    uint32_t node_count, cell_count;
} pfi_structure;

/* Nodes come in pre-order, and the first one's parent is PFI_NO_NODE. */
pf_status pfi_structure_add_node(pfi_structure *structure, uint32_t parent, pfi_text name,
                                 bool active);
/* Gives the newest node a component. Its types come in rising order. */
pf_status pfi_structure_add_type(pfi_structure *structure, pf_type type);
void pfi_structure_clear(pfi_structure *structure);
void pfi_structure_free(pfi_structure *structure);

/* Object indexes come in pages of this many lanes. */
#define PFI_LANES 64U
#define PFI_LANE_BITS 6U

typedef struct pfi_node {
    uint32_t first_cell, end_cell;
    uint32_t parent, previous, next; /* PFI_NO_NODE where there is none */
    uint32_t end;                    /* the first node after its descendants */
    uint32_t transform;              /* its offset, or PFI_NO_TRANSFORM */
    uint32_t place;
    bool active, dormant; /* dormant: it or an ancestor is inactive */
    pfi_text name;        /* with a NUL after it */
} pfi_node;

typedef struct pfi_cell {
    pf_type id;
    uint32_t offset;
    const pfi_type *type;
} pfi_cell;

/* The lanes of one page that have one type, and the first one's offset. */
typedef struct pfi_band {
    uint64_t lanes;
    uint32_t offset, size;
    pf_type id;
} pfi_band;

typedef struct pfi_layout_page {
    uint64_t lanes, dormant;
    const pfi_band *bands;
    size_t band_count;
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
    uint32_t *placed; /* the node at each place */
    uint32_t node_count, cell_count;
    /* A node's index is its root's plus (place << shift). A wide layout has PFI_LANE_BITS: a page
     * is one node of up to 64 instances. A tall one has 0: a page is 64 nodes of one instance. */
    uint32_t shift;
    uint32_t size, alignment;
    uint64_t nominal_size; /* as pfi_type_nominal_size */
    bool has_inactive;     /* nodes */

    pfi_offsets refs, strings; /* outside containers and transients; refs not those to keep */
    PFI_ARRAY(pfi_part) parts; /* containers and transient fields */
    PFI_ARRAY(const pfi_type *) types; /* each once, in rising order */
    pfi_layout_page *pages;
    pfi_band *bands;

    uint32_t *words; /* its structure */
    size_t word_count;
    uint64_t hash;
    struct pfi_layout *whole; /* if it is another layout with holes; else null */
    atomic_size_t references;
    const pf_allocator *allocator;
} pfi_layout;

pfi_layout *pfi_layout_create(const pfi_structure *structure, const pfi_schema *schema);
/* The same places and offsets, with holes for the types that `omitted` has true for, by id. */
pfi_layout *pfi_layout_without(pfi_layout *model, const pfi_schema *schema, const bool *omitted);
/* Whether slots of the two can stand for each other. */
bool pfi_layout_same(const pfi_layout *a, const pfi_layout *b);
/* Two steps of creating one. The first needs the nodes' cells, and the second the cells' offsets.
 */
pf_status pfi_layout_place_nodes(pfi_layout *layout);
pf_status pfi_layout_describe_pages(pfi_layout *layout, const pfi_schema *schema);
pfi_layout *pfi_layout_retain(pfi_layout *layout);
void pfi_layout_release(pfi_layout *layout);

uint64_t pfi_structure_hash(const pfi_structure *structure);
bool pfi_layout_has_structure(const pfi_layout *layout, const pfi_structure *structure);

PFI_INLINE const pfi_cell *pfi_layout_cell(const pfi_layout *layout, uint32_t node, pf_type type) {
    const pfi_cell *end = layout->cells + layout->nodes[node].end_cell;
    for (const pfi_cell *cell = layout->cells + layout->nodes[node].first_cell; cell != end;
         cell++)
        if (cell->id == type)
            return cell;
    return NULL;
}

/* Null if the page lacks the type. */
PFI_INLINE const pfi_band *pfi_page_band(const pfi_layout_page *page, pf_type type) {
    const pfi_band *band = page->bands;
    for (size_t left = page->band_count; left; left--, band++)
        if (band->id == type)
            return band;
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
    return (pf_object){root.id + ((uint64_t)layout->nodes[node].place << layout->shift)};
}

/* The reverse; PFI_NO_NODE for an object outside that instance. */
PFI_INLINE uint32_t pfi_layout_node(const pfi_layout *layout, pf_object root, pf_object object) {
    uint64_t distance = object.id - root.id;
    uint64_t place = distance >> layout->shift;
    return place < layout->node_count && place << layout->shift == distance ? layout->placed[place]
                                                                            : PFI_NO_NODE;
}

/* A blueprint is one compiled version of a prefab: a layout, and a prototype slot to copy. */

/* The root that a prototype's references count from. No live handle has generation 0. */
#define PFI_PROTOTYPE_ROOT ((pf_object){PFI_LANES})

/* "$name" means `node` inside the instance whose root is `scope`: node 0, or a nested root. */
typedef struct pfi_id {
    uint32_t scope, node;
    pfi_text name;
} pfi_id;

/* A name from a node's `renamed_from`, or one that an override replaced, in this prefab or in one
 * that it is made from. */
typedef struct pfi_former_name {
    uint32_t node;
    pfi_text name;
} pfi_former_name;

/* What a node has from a base or a nested prefab. */
typedef struct pfi_heritage {
    pf_blueprint *from; /* null for a node of the prefab's own; the copy's root retains it */
    uint32_t node;      /* in `from` */
    uint32_t copy;      /* the same for all that came with one copy of `from` */
    /* Of the root of a nested instance, however deep: the version that it is of. Else null. */
    pf_blueprint *nested;
    const pf_override *overrides; /* those that this prefab made itself */
    size_t override_count;
} pfi_heritage;

struct pf_blueprint {
    pfi_layout *layout;
    /* The layout's columns, then the blocks of their containers: `stride` bytes. It is written
     * `repeats` times over, so that a run of slots is one copy. */
    uint8_t *prototype;
    uint32_t stride, repeats;
    /* The nominal size of those blocks; and a hash of their types and counts. */
    uint64_t nominal_blocks, blocks_hash;
    /* What to fix in a copy: references to move to its root, pointers to move into its slot, and
     * maps to index again. */
    pfi_offsets refs, pointers, maps;

    pf_prefab *prefab;
    pfi_id *ids; /* sorted by scope, then by name */
    size_t id_count;
    pfi_former_name *former_names; /* by rising node */
    size_t former_name_count;
    pfi_heritage *heritage;   /* by node; null if it is made from no other prefab */
    pfi_offsets nested_roots; /* rising nodes */
    pf_blueprint *next_freed;
    void *provenance; /* the store's */
    void (*free_provenance)(const pf_allocator *allocator, void *provenance);
    _Atomic(struct pfi_packed_skeleton *) skeleton; /* one block, from its first save on */

    /* If it was converted: the compiled one, whose provenance it shares; and the types that its
     * values had last. */
    pf_blueprint *original;
    pfi_schema *converted_from;

    pfi_heap heap; /* pinning */
    pfi_schema *schema;
    void *block; /* holds the prototype */
    atomic_size_t references;
};

typedef struct pfi_blueprint_desc {
    const pfi_structure *structure; /* its allocator lasts as long as the store */
    pfi_schema *schema;
    const void *const *values; /* one for each of the structure's components, in its order */
    /* The node that a reference in those values leads to, or PFI_NO_NODE to make it null. */
    uint32_t (*node_of)(void *context, pf_object reference);
    void *context;
    const pfi_id *ids;
    size_t id_count;
    const pfi_former_name *former_names; /* by rising node */
    size_t former_name_count;
    const pf_log *log;
    pf_prefab *prefab;
} pfi_blueprint_desc;

/* Copies all that it is given, resetting transient fields and nulling references to keep.
 * pf_blueprint_close releases it. */
pf_blueprint *pfi_blueprint_create(const pfi_blueprint_desc *desc);
pf_blueprint *pfi_blueprint_retain(pf_blueprint *blueprint);

/* The node of an object that a caller passed; or PFI_NO_NODE and an error, also for a null
 * blueprint. */
uint32_t pfi_blueprint_checked_node(const pf_blueprint *blueprint, pf_object object);
/* The node's component in the prototype, or null. */
PFI_INLINE const void *pfi_prototype_component(const pf_blueprint *blueprint, uint32_t node,
                                               pf_type type) {
    const pfi_cell *cell = pfi_layout_cell(blueprint->layout, node, type);
    return cell ? blueprint->prototype + cell->offset : NULL;
}

/* Null unless the node is the root of a nested instance. */
PFI_INLINE pf_blueprint *pfi_nested_version(const pf_blueprint *blueprint, uint32_t node) {
    return blueprint->heritage ? blueprint->heritage[node].nested : NULL;
}

/* PFI_NO_NODE if the scope has no such id. */
uint32_t pfi_blueprint_id(const pf_blueprint *blueprint, uint32_t scope, pfi_text name);
/* A node's former names: the first of `*count`. */
const pfi_former_name *pfi_blueprint_former_names(const pf_blueprint *blueprint, uint32_t node,
                                                  size_t *count);

/* Converting values between two versions of their types. */

/* What happened to the values of one field that could not be kept as they were. */
typedef struct pfi_loss {
    const pfi_type *owner;
    const pfi_field *field; /* or null */
    const char *what;
    size_t count;
} pfi_loss;

/* Start one with the heap, whose schema has the new types. The caller frees the losses. */
typedef struct pfi_conversion {
    pfi_heap *heap;
    const pfi_type *owner; /* where it is, for the losses */
    const pfi_field *field;
    PFI_ARRAY(pfi_loss) losses;
} pfi_conversion;

/* Into raw memory, which on failure owns nothing. A struct fails only for lack of memory, and
 * anything else also if nothing of it fits. It may set the last error in any case. */
pf_status pfi_convert(pfi_conversion *self, const pfi_type *type, void *to,
                      const pfi_type *from_type, const void *from);
pf_status pfi_conversion_note(pfi_conversion *self, const char *what);
/* Moves the offset of a field that is no struct to where its value goes; false if nowhere. */
bool pfi_convert_offset(const pfi_type *to, const pfi_type *from, uint32_t *offset);

/* The same version of the prefab in other types, without the components that those lack. `from`
 * can read the source. */
pf_blueprint *pfi_blueprint_convert(pf_blueprint *source, pfi_schema *from, pfi_schema *to);
/* Whether the field at this offset has come only with a conversion. */
bool pfi_blueprint_lacked(const pf_blueprint *blueprint, const pfi_type *component,
                          uint32_t offset);

#endif
