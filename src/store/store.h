/* What the layers above need of a store and its prefabs. */
#ifndef PFI_STORE_H
#define PFI_STORE_H

#include "types/schema.h"

#include <prefab/store.h>

struct pf_store {
    pfi_registry registry;
    pf_store_limits limits; /* with the defaults filled in */
    struct pfi_catalog *catalog;
    /* How many names compiling has compared to suggest one, since this epoch began. */
    _Atomic uint64_t compared_names, compared_epoch;
};

/* These fields never change. */
struct pf_prefab {
    pf_store *store;
    uint32_t number; /* counts the store's prefabs from 0 */
    pfi_text name;   /* with a NUL after it */
    struct pfi_prefab_state *state;
};

static inline pf_status pfi_fail_unloaded(const pf_prefab *prefab) {
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "prefab '%.*s' is no longer loaded",
                    PFI_SHOW(prefab->name));
}

#endif
