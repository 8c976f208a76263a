/* Each public header stands alone in C and C++, and prefab.h includes them all. */
#include "support/command.h"
#include "support/suite.h"

/* Runs the script once for each header, which it knows as $name. The script must print nothing. */
static void for_each_header(const char *script) {
    command_result result = RUN_COMMAND_WITH((command_setup){.program = "/bin/sh"}, "-ec",
                                             "for path in include/prefab/*.h; do test -f $path; "
                                             "name=${path#include/}; eval \"$0\"; done",
                                             script);
    ck_assert_msg(result.status == 0 && !*result.output && !*result.errors, "%.900s%.900s",
                  result.output, result.errors);
    command_free(&result);
}

/* Twice, to try its guard. */
#define COMPILE_WITH(compiler)                                                                    \
    "printf '#include <%s>\\n' $name $name | " compiler                                           \
    " -Wall -Wextra -pedantic -Werror -Iinclude -fsyntax-only -"

START_TEST(each_header_compiles_alone_as_c11) {
    for_each_header(COMPILE_WITH("${CC:-cc} -std=c11 -x c"));
}
END_TEST

START_TEST(each_header_compiles_alone_as_cpp17) {
    for_each_header(COMPILE_WITH("${CXX:-c++} -std=c++17 -x c++"));
}
END_TEST

START_TEST(each_header_gives_its_functions_c_linkage) {
    for_each_header(
        "! grep -q PF_API $path || grep -q ^PF_BEGIN_DECLARATIONS $path || echo $name");
}
END_TEST

START_TEST(one_header_includes_all_the_others) {
    for_each_header("test $name = prefab/prefab.h || "
                    "grep -qxF \"#include <$name>\" include/prefab/prefab.h || echo $name");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_header_compiles_alone_as_c11);
    tcase_add_test(tests, each_header_compiles_alone_as_cpp17);
    tcase_add_test(tests, each_header_gives_its_functions_c_linkage);
    tcase_add_test(tests, one_header_includes_all_the_others);
}
