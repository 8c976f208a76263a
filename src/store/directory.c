/* A directory says what each name means in one stack of layers. */
#include "store/directory.h"

#include <stdlib.h>

static bool listing_named(const void *listing, const void *name) {
    return pfi_text_equal(((const pfi_listing *)listing)->claim->name, *(const pfi_text *)name);
}

static const pfi_listing *find_listing(const pfi_directory *directory, uint64_t hash,
                                       pfi_text name) {
    return pfi_table_find(&directory->listings_by_name, hash, listing_named, &name);
}

static int compare_listings(const void *left, const void *right) {
    return pfi_name_order(((const pfi_listing *)left)->claim->name,
                          ((const pfi_listing *)right)->claim->name);
}

/* A folder or a pack gives its prefabs in order, so one layer alone needs no sorting. */
static bool is_sorted(const pfi_directory *directory) {
    for (size_t i = 1; i < directory->prefab_count; i++)
        if (compare_listings(&directory->listings[i - 1], &directory->listings[i]) > 0)
            return false;
    return true;
}

/* Lists the names or else the aliases, highest layer first, but none that is listed already. */
static pf_status list_claims(const pf_allocator *allocator, pfi_layer *const *layers,
                             size_t layer_count, bool aliases, pfi_directory *directory) {
    pfi_table *table = &directory->listings_by_name;
    for (size_t at = layer_count; at-- > 0;) {
        for (size_t i = 0; i < layers[at]->claims.count; i++) {
            const pfi_claim *claim = layers[at]->claims.items[i];
            if ((claim->alias_of != NULL) != aliases ||
                find_listing(directory, claim->hash, claim->name))
                continue;
            pfi_listing *listing = &directory->listings[table->count];
            listing->claim = claim;
            PFI_TRY(pfi_table_insert(allocator, table, claim->hash, listing));
        }
    }
    return PF_OK;
}

/* The table points at the listings, so it is made again after they have moved. */
static pf_status sort_prefabs(const pf_allocator *allocator, size_t room,
                              pfi_directory *directory) {
    pfi_table *table = &directory->listings_by_name;
    qsort(directory->listings, directory->prefab_count, sizeof(pfi_listing), compare_listings);
    pfi_table_free(allocator, table);
    PFI_TRY(pfi_table_reserve(allocator, table, room));
    for (size_t i = 0; i < directory->prefab_count; i++) {
        pfi_listing *listing = &directory->listings[i];
        PFI_TRY(pfi_table_insert(allocator, table, listing->claim->hash, listing));
    }
    return PF_OK;
}

static pf_status fill(const pf_allocator *allocator, pfi_layer *const *layers, size_t layer_count,
                      pfi_directory *directory) {
    size_t room = 0;
    for (size_t at = 0; at < layer_count; at++)
        room += layers[at]->claims.count;
    directory->listings = pfi_allocate_zeroed(allocator, room, sizeof(pfi_listing));
    if (!directory->listings)
        return PF_ERROR_MEMORY;
    PFI_TRY(pfi_table_reserve(allocator, &directory->listings_by_name, room));
    PFI_TRY(list_claims(allocator, layers, layer_count, false, directory));
    directory->prefab_count = directory->listings_by_name.count;
    if (!is_sorted(directory))
        PFI_TRY(sort_prefabs(allocator, room, directory));
    return list_claims(allocator, layers, layer_count, true, directory);
}

pf_status pfi_directory_build(const pf_allocator *allocator, pfi_layer *const *layers,
                              size_t layer_count, pfi_directory *directory) {
    *directory = (pfi_directory){0};
    pf_status status = fill(allocator, layers, layer_count, directory);
    if (status != PF_OK)
        pfi_directory_free(allocator, directory);
    return status;
}

void pfi_directory_free(const pf_allocator *allocator, pfi_directory *directory) {
    pfi_release(allocator, directory->listings);
    pfi_table_free(allocator, &directory->listings_by_name);
    *directory = (pfi_directory){0};
}

const pfi_listing *pfi_directory_owner(const pfi_directory *directory, const pfi_listing *alias) {
    const pfi_claim *owner = alias->claim->alias_of;
    return find_listing(directory, owner->hash, owner->name);
}

pf_prefab *pfi_directory_find(const pfi_directory *directory, pfi_text name) {
    const pfi_listing *listing =
        find_listing(directory, pfi_hash_bytes(name.data, name.length), name);
    if (listing && listing->claim->alias_of)
        listing = pfi_directory_owner(directory, listing);
    return listing ? listing->prefab : NULL;
}
