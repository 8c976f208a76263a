/* check, graph and show, on variants and nested prefabs. */
#include "support/command.h"
#include "support/folder.h"
#include "support/suite.h"

#include <string.h>

#define RUN(...) RUN_COMMAND_WITH((command_setup){.folder = folder.path}, __VA_ARGS__)
#define BASE " [label=\"base\", style=bold, arrowhead=empty];\n"
#define NESTED " [label=\"nested\"];\n"
#define FIELD " [label=\"field\", style=dashed];\n"
#define MISSING " [label=\"\\N\\n(missing)\", color=red, style=dashed];\n"

static test_folder folder;

static void write_store(void) {
    folder = folder_create();
    folder_write(&folder, "prefabs/game.types.yaml",
                 "Gun: {fields: {shot: prefab, rounds: i32, tags: list<string>}}\nMark:\n");
    folder_write(&folder, "prefabs/gun.prefab.yaml",
                 "aliases: [cannon]\ncomponents: {Gun: {rounds: 1}, Mark: }\n");
    folder_write(&folder, "prefabs/ship.prefab.yaml",
                 "children:\n"
                 "- {name: Left, prefab: gun, components: {Gun: {rounds: 2, tags: [a]}}}\n"
                 "- {name: Right, prefab: cannon}\n");
    folder_write(&folder, "prefabs/ace.prefab.yaml",
                 "prefab: ship\n"
                 "components: {Mark: }\n"
                 "overrides:\n"
                 "  Left:\n"
                 "    active: false\n"
                 "    remove_components: [Mark]\n"
                 "    components: {Gun: {shot: ace, tags.append: [b]}}\n");
}

static void remove_store(void) {
    folder_destroy(&folder);
}

static void assert_ends(command_result result, int status, const char *output,
                        const char *errors) {
    ck_assert_str_eq(result.errors, errors);
    ck_assert_str_eq(result.output, output);
    ck_assert_int_eq(result.status, status);
    command_free(&result);
}

START_TEST(the_example_game_passes_a_strict_check) {
    command_result result = RUN_COMMAND("check", "--strict");
    ck_assert_str_eq(result.errors, "");
    ck_assert_ptr_nonnull(strstr(result.output, " prefabs: 0 errors, 0 warnings\n"));
    ck_assert_int_eq(result.status, 0);
    command_free(&result);
}
END_TEST

START_TEST(check_fails_on_errors_and_if_strict_on_warnings) {
    assert_ends(RUN("check", "--strict"), 0, "3 prefabs: 0 errors, 0 warnings\n", "");
    folder_write(&folder, "prefabs/z.prefab.yaml", "components: {Gun: {shot: gum}}\n");
    const char *warning =
        "prefabs/z.prefab.yaml:1:26: warning: unknown prefab 'gum'; did you mean 'gun'?\n";
    assert_ends(RUN("check"), 0, "4 prefabs: 0 errors, 1 warning\n", warning);
    assert_ends(RUN("check", "--strict"), 1, "4 prefabs: 0 errors, 1 warning\n", warning);

    folder_write(&folder, "mod/gun.prefab.yaml", "components: {Gnu: }\n");
    command_result result = RUN("check", "--store", "prefabs", "--store", "mod");
    const char *error = "mod/gun.prefab.yaml:1:14: error: unknown component type 'Gnu'";
    ck_assert_msg(strstr(result.errors, error) == result.errors, "%s", result.errors);
    ck_assert_str_eq(strchr(result.errors, '\n') + 1, warning);
    ck_assert_str_eq(result.output, "4 prefabs: 1 error, 1 warning\n");
    ck_assert_int_eq(result.status, 1);
    command_free(&result);
}
END_TEST

START_TEST(show_says_where_each_part_came_from) {
    assert_ends(RUN("show", "ace"), 0,
                "ace (variant of ship)\n"
                "  Mark: {}\n"
                "    # Mark added by prefabs/ace.prefab.yaml\n"
                "  - Left (instance of gun) (inactive)\n"
                "    # name from prefabs/ship.prefab.yaml\n"
                "    # active from prefabs/ace.prefab.yaml\n"
                "    # Mark removed by prefabs/ace.prefab.yaml\n"
                "    Gun: {shot: \"ace\", rounds: 2, tags: [\"a\", \"b\"]}\n"
                "      # rounds, tags from prefabs/ship.prefab.yaml\n"
                "      # shot, tags.append from prefabs/ace.prefab.yaml\n"
                "  - Right (instance of gun)\n"
                "    # name from prefabs/ship.prefab.yaml\n"
                "    Gun: {shot: \"\", rounds: 1, tags: []}\n"
                "    Mark: {}\n",
                "");
}
END_TEST

START_TEST(show_marks_the_children_that_were_added_to_an_inherited_object) {
    folder_write(&folder, "prefabs/hull.prefab.yaml", "children: [{name: Mast}, {name: Gone}]\n");
    folder_write(&folder, "prefabs/yacht.prefab.yaml",
                 "prefab: hull\n"
                 "children: [{name: Deck, children: [{name: Chair}]}]\n"
                 "overrides:\n"
                 "  Mast: {children: [{name: Flag}]}\n"
                 "  Gone: {remove: true, children: [{name: Lost}]}\n");
    folder_write(&folder, "prefabs/port.prefab.yaml", "children: [{prefab: yacht}]\n");
    assert_ends(RUN("show", "port"), 0,
                "port\n"
                "  - yacht (instance of yacht)\n"
                "    - Mast\n"
                "      - Flag\n"
                "        # added by prefabs/yacht.prefab.yaml\n"
                "    - Deck\n"
                "      # added by prefabs/yacht.prefab.yaml\n"
                "      - Chair\n",
                "");
}
END_TEST

START_TEST(a_swapped_prefab_is_not_credited_with_the_name_that_its_place_had) {
    folder_write(&folder, "prefabs/laser.prefab.yaml", "prefab: gun\nname: Laser\n");
    folder_write(&folder, "prefabs/ace.prefab.yaml",
                 "prefab: ship\noverrides: {Left: {prefab: laser}}\n");
    command_result result = RUN("show", "ace");
    ck_assert_ptr_nonnull(strstr(result.output, "- Left (instance of laser)"));
    ck_assert_ptr_null(strstr(result.output, "name from prefabs/laser"));
    command_free(&result);
}
END_TEST

START_TEST(list_and_spawn_read_every_layer) {
    folder_write(&folder, "mod/gun.prefab.yaml", "components: {Gun: {rounds: 77}}\n");
    assert_ends(RUN("list", "--store", "prefabs", "--store", "mod"), 0, "ace\ngun\nship\n", "");
    command_result result = RUN("spawn", "ship", "--json", "--store", "prefabs", "--store", "mod");
    ck_assert_ptr_nonnull(strstr(result.output, "\"rounds\":77"));
    command_free(&result);
}
END_TEST

START_TEST(graph_tells_edges_apart_and_marks_what_is_missing) {
    folder_write(&folder, "prefabs/a \"b\\.prefab.yaml",
                 "prefab: \"%x\\n&é\"\n"
                 "components: {Gun: {shot: \"%x\\n&é\"}}\n"
                 "children: [{prefab: 'a \"b\\'}]\n");
    assert_ends(RUN("graph"), 0,
                "digraph prefabs {\n  rankdir=LR;\n  node [shape=box];\n"
                "  \"a \\\"b\\\\\";\n  \"ace\";\n  \"gun\";\n  \"ship\";\n"
                "  \"&#37;x&#9226;&#38;é\"" MISSING
                "  \"a \\\"b\\\\\" -> \"&#37;x&#9226;&#38;é\"" BASE
                "  \"a \\\"b\\\\\" -> \"&#37;x&#9226;&#38;é\"" FIELD
                "  \"a \\\"b\\\\\" -> \"a \\\"b\\\\\"" NESTED "  \"ace\" -> \"ace\"" FIELD
                "  \"ace\" -> \"ship\"" BASE "  \"ship\" -> \"gun\"" NESTED "}\n",
                "");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, write_store, remove_store);
    tcase_add_test(tests, the_example_game_passes_a_strict_check);
    tcase_add_test(tests, check_fails_on_errors_and_if_strict_on_warnings);
    tcase_add_test(tests, show_says_where_each_part_came_from);
    tcase_add_test(tests, show_marks_the_children_that_were_added_to_an_inherited_object);
    tcase_add_test(tests, a_swapped_prefab_is_not_credited_with_the_name_that_its_place_had);
    tcase_add_test(tests, list_and_spawn_read_every_layer);
    tcase_add_test(tests, graph_tells_edges_apart_and_marks_what_is_missing);
}
