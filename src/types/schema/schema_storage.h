/* The inside of a schema, for the code that builds and commits one. */
#ifndef PFI_SCHEMA_STORAGE_H
#define PFI_SCHEMA_STORAGE_H

#include "types/descriptors/descriptor.h"
#include "types/values/heap.h"

/* Each element of a list in a default starts as a copy of another default, so that a few lines
 * could otherwise ask for any amount. */
#define PFI_MAX_DEFAULTS_MIB 256U

typedef struct pfi_default {
    const pfi_type *type;
    void *value;
    struct pfi_default *next;
} pfi_default;

/* The defaults that one build made. A schema that only adds types to another shares the other's
 * through `parent`, so that a registration does not make them all again. */
typedef struct pfi_defaults {
    atomic_size_t references;
    struct pfi_defaults *parent;
    pfi_budget budget;
    pf_allocator allocator; /* the budget's, for the next two */
    pfi_heap heap;
    pfi_arena arena;
    pfi_default *first;
} pfi_defaults;

typedef struct pfi_schema_storage {
    const pf_allocator *allocator;
    pfi_registry *registry;
    struct pfi_type_table *table;
    uint32_t shared;    /* other schemas read the table's ids below this */
    uint32_t inherited; /* ids below this are as in the schema that it was drafted from */
    bool extended;      /* a draft has taken the table's spare room */
    pfi_defaults *defaults;
    pfi_descriptor *fresh; /* a draft owns its new descriptors until it is committed */
} pfi_schema_storage;

pfi_schema *pfi_schema_create_builtin(pfi_registry *registry);
/* A draft with the types and defaults of `base`. Further ids below `count` have no type. */
pfi_schema *pfi_schema_create_draft(const pfi_schema *base, uint32_t count);

/* These change a draft. */
pf_status pfi_schema_new_id(pfi_schema *schema, pf_type *id);
pf_status pfi_schema_add(pfi_schema *schema, const pfi_type *type);

/* By name, former name or canonical expression, and nothing else. */
const pfi_type *pfi_schema_named(const pfi_schema *schema, pfi_text name);
const pfi_type *pfi_schema_compound(const pfi_schema *schema, pfi_compound compound);
/* Offers the name of every type that has one of its own. */
void pfi_schema_offer_names(const pfi_schema *schema, pfi_nearest *nearest);

#endif
