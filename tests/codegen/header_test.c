/* header: its output is compiled as C and as C++, linked and run. */
#include "support/command.h"
#include "support/folder.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const compilers[] = {"${CC:-cc} -std=c11",
                                        "${CXX:-c++} -std=c++17 -fno-exceptions -x c++"};

static test_folder folder;
static char header[sizeof folder.path + 32];

static void create_folder(void) {
    folder = folder_create();
    snprintf(header, sizeof header, "%s/generated.h", folder.path);
}

static void destroy_folder(void) {
    folder_destroy(&folder);
}

static void assert_quiet(command_result result) {
    ck_assert_msg(result.status == 0 && !*result.errors, "%.1500s%.1500s", result.output,
                  result.errors);
    ck_assert_str_eq(result.output, "");
    command_free(&result);
}

/* The library's own link line brings in its sanitizers. `make lint` sets PREFAB_TIDY. */
static void build_and_run(const char *compiler, const char *program) {
    ck_assert_msg(getenv("PREFAB_LINK") && getenv("PREFAB_LIBS"),
                  "set PREFAB_LINK and PREFAB_LIBS, as `make test` does");
    char script[512];
    snprintf(script, sizeof script,
             "source=tests/codegen/programs/%s.c && "
             "eval \"${PREFAB_TIDY:-:}\" '$source -- -std=c11 -Iinclude -I\"$0\"' && "
             "%s -Wall -Wextra -pedantic -Werror -Iinclude -I\"$0\" -c $source "
             "-o \"$0/main.o\" && $PREFAB_LINK \"$0/main.o\" $PREFAB_LIBS -o \"$0/main\" && "
             "\"$0/main\"",
             program, compiler);
    assert_quiet(
        RUN_COMMAND_WITH((command_setup){.program = "/bin/sh"}, "-c", script, folder.path));
}

START_TEST(a_program_reads_the_example_game_through_its_header) {
    assert_quiet(RUN_COMMAND("header", "--prefix", "game_", "-o", header));
    build_and_run(compilers[_i], "game");
}
END_TEST

START_TEST(awkward_names_and_defaults_survive) {
    assert_quiet(RUN_COMMAND("header", "--store", "tests/codegen/programs/awkward", "-o", header));
    build_and_run(compilers[_i], "awkward");
}
END_TEST

START_TEST(a_store_without_types_gives_a_usable_header) {
    assert_quiet(RUN_COMMAND_WITH((command_setup){.output_path = header}, "header", "--store",
                                  folder.path));
    build_and_run(compilers[_i], "bare");
}
END_TEST

START_TEST(a_default_may_be_longer_than_c_promises) {
    char text[5100];
    snprintf(text, sizeof text, "Book: {fields: {text: {type: string, default: a%05000d}}}", 0);
    folder_write(&folder, "book.types.yaml", text);
    assert_quiet(RUN_COMMAND("header", "--store", folder.path, "-o", header));
    build_and_run(compilers[_i], "bare");
}
END_TEST

START_TEST(the_order_of_declarations_does_not_change_the_header) {
    folder_write(&folder, "one/a.types.yaml", "B: {fields: {x: i8}}\nA: {fields: {b: B}}\nC:\n");
    folder_write(&folder, "two/a.types.yaml", "C:\nA: {fields: {b: B}}\nB: {fields: {x: i8}}\n");
    command_setup there = {.folder = folder.path};
    command_result one = RUN_COMMAND_WITH(there, "header", "--store", "one");
    command_result two = RUN_COMMAND_WITH(there, "header", "--store", "two");
    ck_assert_ptr_nonnull(strstr(one.output, "typedef struct A {\n    struct B b;\n} A;\n"));
    ck_assert_str_eq(one.output, two.output);
    command_free(&one);
    command_free(&two);
}
END_TEST

static const struct {
    const char *option, *value, *words;
    int status;
} refusals[] = {
    {"--store", "tests/codegen/programs/nowhere", "cannot open", 1},
    {"-o", "tests/codegen/programs/nowhere/types.h", "nowhere", 1},
    {"--prefix", "9", "--prefix must start", 2},
    {"--prefix", "pf_", "--prefix must start", 2},
    {"--prefix", "a-", "--prefix must start", 2},
    {"--prefix", "", "--prefix must start", 2},
};

START_TEST(a_failure_names_its_cause_and_writes_nothing) {
    command_result result =
        RUN_COMMAND("header", "-o", header, refusals[_i].option, refusals[_i].value);
    ck_assert_int_eq(result.status, refusals[_i].status);
    ck_assert_msg(strstr(result.errors, refusals[_i].words), "%s", result.errors);
    ck_assert_int_ne(access(header, F_OK), 0);
    command_free(&result);
}
END_TEST

void add_tests(TCase *tests) {
    const int languages = sizeof compilers / sizeof *compilers;
    tcase_add_checked_fixture(tests, create_folder, destroy_folder);
    tcase_add_loop_test(tests, a_program_reads_the_example_game_through_its_header, 0, languages);
    tcase_add_loop_test(tests, awkward_names_and_defaults_survive, 0, languages);
    tcase_add_loop_test(tests, a_store_without_types_gives_a_usable_header, 0, languages);
    tcase_add_loop_test(tests, a_default_may_be_longer_than_c_promises, 0, languages);
    tcase_add_test(tests, the_order_of_declarations_does_not_change_the_header);
    tcase_add_loop_test(tests, a_failure_names_its_cause_and_writes_nothing, 0,
                        sizeof refusals / sizeof *refusals);
}
