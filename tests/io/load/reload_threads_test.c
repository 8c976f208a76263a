/* Threads spawn into their own worlds while a base flips between two versions. */
#include "io/io.h"
#include "support/folder.h"
#include "support/suite.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#define SPAWNERS 3
#define FLIPS 200

static const char *const versions[] = {
    "components: {Sprite: {layer: 0}}",
    "{components: {Sprite: {layer: 1}}, children: [{name: Extra}]}",
};

typedef struct shared {
    pf_store *store;
    atomic_bool over;
    atomic_int seen;
    atomic_size_t faults;
} shared;

/* The version of one copy of the base, or -1 if it is not wholly one. */
static int version_at(pf_world *world, pf_object root, const char *path) {
    pf_object object = pf_find(world, root, path);
    const pf_sprite *sprite = pf_get(world, object, PF_SPRITE);
    return sprite && sprite->layer == (pf_find(world, object, "Extra").id != 0) ? sprite->layer
                                                                                : -1;
}

static void *spawn_until_over(void *user) {
    shared *state = user;
    pf_world *world = pf_world_create(state->store, NULL);
    for (int round = 0; !atomic_load(&state->over); round++) {
        pf_spawn_desc desc = {.strategy = (pf_strategy)(round % 4)};
        pf_object root = pf_instantiate(world, "fleet", &desc);
        int version = version_at(world, root, ".");
        if (version < 0 || version != version_at(world, root, "Direct") ||
            version != version_at(world, root, "Derived") ||
            pf_store_measure(state->store).prefabs != 4 ||
            pf_destroy(world, pf_instantiate(world, "solo", NULL)) != PF_OK ||
            pf_destroy(world, root) != PF_OK)
            atomic_fetch_add(&state->faults, 1);
        atomic_store(&state->seen, version);
        sched_yield();
    }
    pf_world_destroy(world);
    return NULL;
}

START_TEST(each_instance_is_wholly_one_version) {
    const char *file = "base.prefab.yaml";
    test_folder folder = folder_create();
    folder_write(&folder, file, versions[0]);
    folder_write(&folder, "solo.prefab.yaml", "{}");
    folder_write(&folder, "variant.prefab.yaml", "prefab: base");
    folder_write(&folder, "fleet.prefab.yaml",
                 "{prefab: base, children: [{name: Direct, prefab: base},"
                 " {name: Derived, prefab: variant}]}");
    shared state = {.store = pf_store_create(NULL)};
    ASSERT_OK(pf_store_load(state.store, folder.path));
    pthread_t threads[SPAWNERS];
    for (size_t i = 0; i < SPAWNERS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, spawn_until_over, &state), 0);

    for (int flip = 1; flip <= FLIPS; flip++) {
        folder_write(&folder, file, versions[flip % 2]);
        pfi_load_options options = {.changed = &file, .changed_count = flip % 3 != 0};
        ASSERT_OK(pfi_load(state.store, folder.path, &options, NULL));
        ASSERT_OK(pfi_load(state.store, folder.path, &options, NULL));
        while (flip % 5 == 0 && atomic_load(&state.seen) != flip % 2 &&
               !atomic_load(&state.faults))
            sched_yield();
    }
    atomic_store(&state.over, true);
    for (size_t i = 0; i < SPAWNERS; i++)
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
    ck_assert_uint_eq(atomic_load(&state.faults), 0);
    pf_store_destroy(state.store);
    folder_destroy(&folder);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_instance_is_wholly_one_version);
}
