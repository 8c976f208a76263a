/* What the files that turn a live subtree into a stored prefab share. */
#ifndef PFI_CAPTURE_H
#define PFI_CAPTURE_H

#include "codec/codec.h"
#include "instance/census.h"
#include "instance/siblings.h"
#include "store/store.h"
#include "world/world.h"

#include <prefab/store.h>

/* How paths can name a blueprint's nodes. */
typedef struct pfi_node_names {
    const pf_blueprint *blueprint;
    const pfi_sibling *siblings;
    const pfi_id **ids; /* by node: the one of the outermost scope, or null */
} pfi_node_names;

typedef struct pfi_path_segment {
    pfi_text text;
    enum {
        PFI_SEGMENT_LITERAL,
        PFI_SEGMENT_NAME,
        PFI_SEGMENT_ID
    } kind;
} pfi_path_segment;

typedef struct pfi_capture {
    pf_world *world;
    pfi_text name;
    pf_prefab *replaced; /* that has the name now; or null */
    pfi_roster own;      /* of the root, if it is an instance of that prefab; else all zero */
    PFI_ARRAY(pf_blueprint *) opened;
    pfi_census census;
    pfi_writer writer;
    const pf_log *log; /* null in the first of two passes, which finds out who needs an id */

    /* By resident. */
    pfi_sibling *siblings;
    pfi_text *ids;
    uint32_t *entries;
    const pfi_resident **befores;

    uint32_t entry_count, made_ids;
    const pf_blueprint *root_blueprint; /* whose ids are taken; or null */
    pfi_table node_names;
    PFI_ARRAY(pfi_path_segment) segments; /* last first */
    PFI_ARRAY(char) path;
} pfi_capture;

/* What pf_capture would store, for the caller to release; or null and an error. */
pfi_source *pfi_capture_source(pf_world *world, pf_object root, const char *name, bool variant);

/* Whether the prefab has the capture's name, or is made from what has. */
pf_status pfi_capture_ask_if_made_from(const pfi_capture *capture, pf_prefab *prefab, bool *made);

/* capture_replace.c */

/* Whether it is the root of an instance of any version of the prefab, which may be null. */
bool pfi_is_instance_of(const pf_world *world, pf_object root, const pf_prefab *prefab);
/* Makes households of the base and the nested prefabs of the root's own prefab, unless the root is
 * at an older version of that. */
pf_status pfi_capture_keep_nesting(pfi_capture *capture);
/* Refuses a root that stands for the replaced prefab inside another, if objects were added. */
pf_status pfi_capture_check_outer(const pfi_capture *capture);
/* The instance, which has not changed since it was captured, becomes one of the result. */
pf_status pfi_capture_plan_adoption(pfi_plan *plan, pf_object root, pf_blueprint *blueprint);

/* capture_paths.c: each writes one string, or fails with PF_ERROR_AMBIGUOUS. */

/* Compares the residents' names, and keeps the ids that the root's prefab gave them. */
pf_status pfi_capture_name_residents(pfi_capture *capture);
/* A reference. It may give the target, or an object above it, an id. */
pf_status pfi_capture_write_path(pfi_capture *capture, const pfi_resident *from,
                                 const pfi_resident *to);
/* The key of an override. */
pf_status pfi_capture_write_target(pfi_capture *capture, const pf_blueprint *blueprint,
                                   uint32_t node);

/* capture_entries.c */

/* Writes the items of the node table, and counts them. */
pf_status pfi_capture_write_entries(pfi_capture *capture);

#endif
