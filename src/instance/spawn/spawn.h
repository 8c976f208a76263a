/* A host is a world together with what it needs to spawn from a store. */
#ifndef PFI_HOST_H
#define PFI_HOST_H

#include "clone/clone.h"
#include "store/store.h"

/* The pool of a prefab's newest version, as of a registry epoch. It is pinned. */
typedef struct pfi_known_prefab {
    uint64_t epoch;
    pf_prefab *prefab;
    pfi_pool *pool;
    const uint8_t *small_prototype; /* if pfi_blits_in_line */
} pfi_known_prefab;

typedef struct pfi_known_name {
    uint64_t epoch;
    pf_prefab *prefab;
    size_t length;
    char text[];
} pfi_known_name;

#define PFI_RECENT_NAMES 64U

/* What parallel queries keep from one to the next. */
typedef struct pfi_jobs {
    struct pfi_parallel *idle;
    void (*destroy)(struct pfi_parallel *idle);
    uint32_t applying;     /* how many are applying their commands */
    uint32_t next_pending; /* a generation that no recent pending handle has had */
} pfi_jobs;

/* Its caches let a world spawn without taking the store's lock. */
typedef struct pfi_host {
    pf_world world;
    pf_store *store;
    PFI_ARRAY(pfi_known_prefab) prefabs; /* by number */
    pfi_table names;                     /* of pfi_known_name */
    /* By the address that a name was last given at, which saves hashing a literal. Only a guess:
     * the text is still compared. */
    const pfi_known_name *recent_names[PFI_RECENT_NAMES];
    pfi_spawner spawner;
    pfi_jobs jobs;
    uint64_t spreads; /* how many have begun */
    uint64_t merged_epoch;
    struct pfi_carried *carried; /* what restores have left out, oldest first */
} pfi_host;

PFI_INLINE pfi_host *pfi_host_of(pf_world *world) {
    return (pfi_host *)world;
}

/* Checks the world and the prefab, and gives the pool of the prefab's newest version. */
pf_status pfi_find_pool(pf_world *world, pf_prefab *prefab, pfi_pool **pool);

/* Where a spread spawn keeps the version that its further copies are of, with a reference. */
pf_blueprint **pfi_spread_version(pfi_spawning *spawning);
/* For the world's end. */
void pfi_spreads_end(pf_world *world);

/* Frees the empty pools of all but the prefabs' current versions. */
void pfi_host_drop_outdated(pfi_host *host);

#endif
