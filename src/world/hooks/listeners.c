/* Keeping the sets of hooks that listen to a type. */
#include "world/hooks/hooks.h"

#include <prefab/snapshot.h>

static uint32_t kinds_of(const pf_hooks *hooks) {
    return (hooks->clone ? PFI_HOOK_CLONE : 0U) | (hooks->create ? PFI_HOOK_CREATE : 0U) |
           (hooks->destroy ? PFI_HOOK_DESTROY : 0U) | (hooks->changed ? PFI_HOOK_CHANGED : 0U) |
           (hooks->active_changed ? PFI_HOOK_ACTIVE : 0U);
}

static bool includes(const pf_hooks *whole, const pf_hooks *part) {
    return part->user == whole->user && (!part->clone || part->clone == whole->clone) &&
           (!part->create || part->create == whole->create) &&
           (!part->destroy || part->destroy == whole->destroy) &&
           (!part->changed || part->changed == whole->changed) &&
           (!part->active_changed || part->active_changed == whole->active_changed);
}

static pf_status open_listeners(pf_world *world, pf_type type, pfi_listeners **listeners) {
    PFI_TRY(pfi_world_check_thawed(world));
    if (world->hook_depth)
        return PFI_FAIL(PF_ERROR_BUSY, "hooks cannot be set from inside a hook");
    if (world->spawnings)
        return PFI_FAIL(PF_ERROR_BUSY, "hooks cannot be set while a spawn is in progress");
    pfi_world_sync(world);
    if (!pfi_schema_component(world->schema, type))
        return pfi_failure();
    while (world->hooks.count <= type)
        PFI_TRY(PFI_PUSH(world->allocator, &world->hooks, (pfi_listeners){0}));
    *listeners = &world->hooks.items[type];
    return PF_OK;
}

static void summarize(pf_world *world, pfi_listeners *listeners) {
    listeners->kinds = world->hook_kinds = 0;
    for (size_t i = 0; i < listeners->sets.count; i++)
        listeners->kinds |= kinds_of(&listeners->sets.items[i]);
    for (size_t i = 0; i < world->hooks.count; i++)
        world->hook_kinds |= world->hooks.items[i].kinds;
    for (pfi_pool *pool = world->pools; pool; pool = pool->next)
        pool->hooks = pfi_hooks_of_layout(world, pool->layout);
}

/* A module that sets its hooks again, perhaps with one more, does not hear everything twice. */
static pf_status add(pf_world *world, pfi_listeners *listeners, const pf_hooks *hooks) {
    for (size_t i = 0; i < listeners->sets.count; i++) {
        pf_hooks *known = &listeners->sets.items[i];
        if (includes(hooks, known))
            *known = *hooks;
        if (includes(known, hooks))
            return PF_OK;
    }
    return PFI_PUSH(world->allocator, &listeners->sets, *hooks);
}

pf_status pf_world_set_hooks(pf_world *world, pf_type type, const pf_hooks *hooks) {
    pfi_listeners *listeners = NULL;
    PFI_TRY(open_listeners(world, type, &listeners));
    if (!hooks)
        listeners->sets.count = 0;
    else if (kinds_of(hooks))
        PFI_TRY(add(world, listeners, hooks));
    summarize(world, listeners);
    return PF_OK;
}

pf_status pf_world_remove_hooks(pf_world *world, pf_type type, const pf_hooks *hooks) {
    pfi_listeners *listeners = NULL;
    PFI_TRY(open_listeners(world, type, &listeners));
    if (!hooks)
        return PFI_FAIL_NULL("the set of hooks");
    size_t kept = 0;
    for (size_t i = 0; i < listeners->sets.count; i++)
        if (!includes(hooks, &listeners->sets.items[i]))
            listeners->sets.items[kept++] = listeners->sets.items[i];
    if (kept == listeners->sets.count)
        return PFI_FAIL(PF_ERROR_NOT_FOUND, "the type has no such set of hooks");
    listeners->sets.count = kept;
    summarize(world, listeners);
    return PF_OK;
}

pf_status pf_snapshot_exclude(pf_world *world, pf_type type, bool excluded) {
    pfi_listeners *listeners = NULL;
    PFI_TRY(open_listeners(world, type, &listeners));
    listeners->excluded = excluded;
    return PF_OK;
}
