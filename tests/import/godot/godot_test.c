/* The Godot importer, through the command. Scenes are written here with ' for ". */
#include "support/command.h"
#include "text/fixture.h"

#define RUN(...) RUN_COMMAND_WITH((command_setup){.folder = project.path}, __VA_ARGS__)
#define SCENE "[gd_scene format=3]\n"
#define USES(path) "[ext_resource type='PackedScene' path='" path "' id='1']\n"
#define ROOT "[node name='Root' type='Node2D']\n"
#define HEIR "[node name='Heir' instance=ExtResource('1')]\n"
#define INSTANCE "[node name='Inner' parent='.' instance=ExtResource('1')]\n"
#define CONTROL "[node name='Box' type='Control' parent='.']\n"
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
    snprintf(expected, sizeof expected, "other_properties: {'value': %s}", values[_i][1]);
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
    {"3", "transform = Transform2D(1, 0, 1, 1, 0, 0)", "skew: -0.7853982"},
    {"3", "rotation_degrees = Vector3(90, 90, 0)", "rotation: [0.5, 0.5, -0.5, 0.5]"},
    {"3", "rotation_degrees = Vector3(90, 90, 0)\nrotation_order = 0", "[0.5, 0.5, 0.5, 0.5]"},
    {"3", CONTROL "offset_left = 8.0\noffset_top = 9.0", "position: [8, 9, 0]"},
    {"2", CONTROL "margin_top = 9.0\nrect_rotation = 60.0\nrect_scale = Vector2( 2, 2 )",
     "{position: [0, 9, 0], rotation: [0, 0, 0.5, 0.8660254], scale: [2, 2, 1]}"},
    {"3", "position = Vector2(1e300, 0)", "{'position': [1e+300, 0]}"},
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
    HAS(text, "'deep': Inner/Barrel/Muzzle");
    HAS(text, "'hidden': '%Muzzle'");
    HAS(text, "'own': [Player]");
    HAS(text, "'near': ../Barrel/Muzzle");
    HAS(text, "'top': /");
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
    IN_ORDER(text, "- Inner", "source: 'res://ship.glb'", "- Hull",
             "UnknownClass: {other_properties: {'layers': 2}", "- Mast", "- Lamp");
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

/* The line of a component of the first object that has this name. */
static const char *line_of(const char *text, const char *object, const char *component) {
    static char line[8000];
    const char *at = strstr(text, object);
    ck_assert_msg(at && (at = strstr(at, component)), "no %s of %s in: %.2500s", component, object,
                  text);
    snprintf(line, sizeof line, "%.*s", (int)strcspn(at, "\n"), at);
    return line;
}
#define SHOWS(object, component, ...)                                                             \
    IN_ORDER(line_of(last.output, object, component), __VA_ARGS__)

START_TEST(a_class_has_its_own_defaults_whatever_else_is_imported) {
    char *alone = strdup(shown_alone(SCENE "[node name='Ray' type='RayCast2D']\n"));
    put("old.tscn", "[gd_scene format=2]\n[node name='Ray' type='RayCast2D']\n");
    put("odd.tscn",
        SCENE "[node name='Ray' type='RayCast2D']\nvisible = false\nextra = 1\n"
              "collision_mask = 'all'\ntarget_position = Vector2(1, 0.123456789012)\n");
    import_from("game", 0);
    ck_assert_str_eq(shown("main"), alone);
    free(alone);
    SHOWS("Ray", "RayCast2D:", "collision_mask: 1,", "enabled: true", "modulate: [1, 1, 1, 1]",
          "target_position: [0, 50]", "visible: true");
    shown("old");
    SHOWS("Ray", "RayCast2D_v3:", "cast_to: [0, 50]", "enabled: false");
    shown("odd");
    SHOWS("Ray", "RayCast2D:", "{'extra': 1, 'collision_mask': 'all'}", "visible: false");
}
END_TEST

START_TEST(a_variant_may_use_a_type_name_from_an_earlier_import) {
    shown_alone(SCENE "[node name='Clock' type='Timer']\n");
    folder_write(&project, "store/mine.prefab.yaml",
                 "prefab: main\ncomponents: {Timer: {wait_time: 7}}\n");
    for (int round = 0; round < 2; round++) {
        shown_alone("[gd_scene format=2]\n[node name='Clock' type='Timer']\none_shot = true\n");
        IN_ORDER(shown("mine"), "Timer_v3:", "one_shot: true", "wait_time: 7");
    }
    folder_write(&project, "store/mine.prefab.yaml", "components: {Timer_v3: }\n");
    shown_alone(SCENE ROOT);
    IN_ORDER(shown("mine"), "Timer_v3:", "wait_time: 1}");
}
END_TEST

static const char *const exports[][2] = {
    {"@export var a := true # why\nvar b = 1\n", "{'a': true}"},
    {"@export_range(0, max(1, 2))\nvar a: float = 1_000:\n\tset(v): a = v\n", "{'a': 1000}"},
    {"export(int, 0, 9) var a = -3 setget set_a\r\nexport var b = 'x#'\r\n",
     "{'a': -3, 'b': 'x#'}"},
    {"@export var a = [\n\t1, # one\n\tVector2(2, 3),\n]\n", "{'a': [1, [2, 3]]}"},
    {"@export var a: int\n@export var b: Node\n@export var c = Color(1, 0, 0)",
     "{'a': 0, 'c': [1, 0, 0, 1]}"},
    {"@export var a = 1 + 2\n@export var b = SPEED\n@export var c = [max(1, 2)]\n", "{}"},
    {"@export_group('g')\nvar a = 1\nvar b = '''\n@export var c = 2\n'''\n", "{}"},
    {"extends 'base.gd'\n@export var a = 1\n", "{'speed': 5, 'a': 1}"},
    {"@tool\nclass_name Own extends Base\n", "{'speed': 5}"},
    {"extends 'own.gd'\n@export var a = 'open", "{}"},
};

START_TEST(a_script_gives_its_literal_defaults) {
    put("base.gd", "extends Node2D\nclass_name Base\n@export var speed = 5\n");
    put("own.gd", exports[_i][0]);
    shown_alone(SCENE "[ext_resource type='Script' path='res://own.gd' id='s']\n" ROOT
                      "script = ExtResource('s')\n");
    SHOWS("Root", "script_variables:", exports[_i][1]);
}
END_TEST

START_TEST(variables_stay_with_their_scripts_through_overrides) {
    put("a.gd", "@export var size = 1\n@export var tint = 2\n");
    put("b.gd", "extends 'a.gd'\n@export var more = 3\n");
    put("c.gd", "@export var other = 4\n");
    put("inner.tscn", SCENE "[ext_resource type='Script' path='a.gd' id='a']\n" ROOT
                            "script = ExtResource('a')\nsize = 9\n");
    shown_alone(
        SCENE USES("inner.tscn") "[ext_resource type='Script' path='b.gd' id='b']\n"
                                 "[ext_resource type='Script' path='c.gd' id='c']\n"
                                 "[ext_resource type='Script' path='D.cs' id='d']\n" ROOT INSTANCE
                                 "tint = 8\n"
                                 "[node name='B' parent='.' instance=ExtResource('1')]\nscript = "
                                 "ExtResource('b')\n"
                                 "[node name='C' parent='.' instance=ExtResource('1')]\nscript = "
                                 "ExtResource('c')\n"
                                 "[node name='D' type='Node' parent='.']\nx = 1\nscript = "
                                 "ExtResource('d')\ny = 2\n");
    SHOWS("- Inner", "script_variables:", "{'size': 9, 'tint': 8}");
    SHOWS("- B", "script_variables:", "{'size': 9, 'tint': 2, 'more': 3}");
    SHOWS("- C", "script_variables:", "{'other': 4}");
    SHOWS("- D", "Node:", "other_properties: {'x': 1}", "script_variables: {'y': 2}");
}
END_TEST

START_TEST(a_break_in_the_chain_undoes_what_is_above_it_in_every_instance) {
    put("inner.tscn", SCENE ROOT "position = Vector2(10, 0)\n"
                                 "[node name='Plain' type='Node' parent='.']\n"
                                 "[node name='Shot' type='Node2D' parent='Plain']\n"
                                 "position = Vector2(1, 0)\n"
                                 "[node name='Free' type='Node2D' parent='.']\n"
                                 "top_level = true\nposition = Vector2(2, 0)\n"
                                 "[node name='Solid' type='Node3D' parent='.']\n"
                                 "[node name='Layer' type='CanvasLayer' parent='.']\n"
                                 "offset = Vector2(4, 0)\n"
                                 "[node name='Hud' type='Node2D' parent='Layer']\n"
                                 "[node name='Clock' type='Timer' parent='.']\n");
    put("middle.tscn", SCENE USES("inner.tscn") HEIR "scale = Vector2(2, 2)\n");
    shown_alone(SCENE USES("middle.tscn") ROOT "position = Vector2(90, 0)\n" INSTANCE);
    SHOWS("- Plain", "Transform:", "[-50, 0, 0]", "scale: [0.5, 0.5, 1]");
    SHOWS("- Shot", "Transform:", "[1, 0, 0]", "scale: [1, 1, 1]");
    SHOWS("- Free", "Transform:", "[-49, 0, 0]");
    SHOWS("- Free", "Node2D:", "position: [2, 0]");
    SHOWS("- Solid", "Transform:", "[-50, 0, 0]");
    SHOWS("- Layer", "Transform:", "[-48, 0, 0]");
    SHOWS("- Hud", "Transform:", "[0, 0, 0]", "scale: [1, 1, 1]");
    SHOWS("- Clock", "Transform:", "[0, 0, 0]");
}
END_TEST

static const char *const controls[][2] = {
    {"anchor_left = 0.5\nanchor_right = 0.5\noffset_left = -10.0", "[90, 0, 0]"},
    {"anchor_top = 1\nanchor_bottom = 1\ngrow_vertical = 0\ncustom_minimum_size = Vector2(0, 30)",
     "[0, 70, 0]"},
    {"grow_horizontal = 2\ncustom_minimum_size = Vector2(30, 0)", "[-15, 0, 0]"},
    {"pivot_offset = Vector2(5, 6)\nscale = Vector2(3, 3)", "[-10, -12, 0]"},
    {"offset_right = 20.0\nlayout_direction = 3", "[180, 0, 0]"},
    {"top_level = true\nanchor_left = 1\nanchor_right = 1", "[400, 0, 0]"},
};

START_TEST(anchors_place_a_control_in_its_parent_as_that_is_instanced) {
    char scene[400];
    put("project.godot", "[display]\nwindow/size/viewport_width=400\n");
    snprintf(scene, sizeof scene, SCENE "[node name='Root' type='Control']\n" CONTROL "%s",
             controls[_i][0]);
    put("inner.tscn", scene);
    shown_alone(SCENE USES("inner.tscn") HEIR "anchor_right = 0.5\noffset_bottom = 100.0\n");
    SHOWS("- Box", "Transform:", "position: ", controls[_i][1]);
}
END_TEST

START_TEST(a_uid_wins_over_a_path_and_a_path_may_differ_in_case) {
    put("taken.tscn", "[gd_scene format=3 uid='uid://other']\n" ROOT);
    put("a/copy.tscn", "[gd_scene format=3 uid='uid://twin']\n" ROOT);
    put("b/moved.tscn", "[gd_scene format=3 uid='uid://twin']\n" ROOT);
    put("art/new.png", "");
    put("art/new.png.import", "[remap]\nuid='uid://art'\n");
    shown_alone(SCENE
                "[ext_resource type='PackedScene' uid='uid://twin' path='taken.tscn' id=1]\n"
                "[ext_resource type='PackedScene' uid='uid://twin' path='b/moved.tscn' id=2]\n"
                "[ext_resource type='Texture2D' uid='uid://art' path='res://old.png' id=3]\n"
                "[ext_resource type='PackedScene' path='res://B/Moved.tscn' id=4]\n" ROOT
                "v = [ExtResource(1), ExtResource(2), ExtResource(3), ExtResource(4)]\n");
    SHOWS("Root", "Node2D:", "['a/copy', 'b/moved', 'res://art/new.png', 'b/moved']");
}
END_TEST

START_TEST(ids_find_a_renamed_parent_and_a_moved_node_in_an_instance) {
    put("turret.tscn", turret);
    const char *text =
        shown_alone(SCENE USES("turret.tscn") ROOT
                    "[node name='Inner' parent='.' unique_id=5 instance=ExtResource('1')]\n"
                    "[node name='Barrel' parent='Inner/Base' unique_id=77]\nframe = 6\n"
                    "[node name='Sight' type='Node' parent='Inner/Old' "
                    "parent_id_path=PackedInt32Array(5, 77)]\n");
    IN_ORDER(text, "- Barrel", "frame: 6", "- Muzzle", "      - Sight");
    ck_assert_ptr_null(strstr(text, "Placeholder"));
}
END_TEST

START_TEST(what_is_inherited_and_saved_again_appears_once) {
    put("turret.tscn", turret);
    shown_alone(SCENE USES("turret.tscn") ROOT
                "[node name='Inner' parent='.' groups=['guns', 'b'] instance=ExtResource('1')]\n"
                "[connection signal='a' from='Inner' to='Inner/Base' method='on_a']\n"
                "[connection signal='a' from='Inner' to='.' method='on_a' flags=3]\n");
    SHOWS("- Inner", "Groups:", "['guns', 'b']");
    SHOWS("- Inner", "Connections:", "flags: 2", "to: Base", "flags: 3", "to: ..");
    ck_assert_ptr_null(strstr(strstr(last.output, "to: Base") + 1, "to: Base"));
}
END_TEST

START_TEST(a_resource_is_a_prefab_that_fields_name) {
    put("main.tres", "[gd_resource type='CapsuleShape2D' format=3]\n"
                     "[sub_resource type='CircleShape2D' id='c']\n"
                     "[resource]\nradius = 4.0\nmetadata/inner = SubResource('c')\n");
    shown_alone(SCENE "[ext_resource type='Shape2D' path='res://main.tres' id='1']\n"
                      "[node name='Hit' type='CollisionShape2D']\nshape = ExtResource('1')\n");
    SHOWS("Hit", "CollisionShape2D:", "shape: 'main.tres'");
    ck_assert_ptr_null(strstr(shown("main.tres"), "Transform"));
    SHOWS("main", "CapsuleShape2D:", "height: 30", "'radius': 10}", "radius: 4");
    put("main.tres", "[gd_resource type='Curve' format=3]\n");
    import_from("game", 1);
    HAS(last.errors, "main.tres:1:1: error: a resource must end");
    IN_ORDER(shown("main"), "shape: 'res://main.tres'");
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
        char name[32], part[sizeof whole] = "";
        memcpy(part, whole, size);
        snprintf(name, sizeof name, "cut%zu.tscn", size);
        put(name, part);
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
    tcase_add_test(tests, a_class_has_its_own_defaults_whatever_else_is_imported);
    tcase_add_test(tests, a_variant_may_use_a_type_name_from_an_earlier_import);
    ADD_CASES(a_script_gives_its_literal_defaults, exports);
    tcase_add_test(tests, variables_stay_with_their_scripts_through_overrides);
    tcase_add_test(tests, a_break_in_the_chain_undoes_what_is_above_it_in_every_instance);
    ADD_CASES(anchors_place_a_control_in_its_parent_as_that_is_instanced, controls);
    tcase_add_test(tests, a_uid_wins_over_a_path_and_a_path_may_differ_in_case);
    tcase_add_test(tests, ids_find_a_renamed_parent_and_a_moved_node_in_an_instance);
    tcase_add_test(tests, what_is_inherited_and_saved_again_appears_once);
    tcase_add_test(tests, a_resource_is_a_prefab_that_fields_name);
    ADD_CASES(a_faulty_scene_is_named_and_does_not_stop_the_rest, faults);
    tcase_add_test(tests, nesting_has_limits);
    tcase_add_test(tests, a_scene_cut_at_any_byte_is_an_error_or_a_sound_prefab);
}
