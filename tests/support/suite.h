/* What every test program shares: its main function, and assertions on statuses. */
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include <check.h>
#include <prefab/prefab.h>

/* Each tests/FOLDER/NAME_test.c is one program, which defines this. */
void add_tests(TCase *tests);

#define ASSERT_OK(call) ck_assert_msg((call) == PF_OK, "%s: %s", #call, pf_last_error()->message)

/* The last error has this status, and its message contains `words`. */
#define ASSERT_LAST_ERROR(status, words) assert_last_error(status, words, __FILE__, __LINE__)
#define ASSERT_FAILS(call, status, words)                                                         \
    do {                                                                                          \
        ck_assert_int_eq(call, status);                                                           \
        ASSERT_LAST_ERROR(status, words);                                                         \
    } while (0)

void assert_last_error(pf_status status, const char *words, const char *file, int line);

/* A seeded generator: the next number below `limit`. */
uint32_t random_below(uint64_t *state, uint32_t limit);

#endif
