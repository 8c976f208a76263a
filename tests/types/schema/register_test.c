/* Registering a program's structs and enums, and binding declarations to them. */
#include "support/declare.h"
#include "support/folder.h"
#include "types/bare_store.h"
#include "types/types.h"

#include <stdio.h>

#define FORMERLY(...) ((const char *const[]){__VA_ARGS__, NULL})
#define DEFAULT_OF(Type, name) (*(const Type *)declared_default(store, name, NULL))

typedef struct Pilot {
    bool ace;
    int16_t health;
    pf_object target;
    pf_string call_sign;
    pf_list kills;
    double cache[2];
} Pilot;

static pf_type register_pilot(const Pilot *defaults) {
    pf_field_desc call_sign = PF_FIELD(Pilot, call_sign, "string");
    call_sign.default_text = "Rookie";
    pf_field_desc health = PF_FIELD(Pilot, health, "i16");
    const char *const *former = FORMERLY("hp");
    health.renamed_from = former;
    return PF_REGISTER_AS(store, "Pilot", Pilot, defaults, PF_FIELD(Pilot, ace, "bool"), health,
                          PF_FIELD_WITH(Pilot, target, "ref", PF_FIELD_KEEP), call_sign,
                          PF_FIELD(Pilot, kills, "list< i32 >"), PF_OPAQUE(Pilot, cache));
}

static pf_type register_mood(void) {
    pf_enum_value_desc values[] = {{"angry", 7, NULL, NULL},
                                   {"calm", -2, FORMERLY("quiet"), NULL}};
    return pf_store_register_enum(store, &(pf_enum_desc){"Mood", values, 2, NULL, NULL});
}

START_TEST(a_struct_is_described_as_the_program_has_it) {
    pf_type id = register_pilot(NULL);
    const pfi_type *pilot = declared_type(store, "Pilot");
    ck_assert_uint_eq(pilot->id, id);
    ck_assert(pilot->registered);
    ck_assert_uint_eq(pilot->size, sizeof(Pilot));
    ck_assert_uint_eq(pilot->alignment, _Alignof(Pilot));
    ck_assert_uint_eq(pilot->holds, PFI_HOLDS_REFS | PFI_HOLDS_MEMORY | PFI_HOLDS_TRANSIENTS);
    ck_assert_uint_eq(declared_field(store, "Pilot", "hp")->offset, offsetof(Pilot, health));
    ck_assert_uint_eq(declared_field(store, "Pilot", "target")->flags, PF_FIELD_KEEP);
    ck_assert_uint_eq(declared_field(store, "Pilot", "cache")->flags, PF_FIELD_TRANSIENT);
    ck_assert_int_eq(declared_field(store, "Pilot", "cache")->type->kind, PF_KIND_OPAQUE);
    ASSERT_FAILS(pfi_fail_unknown_field(pilot, pfi_text_of("helth")), PF_ERROR_NOT_FOUND,
                 "did you mean 'health'");
}
END_TEST

START_TEST(defaults_give_only_plain_fields) {
    Pilot defaults;
    memset(&defaults, 0xEE, sizeof defaults);
    defaults.ace = true;
    defaults.health = 100;
    ck_assert(register_pilot(&defaults));
    const Pilot *made = declared_default(store, "Pilot", NULL);
    ck_assert(made->ace);
    ck_assert_int_eq(made->health, 100);
    ck_assert_uint_eq(made->target.id, 0);
    ck_assert_str_eq(pf_string_text(made->call_sign), "Rookie");
    ck_assert_uint_eq(pf_list_count(&made->kills), 0);
    ck_assert_double_eq(made->cache[1], 0);
}
END_TEST

START_TEST(a_nested_transient_field_has_its_own_structs_default) {
    typedef struct Gun {
        int32_t ammo, heat;
    } Gun;
    typedef struct Ship {
        Gun guns[2];
    } Ship;
    ck_assert(PF_REGISTER_AS(store, "Gun", Gun, (&(Gun){1, 2}), PF_FIELD(Gun, ammo, "i32"),
                             PF_FIELD_WITH(Gun, heat, "i32", PF_FIELD_TRANSIENT)));
    ck_assert(PF_REGISTER_AS(store, "Ship", Ship, (&(Ship){{{10, 20}, {30, 40}}}),
                             PF_FIELD(Ship, guns, "array<Gun, 2>")));
    const Ship *made = declared_default(store, "Ship", NULL);
    ck_assert_int_eq(made->guns[1].ammo, 30);
    ck_assert_int_eq(made->guns[1].heat, 2);
}
END_TEST

START_TEST(an_enum_has_the_programs_numbers) {
    ck_assert(register_mood());
    const pfi_type *mood = declared_type(store, "Mood");
    ck_assert_int_eq(DEFAULT_OF(int32_t, "Mood"), 7);
    ck_assert_int_eq(pfi_type_enum_named(mood, pfi_text_of("quiet"))->value, -2);
    ck_assert_str_eq(pfi_type_enum_numbered(mood, -2)->name.text.data, "calm");
    ck_assert_ptr_null(pfi_type_enum_numbered(mood, 0));
    ASSERT_FAILS(pfi_fail_unknown_enum_value(mood, pfi_text_of("clam")), PF_ERROR_NOT_FOUND,
                 "did you mean 'calm'");
}
END_TEST

START_TEST(only_an_identical_type_can_be_registered_again) {
    Pilot defaults = {.health = 3};
    pf_type pilot = register_pilot(&defaults), mood = register_mood();
    size_t bytes = counts.bytes;
    defaults.target.id = 99;
    ck_assert_uint_eq(register_pilot(&defaults), pilot);
    ck_assert_uint_eq(register_mood(), mood);
    defaults.health = 4;
    ck_assert(!register_pilot(&defaults));
    ASSERT_LAST_ERROR(PF_ERROR_EXISTS, "'Pilot'");
    ck_assert(!pf_store_register_struct(store, &(pf_struct_desc){.name = "Pilot"}));
    ASSERT_LAST_ERROR(PF_ERROR_EXISTS, "'Pilot'");
    ck_assert(!pf_store_register_struct(
        store, &(pf_struct_desc){.name = "New", .renamed_from = FORMERLY("Mood")}));
    ASSERT_LAST_ERROR(PF_ERROR_EXISTS, "'Mood'");
    ck_assert_uint_eq(counts.bytes, bytes);
}
END_TEST

#define AT(label, kind, start, bytes)                                                             \
    { .name = (label), .type = (kind), .offset = (start), .size = (bytes) }

static const struct {
    const char *name;
    size_t size, alignment, field_count;
    pf_field_desc fields[2];
    pf_status status;
    const char *words;
} bad_structs[] = {
    {"S", 4, 4, 1, {AT("a", "f64", 0, 4)}, PF_ERROR_TYPE, "that of 'f64' is 8"},
    {"S", 12, 4, 2, {AT("a", "i32", 0, 4), AT("b", "i32", 8, 4)}, PF_ERROR_ARGUMENT, "offset 4"},
    {"S", 3, 1, 2, {AT("a", "u8", 0, 1), AT("b", "u8", 2, 1)}, PF_ERROR_ARGUMENT, "offset 1"},
    {"S", 8, 4, 1, {AT("a", "i32", 4, 4)}, PF_ERROR_ARGUMENT, "offset 0"},
    {"S", 8, 4, 1, {AT("a", "i32", 0, 4)}, PF_ERROR_ARGUMENT, "4 bytes at offset 4"},
    {"S", 1, 1, 0, {{0}}, PF_ERROR_ARGUMENT, "offset 0"},
    {"S", 8, 4, 2, {AT("b", "i32", 4, 4), AT("a", "vec2", 0, 8)}, PF_ERROR_ARGUMENT, "overlap"},
    {"S", 4, 4, 1, {AT("a", "i32", 4, 4)}, PF_ERROR_ARGUMENT, "pass the end"},
    {"S", 4, 4, 1, {AT("a", "i32", SIZE_MAX - 3, 4)}, PF_ERROR_ARGUMENT, "pass the end"},
    {"S", 5, 1, 2, {AT("a", "u8", 0, 1), AT("b", "i32", 1, 4)}, PF_ERROR_ARGUMENT, "alignment"},
    {"S", 32, 32, 1, {AT("a", NULL, 0, 32)}, PF_ERROR_ARGUMENT, "up to 16"},
    {"S", 6, 3, 1, {AT("a", NULL, 0, 6)}, PF_ERROR_ARGUMENT, "power of two"},
    {"S", 6, 4, 1, {AT("a", NULL, 0, 6)}, PF_ERROR_ARGUMENT, "no multiple"},
    {"S", 0, 1, 1, {AT("a", NULL, 0, 0)}, PF_ERROR_ARGUMENT, "0 bytes"},
    {"S", SIZE_MAX, 1, 0, {{0}}, PF_ERROR_LIMIT, "larger than"},
    {"S", 8, 4, 2, {AT("a", "i32", 0, 4), AT("a", "i32", 4, 4)}, PF_ERROR_EXISTS, "twice"},
    {"S", 4, 4, 1, {AT("a", "i23", 0, 4)}, PF_ERROR_NOT_FOUND, "field 'a' of 'S'"},
    {"S", 24, 8, 1, {AT("a", "list<S>", 0, 24)}, PF_ERROR_CYCLE, "S.a -> S"},
    {"S", 4, 4, 1, {AT(NULL, "i32", 0, 4)}, PF_ERROR_ARGUMENT, "field 0 of 'S' is null"},
    {"S", 4, 4, 1, {AT("\xff", "i32", 0, 4)}, PF_ERROR_FORMAT, "UTF-8"},
    {"S", 4, 4, 1, {{"a", "i32", 0, 4, 8, NULL, NULL, NULL, {0}}}, PF_ERROR_ARGUMENT, "flags"},
    {"S",
     4,
     4,
     1,
     {{"a", NULL, 0, 4, PF_FIELD_STATE, NULL, NULL, NULL, {0}}},
     PF_ERROR_TYPE,
     "is state"},
    {"S", 4, 4, 1, {{"a", "i32", 0, 4, 0, NULL, "1", NULL, {0}}}, PF_ERROR_TYPE, "default_text"},
    {NULL, 0, 0, 0, {{0}}, PF_ERROR_ARGUMENT, "name is null"},
    {"", 0, 0, 0, {{0}}, PF_ERROR_FORMAT, "empty"},
    {"A<B>", 0, 0, 0, {{0}}, PF_ERROR_FORMAT, "cannot name a type"},
    {"Motion", 0, 0, 0, {{0}}, PF_ERROR_EXISTS, "built-in"},
};

START_TEST(a_bad_struct_names_its_fault_and_changes_nothing) {
    size_t blocks = counts.blocks;
    pf_struct_desc desc = {.name = bad_structs[_i].name,
                           .size = bad_structs[_i].size,
                           .alignment = bad_structs[_i].alignment,
                           .fields = bad_structs[_i].fields,
                           .field_count = bad_structs[_i].field_count};
    ck_assert_uint_eq(pf_store_register_struct(store, &desc), 0);
    ASSERT_LAST_ERROR(bad_structs[_i].status, bad_structs[_i].words);
    ck_assert_uint_eq(counts.blocks, blocks);
    ck_assert_uint_eq(store->registry.epoch, 1);
}
END_TEST

START_TEST(padding_and_empty_structs_are_accepted) {
    typedef struct Wide {
        uint8_t first;
        _Alignas(16) pf_vec4 lanes;
        uint8_t last;
    } Wide;
    ck_assert(PF_REGISTER(store, Wide, PF_FIELD(Wide, last, "u8"), PF_FIELD(Wide, first, "u8"),
                          PF_FIELD(Wide, lanes, "vec4")));
    ck_assert_uint_eq(declared_type(store, "Wide")->alignment, 16);

    typedef struct Native {
        uint8_t first;
        void *handle;
    } Native;
    pf_field_desc fields[] = {PF_FIELD(Native, first, "u8"), PF_OPAQUE(Native, handle)};
    ck_assert(pf_store_register_struct(
        store, &(pf_struct_desc){
                   .name = "Native", .size = sizeof(Native), .fields = fields, .field_count = 2}));
    ck_assert_uint_eq(declared_type(store, "Native")->alignment, _Alignof(Native));

    ck_assert(pf_store_register_struct(store, &(pf_struct_desc){.name = "Tag"}));
    ck_assert_uint_eq(declared_type(store, "Tag")->size, 0);
}
END_TEST

START_TEST(null_arguments_are_errors) {
    ck_assert(!pf_store_register_struct(NULL, &(pf_struct_desc){.name = "S"}));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "store");
    ck_assert(!pf_store_register_enum(store, NULL));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "descriptor");
    ck_assert(!pf_store_register_struct(store, &(pf_struct_desc){.name = "S", .field_count = 1}));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "fields");
    ck_assert(!pf_store_register_enum(store, &(pf_enum_desc){.name = "E", .value_count = 1}));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "values");
    ck_assert(!pf_store_find_type(store, NULL));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "name");
    ck_assert(!pf_store_type_name(NULL, PF_I32));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "store");
}
END_TEST

static const char *const crew_file =
    "[{name Captain renamed_from [Pilot] fields [{name rank type u8 default 2} "
    "{name hp type i64 default 80 transient true} {name kills type list<f64> default [1 2]} "
    "{name hero type bool renamed_from [ace]}]} "
    "{name Crew fields [{name lead type Captain} {name mood type Mood}]} "
    "{name Mood enum [{name sad} {name quiet} {name angry}]}]";

static void register_both(void) {
    ck_assert(register_pilot(&(Pilot){.ace = true, .health = 1}));
    ck_assert(register_mood());
}

START_TEST(a_declaration_binds_by_name_before_or_after_the_registration) {
    if (_i == 0)
        register_both();
    ASSERT_OK(DECLARE(store, crew_file));
    pf_type id = pf_store_find_type(store, "Captain");
    if (_i == 1)
        register_both();

    const pfi_type *type = declared_type(store, "Pilot");
    ck_assert_uint_eq(type->id, id);
    ck_assert_str_eq(type->name.text.data, "Captain");
    ck_assert_uint_eq(type->size, sizeof(Pilot));
    ck_assert_uint_eq(type->absent_count, 1);
    ck_assert(pfi_field_absent(type, declared_field(store, "Pilot", "rank")));
    ck_assert_str_eq(declared_field(store, "Pilot", "hp")->name.text.data, "health");
    ck_assert_str_eq(declared_field(store, "Pilot", "ace")->name.text.data, "hero");
    ck_assert_uint_eq(declared_field(store, "Pilot", "health")->flags, PF_FIELD_TRANSIENT);
    ck_assert_uint_eq(declared_field(store, "Pilot", "target")->flags, PF_FIELD_KEEP);

    const Pilot *lead = declared_default(store, "Crew", "lead");
    ck_assert(lead->ace);
    ck_assert_int_eq(lead->health, 80);
    ck_assert_int_eq(((const int32_t *)pf_list_items(&lead->kills, PF_I32))[1], 2);
    ck_assert_int_eq(*(const int32_t *)declared_default(store, "Crew", "mood"), -2);
    ck_assert_uint_eq(declared_type(store, "Mood")->value_count, 2);

    ck_assert_uint_eq(register_pilot(&(Pilot){.ace = true, .health = 1}), id);
    ASSERT_OK(DECLARE(store, "[]"));
    ck_assert_str_eq(pf_store_type_name(store, id), "Pilot");
    ck_assert_int_eq(DEFAULT_OF(Pilot, "Pilot").health, 1);
}
END_TEST

static const struct {
    const char *file;
    pf_status status;
    const char *words;
} bad_bindings[] = {
    {"[{name Pilot fields [{name health type string}]}]", PF_ERROR_TYPE,
     "declared as 'string', but the program registered it as 'i16'"},
    {"[{name Pilot fields [{name kills type list<ref>}]}]", PF_ERROR_TYPE, "'list<ref>'"},
    {"[{name Pilot fields [{name cache type f64}]}]", PF_ERROR_TYPE, "opaque"},
    {"[{name Pilot enum [{name a}]}]", PF_ERROR_TYPE, "registered a struct"},
    {"[{name Pilot fields [{name hp type i32} {name health type i32}]}]", PF_ERROR_EXISTS,
     "both declared"},
};

START_TEST(an_incompatible_declaration_is_refused_whichever_comes_first) {
    ASSERT_OK(DECLARE(store, bad_bindings[_i].file));
    ck_assert(!register_pilot(NULL));
    ASSERT_LAST_ERROR(bad_bindings[_i].status, bad_bindings[_i].words);
    ASSERT_OK(DECLARE(store, "[]"));
    ck_assert(register_pilot(NULL));
    ASSERT_FAILS(DECLARE(store, bad_bindings[_i].file), bad_bindings[_i].status,
                 bad_bindings[_i].words);
    ck_assert_str_eq(pf_last_error()->file, "layer0");
    ck_assert_int_gt(pf_last_error()->column, 0);
}
END_TEST

START_TEST(a_registration_cannot_change_a_held_type) {
    ASSERT_OK(DECLARE(store, crew_file));
    ASSERT_OK(pfi_registry_hold(&store->registry, declared_type(store, "Crew")));
    ck_assert(!register_pilot(NULL));
    ASSERT_LAST_ERROR(PF_ERROR_BUSY, "'Crew'");
    ck_assert(!declared_type(store, "Pilot")->registered);
}
END_TEST

START_TEST(each_registration_allocates_as_little_as_the_first) {
    size_t most = 0;
    for (int32_t number = 0; number < 2000; number++) {
        char name[16];
        snprintf(name, sizeof name, "T%d", (int)number);
        pf_field_desc field = AT("x", "i32", 0, 4);
        size_t calls = counts.calls;
        ck_assert(pf_store_register_struct(
            store, &(pf_struct_desc){name, 4, 4, &field, 1, &number, NULL, NULL}));
        most = counts.calls - calls > most ? counts.calls - calls : most;
    }
    ck_assert_uint_lt(most, 30);
    ck_assert_int_eq(DEFAULT_OF(int32_t, "T7"), 7);
    ASSERT_OK(DECLARE(store, "[]"));
    ck_assert_int_eq(DEFAULT_OF(int32_t, "T1999"), 1999);
}
END_TEST

static pf_type register_numbered(int number) {
    char name[16];
    snprintf(name, sizeof name, "T%d", number);
    pf_field_desc field = AT("x", "i32", 0, 4);
    return pf_store_register_struct(store,
                                    &(pf_struct_desc){name, 4, 4, &field, 1, NULL, NULL, NULL});
}

START_TEST(schemas_share_their_tables_and_each_sees_only_its_own_types) {
    enum {
        COUNT = 1000
    };
    static pfi_schema *schemas[COUNT];
    size_t copies = 0;
    for (int i = 0; i < COUNT; i++) {
        if (i == COUNT / 2) {
            pf_field_desc field = AT("x", "list<T0>", 0, 4);
            ck_assert(!pf_store_register_struct(
                store, &(pf_struct_desc){"Bad", 4, 4, &field, 1, NULL, NULL, NULL}));
        }
        ck_assert(register_numbered(i));
        schemas[i] = pfi_registry_current(&store->registry);
        copies += i && schemas[i]->types != schemas[i - 1]->types;
    }
    ck_assert_uint_lt(copies, 20);
    for (int i = 0; i < COUNT; i++) {
        char name[16];
        snprintf(name, sizeof name, "T%d", i);
        ck_assert(!i || !pfi_schema_find(schemas[i - 1], pfi_text_of(name)));
        ck_assert_str_eq(pfi_schema_find(schemas[i], pfi_text_of(name))->name.text.data, name);
        ck_assert(pfi_schema_find(schemas[COUNT - 1], pfi_text_of(name)));
        ck_assert(!pfi_schema_find(schemas[i], pfi_text_of("list<T0>")));
    }
    for (int i = 0; i < COUNT; i++)
        pfi_schema_release(schemas[i]);
}
END_TEST

START_TEST(a_load_that_declares_nothing_builds_no_types) {
    size_t calls[2];
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < (round ? 500 : 5); i++)
            ck_assert(register_numbered(i));
        test_folder folder = folder_create();
        folder_write(&folder, "a.prefab.yaml", "{}");
        calls[round] = counts.calls;
        ASSERT_OK(pf_store_load(store, folder.path));
        calls[round] = counts.calls - calls[round];
        folder_destroy(&folder);
    }
    ck_assert_uint_lt(calls[1], calls[0] + 10);
}
END_TEST

START_TEST(a_name_that_returns_has_its_old_id_only_in_the_new_schema) {
    ASSERT_OK(DECLARE(store, "[{name T0}]"));
    pf_type id = pf_store_find_type(store, "T0");
    ASSERT_OK(DECLARE(store, "[]"));
    pfi_schema *without = pfi_registry_current(&store->registry);
    ck_assert_uint_eq(register_numbered(0), id);
    ck_assert(!without->types[id] && !pfi_schema_find(without, pfi_text_of("T0")));
    pfi_schema_release(without);
}
END_TEST

START_TEST(a_registration_without_memory_changes_nothing) {
    pf_type id = 0;
    for (size_t call = 1; !id; call++) {
        tear_down();
        set_up();
        if (_i == 1)
            ASSERT_OK(DECLARE(store, crew_file));
        const pfi_type *before = declared_type(store, "Pilot");
        counts.fail_at = counts.calls + call;
        id = register_pilot(&(Pilot){.health = 1});
        ck_assert((id != 0) == (counts.calls < counts.fail_at));
        if (!id) {
            ASSERT_LAST_ERROR(PF_ERROR_MEMORY, "out of memory");
            ck_assert_ptr_eq(declared_type(store, "Pilot"), before);
            ck_assert(register_pilot(NULL));
        }
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_struct_is_described_as_the_program_has_it);
    tcase_add_test(tests, defaults_give_only_plain_fields);
    tcase_add_test(tests, a_nested_transient_field_has_its_own_structs_default);
    tcase_add_test(tests, an_enum_has_the_programs_numbers);
    tcase_add_test(tests, only_an_identical_type_can_be_registered_again);
    tcase_add_loop_test(tests, a_bad_struct_names_its_fault_and_changes_nothing, 0,
                        PFI_COUNT_OF(bad_structs));
    tcase_add_test(tests, padding_and_empty_structs_are_accepted);
    tcase_add_test(tests, null_arguments_are_errors);
    tcase_add_loop_test(tests, a_declaration_binds_by_name_before_or_after_the_registration, 0, 2);
    tcase_add_loop_test(tests, an_incompatible_declaration_is_refused_whichever_comes_first, 0,
                        PFI_COUNT_OF(bad_bindings));
    tcase_add_test(tests, a_registration_cannot_change_a_held_type);
    tcase_add_test(tests, each_registration_allocates_as_little_as_the_first);
    tcase_add_test(tests, schemas_share_their_tables_and_each_sees_only_its_own_types);
    tcase_add_test(tests, a_load_that_declares_nothing_builds_no_types);
    tcase_add_test(tests, a_name_that_returns_has_its_old_id_only_in_the_new_schema);
    tcase_add_loop_test(tests, a_registration_without_memory_changes_nothing, 0, 2);
}
