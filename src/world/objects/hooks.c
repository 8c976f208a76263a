/* Keeping the sets of hooks that listen to a type, and running them. */
#include "world/objects/edit.h"

static uint32_t kinds_of(const pf_hooks *hooks) {
    return (hooks->clone ? PFI_HOOK_CLONE : 0U) | (hooks->create ? PFI_HOOK_CREATE : 0U) |
           (hooks->destroy ? PFI_HOOK_DESTROY : 0U) | (hooks->changed ? PFI_HOOK_CHANGED : 0U) |
           (hooks->active_changed ? PFI_HOOK_ACTIVE : 0U);
}

static bool includes(const pf_hooks *whole, const pf_hooks *part) {
    return (!part->clone || part->clone == whole->clone) &&
           (!part->create || part->create == whole->create) &&
           (!part->destroy || part->destroy == whole->destroy) &&
           (!part->changed || part->changed == whole->changed) &&
           (!part->active_changed || part->active_changed == whole->active_changed);
}

static pf_status open_listeners(pf_world *world, pf_type type, pfi_listeners **listeners) {
    PFI_TRY(pfi_world_check_thawed(world));
    if (world->births)
        return PFI_FAIL(PF_ERROR_BUSY, "hooks cannot be set from inside a hook");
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

/* How far the create hooks of one instance have come: up to and with this node and type. */
typedef struct pfi_birth {
    pf_object root;
    uint32_t node;
    pf_type type;
    /* The component whose hooks are running, until it is removed; and how many listeners have
     * had their turn. */
    pf_object object;
    size_t heard;
    struct pfi_birth *outer;
} pfi_birth;

typedef struct pfi_change {
    uint32_t index;
    pf_type type;
    size_t listener;
    struct pfi_change *outer;
} pfi_change;

/* For the hooks that can cause their own kind. From the limit on, and until the outermost returns,
 * each runs sealed: so hooks that branch end as soon as a single chain does. */
static void run_nested(pf_world *world, void (*hook)(const pf_hook_event *), uint32_t index,
                       pf_type type) {
    pf_hook_event event = pfi_event(world, index, type, pfi_component(world, index, type));
    if (PFI_UNLIKELY(++world->hook_depth == PFI_MAX_HOOK_DEPTH) && !world->runaway) {
        world->runaway = true;
        pfi_warn(pfi_world_log(world), PF_ERROR_LIMIT, (pfi_place){0},
                 "hooks have caused each other to a depth of %d, the last being one of %s",
                 PFI_MAX_HOOK_DEPTH, world->schema->types[type]->name.text.data);
    }
    bool sealed = world->sealed = world->runaway;
    world->frozen += sealed;
    hook(&event);
    world->frozen -= sealed;
    world->sealed = false;
    if (--world->hook_depth == 0)
        world->runaway = false;
}

/* False while a spawn or a plan has yet to reach this component's turn to be created. */
static bool is_born(const pf_world *world, uint32_t index, pf_type type) {
    const pfi_column *column = pfi_column_of(pfi_overlay_of(world, index), type);
    if (column && (column->unborn & pfi_bit(index)))
        return false;
    const pfi_chunk *chunk = pfi_chunk_of(world, index);
    if (!(chunk->unborn & pfi_slot_bit(chunk, index)))
        return true;
    pf_object root = pfi_slot_root(chunk, pfi_slot_of(chunk, index));
    uint32_t node = pfi_node_of(chunk, index);
    for (const pfi_birth *birth = world->births; birth; birth = birth->outer)
        if (birth->root.id == root.id)
            return node < birth->node || (node == birth->node && type <= birth->type);
    return false;
}

static pfi_birth *birth_of(const pf_world *world, uint32_t index, pf_type type) {
    pfi_birth *birth = world->births;
    while (birth && (birth->type != type || birth->object.id != pfi_handle(world, index).id))
        birth = birth->outer;
    return birth;
}

/* How many of the type's listeners know of the component. */
static size_t audience(const pf_world *world, uint32_t index, pf_type type) {
    if (!is_born(world, index, type))
        return 0;
    const pfi_birth *birth = birth_of(world, index, type);
    return birth ? birth->heard : pfi_hooks_of(world, type)->sets.count;
}

static void create(pf_world *world, pfi_birth *birth, pf_object object, pf_type type) {
    const pfi_listeners *listeners = pfi_hooks_of(world, type);
    *birth = (pfi_birth){birth->root, birth->node, type, object, 0, world->births};
    world->births = birth;
    while (birth->heard < listeners->sets.count && pfi_live_chunk(world, birth->object)) {
        const pf_hooks *hooks = &listeners->sets.items[birth->heard++];
        if (hooks->create)
            run_nested(world, hooks->create, pfi_index(object), type);
    }
    world->births = birth->outer;
}

/* A hook may change anything, so each round looks at the object afresh. */
static bool create_next(pf_world *world, pfi_birth *birth, pf_object object) {
    if (!pfi_live_chunk(world, object))
        return false;
    for (pfi_components walk = pfi_components_of(world, pfi_index(object));
         pfi_components_next(&walk);) {
        if (walk.type->id > birth->type &&
            (pfi_hooks_of(world, walk.type->id)->kinds & PFI_HOOK_CREATE)) {
            create(world, birth, object, walk.type->id);
            return true;
        }
    }
    return false;
}

/* The chunk, if any object of this root's instance is alive. */
static pfi_chunk *occupied_chunk(const pf_world *world, pf_object root) {
    pfi_chunk *chunk = pfi_chunk_of(world, pfi_index(root));
    uint32_t slot = pfi_slot_of(chunk, pfi_index(root));
    return (chunk->live & pfi_bit(slot)) && pfi_slot_root(chunk, slot).id == root.id ? chunk
                                                                                     : NULL;
}

void pfi_run_create_hooks(pf_world *world, pf_object root) {
    pfi_birth birth = {.root = root};
    for (pfi_chunk *chunk; (chunk = occupied_chunk(world, root)) != NULL; birth.node++) {
        uint64_t bit = pfi_slot_bit(chunk, pfi_index(root));
        bool may_have_hooks = (chunk->pool->hooks & PFI_HOOK_CREATE) ||
                              ((chunk->edited & bit) && (world->hook_kinds & PFI_HOOK_CREATE));
        if (birth.node == chunk->node_count || !may_have_hooks) {
            chunk->unborn &= ~bit;
            return;
        }
        pf_object object = pfi_layout_object(chunk->layout, root, birth.node);
        for (birth.type = 0; create_next(world, &birth, object);) {
        }
    }
}

void pfi_run_create_hook(pf_world *world, uint32_t index, pf_type type) {
    if ((pfi_hooks_of(world, type)->kinds & PFI_HOOK_CREATE) && is_born(world, index, type))
        create(world, &(pfi_birth){0}, pfi_handle(world, index), type);
}

/* Of an unborn component: false if it was added, or restored from a save. */
static bool was_cloned(const pf_world *world, uint32_t index, pf_type type,
                       const void *component) {
    const pfi_chunk *chunk = pfi_chunk_of(world, index);
    return (chunk->cloned & chunk->unborn & pfi_slot_bit(chunk, index)) &&
           pfi_own_cell(chunk, index, type) == component;
}

void pfi_tell_destroyed(pf_world *world, const pf_hooks *hooks, uint32_t index, pf_type type,
                        void *component) {
    if (!hooks->destroy)
        return;
    pf_hook_event event = pfi_event(world, index, type, component);
    world->ending_index = index;
    world->ending_type = type;
    world->frozen++;
    hooks->destroy(&event);
    world->frozen--;
    world->ending_index = 0;
}

void pfi_run_destroy_hook(pf_world *world, uint32_t index, pf_type type, void *component) {
    const pfi_listeners *listeners = pfi_hooks_of(world, type);
    if (!listeners->kinds)
        return;
    size_t heard = audience(world, index, type);
    for (size_t i = listeners->sets.count; i--;) {
        const pf_hooks *hooks = &listeners->sets.items[i];
        /* A clone hook may have acquired something before the component's create hook ran. */
        if (i < heard || !hooks->create ||
            (hooks->clone && was_cloned(world, index, type, component)))
            pfi_tell_destroyed(world, hooks, index, type, component);
    }
    pfi_birth *birth = birth_of(world, index, type);
    if (birth)
        birth->object = (pf_object){0};
}

void pfi_run_destroy_hooks(pf_world *world, uint32_t index) {
    if (world->hook_kinds & PFI_HOOK_CHANGED)
        pfi_page_of(world, index)->ended |= pfi_bit(index);
    for (pfi_components walk = pfi_components_of(world, index); pfi_components_next(&walk);)
        pfi_run_destroy_hook(world, index, walk.type->id, walk.value);
}

void pfi_run_active_hooks(pf_world *world, uint32_t index, bool active) {
    world->frozen++;
    for (pfi_components walk = pfi_components_of(world, index); pfi_components_next(&walk);) {
        const pfi_listeners *listeners = pfi_hooks_of(world, walk.type->id);
        size_t heard =
            listeners->kinds & PFI_HOOK_ACTIVE ? audience(world, index, walk.type->id) : 0;
        for (size_t i = 0; i < heard; i++) {
            pf_hook_event event = pfi_event(world, index, walk.type->id, walk.value);
            if (listeners->sets.items[i].active_changed)
                listeners->sets.items[i].active_changed(&event, active);
        }
    }
    world->frozen--;
}

/* A destroy hook may set values, also of components whose resources are already released. */
static bool has_ended(const pf_world *world, uint32_t index, pf_type type) {
    return (pfi_page_of(world, index)->ended & pfi_bit(index)) ||
           (index == world->ending_index && type == world->ending_type);
}

/* Whether the change comes from this listener's own changed hook for this component, directly or
 * by way of the component's other listeners. */
static bool is_own(const pfi_change *change) {
    for (const pfi_change *cause = change->outer;
         cause && cause->index == change->index && cause->type == change->type;
         cause = cause->outer)
        if (cause->listener == change->listener)
            return true;
    return false;
}

void pfi_world_changed(pf_world *world, pf_object object, pf_type type) {
    const pfi_listeners *listeners = pfi_hooks_of(world, type);
    uint32_t index = pfi_index(object);
    if (!(listeners->kinds & PFI_HOOK_CHANGED) || world->sealed || has_ended(world, index, type))
        return;
    pfi_change change = {index, type, 0, world->changes};
    world->changes = &change;
    world->frozen++;
    for (size_t heard = audience(world, index, type); change.listener < heard; change.listener++)
        if (listeners->sets.items[change.listener].changed && !is_own(&change))
            run_nested(world, listeners->sets.items[change.listener].changed, index, type);
    world->frozen--;
    world->changes = change.outer;
}
