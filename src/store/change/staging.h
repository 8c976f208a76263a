/* The steps of applying a change, for the holder of the registry's writer lock. */
#ifndef PFI_STAGING_H
#define PFI_STAGING_H

#include "store/change/change.h"

/* Runs them all. With no task, nothing is compiled. */
pf_status pfi_change_apply(pfi_change *change, pfi_task *task);

/* Works out what each name that the change touches comes to mean. The schema is known. */
pf_status pfi_change_stage_names(pfi_change *change);
/* Marks as affected all that is made, however indirectly, from those. */
pf_status pfi_change_trace_dependents(pfi_change *change);
/* Unless it is a `reload`, a missing base or nested prefab is only a warning. */
pf_status pfi_change_recompile(pfi_change *change, pfi_task *task, bool reload);
/* A failure changes nothing. After a success the catalog owns the stack's layers, and has
 * destroyed those of its own that are not among them. An amending layer is then empty. */
pf_status pfi_change_publish(pfi_change *change);
/* Ends what pfi_change_stage_names began, after a failure of that too. */
void pfi_change_unstage(pfi_change *change, bool published);

/* Once the prefab's source has changed: takes it out of the lists of dependents. */
void pfi_prefab_unlink(pf_prefab *prefab);

/* Builds the schema of the change's stack. */
const pfi_schema *pfi_change_stage_types(pfi_change *change);
/* The last error is why. */
const pfi_schema *pfi_change_hold_back_types(pfi_change *change);
void pfi_change_warn_of_unbuilt_fields(pfi_change *change);

#endif
