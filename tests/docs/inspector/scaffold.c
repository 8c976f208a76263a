/* A game with an inspector plays on while no one has paused it. */
#include "docs/scaffold.h"

/* The address differs from run to run. */
static void expect_address(const char *line) {
    EXPECT(strstr(line, "http://127.0.0.1:") == line && strstr(line, "/#"));
}
#define puts expect_address

int main(void) {
    pf_store *store = load_prefabs();
    pf_world *world = create_world(store);
    pf_object bullet = spawn(world, "weapons/bullet");
    const float seconds = 0.5F;
    int frames = 0;
#define playing (frames++ < 2)
#include "snippet-1.c"
    EXPECT(number(world, bullet, "Transform.position.y") == 40);
    finish(world);
}
