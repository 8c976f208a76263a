/* The store, world, types and prefabs that the tests of worlds and spawning share. */
#include "support/scene.h"

#include <stdio.h>

test_scene scene;

static const char bullet[] = "components: {Transform: {}, Motion: {velocity: [1, 0, 0]}}";

static const char ship[] =
    "components:\n"
    "  Transform: {position: [1, 2, 3]}\n"
    "  Cargo: {weight: 20}\n"
    "  Links: {target: Left/Barrel, part: 'Right:Sprite', many: [., Left, Right],\n"
    "          scores: {Left: 1, Right: 2}}\n"
    "children:\n"
    "  - name: Left\n"
    "    id: left\n"
    "    components:\n"
    "      Transform: {position: [-1, 0, 0]}\n"
    "      Cargo: {weight: 1}\n"
    "      Links: {target: ../Right, many: [Barrel]}\n"
    "    children:\n"
    "      - name: Barrel\n"
    "        id: barrel\n"
    "        components:\n"
    "          Cargo: {weight: 2}\n"
    "          Sprite: {texture: barrel.png, layer: 2}\n"
    "          Links: {target: /}\n"
    "  - name: Right\n"
    "    id: right\n"
    "    components:\n"
    "      Cargo: {weight: 3}\n"
    "      Sprite: {texture: wing.png}\n"
    "      Collider: {shape: polygon, points: [[0, 0], [1, 0], [0, 1]]}\n";

static const char sampler_types[] = "Mood: {enum: [calm, angry]}\n"
                                    "Slot:\n"
                                    "  fields:\n"
                                    "    label: string\n"
                                    "    owner: ref\n"
                                    "    counts: list<i32>\n"
                                    "Sampler:\n"
                                    "  fields:\n"
                                    "    flag: bool\n"
                                    "    tiny: i8\n"
                                    "    small: i16\n"
                                    "    medium: i32\n"
                                    "    large: i64\n"
                                    "    byte: u8\n"
                                    "    word: u16\n"
                                    "    mask: u32\n"
                                    "    serial: u64\n"
                                    "    single: f32\n"
                                    "    precise: f64\n"
                                    "    plane: vec2\n"
                                    "    space: vec3\n"
                                    "    tint: vec4\n"
                                    "    turn: quat\n"
                                    "    mood: Mood\n"
                                    "    title: string\n"
                                    "    target: ref\n"
                                    "    part: component_ref\n"
                                    "    next: prefab\n"
                                    "    shared: pointer\n"
                                    "    slot: Slot\n"
                                    "    pair: array<Slot, 2>\n"
                                    "    numbers: list<i32>\n"
                                    "    empty: list<i32>\n"
                                    "    words: list<string>\n"
                                    "    grid: list<list<i32>>\n"
                                    "    slots: list<Slot>\n"
                                    "    prices: map<string, i32>\n"
                                    "    parts: map<ref, list<component_ref>>\n"
                                    "    extra: any\n"
                                    "    heat: {type: i32, default: 7, transient: true}\n"
                                    "    notes: {type: list<string>, transient: true}\n";

static const char sampler[] =
    "components:\n"
    "  Collider: {shape: box, radius: 2, size: [3, 4], points: [[1, 2]]}\n"
    "  Motion: {velocity: [1, 2, 3], acceleration: [4, 5, 6], drag: 0.5}\n"
    "  Sprite: {texture: a.png, color: [0.5, 0.25, 0, 1], layer: -3}\n"
    "  Transform: {position: [1, 2, 3], rotation: [0, 1, 0, 0], scale: [4, 5, 6]}\n"
    "  Sampler:\n"
    "    {flag: true, tiny: -128, small: -32768, medium: -2147483648,\n"
    "     large: -9223372036854775808, byte: 255, word: 65535, mask: 4294967295,\n"
    "     serial: 18446744073709551615, single: 0.1, precise: 0.1, plane: [1, 2],\n"
    "     space: [1, 2, 3], tint: [1, 2, 3, 4], turn: [1, 0, 0, 0], mood: angry,\n"
    "     title: Caf\xC3\xA9, target: Child, part: 'Child:Cargo', next: sampler,\n"
    "     slot: {label: first, owner: ., counts: [1]},\n"
    "     pair: [{label: a, owner: Child, counts: [2]}, {label: b}],\n"
    "     numbers: [1, 2, 3], words: [x, y], grid: [[1], [], [2, 3]],\n"
    "     slots: [{label: c, owner: Child, counts: [4, 5]}],\n"
    "     prices: {tea: 2, ale: 1}, parts: {Child: ['.:Sprite', 'Child:Cargo']},\n"
    "     extra: {list: [null, true, -1, 2.5, text, {$ref: Child}], map: {deep: [1]}}}\n"
    "children: [{name: Child, components: {Cargo: {weight: 1}}}]\n";

static void count_warning(void *user, pf_severity severity, const pf_error *problem) {
    (void)problem;
    ((test_scene *)user)->warnings += severity == PF_SEVERITY_WARNING;
}

static void register_types(pf_store *store) {
    scene.cargo = PF_REGISTER(store, Cargo, PF_FIELD(Cargo, weight, "i32"));
    scene.links = PF_REGISTER(
        store, Links, PF_FIELD(Links, target, "ref"), PF_FIELD(Links, part, "component_ref"),
        PF_FIELD(Links, many, "list<ref>"), PF_FIELD(Links, scores, "map<ref, i32>"),
        PF_FIELD_WITH(Links, kept, "ref", PF_FIELD_KEEP),
        PF_FIELD_WITH(Links, kept_many, "list<ref>", PF_FIELD_KEEP));
    scene.bulk = PF_REGISTER(store, Bulk, PF_FIELD(Bulk, cells, "array<i32, 100>"));
    scene.tag = pf_store_register_struct(store, &(pf_struct_desc){.name = "Tag", .alignment = 1});
    ck_assert_msg(scene.cargo && scene.links && scene.bulk && scene.tag, "%s",
                  pf_last_error()->message);
}

void scene_open(void) {
    scene = (test_scene){0};
    scene.store = pf_store_create(&(pf_store_desc){.allocator = test_allocator_use(&scene.counts),
                                                   .log = {count_warning, &scene}});
    ck_assert_ptr_nonnull(scene.store);
    register_types(scene.store);

    char row[ROW_LENGTH * 80];
    int used = snprintf(row, sizeof row, "children:\n");
    for (int i = 0; i < ROW_LENGTH; i++)
        used +=
            snprintf(row + used, sizeof row - (size_t)used,
                     "  - {name: '%d', id: c%d, components: {Cargo: {weight: %d}}}\n", i, i, i);
    ASSERT_OK(LOAD_FILES(scene.store, "bullet.prefab.yaml", bullet, "ship.prefab.yaml", ship,
                         "row.prefab.yaml", row, "sampler.types.yaml", sampler_types,
                         "sampler.prefab.yaml", sampler));
    scene.sampler = pf_store_find_type(scene.store, "Sampler");
    scene_new_world(NULL);
}

void scene_close(void) {
    pf_world_destroy(scene.world);
    pf_store_destroy(scene.store);
    ck_assert_uint_eq(scene.counts.blocks, 0);
}

void scene_use(TCase *tests) {
    tcase_add_checked_fixture(tests, scene_open, scene_close);
}

/* Silent when it passes, as Check writes down every assertion that does. */
static void require(bool condition, const char *what) {
    if (!condition)
        ck_abort_msg("no %s; the last error is: %s", what, pf_last_error()->message);
}

static void *found(void *pointer, const char *what) {
    require(pointer != NULL, what);
    return pointer;
}

pf_world *scene_new_world(const pf_world_desc *desc) {
    pf_world_destroy(scene.world);
    scene.world = found(pf_world_create(scene.store, desc), "world");
    return scene.world;
}

pf_object must(pf_object object) {
    require(object.id != 0, "object");
    return object;
}

pf_prefab *scene_prefab(const char *name) {
    return found(pf_store_find_prefab(scene.store, name), name);
}

pf_object scene_spawn(const char *name) {
    return must(pf_instantiate(scene.world, name, NULL));
}

pf_object scene_create(const char *name, pf_object parent) {
    return must(pf_create(scene.world, name, parent));
}

pf_object scene_find(pf_object from, const char *path) {
    pf_object object = pf_find(scene.world, from, path);
    require(object.id != 0, path);
    return object;
}

void *scene_get(pf_object object, pf_type type) {
    return found(pf_get(scene.world, object, type), "component");
}

void *scene_add(pf_object object, pf_type type) {
    return found(pf_add(scene.world, object, type), "added component");
}

void *scene_field(pf_object object, const char *path) {
    return found(pf_field(scene.world, object, path, NULL), path);
}

Cargo *cargo_of(pf_object object) {
    return scene_get(object, scene.cargo);
}

Links *links_of(pf_object object) {
    return scene_get(object, scene.links);
}

pf_transform *transform_of(pf_object object) {
    return scene_get(object, PF_TRANSFORM);
}

pf_object ref_at(const pf_list *list, size_t index) {
    return *(pf_object *)found(pf_list_at(list, index), "element");
}

size_t scene_count(pf_type type) {
    pf_query query;
    size_t count = 0;
    ASSERT_OK(
        pf_query_begin(&query, scene.world, type ? &(pf_query_desc){.types = {type}} : NULL));
    while (pf_query_next(&query))
        count += query.count;
    pf_query_end(&query);
    return count;
}
