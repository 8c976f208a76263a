/* A world on each thread, all spawning from one store. */
#include "example.h"

#include <pthread.h>

typedef struct match {
    pthread_t thread;
    pf_store *store;
    size_t ships, objects;
} match;

static void *play(void *user) {
    match *game = user;
    pf_world *world = create_world(game->store);
    pf_prefab *fighter = pf_store_find_prefab(game->store, "ships/fighter");
    check(pf_instantiate_many(world, fighter, game->ships, NULL, NULL));
    for (int frame = 0; frame < 60; frame++) {
        check(pf_world_merge(world));
        check(pf_world_step(world, 1.0f / 60));
    }
    game->objects = pf_world_count(world);
    pf_world_destroy(world);
    return NULL;
}

int main(void) {
    pf_store *store = load_prefabs();
    match matches[3];
    for (size_t i = 0; i < 3; i++) {
        matches[i] = (match){.store = store, .ships = 100 * (i + 1)};
        if (pthread_create(&matches[i].thread, NULL, play, &matches[i]) != 0)
            return 1;
    }
    check(pf_store_load(store, "prefabs")); /* a reload is safe while they play */
    for (size_t i = 0; i < 3; i++) {
        pthread_join(matches[i].thread, NULL);
        printf("%zu ships are %zu objects\n", matches[i].ships, matches[i].objects);
    }
    pf_store_destroy(store);
}

/* Output:
 * 100 ships are 800 objects
 * 200 ships are 1600 objects
 * 300 ships are 2400 objects
 */
