/* Runs over tall prefabs, whose types are scattered over the tree, held to pf_get. */
#include "support/scene.h"
#include "world/world.h"

#include <stdlib.h>

#define NODES 700
#define COPIES 3
#define TYPES 4

static pf_object objects[COPIES * NODES];
static pf_type types[TYPES];

static int by_index(const void *a, const void *b) {
    uint32_t left = pfi_index(*(const pf_object *)a), right = pfi_index(*(const pf_object *)b);
    return (left > right) - (left < right);
}

/* A type is on every `spacing`th node; with a spacing of 0, on some at random. */
static void spawn_levels(const size_t spacings[TYPES], uint64_t *random) {
    types[0] = PF_TRANSFORM, types[1] = scene.cargo, types[2] = PF_MOTION, types[3] = scene.bulk;
    pf_object root = scene_create(NULL, NO_OBJECT);
    for (size_t node = 1; node < NODES; node++) {
        pf_object child = scene_create(NULL, root);
        for (size_t i = 0; i < TYPES; i++)
            if (spacings[i] ? node % spacings[i] == 1 % spacings[i] : !random_below(random, 5))
                scene_add(child, types[i]);
    }
    ck_assert(pf_capture(scene.world, root, "level", NULL));
    ASSERT_OK(pf_destroy(scene.world, root));
    for (size_t count = 0; count < (size_t)COPIES * NODES;) {
        root = scene_spawn("level");
        for (pf_object at = root; at.id; at = pf_next_in_tree(scene.world, root, at))
            objects[count++] = at;
    }
    qsort(objects, PFI_COUNT_OF(objects), sizeof *objects, by_index);
}

static bool matches(const pf_query_desc *desc, pf_object object) {
    for (size_t i = 0; desc->types[i] != PF_TYPES_END; i++)
        if (!pf_get(scene.world, object, desc->types[i]))
            return false;
    return !(desc->without[0] && pf_get(scene.world, object, desc->without[0])) &&
           (desc->include_inactive ? pf_alive : pf_active_in_hierarchy)(scene.world, object);
}

/* Goes on in `objects` from `*next`, and gives the number of runs. */
static size_t follow(pf_query *query, const pf_query_desc *desc, size_t *next) {
    size_t runs = 0;
    for (; pf_query_next(query); runs++) {
        bool right = query->count > 0 && query->count <= 64;
        for (size_t row = 0; right && row < query->count; row++) {
            while (*next < PFI_COUNT_OF(objects) - 1 && !matches(desc, objects[*next]))
                ++*next;
            pf_object object = objects[(*next)++];
            right = pf_query_object(query, row).id == object.id && pf_query_alive(query, row);
            size_t i = 0;
            for (; desc->types[i] != PF_TYPES_END; i++)
                right &=
                    PF_ROW(query, void, i, row) == pf_get(scene.world, object, desc->types[i]);
            if (desc->optional[0])
                right &= (query->data[i] ? PF_ROW(query, void, i, row) : NULL) ==
                         pf_get(scene.world, object, desc->optional[0]);
        }
        if (!right)
            ck_abort_msg("run %zu is wrong", runs);
    }
    return runs;
}

/* In as many parts as it takes, up to `most`. */
static size_t assert_query(const pf_query_desc *desc, size_t most) {
    pf_query whole;
    uint32_t bounds[10];
    size_t next = 0, runs = 0;
    ASSERT_OK(pf_query_begin(&whole, scene.world, desc));
    size_t count = pfi_query_divide(&whole, bounds, most);
    for (size_t i = 0; i < count; i++) {
        pf_query part = whole;
        pfi_query_confine(&part, bounds[i], bounds[i + 1]);
        runs += follow(&part, desc, &next);
    }
    for (; next < PFI_COUNT_OF(objects); next++)
        if (matches(desc, objects[next]))
            ck_abort_msg("object %zu was missed", next);
    return runs;
}

START_TEST(objects_with_the_same_types_come_in_long_runs) {
    uint64_t random = 1;
    spawn_levels((size_t[]){1, 0, 1, 1}, &random);
    pf_query_desc desc = {.types = PF_TYPES(PF_TRANSFORM, scene.cargo)};
    ck_assert_uint_le(assert_query(&desc, 1), COPIES * 4);
}
END_TEST

START_TEST(any_spacing_with_any_edits_gives_each_match_once) {
    static const size_t choices[] = {0, 1, 1, 2, 3, 6, 10, 70, 300};
    uint64_t random = (uint64_t)_i + 1;
    size_t spacings[TYPES];
    for (size_t i = 0; i < TYPES; i++)
        spacings[i] = choices[random_below(&random, PFI_COUNT_OF(choices))];
    spawn_levels(spacings, &random);
    for (int round = 0; round < 40; round++) {
        pf_query_desc desc = {.include_inactive = !random_below(&random, 3)};
        size_t first = random_below(&random, TYPES), count = 1 + random_below(&random, 3);
        for (size_t i = 0; i < count; i++)
            desc.types[i] = types[(first + i) % TYPES];
        desc.types[count] = PF_TYPES_END;
        pf_type filters[] = {0, 0, PF_SPRITE, types[(first + count) % TYPES]};
        desc.without[0] = filters[random_below(&random, 4)];
        desc.optional[0] = filters[random_below(&random, 4)];
        assert_query(&desc, 1 + random_below(&random, 9));

        pf_object object = objects[1 + random_below(&random, NODES - 1)];
        pf_type type = types[random_below(&random, TYPES)];
        if (round % 4 == 0)
            pf_destroy(scene.world, object);
        else if (round % 4 == 1)
            pf_set_active(scene.world, object, false);
        else if (pf_remove(scene.world, object, type) != PF_OK)
            pf_add(scene.world, object, type);
    }
}
END_TEST

START_TEST(an_edit_between_runs_of_one_page_counts) {
    pf_object bullets[20];
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("bullet"), 20, bullets, NULL));
    ASSERT_OK(pf_destroy_many(scene.world, (pf_object[]){bullets[1], bullets[3]}, 2));
    pf_query query;
    ASSERT_OK(pf_query_begin(&query, scene.world, &(pf_query_desc){.types = {PF_MOTION}}));
    ck_assert(pf_query_next(&query) && query.count == 1);
    if (_i == 0)
        ASSERT_OK(pf_destroy(scene.world, bullets[2]));
    else if (_i == 1)
        ASSERT_OK(pf_set_active(scene.world, bullets[2], false));
    else
        ASSERT_OK(pf_remove(scene.world, bullets[2], PF_MOTION));
    ck_assert(pf_query_next(&query) && query.count == 16);
    ASSERT_SAME(pf_query_object(&query, 0), bullets[4]);
    ck_assert(!pf_query_next(&query));
}
END_TEST

START_TEST(a_query_looks_only_at_the_pages_of_its_types) {
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("ship"), 3000, NULL, NULL));
    pf_object lone = scene_spawn("bullet");
    scene_add(lone, scene.tag);
    pf_query query;
    uint32_t bounds[101];
    pf_query_desc desc = {.types = PF_TYPES(PF_TRANSFORM, scene.tag)};
    ASSERT_OK(pf_query_begin(&query, scene.world, &desc));
    ck_assert_uint_eq(pfi_query_divide(&query, bounds, 100), 1);
    ASSERT_OK(pf_remove(scene.world, lone, scene.tag));
    ASSERT_OK(pf_world_trim(scene.world));
    ck_assert_uint_eq(pfi_query_divide(&query, bounds, 100), 0);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_test(tests, objects_with_the_same_types_come_in_long_runs);
    tcase_add_loop_test(tests, any_spacing_with_any_edits_gives_each_match_once, 0, 30);
    tcase_add_loop_test(tests, an_edit_between_runs_of_one_page_counts, 0, 3);
    tcase_add_test(tests, a_query_looks_only_at_the_pages_of_its_types);
}
