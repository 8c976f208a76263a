/* A restore brings back a ship and its sound, and an autosave holds its moment. */
/* Output:
 * Fighter: Transform.position.x was 0, and is 0.5
 */
#include "docs/scaffold.h"

static int sounds;

static void *start_sound(float pitch) {
    EXPECT(pitch >= 0);
    sounds++;
    return malloc(1);
}

static void stop_sound(void *voice) {
    sounds--;
    free(voice);
}

#include "snippet-2.c"
#include "snippet-4.c"

static void a_ship_comes_back(pf_world *world, pf_object ship) {
#include "snippet-1.c"
    EXPECT(named(world, ship, "Fighter") && drone.id && !pf_alive(world, drone));
    EXPECT(sounds == 1);
}

static void a_voice_is_not_rolled_back(pf_world *world, Hum *hum) {
    pf_snapshot *snapshot = pf_snapshot_create(world);
    check(pf_snapshot_take(snapshot));
    void *voice = start_sound(2);
    stop_sound(hum->voice);
    *hum = (Hum){2, voice};
    check(pf_snapshot_restore(snapshot));
    EXPECT(hum->pitch == 0 && hum->voice == voice);
    pf_snapshot_destroy(snapshot);
}

static void a_type_stays_out(pf_world *world, pf_object ship) {
#include "snippet-3.c"
    pf_snapshot *snapshot = pf_snapshot_create(world);
    check(pf_snapshot_take(snapshot));
    check(pf_field_set(world, ship, "Sprite.layer", pf_int(9)));
    check(pf_field_set(world, ship, "Hull.health", pf_int(9)));
    check(pf_snapshot_restore(snapshot));
    EXPECT(number(world, ship, "Sprite.layer") == 9 && number(world, ship, "Hull.health") == 100);
    pf_snapshot_destroy(snapshot);
}

static void an_autosave_holds_its_moment(pf_world *world) {
    autosave job = {pf_snapshot_create(world), pf_world_clone(world, NULL)};
    pf_object drone = spawn(world, "ships/drone");
    size_t count = pf_world_count(world);
    check(pf_snapshot_take(job.snapshot));
    check(pf_destroy(world, drone));
    check(write_autosave(&job));
    pf_snapshot_destroy(job.snapshot);
    pf_world_destroy(job.clone);

    pf_world *later = create_world(pf_world_store(world));
    pf_restored_free(pf_world_restore_file(later, "auto.pfsave", NULL));
    EXPECT(pf_world_count(later) == count);
    pf_world_destroy(later);
}

static void a_step_shows_in_a_comparison(pf_world *world, pf_object ship, float seconds) {
    check(pf_field_set(world, ship, "Motion.velocity.x", pf_int(1)));
#include "snippet-5.c"
    EXPECT(mismatch.found && strcmp(mismatch.field, "Transform.position.x") == 0);
}

int main(void) {
    pf_store *store = load_prefabs();
    pf_type hum = PF_REGISTER(store, Hum, PF_FIELD(Hum, pitch, "f32"), PF_OPAQUE(Hum, voice));
    pf_world *world = create_world(store);
    check(pf_world_set_hooks(world, hum, &(pf_hooks){.create = start_hum, .destroy = stop_hum}));
    pf_object ship = spawn(world, "ships/fighter");
    a_voice_is_not_rolled_back(world, pf_add(world, ship, hum));
    a_ship_comes_back(world, ship);
    an_autosave_holds_its_moment(world);
    a_step_shows_in_a_comparison(world, ship, 0.5F);
    a_type_stays_out(world, ship);
    finish(world);
    EXPECT(sounds == 0);
}
