/* A world: live objects and their components. It belongs to one thread at a time. */
#ifndef PF_WORLD_H
#define PF_WORLD_H

#include <prefab/base.h>

PF_BEGIN_DECLARATIONS

typedef struct pf_world_desc {
    void *user;         /* given to the hooks that have none of their own */
    size_t max_objects; /* 100,000,000 */
} pf_world_desc;

PF_API pf_world *pf_world_create(pf_store *store, const pf_world_desc *desc);
/* Runs the destroy hooks of what is left. From a hook or callback it does nothing but set
 * PF_ERROR_BUSY. Its queries end with it. Null is ignored. */
PF_API void pf_world_destroy(pf_world *world);
PF_API pf_store *pf_world_store(const pf_world *world);
PF_API size_t pf_world_count(const pf_world *world);

/* Applies Motion to every active object, then runs the instructions that have come due. It never
 * fails for lack of memory: an instruction that gets none waits for the next step with a warning,
 * and so do those after it. Of the hooks, create and destroy hooks may step. */
PF_API pf_status pf_world_step(pf_world *world, float seconds);

/* Brings live instances up to their prefabs' newest versions, all or nothing. What the program has
 * changed stays, the rest follows the prefab, and hooks run. Handles and component pointers of
 * survivors stay valid, but for the components of a declared type that a reload has changed; the
 * text of their strings may move. With nothing new it costs nothing.
 * From a hook it is PF_ERROR_BUSY. */
PF_API pf_status pf_world_merge(pf_world *world);

/* Makes room, so that spawning `count` more instances with the defaults allocates nothing. */
PF_API pf_status pf_world_reserve(pf_world *world, pf_prefab *prefab, size_t count);

typedef struct pf_world_memory {
    size_t slot_bytes;    /* room for instances, used or not, with its bookkeeping */
    size_t used_bytes;    /* the part of that which live instances fill */
    size_t pinned_bytes;  /* the part of that which destroyed objects left beside a survivor */
    size_t overlay_bytes; /* edits: links, names and added components */
} pf_world_memory;

PF_API pf_world_memory pf_world_measure(const pf_world *world);
/* Gives unused memory back to the allocator. From a hook it is PF_ERROR_BUSY. */
PF_API pf_status pf_world_trim(pf_world *world);

/* An active object with no components. `name` and `parent` may be null. */
PF_API pf_object pf_create(pf_world *world, const char *name, pf_object parent);
/* With its descendants. It never fails for lack of memory, unless a destroy hook calls it and it
 * has to wait: for an ancestor of what is being destroyed, and in a very long chain. Then the
 * object goes before the outermost destroy returns. */
PF_API pf_status pf_destroy(pf_world *world, pf_object object);
/* The same for each in turn, and faster. One that is not alive by its turn is passed over. */
PF_API pf_status pf_destroy_many(pf_world *world, const pf_object *objects, size_t count);
/* As pf_destroy, for what leaves the game and does not die in it, such as a level: its hooks hear
 * PF_CAUSE_UNLOAD. */
PF_API pf_status pf_unload(pf_world *world, pf_object object);
/* It never sets the last error. */
PF_API bool pf_alive(const pf_world *world, pf_object object);

/* "" if it has none. Valid until the object is renamed or destroyed. */
PF_API const char *pf_name(const pf_world *world, pf_object object);
/* `name` is UTF-8; null or "" takes the name away. */
PF_API pf_status pf_rename(pf_world *world, pf_object object, const char *name);

/* Queries and step pass over an inactive object and its descendants. */
PF_API pf_status pf_set_active(pf_world *world, pf_object object, bool active);
/* The object's own flag; and whether it and all its ancestors are active. */
PF_API bool pf_active(const pf_world *world, pf_object object);
PF_API bool pf_active_in_hierarchy(const pf_world *world, pf_object object);

/* A component's address stays valid until that component is removed, or a merge migrates its
 * type. Cast it only to a built-in or a registered struct, which no merge migrates. */
PF_API void *pf_get(pf_world *world, pf_object object, pf_type type);
/* Adds the component with its defaults, or returns the one that the object has. If its create hook
 * removes it again, that is PF_ERROR_CALLBACK. */
PF_API void *pf_add(pf_world *world, pf_object object, pf_type type);
/* Assigns a deep copy of `value`, transient and opaque fields included, adding the component if
 * need be. */
PF_API pf_status pf_set(pf_world *world, pf_object object, pf_type type, const void *value);
/* PF_ERROR_NOT_FOUND if the object has none. */
PF_API pf_status pf_remove(pf_world *world, pf_object object, pf_type type);
/* Fills up to `capacity` entries, in rising order, and returns how many the object has. */
PF_API size_t pf_components_of(const pf_world *world, pf_object object, pf_type *types,
                               size_t capacity);

PF_END_DECLARATIONS

#endif
