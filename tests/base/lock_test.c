/* The mutex. */
#include "base/base.h"
#include "support/allocator.h"
#include "support/suite.h"

#include <pthread.h>
#include <sched.h>

enum {
    THREADS = 4,
    ROUNDS = 200
};

typedef struct counter {
    pfi_lock *lock;
    int total;
} counter;

static void *count(void *argument) {
    counter *shared = argument;
    for (int i = 0; i < ROUNDS; i++) {
        pfi_lock_enter(shared->lock);
        int before = shared->total;
        sched_yield();
        shared->total = before + 1;
        pfi_lock_leave(shared->lock);
    }
    return NULL;
}

START_TEST(threads_take_turns) {
    test_allocator counts = {0};
    pf_allocator allocator = test_allocator_use(&counts);
    counter shared = {pfi_lock_create(&allocator), 0};
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, count, &shared), 0);
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
    ck_assert_int_eq(shared.total, THREADS * ROUNDS);
    pfi_lock_destroy(&allocator, shared.lock);
    ck_assert_uint_eq(counts.blocks, 0);
}
END_TEST

START_TEST(without_memory_there_is_no_lock) {
    test_allocator counts = {.fail_all = true};
    pf_allocator allocator = test_allocator_use(&counts);
    ck_assert_ptr_null(pfi_lock_create(&allocator));
    ASSERT_LAST_ERROR(PF_ERROR_MEMORY, "out of memory: could not allocate");
    pfi_lock_destroy(&allocator, NULL);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, threads_take_turns);
    tcase_add_test(tests, without_memory_there_is_no_lock);
}
