/* prefab pack, and reading what it writes with another MessagePack library. */
#include "support/command.h"
#include "support/packs.h"

#define RUN(...) RUN_COMMAND_WITH((command_setup){.folder = folder.path}, __VA_ARGS__)

static test_folder folder;
static char pack_path[1024];

static void create_folder(void) {
    folder = folder_create();
    snprintf(pack_path, sizeof pack_path, "%s/game.pfpack", folder.path);
    folder_write(&folder, "prefabs/ship.prefab.yaml", "components: {Sprite: {layer: 7}}\n");
    folder_write(&folder, "mod/ace.prefab.yaml", "prefab: ship\n");
}

static void destroy_folder(void) {
    folder_destroy(&folder);
}

/* `words` are all of the output after a success, and some of the errors after a failure. */
static void assert_result(command_result result, int status, const char *words) {
    ck_assert_msg(result.status == status, "%d: %s", result.status, result.errors);
    ck_assert_str_eq(result.output, status == 0 ? words : "");
    if (status == 0)
        ck_assert_str_eq(result.errors, "");
    else
        ASSERT_CONTAINS(result.errors, words);
    command_free(&result);
}

START_TEST(a_pack_serves_as_a_store_and_can_be_packed_over_itself) {
    assert_result(RUN("pack", "-o", "game.pfpack"), 0, "");
    command_result from_folder = RUN("spawn", "ship", "--json");
    assert_result(RUN("spawn", "ship", "--json", "--store", "game.pfpack"), 0, from_folder.output);
    command_free(&from_folder);
    text_buffer first = file_bytes(pack_path);
    assert_result(RUN("pack", "--store", "game.pfpack", "-o", "game.pfpack"), 0, "");
    assert_same_bytes(file_bytes(pack_path), first);

    first.text[first.length - 1] ^= 1;
    folder_write_bytes(&folder, "game.pfpack", first.text, first.length);
    assert_result(RUN("list", "--store", "game.pfpack"), 1,
                  "game.pfpack: error: the prefab 'ship' is damaged");
    free(first.text);
}
END_TEST

START_TEST(a_patch_is_packed_only_over_what_it_needs) {
    assert_result(RUN("pack", "-o", "game.pfpack"), 0, "");
    assert_result(RUN("pack", "--store", "mod", "-o", "game.pfpack"), 1,
                  "1 prefab does not compile");
    assert_result(RUN("list", "--store", "game.pfpack"), 0, "ship\n");

    assert_result(RUN("pack", "--store", "game.pfpack", "--store", "mod", "-o", "a"), 0, "");
    assert_result(RUN("list", "--store", "a"), 0, "ace\n");
    assert_result(RUN("pack", "--store", "prefabs", "--store", "a", "--merge", "-o", "b"), 0, "");
    assert_result(RUN("list", "--store", "b"), 0, "ace\nship\n");
}
END_TEST

START_TEST(only_a_pack_is_written_over_unasked) {
    const char *kept[] = {"notes", "more notes"};
    for (int i = 0; i < 2; i++) {
        folder_write(&folder, "game.pfpack", kept[i]);
        assert_result(RUN("pack", "-o", "game.pfpack"), 1, "--replace");
        assert_result(RUN("pack", "-o", "game.pfpack", "--replace"), 0, "");
        assert_result(RUN("pack", "-o", "game.pfpack"), 0, "");
    }
    for (int i = 0; i < 2; i++) {
        char path[1100];
        snprintf(path, sizeof path, "%s.~%d~", pack_path, i + 1);
        text_buffer backup = file_bytes(path);
        ck_assert_str_eq(backup.text, kept[i]);
        free(backup.text);
    }
}
END_TEST

START_TEST(bad_usage_and_bad_paths_are_told_apart) {
    assert_result(RUN("pack"), 2, "-o FILE");
    assert_result(RUN("pack", "-o", "gone/game.pfpack"), 1, "cannot write 'gone/game.pfpack'");
    assert_result(RUN("pack", "--store", "mod", "--store", "gone", "-o", "a"), 1, "'gone'");
}
END_TEST

static command_result read_with_python(const char *path) {
    const char *python = getenv("PYTHON");
    return RUN_COMMAND_WITH((command_setup){.program = python ? python : "/usr/bin/python3"},
                            "tests/cli/read_pack.py", path);
}

START_TEST(python_reads_a_pack) {
    assert_result(RUN_COMMAND("pack", "--store", VERSION_1_SOURCES, "-o", pack_path), 0, "");
    command_result result = read_with_python(_i ? VERSION_1_PACK : pack_path);
    ck_assert_msg(result.status == 0, "%s", result.errors);
    ASSERT_CONTAINS(result.output, "{'name': 'Range', 'fields': [{'name': 'low', 'type': 'f32'}, "
                                   "{'name': 'high', 'type': 'f32', 'default': 10.0}]}\n");
    ASSERT_CONTAINS(result.output, "'u64': 18446744073709551615");
    ASSERT_CONTAINS(result.output, "\n'ships/fighter' ['fighter', 'old/fighter'] {");
    ASSERT_CONTAINS(result.output, "'near': {'$ref': 'Right'}");
    ASSERT_CONTAINS(result.output, "'target': '$shield'");
    command_free(&result);
}
END_TEST

START_TEST(python_finds_damage) {
    text_buffer pack = file_bytes(VERSION_1_PACK);
    if (pack.length <= 100)
        abort();
    pack.text[_i ? pack.length - 1 : 100] ^= 1;
    folder_write_bytes(&folder, "game.pfpack", pack.text, pack.length);
    assert_result(RUN("list", "--store", "game.pfpack"), 1, "damaged");
    command_result result = read_with_python(pack_path);
    ck_assert_str_eq(result.errors, _i ? "ships/fighter is damaged\n" : "the head is damaged\n");
    command_free(&result);
    free(pack.text);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, create_folder, destroy_folder);
    tcase_add_test(tests, a_pack_serves_as_a_store_and_can_be_packed_over_itself);
    tcase_add_test(tests, a_patch_is_packed_only_over_what_it_needs);
    tcase_add_test(tests, only_a_pack_is_written_over_unasked);
    tcase_add_test(tests, bad_usage_and_bad_paths_are_told_apart);
    tcase_add_loop_test(tests, python_reads_a_pack, 0, 2);
    tcase_add_loop_test(tests, python_finds_damage, 0, 2);
}
