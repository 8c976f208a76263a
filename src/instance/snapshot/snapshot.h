/* Reading a snapshot in place. */
#ifndef PFI_SNAPSHOT_H
#define PFI_SNAPSHOT_H

#include <prefab/snapshot.h>

/* The world as it was, with the same handles. It lasts until the snapshot is taken again. */
const pf_world *pfi_snapshot_state(const pf_snapshot *snapshot);

#endif
