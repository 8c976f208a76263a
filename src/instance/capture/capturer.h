/* What the files that turn a live subtree into a stored prefab share. */
#ifndef PFI_CAPTURER_H
#define PFI_CAPTURER_H

#include "instance/capture/capture.h"
#include "instance/diff/diff.h"

#include <prefab/store.h>

typedef struct pfi_captured_object {
    pfi_text id;
    uint32_t entry;
    const pfi_indexed_object *before; /* or null */
} pfi_captured_object;

typedef struct pfi_capture {
    pf_world *world;
    pfi_text name;
    pf_prefab *replaced;   /* that has the name now; or null */
    pfi_instance_map own;  /* of the root, if it is an instance of that prefab; else all zero */
    pfi_authored authored; /* of that instance, if it has parameters; else all zero */
    const pfi_capture_surroundings *surroundings; /* null unless it is a part of a prefab */
    PFI_ARRAY(pf_blueprint *) opened;
    pfi_subtree_index subtree;
    pfi_writer writer;
    const pf_log *log; /* null in the first of two passes, which finds out who needs an id */

    /* By position in the subtree. */
    pfi_sibling *siblings;
    pfi_captured_object *objects;

    uint32_t entry_count, made_ids;
    const pf_blueprint *root_blueprint; /* whose ids are taken; or null */
    pfi_table node_names;
    PFI_ARRAY(struct pfi_path_segment) segments; /* last first */
    PFI_ARRAY(char) path;
} pfi_capture;

PFI_INLINE pfi_captured_object *pfi_captured(const pfi_capture *capture,
                                             const pfi_indexed_object *indexed) {
    return &capture->objects[pfi_subtree_index_position(&capture->subtree, indexed)];
}

/* It comes with a nested prefab or the base, and is not that one's root. */
PFI_INLINE bool pfi_is_inherited(const pfi_indexed_object *indexed) {
    return indexed->nested && indexed->node != 0;
}

/* nesting.c */

/* Lets the instances below the root, and a variant's own, account for their objects. With `parts`,
 * so do those that are nested in another. */
pf_status pfi_capture_find_nested(pfi_capture *capture, bool variant, bool parts);
/* The same for the base and the nested prefabs of the root's own prefab, unless the root is
 * at an older version of that. */
pf_status pfi_capture_keep_nesting(pfi_capture *capture);
/* Refuses a root that stands for the replaced prefab inside another, if objects were added. */
pf_status pfi_capture_check_outer(const pfi_capture *capture);

/* paths.c: each writes one string, or fails with PF_ERROR_AMBIGUOUS. */

/* Gives the objects the ids that they have in the root's prefab. */
void pfi_capture_keep_ids(pfi_capture *capture);
/* A reference. It may give the target, or an object above it, an id. */
pf_status pfi_capture_write_path(pfi_capture *capture, const pfi_indexed_object *from,
                                 const pfi_indexed_object *to);
/* The key of an override. */
pf_status pfi_capture_write_target(pfi_capture *capture, const pf_blueprint *blueprint,
                                   uint32_t node);
/* With the writer. */
void pfi_capture_free_paths(pfi_capture *capture);

/* parameters.c */

typedef enum pfi_bound_state {
    PFI_NOT_BOUND,
    PFI_BOUND_AS_GIVEN, /* a default or an argument that is kept gives the field its value */
    PFI_BOUND_OTHERWISE
} pfi_bound_state;

/* Once it has `own`. */
pf_status pfi_capture_read_parameters(pfi_capture *capture);
pf_status pfi_capture_write_parameters(pfi_capture *capture, const pfi_indexed_object *indexed,
                                       pfi_entry_writer *out);
pf_status pfi_capture_ask_if_bound(pfi_capture *capture, const pfi_indexed_object *indexed,
                                   pfi_extent field, const uint8_t *component,
                                   pfi_bound_state *state);

/* entries.c */

/* Writes the items of the node table, and counts them. */
pf_status pfi_capture_write_entries(pfi_capture *capture);

#endif
