/* Placing copies, the `keep` flag, a clone hook, and reading a blueprint. */
#include "docs/scaffold.h"

typedef struct Body {
    pf_object anchor;
    int *shape;
} Body;

static int shapes[2] = {7};

/* There is room for one. */
static int *duplicate_shape(const int *shape) {
    if (shapes[1])
        return NULL;
    shapes[1] = *shape;
    return &shapes[1];
}

#include "snippet-1.c"
#include "snippet-4.c"

static void copies_are_placed(pf_store *store, pf_world *world) {
#include "snippet-2.c"
    EXPECT(number(world, ships[0], "Transform.position.x") == -5);
    EXPECT(number(world, ships[1], "Transform.position.x") == 5);
    EXPECT(number(world, ships[1], "Transform.scale.x") == 1);
}

static void the_siege_appears(pf_store *store, pf_world *world) {
#include "snippet-3.c"
    EXPECT(done && pf_child_count(world, root) > 0);
}

static void kept_references_stay(pf_store *store, pf_world *world) {
    pf_object slime = pf_create(world, "Slime", (pf_object){0});
    require(pf_add(world, slime, pf_store_find_type(store, "Slime")));
    check(pf_field_set(world, slime, "Slime.eye", pf_ref(pf_create(world, "Eye", slime))));
    check(pf_field_set(world, slime, "Slime.ancestor", pf_ref(slime)));
    pf_object copy = pf_clone(world, slime, NULL);
    const pf_object *eye = pf_field(world, copy, "Slime.eye", NULL);
    const pf_object *ancestor = pf_field(world, copy, "Slime.ancestor", NULL);
    EXPECT(eye->id == pf_first_child(world, copy).id && ancestor->id == slime.id);
}

static void the_hook_copies_or_fails(pf_store *store) {
    pf_type body_type =
        PF_REGISTER(store, Body, PF_OPAQUE(Body, anchor), PF_FIELD(Body, shape, "pointer"));
    pf_world *world = create_world(store);
#include "snippet-5.c"
    pf_object crate = pf_create(world, "Crate", (pf_object){0});
    *(Body *)pf_add(world, crate, body_type) = (Body){crate, shapes};
    pf_object copy = pf_clone(world, crate, NULL);
    const Body *body = pf_get(world, copy, body_type);
    EXPECT(body->anchor.id == copy.id && body->shape == &shapes[1]);
    EXPECT(!pf_clone(world, crate, NULL).id && pf_last_error()->status == PF_ERROR_CALLBACK);
    EXPECT(pf_world_count(world) == 2);
    pf_world_destroy(world);
    pf_store_destroy(store);
}

int main(void) {
    pf_store *store = load_prefabs();
    check(pf_store_load(store, "game"));
    pf_world *world = create_world(store);
    copies_are_placed(store, world);
    the_siege_appears(store, world);
    kept_references_stay(store, world);
#include "snippet-6.c"
    finish(world);
    the_hook_copies_or_fails(pf_store_create(NULL));
}

/* Output:
 * effects/shield.png
 */
