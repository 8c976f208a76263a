/* Editing an instance, listing its differences, and storing them as a variant. */
#include "example.h"

int main(void) {
    pf_store *store = load_prefabs();
    pf_world *world = create_world(store);
    pf_object ship = spawn(world, "ships/fighter");
    check(pf_field_set(world, ship, "Hull.health", pf_int(40)));
    check(pf_destroy(world, pf_find(world, ship, "Right")));

    pf_differences *differences = pf_differences_of(world, ship);
    require(differences);
    for (size_t i = 0; i < differences->count; i++) {
        const pf_difference *item = &differences->items[i];
        if (item->kind == PF_DIFFERENCE_FIELD)
            printf("changed %s\n", item->field);
        else if (item->kind == PF_DIFFERENCE_OBJECT_REMOVED)
            printf("removed %s\n", pf_blueprint_name(differences->blueprint, item->original));
    }
    pf_differences_free(differences);

    pf_prefab *scout = pf_capture(world, ship, "ships/scout", &(pf_capture_desc){.variant = true});
    buffer file = {0};
    check(pf_prefab_write_yaml(scout, (pf_sink){append_to_buffer, &file}));
    printf("%s", file.bytes);
    free(file.bytes);

    printf("a scout has %zu children\n", pf_child_count(world, spawn(world, "ships/scout")));
    check(pf_revert(world, ship, NULL));
    printf("the reverted fighter has %zu\n", pf_child_count(world, ship));

    pf_world_destroy(world);
    pf_store_destroy(store);
}

/* Output:
 * changed Hull.health
 * removed Right
 * name: Fighter
 * prefab: ships/fighter
 * components:
 *   Hull: {health: 40}
 * overrides:
 *   $right: {remove: true}
 * a scout has 3 children
 * the reverted fighter has 4
 */
