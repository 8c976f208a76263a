/* Bringing an instance in line with a blueprint, three ways: what the instance has as its own
 * blueprint had it follows the target, and what it has changed stays, unless that is reverted. */
#ifndef PFI_RECONCILE_H
#define PFI_RECONCILE_H

#include "instance/diff/diff.h"
#include "world/world.h"

#include <prefab/capture.h>

typedef struct pfi_reconcile_desc {
    const pfi_roster *roster;
    pf_blueprint *target;
    /* For each of the target's nodes, the roster's that it is, or PFI_NO_NODE; and the reverse.
     * Both are null where nodes keep their numbers. */
    const uint32_t *old_nodes, *new_nodes;
    bool revert_all;
    const pf_difference *revert; /* or null */
} pfi_reconcile_desc;

/* Adds the edits to the plan. The instance gets a binding if it has one or now needs one. */
pf_status pfi_reconcile(pfi_plan *plan, const pfi_reconcile_desc *desc);

/* What the two files of it share. */
typedef struct pfi_reconciler {
    pfi_plan *plan;
    pf_world *world;
    const pfi_reconcile_desc *desc;
    const pfi_roster *old;
    pfi_roster new; /* as it will be; its table is not filled */
    bool *arrives;  /* by the target's node: it is made, or gets its place in the target */
    /* By the roster's node: the target has lost it, but the program had taken it from its place.
     */
    bool *taken;
    PFI_ARRAY(pf_object) children;
} pfi_reconciler;

PFI_INLINE uint32_t pfi_old_node(const pfi_reconciler *self, uint32_t node) {
    return self->desc->old_nodes && node != PFI_NO_NODE ? self->desc->old_nodes[node] : node;
}

PFI_INLINE uint32_t pfi_new_node(const pfi_reconciler *self, uint32_t old) {
    return self->desc->new_nodes && old != PFI_NO_NODE ? self->desc->new_nodes[old] : old;
}

PFI_INLINE bool pfi_is_merging(const pfi_reconciler *self) {
    return !self->desc->revert_all && !self->desc->revert;
}

/* Whether the difference of this kind, at the target's node, is to be undone. */
bool pfi_reverts(const pfi_reconciler *self, pf_difference_kind kind, uint32_t node,
                 pf_type component);

/* Plans the name, activity and components of a node that is alive. */
pf_status pfi_reconcile_contents(pfi_reconciler *self, uint32_t node);

#endif
