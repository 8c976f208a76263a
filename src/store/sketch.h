/* A sketch is a prefab while it is compiled: a tree that can be edited, with native values.
 * It borrows the names and ids that it is given. */
#ifndef PFI_SKETCH_H
#define PFI_SKETCH_H

#include "types/heap.h"

#include <prefab/blueprint.h>

typedef struct pfi_sketch_component {
    const pfi_type *type;
    void *value;
} pfi_sketch_component;

typedef struct pfi_sketch_node {
    struct pfi_sketch_node *parent, *first_child, *last_child, *next;
    pfi_text name;
    bool active;
    uint32_t number;  /* in order of creation, so that no edit changes it */
    bool name_shared; /* with a later sibling; set when names are indexed */
    PFI_ARRAY(pfi_sketch_component) components; /* by rising type */
} pfi_sketch_node;

/* "$name" means `node` inside the instance whose root is `scope`. */
typedef struct pfi_sketch_id {
    const pfi_sketch_node *scope, *node;
    pfi_text name;
} pfi_sketch_id;

/* It must not move. */
typedef struct pfi_sketch {
    pfi_heap heap;
    pfi_arena arena;
    size_t node_limit;
    PFI_ARRAY(pfi_sketch_node *) nodes; /* by number; the first is the root */
    PFI_ARRAY(pfi_sketch_id *) ids;

    /* For paths. Whatever changes names or links clears `names_indexed`. */
    pfi_table ids_by_name, nodes_by_name;
    bool names_indexed;
    PFI_ARRAY(char) segment;
} pfi_sketch;

void pfi_sketch_init(pfi_sketch *sketch, const pf_allocator *allocator, const pfi_schema *schema,
                     size_t node_limit);
void pfi_sketch_free(pfi_sketch *sketch);

/* An active last child with no name; the root has a null parent. */
pf_status pfi_sketch_add_node(pfi_sketch *sketch, pfi_sketch_node *parent, pfi_sketch_node **node);
/* The node's component, which is added with its defaults if need be. */
pf_status pfi_sketch_component_of(pfi_sketch *sketch, pfi_sketch_node *node, const pfi_type *type,
                                  void **value);

/* What a reference to the node is, in the sketch's values; and the reverse, of one not null. */
static inline pf_object pfi_sketch_reference(const pfi_sketch_node *node) {
    return (pf_object){node ? (uint64_t)node->number + 1 : 0};
}

static inline pfi_sketch_node *pfi_sketch_target(const pfi_sketch *sketch, pf_object reference) {
    return sketch->nodes.items[reference.id - 1];
}

/* sketch_paths.c */

/* An id that the scope has already is PF_ERROR_EXISTS. */
pf_status pfi_sketch_add_id(pfi_sketch *sketch, pfi_sketch_id id);
/* A leading "/" is the root, and a leading "$id" one of the root's scope. */
pf_status pfi_sketch_find(pfi_sketch *sketch, const pfi_sketch_node *from, pfi_text path,
                          pfi_sketch_node **found);

/* sketch_flatten.c */

/* A blueprint of the nodes that the root reaches; a reference to any other becomes null. */
pf_status pfi_sketch_flatten(const pfi_sketch *sketch, pf_prefab *prefab, pfi_schema *schema,
                             pf_blueprint **blueprint);

#endif
