/* An old pack in a program whose types have changed, and a program's own types in a pack. */
#include "support/packs.h"

#define FORMERLY(...) ((const char *const[]){__VA_ARGS__, NULL})

static fixture f;

static void open_store(void) {
    fixture_open(&f);
}

static void close_store(void) {
    fixture_close(&f);
}

static text_buffer old_pack(void) {
    return PACK_FILES(
        "old.types.yaml",
        "Mood: {enum: [calm, cross]}\n"
        "Driver: {fields: {hp: i16, lost: string, speed: f32, mood: Mood, kills: list<u8>,\n"
        "                  luck: {type: i8, default: 7}}}\n"
        "Mod: {fields: {power: i32, friend: ref, tags: list<string>}}\n",
        "a.prefab.yaml",
        "components:\n"
        "  Driver: {hp: -300, speed: 0.5, mood: cross, kills: [1, 255]}\n"
        "  Mod: {power: 11, friend: ., tags: [x]}\n",
        "b.prefab.yaml", "components: {Driver: {lost: gone}}");
}

typedef struct Pilot {
    pf_list kills;
    double speed;
    int64_t health;
    int32_t gained, mood, luck;
} Pilot;

static pf_type register_new_pilot(void) {
    const pf_enum_value_desc moods[] = {{"angry", 5, FORMERLY("cross"), NULL},
                                        {"calm", 9, NULL, NULL}};
    ck_assert(pf_store_register_enum(f.store, &(pf_enum_desc){"Mood", moods, 2, NULL, NULL}));
    pf_field_desc fields[] = {PF_FIELD(Pilot, kills, "list<i64>"), PF_FIELD(Pilot, speed, "f64"),
                              PF_FIELD(Pilot, health, "i64"),      PF_FIELD(Pilot, gained, "i32"),
                              PF_FIELD(Pilot, mood, "Mood"),       PF_FIELD(Pilot, luck, "i32")};
    fields[2].renamed_from = FORMERLY("hp");
    return pf_store_register_struct(
        f.store, &(pf_struct_desc){"Pilot", sizeof(Pilot), _Alignof(Pilot), fields, 6,
                                   &(Pilot){.gained = 42}, FORMERLY("Driver"), NULL});
}

START_TEST(fields_may_be_gained_lost_reordered_widened_and_renamed) {
    pf_type type = register_new_pilot();
    load_and_free(f.store, old_pack());
    const Pilot *pilot = pf_get(f.world, fixture_spawn(&f, "a"), type);
    ck_assert_int_eq(pilot->health, -300);
    ck_assert(pilot->speed == 0.5);
    ck_assert_int_eq(pilot->mood, 5);
    ck_assert_int_eq(pilot->gained, 42);
    ck_assert_int_eq(pilot->luck, 7);
    ck_assert_uint_eq(pf_list_count(&pilot->kills), 2);
    ck_assert_int_eq(((const int64_t *)pf_list_items(&pilot->kills, PF_I64))[1], 255);
    ck_assert_str_eq(f.log.text, "");
}
END_TEST

START_TEST(a_packs_value_for_a_lost_field_is_an_error_until_the_field_is_retired) {
    ck_assert(register_new_pilot());
    load_and_free(f.store, old_pack());
    ck_assert(!pf_instantiate(f.world, "b", NULL).id);
    ASSERT_LAST_ERROR(PF_ERROR_NOT_FOUND, "struct 'Pilot' has no field 'lost'");
    ASSERT_OK(LOAD_FILES(f.store, "new.types.yaml",
                         "Pilot: {fields: {lost: {type: string, transient: true}}}"));
    fixture_spawn(&f, "b");
}
END_TEST

START_TEST(a_files_value_for_a_lost_field_is_an_error_at_its_line) {
    ck_assert(register_new_pilot());
    ASSERT_FAILS(LOAD_FILES(f.store, "t.types.yaml",
                            "Pilot: {fields: {lost: vec2}}\nCrew: {fields: {all: list<Pilot>}}",
                            "a.prefab.yaml",
                            _i ? "components:\n  Pilot: {lost: [1, 2]}"
                               : "components:\n  Crew: {all: [{lost.x: 1}]}"),
                 PF_ERROR_NOT_FOUND, "struct 'Pilot' has no field 'lost'");
    ck_assert_int_eq(pf_last_error()->line, 2);
}
END_TEST

START_TEST(vectors_and_arrays_may_be_widened) {
    typedef struct Path {
        pf_vec3 start;
        int32_t costs[3];
    } Path;
    pf_type type = PF_REGISTER(f.store, Path, PF_FIELD(Path, start, "vec3"),
                               PF_FIELD(Path, costs, "array<i32, 3>"));
    load_and_free(f.store, PACK_FILES("t.types.yaml",
                                      "Path: {fields: {start: vec2, costs: 'array<u8, 2>'}}",
                                      "a.prefab.yaml",
                                      "components: {Path: {start: [1, 2], costs: [3, 4]}}"));
    const Path *path = pf_get(f.world, fixture_spawn(&f, "a"), type);
    ck_assert(path->start.y == 2 && path->start.z == 0);
    ck_assert(path->costs[1] == 4 && path->costs[2] == 0);
}
END_TEST

START_TEST(a_later_layer_may_rename_and_move_a_field) {
    load_and_free(f.store, old_pack());
    ASSERT_OK(LOAD_FILES(f.store, "new.types.yaml",
                         "Mod: {fields: {tags: list<string>, gained: {type: u8, default: 3},\n"
                         "               friend: ref, force: {type: f64, renamed_from: power}}}"));
    ck_assert_int_eq((int)spawned_number(&f, "a", "Mod.force"), 11);
    ck_assert_int_eq((int)spawned_number(&f, "a", "Mod.gained"), 3);
}
END_TEST

START_TEST(what_the_program_does_not_know_is_kept) {
    ck_assert(register_new_pilot());
    load_and_free(f.store, old_pack());
    pf_object copy = pf_clone(f.world, fixture_spawn(&f, "a"), NULL), friend;
    ASSERT_OK(pf_field_get(f.world, copy, "Mod.friend", PF_REF, &friend));
    ck_assert_uint_eq(friend.id, copy.id);

    fixture tool;
    fixture_open(&tool);
    load_and_free(tool.store, pack_of(f.store, NULL));
    const char *json = json_of(&tool, fixture_spawn(&tool, "a"));
    ASSERT_CONTAINS(json, "\"power\":11");
    ASSERT_CONTAINS(json, "\"health\":-300");
    ASSERT_CONTAINS(json, "\"gained\":42");
    ASSERT_CONTAINS(json, "\"mood\":\"angry\"");
    ASSERT_CONTAINS(json_of(&tool, fixture_spawn(&tool, "b")), "\"lost\":\"gone\"");
    fixture_close(&tool);
}
END_TEST

START_TEST(a_value_that_no_longer_fits_is_an_error_that_names_it) {
    typedef struct Driver {
        int8_t hp;
    } Driver;
    ck_assert(PF_REGISTER(f.store, Driver, PF_FIELD(Driver, hp, "i8")));
    load_and_free(f.store, old_pack());
    ASSERT_FAILS(pf_prefab_compile(pf_store_find_prefab(f.store, "a")), PF_ERROR_TYPE,
                 "Driver.hp");
}
END_TEST

typedef struct Native {
    void *texture, *handles[2];
    uint64_t secret;
    pf_object owner;
    pf_string label;
    float timer, weight;
} Native;

static text_buffer pack_native(Native defaults) {
    pf_store *store = pf_store_create(NULL);
    pf_field_desc label = PF_FIELD(Native, label, "string");
    label.default_text = "none";
    ck_assert(PF_REGISTER_AS(
        store, "Native", Native, &defaults, PF_FIELD(Native, texture, "pointer"),
        PF_FIELD(Native, handles, "array<pointer, 2>"), PF_OPAQUE(Native, secret),
        PF_FIELD_WITH(Native, owner, "ref", PF_FIELD_KEEP), label,
        PF_FIELD_WITH(Native, timer, "f32", PF_FIELD_TRANSIENT), PF_FIELD(Native, weight, "f32")));
    ASSERT_OK(LOAD_FILES(store, "a.prefab.yaml", "components: {Native: {owner: .}}"));
    text_buffer pack = pack_of(store, NULL);
    pf_store_destroy(store);
    return pack;
}

START_TEST(registered_types_are_packed_without_pointers_or_opaque_bytes) {
    text_buffer pack = pack_native((Native){.timer = 2, .weight = 3});
    assert_same_bytes(pack_native((Native){&f, {&f, &f}, 99, .timer = 2, .weight = 3}), pack);
    load_and_free(f.store, pack);
    pf_object root = fixture_spawn(&f, "a");
    ASSERT_CONTAINS(json_of(&f, root), "\"owner\":null,\"label\":\"none\",\"timer\":2");
    ck_assert_int_eq((int)spawned_number(&f, "a", "Native.weight"), 3);
    ck_assert_ptr_null(pf_field(f.world, root, "Native.secret", NULL));

    float timer = 0;
    ASSERT_OK(pf_field_set(f.world, root, "Native.timer", pf_float(8)));
    ASSERT_OK(
        pf_field_get(f.world, pf_clone(f.world, root, NULL), "Native.timer", PF_F32, &timer));
    ck_assert(timer == 2);
}
END_TEST

START_TEST(an_enum_keeps_its_default_and_the_values_of_both_sides) {
    const pf_enum_value_desc values[] = {
        {"new", 0, NULL, NULL}, {"second", 1, NULL, NULL}, {"first", 2, NULL, NULL}};
    pf_store *store = pf_store_create(NULL);
    ck_assert(pf_store_register_enum(store, &(pf_enum_desc){"E", values, 3, NULL, NULL}));
    ASSERT_OK(LOAD_FILES(store, "t.types.yaml",
                         "E: {enum: [first, second, old]}\nC: {fields: {e: E, all: list<E>}}"));
    load_and_free(f.store, pack_of(store, NULL));
    pf_store_destroy(store);
    ASSERT_OK(LOAD_FILES(f.store, "a.prefab.yaml", "components: {C: {all: [new, old, second]}}"));
    ASSERT_CONTAINS(json_of(&f, fixture_spawn(&f, "a")),
                    "\"e\":\"first\",\"all\":[\"new\",\"old\",\"second\"]");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, open_store, close_store);
    tcase_add_test(tests, fields_may_be_gained_lost_reordered_widened_and_renamed);
    tcase_add_test(tests, a_packs_value_for_a_lost_field_is_an_error_until_the_field_is_retired);
    tcase_add_loop_test(tests, a_files_value_for_a_lost_field_is_an_error_at_its_line, 0, 2);
    tcase_add_test(tests, vectors_and_arrays_may_be_widened);
    tcase_add_test(tests, a_later_layer_may_rename_and_move_a_field);
    tcase_add_test(tests, what_the_program_does_not_know_is_kept);
    tcase_add_test(tests, a_value_that_no_longer_fits_is_an_error_that_names_it);
    tcase_add_test(tests, registered_types_are_packed_without_pointers_or_opaque_bytes);
    tcase_add_test(tests, an_enum_keeps_its_default_and_the_values_of_both_sides);
}
