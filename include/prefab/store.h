/* A store holds types and serialized prefabs. Worlds on many threads can share one. */
#ifndef PF_STORE_H
#define PF_STORE_H

#include <prefab/base.h>

PF_BEGIN_DECLARATIONS

typedef struct pf_store_limits {
    size_t file_size;      /* bytes in one text, pack or save file; 256 MiB */
    size_t prefab_objects; /* objects in one prefab; 1,000,000 */
    size_t prefab_bytes; /* memory to compile one prefab with all that it is made from; 512 MiB */
} pf_store_limits;

typedef struct pf_store_desc {
    pf_allocator allocator; /* for the store and its worlds; malloc and free */
    pf_log log;             /* silence */
    pf_store_limits limits;
} pf_store_desc;

PF_API pf_store *pf_store_create(const pf_store_desc *desc);
/* What was made from it, such as a world, goes on working and may end later: its memory and its
 * allocator are in use until the last of those has. Null is ignored. */
PF_API void pf_store_destroy(pf_store *store);

/* Loads a folder or a pack, all or nothing, over what was loaded before: where names are shared,
 * the later prefab or type wins. Loading a path again replaces what came from it, in its place.
 * Such a reload first compiles what changed and all that is made from it, and is refused if a
 * changed prefab, or one that used to compile, does not. Calling this or pf_store_unload links
 * libuv and libyaml. */
PF_API pf_status pf_store_load(pf_store *store, const char *path);

/* Take out what one load brought, so that what lay below shows again. Live instances go on
 * working: the types stay declared if a world, or another type, needs them. A prefab that is made
 * from an unloaded one cannot be spawned. A pack's bytes are those that were loaded. */
PF_API pf_status pf_store_unload(pf_store *store, const char *path);
PF_API pf_status pf_store_unload_pack(pf_store *store, const void *bytes, size_t size);
/* Takes out every version of one prefab, until a folder or pack that has it is loaded again. A
 * pack's bytes are one block, which stays until the pack is unloaded. */
PF_API pf_status pf_prefab_unload(pf_prefab *prefab);

typedef struct pf_store_memory {
    size_t prefabs;        /* that are loaded */
    size_t compiled;       /* those of them that have been compiled */
    size_t source_bytes;   /* serialized prefabs and types, those under a later load too */
    size_t compiled_bytes; /* prototypes and layouts, without the text of their strings */
} pf_store_memory;

/* It does not wait for a load, nor count old versions that only a world still holds. */
PF_API pf_store_memory pf_store_measure(const pf_store *store);

/* By name or alias. The result stays valid across reloads. */
PF_API pf_prefab *pf_store_find_prefab(pf_store *store, const char *name);
/* Fills up to `capacity` entries, sorted by name, and returns how many prefabs are loaded. */
PF_API size_t pf_store_prefabs(pf_store *store, pf_prefab **prefabs, size_t capacity);

/* Lasts as long as the store. */
PF_API const char *pf_prefab_name(const pf_prefab *prefab);
/* Compiles the prefab now, so that its first spawn does not have to. */
PF_API pf_status pf_prefab_compile(pf_prefab *prefab);

PF_END_DECLARATIONS

#endif
