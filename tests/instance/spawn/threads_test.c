/* Worlds on several threads share one store. */
#include "support/folder.h"
#include "support/suite.h"

#include <pthread.h>
#include <string.h>

#define THREAD_COUNT 4
#define BATCH 20

typedef struct worker {
    pthread_t thread;
    pthread_barrier_t *start;
    pf_store *store;
    pf_strategy strategy;
    size_t hook_calls, faults;
} worker;

static pf_status read_prototype(const pf_hook_event *event, const void *original,
                                const pf_clone_map *map) {
    (void)map;
    worker *self = event->user;
    self->hook_calls++;
    self->faults +=
        strcmp(pf_string_text(((const pf_sprite *)original)->texture), "hull.png") != 0;
    return PF_OK;
}

static bool is_whole(pf_world *world, pf_object root) {
    const pf_object *gun = pf_field(world, root, "Crew.gun", NULL);
    const pf_string *name = pf_field(world, root, "Crew.names.1", NULL);
    return gun && name && gun->id == pf_find(world, root, "$gun").id &&
           strcmp(pf_string_text(*name), "bo") == 0;
}

static bool play_round(worker *self, pf_world *world) {
    pf_spawn_desc desc = {.strategy = self->strategy};
    pf_object roots[BATCH + 2];
    pf_prefab *prefab = pf_store_find_prefab(self->store, "ship");
    bool good = pf_instantiate_many(world, prefab, BATCH, roots, &desc) == PF_OK;
    roots[BATCH] = pf_instantiate(world, "ship", &desc);
    good = good && pf_create(world, "extra", roots[0]).id;
    roots[BATCH + 1] = good ? pf_clone(world, roots[0], &desc) : (pf_object){0};
    for (size_t i = 0; good && i < BATCH + 2; i++)
        good = is_whole(world, roots[i]) &&
               pf_field_set(world, roots[i], "Crew.names.1", pf_text("mine")) == PF_OK &&
               pf_destroy(world, roots[i]) == PF_OK;
    pf_blueprint *blueprint = pf_blueprint_open(prefab);
    good = good && pf_blueprint_count(blueprint) == 2;
    pf_blueprint_close(blueprint);
    return good;
}

static bool has_its_own_last_error(const worker *self, pf_world *world) {
    const char *name = pf_strategy_name(self->strategy);
    return !pf_instantiate(world, name, NULL).id && strstr(pf_last_error()->message, name);
}

static void *work(void *argument) {
    worker *self = argument;
    pthread_barrier_wait(self->start);
    for (int life = 0; life < 10; life++) {
        pf_world *world = pf_world_create(self->store, &(pf_world_desc){.user = self});
        pf_world_set_hooks(world, PF_SPRITE, &(pf_hooks){.clone = read_prototype});
        for (int round = 0; round < 10; round++)
            self->faults += !play_round(self, world) || !has_its_own_last_error(self, world);
        pf_world_destroy(world);
    }
    return NULL;
}

START_TEST(threads_compile_and_spawn_the_same_prefab_at_once) {
    pf_store *store = pf_store_create(NULL);
    const char *types = "Crew: {fields: {gun: ref, names: list<string>}}";
    const char *ship =
        "components: {Sprite: {texture: hull.png}, Crew: {gun: Gun, names: [al, bo]}}\n"
        "children: [{name: Gun, id: gun}]";
    ASSERT_OK(LOAD_FILES(store, "crew.types.yaml", types, "ship.prefab.yaml", ship));
    pthread_barrier_t start;
    ck_assert_int_eq(pthread_barrier_init(&start, NULL, THREAD_COUNT), 0);
    worker workers[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++) {
        workers[i] = (worker){.start = &start, .store = store, .strategy = (pf_strategy)i};
        ck_assert_int_eq(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREAD_COUNT; i++) {
        ck_assert_int_eq(pthread_join(workers[i].thread, NULL), 0);
        ck_assert_uint_eq(workers[i].faults, 0);
        ck_assert_uint_eq(workers[i].hook_calls, (size_t)100 * (BATCH + 2));
    }
    pthread_barrier_destroy(&start);
    pf_store_destroy(store);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, threads_compile_and_spawn_the_same_prefab_at_once, 0, 3);
}
