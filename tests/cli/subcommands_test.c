/* list, show and spawn, run on a folder of prefabs. */
#include "support/command.h"
#include "support/folder.h"
#include "support/suite.h"

#include <string.h>

#define RUN(...) RUN_COMMAND_WITH((command_setup){.folder = folder.path}, __VA_ARGS__)

#define SHIP_OUTLINE(health)                                                                      \
    "Fighter\n  Pilot: {gun: a\\:b\\=c, health: " health ", note: \"\"}\n  - a:b=c\n"             \
    "    Pilot: {gun: .., health: 100, note: \"\"}\n"

static test_folder folder;

static void create_folder(void) {
    folder = folder_create();
    folder_write(&folder, "prefabs/game.types.yaml",
                 "Pilot: {fields: {gun: ref, health: {type: i32, default: 100}, note: string}}\n"
                 "Weapon: {fields: {shot: prefab}}\n");
    folder_write(&folder, "prefabs/ships/fighter.prefab.yaml",
                 "name: Fighter\n"
                 "aliases: [old]\n"
                 "components: {Pilot: {gun: $gun}}\n"
                 "children: [{name: 'a:b=c', id: gun, components: {Pilot: {gun: ..}}}]\n");
    folder_write(&folder, "prefabs/bullet.prefab.yaml",
                 "components: {Transform: , Motion: {velocity: [2, 0, 0]}}\n");
}

static void destroy_folder(void) {
    folder_destroy(&folder);
}

static void assert_prints(command_result result, const char *output) {
    ck_assert_str_eq(result.errors, "");
    ck_assert_int_eq(result.status, 0);
    ck_assert_str_eq(result.output, output);
    command_free(&result);
}

static void assert_prints_part(command_result result, const char *words) {
    ck_assert_msg(result.status == 0, "%s", result.errors);
    ck_assert_msg(strstr(result.output, words), "no '%s' in: %s", words, result.output);
    command_free(&result);
}

/* With one line on standard error, and nothing on standard output. */
static void assert_bad_input(command_result result, const char *words) {
    ck_assert_msg(strstr(result.errors, words), "no '%s' in: %s", words, result.errors);
    ck_assert_str_eq(strchr(result.errors, '\n'), "\n");
    ck_assert_int_eq(result.status, 1);
    ck_assert_str_eq(result.output, "");
    command_free(&result);
}

START_TEST(list_sorts_names_and_counts_objects) {
    assert_prints(RUN("list"), "bullet\nships/fighter\n");
    assert_prints(RUN("list", "--json"), "[\n"
                                         "  {\"name\": \"bullet\", \"objects\": 1},\n"
                                         "  {\"name\": \"ships/fighter\", \"objects\": 2}\n"
                                         "]\n");
    folder_write(&folder, "empty/notes.txt", "");
    assert_prints(RUN("list", "--json", "--store", "empty"), "[]\n");
}
END_TEST

START_TEST(list_escapes_odd_names) {
    folder_write(&folder, "odd/a\"\tb.prefab.yaml", "{}");
    assert_prints(RUN("list", "--store=odd"), "a\"\\x09b\n");
    assert_prints_part(RUN("list", "--store=odd", "--json"), "\"a\\\"\\tb\"");
}
END_TEST

START_TEST(options_go_anywhere_in_either_form) {
    folder_write(&folder, "other/-x.prefab.yaml", "{}");
    folder_write(&folder, "other/y.prefab.yaml", "{}");
    assert_prints(RUN("spawn", "y", "--store", "other", "--count=2"), "y\n\ny\n");
    assert_prints(RUN("spawn", "--store=other", "--count", "2", "y"), "y\n\ny\n");
    assert_prints(RUN("--store", "other", "show", "y"), "y\n");
    assert_prints(RUN("show", "--store=other", "--", "-x"), "-x\n");
}
END_TEST

START_TEST(show_prints_the_tree_by_name_or_alias) {
    assert_prints(RUN("show", "ships/fighter"), SHIP_OUTLINE("100"));
    assert_prints(RUN("show", "old"), SHIP_OUTLINE("100"));
}
END_TEST

START_TEST(every_strategy_prints_the_same_json) {
    command_result expected = RUN("spawn", "old", "--count=70", "--json");
    ck_assert_ptr_nonnull(strstr(expected.output, "139}"));
    ck_assert_ptr_null(strstr(expected.output, "140}"));
    const char *strategies[] = {"compiled", "handwritten", "reflected", "serialized"};
    for (size_t i = 0; i < 4; i++)
        assert_prints(RUN("spawn", "old", "--count=70", "--json", "--strategy", strategies[i]),
                      expected.output);
    command_free(&expected);
    assert_prints(RUN("spawn", "old", "--count=0", "--json"), "[]\n");
}
END_TEST

START_TEST(set_applies_in_order_to_every_instance) {
    assert_prints(
        RUN("spawn", "old", "--count=2", "--set", ".:Pilot.health=1", "--set=.:Pilot.health=2"),
        SHIP_OUTLINE("2") "\n" SHIP_OUTLINE("2"));
    assert_prints_part(RUN("spawn", "old", "--set", "a\\:b\\=c:Pilot.note=x=y:z"),
                       "{gun: .., health: 100, note: \"x=y:z\"}");
    assert_prints_part(RUN("spawn", "old", "--set", "$gun:Pilot.gun=."), "    Pilot: {gun: .,");
}
END_TEST

START_TEST(steps_follow_the_sets) {
    assert_prints_part(RUN("spawn", "bullet", "--steps=4", "--dt=0.25"), "position: [2, 0, 0]");
    assert_prints_part(
        RUN("spawn", "bullet", "--steps=2", "--dt=0.5", "--set", ".:Motion.velocity=[0, 3, 0]"),
        "position: [0, 3, 0]");
}
END_TEST

START_TEST(bad_input_exits_with_1_and_names_the_cause) {
    assert_bad_input(RUN("list", "--store=missing"), "missing");
    assert_bad_input(RUN("show", "bulet"),
                     "prefab: error: unknown prefab 'bulet'; did you mean 'bullet'?\n");
    assert_bad_input(RUN("spawn", "a\033b"), "unknown prefab 'a\\x1bb'");
    assert_bad_input(RUN("spawn", "bullet", "--count=4000000000"), "4000000000");
    assert_bad_input(RUN("spawn", "bullet", "--set", "Gun:Motion.drag=1"), "no child named 'Gun'");
    assert_bad_input(RUN("spawn", "bullet", "--set", ".:Motion.darg=1"), "did you mean 'drag'?");
    assert_bad_input(RUN("spawn", "bullet", "--set", ".:Motion.drag=fast"),
                     "--set .:Motion.drag: ");
}
END_TEST

START_TEST(a_fault_in_a_file_is_reported_once_with_its_place) {
    folder_write(&folder, "prefabs/lost.prefab.yaml", "components:\n  Pilot: {gun: Nowhere}\n");
    assert_bad_input(RUN("spawn", "lost"), "prefabs/lost.prefab.yaml:2:16: error: ");
    assert_bad_input(RUN("list", "--json"), "prefabs/lost.prefab.yaml:2:16: error: ");
    folder_write(&folder, "prefabs/lost.prefab.yaml", "components:\n  Motion: {darg: 1}\n");
    assert_bad_input(RUN("show", "bullet"), "prefabs/lost.prefab.yaml:2:12: error: ");
}
END_TEST

START_TEST(a_warning_does_not_fail_the_command) {
    folder_write(&folder, "prefabs/gun.prefab.yaml", "components:\n  Weapon: {shot: bulet}\n");
    command_result result = RUN("show", "gun");
    ck_assert_int_eq(result.status, 0);
    ck_assert_str_eq(result.output, "gun\n  Weapon: {shot: \"bulet\"}\n");
    ck_assert_str_eq(result.errors, "prefabs/gun.prefab.yaml:2:18: warning: unknown prefab "
                                    "'bulet'; did you mean 'bullet'?\n");
    command_free(&result);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, create_folder, destroy_folder);
    tcase_add_test(tests, list_sorts_names_and_counts_objects);
    tcase_add_test(tests, list_escapes_odd_names);
    tcase_add_test(tests, options_go_anywhere_in_either_form);
    tcase_add_test(tests, show_prints_the_tree_by_name_or_alias);
    tcase_add_test(tests, every_strategy_prints_the_same_json);
    tcase_add_test(tests, set_applies_in_order_to_every_instance);
    tcase_add_test(tests, steps_follow_the_sets);
    tcase_add_test(tests, bad_input_exits_with_1_and_names_the_cause);
    tcase_add_test(tests, a_fault_in_a_file_is_reported_once_with_its_place);
    tcase_add_test(tests, a_warning_does_not_fail_the_command);
}
