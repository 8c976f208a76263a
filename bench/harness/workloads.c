/* What is measured: the cases, the four standard workloads, and those of the user's own prefabs.
 */
#include "bench/harness/harness.h"

#define ALL (~0U)
#define BULLET (1U << BENCH_BULLET)
#define SHIP (1U << BENCH_SHIP)
#define LEVEL (1U << BENCH_LEVEL)

const bench_case_info bench_cases[BENCH_CASE_COUNT] = {
    [BENCH_BATCH] = {"batch", "one call makes every instance", ALL, true},
    [BENCH_TRANSFORMS] = {"transforms", "a batch with a transform per instance", ALL, true},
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
    [BENCH_GET] = {"get", "getting every object's Transform, in random order", BULLET | SHIP,
                   false},
    [BENCH_SWEEP] = {"sweep", "moving every object with a Transform and a Motion", BULLET | SHIP,
                     false},
    [BENCH_EDITED] = {"edited", "spawning each, giving it a Turret, destroying its first child",
                      SHIP, true},
    [BENCH_CLONE_EDITED] = {"clone_edited", "a call per clone of an edited instance", SHIP, true},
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
};

void bench_shuffle(uint32_t *items, size_t count, uint64_t *state) {
    for (; count > 1; count--) {
        *state = *state * 6364136223846793005U + 1442695040888963407U;
        size_t other = (size_t)(((*state >> 32) * count) >> 32);
        uint32_t item = items[other];
        items[other] = items[count - 1];
        items[count - 1] = item;
    }
}

void bench_keep(float result) {
    static volatile float kept;
    kept = result;
    (void)kept;
}

#define LEVEL_OBJECTS 5000
#define LEVEL_BRANCHING 8
/* The floor's bytes are fixed here, so that larger structs cannot lower the bar. */
enum {
    TRANSFORM_BYTES = 40,
    MOTION_BYTES = 28,
    SPRITE_BYTES = 32,
    TURRET_BYTES = 16,
    CUSTOM_BYTES = 168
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

static size_t write_level_object(FILE *file, size_t object, size_t objects) {
    fprintf(file, "{name: n%zu, components: {", object);
    size_t bytes = write_transform(file, (double)object, 2, 3);
    bytes += write_sprite(file, "tile", 0);
    if (object % 10 == 5 && object + 1 < objects) {
        fputs(", Turret: {target: ", file);
        write_level_path(file, object + 1);
        fputs("}", file);
        bytes += TURRET_BYTES;
    }
    fputs("}, children: [\n", file);
    for (size_t i = 1; i <= LEVEL_BRANCHING && object * LEVEL_BRANCHING + i < objects; i++) {
        bytes += write_level_object(file, object * LEVEL_BRANCHING + i, objects);
        fputs(",\n", file);
    }
    fputs("]}", file);
    return bytes;
}

static size_t write_level(FILE *file, size_t objects) {
    return write_level_object(file, 0, objects < LEVEL_OBJECTS ? objects : LEVEL_OBJECTS);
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

static bool write_file(bench_workload *workload, const char *kind, size_t (*write)(FILE *, size_t),
                       size_t objects) {
    char name[40];
    snprintf(name, sizeof name, "%s.%s.yaml", workload->name, kind);
    FILE *file = bench_scratch_open(workload->path, name);
    if (!file)
        return false;
    workload->bytes_each += write(file, objects);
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
    if (!workload->path || !write_file(workload, "types", write_types, objects) ||
        !write_file(workload, "prefab", writers[kind], objects))
        return false;
    workload->store = bench_load_store(workload->path, (pf_log){0});
    return workload->store && size_up(workload);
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
