/* Code that runs when a component is copied, comes, goes or changes.
 *
 * A hook runs on its world's thread, inside the call that causes it; its event and its clone map
 * last until it returns. Any hook may change values, groups and instructions, but only a create or
 * a destroy hook the world's structure. In the others, a call that would create, destroy, attach,
 * rename, activate, add, remove or step fails with PF_ERROR_BUSY, and the world does not yet know
 * a type that the store has gained since the hook's cause.
 *
 * Hooks may cause hooks, to a depth of 256. There the log gets a warning, and in each hook that
 * begins before the outermost returns, a call that could cause another is PF_ERROR_LIMIT. */
#ifndef PF_HOOKS_H
#define PF_HOOKS_H

#include <prefab/base.h>

PF_BEGIN_DECLARATIONS

/* The call that a hook runs in. What a hook itself does has its own cause. */
typedef enum pf_cause {
    PF_CAUSE_EDIT,      /* the game adds, sets, removes, moves, activates or destroys */
    PF_CAUSE_SPAWN,     /* of a prefab */
    PF_CAUSE_CLONE,     /* of live objects */
    PF_CAUSE_CANCEL,    /* a spawn or a clone has failed or was cancelled, and is undone */
    PF_CAUSE_RESTORE,   /* pf_world_restore */
    PF_CAUSE_REVERT,    /* pf_revert */
    PF_CAUSE_RELOAD,    /* pf_world_merge */
    PF_CAUSE_UNLOAD,    /* pf_unload */
    PF_CAUSE_WORLD_END, /* pf_world_destroy */
    PF_CAUSE_SNAPSHOT   /* pf_snapshot_restore */
} pf_cause;

typedef struct pf_hook_event {
    pf_world *world;
    void *user; /* the set's, or if that is null the world's */
    pf_object object;
    pf_type type;
    void *component;
    pf_cause cause;
} pf_hook_event;

typedef struct pf_clone_map pf_clone_map;

typedef struct pf_hooks {
    /* The event's component is the finished copy, and may be rewritten. A prefab's `original` is
     * shared between threads. If the spawn fails, destroy hooks run where this one succeeded. */
    pf_status (*clone)(const pf_hook_event *event, const void *original, const pf_clone_map *map);
    /* Parents first, with the whole instance in place. It may spawn and destroy. */
    void (*create)(const pf_hook_event *event);
    /* In the reverse order of create hooks. It may spawn, edit and destroy, but the structure of
     * what is being destroyed is fixed. So is all structure at the world's end, in a snapshot's
     * restore, and while a failed spawn is undone. */
    void (*destroy)(const pf_hook_event *event);
    /* After the library changed values: pf_set, a field set by path, an instruction,
     * PF_ATTACH_KEEP_GLOBAL, a revert, a merge, a snapshot's restore. It does not hear what it
     * sets on the event's own component. */
    void (*changed)(const pf_hook_event *event);
    /* When pf_active_in_hierarchy changes for the object. */
    void (*active_changed)(const pf_hook_event *event, bool active);
    void *user; /* for the events of this set */
} pf_hooks;

/* Adds a set of hooks to those of a component type in this world. Sets run in the order of their
 * coming, and their destroy hooks in reverse. A set that is given again with the same `user`,
 * whole or with more hooks, stays one set. Null removes all the type's sets. From a hook, and
 * between pf_spawn_begin and that spawn's end, both calls are PF_ERROR_BUSY. */
PF_API pf_status pf_world_set_hooks(pf_world *world, pf_type type, const pf_hooks *hooks);
/* Removes the set with these functions and this `user`. PF_ERROR_NOT_FOUND without one. */
PF_API pf_status pf_world_remove_hooks(pf_world *world, pf_type type, const pf_hooks *hooks);

/* For a reference read from `original`: the target's copy if it is being copied, else itself. */
PF_API pf_object pf_clone_map_ref(const pf_clone_map *map, pf_object reference);

PF_END_DECLARATIONS

#endif
