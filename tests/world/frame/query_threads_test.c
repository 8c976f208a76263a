/* Queries on several threads, while nothing changes the world. */
#include "support/scene.h"

#include <pthread.h>

static void *count_often(void *total) {
    for (int i = 0; i < 100; i++) {
        pf_query query;
        pf_query_begin(&query, scene.world, &(pf_query_desc){.types = {PF_MOTION}});
        while (pf_query_next(&query))
            *(size_t *)total += query.count;
    }
    return NULL;
}

START_TEST(queries_of_a_resting_world_do_not_disturb_each_other) {
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("bullet"), 100, NULL, NULL));
    size_t totals[2] = {0};
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, count_often, &totals[0]), 0);
    count_often(&totals[1]);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    ck_assert(totals[0] == 10000 && totals[1] == 10000);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_test(tests, queries_of_a_resting_world_do_not_disturb_each_other);
}
