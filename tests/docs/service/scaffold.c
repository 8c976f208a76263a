/* A game's loop goes on beside its server. */
#include "docs/scaffold.h"

static pf_server *create_on_a_free_port(pf_store *store, const pf_server_desc *desc) {
    pf_server_desc moved = *desc;
    moved.listen = "127.0.0.1:0";
    return pf_server_create(store, &moved);
}
#define pf_server_create create_on_a_free_port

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
