/* What Check's macros call. Its own runner needs fork or longjmp, and WASI has neither, so
 * suite.mjs starts the program once for each test. */
#include <check.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_FIXTURES 8

/* In suite.mjs. True for one round of one test at most. */
bool is_chosen(const char *name, int round);

static struct { SFun setup, teardown; } fixtures[MAX_FIXTURES];
static int fixture_count, chosen_round;
static const TTest *chosen;

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are Check's */
void _tcase_add_test(TCase *tc, const TTest *ttest, int _signal, int allowed_exit_value, int start,
                     int end) {
    (void)tc;
    ck_assert(_signal == 0 && allowed_exit_value == 0);
    for (int round = start; round < end; round++)
        if (is_chosen(ttest->name, round)) {
            chosen = ttest;
            chosen_round = round;
        }
}

void _mark_point(const char *file, int line) {
    (void)file, (void)line;
}

void _ck_assert_failed(const char *file, int line, const char *expr, const char *msg, ...) {
    va_list rest;
    va_start(rest, msg);
    fprintf(stderr, "%s:%d: ", file, line);
    if (msg)
        vfprintf(stderr, msg, rest);
    else
        fputs(expr, stderr);
    va_end(rest);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}
/* NOLINTEND(bugprone-reserved-identifier) */

void tcase_add_checked_fixture(TCase *tc, SFun setup, SFun teardown) {
    (void)tc;
    ck_assert_int_lt(fixture_count, MAX_FIXTURES);
    fixtures[fixture_count].setup = setup;
    fixtures[fixture_count++].teardown = teardown;
}

void srunner_run_all(SRunner *sr, enum print_output print_mode) {
    (void)sr, (void)print_mode;
    if (!chosen)
        return;
    for (int i = 0; i < fixture_count; i++)
        if (fixtures[i].setup)
            fixtures[i].setup();
    chosen->fn(chosen_round);
    for (int i = fixture_count; i-- > 0;)
        if (fixtures[i].teardown)
            fixtures[i].teardown();
}

int srunner_ntests_run(SRunner *sr) {
    (void)sr;
    return chosen != NULL;
}
