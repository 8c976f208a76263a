/* Taking a layer out of a store. */
#ifndef PFI_UNLOAD_H
#define PFI_UNLOAD_H

#include <prefab/store.h>

/* Unloads the layer of that name, or else the highest that was loaded by `path`, which may be
 * null. With neither it is PF_ERROR_NOT_FOUND, and the message is about `path`. */
pf_status pfi_store_unload(pf_store *store, const char *name, const char *path);

#endif
