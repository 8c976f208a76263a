/* A very deep hierarchy needs very little stack. */
#include "support/scene.h"

#include <pthread.h>

#define DEPTH 100000
#define STACK_SIZE ((size_t)256 * 1024)

static size_t hook_calls;

static void count_call(const pf_hook_event *event) {
    (void)event;
    hook_calls++;
}

static pf_object build_chain(pf_object *tip) {
    pf_object root = scene_create("top", NO_OBJECT);
    *tip = root;
    for (int depth = 1; depth < DEPTH; depth++) {
        *tip = scene_create(NULL, *tip);
        if (depth % 100 == 0)
            ((pf_transform *)scene_add(*tip, PF_TRANSFORM))->position.x = 1;
    }
    ((Links *)scene_add(root, scene.links))->target = *tip;
    ((Links *)scene_add(*tip, scene.links))->target = root;
    return root;
}

static void assert_chain(pf_object root) {
    pf_object tip = root;
    size_t depth = 0;
    for (pf_object next = root; next.id; next = pf_next_in_tree(scene.world, root, next), depth++)
        tip = next;
    ck_assert_uint_eq(depth, DEPTH);
    ASSERT_SAME(links_of(root)->target, tip);
    ASSERT_SAME(links_of(tip)->target, root);
    ASSERT_SAME(scene_find(tip, "/"), root);
    pf_transform transform;
    ASSERT_OK(pf_global_transform(scene.world, tip, &transform));
    ck_assert_float_eq(transform.position.x, 999);
    ck_assert_int_eq(pf_attach(scene.world, root, tip, PF_ATTACH_KEEP_LOCAL), PF_ERROR_CYCLE);
    ASSERT_OK(pf_set_active(scene.world, root, false));
    ck_assert(!pf_active_in_hierarchy(scene.world, tip));
    ASSERT_OK(pf_set_active(scene.world, root, true));
}

static void *clone_and_destroy(void *desc) {
    pf_world *world = scene.world;
    pf_object tip, root = build_chain(&tip);
    pf_object copy = must(pf_clone(world, root, desc));
    ASSERT_OK(pf_destroy(world, root));
    ck_assert(!pf_alive(world, tip));

    hook_calls = 0;
    ASSERT_OK(pf_world_set_hooks(world, PF_TRANSFORM,
                                 &(pf_hooks){.create = count_call, .destroy = count_call}));
    assert_chain(must(pf_clone(world, copy, desc)));
    ASSERT_OK(pf_destroy(world, copy));
    ck_assert_uint_eq(pf_world_count(world), DEPTH);
    scene_new_world(NULL);
    ck_assert_uint_eq(hook_calls, 2997);
    return NULL;
}

START_TEST(a_deep_chain_is_cloned_and_destroyed_on_a_small_stack) {
    pthread_attr_t attributes;
    pthread_t thread;
    ck_assert_int_eq(pthread_attr_init(&attributes), 0);
    ck_assert_int_eq(pthread_attr_setstacksize(&attributes, STACK_SIZE), 0);
    pf_spawn_desc desc = *SPAWN();
    ck_assert_int_eq(pthread_create(&thread, &attributes, clone_and_destroy, &desc), 0);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    ADD_STRATEGY_TEST(tests, a_deep_chain_is_cloned_and_destroyed_on_a_small_stack);
}
