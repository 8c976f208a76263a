/* Fits Check to Wine: it leaves out the tests that tests/windows/left_out names, and writes less.
 * The linker sends the calls of two of its functions here. */
#include <check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
void __real__tcase_add_test(TCase *tests, const TTest *test, int signal, int status, int first,
                            int end);
void __wrap__tcase_add_test(TCase *tests, const TTest *test, int signal, int status, int first,
                            int end);

void __wrap__mark_point(const char *file, int line);

/* Check writes each passed assertion to a file, for a parent process that is not there. */
void __wrap__mark_point(const char *file, int line) {
    (void)file;
    (void)line;
}

static int is_left_out(const TTest *test, int round) {
    char whole[512], one[512], line[1024];
    const char *suite = test->file + strlen("tests/");
    int length = (int)(strlen(suite) - strlen("_test.c")), found = 0;
    (void)snprintf(whole, sizeof whole, "%.*s %s ", length, suite, test->name);
    (void)snprintf(one, sizeof one, "%.*s %s:%d ", length, suite, test->name, round);
    FILE *list = fopen("tests/windows/left_out", "rb");
    if (!list)
        abort();
    while (!found && fgets(line, sizeof line, list))
        found = strncmp(line, whole, strlen(whole)) == 0 || strncmp(line, one, strlen(one)) == 0;
    (void)fclose(list);
    return found;
}

void __wrap__tcase_add_test(TCase *tests, const TTest *test, int signal, int status, int first,
                            int end) {
    for (int round = first; round < end; round++)
        if (!is_left_out(test, round))
            __real__tcase_add_test(tests, test, signal, status, round, round + 1);
}
/* NOLINTEND(bugprone-reserved-identifier) */
