/* The frame loop starts its level once the load is done, and then moves it. */
#include "docs/scaffold.h"

static bool running = true, started;
static const float seconds = 0.5F;
static pf_object bullet;

static void show_error(const pf_error *error) {
    puts(error->message);
    running = false;
}

static bool start_level(pf_world *world) {
    bullet = spawn(world, "weapons/bullet");
    return true;
}

static void update(pf_world *world) {
    (void)world;
    running = running && !started;
}

static void draw(pf_world *world) {
    if (started)
        printf("y = %g\n", number(world, bullet, "Transform.position.y"));
}

int main(void) {
#include "snippet-1.c"
    check(pf_last_error()->status);
}

/* Output:
 * y = 20
 */
