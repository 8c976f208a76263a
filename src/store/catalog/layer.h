/* A layer is what one folder or pack gives a store. Only the writer reads it. */
#ifndef PFI_LAYER_H
#define PFI_LAYER_H

#include "base/base.h"
#include "store/document/document.h"
#include "types/types.h"

/* A name that a layer gives out: a prefab's own, or an alias. */
typedef struct pfi_claim {
    pfi_text name;
    uint64_t hash;
    struct pfi_claim *owner; /* the claim to the prefab's own name, which may be this one */
    struct pfi_claim *next_alias;
    struct pfi_layer *layer;
    pfi_source *source;           /* retained by the owner */
    pf_prefab *prefab;            /* the catalog's entry of this name */
    struct pfi_claim *next_rival; /* the catalog's list of the claims to it */
    bool loose;                   /* it is a block of its own, and not in the arena */

    /* Of an owner only. */
    bool from_empty_file, leaving;
    size_t position;
    struct pfi_claim *next_leaving;
} pfi_claim;

typedef struct pfi_layer {
    const char *name;
    const char *path;   /* as it was last spelled for a load; or null */
    pfi_schema *schema; /* that all its files were read by; null if some may be missing */
    size_t rank;        /* from 1 for the lowest; 0 while a pending change leaves it out */
    bool in_store;
    bool unloaded; /* it is left only for its types, which something needed */
    bool topmost;  /* it holds what was put, and stays above the loaded layers */
    /* Unless it is null, this layer only gathers prefabs for that one, before any is added. */
    struct pfi_layer *amended;
    PFI_ARRAY(pfi_source *) types;
    PFI_ARRAY(pfi_claim *) prefabs; /* the owners */
    pfi_table claims_by_name;
    pfi_claim *leaving;
    size_t prefab_bytes;
    pfi_table spellings; /* for whoever reads its folder; the layer frees it */
    pfi_arena arena;
} pfi_layer;

pfi_layer *pfi_layer_create(const pf_allocator *allocator, const char *name);
/* Null is ignored. */
void pfi_layer_destroy(pfi_layer *layer);

/* Copies it. Null is ignored. */
pf_status pfi_layer_set_path(pfi_layer *layer, const char *path);
/* The claim of the prefab whose own name that is, or null. */
pfi_claim *pfi_layer_find_prefab(const pfi_layer *layer, pfi_text name);
/* Without those of dismissed prefabs. */
size_t pfi_layer_source_bytes(const pfi_layer *layer);

/* Saves growing step by step, for a caller that knows how many names are to come. */
pf_status pfi_layer_reserve(pfi_layer *layer, size_t names);

/* Both retain their sources, and change nothing if they fail. */
pf_status pfi_layer_set_types(pfi_layer *layer, pfi_source *const *sources, size_t count);
pf_status pfi_layer_add_prefab(pfi_layer *layer, pfi_text name, pfi_source *source,
                               const pfi_text *aliases, size_t alias_count);

/* Marks a prefab, with its aliases, as one that the change in hand takes out of its layer. Null is
 * ignored. The change ends with one of the two after it, for each layer. */
void pfi_claim_dismiss(pfi_claim *own);
void pfi_layer_remove_dismissed(pfi_layer *layer);
void pfi_layer_keep_dismissed(pfi_layer *layer);

/* The first makes room, and the second moves an amending layer's prefabs to the amended one.
 * Neither does anything to another layer. */
pf_status pfi_layer_prepare_amendment(const pfi_layer *layer);
void pfi_layer_amend(pfi_layer *layer);

/* Of the rivals that are not dismissed, and whose layer has at least that rank: the highest that
 * is a prefab's own, or else the highest alias; or null. */
const pfi_claim *pfi_claim_winner(const pfi_claim *rivals, size_t lowest_rank);

/* As memcmp, where a name comes before the longer ones that start with it. */
static inline int pfi_name_order(pfi_text a, pfi_text b) {
    int order = memcmp(a.data, b.data, a.length < b.length ? a.length : b.length);
    return order != 0 ? order : (a.length > b.length) - (a.length < b.length);
}

#endif
