/* A batch with arguments, and the shared data that its goblins name. */
#include "docs/scaffold.h"

typedef struct Item {
    int32_t damage;
    pf_string title;
} Item;

int main(void) {
    pf_store *store = pf_store_create(NULL);
    pf_type item_type =
        PF_REGISTER(store, Item, PF_FIELD(Item, damage, "i32"), PF_FIELD(Item, title, "string"));
    check(pf_store_load(store, "prefabs"));
    pf_world *world = create_world(store);
#include "snippet-1.c"
    EXPECT(number(world, goblins[2], "Fighter.level") == 3);
    EXPECT(number(world, pf_first_child(world, goblins[2]), "Sprite.color.z") == 1);
    EXPECT(number(world, pf_instantiate(world, "chief", NULL), "Fighter.level") == 5);
#include "snippet-2.c"
    finish(world);
}

/* Output:
 * Club does 3
 */
