/* The Godot importer, through the command. Scenes are written here with ' for ". */
#include "support/command.h"
#include "text/fixture.h"

#define RUN(...) RUN_COMMAND_WITH((command_setup){.folder = project.path}, __VA_ARGS__)
#define SCENE "[gd_scene format=3]\n"
#define USES(path) "[ext_resource type='PackedScene' path='" path "' id='1']\n"
#define ROOT "[node name='Root' type='Node2D']\n"
#define HEIR "[node name='Heir' instance=ExtResource('1')]\n"
#define INSTANCE "[node name='Inner' parent='.' instance=ExtResource('1')]\n"
#define HAS(text, words) ck_assert_msg(strstr(text, words), "no \"%s\" in: %.2500s", words, text)

static const char turret[] = SCENE "[node name='Turret' type='Node2D' groups=['guns']]\n"
                                   "[node name='Base' type='Node2D' parent='.']\n"
                                   "[node name='Barrel' type='Sprite2D' parent='.' unique_id=77]\n"
                                   "position = Vector2(1, 2)\nscale = Vector2(3, 4)\nframe = 5\n"
                                   "[node name='Muzzle' type='Marker2D' parent='Barrel']\n"
                                   "unique_name_in_owner = true\n"
                                   "[connection signal='a' from='.' to='Base' method='on_a']\n";

static test_folder project;
static command_result last;

static void begin(void) {
    project = folder_create();
    last = (command_result){0};
}

static void end(void) {
    command_free(&last);
    folder_destroy(&project);
}

static void swap_quotes(char *text, char old, char wanted) {
    for (; *text; text++)
        if (*text == old)
            *text = wanted;
}

static void put(const char *name, const char *text) {
    char path[100], *copy = strdup(text);
    snprintf(path, sizeof path, "game/%s", name);
    swap_quotes(copy, '\'', '"');
    folder_write(&project, path, copy);
    free(copy);
}

static void keep(command_result result, int status) {
    command_free(&last);
    last = result;
    ck_assert_msg(last.status == status, "status %d: %.2500s", last.status, last.errors);
}

/* What it writes must check without a warning. */
static void import_from(const char *source, int status) {
    command_result result = RUN("import", source, "-o", "store");
    if (result.status == 0)
        keep(RUN("check", "--strict", "--store", "store"), 0);
    keep(result, status);
}

static const char *shown(const char *name) {
    keep(RUN("show", name, "--store", "store"), 0);
    swap_quotes(last.output, '"', '\'');
    return last.output;
}

static const char *shown_alone(const char *scene) {
    put("main.tscn", scene);
    import_from("game", 0);
    return shown("main");
}

static void assert_in_order(const char *text, const char *const *parts) {
    for (const char *at = text; *parts; parts++) {
        at = strstr(at, *parts);
        ck_assert_msg(at, "\"%s\" is missing or too early in: %.2500s", *parts, text);
    }
}
#define IN_ORDER(text, ...) assert_in_order(text, (const char *const[]){__VA_ARGS__, NULL})

static const char *const values[][2] = {
    {"-9223372036854775808", "-9223372036854775808"},
    {"[1e-05, inf, -inf, inf_neg, nan]", "[0.00001, inf, -inf, -inf, nan]"},
    {"'a\\'b\r\n[node \\u00e9\\ud83d\\ude00\\U01F600;'", "'a\\'b\\x0a[node é😀😀;'"},
    {"&'idle' ; a comment", "'idle'"},
    {"Color( 1, 0.5, 0, 1 )", "[1, 0.5, 0, 1]"},
    {"#ff0000", "[1, 0, 0, 1]"},
    {"Vector2i(16777217, -2)", "[16777217, -2]"},
    {"PoolVector2Array( 1, 2, 3, 4 )", "[[1, 2], [3, 4]]"},
    {"PackedByteArray('AQL/BA==')", "[1, 2, 255, 4]"},
    {"PackedStringArray('a', 'b',)", "['a', 'b']"},
    {"Array[ExtResource('1')]([1, 2])", "[1, 2]"},
    {"Dictionary[String, int]({\n'a': 1\n})", "{'a': 1}"},
    {"{Vector2i(1, 2): 3, null: 4}", "[[[1, 2], 3], [null, 4]]"},
    {"Object(InputEventKey,'keycode':65)", "{'@class': 'InputEventKey', 'keycode': 65}"},
    {"^'../Outside'", "'../Outside'"},
    {"NodePath('.:position')", "'.:position'"},
};

START_TEST(each_spelling_of_a_value_is_read) {
    char scene[300], expected[200];
    snprintf(scene, sizeof scene, "\xEF\xBB\xBF" SCENE ROOT "value = %s\r\n", values[_i][0]);
    snprintf(expected, sizeof expected, "Node2D: {value: %s}", values[_i][1]);
    const char *text = shown_alone(scene);
    HAS(text, expected);
}
END_TEST

static const char *const transforms[][3] = {
    {"3", "position = Vector2(1, 2)\nscale = Vector2(3, 4)",
     "{position: [1, 2, 0], rotation: [0, 0, 0, 1], scale: [3, 4, 1]}"},
    {"3", "rotation = 1.0471975512", "rotation: [0, 0, 0.5, 0.8660254]"},
    {"3", "transform = Transform3D(0, 0, 4, 2, 0, 0, 0, 3, 0, 5, 6, 7)",
     "{position: [5, 6, 7], rotation: [0.5, 0.5, 0.5, 0.5], scale: [2, 3, 4]}"},
    {"3", "transform = Transform2D(0, 2, -3, 0, 5, 6)",
     "{position: [5, 6, 0], rotation: [0, 0, 0.70710677, 0.70710677], scale: [2, 3, 1]}"},
    {"3", "transform = Transform2D(1, 0, 1, 1, 0, 0)", "{transform: [1, 0, 1, 1, 0, 0]}"},
    {"3", "rotation_degrees = Vector3(90, 90, 0)", "rotation: [0.5, 0.5, -0.5, 0.5]"},
    {"3", "rotation_degrees = Vector3(90, 90, 0)\nrotation_order = 0", "[0.5, 0.5, 0.5, 0.5]"},
    {"3", "offset_left = 8.0\noffset_top = 9.0", "position: [8, 9, 0]"},
    {"2", "margin_top = 9.0\nrect_rotation = 60.0\nrect_scale = Vector2( 2, 2 )",
     "{position: [0, 9, 0], rotation: [0, 0, 0.5, 0.8660254], scale: [2, 2, 1]}"},
    {"3", "position = Vector2(1e300, 0)", "Node2D: {position: [1e+300, 0]}"},
    {"3", "[node name='T' type='Transform' parent='.'] ; odd\rmesh = 1", "Transform_: {mesh: 1}"},
    {"2", "translation = Vector3( 1, 2, 3 )", "position: [1, 2, 3]"},
};

START_TEST(each_spelling_of_a_transform_is_read) {
    char scene[300];
    snprintf(scene, sizeof scene, "[gd_scene format=%s]\n" ROOT "%s", transforms[_i][0],
             transforms[_i][1]);
    const char *text = shown_alone(scene);
    HAS(text, transforms[_i][2]);
}
END_TEST

START_TEST(an_override_keeps_what_it_does_not_set) {
    put("türm/turret.tscn", turret);
    const char *text = shown_alone(SCENE USES("res://türm/turret.tscn") ROOT INSTANCE
                                   "[node name='Barrel' parent='Inner' index='0']\n"
                                   "position = Vector2(7, 8)\nflip_h = true\n");
    IN_ORDER(text, "Inner (instance of türm/turret)", "- Base", "- Barrel");
    HAS(text, "{position: [7, 8, 0], rotation: [0, 0, 0, 1], scale: [3, 4, 1]}");
    HAS(text, "frame: 5");
    HAS(text, "flip_h: true");
}
END_TEST

START_TEST(an_inherited_scene_is_a_variant_in_the_order_of_its_indexes) {
    put("turret.tscn", turret);
    put("middle.tscn", SCENE USES("turret.tscn") HEIR
        "[node name='B' type='Node' parent='.' index='1' unique_id=77]\n"
        "[node name='Z' type='Node' parent='.']\n"
        "[node name='A' type='Node' parent='.' index='1']\n");
    const char *text = shown_alone(SCENE USES("middle.tscn") HEIR
                                   "[node name='First' type='Node' parent='.' index='0']\n"
                                   "[node name='C' type='Node' parent='.' index='4']\n"
                                   "[node name='Sight' type='Node' parent='Barrel' index='0']\n");
    IN_ORDER(text, "(variant of middle)", "- First", "- Base", "- A", "- B\n", "- C", "- Barrel",
             "- Sight", "- Muzzle", "- Z");
}
END_TEST

START_TEST(node_paths_resolve_through_instances) {
    put("turret.tscn", turret);
    const char *text = shown_alone(SCENE USES(
        "turret.tscn") "[sub_resource type='Animation' id='a']\n"
                       "track = NodePath('Inner/Base')\n" ROOT
                       "deep = NodePath('Inner/%Muzzle')\nhidden = NodePath('%Muzzle')\n"
                       "own = [NodePath('%Player')]\n" INSTANCE
                       "[node name='Base' parent='Inner']\nnear = NodePath('%Muzzle')\n"
                       "top = NodePath('../..')\n"
                       "[node name='Player' type='AnimationPlayer' parent='.']\n"
                       "unique_name_in_owner = true\nclip = SubResource('a')\n");
    HAS(text, "deep: Inner/Barrel/Muzzle");
    HAS(text, "hidden: '%Muzzle'");
    HAS(text, "own: [Player]");
    HAS(text, "near: ../Barrel/Muzzle");
    HAS(text, "top: /");
    HAS(text, "'track': ../Inner/Base");
}
END_TEST

START_TEST(groups_and_connections_add_to_inherited_ones) {
    put("turret.tscn", turret);
    const char *text = shown_alone(
        SCENE USES("turret.tscn") ROOT
        "[node name='Inner' parent='.' groups=[\n'foes',\n] instance=ExtResource('1')]\n"
        "[connection signal='b' from='Inner' to='.' method='on_b' binds= [ 4 ]]\n");
    HAS(text, "names: ['guns', 'foes']");
    IN_ORDER(text, "Connections", "to: Base", "to: ..");
    HAS(text, "binds: [4]");
}
END_TEST

START_TEST(ids_do_not_depend_on_order) {
    put("turret.tscn", turret);
    import_from("game", 0);
    folder_write(
        &project, "mine/mod.prefab.yaml",
        "prefab: turret\noverrides: {$77: {name: Cannon}, $Base-152678d6: {name: Foot}}\n");
    put("turret.tscn", SCENE ROOT "[node name='Tube' type='Node' parent='.' unique_id=77]\n"
                                  "[node name='Base' type='Node' parent='.']\n");
    import_from("game", 0);
    keep(RUN("show", "mod", "--store", "store", "--store", "mine"), 0);
    IN_ORDER(last.output, "- Cannon", "- Foot");
}
END_TEST

START_TEST(an_override_follows_a_renamed_node_by_its_unique_id) {
    put("turret.tscn", turret);
    const char *text = shown_alone(SCENE USES("turret.tscn") HEIR
                                   "[node name='Old' parent='.' unique_id=77]\nframe = 6\n"
                                   "[node name='Sight' type='Node' parent='Old']\n");
    IN_ORDER(text, "- Barrel", "frame: 6", "    - Sight");
}
END_TEST

START_TEST(a_file_brings_the_scenes_of_its_project_by_path_or_uid) {
    put("project.godot", "");
    put("parts/moved.tscn", "[gd_scene format=4 uid='uid://abc']\n" ROOT);
    put("parts/shot.tscn", SCENE ROOT);
    put("levels/one.tscn",
        SCENE "[ext_resource type='PackedScene' uid='uid://abc' path='res://old.tscn' id='1']\n"
              "[ext_resource type='PackedScene' path='res://parts/shot.tscn' id='2']\n"
              "[ext_resource type='Script' path='res://one.gd' id='3']\n" ROOT
              "shot = ExtResource('2')\nscript = ExtResource('3')\n" INSTANCE);
    import_from("game/levels/one.tscn", 0);
    const char *text = shown("levels/one");
    HAS(text, "Inner (instance of parts/moved)");
    HAS(text, "parts/shot");
    ck_assert_ptr_null(strstr(text, "shot.tscn"));
    HAS(text, "script: 'res://one.gd'");
}
END_TEST

START_TEST(a_model_is_a_placeholder_with_the_parents_inside_it) {
    const char *text = shown_alone(SCENE USES("res://ship.glb") ROOT INSTANCE
                                   "[node name='Lamp' type='Node3D' parent='Inner/Hull/Mast']\n"
                                   "[node name='Hull' parent='Inner']\nlayers = 2\n");
    IN_ORDER(text, "- Inner", "source: 'res://ship.glb'", "- Hull", "UnknownClass: {layers: 2}",
             "- Mast", "- Lamp");
}
END_TEST

START_TEST(stale_things_are_warnings) {
    put("turret.tscn", turret);
    put("main.tscn",
        SCENE USES("turret.tscn") HEIR "[node name='Gone' parent='.']\nframe = 1\n"
                                       "[node name='Base' type='Node' parent='Lost']\n"
                                       "[node name='Base' type='Node' parent='.']\n"
                                       "size = Vector2(1)\n");
    import_from("game", 0);
    HAS(last.errors, "main.tscn:4:1: warning: the override of './Gone' is stale");
    HAS(last.errors, "the parent 'Lost' no longer exists");
    HAS(last.errors, "becomes 'Base2'");
    HAS(last.errors, "main.tscn:8:8: warning: the Vector2 has the wrong count");
}
END_TEST

START_TEST(shared_sub_resources_do_not_expand_without_bound) {
    text_buffer scene = {0};
    buffer_add(&scene,
               SCENE "[sub_resource type='Leaf' id=0]\nself = SubResource(0)\nmark = 42\n");
    for (int i = 1; i <= 50; i++) {
        char section[200];
        snprintf(section, sizeof section,
                 "[sub_resource type='Pair' id=%d]\na = SubResource(%d)\nb = SubResource(%d)\n", i,
                 i - 1, i - 1);
        buffer_add(&scene, section);
    }
    buffer_add(&scene, ROOT "tree = SubResource(50)\n");
    const char *text = shown_alone(scene.text);
    HAS(text, "'mark': 42");
    ck_assert_uint_lt(strlen(text), 1000000);
    free(scene.text);
}
END_TEST

static const char *const faults[][2] = {
    {"RSRC\1", "Save Scene As"},
    {"", "not a Godot scene"},
    {"[gd_scene format=1]\n" ROOT, "format is not 2, 3 or 4"},
    {SCENE, "has no nodes"},
    {SCENE ROOT ROOT, "bad.tscn:3:1: error: 'Root' has no parent"},
    {SCENE ROOT INSTANCE, "names no ext_resource"},
    {SCENE ROOT "a = [1 2]", "bad.tscn:3:8: error: expected ',' or ']', but found '2'"},
    {SCENE ROOT "a = 'open", "no closing quote"},
    {SCENE ROOT "a = '\\ud800'", "is not a character"},
    {SCENE ROOT "<<<<<<< HEAD\na = 1", "bad.tscn:3:1: error: expected '='"},
    {SCENE USES("bad.tscn") ROOT INSTANCE, "contains itself"},
};

START_TEST(a_faulty_scene_is_named_and_does_not_stop_the_rest) {
    put("bad.tscn", faults[_i][0]);
    put("main.tscn", SCENE USES("bad.tscn") ROOT INSTANCE);
    import_from("game", 1);
    HAS(last.errors, faults[_i][1]);
    const char *text = shown("main");
    HAS(text, "source: 'bad.tscn'");
}
END_TEST

START_TEST(nesting_has_limits) {
    char text[2000] = SCENE ROOT "a = ", name[32];
    memset(text + strlen(text), '[', 1000);
    put("deep.tscn", text);
    put("s0.tscn", SCENE ROOT);
    for (int i = 1; i < 20; i++) {
        snprintf(name, sizeof name, "s%d.tscn", i);
        snprintf(text, sizeof text,
                 SCENE USES("s%d.tscn") ROOT INSTANCE
                 "[node name='Twin' parent='.' instance=ExtResource('1')]\n",
                 i - 1);
        put(name, text);
    }
    import_from("game/s19.tscn", 1);
    HAS(last.errors, "more than 1000000 nodes");
    import_from("game/deep.tscn", 1);
    HAS(last.errors, "nest more than 256 deep");
}
END_TEST

START_TEST(a_scene_cut_at_any_byte_is_an_error_or_a_sound_prefab) {
    static const char whole[] = SCENE USES(
        "turret.tscn") "[sub_resource type='Curve' id='c']\n'a b' = Array[int]([1])\n" HEIR
                       "a = {&'k': SubResource('c'), 2: ^'Base', 'c': #fff}\nb = "
                       "'\\ud83d\\ude00\\n'\n"
                       "[node name='N' type='Node' parent='Barrel' index='0']\nc = "
                       "Object(A,'x':-1.5e3)\n"
                       "[connection signal='a' from='Barrel/N' to='.' method='m']\n";
    put("turret.tscn", turret);
    for (size_t size = 0; size < sizeof whole; size++) {
        char name[32], *part = strndup(whole, size);
        snprintf(name, sizeof name, "cut%zu.tscn", size);
        put(name, part);
        free(part);
    }
    import_from("game", 1);
    ck_assert_ptr_null(strstr(last.errors, "Sanitizer"));
    keep(RUN("check", "--strict", "--store", "store"), 0);
    char name[32];
    snprintf(name, sizeof name, "cut%zu", sizeof whole - 1);
    IN_ORDER(shown(name), "- Barrel", "- N", "- Muzzle");
}
END_TEST

#define ADD_CASES(test, cases) tcase_add_loop_test(tests, test, 0, sizeof(cases) / sizeof *(cases))

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, begin, end);
    ADD_CASES(each_spelling_of_a_value_is_read, values);
    ADD_CASES(each_spelling_of_a_transform_is_read, transforms);
    tcase_add_test(tests, an_override_keeps_what_it_does_not_set);
    tcase_add_test(tests, an_inherited_scene_is_a_variant_in_the_order_of_its_indexes);
    tcase_add_test(tests, node_paths_resolve_through_instances);
    tcase_add_test(tests, groups_and_connections_add_to_inherited_ones);
    tcase_add_test(tests, ids_do_not_depend_on_order);
    tcase_add_test(tests, an_override_follows_a_renamed_node_by_its_unique_id);
    tcase_add_test(tests, a_file_brings_the_scenes_of_its_project_by_path_or_uid);
    tcase_add_test(tests, a_model_is_a_placeholder_with_the_parents_inside_it);
    tcase_add_test(tests, stale_things_are_warnings);
    tcase_add_test(tests, shared_sub_resources_do_not_expand_without_bound);
    ADD_CASES(a_faulty_scene_is_named_and_does_not_stop_the_rest, faults);
    tcase_add_test(tests, nesting_has_limits);
    tcase_add_test(tests, a_scene_cut_at_any_byte_is_an_error_or_a_sound_prefab);
}
