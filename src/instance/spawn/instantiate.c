/* Spawning: instantiating prefabs, by pointer or by name, and cloning live objects. */
#include "clone/clone.h"
#include "instance/spawn/spawn.h"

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
    size_t pools = world->pool_table.count;
    /* Tries again only if another thread's load changed one of its types in the meantime. */
    for (;;) {
        uint64_t epoch = current_epoch(host);
        pf_blueprint *blueprint = pf_blueprint_open(prefab);
        if (!blueprint)
            return NULL;
        pfi_pool *pool = NULL;
        if (pfi_provenance_of(blueprint)->data)
            (void)PFI_FAIL(PF_ERROR_TYPE, "'%.*s' is shared data, which cannot be spawned",
                           PFI_SHOW(prefab->name));
        else
            pool = pfi_pool_of_blueprint(world, blueprint);
        pf_blueprint_close(blueprint);
        if (pool) {
            pfi_world_take_schema(world);
            if (known->pool)
                known->pool->pins--;
            pool->pins++;
            *known = (pfi_known_prefab){
                epoch, prefab, pool,
                pfi_blits_in_line(pool->blueprint) ? pool->blueprint->prototype : NULL};
            /* Only for a new pool, since a load on another thread must not change later handles.
             */
            if (world->pool_table.count > pools)
                pfi_pools_tidy(world);
        }
        if (pool || pfi_failure() != PF_ERROR_BUSY)
            return pool;
    }
}

/* Null unless this world knows the prefab's newest version. */
PFI_INLINE const pfi_known_prefab *known_prefab(const pfi_host *host, const pf_prefab *prefab) {
    if (PFI_UNLIKELY(prefab->number >= host->prefabs.count))
        return NULL;
    const pfi_known_prefab *known = &host->prefabs.items[prefab->number];
    return PFI_LIKELY(known->prefab == prefab && known->epoch == current_epoch(host)) ? known
                                                                                      : NULL;
}

static bool name_matches(const void *item, const void *name) {
    const pfi_known_name *known = item;
    return pfi_text_equal((pfi_text){known->text, known->length}, *(const pfi_text *)name);
}

static const pfi_known_name *learn_name(pfi_host *host, pfi_text name) {
    uint64_t hash = pfi_hash_bytes(name.data, name.length), epoch = current_epoch(host);
    pfi_known_name *known = pfi_table_find(&host->names, hash, name_matches, &name);
    if (known && known->epoch == epoch)
        return known;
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
    return known;
}

pf_status pfi_find_pool(pf_world *world, pf_prefab *prefab, pfi_pool **pool) {
    PFI_TRY(pfi_world_check_thawed(world));
    pfi_host *host = pfi_host_of(world);
    if (!prefab)
        return PFI_FAIL_NULL("the prefab");
    if (prefab->store != host->store)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "prefab '%s' is another store's", prefab->name.data);
    const pfi_known_prefab *known = known_prefab(host, prefab);
    *pool = known ? known->pool : learn_pool(host, prefab);
    return *pool ? PF_OK : pfi_failure();
}

pf_status pf_world_reserve(pf_world *world, pf_prefab *prefab, size_t count) {
    pfi_pool *pool;
    PFI_TRY(pfi_find_pool(world, prefab, &pool));
    PFI_TRY(pfi_pool_reserve_lasting(world, pool, count));
    /* What spawning by name, or with hooks, needs besides the slots. */
    pfi_host *host = pfi_host_of(world);
    if (!learn_name(host, prefab->name))
        return pfi_failure();
    if (!(pool->hooks & PFI_SPAWN_HOOKS))
        return PF_OK;
    PFI_TRY(PFI_RESERVE(world->allocator, &host->spawner.cloner.pieces, 1));
    return PFI_RESERVE(world->allocator, &host->spawner.roots, count);
}

PFI_INLINE bool can_blit_batch(const pf_world *world, const pfi_pool *pool,
                               const pf_spawn_desc *desc) {
    uint32_t parent = pfi_index(desc->parent);
    return desc->strategy == PF_CLONE_COMPILED && !desc->shallow && !desc->prepare &&
           !(pool->hooks & PFI_HOOK_CLONE) &&
           (!desc->transforms || pool->layout->nodes->transform != PFI_NO_TRANSFORM) &&
           (!parent || !(pfi_is_dormant(world, parent) || pfi_is_hidden(world, parent)));
}

/* With no batch, it goes in steps. */
PFI_INLINE pf_status spawn_from(pf_world *world, pfi_pool *pool, size_t count, pf_object *roots,
                                const pf_spawn_desc *desc, const pfi_batch *batch) {
    pfi_spawner *spawner = &pfi_host_of(world)->spawner;
    if (count == 0)
        return PF_OK;
    if (batch)
        return pool->hooks & PFI_HOOK_CREATE
                   ? pfi_spawn_blitted(spawner, pool, count, roots, batch)
                   : pfi_blit_batch(world, pool, count, roots, batch);
    PFI_TRY(pfi_cloner_plan_prefab(&spawner->cloner, pool, desc->shallow));
    return pfi_spawn(spawner, count, roots, desc);
}

static PFI_NOINLINE pf_status spawn_with_arguments(pf_world *world, pfi_pool *pool, size_t count,
                                                   pf_object *roots, pf_spawn_desc desc) {
    if (count > world->max_objects)
        return pfi_fail_too_many(world, pool, count);
    pfi_batch batch = {.transforms = desc.transforms, .parent = pfi_index(desc.parent)};
    pfi_arguments arguments;
    bool blits = can_blit_batch(world, pool, &desc);
    pf_status status = pfi_arguments_take(&arguments, world, pool->blueprint, count, false, &desc);
    if (status == PF_OK && blits)
        status = pfi_arguments_as_writes(&arguments, &batch, &blits);
    if (status == PF_OK)
        status = spawn_from(world, pool, count, roots, &desc, blits ? &batch : NULL);
    pfi_arguments_free(&arguments);
    return status;
}

static PFI_NOINLINE pf_status instantiate(pf_world *world, pf_prefab *prefab, size_t count,
                                          pf_object *roots, const pf_spawn_desc *desc) {
    pfi_pool *pool;
    PFI_TRY(pfi_find_pool(world, prefab, &pool));
    desc = desc ? desc : &default_desc;
    PFI_TRY(pfi_spawn_check(world, desc));
    if (desc->argument_count)
        return spawn_with_arguments(world, pool, count, roots, *desc);
    pfi_batch batch = {.transforms = desc->transforms, .parent = pfi_index(desc->parent)};
    return spawn_from(world, pool, count, roots, desc,
                      can_blit_batch(world, pool, desc) ? &batch : NULL);
}

/* The commonest spawn of all is one instance, with nothing to check, allocate or call. Null if
 * this is not such a spawn. */
PFI_INLINE const pfi_known_prefab *ready_for_one(pf_world *world, const pf_prefab *prefab) {
    const pfi_known_prefab *known = known_prefab(pfi_host_of(world), prefab);
    if (PFI_UNLIKELY(!known || world->frozen))
        return NULL;
    const pfi_pool *pool = known->pool;
    bool ready = pool->open && !(pool->hooks & PFI_SPAWN_HOOKS) &&
                 world->count + pool->open->node_count <= world->max_objects;
    return PFI_LIKELY(ready) ? known : NULL;
}

PFI_INLINE pf_object blit_small(pf_world *world, const pfi_known_prefab *known) {
    size_t stride = known->pool->open->stride;
    uint8_t *slot;
    pf_object root = pfi_pool_take_one_current(world, known->pool, &slot);
    pfi_copy_small_slot(slot, known->small_prototype, stride);
    return root;
}

/* Apart, so that the callers' other path makes no call and saves no registers. */
static PFI_NOINLINE pf_status blit_any(pf_world *world, pfi_pool *pool, pf_object *root) {
    uint8_t *slot;
    *root = pfi_pool_take_one(world, pool, &slot);
    pfi_blit(pool->blueprint, slot, *root);
    return PF_OK;
}

static PFI_NOINLINE pf_status instantiate_any(pf_world *world, pf_prefab *prefab, size_t count,
                                              pf_object *roots, const pf_spawn_desc *desc) {
    if (desc && count == 1 && roots && pfi_spawn_is_plain(desc))
        return pf_instantiate_many(world, prefab, 1, roots, NULL);
    return instantiate(world, prefab, count, roots, desc);
}

pf_status pf_instantiate_many(pf_world *world, pf_prefab *prefab, size_t count, pf_object *roots,
                              const pf_spawn_desc *desc) {
    if (PFI_UNLIKELY(count != 1 || desc || !world || !prefab || !roots))
        return instantiate_any(world, prefab, count, roots, desc);
    const pfi_known_prefab *known = ready_for_one(world, prefab);
    if (!known)
        return instantiate(world, prefab, 1, roots, NULL);
    if (!known->small_prototype || !pfi_pool_is_current(world, known->pool))
        return blit_any(world, known->pool, roots);
    *roots = blit_small(world, known);
    return PF_OK;
}

PFI_INLINE const pfi_known_name **recent_name(pf_world *world, const char *name) {
    return &pfi_host_of(world)->recent_names[pfi_hash_word((uintptr_t)name) % PFI_RECENT_NAMES];
}

static const pfi_known_name *find_name(pf_world *world, const char *name) {
    if (pfi_world_check_thawed(world) != PF_OK || !pfi_given(name, "the prefab's name"))
        return NULL;
    return *recent_name(world, name) = learn_name(pfi_host_of(world), pfi_text_of(name));
}

pf_status pf_spawn(pf_world *world, const char *name, size_t count, pf_object *roots,
                   const pf_spawn_desc *desc) {
    const pfi_known_name *known = find_name(world, name);
    return known ? pf_instantiate_many(world, known->prefab, count, roots, desc) : pfi_failure();
}

static PFI_NOINLINE pf_object instantiate_by_name(pf_world *world, const char *name,
                                                  const pf_spawn_desc *desc) {
    pf_object root = {0};
    const pfi_known_name *known = find_name(world, name);
    if (known)
        (void)pf_instantiate_many(world, known->prefab, 1, &root, desc);
    return root;
}

pf_object pf_instantiate(pf_world *world, const char *name, const pf_spawn_desc *desc) {
    const pfi_known_name *recent = world && name ? *recent_name(world, name) : NULL;
    if (PFI_UNLIKELY(!recent || recent->epoch != current_epoch(pfi_host_of(world)) ||
                     strcmp(recent->text, name) != 0))
        return instantiate_by_name(world, name, desc);
    pf_object root = {0};
    const pfi_known_prefab *known = desc ? NULL : ready_for_one(world, recent->prefab);
    if (known && known->small_prototype && pfi_pool_is_current(world, known->pool))
        return blit_small(world, known);
    (void)(known ? blit_any(world, known->pool, &root)
                 : instantiate_any(world, recent->prefab, 1, &root, desc));
    return root;
}

/* A clone hook must not read an original whose destroy hook may have released what it owns. */
static pf_status check_not_ended(const pf_world *world, uint32_t root, bool shallow) {
    for (uint32_t index = root; index; index = shallow ? 0 : pfi_next_in_tree(world, root, index))
        for (pfi_components walk = pfi_components_of(world, index); pfi_components_next(&walk);)
            if ((pfi_hooks_of(world, walk.type->id)->kinds & PFI_HOOK_CLONE) &&
                pfi_has_ended(world, index, walk.type->id))
                return PFI_FAIL(PF_ERROR_BUSY,
                                "the clone hook of %s cannot copy one that is being destroyed",
                                walk.type->name.text.data);
    return PF_OK;
}

static pf_status clone_objects(pf_world *world, const pf_object *sources, size_t count,
                               size_t rounds, pf_object *copies, const pf_spawn_desc *desc) {
    PFI_TRY(pfi_world_check_thawed(world));
    if (desc)
        PFI_TRY(desc->argument_count
                    ? PFI_FAIL(PF_ERROR_ARGUMENT, "a clone takes no arguments; a prefab does")
                    : pfi_spawn_check(world, desc));
    else
        desc = &default_desc;
    if (count && !sources)
        return PFI_FAIL_NULL("the array of sources");
    if (count > INT32_MAX)
        return PFI_FAIL(PF_ERROR_LIMIT, "a count of %zu sources is too large", count);
    bool may_add_pools = desc->shallow;
    for (size_t i = 0; i < count; i++) {
        PFI_TRY(pfi_world_check(world, sources[i]));
        uint32_t index = pfi_index(sources[i]);
        if (world->endings)
            PFI_TRY(check_not_ended(world, index, desc->shallow));
        may_add_pools = may_add_pools || !pfi_is_plain_root(pfi_chunk_of(world, index), index);
    }
    if (count == 0 || rounds == 0)
        return PF_OK;
    pfi_spawner *spawner = &pfi_host_of(world)->spawner;
    pfi_world_sync(world);
    /* Blitting never tidies, and the strategies must hand out the same handles. */
    if (may_add_pools)
        pfi_pools_tidy(world);
    PFI_TRY(pfi_cloner_plan_objects(&spawner->cloner, sources, count, desc->shallow));
    return pfi_spawn(spawner, rounds, copies, desc);
}

/* Whether a clone is a copy of the source's slot, with no step that could call back. */
PFI_INLINE bool can_blit(const pf_world *world, pf_object source, const pf_spawn_desc *desc) {
    const pfi_chunk *chunk = world && !world->frozen ? pfi_live_chunk(world, source) : NULL;
    return chunk && pfi_is_plain_root(chunk, pfi_index(source)) &&
           !(chunk->pool->hooks & PFI_SPAWN_HOOKS) && pfi_spawn_is_plain(desc);
}

static PFI_NOINLINE pf_status clone_with_parts(pf_world *world, pf_object source, size_t count,
                                               pf_object *copies) {
    bool done;
    PFI_TRY(pfi_stencil_clones(&pfi_host_of(world)->spawner.cloner, source, count, copies, &done));
    return done ? PF_OK : clone_objects(world, &source, 1, count, copies, NULL);
}

pf_status pf_clone_many(pf_world *world, pf_object source, size_t count, pf_object *copies,
                        const pf_spawn_desc *desc) {
    if (!can_blit(world, source, desc))
        return clone_objects(world, &source, 1, count, copies, desc);
    return pfi_chunk_of(world, pfi_index(source))->layout->parts.count
               ? clone_with_parts(world, source, count, copies)
               : pfi_blit_clones(world, source, count, copies);
}

pf_object pf_clone(pf_world *world, pf_object source, const pf_spawn_desc *desc) {
    pf_object copy = {0};
    (void)pf_clone_many(world, source, 1, &copy, desc);
    return copy;
}

pf_status pf_clone_together(pf_world *world, const pf_object *sources, size_t count,
                            pf_object *copies, const pf_spawn_desc *desc) {
    return clone_objects(world, sources, count, 1, copies, desc);
}
