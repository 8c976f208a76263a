/* Differences are listed, reverted and applied, and a captured variant holds only its own. */
#include "docs/scaffold.h"

int main(void) {
    pf_store *store = load_prefabs();
    pf_world *world = create_world(store);
    pf_object ship = spawn(world, "ships/fighter");
    check(pf_field_set(world, ship, "Hull.health", pf_int(12)));
    check(pf_destroy(world, pf_find(world, ship, "Shield")));
    {
#include "snippet-1.c"
    } EXPECT(number(world, ship, "Hull.health") == 100);
    EXPECT(named(world, pf_find(world, ship, "Shield"), "Shield"));

    check(pf_field_set(world, ship, "Hull.health", pf_int(120)));
    check(pf_field_set(world, pf_find(world, ship, "Left"), "Sprite.layer", pf_int(7)));
#include "snippet-2.c"
    EXPECT(number(world, spawn(world, "ships/fighter"), "Hull.health") == 120);
    EXPECT(number(world, pf_find(world, ship, "Right"), "Sprite.layer") == 7);
#include "snippet-3.c"

    check(pf_field_set(world, ship, "Hull.health", pf_int(250)));
    buffer yaml = {0};
    pf_sink sink = {append_to_buffer, &yaml};
#include "snippet-4.c"
    EXPECT(strstr(yaml.bytes, "prefab: ships/fighter") && strstr(yaml.bytes, "health: 250"));
    EXPECT(!strstr(yaml.bytes, "Pilot"));
    EXPECT(number(world, spawn(world, "ships/veteran"), "Hull.health") == 250);
#include "snippet-5.c"
    EXPECT(number(world, spawn(world, "ships/fighter"), "Hull.health") == 250);
    free(yaml.bytes);
    finish(world);
}

/* Output:
 * Fighter: Hull.health
 * override, at prefabs/ships/fighter.prefab.yaml:29
 */
