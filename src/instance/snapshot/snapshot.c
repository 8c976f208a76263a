/* Snapshots and clones: a mirror of the world, and of what its host adds. */
#include "instance/format/format.h"
#include "instance/spawn/spawn.h"

#include <prefab/snapshot.h>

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
    if (twin)
        twin->mark = world->mark;
    return twin;
}

pf_snapshot *pf_snapshot_create(pf_world *world) {
    if (pfi_world_check_thawed(world) != PF_OK)
        return NULL;
    pf_snapshot *snapshot = pfi_allocate_zeroed(world->allocator, 1, sizeof *snapshot);
    pf_world *state =
        snapshot ? create_twin(world, &(pf_world_desc){.max_objects = SIZE_MAX}) : NULL;
    if (!state) {
        pfi_release(world->allocator, snapshot);
        return NULL;
    }
    state->is_snapshot = state->heap.borrowing = true;
    snapshot->state = state;
    atomic_init(&snapshot->readers, 0);
    pfi_tether_tie(&snapshot->origin, world);
    return snapshot;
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

pf_status pf_snapshot_take(pf_snapshot *snapshot) {
    PFI_TRY(check_origin(snapshot));
    PFI_TRY(check_at_rest(snapshot->origin.world));
    PFI_TRY(check_unread(snapshot));
    PFI_TRY(copy_world(snapshot->state, snapshot->origin.world, true));
    snapshot->taken = true;
    /* The world was trimmed, perhaps so that a type can change. */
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
    pf_status status = copy_world(world, snapshot->state, is_origin(snapshot, world));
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
