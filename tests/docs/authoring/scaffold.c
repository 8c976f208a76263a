/* The generated header serves the store that the guide has built. */
#include "docs/scaffold.h"
#include "types.h"

int main(void) {
    pf_store *store = pf_store_create(NULL);
    pf_world *world = create_world(store);
#include "snippet-1.c"
    EXPECT(pilot->health == 150 && pf_list_count(&pilot->items) == 2);
    EXPECT(named(world, pilot->aim, "Muzzle"));
    finish(world);
}
