/* A registered struct's containers are filled by calls and by path. */
#include "docs/scaffold.h"

int main(void) {
    pf_store *store = pf_store_create(NULL);
#include "snippet-1.c"
    pf_world *world = create_world(store);
    pf_object ship = pf_create(world, "Ship", (pf_object){0});
    ((pf_transform *)pf_add(world, ship, PF_TRANSFORM))->position.x = 4;
#include "snippet-2.c"
#include "snippet-3.c"
    EXPECT(x == 4);
    EXPECT(*(float *)pf_map_get(&ace->resist, pf_text("fire")) == 0.25F);
    EXPECT(strcmp(pf_string_text(*(pf_string *)pf_list_at(&ace->items, 1)), "chaff") == 0);
    finish(world);
}

/* Output:
 * flare
 * 0.5
 */
