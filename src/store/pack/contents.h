/* A snapshot of what a store holds, for whatever writes it out. Later loads do not change it. */
#ifndef PFI_CONTENTS_H
#define PFI_CONTENTS_H

#include "store/document/document.h"
#include "types/types.h"

#include <prefab/store.h>

typedef struct pfi_stored_prefab {
    pfi_text name; /* this and the aliases have a NUL after them */
    pfi_source *source;
    /* Those that lead to it now. With layers, they may differ from what the source lists. */
    pfi_text *aliases;
    size_t alias_count;
} pfi_stored_prefab;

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

/* For the caller to release; or null and an error, if the prefab is no longer loaded. */
pfi_source *pfi_prefab_source(pf_prefab *prefab);

#endif
