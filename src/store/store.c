/* Creating and destroying a store. */
#include "store/store.h"

#define DEFAULT_FILE_SIZE ((size_t)256 << 20)
#define DEFAULT_PREFAB_OBJECTS 1000000
#define DEFAULT_PREFAB_BYTES ((size_t)512 << 20)

typedef struct store_block {
    pf_store store;
    pfi_catalog catalog;
} store_block;

static void free_catalog(pf_store *store) {
    const pf_allocator *allocator = &store->registry.allocator;
    pfi_catalog *catalog = store->catalog;
    pfi_catalog_truncate(store, 0);
    for (size_t i = 0; i < catalog->layers.count; i++)
        pfi_layer_destroy(catalog->layers.items[i]);
    PFI_ARRAY_FREE(allocator, &catalog->layers);
    PFI_ARRAY_FREE(allocator, &catalog->prefabs);
    PFI_ARRAY_FREE(allocator, &catalog->batches);
    PFI_ARRAY_FREE(allocator, &catalog->loaded);
    pfi_table_free(allocator, &catalog->prefabs_by_name);
    pfi_table_free(allocator, &catalog->dependents);
    pfi_lock_destroy(allocator, catalog->lock);
}

static void let_go(pf_store *store) {
    if (atomic_fetch_sub_explicit(&store->holds, 1, memory_order_acq_rel) != 1)
        return;
    pf_allocator allocator = store->registry.allocator;
    free_catalog(store);
    pfi_registry_free(&store->registry);
    pfi_release(&allocator, store);
}

static void *allocate_and_hold(void *user, size_t size) {
    pf_store *store = user;
    void *block = store->registry.allocator.allocate(store->registry.allocator.user, size);
    if (block)
        atomic_fetch_add_explicit(&store->holds, 1, memory_order_relaxed);
    return block;
}

static void release_and_let_go(void *user, void *block) {
    pf_store *store = user;
    pfi_release(&store->registry.allocator, block);
    let_go(store);
}

pf_store *pf_store_create(const pf_store_desc *desc) {
    pf_store_desc given = desc ? *desc : (pf_store_desc){0};
    if (!given.allocator.allocate != !given.allocator.release) {
        (void)PFI_FAIL(PF_ERROR_ARGUMENT, "an allocator needs both its functions, or neither");
        return NULL;
    }
    pf_allocator allocator = pfi_allocator_or_default(given.allocator);
    store_block *block = pfi_allocate_zeroed(&allocator, 1, sizeof *block);
    if (!block)
        return NULL;
    pf_store *store = &block->store;
    store->catalog = &block->catalog;
    store->catalog->floor = store->catalog->epoch = 1;
    store->limits = given.limits;
    if (store->limits.file_size == 0)
        store->limits.file_size = DEFAULT_FILE_SIZE;
    if (store->limits.prefab_objects == 0)
        store->limits.prefab_objects = DEFAULT_PREFAB_OBJECTS;
    if (store->limits.prefab_bytes == 0)
        store->limits.prefab_bytes = DEFAULT_PREFAB_BYTES;
    store->holding_allocator = (pf_allocator){allocate_and_hold, release_and_let_go, store};
    atomic_init(&store->users, 1);
    atomic_init(&store->holds, 1);

    if (pfi_registry_init(&store->registry, allocator, given.log) == PF_OK) {
        store->catalog->lock = pfi_lock_create(&store->registry.allocator);
        if (store->catalog->lock)
            return store;
        pfi_registry_free(&store->registry);
    }
    pfi_release(&allocator, store);
    return NULL;
}

pf_store *pfi_store_retain(pf_store *store) {
    if (store)
        atomic_fetch_add(&store->users, 1);
    return store;
}

void pfi_store_release(pf_store *store) {
    if (!store || atomic_fetch_sub(&store->users, 1) != 1)
        return;
    pfi_catalog_shed_blueprints(store);
    let_go(store);
}

void pf_store_destroy(pf_store *store) {
    pfi_store_release(store);
}
