/* A game's loop goes on beside its server. */
#include "docs/scaffold.h"

/* The page's `prefab serve` has the default socket. */
static pf_server *create_beside_it(pf_store *store, const pf_server_desc *desc) {
    pf_server_desc moved = *desc;
    moved.socket = "game.sock";
    return pf_server_create(store, &moved);
}
#define pf_server_create create_beside_it

int main(void) {
    pf_store *store = load_prefabs();
    pf_world *world = create_world(store);
    pf_object bullet = spawn(world, "weapons/bullet");
    const float seconds = 0.5F;
    int frames = 0;
#define playing (frames++ < 2)
#include "snippet-1.c"
    EXPECT(number(world, bullet, "Transform.position.y") == 40);
    /* The page's shell commands put this one into the folder. */
    EXPECT(named(world, spawn(world, "ships/mine"), "Mine"));
    finish(world);
}
