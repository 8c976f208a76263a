/* Instances, prefab pointers and component pointers outlast a load that replaces their files. */
#include "support/scene.h"

#include <stdio.h>

static void load_sign(const test_folder *folder, int version) {
    char text[128];
    snprintf(text, sizeof text, "components: {Sprite: {texture: version %04d}}", version);
    folder_write(folder, "sign.prefab.yaml", text);
    ASSERT_OK(pf_store_load(scene.store, folder->path));
}

static const char *texture_of(pf_object object) {
    return pf_string_text(((pf_sprite *)scene_get(object, PF_SPRITE))->texture);
}

START_TEST(the_next_instance_is_of_the_new_version) {
    test_folder folder = folder_create();
    load_sign(&folder, 1);
    pf_prefab *prefab = scene_prefab("sign");
    pf_object old = must(pf_instantiate(scene.world, "sign", SPAWN())), next;
    const pf_sprite *sprite = scene_get(old, PF_SPRITE);
    folder_write(&folder, "sign.prefab.yaml", "components: {Sprite: {texture: new}, Cargo: {}}");
    ASSERT_OK(pf_store_load(scene.store, folder.path));
    ck_assert_str_eq(texture_of(must(pf_instantiate(scene.world, "sign", SPAWN()))), "new");
    ASSERT_OK(pf_instantiate_many(scene.world, prefab, 1, &next, SPAWN()));
    ck_assert_ptr_nonnull(pf_get(scene.world, next, scene.cargo));
    ck_assert_ptr_eq(scene_get(old, PF_SPRITE), sprite);
    ck_assert_ptr_eq(pf_prefab_of(scene.world, old), prefab);
    folder_destroy(&folder);
}
END_TEST

START_TEST(strings_outlive_the_prefab_that_they_came_from) {
    pf_world *world = scene.world;
    test_folder folder = folder_create();
    load_sign(&folder, 1);
    pf_prefab *prefab = scene_prefab("sign");
    pf_object signs[4] = {must(pf_instantiate(world, "sign", SPAWN()))};
    signs[1] = must(pf_clone(world, signs[0], SPAWN()));
    signs[2] = must(pf_clone(world, signs[0], SPAWN(.shallow = true)));
    signs[3] = scene_create(NULL, NO_OBJECT);
    ASSERT_OK(pf_set(world, signs[3], PF_SPRITE, scene_get(signs[0], PF_SPRITE)));
    folder_delete(&folder, "sign.prefab.yaml");
    ASSERT_OK(pf_store_load(scene.store, folder.path));
    ASSERT_FAILS(pf_instantiate_many(world, prefab, 1, NULL, SPAWN()), PF_ERROR_NOT_FOUND, "sign");
    ASSERT_NONE(pf_instantiate(world, "sign", SPAWN()));
    for (size_t i = 0; i < 4; i++) {
        ck_assert_str_eq(texture_of(signs[i]), "version 0001");
        ASSERT_OK(pf_destroy(world, signs[i]));
        ASSERT_OK(pf_world_trim(world));
    }
    folder_destroy(&folder);
}
END_TEST

START_TEST(versions_that_nothing_uses_are_freed) {
    test_folder folder = folder_create();
    size_t settled = 0;
    for (int version = 0; version < 100; version++) {
        load_sign(&folder, version);
        ASSERT_OK(pf_destroy(scene.world, scene_spawn("sign")));
        if (version == 10)
            settled = scene.counts.bytes;
    }
    ck_assert_uint_le(scene.counts.bytes, settled);
    folder_destroy(&folder);
}
END_TEST

static pf_status load_meter(const test_folder *folder, const char *fields) {
    char text[128];
    snprintf(text, sizeof text, "Meter: {fields: {%s}}", fields);
    folder_write(folder, "meter.types.yaml", text);
    return pf_store_load(scene.store, folder->path);
}

START_TEST(a_held_type_keeps_its_layout_until_a_merge) {
    test_folder folder = folder_create();
    ASSERT_OK(load_meter(&folder, "level: {type: i32, default: 1}"));
    pf_type meter = pf_store_find_type(scene.store, "Meter");
    const int32_t *level = scene_add(scene_create(NULL, NO_OBJECT), meter);
    ASSERT_OK(load_meter(&folder, "level: f64"));
    ck_assert_int_eq(*(int32_t *)scene_add(scene_create(NULL, NO_OBJECT), meter), 1);
    ASSERT_OK(load_meter(&folder, "level: {type: i32, default: 2}"));
    ck_assert_int_eq(*(int32_t *)scene_add(scene_create(NULL, NO_OBJECT), meter), 2);
    ck_assert_int_eq(*level, 1);
    scene_new_world(NULL);
    ASSERT_OK(load_meter(&folder, "level: {type: f64, default: 3}"));
    meter = pf_store_find_type(scene.store, "Meter");
    ck_assert(*(double *)scene_add(scene_create(NULL, NO_OBJECT), meter) == 3);
    folder_destroy(&folder);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    ADD_STRATEGY_TEST(tests, the_next_instance_is_of_the_new_version);
    ADD_STRATEGY_TEST(tests, strings_outlive_the_prefab_that_they_came_from);
    tcase_add_test(tests, versions_that_nothing_uses_are_freed);
    tcase_add_test(tests, a_held_type_keeps_its_layout_until_a_merge);
}
