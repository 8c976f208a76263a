/* Whole worlds, copied at the speed of memcpy: snapshots for rollback and undo, and clones.
 *
 * Taking, restoring and cloning are PF_ERROR_BUSY from a hook or a deferred command, and between
 * pf_spawn_begin and that spawn's end. */
#ifndef PF_SNAPSHOT_H
#define PF_SNAPSHOT_H

#include <prefab/world.h>

PF_BEGIN_DECLARATIONS

/* It belongs to its world's thread, and may outlive the world. */
typedef struct pf_snapshot pf_snapshot;

/* It is empty until it is first taken. */
PF_API pf_snapshot *pf_snapshot_create(pf_world *world);
/* Replaces its contents with the world's state, in the memory that it has. */
PF_API pf_status pf_snapshot_take(pf_snapshot *snapshot);
/* Makes the world exactly as it was then, down to the handles that later spawns get. Hooks run
 * with PF_CAUSE_SNAPSHOT for what differs, and cannot change structure. */
PF_API pf_status pf_snapshot_restore(pf_snapshot *snapshot);
/* The same for a clone of its world, or a world that its own is a clone of. This call alone
 * belongs on the thread of `world`; while it runs, taking or destroying the snapshot is
 * PF_ERROR_BUSY. */
PF_API pf_status pf_snapshot_restore_into(pf_snapshot *snapshot, pf_world *world);
/* Null is ignored. */
PF_API void pf_snapshot_destroy(pf_snapshot *snapshot);

/* From now on, a restore into this world leaves the components of this type alone on the objects
 * that last, and checksums and comparisons pass over them. With false, they count again. */
PF_API pf_status pf_snapshot_exclude(pf_world *world, pf_type type, bool excluded);

/* An independent world in the same state, with the same handles and the same excluded types, and
 * with no hooks. It may go to another thread. A null descriptor keeps the original's. */
PF_API pf_world *pf_world_clone(pf_world *world, const pf_world_desc *desc);

PF_END_DECLARATIONS

#endif
