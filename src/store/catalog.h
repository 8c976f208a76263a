/* The catalog: a store's layers, its prefabs by name, and the version that each one is at.
 *
 * Locks are taken in this order: the registry's writer lock, the catalog's, the registry's own.
 * Nothing compiles or logs under the catalog's. */
#ifndef PFI_CATALOG_H
#define PFI_CATALOG_H

#include "store/directory.h"
#include "store/store.h"

#include <prefab/blueprint.h>

/* Where in its bytes a source names a base or nested prefab. */
typedef struct pfi_mention {
    size_t offset, length;
} pfi_mention;

typedef struct pfi_prefab_state {
    /* Null while it is not loaded. It is written under both locks, so either is enough to read. */
    pfi_source *source;
    /* Of that source, though perhaps of an older schema; or null. Under the catalog's lock. */
    pf_blueprint *blueprint;

    /* The rest is under the writer lock. */
    uint64_t failed_at;    /* an epoch at which it is known not to compile */
    pfi_mention *mentions; /* read at the first reload that needs them */
    size_t mention_count;
    bool mentions_known;
} pfi_prefab_state;

typedef struct pfi_catalog {
    pfi_lock *lock;
    pfi_directory directory; /* written under both locks */
    size_t source_bytes;     /* likewise */

    /* The rest is under the writer lock. */
    PFI_ARRAY(pfi_layer *) layers;  /* lowest first */
    PFI_ARRAY(pf_prefab *) prefabs; /* all that were ever loaded, by number */
    pfi_table prefabs_by_name;
    PFI_ARRAY(void *) batches; /* the memory of the prefabs, one block for each load of new ones */
} pfi_catalog;

/* These set and clear store->catalog. */
pf_status pfi_catalog_create(pf_store *store);
void pfi_catalog_destroy(pf_store *store);
/* Once the store has no users. */
void pfi_catalog_drop_blueprints(pf_store *store);

/* The loaded prefab with this name or alias, or null without an error. */
pf_prefab *pfi_catalog_find(pf_store *store, pfi_text name);
/* Offers it the name of each loaded prefab. */
void pfi_catalog_suggest(pf_store *store, pfi_nearest *nearest);

/* For the writer: gives each prefab's listing the prefab that has or once had its name, made now
 * if there is none. A failure makes none. */
pf_status pfi_catalog_enrol(pf_store *store, const pfi_directory *directory);
/* Takes back the newest prefabs, which no reader has seen, until `count` are left: as many as
 * there were before some call of pfi_catalog_enrol. */
void pfi_catalog_truncate(pf_store *store, size_t count);

/* For the writer, once the prefab's source has changed. */
void pfi_prefab_forget_mentions(pf_prefab *prefab);

#endif
