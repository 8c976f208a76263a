/* Hooks that keep an engine resource in step with a component, and drop loot. */
#include "example.h"

typedef struct renderer {
    int sprites;
} renderer;

static const char *texture_of(const pf_hook_event *event) {
    const pf_sprite *sprite = event->component;
    return pf_string_text(sprite->texture);
}

static void acquire(const pf_hook_event *event) {
    renderer *screen = event->user;
    printf("acquire %s (%d held)\n", texture_of(event), ++screen->sprites);
}

static void release(const pf_hook_event *event) {
    renderer *screen = event->user;
    printf("release %s (%d held)\n", texture_of(event), --screen->sprites);
}

static void update(const pf_hook_event *event) {
    printf("update to %s\n", texture_of(event));
}

static void drop_loot(const pf_hook_event *event) {
    if (event->cause != PF_CAUSE_EDIT)
        return;
    pf_transform place;
    check(pf_global_transform(event->world, event->object, &place));
    pf_instantiate(event->world, "world/power_up", &(pf_spawn_desc){.transforms = &place});
}

int main(void) {
    renderer screen = {0};
    pf_store *store = load_prefabs();
    pf_world *world = pf_world_create(store, NULL);
    pf_hooks drawing = {.create = acquire, .destroy = release, .changed = update, .user = &screen};
    check(pf_world_set_hooks(world, PF_SPRITE, &drawing));
    check(pf_world_set_hooks(world, PF_MOTION, &(pf_hooks){.destroy = drop_loot}));

    pf_object missile = spawn(world, "weapons/missile");
    check(pf_field_set(world, missile, "Sprite.texture", pf_text("armed.png")));

    check(pf_destroy(world, missile)); /* runs the destroy hooks, children first */

    pf_world_destroy(world); /* another cause, so nothing drops */
    pf_store_destroy(store);
}

/* Output:
 * acquire weapons/missile.png (1 held)
 * acquire effects/flame.png (2 held)
 * update to armed.png
 * release effects/flame.png (1 held)
 * release armed.png (0 held)
 * acquire world/power_up.png (1 held)
 * release world/power_up.png (0 held)
 */
