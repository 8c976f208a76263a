/* Creating and destroying a store. */
#include "store/catalog.h"

#define DEFAULT_FILE_SIZE ((size_t)256 << 20)
#define DEFAULT_PREFAB_OBJECTS 1000000

pf_store *pf_store_create(const pf_store_desc *desc) {
    pf_store_desc given = desc ? *desc : (pf_store_desc){0};
    if (!given.allocator.allocate != !given.allocator.release) {
        (void)PFI_FAIL(PF_ERROR_ARGUMENT, "an allocator needs both its functions, or neither");
        return NULL;
    }
    pf_allocator allocator = pfi_allocator_or_default(given.allocator);
    pf_store *store = pfi_allocate_zeroed(&allocator, 1, sizeof *store);
    if (!store)
        return NULL;
    store->limits = given.limits;
    if (store->limits.file_size == 0)
        store->limits.file_size = DEFAULT_FILE_SIZE;
    if (store->limits.prefab_objects == 0)
        store->limits.prefab_objects = DEFAULT_PREFAB_OBJECTS;

    if (pfi_registry_init(&store->registry, allocator, given.log) == PF_OK) {
        if (pfi_catalog_create(store) == PF_OK)
            return store;
        pfi_registry_free(&store->registry);
    }
    pfi_release(&allocator, store);
    return NULL;
}

void pf_store_destroy(pf_store *store) {
    if (!store)
        return;
    pf_allocator allocator = store->registry.allocator;
    pfi_catalog_destroy(store);
    pfi_registry_free(&store->registry);
    pfi_release(&allocator, store);
}
