/* Built-in types, expressions, ids, drafts and holds. */
#include "support/declare.h"
#include "types/bare_store.h"

#include <pthread.h>
#include <stdio.h>

static pf_type id_of(const char *name) {
    const pfi_type *type = declared_type(store, name);
    return type ? type->id : 0;
}

START_TEST(built_in_types_have_their_public_ids) {
    const char *names[] = {"Transform", "Motion", "Sprite",        "Collider", "ColliderShape",
                           "bool",      "i8",     "i16",           "i32",      "i64",
                           "u8",        "u16",    "u32",           "u64",      "f32",
                           "f64",       "vec2",   "vec3",          "vec4",     "quat",
                           "string",    "ref",    "component_ref", "prefab",   "pointer",
                           "any"};
    ck_assert_uint_eq(PFI_COUNT_OF(names), PF_ANY);
    for (pf_type id = 1; id <= PF_ANY; id++) {
        ck_assert_uint_eq(pf_store_find_type(store, names[id - 1]), id);
        ck_assert_str_eq(pf_store_type_name(store, id), names[id - 1]);
    }
    ck_assert_ptr_eq(declared_type(store, "any")->element, declared_type(store, "map<any, any>"));
    ck_assert_uint_eq(declared_type(store, "list<any>")->element->id, PF_ANY);
    ck_assert_ptr_eq(declared_field(store, "Collider", "points")->type,
                     declared_type(store, "list<vec2>"));
}
END_TEST

START_TEST(built_in_defaults_are_zero_but_for_rotation_scale_and_color) {
    ck_assert_mem_eq(declared_default(store, "Transform", NULL),
                     (&(pf_transform){{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}), sizeof(pf_transform));
    ck_assert_mem_eq(declared_default(store, "Motion", NULL), &(pf_motion){.drag = 0},
                     sizeof(pf_motion));
    ck_assert_mem_eq(declared_default(store, "Sprite", "color"), (&(pf_vec4){1, 1, 1, 1}),
                     sizeof(pf_vec4));
    ck_assert_mem_eq(declared_default(store, "quat", NULL), (&(pf_quat){0, 0, 0, 1}),
                     sizeof(pf_quat));
}
END_TEST

START_TEST(a_declared_copy_of_a_built_in_is_described_alike) {
    ASSERT_OK(DECLARE(store, "[{name Copy fields [{name shape type ColliderShape} "
                             "{name radius type f32} {name size type vec2} "
                             "{name points type list<vec2>}]}]"));
    const pfi_type *copy = declared_type(store, "Copy"), *real = declared_type(store, "Collider");
    ck_assert_uint_eq(copy->size, real->size);
    ck_assert_uint_eq(copy->alignment, real->alignment);
    ck_assert_uint_eq(copy->holds, real->holds);
    ck_assert_uint_eq(copy->depth, real->depth);
    for (uint32_t i = 0; i < real->field_count; i++)
        ck_assert_uint_eq(copy->fields[i].offset, real->fields[i].offset);
}
END_TEST

START_TEST(an_expression_is_one_type_in_any_spacing) {
    ck_assert_uint_eq(id_of("map<string, list<ref>>"), 0);
    pf_type id = pf_store_find_type(store, " map <string,list< ref > > ");
    ck_assert_str_eq(pf_store_type_name(store, id), "map<string, list<ref>>");
    ck_assert_uint_eq(id_of("map<string,list<ref>>"), id);
    ck_assert_uint_eq(declared_type(store, "map<string, list<ref>>")->holds,
                      PFI_HOLDS_MEMORY | PFI_HOLDS_REFS);

    ck_assert_str_eq(pf_store_type_name(store, pf_store_find_type(store, "array<vec3,03>")),
                     "array<vec3, 3>");
    ck_assert_uint_eq(declared_type(store, "array<vec3, 3>")->size, 36);

    typedef struct entry {
        uint8_t key;
        double value;
    } entry;
    ck_assert(pf_store_find_type(store, "map<u8, f64>"));
    ck_assert_uint_eq(declared_type(store, "map<u8, f64>")->entry_size, sizeof(entry));
    ck_assert_uint_eq(declared_type(store, "map<u8, f64>")->value_offset, offsetof(entry, value));

    ASSERT_OK(DECLARE(store, "[{name Other}]"));
    ck_assert_uint_eq(id_of("map<string, list<ref>>"), id);
}
END_TEST

static const struct {
    const char *text;
    pf_status status;
    const char *words;
} bad_expressions[] = {
    {"Transfrom", PF_ERROR_NOT_FOUND, "did you mean 'Transform'"},
    {"list<strng>", PF_ERROR_NOT_FOUND, "did you mean 'string'"},
    {"map<string", PF_ERROR_FORMAT, "add quotes"},
    {"list<array<i32", PF_ERROR_FORMAT, "add quotes"},
    {"list<i32", PF_ERROR_FORMAT, "'>' is missing"},
    {"list<>", PF_ERROR_FORMAT, "name is missing"},
    {"list<list>", PF_ERROR_FORMAT, "list<T>"},
    {"list<i32, i32>", PF_ERROR_FORMAT, "list<T>"},
    {"map<i32>", PF_ERROR_FORMAT, "map<K, V>"},
    {"list<i32>>", PF_ERROR_FORMAT, "after its end"},
    {"set<i32>", PF_ERROR_FORMAT, "only list, map, array and shared"},
    {"array<i32, 0>", PF_ERROR_FORMAT, "at least 1"},
    {"array<i32, -1>", PF_ERROR_FORMAT, "whole number"},
    {"array<u8, 4294967297>", PF_ERROR_LIMIT, "too long"},
    {"array<array<u8, 65536>, 65536>", PF_ERROR_LIMIT, "larger than"},
};

START_TEST(a_bad_expression_names_its_fault_and_changes_nothing) {
    size_t bytes = counts.bytes;
    ck_assert_uint_eq(pf_store_find_type(store, bad_expressions[_i].text), 0);
    ASSERT_LAST_ERROR(bad_expressions[_i].status, bad_expressions[_i].words);
    ck_assert_uint_eq(counts.bytes, bytes);
    ck_assert_uint_eq(store->registry.epoch, 1);
}
END_TEST

static pf_type find_nested_list(int depth) {
    char text[400];
    int length = 0;
    for (int i = 0; i <= 2 * depth; i++)
        length += snprintf(text + length, sizeof text - (size_t)length, "%s",
                           i < depth    ? "list<"
                           : i == depth ? "i32"
                                        : ">");
    return pf_store_find_type(store, text);
}

START_TEST(expressions_nest_up_to_the_limit) {
    ck_assert(find_nested_list(PFI_MAX_TYPE_DEPTH));
    ck_assert(!find_nested_list(PFI_MAX_TYPE_DEPTH + 1));
    ASSERT_LAST_ERROR(PF_ERROR_LIMIT, "too deeply");
}
END_TEST

START_TEST(only_a_struct_is_a_component) {
    pfi_schema *schema = pfi_registry_current(&store->registry);
    ck_assert_uint_eq(pfi_schema_component(schema, PF_MOTION)->id, PF_MOTION);
    ck_assert_ptr_null(pfi_schema_component(schema, PF_VEC3));
    ASSERT_LAST_ERROR(PF_ERROR_TYPE, "'vec3'");
    ck_assert_ptr_null(pfi_schema_component(schema, 999));
    ASSERT_LAST_ERROR(PF_ERROR_NOT_FOUND, "999");
    ck_assert_ptr_null(pfi_schema_component_named(schema, pfi_text_of("strite")));
    ASSERT_LAST_ERROR(PF_ERROR_NOT_FOUND, "did you mean 'Sprite'");
    ck_assert_ptr_null(pfi_schema_find(schema, (pfi_text){0}));
    pfi_schema_release(schema);
}
END_TEST

#define PILOT(health, more)                                                                       \
    "[{name Pilot fields [{name health type i32 default " health "} {name log type "              \
    "list<string> default [a b]} {name heat type f32 transient true default " more "}]}]"

START_TEST(an_unchanged_draft_is_the_current_schema) {
    ASSERT_OK(DECLARE(store, PILOT("1", "2")));
    pfi_schema *current = pfi_registry_current(&store->registry);
    pfi_registry_enter(&store->registry);
    ck_assert_ptr_ne(DRAFT(store, PILOT("5", "2")), current);
    ck_assert_ptr_ne(DRAFT(store, PILOT("1", "5")), current);
    ck_assert_ptr_eq(DRAFT(store, PILOT("1", "2")), current);
    uint64_t epoch = store->registry.epoch;
    ASSERT_OK(pfi_registry_commit(&store->registry, false));
    ck_assert_uint_eq(store->registry.epoch, epoch + 1);
    pfi_registry_leave(&store->registry);
    pfi_schema_release(current);
}
END_TEST

START_TEST(reloads_reuse_descriptors_and_keep_memory_flat) {
    ASSERT_OK(DECLARE(store, "[{name Pilot fields [{name other type list<u8>}]}]"));
    ASSERT_OK(DECLARE(store, PILOT("1", "2")));
    ASSERT_OK(DECLARE(store, PILOT("3", "2")));
    const pfi_type *pilot = declared_type(store, "Pilot");
    size_t bytes = counts.bytes;
    for (int round = 0; round < 20; round++) {
        ASSERT_OK(DECLARE(store, PILOT("7", "2")));
        ck_assert_ptr_eq(declared_type(store, "Pilot"), pilot);
        ck_assert_int_eq(*(const int32_t *)declared_default(store, "Pilot", "health"), 7);
        ASSERT_OK(DECLARE(store, "[{name Pilot fields [{name other type list<u8>}]}]"));
        ASSERT_OK(DECLARE(store, "[]"));
        ASSERT_OK(DECLARE(store, PILOT("1", "2")));
        ck_assert_uint_eq(counts.bytes, bytes);
    }
}
END_TEST

START_TEST(an_abandoned_draft_uses_up_nothing) {
    size_t bytes = counts.bytes;
    pfi_registry_enter(&store->registry);
    pfi_schema *draft = pfi_schema_retain(DRAFT(store, PILOT("1", "2")));
    pfi_registry_leave(&store->registry);
    const pfi_type *pilot = pfi_schema_find(draft, pfi_text_of("Pilot"));
    pf_type first_id = pilot->id;
    pfi_schema_release(draft);
    ck_assert_uint_eq(counts.bytes, bytes);
    ck_assert_uint_eq(id_of("Pilot"), 0);
    ASSERT_OK(DECLARE(store, "[{name Other}]"));
    ck_assert_uint_eq(id_of("Other"), first_id);
}
END_TEST

START_TEST(a_name_keeps_its_id_while_it_is_away) {
    ASSERT_OK(DECLARE(store, "[{name A fields [{name x type list<B>}]} {name B}]"));
    pf_type a = id_of("A"), list = id_of("list<B>");
    ASSERT_OK(DECLARE(store, "[{name C}]"));
    ck_assert_uint_eq(id_of("A") + id_of("list<B>"), 0);
    ck_assert_ptr_null(pf_store_type_name(store, a));
    ck_assert_uint_gt(id_of("C"), list);
    ASSERT_OK(DECLARE(store, "[{name B} {name A fields [{name y type list<B>}]}]"));
    ck_assert_uint_eq(id_of("A"), a);
    ck_assert_uint_eq(id_of("list<B>"), list);
}
END_TEST

START_TEST(a_renamed_type_and_its_containers_keep_their_ids) {
    ASSERT_OK(DECLARE(store, "[{name Old} {name User fields [{name x type map<i32,Old>}]}]"));
    pf_type old = id_of("Old"), map = id_of("map<i32, Old>");
    const char *old_name = pf_store_type_name(store, old);
    ASSERT_OK(DECLARE(store, "[{name New renamed_from [Old]} "
                             "{name User fields [{name x type map<i32,New>}]}]"));
    ck_assert_uint_eq(id_of("New"), old);
    ck_assert_uint_eq(id_of("map<i32, Old>"), map);
    ck_assert_str_eq(pf_store_type_name(store, map), "map<i32, New>");
    ck_assert_str_eq(old_name, "Old");

    ASSERT_OK(DECLARE(store, "[{name Old} {name New}]"));
    ck_assert_uint_eq(id_of("New"), old);
    ck_assert_uint_ne(id_of("Old"), old);
}
END_TEST

#define SHIP(fields, part, moods)                                                                 \
    "[{name Ship fields [" fields " {name parts type list<Part>}]} {name Part fields [" part      \
    " {name mood type Mood}]} {name Mood enum [" moods "]}]"
#define FIELDS "{name a type f32} {name b type f32} {name target type ref}"
#define PART "{name mass type i32}"
#define MOODS "{name calm} {name angry}"

static const char *const refused_while_held[][2] = {
    {"[]", "no longer declared"},
    {"[{name Ship enum [{name a}]}]", "another kind"},
    {SHIP("{name b type f32} {name a type f32} {name target type ref}", PART, MOODS), "moved"},
    {SHIP("{name a type i32} {name b type f32} {name target type ref}", PART, MOODS), "'a'"},
    {SHIP("{name c type f32} {name b type f32} {name target type ref}", PART, MOODS), "gone"},
    {SHIP("{name a type f32} {name b type f32} {name target type ref keep true}", PART, MOODS),
     "flags"},
    {SHIP(FIELDS, "{name mass type i32 transient true}", MOODS), "'mass' of 'Part'"},
    {SHIP(FIELDS, PART " {name more type u8}", MOODS), "of 'Part'"},
    {SHIP(FIELDS, PART, "{name angry} {name calm}"), "another number"},
    {SHIP(FIELDS, PART, "{name calm}"), "'angry' of 'Mood' is gone"},
};

START_TEST(a_held_type_keeps_its_memory_layout) {
    ASSERT_OK(DECLARE(store, SHIP(FIELDS, PART, MOODS)));
    const pfi_type *ship = declared_type(store, "Ship");
    ASSERT_OK(pfi_registry_hold(&store->registry, ship));
    ASSERT_OK(pfi_registry_hold(&store->registry, ship));
    pfi_registry_let_go(&store->registry, ship);
    size_t bytes = counts.bytes;
    uint64_t epoch = store->registry.epoch;

    ASSERT_FAILS(DECLARE(store, refused_while_held[_i][0]), PF_ERROR_BUSY, "'Ship'");
    ASSERT_LAST_ERROR(PF_ERROR_BUSY, refused_while_held[_i][1]);
    ck_assert_ptr_eq(declared_type(store, "Ship"), ship);
    ck_assert_uint_eq(counts.bytes, bytes);
    ck_assert_uint_eq(store->registry.epoch, epoch);

    pfi_registry_let_go(&store->registry, ship);
    ASSERT_OK(DECLARE(store, refused_while_held[_i][0]));
    pfi_schema *schema = pfi_registry_current(&store->registry);
    ck_assert(!pfi_registry_fits(&store->registry, ship, schema));
    pfi_schema_release(schema);
}
END_TEST

START_TEST(a_held_type_may_be_renamed_and_gain_defaults_and_enum_values) {
    ASSERT_OK(DECLARE(store, SHIP(FIELDS, PART, MOODS)));
    const pfi_type *ship = declared_type(store, "Ship");
    ASSERT_OK(pfi_registry_hold(&store->registry, ship));
    ASSERT_OK(
        DECLARE(store, SHIP("{name speed type f32 default 3 renamed_from [a]} "
                            "{name b type f32} {name target type ref}",
                            PART, "{name calm} {name cross renamed_from [angry]} {name sad}")));
    ck_assert_ptr_ne(declared_type(store, "Ship"), ship);
    ck_assert_uint_eq(id_of("Ship"), ship->id);
    ASSERT_OK(pfi_registry_hold(&store->registry, ship));
}
END_TEST

/* Each level names the next twice, so that a walk along every path would never end. */
static pf_status declare_diamonds(const char *leaf) {
    char text[2000];
    int length = snprintf(text, sizeof text, "[{name T30 fields [%s]}", leaf);
    for (int i = 0; i < 30; i += 2)
        length += snprintf(text + length, sizeof text - (size_t)length,
                           "{name T%d fields [{name a type list<T%d>} {name b type map<u8,T%d>} "
                           "{name c type list<T%d>} {name d type list<T%d>}]}",
                           i, i + 2, i + 2, i + 2, i + 2);
    snprintf(text + length, sizeof text - (size_t)length, "]");
    return DECLARE(store, text);
}

START_TEST(layouts_are_compared_once_for_each_type) {
    ASSERT_OK(declare_diamonds("{name x type i32}"));
    ASSERT_OK(pfi_registry_hold(&store->registry, declared_type(store, "T0")));
    ASSERT_OK(declare_diamonds("{name y type i32 renamed_from [x]}"));
    ASSERT_FAILS(declare_diamonds("{name y type i64}"), PF_ERROR_BUSY, "'T30'");
}
END_TEST

typedef struct reader_thread {
    pf_store *store;
    atomic_bool stop;
    size_t torn;
} reader_thread;

static void *read_defaults(void *argument) {
    reader_thread *reader = argument;
    pfi_registry *registry = &reader->store->registry;
    do {
        pfi_schema *schema = pfi_registry_current(registry);
        const pfi_type *pair = pfi_schema_find(schema, pfi_text_of("Pair"));
        const int32_t *numbers = schema->defaults[pair->id];
        if (numbers[0] != numbers[1] || pfi_registry_hold(registry, pair) != PF_OK)
            reader->torn++;
        else
            pfi_registry_let_go(registry, pair);
        pfi_schema_release(schema);
    } while (!reader->stop);
    return NULL;
}

START_TEST(another_thread_sees_only_whole_schemas) {
    const char *versions[] = {
        "[{name Pair fields [{name a type i32 default 1} {name b type i32 default 1}]}]",
        "[{name Pair fields [{name a type i32 default 2} {name b type i32 default 2}]}]"};
    reader_thread reader = {.store = pf_store_create(NULL)};
    ASSERT_OK(DECLARE(reader.store, versions[0]));
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, read_defaults, &reader), 0);
    for (int round = 1; round <= 200; round++) {
        char expression[32];
        snprintf(expression, sizeof expression, "array<u8, %d>", round);
        ck_assert(pf_store_find_type(reader.store, expression));
        ASSERT_OK(DECLARE(reader.store, versions[round % 2]));
    }
    reader.stop = true;
    pthread_join(thread, NULL);
    ck_assert_uint_eq(reader.torn, 0);
    pf_store_destroy(reader.store);
}
END_TEST

START_TEST(a_registry_starts_whole_or_not_at_all) {
    pf_status status = PF_ERROR_MEMORY;
    for (size_t call = 1; status != PF_OK; call++) {
        test_allocator failing = {.fail_at = call};
        pfi_registry registry;
        status = pfi_registry_init(&registry, test_allocator_use(&failing), (pf_log){0});
        ck_assert_int_eq(status, failing.calls < call ? PF_OK : PF_ERROR_MEMORY);
        if (status == PF_OK)
            pfi_registry_free(&registry);
        ck_assert_uint_eq(failing.blocks, 0);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, built_in_types_have_their_public_ids);
    tcase_add_test(tests, built_in_defaults_are_zero_but_for_rotation_scale_and_color);
    tcase_add_test(tests, a_declared_copy_of_a_built_in_is_described_alike);
    tcase_add_test(tests, an_expression_is_one_type_in_any_spacing);
    tcase_add_loop_test(tests, a_bad_expression_names_its_fault_and_changes_nothing, 0,
                        PFI_COUNT_OF(bad_expressions));
    tcase_add_test(tests, expressions_nest_up_to_the_limit);
    tcase_add_test(tests, only_a_struct_is_a_component);
    tcase_add_test(tests, an_unchanged_draft_is_the_current_schema);
    tcase_add_test(tests, reloads_reuse_descriptors_and_keep_memory_flat);
    tcase_add_test(tests, an_abandoned_draft_uses_up_nothing);
    tcase_add_test(tests, a_name_keeps_its_id_while_it_is_away);
    tcase_add_test(tests, a_renamed_type_and_its_containers_keep_their_ids);
    tcase_add_loop_test(tests, a_held_type_keeps_its_memory_layout, 0,
                        PFI_COUNT_OF(refused_while_held));
    tcase_add_test(tests, a_held_type_may_be_renamed_and_gain_defaults_and_enum_values);
    tcase_add_test(tests, layouts_are_compared_once_for_each_type);
    tcase_add_test(tests, another_thread_sees_only_whole_schemas);
    tcase_add_test(tests, a_registry_starts_whole_or_not_at_all);
}
