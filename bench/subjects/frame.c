/* The library as a subject of the frame suite, through the public API. */
#include "bench/subjects/subjects.h"

#include "bench/subjects/worlds.h"

#include <stdlib.h>
#include <string.h>

#define NONE ((pf_object){0})

/* The workloads' own types, as `prefab header` would declare them. */
typedef struct turret {
    pf_object target;
    float range, cooldown;
} turret;

typedef struct player {
    int32_t score;
} player;

typedef struct burning {
    float seconds;
} burning;

typedef struct scene {
    bench_game game;
    pf_world *world;
    pf_prefab *bullet;
    pf_type turret, player, burning;
    pf_object *levels, *ships, *bullets, *hero; /* in one array, in this order */
    pf_object *spare;                           /* room for twice the bullets */
    size_t turn;                                /* of the cases that differ from run to run */
    /* What a run has seen. */
    size_t visited;
    uint64_t sum;
} scene;

static bool fail(const char *message) {
    return pf_fail(PF_ERROR_CALLBACK, message) == PF_OK;
}

static bool spawn_ships(scene *self) {
    for (size_t i = 0; i < self->game.ships; i++) {
        char name[32];
        snprintf(name, sizeof name, "kind%zu", i % self->game.kinds);
        if (!(self->ships[i] = pf_instantiate(self->world, name, NULL)).id)
            return false;
    }
    return true;
}

/* The survivors are listed in the order of their making. */
static bool spawn_bullets(scene *self) {
    size_t count = 2 * self->game.bullets;
    uint32_t *order = bench_random_order(count);
    bool done =
        order && pf_instantiate_many(self->world, self->bullet, count, self->spare, NULL) == PF_OK;
    for (size_t i = 0; done && i < self->game.bullets; i++) {
        done = pf_destroy(self->world, self->spare[order[i]]) == PF_OK;
        self->spare[order[i]] = NONE;
    }
    for (size_t i = 0, kept = 0; done && i < count; i++)
        if (self->spare[i].id)
            self->bullets[kept++] = self->spare[i];
    free(order);
    return done;
}

static bool build(scene *self, pf_prefab *level) {
    pf_world *world = self->world;
    if (pf_instantiate_many(world, level, self->game.levels, self->levels, NULL) != PF_OK ||
        !spawn_ships(self) || !spawn_bullets(self))
        return false;
    for (size_t i = 0; i < self->game.ships + self->game.bullets; i++)
        *(pf_transform *)pf_get(world, self->ships[i], PF_TRANSFORM) = bench_game_placement(i);
    *self->hero = pf_create(world, NULL, NONE);
    return pf_add(world, *self->hero, PF_TRANSFORM) && pf_add(world, *self->hero, self->player);
}

static bool score(scene *self) {
    pf_query query;
    pf_query_begin(&query, self->world, &(pf_query_desc){.types = PF_TYPES(self->player)});
    for (; pf_query_next(&query); self->visited += query.count)
        for (size_t row = 0; row < query.count; row++)
            PF_ROW(&query, player, 0, row)->score++;
    return true;
}

static bool score_repeatedly(scene *self) {
    for (int i = 0; i < BENCH_PLAYER_REPEATS; i++)
        score(self);
    return true;
}

static bool cool_turrets(scene *self) {
    pf_query query;
    size_t visited = 0;
    pf_query_begin(&query, self->world,
                   &(pf_query_desc){.types = PF_TYPES(PF_TRANSFORM, self->turret)});
    for (; pf_query_next(&query); visited += query.count)
        for (size_t row = 0; row < query.count; row++)
            PF_ROW(&query, turret, 1, row)->cooldown +=
                PF_ROW(&query, pf_transform, 0, row)->position.x;
    self->visited += visited;
    return true;
}

static bool move_movers(scene *self) {
    pf_query query;
    size_t visited = 0;
    pf_query_begin(&query, self->world,
                   &(pf_query_desc){.types = PF_TYPES(PF_TRANSFORM, PF_MOTION)});
    for (; pf_query_next(&query); visited += query.count) {
        for (size_t row = 0; row < query.count; row++) {
            pf_vec3 *position = &PF_ROW(&query, pf_transform, 0, row)->position;
            const pf_vec3 *velocity = &PF_ROW(&query, pf_motion, 1, row)->velocity;
            position->x += velocity->x * BENCH_FRAME_SECONDS;
            position->y += velocity->y * BENCH_FRAME_SECONDS;
            position->z += velocity->z * BENCH_FRAME_SECONDS;
        }
    }
    self->visited += visited;
    return true;
}

static bool read_sprites(scene *self) {
    pf_query query;
    size_t visited = 0;
    uint32_t sum = 0;
    pf_query_begin(&query, self->world,
                   &(pf_query_desc){.types = PF_TYPES(PF_TRANSFORM, PF_SPRITE)});
    for (; pf_query_next(&query); visited += query.count)
        for (size_t row = 0; row < query.count; row++)
            sum += (uint32_t)((int32_t)PF_ROW(&query, pf_transform, 0, row)->position.x +
                              PF_ROW(&query, pf_sprite, 1, row)->layer);
    self->visited += visited;
    self->sum += sum;
    return true;
}

static bool move_everything(scene *self) {
    pf_query query;
    pf_query_begin(&query, self->world, &(pf_query_desc){.types = PF_TYPES(PF_TRANSFORM)});
    while (pf_query_next(&query))
        for (size_t row = 0; row < query.count; row++)
            PF_ROW(&query, pf_transform, 0, row)->position.x += 1;
    return true;
}

static bool propagate(scene *self) {
    return pf_world_propagate(self->world) == PF_OK;
}

static bool draw(scene *self) {
    pf_query query;
    size_t visited = 0;
    uint32_t sum = 0;
    pf_query_begin(&query, self->world,
                   &(pf_query_desc){.types = PF_TYPES(PF_SPRITE, PF_GLOBAL_MATRIX)});
    for (; pf_query_next(&query); visited += query.count)
        for (size_t row = 0; row < query.count; row++)
            sum += (uint32_t)(PF_ROW(&query, pf_sprite, 0, row)->layer +
                              (int32_t)PF_ROW(&query, pf_matrix, 1, row)->m[14]);
    self->visited += visited;
    self->sum += sum;
    return true;
}

static bool walk(scene *self) {
    const pf_world *world = self->world;
    size_t visited = 0;
    for (size_t i = 0; i < self->game.levels; i++)
        for (pf_object root = self->levels[i], at = root; at.id;
             at = pf_next_in_tree(world, root, at))
            visited++;
    self->visited += visited;
    return true;
}

static bool tag(scene *self) {
    const scene local = *self;
    size_t visited = 0;
    for (size_t i = 0; i < local.game.bullets; i++, visited++) {
        burning *added = pf_add(local.world, local.bullets[i], local.burning);
        if (!added)
            return false;
        added->seconds = 1;
    }
    for (size_t i = 0; i < local.game.bullets; i++, visited++)
        if (pf_remove(local.world, local.bullets[i], local.burning) != PF_OK)
            return false;
    self->visited += visited;
    return true;
}

/* Each time, every bullet goes to the ship after its last. */
static bool reparent(scene *self) {
    const scene local = *self;
    size_t ship = self->turn++ % local.game.ships, visited = 0;
    for (size_t i = 0; i < local.game.bullets; i++, visited++) {
        if (pf_attach(local.world, local.bullets[i], local.ships[ship], PF_ATTACH_KEEP_LOCAL) !=
            PF_OK)
            return false;
        ship = ship + 1 == local.game.ships ? 0 : ship + 1;
    }
    self->visited += visited;
    return true;
}

static void hear(const pf_hook_event *event) {
    scene *self = event->user;
    self->visited++;
    self->sum += (uint32_t)((const pf_sprite *)event->component)->layer;
}

static bool set_hooks(scene *self) {
    return pf_world_set_hooks(self->world, PF_SPRITE,
                              &(pf_hooks){.create = hear, .destroy = hear}) == PF_OK;
}

/* The inspector's user may have destroyed one. In a trial, the check counts what is left. */
static bool destroy_each(pf_world *world, const pf_object *objects, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (pf_destroy(world, objects[i]) != PF_OK && pf_alive(world, objects[i]))
            return false;
    return true;
}

static bool spawn_and_destroy(scene *self) {
    size_t count = self->game.bullets;
    return pf_instantiate_many(self->world, self->bullet, count, self->spare, NULL) == PF_OK &&
           destroy_each(self->world, self->spare, count);
}

static pf_object *oldest_volley(const scene *self) {
    size_t count = self->game.volley;
    return self->bullets + self->turn % (self->game.bullets / count) * count;
}

static bool simulate(scene *self) {
    size_t count = self->game.volley;
    pf_object *oldest = oldest_volley(self);
    self->turn++;
    return destroy_each(self->world, oldest, count) &&
           pf_instantiate_many(self->world, self->bullet, count, oldest, NULL) == PF_OK &&
           move_movers(self) && cool_turrets(self) && score(self);
}

static bool play_frame(scene *self) {
    return simulate(self) && propagate(self) && draw(self);
}

/* What a case does once at the start, before each sample, and as the sample. */
static const struct {
    bool (*open)(scene *), (*before)(scene *), (*run)(scene *);
} scripts[BENCH_CASE_COUNT] = {
    [BENCH_PLAYER] = {NULL, NULL, score_repeatedly},
    [BENCH_TURRETS] = {NULL, NULL, cool_turrets},
    [BENCH_TURRETS_SCATTERED] = {NULL, NULL, cool_turrets},
    [BENCH_MOVERS] = {NULL, NULL, move_movers},
    [BENCH_SPRITES] = {NULL, NULL, read_sprites},
    [BENCH_MATRICES] = {propagate, move_everything, propagate},
    [BENCH_MATRICES_MOVERS] = {propagate, move_movers, propagate},
    [BENCH_WALK] = {NULL, NULL, walk},
    [BENCH_TAG] = {NULL, NULL, tag},
    [BENCH_REPARENT] = {reparent, NULL, reparent},
    [BENCH_HOOKED] = {set_hooks, NULL, spawn_and_destroy},
    [BENCH_FRAME] = {propagate, NULL, play_frame},
};

static bool supports(const bench_workload *workload, bench_case which) {
    (void)workload;
    return scripts[which].run != NULL;
}

static bool open_scene(bench_trial *trial) {
    scene *self = trial->state = bench_allocate(1, sizeof *self);
    if (!self)
        return false;
    pf_store *store = trial->workload->store;
    const bench_game game = trial->workload->game;
    *self = (scene){
        .game = game,
        .world = pf_world_create(store, &(pf_world_desc){.user = self}),
        .bullet = pf_store_find_prefab(store, "bullet"),
        .turret = pf_store_find_type(store, "Turret"),
        .player = pf_store_find_type(store, "Player"),
        .burning = pf_store_find_type(store, "Burning"),
        .levels =
            bench_allocate(game.levels + game.ships + 3 * game.bullets + 1, sizeof(pf_object)),
    };
    if (!self->world || !self->levels)
        return false;
    self->ships = self->levels + game.levels;
    self->bullets = self->ships + game.ships;
    self->hero = self->bullets + game.bullets;
    self->spare = self->hero + 1;
    bench_game_size_up(trial);
    const char *level = trial->which == BENCH_TURRETS_SCATTERED ? "scattered" : "level";
    return build(self, pf_store_find_prefab(store, level)) &&
           (!scripts[trial->which].open || scripts[trial->which].open(self));
}

static bool before(bench_trial *trial) {
    scene *self = trial->state;
    bool done = !scripts[trial->which].before || scripts[trial->which].before(self);
    self->visited = 0;
    self->sum = 0;
    return done;
}

static bool run(bench_trial *trial) {
    return scripts[trial->which].run(trial->state);
}

static void read_object(const scene *self, pf_object object, bench_game_reading *reading) {
    const turret *gun = pf_get(self->world, object, self->turret);
    const player *hero = pf_get(self->world, object, self->player);
    reading->position = ((pf_transform *)pf_get(self->world, object, PF_TRANSFORM))->position;
    reading->children = (float)pf_child_count(self->world, object);
    reading->cooldown = gun ? gun->cooldown : 0;
    reading->score = hero ? (float)hero->score : 0;
    reading->burning = pf_get(self->world, object, self->burning) ? 1 : 0;
}

/* The readings take pf_global_matrix, so this holds the column to it. */
static bool check_matrices(const scene *self) {
    pf_query query;
    size_t right = 0;
    pf_query_begin(&query, self->world,
                   &(pf_query_desc){.types = PF_TYPES(PF_TRANSFORM, PF_GLOBAL_MATRIX)});
    while (pf_query_next(&query)) {
        for (size_t row = 0; row < query.count; row++) {
            float expected[16];
            bool same =
                pf_global_matrix(self->world, pf_query_object(&query, row), expected) == PF_OK;
            for (int i = 0; same && i < 16; i++)
                same = bench_is_near(expected[i], PF_ROW(&query, pf_matrix, 1, row)->m[i]);
            right += same;
        }
    }
    return right == pf_world_count(self->world) || fail("a propagated matrix is wrong or missing");
}

static bool check_parents(const scene *self) {
    for (size_t i = 0; i < self->game.bullets; i++)
        if (pf_parent(self->world, self->bullets[i]).id !=
            self->ships[(i + self->turn - 1) % self->game.ships].id)
            return fail("a bullet has not moved to its next ship");
    return true;
}

static bool check(bench_trial *trial) {
    const scene *self = trial->state;
    const pf_world *world = self->world;
    bool matrices = bench_game_has_matrices(trial->which);
    if ((matrices && !check_matrices(self)) ||
        (trial->which == BENCH_REPARENT && !check_parents(self)))
        return false;
    size_t left = pf_world_count(world);
    bench_game_reading *reading = bench_game_check(trial, left, self->visited, self->sum);
    if (!reading)
        return false;
    for (const pf_object *root = self->levels; root <= self->hero; root++) {
        if (pf_parent(world, *root).id)
            continue;
        for (pf_object at = *root; at.id; at = pf_next_in_tree(world, *root, at), reading++) {
            if (left-- == 0)
                return fail("the trees hold more objects than their world");
            read_object(self, at, reading);
            if (matrices && pf_global_matrix(world, at, reading->matrix) != PF_OK)
                return false;
        }
    }
    return left == 0 || fail("the trees hold fewer objects than their world");
}

static void close_scene(bench_trial *trial) {
    scene *self = trial->state;
    if (!self)
        return;
    pf_world_destroy(self->world);
    free(self->levels);
    free(self);
}

const bench_subject bench_frame = {.name = "compiled",
                                   .supports = supports,
                                   .open = open_scene,
                                   .before = before,
                                   .run = run,
                                   .check = check,
                                   .close = close_scene};

static pf_world *open_game(bench_trial *trial) {
    return open_scene(trial) && propagate(trial->state) ? ((scene *)trial->state)->world : NULL;
}

static bool advance_game(bench_trial *trial) {
    scene *self = trial->state;
    memcpy(self->spare, oldest_volley(self), self->game.volley * sizeof *self->spare);
    return simulate(self) && before(trial);
}

static void rewind_game(bench_trial *trial) {
    scene *self = trial->state;
    self->turn--;
    memcpy(oldest_volley(self), self->spare, self->game.volley * sizeof *self->spare);
}

const bench_world bench_game_world = {open_game, advance_game, rewind_game, check, close_scene};
