/* What a step does to objects that have a Transform and a Motion. */
#include "support/scene.h"

#include <math.h>

static pf_object launch(pf_motion motion) {
    pf_object bullet = scene_spawn("bullet");
    ASSERT_OK(pf_set(scene.world, bullet, PF_MOTION, &motion));
    return bullet;
}

static pf_motion *motion_of(pf_object object) {
    return scene_get(object, PF_MOTION);
}

static void run(int steps, float seconds) {
    for (int i = 0; i < steps; i++)
        ASSERT_OK(pf_world_step(scene.world, seconds));
}

START_TEST(a_step_moves_then_accelerates_then_drags) {
    pf_object object = launch((pf_motion){{2, -4, 0}, {8, 0, -16}, 1});
    run(1, 0.5F);
    pf_vec3 position = transform_of(object)->position, velocity = motion_of(object)->velocity;
    ck_assert(position.x == 2 && position.y == -2 && position.z == -2);
    ck_assert(velocity.x == 3 && velocity.y == -2 && velocity.z == -4);
}
END_TEST

START_TEST(acceleration_50_and_drag_1_settle_at_49_5) {
    pf_object object = launch((pf_motion){.acceleration = {50, 0, 0}, .drag = 1});
    run(2000, 0.01F);
    ck_assert_float_eq_tol(motion_of(object)->velocity.x, 49.5F, 0.002F);
}
END_TEST

START_TEST(drag_decides_how_far_an_object_coasts) {
    pf_object light = launch((pf_motion){.velocity = {10, 0, 0}, .drag = 0.4F});
    pf_object heavy = launch((pf_motion){.velocity = {10, 0, 0}, .drag = 1});
    pf_object unhindered = launch((pf_motion){.velocity = {10, 0, 0}});
    run(4000, 0.01F);
    ck_assert_float_eq_tol(transform_of(light)->position.x, 25, 0.005F);
    ck_assert_float_eq_tol(transform_of(heavy)->position.x, 10, 0.005F);
    ck_assert_float_eq_tol(transform_of(unhindered)->position.x, 400, 0.1F);
    ck_assert_float_eq(motion_of(unhindered)->velocity.x, 10);
}
END_TEST

START_TEST(great_drag_stops_an_object_and_does_not_reverse_it) {
    pf_object object = launch((pf_motion){.velocity = {10, -10, 0}, .drag = 5});
    run(3, 0.5F);
    ck_assert(motion_of(object)->velocity.x == 0 && motion_of(object)->velocity.y == 0);
    ck_assert(transform_of(object)->position.x == 5 && transform_of(object)->position.y == -5);
}
END_TEST

START_TEST(only_active_objects_with_both_components_move) {
    pf_object parent = scene_spawn("bullet"), hidden = scene_spawn("bullet");
    ASSERT_OK(pf_attach(scene.world, hidden, parent, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_set_active(scene.world, parent, false));
    pf_object stopped = scene_spawn("bullet");
    ASSERT_OK(pf_remove(scene.world, stopped, PF_MOTION));
    pf_object placeless = launch((pf_motion){.acceleration = {1, 0, 0}});
    ASSERT_OK(pf_remove(scene.world, placeless, PF_TRANSFORM));
    pf_object left = scene_find(scene_spawn("ship"), "Left");
    ((pf_motion *)scene_add(left, PF_MOTION))->velocity.x = 3;
    run(1, 1);
    ck_assert(transform_of(parent)->position.x == 0 && transform_of(hidden)->position.x == 0);
    ck_assert(transform_of(stopped)->position.x == 0 && motion_of(placeless)->velocity.x == 0);
    ck_assert(transform_of(left)->position.x == 2);
}
END_TEST

START_TEST(every_object_of_a_batch_moves_once) {
    pf_object bullets[300];
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("bullet"), 300, bullets, NULL));
    for (size_t i = 0; i < 300; i += 7)
        ASSERT_OK(pf_destroy(scene.world, bullets[i]));
    run(2, 1);
    for (size_t i = 0; i < 300; i++)
        ck_assert(i % 7 == 0 || transform_of(bullets[i])->position.x == 2);
}
END_TEST

START_TEST(motion_is_in_the_space_of_the_parent) {
    pf_object parent = scene_create(NULL, NO_OBJECT);
    ((pf_transform *)scene_add(parent, PF_TRANSFORM))->scale.x = 3;
    pf_object bullet =
        must(pf_instantiate(scene.world, "bullet", &(pf_spawn_desc){.parent = parent}));
    run(1, 1);
    pf_transform transform;
    ASSERT_OK(pf_global_transform(scene.world, bullet, &transform));
    ck_assert(transform_of(bullet)->position.x == 1 && transform.position.x == 3);
}
END_TEST

START_TEST(a_step_takes_a_finite_time_that_is_not_negative) {
    pf_object bullet = scene_spawn("bullet");
    ASSERT_FAILS(pf_world_step(scene.world, -1), PF_ERROR_ARGUMENT, "");
    ASSERT_FAILS(pf_world_step(scene.world, NAN), PF_ERROR_ARGUMENT, "");
    ASSERT_FAILS(pf_world_step(scene.world, INFINITY), PF_ERROR_ARGUMENT, "");
    run(1, 0);
    ck_assert(transform_of(bullet)->position.x == 0);
}
END_TEST

START_TEST(the_helpers_divide_by_drag) {
    pf_motion motion = {{10, -5, 0}, {50, 0, -1}, 0.5F};
    pf_vec3 terminal = pf_terminal_velocity(&motion), distance = pf_stopping_distance(&motion);
    ck_assert(terminal.x == 100 && terminal.y == 0 && terminal.z == -2);
    ck_assert(distance.x == 20 && distance.y == -10 && distance.z == 0);
    motion.drag = 0;
    terminal = pf_terminal_velocity(&motion);
    distance = pf_stopping_distance(&motion);
    ck_assert(terminal.x == INFINITY && terminal.y == 0 && terminal.z == -INFINITY);
    ck_assert(distance.x == INFINITY && distance.y == -INFINITY && distance.z == 0);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_test(tests, a_step_moves_then_accelerates_then_drags);
    tcase_add_test(tests, acceleration_50_and_drag_1_settle_at_49_5);
    tcase_add_test(tests, drag_decides_how_far_an_object_coasts);
    tcase_add_test(tests, great_drag_stops_an_object_and_does_not_reverse_it);
    tcase_add_test(tests, only_active_objects_with_both_components_move);
    tcase_add_test(tests, every_object_of_a_batch_moves_once);
    tcase_add_test(tests, motion_is_in_the_space_of_the_parent);
    tcase_add_test(tests, a_step_takes_a_finite_time_that_is_not_negative);
    tcase_add_test(tests, the_helpers_divide_by_drag);
}
