/* Runs one program's tests. */
#include "support/suite.h"

#include <stdlib.h>
#include <string.h>

void assert_last_error(pf_status status, const char *words, const char *file, int line) {
    const pf_error *error = pf_last_error();
    ck_assert_msg(error->status == status && strstr(error->message, words),
                  "%s:%d: expected %s with \"%s\", but got %s: %s", file, line,
                  pf_status_name(status), words, pf_status_name(error->status), error->message);
}

uint32_t random_below(uint64_t *state, uint32_t limit) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(((*state >> 32) * limit) >> 32);
}

int main(int argc, char **argv) {
    Suite *suite = suite_create(argc > 0 ? argv[0] : "tests");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 300);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_failed(runner) == 0 && srunner_ntests_run(runner) > 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
