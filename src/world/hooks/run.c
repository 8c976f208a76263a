/* Running hooks, each for just the listeners that are due to hear it. */
#include "world/hooks/hooks.h"

typedef struct pfi_hooked_change {
    uint32_t index;
    pf_type type;
    size_t listener;
    struct pfi_hooked_change *outer;
} pfi_hooked_change;

void pfi_hooks_run_away(pf_world *world, pf_type last) {
    if (world->runaway)
        return;
    world->runaway = true;
    pfi_warn(pfi_world_log(world), PF_ERROR_LIMIT, (pfi_place){0},
             "hooks have caused each other to a depth of %d, the last being %s%s",
             PFI_MAX_HOOK_DEPTH, last ? "one of " : "a destroy hook",
             last ? world->schema->types[last]->name.text.data : "");
}

void pfi_run_sealed(pf_world *world, void (*hook)(const pf_hook_event *),
                    const pf_hook_event *event) {
    pfi_hooks_run_away(world, event->type);
    world->sealed = true;
    world->frozen++;
    hook(event);
    world->frozen--;
    world->sealed = false;
}

/* Null if the hooks of the object's instance have not begun, or are done. */
static const pfi_birth *birth_of_instance(const pf_world *world, const pfi_chunk *chunk,
                                          uint32_t index) {
    pf_object root = pfi_slot_root(chunk, pfi_slot_of(chunk, index));
    for (const pfi_birth *birth = world->births; birth; birth = birth->outer)
        if (birth->root.id == root.id)
            return birth;
    for (const pfi_spawning *spawning = world->spawnings; spawning; spawning = spawning->next)
        if (spawning->birth.root.id == root.id)
            return &spawning->birth;
    return NULL;
}

/* False while a spawn or a plan has yet to reach this component's turn to be created. */
static bool is_born(const pf_world *world, uint32_t index, pf_type type) {
    const pfi_column *column = pfi_column_of(pfi_overlay_of(world, index), type);
    if (column && (column->unborn & pfi_bit(index)))
        return false;
    const pfi_chunk *chunk = pfi_chunk_of(world, index);
    if (!(chunk->unborn & pfi_slot_bit(chunk, index)))
        return true;
    const pfi_birth *birth = birth_of_instance(world, chunk, index);
    uint32_t node = pfi_node_of(chunk, index);
    return birth && (node < birth->node || (node == birth->node && type <= birth->type));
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

/* `birth` is the world's innermost. */
PFI_INLINE void create(pf_world *world, pfi_birth *birth, pf_object object, pf_type type,
                       void *component) {
    const pfi_listeners *listeners = &world->hooks.items[type];
    birth->type = type;
    birth->object = object;
    birth->heard = 0;
    do {
        const pf_hooks *hooks = &listeners->sets.items[birth->heard++];
        if (hooks->create)
            pfi_run_nested(world, hooks->create, pfi_event(world, hooks, object, type, component));
    } while (birth->heard < listeners->sets.count && pfi_live_chunk(world, birth->object));
    birth->object = (pf_object){0};
}

/* A hook may change anything, so each round looks at the object afresh. */
static PFI_NOINLINE bool create_next(pf_world *world, pfi_birth *birth, pf_object object) {
    if (!pfi_live_chunk(world, object))
        return false;
    for (pfi_components walk = pfi_components_of(world, pfi_index(object));
         pfi_components_next(&walk);) {
        if (walk.type->id > birth->type &&
            (pfi_hooks_of(world, walk.type->id)->kinds & PFI_HOOK_CREATE)) {
            create(world, birth, object, walk.type->id, walk.value);
            return true;
        }
    }
    return false;
}

/* The chunk, if any object of this root's instance is alive. */
PFI_INLINE pfi_chunk *occupied_chunk(const pf_world *world, pf_object root) {
    pfi_chunk *chunk = pfi_chunk_of(world, pfi_index(root));
    uint32_t slot = pfi_slot_of(chunk, pfi_index(root));
    return (chunk->live & pfi_bit(slot)) && pfi_slot_root(chunk, slot).id == root.id ? chunk
                                                                                     : NULL;
}

/* Creates the components of the birth's node, from the layout until the instance is edited. False
 * if the instance is gone, and perhaps its chunk. */
PFI_INLINE bool create_node(pf_world *world, pfi_birth *birth, const pfi_chunk *chunk,
                            uint32_t slot) {
    const pfi_layout *layout = chunk->layout;
    const pfi_node *node = &layout->nodes[birth->node];
    const pfi_cell *cell = layout->cells + node->first_cell, *end = layout->cells + node->end_cell;
    pf_object object = pfi_layout_object(layout, birth->root, birth->node);
    while (PFI_LIKELY(!(chunk->edited & pfi_bit(slot)))) {
        while (cell != end && !(pfi_hooks_of(world, cell->id)->kinds & PFI_HOOK_CREATE))
            cell++;
        if (cell == end)
            return true;
        create(world, birth, object, cell->id, pfi_slot_data(chunk, slot) + cell->offset);
        if (!occupied_chunk(world, birth->root))
            return false;
        cell++;
    }
    while (create_next(world, birth, object)) {
    }
    return occupied_chunk(world, birth->root) != NULL;
}

/* `birth` is the world's innermost. */
PFI_INLINE bool advance(pf_world *world, pfi_birth *birth, bool in_steps) {
    pfi_chunk *chunk = occupied_chunk(world, birth->root);
    if (!chunk)
        return true;
    uint32_t slot = pfi_slot_of(chunk, pfi_index(birth->root));
    if ((chunk->pool->hooks & PFI_HOOK_CREATE) ||
        ((chunk->edited & pfi_bit(slot)) && (world->hook_kinds & PFI_HOOK_CREATE))) {
        for (;;) {
            if (!create_node(world, birth, chunk, slot))
                return true;
            bool pauses = in_steps && birth->type;
            birth->type = 0;
            if (++birth->node == chunk->node_count)
                break;
            if (pauses)
                return false;
        }
    }
    chunk->unborn &= ~pfi_bit(slot);
    return true;
}

void pfi_run_create_hooks_from(pf_world *world, const pfi_roots *roots, size_t first) {
    pfi_birth birth = {.outer = world->births};
    world->births = &birth;
    for (size_t i = first; i < roots->count; i++) {
        birth.root = roots->items[i];
        birth.node = birth.type = 0;
        (void)advance(world, &birth, false);
    }
    world->births = birth.outer;
}

void pfi_run_create_hooks(pf_world *world, pf_object root) {
    pfi_run_create_hooks_from(world, &(pfi_roots){.items = &root, .count = 1}, 0);
}

bool pfi_birth_advance(pf_world *world, pfi_birth *birth) {
    birth->outer = world->births;
    world->births = birth;
    bool done = advance(world, birth, true);
    world->births = birth->outer;
    return done;
}

void pfi_run_create_hook(pf_world *world, uint32_t index, pf_type type) {
    if (!(pfi_hooks_of(world, type)->kinds & PFI_HOOK_CREATE) || !is_born(world, index, type))
        return;
    pfi_birth birth = {.outer = world->births};
    world->births = &birth;
    create(world, &birth, pfi_handle(world, index), type, pfi_component(world, index, type));
    world->births = birth.outer;
}

bool pfi_is_copied(const pf_world *world, uint32_t index, pf_type type) {
    const pfi_column *column = pfi_column_of(pfi_overlay_of(world, index), type);
    return !column || !((column->added | column->removed | column->replaced) & pfi_bit(index));
}

/* False if the component was added, or restored from a save, or has yet to be cloned. */
static bool was_cloned(const pf_world *world, uint32_t index, pf_type type) {
    const pfi_chunk *chunk = pfi_chunk_of(world, index);
    const pfi_birth *birth = birth_of_instance(world, chunk, index);
    return pfi_is_copied(world, index, type) &&
           ((chunk->cloned & pfi_slot_bit(chunk, index)) ||
            (birth && pfi_node_of(chunk, index) < birth->cloned));
}

void pfi_run_destroy_hook(pf_world *world, uint32_t index, pf_type type, void *component) {
    const pfi_listeners *listeners = pfi_hooks_of(world, type);
    if (!listeners->kinds)
        return;
    const pfi_chunk *chunk = pfi_chunk_of(world, index);
    size_t heard = audience(world, index, type);
    bool unborn = chunk->unborn & pfi_slot_bit(chunk, index), hidden = pfi_is_hidden(world, index);
    bool undoing =
        world->cause == PF_CAUSE_CANCEL || (world->cause == PF_CAUSE_WORLD_END && hidden);
    /* A clone hook may have acquired something before the component's create hook ran. */
    bool cloned = (unborn || undoing) && was_cloned(world, index, type);
    for (size_t i = listeners->sets.count; i--;) {
        const pf_hooks *hooks = &listeners->sets.items[i];
        bool knows = hooks->create ? i < heard : !undoing && !(hooks->clone && hidden && !heard);
        if (knows || (hooks->clone && cloned))
            pfi_tell_destroyed(world, hooks, pfi_handle(world, index), type, component);
    }
    pfi_birth *birth = birth_of(world, index, type);
    if (birth)
        birth->object = (pf_object){0};
}

/* A hook may add columns to the page, so each round looks at the object afresh. */
void pfi_run_destroy_hooks(pf_world *world, uint32_t index) {
    pfi_page_of(world, index)->ended |= pfi_bit(index);
    for (pf_type above = UINT32_MAX;;) {
        pf_type type = 0;
        void *component = NULL;
        size_t left = 0;
        for (pfi_components walk = pfi_components_of(world, index);
             pfi_components_next(&walk) && walk.type->id < above;) {
            if (pfi_hooks_of(world, walk.type->id)->kinds) {
                type = walk.type->id;
                component = walk.value;
                left++;
            }
        }
        if (left)
            pfi_run_destroy_hook(world, index, type, component);
        if (left <= 1)
            return;
        above = type;
    }
}

bool pfi_has_ended(const pf_world *world, uint32_t index, pf_type type) {
    for (const pfi_ending *ending = world->endings; ending; ending = ending->outer)
        if (ending->index == index && ending->type == type)
            return true;
    return pfi_page_of(world, index)->ended & pfi_bit(index);
}

void pfi_run_active_hooks(pf_world *world, uint32_t index, bool active) {
    world->frozen++;
    for (pfi_components walk = pfi_components_of(world, index); pfi_components_next(&walk);) {
        pf_type type = walk.type->id;
        const pfi_listeners *listeners = pfi_hooks_of(world, type);
        if (!(listeners->kinds & PFI_HOOK_ACTIVE) || pfi_has_ended(world, index, type))
            continue;
        for (size_t i = 0, heard = audience(world, index, type); i < heard; i++) {
            const pf_hooks *hooks = &listeners->sets.items[i];
            pf_hook_event event =
                pfi_event(world, hooks, pfi_handle(world, index), type, walk.value);
            world->cause = PF_CAUSE_EDIT;
            if (hooks->active_changed)
                hooks->active_changed(&event, active);
            world->cause = event.cause;
        }
    }
    world->frozen--;
}

/* Whether the change comes from this listener's own changed hook for this component, directly or
 * by way of the component's other listeners. */
static bool is_own(const pfi_hooked_change *change) {
    for (const pfi_hooked_change *cause = change->outer;
         cause && cause->index == change->index && cause->type == change->type;
         cause = cause->outer)
        if (cause->listener == change->listener)
            return true;
    return false;
}

void pfi_world_changed(pf_world *world, pf_object object, pf_type type) {
    const pfi_listeners *listeners = pfi_hooks_of(world, type);
    uint32_t index = pfi_index(object);
    if (!(listeners->kinds & PFI_HOOK_CHANGED) || world->sealed || world->muted ||
        pfi_has_ended(world, index, type))
        return;
    void *component = pfi_component(world, index, type);
    pfi_hooked_change change = {index, type, 0, world->changes};
    world->changes = &change;
    world->frozen++;
    for (size_t heard = component ? audience(world, index, type) : 0; change.listener < heard;
         change.listener++) {
        const pf_hooks *hooks = &listeners->sets.items[change.listener];
        if (hooks->changed && !is_own(&change))
            pfi_run_nested(world, hooks->changed,
                           pfi_event(world, hooks, object, type, component));
    }
    world->frozen--;
    world->changes = change.outer;
}
