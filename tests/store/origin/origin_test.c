/* A value's origin names the file and the line that gave it. */
#include "support/scene.h"

#include <prefab/origin.h>

#include <stdio.h>

static test_folder folder;

#define TURRET                                                                                    \
    "parameters:\n"                                                                               \
    "  load: {type: i32, default: 4, bind: 'Barrel:Cargo.weight'}\n"                              \
    "components:\n"                                                                               \
    "  Transform:\n"                                                                              \
    "    position: [1, 2, 3]\n"                                                                   \
    "children:\n"                                                                                 \
    "  - name: Barrel\n"                                                                          \
    "    components: {Cargo: }\n"

static void open_store(void) {
    folder = folder_create();
    folder_write(&folder, "turret.prefab.yaml", TURRET);
    folder_write(
        &folder, "tank.prefab.yaml",
        "components:\n  Cargo: {weight: 9}\n  Motion: {drag: 1}\nchildren:\n"
        "  - name: Left\n    prefab: turret\n    components:\n      Transform: {position.y: 7}\n"
        "  - name: Right\n    prefab: turret\n    arguments: {load: 5}\n");
    folder_write(&folder, "heavy.prefab.yaml",
                 "prefab: tank\ncomponents:\n  Motion: {drag: 2}\noverrides:\n"
                 "  Left:\n    active: false\n  Right:\n    remove_components: Transform\n    "
                 "components: {Transform: }\n");
    folder_write(
        &folder, "twin.prefab.yaml",
        "prefab: turret\nparameters:\n  load: {bind: Cargo.weight}\ncomponents: {Cargo: }\n");
    ASSERT_OK(pf_store_load(scene.store, folder.path));
}

static void close_store(void) {
    folder_destroy(&folder);
}

static void expect(const char *prefab, const char *object, const char *path,
                   const char *expected) {
    pf_blueprint *blueprint = pf_blueprint_open(scene_prefab(prefab));
    pf_origin origin;
    ASSERT_OK(pf_blueprint_origin(blueprint, pf_blueprint_find(blueprint, object), path, &origin));
    char text[100];
    snprintf(text, sizeof text, "%s %s:%d%s", pf_origin_kind_name(origin.kind),
             pf_prefab_name(origin.prefab), origin.line, origin.parameter);
    ck_assert_str_eq(text, expected);
    ck_assert(strstr(origin.file, pf_prefab_name(origin.prefab)));
    pf_blueprint_close(blueprint);
}

static const char *const origins[][4] = {
    {"tank", ".", "Cargo.weight", "own tank:2"},
    {"heavy", ".", "Cargo.weight", "base tank:2"},
    {"heavy", ".", "Motion.drag", "variant heavy:3"},
    {"heavy", ".", "Motion", "base tank:3"},
    {"heavy", "Left", "Transform.position.x", "nested turret:5"},
    {"heavy", "Left", "Transform.position.y", "override tank:8"},
    {"heavy", "Left", "Transform.position", "override tank:8"},
    {"heavy", "Left", "Transform.scale", "default turret:4"},
    {"heavy", "Right", "Transform.position", "default heavy:9"},
    {"heavy", "Left/Barrel", "Cargo.weight", "parameter turret:2load"},
    {"heavy", "Right/Barrel", "Cargo.weight", "argument tank:11load"},
    {"twin", ".", "Cargo.weight", "parameter turret:2load"},
    {"heavy", "Left", "active", "variant heavy:6"},
    {"heavy", "Left/Barrel", "active", "default turret:7"},
    {"heavy", "Left", "name", "override tank:5"},
    {"heavy", "Right", "", "base tank:9"},
    {"heavy", "Right/Barrel", "", "nested turret:7"},
};

START_TEST(each_value_has_its_origin) {
    expect(origins[_i][0], origins[_i][1], origins[_i][2], origins[_i][3]);
}
END_TEST

START_TEST(lines_follow_a_new_comment) {
    expect("heavy", "Left", "Transform.position.x", "nested turret:5");
    folder_write(&folder, "turret.prefab.yaml", "# New.\n" TURRET);
    ASSERT_OK(pf_store_load(scene.store, folder.path));
    expect("heavy", "Left", "Transform.position.x", "nested turret:6");
}
END_TEST

START_TEST(what_the_object_lacks_is_an_error) {
    pf_blueprint *blueprint = pf_blueprint_open(scene_prefab("tank"));
    pf_object root = pf_blueprint_object(blueprint, 0);
    pf_origin origin;
    ASSERT_FAILS(pf_blueprint_origin(blueprint, root, "Cargo.wieght", &origin), PF_ERROR_NOT_FOUND,
                 "weight");
    ASSERT_FAILS(pf_blueprint_origin(blueprint, root, "Transform", &origin), PF_ERROR_NOT_FOUND,
                 "Transform");
    ASSERT_FAILS(pf_blueprint_origin(blueprint, root, NULL, &origin), PF_ERROR_ARGUMENT, "null");
    pf_blueprint_close(blueprint);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_checked_fixture(tests, open_store, close_store);
    tcase_add_loop_test(tests, each_value_has_its_origin, 0, sizeof origins / sizeof *origins);
    tcase_add_test(tests, lines_follow_a_new_comment);
    tcase_add_test(tests, what_the_object_lacks_is_an_error);
}
