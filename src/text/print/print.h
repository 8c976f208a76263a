/* What trees have in common, whether they are written as JSON or as MessagePack. */
#ifndef PFI_TREE_RULES_H
#define PFI_TREE_RULES_H

#include "types/types.h"

#define PFI_OUTSIDE SIZE_MAX

/* The objects of one output. All zero has none. */
typedef struct pfi_tree_index {
    pf_world *world;
    const pfi_schema *schema;
    PFI_ARRAY(pf_object) objects; /* in pre-order */
    pfi_table positions;          /* its items point into `objects` */
    pfi_arena arena;
    /* Room for the components of any one object. */
    pf_type *ids;
    const pfi_type **types;
} pfi_tree_index;

/* The roots are alive. Free it after a failure too. */
pf_status pfi_tree_index_make(pfi_tree_index *index, pf_world *world, const pf_object *roots,
                              size_t count);
void pfi_tree_index_free(pfi_tree_index *index);

/* The first place where the object is written, or PFI_OUTSIDE. */
size_t pfi_tree_position(const pfi_tree_index *index, pf_object object);
/* Fills `types` with the object's components, sorted by name, and gives their count. */
size_t pfi_tree_components(pfi_tree_index *index, pf_object object);
void pfi_types_sort(const pfi_type **types, size_t count);

/* The type to write a container's contents by. After a reload, its own has the former names; but
 * a struct copy can leave a container of any type in a field, and then only its own is safe. */
const pfi_type *pfi_tree_element_type(const pfi_type *declared, const pf_list *list);
const pfi_type *pfi_tree_map_type(const pfi_type *declared, const pf_map *map);

/* Otherwise it is written as an array of [key, value]. */
bool pfi_tree_map_is_object(const pfi_type *key, const pf_map *map);

#endif
