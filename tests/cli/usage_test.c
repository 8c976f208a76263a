/* The command's help, version, and answers to bad usage. */
#include "support/command.h"
#include "support/suite.h"

#include <string.h>

#define ASSERT_HAS(text, words) ck_assert_msg(strstr(text, words), "no '%s' in: %s", words, text)

static const struct {
    const char *arguments[4];
    const char *words;
} helps[] = {
    {{"--help"}, "Usage: prefab SUBCOMMAND"},
    {{"-h"}, "bench"},
    {{"--version"}, "prefab " PF_VERSION "\n"},
    {{"list", "--help"}, "--json"},
    {{"show", "-h"}, "Usage: prefab show NAME"},
    {{"spawn", "--count", "--help"}, "--set PATH:Type.field=VALUE"},
    {{"--help", "spawn"}, "Usage: prefab spawn NAME"},
    {{"bench", "--help"}, "Usage: prefab bench"},
};

START_TEST(help_goes_to_standard_output) {
    command_result result = command_run((command_setup){0}, helps[_i].arguments);
    ck_assert_int_eq(result.status, 0);
    ck_assert_str_eq(result.errors, "");
    ASSERT_HAS(result.output, helps[_i].words);
    command_free(&result);
}
END_TEST

static const struct {
    const char *arguments[6];
    const char *words;
} misuses[] = {
    {{NULL}, "Usage: prefab"},
    {{"--store"}, "Usage: prefab"},
    {{"spwan"}, "prefab: error: unknown subcommand 'spwan'\nTry 'prefab --help'.\n"},
    {{"--colour"}, "expected a subcommand, not '--colour'"},
    {{"list", "ship"}, "unexpected argument 'ship'\nTry 'prefab list --help'.\n"},
    {{"list", "--js"}, "unknown option '--js'"},
    {{"list", "--json=yes"}, "--json takes no value"},
    {{"list", "--store"}, "--store needs a value"},
    {{"list", "--store", "--json"}, "--store needs a value"},
    {{"bench", "--store=a", "--store=b"}, "give one --store"},
    {{"rename", "type", "A"}, "rename needs KIND OLD NEW"},
    {{"rename", "class", "A", "B"}, "unknown kind 'class'"},
    {{"show"}, "show needs NAME"},
    {{"show", "a", "b"}, "unexpected argument 'b'"},
    {{"spawn", "--json"}, "spawn needs NAME"},
    {{"spawn", "a", "--count", "-1"}, "--count takes a whole number, not '-1'"},
    {{"spawn", "a", "--count=1x"}, "--count takes a whole number"},
    {{"spawn", "a", "--count="}, "--count takes a whole number"},
    {{"spawn", "a", "--count=18446744073709551616"}, "too large"},
    {{"spawn", "a", "--strategy=fast"}, "unknown strategy 'fast': use compiled"},
    {{"spawn", "a", "--steps=1"}, "--steps and --dt go together"},
    {{"spawn", "a", "--dt=1"}, "--steps and --dt go together"},
    {{"spawn", "a", "--steps=1", "--dt=nan"}, "--dt takes a number of seconds"},
    {{"spawn", "a", "--steps=1", "--dt", "-1"}, "--dt takes a number of seconds"},
    {{"spawn", "a", "--steps=1", "--dt=1,5"}, "--dt takes a number of seconds"},
    {{"spawn", "a", "--set", "Motion.drag=1"}, "--set takes PATH:Type.field=VALUE"},
    {{"spawn", "a", "--set", "Sprite.texture=a:b=c"}, "--set takes"},
    {{"spawn", "a", "--set", ":Motion.drag=1"}, "--set takes"},
    {{"spawn", "a", "--set", ".:Motion.drag"}, "--set takes"},
    {{"spawn", "a", "--set", ".:=1"}, "--set takes"},
    {{"spawn", "a", "--set", ".:Motion.drag\\"}, "--set takes"},
};

START_TEST(bad_usage_exits_with_2_and_names_the_cause) {
    command_result result = command_run((command_setup){0}, misuses[_i].arguments);
    ck_assert_int_eq(result.status, 2);
    ck_assert_str_eq(result.output, "");
    ASSERT_HAS(result.errors, misuses[_i].words);
    command_free(&result);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, help_goes_to_standard_output, 0, sizeof helps / sizeof *helps);
    tcase_add_loop_test(tests, bad_usage_exits_with_2_and_names_the_cause, 0,
                        sizeof misuses / sizeof *misuses);
}
