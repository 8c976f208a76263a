/* Spawns with whichever build of the runtime it is linked to. */
#include "spawner.h"
#include "pack.h"

static pf_world *world;
static pf_prefab *prefab;
static pf_object roots[INSTANCES];

static void open_world(const char *pack, const char *name) {
    pf_store *store = open_pack(pack);
    world = pf_world_create(store, NULL);
    prefab = pf_store_find_prefab(store, name);
    require(pf_world_reserve(world, prefab, INSTANCES) == PF_OK);
    pf_store_destroy(store);
}

static void spawn_singly(void) {
    const char *name = pf_prefab_name(prefab);
    for (size_t at = 0; at < INSTANCES; at++) {
        roots[at] = pf_instantiate(world, name, NULL);
        require(roots[at].id != 0);
    }
}

static void spawn_together(void) {
    require(pf_instantiate_many(world, prefab, INSTANCES, roots, NULL) == PF_OK);
}

static void destroy_all(void) {
    require(pf_destroy_many(world, roots, INSTANCES) == PF_OK);
}

static void close_world(void) {
    pf_world_destroy(world);
}

const spawner_calls spawner = {
    open_world, {spawn_singly, spawn_together}, destroy_all, close_world};
