/* Building a draft schema from stored type declarations. */
#ifndef PFI_DECLARATIONS_H
#define PFI_DECLARATIONS_H

#include "store/source.h"
#include "types/schema.h"

/* The type declarations of one layer. */
typedef struct pfi_layer_types {
    pfi_source *const *sources;
    size_t count;
} pfi_layer_types;

/* Makes the registry's draft, in place of any earlier one, from the registered types and all the
 * layers, lowest first. A later layer's declaration of a name wins. The caller has entered the
 * registry, which retains the sources that it needs.
 *
 * The result lasts until the next draft or pfi_registry_leave, unless it is retained. If no type
 * and no default differs, it is the current schema itself. On failure it is null and there is no
 * draft: each fault has gone to the log, and the first is the last error. */
pfi_schema *pfi_declarations_draft(pfi_registry *registry, const pfi_layer_types *layers,
                                   size_t layer_count);

#endif
