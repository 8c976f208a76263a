/* Differences are listed and reverted, and a captured variant holds only its own. */
#include "docs/scaffold.h"

int main(void) {
    pf_world *world = create_world(load_prefabs());
    pf_object ship = spawn(world, "ships/fighter");
    check(pf_field_set(world, ship, "Hull.health", pf_int(12)));
    check(pf_destroy(world, pf_find(world, ship, "Shield")));
#include "snippet-1.c"
    EXPECT(number(world, ship, "Hull.health") == 100);
    EXPECT(named(world, pf_find(world, ship, "Shield"), "Shield"));

    check(pf_field_set(world, ship, "Hull.health", pf_int(250)));
    buffer yaml = {0};
    pf_sink sink = {append_to_buffer, &yaml};
#include "snippet-2.c"
    EXPECT(strstr(yaml.bytes, "prefab: ships/fighter") && strstr(yaml.bytes, "health: 250"));
    EXPECT(!strstr(yaml.bytes, "Pilot"));
    EXPECT(number(world, spawn(world, "ships/veteran"), "Hull.health") == 250);
#include "snippet-3.c"
    EXPECT(number(world, spawn(world, "ships/fighter"), "Hull.health") == 250);
    free(yaml.bytes);
    finish(world);
}

/* Output:
 * Fighter: Hull.health
 */
