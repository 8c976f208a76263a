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
    ASSERT_HAS(json, "part:{ref:1,type:Logic_2}");
    ASSERT_HAS(json, "part:{ref:0,type:GameObject}");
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
    ASSERT_HAS(json, "Logic:{aim:{ref:2},deep:[],items:[a,b,\"1.50]");
    ASSERT_HAS(json, "mask:\"01000000");
    ASSERT_HAS(json, "propertyPath:mask.Array.data[0],target:67,value:\"5");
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
    ASSERT_HAS(json, "{propertyPath:m_LocalPosition.x,target:77,value:\"6");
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
    ASSERT_HAS(json, "\"70:{data:{delay:3,on:[],speed:2},type:GameFx.Fade}");
    ASSERT_HAS(json, "\"71:{data:{delay:0,on:[5],speed:4},type:GameFx.Glow}");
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
    ASSERT_HAS(json, "{\"0:{data:{next:0,speed:3},type:GameFx.Fade},");
    ASSERT_HAS(json, "\"1:{data:{next:0,speed:0},type:},");
    ASSERT_HAS(json, "\"10:{data:{next:0,speed:2},type:GameChain}}");
}
END_TEST

START_TEST(a_first_version_override_makes_a_managed_reference_by_its_class) {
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
    ASSERT_HAS(json, "\"10:{data:{more:0,next:0,speed:1},type:GameChain}");
    ASSERT_HAS(json, "\"1948910495:{data:{more:1984176907,next:0,speed:7},type:GameGlow}");
    ASSERT_HAS(json, "\"1984176907:{data:{more:0,next:0,speed:6},type:GameInner}");
    ASSERT_HAS(json, "\"1084464146:{data:{more:0,next:0,speed:0},type:}");
    ASSERT_HAS(json, "\"1184130276:{data:{more:0,next:0,speed:0},type:GamePlain}");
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

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, objects_and_components_follow_their_lists);
    tcase_add_test(tests, a_nested_prefab_takes_overrides_and_references);
    tcase_add_test(tests, a_variant_reaches_derived_ids);
    tcase_add_test(tests, an_absent_model_becomes_a_placeholder);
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
}
