/* Stored type declarations: building a draft schema from them, and making them from a schema. */
#ifndef PFI_DECLARATIONS_H
#define PFI_DECLARATIONS_H

#include "store/catalog/layer.h"
#include "types/types.h"

/* The type declarations of one layer. */
typedef struct pfi_layer_types {
    pfi_source *const *sources;
    size_t count;
} pfi_layer_types;

/* One for each layer, in a block for the caller to release. */
pfi_layer_types *pfi_layers_types(const pf_allocator *allocator, pfi_layer *const *layers,
                                  size_t count);

/* Makes the registry's draft, in place of any earlier one, from the registered types and all the
 * layers, lowest first. A later layer's declaration of a name wins. The caller has entered the
 * registry, which retains the sources that it needs.
 *
 * The result lasts until the next draft or pfi_registry_leave, unless it is retained. If no type
 * and no default differs, it is the current schema itself. On failure it is null and there is no
 * draft: each fault has gone to the log, and the first is the last error. */
pfi_schema *pfi_declarations_stage(pfi_registry *registry, const pfi_layer_types *layers,
                                   size_t layer_count);
/* The same, but it logs nothing. */
pfi_schema *pfi_declarations_try(pfi_registry *registry, const pfi_layer_types *layers,
                                 size_t layer_count);

/* What the layers declare, for the caller to release; or null and an error. It logs nothing. */
struct pfi_declared *pfi_declarations_read(const pf_allocator *allocator, pfi_layer *const *layers,
                                           size_t layer_count);

/* declarations_write.c */

/* Declares, in one source, the types of a schema that was built from these layers, but for those
 * whose highest declaration is in a layer below `first`. */
pfi_source *pfi_declarations_write(const pf_allocator *allocator, const pfi_schema *schema,
                                   pfi_layer *const *layers, size_t layer_count, size_t first);

#endif
