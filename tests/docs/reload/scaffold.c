/* A live instance follows its prefab only in a merge, and keeps what the program changed. */
#include "docs/scaffold.h"

int main(void) {
    pf_store *store = load_prefabs();
    pf_world *world = create_world(store);
    pf_object bullet = spawn(world, "weapons/bullet");
    check(pf_field_set(world, bullet, "Sprite.layer", pf_int(7)));

    FILE *file = fopen("prefabs/weapons/bullet.prefab.yaml", "w");
    EXPECT(file);
    fputs("components: {Sprite: {layer: 3}, Motion: {drag: 2}}", file);
    fclose(file);
    check(pf_store_load(store, "prefabs"));
    EXPECT(number(world, bullet, "Motion.drag") == 0);
#include "snippet-1.c"
    EXPECT(number(world, bullet, "Motion.drag") == 2);
    EXPECT(number(world, bullet, "Sprite.layer") == 7);
    finish(world);
}
