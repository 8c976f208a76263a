/* Reads the example game through its generated header, beside a struct of its own. */
#include "generated.h"

#include "expect.h"

typedef struct Score {
    int32_t points;
    pf_object holder;
    void *cache;
} Score;

int main(void) {
    pf_store *store = pf_store_create(NULL);
    game_types types;
    EXPECT(game_register_types(store, NULL) == PF_ERROR_ARGUMENT);
    EXPECT(game_register_types(store, &types) == PF_OK);
    pf_type score =
        PF_REGISTER(store, Score, PF_FIELD(Score, points, "i32"),
                    PF_FIELD_WITH(Score, holder, "ref", PF_FIELD_KEEP), PF_OPAQUE(Score, cache));
    EXPECT(score != 0 && score == pf_store_find_type(store, "Score"));
    EXPECT(pf_store_load(store, "prefabs") == PF_OK);

    pf_world *world = pf_world_create(store, NULL);
    pf_object ship = pf_instantiate(world, "ships/fighter", NULL);
    const game_Pilot *pilot = (const game_Pilot *)pf_get(world, ship, types.Pilot);
    const game_Hull *hull = (const game_Hull *)pf_get(world, ship, types.Hull);
    EXPECT(pilot && hull && pf_get(world, ship, types.Player));
    EXPECT(IS_TEXT(pilot->callsign, "Kestrel") && pilot->faction == game_Faction_alliance);
    EXPECT(hull->health == 100 && hull->armor[2] == 2 && pf_list_count(&pilot->items) == 2);
    const game_Gun *gun = (const game_Gun *)pf_get(world, pilot->main_gun, types.Gun);
    EXPECT(gun && gun->range.max == 30 && IS_TEXT(gun->shot, "weapons/bullet"));

    Score *own = (Score *)pf_add(world, ship, score);
    EXPECT(pf_field_set(world, ship, "Score.points", pf_int(9)) == PF_OK && own->points == 9);
    pf_world_destroy(world);
    pf_store_destroy(store);
    return 0;
}
