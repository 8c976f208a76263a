/* Counting and limiting what some calls allocate. */
#include "base/internal.h"
#include "support/suite.h"

#include <pthread.h>

#define COUNT 5000

static pf_allocator allocator;

START_TEST(holding_and_work_are_limited_only_while_it_runs) {
    pfi_meter meter;
    allocator = pfi_allocator_or_default((pf_allocator){0});
    ASSERT_OK(pfi_meter_open(&meter, &allocator));
    pfi_meter_start(&meter, 1500, 2500);
    void *first = pfi_allocate(&allocator, 1000);
    ck_assert(first && !pfi_allocate(&allocator, 1000));
    ck_assert_int_eq(meter.refusal, PFI_REFUSED_HOLDING);
    pfi_release(&allocator, first);
    void *second = pfi_allocate(&allocator, 1000);
    ck_assert_ptr_nonnull(second);
    pfi_release(&allocator, second);
    ck_assert_ptr_null(pfi_allocate(&allocator, 1000));
    pfi_meter_stop(&meter);

    void *unmetered = pfi_allocate(&allocator, 9000);
    ck_assert(unmetered && meter.held == 0);
    pfi_release(&allocator, unmetered);
    pfi_meter_close(&meter);
    ck_assert(!pfi_meters);
}
END_TEST

static void *release_all(void *blocks) {
    for (size_t i = 0; i < COUNT; i++)
        pfi_release(&allocator, ((void **)blocks)[i]);
    return NULL;
}

START_TEST(another_thread_may_release_meanwhile) {
    static void *blocks[2][COUNT];
    pfi_meter meter, other;
    pthread_t thread;
    allocator = pfi_allocator_or_default((pf_allocator){0});
    ASSERT_OK(pfi_meter_open(&meter, &allocator));
    ASSERT_OK(pfi_meter_open(&other, &allocator));
    pfi_meter_start(&meter, SIZE_MAX, SIZE_MAX);
    for (size_t i = 0; i < COUNT; i++)
        blocks[0][i] = pfi_allocate(&allocator, 10);
    size_t held = meter.held;
    ck_assert_int_eq(pthread_create(&thread, NULL, release_all, (void *)blocks[0]), 0);
    for (size_t i = 0; i < COUNT; i++)
        blocks[1][i] = pfi_allocate(&allocator, 10);
    pthread_join(thread, NULL);
    pfi_meter_stop(&meter);
    ck_assert(held > COUNT && meter.held == held && other.held == 0);
    release_all((void *)blocks[1]);
    ck_assert(meter.held == 0);
    pfi_meter_close(&meter);
    ck_assert(pfi_meters == &other);
    pfi_meter_close(&other);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, holding_and_work_are_limited_only_while_it_runs);
    tcase_add_test(tests, another_thread_may_release_meanwhile);
}
