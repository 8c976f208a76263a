/* What a store would hold after a change: planned, perhaps compiled, and then published.
 *
 * All of this is for the holder of the registry's writer lock. */
#ifndef PFI_PENDING_H
#define PFI_PENDING_H

#include "store/catalog.h"
#include "store/task.h"

/* What a commit does to one prefab. */
typedef struct pfi_update {
    pfi_source *source;
    pf_blueprint *blueprint; /* right for the pending content; once published, one to close */
    bool changed;            /* its source came, changed or went */
    bool affected;           /* that, or something that it is made from is not what it was */
    bool failed;             /* it was tried, and does not compile */
} pfi_update;

typedef struct pfi_pending {
    pf_store *store;
    /* The caller sets these four, and the store. */
    pfi_layer **layers; /* lowest first */
    size_t layer_count;
    pfi_schema *draft; /* the registry's; null if the schema stays */
    bool same_types;   /* the layers declare what they did, in the same order */

    pfi_schema *schema;
    pfi_directory directory;
    pfi_update *updates; /* for each prefab of the store, by number */
    size_t known;        /* prefabs that the store had before */
    uint64_t old_epoch, epoch;
    bool new_schema, traced, published;
} pfi_pending;

/* Call pfi_pending_free after a failure too. */
pf_status pfi_pending_plan(pfi_pending *pending);
/* A failure changes nothing. After a success the catalog owns the layers, and has destroyed those
 * of its own that are not among them. */
pf_status pfi_pending_publish(pfi_pending *pending);
void pfi_pending_free(pfi_pending *pending);

/* pending_trace.c */

/* Finds the affected prefabs. */
pf_status pfi_pending_trace(pfi_pending *pending);

/* pending_compile.c */

/* Compiles the affected prefabs, or all if the task says so, and fails if the change breaks one.
 * Unless it is a `reload`, a missing base or nested prefab is only a warning. */
pf_status pfi_pending_compile(pfi_pending *pending, pfi_task *task, bool reload);

#endif
