/* Which objects of two versions of a prefab are the same; docs/reload.md has the rules. */
#ifndef PFI_MATCH_H
#define PFI_MATCH_H

#include "instance/traits.h"

/* All that matching needs of a version. */
typedef struct pfi_skeleton {
    /* Each one's parent and name; the root is first, and every other follows its parent. */
    const pfi_sibling *nodes;
    uint32_t node_count;
    const pfi_id *ids; /* in any order; their nodes and scopes are below node_count */
    size_t id_count;
    const pfi_traits *traits; /* by node; null in a save of version 1 */
} pfi_skeleton;

/* It borrows from the blueprint, and the rest is in the arena. */
pf_status pfi_skeleton_of(pfi_arena *arena, const pf_blueprint *blueprint, pfi_skeleton *skeleton);

/* PFI_NO_NODE where a node has no counterpart. The roots always match. */
typedef struct pfi_match {
    uint32_t *old_nodes; /* by new node */
    uint32_t *new_nodes; /* by old node */
} pfi_match;

/* The result is in the arena. */
pf_status pfi_match_versions(pfi_arena *arena, const pfi_skeleton *old, const pf_blueprint *new,
                             pfi_match *match);

#endif
