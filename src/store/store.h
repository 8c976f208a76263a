/* What the other folders see of a store: its documents, its catalog, changing it, and packs. */
#ifndef PFI_STORE_H
#define PFI_STORE_H

#include "store/catalog/catalog.h"
#include "store/change/change.h"
#include "store/compile/compile.h"
#include "store/origin/origin.h"
#include "store/pack/pack.h"

/* Keeps the store whole past pf_store_destroy, until as many releases. A blueprint does so by
 * itself. A release may free the store's allocator, so it comes last. Null is ignored. */
pf_store *pfi_store_retain(pf_store *store);
void pfi_store_release(pf_store *store);

#endif
