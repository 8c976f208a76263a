/* Spawns that are spread over frames. A budget of 0 takes one step. */
#include "support/ledger.h"
#include "support/saves.h"
#include "support/scene.h"
#include "support/trees.h"

#include <math.h>
#include <string.h>

static ledger book;
static const pf_transform origins[3];

static void keep_books(bool with_clone) {
    memset(&book, 0, sizeof book);
    ledger_listen(scene.world, scene.cargo, &book, with_clone);
}

static pf_spawning begin(const char *name, size_t count, const pf_spawn_desc *desc) {
    pf_spawning spawning = pf_spawn_begin(scene.world, scene_prefab(name), count, desc);
    ck_assert_msg(spawning.id, "%s", pf_last_error()->message);
    return spawning;
}

static bool step(pf_spawning spawning, pf_object *roots) {
    bool done;
    ASSERT_OK(pf_spawn_advance(scene.world, spawning, 0, roots, &done));
    return done;
}

static void finish(pf_spawning spawning, pf_object *roots) {
    bool done;
    ASSERT_OK(pf_spawn_advance(scene.world, spawning, INFINITY, roots, &done));
    ck_assert(done);
}

static size_t count_all(void) {
    pf_query query;
    size_t count = 0;
    pf_query_begin(&query, scene.world,
                   &(pf_query_desc){.types = PF_NO_TYPES, .include_inactive = true});
    while (pf_query_next(&query))
        count += query.count;
    return count;
}

static void assert_saves_as(text_buffer expected) {
    text_buffer save = save_of(scene.world, NULL);
    ck_assert(save.length == expected.length && !memcmp(save.text, expected.text, save.length));
    free(save.text);
}

static pf_status number(void *user, pf_world *world, pf_object root, size_t index) {
    (void)user;
    return pf_set(world, root, PF_TRANSFORM, &(pf_transform){.position.y = (float)index});
}

START_TEST(nothing_shows_until_all_is_as_an_ordinary_spawn_leaves_it) {
    static const pf_transform transforms[3] = {{.position.x = 1}, {.position.x = 2}};
    const char *name = _i & 4 ? "row" : "ship";
    pf_object roots[3];
    text_buffer whole = {0};
    for (int spread = 0; spread < 2; spread++) {
        scene_new_world(NULL);
        keep_books(_i & 8);
        pf_spawn_desc desc = {.strategy = (pf_strategy)(_i % 4), .shallow = _i == 9};
        desc.parent = scene_create("dock", NO_OBJECT);
        desc.transforms = _i & 1 ? transforms : NULL;
        desc.prepare = _i % 4 == 3 ? number : NULL;
        if (!spread) {
            ASSERT_OK(pf_instantiate_many(scene.world, scene_prefab(name), 3, roots, &desc));
            whole = save_of(scene.world, NULL);
            continue;
        }
        text_buffer before = save_of(scene.world, NULL);
        pf_spawning spawning = begin(name, 3, &desc);
        for (size_t calls = 0; !step(spawning, roots); calls = book.calls) {
            ck_assert_uint_le(book.calls, calls + 1);
            ck_assert(count_all() == 1 && pf_world_count(scene.world) == 1);
            ck_assert(pf_world_roots(scene.world, NULL, 0) == 1 && scene_count(scene.cargo) == 0);
            ck_assert_uint_eq(pf_child_count(scene.world, desc.parent), 0);
            assert_saves_as(before);
        }
        assert_saves_as(whole);
        ASSERT_SAME(pf_first_child(scene.world, desc.parent), roots[0]);
        ck_assert_uint_eq(count_all(), pf_world_count(scene.world));
        ck_assert_uint_eq(scene_count(scene.cargo), book.held);
        ASSERT_FAILS(pf_spawn_cancel(scene.world, spawning), PF_ERROR_STALE, "ended");
        free(before.text);
    }
    free(whole.text);
    scene_new_world(NULL);
}
END_TEST

static void count_flips(const pf_hook_event *event, bool active) {
    (void)active;
    ++*(size_t *)event->user;
}

START_TEST(appearing_below_an_inactive_parent_is_no_change_of_activity) {
    size_t flips = 0;
    pf_spawn_desc desc = {.parent = scene_create("dock", NO_OBJECT)};
    ASSERT_OK(pf_set_active(scene.world, desc.parent, false));
    ASSERT_OK(pf_world_set_hooks(scene.world, scene.cargo,
                                 &(pf_hooks){.active_changed = count_flips, .user = &flips}));
    must(pf_instantiate(scene.world, "ship", &desc));
    ck_assert_uint_eq(flips, 0);
    finish(begin("ship", 2, &desc), NULL);
    ck_assert_uint_eq(flips, 0);
    ASSERT_OK(pf_set_active(scene.world, desc.parent, true));
    ck_assert_uint_eq(flips, 12);
    scene_new_world(NULL);
}
END_TEST

static void save_meanwhile(const pf_hook_event *event) {
    assert_saves_as(*(const text_buffer *)event->user);
}

START_TEST(a_save_by_a_hook_leaves_the_copy_out_too) {
    pf_spawn_desc desc = {.parent = _i ? scene_spawn("ship") : scene_create("dock", NO_OBJECT)};
    text_buffer before = save_of(scene.world, NULL);
    ASSERT_OK(pf_world_set_hooks(scene.world, PF_MOTION,
                                 &(pf_hooks){.create = save_meanwhile, .user = &before}));
    finish(begin("bullet", 2, &desc), NULL);
    free(before.text);
}
END_TEST

START_TEST(a_batch_without_hooks_takes_steps_too) {
    pf_spawning spawnings[] = {begin("bullet", 1000, NULL), begin("ship", 100, NULL)};
    ck_assert(!step(spawnings[1], NULL));
    size_t steps = 0;
    for (; !step(spawnings[0], NULL); steps++)
        ck_assert_uint_eq(count_all(), 0);
    ck_assert_uint_gt(steps, 10);
    ck_assert_uint_eq(count_all(), 1000);
    finish(spawnings[1], NULL);
    ck_assert_uint_eq(count_all(), 1400);
    ck_assert(step(begin("ship", 0, NULL), NULL));
}
END_TEST

START_TEST(what_appears_is_new_to_a_query_in_progress_and_to_a_tracker) {
    scene_spawn("bullet");
    pf_tracker *tracker = pf_tracker_create(scene.world, NULL);
    pf_changes changes;
    keep_books(false);
    pf_spawning spawning = begin("row", 2, NULL);
    if (_i)
        begin("ship", 1, NULL);
    while (book.held < ROW_LENGTH + 10)
        step(spawning, NULL);
    ASSERT_OK(pf_tracker_poll(tracker, &changes));
    ck_assert_uint_eq(changes.added_count, 1);
    pf_query query;
    pf_query_begin(&query, scene.world, &(pf_query_desc){.types = {scene.cargo}});
    finish(spawning, NULL);
    ck_assert(!pf_query_next(&query));
    ASSERT_OK(pf_tracker_poll(tracker, &changes));
    ck_assert_uint_eq(changes.added_count, 2 * ((size_t)ROW_LENGTH + 1));
    pf_tracker_destroy(tracker);
}
END_TEST

static void count_end(const pf_hook_event *event) {
    ++*(int *)event->user;
}

START_TEST(cancelling_destroys_just_what_has_begun) {
    bool done = false;
    for (size_t steps = 0; !done; steps++) {
        int ends = 0;
        scene_new_world(NULL);
        keep_books(_i & 1);
        pf_hooks never_begun = {.destroy = count_end, .user = &ends};
        ASSERT_OK(pf_world_set_hooks(scene.world, PF_SPRITE, &never_begun));
        pf_spawning spawning = begin("ship", 2, NULL);
        for (size_t i = 0; i < steps && !done; i++)
            done = step(spawning, NULL);
        size_t held = book.held;
        if (_i & 2 || done) {
            scene_new_world(NULL);
        } else {
            ASSERT_OK(pf_spawn_cancel(scene.world, spawning));
            ck_assert_uint_eq(pf_world_measure(scene.world).used_bytes, 0);
            ASSERT_OK(pf_world_remove_hooks(scene.world, PF_SPRITE, &never_begun));
        }
        ck_assert(book.held == 0 && (ends > 0) == done);
        ck_assert(!held || book.cause == (_i & 2 || done ? PF_CAUSE_WORLD_END : PF_CAUSE_CANCEL));
        if (!(_i & 2 || done)) {
            scene_spawn("ship");
            ck_assert_uint_eq(count_all(), 4);
        }
    }
}
END_TEST

static pf_object dock;

static void equip(const pf_hook_event *event) {
    pf_world *world = event->world;
    pf_transform place;
    ck_assert_int_eq(event->cause, PF_CAUSE_SPAWN);
    ASSERT_OK(pf_global_transform(world, event->object, &place));
    ck_assert_float_eq(place.position.z, 7);
    ASSERT_OK(pf_group_add(world, "shots", event->object));
    ASSERT_OK(pf_schedule(world, event->object, 1.5F, "Motion.drag", pf_int(1)));
    ((pf_motion *)event->component)->velocity.z = 1;
    ((pf_motion *)event->component)->drag = 0;
    must(pf_instantiate(world, "ship", &(pf_spawn_desc){.parent = event->object}));
    ASSERT_OK(pf_attach(world, scene_spawn("ship"), event->object, PF_ATTACH_KEEP_LOCAL));
    pf_object child = scene_create("child", event->object);
    ASSERT_FAILS(pf_detach(world, child, PF_ATTACH_KEEP_LOCAL), PF_ERROR_BUSY, "cannot leave");
    ASSERT_FAILS(pf_attach(world, child, dock, PF_ATTACH_KEEP_LOCAL), PF_ERROR_BUSY, "leave");
    ASSERT_OK(pf_attach(world, child, pf_first_child(world, event->object), PF_ATTACH_KEEP_LOCAL));
}

START_TEST(what_hooks_give_a_copy_waits_with_it) {
    pf_world *world = scene.world;
    pf_object roots[3];
    dock = scene_create("dock", NO_OBJECT);
    ASSERT_OK(pf_set(world, dock, PF_TRANSFORM, &(pf_transform){.position.z = 7}));
    ASSERT_OK(pf_world_set_hooks(world, PF_MOTION, &(pf_hooks){.create = equip}));
    pf_spawning spawning =
        begin("bullet", 3, &(pf_spawn_desc){.parent = dock, .transforms = origins});
    while (!step(spawning, roots)) {
        ASSERT_OK(pf_world_step(world, 10));
        ck_assert(count_all() == 1 && pf_world_count(world) == 1);
        ck_assert_uint_eq(pf_group_members(world, "shots", roots, 3), 0);
    }
    ck_assert(count_all() == 31 && pf_group_members(world, "shots", NULL, 0) == 3);
    ck_assert_float_eq(transform_of(roots[0])->position.z, 0);
    const pf_motion *motion = scene_get(roots[0], PF_MOTION);
    ASSERT_OK(pf_world_step(world, 1));
    ck_assert_float_eq(motion->drag, 0);
    ASSERT_OK(pf_world_step(world, 1));
    ck_assert_float_eq(motion->drag, 1);
}
END_TEST

static void count_switch(const pf_hook_event *event, bool active) {
    *(int *)event->user += active ? 1 : -1;
}

START_TEST(copies_follow_what_becomes_of_their_parent) {
    int switches = 0;
    pf_object roots[2], parent = scene_create("dock", NO_OBJECT);
    keep_books(false);
    ASSERT_OK(pf_world_set_hooks(scene.world, scene.cargo,
                                 &(pf_hooks){.active_changed = count_switch, .user = &switches}));
    pf_spawning spawning = begin("ship", 2, &(pf_spawn_desc){.parent = parent});
    while (book.held < 5)
        step(spawning, NULL);
    if (_i) {
        bool done;
        ASSERT_OK(pf_destroy(scene.world, parent));
        ASSERT_FAILS(pf_spawn_advance(scene.world, spawning, 0, NULL, &done), PF_ERROR_STALE,
                     "the parent");
        ck_assert(!done && book.held == 0 && pf_world_measure(scene.world).used_bytes == 0);
        return;
    }
    ASSERT_OK(pf_set_active(scene.world, parent, false));
    finish(spawning, roots);
    ck_assert(switches == -5 && scene_count(scene.cargo) == 0 && count_all() == 9);
}
END_TEST

static const char *const carts[] = {
    "components: {Cargo: {weight: 1}, Sprite: {texture: old.png}}\n"
    "children: [{name: A, components: {Cargo: }}, {name: B, components: {Cargo: }}]",
    "components: {Cargo: {weight: 2}, Sprite: {texture: new.png}}\n"
    "children: [{name: A, components: {Cargo: }}, {name: B, components: {Cargo: }}]",
    "components: {Sprite: {texture: new.png}}\n"
    "children: [{name: A, components: {Cargo: }, children: [{name: C, components: {Cargo: }}]}]"};

static void load_cart(const test_folder *folder, int version) {
    folder_write(folder, "cart.prefab.yaml", carts[version]);
    ASSERT_OK(pf_store_load(scene.store, folder->path));
}

START_TEST(a_reload_a_merge_and_a_trim_may_come_at_any_step) {
    test_folder folder = folder_create();
    bool done = false, merges = _i & 4;
    for (size_t steps = 0; !done; steps++) {
        pf_object roots[3];
        scene_new_world(NULL);
        keep_books(_i & 1);
        load_cart(&folder, 0);
        pf_object ordinary = scene_spawn("cart");
        pf_spawning spawning = begin("cart", 3, NULL);
        for (size_t i = 0; i < steps && !done; i++)
            done = step(spawning, roots);
        load_cart(&folder, _i & 2 ? 2 : 1);
        if (merges)
            ASSERT_OK(pf_world_merge(scene.world));
        ASSERT_OK(pf_world_trim(scene.world));
        ck_assert_uint_eq(count_all(), done ? 12 : 3);
        if (!done)
            finish(spawning, roots);
        for (int round = 0; round < 2; round++) {
            for (size_t i = 0; i < 3; i++)
                ASSERT_SAME_TREE(scene.world, roots[i], ordinary);
            ck_assert_uint_eq(book.held, scene_count(scene.cargo));
            ASSERT_OK(pf_world_merge(scene.world));
        }
    }
    scene_new_world(NULL);
    ck_assert_uint_eq(book.held, 0);
    folder_destroy(&folder);
}
END_TEST

START_TEST(a_prefab_that_is_unloaded_meanwhile_still_appears) {
    pf_object roots[100], ordinary = scene_spawn("ship");
    pf_spawning spawning = begin("ship", 100, NULL);
    step(spawning, NULL);
    ASSERT_OK(pf_prefab_unload(scene_prefab("ship")));
    ASSERT_OK(pf_world_merge(scene.world));
    ASSERT_OK(pf_world_trim(scene.world));
    finish(spawning, roots);
    ASSERT_SAME_TREE(scene.world, roots[99], ordinary);
}
END_TEST

START_TEST(running_out_of_memory_cancels_the_spawn) {
    pf_prefab *row = scene_prefab("row");
    ASSERT_OK(pf_prefab_compile(row));
    bool done = false;
    size_t failures = 0;
    for (; !done; failures++) {
        scene_new_world(NULL);
        keep_books(true);
        pf_spawn_desc desc = {.parent = scene_create("dock", NO_OBJECT), .transforms = origins};
        scene.counts.fail_at = scene.counts.calls + failures + 1;
        pf_spawning spawning = pf_spawn_begin(scene.world, row, 2, &desc);
        if (spawning.id)
            pf_spawn_advance(scene.world, spawning, INFINITY, NULL, &done);
        scene.counts.fail_at = 0;
        if (done)
            break;
        ASSERT_LAST_ERROR(PF_ERROR_MEMORY, "memory");
        ck_assert(book.held == 0 && count_all() == 1);
        ck_assert_uint_eq(pf_world_measure(scene.world).used_bytes, 0);
        ASSERT_FAILS(pf_spawn_cancel(scene.world, spawning), PF_ERROR_STALE, "ended");
    }
    ck_assert_uint_gt(failures, 5);
}
END_TEST

static void try_advancing(const pf_hook_event *event) {
    pf_spawning spawning = *(pf_spawning *)event->user;
    bool done;
    ASSERT_FAILS(pf_spawn_advance(event->world, spawning, 0, NULL, &done), PF_ERROR_BUSY, "hook");
    ASSERT_FAILS(pf_spawn_cancel(event->world, spawning), PF_ERROR_BUSY, "hook");
    ASSERT_OK(pf_destroy(event->world, event->object));
}

START_TEST(a_wrong_call_leaves_the_spawn_as_it_is) {
    pf_world *world = scene_new_world(&(pf_world_desc){.max_objects = 10});
    pf_spawning spawning;
    bool done;
    ASSERT_OK(pf_world_set_hooks(world, PF_MOTION,
                                 &(pf_hooks){.create = try_advancing, .user = &spawning}));
    ASSERT_NONE(pf_spawn_begin(NULL, scene_prefab("ship"), 1, NULL));
    ASSERT_NONE(pf_spawn_begin(world, NULL, 1, NULL));
    ASSERT_NONE(pf_spawn_begin(world, scene_prefab("ship"), 3, NULL));
    ASSERT_LAST_ERROR(PF_ERROR_LIMIT, "limit of 10");
    spawning = begin("bullet", 2, NULL);
    ASSERT_FAILS(pf_spawn_advance(world, spawning, -1, NULL, &done), PF_ERROR_ARGUMENT, "budget");
    ASSERT_FAILS(pf_spawn_advance(world, spawning, NAN, NULL, &done), PF_ERROR_ARGUMENT, "budget");
    ASSERT_FAILS(pf_spawn_advance(world, spawning, 0, NULL, NULL), PF_ERROR_ARGUMENT, "done");
    ASSERT_FAILS(pf_spawn_cancel(NULL, spawning), PF_ERROR_ARGUMENT, "world");
    ASSERT_FAILS(pf_spawn_cancel(world, (pf_spawning){0}), PF_ERROR_STALE, "spawn");
    ASSERT_FAILS(pf_world_set_hooks(world, PF_MOTION, NULL), PF_ERROR_BUSY, "in progress");
    finish(spawning, NULL);
    ASSERT_OK(pf_world_set_hooks(world, PF_MOTION, NULL));
    ASSERT_OK(pf_instantiate_many(world, scene_prefab("bullet"), 10, NULL, NULL));
    ck_assert_uint_eq(count_all(), 10);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_loop_test(tests, nothing_shows_until_all_is_as_an_ordinary_spawn_leaves_it, 0, 16);
    tcase_add_test(tests, appearing_below_an_inactive_parent_is_no_change_of_activity);
    tcase_add_loop_test(tests, a_save_by_a_hook_leaves_the_copy_out_too, 0, 2);
    tcase_add_test(tests, a_batch_without_hooks_takes_steps_too);
    tcase_add_loop_test(tests, what_appears_is_new_to_a_query_in_progress_and_to_a_tracker, 0, 2);
    tcase_add_loop_test(tests, cancelling_destroys_just_what_has_begun, 0, 4);
    tcase_add_test(tests, what_hooks_give_a_copy_waits_with_it);
    tcase_add_loop_test(tests, copies_follow_what_becomes_of_their_parent, 0, 2);
    tcase_add_loop_test(tests, a_reload_a_merge_and_a_trim_may_come_at_any_step, 0, 8);
    tcase_add_test(tests, a_prefab_that_is_unloaded_meanwhile_still_appears);
    tcase_add_test(tests, running_out_of_memory_cancels_the_spawn);
    tcase_add_test(tests, a_wrong_call_leaves_the_spawn_as_it_is);
}
