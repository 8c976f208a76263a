/* Queries: what they visit, and what may be done inside them. */
#include "support/scene.h"
#include "support/trees.h"

#include <stdlib.h>
#include <string.h>

static pf_query begin(pf_query_desc desc) {
    pf_query query;
    if (!desc.types[0])
        desc.types[0] = PF_TYPES_END;
    ASSERT_OK(pf_query_begin(&query, scene.world, &desc));
    return query;
}

static void check_filters(const pf_query *query, const pf_query_desc *desc, size_t row) {
    pf_object object = pf_query_object(query, row);
    size_t column = 0;
    while (column < PF_QUERY_MAX_TYPES && desc->types[column])
        column++;
    for (size_t i = 0; i < PF_QUERY_MAX_FILTERS && desc->optional[i]; i++, column++)
        ck_assert_ptr_eq(query->data[column] ? PF_ROW(query, void, column, row) : NULL,
                         pf_get(scene.world, object, desc->optional[i]));
    for (size_t i = 0; i < PF_QUERY_MAX_FILTERS && desc->without[i]; i++)
        ck_assert_ptr_null(pf_get(scene.world, object, desc->without[i]));
}

/* Counts the rows, each of which must point at its own object's components. */
static size_t count_rows(pf_query_desc desc) {
    pf_query query = begin(desc);
    size_t count = 0;
    while (pf_query_next(&query)) {
        for (size_t row = 0; row < query.count; row++, count++) {
            for (size_t column = 0; column < PF_QUERY_MAX_TYPES && desc.types[column]; column++)
                ck_assert_ptr_eq(PF_ROW(&query, void, column, row),
                                 scene_get(pf_query_object(&query, row), desc.types[column]));
            check_filters(&query, &desc, row);
        }
    }
    pf_query_end(&query);
    return count;
}

#define COUNT(...) count_rows((pf_query_desc){__VA_ARGS__})
#define COUNT_WITH(...) COUNT(.types = {__VA_ARGS__})

static void spawn_many(const char *name, size_t count, pf_object *roots) {
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab(name), count, roots, NULL));
}

START_TEST(a_query_visits_the_objects_that_have_all_its_types) {
    ck_assert_uint_eq(COUNT_WITH(0), 0);
    spawn_many("ship", 150, NULL);
    spawn_many("row", 2, NULL);
    spawn_many("bullet", 65, NULL);
    scene_create(NULL, NO_OBJECT);
    ck_assert_uint_eq(COUNT_WITH(scene.cargo), 150 * 4 + 2 * ROW_LENGTH);
    ck_assert_uint_eq(COUNT_WITH(scene.cargo, PF_TRANSFORM), 300);
    ck_assert_uint_eq(COUNT_WITH(PF_SPRITE, scene.links, scene.cargo), 150);
    ck_assert_uint_eq(COUNT_WITH(PF_MOTION, PF_TRANSFORM), 65);
    ck_assert_uint_eq(COUNT_WITH(PF_MOTION, scene.cargo), 0);
    ck_assert_uint_eq(COUNT_WITH(0), pf_world_count(scene.world));
}
END_TEST

START_TEST(a_null_descriptor_visits_every_active_object) {
    scene_spawn("ship");
    pf_query query;
    size_t count = 0;
    ASSERT_OK(pf_query_begin(&query, scene.world, NULL));
    while (pf_query_next(&query))
        count += query.count;
    ck_assert(!pf_query_next(&query));
    pf_query_end(&query);
    ck_assert_uint_eq(count, 4);
}
END_TEST

START_TEST(a_batch_comes_in_long_runs) {
    spawn_many("bullet", 5000, NULL);
    pf_query query = begin((pf_query_desc){.types = {PF_TRANSFORM, PF_MOTION}});
    size_t runs = 0;
    while (pf_query_next(&query))
        runs++;
    pf_query_end(&query);
    ck_assert_uint_le(runs, 100);
}
END_TEST

START_TEST(inactive_objects_are_visited_on_request) {
    pf_object ship = scene_spawn("ship"), row = scene_spawn("row");
    ASSERT_OK(pf_set_active(scene.world, scene_find(ship, "Left"), false));
    ASSERT_OK(pf_set_active(scene.world, scene_find(row, "64"), false));
    pf_query_desc desc = {.types = {scene.cargo}};
    ck_assert_uint_eq(count_rows(desc), ROW_LENGTH + 1);
    desc.include_inactive = true;
    ck_assert_uint_eq(count_rows(desc), ROW_LENGTH + 4);
}
END_TEST

START_TEST(added_and_removed_components_count) {
    pf_object objects[ROW_LENGTH];
    if (_i) {
        objects[0] = pf_first_child(scene.world, scene_spawn("row"));
        for (size_t i = 1; i < ROW_LENGTH; i++)
            objects[i] = pf_next_sibling(scene.world, objects[i - 1]);
    } else {
        pf_object model = scene_create(NULL, NO_OBJECT);
        scene_add(model, scene.cargo);
        ASSERT_OK(pf_clone_many(scene.world, model, ROW_LENGTH, objects, NULL));
        ASSERT_OK(pf_destroy(scene.world, model));
    }
    for (size_t i = 0; i < ROW_LENGTH; i++) {
        if (i % 2 == 0)
            scene_add(objects[i], PF_MOTION);
        if (i % 4 < 2)
            scene_add(objects[i], scene.bulk);
        if (i % 5 == 0)
            ASSERT_OK(pf_remove(scene.world, objects[i], scene.cargo));
        if (i % 10 == 0)
            scene_add(objects[i], scene.cargo);
        if (i >= 150)
            scene_add(objects[i], scene.tag);
    }
    ck_assert_uint_eq(COUNT_WITH(PF_MOTION), 100);
    ck_assert_uint_eq(COUNT_WITH(scene.bulk), 100);
    ck_assert_uint_eq(COUNT_WITH(scene.cargo), 180);
    ck_assert_uint_eq(COUNT_WITH(scene.bulk, PF_MOTION, scene.cargo), 50);
    ck_assert_uint_eq(scene_count(scene.tag), 50);

    ck_assert_uint_eq(COUNT(.types = {PF_MOTION}, .without = {scene.bulk}), 50);
    ck_assert_uint_eq(COUNT(.types = {scene.bulk}, .without = {scene.cargo}), 10);
    ck_assert_uint_eq(COUNT(.types = {scene.cargo}, .without = {PF_MOTION, scene.tag}), 60);
    ck_assert_uint_eq(COUNT(.types = {scene.bulk}, .optional = {scene.cargo, PF_MOTION}), 100);
    ck_assert_uint_eq(COUNT(.optional = {scene.cargo}), pf_world_count(scene.world));
    ck_assert_uint_eq(
        COUNT(.types = {PF_MOTION}, .without = {scene.tag}, .optional = {scene.bulk}), 75);
}
END_TEST

START_TEST(a_query_can_exclude_types_and_ask_for_optional_ones) {
    spawn_many("ship", 150, NULL);
    spawn_many("bullet", 65, NULL);
    ck_assert_uint_eq(COUNT(.types = {scene.cargo}, .without = {PF_TRANSFORM}), 300);
    ck_assert_uint_eq(COUNT(.without = {scene.cargo}), 65);
    ck_assert_uint_eq(COUNT(.types = {PF_MOTION}, .without = {PF_MOTION}), 0);
    ck_assert_uint_eq(COUNT(.types = {PF_TRANSFORM}, .optional = {PF_MOTION, PF_SPRITE}), 365);
}
END_TEST

START_TEST(bad_filters_are_refused) {
    pf_query query;
    pf_query_desc desc = {.types = PF_NO_TYPES, .without = {PF_MOTION, 9999}};
    ASSERT_FAILS(pf_query_begin(&query, scene.world, &desc), PF_ERROR_NOT_FOUND, "9999");
    desc = (pf_query_desc){.types = PF_NO_TYPES, .optional = {9999}};
    ASSERT_FAILS(pf_query_begin(&query, scene.world, &desc), PF_ERROR_NOT_FOUND, "9999");
    desc.optional[0] = PF_MOTION;
    for (size_t i = 0; i < PF_QUERY_MAX_TYPES; i++)
        desc.types[i] = PF_TRANSFORM;
    ASSERT_FAILS(pf_query_begin(&query, scene.world, &desc), PF_ERROR_LIMIT, "at most 16");
    ck_assert(!pf_query_next(&query));
    ASSERT_OK(pf_world_trim(scene.world));

    desc.types[PF_QUERY_MAX_TYPES - 1] = 0;
    scene_spawn("bullet");
    ck_assert_uint_eq(count_rows(desc), 1);
}
END_TEST

START_TEST(objects_spawned_inside_are_not_visited) {
    pf_object bullets[100];
    spawn_many("bullet", 100, bullets);
    for (size_t i = 0; i < 100; i += 2)
        ASSERT_OK(pf_destroy(scene.world, bullets[i]));
    pf_query query = begin((pf_query_desc){.types = {PF_MOTION}});
    size_t visited = 0;
    while (pf_query_next(&query)) {
        for (size_t row = 0; row < query.count; row++, visited++) {
            scene_spawn("bullet");
            must(pf_clone(scene.world, pf_query_object(&query, row), NULL));
            scene_add(scene_create(NULL, NO_OBJECT), PF_MOTION);
        }
    }
    ck_assert_uint_eq(visited, 50);
    ck_assert_uint_eq(COUNT_WITH(PF_MOTION), 200);
}
END_TEST

START_TEST(a_destroyed_row_says_so_and_its_memory_is_left_alone) {
    pf_object bullets[200];
    spawn_many("bullet", 200, bullets);
    for (size_t i = 0; i < 200; i++)
        transform_of(bullets[i])->position.y = 7;
    pf_query query = begin((pf_query_desc){.types = {PF_TRANSFORM}});
    ck_assert(pf_query_next(&query));
    ck_assert(pf_query_alive(&query, 0));
    for (size_t i = 0; i < 200; i++)
        ASSERT_OK(pf_destroy(scene.world, bullets[i]));
    ck_assert_uint_eq(COUNT_WITH(0), 0);
    spawn_many("bullet", 200, NULL);
    for (size_t row = 0; row < query.count; row++) {
        ck_assert(!pf_query_alive(&query, row));
        ck_assert(PF_ROW(&query, pf_transform, 0, row)->position.y == 7);
    }
    ck_assert(!pf_query_next(&query));
    pf_query_end(&query);
}
END_TEST

START_TEST(an_added_component_that_goes_inside_keeps_its_memory) {
    pf_type type = _i & 1 ? scene.bulk : scene.cargo;
    pf_object object = scene_create(NULL, NO_OBJECT);
    *(int32_t *)scene_add(object, type) = 7;
    pf_query query = begin((pf_query_desc){.types = {type}});
    ck_assert(pf_query_next(&query));
    scene.counts.fail_all = true;
    ASSERT_OK(_i & 2 ? pf_destroy(scene.world, object) : pf_remove(scene.world, object, type));
    scene.counts.fail_all = false;
    for (int i = 0; i < 100; i++)
        *(int32_t *)scene_add(scene_create(NULL, NO_OBJECT), type) = 8;
    ck_assert_int_eq(*PF_ROW(&query, int32_t, 0, 0), 7);
    memset(query.data[0], 0xFF, _i & 1 ? sizeof(Bulk) : sizeof(Cargo));
    ck_assert(!pf_query_next(&query));
}
END_TEST

START_TEST(a_world_that_ends_inside_a_query_leaks_nothing) {
    scene_add(scene_spawn("ship"), scene.bulk);
    pf_query query = begin((pf_query_desc){.types = {scene.bulk}});
    ck_assert(pf_query_next(&query));
}
END_TEST

START_TEST(destroying_each_row_visits_each_once) {
    spawn_many("ship", 100, NULL);
    pf_query query = begin((pf_query_desc){.types = {PF_COLLIDER}});
    size_t visited = 0;
    while (pf_query_next(&query))
        for (size_t row = 0; row < query.count; row++, visited++)
            ASSERT_OK(pf_destroy(scene.world, scene_find(pf_query_object(&query, row), "/")));
    pf_query_end(&query);
    ck_assert_uint_eq(visited, 100);
    ck_assert_uint_eq(pf_world_count(scene.world), 0);
}
END_TEST

START_TEST(queries_nest_and_may_end_in_any_order) {
    spawn_many("ship", 10, NULL);
    pf_query first = begin((pf_query_desc){.types = {scene.cargo}});
    pf_query second = begin((pf_query_desc){.types = {PF_SPRITE}});
    size_t pairs = 0, sprites = 0;
    while (pf_query_next(&first))
        pairs += first.count * COUNT_WITH(PF_COLLIDER);
    scene_spawn("ship");
    pf_query_end(&first);
    pf_query_end(&first);
    ASSERT_OK(pf_world_trim(scene.world));
    while (pf_query_next(&second))
        sprites += second.count;
    pf_query_end(&second);
    ck_assert_uint_eq(pairs, 400);
    ck_assert_uint_eq(sprites, 20);
    ASSERT_OK(pf_world_trim(scene.world));
}
END_TEST

START_TEST(the_same_calls_give_the_same_order) {
    char *first = NULL;
    for (int run = 0; run < 2; run++) {
        pf_world *world = scene_new_world(NULL);
        pf_object ships[150];
        spawn_many("ship", 150, ships);
        for (size_t i = 0; i < 150; i += 3) {
            ASSERT_OK(pf_destroy(world, ships[i]));
            scene_add(scene_spawn(i % 2 ? "bullet" : "ship"), scene.tag);
            must(pf_clone(world, scene_find(ships[i + 1], "Left"), NULL));
        }
        if (first)
            ASSERT_TEXT(world_snapshot(world), first);
        else
            first = world_snapshot(world);
    }
    free(first);
}
END_TEST

START_TEST(a_query_that_fails_to_begin_is_harmless) {
    scene_spawn("ship");
    pf_query query;
    ASSERT_FAILS(pf_query_begin(&query, scene.world, &(pf_query_desc){.types = {9999}}),
                 PF_ERROR_NOT_FOUND, "9999");
    ck_assert(!pf_query_next(&query));
    pf_query_end(&query);
    ASSERT_OK(pf_world_trim(scene.world));
}
END_TEST

START_TEST(a_type_that_was_not_found_does_not_shorten_a_list) {
    const pf_query_desc descs[] = {{.types = {PF_TRANSFORM, 0, PF_MOTION}},
                                   {.types = {0}},
                                   {.without = {PF_MOTION}},
                                   {.types = {PF_SPRITE}, .without = {0, PF_MOTION}},
                                   {.types = {PF_SPRITE}, .optional = {0, PF_MOTION}},
                                   {.types = PF_TYPES(PF_MOTION, 0)},
                                   {.types = PF_TYPES(0)},
                                   {.types = {PF_MOTION}, .without = PF_TYPES(0)},
                                   {.types = {PF_MOTION}, .optional = PF_TYPES(PF_SPRITE, 0)}};
    pf_query query;
    ASSERT_FAILS(pf_query_begin(&query, scene.world, &descs[_i]), PF_ERROR_NOT_FOUND, "has a 0");
}
END_TEST

START_TEST(a_row_that_lost_a_component_is_not_alive) {
    pf_object objects[4];
    const pf_type types[] = {PF_MOTION, PF_COLLIDER, PF_SPRITE};
    for (size_t i = 0; i < 4; i++) {
        objects[i] =
            i ? must(pf_clone(scene.world, objects[0], NULL)) : scene_create("", NO_OBJECT);
        for (size_t n = 0; n < 3; n++)
            scene_add(objects[i], types[n]);
    }
    ASSERT_OK(pf_destroy(scene.world, objects[0]));
    pf_query query = begin((pf_query_desc){.types = {PF_MOTION}, .optional = {PF_COLLIDER}});
    size_t rows = 0;
    while (pf_query_next(&query))
        for (size_t row = 0; row < query.count; row++, rows++) {
            ck_assert(pf_query_alive(&query, row));
            ASSERT_OK(pf_remove(scene.world, pf_query_object(&query, row), types[rows]));
            ck_assert_int_eq(pf_query_alive(&query, row), types[rows] == PF_SPRITE);
        }
    pf_query_end(&query);
    ck_assert_uint_eq(rows, 3);
}
END_TEST

START_TEST(a_loop_that_is_left_early_hides_nothing_and_leaks_nothing) {
    pf_object bullet = scene_spawn("bullet");
    size_t settled = 0, blocks = 0;
    for (int round = 0; round < 5000; round++) {
        pf_query query = begin((pf_query_desc){.types = {PF_MOTION}});
        ck_assert(pf_query_next(&query));
        ASSERT_OK(pf_destroy(scene.world, bullet));
        bullet = scene_spawn("bullet");
        scene_add(bullet, scene.bulk);
        if (round == 1000) {
            settled = pf_world_measure(scene.world).slot_bytes;
            blocks = scene.counts.blocks;
        }
    }
    ck_assert_uint_eq(pf_world_measure(scene.world).slot_bytes, settled);
    ck_assert_uint_eq(scene.counts.blocks, blocks);
    ck_assert_uint_eq(COUNT_WITH(PF_MOTION), 1);
    ASSERT_OK(pf_world_step(scene.world, 1));
    ck_assert(transform_of(bullet)->position.x == 1);
}
END_TEST

static size_t rows_left(pf_query *query) {
    size_t count = 0;
    while (pf_query_next(query))
        count += query->count;
    return count;
}

START_TEST(each_query_and_each_copy_sees_the_world_of_its_own_beginning) {
    pf_query queries[5];
    for (size_t i = 0; i < 5; i++) {
        spawn_many("bullet", 3, NULL);
        scene_spawn("bullet");
        queries[i] = begin((pf_query_desc){.types = {PF_MOTION}});
    }
    scene_spawn("bullet");
    for (size_t i = 0; i < 5; i++) {
        pf_query copy = queries[i];
        ck_assert_uint_eq(rows_left(&copy), 4 * (i + 1));
        pf_query_end(&copy);
        ck_assert_uint_eq(rows_left(&queries[i]), 4 * (i + 1));
    }
}
END_TEST

START_TEST(a_row_never_names_what_took_over_its_memory) {
    pf_object bullets[1000];
    spawn_many("bullet", 1000, bullets);
    pf_query query = begin((pf_query_desc){.types = {PF_MOTION}});
    ck_assert(pf_query_next(&query));
    for (size_t i = 0; i < 1000; i++)
        ASSERT_OK(pf_destroy(scene.world, bullets[i]));
    if (_i)
        ASSERT_OK(pf_world_trim(scene.world));
    pf_object early = pf_query_object(&query, 0);
    spawn_many("bullet", 1000, NULL);
    ck_assert(!pf_alive(scene.world, early));
    for (size_t row = 0; row < query.count; row++)
        ck_assert(!pf_query_alive(&query, row) &&
                  !pf_alive(scene.world, pf_query_object(&query, row)));
    ck_assert_uint_eq(rows_left(&query), 0);
}
END_TEST

START_TEST(a_reserve_lasts_through_loops_that_destroy_and_spawn) {
    ASSERT_OK(pf_world_reserve(scene.world, scene_prefab("bullet"), 640));
    spawn_many("bullet", 640, NULL);
    scene.counts.fail_all = true;
    for (int frame = 0; frame < 3; frame++)
        for (pf_query query = begin((pf_query_desc){.types = {PF_TRANSFORM}});
             pf_query_next(&query);)
            for (size_t row = 0; row < query.count; row++) {
                const pf_transform *place = PF_ROW(&query, pf_transform, 0, row);
                ASSERT_OK(pf_destroy(scene.world, pf_query_object(&query, row)));
                pf_transform *next = transform_of(scene_spawn("bullet"));
                next->position.y = place->position.y + 1;
                ck_assert(next->position.y == (float)frame + 1);
            }
    scene.counts.fail_all = false;
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_test(tests, a_query_visits_the_objects_that_have_all_its_types);
    tcase_add_test(tests, a_null_descriptor_visits_every_active_object);
    tcase_add_test(tests, a_batch_comes_in_long_runs);
    tcase_add_test(tests, inactive_objects_are_visited_on_request);
    tcase_add_loop_test(tests, added_and_removed_components_count, 0, 2);
    tcase_add_test(tests, a_query_can_exclude_types_and_ask_for_optional_ones);
    tcase_add_test(tests, bad_filters_are_refused);
    tcase_add_test(tests, objects_spawned_inside_are_not_visited);
    tcase_add_test(tests, a_destroyed_row_says_so_and_its_memory_is_left_alone);
    tcase_add_loop_test(tests, an_added_component_that_goes_inside_keeps_its_memory, 0, 4);
    tcase_add_test(tests, a_world_that_ends_inside_a_query_leaks_nothing);
    tcase_add_test(tests, destroying_each_row_visits_each_once);
    tcase_add_test(tests, queries_nest_and_may_end_in_any_order);
    tcase_add_test(tests, the_same_calls_give_the_same_order);
    tcase_add_loop_test(tests, a_type_that_was_not_found_does_not_shorten_a_list, 0, 9);
    tcase_add_test(tests, a_row_that_lost_a_component_is_not_alive);
    tcase_add_test(tests, a_query_that_fails_to_begin_is_harmless);
    tcase_add_test(tests, a_loop_that_is_left_early_hides_nothing_and_leaks_nothing);
    tcase_add_test(tests, each_query_and_each_copy_sees_the_world_of_its_own_beginning);
    tcase_add_loop_test(tests, a_row_never_names_what_took_over_its_memory, 0, 2);
    tcase_add_test(tests, a_reserve_lasts_through_loops_that_destroy_and_spawn);
}
