/* Write-back, for a caller that has a say in which files are written. */
#ifndef PFI_APPLY_H
#define PFI_APPLY_H

#include "io/load/load.h"
#include "store/store.h"

#include <prefab/apply.h>

typedef struct pfi_apply_options {
    pf_prefab *prefab; /* as in pf_apply_desc */
    bool keep;         /* a numbered backup of each file */
    bool whole;        /* it fails unless it can apply every difference */
    /* Optional: asked of each file that is to change, by its folder's real path and its own below
     * that. */
    pf_status (*permit)(void *user, const char *folder, const char *file);
    void *user;
} pfi_apply_options;

/* Whether a prefab's file can say it. The node is the object's; for an added one, its parent's. */
bool pfi_apply_can_own(pfi_level owner, bool outermost, const pf_difference *difference);

/* As pf_apply. The result is as pfi_load's. */
pf_status pfi_apply(pf_world *world, pf_object root, const pf_difference *difference,
                    const pfi_apply_options *options, pfi_load_result *result);

#endif
