/* Loading or reloading a folder or a pack: one synchronous call, which any thread may make. */
#ifndef PFI_LOAD_H
#define PFI_LOAD_H

#include "base/base.h"

#include <prefab/store.h>

/* A prefab file that is not yet in a loaded folder, or not yet with this content. */
typedef struct pfi_offer {
    const char *file; /* a path below the folder, whose name clashes with no other file's */
    pfi_text content;
    /* Writes it. It is called once the load is known to be good; after that, only the commit can
     * fail. */
    pf_status (*accept)(void *user);
    void *user;
} pfi_offer;

/* The callbacks run on the loading thread, and must not load or unload. Either may be null. */
typedef struct pfi_load_options {
    /* Counts files read and prefabs compiled. `done` never falls; `total` may grow. A load that
     * succeeds ends with the two equal. */
    void (*progress)(void *user, size_t done, size_t total);
    /* Asked before each folder, file and prefab. True ends the load with PF_ERROR_CANCELLED,
     * which is not logged. */
    bool (*cancelled)(void *user);
    void *user;
    /* Compiles every prefab that it brings before the commit, on a first load too. */
    bool compile;
    /* Ends with PF_ERROR_CANCELLED unless the path is loaded. */
    bool reload_only;
    /* Unless there are none: the only files that came, changed or went since this folder was last
     * loaded WITH SUCCESS, as paths below it ("ships/fighter.prefab.yaml"). Repeats and names of
     * other files do no harm. A name that is or was a folder, or a types file, makes it read all.
     * A pack is always read whole. */
    const char *const *changed;
    size_t changed_count;
    /* How many bytes at the start of the path are a working folder, with its slash, that the
     * caller put there. Errors and the names of files leave them out. Not with `offer`. */
    size_t base_length;
    /* Optional, in place of `changed`: loads the folder as if this were its one changed file. */
    const pfi_offer *offer;
} pfi_load_options;

typedef struct pfi_load_result {
    /* Those whose source came, changed or went, each once. Empty after a failure. */
    PFI_ARRAY(pf_prefab *) prefabs;
    bool changed; /* the store is at a new epoch: types alone may have changed */
    const pf_allocator *allocator;
} pfi_load_result;

/* All or nothing, and every error goes to the store's log. `options` and `result` may be null.
 * The result is overwritten, and is to be freed whatever the status. */
pf_status pfi_load(pf_store *store, const char *path, const pfi_load_options *options,
                   pfi_load_result *result);
/* One that is all zero is ignored. */
void pfi_load_result_free(pfi_load_result *result);

#endif
