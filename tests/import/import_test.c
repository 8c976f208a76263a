/* What all importers share: types, names and the output folder. Sources have ' for ". */
#include "io/io.h"
#include "support/command.h"
#include "support/special_files.h"
#include "text/fixture.h"

#include <sys/stat.h>
#include <unistd.h>

#define RUN(...) RUN_COMMAND_WITH((command_setup){.folder = folder.path}, __VA_ARGS__)
#define NODE(name) "[gd_scene format=3]\n[node name='Root' type='" name "']\n"
#define CHILD(name) "[node name='" name "' type='Thing' parent='.']\n"
#define HEIR(path)                                                                                \
    "[gd_scene format=3]\n[ext_resource type='PackedScene' path='res://" path "' id='1']\n"       \
    "[node name='Heir' instance=ExtResource('1')]\n"

static test_folder folder;
static command_result last;
static char content[1 << 16];

static void begin(void) {
    folder = folder_create();
    last = (command_result){0};
    folder_write(&folder, "game/project.godot", "");
}

static void end(void) {
    command_free(&last);
    folder_destroy(&folder);
}

static const char *path_of(const char *name) {
    static char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder.path, name);
    return path;
}

static void put(const char *name, const char *text) {
    char *copy = strdup(text);
    for (char *at = strchr(copy, '\''); at; at = strchr(at, '\''))
        *at = '"';
    folder_write(&folder, name, copy);
    free(copy);
}

static const char *text_of(const char *name) {
    FILE *stream = fopen(path_of(name), "rb");
    ck_assert_msg(stream, "no file '%s'", name);
    content[fread(content, 1, sizeof content - 1, stream)] = '\0';
    fclose(stream);
    return content;
}

static void expect(int status, command_result result) {
    command_free(&last);
    last = result;
    ck_assert_msg(last.status == status, "status %d: %.2500s", last.status, last.errors);
}

static void import(const char *source, int status) {
    expect(status, RUN("import", source, "-o", "out"));
}

static void assert_prefabs(const char *names) {
    expect(0, RUN("check", "--strict", "--store", "out"));
    expect(0, RUN("list", "--store", "out"));
    ck_assert_str_eq(last.output, names);
}

static const char *shown(const char *name) {
    expect(0, RUN("show", name, "--store", "out"));
    return last.output;
}

static const struct {
    const char *first, *second, *type, *shown;
} joins[] = {
    {"true", "false", "bool", "false"},
    {"1", "-2147483648", "i32", "-2147483648"},
    {"1", "2147483648", "i64", "2147483648"},
    {"1", "0.1", "f32", "0.1"},
    {"0.5", "0.123456789012", "f64", "0.123456789012"},
    {"0.5", "16777217", "f64", "16777217"},
    {"0.5", "1e300", "f64", "1e+300"},
    {"0.5", "9007199254740993", "any", "9007199254740993"},
    {"null", "'no'", "string", "\"no\""},
    {"1", "null", "any", "null"},
    {"1", "'1'", "any", "\"1\""},
    {"Vector2(1, 2)", "Vector2(3, 0.5)", "vec2", "[3, 0.5]"},
    {"Vector2(1, 2)", "Vector3(3, 4, 5)", "any", "[3"},
    {"[]", "[[1], [2.5]]", "list<list<f32>>", "[[1], [2.5]]"},
    {"[1]", "['a']", "list<any>", "[\"a\"]"},
    {"{}", "{'a.b': 1}", "map<string, i32>", "{"},
    {"{1: 'a'}", "{2: 'b'}", "map<i32, string>", "{2: \"b\"}"},
    {"{1: 1}", "{'1': 2}", "map<any, i32>", "{\"1\": 2}"},
    {"NodePath('../B')", "NodePath('../A')", "ref", "../A"},
    {"1", "NodePath('../A')", "any", "../A"},
};

START_TEST(a_field_takes_every_value_that_it_is_given) {
    char text[400];
    snprintf(text, sizeof text, NODE("Node") CHILD("A") "v = %s\n" CHILD("B") "v = %s\n",
             joins[_i].first, joins[_i].second);
    put("game/a.tscn", text);
    import("game", 0);
    const char *field = strstr(text_of("out/game.types.yaml"), "    v: ");
    ck_assert_ptr_nonnull(field);
    field += strlen("    v: ");
    ck_assert_msg(strncmp(field + (*field == '"'), joins[_i].type, strlen(joins[_i].type)) == 0,
                  "the type is %s", field);
    snprintf(text, sizeof text, "v: %s", joins[_i].shown);
    ASSERT_CONTAINS(strstr(shown("a"), "- B"), text);
}
END_TEST

START_TEST(a_value_too_deep_for_types_is_kept_in_an_any) {
    char text[400], opening[100] = {0}, closing[100] = {0};
    size_t depth = 26 + 9 * (size_t)_i;
    snprintf(text, sizeof text, NODE("Thing") "v = %s7%s\n", (char *)memset(opening, '[', depth),
             (char *)memset(closing, ']', depth));
    put("game/a.tscn", text);
    import("game", 0);
    ASSERT_CONTAINS(text_of("out/game.types.yaml"), _i ? "<any>" : "<i32>");
    snprintf(text, sizeof text, "{v: %s7%s}", opening, closing);
    ASSERT_CONTAINS(shown("a"), text);
}
END_TEST

START_TEST(a_field_whose_default_is_not_known_is_null) {
    put("game/a.tscn", NODE("Thing") "lit = false\nhot = true\n" CHILD("Plain"));
    put("game/b.tscn", HEIR("a.tscn") "lit = true\n");
    import("game", 0);
    ASSERT_CONTAINS(shown("a"), "Thing: {hot: null, lit: null}");
}
END_TEST

START_TEST(awkward_type_and_field_names_work) {
    put("game/a.tscn", NODE("Sprite") "a.b = 1\nappend = 2\na = [3]\na.resize = 4\n"
                                      "[node name='A' type='Sprite_' parent='.']\nx = 5\n"
                                      "[node name='B' type='list' parent='.']\n"
                                      "[node name='C' type='Pool<T, U>' parent='.']\n");
    put("game/b.tscn", HEIR("a.tscn") "a.b = 6\n");
    import("game", 0);
    ASSERT_CONTAINS(last.errors, "the type 'Sprite' is named 'Sprite__2'");
    ASSERT_CONTAINS(shown("b"), "Sprite__2: {a: [3], a.b: 6, a.resize: 4, append: 2}");
    ASSERT_CONTAINS(last.output, "Sprite_: {x: 5}");
    ASSERT_CONTAINS(last.output, "list_");
    ASSERT_CONTAINS(last.output, "Pool_T_ U_");
}
END_TEST

START_TEST(a_folder_gives_its_files_safe_and_distinct_names) {
    static const char *const names[] = {
        "game/Ä.tscn",        "game/ä.tscn",         "game/.dot.tscn",   "game/old~/b\\c.tscn",
        "game/.cache/x.tscn", "game/Library/x.tscn", "game/Temp/x.tscn", "game/art/Temp/t.TSCN"};
    for (size_t i = 0; i < PFI_COUNT_OF(names); i++)
        put(names[i], NODE("Node"));
    if (has_special_files)
        make_symbolic_link(".", path_of("game/loop"));
    import("game/", 0);
    ASSERT_CONTAINS(last.errors, "clashes");
    assert_prefabs("_dot\nart/Temp/t\nold_/b_c\nÄ\nä_2\n");
}
END_TEST

START_TEST(the_output_is_not_part_of_the_source) {
    put("game/a.tscn", NODE("Node"));
    put("game/out/b.tscn", NODE("Node"));
    expect(0, RUN("import", "game", "-o", "game/out"));
    ASSERT_CONTAINS(last.output, "1 file: 1 prefab, 1 object");
}
END_TEST

START_TEST(a_file_is_named_below_the_folder_of_all_that_it_nests) {
    put("game/art/guns/laser.tscn", NODE("Node"));
    put("game/art/ships/ace.tscn", HEIR("art/guns/laser.tscn"));
    import("game/art/ships/ace.tscn", 0);
    assert_prefabs("guns/laser\nships/ace\n");
    import("game/art/guns/laser.tscn", 0);
    assert_prefabs("guns/laser\nlaser\nships/ace\n");
}
END_TEST

START_TEST(importing_again_touches_nothing) {
    put("game/a.tscn", NODE("Thing") "lit = false\nv = {'a': [1.5]}\nn = 3000000000\nz = null\n");
    import("game", 0);
    put("out/mine.prefab.yaml", "prefab: a");
    struct stat before, after;
    ck_assert_int_eq(stat(path_of("out/a.prefab.yaml"), &before), 0);
    import("game", 0);
    ASSERT_CONTAINS(last.output, "0 files written, 2 unchanged");
    import("game/a.tscn", 0);
    ASSERT_CONTAINS(last.output, "0 files written, 1 unchanged");
    ck_assert_int_eq(stat(path_of("out/a.prefab.yaml"), &after), 0);
    ck_assert_uint_eq(before.st_ino, after.st_ino);
}
END_TEST

START_TEST(a_file_that_is_edited_or_not_imported_is_kept) {
    const char *name = _i % 2 ? "out/game.types.yaml" : "out/a.prefab.yaml";
    char mine[1000] = "# mine\n";
    put("game/a.tscn", NODE("Thing") "v = 1\n");
    if (_i >= 2) {
        import("game", 0);
        snprintf(mine, sizeof mine, "%.900s# mine\n", text_of(name));
    }
    folder_write(&folder, name, mine);
    put("game/b.tscn", NODE("Other") "w = 2\n");
    import("game", 1);
    ASSERT_CONTAINS(last.errors, _i >= 2 ? "has been edited" : "did not write");
    ck_assert_str_eq(text_of(name), mine);
    assert_prefabs("a\nb\n");
}
END_TEST

START_TEST(nothing_is_written_through_a_link) {
    put("game/sub/a.tscn", NODE("Node"));
    put("outside/kept", "");
    put(_i ? "out/sub/note" : "out/note", "");
    make_symbolic_link(_i ? "../../outside/a.prefab.yaml" : "../outside",
                       path_of(_i ? "out/sub/a.prefab.yaml" : "out/sub"));
    import("game", 1);
    ASSERT_CONTAINS(last.errors, "is a link");
    ck_assert_int_ne(access(path_of("outside/a.prefab.yaml"), F_OK), 0);
}
END_TEST

START_TEST(a_second_source_shares_the_types_that_fit) {
    put("game/a.tscn", NODE("Wide") "v = 1.5\nw = 1\n" CHILD("A") "v = 1\n");
    put("other/a.tscn", NODE("Wide") "v = 2\n" CHILD("A") "v = 'text'\n");
    import("game", 0);
    import("other", 0);
    assert_prefabs("a\na_2\n");
    ASSERT_CONTAINS(shown("a_2"), "Wide: {v: 2, w: 0}");
    ASSERT_CONTAINS(last.output, "Thing_2: {v: \"text\"}");
    import("other", 0);
    ASSERT_CONTAINS(last.output, "0 files written");
    put("game/a.tscn", NODE("Node"));
    import("game", 0);
    ASSERT_CONTAINS(shown("a_2"), "Wide: {v: 2, w: 0}");
}
END_TEST

START_TEST(your_types_may_hold_imported_ones) {
    put("game/a.tscn", NODE("Thing") "v = 1\n");
    import("game", 0);
    put("out/my.types.yaml", "Mine: {fields: {things: list<Thing>}}");
    put("game/a.tscn", NODE("Node"));
    import("game", 0);
    assert_prefabs("a\n");
}
END_TEST

START_TEST(one_file_of_a_project_does_not_damage_the_rest) {
    put("game/game.tscn", NODE("Thing") "v = 1\n");
    put("game/heir.tscn", HEIR("game.tscn") "w = 2\n");
    put("game/sub/heir.tscn", NODE("Other"));
    import("game", 0);
    put("game/game.tscn", NODE("Thing") "v = 3\n");
    import("game/game.tscn", 0);
    import("game/sub/heir.tscn", 0);
    put("game/game.tscn", NODE("Thing") "v = 'text'\n");
    import("game/game.tscn", 1);
    ASSERT_CONTAINS(last.errors, "import the whole project again");
    ASSERT_CONTAINS(shown("heir"), "Thing: {v: 3, w: 2}");
    import("game", 0);
    ASSERT_CONTAINS(shown("heir"), "Thing: {v: \"text\", w: 2}");
}
END_TEST

START_TEST(a_bad_file_does_not_stop_the_rest) {
    put("game/a.gltf", "{");
    put("game/b.tscn", NODE("Node"));
    import("game", 1);
    ASSERT_CONTAINS(last.errors, "game/a.gltf:");
    ASSERT_CONTAINS(last.output, "1 files with errors");
    assert_prefabs("b\n");
}
END_TEST

START_TEST(no_value_names_a_prefab_that_is_left_out) {
    put("game/model.glb", "version https://git-lfs.github.com/spec/v1\n");
    folder_write_bytes(&folder, "game/packed.scn", "RSRC\0\0", 6);
    put("game/a.tscn",
        "[gd_scene format=3]\n[ext_resource type='PackedScene' path='res://model.glb' id='1']\n"
        "[node name='A' type='Thing']\nv = ExtResource('1')\n");
    import("game", 1);
    ASSERT_CONTAINS(last.output, "1 Git LFS pointers");
    ASSERT_CONTAINS(last.output, "1 binary files");
    ASSERT_CONTAINS(last.output, "1 values that name a prefab that is left out");
    assert_prefabs("a\n");
}
END_TEST

START_TEST(a_source_with_nothing_to_import_is_an_error) {
    import("game", 1);
    ASSERT_CONTAINS(last.errors, "nothing to import");
    import("game/project.godot", 1);
    ASSERT_CONTAINS(last.errors, "does not end with one of");
    import("absent", 1);
    ASSERT_CONTAINS(last.errors, "absent");
    ck_assert_int_ne(access(path_of("out"), F_OK), 0);
    expect(1, RUN("import", "game", "-o", "game/project.godot"));
    ASSERT_CONTAINS(last.errors, "is in the way");
    expect(2, RUN("import", "game"));
}
END_TEST

START_TEST(each_reader_says_what_is_not_its_text) {
    static const char *const names[] = {"game/a.tscn", "game/a.gltf", "game/a.prefab"};
    put(names[_i], "version https://git-lfs.github.com/spec/v1\n");
    import("game", 1);
    ASSERT_CONTAINS(last.errors, "git lfs pull");
    put(names[_i], "\xFF\xFE[");
    import("game", 1);
    ASSERT_CONTAINS(last.errors, "UTF-16");
}
END_TEST

#ifndef _WIN32
#include <glob.h>
#include <signal.h>

START_TEST(a_full_disk_or_a_kill_changes_no_file) {
    /* The signal for a file that passes the limit kills, or else the write fails. */
    static const char script[] =
        "ulimit -c 0; ulimit -f 256; trap \"$1\" XFSZ; "
        "exec \"${PREFAB_COMMAND:-build/prefab}\" import \"$0/game\" -o \"$0/out\"";
    static char large[300000];
    snprintf(large, sizeof large, NODE("Other") "w = '%0290000d'\n", 7);
    put("game/a.tscn", NODE("Thing") "v = 1\n");
    put("game/b.tscn", NODE("Thing") "v = 2\n");
    import("game", 0);
    put("game/a.tscn", NODE("Other") "w = 'new'\n");
    put("game/b.tscn", large);
    ck_assert_int_eq(chmod(path_of("out/a.prefab.yaml"), 0640), 0);
    expect(_i ? 128 + SIGXFSZ : 1, RUN_COMMAND_WITH((command_setup){.program = "/bin/sh"}, "-c",
                                                    script, folder.path, _i ? "-" : ""));
    if (!_i) {
        ASSERT_CONTAINS(last.errors, "out/b.prefab.yaml'");
        ASSERT_CONTAINS(last.output, "imported 0 files: 0 prefabs");
    }
    assert_prefabs("a\nb\n");
    ASSERT_CONTAINS(shown("a"), "Thing: {v: 1}");
    ASSERT_CONTAINS(shown("b"), "Thing: {v: 2}");
    glob_t left;
    ck_assert_int_eq(glob(path_of("out/.[!.]*"), 0, NULL, &left), _i ? 0 : GLOB_NOMATCH);
    globfree(&left);

    import("game", 0);
    ASSERT_CONTAINS(last.output, "3 files written");
    ASSERT_CONTAINS(shown("a"), "Other: {w: \"new\"}");
    struct stat status;
    ck_assert_int_eq(stat(path_of("out/a.prefab.yaml"), &status), 0);
    ck_assert_uint_eq(status.st_mode & 0777, 0640);
}
END_TEST
#endif

START_TEST(a_scene_keeps_its_name_beside_a_model_and_numbers_stay) {
    put("game/a.glb", "{'asset':{'version':'2.0'},'nodes':[{'name':'Binary'}]}");
    put("game/a.tscn", NODE("Scene"));
    put("game/a_2.tscn", NODE("Second"));
    import("game", 0);
    ASSERT_CONTAINS(shown("a"), "Scene");
    ASSERT_CONTAINS(shown("a_2"), "Second");
    ASSERT_CONTAINS(shown("a_3"), "Binary");
    put("game/a.gltf", "{'asset':{'version':'2.0'},'nodes':[{'name':'Text'}]}");
    import("game", 0);
    assert_prefabs("a\na_2\na_3\na_4\n");
    ASSERT_CONTAINS(shown("a_4"), "Text");
}
END_TEST

START_TEST(the_first_line_of_release_1_is_still_known) {
    folder_write(&folder, "out/a.prefab.yaml",
                 "# Imported from g%C3%A4me/a.tscn by prefab import, checksum 81961606\r\n"
                 "name: Former\r\n");
    put("gäme/a.tscn", NODE("Node"));
    import("gäme", 0);
    assert_prefabs("a\n");
    ASSERT_CONTAINS(text_of("out/a.prefab.yaml"), "name: Root\nid: root\n");
}
END_TEST

static void move(const char *from, const char *to) {
    char *source = strdup(path_of(from));
    ck_assert_int_eq(pfi_rename_file(source, path_of(to)), 0);
    free(source);
}

START_TEST(a_moved_source_keeps_its_names_and_your_variants) {
    put("game/old/a.tscn", NODE("Thing") CHILD("Gun"));
    put("game/b.tscn", NODE("Node"));
    put("game/new/note", "");
    import("game", 0);
    put("out/mine.prefab.yaml", "prefab: old/a\noverrides: {Gun: {name: Mine}}");
    move("game/old/a.tscn", "game/c.tscn");
    import("game", 0);
    ASSERT_CONTAINS(last.output, "1 moved, 0 removed");
    ck_assert_int_ne(access(path_of("out/old"), F_OK), 0);
    move("game/c.tscn", "game/new/c.tscn");
    put("game/new/c.tscn", NODE("Thing") CHILD("Gun") CHILD("Fin"));
    import("game", 0);
    import("game", 0);
    ASSERT_CONTAINS(last.output, "0 files written");
    assert_prefabs("b\nmine\nnew/c\n");
    ASSERT_CONTAINS(shown("mine"), "Fin");
    ASSERT_CONTAINS(last.output, "Mine");
    put("game/c.tscn", NODE("Other"));
    import("game", 0);
    assert_prefabs("b\nc\nmine\nnew/c\n");
    ASSERT_CONTAINS(text_of("out/new/c.prefab.yaml"), "aliases: [old/a]");
}
END_TEST

START_TEST(a_deleted_source_loses_its_prefab_unless_that_is_needed) {
    static const char *const doomed[] = {"game/base.tscn", "game/edited.tscn", "game/spare.tscn",
                                         "game/used.tscn"};
    for (size_t i = 0; i < PFI_COUNT_OF(doomed); i++)
        put(doomed[i], i < 3 ? NODE("Thing") "v = 1\n" : HEIR("base.tscn"));
    put("game/broken.tscn", NODE("Node"));
    put("game/kept.tscn", NODE("Node"));
    import("game", 0);
    put("out/mine.prefab.yaml", "{name: spare, prefab: used}");
    char edited[1000];
    snprintf(edited, sizeof edited, "%.900s# mine\n", text_of("out/edited.prefab.yaml"));
    folder_write(&folder, "out/edited.prefab.yaml", edited);
    for (size_t i = 0; i < PFI_COUNT_OF(doomed); i++)
        ck_assert_int_eq(remove(path_of(doomed[i])), 0);
    put("game/broken.tscn", "[");
    import("game", 1);
    ASSERT_CONTAINS(last.output, "0 moved, 1 removed");
    ASSERT_CONTAINS(last.errors, "it stays, as 'out/mine.prefab.yaml' uses it");
    assert_prefabs("base\nbroken\nedited\nkept\nmine\nused\n");
    ck_assert_int_eq(remove(path_of("out/mine.prefab.yaml")), 0);
    import("game", 1);
    assert_prefabs("broken\nedited\nkept\n");
}
END_TEST

START_TEST(a_file_that_you_copied_or_moved_stays) {
    put("game/a.tscn", NODE("Node") CHILD("A"));
    put("game/b.tscn", NODE("Node") CHILD("B"));
    import("game", 0);
    folder_write(&folder, "out/a_copy.prefab.yaml", text_of("out/a.prefab.yaml"));
    move("out/b.prefab.yaml", "out/c.prefab.yaml");
    import("game", 0);
    assert_prefabs("a\na_copy\nb\nc\n");
}
END_TEST

START_TEST(a_source_that_is_not_read_is_not_deleted) {
    put("game/a.tscn", NODE("Node"));
    put("game/b \xC3\xA9.unity", "%YAML 1.1\n--- !u!104 &2\nRenderSettings:\n  m_Fog: 0\n");
    put("disk/c.tscn", NODE("Node"));
    make_symbolic_link("../disk", path_of("game/linked"));
    import("game", 0);
    ck_assert_int_eq(truncate(path_of("game/b \xC3\xA9.unity"), 0), 0);
    ck_assert_int_eq(truncate(path_of("game/b \xC3\xA9.unity"), 100), 0);
    move("disk", "unmounted");
    import("game", 0);
    assert_prefabs("a\nb \xC3\xA9\nlinked/c\n");
}
END_TEST

START_TEST(nothing_is_removed_while_your_file_cannot_be_read) {
    put("game/a.tscn", NODE("Node"));
    put("game/b.tscn", NODE("Node"));
    import("game", 0);
    put("out/mine.prefab.yaml", "{prefab: b");
    ck_assert_int_eq(remove(path_of("game/b.tscn")), 0);
    import("game", 1);
    put("out/mine.prefab.yaml", "{prefab: b}");
    assert_prefabs("a\nb\nmine\n");
}
END_TEST

START_TEST(one_name_in_common_does_not_make_two_folders_one) {
    put("game/main.tscn", NODE("Node") CHILD("A"));
    put("game/b.tscn", NODE("Node") CHILD("B"));
    put("game/c.tscn", NODE("Node") CHILD("C"));
    put("other/game/main.tscn", NODE("Node") CHILD("D"));
    import("game", 0);
    import("other/game", 1);
    ASSERT_CONTAINS(last.errors, "another folder of the same name");
    assert_prefabs("b\nc\nmain\n");
    ASSERT_CONTAINS(text_of("out/main.prefab.yaml"), "name: A");
}
END_TEST

START_TEST(a_number_that_is_no_longer_given_is_null) {
    put("game/a.tscn", NODE("Thing") "v = 1.5\n");
    import("game", 0);
    put("out/mine.prefab.yaml", "{prefab: a, components: {Thing: {v: 2}}}");
    put("game/a.tscn", NODE("Thing"));
    import("game", 0);
    ASSERT_CONTAINS(shown("a"), "Thing: {v: null}");
    ASSERT_CONTAINS(shown("mine"), "Thing: {v: 2}");
}
END_TEST

START_TEST(what_all_assets_share_is_no_sign_of_a_move) {
    static const char asset[] = "%YAML 1.1\n--- !u!114 &11400000\nMonoBehaviour:\n  v: 1\n";
    put("game/kept.tscn", NODE("Node"));
    put("game/a.asset", asset);
    import("game", 0);
    move("game/a.asset", "game/b.asset");
    import("game", 0);
    ASSERT_CONTAINS(last.output, "0 moved, 1 removed");
    assert_prefabs("b\nkept\n");
}
END_TEST

START_TEST(folders_of_one_name_keep_each_others_prefabs) {
    put("game/a.tscn", NODE("Node") CHILD("A"));
    put("other/game/b.tscn", NODE("Node") CHILD("B"));
    put("other/game/c.tscn", NODE("Node") CHILD("C"));
    for (int i = 0; i < 4; i++) {
        import(i % 2 ? "other/game" : "game", 0);
        assert_prefabs(i ? "a\nb\nc\n" : "a\n");
    }
    ck_assert_int_eq(remove(path_of("other/game/c.tscn")), 0);
    import("other/game", 0);
    assert_prefabs("a\nb\n");
}
END_TEST

START_TEST(a_number_outlasts_its_clash) {
    put("game/a.tscn", NODE("Node"));
    put("game/a.gltf", "{'asset':{'version':'2.0'}}");
    import("game", 0);
    ck_assert_int_eq(remove(path_of("game/a.tscn")), 0);
    for (int i = 0; i < 2; i++) {
        import("game", 0);
        assert_prefabs("a_2\n");
    }
}
END_TEST

START_TEST(what_its_engine_passes_over_is_counted) {
    static const char *const junk[] = {"game/.godot/a.tscn", "game/raw/.gdignore",
                                       "game/raw/a.tscn",    "game/Assets/S~/a.prefab",
                                       "game/Logs/a.prefab", "game/Assets/ship.FBX",
                                       "game/Assets/a.png",  "game/Assets/a.png.import"};
    for (size_t i = 0; i < PFI_COUNT_OF(junk); i++)
        put(junk[i], "?");
    put("game/addons/a.tscn", NODE("Node"));
    import("game", 0);
    static const char *const counts[] = {"1 hidden folders",          "1 folders with a .gdignore",
                                         "1 folders whose names end", "1 folders such as Library",
                                         "1 models in other",         "2 files such as scripts"};
    for (size_t i = 0; i < PFI_COUNT_OF(counts); i++)
        ASSERT_CONTAINS(last.output, counts[i]);
    assert_prefabs("addons/a\n");
}
END_TEST

#define CHANGE(path, value)                                                                       \
    "    - {target: {fileID: 2, guid: 0123456789abcdef0123456789abcdef, type: 3}, "               \
    "propertyPath: " path ", value: " value ", objectReference: {fileID: 0}}\n"

static void put_unity_project(void) {
    put("unity/a.prefab", "%YAML 1.1\n--- !u!1 &1\nGameObject:\n  m_Name: A\n"
                          "  m_Component: [{component: {fileID: 2}}, {component: {fileID: 3}}]\n"
                          "--- !u!4 &2\nTransform:\n  m_GameObject: {fileID: 1}\n"
                          "  m_LocalPosition: {x: 1, y: 2, z: 3}\n"
                          "  m_LocalRotation: {x: 0.5, y: 0.5, z: 0.5, w: 0.5}\n"
                          "  m_LocalScale: {x: 4, y: 5, z: 6}\n  m_Father: {fileID: 0}\n"
                          "--- !u!65 &3\nBoxCollider:\n  m_GameObject: {fileID: 1}\n"
                          "  m_Center: {x: 7, y: 8, z: 9}\n");
    put("unity/a.prefab.meta", "guid: 0123456789abcdef0123456789abcdef\n");
    put("unity/b.prefab",
        "%YAML 1.1\n--- !u!1001 &5\nPrefabInstance:\n"
        "  m_SourcePrefab: {fileID: 100100000, guid: 0123456789abcdef0123456789abcdef, type: 3}\n"
        "  m_Modification:\n    m_TransformParent: {fileID: 0}\n    m_Modifications:\n" CHANGE(
            "m_LocalPosition.x", "-10") CHANGE("m_LocalPosition.z", "30")
            CHANGE("m_LocalRotation.y", "-0.5"));
}

START_TEST(gltf_axes_reverse_x_in_transforms_alone) {
    put_unity_project();
    put("game/c.tscn", NODE("Node3D") "position = Vector3(1, 2, 3)\n");
    import("game", 0);
    expect(0, RUN("import", "unity", "-o", "out", "--axes", "gltf"));
    import("game", 0);
    import("unity", 0);
    ASSERT_CONTAINS(last.output, "in glTF's axes\n0 files written");
    ASSERT_CONTAINS(shown("a"), "position: [-1, 2, 3], rotation: [0.5, -0.5, -0.5, 0.5]");
    ASSERT_CONTAINS(last.output, "scale: [4, 5, 6]");
    ASSERT_CONTAINS(last.output, "m_Center: [7, 8, 9]");
    ASSERT_CONTAINS(shown("b"), "position: [10, 2, 30], rotation: [0.5, 0.5, -0.5, 0.5]");
    ASSERT_CONTAINS(shown("c"), "position: [1, 2, 3]");
    expect(2, RUN("import", "unity", "-o", "out", "--axes", "up"));
}
END_TEST

START_TEST(axes_change_for_a_whole_store_or_not_at_all) {
    const char *first = _i ? "gltf" : "source", *second = _i ? "source" : "gltf";
    put_unity_project();
    expect(0, RUN("import", "unity", "-o", "out", "--axes", first));
    expect(1, RUN("import", "unity/a.prefab", "-o", "out", "--axes", second));
    ASSERT_CONTAINS(last.errors, "out/b.prefab.yaml: error: nothing is written");
    ASSERT_CONTAINS(shown("a"), _i ? "[-1, 2, 3]" : "[1, 2, 3]");
    put("out/mine.prefab.yaml", "prefab: a");
    expect(0, RUN("import", "unity", "-o", "out", "--axes", second));
    ASSERT_CONTAINS(last.errors, "not those of your own prefabs");
    ASSERT_CONTAINS(shown("a"), _i ? "[1, 2, 3]" : "[-1, 2, 3]");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, begin, end);
    tcase_add_test(tests, a_moved_source_keeps_its_names_and_your_variants);
    tcase_add_test(tests, a_deleted_source_loses_its_prefab_unless_that_is_needed);
    tcase_add_test(tests, a_file_that_you_copied_or_moved_stays);
    tcase_add_test(tests, a_source_that_is_not_read_is_not_deleted);
    tcase_add_test(tests, nothing_is_removed_while_your_file_cannot_be_read);
    tcase_add_test(tests, one_name_in_common_does_not_make_two_folders_one);
    tcase_add_test(tests, a_number_that_is_no_longer_given_is_null);
    tcase_add_test(tests, what_all_assets_share_is_no_sign_of_a_move);
    tcase_add_test(tests, folders_of_one_name_keep_each_others_prefabs);
    tcase_add_test(tests, a_number_outlasts_its_clash);
    tcase_add_test(tests, what_its_engine_passes_over_is_counted);
    tcase_add_test(tests, gltf_axes_reverse_x_in_transforms_alone);
    tcase_add_loop_test(tests, axes_change_for_a_whole_store_or_not_at_all, 0, 2);
    tcase_add_loop_test(tests, a_field_takes_every_value_that_it_is_given, 0, PFI_COUNT_OF(joins));
    tcase_add_loop_test(tests, a_value_too_deep_for_types_is_kept_in_an_any, 0, 4);
    tcase_add_test(tests, a_field_whose_default_is_not_known_is_null);
    tcase_add_test(tests, awkward_type_and_field_names_work);
    tcase_add_test(tests, a_folder_gives_its_files_safe_and_distinct_names);
    tcase_add_test(tests, the_output_is_not_part_of_the_source);
    tcase_add_test(tests, a_file_is_named_below_the_folder_of_all_that_it_nests);
    tcase_add_test(tests, importing_again_touches_nothing);
    tcase_add_loop_test(tests, a_file_that_is_edited_or_not_imported_is_kept, 0, 4);
    tcase_add_loop_test(tests, nothing_is_written_through_a_link, 0, 2);
    tcase_add_test(tests, a_second_source_shares_the_types_that_fit);
    tcase_add_test(tests, your_types_may_hold_imported_ones);
    tcase_add_test(tests, one_file_of_a_project_does_not_damage_the_rest);
    tcase_add_test(tests, a_bad_file_does_not_stop_the_rest);
    tcase_add_test(tests, no_value_names_a_prefab_that_is_left_out);
    tcase_add_test(tests, a_source_with_nothing_to_import_is_an_error);
    tcase_add_loop_test(tests, each_reader_says_what_is_not_its_text, 0, 3);
#ifndef _WIN32
    tcase_add_loop_test(tests, a_full_disk_or_a_kill_changes_no_file, 0, 2);
#endif
    tcase_add_test(tests, a_scene_keeps_its_name_beside_a_model_and_numbers_stay);
    tcase_add_test(tests, the_first_line_of_release_1_is_still_known);
}
