/* The loading screen ends when the store has its content. */
#include "docs/scaffold.h"

static void draw_loading_screen(float progress) {
    EXPECT(progress >= 0 && progress <= 1);
}

int main(void) {
    pf_store *store = pf_store_create(NULL);
#include "snippet-1.c"
    pf_world *world = create_world(store);
    EXPECT(named(world, spawn(world, "ships/fighter"), "Fighter"));
    finish(world);
}
