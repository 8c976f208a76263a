/* What is measured: the cases, the standard workloads, and those of the user's own prefabs. */
#include "bench/harness/harness.h"

#define GAME (1U << BENCH_GAME)
#define WORLDS (GAME | 1U << BENCH_CUSTOM_EDITED)
#define ALL (~WORLDS)
#define BULLET (1U << BENCH_BULLET)
#define SHIP (1U << BENCH_SHIP)
#define LEVEL (1U << BENCH_LEVEL)
#define CUSTOM (1U << BENCH_CUSTOM)

const bench_case_info bench_cases[BENCH_CASE_COUNT] = {
    [BENCH_BATCH] = {"batch", "one call makes every instance", ALL, true},
    [BENCH_TRANSFORMS] = {"transforms", "a batch with a transform per instance", ALL, true},
    [BENCH_PARAMETERS] = {"parameters", "a batch with a layer and a tint per instance",
                          BULLET | SHIP, true},
    [BENCH_PARENT] = {"parent", "a batch under one parent", ALL, true},
    [BENCH_CALLS] = {"calls", "a call per instance", ALL, true},
    [BENCH_BY_NAME] = {"by_name", "a call per instance, by name", ALL, true},
    [BENCH_CLONE] = {"clone", "a batch of clones of a live instance", ALL, true},
    [BENCH_CLONE_CALLS] = {"clone_calls", "a call per clone of a live instance", ALL, true},
    [BENCH_CHURNED] = {"churned", "a batch, after a random half of twice as many was destroyed",
                       ALL, true},
    [BENCH_FIRST_USE] = {"first_use", "a new world and a batch in it, compiling the prefab", ALL,
                         true},
    [BENCH_DESTROY] = {"destroy", "destroying what a batch made, a call per instance", ALL, true},
    [BENCH_DESTROY_MANY] = {"destroy_many", "destroying what a batch made, in one call", ALL,
                            true},
    [BENCH_TRIM] = {"trim", "trimming a world of which a random 1% is left", CUSTOM, false},
    [BENCH_GET] = {"get", "getting every object's Transform, in random order", BULLET | SHIP,
                   false},
    [BENCH_SWEEP] = {"sweep", "moving every object with a Transform and a Motion", BULLET | SHIP,
                     false},
    [BENCH_EDITED] = {"edited", "spawning each, giving it a Turret, destroying its first child",
                      SHIP, true},
    [BENCH_CLONE_EDITED] = {"clone_edited", "a call per clone of an edited instance",
                            SHIP | CUSTOM, true},
    [BENCH_GET_EDITED] = {"get_edited", "get, on edited instances", SHIP, false},
    [BENCH_SWEEP_EDITED] = {"sweep_edited", "sweep, on edited instances", SHIP, false},
    [BENCH_FIRST_EDIT] = {"first_edit", "giving each new instance a Turret and destroying a leaf",
                          LEVEL, false},
    [BENCH_BY_HAND] = {"by_hand", "creating objects and adding the same components", BULLET,
                       false},
    [BENCH_GET_BY_HAND] = {"get_by_hand", "get, on objects made by hand", BULLET, false},
    [BENCH_SWEEP_BY_HAND] = {"sweep_by_hand", "sweep, on objects made by hand", BULLET, false},
    [BENCH_ONE_THREAD] = {"one_thread", "spawning by name and destroying, over and over", SHIP,
                          false},
    [BENCH_TWO_THREADS] = {"two_threads", "the same in two worlds of one store at once", SHIP,
                           false},
    [BENCH_PLAYER] = {"player", "a query for the one Player", GAME, false},
    [BENCH_TURRETS] = {"turrets", "adding each turret's position to its cooldown", GAME, false},
    [BENCH_TURRETS_SCATTERED] = {"turrets_scattered",
                                 "the same, where levels have their turrets at random nodes", GAME,
                                 false},
    [BENCH_MOVERS] = {"movers", "adding each Motion's velocity to its position", GAME, false},
    [BENCH_SPRITES] = {"sprites", "reading a field of each Sprite and of its Transform", GAME,
                       false},
    [BENCH_MATRICES] = {"matrices", "all global matrices, after everything has moved", GAME,
                        false},
    [BENCH_MATRICES_MOVERS] = {"matrices_movers",
                               "all global matrices, after only ships and bullets have moved",
                               GAME, false},
    [BENCH_WALK] = {"walk", "the levels' objects in pre-order", GAME, false},
    [BENCH_TAG] = {"tag", "adding a component to each bullet, then removing it", GAME, false},
    [BENCH_REPARENT] = {"reparent", "attaching each bullet to another ship", GAME, false},
    [BENCH_HOOKED] = {"hooked", "a batch of bullets, destroyed singly, with hooks on Sprite", GAME,
                      false},
    [BENCH_FRAME] = {"frame",
                     "replacing 2% of the bullets, movers, turrets, player, matrices, drawing",
                     GAME, false},
    [BENCH_TAKE] = {"take", "taking a snapshot, a frame after the last", WORLDS, false},
    [BENCH_ROLLBACK] = {"rollback", "restoring a snapshot, a frame after it", WORLDS, false},
    [BENCH_CHECKSUM] = {"checksum", "the world's checksum, after a frame", WORLDS, false},
    [BENCH_CLONE_WORLD] = {"clone_world", "a clone of the world, in new memory", WORLDS, false},
    [BENCH_SAVE] = {"save", "saving the world, into memory", GAME, false},
    [BENCH_RESTORE] = {"restore", "restoring that save into an empty world", GAME, false},
    [BENCH_AUTOSAVE] = {"autosave", "a snapshot, and starting the thread that saves it", GAME,
                        false},
};

const char *bench_suite_of(bench_case which) {
    static const char *const suites[] = {"spawn", "frame", "snapshot"};
    return suites[(which >= BENCH_PLAYER) + (which >= BENCH_TAKE)];
}

void bench_shuffle(uint32_t *items, size_t count, uint64_t *state) {
    for (; count > 1; count--) {
        *state = *state * 6364136223846793005U + 1442695040888963407U;
        size_t other = (size_t)(((*state >> 32) * count) >> 32);
        uint32_t item = items[other];
        items[other] = items[count - 1];
        items[count - 1] = item;
    }
}

uint32_t *bench_random_order(size_t count) {
    uint32_t *order = bench_allocate(count, sizeof *order);
    if (!order)
        return NULL;
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)i;
    bench_shuffle(order, count, &(uint64_t){0});
    return order;
}

bool bench_add_to_digest(void *user, const void *bytes, size_t size) {
    uint64_t digest = *(uint64_t *)user;
    for (size_t i = 0; i < size; i++)
        digest = (digest ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3U;
    *(uint64_t *)user = digest;
    return true;
}

void bench_keep(float result) {
    static volatile float kept;
    kept = result;
    (void)kept;
}

#define LEVEL_OBJECTS 5000
#define LEVEL_BRANCHING 8
#define GAME_LEVELS 20
#define GAME_KINDS 200
#define SHIP_OBJECTS 10
/* The floor's bytes are fixed here, so that larger structs cannot lower the bar. */
enum {
    TRANSFORM_BYTES = 40,
    MOTION_BYTES = 28,
    SPRITE_BYTES = 32,
    TURRET_BYTES = 16,
    CUSTOM_BYTES = 168,
    CUSTOM_GROWTH_BYTES = 60
};

static const char *const names[] = {"bullet", "ship", "level", "custom"};

static size_t write_types(FILE *file, size_t objects) {
    (void)objects;
    fputs("Turret: {fields: {target: ref, range: {type: f32, default: 5},\n"
          "                  cooldown: {type: f32, default: 1}}}\n"
          "Custom: {fields: {number: i32, text: string, owner: ref, numbers: list<i32>,\n"
          "                  squads: 'map<string, list<ref>>'}}\n",
          file);
    return 0;
}

static size_t write_transform(FILE *file, double x, double y, double z) {
    fprintf(file, "Transform: {position: [%g, %g, %g]}", x, y, z);
    return TRANSFORM_BYTES;
}

static size_t write_sprite(FILE *file, const char *texture, int layer) {
    fprintf(file, ", Sprite: {texture: %s.png, layer: %d}", texture, layer);
    return SPRITE_BYTES;
}

static size_t write_mover(FILE *file, const char *name, const char *texture) {
    fprintf(file, "name: %s\ncomponents: {", name);
    size_t bytes = write_transform(file, 0, 2, 3);
    bytes += write_sprite(file, texture, 1);
    fputs(", Motion: {velocity: [1, 0, 0], drag: 0.4}}\n", file);
    fputs("parameters: {layer: {type: i32, bind: Sprite.layer},\n"
          "             tint: {type: vec4, bind: Sprite.color}}\n",
          file);
    return bytes + MOTION_BYTES;
}

/* Each gives the bytes of one instance's components. */
static size_t write_bullet(FILE *file, size_t objects) {
    (void)objects;
    return write_mover(file, "Bullet", "bullet");
}

static size_t write_ship(FILE *file, size_t objects) {
    static const char *const mounts[] = {"Left", "Middle", "Right"};
    (void)objects;
    size_t bytes = write_mover(file, "Ship", "ship");
    fputs("children:\n", file);
    for (int i = 0; i < 3; i++) {
        fprintf(file, "- {name: %s, components: {", mounts[i]);
        bytes += write_transform(file, i - 1, 0, 0);
        bytes += write_sprite(file, "mount", 2) + TURRET_BYTES;
        fputs(", Turret: {target: Barrel/Muzzle}}, children: [{name: Barrel, components: {", file);
        bytes += write_transform(file, 0, 0.5, 0);
        bytes += write_sprite(file, "barrel", 3);
        fputs("}, children: [{name: Muzzle, components: {", file);
        bytes += write_transform(file, 0, 1, 0);
        fputs("}}]}]}\n", file);
    }
    return bytes;
}

static void write_level_path(FILE *file, size_t object) {
    if (object == 0)
        return;
    write_level_path(file, (object - 1) / LEVEL_BRANCHING);
    fprintf(file, "/n%zu", object);
}

static size_t write_level_object(FILE *file, size_t object, size_t objects, const bool *armed) {
    fprintf(file, "{name: n%zu, components: {", object);
    size_t bytes = write_transform(file, (double)object, 2, 3);
    bytes += write_sprite(file, "tile", 0);
    if (armed[object]) {
        fputs(", Turret: {target: ", file);
        write_level_path(file, object + 1);
        fputs("}", file);
        bytes += TURRET_BYTES;
    }
    fputs("}, children: [\n", file);
    for (size_t i = 1; i <= LEVEL_BRANCHING && object * LEVEL_BRANCHING + i < objects; i++) {
        bytes += write_level_object(file, object * LEVEL_BRANCHING + i, objects, armed);
        fputs(",\n", file);
    }
    fputs("]}", file);
    return bytes;
}

static size_t level_objects(size_t objects) {
    return objects < LEVEL_OBJECTS ? objects : LEVEL_OBJECTS;
}

/* One in ten. A turret aims at the next object, so the last has none. */
static size_t level_turrets(size_t objects) {
    return (level_objects(objects) + 3) / 10;
}

static size_t write_level(FILE *file, size_t objects) {
    bool armed[LEVEL_OBJECTS] = {0};
    for (size_t i = 0; i < level_turrets(objects); i++)
        armed[10 * i + 5] = true;
    return write_level_object(file, 0, level_objects(objects), armed);
}

static size_t write_scattered_level(FILE *file, size_t objects) {
    uint32_t nodes[LEVEL_OBJECTS];
    for (uint32_t i = 0; i < LEVEL_OBJECTS; i++)
        nodes[i] = i;
    bench_shuffle(nodes, level_objects(objects) - 1, &(uint64_t){0});
    bool armed[LEVEL_OBJECTS] = {0};
    for (size_t i = 0; i < level_turrets(objects); i++)
        armed[nodes[i]] = true;
    return write_level_object(file, 0, level_objects(objects), armed);
}

static size_t write_game_types(FILE *file, size_t objects) {
    fputs("Player: {fields: {score: i32}}\nBurning: {fields: {seconds: f32}}\n", file);
    for (int kind = 0; kind < GAME_KINDS; kind++)
        fprintf(file, "Kind%d: {fields: {value: i32}}\n", kind);
    return write_types(file, objects);
}

static size_t write_kind(FILE *file, size_t kind) {
    fprintf(file, "prefab: ship\ncomponents: {Kind%zu: {}}\n", kind);
    return 0;
}

static size_t write_custom(FILE *file, size_t objects) {
    (void)objects;
    fputs("name: Custom\ncomponents: {", file);
    size_t bytes = write_transform(file, 0, 2, 3);
    fputs(", Custom: {number: 7, text: shared text, owner: ., numbers: [1, 2, 3, 4, 5, 6, 7, 8],\n"
          "  squads: {red: [., .], blue: [., .]}}}\n",
          file);
    return bytes + CUSTOM_BYTES;
}

static bool write_file(bench_workload *workload, const char *stem, const char *kind,
                       size_t (*write)(FILE *, size_t), size_t number) {
    char name[64];
    snprintf(name, sizeof name, "%s.%s.yaml", stem, kind);
    FILE *file = bench_scratch_open(workload->path, name);
    if (!file)
        return false;
    workload->bytes_each += write(file, number);
    return bench_scratch_close(file);
}

/* Spawns one instance to learn its size. */
static bool size_up(bench_workload *workload) {
    pf_world *world = pf_world_create(workload->store, NULL);
    bool spawned = world && pf_instantiate(world, workload->name, NULL).id;
    workload->objects_each = pf_world_count(world);
    if (workload->kind == BENCH_USER)
        workload->bytes_each = pf_world_measure(world).used_bytes;
    pf_world_destroy(world);
    return spawned;
}

bool bench_workload_standard(bench_workload *workload, bench_kind kind, size_t objects) {
    static size_t (*const writers[])(FILE *, size_t) = {write_bullet, write_ship, write_level,
                                                        write_custom};
    *workload =
        (bench_workload){.name = names[kind], .kind = kind, .path = bench_scratch_create()};
    if (!workload->path || !write_file(workload, workload->name, "types", write_types, objects) ||
        !write_file(workload, workload->name, "prefab", writers[kind], objects))
        return false;
    workload->store = bench_load_store(workload->path, (pf_log){0});
    return workload->store && size_up(workload);
}

bool bench_workload_custom_edited(bench_workload *workload, size_t objects) {
    if (!bench_workload_standard(workload, BENCH_CUSTOM, objects))
        return false;
    workload->name = "custom_edited";
    workload->kind = BENCH_CUSTOM_EDITED;
    workload->bytes_each += CUSTOM_GROWTH_BYTES;
    bench_workload_resize(workload, objects);
    return true;
}

static bench_game game_of(size_t objects) {
    size_t ships = objects < 10 ? 2 : objects / 5;
    return (bench_game){.levels = GAME_LEVELS * objects / level_objects(objects),
                        .level_objects = level_objects(objects),
                        .level_turrets = level_turrets(objects),
                        .ships = ships,
                        .kinds = ships < GAME_KINDS ? ships : GAME_KINDS,
                        .bullets = objects,
                        .volley = bench_volley(objects)};
}

bool bench_workload_game(bench_workload *workload, size_t objects) {
    bench_game game = game_of(objects);
    *workload = (bench_workload){.name = "game",
                                 .kind = BENCH_GAME,
                                 .path = bench_scratch_create(),
                                 .instances = 1,
                                 .objects_each = game.levels * game.level_objects +
                                                 game.ships * SHIP_OBJECTS + game.bullets + 1,
                                 .game = game};
    /* Each with how often its reference bytes are in the world. */
    const struct {
        const char *name;
        size_t (*write)(FILE *, size_t);
        size_t count;
    } prefabs[] = {{"level", write_level, game.levels},
                   {"scattered", write_scattered_level, 0},
                   {"ship", write_ship, game.ships},
                   {"bullet", write_bullet, game.bullets}};
    bool written =
        workload->path && write_file(workload, "game", "types", write_game_types, objects);
    for (size_t i = 0; written && i < sizeof prefabs / sizeof *prefabs; i++) {
        bench_workload part = {.path = workload->path};
        written = write_file(&part, prefabs[i].name, "prefab", prefabs[i].write, objects);
        workload->bytes_each += prefabs[i].count * part.bytes_each;
    }
    for (size_t kind = 0; written && kind < game.kinds; kind++) {
        char name[32];
        snprintf(name, sizeof name, "kind%zu", kind);
        written = write_file(workload, name, "prefab", write_kind, kind);
    }
    workload->store = written ? bench_load_store(workload->path, (pf_log){0}) : NULL;
    return workload->store != NULL;
}

bool bench_workload_user(bench_workload *workload, pf_store *store, const char *path,
                         const char *name) {
    *workload = (bench_workload){.name = name, .kind = BENCH_USER, .path = path, .store = store};
    return size_up(workload);
}

void bench_workload_close(bench_workload *workload) {
    if (workload->kind == BENCH_USER || !workload->path)
        return;
    pf_store_destroy(workload->store);
    bench_scratch_destroy((char *)workload->path);
}

void bench_workload_resize(bench_workload *workload, size_t objects) {
    size_t each = workload->objects_each;
    size_t instances = objects / each + (objects % each > each / 2);
    workload->instances = instances ? instances : 1;
}
