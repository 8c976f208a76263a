/* A tracker hears of a child whose parent moved, and a job replaces bullets that have faded. */
#include "docs/scaffold.h"

#include <stdlib.h>

static pf_object ship;
static int drawn, shown, updated, hidden;

static void draw_at(const float matrix[16], const pf_sprite *sprite) {
    drawn += matrix[15] == 1 && sprite->color.w > 0;
}

static bool next_frame(pf_world *world) {
    static int frame;
    if (++frame == 2)
        check(pf_field_set(world, ship, "Transform.position.x", pf_float(1)));
    if (frame == 3)
        check(pf_destroy(world, ship));
    return frame < 5;
}

static void show(pf_object object) {
    shown += object.id != 0;
}

static void update(pf_object object) {
    updated += object.id != 0;
}

static void hide(pf_object object) {
    hidden += object.id != 0;
}

#include "snippet-4.c"

int main(void) {
    pf_world *world = create_world(load_prefabs());
    ship = spawn(world, "ships/fighter");
#include "snippet-1.c"
#include "snippet-2.c"
    EXPECT(shown > 1 && drawn == shown && updated == shown && hidden == shown);

    pf_object bullet = spawn(world, "weapons/bullet"), root;
#include "snippet-3.c"
    EXPECT(count == 1 && number(world, bullet, "Transform.position.x") == 1);

    float seconds = 1;
    pf_scheduler scheduler = {0};
#include "snippet-5.c"
    EXPECT(!pf_alive(world, bullet) && pf_world_roots(world, &root, 1) == 1);
    printf("%s %g\n", pf_name(world, root), number(world, root, "Motion.drag"));
    finish(world);
}

/* Output:
 * Spark 8
 */
