/* Saving a world, and restoring it with its references, groups and instructions. */
#include "example.h"

int main(void) {
    pf_store *store = load_prefabs();
    pf_world *world = create_world(store);
    pf_object ace = spawn(world, "ships/ace");
    pf_object ship = spawn(world, "ships/fighter");
    check(pf_field_set(world, ship, "Hull.health", pf_int(12)));
    check(pf_field_set(world, ship, "Pilot.leader", pf_ref(ace)));
    check(pf_group_add(world, "players", ship));
    check(pf_schedule(world, ship, 5, "Hull.health", pf_int(100)));

    buffer save = {0}; /* pf_world_save_file writes a file instead */
    check(pf_world_save(world, (pf_sink){append_to_buffer, &save}, NULL));
    pf_world_destroy(world);

    world = create_world(store);
    pf_restored *restored = pf_world_restore(world, save.bytes, save.size, NULL);
    require(restored);
    printf("restored %zu roots\n", restored->root_count);
    pf_restored_free(restored);
    free(save.bytes);

    /* Handles are new, so find things again by group or among the roots. */
    require(pf_group_members(world, "players", &ship, 1) == 1);
    const pf_object *leader = pf_field(world, ship, "Pilot.leader", NULL);
    const int32_t *health = pf_field(world, ship, "Hull.health", NULL);
    printf("%s follows %s, with health %d\n", pf_name(world, ship), pf_name(world, *leader),
           *health);
    check(pf_world_step(world, 5));
    printf("five seconds later it has %d\n", *health);

    pf_world_destroy(world);
    pf_store_destroy(store);
}

/* Output:
 * restored 2 roots
 * Fighter follows Ace, with health 12
 * five seconds later it has 100
 */
