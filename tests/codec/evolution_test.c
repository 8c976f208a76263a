/* Stored data that was written for an older form of its type. */
#include "support/codec.h"
#include "support/folder.h"
#include "support/suite.h"

static void set_up(void) {
    codec_open();
}

static void load_types(const char *text) {
    ASSERT_OK(LOAD_FILES(codec.store, "game.types.yaml", text));
}

static void assert_reads(const char *type, const char *stored, const char *expected) {
    codec_use(type);
    ASSERT_OK(codec_decode(stored));
    ck_assert_str_eq(codec.warnings, "");
    ck_assert_str_eq(codec_show(), expected);
}

static void assert_refused(const char *type, const char *stored, const char *words) {
    codec_use(type);
    ASSERT_FAILS(codec_decode(stored), PF_ERROR_TYPE, words);
}

START_TEST(fields_may_be_renamed_moved_gained_and_lost) {
    load_types("Pilot:\n"
               "  fields:\n"
               "    shield: {type: i32, default: 50}\n"
               "    name: string\n"
               "    health: {type: i64, renamed_from: hp}\n");
    assert_reads("Pilot", "{hp: 7, name: Ann}", "{shield: 50, name: Ann, health: 7}");
    ASSERT_OK(codec_decode("{luck: [1, 2], hp: 8}"));
    ck_assert_ptr_nonnull(strstr(codec.warnings, "Pilot.luck is ignored"));
    ck_assert_str_eq(codec_show(), "{shield: 50, name: Ann, health: 8}");
}
END_TEST

typedef struct Lamp {
    int32_t power;
} Lamp;

START_TEST(a_value_for_a_field_that_the_programs_struct_lacks_is_refused) {
    ck_assert(PF_REGISTER(codec.store, Lamp, PF_FIELD(Lamp, power, "i32")));
    load_types("Lamp: {fields: {notes: list<string>, power: i32}}");
    assert_reads("Lamp", "{power: 2}", "{power: 2}");
    const char *stored[] = {"{notes: [a]}", "{notes.0: b}", "{notes.append: [c]}"};
    for (size_t i = 0; i < PFI_COUNT_OF(stored); i++)
        ASSERT_FAILS(codec_decode(stored[i]), PF_ERROR_NOT_FOUND, "'Lamp' has no field 'notes'");
}
END_TEST

START_TEST(a_number_goes_into_any_type_that_holds_it) {
    assert_reads("u8", "255", "255");
    assert_reads("i8", "-128d", "-128");
    assert_reads("i32", "3f", "3");
    assert_reads("f64", "0.5f", "0.5d");
    assert_reads("f32", "0.1d", "0.1f");
    assert_reads("f32", "-7", "-7f");
    assert_reads("f32", "1e-300d", "0f");
    assert_reads("vec3", "[1f, 2, 3d]", "[1f, 2f, 3f]");
    assert_refused("u8", "256", "256");
    assert_refused("u64", "-1", "-1");
    assert_refused("i32", "2147483648", "2147483648");
    assert_refused("i64", "1.5d", "1.5");
    assert_refused("i64", "nand", "nan");
    assert_refused("f32", "1e39d", "1e+39");
    assert_refused("i32", "'1'", "expected i32, but found a string");
    assert_refused("bool", "1", "expected bool, but found an integer");
}
END_TEST

START_TEST(a_vector_or_array_may_change_length_if_nothing_is_lost) {
    load_types("Bag: {fields: {slots: 'array<string, 2>'}}");
    assert_reads("Transform", "{scale: [2, 3], position: [1, 2, 3, 0]}",
                 "{position: [1f, 2f, 3f], rotation: [0f, 0f, 0f, 1f], scale: [2f, 3f, 1f]}");
    assert_reads("Bag", "{slots: [a]}", "{slots: [a, '']}");
    assert_reads("Bag", "{slots: [a, b, '', '']}", "{slots: [a, b]}");
    assert_refused("vec2", "[1, 2, 3]", "element 2: vec2 holds only 2 elements");
    assert_refused("Bag", "{slots: [a, b, '', c]}", "element 3");
}
END_TEST

START_TEST(enum_values_go_by_name_or_former_name) {
    static const char *const former[] = {"mad", NULL};
    static const pf_enum_value_desc moods[] = {{"calm", 4, NULL, NULL},
                                               {"angry", 0, former, NULL}};
    ck_assert(pf_store_register_enum(codec.store, &(pf_enum_desc){"Mood", moods, 2, NULL, NULL}));
    assert_reads("Mood", "mad", "angry");
    assert_reads("Mood", "4", "calm");
    assert_reads("Mood", "-9", "-9");
    ck_assert_int_ne(codec_decode("angy"), PF_OK);
    ck_assert_ptr_nonnull(strstr(pf_last_error()->message, "did you mean 'angry'?"));
}
END_TEST

START_TEST(a_component_ref_follows_a_renamed_type_and_not_a_lost_one) {
    load_types("Gun: {renamed_from: Cannon, fields: {heat: f32}}");
    assert_reads("component_ref", "[3, Cannon]", "[3, Gun]");
    ASSERT_OK(codec_decode("[3, Laser]"));
    ck_assert_ptr_nonnull(strstr(codec.warnings, "no component type 'Laser'"));
    ck_assert_str_eq(codec_show(), "nil");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, codec_close);
    tcase_add_test(tests, fields_may_be_renamed_moved_gained_and_lost);
    tcase_add_test(tests, a_value_for_a_field_that_the_programs_struct_lacks_is_refused);
    tcase_add_test(tests, a_number_goes_into_any_type_that_holds_it);
    tcase_add_test(tests, a_vector_or_array_may_change_length_if_nothing_is_lost);
    tcase_add_test(tests, enum_values_go_by_name_or_former_name);
    tcase_add_test(tests, a_component_ref_follows_a_renamed_type_and_not_a_lost_one);
}
