/* Merging the prefabs' newest versions into a world's live instances. */
#include "instance/merge/reconcile.h"
#include "instance/spawn/spawn.h"

/* The step from one version of a prefab to its newest. */
typedef struct upgrade {
    pf_blueprint *old;
    pf_blueprint *new; /* null if there is nothing to merge */
    pfi_match match;   /* both null if only values differ */
} upgrade;

typedef struct merger {
    pf_world *world;
    pfi_plan plan;
    pfi_arena arena;
    pfi_table upgrades;
    pfi_migration migration;
} merger;

static upgrade *known_upgrade(const merger *self, const pf_blueprint *old) {
    return pfi_table_at(&self->upgrades, pfi_hash_word((uintptr_t)old));
}

static pf_status match_nodes(merger *self, upgrade *step) {
    const pfi_layout *old = step->old->layout, *new = step->new->layout;
    pfi_skeleton skeleton;
    PFI_TRY(pfi_skeleton_of(&self->arena, step->old, &skeleton));
    PFI_TRY(pfi_match_versions(&self->arena, &skeleton, step->new, &step->match));
    size_t size = old->word_count * sizeof *old->words;
    bool same = new->word_count == old->word_count &&memcmp(old->words, new->words, size) == 0;
    for (uint32_t node = 0; same && node < new->node_count; node++)
        same = step->match.old_nodes[node] == node;
    if (same)
        step->match = (pfi_match){0};
    return PF_OK;
}

/* An instance stays as it is if its prefab was unloaded, or does not compile now; the log has been
 * told why. A prefab that was renamed is found by its alias. */
static pf_status find_upgrade(merger *self, pf_blueprint *old, const upgrade **found) {
    upgrade *step = known_upgrade(self, old);
    *found = step;
    if (step)
        return PF_OK;
    *found = step = pfi_arena_allocate(&self->arena, 1, sizeof *step);
    if (!step)
        return PF_ERROR_MEMORY;
    PFI_TRY(pfi_table_insert(self->world->allocator, &self->upgrades,
                             pfi_hash_word((uintptr_t)old), step));
    step->old = pfi_blueprint_retain(old);
    pf_prefab *prefab = pfi_catalog_find_spawnable(old->prefab->store, old->prefab->name);
    step->new = prefab ? pf_blueprint_open(prefab) : NULL;
    if (!step->new)
        return prefab && pfi_failure() == PF_ERROR_MEMORY ? PF_ERROR_MEMORY : PF_OK;
    if (step->new == old) {
        pf_blueprint_close(step->new);
        step->new = NULL;
        return PF_OK;
    }
    if (!pfi_world_admits(self->world, step->new))
        return PFI_FAIL(PF_ERROR_BUSY, "the types of '%s' have changed", prefab->name.data);
    const pfi_layout *layout = step->new->layout;
    for (size_t i = 0; i < layout->types.count; i++)
        PFI_TRY(pfi_world_hold(self->world, layout->types.items[i]));
    return match_nodes(self, step);
}

static pf_status merge_instance(void *context, pfi_instance instance) {
    merger *self = context;
    const upgrade *step;
    PFI_TRY(find_upgrade(self, instance.blueprint, &step));
    if (!step->new)
        return PF_OK;
    pfi_instance_map map;
    pf_status status = pfi_instance_map_init(&map, self->world, instance);
    if (status == PF_OK)
        status = pfi_reconcile(
            &self->plan, &(pfi_reconcile_desc){&map, step->new, .match = step->match,
                                               .merge_parted = merge_instance, .context = self});
    pfi_instance_map_free(&map);
    return status;
}

static pf_status merge_page(merger *self, uint32_t first) {
    pf_world *world = self->world;
    const pfi_chunk *chunk = pfi_chunk_of(world, first);
    const upgrade *of_pool = NULL;
    if (chunk->pool->blueprint)
        PFI_TRY(find_upgrade(self, chunk->pool->blueprint, &of_pool));
    bool outdated = of_pool && of_pool->new;
    if (!outdated && !pfi_extra_of(world, first))
        return PF_OK;
    for (uint32_t index = first; index < first + PFI_LANES; index++) {
        pfi_instance instance;
        if (!pfi_live_chunk(world, pfi_handle(world, index)))
            continue;
        if (outdated)
            PFI_TRY(pfi_adopt_strings(world, index));
        if (pfi_instance_at(world, index, &instance))
            PFI_TRY(merge_instance(self, instance));
    }
    return PF_OK;
}

/* No pool shares its old blueprint's strings now, and if its structure is outdated, each of its
 * instances is about to get a binding. */
static void relink_pools(const merger *self) {
    for (pfi_pool *pool = self->world->pools; pool; pool = pool->next) {
        const upgrade *step = pool->blueprint ? known_upgrade(self, pool->blueprint) : NULL;
        if (step && step->new)
            pfi_pool_relink(self->world, pool, step->match.old_nodes ? NULL : step->new);
    }
}

/* The copies that a spread spawn has yet to make are of the version that its others now get. */
static void upgrade_spreads(const merger *self) {
    for (pfi_spawning *each = self->world->spawnings; each; each = each->next) {
        pf_blueprint **version = pfi_spread_version(each);
        const upgrade *step = known_upgrade(self, *version);
        if (step->new) {
            pf_blueprint_close(*version);
            *version = pfi_blueprint_retain(step->new);
        }
    }
}

static pf_status migrate(merger *self) {
    pf_world *world = self->world;
    pfi_schema *schema = pfi_registry_current(world->registry);
    pf_status status = pfi_spreads_check_migration(world, schema);
    if (status == PF_OK)
        status = pfi_migration_begin(&self->migration, world, schema);
    pfi_schema_release(schema);
    PFI_TRY(status);
    for (pfi_spawning *each = world->spawnings; each; each = each->next)
        PFI_TRY(pfi_migration_convert(&self->migration, pfi_spread_version(each)));
    return pfi_migration_announce(&self->migration, &self->plan);
}

static pf_status merge(pf_world *world) {
    merger self = {
        .world = world, .plan = pfi_plan_begin(world), .arena.allocator = world->allocator};
    self.plan.cause = PF_CAUSE_RELOAD;
    pf_status status = world->behind ? migrate(&self) : pfi_orphans_settle(world);
    const upgrade *unused;
    for (pfi_spawning *each = world->spawnings; status == PF_OK && each; each = each->next)
        status = find_upgrade(&self, *pfi_spread_version(each), &unused);
    for (uint32_t page = 1; status == PF_OK && page < world->page_count; page++)
        if (world->pages[page].chunk->live)
            status = merge_page(&self, page << PFI_LANE_BITS);
    if (status == PF_OK) {
        /* Hooks get the new data, and may still read the old through pointers that they kept. */
        struct pfi_known_data *outdated = pfi_shared_take_outdated(pfi_host_of(world));
        if (self.migration.world)
            pfi_host_distrust_pools(pfi_host_of(world));
        pfi_migration_finish(&self.migration, pfi_world_log(world));
        relink_pools(&self);
        upgrade_spreads(&self);
        pfi_plan_carry_out(&self.plan);
        pfi_shared_release(pfi_host_of(world), outdated);
    } else {
        pfi_plan_abandon(&self.plan);
        pfi_migration_abandon(&self.migration);
    }
    for (size_t i = 0; i < self.upgrades.capacity; i++) {
        const upgrade *step = self.upgrades.entries[i].item;
        if (step) {
            pf_blueprint_close(step->old);
            pf_blueprint_close(step->new);
        }
    }
    pfi_table_free(world->allocator, &self.upgrades);
    pfi_arena_free(&self.arena);
    return status;
}

pf_status pf_world_merge(pf_world *world) {
    PFI_TRY(pfi_world_check_idle(world));
    pfi_host *host = pfi_host_of(world);
    /* Tries again only if another thread's load changed a type in the meantime. */
    for (;;) {
        uint64_t epoch = atomic_load_explicit(&world->registry->epoch, memory_order_acquire);
        if (host->merged_epoch == epoch)
            return PF_OK;
        pfi_world_sync(world);
        pf_status status = merge(world);
        if (status == PF_OK) {
            host->merged_epoch = epoch;
            pfi_host_drop_outdated(host);
        }
        if (status == PF_OK || status == PF_ERROR_MEMORY ||
            epoch == atomic_load(&world->registry->epoch))
            return status;
    }
}
