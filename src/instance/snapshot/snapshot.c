/* Snapshots and clones: a mirror of the world, and of what its host adds. */
#include "instance/snapshot/snapshot.h"

#include "instance/format/format.h"
#include "instance/spawn/spawn.h"

struct pf_snapshot {
    pfi_tether origin;
    pf_world *state; /* a world that nothing runs in */
    bool taken;
    atomic_uint readers;
};

static pf_status check_at_rest(pf_world *world) {
    PFI_TRY(pfi_world_check_idle(world));
    if (world->spawnings)
        return PFI_FAIL(PF_ERROR_BUSY, "a spawn is in progress: finish or cancel it first");
    if (pfi_host_of(world)->jobs.applying)
        return PFI_FAIL(PF_ERROR_BUSY, "this cannot be done by a deferred command");
    return PF_OK;
}

/* The prefabs that a host knows keep their pools, and so decide which indexes are free. */
static void copy_known_prefabs(const pfi_mirror *mirror, pfi_host *to, const pfi_host *from) {
    to->prefabs.count = from->prefabs.count;
    for (size_t i = 0; i < from->prefabs.count; i++) {
        to->prefabs.items[i] = from->prefabs.items[i];
        to->prefabs.items[i].pool = pfi_mirrored_pool(mirror, from->prefabs.items[i].pool);
    }
}

static pf_status copy_world(pf_world *world, pf_world *source, bool shares) {
    pfi_host *to = pfi_host_of(world);
    const pfi_host *from = pfi_host_of(source);
    PFI_TRY(PFI_HOLD(world->allocator, &to->prefabs, from->prefabs.count));
    pfi_carried *carried = to->carried;
    if (!pfi_carried_same(carried, from->carried))
        PFI_TRY(pfi_carried_share(from->carried, &carried));
    pfi_mirror mirror = {.to = world, .from = source, .shares = shares};
    pf_status status = pfi_mirror_prepare(&mirror);
    if (status == PF_OK)
        pfi_mirror_carry_out(&mirror);
    if (carried != to->carried)
        pfi_carried_free(status == PF_OK ? to->carried : carried);
    PFI_TRY(status);
    to->carried = carried;
    to->merged_epoch = from->merged_epoch;
    copy_known_prefabs(&mirror, to, from);
    pfi_mirror_announce(&mirror);
    return PF_OK;
}

static pf_world *create_twin(pf_world *world, const pf_world_desc *desc) {
    pf_world *twin = pf_world_create(pf_world_store(world), desc);
    if (!twin)
        return NULL;
    twin->mark = world->mark;
    pfi_world_set_schema(twin, world->schema);
    twin->epoch = 0;
    return twin;
}

static pf_world *create_state(pf_world *world) {
    pf_world *state = create_twin(world, &(pf_world_desc){.max_objects = SIZE_MAX});
    if (state)
        state->is_snapshot = state->heap.borrowing = true;
    return state;
}

pf_snapshot *pf_snapshot_create(pf_world *world) {
    if (pfi_world_check_thawed(world) != PF_OK)
        return NULL;
    pf_snapshot *snapshot = pfi_allocate_zeroed(world->allocator, 1, sizeof *snapshot);
    pf_world *state = snapshot ? create_state(world) : NULL;
    if (!state) {
        pfi_release(world->allocator, snapshot);
        return NULL;
    }
    snapshot->state = state;
    atomic_init(&snapshot->readers, 0);
    pfi_tether_tie(&snapshot->origin, world);
    return snapshot;
}

const pf_world *pfi_snapshot_state(const pf_snapshot *snapshot) {
    return snapshot->state;
}

static pf_status check_unread(pf_snapshot *snapshot) {
    return atomic_load(&snapshot->readers)
               ? PFI_FAIL(PF_ERROR_BUSY, "the snapshot is being restored")
               : PF_OK;
}

static pf_status check_origin(const pf_snapshot *snapshot) {
    if (!snapshot)
        return PFI_FAIL_NULL("the snapshot");
    return snapshot->origin.world ? PF_OK
                                  : PFI_FAIL(PF_ERROR_STALE, "the snapshot's world was destroyed");
}

static bool holds_more_types(const pf_world *state, const pf_world *world) {
    for (size_t type = 0; type < state->held.count; type++)
        if (state->held.items[type] && (type >= world->held.count || !world->held.items[type]))
            return true;
    return false;
}

/* Into a new state, if the world has been migrated since the last time. */
static pf_status take(pf_snapshot *snapshot, pf_world *world) {
    if (pfi_world_fits(snapshot->state, world->schema)) {
        pfi_world_set_schema(snapshot->state, world->schema);
        return copy_world(snapshot->state, world, true);
    }
    pf_world *state = create_state(world);
    pf_status status = state ? copy_world(state, world, true) : PF_ERROR_MEMORY;
    pf_world_destroy(status == PF_OK ? snapshot->state : state);
    if (status == PF_OK)
        snapshot->state = state;
    return status;
}

pf_status pf_snapshot_take(pf_snapshot *snapshot) {
    PFI_TRY(check_origin(snapshot));
    PFI_TRY(check_at_rest(snapshot->origin.world));
    PFI_TRY(check_unread(snapshot));
    PFI_TRY(take(snapshot, snapshot->origin.world));
    snapshot->taken = true;
    /* The world was trimmed, perhaps so that a type can be unloaded or registered. */
    if (holds_more_types(snapshot->state, snapshot->origin.world))
        pfi_world_trim_bookkeeping(snapshot->state);
    return PF_OK;
}

static bool is_origin(const pf_snapshot *snapshot, const pf_world *world) {
    for (const pfi_tether *tether = world->tethers; tether; tether = tether->next)
        if (tether == &snapshot->origin)
            return true;
    return false;
}

static pf_status migrate(pf_world *world, pfi_schema *schema, const pf_log *log) {
    pfi_migration migration;
    world->frozen++;
    pf_status status = pfi_migration_begin(&migration, world, schema);
    if (status == PF_OK)
        pfi_migration_finish(&migration, log);
    else
        pfi_migration_abandon(&migration);
    world->frozen--;
    pfi_host_distrust_pools(pfi_host_of(world));
    return status;
}

/* Where the two differ in their types, both go to the store's. Other threads may be reading the
 * state, so it is a copy of that which is migrated. */
static pf_status restore_across_types(pf_world *world, pf_world *state) {
    pfi_schema *schema = pfi_registry_current(world->registry);
    pf_world *copy = create_twin(state, &(pf_world_desc){.max_objects = SIZE_MAX});
    pf_status status = copy ? copy_world(copy, state, false) : PF_ERROR_MEMORY;
    if (status == PF_OK)
        status = migrate(copy, schema, pfi_world_log(world));
    if (status == PF_OK && world->schema != schema)
        status = migrate(world, schema, NULL);
    if (status == PF_OK)
        status = copy_world(world, copy, false);
    pf_world_destroy(copy);
    pfi_schema_release(schema);
    return status;
}

pf_status pf_snapshot_restore_into(pf_snapshot *snapshot, pf_world *world) {
    if (!snapshot)
        return PFI_FAIL_NULL("the snapshot");
    PFI_TRY(check_at_rest(world));
    if (world->mark != snapshot->state->mark || world->registry != snapshot->state->registry)
        return PFI_FAIL(PF_ERROR_ARGUMENT,
                        "the world is neither the snapshot's nor a clone of it");
    if (!snapshot->taken)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "the snapshot has not been taken");
    snapshot->readers++;
    pfi_world_sync(world);
    pf_status status = pfi_world_fits(snapshot->state, world->schema)
                           ? copy_world(world, snapshot->state, is_origin(snapshot, world))
                           : restore_across_types(world, snapshot->state);
    snapshot->readers--;
    return status;
}

pf_status pf_snapshot_restore(pf_snapshot *snapshot) {
    PFI_TRY(check_origin(snapshot));
    return pf_snapshot_restore_into(snapshot, snapshot->origin.world);
}

void pf_snapshot_destroy(pf_snapshot *snapshot) {
    if (!snapshot || check_unread(snapshot) != PF_OK ||
        (snapshot->origin.world && pfi_world_check_exclusive(snapshot->origin.world) != PF_OK))
        return;
    pf_world *state = snapshot->state;
    pfi_tether_untie(&snapshot->origin);
    pfi_release(state->allocator, snapshot);
    pf_world_destroy(state);
}

pf_world *pf_world_clone(pf_world *world, const pf_world_desc *desc) {
    if (check_at_rest(world) != PF_OK)
        return NULL;
    pf_world *clone =
        create_twin(world, desc ? desc : &(pf_world_desc){world->user, world->max_objects});
    pf_status status = clone ? copy_world(clone, world, false) : PF_ERROR_MEMORY;
    for (pf_type type = 0; status == PF_OK && type < world->hooks.count; type++)
        if (world->hooks.items[type].excluded && pfi_schema_type(clone->schema, type))
            status = pf_snapshot_exclude(clone, type, true);
    if (status == PF_OK)
        return clone;
    pf_world_destroy(clone);
    return NULL;
}
