/* Packs, whose format is in docs/formats.md. */
#ifndef PFI_PACK_H
#define PFI_PACK_H

#include "codec/codec.h"
#include "store/change/task.h"
#include "store/document/document.h"

#include <prefab/pack.h>

#define PFI_PACK_FORMAT                                                                           \
    ((pfi_container_format){.noun = "pack", .magic = "prefab pack", .version = 2, .key_count = 6})
/* A name, a size, a checksum and aliases. */
#define PFI_PACK_INDEX_FIELDS 4

/* Loads a pack as the layer of that name; or if that is null, on top and named by its content.
 * Nobody else has `pack` yet, and the caller releases it. Each fault goes to the log. */
pf_status pfi_pack_load(pf_store *store, pfi_source *pack, const char *layer, pfi_task *task);

#endif
