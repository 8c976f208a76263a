/* Hearing what was added, changed and removed, as a renderer does. */
#include "example.h"

static void report(pf_tracker *tracker, const char *when) {
    pf_changes changes;
    check(pf_tracker_poll(tracker, &changes));
    printf("%s: %zu added, %zu changed, %zu removed\n", when, changes.added_count,
           changes.changed_count, changes.removed_count);
}

int main(void) {
    pf_store *store = load_prefabs();
    pf_world *world = create_world(store);
    pf_tracker *sprites =
        pf_tracker_create(world, &(pf_query_desc){.types = PF_TYPES(PF_SPRITE, PF_GLOBAL_MATRIX)});
    require(sprites);

    pf_object ship = spawn(world, "ships/fighter"), bullet = spawn(world, "weapons/bullet");
    report(sprites, "spawned");
    report(sprites, "idle");

    pf_sprite *sprite = pf_get(world, bullet, PF_SPRITE);
    sprite->color.w = 0.5f;
    report(sprites, "bullet faded");

    pf_transform *transform = pf_get(world, ship, PF_TRANSFORM);
    transform->position.x += 1; /* its turrets move with it */
    check(pf_destroy(world, bullet));
    report(sprites, "ship moved, bullet gone");

    pf_tracker_destroy(sprites);
    pf_world_destroy(world);
    pf_store_destroy(store);
}

/* Output:
 * spawned: 5 added, 0 changed, 0 removed
 * idle: 0 added, 0 changed, 0 removed
 * bullet faded: 0 added, 1 changed, 0 removed
 * ship moved, bullet gone: 0 added, 4 changed, 1 removed
 */
