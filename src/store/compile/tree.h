/* A sketch is a prefab while it is compiled: a tree that can be edited, with native values.
 * It borrows the names, ids and blueprints that it is given. */
#ifndef PFI_SKETCH_H
#define PFI_SKETCH_H

#include "store/document/entries.h"
#include "world/world.h"

typedef struct pfi_sketch_component {
    const pfi_type *type;
    void *value;
} pfi_sketch_component;

typedef struct pfi_sketch_name {
    pfi_text text;
    bool recent; /* it was the node's name until this prefab changed it */
    const struct pfi_sketch_name *next;
} pfi_sketch_name;

/* One copy of another prefab's nodes, which are numbered in its order from `first`. */
typedef struct pfi_sketch_copy {
    const pf_blueprint *blueprint;
    uint32_t first;
} pfi_sketch_copy;

typedef struct pfi_sketch_node {
    struct pfi_sketch_node *parent, *first_child, *last_child, *previous, *next;
    struct pfi_sketch_node *successor; /* the node that was swapped in for it */
    const pfi_sketch_copy *copy;       /* null unless it is inherited */
    /* The entry that took it, or a node above it, out of the result; or null. A removed node stays
     * linked, so that a path to it is known from a mistake. */
    const pfi_entry *lost_to;
    pfi_text name;
    const pfi_sketch_name *former_names;
    pfi_sketch_component *components; /* by rising type */
    uint32_t component_count, component_capacity;
    uint32_t number;   /* in order of creation, so that no edit changes it */
    uint32_t position; /* in the result, once it is settled */
    uint32_t entry;    /* that made it, if it is the root of what one made */
    bool active;
    bool name_borrowed; /* from the root of its prefab, so it changes with a swap */
    bool unknown;       /* it stands for what did not compile, so nothing about it is a fault */
} pfi_sketch_node;

/* "$name" means `node` inside the instance whose root is `scope`. */
typedef struct pfi_sketch_id {
    const pfi_sketch_node *scope;
    pfi_sketch_node *node;
    pfi_text name;
    bool inherited;
} pfi_sketch_id;

/* It must not move. */
typedef struct pfi_sketch {
    pfi_heap heap;
    pfi_arena arena;
    PFI_ARRAY(pfi_sketch_node *) nodes;   /* by number; the first is the root */
    PFI_ARRAY(pfi_sketch_node *) settled; /* by position */
    PFI_ARRAY(pfi_sketch_id *) ids;

    /* For paths. */
    pfi_table ids_by_name, namesakes;
    bool names_indexed;
    size_t suggestions;
    PFI_ARRAY(char) segment;
} pfi_sketch;

void pfi_sketch_init(pfi_sketch *sketch, const pf_allocator *allocator, const pfi_schema *schema);
void pfi_sketch_free(pfi_sketch *sketch);

/* An active node with no name and no parent. */
pf_status pfi_sketch_add_node(pfi_sketch *sketch, pfi_sketch_node **node);
/* Makes it a child of `parent`, before `next` or else last. With no parent, it is only unlinked.
 */
void pfi_sketch_move(pfi_sketch *sketch, pfi_sketch_node *node, pfi_sketch_node *parent,
                     pfi_sketch_node *next);
pf_status pfi_sketch_add_former_name(pfi_sketch *sketch, pfi_sketch_node *node, pfi_text name,
                                     bool recent);
/* The next in pre-order, or null after the last of its tree. */
pfi_sketch_node *pfi_sketch_next(const pfi_sketch_node *node);
/* Passes each node's `lost_to` on to those below it. */
void pfi_sketch_spread_losses(pfi_sketch *sketch);
/* Ends the changes to structure: gives each node that is not lost its position. */
pf_status pfi_sketch_settle(pfi_sketch *sketch);

/* Null if the node has none. */
void *pfi_sketch_component_of(const pfi_sketch_node *node, pf_type type);
/* Adds one that the node lacks, and gives its memory, which is all zero. */
pf_status pfi_sketch_add_component(pfi_sketch *sketch, pfi_sketch_node *node, const pfi_type *type,
                                   void **value);
/* The node has one. */
void pfi_sketch_remove_component(pfi_sketch *sketch, pfi_sketch_node *node, pf_type type);

/* The node that has this one's place: itself, unless it was swapped. */
static inline pfi_sketch_node *pfi_sketch_current(pfi_sketch_node *node) {
    while (node->successor)
        node = node->successor;
    return node;
}

/* What a reference to the node is, in the sketch's values; and the reverse, of one not null. */
static inline pf_object pfi_sketch_reference(const pfi_sketch_node *node) {
    return (pf_object){node ? (uint64_t)node->number + 1 : 0};
}

static inline pfi_sketch_node *pfi_sketch_target(const pfi_sketch *sketch, pf_object reference) {
    return sketch->nodes.items[reference.id - 1];
}

/* sketch_copy.c */

/* Copies a blueprint's structure and ids as a tree with no parent. Its root gets no former names.
 */
pf_status pfi_sketch_copy_structure(pfi_sketch *sketch, const pf_blueprint *blueprint,
                                    pfi_sketch_node **root);
/* Gives an inherited node the former names that it has in its blueprint. */
pf_status pfi_sketch_copy_former_names(pfi_sketch *sketch, pfi_sketch_node *node);
/* Gives each settled, inherited node its blueprint's components. */
pf_status pfi_sketch_copy_values(pfi_sketch *sketch);

/* sketch_paths.c */

/* An id that the scope has already is PF_ERROR_EXISTS, unless that one is inherited and either
 * node is lost. */
pf_status pfi_sketch_add_id(pfi_sketch *sketch, pfi_sketch_id id);

typedef struct pfi_sketch_search {
    pfi_sketch_node *from;
    pfi_sketch_node *root; /* what a leading "/" means, and the scope of a leading "$id" */
    bool recent_names;     /* they go before current ones */
    bool quiet;            /* the message of a failure is not wanted */
    /* The node that the path leads to; or after PF_ERROR_NOT_FOUND, the one that lacks the name or
     * id, which is null if the path went above the root. */
    pfi_sketch_node *found;
} pfi_sketch_search;

/* A name means the children that have it, or else those that once had it, or else lost ones. */
pf_status pfi_sketch_find(pfi_sketch *sketch, pfi_sketch_search *search, pfi_text path);
/* Of the siblings that have the name of this child, which is not lost, the first. */
pf_status pfi_sketch_first_namesake(pfi_sketch *sketch, const pfi_sketch_node *node,
                                    const pfi_sketch_node **first);

#endif
