/* Queries visit what they ask for, an instruction waits its time, and drag settles as stated. */
#include "docs/scaffold.h"

static int with_sprite, without_sprite;

static void draw(const pf_transform *transform, const pf_sprite *sprite) {
    EXPECT(transform->scale.x == 1);
    ++*(sprite ? &with_sprite : &without_sprite);
}

static void count_turrets(pf_store *store) {
    pf_world *world = create_world(store);
    spawn(world, "weapons/turret");
    spawn(world, "ships/fighter");
#include "snippet-1.c"
    pf_world_destroy(world);
}

static void query_plainly(pf_world *world) {
#include "snippet-2.c"
    EXPECT(with_sprite == 2 && without_sprite == 0);
}

static void query_with_filters(pf_world *world) {
    with_sprite = 0;
#include "snippet-3.c"
    EXPECT(with_sprite == 1 && without_sprite == 1);
}

#include "snippet-4.c"

static void only_the_dying_drop_loot(pf_store *store) {
    pf_world *world = create_world(store);
    check(pf_world_set_hooks(world, PF_MOTION, &(pf_hooks){.destroy = drop_loot}));
    check(pf_unload(world, spawn(world, "weapons/bullet")));
    EXPECT(pf_world_count(world) == 0);
    check(pf_destroy(world, spawn(world, "weapons/bullet")));
    EXPECT(pf_world_count(world) == 1);
    pf_world_destroy(world);
}

int main(void) {
    pf_world *world = create_world(load_prefabs());
    pf_object ship = spawn(world, "weapons/bullet"); /* with a Sprite and a Collider */
    spawn(world, "weapons/turret");                  /* with a Sprite, and a child with neither */
    query_plainly(world);
    query_with_filters(world);

#include "snippet-5.c"
    check(pf_world_step(world, 2.25F));
    EXPECT(number(world, ship, "Sprite.color.w") == 1);
    check(pf_world_step(world, 0.25F));
    EXPECT(number(world, ship, "Sprite.color.w") == 0);

    check(pf_set(world, ship, PF_MOTION, &(pf_motion){.acceleration.x = 50, .drag = 1}));
    for (int i = 0; i < 2000; i++)
        check(pf_world_step(world, 0.01F));
    printf("%.1f\n", number(world, ship, "Motion.velocity.x"));
    only_the_dying_drop_loot(pf_world_store(world));
    count_turrets(pf_world_store(world));
    finish(world);
}

/* Output:
 * 49.5
 * 3 turrets, with their variants and those that ships carry
 */
