/* A blueprint is one compiled version of a prefab: a layout, and a prototype slot to copy. */
#ifndef PFI_BLUEPRINT_H
#define PFI_BLUEPRINT_H

#include "types/types.h"
#include "world/layouts/layouts.h"

#include <prefab/blueprint.h>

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

struct pf_blueprint {
    pfi_layout *layout;
    /* The layout's columns, then the blocks of their containers: `stride` bytes. It is written
     * `repeats` times over, so that a run of slots is one copy. */
    uint8_t *prototype;
    uint32_t stride, repeats;
    /* What to fix in a copy: references to move to its root, pointers to move into its slot, and
     * maps to index again. */
    pfi_offsets refs, pointers, maps;

    pf_prefab *prefab;
    pfi_id *ids; /* sorted by scope, then by name */
    size_t id_count;
    pfi_former_name *former_names; /* by rising node */
    size_t former_name_count;
    void *notes; /* the store's */
    void (*free_notes)(const pf_allocator *allocator, void *notes);

    pfi_heap heap; /* pinning */
    pfi_schema *schema;
    void *block; /* holds the prototype */
    atomic_size_t references;
};

typedef struct pfi_blueprint_desc {
    const pfi_structure *shape; /* its allocator lasts as long as the store */
    pfi_schema *schema;
    const void *const *values; /* one for each of the shape's components, in its order */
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

/* PFI_NO_NODE if the scope has no such id. */
uint32_t pfi_blueprint_id(const pf_blueprint *blueprint, uint32_t scope, pfi_text name);
/* A node's former names: the first of `*count`. */
const pfi_former_name *pfi_blueprint_former_names(const pf_blueprint *blueprint, uint32_t node,
                                                  size_t *count);

#endif
