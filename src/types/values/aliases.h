/* Which names stand for one prefab. A `prefab` value keeps the text that it was given, and two of
 * them are equal if one prefab answers to both now. */
#ifndef PFI_ALIASES_H
#define PFI_ALIASES_H

#include "types/values/heap.h"

pf_status pfi_aliases_create(pfi_registry *registry);
void pfi_aliases_destroy(pfi_registry *registry);

/* For the registry's writer: makes `name` an alias of `prefab`, or with null of none; once in a
 * draft for each name. Its own thread
 * sees that at once, so that a change compiles with the aliases that it brings. */
pf_status pfi_aliases_stage(pfi_registry *registry, pfi_text name, const pfi_text *prefab);
void pfi_aliases_commit(pfi_registry *registry);
void pfi_aliases_abandon(pfi_registry *registry);

/* Calls `test` with each other name of the prefab, until it gives true. `beside` is any string of
 * the same store. It runs under a lock, so `test` must not come back here. */
bool pfi_aliases_any(pf_string beside, pfi_text name, bool (*test)(void *context, pfi_text other),
                     void *context);

#endif
