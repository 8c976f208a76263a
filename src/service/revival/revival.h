/* Bringing back a destroyed subtree, in a world that has gone on meanwhile. */
#ifndef PFI_REVIVAL_H
#define PFI_REVIVAL_H

#include "service/calls/calls.h"

/* Destroys the target, and keeps its remains. */
pf_status pfi_destroy_revivably(pfi_call *call, pfi_target target);
/* `target` is what was destroyed so. It writes the old and new handles, in pairs. */
pf_status pfi_revive(pfi_call *call, pfi_target target);

#endif
