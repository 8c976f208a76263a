/* Finding the pool for a structure, and freeing those that are empty. */
#include "world/storage/storage.h"

#define SPARE_POOLS 16U

typedef struct pool_key {
    const pfi_structure *structure; /* null to match by blueprint alone */
    const pf_blueprint *blueprint;
} pool_key;

static bool pool_matches(const void *item, const void *wanted) {
    const pfi_pool *pool = item;
    const pool_key *key = wanted;
    return pool->blueprint == key->blueprint && !pool->closed &&
           (!key->structure || pfi_layout_has_structure(pool->layout, key->structure));
}

static uint64_t pool_hash(uint64_t structure_hash, const pf_blueprint *blueprint) {
    return structure_hash ^ pfi_hash_word((uintptr_t)blueprint);
}

uint32_t pfi_hooks_of_layout(const pf_world *world, const pfi_layout *layout) {
    uint32_t kinds = 0;
    for (size_t i = 0; i < layout->types.count; i++)
        kinds |= pfi_hooks_of(world, layout->types.items[i]->id)->kinds;
    return kinds;
}

void pfi_pool_retain(pfi_pool *pool) {
    pfi_layout_retain(pool->layout);
    if (pool->blueprint)
        pfi_blueprint_retain(pool->blueprint);
}

void pfi_pool_release(pfi_pool *pool) {
    pfi_layout_release(pool->layout);
    pf_blueprint_close(pool->blueprint);
}

void pfi_pool_list(pf_world *world, pfi_pool *pool) {
    if (!pool->closed)
        pfi_table_put(&world->pool_table, pool_hash(pool->layout->hash, pool->blueprint), pool);
}

static pfi_pool *create_pool(pf_world *world, pfi_layout *layout, pf_blueprint *blueprint) {
    for (size_t i = 0; i < layout->types.count; i++)
        if (pfi_world_hold(world, layout->types.items[i]) != PF_OK)
            return NULL;
    pfi_pool *pool = pfi_allocate(world->allocator, sizeof *pool);
    if (!pool || pfi_table_insert(world->allocator, &world->pool_table,
                                  pool_hash(layout->hash, blueprint), pool) != PF_OK) {
        pfi_release(world->allocator, pool);
        return NULL;
    }
    *pool = (pfi_pool){
        .layout = layout,
        .blueprint = blueprint,
        .stride = blueprint ? blueprint->stride : layout->size,
        .hooks = pfi_hooks_of_layout(world, layout),
        .nominal_size =
            pfi_nominal_bytes(layout->nominal_size + (blueprint ? blueprint->nominal_blocks : 0)),
        .blocks_hash = blueprint ? blueprint->blocks_hash : 0,
        .next = world->pools,
    };
    pfi_pool_retain(pool);
    world->pools = pool;
    return pool;
}

pfi_pool *pfi_pool_of_blueprint(pf_world *world, pf_blueprint *blueprint) {
    pfi_pool *pool =
        pfi_table_find(&world->pool_table, pool_hash(blueprint->layout->hash, blueprint),
                       pool_matches, &(pool_key){NULL, blueprint});
    if (pool || pfi_world_admits(world, blueprint))
        return pool ? pool : create_pool(world, blueprint->layout, blueprint);
    pf_blueprint *converted = pfi_blueprint_convert(blueprint, blueprint->schema, world->schema);
    pool = converted ? create_pool(world, converted->layout, converted) : NULL;
    pf_blueprint_close(converted);
    return pool;
}

pfi_pool *pfi_pool_of_structure(pf_world *world, const pfi_structure *structure,
                                pf_blueprint *blueprint) {
    pfi_pool *pool =
        pfi_table_find(&world->pool_table, pool_hash(pfi_structure_hash(structure), blueprint),
                       pool_matches, &(pool_key){structure, blueprint});
    if (pool)
        return pool;
    if (blueprint) {
        if (pfi_layout_has_structure(blueprint->layout, structure))
            return create_pool(world, blueprint->layout, blueprint);
        (void)PFI_FAIL(PF_ERROR_FORMAT, "the hierarchy does not have its prefab's structure");
        return NULL;
    }
    pfi_layout *layout = pfi_layout_create(structure, world->schema);
    pool = layout ? create_pool(world, layout, NULL) : NULL;
    pfi_layout_release(layout);
    return pool;
}

void pfi_pool_relink(pf_world *world, pfi_pool *pool, pf_blueprint *blueprint) {
    pfi_table_remove(&world->pool_table, pool_hash(pool->layout->hash, pool->blueprint), pool);
    pf_blueprint_close(pool->blueprint);
    pool->blueprint = blueprint ? pfi_blueprint_retain(blueprint) : NULL;
    /* It may have no room for the new containers. Equal strides may be one platform's chance. */
    pool->closed |= blueprint && (blueprint->blocks_hash != pool->blocks_hash ||
                                  blueprint->stride != pool->stride);
    /* Which of two equal pools a search finds would depend on addresses, and so would handles. */
    pfi_structure own = {.words = {pool->layout->words, pool->layout->word_count, 0}};
    pool->closed |= pfi_table_find(&world->pool_table, pool_hash(pool->layout->hash, blueprint),
                                   pool_matches, &(pool_key){&own, blueprint}) != NULL;
    pfi_pool_list(world, pool);
}

static bool pool_empty(const pfi_pool *pool) {
    for (const pfi_chunk *chunk = pool->chunks; chunk; chunk = chunk->next)
        if (chunk->live || chunk->resting)
            return false;
    return true;
}

static void sweep(pf_world *world, bool chunks_too) {
    for (pfi_pool **link = &world->pools; *link;) {
        pfi_pool *pool = *link;
        bool unused = !pool->pins && pool_empty(pool);
        if (unused || chunks_too)
            pfi_pool_shrink(world, pool);
        if (!unused) {
            link = &pool->next;
            continue;
        }
        *link = pool->next;
        if (pool == world->bare)
            world->bare = NULL;
        pfi_table_remove(&world->pool_table, pool_hash(pool->layout->hash, pool->blueprint), pool);
        pfi_pool_release(pool);
        pfi_release(world->allocator, pool);
    }
    world->sweep_at = world->pool_table.count + world->pool_table.count / 2;
}

void pfi_pools_tidy(pf_world *world) {
    if (world->pool_table.count >= world->sweep_at + SPARE_POOLS)
        sweep(world, false);
}

void pfi_pools_sweep(pf_world *world, bool chunks_too) {
    pfi_quarantine_end(world);
    sweep(world, chunks_too);
}
