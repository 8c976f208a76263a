/* Strings and containers that are edited through another world than their own. */
#include "support/scene.h"

START_TEST(an_edit_through_another_world_outlives_that_world) {
    pf_object object = scene_spawn("sampler");
    pf_list *words = scene_field(object, "Sampler.words");
    pf_map *prices = scene_field(object, "Sampler.prices");
    pf_string *title = scene_field(object, "Sampler.title");
    pf_any *extra = scene_field(object, "Sampler.extra");
    pf_world *other = pf_world_create(scene.store, NULL);
    ck_assert_ptr_nonnull(pf_list_append(other, words, pf_text("sharp")));
    ck_assert_ptr_nonnull(pf_map_put(other, prices, pf_text("mead"), pf_int(3)));
    ASSERT_OK(pf_string_set(other, title, "Inn"));
    ASSERT_OK(pf_any_set(other, extra, pf_text("sharp")));
    pf_world_destroy(other);

    ck_assert_str_eq(pf_string_text(*(pf_string *)pf_list_at(words, 2)), "sharp");
    ck_assert_int_eq(*(int32_t *)pf_map_get(prices, pf_text("mead")), 3);
    ck_assert_str_eq(pf_string_text(*title), "Inn");
    ck_assert_str_eq(pf_any_get(extra).as.text, "sharp");
    if (_i < STRATEGY_COUNT) {
        pf_object copy = must(pf_clone(scene.world, object, SPAWN()));
        ASSERT_OK(pf_destroy(scene.world, object));
        ck_assert_str_eq(pf_string_text(*(pf_string *)scene_field(copy, "Sampler.title")), "Inn");
    }
}
END_TEST

START_TEST(a_list_of_the_programs_own_outlives_its_world) {
    pf_list names = {0};
    ASSERT_OK(pf_list_init(scene.world, &names, PF_STRING));
    ck_assert_ptr_nonnull(pf_list_append(scene.world, &names, pf_text("first")));
    scene_new_world(NULL);
    ck_assert_ptr_nonnull(pf_list_append(scene.world, &names, pf_text("second")));
    ck_assert_str_eq(pf_string_text(*(pf_string *)pf_list_at(&names, 0)), "first");
    pf_list_clear(scene.world, &names);
}
END_TEST

START_TEST(another_stores_world_is_refused_or_works) {
    pf_object object = scene_spawn("sampler");
    pf_list *slots = scene_field(object, "Sampler.slots");
    pf_map *prices = scene_field(object, "Sampler.prices");
    pf_string *title = scene_field(object, "Sampler.title");
    pf_store *store = pf_store_create(NULL);
    pf_world *other = pf_world_create(store, NULL);
    ASSERT_FAILS(pf_list_resize(other, slots, 9), PF_ERROR_ARGUMENT, "another store");
    ASSERT_FAILS(pf_map_remove(other, prices, pf_text("tea")), PF_ERROR_ARGUMENT, "another store");
    pf_list_clear(other, slots);
    ck_assert_uint_eq(pf_list_count(slots), 1);
    ASSERT_OK(pf_string_set(other, title, "Inn"));
    pf_world_destroy(other);
    pf_store_destroy(store);
    ck_assert_str_eq(pf_string_text(*title), "Inn");
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_loop_test(tests, an_edit_through_another_world_outlives_that_world, 0,
                        STRATEGY_COUNT + 1);
    tcase_add_test(tests, a_list_of_the_programs_own_outlives_its_world);
    tcase_add_test(tests, another_stores_world_is_refused_or_works);
}
