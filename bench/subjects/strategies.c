/* The library as a subject: every case of spawning, through the public API, under each strategy.
 */
#include "bench/subjects/subjects.h"

#include "bench/subjects/worlds.h"

#include <stdlib.h>

#define MOST_OBJECTS_TO_DIGEST 20000

typedef struct scene {
    const bench_workload *workload;
    pf_store *own_store; /* for first use */
    pf_world *world;
    pf_prefab *prefab;
    pf_type turret;
    pf_spawn_desc options;
    const pf_spawn_desc *desc; /* null where the defaults will do, as a caller would write it */
    size_t count;
    pf_object *roots;
    pf_object source;
    pf_transform *transforms;
    struct look *looks;
    pf_argument arguments[2];
    pf_object *others; /* all of a churned world; what to get; the leaf of each to destroy */
    size_t other_count;
    uint32_t *order;
    uint64_t random;
} scene;

/* What a case does once at the start, before each sample, as the sample, and after it. */
typedef struct script {
    bool (*open)(scene *), (*before)(scene *), (*run)(scene *), (*after)(scene *);
} script;

static bool spawn_batch(scene *self) {
    return pf_instantiate_many(self->world, self->prefab, self->count, self->roots, self->desc) ==
           PF_OK;
}

static bool spawn_each(scene *self) {
    const scene local = *self;
    for (size_t i = 0; i < local.count; i++)
        if (pf_instantiate_many(local.world, local.prefab, 1, &local.roots[i], local.desc) !=
            PF_OK)
            return false;
    return true;
}

static bool spawn_by_name(scene *self) {
    const scene local = *self;
    const char *name = local.workload->name;
    for (size_t i = 0; i < local.count; i++)
        if (!(local.roots[i] = pf_instantiate(local.world, name, local.desc)).id)
            return false;
    return true;
}

static bool destroy_roots(scene *self) {
    const scene local = *self;
    for (size_t i = 0; i < local.count; i++)
        if (pf_destroy(local.world, local.roots[i]) != PF_OK)
            return false;
    return true;
}

static bool destroy_batch(scene *self) {
    return pf_destroy_many(self->world, self->roots, self->count) == PF_OK;
}

static bool make_transforms(scene *self) {
    self->transforms = bench_allocate(self->count, sizeof *self->transforms);
    for (size_t i = 0; self->transforms && i < self->count; i++) {
        self->transforms[i] = pf_transform_identity();
        self->transforms[i].position.x = (float)i;
    }
    self->options.transforms = self->transforms;
    self->desc = &self->options;
    return self->transforms != NULL;
}

typedef struct look {
    pf_vec4 tint;
    int32_t layer;
} look;

/* One layer in eight is the prefab's own, which costs more. */
static bool make_arguments(scene *self) {
    look *looks = self->looks = bench_allocate(self->count, sizeof *looks);
    if (!looks)
        return false;
    for (size_t i = 0; i < self->count; i++)
        looks[i] = (look){{(float)i, 0, 0, 1}, (int32_t)(i % 8)};
    self->arguments[0] =
        (pf_argument){"layer", pf_data(PF_I32, &looks->layer), sizeof *looks, NULL};
    self->arguments[1] =
        (pf_argument){"tint", pf_data(PF_VEC4, &looks->tint), sizeof *looks, NULL};
    self->options.arguments = self->arguments;
    self->options.argument_count = 2;
    self->desc = &self->options;
    return true;
}

static bool make_parent(scene *self) {
    self->options.parent = pf_create(self->world, "Parent", (pf_object){0});
    self->desc = &self->options;
    return self->options.parent.id != 0;
}

static bool make_source(scene *self) {
    return pf_instantiate_many(self->world, self->prefab, 1, &self->source, NULL) == PF_OK;
}

static bool clone_batch(scene *self) {
    return pf_clone_many(self->world, self->source, self->count, self->roots, self->desc) == PF_OK;
}

static bool clone_each(scene *self) {
    const scene local = *self;
    for (size_t i = 0; i < local.count; i++)
        if (!(local.roots[i] = pf_clone(local.world, local.source, local.desc)).id)
            return false;
    return true;
}

static bool make_others(scene *self, size_t count) {
    self->other_count = count;
    self->others = bench_allocate(count, sizeof *self->others);
    self->order = bench_allocate(count, sizeof *self->order);
    for (size_t i = 0; self->order && i < count; i++)
        self->order[i] = (uint32_t)i;
    return self->others && self->order;
}

static bool fill_twice(scene *self) {
    return make_others(self, 2 * self->count) &&
           pf_instantiate_many(self->world, self->prefab, self->other_count, self->others, NULL) ==
               PF_OK;
}

static bool destroy_random_half(scene *self) {
    bench_shuffle(self->order, self->other_count, &self->random);
    for (size_t i = 0; i < self->count; i++)
        self->roots[i] = self->others[self->order[i]];
    return destroy_roots(self);
}

static bool keep_respawned(scene *self) {
    for (size_t i = 0; i < self->count; i++)
        self->others[self->order[i]] = self->roots[i];
    return true;
}

static bool drop_world(scene *self) {
    pf_world_destroy(self->world);
    pf_store_destroy(self->own_store);
    self->world = NULL;
    self->own_store = NULL;
    return true;
}

/* The roots are then the few that survive. */
static bool prepare_thinning(scene *self) {
    if (!make_others(self, self->count))
        return false;
    /* Written now, so that their pages do not count as the world's. */
    for (size_t i = 0; i < self->count; i++)
        self->others[i].id = i;
    self->count = (self->count + 99) / 100;
    return drop_world(self);
}

static bool thin_out(scene *self) {
    self->world = pf_world_create(self->workload->store, NULL);
    bool done = self->world && pf_instantiate_many(self->world, self->prefab, self->other_count,
                                                   self->others, NULL) == PF_OK;
    bench_shuffle(self->order, self->other_count, &self->random);
    for (size_t i = 0; i < self->count; i++)
        self->roots[i] = self->others[self->order[i]];
    for (size_t i = self->count; done && i < self->other_count; i++)
        done = pf_destroy(self->world, self->others[self->order[i]]) == PF_OK;
    return done;
}

static bool trim(scene *self) {
    return pf_world_trim(self->world) == PF_OK;
}

static bool load_store(scene *self) {
    self->own_store = bench_load_store(self->workload->path, (pf_log){0});
    return self->own_store != NULL;
}

static bool use_first(scene *self) {
    self->world = pf_world_create(self->own_store, NULL);
    self->prefab = pf_store_find_prefab(self->own_store, self->workload->name);
    return self->world && self->prefab && spawn_batch(self);
}

static bool edit(const scene *self, pf_object root, pf_object child) {
    return pf_add(self->world, root, self->turret) && pf_destroy(self->world, child) == PF_OK;
}

static bool spawn_edited(scene *self) {
    for (pf_object *root = self->roots; root < self->roots + self->count; root++)
        if (pf_instantiate_many(self->world, self->prefab, 1, root, self->desc) != PF_OK ||
            !edit(self, *root, pf_first_child(self->world, *root)))
            return false;
    return true;
}

static bool make_edited_source(scene *self) {
    if (self->workload->kind == BENCH_CUSTOM)
        return make_source(self) && bench_grow_containers(self->world, self->source);
    return make_source(self) &&
           edit(self, self->source, pf_first_child(self->world, self->source));
}

static bool make_one_other_each(scene *self) {
    return make_others(self, self->count);
}

/* The leaf is the one that first children lead to. */
static bool spawn_and_find_leaf(scene *self) {
    if (!spawn_batch(self))
        return false;
    for (size_t i = 0; i < self->count; i++)
        for (pf_object at = self->roots[i]; at.id; at = pf_first_child(self->world, at))
            self->others[i] = at;
    return true;
}

static bool edit_each(scene *self) {
    for (size_t i = 0; i < self->count; i++)
        if (!edit(self, self->roots[i], self->others[i]))
            return false;
    return true;
}

static bool make_by_hand(scene *self) {
    pf_world *world = self->world;
    for (size_t i = 0; i < self->count; i++) {
        pf_object object = self->roots[i] = pf_create(world, NULL, (pf_object){0});
        pf_transform *transform = pf_add(world, object, PF_TRANSFORM);
        pf_motion *motion = pf_add(world, object, PF_MOTION);
        pf_sprite *sprite = pf_add(world, object, PF_SPRITE);
        if (!transform || !motion || !sprite ||
            pf_string_set(world, &sprite->texture, "bullet.png") != PF_OK)
            return false;
        transform->position = (pf_vec3){0, 2, 3};
        motion->velocity.x = 1;
        motion->drag = 0.4F;
        sprite->layer = 1;
    }
    return true;
}

static bool list_in_random_order(scene *self) {
    if (!make_others(self, pf_world_count(self->world)))
        return false;
    bench_shuffle(self->order, self->other_count, &self->random);
    const uint32_t *place = self->order;
    for (const pf_object *root = self->roots; root < self->roots + self->count; root++)
        for (pf_object at = *root; at.id; at = pf_next_in_tree(self->world, *root, at))
            self->others[*place++] = at;
    return true;
}

static bool list_spawned(scene *self) {
    return spawn_batch(self) && list_in_random_order(self);
}

static bool list_edited(scene *self) {
    return spawn_edited(self) && list_in_random_order(self);
}

static bool list_made_by_hand(scene *self) {
    return make_by_hand(self) && list_in_random_order(self);
}

static bool get_each(scene *self) {
    const scene local = *self;
    size_t positive = 0;
    for (size_t i = 0; i < local.other_count; i++) {
        const pf_transform *transform = pf_get(local.world, local.others[i], PF_TRANSFORM);
        if (!transform)
            return pf_fail(PF_ERROR_NOT_FOUND, "an object has lost its Transform") == PF_OK;
        positive += transform->position.y > 0;
    }
    bench_keep((float)positive);
    return true;
}

static bool sweep(scene *self) {
    pf_query query;
    size_t rows = 0;
    pf_query_begin(&query, self->world, &(pf_query_desc){.types = {PF_TRANSFORM, PF_MOTION}});
    for (; pf_query_next(&query); rows += query.count) {
        for (size_t row = 0; row < query.count; row++) {
            pf_vec3 *position = &PF_ROW(&query, pf_transform, 0, row)->position;
            const pf_vec3 *velocity = &PF_ROW(&query, pf_motion, 1, row)->velocity;
            position->x += velocity->x * 0.01F;
            position->y += velocity->y * 0.01F;
            position->z += velocity->z * 0.01F;
        }
    }
    pf_query_end(&query);
    return rows == self->count || pf_fail(PF_ERROR_NOT_FOUND, "a sweep missed objects") == PF_OK;
}

static const script scripts[BENCH_CASE_COUNT] = {
    [BENCH_BATCH] = {NULL, NULL, spawn_batch, destroy_roots},
    [BENCH_TRANSFORMS] = {make_transforms, NULL, spawn_batch, destroy_roots},
    [BENCH_PARAMETERS] = {make_arguments, NULL, spawn_batch, destroy_roots},
    [BENCH_PARENT] = {make_parent, NULL, spawn_batch, destroy_roots},
    [BENCH_CALLS] = {NULL, NULL, spawn_each, destroy_roots},
    [BENCH_BY_NAME] = {NULL, NULL, spawn_by_name, destroy_roots},
    [BENCH_CLONE] = {make_source, NULL, clone_batch, destroy_roots},
    [BENCH_CLONE_CALLS] = {make_source, NULL, clone_each, destroy_roots},
    [BENCH_CHURNED] = {fill_twice, destroy_random_half, spawn_batch, keep_respawned},
    [BENCH_FIRST_USE] = {drop_world, load_store, use_first, drop_world},
    [BENCH_DESTROY] = {NULL, spawn_batch, destroy_roots, NULL},
    [BENCH_DESTROY_MANY] = {NULL, spawn_batch, destroy_batch, NULL},
    [BENCH_TRIM] = {prepare_thinning, thin_out, trim, drop_world},
    [BENCH_GET] = {list_spawned, NULL, get_each, NULL},
    [BENCH_SWEEP] = {spawn_batch, NULL, sweep, NULL},
    [BENCH_EDITED] = {NULL, NULL, spawn_edited, destroy_roots},
    [BENCH_CLONE_EDITED] = {make_edited_source, NULL, clone_each, destroy_roots},
    [BENCH_GET_EDITED] = {list_edited, NULL, get_each, NULL},
    [BENCH_SWEEP_EDITED] = {spawn_edited, NULL, sweep, NULL},
    [BENCH_FIRST_EDIT] = {make_one_other_each, spawn_and_find_leaf, edit_each, destroy_roots},
    [BENCH_BY_HAND] = {NULL, NULL, make_by_hand, destroy_roots},
    [BENCH_GET_BY_HAND] = {list_made_by_hand, NULL, get_each, NULL},
    [BENCH_SWEEP_BY_HAND] = {make_by_hand, NULL, sweep, NULL},
};

static bool perform(bool (*step)(scene *), const bench_trial *trial) {
    return !step || step(trial->state);
}

static bool supports_all(const bench_workload *workload, bench_case which) {
    /* A level of one object has no leaf but its root. */
    return scripts[which].run && (which != BENCH_FIRST_EDIT || workload->objects_each > 1);
}

static bool supports_copying(const bench_workload *workload, bench_case which) {
    return supports_all(workload, which) && bench_cases[which].copies;
}

static bool open_scene(bench_trial *trial) {
    scene *self = trial->state = bench_allocate(1, sizeof *self);
    if (!self)
        return false;
    const bench_workload *workload = self->workload = trial->workload;
    self->count = workload->instances;
    self->options.strategy = trial->subject->strategy;
    self->desc = self->options.strategy == PF_CLONE_COMPILED ? NULL : &self->options;
    self->turret =
        workload->kind == BENCH_USER ? 0 : pf_store_find_type(workload->store, "Turret");
    self->prefab = pf_store_find_prefab(workload->store, workload->name);
    self->world = pf_world_create(workload->store, NULL);
    self->roots = bench_allocate(self->count, sizeof *self->roots);
    if (!self->world || !self->roots || !perform(scripts[trial->which].open, trial))
        return false;
    if (scripts[trial->which].run == get_each)
        trial->objects = self->other_count;
    else if (scripts[trial->which].run == sweep || trial->which == BENCH_FIRST_EDIT)
        trial->objects = self->count;
    else if (trial->which == BENCH_CLONE_EDITED)
        trial->objects = self->count * pf_world_count(self->world);
    return true;
}

static bool before(bench_trial *trial) {
    return perform(scripts[trial->which].before, trial);
}

static bool run(bench_trial *trial) {
    return scripts[trial->which].run(trial->state);
}

static void after(bench_trial *trial) {
    (void)perform(scripts[trial->which].after, trial);
}

/* The digest is of the world's size and of the trees that the run made, as JSON. */
static bool check(bench_trial *trial) {
    const scene *self = trial->state;
    trial->digest = pf_world_count(self->world) + 1;
    trial->used_bytes = pf_world_measure(self->world).used_bytes;
    if (trial->which == BENCH_DESTROY || trial->which == BENCH_DESTROY_MANY)
        return trial->digest == 1 ||
               pf_fail(PF_ERROR_EXISTS, "objects outlived their roots") == PF_OK;
    size_t most = MOST_OBJECTS_TO_DIGEST / self->workload->objects_each + 1;
    size_t count = self->count < most ? self->count : most;
    return pf_write_json(self->world, self->roots + (self->count - count), count,
                         (pf_sink){bench_add_to_digest, &trial->digest}) == PF_OK;
}

static void close_scene(bench_trial *trial) {
    scene *self = trial->state;
    if (!self)
        return;
    drop_world(self);
    free(self->roots);
    free(self->transforms);
    free(self->looks);
    free(self->others);
    free(self->order);
    free(self);
}

#define STRATEGY(name, strategy, supports)                                                        \
    [strategy] = {name, strategy, supports, open_scene, before, run, check, after, close_scene}

const bench_subject bench_strategies[BENCH_STRATEGY_COUNT] = {
    STRATEGY("compiled", PF_CLONE_COMPILED, supports_all),
    STRATEGY("handwritten", PF_CLONE_HANDWRITTEN, supports_copying),
    STRATEGY("reflected", PF_CLONE_REFLECTED, supports_copying),
    STRATEGY("serialized", PF_CLONE_SERIALIZED, supports_copying),
};
