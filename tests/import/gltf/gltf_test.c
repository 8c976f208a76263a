/* The glTF importer, through the command. JSON is written here with ' for ". */
#include "support/command.h"
#include "text/fixture.h"

#include <math.h>

#define RUN(...) RUN_COMMAND_WITH((command_setup){.folder = folder.path}, __VA_ARGS__)
#define GLTF(members) "{'asset':{'version':'2.0'}," members "}"

static test_folder folder;
static command_result imported, spawned;

static void create_folder(void) {
    folder = folder_create();
    imported = spawned = (command_result){0};
}

static void destroy_folder(void) {
    command_free(&imported);
    command_free(&spawned);
    folder_destroy(&folder);
}

static void replace(char *text, char from, char to) {
    for (char *at = strchr(text, from); at; at = strchr(at + 1, from))
        *at = to;
}

static text_buffer quoted(const char *json) {
    text_buffer text = {0};
    buffer_add(&text, json);
    replace(text.text, '\'', '"');
    return text;
}

/* With its chunk padded, and a binary chunk after it. */
static text_buffer binary_of(const char *json, char padding) {
    text_buffer text = quoted(json);
    do
        buffer_write(&text, &padding, 1);
    while (text.length % 4 != 0);
    text_buffer file = {0};
    buffer_write(&file, "glTF\2\0\0\0\0\0\0\0\0\0\0\0JSON", 20);
    buffer_write(&file, text.text, text.length);
    buffer_write(&file, "\4\0\0\0BIN\0data", 12);
    for (size_t i = 0; i < 4; i++) {
        file.text[8 + i] = (char)(file.length >> (8 * i));
        file.text[12 + i] = (char)(text.length >> (8 * i));
    }
    free(text.text);
    return file;
}

/* Frees the content. */
static void write_file(const char *name, text_buffer content) {
    folder_write_bytes(&folder, name, content.text, content.length);
    free(content.text);
}

static void import_source(const char *source, int status) {
    command_free(&imported);
    imported = RUN("import", source, "-o", "out");
    ck_assert_msg(imported.status == status, "%d: %.1500s", imported.status, imported.errors);
    if (status != 0)
        return;
    command_result checked = RUN("check", "--store", "out");
    ck_assert_msg(checked.status == 0, "%.1500s", checked.errors);
    command_free(&checked);
}

static const char *spawn(const char *name) {
    command_free(&spawned);
    spawned = RUN("spawn", name, "--store", "out", "--json");
    ck_assert_msg(spawned.status == 0, "%.1500s", spawned.errors);
    replace(spawned.output, '"', '\'');
    return spawned.output;
}

static const char *convert(const char *json) {
    write_file("model.gltf", quoted(json));
    import_source("model.gltf", 0);
    return spawn("model");
}

static void assert_reported(const char *words) {
    ck_assert_msg(strstr(imported.output, words) || strstr(imported.errors, words),
                  "'%s' is not in: %.900s%.900s", words, imported.output, imported.errors);
}

/* The hierarchy alone, as "a[b[],c[]]". */
static void assert_tree(const char *json, const char *expected) {
    text_buffer tree = {0};
    for (const char *at = json; *at; at++) {
        const char *end = strncmp(at, "{'name':'", 9) == 0 ? strchr(at + 9, '\'') : NULL;
        if (end && strncmp(end, "','active'", 10) == 0) {
            buffer_add(&tree, at[-1] == ',' ? "," : "");
            buffer_write(&tree, at + 9, (size_t)(end - at - 9));
        } else if (strncmp(at, "'children':[", 12) == 0) {
            buffer_add(&tree, "[");
            for (at += 12; strncmp(at, "]}", 2) == 0; at += 2)
                buffer_add(&tree, "]");
            at--;
        }
    }
    ck_assert_str_eq(tree.text, expected);
    free(tree.text);
}

START_TEST(a_scenes_nodes_keep_their_order_and_transforms) {
    const char *json = convert(
        GLTF("'scenes':[{'nodes':[3,2]}],'nodes':[{'name':'Tip'},{},{'name':'Tip'},{'name':'Arm',"
             "'children':[1,0],'translation':[1,2.5,3],'rotation':[0,1,0,0],'scale':[2,2,-2]}]"));
    assert_tree(json, "model[Arm[[],Tip[]],Tip[]]");
    ASSERT_CONTAINS(json, "{'position':[1,2.5,3],'rotation':[0,1,0,0],'scale':[2,2,-2]}");
}
END_TEST

START_TEST(other_scenes_and_loose_nodes_are_further_prefabs) {
    const char *json = convert(
        GLTF("'scene':1,'scenes':[{'name':'Night','nodes':[0,1]},{'name':'Day','nodes':[1]},{},"
             "{'name':'../../up: a/b'},{'name':'Night'}],'nodes':[{'name':'Moon'},{'name':'Hill'},"
             "{'name':'Spare','children':[3]},{'name':'Part'}]"));
    assert_tree(json, "model[Hill[]]");
    ASSERT_CONTAINS(json, "'Scene':{'name':'Day'}");
    assert_tree(spawn("model/Night"), "Night[Moon[],Hill[]]");
    assert_tree(spawn("model/scene-2"), "scene-2[]");
    assert_tree(spawn("model/loose-nodes"), "loose-nodes[Spare[Part[]]]");
}
END_TEST

START_TEST(a_file_without_scenes_is_a_prefab) {
    assert_tree(convert(GLTF("'nodes':[{'name':'b'},{'name':'a','children':[0]}]")),
                "model[a[b[]]]");
    assert_tree(convert(GLTF("'materials':[]")), "model[]");
}
END_TEST

START_TEST(assets_are_named_and_keep_their_parameters) {
    const char *json = convert(GLTF(
        "'nodes':[{'mesh':0,'weights':[0.5],'camera':0,'extensions':{'KHR_lights_punctual':"
        "{'light':0}}},{'camera':1}],'materials':[{'name':'Tin'}],'meshes':[{'name':'Can',"
        "'weights':[1],'extras':{'lod':2},'primitives':[{'material':0},{}]}],'cameras':[{'name':"
        "'Eye','type':'perspective','perspective':{'yfov':1,'znear':0.25}},{'type':'orthographic',"
        "'orthographic':{'xmag':3,'ymag':4,'znear':0,'zfar':9}}],'extensions':{"
        "'KHR_lights_punctual':{'lights':[{'name':'Lamp','type':'spot','color':[1,0.5,0],"
        "'spot':{'outerConeAngle':0.75}}]}}"));
    static const char *const parts[] = {"'name':'Can'",
                                        "'file':'model.gltf'",
                                        "'lod':2",
                                        "'weights':[0.5]",
                                        "'name':'Eye'",
                                        "'materials':['Tin','']",
                                        "'yfov':1",
                                        "'znear':0.25",
                                        "'zfar':'inf'",
                                        "'index':1",
                                        "'ymag':4",
                                        "'zfar':9",
                                        "'name':'Lamp'",
                                        "'color':[1,0.5,0]",
                                        "'intensity':1",
                                        "'range':'inf'",
                                        "'outerConeAngle':0.75"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        ASSERT_CONTAINS(json, parts[i]);
}
END_TEST

START_TEST(joints_are_references_and_null_outside_the_scene) {
    const char *json = convert(
        GLTF("'scenes':[{'nodes':[0,1]}],'nodes':[{'skin':0},{'name':'a/b','children':[2,3]},"
             "{'name':'_root'},{'name':'a/b'},{}],'skins':[{'joints':[3,2,4,1],'skeleton':1}]"));
    ASSERT_CONTAINS(json, "'joints':[{'ref':4},{'ref':3},null,{'ref':2}]");
    ASSERT_CONTAINS(json, "'skeleton':{'ref':2}");
    assert_reported("skins[0]: references to nodes outside the scene are null: 1");
}
END_TEST

START_TEST(extras_become_components) {
    const char *json = convert(
        GLTF("'scenes':[{'nodes':[0,1],'extras':{'Weather':{'rain':true}}}],'nodes':[{'extras':{"
             "'Health':{'points':30},'Tag':{},'team':'red','Transform':{'position':'high'}}},"
             "{'extras':'plain'}]"));
    ASSERT_CONTAINS(json, "'Weather':{'rain':true}");
    ASSERT_CONTAINS(json, "'Health':{'points':30}");
    ASSERT_CONTAINS(json, "'Tag':{}");
    ASSERT_CONTAINS(json, "'team':'red'");
    ASSERT_CONTAINS(json, "'Transform':{'position':'high'}");
    ASSERT_CONTAINS(json, "'value':'plain'");
}
END_TEST

START_TEST(large_integers_are_kept) {
    const char *json = convert(
        GLTF("'nodes':[{'scale':[1,10000000000000000000,1],'extras':{'a':18446744073709551615,"
             "'b':-9223372036854775808,'c':1000000000000000000000000,'d':-9223372036854775809,"
             "'e':'\\' 18446744073709551615'}}]"));
    ASSERT_CONTAINS(json, "'a':18446744073709551615");
    ASSERT_CONTAINS(json, "'b':-9223372036854775808");
    ASSERT_CONTAINS(json, "'c':1e+24");
    ASSERT_CONTAINS(json, "'d':-92233720");
    ASSERT_CONTAINS(json, "'e':'\\' 18446744073709551615'");
    ASSERT_CONTAINS(json, "'scale':[1,10000000000000000000,1]");
}
END_TEST

START_TEST(a_variant_survives_renumbered_nodes) {
    convert(GLTF("'nodes':[{'name':'Car','children':[1,2]},{'name':'Wheel.001'},{'name':'Bolt'},"
                 "{'name':'Van','children':[4]},{'name':'Bolt'}]"));
    folder_write(&folder, "out/mine.prefab.yaml",
                 "{prefab: model, overrides: {$Van: {name: V}, $Wheel_001-6caa8287: {name: W},"
                 " $Bolt-cc2e21a3: {name: B}}}");
    assert_tree(spawn("mine"), "mine[Car[W[],Bolt[]],V[B[]]]");
    convert(GLTF("'nodes':[{'name':'Bolt'},{'name':'Van','children':[0,2]},{'name':'Wheel.001'},"
                 "{'name':'Bolt'},{'name':'Wheel_001'},{'name':'Car','children':[4,3]}]"));
    assert_tree(spawn("mine"), "mine[V[B[],W[]],Car[Wheel_001[],Bolt[]]]");
}
END_TEST

static const char *const decomposed[][2] = {
    {"2,0,0,0,0,3,0,0,0,0,4,0,5,6,7,1", "[5,6,7],'rotation':[0,0,0,1],'scale':[2,3,4]"},
    {"1,0,0,0,0,-1,0,0,0,0,1,0,0,0,0,1", "'rotation':[0,0,0,1],'scale':[1,-1,1]"},
    {"0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1", "'rotation':[0,0,0,1],'scale':[0,0,0]"},
    {"0,1,0,0,0,0,1,0,0,0,0,0,0,0,0,1", "'rotation':[0.5,0.5,0.5,0.5],'scale':[1,1,0]"},
    {"-1,0,0,0,0,1,0,0,0,0,-1,0,0,0,0,1", "'rotation':[0,1,0,0],'scale':[1,1,1]"},
    {"1,0,0,0,3,4,0,0,0,0,1,0,0,0,0,1", "'rotation':[0,0,0,1],'scale':[1,5,1]"},
};

START_TEST(matrices_are_decomposed_and_shear_is_reported) {
    char json[200];
    snprintf(json, sizeof json, GLTF("'nodes':[{'matrix':[%s]}]"), decomposed[_i][0]);
    ASSERT_CONTAINS(convert(json), decomposed[_i][1]);
    ck_assert_int_eq(strstr(imported.errors, "nodes[0].matrix: a Transform cannot") != NULL,
                     _i == 5);
}
END_TEST

static void compose(const double *q, const double *scale, double *axes) {
    double norm = (q[0] * q[0]) + (q[1] * q[1]) + (q[2] * q[2]) + (q[3] * q[3]);
    for (size_t i = 0; i < 3; i++) {
        size_t j = (i + 1) % 3;
        size_t k = (i + 2) % 3;
        axes[(3 * i) + i] = scale[i] * (1 - (2 * ((q[j] * q[j]) + (q[k] * q[k])) / norm));
        axes[(3 * i) + j] = scale[i] * 2 * ((q[i] * q[j]) + (q[k] * q[3])) / norm;
        axes[(3 * i) + k] = scale[i] * 2 * ((q[i] * q[k]) - (q[j] * q[3])) / norm;
    }
}

static const char *read_numbers(const char *json, const char *key, double *numbers, size_t count) {
    char *at = strstr(json, key);
    ck_assert_ptr_nonnull(at);
    at = strchr(at, '[');
    for (size_t i = 0; i < count; i++)
        numbers[i] = strtod(at + 1, &at);
    return at;
}

START_TEST(any_rotation_with_mirrors_and_zero_scales_composes_back) {
    enum {
        COUNT = 300
    };
    static double wanted[COUNT][9];
    uint64_t seed = 7;
    text_buffer text = {0};
    buffer_add(&text, "{'asset':{'version':'2.0'},'nodes':[");
    double q[4];
    double scale[3];
    for (size_t n = 0; n < COUNT; n++) {
        for (size_t i = 0; i < 4; i++)
            q[i] = i == n % 4 ? 1 : (double)random_below(&seed, 7) - 3;
        for (size_t i = 0; i < 3; i++)
            scale[i] = (double)random_below(&seed, 5) - 2;
        double *m = wanted[n];
        compose(q, scale, m);
        char node[300];
        snprintf(node, sizeof node, "{'matrix':[%g,%g,%g,0,%g,%g,%g,0,%g,%g,%g,0,0,0,0,1]}%s",
                 m[0], m[1], m[2], m[3], m[4], m[5], m[6], m[7], m[8], n + 1 < COUNT ? "," : "]}");
        buffer_add(&text, node);
    }
    const char *json = strstr(convert(text.text), "'children'");
    free(text.text);
    ck_assert_ptr_null(strstr(imported.errors, "shear"));
    for (size_t n = 0; n < COUNT; n++) {
        json = read_numbers(read_numbers(json, "'rotation'", q, 4), "'scale'", scale, 3);
        double found[9];
        compose(q, scale, found);
        for (size_t i = 0; i < 9; i++)
            ck_assert_double_eq_tol(found[i], wanted[n][i], 1e-4);
    }
}
END_TEST

START_TEST(what_is_left_out_is_counted) {
    convert(GLTF("'animations':[{}],'materials':[{}],'meshes':[{}],'extensionsUsed':['EXT_a'],"
                 "'nodes':[{'extensions':{'EXT_b':{}},'extras':{'deep':[[[[[[[[[[[[[[[[[[[[[[[[["
                 "1]]]]]]]]]]]]]]]]]]]]]]]]]}}]"));
    static const char *const parts[] = {"glTF animations", "glTF materials", "no node uses",
                                        "EXT_a",           "EXT_b",          "nested too deeply"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        assert_reported(parts[i]);
}
END_TEST

static const char *const refused[][2] = {
    {GLTF("'nodes':[{'children':[1]},{'children':[0]}]"),
     "nodes[0]: the node is its own ancestor"},
    {GLTF("'nodes':[{},{'children':[1]}]"), "nodes[1]: the node is its own ancestor"},
    {GLTF("'nodes':[{'children':[2]},{'children':[2]},{}]"),
     "nodes[1].children[0]: node 2 is already a child of node 0"},
    {GLTF("'scenes':[{'nodes':[0,0]}],'nodes':[{}]"), "scenes[0].nodes[1]: node 0 is already"},
    {GLTF("'nodes':[{'children':[-1]}]"), "nodes[0].children[0]: -1 is not an index of 'nodes'"},
    {GLTF("'nodes':[{'children':[null]}]"), "nodes[0].children[0]: expected a number"},
    {GLTF("'nodes':[{'mesh':1}],'meshes':[{}]"),
     "mesh: 1 is not an index of 'meshes', which has 1"},
    {GLTF("'nodes':[{'skin':0}],'skins':[{'joints':[0.5]}]"), "skins[0].joints[0]: 0.5 is not"},
    {GLTF("'nodes':[{'extensions':{'KHR_lights_punctual':{'light':0}}}]"),
     "nodes[0].extensions.KHR_lights_punctual.light: 0 is not an index of 'lights'"},
    {GLTF("'nodes':[{'camera':0}],'cameras':[{}]"), "cameras[0]: 'type' must be"},
    {GLTF("'scene':1,'scenes':[{}]"), "scene: 1 is not an index of 'scenes'"},
    {GLTF("'nodes':[{'scale':[1,1]}]"), "nodes[0].scale: expected an array of 3 numbers"},
    {GLTF("'nodes':[{'scale':[1,1,1e300]}]"), "nodes[0].scale[2]: the number is too large"},
    {GLTF("'nodes':[{'name':3}]"), "nodes[0].name: expected a string"},
    {GLTF("'nodes':[7]"), "nodes[0]: expected an object"},
    {"{'asset':{'version':'1.0'}}", "this is glTF version 1.0"},
    {"{'nodes':{'a':{}}}", "this is glTF version 1.0"},
    {"{'asset':{'version':'2.1','minVersion':'2.1'}}", "needs glTF version 2.1"},
    {"[]", "is this a glTF file?"},
    {"{\n'a' 1}", "bad.gltf:2:5: error: invalid JSON"},
    {"glTF\1\1\1\1............", "this is binary glTF version"},
};

START_TEST(a_bad_file_is_refused_with_its_place_and_stops_no_other) {
    write_file("in/bad.gltf", quoted(refused[_i][0]));
    write_file("in/good.gltf", quoted(GLTF("'nodes':[]")));
    import_source("in", 1);
    ASSERT_CONTAINS(imported.errors, refused[_i][1]);
    spawned = RUN("list", "--store", "out");
    ck_assert_str_eq(spawned.output, "good\n");
}
END_TEST

#define SMALL GLTF("\r\n'nodes':[{'name':'\\ud83d\\ude80 é','extras':[18446744073709551615]}]")

START_TEST(containers_and_encodings_give_the_same) {
    write_file("in/корабль.gltf", quoted("\xEF\xBB\xBF" SMALL));
    write_file("in/spaces.glb", binary_of(SMALL, ' '));
    write_file("in/zeros.GLB", binary_of(SMALL, '\0'));
    import_source("in", 0);
    assert_tree(spawn("корабль"), "корабль[🚀 é[]]");
    assert_tree(spawn("spaces"), "spaces[🚀 é[]]");
    assert_tree(spawn("zeros"), "zeros[🚀 é[]]");
}
END_TEST

START_TEST(a_file_cut_at_any_byte_is_an_error) {
    text_buffer content = _i ? binary_of(SMALL, ' ') : quoted(SMALL);
    char name[40];
    for (size_t length = 0; length < content.length; length++) {
        snprintf(name, sizeof name, "in/cut%zu.%s", length, _i ? "glb" : "gltf");
        folder_write_bytes(&folder, name, content.text, length);
    }
    import_source("in", 1);
    for (size_t length = 0; length < content.length; length++) {
        snprintf(name, sizeof name, "cut%zu.%s:", length, _i ? "glb" : "gltf");
        ASSERT_CONTAINS(imported.errors, name);
    }
    free(content.text);
}
END_TEST

START_TEST(a_shared_asset_does_not_expand_without_bound) {
    text_buffer json = quoted("{'asset':{'version':'2.0'},'meshes':[{'name':'");
    for (int i = 0; i < 10000; i++)
        buffer_add(&json, "0123456789");
    buffer_add(&json, "\"}],\"nodes\":[");
    for (int i = 0; i < 2500; i++)
        buffer_add(&json, "{\"mesh\":0},");
    buffer_add(&json, "{}]}");
    write_file("model.gltf", json);
    import_source("model.gltf", 1);
    ASSERT_CONTAINS(imported.errors, "nodes: they repeat too much");
}
END_TEST

START_TEST(files_that_are_imported_one_by_one_share_their_types) {
    write_file("plain.gltf",
               quoted(GLTF("'nodes':[{'mesh':0,'skin':0,'camera':0,'extensions':{'KHR_lights_"
                           "punctual':{'light':0}}}],"
                           "'meshes':[{}],'skins':[{}],'cameras':[{'type':'perspective'}],"
                           "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'point'}]}}")));
    import_source("plain.gltf", 0);
    const char *json =
        convert(GLTF("'nodes':[{'mesh':0,'skin':0,'camera':0,'extensions':{'KHR_lights_punctual':{"
                     "'light':0}}}],"
                     "'meshes':[{'weights':[0.123456789012],'extras':{'lod':2}}],'skins':[{'"
                     "joints':[0],'extras':1}],"
                     "'cameras':[{'type':'orthographic','orthographic':{'xmag':3}}],"
                     "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot'}]}}"));
    ck_assert_str_eq(imported.errors, "");
    ASSERT_CONTAINS(imported.output, "0 types");
    ASSERT_CONTAINS(json, "'Mesh':{'extras':{'lod':2},'file':'model.gltf','index':0,"
                          "'materials':[],'name':'','weights':[0.123456789012]}");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, create_folder, destroy_folder);
    tcase_add_test(tests, a_scenes_nodes_keep_their_order_and_transforms);
    tcase_add_test(tests, other_scenes_and_loose_nodes_are_further_prefabs);
    tcase_add_test(tests, a_file_without_scenes_is_a_prefab);
    tcase_add_test(tests, assets_are_named_and_keep_their_parameters);
    tcase_add_test(tests, joints_are_references_and_null_outside_the_scene);
    tcase_add_test(tests, extras_become_components);
    tcase_add_test(tests, large_integers_are_kept);
    tcase_add_test(tests, a_variant_survives_renumbered_nodes);
    tcase_add_loop_test(tests, matrices_are_decomposed_and_shear_is_reported, 0,
                        sizeof decomposed / sizeof *decomposed);
    tcase_add_test(tests, any_rotation_with_mirrors_and_zero_scales_composes_back);
    tcase_add_test(tests, what_is_left_out_is_counted);
    tcase_add_loop_test(tests, a_bad_file_is_refused_with_its_place_and_stops_no_other, 0,
                        sizeof refused / sizeof *refused);
    tcase_add_test(tests, containers_and_encodings_give_the_same);
    tcase_add_loop_test(tests, a_file_cut_at_any_byte_is_an_error, 0, 2);
    tcase_add_test(tests, a_shared_asset_does_not_expand_without_bound);
    tcase_add_test(tests, files_that_are_imported_one_by_one_share_their_types);
}
