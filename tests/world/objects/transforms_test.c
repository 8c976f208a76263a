/* Global transforms, and attaching with the local or the global transform kept. */
#include "support/scene.h"

#include <math.h>

#define HALF_ROOT_TWO 0.70710678F

static const pf_quat no_turn = {0, 0, 0, 1};
static const pf_quat quarter_about_z = {0, 0, HALF_ROOT_TWO, HALF_ROOT_TWO};
static const pf_quat quarter_about_x = {HALF_ROOT_TWO, 0, 0, HALF_ROOT_TWO};

static pf_object place(pf_object parent, pf_vec3 position, pf_quat rotation, pf_vec3 scale) {
    pf_object object = scene_create(NULL, parent);
    ASSERT_OK(
        pf_set(scene.world, object, PF_TRANSFORM, &(pf_transform){position, rotation, scale}));
    return object;
}

static pf_transform global_of(pf_object object) {
    pf_transform transform;
    ASSERT_OK(pf_global_transform(scene.world, object, &transform));
    return transform;
}

static void assert_near(pf_vec3 actual, float x, float y, float z) {
    ck_assert_float_eq_tol(actual.x, x, 1e-3F);
    ck_assert_float_eq_tol(actual.y, y, 1e-3F);
    ck_assert_float_eq_tol(actual.z, z, 1e-3F);
}

/* A quaternion and its negative are one rotation. */
static void assert_rotation(pf_quat actual, pf_quat expected) {
    float dot = actual.x * expected.x + actual.y * expected.y + actual.z * expected.z +
                actual.w * expected.w;
    ck_assert_float_eq_tol(fabsf(dot), 1, 1e-4F);
}

static void assert_matrix(pf_object object, const float expected[16]) {
    float matrix[16];
    ASSERT_OK(pf_global_matrix(scene.world, object, matrix));
    for (size_t i = 0; i < 16; i++)
        ck_assert_float_eq_tol(matrix[i], expected[i], 2e-3F);
}

START_TEST(a_child_is_scaled_then_turned_then_moved) {
    pf_object parent = place(NO_OBJECT, (pf_vec3){10, 0, 0}, quarter_about_z, (pf_vec3){2, 2, 2});
    pf_object child = place(parent, (pf_vec3){1, 0, 3}, quarter_about_x, (pf_vec3){1, 2, 3});
    pf_transform transform = global_of(child);
    assert_near(transform.position, 10, 2, 6);
    assert_near(transform.scale, 2, 4, 6);
    assert_rotation(transform.rotation, (pf_quat){0.5F, 0.5F, 0.5F, 0.5F});
    assert_matrix(child, (float[]){0, 2, 0, 0, 0, 0, 4, 0, 6, 0, 0, 0, 10, 2, 6, 1});
}
END_TEST

static float signed_size(uint64_t *random, float size) {
    return random_below(random, 2) ? size : -size;
}

/* Any turn is free of shear below an even scale, and quarter turns are below any scale. */
static pf_object place_without_shear(pf_object parent, bool uneven, uint64_t *random) {
    static const pf_quat quarters[] = {{0, 0, 0, 1}, {1, 0, 0, 1}, {0, 1, 0, -1},
                                       {1, 1, 1, 1}, {0, 0, 1, 0}, {1, 1, 0, 0}};
    float numbers[7];
    for (size_t i = 0; i < 7; i++)
        numbers[i] = (float)random_below(random, 200) / 50 - 2;
    pf_vec3 scale;
    scale.x = signed_size(random, 1.5F);
    scale.y = signed_size(random, uneven ? 0.5F : 1.5F);
    scale.z = signed_size(random, uneven ? 2 : 1.5F);
    pf_quat turn = {numbers[3], numbers[4], numbers[5], numbers[6]};
    return place(parent, (pf_vec3){numbers[0], numbers[1], numbers[2]},
                 uneven && parent.id ? quarters[random_below(random, 6)] : turn, scale);
}

START_TEST(mirrors_and_uneven_scales_are_exact_where_there_is_no_shear) {
    uint64_t random = (uint64_t)_i + 1;
    for (int round = 0; round < 60; round++) {
        pf_object top = place_without_shear(NO_OBJECT, _i, &random);
        pf_object leaf = place_without_shear(place_without_shear(top, _i, &random), _i, &random);
        if (round % 5 == 0)
            transform_of(leaf)->scale.y = 0;
        if (round % 10 == 0)
            transform_of(leaf)->scale.x = 0;
        float wanted[16];
        ASSERT_OK(pf_global_matrix(scene.world, leaf, wanted));
        pf_transform global = global_of(leaf);
        assert_matrix(place(NO_OBJECT, global.position, global.rotation, global.scale), wanted);
        ASSERT_OK(pf_attach(scene.world, leaf, place_without_shear(top, _i, &random),
                            PF_ATTACH_KEEP_GLOBAL));
        assert_matrix(leaf, wanted);
        ASSERT_OK(pf_detach(scene.world, leaf, PF_ATTACH_KEEP_GLOBAL));
        assert_matrix(leaf, wanted);
    }
}
END_TEST

START_TEST(a_mirror_reverses_a_turn_and_stays_on_its_axis) {
    pf_object hero = place(NO_OBJECT, (pf_vec3){0}, no_turn, (pf_vec3){-1, 1, 1});
    pf_transform gun = global_of(
        place(hero, (pf_vec3){1, 0, 0}, (pf_quat){0, 0, 0.6F, 0.8F}, (pf_vec3){1, 1, 1}));
    assert_near(gun.scale, -1, 1, 1);
    assert_rotation(gun.rotation, (pf_quat){0, 0, -0.6F, 0.8F});
}
END_TEST

START_TEST(an_object_without_a_transform_counts_as_the_identity) {
    assert_matrix(scene_create(NULL, NO_OBJECT),
                  (float[]){1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1});
    pf_object barrel = scene_find(scene_spawn("ship"), "Left/Barrel");
    assert_near(global_of(barrel).position, 0, 2, 3);
    pf_object tip = place(barrel, (pf_vec3){0, 0, 1}, no_turn, (pf_vec3){1, 1, 1});
    assert_near(global_of(tip).position, 0, 2, 4);
}
END_TEST

START_TEST(shear_leaves_the_position_and_the_matrix_exact) {
    pf_object top = place(NO_OBJECT, (pf_vec3){0, 0, 0}, no_turn, (pf_vec3){2, 1, 1});
    pf_quat eighth = {0, 0, 0.38268343F, 0.92387953F};
    pf_object middle = place(top, (pf_vec3){0, 0, 0}, eighth, (pf_vec3){1, 1, 1});
    pf_object tip = place(middle, (pf_vec3){1, 0, 0}, no_turn, (pf_vec3){1, 1, 1});
    float half = HALF_ROOT_TWO;
    assert_near(global_of(tip).position, 2 * half, half, 0);
    assert_matrix(tip, (float[]){2 * half, half, 0, 0, -2 * half, half, 0, 0, 0, 0, 1, 0, 2 * half,
                                 half, 0, 1});
}
END_TEST

START_TEST(keeping_the_local_transform_moves_the_object) {
    pf_object parent = place(NO_OBJECT, (pf_vec3){10, 0, 0}, quarter_about_z, (pf_vec3){1, 1, 1});
    pf_object ship = scene_spawn("ship"), bare = scene_create(NULL, NO_OBJECT);
    ASSERT_OK(pf_attach(scene.world, ship, parent, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_attach(scene.world, bare, parent, PF_ATTACH_KEEP_LOCAL));
    assert_near(transform_of(ship)->position, 1, 2, 3);
    assert_near(global_of(ship).position, 8, 1, 3);
    ck_assert_ptr_null(pf_get(scene.world, bare, PF_TRANSFORM));
    ASSERT_OK(pf_detach(scene.world, ship, PF_ATTACH_KEEP_LOCAL));
    assert_near(global_of(ship).position, 1, 2, 3);
}
END_TEST

START_TEST(keeping_the_global_transform_rewrites_or_adds_the_local_one) {
    pf_object parent = place(NO_OBJECT, (pf_vec3){10, 0, 0}, quarter_about_z, (pf_vec3){2, 2, 2});
    pf_object ship = scene_spawn("ship"), barrel = scene_find(ship, "Left/Barrel");
    ASSERT_OK(pf_attach(scene.world, ship, parent, PF_ATTACH_KEEP_GLOBAL));
    assert_near(transform_of(ship)->position, 1, 4.5F, 1.5F);
    assert_near(transform_of(ship)->scale, 0.5F, 0.5F, 0.5F);
    assert_rotation(global_of(ship).rotation, no_turn);
    ASSERT_OK(pf_detach(scene.world, barrel, PF_ATTACH_KEEP_GLOBAL));
    assert_near(transform_of(barrel)->position, 0, 2, 3);
}
END_TEST

static float random_between(uint64_t *random, float low, float high) {
    return low + (high - low) * (float)random_below(random, 1000) / 1000;
}

static pf_object place_at_random(uint64_t *random, pf_object parent) {
    float values[7];
    for (size_t i = 0; i < 7; i++)
        values[i] = random_between(random, -1, 1);
    float length = sqrtf(values[3] * values[3] + values[4] * values[4] + values[5] * values[5] +
                         values[6] * values[6]);
    float scale = random_between(random, 0.7F, 1.5F);
    return place(
        parent, (pf_vec3){values[0], values[1], values[2]},
        (pf_quat){values[3] / length, values[4] / length, values[5] / length, values[6] / length},
        (pf_vec3){scale, scale, scale});
}

START_TEST(keeping_the_global_transform_holds_between_any_parents) {
    uint64_t random = 5;
    for (int round = 0; round < 60; round++) {
        pf_object object = NO_OBJECT, target = NO_OBJECT;
        for (int depth = 0; depth < 3; depth++) {
            object = place_at_random(&random, object);
            target = place_at_random(&random, target);
        }
        float before[16];
        ASSERT_OK(pf_global_matrix(scene.world, object, before));
        ASSERT_OK(round % 3 == 0 ? pf_attach(scene.world, object, target, PF_ATTACH_KEEP_GLOBAL)
                  : round % 3 == 1
                      ? pf_attach_before(scene.world, object, target, PF_ATTACH_KEEP_GLOBAL)
                      : pf_detach(scene.world, object, PF_ATTACH_KEEP_GLOBAL));
        assert_matrix(object, before);
    }
}
END_TEST

START_TEST(the_position_is_kept_under_uneven_and_mirrored_scales) {
    pf_object top = place(NO_OBJECT, (pf_vec3){1, 1, 1}, quarter_about_x, (pf_vec3){2, -1, 4});
    pf_object parent = place(top, (pf_vec3){0, 5, 0}, (pf_quat){0, 0, 0.38268343F, 0.92387953F},
                             (pf_vec3){1, 3, 1});
    pf_object ship = scene_spawn("ship");
    ASSERT_OK(pf_attach(scene.world, ship, parent, PF_ATTACH_KEEP_GLOBAL));
    assert_near(global_of(ship).position, 1, 2, 3);
}
END_TEST

START_TEST(no_place_can_be_kept_under_a_scale_of_zero) {
    pf_object flat = place(NO_OBJECT, (pf_vec3){0, 0, 0}, no_turn, (pf_vec3){1, 0, 1});
    pf_object ship = scene_spawn("ship");
    ASSERT_FAILS(pf_attach(scene.world, ship, flat, PF_ATTACH_KEEP_GLOBAL), PF_ERROR_ARGUMENT,
                 "scale");
    ASSERT_NONE(pf_parent(scene.world, ship));
    assert_near(transform_of(ship)->position, 1, 2, 3);
}
END_TEST

START_TEST(a_spawn_with_only_a_position_keeps_rotation_and_scale) {
    pf_transform places[] = {{.position = {5, 0, 0}},
                             {.position = {6, 0, 0}, .scale = {2, 2, 2}},
                             {.rotation = no_turn}};
    pf_object roots[3];
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("sampler"), 3, roots,
                                  SPAWN(.transforms = places)));
    assert_near(transform_of(roots[0])->position, 5, 0, 0);
    assert_near(transform_of(roots[0])->scale, 4, 5, 6);
    assert_near(transform_of(roots[1])->scale, 2, 2, 2);
    ck_assert(transform_of(roots[0])->rotation.y == 1 && transform_of(roots[1])->rotation.y == 1);
    assert_near(transform_of(roots[2])->scale, 0, 0, 0);

    pf_object copy = must(pf_clone(scene.world, roots[1], SPAWN(.transforms = places)));
    assert_near(transform_of(copy)->scale, 2, 2, 2);
    pf_object row = must(pf_instantiate(scene.world, "row", SPAWN(.transforms = places)));
    assert_near(transform_of(row)->scale, 1, 1, 1);
    assert_near(global_of(scene_find(row, "3")).position, 5, 0, 0);
}
END_TEST

START_TEST(a_setter_completes_a_transform_with_only_a_position) {
    pf_world *world = scene.world;
    const pf_transform given = {.position = {5, 0, 0}};
    pf_value value = pf_data(PF_TRANSFORM, &given);
    pf_object object = _i ? scene_spawn("sampler") : scene_create(NULL, NO_OBJECT);
    if (_i < 2)
        ASSERT_OK(pf_set(world, object, PF_TRANSFORM, &given));
    else if (_i == 2)
        ASSERT_OK(pf_field_set(world, object, "Transform", value));
    else if (_i == 3)
        ASSERT_OK(pf_schedule(world, object, 0, "Transform", value));
    ASSERT_OK(pf_world_step(world, 0));
    pf_list list = {0};
    ASSERT_OK(pf_list_init(world, &list, PF_TRANSFORM));
    const pf_transform *result =
        _i == 4 ? pf_list_append(world, &list, value) : transform_of(object);
    assert_near(result->position, 5, 0, 0);
    assert_near(result->scale, 1, 1, 1);
    ck_assert(result->rotation.w == 1 && result->rotation.y == 0);
    pf_list_clear(world, &list);

    ASSERT_OK(pf_set(world, object, PF_TRANSFORM, &(pf_transform){.rotation = no_turn}));
    assert_near(transform_of(object)->scale, 0, 0, 0);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_test(tests, a_child_is_scaled_then_turned_then_moved);
    tcase_add_loop_test(tests, mirrors_and_uneven_scales_are_exact_where_there_is_no_shear, 0, 2);
    tcase_add_test(tests, a_mirror_reverses_a_turn_and_stays_on_its_axis);
    tcase_add_test(tests, an_object_without_a_transform_counts_as_the_identity);
    tcase_add_test(tests, shear_leaves_the_position_and_the_matrix_exact);
    tcase_add_test(tests, keeping_the_local_transform_moves_the_object);
    tcase_add_test(tests, keeping_the_global_transform_rewrites_or_adds_the_local_one);
    tcase_add_test(tests, keeping_the_global_transform_holds_between_any_parents);
    tcase_add_test(tests, the_position_is_kept_under_uneven_and_mirrored_scales);
    tcase_add_test(tests, no_place_can_be_kept_under_a_scale_of_zero);
    ADD_STRATEGY_TEST(tests, a_spawn_with_only_a_position_keeps_rotation_and_scale);
    tcase_add_loop_test(tests, a_setter_completes_a_transform_with_only_a_position, 0, 5);
}
