/* Cloning live objects: references inside the copy follow it, and others stay. */
#include "example.h"

static pf_object reference(pf_world *world, pf_object object, const char *path) {
    pf_object target;
    check(pf_field_get(world, object, path, PF_REF, &target));
    return target;
}

int main(void) {
    pf_store *store = load_prefabs();
    pf_world *world = create_world(store);
    pf_object ace = spawn(world, "ships/ace");
    pf_object ship = spawn(world, "ships/fighter");
    check(pf_field_set(world, ship, "Pilot.leader", pf_ref(ace)));
    check(pf_field_set(world, ship, "Pilot.target", pf_ref(ace))); /* transient */

    pf_object copy = pf_clone(world, ship, NULL);
    check(pf_rename(world, copy, "Copy"));
    pf_object gun = reference(world, copy, "Pilot.main_gun");
    printf("the copy's gun is on %s\n", pf_name(world, pf_parent(world, gun)));
    printf("its leader is %s\n", pf_name(world, reference(world, copy, "Pilot.leader")));
    printf("it has %s target\n", reference(world, copy, "Pilot.target").id ? "a" : "no");

    /* A shallow clone has no children, and keeps every reference. */
    pf_object shallow = pf_clone(world, ship, &(pf_spawn_desc){.shallow = true});
    gun = reference(world, shallow, "Pilot.main_gun");
    printf("a shallow copy's gun is on %s\n", pf_name(world, pf_parent(world, gun)));

    pf_world_destroy(world);
    pf_store_destroy(store);
}

/* Output:
 * the copy's gun is on Copy
 * its leader is Ace
 * it has no target
 * a shallow copy's gun is on Fighter
 */
