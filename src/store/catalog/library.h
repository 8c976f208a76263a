/* A library is where the compiler finds prefabs: one version of a store, or of what a store would
 * hold after a change. */
#ifndef PFI_LIBRARY_H
#define PFI_LIBRARY_H

#include "store/catalog/state.h"
#include "store/document/document.h"

#include <prefab/blueprint.h>

/* Whoever is given one releases both pointers. */
typedef struct pfi_edition {
    pfi_source *source;      /* null if the prefab is not loaded */
    pf_blueprint *blueprint; /* compiled from the same bytes at some time; or null */
    bool current;            /* the blueprint is known to be right for the library's epoch */
} pfi_edition;

typedef struct pfi_library pfi_library;

struct pfi_library {
    pf_store *store; /* for its allocator, log and limits */
    pfi_schema *schema;
    uint64_t epoch; /* no other content of the store has it */
    /* By name or alias; null without an error. */
    pf_prefab *(*find)(const pfi_library *library, pfi_text name);
    pfi_edition (*read)(const pfi_library *library, pf_prefab *prefab);
    /* Hears of each blueprint that was compiled, or found still right. It may swap the caller's
     * reference for one to an equal blueprint. */
    void (*keep)(const pfi_library *library, pf_prefab *prefab, pfi_edition *edition);
};

#endif
