/* The strategies agree on generated hierarchies with up to 300 generated component types. */
#include "support/growing_text.h"
#include "support/scene.h"
#include "support/trees.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_TYPES 300
#define MAX_FIELDS 5
#define NESTABLE_TYPES 4

/* A field type with a value of it, in which '#' is a digit and '@' the path of an object. */
typedef struct kind {
    const char *type, *value;
} kind;

static const kind leaves[] = {{"bool", "true"},
                              {"i8", "-##"},
                              {"i16", "-1###"},
                              {"i32", "1########"},
                              {"i64", "-1#################"},
                              {"u8", "1##"},
                              {"u16", "5####"},
                              {"u32", "3#########"},
                              {"u64", "17##################"},
                              {"f32", "#.####e-1#"},
                              {"f64", "#.###############"},
                              {"vec2", "[#, #]"},
                              {"vec3", "[#, #, #.5]"},
                              {"vec4", "[#, #, #, #]"},
                              {"quat", "[0, 1, 0, 0]"},
                              {"Mood", "angry"},
                              {"string", "text##"},
                              {"ref", "@"},
                              {"component_ref", "'@:Transform'"},
                              {"prefab", "bullet"},
                              {"pointer", NULL},
                              {"any", "[#, #.5, word, null, {k#: {$ref: @}}]"}};

#define LEAF_COUNT (sizeof leaves / sizeof *leaves)

typedef enum wrapper {
    WRAP_LIST,
    WRAP_ARRAY,
    WRAP_STRING_MAP,
    WRAP_INTEGER_MAP,
    WRAP_REF_MAP,
    WRAPPER_COUNT
} wrapper;

typedef struct field {
    wrapper wrappers[3];
    size_t depth;
    size_t leaf; /* from LEAF_COUNT on, an earlier generated type */
    bool keep, transient;
} field;

typedef struct generator {
    uint64_t random;
    growing_text *file;
    size_t type_count, object_count, fields_made;
    size_t field_counts[MAX_TYPES];
    field fields[MAX_TYPES][MAX_FIELDS];
} generator;

static size_t below(generator *maker, size_t limit) {
    return random_below(&maker->random, (uint32_t)limit);
}

static field invent_field(generator *maker, size_t type) {
    field made = {.leaf = maker->fields_made++ % LEAF_COUNT};
    if (type >= NESTABLE_TYPES && below(maker, 8) == 0)
        made.leaf = LEAF_COUNT + below(maker, NESTABLE_TYPES);
    made.depth = below(maker, 2) ? 0 : below(maker, 4);
    for (size_t i = 0; i < made.depth; i++)
        made.wrappers[i] = (wrapper)below(maker, WRAPPER_COUNT);
    made.keep = below(maker, 10) == 0;
    made.transient = !made.keep && below(maker, 10) == 0;
    return made;
}

static void write_field_type(growing_text *file, const field *described) {
    const char *openings[] = {"list<", "array<", "map<string, ", "map<i32, ", "map<ref, "};
    for (size_t i = 0; i < described->depth; i++)
        text_print(file, "%s", openings[described->wrappers[i]]);
    if (described->leaf < LEAF_COUNT)
        text_print(file, "%s", leaves[described->leaf].type);
    else
        text_print(file, "T%zu", described->leaf - LEAF_COUNT);
    for (size_t i = described->depth; i > 0; i--)
        text_print(file, "%s", described->wrappers[i - 1] == WRAP_ARRAY ? ", 2>" : ">");
}

static void write_types(generator *maker) {
    text_print(maker->file, "Unused: {fields: {}}\n");
    for (size_t type = 0; type < maker->type_count; type++) {
        text_print(maker->file, "T%zu: {fields: {", type);
        maker->field_counts[type] =
            type < NESTABLE_TYPES ? MAX_FIELDS : below(maker, MAX_FIELDS + 1);
        for (size_t i = 0; i < maker->field_counts[type]; i++) {
            const field *made = &maker->fields[type][i];
            maker->fields[type][i] = invent_field(maker, type);
            text_print(maker->file, "f%zu: {type: '", i);
            write_field_type(maker->file, made);
            text_print(maker->file, "', keep: %s, transient: %s}, ", made->keep ? "true" : "false",
                       made->transient ? "true" : "false");
        }
        text_print(maker->file, "}}\n");
    }
}

static void write_struct(generator *maker, size_t type);

static void write_leaf(generator *maker, size_t leaf) {
    if (leaf >= LEAF_COUNT) {
        write_struct(maker, leaf - LEAF_COUNT);
        return;
    }
    for (const char *next = leaves[leaf].value; *next; next++) {
        if (*next == '#')
            text_print(maker->file, "%zu", below(maker, 10));
        else if (*next == '@')
            text_print(maker->file, "$n%zu", below(maker, maker->object_count));
        else
            text_print(maker->file, "%c", *next);
    }
}

static void write_value(generator *maker, const field *described, size_t level) {
    if (level == described->depth) {
        write_leaf(maker, described->leaf);
        return;
    }
    wrapper outer = described->wrappers[level];
    size_t count = below(maker, level + 1 == described->depth && below(maker, 4) == 0 ? 14 : 3);
    if (outer == WRAP_ARRAY)
        count = 2;
    if (outer == WRAP_REF_MAP && count > maker->object_count)
        count = maker->object_count;
    size_t first = below(maker, maker->object_count);
    text_print(maker->file, "%c", outer <= WRAP_ARRAY ? '[' : '{');
    for (size_t i = 0; i < count; i++) {
        if (outer == WRAP_REF_MAP)
            text_print(maker->file, "$n%zu: ", (first + i) % maker->object_count);
        else if (outer > WRAP_ARRAY)
            text_print(maker->file, "%zu: ", 100 - i);
        write_value(maker, described, level + 1);
        text_print(maker->file, ", ");
    }
    text_print(maker->file, "%c", outer <= WRAP_ARRAY ? ']' : '}');
}

static void write_struct(generator *maker, size_t type) {
    text_print(maker->file, "%c", '{');
    for (size_t i = 0; i < maker->field_counts[type]; i++) {
        const field *described = &maker->fields[type][i];
        bool writable = described->leaf >= LEAF_COUNT || leaves[described->leaf].value;
        if (!writable || described->keep || described->transient || below(maker, 8) == 0)
            continue;
        text_print(maker->file, "f%zu: ", i);
        write_value(maker, described, 0);
        text_print(maker->file, ", ");
    }
    text_print(maker->file, "%c", '}');
}

/* Writes objects `first` up to `end`, under the first. Object 0 has every type. */
static void write_objects(generator *maker, size_t first, size_t end) {
    text_print(maker->file, "{id: n%zu, name: o%zu, active: %s, components: {Transform: {}, ",
               first, first, below(maker, 8) ? "true" : "false");
    for (size_t type = 0; type < maker->type_count; type++) {
        if (first > 0 && below(maker, maker->type_count) > 2)
            continue;
        text_print(maker->file, "\nT%zu: ", type);
        write_struct(maker, type);
        text_print(maker->file, ", ");
    }
    text_print(maker->file, "}, children: [");
    for (size_t child = first + 1; child < end;) {
        size_t next = child + 1 + below(maker, (end - child + 2) / 3);
        write_objects(maker, child, next);
        text_print(maker->file, ",\n");
        child = next;
    }
    text_print(maker->file, "]}");
}

static void load_generated(uint64_t seed, size_t types, size_t objects) {
    static generator maker;
    maker = (generator){.random = seed, .type_count = types, .object_count = objects};
    growing_text declarations = {0}, prefab = {0};
    maker.file = &declarations;
    write_types(&maker);
    maker.file = &prefab;
    write_objects(&maker, 0, objects);
    maker.file = NULL;
    ASSERT_OK(LOAD_FILES(scene.store, "made.types.yaml", declarations.data, "made.prefab.yaml",
                         prefab.data));
    free(declarations.data);
    free(prefab.data);
}

static void assert_clones_equal(pf_object source) {
    char *expected = tree_json(scene.world, source);
    for (int strategy = 0; strategy < STRATEGY_COUNT; strategy++) {
        pf_spawn_desc desc = {.strategy = (pf_strategy)strategy};
        pf_object copy = must(pf_clone(scene.world, source, &desc));
        ASSERT_TEXT(tree_json(scene.world, copy), expected);
        ASSERT_OK(pf_destroy(scene.world, copy));
    }
    free(expected);
}

static const struct {
    size_t types, objects;
} sizes[] = {{0, 1},   {0, 70}, {1, 1},    {2, 5},   {9, 64},
             {33, 65}, {64, 2}, {65, 130}, {257, 9}, {300, 40}};

START_TEST(all_strategies_give_the_same_trees) {
    pf_world *world = scene.world;
    load_generated((uint64_t)_i + 1, sizes[_i].types, sizes[_i].objects);
    pf_object root =
        must(pf_instantiate(world, "made", &(pf_spawn_desc){.strategy = PF_CLONE_SERIALIZED}));
    ck_assert_uint_eq(pf_world_count(world), sizes[_i].objects);
    ck_assert_uint_eq(pf_components_of(world, root, NULL, 0), sizes[_i].types + 1);
    char *expected = tree_json(world, root);
    for (int strategy = 0; strategy < STRATEGY_COUNT; strategy++) {
        pf_object roots[3];
        ASSERT_OK(pf_instantiate_many(world, scene_prefab("made"), 3, roots,
                                      &(pf_spawn_desc){.strategy = (pf_strategy)strategy}));
        ASSERT_TEXT(tree_json(world, roots[2]), expected);
    }
    free(expected);

    assert_clones_equal(root);
    scene_add(root, scene.sampler);
    pf_object added = scene_create("added", root), first = pf_first_child(world, root);
    if (first.id != added.id)
        ASSERT_OK(pf_attach(world, first, added, PF_ATTACH_KEEP_LOCAL));
    assert_clones_equal(root);
    assert_clones_equal(first);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_loop_test(tests, all_strategies_give_the_same_trees, 0,
                        (int)(sizeof sizes / sizeof *sizes));
}
