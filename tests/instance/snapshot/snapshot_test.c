/* Taking and restoring snapshots, and cloning worlds. */
#include "support/events.h"
#include "support/scene.h"
#include "support/trees.h"

#include <stdlib.h>
#include <string.h>

#include "support/saves.h"
#include "support/shortage.h"

static pf_snapshot *snapshot;
static pf_object ship, sampler, row, bullets[100];

static void destroy_snapshot(void) {
    pf_snapshot_destroy(snapshot);
    snapshot = NULL;
}

static void take(void) {
    snapshot = snapshot ? snapshot : pf_snapshot_create(scene.world);
    ASSERT_OK(pf_snapshot_take(snapshot));
}

/* Something of each kind of state. */
static void populate(void) {
    pf_world *world = scene.world;
    ship = scene_spawn("ship"), sampler = scene_spawn("sampler"), row = scene_spawn("row");
    ASSERT_OK(pf_instantiate_many(world, scene_prefab("bullet"), 100, bullets, NULL));
    ASSERT_OK(pf_destroy_many(world, bullets + 10, 20));
    ASSERT_OK(pf_field_set(world, sampler, "Sampler.title", pf_text("set by the game")));
    ck_assert(pf_list_append(world, scene_field(sampler, "Sampler.grid.0"), pf_int(9)));
    for (int i = 0; i < 20; i++)
        ck_assert(pf_map_put(world, scene_field(sampler, "Sampler.prices"),
                             pf_text((char[]){(char)('a' + i), 0}), pf_int(i)));
    ASSERT_OK(pf_map_remove(world, scene_field(sampler, "Sampler.prices"), pf_text("c")));
    ((Bulk *)scene_add(bullets[0], scene.bulk))->cells[99] = 5;
    ck_assert(
        pf_list_append(world, &((Links *)scene_add(bullets[1], scene.links))->many, pf_ref(ship)));
    ASSERT_OK(pf_remove(world, bullets[2], PF_MOTION));
    ASSERT_OK(pf_attach(world, bullets[3], scene_find(ship, "Left"), PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_destroy(world, scene_find(row, "7")));
    ASSERT_OK(pf_rename(world, bullets[4], "Tracer"));
    ASSERT_OK(pf_set_active(world, scene_find(ship, "Right"), false));
    must(pf_clone(world, ship, NULL));
    for (size_t i = 0; i < 6; i++)
        ASSERT_OK(pf_group_add(world, i % 2 ? "foes" : "loud", bullets[5 + i / 2]));
    ASSERT_OK(pf_schedule(world, sampler, 2, "Sampler.title", pf_text("later")));
    ASSERT_OK(pf_schedule(world, sampler, 1, "Sampler.medium", pf_int(4)));
}

static void wreck(void) {
    pf_world *world = scene.world;
    ASSERT_OK(pf_world_step(world, 3));
    ASSERT_OK(pf_destroy_many(world, (pf_object[]){ship, sampler, bullets[0], bullets[5]}, 4));
    ASSERT_OK(pf_instantiate_many(world, scene_prefab("ship"), 80, NULL, NULL));
    scene_add(scene_create("New", row), scene.bulk);
}

static void assert_saves_alike(pf_world *world, text_buffer expected) {
    text_buffer save = save_of(world, NULL);
    ck_assert(save.length == expected.length && !memcmp(save.text, expected.text, save.length));
    free(save.text);
}

START_TEST(a_restore_brings_everything_back_any_number_of_times) {
    populate();
    char *before = world_snapshot(scene.world);
    text_buffer save = save_of(scene.world, NULL);
    const void *own = scene_get(bullets[1], PF_MOTION),
               *added = scene_get(bullets[1], scene.links);
    take();
    pf_object next = scene_spawn("ship");
    for (int round = 0; round < 3; round++) {
        wreck();
        if (round == 1)
            ASSERT_OK(pf_world_trim(scene.world));
        ASSERT_OK(pf_snapshot_restore(snapshot));
        ck_assert(!pf_alive(scene.world, next));
        ASSERT_TEXT(world_snapshot(scene.world), before);
        assert_saves_alike(scene.world, save);
        ASSERT_SAME(scene_spawn("ship"), next);
    }
    ck_assert(scene_get(bullets[1], PF_MOTION) == own &&
              scene_get(bullets[1], scene.links) == added);
    free(before);
    free(save.text);
}
END_TEST

START_TEST(a_warm_ring_allocates_nothing_in_any_order) {
    populate();
    pf_snapshot *later = pf_snapshot_create(scene.world);
    take();
    wreck();
    for (int round = 0; round < 4; round++) {
        scene.counts.fail_all = round >= 2;
        ASSERT_OK(pf_snapshot_take(later));
        ASSERT_OK(pf_snapshot_restore(snapshot));
        take();
        ASSERT_OK(pf_snapshot_restore(later));
    }
    pf_snapshot_destroy(later);
}
END_TEST

static pf_status restore(pf_object unused) {
    (void)unused;
    return pf_snapshot_restore(snapshot);
}

START_TEST(a_restore_that_fails_changes_nothing) {
    populate();
    char *before = world_snapshot(scene.world);
    take();
    wreck();
    ASSERT_OK(pf_destroy_many(scene.world, bullets, 100));
    ASSERT_OK(pf_world_trim(scene.world));
    ASSERT_OK(
        pf_world_set_hooks(scene.world, scene.cargo, &(pf_hooks){.changed = record_changed}));
    ck_assert_uint_gt(try_without_memory(restore, NO_OBJECT), 2);
    ASSERT_TEXT(world_snapshot(scene.world), before);
    free(before);
}
END_TEST

START_TEST(a_take_that_fails_keeps_what_the_snapshot_had) {
    scene_spawn("bullet");
    take();
    populate();
    pf_world *clone = pf_world_clone(scene.world, NULL);
    for (size_t failures = 1;; failures++) {
        scene.counts.fail_at = scene.counts.calls + failures;
        pf_status status = pf_snapshot_take(snapshot);
        scene.counts.fail_at = 0;
        ASSERT_OK(pf_snapshot_restore_into(snapshot, clone));
        ck_assert_uint_eq(pf_world_count(clone),
                          status == PF_OK ? pf_world_count(scene.world) : 1);
        if (status == PF_OK)
            break;
    }
    pf_world_destroy(clone);
}
END_TEST

START_TEST(a_clone_has_the_same_handles_and_outlives_its_original) {
    populate();
    char *before = world_snapshot(scene.world);
    pf_world *clone = NULL;
    for (size_t failures = 1; !clone; failures++) {
        scene.counts.fail_at = scene.counts.calls + failures;
        clone = pf_world_clone(scene.world, NULL);
    }
    scene.counts.fail_at = 0;
    take();
    ASSERT_SAME(pf_instantiate(clone, "row", NULL), scene_spawn("row"));
    wreck();
    scene_new_world(NULL);
    ASSERT_FAILS(pf_snapshot_restore(snapshot), PF_ERROR_STALE, "destroyed");
    ASSERT_FAILS(pf_snapshot_restore_into(snapshot, scene.world), PF_ERROR_ARGUMENT, "clone");
    ASSERT_OK(pf_snapshot_restore_into(snapshot, clone));
    destroy_snapshot();
    ASSERT_TEXT(world_snapshot(clone), before);
    pf_world_destroy(clone);
    free(before);
}
END_TEST

static void refuse_all(const pf_hook_event *event) {
    ck_assert_int_eq(event->cause, PF_CAUSE_SNAPSHOT);
    ck_assert(!pf_instantiate(event->world, "bullet", NULL).id);
    ck_assert_int_eq(pf_snapshot_take(snapshot), PF_ERROR_BUSY);
    ck_assert_int_eq(pf_snapshot_restore(snapshot), PF_ERROR_BUSY);
    pf_snapshot_destroy(snapshot);
}

static void record_activity(const pf_hook_event *event, bool active) {
    (active ? record_create : record_destroy)(event);
}

START_TEST(hooks_hear_what_vanishes_appears_and_changes) {
    pf_world *world = scene.world;
    ship = scene_spawn("ship");
    pf_object right = scene_find(ship, "Right");
    take();
    ASSERT_OK(pf_destroy(world, scene_find(ship, "Left")));
    pf_object inner = scene_create("Inner", NO_OBJECT), outer = scene_create("Outer", ship);
    ASSERT_OK(pf_attach(world, inner, outer, PF_ATTACH_KEEP_LOCAL));
    scene_add(inner, scene.cargo), scene_add(outer, scene.cargo);
    cargo_of(ship)->weight++;
    ASSERT_OK(pf_set_active(world, right, false));
    pf_hooks hooks = {NULL, record_create, record_destroy, record_changed, record_activity, NULL};
    ASSERT_OK(pf_world_set_hooks(world, scene.cargo, &hooks));
    ASSERT_OK(pf_world_set_hooks(world, PF_SPRITE, &(pf_hooks){.create = refuse_all}));
    ASSERT_OK(pf_snapshot_restore(snapshot));
    ck_assert_str_eq(recorded_events(), "destroy:Inner destroy:Outer changed:ship create:Left "
                                        "create:Right create:Barrel ");
}
END_TEST

typedef struct Body {
    float mass;
    int *resource;
} Body;

static void acquire(const pf_hook_event *event) {
    ck_assert(!((Body *)event->component)->resource);
    ((Body *)event->component)->resource = calloc(1, sizeof(int));
    ++*(int *)event->user;
}

static void release(const pf_hook_event *event) {
    free(((Body *)event->component)->resource);
    --*(int *)event->user;
}

START_TEST(a_resource_is_never_rolled_back_to_one_that_was_released) {
    static int held;
    pf_type body =
        _i ? PF_REGISTER(scene.store, Body, PF_FIELD(Body, mass, "f32"), PF_OPAQUE(Body, resource))
           : PF_REGISTER(scene.store, Body, PF_FIELD(Body, mass, "f32"),
                         PF_FIELD(Body, resource, "pointer"));
    ASSERT_OK(pf_world_set_hooks(
        scene.world, body, &(pf_hooks){.create = acquire, .destroy = release, .user = &held}));
    ship = scene_spawn("ship");
    ((Body *)scene_add(ship, body))->mass = 3;
    take();
    ASSERT_OK(pf_destroy(scene.world, ship));
    ASSERT_OK(pf_snapshot_restore(snapshot));
    Body *now = scene_get(ship, body);
    int *resource = now->resource;
    now->mass = 4;
    ASSERT_OK(pf_snapshot_restore(snapshot));
    ck_assert(now->mass == 3 && now->resource == resource && held == 1);
    scene_new_world(NULL);
    ck_assert_int_eq(held, 0);
}
END_TEST

START_TEST(an_excluded_type_stays_as_it_is_on_objects_that_last) {
    pf_world *world = scene.world;
    populate();
    pf_type types[] = {scene.sampler, scene.links, scene.bulk, PF_MOTION};
    for (size_t i = 0; i < 4; i++)
        ASSERT_OK(pf_snapshot_exclude(world, types[i], true));
    take();
    for (int round = 0; round < 2; round++) {
        ASSERT_OK(pf_field_set(world, sampler, "Sampler.words.1", pf_text("stays")));
        ((Bulk *)scene_add(bullets[8], scene.bulk))->cells[0] = 8;
        scene_add(bullets[2], PF_MOTION);
        pf_remove(world, bullets[1], scene.links);
        pf_remove(world, bullets[9], PF_MOTION);
        char *wanted = world_snapshot(world);
        ASSERT_OK(pf_destroy(world, bullets[0]));
        transform_of(sampler)->position.x = 50;
        ASSERT_OK(pf_snapshot_restore(snapshot));
        ASSERT_TEXT(world_snapshot(world), wanted);
        free(wanted);
    }
    ck_assert(pf_get(world, pf_clone(world, bullets[8], NULL), scene.bulk));
}
END_TEST

static float number_at(pf_object object, const char *path) {
    float number = 0;
    ASSERT_OK(pf_field_get(scene.world, object, path, PF_F32, &number));
    return number;
}

START_TEST(a_snapshot_keeps_its_versions_of_prefabs_and_types) {
    pf_world *world = scene.world;
    test_folder folder = folder_create();
    folder_write(&folder, "crate.types.yaml", "Lid: {fields: {size: f32, text: string}}");
    folder_write(&folder, "crate.prefab.yaml", "components: {Lid: {size: 1, text: old}}");
    ASSERT_OK(pf_store_load(scene.store, folder.path));
    pf_object crate = scene_spawn("crate");
    take();
    folder_write(&folder, "crate.prefab.yaml", "components: {Lid: {size: 2}}\nchildren: [{}]");
    ASSERT_OK(pf_store_load(scene.store, folder.path));
    for (int round = 0; round < 2; round++) {
        ASSERT_OK(pf_world_merge(world));
        ck_assert(number_at(crate, "Lid.size") == 2 && pf_child_count(world, crate) == 1);
        ASSERT_OK(pf_snapshot_restore(snapshot));
        ck_assert(number_at(crate, "Lid.size") == 1 && pf_child_count(world, crate) == 0);
        ck_assert(number_at(scene_spawn("crate"), "Lid.size") == 2);
    }
    ASSERT_OK(pf_store_unload(scene.store, folder.path));
    ASSERT_OK(pf_snapshot_restore(snapshot));
    ck_assert_str_eq(pf_string_text(*(pf_string *)scene_field(crate, "Lid.text")), "old");
    ASSERT_OK(pf_destroy(world, crate));
    ASSERT_OK(pf_world_trim(world));
    folder_write(&folder, "crate.types.yaml", "Lid: {fields: {size: f64}}");
    ASSERT_OK(pf_store_load(scene.store, folder.path));
    ASSERT_OK(pf_snapshot_restore(snapshot));
    ck_assert(*(double *)scene_field(crate, "Lid.size") == 1);
    folder_destroy(&folder);
}
END_TEST

START_TEST(what_a_restored_save_left_out_is_in_snapshots_and_clones) {
    test_folder folder = folder_create();
    folder_write(&folder, "mod.prefab.yaml", "components: {Transform: {}}");
    ASSERT_OK(pf_store_load(scene.store, folder.path));
    scene_spawn("mod"), scene_spawn("bullet");
    text_buffer whole = save_of(scene.world, NULL);
    ASSERT_OK(pf_store_unload(scene.store, folder.path));
    pf_world *world = scene_new_world(NULL);
    pf_snapshot *empty = pf_snapshot_create(world);
    ASSERT_OK(pf_snapshot_take(empty));
    pf_restored_free(pf_world_restore(world, whole.text, whole.length,
                                      &(pf_restore_desc){.skip_missing = true}));
    text_buffer carrying = save_of(world, NULL);
    take();
    pf_world *clone = pf_world_clone(world, NULL);
    ASSERT_OK(pf_snapshot_restore(empty));
    ASSERT_OK(pf_snapshot_restore(snapshot));
    assert_saves_alike(world, carrying);
    assert_saves_alike(clone, carrying);
    ck_assert_uint_ge(carrying.length, whole.length);
    pf_world_destroy(clone);
    pf_snapshot_destroy(empty);
    free(whole.text);
    free(carrying.text);
    folder_destroy(&folder);
}
END_TEST

static float matrix_x(pf_object object) {
    pf_query query;
    ASSERT_OK(pf_world_propagate(scene.world));
    pf_query_begin(&query, scene.world, &(pf_query_desc){.types = {PF_GLOBAL_MATRIX}});
    while (pf_query_next(&query))
        for (size_t i = 0; i < query.count; i++)
            if (pf_query_object(&query, i).id == object.id)
                return PF_ROW(&query, pf_matrix, 0, i)->m[12];
    return -100;
}

START_TEST(matrices_follow_a_restore_of_links_alone) {
    ship = scene_spawn("ship");
    pf_object left = scene_find(ship, "Left"), bullet = scene_spawn("bullet");
    take();
    pf_snapshot *moved = pf_snapshot_create(scene.world);
    ASSERT_OK(pf_detach(scene.world, left, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_attach(scene.world, bullet, ship, PF_ATTACH_KEEP_LOCAL));
    ASSERT_OK(pf_snapshot_take(moved));
    for (int round = 0; round < 2; round++) {
        ck_assert(matrix_x(left) == -1 && matrix_x(bullet) == 1);
        ASSERT_OK(pf_snapshot_restore(snapshot));
        ck_assert(matrix_x(left) == 0 && matrix_x(bullet) == 0);
        ASSERT_OK(pf_snapshot_restore(moved));
    }
    pf_snapshot_destroy(moved);
}
END_TEST

START_TEST(a_loop_that_restores_names_no_other_object) {
    take();
    ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab("bullet"), 100, NULL, NULL));
    pf_query query;
    ASSERT_OK(pf_query_begin(&query, scene.world, NULL));
    ck_assert(pf_query_next(&query));
    ASSERT_OK(pf_snapshot_restore(snapshot));
    scene_spawn("ship");
    ck_assert(!pf_query_object(&query, 0).id && !pf_query_next(&query));
}
END_TEST

START_TEST(snapshots_and_what_they_undo_have_no_effect_on_later_handles) {
    uint64_t sums[2];
    for (int round = 0; round < 2; round++) {
        pf_world *world = scene_new_world(NULL);
        pf_object first = scene_spawn("bullet");
        if (round) {
            take();
            ASSERT_OK(pf_world_step(world, 1));
            ASSERT_OK(pf_snapshot_restore(snapshot));
            ASSERT_OK(pf_world_propagate(world));
            pf_world_destroy(pf_world_clone(world, NULL));
        }
        ASSERT_OK(pf_destroy(world, first));
        scene_spawn("bullet");
        sums[round] = pf_world_checksum(world);
    }
    ck_assert_uint_eq(sums[0], sums[1]);
}
END_TEST

START_TEST(bad_calls_are_refused) {
    ck_assert(!pf_snapshot_create(NULL) && !pf_world_clone(NULL, NULL));
    ASSERT_FAILS(pf_snapshot_take(NULL), PF_ERROR_ARGUMENT, "null");
    ASSERT_FAILS(pf_snapshot_restore(NULL), PF_ERROR_ARGUMENT, "null");
    ASSERT_FAILS(pf_snapshot_exclude(scene.world, PF_F32, true), PF_ERROR_TYPE, "f32");
    snapshot = pf_snapshot_create(scene.world);
    ASSERT_FAILS(pf_snapshot_restore(snapshot), PF_ERROR_ARGUMENT, "not been taken");
    ASSERT_FAILS(pf_snapshot_restore_into(snapshot, NULL), PF_ERROR_ARGUMENT, "null");
    scene_spawn("ship");
    ck_assert(!pf_world_clone(scene.world, &(pf_world_desc){.max_objects = 3}));
    ck_assert_int_eq(pf_last_error()->status, PF_ERROR_LIMIT);
    pf_spawn_begin(scene.world, scene_prefab("ship"), 2, NULL);
    ASSERT_FAILS(pf_snapshot_take(snapshot), PF_ERROR_BUSY, "in progress");
}
END_TEST

static void close_all(void) {
    destroy_snapshot();
    scene_close();
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, scene_open, close_all);
    tcase_add_test(tests, a_restore_brings_everything_back_any_number_of_times);
    tcase_add_test(tests, a_warm_ring_allocates_nothing_in_any_order);
    tcase_add_test(tests, a_restore_that_fails_changes_nothing);
    tcase_add_test(tests, a_take_that_fails_keeps_what_the_snapshot_had);
    tcase_add_test(tests, a_clone_has_the_same_handles_and_outlives_its_original);
    tcase_add_test(tests, hooks_hear_what_vanishes_appears_and_changes);
    tcase_add_loop_test(tests, a_resource_is_never_rolled_back_to_one_that_was_released, 0, 2);
    tcase_add_test(tests, snapshots_and_what_they_undo_have_no_effect_on_later_handles);
    tcase_add_test(tests, an_excluded_type_stays_as_it_is_on_objects_that_last);
    tcase_add_test(tests, a_snapshot_keeps_its_versions_of_prefabs_and_types);
    tcase_add_test(tests, what_a_restored_save_left_out_is_in_snapshots_and_clones);
    tcase_add_test(tests, matrices_follow_a_restore_of_links_alone);
    tcase_add_test(tests, a_loop_that_restores_names_no_other_object);
    tcase_add_test(tests, bad_calls_are_refused);
}
