/* The catalog: a store's layers, what each name means, and the version that each prefab is at.
 *
 * Locks are taken in this order: the registry's writer lock, the catalog's, the registry's own.
 * Nothing compiles, logs or allocates under the catalog's. */
#ifndef PFI_CATALOG_H
#define PFI_CATALOG_H

#include "store/catalog/layer.h"
#include "store/catalog/state.h"

/* That a source gives a name after `prefab`. Those of one name are linked. */
typedef struct pfi_mention {
    uint64_t hash;
    pf_prefab *user;
    struct pfi_mention *previous, *next;
} pfi_mention;

/* What a pending change does to one name. All zero if it does not touch it. */
typedef struct pfi_update {
    pf_prefab *meaning;
    pfi_source *source;
    pf_blueprint *blueprint; /* right for the pending content; once published, one to close */
    pf_prefab *next_touched;
    bool touched;
    bool changed;  /* its source came, changed or went */
    bool affected; /* that, or something that it is made from is not what it was */
    bool failed;   /* it was tried, and does not compile */
} pfi_update;

/* Of each name that a layer has ever given out. No caller sees the pf_prefab of a mere alias. */
typedef struct pfi_prefab_state {
    /* These two are written under both locks, so either is enough to read. */
    pf_prefab *meaning; /* itself, the prefab that it is an alias of, or null */
    pfi_source *source; /* null while it is not loaded */

    /* Under the catalog's lock. */
    size_t position;         /* among the loaded */
    pf_blueprint *blueprint; /* of that source, though perhaps outdated; or null */
    uint64_t checked;        /* an epoch at which that was found right */
    pf_prefab *older, *newer;

    /* The rest is under the writer lock. */
    pfi_claim *claims;  /* to this name, of all layers */
    uint64_t failed_at; /* an epoch at which it is known not to compile */
    pfi_update update;
    pfi_mention *mentions;
    size_t mention_count;
    pf_prefab *next_unread;
    bool unread;
} pfi_prefab_state;

typedef struct pfi_catalog {
    pfi_lock *lock;
    /* Written under both locks. */
    pfi_table prefabs_by_name;
    size_t source_bytes;
    /* What was found out at `floor` or later holds at `epoch`: the commits between the two have
     * struck out whatever they affected. */
    uint64_t floor, epoch;

    /* Under the catalog's lock. */
    PFI_ARRAY(pf_prefab *) loaded;
    bool unsorted;
    pf_prefab *oldest, *newest; /* of those with a blueprint */
    size_t compiled, compiled_bytes;
    uint64_t compiled_weight;
    size_t compared_names; /* for suggestions, since the last load */

    /* The rest is under the writer lock. */
    PFI_ARRAY(pfi_layer *) layers;  /* lowest first */
    PFI_ARRAY(pf_prefab *) prefabs; /* all that were ever loaded, by number */
    PFI_ARRAY(void *) batches; /* the memory of the prefabs, one block for each load of new ones */
    pfi_table mentions;        /* the first of each name's */
    pf_prefab *unread;         /* those whose mentions no trace has needed yet */
} pfi_catalog;

/* These set and clear store->catalog. */
pf_status pfi_catalog_create(pf_store *store);
void pfi_catalog_destroy(pf_store *store);

/* The loaded prefab with this name or alias, or null without an error. */
pf_prefab *pfi_catalog_find(pf_store *store, pfi_text name);
/* Offers it the name of each loaded prefab, unless too many have been compared since a load. */
void pfi_catalog_suggest(pf_store *store, pfi_nearest *nearest);

/* The rest is for the holder of a lock. */

/* What has or once had this very name; or null. */
pf_prefab *pfi_catalog_entry(const pfi_catalog *catalog, pfi_text name);

/* Whether what was found out at epoch `then` holds at `now`. */
static inline bool pfi_catalog_holds(const pfi_catalog *catalog, uint64_t then, uint64_t now) {
    return then == now || (catalog->epoch == now && then >= catalog->floor);
}

/* For the writer: gives each of the layer's claims the entry of its name, made now if there is
 * none, and makes room for all to be loaded. A failure makes none. */
pf_status pfi_catalog_enrol(pf_store *store, const pfi_layer *layer);
/* Takes back the newest entries, which mean nothing yet, until `count` are left: as many as there
 * were before some call of pfi_catalog_enrol. */
void pfi_catalog_truncate(pf_store *store, size_t count);
/* Under both locks. Null unloads it. */
void pfi_catalog_set_source(pf_prefab *prefab, pfi_source *source);
/* For qsort, of pointers to prefabs. */
int pfi_prefab_order(const void *left, const void *right);

/* catalog_blueprints.c */

/* Under the catalog's lock. It takes over the blueprint, which may be null, and gives the one that
 * the prefab had, to be closed once the lock is left. */
pf_blueprint *pfi_catalog_set_blueprint(pf_prefab *prefab, pf_blueprint *blueprint,
                                        uint64_t epoch);
/* Under no lock but the writer's. Lets go of blueprints of an older schema, of the oldest while
 * all weigh more than the allowance, and of all once the store has no users. */
void pfi_catalog_shed_blueprints(pf_store *store);
/* The weight that the blueprints of so many prefabs may have together. */
uint64_t pfi_catalog_allowance(const pf_store *store, size_t prefabs, size_t source_bytes);

#endif
