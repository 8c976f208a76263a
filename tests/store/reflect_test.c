/* Asking a store about its types. */
#include "support/packs.h"

static const char types[] =
    "Pilot:\n"
    "  renamed_from: Driver\n"
    "  fields:\n"
    "    mood: Mood\n"
    "    health: {type: i64, default: 100, renamed_from: [hp, life]}\n"
    "    seats: {type: 'map<string, array<Seat, 3>>', transient: true}\n"
    "    note: {type: string, default: hello}\n"
    "Seat:\n"
    "Mood: {enum: [calm, {name: angry, value: -4, renamed_from: cross}]}\n";

static fixture f;

static void open_store(void) {
    fixture_open(&f);
}

static void close_store(void) {
    fixture_close(&f);
}

static pf_reflection *load_and_reflect(void) {
    ASSERT_OK(LOAD_FILES(f.store, "game.types.yaml", types));
    pf_reflection *reflection = pf_reflection_open(f.store);
    ck_assert_ptr_nonnull(reflection);
    return reflection;
}

static const pf_type_info *named(const pf_reflection *reflection, const char *name) {
    const pf_type_info *type = pf_reflection_type(reflection, pf_store_find_type(f.store, name));
    ck_assert_ptr_nonnull(type);
    return type;
}

START_TEST(a_declared_struct_is_described_in_full) {
    pf_reflection *reflection = load_and_reflect();
    const pf_type_info *pilot = named(reflection, "Pilot");
    ck_assert(pilot->kind == PF_KIND_STRUCT && !pilot->built_in && !pilot->registered);
    ck_assert_str_eq(pilot->renamed_from[0], "Driver");
    ck_assert_uint_eq(pilot->field_count, 4);

    const pf_field_info *health = &pilot->fields[1], *seats = &pilot->fields[2];
    ck_assert_str_eq(health->name, "health");
    ck_assert_str_eq(health->renamed_from[1], "life");
    ck_assert(!health->renamed_from[2] && !seats->renamed_from[0]);
    ck_assert(health->type->id == PF_I64 && health->type->kind == PF_KIND_INT);
    const char *defaults = pilot->defaults;
    ck_assert_int_eq(*(const int64_t *)(defaults + health->offset), 100);
    ck_assert_str_eq(pf_string_text(*(const pf_string *)(defaults + pilot->fields[3].offset)),
                     "hello");

    ck_assert(seats->flags == PF_FIELD_TRANSIENT && seats->type->kind == PF_KIND_MAP);
    ck_assert(seats->type->key->id == PF_STRING && seats->type->element->count == 3);
    ck_assert_ptr_eq(seats->type->element->element, named(reflection, "Seat"));

    const pf_type_info *mood = pilot->fields[0].type;
    ck_assert(mood->kind == PF_KIND_ENUM && mood->value_count == 2 && mood->values[1].value == -4);
    ck_assert_str_eq(mood->values[1].renamed_from[0], "cross");
    pf_reflection_close(reflection);
}
END_TEST

START_TEST(a_field_is_state_in_a_file_and_in_its_pack) {
    const char *file = "Purse: {fields: {gold: {type: i32, state: true}, size: i32}}";
    if (_i == 0)
        ASSERT_OK(LOAD_FILES(f.store, "game.types.yaml", file));
    else
        load_and_free(f.store, PACK_FILES("game.types.yaml", file));
    pf_reflection *reflection = pf_reflection_open(f.store);
    ck_assert_uint_eq(named(reflection, "Purse")->fields[0].flags, PF_FIELD_STATE);
    ck_assert_uint_eq(named(reflection, "Purse")->fields[1].flags, 0);
    pf_reflection_close(reflection);
}
END_TEST

START_TEST(what_is_never_saved_cannot_be_state) {
    typedef struct Purse {
        int32_t gold;
    } Purse;
    ck_assert(PF_REGISTER(f.store, Purse, PF_FIELD_WITH(Purse, gold, "i32", PF_FIELD_STATE)));
    static const char *const files[] = {
        "Purse: {fields: {gold: {type: i32, transient: true}}}",
        "Bag: {fields: {gold: {type: i32, state: true, transient: true}}}",
        "Bag: {fields: {gold: {type: pointer, state: true}}}"};
    ASSERT_FAILS(LOAD_FILES(f.store, "game.types.yaml", files[_i]), PF_ERROR_TYPE, "it is state");
}
END_TEST

START_TEST(a_reflection_may_outlive_its_store) {
    test_allocator counts = {0};
    pf_store *store = pf_store_create(&(pf_store_desc){.allocator = test_allocator_use(&counts)});
    ASSERT_OK(LOAD_FILES(store, "game.types.yaml", types));
    pf_type pilot = pf_store_find_type(store, "Pilot");
    pf_reflection *reflection = pf_reflection_open(store);
    pf_store_destroy(store);
    ck_assert_str_eq(pf_reflection_type(reflection, pilot)->fields[1].name, "health");
    pf_reflection_close(reflection);
    ck_assert_uint_eq(counts.blocks, 0);
}
END_TEST

START_TEST(a_registered_struct_has_the_programs_layout) {
    typedef struct Pilot {
        void *voice;
        int16_t health;
    } Pilot;
    ck_assert(
        PF_REGISTER(f.store, Pilot, PF_OPAQUE(Pilot, voice), PF_FIELD(Pilot, health, "i16")));
    pf_reflection *reflection = load_and_reflect();
    const pf_type_info *pilot = named(reflection, "Pilot"), *sprite = named(reflection, "Sprite");
    ck_assert(pilot->registered && pilot->size == sizeof(Pilot) && pilot->field_count == 2);
    ck_assert_uint_eq(pilot->alignment, _Alignof(Pilot));
    ck_assert_int_eq(pilot->fields[0].type->kind, PF_KIND_OPAQUE);
    ck_assert_uint_eq(pilot->fields[1].offset, offsetof(Pilot, health));
    ck_assert_int_eq(((const Pilot *)pilot->defaults)->health, 100);
    ck_assert(sprite->built_in && !sprite->registered);
    ck_assert_float_eq(((const pf_sprite *)sprite->defaults)->color.w, 1);
    pf_reflection_close(reflection);
}
END_TEST

START_TEST(every_type_comes_after_its_parts) {
    pf_reflection *reflection = load_and_reflect();
    bool seen[64] = {false};
    for (size_t i = 0; i < pf_reflection_count(reflection); i++) {
        const pf_type_info *type = pf_reflection_at(reflection, i);
        ck_assert(type->id < sizeof seen && !seen[type->id]);
        ck_assert(!type->element || seen[type->element->id]);
        ck_assert(!type->key || seen[type->key->id]);
        for (size_t field = 0; field < type->field_count; field++)
            ck_assert(seen[type->fields[field].type->id]);
        seen[type->id] = true;
    }
    ck_assert(seen[PF_ANY] && seen[named(reflection, "Pilot")->id]);
    pf_reflection_close(reflection);
}
END_TEST

START_TEST(a_later_load_leaves_a_reflection_as_it_was) {
    pf_reflection *reflection = load_and_reflect();
    const pf_type_info *pilot = named(reflection, "Pilot");
    ASSERT_OK(LOAD_FILES(f.store, "mod.types.yaml", "Pilot: {fields: {x: i8}}\nNew:\n"));
    const char *note = (const char *)pilot->defaults + pilot->fields[3].offset;
    ck_assert_str_eq(pf_string_text(*(const pf_string *)note), "hello");
    ck_assert_ptr_null(pf_reflection_type(reflection, pf_store_find_type(f.store, "New")));
    ASSERT_LAST_ERROR(PF_ERROR_NOT_FOUND, "no type with id");
    pf_reflection_close(reflection);
}
END_TEST

START_TEST(bad_arguments_and_any_failed_allocation_are_errors) {
    pf_reflection *reflection = load_and_reflect();
    ck_assert(!pf_reflection_at(reflection, pf_reflection_count(reflection)));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "is past");
    ck_assert(!pf_reflection_type(reflection, 0) && !pf_reflection_open(NULL));
    ck_assert(!pf_reflection_count(NULL) && !pf_reflection_at(NULL, 0));
    ck_assert(!pf_reflection_type(NULL, PF_I8));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "reflection is null");
    pf_reflection_close(reflection);

    reflection = NULL;
    for (size_t call = 1; !reflection; call++) {
        f.memory.fail_at = f.memory.calls + call;
        reflection = pf_reflection_open(f.store);
        ck_assert_int_eq(pf_last_error()->status, PF_ERROR_MEMORY);
    }
    pf_reflection_close(reflection);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_store, close_store);
    tcase_add_test(tests, a_declared_struct_is_described_in_full);
    tcase_add_loop_test(tests, a_field_is_state_in_a_file_and_in_its_pack, 0, 2);
    tcase_add_loop_test(tests, what_is_never_saved_cannot_be_state, 0, 3);
    tcase_add_test(tests, a_reflection_may_outlive_its_store);
    tcase_add_test(tests, a_registered_struct_has_the_programs_layout);
    tcase_add_test(tests, every_type_comes_after_its_parts);
    tcase_add_test(tests, a_later_load_leaves_a_reflection_as_it_was);
    tcase_add_test(tests, bad_arguments_and_any_failed_allocation_are_errors);
}
