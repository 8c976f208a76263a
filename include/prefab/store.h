/* A store holds types and serialized prefabs. Worlds on many threads can share one. */
#ifndef PF_STORE_H
#define PF_STORE_H

#include <prefab/base.h>

PF_BEGIN_DECLARATIONS

typedef struct pf_limits {
    size_t file_size;      /* bytes in one text file or pack file; 256 MiB */
    size_t prefab_objects; /* objects in one prefab; 1,000,000 */
} pf_limits;

typedef struct pf_store_desc {
    pf_allocator allocator; /* for the store and its worlds; malloc and free */
    pf_log log;             /* silence */
    pf_limits limits;
} pf_store_desc;

PF_API pf_store *pf_store_create(const pf_store_desc *desc);
/* Destroy its worlds and close its blueprints first. Null is ignored. */
PF_API void pf_store_destroy(pf_store *store);

/* Loads a folder or a pack, all or nothing, over what was loaded before: where names are shared,
 * the later prefab or type wins. Loading a path again replaces what came from it, in its place. */
PF_API pf_status pf_store_load(pf_store *store, const char *path);

/* By name or alias. The result stays valid across reloads. */
PF_API pf_prefab *pf_store_find_prefab(pf_store *store, const char *name);
/* Fills up to `capacity` entries, sorted by name, and returns how many prefabs are loaded. */
PF_API size_t pf_store_prefabs(pf_store *store, pf_prefab **prefabs, size_t capacity);

PF_API const char *pf_prefab_name(const pf_prefab *prefab);
/* Compiles the prefab now, so that its first spawn does not have to. */
PF_API pf_status pf_prefab_prepare(pf_prefab *prefab);

PF_END_DECLARATIONS

#endif
