/* What booleans, numbers, enums and strings accept. */
#include "types/fixture.h"

#include <float.h>
#include <math.h>

static const char types[] = "Mood: {enum: [calm, angry]}\n"
                            "Bag:\n"
                            "  fields: {i8: i8, i16: i16, i32: i32, i64: i64, u8: u8, u16: u16,\n"
                            "           u32: u32, u64: u64, f32: f32, f64: f64, on: bool,\n"
                            "           mood: Mood, name: string, other: string, shot: prefab,\n"
                            "           target: ref, texture: pointer}\n";

START_TEST(an_integer_takes_its_whole_range_and_no_more) {
    static const struct {
        const char *path;
        int64_t lowest, highest;
    } cases[] = {{"Bag.i8", INT8_MIN, INT8_MAX},    {"Bag.i16", INT16_MIN, INT16_MAX},
                 {"Bag.i32", INT32_MIN, INT32_MAX}, {"Bag.u8", 0, UINT8_MAX},
                 {"Bag.u16", 0, UINT16_MAX},        {"Bag.u32", 0, UINT32_MAX}};
    fixture f;
    fixture_open(&f, types);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *path = cases[i].path;
        ASSERT_OK(set(&f, path, pf_int(cases[i].lowest)));
        ASSERT_FAILS(set(&f, path, pf_int(cases[i].lowest - 1)), PF_ERROR_TYPE, "does not fit");
        ck_assert_int_eq(integer_at(&f, path), cases[i].lowest);
        ASSERT_OK(set(&f, path, pf_float((double)cases[i].highest)));
        ASSERT_FAILS(set(&f, path, pf_uint((uint64_t)cases[i].highest + 1)), PF_ERROR_TYPE, path);
        ck_assert_int_eq(integer_at(&f, path), cases[i].highest);
    }
    ASSERT_OK(set(&f, "Bag.i64", pf_float(-0x1p63)));
    ck_assert_int_eq(integer_at(&f, "Bag.i64"), INT64_MIN);
    ASSERT_FAILS(set(&f, "Bag.i64", pf_float(0x1p63)), PF_ERROR_TYPE, "does not fit in i64");
    ASSERT_OK(set(&f, "Bag.u64", pf_uint(UINT64_MAX)));
    ck_assert_uint_eq(*(uint64_t *)field(&f, "Bag.u64"), UINT64_MAX);
    ASSERT_FAILS(set(&f, "Bag.u64", pf_float(0x1p64)), PF_ERROR_TYPE, "does not fit in u64");
    ASSERT_FAILS(set(&f, "Bag.u64", pf_int(-1)), PF_ERROR_TYPE, "-1 does not fit");
    ASSERT_FAILS(set(&f, "Bag.i32", pf_float(1.5)), PF_ERROR_TYPE, "1.5 does not fit");
    ASSERT_FAILS(set(&f, "Bag.i32", pf_float(NAN)), PF_ERROR_TYPE, "nan does not fit");
    ASSERT_OK(set(&f, "Bag.u8", pf_data(PF_I16, &(int16_t){200})));
    ck_assert_int_eq(integer_at(&f, "Bag.u8"), 200);
    fixture_close(&f);
}
END_TEST

START_TEST(a_float_rounds_but_does_not_overflow) {
    fixture f;
    fixture_open(&f, types);
    const float *narrow = field(&f, "Bag.f32");
    ASSERT_OK(set(&f, "Bag.f32", pf_float(0.1)));
    ck_assert(*narrow == 0.1F);
    ASSERT_OK(set(&f, "Bag.f32", pf_float(3.4028235e38)));
    ASSERT_FAILS(set(&f, "Bag.f32", pf_float(3.5e38)), PF_ERROR_TYPE, "does not fit in f32");
    ck_assert(*narrow == FLT_MAX);
    ASSERT_OK(set(&f, "Bag.f32", pf_float(-INFINITY)));
    ck_assert(*narrow == -INFINITY);
    ASSERT_OK(set(&f, "Bag.f64", pf_int(-3)));
    ck_assert(*(double *)field(&f, "Bag.f64") == -3);
    fixture_close(&f);
}
END_TEST

START_TEST(an_enum_takes_only_its_names_and_numbers) {
    fixture f;
    fixture_open(&f, types);
    const int32_t *mood = field(&f, "Bag.mood");
    pf_type type = pf_store_find_type(f.store, "Mood");
    ASSERT_OK(set(&f, "Bag.mood", pf_text("angry")));
    ck_assert_int_eq(*mood, 1);
    ck_assert_int_ne(set(&f, "Bag.mood", pf_text("clam")), PF_OK);
    ck_assert_ptr_nonnull(strstr(pf_last_error()->message, "'calm'"));
    ASSERT_FAILS(set(&f, "Bag.mood", pf_int(2)), PF_ERROR_TYPE, "2 is not a value of Mood");
    ASSERT_FAILS(set(&f, "Bag.mood", pf_data(type, &(int32_t){7})), PF_ERROR_TYPE, "7 is not");
    ck_assert_int_eq(*mood, 1);
    ASSERT_OK(set(&f, "Bag.mood", pf_uint(0)));
    ck_assert_int_eq(*mood, 0);
    fixture_close(&f);
}
END_TEST

START_TEST(other_mismatches_name_both_sides) {
    fixture f;
    fixture_open(&f, types);
    ASSERT_FAILS(set(&f, "Bag.on", pf_int(1)), PF_ERROR_TYPE, "expected bool, but got a number");
    ASSERT_FAILS(set(&f, "Bag.i32", pf_bool(true)), PF_ERROR_TYPE, "i32, but got a boolean");
    ASSERT_FAILS(set(&f, "Bag.i32", pf_text("1")), PF_ERROR_TYPE, "i32, but got text");
    ASSERT_FAILS(set(&f, "Bag.name", pf_ref(f.object)), PF_ERROR_TYPE, "got a reference");
    ASSERT_FAILS(set(&f, "Bag.target", pf_data(PF_VEC2, &(pf_vec2){0})), PF_ERROR_TYPE,
                 "expected ref, but got vec2");
    ASSERT_FAILS(set(&f, "Bag.i32", pf_data(9999, &f)), PF_ERROR_TYPE, "type number 9999");
    ASSERT_FAILS(set(&f, "Bag.i32", pf_data(PF_I32, NULL)), PF_ERROR_ARGUMENT, "data is null");
    ASSERT_FAILS(set(&f, "Bag.i32", (pf_value){.kind = (pf_value_kind)40}), PF_ERROR_ARGUMENT,
                 "no kind of value");

    void *texture = &f;
    ASSERT_OK(set(&f, "Bag.on", pf_bool(true)));
    ASSERT_OK(set(&f, "Bag.target", pf_ref(f.object)));
    ASSERT_OK(set(&f, "Bag.shot", pf_text("bullets/plasma")));
    ASSERT_OK(set(&f, "Bag.texture", pf_data(PF_POINTER, &texture)));
    ck_assert(*(bool *)field(&f, "Bag.on"));
    ck_assert_uint_eq(((pf_object *)field(&f, "Bag.target"))->id, f.object.id);
    ck_assert_str_eq(text_at(&f, "Bag.shot"), "bullets/plasma");
    ck_assert_ptr_eq(*(void **)field(&f, "Bag.texture"), texture);
    fixture_close(&f);
}
END_TEST

START_TEST(a_string_is_utf8_and_may_be_set_from_itself) {
    fixture f;
    fixture_open(&f, types);
    pf_string *name = field(&f, "Bag.name");
    ck_assert_str_eq(pf_string_text(*name), "");
    ASSERT_OK(pf_string_set(f.world, name, "caf\xC3\xA9"));
    ck_assert_uint_eq(pf_string_length(*name), 5);
    ASSERT_FAILS(pf_string_set(f.world, name, "caf\xC3"), PF_ERROR_ARGUMENT, "UTF-8");
    ASSERT_OK(pf_string_set(f.world, name, pf_string_text(*name) + 2));
    ck_assert_str_eq(pf_string_text(*name), "f\xC3\xA9");
    ASSERT_SURVIVES_FAILURES(&f, pf_string_set(f.world, name, "new"),
                             ck_assert_str_eq(pf_string_text(*name), "f\xC3\xA9"));
    ASSERT_OK(pf_string_set(f.world, name, NULL));
    ck_assert_uint_eq(pf_string_length(*name), 0);
    ASSERT_FAILS(pf_string_set(NULL, name, "a"), PF_ERROR_ARGUMENT, "world is null");
    ASSERT_FAILS(pf_string_set(f.world, NULL, "a"), PF_ERROR_ARGUMENT, "string is null");
    fixture_close(&f);
}
END_TEST

START_TEST(a_string_is_freed_with_its_last_user) {
    fixture f;
    fixture_open(&f, types);
    ASSERT_OK(set(&f, "Bag.name", pf_text("shared")));
    size_t blocks = f.memory.blocks;
    ASSERT_OK(set(&f, "Bag.other", pf_text("shared")));
    ASSERT_OK(set(&f, "Bag.name", pf_default()));
    ck_assert_uint_eq(f.memory.blocks, blocks);
    ck_assert_str_eq(text_at(&f, "Bag.other"), "shared");
    ASSERT_OK(set(&f, "Bag.other", pf_text("")));
    ck_assert_uint_eq(f.memory.blocks, blocks - 1);
    fixture_close(&f);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, an_integer_takes_its_whole_range_and_no_more);
    tcase_add_test(tests, a_float_rounds_but_does_not_overflow);
    tcase_add_test(tests, an_enum_takes_only_its_names_and_numbers);
    tcase_add_test(tests, other_mismatches_name_both_sides);
    tcase_add_test(tests, a_string_is_utf8_and_may_be_set_from_itself);
    tcase_add_test(tests, a_string_is_freed_with_its_last_user);
}
