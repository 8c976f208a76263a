/* Named groups of objects, and instructions that set a field after a delay. */
#include "example.h"

int main(void) {
    pf_store *store = load_prefabs();
    pf_world *world = create_world(store);
    pf_object wing[3];
    for (int i = 0; i < 3; i++)
        check(pf_group_add(world, "wing", spawn(world, "ships/fighter")));

    /* They break formation one second apart. */
    size_t count = pf_group_members(world, "wing", wing, 3);
    for (size_t i = 0; i < count; i++)
        check(pf_schedule(world, wing[i], (float)i + 0.5f, "Motion.acceleration.x", pf_float(5)));

    for (int second = 1; second <= 3; second++) {
        check(pf_world_step(world, 1));
        printf("after %d s:", second);
        for (size_t i = 0; i < count; i++) {
            const pf_motion *motion = pf_get(world, wing[i], PF_MOTION);
            printf(" %g", motion->acceleration.x);
        }
        printf("\n");
    }

    check(pf_destroy(world, wing[0]));
    printf("%zu are left in the wing\n", pf_group_members(world, "wing", NULL, 0));

    pf_world_destroy(world);
    pf_store_destroy(store);
}

/* Output:
 * after 1 s: 5 0 0
 * after 2 s: 5 5 0
 * after 3 s: 5 5 5
 * 2 are left in the wing
 */
