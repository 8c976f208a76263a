/* What the layers above need of a store and its prefabs. */
#ifndef PFI_STORE_H
#define PFI_STORE_H

#include "types/types.h"

#include <prefab/blueprint.h>
#include <prefab/store.h>

struct pf_store {
    pfi_registry registry;
    pf_store_limits limits; /* with the defaults filled in */
    struct pfi_catalog *catalog;

    /* Its creator, and each pfi_store_retain. With the last of them it stops keeping blueprints,
     * which would otherwise keep it in turn. */
    atomic_size_t users;
    /* Each block of this allocator holds the store, as its users together do once. */
    pf_allocator holding_allocator;
    atomic_size_t holds;
};

/* Keeps the store whole past pf_store_destroy, until as many releases. A blueprint does so by
 * itself. A release may free the store's allocator, so it comes last. Null is ignored. */
pf_store *pfi_store_retain(pf_store *store);
void pfi_store_release(pf_store *store);

/* Its prefab_bytes, low enough for sums and small multiples of it not to overflow. */
static inline uint64_t pfi_weight_limit(const pf_store *store) {
    const uint64_t most = (uint64_t)1 << 48;
    return store->limits.prefab_bytes < most ? store->limits.prefab_bytes : most;
}

/* These fields never change. */
struct pf_prefab {
    pf_store *store;
    uint32_t number; /* counts the store's prefabs from 0 */
    pfi_text name;   /* with a NUL after it */
    struct pfi_prefab_state *state;
};

/* Whether this version of a prefab, or one that it is made from, exists in memory only. */
bool pfi_prefab_is_captured(const pf_blueprint *blueprint);

static inline pf_status pfi_fail_unloaded(const pf_prefab *prefab) {
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "prefab '%.*s' is no longer loaded",
                    PFI_SHOW(prefab->name));
}

#endif
