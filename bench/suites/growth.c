/* Each public operation in a rig of one size and in one ten times as large. */
#include "bench/suites/suites.h"

#include <stdlib.h>
#include <string.h>

#define LARGE_SIZE 5000
#define ROUNDS 5
#define QUICK_REPEATS 32
#define OK(call) ((call) == PF_OK)
#define NONE ((pf_object){0})

typedef struct bench_bytes {
    char *data;
    size_t size, capacity;
} bench_bytes;

/* A store and a world in which everything that could weigh on an operation has one size. */
typedef struct bench_rig {
    size_t size;
    /* `size` small prefabs, and "big", which has `size` children. The mod has one prefab, "mod".
     */
    char *folder, *mod;
    bench_bytes pack, mod_pack, save, small_save, output;
    pf_store *store; /* with both folders, and a registered type for every ten prefabs */
    pf_type bag, rare;

    /* An instance of each small prefab, under `crowd`, in the group "all", with an instruction. */
    pf_world *world;
    pf_object crowd, big;
    pf_object one; /* the last of those instances; it alone has `rare` */
    pf_list *list; /* in the crowd's bag, of `size` elements each */
    pf_map *map;

    /* For operations to use. */
    pf_store *spare_store;
    pf_world *spare_world;
    pf_object made, *objects;
    pf_prefab **prefabs;
    int edition;
} bench_rig;

static bool append(void *user, const void *data, size_t size) {
    bench_bytes *bytes = user;
    if (size >= bytes->capacity - bytes->size) {
        char *larger = realloc(bytes->data, 2 * (bytes->size + size + 1));
        if (!larger)
            return false;
        *bytes = (bench_bytes){larger, bytes->size, 2 * (bytes->size + size + 1)};
    }
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
    return true;
}

/* Empties the bytes first. */
static pf_sink sink_into(bench_bytes *bytes) {
    bytes->size = 0;
    return (pf_sink){append, bytes};
}

/* Registers `count` types that the store has not seen from this rig. */
static bool rig_register(bench_rig *rig, pf_store *store, size_t count) {
    char name[32];
    pf_field_desc field = {.name = "value", .type = "i32", .size = 4};
    pf_struct_desc desc = {.name = name, .size = 4, .fields = &field, .field_count = 1};
    for (size_t i = 0; i < count; i++) {
        snprintf(name, sizeof name, "T%08d", rig->edition++);
        if (!pf_store_register_struct(store, &desc))
            return false;
    }
    return true;
}

/* Changes a value in the mod's file. */
static bool rig_edit_mod(bench_rig *rig) {
    return bench_scratch_write(rig->mod, "mod.prefab.yaml", "components: {Sprite: {layer: %d}}\n",
                               rig->edition++);
}

/* These two replace a spare one with an empty one. */
static bool rig_new_store(bench_rig *rig) {
    pf_store_destroy(rig->spare_store);
    rig->spare_store = pf_store_create(NULL);
    return rig->spare_store != NULL;
}

static bool rig_new_world(bench_rig *rig) {
    pf_world_destroy(rig->spare_world);
    rig->spare_world = pf_world_create(rig->store, NULL);
    return rig->spare_world != NULL;
}

static bool write_files(bench_rig *rig) {
    rig->folder = bench_scratch_store(rig->size);
    rig->mod = rig->folder ? bench_scratch_create() : NULL;
    bool typed =
        rig->mod && bench_scratch_write(
                        rig->folder, "bag.types.yaml",
                        "Rare:\nBag:\n  fields:\n    list: list<i32>\n    map: map<i32, i32>\n");
    FILE *file = typed ? bench_scratch_open(rig->folder, "big.prefab.yaml") : NULL;
    if (!file)
        return false;
    fputs("children:\n", file);
    for (size_t i = 0; i < rig->size; i++)
        fprintf(file, "  - {name: c%zu, id: c%zu, components: {Gun: {muzzle: $c0}}}\n", i, i);
    return bench_scratch_close(file) && rig_edit_mod(rig);
}

static bool write_pack(bench_rig *rig, const char *folder, bench_bytes *pack) {
    return rig_new_store(rig) && pf_store_load(rig->spare_store, folder) == PF_OK &&
           pf_store_write_pack(rig->spare_store, sink_into(pack), NULL) == PF_OK;
}

static bool fill_world(bench_rig *rig) {
    pf_world *world = rig->world;
    rig->crowd = pf_create(world, "Crowd", (pf_object){0});
    rig->big = pf_instantiate(world, "big", NULL);
    bool filled = rig->crowd.id && rig->big.id && pf_instantiate(world, "mod", NULL).id;
    for (size_t i = 0; filled && i < rig->size; i++) {
        char name[32];
        snprintf(name, sizeof name, "p%zu", i);
        rig->one = pf_instantiate(world, name, &(pf_spawn_desc){.parent = rig->crowd});
        filled = rig->one.id && pf_group_add(world, "all", rig->one) == PF_OK &&
                 pf_schedule(world, rig->one, 1e6F, "Motion.drag", pf_int(1)) == PF_OK;
    }
    if (!filled || !pf_add(world, rig->one, rig->rare) || !pf_add(world, rig->crowd, rig->bag))
        return false;
    rig->list = pf_field(world, rig->crowd, "Bag.list", NULL);
    rig->map = pf_field(world, rig->crowd, "Bag.map", NULL);
    for (size_t i = 0; filled && i < rig->size; i++)
        filled = pf_list_append(world, rig->list, pf_int(0)) &&
                 pf_map_put(world, rig->map, pf_uint(i), pf_int(0));
    return filled;
}

/* Close the rig after a failure too. */
static bool rig_open(bench_rig *rig, size_t size) {
    *rig = (bench_rig){.size = size, .store = pf_store_create(NULL)};
    rig->objects = bench_allocate(size, sizeof *rig->objects);
    rig->prefabs = (pf_prefab **)bench_allocate(size, sizeof(pf_prefab *));
    if (!rig->store || !rig->objects || !rig->prefabs || !write_files(rig) ||
        !write_pack(rig, rig->folder, &rig->pack) || !write_pack(rig, rig->mod, &rig->mod_pack) ||
        !rig_register(rig, rig->store, size / 10) ||
        pf_store_load(rig->store, rig->folder) != PF_OK ||
        pf_store_load(rig->store, rig->mod) != PF_OK)
        return false;
    rig->bag = pf_store_find_type(rig->store, "Bag");
    rig->rare = pf_store_find_type(rig->store, "Rare");
    rig->world = pf_world_create(rig->store, NULL);
    pf_save_desc one = {.partial = true, .roots = &rig->one, .root_count = 1};
    return rig->world && fill_world(rig) &&
           pf_world_save(rig->world, sink_into(&rig->save), NULL) == PF_OK &&
           pf_world_save(rig->world, sink_into(&rig->small_save), &one) == PF_OK;
}

static void rig_close(bench_rig *rig) {
    pf_world_destroy(rig->spare_world);
    pf_world_destroy(rig->world);
    pf_store_destroy(rig->spare_store);
    pf_store_destroy(rig->store);
    bench_scratch_destroy(rig->folder);
    bench_scratch_destroy(rig->mod);
    void *blocks[] = {rig->pack.data,       rig->mod_pack.data, rig->save.data,
                      rig->small_save.data, rig->output.data,   rig->objects,
                      (void *)rig->prefabs};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        free(blocks[i]);
}

static bool free_differences(pf_differences *differences) {
    pf_differences_free(differences);
    return differences != NULL;
}

static bool close_blueprint(pf_blueprint *blueprint) {
    pf_blueprint_close(blueprint);
    return blueprint != NULL;
}

static bool close_reflection(pf_reflection *reflection) {
    pf_reflection_close(reflection);
    return reflection != NULL;
}

static void ignore_dependency(void *user, const pf_dependency *dependency) {
    (void)user;
    (void)dependency;
}

static pf_prefab *prefab(bench_rig *r, const char *name) {
    return pf_store_find_prefab(r->store, name);
}

/* Keeps the object, in place of the last one that was made. */
static bool make(bench_rig *r, pf_object object) {
    r->made = object;
    return object.id != 0;
}

static bool clear(bench_rig *r) {
    return !pf_alive(r->world, r->made) || OK(pf_destroy(r->world, r->made));
}

static bool spawn(bench_rig *r, const char *name) {
    return clear(r) && make(r, pf_instantiate(r->world, name, NULL));
}

static bool edit(bench_rig *r, pf_object root, const char *path) {
    return OK(
        pf_field_set(r->world, pf_find(r->world, root, path), "Gun.damage", pf_int(r->edition++)));
}

static bool capture(bench_rig *r, pf_object root) {
    return pf_capture(r->world, root, "captured", &(pf_capture_desc){.replace = true}) != NULL;
}

static bool restore(bench_rig *r, pf_world *world, const bench_bytes *save) {
    pf_restored *restored = pf_world_restore(world, save->data, save->size, NULL);
    if (restored && world == r->world)
        r->made = restored->roots[0];
    pf_restored_free(restored);
    return restored != NULL;
}

static bool query(bench_rig *r, pf_type type) {
    pf_query query;
    size_t rows = 0;
    pf_query_begin(&query, r->world, &(pf_query_desc){.types = {type}});
    while (pf_query_next(&query))
        rows += query.count;
    pf_query_end(&query);
    return rows > 0;
}

static bool walk(bench_rig *r) {
    size_t count = 0;
    for (pf_object at = r->crowd; at.id; at = pf_next_in_tree(r->world, r->crowd, at))
        count++;
    return count > r->size;
}

static bool walk_map(bench_rig *r) {
    size_t count = 0;
    for (pf_map_entry entry = {0}; pf_map_next(r->map, &entry);)
        count++;
    return count == r->size;
}

static bool load_pack(pf_store *store, const bench_bytes *pack) {
    return OK(pf_store_load_pack(store, pack->data, pack->size));
}

static bool load_all(bench_rig *r) {
    return rig_new_store(r) && load_pack(r->spare_store, &r->pack);
}

static bool load_mod(bench_rig *r) {
    return OK(pf_store_load(r->store, r->mod));
}

/* ROW(name, kind, what comes first and is not timed, the operation), where `r` is the rig, `w` its
 * world and `out` a sink. A row may rely on what those before it have done. */
/* clang-format off */
#define OPERATIONS(ROW) \
    ROW("store: find a prefab", QUICK, true, prefab(r, "p1")) \
    ROW("store: list the prefabs", WHOLE, true, pf_store_prefabs(r->store, r->prefabs, r->size)) \
    ROW("store: measure", QUICK, true, pf_store_measure(r->store).prefabs) \
    ROW("store: dependencies of a prefab", QUICK, true, \
        OK(pf_prefab_dependencies(prefab(r, "p3"), ignore_dependency, NULL))) \
    ROW("types: find one", QUICK, true, pf_store_find_type(r->store, "Gun")) \
    ROW("types: register all", WHOLE, rig_new_store(r), \
        rig_register(r, r->spare_store, r->size)) \
    ROW("types: reflect all", WHOLE, true, close_reflection(pf_reflection_open(r->store))) \
    ROW("compile: open a blueprint", QUICK, true, \
        close_blueprint(pf_blueprint_open(prefab(r, "big")))) \
    ROW("compile: a small prefab", SMALL, true, OK(pf_prefab_check(prefab(r, "p3")))) \
    ROW("compile: a large prefab", WHOLE, true, OK(pf_prefab_check(prefab(r, "big")))) \
    ROW("world: create and destroy one", SMALL, rig_new_world(r), rig_new_world(r)) \
    ROW("world: measure", WHOLE, true, pf_world_measure(w).used_bytes) \
    ROW("world: trim", WHOLE, true, OK(pf_world_trim(w))) \
    ROW("world: set hooks", QUICK, true, OK(pf_world_set_hooks(w, r->rare, NULL))) \
    ROW("spawn: one by name, and destroy it", QUICK, spawn(r, "p1"), spawn(r, "p1")) \
    ROW("spawn: a batch", WHOLE, rig_new_world(r), \
        OK(pf_instantiate_many(r->spare_world, prefab(r, "p1"), r->size, NULL, NULL))) \
    ROW("spawn: a large prefab", WHOLE, clear(r), spawn(r, "big")) \
    ROW("spawn: clone an edited instance", SMALL, clear(r), make(r, pf_clone(w, r->one, NULL))) \
    ROW("spawn: clone many instances", WHOLE, clear(r), make(r, pf_clone(w, r->crowd, NULL))) \
    ROW("destroy: many instances", WHOLE, clear(r) && make(r, pf_clone(w, r->crowd, NULL)), \
        clear(r)) \
    ROW("destroy: a child of a large instance", SMALL, spawn(r, "big"), \
        OK(pf_destroy(w, pf_first_child(w, r->made)))) \
    ROW("objects: create and destroy a child", QUICK, clear(r), \
        make(r, pf_create(w, "New", r->crowd)) && clear(r)) \
    ROW("objects: rename", QUICK, true, OK(pf_rename(w, r->one, "One"))) \
    ROW("objects: deactivate and activate", QUICK, true, \
        OK(pf_set_active(w, r->one, false)) && OK(pf_set_active(w, r->one, true))) \
    ROW("objects: add, get and remove a component", QUICK, true, pf_add(w, r->one, r->bag) && \
        pf_get(w, r->one, r->bag) && OK(pf_remove(w, r->one, r->bag))) \
    ROW("hierarchy: detach and attach", QUICK, true, \
        OK(pf_detach(w, r->one, PF_ATTACH_KEEP_GLOBAL)) && \
        OK(pf_attach(w, r->one, r->crowd, PF_ATTACH_KEEP_GLOBAL))) \
    ROW("hierarchy: list the few roots", QUICK, true, pf_world_roots(w, r->objects, r->size)) \
    ROW("hierarchy: count children", WHOLE, true, pf_child_count(w, r->crowd)) \
    ROW("hierarchy: walk", WHOLE, true, walk(r)) \
    ROW("find: by id in a large instance", QUICK, true, pf_find(w, r->big, "$c3").id) \
    ROW("find: by name among many siblings", WHOLE, true, pf_find(w, r->crowd, "One").id) \
    ROW("groups: leave, join and ask", QUICK, true, OK(pf_group_remove(w, "all", r->one)) && \
        OK(pf_group_add(w, "all", r->one)) && pf_group_has(w, "all", r->one)) \
    ROW("groups: list members", WHOLE, true, pf_group_members(w, "all", r->objects, r->size)) \
    ROW("fields: set and get", QUICK, true, \
        OK(pf_field_set(w, r->crowd, "Bag.map.3", pf_int(1))) && \
        pf_field(w, r->crowd, "Bag.list.3", NULL)) \
    ROW("fields: unschedule and schedule", QUICK, true, OK(pf_unschedule(w, r->one)) && \
        OK(pf_schedule(w, r->one, 1e6F, "Motion.drag", pf_int(1)))) \
    ROW("containers: append and remove", QUICK, true, pf_list_append(w, r->list, pf_int(1)) && \
        OK(pf_list_remove(w, r->list, r->size))) \
    ROW("containers: put, get and remove", QUICK, true, \
        pf_map_put(w, r->map, pf_int(-1), pf_int(1)) && pf_map_get(r->map, pf_int(3)) && \
        OK(pf_map_remove(w, r->map, pf_int(-1)))) \
    ROW("containers: walk a map", WHOLE, true, walk_map(r)) \
    ROW("queries: a type that one object has", QUICK, true, query(r, r->rare)) \
    ROW("queries: a type that most have", WHOLE, true, query(r, PF_TRANSFORM)) \
    ROW("step", WHOLE, true, OK(pf_world_step(w, 0.01F))) \
    ROW("differences: of a small instance", SMALL, true, \
        free_differences(pf_differences_of(w, r->one))) \
    ROW("differences: of a large instance", WHOLE, edit(r, r->big, "$c3"), \
        free_differences(pf_differences_of(w, r->big))) \
    ROW("revert: a small instance", SMALL, spawn(r, "p1") && edit(r, r->made, "$gun"), \
        OK(pf_revert(w, r->made, NULL))) \
    ROW("revert: a large instance", WHOLE, edit(r, r->big, "$c3"), \
        OK(pf_revert(w, r->big, NULL))) \
    ROW("save: one instance", SMALL, true, \
        OK(pf_world_save(w, out, \
                         &(pf_save_desc){.partial = true, .roots = &r->one, .root_count = 1}))) \
    ROW("save: the world", WHOLE, true, OK(pf_world_save(w, out, NULL))) \
    ROW("restore: one instance", SMALL, clear(r), restore(r, w, &r->small_save)) \
    ROW("restore: the world", WHOLE, rig_new_world(r), \
        restore(r, r->spare_world, &r->save)) \
    ROW("text: one instance as JSON", SMALL, true, OK(pf_write_json(w, &r->one, 1, out))) \
    ROW("text: many instances as JSON", WHOLE, true, OK(pf_write_json(w, &r->crowd, 1, out))) \
    ROW("text: an outline of many instances", WHOLE, true, \
        OK(pf_write_outline(w, &r->crowd, 1, out))) \
    ROW("text: an outline of a large prefab", WHOLE, true, \
        OK(pf_prefab_write_outline(prefab(r, "big"), out))) \
    ROW("text: a large prefab as YAML", WHOLE, true, \
        OK(pf_prefab_write_yaml(prefab(r, "big"), out))) \
    ROW("text: all types as YAML", WHOLE, true, OK(pf_store_write_types_yaml(r->store, out))) \
    ROW("text: set a field", QUICK, true, OK(pf_field_set_yaml(w, r->crowd, "Bag.map.3", "2"))) \
    ROW("pack: write", WHOLE, true, OK(pf_store_write_pack(r->store, out, NULL))) \
    ROW("load: a large pack", WHOLE, rig_new_store(r), load_pack(r->spare_store, &r->pack)) \
    ROW("load: a large folder", WHOLE, rig_new_store(r), \
        OK(pf_store_load(r->spare_store, r->folder))) \
    ROW("load: check a large folder", WHOLE, true, \
        OK(pf_check((const char *[]){r->folder}, 1, NULL, &(pf_check_counts){0}))) \
    ROW("load: a small pack", SMALL, load_all(r), load_pack(r->spare_store, &r->mod_pack)) \
    ROW("unload: a small pack", SMALL, load_all(r) && load_pack(r->spare_store, &r->mod_pack), \
        OK(pf_store_unload_pack(r->spare_store, r->mod_pack.data, r->mod_pack.size))) \
    ROW("unload: a large pack", WHOLE, load_all(r), \
        OK(pf_store_unload_pack(r->spare_store, r->pack.data, r->pack.size))) \
    ROW("reload: a small folder", SMALL, rig_edit_mod(r), load_mod(r)) \
    ROW("reload: a large folder, unchanged", WHOLE, true, OK(pf_store_load(r->store, r->folder))) \
    ROW("merge: one changed instance", SMALL, rig_edit_mod(r) && load_mod(r), \
        OK(pf_world_merge(w))) \
    ROW("merge: nothing new", QUICK, true, OK(pf_world_merge(w))) \
    ROW("capture: a small instance", SMALL, edit(r, r->one, "$gun"), capture(r, r->one)) \
    ROW("capture: a large instance", WHOLE, edit(r, r->big, "$c3"), capture(r, r->big)) \
    ROW("capture: many instances", WHOLE, edit(r, r->one, "$gun"), capture(r, r->crowd)) \
    ROW("unload: one prefab", SMALL, capture(r, r->one), \
        OK(pf_prefab_unload(prefab(r, "captured")))) \
    ROW("unload: a small folder", SMALL, load_mod(r), OK(pf_store_unload(r->store, r->mod))) \
    ROW("types: register one more", SMALL, true, rig_register(r, r->store, 1))
/* clang-format on */

/* The job of the first two is the same in both rigs, and a quick one is timed many times over. */
typedef enum kind {
    QUICK,
    SMALL,
    WHOLE
} kind;

#define DESCRIBE(name, kind, first, operation) {name, kind},
static const struct {
    const char *name;
    kind kind;
} rows[] = {OPERATIONS(DESCRIBE)};

/* Calls of their own, so that a profiler can count what lies between them. */
static PFI_NOINLINE double start_sample(void) {
    return bench_milliseconds();
}

static PFI_NOINLINE bool end_sample(double start, double *milliseconds, bool done) {
    *milliseconds = bench_milliseconds() - start;
    return done;
}

#define SAMPLE(name, kind, first, operation)                                                      \
    if (row-- == 0) {                                                                             \
        bool done = (first);                                                                      \
        double start = start_sample();                                                            \
        for (int left = (kind) == QUICK ? QUICK_REPEATS : 1; done && left > 0; left--)            \
            done = (operation);                                                                   \
        return end_sample(start, milliseconds, done);                                             \
    }

static bool sample(bench_rig *r, size_t row, double *milliseconds) {
    pf_world *w = r->world;
    pf_sink out = sink_into(&r->output);
    OPERATIONS(SAMPLE)
    return false;
}

/* The rigs take turns, and the first round only warms them up. */
static bool measure(bench_results *results, bench_rig rigs[2], size_t row) {
    double samples[2][1 + ROUNDS];
    for (size_t round = 0; round <= ROUNDS; round++)
        for (size_t i = 0; i < 2; i++)
            if (!sample(&rigs[i], row, &samples[i][round]))
                return false;
    double small = bench_median(samples[0] + 1, ROUNDS),
           large = bench_median(samples[1] + 1, ROUNDS);
    bench_add_figure(results, rows[row].name, small > 0 ? large / small : 0,
                     rows[row].kind == WHOLE ? "x (its job: 10 x)" : "x (its job: 1 x)");
    return clear(&rigs[0]) && clear(&rigs[1]);
}

bool bench_suite_growth(bench_results *results, double scale) {
    bench_rig rigs[2] = {{0}};
    size_t size = bench_scaled(LARGE_SIZE / 10, scale, 10);
    bool measured = rig_open(&rigs[0], size) && rig_open(&rigs[1], 10 * size);
    bench_add_figure(results, "size of the larger rig", 10 * (double)size, "");
    for (size_t row = 0; measured && row < sizeof rows / sizeof *rows; row++)
        measured = measure(results, rigs, row);
    rig_close(&rigs[0]);
    rig_close(&rigs[1]);
    return measured;
}
