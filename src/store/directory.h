/* A directory says what each name means in one stack of layers. It never changes. */
#ifndef PFI_DIRECTORY_H
#define PFI_DIRECTORY_H

#include "store/layer.h"

#include <prefab/base.h>

typedef struct pfi_listing {
    const pfi_claim *claim;
    pf_prefab *prefab; /* for the catalog to fill in; null for an alias */
} pfi_listing;

/* All zero is empty. It borrows from its layers. */
typedef struct pfi_directory {
    pfi_listing *listings; /* the prefabs, sorted by name, and then the aliases */
    size_t prefab_count;
    pfi_table listings_by_name;
} pfi_directory;

/* `layers` come lowest first. After a failure there is nothing to free. */
pf_status pfi_directory_build(const pf_allocator *allocator, pfi_layer *const *layers,
                              size_t layer_count, pfi_directory *directory);
void pfi_directory_free(const pf_allocator *allocator, pfi_directory *directory);

/* The listing of the prefab that an alias's listing leads to. */
const pfi_listing *pfi_directory_owner(const pfi_directory *directory, const pfi_listing *alias);
/* The prefab with this name or alias, or null without an error. */
pf_prefab *pfi_directory_find(const pfi_directory *directory, pfi_text name);

#endif
