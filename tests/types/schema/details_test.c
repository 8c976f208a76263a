/* shared<T>, descriptions and ranges, from files, programs and packs. */
#include "text/fixture.h"

static fixture f;

static void set_up(void) {
    fixture_open(&f);
}

static void tear_down(void) {
    fixture_close(&f);
}

static const char ranged[] =
    "Kit:\n"
    "  description: A kit.\n"
    "  fields:\n"
    "    hp: {type: i32, default: 1, min: 1, max: 9, description: Life.}\n"
    "    rate: {type: f32, min: -0.1, max: 0.1}\n"
    "    tint: {type: vec2, default: [1, 1], min: 1}\n"
    "    rolls: {type: list<u8>, max: 6}\n"
    "    odds: {type: 'map<i32, f64>', max: 1}\n"
    "    path: {type: list<vec2>, min: 1}\n"
    "    parts: list<Part>\n"
    "    free: i32\n"
    "    next: shared<Kit>\n"
    "Part: {fields: {size: {type: u64, max: 3}, free: i32}}\n"
    "Mood: {enum: {calm: {description: At ease.}}}\n";

static const char *const out_of_range[] = {"hp: 0",
                                           "hp: 0xA",
                                           "hp: 1e1",
                                           "rate: 0.1001",
                                           "rate: .nan",
                                           "rate: -.inf",
                                           "tint: [1, 0]",
                                           "tint: {y: 0}",
                                           "tint.x: 0",
                                           "rolls: [6, 7]",
                                           "rolls.0: 7",
                                           "rolls.append: [7]",
                                           "odds: {1: 2}",
                                           "odds.1: 2",
                                           "odds: [[1, 2]]",
                                           "path: [{x: 1}]",
                                           "parts: [{size: 4}]",
                                           "parts.0.size: 18446744073709551615"};

START_TEST(a_number_out_of_range_is_an_error_at_its_line) {
    char text[200];
    snprintf(text, sizeof text,
             "prefab: a\noverrides:\n  B:\n    components:\n      Kit:\n        %s\n",
             out_of_range[_i]);
    ASSERT_FAILS(LOAD_FILES(f.store, "t.types.yaml", ranged, "b.prefab.yaml", text), PF_ERROR_TYPE,
                 "is out of range: the field's m");
    ASSERT_CONTAINS(f.log.text, "b.prefab.yaml:6:");
    ck_assert_uint_eq(f.errors, 1);
}
END_TEST

START_TEST(bounds_are_inclusive_and_hold_only_their_own_numbers) {
    const char *prefab =
        "components:\n  Kit: {hp: 9, free: 99, rate: 0.1, rolls.resize: 7,\n"
        "    odds: {50: 1, 60: 0}, odds.remove: [60], parts: [{size: 3, free: 99}]}\n"
        "  Motion: {drag: 99}";
    ASSERT_OK(LOAD_FILES(f.store, "t.types.yaml", ranged, "a.prefab.yaml", prefab));
    pf_object root = fixture_spawn(&f, "a");
    ASSERT_FAILS(pf_field_set_yaml(f.world, root, "Kit.hp", "10"), PF_ERROR_TYPE, "max is 9");
    ASSERT_FAILS(pf_field_set_yaml(f.world, root, "Kit.tint.x", "0"), PF_ERROR_TYPE, "min is 1");
    ASSERT_OK(pf_field_set_yaml(f.world, root, "Kit.rate", "-0.1"));
    ASSERT_OK(pf_field_set(f.world, root, "Kit.hp", pf_int(-5)));
}
END_TEST

static const char *const faulty_fields[][2] = {
    {"{type: i32, min: 1}", "needs a 'default'"},
    {"{type: 'array<vec2, 2>', max: -1}", "needs a 'default'"},
    {"{type: i32, max: 1, default: 2}", "max is 1"},
    {"{type: list<i32>, max: 1, default: [2]}", "max is 1"},
    {"{type: i32, min: 2, max: 1}", "above its max"},
    {"{type: f32, max: .inf}", "finite"},
    {"{type: f32, max: lots}", "a number"},
    {"{type: i64, max: 9007199254740993}", "2^53"},
    {"{type: string, max: 1}", "for numbers"},
    {"{type: any, max: 1}", "for numbers"},
    {"{type: i32, description: [a]}", "text"},
    {"shared<B>", "unknown type 'B'"},
    {"shared<i32>", "not a struct"},
    {"shared<ColliderShape>", "not a struct"},
    {"shared<list<A>>", "shared<T>"},
    {"shared", "incomplete"}};

START_TEST(a_faulty_field_is_an_error_at_its_line) {
    char text[200];
    snprintf(text, sizeof text, "A:\n  fields:\n    a: %s\n", faulty_fields[_i][0]);
    ck_assert_int_ne(LOAD_FILES(f.store, "t.types.yaml", text), PF_OK);
    ASSERT_CONTAINS(f.log.text, faulty_fields[_i][1]);
    ASSERT_CONTAINS(f.log.text, "t.types.yaml:3:");
}
END_TEST

static void assert_details(pf_store *store) {
    pf_reflection *reflection = pf_reflection_open(store);
    const pf_type_info *kit = pf_reflection_type(reflection, pf_store_find_type(store, "Kit"));
    ck_assert_str_eq(kit->description, "A kit.");
    ck_assert_str_eq(kit->fields[0].description, "Life.");
    ck_assert(kit->fields[0].range.minimum == 1 && kit->fields[0].range.maximum == 9);
    ck_assert(!kit->fields[1].description && kit->fields[1].range.minimum == -0.1);
    ck_assert(kit->fields[2].range.has_minimum && !kit->fields[2].range.has_maximum);
    ck_assert_int_eq(kit->fields[8].type->kind, PF_KIND_PREFAB);
    ck_assert_str_eq(kit->fields[8].type->shared, "Kit");
    const pf_type_info *mood = pf_reflection_type(reflection, pf_store_find_type(store, "Mood"));
    ck_assert_str_eq(mood->values[0].description, "At ease.");
    pf_reflection_close(reflection);
}

START_TEST(details_survive_a_pack_and_its_unpacking) {
    ASSERT_OK(LOAD_FILES(f.store, "t.types.yaml", ranged));
    assert_details(f.store);
    pf_store *packed = pf_store_create(NULL), *unpacked = pf_store_create(NULL);
    ASSERT_OK(pf_store_write_pack(f.store, (pf_sink){buffer_write, &f.json}, NULL));
    ASSERT_OK(pf_store_load_pack(packed, f.json.text, f.json.length));
    assert_details(packed);
    ASSERT_OK(pf_store_write_types_yaml(packed, (pf_sink){buffer_write, &f.log}));
    ASSERT_OK(LOAD_FILES(unpacked, "t.types.yaml", f.log.text));
    assert_details(unpacked);
    pf_store_destroy(packed);
    pf_store_destroy(unpacked);
}
END_TEST

START_TEST(a_reload_holds_unchanged_files_to_a_new_range) {
    test_folder folder = folder_create();
    folder_write(&folder, "t.types.yaml", "A: {fields: {a: i32}}");
    folder_write(&folder, "a.prefab.yaml", "components: {A: {a: 5}}");
    ASSERT_OK(pf_store_load(f.store, folder.path));
    folder_write(&folder, "t.types.yaml", "A: {fields: {a: {type: i32, max: 4}}}");
    ASSERT_FAILS(pf_store_load(f.store, folder.path), PF_ERROR_TYPE, "max is 4");
    folder_destroy(&folder);
}
END_TEST

START_TEST(a_file_range_wins_over_the_program_range) {
    pf_field_desc field = {.name = "a",
                           .type = "i32",
                           .size = 4,
                           .description = "Mine.",
                           .range = {.has_minimum = true, .minimum = 2}};
    pf_struct_desc desc = {.name = "A", .size = 4, .fields = &field, .field_count = 1};
    ck_assert(!pf_store_register_struct(f.store, &desc));
    ASSERT_LAST_ERROR(PF_ERROR_TYPE, "the default of field 'a'");
    desc.defaults = &(int32_t){2};
    ck_assert(pf_store_register_struct(f.store, &desc));
    ASSERT_FAILS(LOAD_FILES(f.store, "a.prefab.yaml", "components: {A: {a: 1}}"), PF_ERROR_TYPE,
                 "min is 2");
    ASSERT_OK(LOAD_FILES(f.store, "a.prefab.yaml", "components: {A: {a: 1}}", "t.types.yaml",
                         "A: {fields: {a: {type: i32, min: 1}}}"));
    ASSERT_OK(pf_store_write_types_yaml(f.store, (pf_sink){buffer_write, &f.json}));
    ASSERT_CONTAINS(f.json.text, "min: 1, description: Mine.");
}
END_TEST

START_TEST(shared_keeps_its_id_when_the_struct_is_renamed) {
    test_folder folder = folder_create();
    folder_write(&folder, "t.types.yaml", "Item: {fields: {up: list<shared<Item>>}}");
    ASSERT_OK(pf_store_load(f.store, folder.path));
    pf_type list = pf_store_find_type(f.store, "list< shared < Item > >");
    pf_type unused = pf_store_find_type(f.store, "shared<Sprite>");
    folder_write(&folder, "t.types.yaml",
                 "Thing: {renamed_from: Item, fields: {up: list<shared<Item>>}}");
    ASSERT_OK(pf_store_load(f.store, folder.path));
    ck_assert_str_eq(pf_store_type_name(f.store, list), "list<shared<Thing>>");
    ck_assert_uint_eq(pf_store_find_type(f.store, "list<shared<Item>>"), list);
    ck_assert_str_eq(pf_store_type_name(f.store, unused), "shared<Sprite>");
    folder_destroy(&folder);
}
END_TEST

typedef struct Hand {
    pf_string holds;
} Hand;

START_TEST(a_program_may_share_a_struct_that_a_file_declares_later) {
    ck_assert(PF_REGISTER(f.store, Hand, PF_FIELD(Hand, holds, "shared<Item>")));
    ASSERT_FAILS(pf_store_write_pack(f.store, (pf_sink){buffer_write, &f.json}, NULL),
                 PF_ERROR_NOT_FOUND, "'Item'");
    ASSERT_FAILS(LOAD_FILES(f.store, "t.types.yaml", "Item:\nHand: {fields: {holds: prefab}}"),
                 PF_ERROR_TYPE, "registered it as 'shared<Item>'");
    ASSERT_OK(LOAD_FILES(f.store, "t.types.yaml",
                         "Thing: {renamed_from: Item}\nHand: {fields: {holds: shared<Thing>}}",
                         "club.data.yaml", "type: Thing", "a.prefab.yaml",
                         "components: {Hand: {holds: club}}"));
    const Hand *hand =
        pf_get(f.world, fixture_spawn(&f, "a"), pf_store_find_type(f.store, "Hand"));
    ck_assert_str_eq(pf_string_text(hand->holds), "club");
}
END_TEST

START_TEST(a_load_that_lacks_memory_changes_nothing) {
    test_folder folder = folder_create();
    folder_write(&folder, "t.types.yaml", ranged);
    pf_status status = PF_ERROR_MEMORY;
    for (size_t allowed = 1; status == PF_ERROR_MEMORY; allowed++) {
        ck_assert(!pf_store_find_type(f.store, "Kit"));
        f.memory.fail_at = f.memory.calls + allowed;
        status = pf_store_load(f.store, folder.path);
        f.memory.fail_at = 0;
    }
    assert_details(f.store);
    folder_destroy(&folder);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, a_number_out_of_range_is_an_error_at_its_line, 0,
                        sizeof out_of_range / sizeof *out_of_range);
    tcase_add_test(tests, bounds_are_inclusive_and_hold_only_their_own_numbers);
    tcase_add_loop_test(tests, a_faulty_field_is_an_error_at_its_line, 0,
                        sizeof faulty_fields / sizeof *faulty_fields);
    tcase_add_test(tests, details_survive_a_pack_and_its_unpacking);
    tcase_add_test(tests, a_reload_holds_unchanged_files_to_a_new_range);
    tcase_add_test(tests, a_file_range_wins_over_the_program_range);
    tcase_add_test(tests, shared_keeps_its_id_when_the_struct_is_renamed);
    tcase_add_test(tests, a_program_may_share_a_struct_that_a_file_declares_later);
    tcase_add_test(tests, a_load_that_lacks_memory_changes_nothing);
}
