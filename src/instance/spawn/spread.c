/* Spreading a spawn over frames: the steps of any spawn, one at a time, on hidden objects. */
#include "instance/spawn/spawn.h"

/* A step that calls nothing of the game's ends after about this many objects. */
#define STEP_OBJECTS 64U

typedef struct spread {
    pfi_spawning base;
    pf_world *world;
    uint64_t id;
    pf_spawn_desc desc;
    pfi_arguments arguments;
    /* The version of further copies, and of the newest one. Only a merge makes them differ. */
    pf_blueprint *version, *copied;
    pfi_pool *pool; /* pinned */
    /* Each copy is made and prepared in turn, and then each is born. */
    size_t count, made, prepared, born;
    pf_object roots[];
} spread;

pf_blueprint **pfi_spread_version(pfi_spawning *spawning) {
    return &((spread *)spawning)->version;
}

/* A copy goes through its clone hooks as it lies in its slot, until it appears or is undone. */
pf_status pfi_spreads_check_migration(const pf_world *world, const pfi_schema *schema) {
    for (const pfi_spawning *each = world->spawnings; each; each = each->next)
        if ((world->hook_kinds & PFI_HOOK_CLONE) ||
            !pfi_arguments_fit(&((const spread *)each)->arguments, schema))
            return PFI_FAIL(
                PF_ERROR_BUSY,
                "a spawn in progress needs the old types: merge again once it is done");
    return PF_OK;
}

static void free_spread(spread *self) {
    pfi_arguments_free(&self->arguments);
    pf_blueprint_close(self->version);
    pf_blueprint_close(self->copied);
    pfi_release(self->world->allocator, self);
}

static pf_status begin(pf_world *world, pf_prefab *prefab, size_t count, const pf_spawn_desc *desc,
                       pf_spawning *spawning) {
    pfi_pool *pool;
    PFI_TRY(pfi_find_pool(world, prefab, &pool));
    PFI_TRY(pfi_spawn_check(world, desc));
    uint64_t objects = desc->shallow ? 1 : pool->layout->node_count;
    if (count > UINT32_MAX || count > SIZE_MAX / 2 / sizeof(pf_transform) ||
        count * objects > world->max_objects - world->count)
        return pfi_fail_too_many(world, pool, count);
    if (pfi_is_hidden(world, pfi_index(desc->parent)))
        return PFI_FAIL(PF_ERROR_BUSY, "the parent: it is being spawned itself");
    size_t transforms_size = desc->transforms ? count * sizeof(pf_transform) : 0;
    spread *self =
        pfi_allocate(world->allocator, sizeof *self + count * sizeof(pf_object) + transforms_size);
    if (!self)
        return PF_ERROR_MEMORY;
    *self = (spread){.base.next = world->spawnings,
                     .world = world,
                     .id = ((uint64_t)world->mark << 32) + ++pfi_host_of(world)->spreads,
                     .desc = *desc,
                     .version = pfi_blueprint_retain(pool->blueprint),
                     .copied = pfi_blueprint_retain(pool->blueprint),
                     .pool = pool,
                     .count = count};
    if (transforms_size)
        self->desc.transforms = memcpy(self->roots + count, desc->transforms, transforms_size);
    if (desc->argument_count && pfi_arguments_take(&self->arguments, world, pool->blueprint, count,
                                                   true, &self->desc) != PF_OK) {
        free_spread(self);
        return pfi_failure();
    }
    pool->pins++;
    world->spawnings = &self->base;
    spawning->id = self->id;
    return PF_OK;
}

pf_spawning pf_spawn_begin(pf_world *world, pf_prefab *prefab, size_t count,
                           const pf_spawn_desc *desc) {
    pf_spawning spawning = {0};
    (void)begin(world, prefab, count, desc ? desc : &(pf_spawn_desc){0}, &spawning);
    return spawning;
}

static void end(spread *self) {
    pfi_spawning **link = &self->world->spawnings;
    while (*link != &self->base)
        link = &(*link)->next;
    *link = self->base.next;
    self->pool->pins--;
    free_spread(self);
}

static void undo(spread *self, pf_cause cause) {
    while (self->made)
        if (pfi_live_chunk(self->world, self->roots[--self->made]))
            pfi_destroy(self->world, pfi_index(self->roots[self->made]), cause);
    end(self);
}

void pfi_spreads_end(pf_world *world) {
    pfi_world_sync(world);
    world->frozen++;
    while (world->spawnings)
        undo((spread *)world->spawnings, PF_CAUSE_WORLD_END);
    world->frozen--;
}

/* A copy is below its parent only while its hooks run, so that they see where it will be. */
static pf_status attach(const spread *self, pf_object root) {
    uint32_t parent = pfi_index(self->desc.parent);
    if (!parent || !pfi_live_chunk(self->world, root))
        return PF_OK;
    PFI_TRY(pfi_link_reserve(self->world, pfi_index(root), parent, 0));
    pfi_place_hidden(self->world, pfi_index(root), parent);
    return PF_OK;
}

static void detach(const spread *self, pf_object root) {
    if (self->desc.parent.id && pfi_live_chunk(self->world, root) &&
        pfi_parent(self->world, pfi_index(root)))
        pfi_place_hidden(self->world, pfi_index(root), 0);
}

/* Plans the cloner, which other spawns use between the steps. */
static pf_status plan(spread *self) {
    if (self->made == self->prepared && self->copied != self->version) {
        pf_blueprint_close(self->copied);
        self->copied = pfi_blueprint_retain(self->version);
    }
    if (self->pool->blueprint != self->copied) {
        pfi_pool *pool = pfi_pool_of_blueprint(self->world, self->copied);
        if (!pool)
            return pfi_failure();
        self->pool->pins--;
        self->pool = pool;
        pool->pins++;
    }
    return pfi_cloner_plan_prefab(&pfi_host_of(self->world)->spawner.cloner, self->pool,
                                  self->desc.shallow);
}

static pf_status make(spread *self) {
    pf_object root;
    PFI_TRY(pfi_spawn_unborn(&pfi_host_of(self->world)->spawner, &self->desc, &root));
    pfi_set_hidden(self->world, pfi_index(root), true);
    self->base.birth = (pfi_birth){.root = self->roots[self->made++] = root};
    return PF_OK;
}

/* The clone hooks of one object of the newest copy; and after the last, its values. */
static pf_status prepare(spread *self, pfi_cloner *cloner, pf_object root) {
    const pfi_chunk *chunk = pfi_live_chunk(self->world, root);
    pfi_piece *piece = cloner->pieces.items;
    if (chunk && (piece->pool->hooks & PFI_HOOK_CLONE)) {
        piece->copy = root;
        piece->to = pfi_slot_data(chunk, pfi_slot_of(chunk, pfi_index(root)));
        PFI_TRY(pfi_clone_next_node(cloner, piece, &self->base.birth));
        if (self->base.birth.cloned < chunk->node_count)
            return PF_OK;
    }
    if (chunk)
        PFI_TRY(pfi_spawn_set_values(self->world, &self->desc, root, self->prepared));
    self->prepared++;
    return PF_OK;
}

static pf_status copy_some(spread *self) {
    pfi_cloner *cloner = &pfi_host_of(self->world)->spawner.cloner;
    PFI_TRY(plan(self));
    bool calls_back = self->desc.prepare || (cloner->pieces.items->pool->hooks & PFI_HOOK_CLONE);
    size_t objects = 0;
    do {
        if (self->made == self->prepared)
            PFI_TRY(make(self));
        pf_object root = self->roots[self->prepared];
        if (calls_back)
            PFI_TRY(attach(self, root));
        pf_status status = prepare(self, cloner, root);
        detach(self, root);
        PFI_TRY(status);
        objects += self->pool->layout->node_count;
    } while (!calls_back && objects < STEP_OBJECTS && self->prepared < self->count);
    return PF_OK;
}

static pf_status create_some(spread *self) {
    pf_world *world = self->world;
    pfi_birth *birth = &self->base.birth;
    bool calls_back = false;
    for (size_t i = 0; !calls_back && i < STEP_OBJECTS && self->born < self->count; i++) {
        pf_object root = self->roots[self->born];
        const pfi_chunk *chunk = pfi_live_chunk(world, root);
        if (birth->root.id != root.id)
            *birth = (pfi_birth){.root = root};
        /* It takes on its parent's activity before it is born, so that no hook hears a change. */
        calls_back = chunk && (pfi_hooks_below(world, chunk, pfi_index(root)) &
                               (PFI_HOOK_CREATE | PFI_HOOK_ACTIVE));
        world->cause = PF_CAUSE_SPAWN;
        pf_status status = calls_back ? attach(self, root) : PF_OK;
        if (status == PF_OK)
            self->born += pfi_birth_advance(world, birth);
        world->cause = PF_CAUSE_EDIT;
        detach(self, root);
        PFI_TRY(status);
    }
    return PF_OK;
}

static pf_status appear(spread *self) {
    pf_world *world = self->world;
    uint32_t parent = pfi_index(self->desc.parent);
    bool alone = world->spawnings == &self->base && !self->base.next;
    for (size_t i = 0; parent && i < self->count; i++)
        if (pfi_live_chunk(world, self->roots[i]))
            PFI_TRY(pfi_link_reserve(world, pfi_index(self->roots[i]), parent, 0));
    if (alone)
        pfi_reveal_all(world);
    for (size_t i = 0; !alone && i < self->count; i++)
        if (pfi_live_chunk(world, self->roots[i]))
            pfi_set_hidden(world, pfi_index(self->roots[i]), false);
    for (size_t i = 0; parent && i < self->count; i++)
        if (pfi_live_chunk(world, self->roots[i]))
            pfi_place_hidden(world, pfi_index(self->roots[i]), parent);
    return PF_OK;
}

static pf_status step(spread *self) {
    if (self->prepared < self->count) {
        self->world->frozen++;
        pf_status status = copy_some(self);
        self->world->frozen--;
        return status;
    }
    return create_some(self);
}

/* A hook, or the game between two advances, may have destroyed the parent. */
static pf_status check_parent(const spread *self) {
    pf_object parent = self->desc.parent;
    PFI_TRY(pfi_spawn_check(self->world, &self->desc));
    for (size_t i = 0; pfi_is_hidden(self->world, pfi_index(parent)) && i < self->made; i++)
        if (pfi_live_chunk(self->world, self->roots[i]) &&
            pfi_is_inside(self->world, pfi_index(parent), pfi_index(self->roots[i])))
            return PFI_FAIL(PF_ERROR_CYCLE, "the parent has been attached below a copy");
    return PF_OK;
}

static pf_status find(pf_world *world, pf_spawning spawning, spread **self) {
    PFI_TRY(pfi_world_check_idle(world));
    for (pfi_spawning *each = world->spawnings; each; each = each->next) {
        *self = (spread *)each;
        if ((*self)->id == spawning.id)
            return PF_OK;
    }
    return PFI_FAIL(PF_ERROR_STALE, "the spawn has ended, or is not this world's");
}

pf_status pf_spawn_advance(pf_world *world, pf_spawning spawning, double seconds, pf_object *roots,
                           bool *done) {
    spread *self = NULL;
    if (!done)
        return PFI_FAIL_NULL("done");
    *done = false;
    PFI_TRY(find(world, spawning, &self));
    if (!(seconds >= 0))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a budget's seconds must not be negative");
    pfi_world_sync(world);
    double deadline = pfi_clock_seconds() + seconds;
    pf_status status = check_parent(self);
    for (bool goes_on = true; status == PF_OK && goes_on;) {
        status = step(self);
        if (status == PF_OK)
            status = check_parent(self);
        goes_on = self->born < self->count && pfi_clock_seconds() < deadline;
    }
    if (status == PF_OK && self->born < self->count)
        return PF_OK;
    if (status == PF_OK)
        status = appear(self);
    if (status != PF_OK) {
        pfi_saved_error error;
        pfi_error_save(&error);
        undo(self, PF_CAUSE_CANCEL);
        pfi_error_restore(&error);
        return status;
    }
    if (roots)
        memcpy(roots, self->roots, self->count * sizeof *roots);
    end(self);
    *done = true;
    return PF_OK;
}

pf_status pf_spawn_cancel(pf_world *world, pf_spawning spawning) {
    spread *self = NULL;
    PFI_TRY(find(world, spawning, &self));
    undo(self, PF_CAUSE_CANCEL);
    return PF_OK;
}
