/* Reading a prefab's values without spawning it. */
#include "support/scene.h"

static pf_blueprint *open_blueprint(const char *name) {
    pf_blueprint *blueprint = pf_blueprint_open(scene_prefab(name));
    ck_assert_msg(blueprint, "%s", pf_last_error()->message);
    return blueprint;
}

START_TEST(objects_are_numbered_in_pre_order) {
    pf_blueprint *ship = open_blueprint("ship");
    const char *names[] = {"ship", "Left", "Barrel", "Right"};
    const size_t parents[] = {0, 0, 1, 0};
    ck_assert_uint_eq(pf_blueprint_count(ship), 4);
    for (size_t i = 0; i < 4; i++) {
        pf_object object = pf_blueprint_object(ship, i);
        ck_assert_str_eq(pf_blueprint_name(ship, object), names[i]);
        ck_assert(pf_blueprint_active(ship, object));
        ASSERT_SAME(pf_blueprint_parent(ship, object),
                    i ? pf_blueprint_object(ship, parents[i]) : NO_OBJECT);
    }
    ck_assert_uint_eq(pf_world_count(scene.world), 0);
    pf_blueprint_close(ship);
}
END_TEST

START_TEST(values_and_references_can_be_followed) {
    pf_blueprint *ship = open_blueprint("ship");
    pf_object root = pf_blueprint_object(ship, 0), barrel = pf_blueprint_find(ship, "Left/Barrel");
    const Links *links = pf_blueprint_get(ship, root, scene.links);
    ASSERT_SAME(links->target, must(barrel));
    ASSERT_SAME(pf_blueprint_find(ship, "$barrel"), barrel);
    ASSERT_SAME(pf_blueprint_find(ship, "/Right/.."), root);
    ASSERT_SAME(ref_at(&links->many, 0), root);
    ck_assert_int_eq(
        *(int32_t *)pf_map_get(&links->scores, pf_ref(pf_blueprint_find(ship, "Right"))), 2);
    const pf_sprite *sprite = pf_blueprint_get(ship, barrel, PF_SPRITE);
    ck_assert_str_eq(pf_string_text(sprite->texture), "barrel.png");
    ck_assert_ptr_null(pf_blueprint_get(ship, root, PF_SPRITE));
    pf_type type = 0;
    const float *y = pf_blueprint_field(ship, links->part.object, "Collider.points.2.y", &type);
    ck_assert(y && *y == 1 && type == PF_F32);
    pf_blueprint_close(ship);
}
END_TEST

START_TEST(a_large_blueprint_reads_like_a_small_one) {
    pf_blueprint *row = open_blueprint("row");
    ck_assert_uint_eq(pf_blueprint_count(row), ROW_LENGTH + 1);
    for (int32_t i = 0; i < ROW_LENGTH; i++) {
        const Cargo *cargo =
            pf_blueprint_get(row, pf_blueprint_object(row, (size_t)i + 1), scene.cargo);
        ck_assert_int_eq(cargo->weight, i);
    }
    ASSERT_SAME(pf_blueprint_find(row, "$c150"), pf_blueprint_object(row, 151));
    pf_blueprint_close(row);
}
END_TEST

START_TEST(a_blueprint_never_changes) {
    test_folder folder = folder_create();
    folder_write(&folder, "sign.prefab.yaml",
                 "active: false\ncomponents: {Sprite: {texture: old}}");
    ASSERT_OK(pf_store_load(scene.store, folder.path));
    pf_blueprint *old = open_blueprint("sign");
    pf_object root = pf_blueprint_object(old, 0);
    const pf_string *texture = pf_blueprint_field(old, root, "Sprite.texture", NULL);
    ASSERT_OK(pf_field_set(scene.world, scene_spawn("sign"), "Sprite.texture", pf_text("live")));
    folder_write(&folder, "sign.prefab.yaml", "children: [{}]");
    ASSERT_OK(pf_store_load(scene.store, folder.path));
    scene_new_world(NULL);
    pf_blueprint *newest = open_blueprint("sign");
    ck_assert(pf_blueprint_count(old) == 1 && pf_blueprint_count(newest) == 2);
    ck_assert(!pf_blueprint_active(old, root));
    ck_assert_str_eq(pf_string_text(*texture), "old");
    pf_blueprint_close(old);
    pf_blueprint_close(newest);
    folder_destroy(&folder);
}
END_TEST

START_TEST(objects_of_blueprints_and_worlds_are_not_confused) {
    pf_blueprint *ship = open_blueprint("ship");
    pf_object live = scene_spawn("ship");
    scene_spawn("row");
    for (size_t i = 0; i < 4; i++)
        ck_assert(!pf_alive(scene.world, pf_blueprint_object(ship, i)));
    ck_assert_ptr_null(pf_blueprint_get(ship, live, scene.cargo));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "blueprint");
    pf_blueprint_close(ship);
}
END_TEST

START_TEST(bad_questions_get_errors) {
    pf_blueprint *ship = open_blueprint("ship");
    pf_object root = pf_blueprint_object(ship, 0);
    ASSERT_NONE(pf_blueprint_object(ship, 4));
    ASSERT_LAST_ERROR(PF_ERROR_NOT_FOUND, "4");
    ASSERT_NONE(pf_blueprint_find(ship, "Left/Muzzle"));
    ASSERT_LAST_ERROR(PF_ERROR_NOT_FOUND, "Muzzle");
    ck_assert_ptr_null(pf_blueprint_field(ship, root, "Cargo.mass", NULL));
    ASSERT_LAST_ERROR(PF_ERROR_NOT_FOUND, "mass");
    ck_assert_ptr_null(pf_blueprint_field(ship, root, "Motion.drag", NULL));
    ASSERT_LAST_ERROR(PF_ERROR_NOT_FOUND, "Motion");
    ASSERT_NONE(pf_blueprint_find(ship, NULL));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "null");
    ck_assert_ptr_null(pf_blueprint_field(ship, root, NULL, NULL));
    ck_assert_ptr_null(pf_blueprint_open(NULL));
    ck_assert_uint_eq(pf_blueprint_count(NULL), 0);
    ASSERT_NONE(pf_blueprint_object(NULL, 0));
    ASSERT_NONE(pf_blueprint_find(NULL, "."));
    ASSERT_NONE(pf_blueprint_parent(NULL, root));
    ck_assert(!pf_blueprint_active(NULL, root) && !pf_blueprint_get(NULL, root, scene.cargo));
    ck_assert_ptr_null(pf_blueprint_field(NULL, root, "Cargo.weight", NULL));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "blueprint");
    pf_blueprint_close(NULL);
    pf_blueprint_close(ship);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_test(tests, objects_are_numbered_in_pre_order);
    tcase_add_test(tests, values_and_references_can_be_followed);
    tcase_add_test(tests, a_large_blueprint_reads_like_a_small_one);
    tcase_add_test(tests, a_blueprint_never_changes);
    tcase_add_test(tests, objects_of_blueprints_and_worlds_are_not_confused);
    tcase_add_test(tests, bad_questions_get_errors);
}
