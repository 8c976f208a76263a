/* The catalog: a store's prefabs, and finding them by name. */
#include "store/catalog.h"

#include "world/blueprint.h"

#define NAMES_PER_VISIT 256

/* A batch is an array of these, and then their names. */
typedef struct prefab_block {
    pf_prefab prefab;
    pfi_prefab_state state;
    uint64_t hash;
} prefab_block;

pf_status pfi_catalog_create(pf_store *store) {
    const pf_allocator *allocator = &store->registry.allocator;
    pfi_catalog *catalog = pfi_allocate_zeroed(allocator, 1, sizeof *catalog);
    if (!catalog)
        return PF_ERROR_MEMORY;
    catalog->lock = pfi_lock_create(allocator);
    if (!catalog->lock) {
        pfi_release(allocator, catalog);
        return pfi_failure();
    }
    store->catalog = catalog;
    return PF_OK;
}

void pfi_catalog_destroy(pf_store *store) {
    const pf_allocator *allocator = &store->registry.allocator;
    pfi_catalog *catalog = store->catalog;
    pfi_catalog_truncate(store, 0);
    for (size_t i = 0; i < catalog->layers.count; i++)
        pfi_layer_destroy(catalog->layers.items[i]);
    PFI_ARRAY_FREE(allocator, &catalog->layers);
    PFI_ARRAY_FREE(allocator, &catalog->prefabs);
    PFI_ARRAY_FREE(allocator, &catalog->batches);
    pfi_table_free(allocator, &catalog->prefabs_by_name);
    pfi_directory_free(allocator, &catalog->directory);
    pfi_lock_destroy(allocator, catalog->lock);
    pfi_release(allocator, catalog);
    store->catalog = NULL;
}

void pfi_catalog_drop_blueprints(pf_store *store) {
    pfi_catalog *catalog = store->catalog;
    pfi_lock_enter(catalog->lock);
    for (size_t i = 0; i < catalog->prefabs.count; i++) {
        pfi_prefab_state *state = catalog->prefabs.items[i]->state;
        pf_blueprint_close(state->blueprint);
        state->blueprint = NULL;
    }
    pfi_lock_leave(catalog->lock);
}

static bool prefab_named(const void *prefab, const void *name) {
    return pfi_text_equal(((const pf_prefab *)prefab)->name, *(const pfi_text *)name);
}

/* The catalog has room for them. */
static void fill_batch(pf_store *store, const pfi_directory *directory, prefab_block *block,
                       char *names) {
    pfi_catalog *catalog = store->catalog;
    for (size_t i = 0; i < directory->prefab_count; i++) {
        pfi_listing *listing = &directory->listings[i];
        if (listing->prefab)
            continue;
        pfi_text name = listing->claim->name;
        block->hash = listing->claim->hash;
        block->prefab = (pf_prefab){
            .store = store,
            .number = (uint32_t)catalog->prefabs.count,
            .name = {memcpy(names, name.data, name.length), name.length},
            .state = &block->state,
        };
        (void)pfi_table_insert(&store->registry.allocator, &catalog->prefabs_by_name, block->hash,
                               block);
        listing->prefab = catalog->prefabs.items[catalog->prefabs.count++] = &block->prefab;
        names += name.length + 1;
        block++;
    }
}

pf_status pfi_catalog_enrol(pf_store *store, const pfi_directory *directory) {
    const pf_allocator *allocator = &store->registry.allocator;
    pfi_catalog *catalog = store->catalog;
    size_t count = 0, names_size = 0;
    for (size_t i = 0; i < directory->prefab_count; i++) {
        pfi_listing *listing = &directory->listings[i];
        const pfi_claim *claim = listing->claim;
        listing->prefab =
            pfi_table_find(&catalog->prefabs_by_name, claim->hash, prefab_named, &claim->name);
        if (!listing->prefab) {
            count++;
            names_size += claim->name.length + 1;
        }
    }
    if (count == 0)
        return PF_OK;
    PFI_TRY(PFI_RESERVE(allocator, &catalog->prefabs, count));
    PFI_TRY(PFI_RESERVE(allocator, &catalog->batches, 1));
    PFI_TRY(pfi_table_reserve(allocator, &catalog->prefabs_by_name, count));
    prefab_block *batch = pfi_allocate_zeroed(allocator, 1, count * sizeof *batch + names_size);
    if (!batch)
        return PF_ERROR_MEMORY;
    catalog->batches.items[catalog->batches.count++] = batch;
    fill_batch(store, directory, batch, (char *)(batch + count));
    return PF_OK;
}

void pfi_prefab_forget_mentions(pf_prefab *prefab) {
    pfi_prefab_state *state = prefab->state;
    pfi_release(&prefab->store->registry.allocator, state->mentions);
    state->mentions = NULL;
    state->mention_count = 0;
    state->mentions_known = false;
}

void pfi_catalog_truncate(pf_store *store, size_t count) {
    pfi_catalog *catalog = store->catalog;
    while (catalog->prefabs.count > count) {
        prefab_block *block = (prefab_block *)catalog->prefabs.items[--catalog->prefabs.count];
        pfi_table_remove(&catalog->prefabs_by_name, block->hash, block);
        pfi_prefab_forget_mentions(&block->prefab);
        if (block->state.blueprint)
            pf_blueprint_close(block->state.blueprint);
        if (block == catalog->batches.items[catalog->batches.count - 1])
            pfi_release(&store->registry.allocator,
                        catalog->batches.items[--catalog->batches.count]);
    }
}

pf_prefab *pfi_catalog_find(pf_store *store, pfi_text name) {
    pfi_lock_enter(store->catalog->lock);
    pf_prefab *prefab = pfi_directory_find(&store->catalog->directory, name);
    pfi_lock_leave(store->catalog->lock);
    return prefab;
}

/* Copies the loaded prefabs from number `first` in name order on, and gives their total. */
static size_t copy_prefabs(pfi_catalog *catalog, size_t first, pf_prefab **prefabs,
                           size_t capacity) {
    pfi_lock_enter(catalog->lock);
    size_t total = catalog->directory.prefab_count;
    for (size_t i = 0; i < capacity && first + i < total; i++)
        prefabs[i] = catalog->directory.listings[first + i].prefab;
    pfi_lock_leave(catalog->lock);
    return total;
}

/* Comparing names is slow, so it happens between short visits to the lock. */
void pfi_catalog_suggest(pf_store *store, pfi_nearest *nearest) {
    pf_prefab *prefabs[NAMES_PER_VISIT];
    size_t total = 1;
    for (size_t first = 0; first < total; first += NAMES_PER_VISIT) {
        total = copy_prefabs(store->catalog, first, prefabs, NAMES_PER_VISIT);
        for (size_t i = 0; i < NAMES_PER_VISIT && first + i < total; i++)
            pfi_nearest_offer(nearest, prefabs[i]->name);
    }
}

pf_prefab *pf_store_find_prefab(pf_store *store, const char *name) {
    if (!store || !name) {
        (void)PFI_FAIL_NULL(store ? "name" : "store");
        return NULL;
    }
    pfi_text wanted = pfi_text_of(name);
    pf_prefab *prefab = pfi_catalog_find(store, wanted);
    if (!prefab) {
        pfi_nearest nearest = {.wanted = wanted};
        pfi_catalog_suggest(store, &nearest);
        (void)PFI_FAIL(PF_ERROR_NOT_FOUND, "unknown prefab '%.*s'%s", PFI_SHOW(wanted),
                       pfi_nearest_hint(&nearest));
    }
    return prefab;
}

static size_t bytes_of(const pf_blueprint *blueprint) {
    const pfi_layout *layout = blueprint->layout;
    return sizeof *blueprint + (size_t)blueprint->stride * blueprint->repeats + sizeof *layout +
           layout->node_count * sizeof *layout->nodes +
           layout->cell_count * sizeof *layout->cells + layout->word_count * sizeof *layout->words;
}

pf_store_memory pf_store_measure(const pf_store *store) {
    pf_store_memory memory = {0};
    if (!store) {
        (void)PFI_FAIL_NULL("store");
        return memory;
    }
    pfi_catalog *catalog = store->catalog;
    pfi_lock_enter(catalog->lock);
    memory.prefabs = catalog->directory.prefab_count;
    memory.source_bytes = catalog->source_bytes;
    for (size_t i = 0; i < memory.prefabs; i++) {
        const pf_blueprint *blueprint = catalog->directory.listings[i].prefab->state->blueprint;
        memory.compiled += blueprint != NULL;
        memory.compiled_bytes += blueprint ? bytes_of(blueprint) : 0;
    }
    pfi_lock_leave(catalog->lock);
    return memory;
}

size_t pf_store_prefabs(pf_store *store, pf_prefab **prefabs, size_t capacity) {
    if (!store || (!prefabs && capacity > 0)) {
        (void)PFI_FAIL_NULL(store ? "prefabs" : "store");
        return 0;
    }
    return copy_prefabs(store->catalog, 0, prefabs, capacity);
}
