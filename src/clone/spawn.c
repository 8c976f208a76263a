/* The steps of a spawn under any strategy: allocate, copy, hooks, and undoing it on failure. */
#include "clone/cloner.h"

static const pfi_strategy *const strategies[] = {
    [PF_CLONE_COMPILED] = &pfi_compiled,
    [PF_CLONE_HANDWRITTEN] = &pfi_handwritten,
    [PF_CLONE_REFLECTED] = &pfi_reflected,
    [PF_CLONE_SERIALIZED] = &pfi_serialized,
};

typedef struct spawn {
    pfi_spawner *spawner;
    pf_world *world;
    const pf_spawn_desc *desc;
    size_t base;     /* where its roots start in the spawner's */
    pfi_birth birth; /* of the copy whose clone hooks are running */
    bool calls_back;
} spawn;

const char *pf_strategy_name(pf_strategy strategy) {
    return (size_t)strategy < PFI_COUNT_OF(strategies) ? strategies[strategy]->name : NULL;
}

pf_status pfi_spawn_check(const pf_world *world, const pf_spawn_desc *desc) {
    if ((size_t)desc->strategy >= PFI_COUNT_OF(strategies))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "%d is no clone strategy", (int)desc->strategy);
    pf_status status = desc->parent.id ? pfi_world_check(world, desc->parent) : PF_OK;
    if (status == PF_OK)
        status = pfi_world_check_lasting(world, pfi_index(desc->parent));
    if (status != PF_OK)
        pfi_error_context("the parent");
    return status;
}

/* Gives every piece a slot and fills it. Whatever happens, each slot taken is left valid. */
static pf_status copy_pieces(spawn *self) {
    pfi_cloner *cloner = &self->spawner->cloner;
    const pfi_strategy *strategy = strategies[self->desc->strategy];
    pfi_piece *pieces = cloner->pieces.items;
    pf_status status = strategy->begin ? strategy->begin(cloner) : PF_OK;
    size_t taken = 0, filled = 0;
    while (status == PF_OK && taken < cloner->pieces.count &&
           (status = pfi_pool_reserve(self->world, pieces[taken].pool, 1)) == PF_OK) {
        pfi_piece *piece = &pieces[taken++];
        pfi_chunk *chunk = piece->pool->open;
        piece->copy = pfi_pool_take_one(self->world, piece->pool, &piece->to);
        if (self->calls_back)
            chunk->unborn |= pfi_slot_bit(chunk, pfi_index(piece->copy));
        self->spawner->roots.items[self->spawner->roots.count++] = piece->copy;
    }
    while (status == PF_OK && filled < taken &&
           (status = strategy->fill(cloner, &pieces[filled])) == PF_OK)
        filled++;
    for (; filled < taken; filled++)
        memset(pieces[filled].to, 0, pieces[filled].pool->layout->size);
    bool has_instances = cloner->instances.count > 0 || cloner->nested.count > 0;
    return status == PF_OK && has_instances ? pfi_cloner_bind(cloner) : status;
}

/* Leaves a true last error, also where the callback failed without setting one. */
static pf_status blame(pf_status status, uint64_t errors_before, const char *who,
                       const char *name) {
    if (pfi_error_count() == errors_before || pf_last_error()->status != status)
        return PFI_FAIL(status, "%s%s failed with %s", who, name, pf_status_name(status));
    pfi_error_context("%s%s", who, name);
    return status;
}

static pf_cause cause_of(const pfi_cloner *cloner) {
    return cloner->of_prototype ? PF_CAUSE_SPAWN : PF_CAUSE_CLONE;
}

/* Null if the game or a merge has taken it away, between the steps of a spread spawn. */
static void *copied_cell(const pf_world *world, const pfi_piece *piece, pf_object object,
                         const pfi_cell *cell) {
    void *component = piece->to + cell->offset;
    return !world->spawnings || (pfi_live_chunk(world, object) &&
                                 pfi_is_copied(world, pfi_index(object), cell->id))
               ? component
               : NULL;
}

/* Takes back one node's clone hooks, from before the one of cell `last` and listener `turn`. */
static PFI_NOINLINE void unclone_node(pf_world *world, const pfi_piece *piece, uint32_t node,
                                      uint32_t last, size_t turn) {
    const pfi_layout *layout = piece->pool->layout;
    pf_object object = pfi_layout_object(layout, piece->copy, node);
    pfi_saved_error error;
    pfi_error_save(&error);
    world->cause = PF_CAUSE_CANCEL;
    for (uint32_t i = last + 1; i-- > layout->nodes[node].first_cell;) {
        const pfi_cell *cell = &layout->cells[i];
        const pfi_listeners *listeners = pfi_hooks_of(world, cell->id);
        void *component = copied_cell(world, piece, object, cell);
        for (size_t set = i == last ? turn : listeners->sets.count; component && set--;)
            if (listeners->sets.items[set].clone)
                pfi_tell_destroyed(world, &listeners->sets.items[set], object, cell->id,
                                   component);
    }
    world->cause = PF_CAUSE_EDIT;
    pfi_error_restore(&error);
}

pf_status pfi_clone_next_node(const pfi_cloner *cloner, const pfi_piece *piece, pfi_birth *birth) {
    pf_world *world = cloner->world;
    const pfi_layout *layout = piece->pool->layout;
    uint32_t node = birth->cloned;
    pf_object object = pfi_layout_object(layout, piece->copy, node);
    for (uint32_t i = layout->nodes[node].first_cell; i < layout->nodes[node].end_cell; i++) {
        const pfi_cell *cell = &layout->cells[i];
        const pfi_listeners *listeners = pfi_hooks_of(world, cell->id);
        void *component =
            listeners->kinds & PFI_HOOK_CLONE ? copied_cell(world, piece, object, cell) : NULL;
        for (size_t turn = 0; component && turn < listeners->sets.count; turn++) {
            const pf_hooks *hooks = &listeners->sets.items[turn];
            if (!hooks->clone)
                continue;
            pf_hook_event event = pfi_event(world, hooks, object, cell->id, component);
            event.cause = cause_of(cloner);
            uint64_t errors = pfi_error_count();
            pf_status status = hooks->clone(&event, pfi_piece_original(cloner, piece, i), cloner);
            if (status == PF_OK)
                continue;
            (void)blame(status, errors, "the clone hook of ", cell->type->name.text.data);
            unclone_node(world, piece, node, i, turn);
            return status;
        }
    }
    if (++birth->cloned == layout->node_count) {
        pfi_chunk *chunk = pfi_chunk_of(world, pfi_index(piece->copy));
        chunk->cloned |= pfi_slot_bit(chunk, pfi_index(piece->copy));
    }
    return PF_OK;
}

static pf_status run_clone_hooks(spawn *self, const pfi_piece *piece) {
    self->birth = (pfi_birth){.root = piece->copy};
    while (self->birth.cloned < piece->pool->layout->node_count)
        PFI_TRY(pfi_clone_next_node(&self->spawner->cloner, piece, &self->birth));
    return PF_OK;
}

pf_status pfi_spawn_set_values(pf_world *world, const pf_spawn_desc *desc, pf_object root,
                               size_t position) {
    if (desc->transforms) {
        pf_transform *transform = pfi_component(world, pfi_index(root), PF_TRANSFORM);
        if (!transform)
            transform = pfi_component_add(world, pfi_index(root),
                                          world->schema->types[PF_TRANSFORM], NULL);
        if (!transform)
            return PF_ERROR_MEMORY;
        pfi_transform_put(transform, &desc->transforms[position]);
    }
    if (!desc->prepare)
        return PF_OK;
    uint64_t errors = pfi_error_count();
    pf_status status = desc->prepare(desc->user, world, root, position);
    return status == PF_OK ? PF_OK : blame(status, errors, "the spawn-time callback", "");
}

/* What follows the copy, up to the create hooks. */
static pf_status finish_round(spawn *self, size_t round) {
    const pfi_cloner *cloner = &self->spawner->cloner;
    const pfi_piece *pieces = cloner->pieces.items;
    size_t count = cloner->pieces.count;
    for (size_t i = 0; self->desc->parent.id && i < count; i++)
        PFI_TRY(
            pfi_attach_new(self->world, pfi_index(pieces[i].copy), pfi_index(self->desc->parent)));
    for (size_t i = 0; self->calls_back && i < count; i++)
        if (pieces[i].pool->hooks & PFI_HOOK_CLONE)
            PFI_TRY(run_clone_hooks(self, &pieces[i]));
    for (size_t i = 0; (self->desc->transforms || self->desc->prepare) && i < count; i++)
        PFI_TRY(pfi_spawn_set_values(self->world, self->desc, pieces[i].copy, round * count + i));
    return PF_OK;
}

/* The last copy first, in a world that is frozen. */
static PFI_NOINLINE void undo(spawn *self) {
    pf_world *world = self->world;
    pfi_saved_error error;
    pfi_error_save(&error);
    self->birth.outer = world->births;
    world->births = &self->birth;
    while (self->spawner->roots.count > self->base)
        pfi_destroy(world, pfi_index(self->spawner->roots.items[--self->spawner->roots.count]),
                    PF_CAUSE_CANCEL);
    world->births = self->birth.outer;
    pfi_error_restore(&error);
}

/* Hands out the spawner's roots from `base` on, and runs their create hooks. */
PFI_INLINE void finish(pfi_spawner *spawner, size_t base, pf_object *roots, pf_cause cause,
                       bool calls_back) {
    pf_world *world = spawner->cloner.world;
    size_t end = spawner->roots.count;
    for (size_t i = base; roots && i < end; i++)
        roots[i - base] = spawner->roots.items[i];
    world->cause = cause;
    if (calls_back)
        pfi_run_create_hooks_from(world, &spawner->roots, base);
    world->cause = PF_CAUSE_EDIT;
    spawner->roots.count = base;
}

pf_status pfi_spawn(pfi_spawner *spawner, size_t rounds, pf_object *roots,
                    const pf_spawn_desc *desc) {
    pf_world *world = spawner->cloner.world;
    spawn self = {.spawner = spawner,
                  .world = world,
                  .desc = desc,
                  .base = spawner->roots.count,
                  .calls_back = desc->prepare || (world->hook_kinds & PFI_SPAWN_HOOKS)};
    /* Several pieces come in one round only, so this refuses a batch before it starts. */
    PFI_TRY(pfi_pool_reserve(world, spawner->cloner.pieces.items->pool, rounds));
    PFI_TRY(PFI_RESERVE(world->allocator, &spawner->roots, rounds * spawner->cloner.pieces.count));

    pf_status status = PF_OK;
    world->frozen++;
    bool has_more_steps = self.calls_back || desc->parent.id || desc->transforms;
    for (size_t round = 0; status == PF_OK && round < rounds; round++) {
        status = copy_pieces(&self);
        if (has_more_steps && status == PF_OK)
            status = finish_round(&self, round);
    }
    if (status != PF_OK)
        undo(&self);
    world->frozen--;
    if (status == PF_OK)
        finish(spawner, self.base, roots, cause_of(&spawner->cloner), self.calls_back);
    return status;
}

pf_status pfi_spawn_blitted(pfi_spawner *spawner, pfi_pool *pool, size_t count, pf_object *roots,
                            const pfi_batch *batch) {
    pf_world *world = spawner->cloner.world;
    size_t base = spawner->roots.count;
    PFI_TRY(pfi_pool_reserve(world, pool, count));
    PFI_TRY(PFI_RESERVE(world->allocator, &spawner->roots, count));
    pf_object *made = spawner->roots.items + base;
    PFI_TRY(pfi_blit_batch(world, pool, count, made, batch));
    for (size_t i = 0; i < count; i++) {
        pfi_chunk *chunk = pfi_chunk_of(world, pfi_index(made[i]));
        chunk->unborn |= pfi_slot_bit(chunk, pfi_index(made[i]));
    }
    spawner->roots.count += count;
    finish(spawner, base, roots, PF_CAUSE_SPAWN, true);
    return PF_OK;
}

pf_status pfi_spawn_unborn(pfi_spawner *spawner, const pf_spawn_desc *desc, pf_object *root) {
    pf_world *world = spawner->cloner.world;
    spawn self = {.spawner = spawner,
                  .world = world,
                  .desc = desc,
                  .base = spawner->roots.count,
                  .calls_back = true};
    PFI_TRY(PFI_RESERVE(world->allocator, &spawner->roots, 1));
    pf_status status = copy_pieces(&self);
    if (status != PF_OK)
        undo(&self);
    else
        *root = spawner->roots.items[--spawner->roots.count];
    return status;
}
