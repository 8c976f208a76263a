/* Lists, through the public calls. */
#include "types/fixture.h"

#include <string.h>

static const char types[] = "Item: {fields: {name: {type: string, default: flare},\n"
                            "                uses: {type: i32, default: 3}}}\n"
                            "Nothing: {fields: {}}\n"
                            "Bag: {fields: {numbers: list<i32>, names: list<string>,\n"
                            "               items: list<Item>, rows: list<list<string>>,\n"
                            "               nothings: list<Nothing>}}\n";

START_TEST(random_edits_agree_with_an_array) {
    fixture f;
    fixture_open(&f, types);
    pf_list *list = field(&f, "Bag.numbers");
    int32_t model[256] = {0};
    uint32_t count = 0;
    uint64_t seed = 1;
    for (int32_t round = 1; round < 3000; round++) {
        uint32_t action = random_below(&seed, 20);
        uint32_t at = random_below(&seed, count + 1);
        if (action < 10 && count < 256) {
            ASSERT_OK(status_of(pf_list_insert(f.world, list, at, pf_int(round))));
            memmove(model + at + 1, model + at, (count++ - at) * sizeof *model);
            model[at] = round;
        } else if (action < 15 && at < count) {
            ASSERT_OK(pf_list_remove(f.world, list, at));
            memmove(model + at, model + at + 1, (--count - at) * sizeof *model);
        } else if (action < 19 && at < count) {
            ASSERT_OK(pf_list_set(f.world, list, at, pf_int(-round)));
            model[at] = -round;
        } else {
            uint32_t wanted = random_below(&seed, 100);
            ASSERT_OK(pf_list_resize(f.world, list, wanted));
            while (count < wanted)
                model[count++] = 0;
            count = wanted;
        }
        ck_assert_uint_eq(pf_list_count(list), count);
        if (count)
            ck_assert_mem_eq(pf_list_items(list, PF_I32), model, count * sizeof *model);
    }
    fixture_close(&f);
}
END_TEST

START_TEST(new_elements_are_defaults_that_know_their_types) {
    fixture f;
    fixture_open(&f, types);
    ASSERT_OK(pf_list_resize(f.world, field(&f, "Bag.items"), 2));
    ck_assert_str_eq(text_at(&f, "Bag.items.1.name"), "flare");
    ck_assert_int_eq(integer_at(&f, "Bag.items.1.uses"), 3);
    pf_list *row = pf_list_append(f.world, field(&f, "Bag.rows"), pf_default());
    ASSERT_OK(status_of(pf_list_append(f.world, row, pf_text("cell"))));
    ck_assert_str_eq(text_at(&f, "Bag.rows.0.0"), "cell");

    pf_list *nothings = field(&f, "Bag.nothings");
    ASSERT_OK(pf_list_resize(f.world, nothings, 20));
    ASSERT_OK(status_of(pf_list_append(f.world, nothings, pf_default())));
    pf_object copy = pf_clone(f.world, f.object, NULL);
    ck_assert_uint_eq(pf_list_count(field_of(&f, copy, "Bag.nothings")), 21);
    fixture_close(&f);
}
END_TEST

START_TEST(an_argument_may_lie_in_the_list_that_grows) {
    fixture f;
    fixture_open(&f, types);
    pf_list *names = field(&f, "Bag.names");
    ASSERT_OK(status_of(pf_list_append(f.world, names, pf_text("echo"))));
    for (size_t i = 0; i < 40; i++)
        ASSERT_OK(status_of(
            pf_list_insert(f.world, names, 0, pf_data(PF_STRING, pf_list_at(names, i)))));
    ck_assert_str_eq(text_at(&f, "Bag.names.0"), "echo");
    ASSERT_OK(set(&f, "Bag.names", pf_data(pf_store_find_type(f.store, "list<string>"), names)));
    ck_assert_str_eq(text_at(&f, "Bag.names.40"), "echo");
    fixture_close(&f);
}
END_TEST

START_TEST(a_list_in_a_slot_grows_without_touching_its_neighbours) {
    fixture f;
    fixture_open(&f, types);
    folder_write(&f.folder, "bag.prefab.yaml",
                 "components: {Bag: {numbers: [1, 2, 3], names: [a, b]}}");
    ASSERT_OK(pf_store_load(f.store, f.folder.path));
    pf_object untouched = pf_instantiate(f.world, "bag", NULL);
    f.object = pf_instantiate(f.world, "bag", NULL);
    pf_list *numbers = field(&f, "Bag.numbers");
    ASSERT_OK(pf_list_remove(f.world, numbers, 0));
    for (int i = 4; i < 8; i++)
        ASSERT_OK(status_of(pf_list_append(f.world, numbers, pf_int(i))));
    ck_assert_mem_eq(pf_list_items(numbers, PF_I32), ((int32_t[]){2, 3, 4, 5, 6, 7}), 24);
    ck_assert_str_eq(text_at(&f, "Bag.names.0"), "a");
    ck_assert_mem_eq(pf_list_items(field_of(&f, untouched, "Bag.numbers"), PF_I32),
                     ((int32_t[]){1, 2, 3}), 12);
    fixture_close(&f);
}
END_TEST

START_TEST(a_list_of_the_programs_own_needs_a_type) {
    fixture f;
    fixture_open(&f, types);
    pf_list own = {0};
    ASSERT_FAILS(status_of(pf_list_append(f.world, &own, pf_int(1))), PF_ERROR_TYPE,
                 "pf_list_init");
    ASSERT_FAILS(pf_list_init(f.world, &own, 0), PF_ERROR_NOT_FOUND, "type with id 0");
    ASSERT_OK(pf_list_init(f.world, &own, PF_I32));
    ASSERT_FAILS(pf_list_init(f.world, &own, PF_F64), PF_ERROR_TYPE, "one of i32");
    ASSERT_OK(status_of(pf_list_append(f.world, &own, pf_int(5))));
    ASSERT_OK(set(&f, "Bag.numbers", pf_data(pf_store_find_type(f.store, "list<i32>"), &own)));
    ASSERT_FAILS(set(&f, "Bag.names", pf_data(pf_store_find_type(f.store, "list<string>"), &own)),
                 PF_ERROR_TYPE, "expected a list of string");
    pf_list_clear(f.world, &own);
    ck_assert_uint_eq(pf_list_count(&own), 0);
    ck_assert_int_eq(integer_at(&f, "Bag.numbers.0"), 5);
    fixture_close(&f);
}
END_TEST

START_TEST(a_list_outlives_a_load_that_changes_its_elements) {
    fixture f;
    fixture_open(&f, "Bag: {fields: {moods: list<Mood>}}\nMood: {enum: [calm]}\n"
                     "Loose: {fields: {name: string}}");
    pf_list own = {0};
    pf_type loose = pf_store_find_type(f.store, "Loose");
    ASSERT_OK(pf_list_init(f.world, &own, loose));
    pf_list *moods = field(&f, "Bag.moods");
    fixture_load(&f, "Bag: {fields: {moods: list<Mood>}}\nMood: {enum: [calm, angry]}\n"
                     "Loose: {fields: {name: {type: i64, default: 12345}}}");
    ASSERT_OK(status_of(pf_list_append(f.world, moods, pf_text("angry"))));
    ck_assert_int_eq(*(int32_t *)pf_list_at(moods, 0), 1);
    ASSERT_OK(pf_list_resize(f.world, &own, 1));
    ck_assert_str_eq(pf_string_text(*(pf_string *)pf_list_at(&own, 0)), "");
    ASSERT_FAILS(pf_list_init(f.world, &own, loose), PF_ERROR_TYPE, "before a load");
    pf_list_clear(f.world, &own);
    fixture_close(&f);
}
END_TEST

START_TEST(bad_calls_change_nothing) {
    fixture f;
    fixture_open(&f, types);
    pf_list *list = field(&f, "Bag.numbers");
    ck_assert_ptr_null(pf_list_items(list, PF_I32));
    ASSERT_OK(status_of(pf_list_append(f.world, list, pf_int(7))));
    ASSERT_FAILS(status_of(pf_list_at(list, 1)), PF_ERROR_NOT_FOUND, "index 1");
    ASSERT_FAILS(status_of(pf_list_insert(f.world, list, 2, pf_int(0))), PF_ERROR_NOT_FOUND,
                 "index 2");
    ASSERT_FAILS(pf_list_set(f.world, list, 3, pf_int(0)), PF_ERROR_NOT_FOUND, "index 3");
    ASSERT_FAILS(pf_list_remove(f.world, list, 4), PF_ERROR_NOT_FOUND, "index 4");
    ASSERT_FAILS(status_of(pf_list_append(f.world, list, pf_text("a"))), PF_ERROR_TYPE, "i32");
    ASSERT_FAILS(status_of(pf_list_items(list, PF_U32)), PF_ERROR_TYPE, "are i32");
    ASSERT_FAILS(pf_list_resize(f.world, list, SIZE_MAX), PF_ERROR_LIMIT, "too many");
    ASSERT_FAILS(pf_list_resize(NULL, list, 0), PF_ERROR_ARGUMENT, "world is null");
    ASSERT_FAILS(status_of(pf_list_append(f.world, NULL, pf_int(0))), PF_ERROR_ARGUMENT, "list");
    ck_assert_uint_eq(pf_list_count(NULL), 0);
    ck_assert_uint_eq(pf_list_count(list), 1);
    ck_assert_int_eq(integer_at(&f, "Bag.numbers.0"), 7);
    fixture_close(&f);
}
END_TEST

START_TEST(a_failed_allocation_leaves_the_elements_where_they_are) {
    fixture f;
    fixture_open(&f, types);
    pf_list *items = field(&f, "Bag.items");
    ASSERT_OK(pf_list_resize(f.world, items, 1));
    ASSERT_OK(set(&f, "Bag.items.0.name", pf_text("mine")));
    void *first = pf_list_at(items, 0);
    ASSERT_SURVIVES_FAILURES(
        &f, pf_list_resize(f.world, items, 9),
        ck_assert(pf_list_count(items) == 1 && pf_list_at(items, 0) == first));
    ck_assert_str_eq(text_at(&f, "Bag.items.0.name"), "mine");
    pf_list *names = field(&f, "Bag.names");
    ASSERT_SURVIVES_FAILURES(&f, status_of(pf_list_append(f.world, names, pf_text("new"))),
                             ck_assert_uint_eq(pf_list_count(names), 0));
    fixture_close(&f);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, random_edits_agree_with_an_array);
    tcase_add_test(tests, new_elements_are_defaults_that_know_their_types);
    tcase_add_test(tests, an_argument_may_lie_in_the_list_that_grows);
    tcase_add_test(tests, a_list_in_a_slot_grows_without_touching_its_neighbours);
    tcase_add_test(tests, a_list_of_the_programs_own_needs_a_type);
    tcase_add_test(tests, a_list_outlives_a_load_that_changes_its_elements);
    tcase_add_test(tests, bad_calls_change_nothing);
    tcase_add_test(tests, a_failed_allocation_leaves_the_elements_where_they_are);
}
