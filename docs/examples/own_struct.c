/* Your own struct as a component. Prefab files fill it in by field name. */
#include "example.h"

typedef struct Range {
    float min, max;
} Range;

/* It has each field that a prefab sets, in any order. */
typedef struct Gun {
    Range range;
    bool automatic;
    float reload_seconds;
    uint16_t rounds;
    pf_object muzzle;
    pf_string shot;
    float heat;
} Gun;

int main(void) {
    pf_store *store = pf_store_create(NULL);
    require(PF_REGISTER(store, Range, PF_FIELD(Range, min, "f32"), PF_FIELD(Range, max, "f32")));
    pf_type gun_type =
        PF_REGISTER(store, Gun, PF_FIELD(Gun, range, "Range"), PF_FIELD(Gun, automatic, "bool"),
                    PF_FIELD(Gun, reload_seconds, "f32"), PF_FIELD(Gun, rounds, "u16"),
                    PF_FIELD(Gun, muzzle, "ref"), PF_FIELD(Gun, shot, "prefab"),
                    PF_FIELD_WITH(Gun, heat, "f32", PF_FIELD_TRANSIENT));
    require(gun_type);
    check(pf_store_load(store, "prefabs"));
    pf_world *world = create_world(store);

    pf_object launcher = spawn(world, "weapons/launcher");
    Gun *gun = pf_get(world, launcher, gun_type);
    printf("fires %s from %s every %g seconds\n", pf_string_text(gun->shot),
           pf_name(world, gun->muzzle), gun->reload_seconds);

    /* Plain fields are written directly, and the struct needs no clone code. */
    gun->rounds--;
    gun->heat = 90;
    const Gun *copy = pf_get(world, pf_clone(world, launcher, NULL), gun_type);
    require(copy);
    printf("its clone has %d rounds and a heat of %g\n", copy->rounds, copy->heat);

    pf_world_destroy(world);
    pf_store_destroy(store);
}

/* Output:
 * fires weapons/missile from Muzzle every 3 seconds
 * its clone has 7 rounds and a heat of 0
 */
