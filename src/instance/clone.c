/* Cloning live objects. */
#include "clone/clone.h"
#include "instance/spawn/spawn.h"
#include "world/world.h"

static pf_status clone_objects(pf_world *world, const pf_object *sources, size_t count,
                               size_t rounds, pf_object *copies, const pf_spawn_desc *desc) {
    static const pf_spawn_desc default_desc;
    PFI_TRY(pfi_world_check_thawed(world));
    if (desc)
        PFI_TRY(pfi_spawn_check(world, desc));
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
        may_add_pools = may_add_pools || !pfi_is_plain_root(pfi_chunk_of(world, index), index);
    }
    if (count == 0 || rounds == 0)
        return PF_OK;
    pfi_spawner *spawner = &pfi_host_of(world)->spawner;
    pfi_world_sync(world);
    /* Stamping never tidies, and the strategies must hand out the same handles. */
    if (may_add_pools)
        pfi_pools_tidy(world);
    PFI_TRY(pfi_cloner_plan_objects(&spawner->job, sources, count, desc->shallow));
    return pfi_spawn(spawner, rounds, copies, desc);
}

/* Whether a clone is a copy of the source's slot, with no step that could fail or call back. */
PFI_INLINE bool can_stamp(const pf_world *world, pf_object source, const pf_spawn_desc *desc) {
    const pfi_chunk *chunk = world && !world->frozen ? pfi_live_chunk(world, source) : NULL;
    return chunk && pfi_is_plain_root(chunk, pfi_index(source)) && !chunk->layout->parts.count &&
           !(chunk->pool->hooks & PFI_SPAWN_HOOKS) && pfi_spawn_is_plain(desc);
}

pf_status pf_clone_many(pf_world *world, pf_object source, size_t count, pf_object *copies,
                        const pf_spawn_desc *desc) {
    if (can_stamp(world, source, desc))
        return pfi_blit_clones(world, source, count, copies);
    return clone_objects(world, &source, 1, count, copies, desc);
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
