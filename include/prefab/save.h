/* Saving live objects as MessagePack, and loading them into a world.
 *
 * An instance is saved as its prefab's name and its differences, so an old save picks up fixes to
 * the prefab. References, groups and pending instructions are saved; transient fields are not. */
#ifndef PF_SAVE_H
#define PF_SAVE_H

#include <prefab/base.h>

PF_BEGIN_DECLARATIONS

typedef struct pf_save_desc {
    /* Saves only the subtrees at `roots`, of which none may lie inside another. Without it, the
     * whole world is saved and `roots` is an error: so an empty selection is never taken for it.
     */
    bool partial;
    const pf_object *roots;
    size_t root_count;
    /* Names a referenced object that is not being saved; the text is copied at once. Without it,
     * or if it gives null, the reference becomes null with a warning. It may only read the world.
     */
    const char *(*key_of)(void *user, pf_world *world, pf_object outside);
    void *user;
} pf_save_desc;

PF_API pf_status pf_world_save(pf_world *world, pf_sink sink, const pf_save_desc *desc);
/* The same, to a file, as pf_write_file does it with make_folders. A save over the store's
 * file_size limit is refused, as it could not be restored. Calling this links libuv. */
PF_API pf_status pf_world_save_file(pf_world *world, const char *path, const pf_save_desc *desc);

typedef struct pf_restore_desc {
    pf_object parent; /* each root becomes its last child */
    /* The reverse of key_of, under the same rules. */
    pf_object (*object_of)(void *user, pf_world *world, const char *key);
    void *user;
    /* Leaves out the instances whose prefab is gone, with all below them, instead of failing. */
    bool skip_missing;
    /* Forgets what has to be left out, instead of carrying it into the world's later saves. */
    bool discard_skipped;
} pf_restore_desc;

typedef struct pf_skipped {
    const char *prefab, *name; /* as they were saved */
} pf_skipped;

typedef struct pf_restored {
    const pf_object *roots; /* in the order saved, but for those skipped */
    size_t root_count;
    const pf_skipped *skipped;
    size_t skipped_count;
    /* How many things were left out or changed, because the game has changed since the save. The
     * log hears of each. What was left out is carried into the world's later saves. */
    size_t warning_count;
} pf_restored;

/* Adds a save's objects to the world, all or nothing, and then runs their create hooks. */
PF_API pf_restored *pf_world_restore(pf_world *world, const void *bytes, size_t size,
                                     const pf_restore_desc *desc);
/* The same, from a file within the store's file_size limit. Calling this links libuv. */
PF_API pf_restored *pf_world_restore_file(pf_world *world, const char *path,
                                          const pf_restore_desc *desc);
/* The objects stay. Null is ignored. */
PF_API void pf_restored_free(pf_restored *restored);

PF_END_DECLARATIONS

#endif
