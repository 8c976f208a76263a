/* Names with quotes, newlines, markup and terminal escapes stay text in all that is printed. */
#include "support/command.h"
#include "support/folder.h"
#include "support/suite.h"

#include <string.h>

#define RUN(...) RUN_COMMAND_WITH((command_setup){.folder = folder.path}, __VA_ARGS__)
/* U+009B is a one-character form of the escape and bracket that start a terminal's commands. */
#define PREFAB "<b>\"\xC2\x9Bm"
#define NAME "\"a\\\"b\\nINJECTED\\e[31m*/\\x7f\\x9b\""

static test_folder folder;

static void write_store(void) {
    folder = folder_create();
    folder_write(&folder, "prefabs/game.types.yaml",
                 NAME ": {fields: {" NAME ": {type: string, default: " NAME "}, shot: prefab}}\n");
    folder_write(&folder, "prefabs/" PREFAB ".prefab.yaml",
                 "name: " NAME "\ncomponents: {" NAME ": {shot: " NAME
                 "}}\nchildren: [{name: " NAME "}, {name: " NAME "}]\n");
}

static void remove_store(void) {
    folder_destroy(&folder);
}

static void assert_inert(const char *text) {
    const char *const dangers[] = {"\033", "\x7F", "\xC2\x9B", "\nINJECTED"};
    for (size_t i = 0; i < sizeof dangers / sizeof *dangers; i++)
        ck_assert_msg(!strstr(text, dangers[i]), "danger %zu in: %.500s", i, text);
}

static const struct {
    const char *arguments[4], *shown;
} commands[] = {
    {{"list"}, "<b>\"\\x9bm\n"},
    {{"list", "--json"}, "\"<b>\\\"\\u009bm\""},
    {{"spawn", PREFAB, "--json"}, "\"a\\\"b\\nINJECTED\\u001b[31m*/\\u007f\\u009b\""},
    {{"spawn", PREFAB}, "INJECTED\\x1b[31m"},
    {{"show", PREFAB}, "INJECTED\\x1b[31m"},
    {{"check"}, "1 prefab"},
    {{"graph"}, "\"<b>\\\"&#155;m\""},
    {{"header"}, "INJECTED"},
};

START_TEST(no_output_can_drive_a_terminal_or_start_a_line) {
    command_result result =
        command_run((command_setup){.folder = folder.path}, commands[_i].arguments);
    ck_assert_msg(result.status == 0, "%s", result.errors);
    ck_assert_msg(strstr(result.output, commands[_i].shown), "%.500s", result.output);
    assert_inert(result.output);
    assert_inert(result.errors);
    command_free(&result);
}
END_TEST

START_TEST(such_names_come_back_from_written_yaml) {
    command_result unpacked = RUN("unpack", "-o", "again");
    command_result first = RUN("spawn", PREFAB, "--json");
    command_result second = RUN("spawn", PREFAB, "--json", "--store", "again");
    ck_assert_int_eq(unpacked.status | first.status | second.status, 0);
    ck_assert_str_eq(first.output, second.output);
    command_free(&unpacked);
    command_free(&first);
    command_free(&second);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, write_store, remove_store);
    tcase_add_loop_test(tests, no_output_can_drive_a_terminal_or_start_a_line, 0,
                        sizeof commands / sizeof *commands);
    tcase_add_test(tests, such_names_come_back_from_written_yaml);
}
