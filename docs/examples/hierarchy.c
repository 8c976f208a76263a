/* Children, paths, and global positions. */
#include "example.h"

static void print_place(const pf_world *world, const char *when, pf_object object) {
    pf_transform place;
    check(pf_global_transform(world, object, &place));
    printf("%s: %.1f, %.1f\n", when, place.position.x, place.position.y);
}

int main(void) {
    pf_store *store = load_prefabs();
    pf_world *world = create_world(store);
    pf_object ship = spawn(world, "ships/fighter");

    for (pf_object child = pf_first_child(world, ship); child.id;
         child = pf_next_sibling(world, child))
        printf("child %s%s\n", pf_name(world, child),
               pf_active(world, child) ? "" : " (inactive)");

    pf_object muzzle = pf_find(world, ship, "Left/Muzzle");
    print_place(world, "the muzzle starts at", muzzle);
    pf_transform *transform = pf_get(world, ship, PF_TRANSFORM);
    transform->position.x = 10;
    print_place(world, "it moves with the ship", muzzle);

    check(pf_detach(world, pf_parent(world, muzzle), PF_ATTACH_KEEP_GLOBAL));
    check(pf_destroy(world, ship));
    print_place(world, "its detached turret outlives the ship", muzzle);

    pf_world_destroy(world);
    pf_store_destroy(store);
}

/* Output:
 * child Left
 * child Right
 * child Engine
 * child Shield (inactive)
 * the muzzle starts at: -0.8, 0.7
 * it moves with the ship: 9.2, 0.7
 * its detached turret outlives the ship: 9.2, 0.7
 */
