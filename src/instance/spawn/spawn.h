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

typedef struct pfi_shared {
    struct pfi_known_data *newest;
    pfi_table all;     /* under the lock during a parallel query */
    pfi_table settled; /* those that were asked for outside one, which jobs read without it */
    pfi_lock *lock;    /* of the parallel query in progress */
} pfi_shared;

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
    pfi_shared shared;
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
/* PF_ERROR_BUSY if one of them could not go on after a migration to the schema. */
pf_status pfi_spreads_check_migration(const pf_world *world, const pfi_schema *schema);
/* For the world's end. */
void pfi_spreads_end(pf_world *world);

/* The arguments of one spawn, in the types of their parameters. It must not move. */
typedef struct pfi_arguments {
    pf_world *world;
    pf_blueprint *blueprint;
    pf_spawn_desc desc; /* as it was given */
    pfi_arena arena;
    struct pfi_argument *items;
    size_t count;
} pfi_arguments;

/* Its position among pf_blueprint_parameters. */
pf_status pfi_parameter_find(const pf_blueprint *blueprint, pfi_text name, size_t *position);
/* Takes the arguments for `count` copies out of `desc`, whose `prepare` then sets them. Unless
 * they are to be `lasting`, it may borrow values. Free it after a failure too. */
pf_status pfi_arguments_take(pfi_arguments *self, pf_world *world, pf_blueprint *blueprint,
                             size_t count, bool lasting, pf_spawn_desc *desc);
/* Gives a blit the same to write, which is right only if they are all `plain` bytes. */
pf_status pfi_arguments_as_writes(pfi_arguments *self, pfi_batch *batch, bool *plain);
/* One that is all zero is ignored. */
/* Whether the schema can read their values. */
bool pfi_arguments_fit(const pfi_arguments *self, const pfi_schema *schema);
void pfi_arguments_free(pfi_arguments *self);

/* Arguments that are read from text or from a request, and so need their types first. */
typedef struct pfi_argument_list {
    pfi_heap *heap;
    pf_blueprint *blueprint;
    PFI_ARRAY(pf_argument) arguments;
    PFI_ARRAY(size_t) counts; /* of the values that each has */
} pfi_argument_list;

/* End it after a failure too. */
pf_status pfi_argument_list_begin(pfi_argument_list *list, pf_world *world, pf_prefab *prefab);
/* Gives defaults to read over: `count` side by side, or with 0 one for all copies. */
pf_status pfi_argument_list_add(pfi_argument_list *list, pfi_text name, size_t count,
                                pfi_located *room);
void pfi_argument_list_end(pfi_argument_list *list);

/* Takes out the shared data that has been reloaded, which stays readable until it is released. */
struct pfi_known_data *pfi_shared_take_outdated(pfi_host *host);
void pfi_shared_release(pfi_host *host, struct pfi_known_data *taken);
void pfi_shared_free(pfi_host *host);

/* After a migration: the pools that it knows may be of the old types. */
void pfi_host_distrust_pools(pfi_host *host);
/* Frees the empty pools of all but the prefabs' current versions. */
void pfi_host_drop_outdated(pfi_host *host);

#endif
