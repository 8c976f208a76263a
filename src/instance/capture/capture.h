/* Capturing in steps, for a caller that stores the result itself. */
#ifndef PFI_CAPTURE_H
#define PFI_CAPTURE_H

#include "store/store.h"
#include "world/world.h"

/* What pf_capture would store, for the caller to release; or null and an error. */
pfi_source *pfi_capture_source(pf_world *world, pf_object root, const char *name, bool variant);
/* Whether it is the root of an instance of any version of the prefab, which may be null. */
bool pfi_is_instance_of(const pf_world *world, pf_object root, const pf_prefab *prefab);
/* The instance, which has not changed since it was captured, becomes one of the result. */
pf_status pfi_capture_plan_adoption(pfi_plan *plan, pf_object root, pf_blueprint *blueprint);

#endif
