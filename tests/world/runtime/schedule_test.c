/* Instructions: fields that a step sets after a delay. */
#include "types/fixture.h"

#include <math.h>

static const char types[] = "Bag: {fields: {n: i32, name: string, history: list<i32>,\n"
                            "               words: 'map<string, string>'}}";

static pf_status schedule(fixture *f, float seconds, int64_t n) {
    return pf_schedule(f->world, f->object, seconds, "Bag.n", pf_int(n));
}

static void record(const pf_hook_event *event) {
    pf_list_append(event->world, pf_field(event->world, event->object, "Bag.history", NULL),
                   pf_data(PF_I32, pf_field(event->world, event->object, "Bag.n", NULL)));
}

START_TEST(it_runs_in_the_step_that_completes_its_delay) {
    static const struct {
        float delay, step;
        int steps;
    } cases[] = {{1, 0.01F, 100},      {0.3F, 0.1F, 3},       {0.7F, 0.1F, 7},   {0, 0, 1},
                 {1.001F, 0.01F, 101}, {60, 1.0F / 60, 3600}, {0.25F, 100.0F, 1}};
    fixture f;
    fixture_open(&f, types);
    const int32_t *n = field(&f, "Bag.n");
    for (int32_t i = 0; i < 14; i++) {
        if (i == 7)
            ASSERT_OK(pf_world_step(f.world, 1e6F));
        ASSERT_OK(schedule(&f, cases[i % 7].delay, i + 1));
        int steps = 0;
        while (*n == i && steps++ < 4000)
            pf_world_step(f.world, cases[i % 7].step);
        ck_assert_int_eq(steps, cases[i % 7].steps);
        ck_assert_uint_eq(pf_scheduled_count(f.world, f.object), 0);
    }
    fixture_close(&f);
}
END_TEST

START_TEST(they_run_by_time_and_then_in_the_order_given) {
    enum {
        COUNT = 300
    };
    fixture f;
    fixture_open(&f, types);
    ASSERT_OK(pf_world_set_hooks(f.world, f.bag, &(pf_hooks){.changed = record}));
    pf_object other = pf_clone(f.world, f.object, NULL);
    uint64_t seed = 3;
    for (int32_t i = 0; i < COUNT; i++) {
        uint32_t delay = random_below(&seed, 20);
        ASSERT_OK(schedule(&f, (float)delay, delay * COUNT + (uint32_t)i));
        ASSERT_OK(pf_schedule(f.world, other, (float)random_below(&seed, 20), "Bag.n", pf_int(1)));
    }
    ASSERT_OK(pf_unschedule(f.world, other));
    ck_assert_uint_eq(pf_scheduled_count(f.world, other), 0);
    ck_assert_uint_eq(pf_scheduled_count(f.world, f.object), COUNT);
    for (int i = 0; i < 3; i++)
        ASSERT_OK(pf_world_step(f.world, 7));
    const pf_list *history = field(&f, "Bag.history");
    const int32_t *values = pf_list_items(history, PF_I32);
    ck_assert_uint_eq(pf_list_count(history), COUNT);
    for (size_t i = 1; i < COUNT; i++)
        ck_assert_int_lt(values[i - 1], values[i]);
    ck_assert_int_eq(*(int32_t *)field_of(&f, other, "Bag.n"), 0);
    fixture_close(&f);
}
END_TEST

START_TEST(rounding_does_not_reorder_those_meant_for_one_moment) {
    fixture f;
    fixture_open(&f, types);
    ASSERT_OK(pf_world_set_hooks(f.world, f.bag, &(pf_hooks){.changed = record}));
    for (int32_t i = 0; i < 100; i++) {
        ck_assert_uint_eq(pf_list_count(field(&f, "Bag.history")), 0);
        ASSERT_OK(schedule(&f, (float)(100 - i) / 100, i));
        ASSERT_OK(pf_world_step(f.world, 0.01F));
    }
    ck_assert_uint_eq(pf_list_count(field(&f, "Bag.history")), 100);
    for (size_t i = 0; i < 100; i++)
        ck_assert_int_eq(*(int32_t *)pf_list_at(field(&f, "Bag.history"), i), (int32_t)i);
    fixture_close(&f);
}
END_TEST

START_TEST(path_and_value_are_copied) {
    fixture f;
    fixture_open(&f, types);
    char path[] = "Bag.words.key";
    char text[] = "value";
    ASSERT_OK(pf_schedule(f.world, f.object, 1, path, pf_text(text)));
    ASSERT_OK(pf_schedule(f.world, f.object, 9, "Bag", pf_data(f.bag, field(&f, "Bag"))));
    ASSERT_OK(pf_schedule(f.world, f.object, 9, "Bag.name", pf_text("pending at the end")));
    path[0] = text[0] = '?';
    ck_assert_uint_eq(pf_map_count(field(&f, "Bag.words")), 0);
    ASSERT_OK(pf_world_step(f.world, 1));
    ck_assert_str_eq(text_at(&f, "Bag.words.key"), "value");
    fixture_close(&f);
}
END_TEST

START_TEST(bad_delays_and_objects_are_refused) {
    fixture f;
    fixture_open(&f, types);
    ASSERT_FAILS(schedule(&f, -1, 1), PF_ERROR_ARGUMENT, "delay");
    ASSERT_FAILS(pf_schedule(f.world, f.object, 1, "Bag.n", pf_text("a")), PF_ERROR_TYPE, "i32");
    ASSERT_FAILS(schedule(&f, NAN, 1), PF_ERROR_ARGUMENT, "delay");
    ASSERT_FAILS(pf_unschedule(NULL, f.object), PF_ERROR_ARGUMENT, "world");
    ASSERT_FAILS(schedule(&f, INFINITY, 1), PF_ERROR_ARGUMENT, "delay");
    ck_assert_uint_eq(pf_scheduled_count(f.world, f.object), 0);
    ASSERT_OK(schedule(&f, 1, 1));
    ASSERT_OK(pf_destroy(f.world, f.object));
    ck_assert_int_eq(schedule(&f, 1, 1), PF_ERROR_STALE);
    ck_assert_int_eq(pf_unschedule(f.world, f.object), PF_ERROR_STALE);
    ck_assert_uint_eq(pf_scheduled_count(f.world, f.object), 0);
    fixture_close(&f);
}
END_TEST

START_TEST(a_gone_field_warns_and_a_gone_object_does_not) {
    fixture f;
    fixture_open(&f, types);
    pf_object doomed = pf_clone(f.world, f.object, NULL);
    ASSERT_OK(pf_list_resize(f.world, field(&f, "Bag.history"), 1));
    ASSERT_OK(pf_schedule(f.world, doomed, 1, "Bag.n", pf_int(1)));
    ASSERT_OK(pf_schedule(f.world, f.object, 1, "Bag.history.0", pf_int(1)));
    ASSERT_OK(schedule(&f, 1, 2));
    ASSERT_OK(schedule(&f, 2, 3));
    ASSERT_OK(pf_destroy(f.world, doomed));
    pf_object successor = pf_clone(f.world, f.object, NULL);
    pf_list_clear(f.world, field(&f, "Bag.history"));
    pf_fail(PF_ERROR_CALLBACK, "earlier");
    ASSERT_OK(pf_world_step(f.world, 1));
    ASSERT_LAST_ERROR(PF_ERROR_CALLBACK, "earlier");
    ck_assert_uint_eq(f.warnings, 1);
    ck_assert_ptr_nonnull(strstr(f.warning, "Bag.history.0"));
    ck_assert_int_eq(integer_at(&f, "Bag.n"), 2);
    ck_assert_int_eq(*(int32_t *)field_of(&f, successor, "Bag.n"), 0);
    ASSERT_OK(pf_remove(f.world, f.object, f.bag));
    ASSERT_OK(pf_world_step(f.world, 1));
    ck_assert_uint_eq(f.warnings, 2);
    fixture_close(&f);
}
END_TEST

static void count_on(const pf_hook_event *event) {
    const int32_t *n = pf_field(event->world, event->object, "Bag.n", NULL);
    pf_unschedule(event->world, event->object);
    pf_schedule(event->world, event->object, 0, "Bag.n", pf_int(*n + 1));
}

START_TEST(a_hook_may_unschedule_and_what_it_schedules_waits_a_step) {
    fixture f;
    fixture_open(&f, types);
    ASSERT_OK(pf_world_set_hooks(f.world, f.bag, &(pf_hooks){.changed = count_on}));
    ASSERT_OK(schedule(&f, 0, 1));
    ASSERT_OK(schedule(&f, 0, 100));
    for (int step = 1; step <= 3; step++) {
        ASSERT_OK(pf_world_step(f.world, 1));
        ck_assert_int_eq(integer_at(&f, "Bag.n"), step);
    }
    fixture_close(&f);
}
END_TEST

START_TEST(those_of_dead_objects_do_not_pile_up) {
    fixture f;
    fixture_open(&f, types);
    ASSERT_OK(schedule(&f, 5, 1));
    size_t blocks = f.memory.blocks;
    size_t failures = 0;
    for (int i = 0; i < 10000; i++) {
        pf_object brief = pf_clone(f.world, f.object, NULL);
        failures += pf_schedule(f.world, brief, 1e6F, "Bag.n", pf_int(i)) != PF_OK;
        failures += pf_destroy(f.world, brief) != PF_OK;
    }
    ck_assert_uint_eq(failures, 0);
    ck_assert_uint_lt(f.memory.blocks, blocks + 200);
    ASSERT_OK(pf_world_step(f.world, 5));
    ck_assert_int_eq(integer_at(&f, "Bag.n"), 1);
    fixture_close(&f);
}
END_TEST

START_TEST(a_lack_of_memory_loses_no_instruction) {
    fixture f;
    fixture_open(&f, types);
    ASSERT_SURVIVES_FAILURES(&f, pf_schedule(f.world, f.object, 1, "Bag.words.a", pf_text("b")),
                             ck_assert_uint_eq(pf_scheduled_count(f.world, f.object), 0));
    ASSERT_OK(schedule(&f, 1, 4));
    for (size_t nth = 1; pf_scheduled_count(f.world, f.object) > 0; nth++) {
        ck_assert_uint_eq(pf_scheduled_count(f.world, f.object), 2);
        ck_assert_uint_eq(f.warnings, nth - 1);
        f.memory.fail_at = f.memory.calls + nth;
        ASSERT_OK(pf_world_step(f.world, 1));
        f.memory.fail_at = 0;
    }
    ck_assert_ptr_nonnull(strstr(f.warning, "postponed an instruction to set Bag.words.a"));
    ck_assert_str_eq(text_at(&f, "Bag.words.a"), "b");
    ck_assert_int_eq(integer_at(&f, "Bag.n"), 4);
    fixture_close(&f);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, it_runs_in_the_step_that_completes_its_delay);
    tcase_add_test(tests, they_run_by_time_and_then_in_the_order_given);
    tcase_add_test(tests, rounding_does_not_reorder_those_meant_for_one_moment);
    tcase_add_test(tests, path_and_value_are_copied);
    tcase_add_test(tests, bad_delays_and_objects_are_refused);
    tcase_add_test(tests, a_gone_field_warns_and_a_gone_object_does_not);
    tcase_add_test(tests, a_hook_may_unschedule_and_what_it_schedules_waits_a_step);
    tcase_add_test(tests, those_of_dead_objects_do_not_pile_up);
    tcase_add_test(tests, a_lack_of_memory_loses_no_instruction);
}
