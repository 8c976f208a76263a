/* Visiting every object that has some components, and destroying on the way. */
#include "example.h"

int main(void) {
    pf_store *store = load_prefabs();
    pf_world *world = create_world(store);
    for (int speed = 1; speed <= 1000; speed++) {
        pf_motion *motion = pf_get(world, spawn(world, "weapons/bullet"), PF_MOTION);
        motion->velocity.y = (float)speed;
    }
    check(pf_world_step(world, 1));

    pf_query query;
    check(pf_query_begin(&query, world,
                         &(pf_query_desc){.types = PF_TYPES(PF_TRANSFORM, PF_MOTION)}));
    while (pf_query_next(&query))
        for (size_t row = 0; row < query.count; row++)
            if (PF_ROW(&query, pf_transform, 0, row)->position.y > 250)
                check(pf_destroy(world, pf_query_object(&query, row)));
    printf("%zu of 1000 bullets are still in range\n", pf_world_count(world));

    pf_world_destroy(world);
    pf_store_destroy(store);
}

/* Output:
 * 250 of 1000 bullets are still in range
 */
