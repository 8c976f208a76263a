/* Compiling a stored prefab: read its entries, build the whole structure in a sketch, write the
 * values over that, and flatten it. Values come last because their paths may lead anywhere. */
#ifndef PFI_COMPILE_H
#define PFI_COMPILE_H

#include "store/entries.h"
#include "store/sketch.h"
#include "store/store.h"

/* It takes the catalog's lock and calls the log. */
pf_blueprint *pfi_compile(pf_prefab *prefab, const pfi_source *source, pfi_schema *schema);

/* What the steps share. */
typedef struct pfi_compilation {
    pf_prefab *prefab;
    const pfi_source *source;
    pfi_schema *schema;
    pfi_entries entries;
    pfi_sketch sketch;
    pfi_sketch_node **subjects; /* by entry: the node that it describes */
} pfi_compilation;

/* Gives each entry its subject, with its name, id and activity. */
pf_status pfi_compile_structure(pfi_compilation *compilation);
/* Merges each entry's components into its subject's. */
pf_status pfi_compile_values(pfi_compilation *compilation);

#endif
