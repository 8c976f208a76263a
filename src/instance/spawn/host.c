/* Creating, trimming and destroying worlds. */
#include "instance/spawn/spawn.h"

#include "instance/format/format.h"
#include "store/store.h"

pf_world *pf_world_create(pf_store *store, const pf_world_desc *desc) {
    if (!pfi_given(store, "the store"))
        return NULL;
    pfi_host *host = pfi_allocate_zeroed(&store->registry.allocator, 1, sizeof *host);
    if (!host || pfi_world_init(&host->world, &store->registry, desc) != PF_OK) {
        pfi_release(&store->registry.allocator, host);
        return NULL;
    }
    host->store = pfi_store_retain(store);
    pfi_cloner_init(&host->spawner.cloner, &host->world);
    return &host->world;
}

static bool is_current(pf_prefab *prefab, const pf_blueprint *blueprint) {
    pf_blueprint *current =
        pfi_catalog_find(prefab->store, prefab->name) == prefab ? pf_blueprint_open(prefab) : NULL;
    pf_blueprint_close(current);
    return current && current == blueprint;
}

void pfi_host_distrust_pools(pfi_host *host) {
    for (size_t i = 0; i < host->prefabs.count; i++)
        host->prefabs.items[i].epoch = 0;
}

void pfi_host_drop_outdated(pfi_host *host) {
    for (size_t i = 0; i < host->prefabs.count; i++) {
        pfi_known_prefab *known = &host->prefabs.items[i];
        if (known->pool && !is_current(known->prefab, known->pool->blueprint)) {
            known->pool->pins--;
            *known = (pfi_known_prefab){0};
        }
    }
    pfi_pools_sweep(&host->world, false);
}

static void forget(pfi_host *host) {
    const pf_allocator *allocator = host->world.allocator;
    for (size_t i = 0; i < host->prefabs.count; i++)
        if (host->prefabs.items[i].pool)
            host->prefabs.items[i].pool->pins--;
    PFI_ARRAY_FREE(allocator, &host->prefabs);
    for (size_t i = 0; i < host->names.capacity; i++)
        pfi_release(allocator, host->names.entries[i].item);
    pfi_table_free(allocator, &host->names);
    memset(host->recent_names, 0, sizeof host->recent_names);
}

static void free_working_memory(pfi_host *host) {
    forget(host);
    if (host->jobs.idle)
        host->jobs.destroy(host->jobs.idle);
    host->jobs.idle = NULL;
    pfi_cloner_trim(&host->spawner.cloner);
    PFI_ARRAY_FREE(host->world.allocator, &host->spawner.roots);
}

void pf_world_destroy(pf_world *world) {
    if (!world || pfi_world_check_thawed(world) != PF_OK)
        return;
    if (world->hook_depth) {
        (void)PFI_FAIL(PF_ERROR_BUSY, "a world cannot be destroyed from inside a hook");
        return;
    }
    if (pfi_host_of(world)->jobs.applying) {
        (void)PFI_FAIL(PF_ERROR_BUSY, "a world cannot be destroyed by a deferred command");
        return;
    }
    pf_store *store = pfi_host_of(world)->store;
    pfi_spreads_end(world);
    free_working_memory(pfi_host_of(world));
    pfi_world_free(world);
    pfi_carried_free(pfi_host_of(world)->carried); /* a destroy hook may save */
    pfi_shared_free(pfi_host_of(world));
    pfi_release(world->allocator, world);
    pfi_store_release(store);
}

pf_status pf_world_trim(pf_world *world) {
    PFI_TRY(pfi_world_check_idle(world));
    free_working_memory(pfi_host_of(world));
    pfi_world_trim(world);
    return PF_OK;
}

pf_store *pf_world_store(const pf_world *world) {
    return pfi_world_check_given(world) == PF_OK ? ((const pfi_host *)world)->store : NULL;
}
