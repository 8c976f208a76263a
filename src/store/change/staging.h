/* What a store would hold after a change: planned, perhaps compiled, and then published. It visits
 * only the names that the change touches.
 *
 * All of this is for the holder of the registry's writer lock. */
#ifndef PFI_PENDING_H
#define PFI_PENDING_H

#include "store/catalog/catalog.h"
#include "store/change/task.h"

/* What goes is each of the store's layers that is not among `layers`, and each dismissed prefab.
 */
typedef struct pfi_pending {
    pf_store *store;
    /* The caller sets these five, and the store. */
    pfi_layer **layers; /* lowest first */
    size_t layer_count;
    pfi_layer *arriving; /* one of those, or one that amends one of those; or null */
    pfi_schema *draft;   /* the registry's; null if the schema stays */
    bool same_types;     /* the layers declare what they did, in the same order */

    pfi_schema *schema;
    pf_prefab *first_touched, *last_touched;
    size_t known; /* entries that the catalog had before */
    uint64_t old_epoch, epoch;
    bool displaces; /* a name that meant something comes to mean something else */
    bool enrolled, new_schema, traced, published;
} pfi_pending;

/* Call pfi_pending_free after a failure too. */
pf_status pfi_pending_plan(pfi_pending *pending);
/* A failure changes nothing. After a success the catalog owns the layers, and has destroyed those
 * of its own that are not among them. An amending layer is then empty. */
pf_status pfi_pending_publish(pfi_pending *pending);
void pfi_pending_free(pfi_pending *pending);

/* Adds the name to those that the change touches, unless it is among them. */
pfi_update *pfi_pending_touch(pfi_pending *pending, pf_prefab *prefab);

static inline pfi_source *pfi_pending_source(const pf_prefab *prefab) {
    const pfi_prefab_state *state = prefab->state;
    return state->update.touched ? state->update.source : state->source;
}

/* pending_trace.c */

/* Finds the affected prefabs. */
pf_status pfi_pending_trace(pfi_pending *pending);
/* Once the prefab's source has changed. */
void pfi_prefab_forget_mentions(pf_prefab *prefab);

/* pending_compile.c */

/* Compiles the affected prefabs, and those that arrive if the task says so, and fails if the
 * change breaks one. Unless it is a `reload`, a missing base or nested prefab is only a warning.
 */
pf_status pfi_pending_compile(pfi_pending *pending, pfi_task *task, bool reload);

#endif
