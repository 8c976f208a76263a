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
    size_t base;  /* where its roots start in the spawner's */
    size_t turns; /* how many listeners, component by component, are past their clone hook */
    bool calls_back;
} spawn;

const char *pf_strategy_name(pf_strategy strategy) {
    return (size_t)strategy < PFI_COUNT_OF(strategies) ? strategies[strategy]->name : NULL;
}

pf_status pfi_spawn_check(const pf_world *world, const pf_spawn_desc *desc) {
    if ((size_t)desc->strategy >= PFI_COUNT_OF(strategies))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "%d is no clone strategy", (int)desc->strategy);
    pf_status status = desc->parent.id ? pfi_world_check(world, desc->parent) : PF_OK;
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
        if (self->calls_back) {
            chunk->unborn |= pfi_slot_bit(chunk, pfi_index(piece->copy));
            chunk->cloned |= pfi_slot_bit(chunk, pfi_index(piece->copy));
        }
        self->spawner->roots.items[self->spawner->roots.count++] = piece->copy;
    }
    while (status == PF_OK && filled < taken &&
           (status = strategy->fill(cloner, &pieces[filled])) == PF_OK)
        filled++;
    for (; filled < taken; filled++)
        memset(pieces[filled].to, 0, pieces[filled].pool->layout->size);
    return status == PF_OK && cloner->instances.count ? pfi_cloner_bind(cloner) : status;
}

/* Leaves a true last error, also where the callback failed without setting one. */
static pf_status blame(pf_status status, uint64_t errors_before, const char *who,
                       const char *name) {
    if (pfi_error_count() == errors_before || pf_last_error()->status != status)
        return PFI_FAIL(status, "%s%s failed with %s", who, name, pf_status_name(status));
    pfi_error_context("%s%s", who, name);
    return status;
}

static pf_status run_clone_hooks(spawn *self, const pfi_piece *piece) {
    const pfi_cloner *cloner = &self->spawner->cloner;
    const pfi_layout *layout = piece->pool->layout;
    for (uint32_t node = 0; node < layout->node_count; node++) {
        uint32_t index = pfi_index(pfi_layout_object(layout, piece->copy, node));
        for (uint32_t i = layout->nodes[node].first_cell; i < layout->nodes[node].end_cell; i++) {
            const pfi_cell *cell = &layout->cells[i];
            const pfi_listeners *listeners = pfi_hooks_of(self->world, cell->id);
            for (size_t turn = 0; turn < listeners->sets.count; turn++, self->turns++) {
                const pf_hooks *hooks = &listeners->sets.items[turn];
                if (!hooks->clone)
                    continue;
                pf_hook_event event =
                    pfi_event(self->world, index, cell->id, piece->to + cell->offset);
                uint64_t errors = pfi_error_count();
                pf_status status =
                    hooks->clone(&event, pfi_piece_original(cloner, piece, i), cloner);
                if (status != PF_OK)
                    return blame(status, errors, "the clone hook of ", cell->type->name.text.data);
            }
        }
    }
    return PF_OK;
}

static pf_status set_values(spawn *self, pf_object root, size_t position) {
    const pf_spawn_desc *desc = self->desc;
    pf_world *world = self->world;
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
        PFI_TRY(set_values(self, pieces[i].copy, round * count + i));
    return PF_OK;
}

/* Runs destroy hooks, children first, where a clone hook was among the next `*turns`. */
static void unclone(pf_world *world, pf_object root, size_t *turns) {
    const pfi_chunk *chunk = pfi_chunk_of(world, pfi_index(root));
    const pfi_layout *layout = chunk->layout;
    uint8_t *slot = pfi_slot_data(chunk, pfi_slot_of(chunk, pfi_index(root)));
    uint32_t end = 0;
    size_t last = 0; /* the turns at the last of those components */
    for (; *turns && (chunk->pool->hooks & PFI_HOOK_CLONE) && end < layout->cell_count; end++) {
        size_t count = pfi_hooks_of(world, layout->cells[end].id)->sets.count;
        last = count < *turns ? count : *turns;
        *turns -= last;
    }
    for (uint32_t node = layout->node_count - 1, i = end; i--;) {
        const pfi_cell *cell = &layout->cells[i];
        const pfi_listeners *listeners = pfi_hooks_of(world, cell->id);
        while (layout->nodes[node].first_cell > i)
            node--;
        for (size_t turn = i + 1 == end ? last : listeners->sets.count; turn--;)
            if (listeners->sets.items[turn].clone)
                pfi_tell_destroyed(world, &listeners->sets.items[turn],
                                   pfi_index(pfi_layout_object(layout, root, node)), cell->id,
                                   slot + cell->offset);
    }
}

static PFI_NOINLINE void undo(spawn *self) {
    pfi_saved_error error;
    pfi_error_save(&error);
    for (size_t i = self->base; self->turns && i < self->spawner->roots.count; i++)
        unclone(self->world, self->spawner->roots.items[i], &self->turns);
    while (self->spawner->roots.count > self->base)
        pfi_discard(self->world,
                    pfi_index(self->spawner->roots.items[--self->spawner->roots.count]));
    pfi_error_restore(&error);
}

pf_status pfi_spawn(pfi_spawner *spawner, size_t rounds, pf_object *roots,
                    const pf_spawn_desc *desc) {
    pf_world *world = spawner->cloner.world;
    spawn self = {spawner, world,
                  desc,    spawner->roots.count,
                  0,       desc->prepare || (world->hook_kinds & PFI_SPAWN_HOOKS)};
    /* Several pieces come in one round only, so this refuses a batch before it starts. */
    PFI_TRY(pfi_pool_reserve(world, spawner->cloner.pieces.items->pool, rounds));
    size_t count = rounds * spawner->cloner.pieces.count;
    PFI_TRY(PFI_RESERVE(world->allocator, &spawner->roots, count));

    pf_status status = PF_OK;
    world->frozen++;
    bool has_more_steps = self.calls_back || desc->parent.id || desc->transforms;
    for (size_t round = 0; status == PF_OK && round < rounds; round++) {
        status = copy_pieces(&self);
        if (has_more_steps && status == PF_OK)
            status = finish_round(&self, round);
    }
    world->frozen--;
    if (status != PF_OK) {
        undo(&self);
        return status;
    }
    for (size_t i = 0; roots && i < count; i++)
        roots[i] = spawner->roots.items[self.base + i];
    for (size_t i = 0; self.calls_back && i < count; i++)
        pfi_run_create_hooks(world, spawner->roots.items[self.base + i]);
    spawner->roots.count = self.base;
    return PF_OK;
}
