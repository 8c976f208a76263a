/* Reloading one file against a full load, merging against spawning, and what idling costs. */
#include "bench/suites/suites.h"

#include "io/io.h"

#define ROUNDS 9
#define PREFABS 1000
#define LIVE_OBJECTS 5000
#define RELOADS 10000
#define WARM_RELOADS 10
#define IDLE_CALLS 1000
#define LIVE_FILE "live.prefab.yaml"

static bool reload(pf_store *store, const char *folder, const char *file) {
    pfi_load_options options = {.changed = &file, .changed_count = 1};
    return pfi_load(store, folder, &options, NULL) == PF_OK;
}

/* The file is a base, so its variant is compiled too. The full load compiles nothing, and readies
 * the store for reloads, as a watch does. */
static bool measure_reload(bench_results *results, size_t count) {
    double full[ROUNDS], one[ROUNDS];
    char *folder = bench_scratch_store(count);
    bool measured = folder != NULL;
    for (int round = 0; measured && round < ROUNDS; round++) {
        double start = bench_milliseconds();
        pf_store *store = bench_load_store(folder, (pf_log){0});
        if (store)
            pfi_store_expect_reloads(store);
        full[round] = bench_milliseconds() - start;
        measured = store && bench_scratch_write_prefab(folder, 2, round + 1);
        start = bench_milliseconds();
        measured = measured && reload(store, folder, "p2.prefab.yaml");
        one[round] = bench_milliseconds() - start;
        pf_store_destroy(store);
    }
    bench_scratch_destroy(folder);
    if (!measured)
        return false;
    double full_time = bench_median(full, ROUNDS), one_time = bench_median(one, ROUNDS);
    bench_add_figure(results, "prefabs", (double)count, "");
    bench_add_figure(results, "full load", full_time, "ms");
    bench_add_figure(results, "reload of one file", one_time, "ms");
    bench_add_figure(results, "reload's time, of a full load's", 100 * one_time / full_time, "%");
    return true;
}

/* A world full of one prefab, whose file is edited. */
typedef struct live_world {
    char *folder;
    pf_store *store;
    pf_world *world;
    pf_prefab *prefab;
    size_t turrets, instances;
    int edition;
    bool grown; /* it has a further component */
} live_world;

static bool write_prefab(const live_world *self, int texture) {
    FILE *file = bench_scratch_open(self->folder, LIVE_FILE);
    if (!file)
        return false;
    fprintf(file,
            "components:\n  Transform:\n  Motion: {drag: %d}\n  Sprite: {texture: t%06d.png}\n%s"
            "children:%s\n",
            self->edition, texture, self->grown ? "  Collider: {radius: 1}\n" : "",
            self->turrets ? "" : " []");
    for (size_t i = 0; i < self->turrets; i++)
        fprintf(file,
                "  - name: Turret%zu\n    components: {Transform: {}, Sprite: {texture: a.png}}\n"
                "    children:\n      - name: Barrel\n        components:\n          Transform:\n"
                "          Collider: {shape: polygon, points: [[0, 0], [1, 0], [0, 1]]}\n",
                i);
    return bench_scratch_close(file);
}

static bool open_live_world(live_world *self, size_t turrets, size_t objects) {
    size_t each = 1 + 2 * turrets;
    *self = (live_world){.folder = bench_scratch_create(),
                         .turrets = turrets,
                         .instances = (objects + each - 1) / each};
    if (self->folder && write_prefab(self, 0))
        self->store = bench_load_store(self->folder, (pf_log){0});
    self->world = self->store ? pf_world_create(self->store, NULL) : NULL;
    self->prefab = self->world ? pf_store_find_prefab(self->store, "live") : NULL;
    return self->prefab &&
           pf_instantiate_many(self->world, self->prefab, self->instances, NULL, NULL) == PF_OK;
}

static void close_live_world(const live_world *self) {
    pf_world_destroy(self->world);
    pf_store_destroy(self->store);
    bench_scratch_destroy(self->folder);
}

static bool time_merge(const live_world *self, int texture, double *milliseconds) {
    if (!write_prefab(self, texture) || !reload(self->store, self->folder, LIVE_FILE))
        return false;
    double start = bench_milliseconds();
    pf_status status = pf_world_merge(self->world);
    *milliseconds = bench_milliseconds() - start;
    return status == PF_OK;
}

/* Into a world that has room, so that only the copying is timed. */
static bool time_serialized(const live_world *self, double *milliseconds) {
    pf_world *world = pf_world_create(self->store, NULL);
    bool spawned = world && pf_world_reserve(world, self->prefab, self->instances) == PF_OK;
    pf_spawn_desc desc = {.strategy = PF_CLONE_SERIALIZED};
    double start = bench_milliseconds();
    spawned =
        spawned && pf_instantiate_many(world, self->prefab, self->instances, NULL, &desc) == PF_OK;
    *milliseconds = bench_milliseconds() - start;
    pf_world_destroy(world);
    return spawned;
}

static const struct {
    size_t turrets;
    const char *names[3]; /* in the order of the samples */
} subjects[] = {
    {0, {"bullets: merge a value", "bullets: merge a structure", "bullets: spawn serialized"}},
    {2, {"ships: merge a value", "ships: merge a structure", "ships: spawn serialized"}},
};

/* A new world each round, so that every merge meets unedited instances. */
static bool measure_merges(bench_results *results, size_t subject, size_t objects) {
    double samples[3][ROUNDS];
    bool measured = true;
    for (size_t round = 0; measured && round < ROUNDS; round++) {
        live_world self;
        measured = open_live_world(&self, subjects[subject].turrets, objects) &&
                   time_serialized(&self, &samples[2][round]);
        self.edition++;
        measured = measured && time_merge(&self, 0, &samples[0][round]);
        self.grown = true;
        measured = measured && time_merge(&self, 0, &samples[1][round]);
        close_live_world(&self);
    }
    for (size_t i = 0; measured && i < 3; i++)
        bench_add_figure(results, subjects[subject].names[i], bench_median(samples[i], ROUNDS),
                         "ms");
    return measured;
}

static bool measure_idling(bench_results *results, const live_world *self) {
    pf_loader *loader = pf_loader_create(self->store);
    if (!loader)
        return false;
    const pf_load_event *events;
    size_t before = bench_memory_now().allocations;
    for (size_t i = 0; i < IDLE_CALLS; i++)
        (void)pf_loader_poll(loader, &events);
    size_t polled = bench_memory_now().allocations;
    bool merged = true;
    for (size_t i = 0; merged && i < IDLE_CALLS; i++)
        merged = pf_world_merge(self->world) == PF_OK;
    bench_add_figure(results, "allocations in 1000 idle polls", (double)(polled - before), "");
    bench_add_figure(results, "allocations in 1000 idle merges",
                     (double)(bench_memory_now().allocations - polled), "");
    pf_loader_destroy(loader);
    return merged;
}

static bool measure_growth(bench_results *results, const live_world *self, size_t reloads) {
    long long warm = 0;
    double unused;
    for (size_t i = 0; i < WARM_RELOADS + reloads; i++) {
        if (i == WARM_RELOADS)
            warm = bench_memory_now().bytes;
        if (!time_merge(self, (int)i + 1, &unused))
            return false;
    }
    bench_add_figure(results, "reloads merged into a live world", (double)reloads, "");
    bench_add_figure(results, "memory growth over them", (double)(bench_memory_now().bytes - warm),
                     "bytes");
    return true;
}

bool bench_suite_reload(bench_results *results, double scale) {
    size_t objects = bench_scaled(LIVE_OBJECTS, scale, 5);
    if (!measure_reload(results, bench_scaled(PREFABS, scale, 4)))
        return false;
    bench_add_figure(results, "live objects", (double)objects, "");
    if (!measure_merges(results, 0, objects) || !measure_merges(results, 1, objects))
        return false;
    live_world self;
    bool measured = open_live_world(&self, 2, 50) &&
                    measure_growth(results, &self, bench_scaled(RELOADS, scale, 10)) &&
                    measure_idling(results, &self);
    close_live_world(&self);
    return measured;
}
