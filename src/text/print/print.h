/* Writing live trees as MessagePack, in the form that they have in JSON. JSON and outlines come
 * from the same writer, through the public API. */
#ifndef PFI_TEXT_PRINT_H
#define PFI_TEXT_PRINT_H

#include "codec/codec.h"
#include "types/types.h"

#include <prefab/blueprint.h>
#include <prefab/checksum.h>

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

/* Lists all that differs between two states of one world, a part at a time. */
typedef struct pfi_listing {
    /* Gets each difference, object by object. `path` is only the object's name. With false, the
     * rest of that object is passed over. */
    bool (*hear)(void *user, const pf_mismatch *mismatch);
    void *user;
    bool removed, added, changed; /* the objects that are wanted */
    uint64_t next;                /* the index to go on at */
} pfi_listing;

/* Does as much as a game can spare in a frame, and tells whether more is left. */
bool pfi_list_differences(const pf_world *before, const pf_world *after, pfi_listing *listing);

#endif
