/* Importing Unity prefabs with the real command, and reading the store that it writes. */
#include "support/command.h"
#include "support/folder.h"
#include "support/suite.h"

#include <stdio.h>
#include <string.h>

#define START "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n"
#define OBJECT(id, name, components)                                                              \
    "--- !u!1 &" #id "\nGameObject:\n  m_Component:\n" components "  m_Layer: 3\n  m_Name: " name \
    "\n  m_IsActive: 1\n"
#define HAS(id) "  - component: {fileID: " #id "}\n"
#define TRANSFORM(id, object, father, children)                                                   \
    "--- !u!4 &" #id "\nTransform:\n  m_GameObject: {fileID: " #object "}\n"                      \
    "  m_LocalPosition: {x: 1, y: 2, z: 3}\n  m_Children: [" children "]\n"                       \
    "  m_Father: {fileID: " #father "}\n"
#define TO(id) "{fileID: " #id "},"
#define SCRIPT(id, object, fields)                                                                \
    "--- !u!114 &" #id "\nMonoBehaviour:\n  m_GameObject: {fileID: " #object "}\n"                \
    "  m_Script: {fileID: 11500000, guid: 5c}\n" fields
#define INSTANCE(id, guid, parent, changes)                                                       \
    "--- !u!1001 &" #id "\nPrefabInstance:\n  m_SourcePrefab: {fileID: 100100000, guid: " guid    \
    "}\n  m_Modification:\n    m_TransformParent: {fileID: " #parent "}\n"                        \
    "    m_Modifications:\n" changes
#define CHANGE(target, path, value, reference)                                                    \
    "    - target: {fileID: " #target "}\n      propertyPath: " path "\n      value: " value      \
    "\n      objectReference: {fileID: " #reference "}\n"
#define STRIPPED(class, id, instance, source)                                                     \
    "--- !u!4 &" #id " stripped\n" class ":\n  m_CorrespondingSourceObject: {fileID: " #source    \
                                         "}\n  m_PrefabInstance: {fileID: " #instance "}\n"
#define LONE(fields)                                                                              \
    START OBJECT(1, "Lone", HAS(2) HAS(3)) TRANSFORM(2, 1, 0, "") SCRIPT(3, 1, fields)

/* clang-format off */
static const char gun[] = START
    OBJECT(1, "Gun", HAS(2) HAS(3) HAS(4))
    TRANSFORM(2, 1, 0, TO(8) TO(6))
    SCRIPT(4, 1, "  rounds: 2\n")
    SCRIPT(3, 1, "  rounds: 1\n  aim: {fileID: 5}\n  items: [a, b]\n  mask: 01000000\n")
    OBJECT(5, "Muzzle", HAS(6))
    TRANSFORM(6, 5, 2, "")
    OBJECT(7, "Grip", HAS(8))
    TRANSFORM(8, 7, 2, "");

/* Inside it, the gun's fileIDs are 64 more. */
static const char ship[] = START
    OBJECT(1, "Ship", HAS(2) HAS(3))
    TRANSFORM(2, 1, 0, TO(66))
    SCRIPT(3, 1, "  deep:\n  - inner: {part: {fileID: 68}}\n  - inner: {part: {fileID: 1}}\n")
    INSTANCE(64, "a1", 2, CHANGE(1, "m_Name", "007", 0) CHANGE(6, "m_LocalPosition.y", "9", 0))
    STRIPPED("Transform", 66, 64, 2)
    STRIPPED("MonoBehaviour", 68, 64, 4);

/* As Unity 2019 and 2020 write managed references. The second is null. */
static const char first_version[] = LONE(
    "  main:\n    id: 10\n  effects:\n  - id: 0\n  - id: 1\n"
    "  references:\n    version: 1\n"
    "    00000000:\n      type: {class: Fade, ns: Fx, asm: Game}\n      data:\n        speed: 1\n"
    "    00000001:\n      type: {class: , ns: , asm: }\n"
    "    0000000A:\n      type: {class: Chain, ns: , asm: Game}\n      data:\n        speed: 1\n"
    "        next:\n          id: 0\n");
/* clang-format on */

static test_folder project;
static command_result imported, spawned;

static void add(const char *name, const char *guid, const char *text) {
    char path[128], meta[128];
    snprintf(path, sizeof path, "in/%s", name);
    if (text)
        folder_write(&project, path, text);
    snprintf(path, sizeof path, "in/%s.meta", name);
    snprintf(meta, sizeof meta, "fileFormatVersion: 2\r\nguid: %s\r\n", guid);
    folder_write(&project, path, meta);
}

static void set_up(void) {
    project = folder_create();
    imported = spawned = (command_result){0};
    add("Logic.cs", "5c", NULL);
    add("Gun.prefab", "a1", gun);
    add("Ship.prefab", "a2", ship);
}

static void tear_down(void) {
    command_free(&imported);
    command_free(&spawned);
    folder_destroy(&project);
}

/* Their script has fields of its own, which would be null in every other file. */
static void remove_gun_and_ship(void) {
    static const char *const names[] = {"Gun", "Ship"};
    for (size_t i = 0; i < 2; i++) {
        char path[sizeof project.path + 32];
        snprintf(path, sizeof path, "%s/in/%s.prefab", project.path, names[i]);
        ck_assert_int_eq(remove(path), 0);
    }
}

#define RUN(...) RUN_COMMAND_WITH((command_setup){.folder = project.path}, __VA_ARGS__)
#define ASSERT_HAS(text, words) ck_assert_msg(strstr(text, words), "no %s in %.3000s", words, text)
#define ASSERT_LACKS(text, words) ck_assert_msg(!strstr(text, words), "%s in %.3000s", words, text)

static void import_with_status(int status) {
    imported = RUN("import", "in", "-o", "out");
    ck_assert_msg(imported.status == status, "%d: %.3000s", imported.status, imported.errors);
}

/* The prefab as JSON, with no white space and no quotes but those around a leading digit. */
static const char *spawn(const char *name) {
    command_free(&spawned);
    spawned = RUN("spawn", name, "--store", "out", "--json");
    ck_assert_msg(spawned.status == 0, "%.3000s", spawned.errors);
    char *kept = spawned.output;
    for (const char *at = spawned.output; *at; at++)
        if (!strchr(" \n\"", *at) || (*at == '"' && at[1] >= '0' && at[1] <= '9'))
            *kept++ = *at;
    *kept = '\0';
    return spawned.output;
}

static void assert_names(const char *json, const char *expected) {
    char names[256] = "";
    for (const char *at = json; (at = strstr(at, "{name:")); at++) {
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%.*s ", (int)strcspn(at + 6, ","), at + 6);
    }
    ck_assert_str_eq(names, expected);
}

START_TEST(objects_and_components_follow_their_lists) {
    import_with_status(0);
    ASSERT_LACKS(imported.errors, "warning");
    const char *json = spawn("Gun");
    assert_names(json, "Gun Grip Muzzle ");
    ASSERT_HAS(json, "GameObject:{m_Layer:3}");
    ASSERT_HAS(json, "Logic:{aim:{ref:2},");
    ASSERT_HAS(json, "rounds:1},Logic_2");
    ASSERT_HAS(json, "Logic_2:{m_Script:Logic.cs#11500000,rounds:2}");
}
END_TEST

START_TEST(a_nested_prefab_takes_overrides_and_references) {
    import_with_status(0);
    const char *json = spawn("Ship");
    assert_names(json, "Ship \"007 Grip Muzzle ");
    ASSERT_HAS(json, "position:[1,9,3]");
    ASSERT_HAS(json, "part:{object:{ref:1},type:Logic_2}");
    ASSERT_HAS(json, "part:{object:{ref:0},type:GameObject}");
}
END_TEST

START_TEST(a_variant_reaches_derived_ids) {
    /* clang-format off */
    add("Ace.prefab", "a3", START
        INSTANCE(-512, "a2", 0,
                 CHANGE(1, "m_Name", "Ace", 0)
                 CHANGE(69, "m_IsActive", "0", 0)
                 CHANGE(67, "items.Array.size", "3", 0)
                 CHANGE(67, "'items.Array.data[2]'", "1.50", 0)
                 CHANGE(67, "aim", "", 1)
                 CHANGE(67, "'mask.Array.data[0]'", "5", 0)
                 CHANGE(68, "rounds", "8", 0)
                 CHANGE(999, "rounds", "8", 0))
        "    m_RemovedComponents: [{fileID: 68}]\n"
        "    m_RemovedGameObjects: [{fileID: 71}]\n"
        "    m_AddedGameObjects: [{insertIndex: 0, addedObject: {fileID: 2}}]\n"
        STRIPPED("Transform", 20, -512, 66)
        STRIPPED("GameObject", 21, -512, 65)
        OBJECT(1, "Sight", HAS(2))
        TRANSFORM(2, 1, 20, "")
        SCRIPT(22, 21, "  rounds: 4\n"));
    /* clang-format on */
    import_with_status(0);
    ASSERT_HAS(imported.errors, "no target in 'Ship.prefab' (2 such");
    const char *json = spawn("Ace");
    assert_names(json, "Ace \"007 Sight Muzzle ");
    ASSERT_HAS(json, "{name:Muzzle,active:false");
    ASSERT_HAS(json, "Logic:{aim:{ref:2},deep:null,items:[a,b,\"1.50]");
    ASSERT_HAS(json, "mask:\"05000000");
    ASSERT_HAS(json, "Logic_3:{m_Script:Logic.cs#11500000,rounds:4}");
    ASSERT_LACKS(json, "Logic_2:");
}
END_TEST

START_TEST(an_absent_model_becomes_a_placeholder) {
    add("Hull.fbx", "f1", NULL);
    /* clang-format off */
    add("Wreck.prefab", "a3", START
        INSTANCE(9, "f1", 0, CHANGE(77, "m_LocalPosition.x", "6", 0)
                             CHANGE(44, "m_LocalPosition.x", "4", 0)
                             CHANGE(44, "m_RootOrder", "0", 0))
        STRIPPED("Transform", 20, 9, 77)
        OBJECT(1, "Smoke", HAS(2))
        TRANSFORM(2, 1, 20, ""));
    /* clang-format on */
    import_with_status(0);
    const char *json = spawn("Wreck");
    assert_names(json, "Hull Smoke ");
    ASSERT_HAS(json, "MissingPrefab:{asset:Hull.fbx,guid:f1}");
    ASSERT_HAS(json, "position:[4,0,0]");
    ASSERT_HAS(json, "m_Layer:0,m_TagString:Untagged");
    ASSERT_HAS(json, "{propertyPath:m_LocalPosition.x,target:77,value:\"6");
}
END_TEST

START_TEST(the_layer_of_an_absent_prefab_is_not_known) {
    /* clang-format off */
    add("Wreck.prefab", "a3", START
        OBJECT(1, "Smoke", HAS(2))
        TRANSFORM(2, 1, 0, "")
        INSTANCE(9, "f1", 2, CHANGE(44, "m_RootOrder", "0", 0)));
    /* clang-format on */
    import_with_status(0);
    const char *json = spawn("Wreck");
    ASSERT_HAS(json, "m_Layer:3");
    ASSERT_HAS(json, "m_Layer:null");
}
END_TEST

START_TEST(text_is_not_taken_for_a_number) {
    add("Lone.prefab", "a3",
        "\xEF\xBB\xBF" LONE(
            "  blob: 12e45678\r\n  long: 123456789012345678901234\n  version: 1.10\n"
            "  labels: [12, twelve]\n  far: -Infinity\n  big: -9007199254740993\n"
            "  face: \"\\uD83D\\uDE00\"\n  old: -.5\n"));
    import_with_status(0);
    const char *json = spawn("Lone");
    ASSERT_HAS(json, "big:-9007199254740993,blob:\"12e45678,");
    ASSERT_HAS(json, "face:\xF0\x9F\x98\x80,far:-inf,");
    ASSERT_HAS(json, "labels:[\"12,twelve],long:\"123456789012345678901234,");
    ASSERT_HAS(json, "old:-0.5,");
    ASSERT_HAS(json, "version:\"1.10}");
}
END_TEST

START_TEST(assets_are_named) {
    add("Lone.prefab", "a3",
        LONE("  shot: {fileID: 1, guid: a1, type: 3}\n  skin: {fileID: -21, guid: 00e0, type: 2}\n"
             "  gone: {fileID: 99}\n"));
    import_with_status(0);
    ASSERT_HAS(imported.errors, "Lone.prefab:23:9: warning: the reference is null");
    ASSERT_HAS(spawn("Lone"), "shot:Gun,skin:\"00e0#-21");
    ASSERT_HAS(spawned.output, "gone:null");
}
END_TEST

START_TEST(managed_references_take_overrides_by_id_and_by_field) {
    remove_gun_and_ship();
    add("Lone.prefab", "a3",
        LONE("  effects:\n  - rid: 70\n  references:\n    version: 2\n    RefIds:\n    - rid: 70\n"
             "      type: {class: Fade, ns: Fx, asm: Game}\n      data: {speed: 1, delay: 1}\n"));
    /* clang-format off */
    add("Fast.prefab", "a4", START
        INSTANCE(9, "a3", 0, CHANGE(3, "managedReferences[70].speed", "2", 0)
                             CHANGE(3, "effects.Array.data[0].delay", "3", 0)
                             CHANGE(3, "managedReferences[71]", "Game Fx.Glow", 0)
                             CHANGE(3, "managedReferences[71].on.Array.size", "1", 0)
                             CHANGE(3, "managedReferences[71].on.Array.data[0]", "5", 0)
                             CHANGE(3, "managedReferences[71].on.Array.data[1]", "6", 0)
                             CHANGE(3, "managedReferences[71].speed", "4", 0)));
    /* clang-format on */
    import_with_status(0);
    const char *json = spawn("Fast");
    assert_names(json, "Fast ");
    ASSERT_HAS(imported.errors, "(1 such in this instance): it is stale");
    ASSERT_HAS(json, "effects:[70]");
    ASSERT_HAS(json, "\"70:{data:{delay:3,on:null,speed:2},type:GameFx.Fade}");
    ASSERT_HAS(json, "\"71:{data:{delay:null,on:[5],speed:4},type:GameFx.Glow}");
}
END_TEST

START_TEST(the_old_layout_is_read) {
    add("Old.prefab", "a3",
        START "--- !u!1001 &100100000\nPrefab:\n  m_ParentPrefab: {fileID: 0}\n"
              "--- !u!1 &1\nGameObject:\n  m_Component:\n  - 224: {fileID: 2}\n  m_Name: Panel\n"
              "--- !u!224 &2\nRectTransform:\n  m_LocalScale: {x: 2, y: 2, z: 1}\n"
              "  m_Father: {fileID: 0}\n  m_Pivot: {x: .5, y: 1}\n");
    import_with_status(0);
    const char *json = spawn("Old");
    ASSERT_HAS(json, "RectTransform:{m_Pivot:[0.5,1]}");
    ASSERT_HAS(json, "scale:[2,2,1]");
}
END_TEST

START_TEST(a_bad_file_says_why_and_spares_the_rest) {
    folder_write_bytes(&project, "in/Binary.prefab", "\0\0\0\x20\0\0\0\x16", 8);
    add("Self.prefab", "a3", START INSTANCE(9, "a3", 0, ""));
    add("Twice.prefab", "a4", LONE("") OBJECT(1, "Again", ""));
    add("Broken.prefab", "a5", LONE("  a: b: c\n"));
    add("Loop.prefab", "a6", LONE("") OBJECT(5, "Loop", HAS(6)) TRANSFORM(6, 5, 6, ""));
    import_with_status(1);
    ASSERT_HAS(imported.errors, "Asset Serialization to Force Text");
    ASSERT_HAS(imported.errors, "Self.prefab:3:1: error: the prefab contains itself");
    ASSERT_HAS(imported.errors, "Twice.prefab:21:1: error: the document on line 3 has the same");
    ASSERT_HAS(imported.errors, "Broken.prefab:21:");
    ASSERT_HAS(imported.errors, "Loop.prefab:21:1: error: this object is its own ancestor");
    assert_names(spawn("Gun"), "Gun Grip Muzzle ");
}
END_TEST

START_TEST(a_file_cut_anywhere_leaves_a_sound_store) {
    for (size_t length = 0; length < sizeof ship; length += 3) {
        char name[64];
        snprintf(name, sizeof name, "in/cut%zu.prefab", length);
        folder_write_bytes(&project, name, ship, length);
    }
    import_with_status(1);
    ASSERT_LACKS(imported.errors, "Sanitizer");
    spawned = RUN("check", "--store", "out");
    ck_assert_msg(spawned.status == 0, "%.3000s", spawned.errors);
}
END_TEST

START_TEST(first_version_managed_references_are_numbered_in_hexadecimal) {
    remove_gun_and_ship();
    add("Lone.prefab", "a3", first_version);
    /* clang-format off */
    add("Fast.prefab", "a4", START
        INSTANCE(9, "a3", 0, CHANGE(3, "main.speed", "2", 0)
                             CHANGE(3, "managedReferences[10].next.speed", "3", 0)));
    /* clang-format on */
    import_with_status(0);
    ASSERT_LACKS(imported.errors, "warning");
    const char *json = spawn("Fast");
    ASSERT_HAS(json, "effects:[0,1],");
    ASSERT_HAS(json, "main:10,");
    ASSERT_HAS(json, "{\"0:{data:{next:null,speed:3},type:GameFx.Fade},");
    ASSERT_HAS(json, "\"1:{data:{next:null,speed:null},type:},");
    ASSERT_HAS(json, "\"10:{data:{next:0,speed:2},type:GameChain}}");
}
END_TEST

START_TEST(a_first_version_override_makes_a_managed_reference_by_its_class) {
    remove_gun_and_ship();
    add("Lone.prefab", "a3", first_version);
    /* clang-format off */
    add("Fast.prefab", "a4", START
        INSTANCE(9, "a3", 0, CHANGE(3, "main", "Game Glow", 0)
                             CHANGE(3, "main.speed", "5", 0)
                             CHANGE(3, "main.more", "Game Inner", 0)
                             CHANGE(3, "main.more.speed", "6", 0)
                             CHANGE(3, "effects.Array.size", "3", 0)
                             CHANGE(3, "effects.Array.data[0]", "", 0)
                             CHANGE(3, "effects.Array.data[2]", "Game Plain", 0)));
    add("Faster.prefab", "a5", START INSTANCE(16, "a4", 0, CHANGE(10, "main.speed", "7", 0)));
    /* clang-format on */
    import_with_status(0);
    ASSERT_LACKS(imported.errors, "warning");
    const char *json = spawn("Faster");
    ASSERT_HAS(json, "effects:[1084464146,1,1184130276],");
    ASSERT_HAS(json, "main:1948910495,");
    ASSERT_HAS(json, "\"10:{data:{more:null,next:0,speed:1},type:GameChain}");
    ASSERT_HAS(json, "\"1948910495:{data:{more:1984176907,next:null,speed:7},type:GameGlow}");
    ASSERT_HAS(json, "\"1984176907:{data:{more:null,next:null,speed:6},type:GameInner}");
    ASSERT_HAS(json, "\"1084464146:{data:{more:null,next:null,speed:null},type:}");
    ASSERT_HAS(json, "\"1184130276:{data:{more:null,next:null,speed:null},type:GamePlain}");
}
END_TEST

START_TEST(aliases_do_not_expand_without_bound) {
    add("Lone.prefab", "a3",
        LONE("  a: &a [1, 1, 1, 1, 1, 1, 1, 1]\n  b: &b [*a, *a, *a, *a, *a, *a, *a, *a]\n"
             "  c: &c [*b, *b, *b, *b, *b, *b, *b, *b]\n  d: [*c, *c, *c, *c, *c, *c, *c, *c]\n"));
    import_with_status(1);
    ASSERT_HAS(imported.errors, "Lone.prefab:17:1: error: YAML aliases");
}
END_TEST

START_TEST(a_property_path_over_the_limit_is_kept_as_data) {
    char path[2050] = "", text[4096], expected[4096];
    memset(path, 'a', 2048 + (size_t)_i);
    snprintf(text, sizeof text, "%s" INSTANCE(9, "a1", 0, CHANGE(4, "%s", "5", 0)), START, path);
    add("Long.prefab", "a3", text);
    import_with_status(0);
    snprintf(expected, sizeof expected, _i ? "{propertyPath:%s,target:4,value:\"5}" : "{%s:5,",
             path);
    ASSERT_HAS(spawn("Long"), expected);
}
END_TEST

START_TEST(an_asset_has_one_path_whichever_part_of_the_project_is_imported) {
    static const char *const sources[] = {"in", "in/Assets/Art/", "in/Assets/Art/Lone.prefab"};
    folder_write(&project, "in/ProjectSettings/ProjectVersion.txt", "");
    add("Assets/Far.mat", "b1", NULL);
    add("Assets/Art/Near.mat", "b2", NULL);
    add("Assets/Art/Lone.prefab", "a3",
        LONE("  skins: [{fileID: 21, guid: b1}, {fileID: 21, guid: b2}]\n"));
    imported = RUN("import", sources[_i], "-o", "out");
    ck_assert_int_eq(imported.status, 0);
    ASSERT_HAS(spawn(_i ? "Lone" : "Assets/Art/Lone"),
               "skins:[Assets/Far.mat#21,Assets/Art/Near.mat#21]");
}
END_TEST

START_TEST(your_variant_finds_objects_by_their_file_ids) {
    import_with_status(0);
    folder_write(&project, "out/Mine.prefab.yaml",
                 "{prefab: Ship, overrides: {$64: {name: Cannon}, $64/$5: {name: Tip}}}");
    assert_names(spawn("Mine"), "Mine Cannon Grip Tip ");
}
END_TEST

static void assert_strict(void) {
    command_result checked = RUN("check", "--strict", "--store", "out");
    ck_assert_msg(checked.status == 0, "%.3000s", checked.errors);
    command_free(&checked);
}

START_TEST(each_override_that_is_not_applied_is_counted_by_its_cause) {
    add("Lone.prefab", "a3",
        LONE("  items: [a]\n") OBJECT(5, "Arm", HAS(6)) TRANSFORM(6, 5, 2, "")
            OBJECT(7, "Hand", HAS(8)) TRANSFORM(8, 7, 6, ""));
    /* clang-format off */
    add("Less.prefab", "a4", START
        INSTANCE(64, "a3", 0, CHANGE(99, "rounds", "1", 0)
                              CHANGE(7, "m_Name", "Claw", 0)
                              CHANGE(3, "items.Array.data[1]", "b", 0)
                              CHANGE(3, "managedReferences[4].speed", "1", 0)
                              CHANGE(3, "later.Array.data[0]", "1", 0)
                              CHANGE(3, "items.x", "1", 0))
        "    m_RemovedGameObjects: [{fileID: 5}]\n"
        STRIPPED("Transform", 20, 64, 8) OBJECT(30, "Ring", HAS(31)) TRANSFORM(31, 30, 20, ""));
    /* clang-format on */
    import_with_status(0);
    assert_strict();
    ASSERT_HAS(imported.output, " 1 overrides, stale in Unity too: the source no longer has");
    ASSERT_HAS(imported.output, " 1 overrides, stale in Unity too: another override removes");
    ASSERT_HAS(imported.output, " 1 overrides, stale in Unity too: they lie past the end");
    ASSERT_HAS(imported.output, " 1 overrides, stale in Unity too: their managed reference");
    ASSERT_HAS(imported.output, " 1 overrides, kept as data: no file gives the length");
    ASSERT_HAS(imported.output, " 1 overrides, kept as data: they fit no field");
    ASSERT_HAS(imported.output, " 1 additions to objects that are removed");
    assert_names(spawn("Less"), "Less ");
}
END_TEST

static const char logic[] =
    "\xEF\xBB\xBFusing System;\n#if A\nnamespace Game {\n"
    "enum Mood : short { Calm = 1, Angry }\n"
    "[Serializable] public struct Row { public sbyte[] cells; }\n"
    "class Base<T> : MonoBehaviour where T : class { protected List<ulong> masks = new(); }\n"
    "public class Logic : Base<Row>, IThing {\n"
    "  // public byte[] counts;\n  /* string big; */ const string Brace = \"}\\\"\";\n"
    "  [Tooltip(@\"a \"\"]\\\")] public int[] counts = {1, 2}, none;\n"
    "  void Run<U>(int a) where U : struct { byte[] counts; if (a < '}') { } }\n"
    "  int Twice => 2;\n  // x\r public\xC2\xA0"
    "bool[] flags;\n  public Game.Mood[] moods;\n"
    "  public System.Collections.Generic.List<Row> rows;\n  public string code;\n"
    "  [field: SerializeField] public byte[] Keys { get; set; } = null;\n"
    "  [SerializeField, FormerlySerializedAs(\"large\")] int big;\n}}\n#endif\n";

START_TEST(a_script_declares_arrays_text_and_former_names) {
    remove_gun_and_ship();
    add("Logic.cs", "5c", logic);
    add("Lone.prefab", "a3",
        LONE("  counts: 64000000\n  none: \n  flags: 0100\n  moods: feff0200\n  code: 12\n"
             "  masks: ffffffffffffffff\n  rows:\n  - cells: 80\n  large: 64000000\n"
             "  <Keys>k__BackingField: 10\n"));
    /* clang-format off */
    add("More.prefab", "a4", START
        INSTANCE(64, "a3", 0, CHANGE(3, "counts.Array.data[1]", "-7", 0)
                              CHANGE(3, "counts.Array.size", "2", 0)
                              CHANGE(3, "flags.Array.data[1]", "1", 0)
                              CHANGE(3, "big", "2", 0)
                              CHANGE(3, "large", "3", 0)
                              CHANGE(3, "code", "34", 0)));
    /* clang-format on */
    import_with_status(0);
    ASSERT_LACKS(imported.errors, "warning");
    const char *json = spawn("Lone");
    ASSERT_HAS(json, "<Keys>k__BackingField:[16],");
    ASSERT_HAS(json, "big:64000000,code:\"12,counts:[100],flags:[1,0],");
    ASSERT_HAS(json, "masks:[18446744073709551615],moods:[-2,2],none:[],");
    ASSERT_HAS(json, "rows:[{cells:[-128]}]");
    ASSERT_HAS(spawn("More"), "big:2,code:\"34,counts:[100,-7],flags:[1,1],");
}
END_TEST

START_TEST(a_script_cut_anywhere_does_no_harm) {
    for (size_t length = 0; length < sizeof logic; length += 2) {
        char name[64], guid[32];
        snprintf(name, sizeof name, "in/cut%zu.cs", length);
        snprintf(guid, sizeof guid, "c%zu", length);
        folder_write_bytes(&project, name, logic, length);
        add(name + strlen("in/"), guid, NULL);
    }
    import_with_status(0);
    ASSERT_HAS(spawn("Gun"), "rounds:1},Logic_2");
}
END_TEST

START_TEST(an_undeclared_array_keeps_its_digits_and_takes_overrides) {
    add("Lone.prefab", "a3",
        LONE("  one: 32000000\n  seed: 12345678\n  wide: 0a000000000000000b00000000000000\n"
             "  bits: 00010001\n  none: \n  m_VertexStreams: 00010304\n"));
    /* clang-format off */
    add("More.prefab", "a4", START
        INSTANCE(64, "a3", 0, CHANGE(3, "one.Array.size", "2", 0)
                              CHANGE(3, "one.Array.data[1]", "-2", 0)
                              CHANGE(3, "wide.Array.data[1]", "4294967296", 0)
                              CHANGE(3, "bits.Array.data[2]", "1", 0)
                              CHANGE(3, "none.Array.size", "1", 0)
                              CHANGE(3, "none.Array.data[0]", "5", 0)));
    add("Most.prefab", "a5", START INSTANCE(9, "a4", 0, CHANGE(67, "one.Array.data[0]", "1", 0)));
    /* clang-format on */
    import_with_status(0);
    assert_strict();
    ASSERT_HAS(imported.errors, "whether 32000000 is a number or an array");
    ASSERT_HAS(imported.errors, "whether 12345678 is a number or an array");
    ASSERT_HAS(imported.errors, "'bits.Array.data[2]', so an element is taken as 1 bytes");
    ASSERT_LACKS(imported.errors, "'wide");
    ASSERT_HAS(spawn("Lone"), "one:\"32000000,");
    const char *json = spawn("Most");
    ASSERT_HAS(json, "bits:\"00010101,");
    ASSERT_HAS(json, "m_VertexStreams:[0,1,3,4],");
    ASSERT_HAS(json, "none:[5],one:\"01000000feffffff,");
    ASSERT_HAS(json, "seed:12345678,wide:\"0a000000000000000000000001000000}");
}
END_TEST

START_TEST(a_field_that_a_file_lacks_is_null_and_takes_overrides) {
    remove_gun_and_ship();
    add("Old.prefab", "a3", LONE("  label: 12\n  range: {low: 1}\n"));
    add("New.prefab", "a4",
        LONE("  label: twelve\n  range: {low: 1, high: 2}\n  speed: 3\n"
             "  waves:\n  - {count: 1, kinds: [a]}\n"));
    /* clang-format off */
    add("More.prefab", "a5", START
        INSTANCE(64, "a3", 0, CHANGE(3, "waves.Array.data[1].kinds.Array.data[0]", "b", 0)
                              CHANGE(3, "waves.Array.data[1].kinds.Array.size", "1", 0)
                              CHANGE(3, "waves.Array.size", "2", 0)));
    add("Most.prefab", "a6", START
        INSTANCE(9, "a5", 0, CHANGE(67, "waves.Array.data[0].count", "4", 0)
                             CHANGE(67, "waves.Array.data[1].count", "5", 0)));
    /* clang-format on */
    import_with_status(0);
    assert_strict();
    const char *json = spawn("Old");
    ASSERT_HAS(json, "label:12,");
    ASSERT_HAS(json, "range:{high:null,low:1},speed:null,waves:null}");
    ASSERT_HAS(spawn("Most"), "waves:[{count:4},{");
    ASSERT_HAS(spawned.output, "kinds:[b]");
    ASSERT_HAS(spawned.output, "count:5");
}
END_TEST

#define RECTANGLE(id, object, father, low, high, position, size, pivot)                           \
    "--- !u!224 &" #id "\nRectTransform:\n  m_GameObject: {fileID: " #object "}\n"                \
    "  m_LocalPosition: {x: 0, y: 0, z: 7}\n  m_Father: {fileID: " #father "}\n"                  \
    "  m_AnchorMin: " low "\n  m_AnchorMax: " high "\n  m_AnchoredPosition: " position            \
    "\n  m_SizeDelta: " size "\n  m_Pivot: " pivot "\n"
#define XY(x, y) "{x: " #x ", y: " #y "}"

START_TEST(anchors_place_a_rectangle_in_whatever_it_is_nested) {
    /* A bar that fills its parent's width but for 20, with a knob at its top right corner. */
    /* clang-format off */
    add("Bar.prefab", "a3", START
        OBJECT(1, "Bar", HAS(2))
        RECTANGLE(2, 1, 0, XY(0, 0), XY(1, 0), XY(0, 5), XY(-20, 30), XY(0.5, 0))
        OBJECT(3, "Knob", HAS(4))
        RECTANGLE(4, 3, 2, XY(1, 1), XY(1, 1), XY(-1, -2), XY(8, 8), XY(1, 1)));
    add("Menu.prefab", "a4", START
        OBJECT(1, "Menu", HAS(2))
        RECTANGLE(2, 1, 0, XY(0, 0), XY(0, 0), XY(3, 4), XY(200, 100), XY(0, 1))
        INSTANCE(64, "a3", 2, CHANGE(2, "m_LocalPosition.x", "0", 0)
                              CHANGE(2, "m_AnchoredPosition.y", "6", 0)));
    add("Wide.prefab", "a5", START INSTANCE(9, "a4", 0, CHANGE(2, "m_SizeDelta.x", "400", 0)));
    /* clang-format on */
    import_with_status(0);
    assert_strict();
    ASSERT_HAS(spawn("Bar"), "position:[-11,28,7]");
    ASSERT_HAS(spawn("Menu"), "position:[3,4,7]");
    ASSERT_HAS(spawned.output, "position:[100,-94,7]");
    ASSERT_HAS(spawned.output, "position:[89,28,7]");
    ASSERT_HAS(spawn("Wide"), "position:[200,-94,7]");
    ASSERT_HAS(spawned.output, "position:[189,28,7]");
}
END_TEST

START_TEST(a_models_root_is_known_from_its_meta_file_or_not_at_all) {
    static const char *const metas[] = {
        "guid: f1\nModelImporter:\n  fileIDToRecycleName:\n    100000: Lid\n"
        "    100004: //RootNode\n    400000: Lid\n    400004: //RootNode\n",
        "guid: f1\r\nModelImporter:\r\n  internalIDToNameTable:\r\n  - first:\r\n"
        "      1: 100004\r\n    second: //RootNode\r\n  - first:\r\n      4: 400004\r\n"
        "    second: //RootNode\r\n  - first:\r\n      4: 400000\r\n    second: Lid\r\n",
        "guid: f1\n"};
    folder_write(&project, "in/Box.fbx.meta", metas[_i]);
    /* clang-format off */
    add("Open.prefab", "a3", START
        INSTANCE(9, "f1", 0, CHANGE(100000, "m_Name", "Top", 0)
                             CHANGE(100004, "m_Name", "Crate", 0)
                             CHANGE(400000, "m_LocalPosition.x", "6", 0)
                             CHANGE(400004, "m_LocalPosition.x", "4", 0)));
    /* clang-format on */
    import_with_status(0);
    assert_names(spawn("Open"), _i < 2 ? "Crate " : "Box ");
    ASSERT_HAS(spawned.output, _i < 2 ? "position:[4,0,0]" : "position:[0,0,0]");
    ck_assert_int_eq(strstr(imported.output, "roots cannot be known") != NULL, _i == 2);
}
END_TEST

START_TEST(a_scene_has_one_root_over_its_own_in_their_order) {
    /* clang-format off */
#define SCENE START                                                                               \
    "--- !u!104 &2\nRenderSettings:\n  m_Fog: 1\n"                                                \
    OBJECT(10, "Sun", HAS(11) HAS(12)) TRANSFORM(11, 10, 0, "") "  m_RootOrder: 2\n"              \
    SCRIPT(12, 10, "  aim: {fileID: 900}\n")                                                      \
    OBJECT(20, "Moon", HAS(21)) TRANSFORM(21, 20, 0, "") "  m_RootOrder: 0\n"                     \
    INSTANCE(30, "a1", 0, CHANGE(2, "m_RootOrder", "1", 0)) STRIPPED("GameObject", 900, 30, 5)
    add("Old.unity", "b1", SCENE);
    add("Gun.unity", "b2", SCENE "--- !u!1660057539 &9223372036854775807\nSceneRoots:\n"
                                 "  m_Roots: [" TO(30) TO(11) TO(21) "]\n");
    /* clang-format on */
    add("Empty.unity", "b3", START "--- !u!104 &2\nRenderSettings:\n  m_Fog: 0\n");
    import_with_status(0);
    assert_strict();
    assert_names(spawn("Old"), "Old Moon Gun Grip Muzzle Sun ");
    ASSERT_HAS(spawned.output, "RenderSettings:{m_Fog:1}");
    ASSERT_HAS(spawned.output, "aim:{ref:4},deep:null,items:null");
    assert_names(spawn("Gun_2"), "Gun_2 Gun Grip Muzzle Sun Moon ");
    assert_names(spawn("Empty"), "Empty ");
}
END_TEST

START_TEST(a_scriptable_object_is_a_prefab_that_fields_name) {
    add("Sword.asset", "b1",
        START SCRIPT(-5, 0, "  m_Name: Edge\n")
            SCRIPT(11400000, 0, "  m_Name: Sword\n  part: {fileID: -5}\n  rounds: 9\n"));
    add("Mesh.asset", "b2", START "--- !u!43 &4300000\nMesh:\n  m_Name: Rock\n");
    add("Land.asset", "b3", NULL);
    folder_write_bytes(&project, "in/Land.asset", "\0\0\0\x20\0\0\0\x16", 8);
    add("Lone.prefab", "a3",
        LONE("  weapon: {fileID: 11400000, guid: b1, type: 2}\n"
             "  others: [{fileID: -5, guid: b1}, {fileID: 11400000, guid: b3}]\n"));
    import_with_status(0);
    assert_strict();
    ASSERT_LACKS(imported.errors, "warning");
    ASSERT_HAS(imported.output, " 1 .asset files: they are settings");
    ASSERT_HAS(imported.output, " 1 scenes and .asset files: they are binary");
    ASSERT_HAS(spawn("Lone"), "others:[Sword.asset#-5,Land.asset#11400000],");
    ASSERT_HAS(spawned.output, "weapon:Sword}");
    assert_names(spawn("Sword"), "Sword Edge ");
    ASSERT_HAS(spawned.output, "rounds:9");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, objects_and_components_follow_their_lists);
    tcase_add_test(tests, a_nested_prefab_takes_overrides_and_references);
    tcase_add_test(tests, a_variant_reaches_derived_ids);
    tcase_add_test(tests, an_absent_model_becomes_a_placeholder);
    tcase_add_test(tests, the_layer_of_an_absent_prefab_is_not_known);
    tcase_add_test(tests, text_is_not_taken_for_a_number);
    tcase_add_test(tests, assets_are_named);
    tcase_add_test(tests, managed_references_take_overrides_by_id_and_by_field);
    tcase_add_test(tests, the_old_layout_is_read);
    tcase_add_test(tests, a_bad_file_says_why_and_spares_the_rest);
    tcase_add_test(tests, a_file_cut_anywhere_leaves_a_sound_store);
    tcase_add_test(tests, first_version_managed_references_are_numbered_in_hexadecimal);
    tcase_add_test(tests, a_first_version_override_makes_a_managed_reference_by_its_class);
    tcase_add_test(tests, aliases_do_not_expand_without_bound);
    tcase_add_loop_test(tests, a_property_path_over_the_limit_is_kept_as_data, 0, 2);
    tcase_add_loop_test(tests, an_asset_has_one_path_whichever_part_of_the_project_is_imported, 0,
                        3);
    tcase_add_test(tests, your_variant_finds_objects_by_their_file_ids);
    tcase_add_test(tests, each_override_that_is_not_applied_is_counted_by_its_cause);
    tcase_add_test(tests, a_script_declares_arrays_text_and_former_names);
    tcase_add_test(tests, a_script_cut_anywhere_does_no_harm);
    tcase_add_test(tests, an_undeclared_array_keeps_its_digits_and_takes_overrides);
    tcase_add_test(tests, a_field_that_a_file_lacks_is_null_and_takes_overrides);
    tcase_add_test(tests, anchors_place_a_rectangle_in_whatever_it_is_nested);
    tcase_add_loop_test(tests, a_models_root_is_known_from_its_meta_file_or_not_at_all, 0, 3);
    tcase_add_test(tests, a_scene_has_one_root_over_its_own_in_their_order);
    tcase_add_test(tests, a_scriptable_object_is_a_prefab_that_fields_name);
}
