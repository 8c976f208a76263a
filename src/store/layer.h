/* A layer is what one folder or pack gives a store. Once committed, it never changes. */
#ifndef PFI_LAYER_H
#define PFI_LAYER_H

#include "base/table.h"
#include "store/source.h"
#include "types/schema.h"

/* A name that a layer gives out: a prefab's own, or an alias. */
typedef struct pfi_claim {
    pfi_text name;
    uint64_t hash;
    const struct pfi_claim *alias_of; /* null for a prefab's own name */
    pfi_source *source;               /* retained by the prefab's own claim */
    bool from_empty_file;
} pfi_claim;

typedef struct pfi_layer {
    const char *name;
    const char *path;   /* as it was last spelled for a load; or null */
    pfi_schema *schema; /* that all its files were read by; null if some may be missing */
    bool in_store;
    bool unloaded; /* it is left only for its types, which something needed */
    bool topmost;  /* it holds what was put, and stays above the loaded layers */
    PFI_ARRAY(pfi_source *) types;
    PFI_ARRAY(pfi_claim *) claims; /* as they were added */
    pfi_table claims_by_name;
    pfi_arena arena;
} pfi_layer;

pfi_layer *pfi_layer_create(const pf_allocator *allocator, const char *name);
/* Null is ignored. */
void pfi_layer_destroy(pfi_layer *layer);

/* Copies it. Null is ignored. */
pf_status pfi_layer_set_path(pfi_layer *layer, const char *path);
/* The claim of the prefab whose own name that is, or null. */
pfi_claim *pfi_layer_find_prefab(const pfi_layer *layer, pfi_text name);
size_t pfi_layer_source_bytes(const pfi_layer *layer);

/* Saves growing step by step, for a caller that knows how many names are to come. */
pf_status pfi_layer_reserve(pfi_layer *layer, size_t names);

/* Both retain their sources, and change nothing if they fail. */
pf_status pfi_layer_set_types(pfi_layer *layer, pfi_source *const *sources, size_t count);
pf_status pfi_layer_add_prefab(pfi_layer *layer, pfi_text name, pfi_source *source,
                               const pfi_text *aliases, size_t alias_count);
/* Adds the prefab whose own claim is at `position` in `from`, with its aliases. */
pf_status pfi_layer_copy_prefab(pfi_layer *layer, const pfi_layer *from, size_t position);
/* Adds each prefab of `from` with its aliases, but for the one named `except`. */
pf_status pfi_layer_copy_prefabs(pfi_layer *layer, const pfi_layer *from, pfi_text except);

/* As memcmp, where a name comes before the longer ones that start with it. */
static inline int pfi_name_order(pfi_text a, pfi_text b) {
    int order = memcmp(a.data, b.data, a.length < b.length ? a.length : b.length);
    return order != 0 ? order : (a.length > b.length) - (a.length < b.length);
}

#endif
