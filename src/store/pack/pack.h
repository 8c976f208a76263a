/* A whole store at once: packs, whose format is in docs/formats.md, and what goes into them. */
#ifndef PFI_PACK_H
#define PFI_PACK_H

#include "store/change/change.h"

#include <prefab/pack.h>

#define PFI_PACK_FORMAT                                                                           \
    ((pfi_container_format){.noun = "pack", .magic = "prefab pack", .version = 2, .key_count = 6})
/* A name, a size, a checksum and aliases. */
#define PFI_PACK_INDEX_FIELDS 4

/* Loads a pack as the layer of that name; or if that is null, on top and named by its content.
 * Nobody else has `pack` yet, and the caller releases it. Each fault goes to the log. */
pf_status pfi_pack_load(pf_store *store, pfi_source *pack, const char *layer, pfi_task *task);

typedef struct pfi_stored_prefab {
    pfi_text name; /* this and the aliases have a NUL after them */
    pfi_source *source;
    /* Those that lead to it now. With layers, they may differ from what the source lists. */
    pfi_text *aliases;
    size_t alias_count;
} pfi_stored_prefab;

/* A snapshot of what a store holds, for whatever writes it out. Later loads do not change it. */
typedef struct pfi_contents {
    pfi_stored_prefab *prefabs; /* sorted by the bytes of their names */
    size_t count;
    pfi_schema *schema;
    /* Type declarations, sorted by name: each struct and enum that is not built in, whether a
     * layer declared it or the program registered it. Opaque bytes are left out, and a pointer
     * has no default. */
    pfi_source *types;
    pfi_arena arena;
} pfi_contents;

/* It waits for a change to end, so do not call it inside one. After a failure the contents are
 * all zero, and freeing them does nothing. */
pf_status pfi_contents_take(pf_store *store, pfi_contents *contents);
/* The same, without the prefabs and declarations of any loaded layer but the highest. */
pf_status pfi_contents_take_patch(pf_store *store, pfi_contents *contents);
void pfi_contents_free(pfi_contents *contents);

#endif
