/* Endless editing, cloning and destroying keeps memory flat. */
#include "support/scene.h"

#include <stdio.h>

static void require_ok(pf_status status) {
    if (status != PF_OK)
        ck_abort_msg("%s", pf_last_error()->message);
}

/* Renaming gives every round a structure that no earlier one had. */
static pf_object next_generation(pf_object left, int round, const pf_spawn_desc *desc) {
    char text[32];
    snprintf(text, sizeof text, "round %06d", round);
    pf_sprite *sprite = scene_get(pf_first_child(scene.world, left), PF_SPRITE);
    require_ok(pf_string_set(scene.world, &sprite->texture, text));
    if (round % 4 == 0)
        require_ok(pf_rename(scene.world, left, text));
    pf_object copy = must(pf_clone(scene.world, left, desc));
    require_ok(pf_destroy(scene.world, left));
    return copy;
}

START_TEST(a_hundred_thousand_generations_keep_memory_flat) {
    pf_object ship = scene_spawn("ship"), left = scene_find(ship, "Left");
    size_t early_peak = 0, late_peak = 0;
    for (int round = 0; round < 100000; round++) {
        left = next_generation(left, round, SPAWN(.parent = ship));
        size_t *peak = round < 5000 ? &early_peak : &late_peak;
        if (scene.counts.bytes > *peak)
            *peak = scene.counts.bytes;
    }
    ck_assert_uint_le(late_peak, early_peak + early_peak / 20);
    ck_assert_uint_eq(pf_world_count(scene.world), 4);
    const pf_sprite *sprite = scene_get(scene_find(left, "Barrel"), PF_SPRITE);
    ck_assert_str_eq(pf_string_text(sprite->texture), "round 099999");
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    ADD_STRATEGY_TEST(tests, a_hundred_thousand_generations_keep_memory_flat);
}
