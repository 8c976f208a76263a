/* Giving a registry types to build from. */
#ifndef PFI_REGISTRY_H
#define PFI_REGISTRY_H

#include "types/schema/definition.h"

/* The caller of these has entered the registry. */
void pfi_registry_abandon(pfi_registry *registry);
/* Builds the draft, with `declared` in place of what files declared so far, and takes that over in
 * any case. It is null if `faults` has any by then, from this build or from before. */
pfi_schema *pfi_registry_stage(pfi_registry *registry, pfi_declared *declared, pfi_faults *faults);
/* What the current schema was built from, or null; and a draft that is that schema itself. */
const pfi_declared *pfi_registry_declared(const pfi_registry *registry);
pfi_schema *pfi_registry_stage_current(pfi_registry *registry);

/* These two enter the registry and commit by themselves. The first takes over the registration in
 * any case, and the second makes a container type that no field has. */
pf_status pfi_registry_register(pfi_registry *registry, pfi_registration *registration,
                                pf_type *id);
pf_status pfi_registry_add_expression(pfi_registry *registry, pfi_text expression, pf_type *id);

#endif
