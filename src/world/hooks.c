/* Setting and running hooks. */
#include "world/hooks.h"

#include "world/node.h"

/* How far the create hooks of one instance have come: up to and with this node and type. */
typedef struct pfi_birth {
    pf_object root;
    uint32_t node;
    pf_type type;
    struct pfi_birth *outer;
} pfi_birth;

const pf_hooks *pfi_hooks_of(const pf_world *world, pf_type type) {
    static const pf_hooks none;
    return type < world->hooks.count ? &world->hooks.items[type] : &none;
}

static uint32_t kinds_of(const pf_hooks *hooks) {
    return (hooks->clone ? PFI_HOOK_CLONE : 0U) | (hooks->create ? PFI_HOOK_CREATE : 0U) |
           (hooks->destroy ? PFI_HOOK_DESTROY : 0U) | (hooks->changed ? PFI_HOOK_CHANGED : 0U) |
           (hooks->active_changed ? PFI_HOOK_ACTIVE : 0U);
}

uint32_t pfi_hooks_of_layout(const pf_world *world, const pfi_layout *layout) {
    uint32_t kinds = 0;
    for (size_t i = 0; i < layout->types.count; i++)
        kinds |= kinds_of(pfi_hooks_of(world, layout->types.items[i]->id));
    return kinds;
}

pf_status pf_world_set_hooks(pf_world *world, pf_type type, const pf_hooks *hooks) {
    PFI_TRY(pfi_world_check_thawed(world));
    if (world->births)
        return PFI_FAIL(PF_ERROR_BUSY, "hooks cannot be set from inside a hook");
    pfi_world_sync(world);
    if (!pfi_schema_component(world->schema, type))
        return pfi_failure();
    while (world->hooks.count <= type)
        PFI_TRY(PFI_PUSH(world->allocator, &world->hooks, (pf_hooks){0}));
    world->hooks.items[type] = hooks ? *hooks : (pf_hooks){0};
    world->hook_kinds = 0;
    for (size_t i = 0; i < world->hooks.count; i++)
        world->hook_kinds |= kinds_of(&world->hooks.items[i]);
    for (pfi_pool *pool = world->pools; pool; pool = pool->next)
        pool->hooks = pfi_hooks_of_layout(world, pool->layout);
    return PF_OK;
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

static void create(pf_world *world, pfi_birth *birth, uint32_t index, pf_type type,
                   void *component) {
    pf_hook_event event = pfi_event(world, index, type, component);
    birth->outer = world->births;
    world->births = birth;
    pfi_hooks_of(world, type)->create(&event);
    world->births = birth->outer;
}

/* A hook may change anything, so each round looks at the object afresh. */
static bool create_next(pf_world *world, pfi_birth *birth, pf_object object) {
    if (!pfi_live_chunk(world, object))
        return false;
    for (pfi_components walk = pfi_components_of(world, pfi_index(object));
         pfi_components_next(&walk);) {
        if (walk.type->id > birth->type && pfi_hooks_of(world, walk.type->id)->create) {
            birth->type = walk.type->id;
            create(world, birth, pfi_index(object), walk.type->id, walk.value);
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
    if (pfi_hooks_of(world, type)->create && is_born(world, index, type))
        create(world, &(pfi_birth){0}, index, type, pfi_component(world, index, type));
}

static void run_frozen(pf_world *world, void (*hook)(const pf_hook_event *), uint32_t index,
                       pf_type type, void *component) {
    pf_hook_event event = pfi_event(world, index, type, component);
    world->frozen++;
    hook(&event);
    world->frozen--;
}

/* Of an unborn component: false if it was added, or restored from a save. */
static bool was_cloned(const pf_world *world, uint32_t index, pf_type type,
                       const void *component) {
    const pfi_chunk *chunk = pfi_chunk_of(world, index);
    return (chunk->cloned & chunk->unborn & pfi_slot_bit(chunk, index)) &&
           pfi_own_cell(chunk, index, type) == component;
}

void pfi_run_destroy_hook(pf_world *world, uint32_t index, pf_type type, void *component) {
    const pf_hooks *hooks = pfi_hooks_of(world, type);
    /* A clone hook may have acquired something before the component's create hook ran. */
    if (!hooks->destroy || (hooks->create && !is_born(world, index, type) &&
                            !(hooks->clone && was_cloned(world, index, type, component))))
        return;
    world->ending_index = index;
    world->ending_type = type;
    run_frozen(world, hooks->destroy, index, type, component);
    world->ending_index = 0;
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
        const pf_hooks *hooks = pfi_hooks_of(world, walk.type->id);
        if (hooks->active_changed && is_born(world, index, walk.type->id)) {
            pf_hook_event event = pfi_event(world, index, walk.type->id, walk.value);
            hooks->active_changed(&event, active);
        }
    }
    world->frozen--;
}

/* A destroy hook may set values, also of components whose resources are already released. */
static bool has_ended(const pf_world *world, uint32_t index, pf_type type) {
    return (pfi_page_of(world, index)->ended & pfi_bit(index)) ||
           (index == world->ending_index && type == world->ending_type);
}

void pfi_world_changed(pf_world *world, pf_object object, pf_type type) {
    const pf_hooks *hooks = pfi_hooks_of(world, type);
    uint32_t index = pfi_index(object);
    if (hooks->changed && is_born(world, index, type) && !has_ended(world, index, type))
        run_frozen(world, hooks->changed, index, type, pfi_component(world, index, type));
}
