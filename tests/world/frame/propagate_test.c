/* The column of global matrices, held to pf_global_matrix. */
#include "support/scene.h"

#include <math.h>
#include <string.h>

/* Gives how many objects have the column. */
static size_t assert_matrices(void) {
    pf_query query;
    pf_query_desc desc = {.types = PF_TYPES(PF_GLOBAL_MATRIX), .include_inactive = true};
    size_t count = 0;
    ASSERT_OK(pf_query_begin(&query, scene.world, &desc));
    for (; pf_query_next(&query); count += query.count) {
        for (size_t row = 0; row < query.count; row++) {
            float wanted[16] = {0}, largest = 1;
            pf_global_matrix(scene.world, pf_query_object(&query, row), wanted);
            for (size_t i = 0; i < 16; i++)
                largest = fmaxf(largest, fabsf(wanted[i]));
            for (size_t i = 0; i < 16; i++)
                if (!(fabsf(PF_ROW(&query, pf_matrix, 0, row)->m[i] - wanted[i]) < largest / 2000))
                    ck_abort_msg("element %zu is %g, not %g", i,
                                 PF_ROW(&query, pf_matrix, 0, row)->m[i], wanted[i]);
        }
    }
    return count;
}

static void propagate(void) {
    ASSERT_OK(pf_world_propagate(scene.world));
    ck_assert_uint_eq(assert_matrices(), pf_world_count(scene.world));
}

static float between(uint64_t *random, float low, float high) {
    return low + (high - low) * (float)random_below(random, 1000) / 1000;
}

static pf_transform invent_transform(uint64_t *random) {
    float floats[10];
    for (size_t i = 0; i < 7; i++)
        floats[i] = between(random, -2, 2);
    for (size_t i = 7; i < 10; i++)
        floats[i] = between(random, 0.8F, 1.2F);
    floats[7 + random_below(random, 3)] *= -1;
    pf_transform made;
    memcpy(&made, floats, sizeof made);
    return made;
}

/* "tower" is a tall prefab: a tree of 150 objects, of which some have no Transform. */
static void capture_tower(uint64_t *random) {
    pf_object nodes[150];
    for (size_t i = 0; i < 150; i++) {
        nodes[i] = scene_create(NULL, i ? nodes[(i - 1) / 3] : NO_OBJECT);
        if (i != 2 && i != 140)
            *(pf_transform *)scene_add(nodes[i], PF_TRANSFORM) = invent_transform(random);
    }
    ck_assert(pf_capture(scene.world, nodes[0], "tower", NULL));
    ASSERT_OK(pf_destroy(scene.world, nodes[0]));
}

static pf_object any_object(uint64_t *random) {
    size_t skip = random_below(random, (uint32_t)pf_world_count(scene.world));
    pf_query query;
    pf_query_begin(&query, scene.world,
                   &(pf_query_desc){.types = PF_NO_TYPES, .include_inactive = true});
    while (pf_query_next(&query) && skip >= query.count)
        skip -= query.count;
    return must(pf_query_object(&query, skip));
}

static void edit(uint64_t *random) {
    static const char *const names[] = {"bullet", "ship", "tower"};
    pf_world *world = scene.world;
    while (pf_world_count(world) < 200)
        scene_spawn(names[random_below(random, 3)]);
    pf_object object = any_object(random), other = any_object(random);
    pf_transform *transform = pf_get(world, object, PF_TRANSFORM);
    switch (random_below(random, 12)) {
    case 0:
        pf_instantiate(world, names[random_below(random, 2)], &(pf_spawn_desc){.parent = other});
        break;
    case 1:
        pf_destroy(world, object);
        break;
    case 2:
        pf_attach(world, object, other, PF_ATTACH_KEEP_LOCAL);
        break;
    case 3:
        pf_attach_before(world, object, other, PF_ATTACH_KEEP_LOCAL);
        break;
    case 4:
        pf_detach(world, object, PF_ATTACH_KEEP_LOCAL);
        break;
    case 5:
        pf_remove(world, object, PF_TRANSFORM);
        break;
    case 6:
        scene_create(NULL, object);
        break;
    case 7:
        pf_world_trim(world);
        break;
    case 8:
        pf_set_active(world, object, random_below(random, 2));
        break;
    default:
        *(pf_transform *)(transform ? transform : scene_add(object, PF_TRANSFORM)) =
            invent_transform(random);
    }
}

START_TEST(the_column_follows_any_edits) {
    uint64_t random = (uint64_t)_i + 1;
    capture_tower(&random);
    scene_spawn("tower");
    for (int round = 0; round < 120; round++) {
        for (size_t edits = random_below(&random, 6); edits; edits--)
            edit(&random);
        propagate();
    }
}
END_TEST

START_TEST(a_root_that_was_detached_is_not_forgotten_by_a_trim) {
    pf_object ship = scene_spawn("ship"), bullet = scene_spawn("bullet");
    transform_of(ship)->position.x = 40;
    ASSERT_OK(pf_attach(scene.world, bullet, ship, PF_ATTACH_KEEP_LOCAL));
    propagate();
    ASSERT_OK(pf_detach(scene.world, bullet, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_world_trim(scene.world));
    propagate();
}
END_TEST

START_TEST(a_slot_that_is_taken_again_gets_a_new_matrix) {
    pf_object ship = scene_spawn("ship");
    pf_spawn_desc below = {.parent = ship};
    pf_object first = must(pf_instantiate(scene.world, "bullet", &below));
    must(pf_instantiate(scene.world, "bullet", &below));
    propagate();
    ASSERT_OK(pf_destroy(scene.world, first));
    ASSERT_OK(pf_world_trim(scene.world));
    transform_of(ship)->position.x = 40;
    propagate();
    ck_assert_uint_eq((uint32_t)pf_instantiate(scene.world, "bullet", &below).id,
                      (uint32_t)first.id);
    propagate();
}
END_TEST

START_TEST(an_object_has_the_column_from_its_first_propagation) {
    scene_spawn("bullet");
    ck_assert_uint_eq(assert_matrices(), 0);
    propagate();
    scene_spawn("bullet");
    scene_spawn("row");
    ck_assert_uint_eq(assert_matrices(), 1);
    propagate();
}
END_TEST

START_TEST(a_rotation_of_all_zeros_is_none) {
    transform_of(scene_spawn("ship"))->rotation = (pf_quat){0};
    propagate();
}
END_TEST

START_TEST(a_long_chain_needs_no_recursion) {
    pf_object tip = NO_OBJECT;
    for (int i = 0; i < 100000; i++) {
        tip = pf_create(scene.world, NULL, tip);
        ((pf_transform *)pf_add(scene.world, tip, PF_TRANSFORM))->position.x = 1;
    }
    scene_add(tip, scene.cargo);
    ASSERT_OK(pf_world_propagate(scene.world));
    pf_query query;
    pf_query_desc desc = {.types = PF_TYPES(scene.cargo, PF_GLOBAL_MATRIX)};
    ASSERT_OK(pf_query_begin(&query, scene.world, &desc));
    ck_assert(pf_query_next(&query) && pf_query_alive(&query, 0));
    ck_assert_float_eq(PF_ROW(&query, pf_matrix, 1, 0)->m[12], 100000);
}
END_TEST

START_TEST(a_failure_loses_nothing_and_a_warm_call_allocates_nothing) {
    pf_object ship = scene_spawn("ship");
    propagate();
    must(pf_instantiate(scene.world, "row", &(pf_spawn_desc){.parent = ship}));
    transform_of(ship)->position.x = 40;
    scene.counts.fail_all = true;
    ck_assert_int_eq(pf_world_propagate(scene.world), PF_ERROR_MEMORY);
    scene.counts.fail_all = false;
    propagate();
    transform_of(ship)->position.y = 7;
    scene.counts.fail_all = true;
    propagate();
}
END_TEST

START_TEST(the_column_is_no_filter_and_no_component) {
    pf_query query;
    pf_query_desc desc = {.types = PF_NO_TYPES, .optional = PF_TYPES(PF_GLOBAL_MATRIX)};
    ck_assert_int_eq(pf_query_begin(&query, scene.world, &desc), PF_ERROR_ARGUMENT);
    ck_assert(!pf_add(scene.world, scene_spawn("bullet"), PF_GLOBAL_MATRIX));
    ck_assert_int_eq(pf_world_propagate(NULL), PF_ERROR_ARGUMENT);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_loop_test(tests, the_column_follows_any_edits, 0, 8);
    tcase_add_test(tests, a_root_that_was_detached_is_not_forgotten_by_a_trim);
    tcase_add_test(tests, a_slot_that_is_taken_again_gets_a_new_matrix);
    tcase_add_test(tests, an_object_has_the_column_from_its_first_propagation);
    tcase_add_test(tests, a_rotation_of_all_zeros_is_none);
    tcase_add_test(tests, a_long_chain_needs_no_recursion);
    tcase_add_test(tests, a_failure_loses_nothing_and_a_warm_call_allocates_nothing);
    tcase_add_test(tests, the_column_is_no_filter_and_no_component);
}
