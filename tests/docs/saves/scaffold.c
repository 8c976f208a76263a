/* A world comes back whole, and a streamed level finds the objects outside it again. */
#include "docs/scaffold.h"

#include "snippet-2.c"

static void a_world_comes_back(pf_world *world) {
    pf_world *other_world = create_world(pf_world_store(world));
#include "snippet-1.c"
    EXPECT(pf_world_count(other_world) == pf_world_count(world));
    pf_world_destroy(other_world);
}

int main(void) {
    pf_world *world = create_world(load_prefabs());
    pf_object game = pf_create(world, "Game", (pf_object){0});
    pf_object hero = pf_create(world, "Hero", game);
    pf_object cave = pf_create(world, "Cave", game);
    pf_object ship = pf_instantiate(world, "ships/fighter", &(pf_spawn_desc){.parent = cave});
    check(pf_field_set(world, ship, "Pilot.leader", pf_ref(hero)));
    a_world_comes_back(world);

#include "snippet-3.c"
    EXPECT(!pf_alive(world, ship));
    const pf_object *leader =
        pf_field(world, pf_find(world, game, "Cave/Fighter"), "Pilot.leader", NULL);
    EXPECT(leader && leader->id == hero.id);
    finish(world);
}
