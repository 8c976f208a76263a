/* Spawning by name: one instance, a batch, and a name that is wrong. */
#include "example.h"

int main(void) {
    pf_store *store = load_prefabs();
    pf_world *world = create_world(store);

    pf_object fighter = pf_instantiate(world, "ships/fighter", NULL);
    require(fighter.id);
    printf("%s is %zu objects\n", pf_name(world, fighter), pf_world_count(world));

    /* Look the name up once, and make the whole batch in one call. */
    pf_prefab *bullet = pf_store_find_prefab(store, "weapons/bullet");
    pf_transform places[100];
    pf_object bullets[100];
    for (int i = 0; i < 100; i++) {
        places[i] = pf_transform_identity();
        places[i].position.x = (float)i;
    }
    check(
        pf_instantiate_many(world, bullet, 100, bullets, &(pf_spawn_desc){.transforms = places}));
    const pf_transform *last = pf_get(world, bullets[99], PF_TRANSFORM);
    printf("the last bullet is at x = %g\n", last->position.x);

    check(pf_destroy(world, fighter));
    printf("%zu objects are left\n", pf_world_count(world));

    if (!pf_instantiate(world, "ships/figter", NULL).id)
        puts(pf_last_error()->message);

    pf_world_destroy(world);
    pf_store_destroy(store);
}

/* Output:
 * Fighter is 8 objects
 * the last bullet is at x = 99
 * 100 objects are left
 * unknown prefab 'ships/figter'; did you mean 'ships/fighter'?
 */
