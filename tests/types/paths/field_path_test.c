/* What each segment of a field path may name. */
#include "types/fixture.h"

#include "types/types.h"
#include "world/world.h"

static const char types[] = "Mood: {enum: [calm, angry]}\n"
                            "Gun: {fields: {aim: vec2, ammo: {type: i32, renamed_from: shots}}}\n"
                            "Bag:\n"
                            "  fields:\n"
                            "    guns: {type: 'array<Gun, 2>', keep: true}\n"
                            "    items: list<i32>\n"
                            "    resist: map<string, i32>\n"
                            "    levels: map<i8, Gun>\n"
                            "    moods: map<Mood, i32>\n"
                            "    flags: map<bool, i32>\n"
                            "    marks: map<f32, i32>\n"
                            "    objects: map<ref, i32>\n"
                            "    data: any\n";

START_TEST(segments_name_fields_axes_and_indexes) {
    fixture f;
    fixture_open(&f, types);
    ASSERT_OK(set(&f, "Bag.guns.1.aim.y", pf_float(2)));
    ASSERT_OK(set(&f, "Bag.guns.1.shots", pf_int(6)));
    ck_assert(((pf_vec2 *)field(&f, "Bag.guns.1.aim"))->y == 2);
    ck_assert_int_eq(integer_at(&f, "Bag.guns.1.ammo"), 6);
    ck_assert_int_eq(integer_at(&f, "Bag.guns.0.ammo"), 0);
    fixture_close(&f);
}
END_TEST

START_TEST(a_key_is_read_by_its_type) {
    const struct {
        const char *map, *path;
        pf_value key;
    } cases[] = {{"Bag.resist", "Bag.resist.010", pf_text("010")},
                 {"Bag.resist", "Bag.resist.a\\.b\\\\", pf_text("a.b\\")},
                 {"Bag.moods", "Bag.moods.angry", pf_int(1)},
                 {"Bag.moods", "Bag.moods.0", pf_text("calm")},
                 {"Bag.flags", "Bag.flags.true", pf_bool(true)},
                 {"Bag.marks", "Bag.marks.0\\.1", pf_float(0.1)}};
    fixture f;
    fixture_open(&f, types);
    for (size_t i = 0; i < PFI_COUNT_OF(cases); i++) {
        ASSERT_OK(set(&f, cases[i].path, pf_int(1)));
        ck_assert_ptr_eq(pf_map_get(field(&f, cases[i].map), cases[i].key),
                         field(&f, cases[i].path));
    }
    ASSERT_OK(set(&f, "Bag.levels.-128", pf_default()));
    ASSERT_OK(set(&f, "Bag.levels.-128.ammo", pf_int(1)));
    ck_assert_ptr_nonnull(pf_map_get(field(&f, "Bag.levels"), pf_int(-128)));
    fixture_close(&f);
}
END_TEST

START_TEST(a_long_key_with_escapes_is_found_in_a_large_map) {
    fixture f;
    fixture_open(&f, types);
    char key[404];
    char path[420];
    for (int i = 0; i < 20; i++) {
        snprintf(key, sizeof key, ".%0400d", i);
        snprintf(path, sizeof path, "Bag.resist.\\%s", key);
        ASSERT_OK(set(&f, path, pf_int(i)));
        ck_assert_ptr_eq(pf_map_get(field(&f, "Bag.resist"), pf_text(key)), field(&f, path));
    }
    ck_assert_uint_eq(pf_map_count(field(&f, "Bag.resist")), 20);
    fixture_close(&f);
}
END_TEST

START_TEST(in_an_any_a_key_is_text_unless_only_the_number_is_there) {
    fixture f;
    fixture_open(&f, types);
    pf_map *map = pf_any_set_map(f.world, field(&f, "Bag.data"));
    ASSERT_OK(status_of(pf_map_put(f.world, map, pf_int(3), pf_int(30))));
    ASSERT_OK(set(&f, "Bag.data.3", pf_int(31)));
    ASSERT_OK(set(&f, "Bag.data.4", pf_int(40)));
    ck_assert_int_eq(pf_any_get(pf_map_get(map, pf_int(3))).as.integer, 31);
    ck_assert_int_eq(pf_any_get(pf_map_get(map, pf_text("4"))).as.integer, 40);
    ASSERT_OK(status_of(pf_map_put(f.world, map, pf_text("3"), pf_int(32))));
    ck_assert_int_eq(integer_at(&f, "Bag.data.3"), 32);
    fixture_close(&f);
}
END_TEST

START_TEST(a_bad_path_names_its_fault_and_adds_no_key) {
    static const struct {
        const char *path;
        pf_status status;
        const char *words;
    } cases[] = {{"", PF_ERROR_FORMAT, "empty segment"},
                 {"Bag.", PF_ERROR_FORMAT, "empty segment"},
                 {"Bag..items", PF_ERROR_FORMAT, "empty segment"},
                 {"Bag.resist.", PF_ERROR_FORMAT, "empty segment"},
                 {"Bug.items", PF_ERROR_NOT_FOUND, "'Bag'"},
                 {"Bag.itmes", PF_ERROR_NOT_FOUND, "'items'"},
                 {"Bag.items.0", PF_ERROR_NOT_FOUND, "index 0"},
                 {"Bag.items.-1", PF_ERROR_TYPE, "expected an index"},
                 {"Bag.items.99999999999999999999999", PF_ERROR_NOT_FOUND, "no element"},
                 {"Bag.guns.2", PF_ERROR_NOT_FOUND, "index 2"},
                 {"Bag.guns.0.aim.z", PF_ERROR_NOT_FOUND, "only x, y"},
                 {"Bag.guns.0.ammo.x", PF_ERROR_TYPE, "i32 has no parts"},
                 {"Bag.levels.1.ammo", PF_ERROR_NOT_FOUND, "no key '1'"},
                 {"Bag.levels.1", PF_ERROR_TYPE, "expected Gun"},
                 {"Bag.levels.128", PF_ERROR_TYPE, "does not fit"},
                 {"Bag.levels.one", PF_ERROR_TYPE, "expected i8"},
                 {"Bag.objects.child", PF_ERROR_TYPE, "key of type ref"},
                 {"Bag.resist.\xFF", PF_ERROR_ARGUMENT, "UTF-8"},
                 {"Bag.data.key", PF_ERROR_NOT_FOUND, "no list or map"}};
    fixture f;
    fixture_open(&f, types);
    for (size_t i = 0; i < PFI_COUNT_OF(cases); i++) {
        const char *path = cases[i].path;
        ASSERT_FAILS(set(&f, path, pf_int(1)), cases[i].status, cases[i].words);
        ASSERT_FAILS(pf_schedule(f.world, f.object, 1, path, pf_int(1)), cases[i].status,
                     cases[i].words);
    }
    ck_assert_uint_eq(pf_map_count(field(&f, "Bag.levels")), 0);
    ck_assert_uint_eq(pf_scheduled_count(f.world, f.object), 0);
    fixture_close(&f);
}
END_TEST

START_TEST(a_path_has_a_type_without_a_value_and_gathers_flags) {
    fixture f;
    fixture_open(&f, types);
    const pfi_type *bag = pfi_schema_type(pfi_world_heap(f.world)->schema, f.bag);
    const pfi_type *type = NULL;
    ASSERT_OK(pfi_field_path_type(bag, pfi_text_of("levels.4.aim.x"), &type));
    ck_assert_uint_eq(type->id, PF_F32);
    ASSERT_OK(pfi_field_path_type(bag, pfi_text_of("items.7"), &type));
    ck_assert_uint_eq(type->id, PF_I32);
    ASSERT_OK(pfi_field_path_type(bag, pfi_text_of("data.a.0.b"), &type));
    ck_assert_uint_eq(type->id, PF_ANY);
    ASSERT_FAILS(pfi_field_path_type(bag, pfi_text_of("levels.x"), &type), PF_ERROR_TYPE, "i8");

    pfi_located at = {bag, field(&f, "Bag"), 0};
    ASSERT_OK(pfi_field_path_find(&at, pfi_text_of("guns.1.ammo")));
    ck_assert_uint_eq(at.flags, PF_FIELD_KEEP);
    fixture_close(&f);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, segments_name_fields_axes_and_indexes);
    tcase_add_test(tests, a_key_is_read_by_its_type);
    tcase_add_test(tests, a_long_key_with_escapes_is_found_in_a_large_map);
    tcase_add_test(tests, in_an_any_a_key_is_text_unless_only_the_number_is_there);
    tcase_add_test(tests, a_bad_path_names_its_fault_and_adds_no_key);
    tcase_add_test(tests, a_path_has_a_type_without_a_value_and_gathers_flags);
}
