/* Strings, lists and maps, reached by field path with no struct at all. */
#include "example.h"

int main(void) {
    pf_store *store = load_prefabs();
    pf_world *world = create_world(store);
    pf_object ship = spawn(world, "ships/fighter");

    check(pf_field_set(world, ship, "Pilot.callsign", pf_text("Osprey")));
    const pf_string *callsign = pf_field(world, ship, "Pilot.callsign", NULL);
    printf("%s carries", pf_string_text(*callsign));

    pf_list *items = pf_field(world, ship, "Pilot.items", NULL);
    require(pf_list_append(world, items, pf_text("medkit")));
    check(pf_field_set(world, ship, "Pilot.items.0", pf_text("decoy")));
    const pf_string *names = pf_list_items(items, PF_STRING);
    for (size_t i = 0; i < pf_list_count(items); i++)
        printf(" %s", pf_string_text(names[i]));
    printf("\n");

    pf_map *groups = pf_field(world, ship, "Pilot.gun_groups", NULL);
    pf_list *spare = pf_map_put(world, groups, pf_text("spare"), pf_default());
    require(spare && pf_list_append(world, spare, pf_ref(pf_find(world, ship, "Right"))));
    for (pf_map_entry entry = {0}; pf_map_next(groups, &entry);) {
        const pf_string *name = entry.key;
        printf("guns in %s: %zu\n", pf_string_text(*name), pf_list_count(entry.value));
    }

    /* A number converts to any type that can hold it. */
    double resistance;
    check(pf_field_get(world, ship, "Hull.resist.heat", PF_F64, &resistance));
    printf("heat resistance: %g\n", resistance);
    if (pf_field_set(world, ship, "Pilot.morale", pf_int(1000)) != PF_OK)
        puts(pf_last_error()->message);

    pf_world_destroy(world);
    pf_store_destroy(store);
}

/* Output:
 * Osprey carries decoy flare medkit
 * guns in primary: 2
 * guns in spare: 1
 * heat resistance: 0.25
 * Pilot.morale: 1000 does not fit in i8
 */
