/* Writing live trees as MessagePack, in the form that they have in JSON. JSON and outlines come
 * from the same writer, through the public API. */
#ifndef PFI_TEXT_PRINT_H
#define PFI_TEXT_PRINT_H

#include "codec/codec.h"
#include "types/types.h"

#include <prefab/blueprint.h>

typedef struct pfi_tree_output {
    pfi_writer *writer;
    size_t start, limit; /* nothing more is written once it has over `limit` bytes from `start` */
    /* Writes what goes under "handle" in each object and reference. If it is null there is no such
     * key, and a reference that leaves the tree is nil. */
    void (*write_handle)(pfi_writer *writer, const void *user, pf_object object);
    const void *user;
} pfi_tree_output;

/* The root is alive. */
pf_status pfi_pack_tree(const pfi_tree_output *output, pf_world *world, pf_object root);
/* A value outside any tree. Without handles, `world` may be null. */
void pfi_pack_tree_value(const pfi_tree_output *output, pf_world *world, const pfi_type *type,
                         const void *value);
/* One of a blueprint's, whose references are {ref, name}. */
void pfi_pack_blueprint_value(const pfi_tree_output *output, const pf_blueprint *blueprint,
                              const pfi_type *type, const void *value);

/* By name, as a tree lists an object's components. */
void pfi_types_sort(const pfi_type **types, size_t count);

#endif
