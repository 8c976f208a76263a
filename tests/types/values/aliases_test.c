/* A prefab's names are one value and one key, as are those of an enum's value. */
#include "support/packs.h"

static fixture f;
static test_folder folder;

static const char types[] = "Mood: {enum: [calm, {name: angry, renamed_from: cross}]}\n"
                            "Slot: {fields: {item: prefab, level: i32}}\n"
                            "Bag:\n  fields:\n    held: prefab\n    items: map<prefab, i32>\n"
                            "    slots: map<Slot, i32>\n    moods: map<Mood, i32>\n";

/* With `_i`, the maps are large enough to be hashed. */
static void write_bag(int large) {
    text_buffer text = {0};
    char entry[64];
    buffer_add(&text, "components:\n  Bag:\n    held: sword\n    moods: {cross: 1}\n");
    for (int slots = 0; slots < 2; slots++) {
        buffer_add(&text,
                   slots ? "    slots: {{item: sword, level: 2}: 5" : "    items: {sword: 5");
        for (int i = 0; i < 40 * large; i++) {
            snprintf(entry, sizeof entry, slots ? ", {item: bag, level: %d}: 0" : ", p%d: 0", i);
            buffer_add(&text, entry);
        }
        buffer_add(&text, "}\n");
    }
    folder_write(&folder, "bag.prefab.yaml", text.text);
    free(text.text);
}

static void set_up(void) {
    fixture_open(&f);
    folder = folder_create();
    folder_write(&folder, "game.types.yaml", types);
}

static void tear_down(void) {
    fixture_close(&f);
    folder_destroy(&folder);
}

static void load(void) {
    ASSERT_OK(pf_store_load(f.store, folder.path));
}

static void rename_sword(void) {
    folder_write(&folder, "blade.prefab.yaml", "aliases: [sword, knife]");
    load();
}

static pf_map *map_of(pf_object bag, const char *field) {
    return pf_field(f.world, bag, field, NULL);
}

static int32_t count_of(pf_object bag, const char *item) {
    const int32_t *count = pf_map_get(map_of(bag, "Bag.items"), pf_text(item));
    return count ? *count : -1;
}

START_TEST(a_live_map_answers_to_every_name_from_the_reload_on) {
    write_bag(_i);
    load();
    pf_object bag = fixture_spawn(&f, "bag");
    pf_map *items = map_of(bag, "Bag.items");
    ck_assert_int_eq(count_of(bag, "blade"), -1);
    rename_sword();
    ck_assert_int_eq(count_of(bag, "blade"), 5);
    ck_assert_int_eq(count_of(bag, "bag"), -1);
    ck_assert(pf_map_put(f.world, items, pf_text("knife"), pf_int(6)));
    ck_assert_int_eq(count_of(bag, "sword"), 6);
    ASSERT_OK(pf_field_set(f.world, bag, "Bag.items.blade", pf_int(7)));
    ck_assert_int_eq(count_of(bag, "sword"), 7);
    ck_assert_uint_eq(pf_map_count(items), 1U + 40U * (unsigned)_i);

    ASSERT_OK(pf_field_set(f.world, bag, "Bag.held", pf_text("blade")));
    ASSERT_OK(pf_map_remove(f.world, items, pf_data(PF_PREFAB, map_of(bag, "Bag.held"))));
    ck_assert_int_eq(count_of(bag, "sword"), -1);
}
END_TEST

START_TEST(a_variant_overrides_a_key_by_its_new_name) {
    write_bag(_i % 2);
    if (_i / 2) {
        load();
        fixture_spawn(&f, "bag");
    }
    folder_write(&folder, "full.prefab.yaml",
                 "prefab: bag\ncomponents: {Bag: {items.blade: 9, moods.angry: 2,\n"
                 "                               slots.remove: [{item: blade, level: 2}]}}");
    rename_sword();
    pf_object full = fixture_spawn(&f, "full");
    ck_assert_int_eq(count_of(full, "sword"), 9);
    ck_assert_uint_eq(pf_map_count(map_of(full, "Bag.items")), 1U + 40U * (unsigned)(_i % 2));
    ck_assert_uint_eq(pf_map_count(map_of(full, "Bag.slots")), 40U * (unsigned)(_i % 2));
    ck_assert_uint_eq(pf_map_count(map_of(full, "Bag.moods")), 1);
}
END_TEST

START_TEST(another_name_of_the_same_prefab_is_no_difference) {
    write_bag(0);
    rename_sword();
    pf_object bag = fixture_spawn(&f, "bag");
    pf_string *held = pf_field(f.world, bag, "Bag.held", NULL);
    const char *names[] = {"blade", "bag"};
    for (size_t i = 0; i < 2; i++) {
        ASSERT_OK(pf_string_set(f.world, held, names[i]));
        pf_differences *differences = pf_differences_of(f.world, bag);
        ck_assert_uint_eq(differences->count, i);
        pf_differences_free(differences);
    }
}
END_TEST

START_TEST(a_save_from_before_the_rename_has_the_one_key) {
    write_bag(0);
    load();
    pf_object bag = fixture_spawn(&f, "bag");
    ASSERT_OK(pf_field_set(f.world, bag, "Bag.items.sword", pf_int(8)));
    if (_i)
        ASSERT_OK(pf_field_set(f.world, bag, "Bag.items.blade", pf_int(3)));
    text_buffer save = {0};
    ASSERT_OK(pf_world_save(f.world, (pf_sink){buffer_write, &save}, NULL));
    rename_sword();
    pf_restored *restored = pf_world_restore(f.world, save.text, save.length, NULL);
    ck_assert_uint_eq(restored->warning_count, (size_t)_i);
    ck_assert_int_eq(count_of(restored->roots[0], "blade"), _i ? 3 : 8);
    ck_assert_uint_eq(pf_map_count(map_of(restored->roots[0], "Bag.items")), 1);
    pf_restored_free(restored);
    free(save.text);
}
END_TEST

START_TEST(aliases_go_with_a_refused_reload_and_with_an_unload) {
    write_bag(0);
    load();
    pf_object bag = fixture_spawn(&f, "bag");
    folder_write(&folder, "blade.prefab.yaml", "{aliases: [sword], prefab: missing}");
    ck_assert(pf_store_load(f.store, folder.path) != PF_OK);
    ck_assert_int_eq(count_of(bag, "blade"), -1);
    rename_sword();
    ck_assert_int_eq(count_of(bag, "blade"), 5);
    ASSERT_OK(pf_prefab_unload(pf_store_find_prefab(f.store, "blade")));
    ck_assert_int_eq(count_of(bag, "blade"), -1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, a_live_map_answers_to_every_name_from_the_reload_on, 0, 2);
    tcase_add_loop_test(tests, a_variant_overrides_a_key_by_its_new_name, 0, 4);
    tcase_add_test(tests, another_name_of_the_same_prefab_is_no_difference);
    tcase_add_loop_test(tests, a_save_from_before_the_rename_has_the_one_key, 0, 2);
    tcase_add_test(tests, aliases_go_with_a_refused_reload_and_with_an_unload);
}
