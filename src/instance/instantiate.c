/* Instantiating prefabs, by pointer or by name. */
#include "clone/stamp.h"
#include "instance/host.h"
#include "world/hooks.h"
#include "world/node.h"

static const pf_spawn_desc default_desc;

PFI_INLINE uint64_t current_epoch(const pfi_host *host) {
    return atomic_load_explicit(&host->world.registry->epoch, memory_order_acquire);
}

static PFI_NOINLINE pfi_pool *learn_pool(pfi_host *host, pf_prefab *prefab) {
    pf_world *world = &host->world;
    while (host->prefabs.count <= prefab->number)
        if (PFI_PUSH(world->allocator, &host->prefabs, (pfi_known_prefab){0}) != PF_OK)
            return NULL;
    pfi_known_prefab *known = &host->prefabs.items[prefab->number];
    pfi_pools_tidy(world);
    /* Tries again only if another thread's load changed one of its types in the meantime. */
    for (;;) {
        uint64_t epoch = current_epoch(host);
        pf_blueprint *blueprint = pf_prefab_open(prefab);
        if (!blueprint)
            return NULL;
        pfi_pool *pool = pfi_pool_of_blueprint(world, blueprint);
        pf_blueprint_close(blueprint);
        if (pool) {
            pfi_world_take_schema(world);
            if (known->pool)
                known->pool->pins--;
            pool->pins++;
            *known = (pfi_known_prefab){epoch, pool};
        }
        if (pool || pf_last_error()->status != PF_ERROR_BUSY)
            return pool;
    }
}

PFI_INLINE pfi_pool *find_pool(pfi_host *host, pf_prefab *prefab) {
    if (PFI_LIKELY(prefab->number < host->prefabs.count &&
                   host->prefabs.items[prefab->number].epoch == current_epoch(host)))
        return host->prefabs.items[prefab->number].pool;
    return learn_pool(host, prefab);
}

static PFI_NOINLINE pf_status instantiate_as_described(pfi_host *host, pfi_pool *pool,
                                                       size_t count, pf_object *roots,
                                                       const pf_spawn_desc *desc) {
    pf_world *world = &host->world;
    PFI_TRY(pfi_spawn_check(world, desc));
    if (count == 0)
        return PF_OK;
    uint32_t parent = pfi_index(desc->parent);
    if (desc->strategy == PF_CLONE_COMPILED && !desc->shallow && !desc->prepare &&
        !(pool->hooks & (PFI_HOOK_CLONE | PFI_HOOK_CREATE)) &&
        (!desc->transforms || pool->layout->root_transform != UINT32_MAX) &&
        (!parent || !pfi_is_dormant(world, parent)))
        return pfi_stamp_many(world, pool, count, roots, desc->transforms, parent);
    PFI_TRY(pfi_job_plan_prefab(&host->spawner.job, pool, desc->shallow));
    return pfi_spawn(&host->spawner, count, roots, desc);
}

PFI_INLINE pf_status instantiate(pfi_host *host, pf_prefab *prefab, size_t count, pf_object *roots,
                                 const pf_spawn_desc *desc) {
    pfi_pool *pool = find_pool(host, prefab);
    if (PFI_UNLIKELY(!pool))
        return pf_last_error()->status;
    if (count != 1 || desc || (pool->hooks & (PFI_HOOK_CLONE | PFI_HOOK_CREATE)))
        return instantiate_as_described(host, pool, count, roots, desc ? desc : &default_desc);
    PFI_TRY(pfi_pool_reserve(&host->world, pool, 1));
    uint8_t *slot;
    pf_object root = pfi_pool_take_one(&host->world, pool, &slot);
    if (roots)
        *roots = root;
    pfi_stamp(pool->blueprint, slot, root);
    return PF_OK;
}

pf_status pf_instantiate_many(pf_world *world, pf_prefab *prefab, size_t count, pf_object *roots,
                              const pf_spawn_desc *desc) {
    PFI_TRY(pfi_world_check_thawed(world));
    if (PFI_UNLIKELY(!prefab))
        return PFI_FAIL_NULL("the prefab");
    if (PFI_UNLIKELY(prefab->store != pfi_host_of(world)->store))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "prefab '%s' is another store's", prefab->name.data);
    return instantiate(pfi_host_of(world), prefab, count, roots, desc);
}

static bool name_matches(const void *item, const void *name) {
    const pfi_known_name *known = item;
    return pfi_text_equal((pfi_text){known->text, known->length}, *(const pfi_text *)name);
}

static PFI_NOINLINE pf_prefab *learn_name(pfi_host *host, pfi_text name, uint64_t hash,
                                          pfi_known_name *known) {
    uint64_t epoch = current_epoch(host);
    pf_prefab *prefab = pf_store_find_prefab(host->store, name.data);
    if (!prefab)
        return NULL;
    if (!known) {
        known = pfi_allocate(host->world.allocator, sizeof *known + name.length + 1);
        if (!known ||
            pfi_table_insert(host->world.allocator, &host->names, hash, known) != PF_OK) {
            pfi_release(host->world.allocator, known);
            return NULL;
        }
        known->length = name.length;
        memcpy(known->text, name.data, name.length + 1);
    }
    known->epoch = epoch;
    known->prefab = prefab;
    return prefab;
}

pf_object pf_instantiate(pf_world *world, const char *name, const pf_spawn_desc *desc) {
    pf_object root = {0};
    if (pfi_world_check_thawed(world) != PF_OK)
        return root;
    if (PFI_UNLIKELY(!name)) {
        (void)PFI_FAIL_NULL("the prefab's name");
        return root;
    }
    pfi_host *host = pfi_host_of(world);
    pfi_text text = {name, strlen(name)};
    uint64_t hash = pfi_hash_bytes(text.data, text.length);
    pfi_known_name *known = pfi_table_find(&host->names, hash, name_matches, &text);
    pf_prefab *prefab = known && known->epoch == current_epoch(host)
                            ? known->prefab
                            : learn_name(host, text, hash, known);
    if (prefab)
        (void)instantiate(host, prefab, 1, &root, desc);
    return root;
}
