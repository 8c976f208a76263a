/* The rules: steering, spinning, firing and hitting. Every number that matters is in a prefab. */
#include "game.h"

#include <math.h>
#include <string.h>

bool register_components(game_state *game) {
    pf_store *store = game->store;
    const pf_enum_value_desc sorts[] = {
        {"kinetic", 0, NULL, NULL}, {"heat", 1, NULL, NULL}, {"ion", 2, NULL, NULL}};
    if (!pf_store_register_enum(store, &(pf_enum_desc){"Damage", sorts, 3, NULL, NULL}) ||
        !PF_REGISTER(store, Range, PF_FIELD(Range, min, "f32"), PF_FIELD(Range, max, "f32")))
        return false;
    game->gun =
        PF_REGISTER(store, Gun, PF_FIELD(Gun, range, "Range"), PF_FIELD(Gun, rounds, "u16"),
                    PF_FIELD(Gun, automatic, "bool"), PF_FIELD(Gun, shot, "prefab"),
                    PF_FIELD(Gun, muzzle, "ref"), PF_FIELD(Gun, reload_seconds, "f32"),
                    PF_FIELD_WITH(Gun, heat, "f32", PF_FIELD_TRANSIENT));
    game->spread = PF_REGISTER(store, Spread, PF_FIELD(Spread, shots, "u16"),
                               PF_FIELD(Spread, degrees, "f32"));
    game->spin = PF_REGISTER(store, Spin, PF_FIELD(Spin, degrees_per_second, "f32"));
    game->projectile =
        PF_REGISTER(store, Projectile, PF_FIELD(Projectile, damage, "i16"),
                    PF_FIELD(Projectile, sort, "Damage"), PF_FIELD(Projectile, lifetime, "f32"),
                    PF_FIELD_WITH(Projectile, owner, "ref", PF_FIELD_KEEP));
    game->hull = PF_REGISTER(
        store, Hull, PF_FIELD(Hull, health, "i32"), PF_FIELD(Hull, armor, "array<u8, 4>"),
        PF_FIELD(Hull, resist, "map<Damage, f32>"), PF_FIELD(Hull, wreck, "prefab"),
        PF_FIELD_WITH(Hull, last_hit_by, "ref", PF_FIELD_TRANSIENT));
    game->blast = PF_REGISTER(store, Blast, PF_FIELD(Blast, debris, "prefab"),
                              PF_FIELD(Blast, pieces, "u16"));
    game->explosive = PF_REGISTER(store, Explosive, PF_FIELD(Explosive, blast, "shared<Blast>"));
    return game->gun && game->spread && game->spin && game->projectile && game->hull &&
           game->blast && game->explosive;
}

void start_level(game_state *game) {
    /* Everything, bullets too, is below the level. */
    if (game->level.id)
        pf_unload(game->world, game->level);
    game->level = pf_instantiate(game->world, "levels/siege", NULL);
    if (game->level.id)
        game->player = pf_find(game->world, game->level, "$player");
    if (!game->level.id || !game->player.id)
        show_problem(game, pf_last_error());
}

/* The game knows the drone's parameters, and nothing of what is inside it. */
void call_reinforcements(game_state *game) {
    /* The level's own drones count too. */
    pf_prefab *drone = pf_store_find_prefab(game->store, "ships/drone");
    if (pf_world_instances(game->world, drone, NULL, 0, NULL) > 2)
        return;
    const pf_transform places[] = {{.position = {-12, 14, 0}}, {.position = {12, 14, 0}}};
    const pf_vec4 tints[] = {{0.4f, 1, 0.4f, 1}, {0.4f, 0.6f, 1, 1}};
    const pf_argument arguments[] = {
        {.name = "tint", .value = pf_data(PF_VEC4, tints), .stride = sizeof *tints},
        {.name = "shots", .value = pf_int(12)}};
    pf_spawn_desc desc = {
        .parent = game->level, .transforms = places, .arguments = arguments, .argument_count = 2};
    if (pf_spawn(game->world, "ships/drone", 2, NULL, &desc) != PF_OK)
        show_problem(game, pf_last_error());
}

/* Writes where the player is into the level's file, and none of the other differences. */
void keep_start(game_state *game) {
    pf_differences *list = pf_differences_of(game->world, game->level);
    pf_status status = list ? PF_OK : pf_last_error()->status;
    for (size_t i = 0; list && i < list->count; i++)
        if (list->items[i].object.id == game->player.id &&
            strcmp(list->items[i].field, "Transform.position") == 0)
            status = pf_apply(game->world, game->level, &list->items[i], NULL);
    if (status != PF_OK)
        show_problem(game, pf_last_error());
    pf_differences_free(list);
}

static float angle_of(pf_quat rotation) {
    return 2 * atan2f(rotation.z, rotation.w);
}

static pf_quat rotation_by(float angle) {
    return (pf_quat){.z = sinf(angle / 2), .w = cosf(angle / 2)};
}

static pf_vec3 turned(pf_vec3 vector, float angle) {
    float sine = sinf(angle), cosine = cosf(angle);
    return (pf_vec3){vector.x * cosine - vector.y * sine, vector.x * sine + vector.y * cosine, 0};
}

typedef struct volley {
    const game_state *game;
    pf_object owner;
    pf_vec3 position;
    float first_angle, angle_between;
} volley;

/* A prefab's Motion points up; this turns each copy to its own heading. */
static pf_status aim(void *user, pf_world *world, pf_object shot, size_t index) {
    const volley *shots = user;
    pf_transform *transform = pf_get(world, shot, PF_TRANSFORM);
    pf_motion *motion = pf_get(world, shot, PF_MOTION);
    Projectile *projectile = pf_get(world, shot, shots->game->projectile);
    if (!transform || !motion || !projectile)
        return pf_fail(PF_ERROR_TYPE, "a shot needs a Transform, a Motion and a Projectile");
    float angle = shots->first_angle + shots->angle_between * (float)index;
    transform->position = shots->position;
    transform->rotation = rotation_by(angle);
    motion->velocity = turned(motion->velocity, angle);
    motion->acceleration = turned(motion->acceleration, angle);
    projectile->owner = shots->owner;
    return PF_OK;
}

static void fire(game_state *game, const char *name, pf_object from, pf_object owner,
                 Spread spread) {
    pf_transform muzzle;
    if (!spread.shots || pf_global_transform(game->world, from, &muzzle) != PF_OK)
        return;
    float between = spread.degrees * DEGREE / (float)spread.shots;
    float first = angle_of(muzzle.rotation) - between * (float)(spread.shots - 1) / 2;
    volley shots = {game, owner, muzzle.position, first, between};
    pf_spawn_desc desc = {.parent = game->level, .prepare = aim, .user = &shots};
    pf_prefab *prefab = pf_store_find_prefab(game->store, name);
    if (!prefab || pf_instantiate_many(game->world, prefab, spread.shots, NULL, &desc) != PF_OK)
        show_problem(game, pf_last_error());
}

static void steer(game_state *game, controls input) {
    pf_transform *transform = pf_get(game->world, game->player, PF_TRANSFORM);
    pf_motion *motion = pf_get(game->world, game->player, PF_MOTION);
    if (!transform || !motion)
        return;
    motion->acceleration = (pf_vec3){input.x * 200, input.y * 200, 0};
    transform->position.x = SDL_clamp(transform->position.x, -HALF_WIDTH, HALF_WIDTH);
    transform->position.y = SDL_clamp(transform->position.y, -HALF_HEIGHT, HALF_HEIGHT);
}

static void spin(game_state *game, float seconds) {
    pf_query query;
    pf_query_begin(&query, game->world,
                   &(pf_query_desc){.types = PF_TYPES(PF_TRANSFORM, game->spin)});
    while (pf_query_next(&query))
        for (size_t row = 0; row < query.count; row++) {
            pf_quat *rotation = &PF_ROW(&query, pf_transform, 0, row)->rotation;
            float speed = PF_ROW(&query, Spin, 1, row)->degrees_per_second * DEGREE;
            *rotation = rotation_by(angle_of(*rotation) + speed * seconds);
        }
}

static pf_object ship_of(const game_state *game, pf_object part) {
    while (part.id && !pf_get(game->world, part, game->hull))
        part = pf_parent(game->world, part);
    return part;
}

static void fire_guns(game_state *game, bool trigger, float seconds) {
    pf_query query;
    pf_query_begin(&query, game->world, &(pf_query_desc){.types = PF_TYPES(game->gun)});
    while (pf_query_next(&query))
        for (size_t row = 0; row < query.count; row++) {
            Gun *gun = PF_ROW(&query, Gun, 0, row);
            pf_object object = pf_query_object(&query, row), ship = ship_of(game, object);
            gun->heat -= seconds;
            if (gun->heat > 0 || (ship.id == game->player.id && !trigger))
                continue;
            gun->heat = gun->reload_seconds;
            const Spread *spread = pf_get(game->world, object, game->spread);
            fire(game, pf_string_text(gun->shot), gun->muzzle.id ? gun->muzzle : object, ship,
                 spread ? *spread : (Spread){.shots = 1});
        }
}

typedef struct target {
    pf_object ship;
    pf_vec3 position;
    float radius;
} target;

static size_t find_targets(game_state *game, target *targets, size_t capacity) {
    size_t count = 0;
    pf_query query;
    pf_query_begin(&query, game->world,
                   &(pf_query_desc){.types = PF_TYPES(game->hull, PF_COLLIDER)});
    while (pf_query_next(&query))
        for (size_t row = 0; row < query.count && count < capacity; row++) {
            pf_object ship = pf_query_object(&query, row);
            pf_transform place;
            pf_global_transform(game->world, ship, &place);
            float radius = PF_ROW(&query, pf_collider, 1, row)->radius * place.scale.x;
            targets[count++] = (target){ship, place.position, radius};
        }
    return count;
}

/* What the workers share, and only read. */
typedef struct battle {
    const game_state *game;
    float seconds;
    target targets[256];
    size_t target_count;
} battle;

/* The player's shots hit the others, and theirs hit the player. */
static pf_object struck_ship(const battle *now, const Projectile *shot, pf_vec3 at) {
    uint64_t player = now->game->player.id;
    for (size_t i = 0; i < now->target_count && shot->damage; i++) {
        const target *other = &now->targets[i];
        if ((shot->owner.id == player) != (other->ship.id == player) &&
            hypotf(at.x - other->position.x, at.y - other->position.y) < other->radius)
            return other->ship;
    }
    return (pf_object){0};
}

typedef struct hit {
    pf_type hull;
    int16_t damage;
    pf_object shooter;
} hit;

static pf_status take_hit(pf_world *world, pf_object ship, void *data) {
    const hit *taken = data;
    Hull *hull = pf_get(world, ship, taken->hull);
    hull->health -= taken->damage;
    hull->last_hit_by = taken->shooter;
    return hull->health > 0 ? PF_OK : pf_destroy(world, ship);
}

/* It runs on the workers. Two of them may hit one ship, so the damage is deferred too. */
static void fly_shots(const pf_job *job) {
    const battle *now = job->user;
    while (pf_query_next(job->query))
        for (size_t row = 0; row < job->query->count; row++) {
            pf_vec3 at = PF_ROW(job->query, pf_transform, 0, row)->position;
            Projectile *shot = PF_ROW(job->query, Projectile, 1, row);
            shot->lifetime -= now->seconds;
            bool spent = shot->lifetime <= 0 || fabsf(at.x) > HALF_WIDTH + 2 ||
                         fabsf(at.y) > HALF_HEIGHT + 2;
            pf_object ship = spent ? (pf_object){0} : struck_ship(now, shot, at);
            if (ship.id)
                pf_defer_call(job->commands, ship, take_hit,
                              &(hit){now->game->hull, shot->damage, shot->owner}, sizeof(hit));
            if (ship.id || spent)
                pf_defer_destroy(job->commands, pf_query_object(job->query, row));
        }
}

static void resolve_hits(game_state *game, float seconds) {
    battle now = {.game = game, .seconds = seconds};
    now.target_count = find_targets(game, now.targets, SDL_arraysize(now.targets));
    pf_query_desc shots = {.types = PF_TYPES(PF_TRANSFORM, game->projectile)};
    pf_job_desc job = {.run = fly_shots, .user = &now, .scheduler = game->scheduler};
    if (pf_query_parallel(game->world, &shots, &job) != PF_OK)
        show_problem(game, pf_last_error());
}

/* A ship that goes with its level, with a reload or with the world does not explode. */
static void explode(const pf_hook_event *event) {
    if (event->cause != PF_CAUSE_EDIT)
        return;
    game_state *game = event->user;
    const Explosive *explosive = event->component;
    const Blast *blast = pf_shared(game->world, pf_string_text(explosive->blast), game->blast);
    if (blast)
        fire(game, pf_string_text(blast->debris), event->object, event->object,
             (Spread){.shots = blast->pieces, .degrees = 360});
    else
        show_problem(game, pf_last_error());
}

static void count_up(const pf_hook_event *event) {
    ++*(size_t *)event->user;
}

static void count_down(const pf_hook_event *event) {
    --*(size_t *)event->user;
}

bool watch_world(game_state *game) {
    pf_hooks wrecks = {.destroy = explode, .user = game};
    pf_hooks counter = {.create = count_up, .destroy = count_down, .user = &game->bullets};
    game->hulls = pf_tracker_create(game->world, &(pf_query_desc){.types = PF_TYPES(game->hull)});
    return game->hulls && pf_world_set_hooks(game->world, game->explosive, &wrecks) == PF_OK &&
           pf_world_set_hooks(game->world, game->projectile, &counter) == PF_OK;
}

/* Health is written through a pointer, which no hook hears of. */
static void follow_hulls(game_state *game, float seconds) {
    pf_changes changes;
    if (pf_tracker_poll(game->hulls, &changes) != PF_OK)
        show_problem(game, pf_last_error());
    game->ships += changes.added_count - changes.removed_count;
    game->alarm -= seconds;
    for (size_t i = 0; i < changes.changed_count; i++)
        if (changes.changed[i].id == game->player.id)
            game->alarm = 0.15f;
}

void play(game_state *game, controls input, float seconds) {
    steer(game, input);
    spin(game, seconds);
    fire_guns(game, input.fire, seconds);
    if (pf_world_step(game->world, seconds) != PF_OK)
        show_problem(game, pf_last_error());
    resolve_hits(game, seconds);
    follow_hulls(game, seconds);
}
