/* Trackers: each kind of change, failures, what they outlive, and a naive model. */
#include "support/edits.h"
#include "support/trees.h"

#include <stdio.h>
#include <string.h>

#define TRACK(...) track(&(pf_query_desc){__VA_ARGS__})

static pf_tracker *track(const pf_query_desc *desc) {
    pf_tracker *tracker = pf_tracker_create(scene.world, desc);
    ck_assert_msg(tracker, "%s", pf_last_error()->message);
    return tracker;
}

static pf_changes poll(pf_tracker *tracker) {
    pf_changes changes;
    ASSERT_OK(pf_tracker_poll(tracker, &changes));
    return changes;
}

static pf_object only(const pf_object *objects, size_t count) {
    ck_assert_uint_le(count, 1);
    return count ? objects[0] : NO_OBJECT;
}

/* The poll has at most one of each, and the next has nothing. */
#define ASSERT_NEWS(tracker, gone, come, altered)                                                 \
    do {                                                                                          \
        pf_changes news = poll(tracker);                                                          \
        ASSERT_SAME(only(news.removed, news.removed_count), gone);                                \
        ASSERT_SAME(only(news.added, news.added_count), come);                                    \
        ASSERT_SAME(only(news.changed, news.changed_count), altered);                             \
        news = poll(tracker);                                                                     \
        ck_assert_uint_eq(news.removed_count + news.added_count + news.changed_count, 0);         \
    } while (0)
#define ASSERT_REMOVED(tracker, object) ASSERT_NEWS(tracker, object, NO_OBJECT, NO_OBJECT)
#define ASSERT_ADDED(tracker, object) ASSERT_NEWS(tracker, NO_OBJECT, object, NO_OBJECT)
#define ASSERT_CHANGED(tracker, object) ASSERT_NEWS(tracker, NO_OBJECT, NO_OBJECT, object)
#define ASSERT_QUIET(tracker) ASSERT_CHANGED(tracker, NO_OBJECT)

START_TEST(each_tracker_goes_at_its_own_pace) {
    pf_tracker *quick = TRACK(.types = {PF_TRANSFORM}), *slow = TRACK(.types = {PF_TRANSFORM});
    pf_object bullet = scene_spawn("bullet");
    ASSERT_ADDED(quick, bullet);
    transform_of(bullet)->scale.z = 2;
    ASSERT_CHANGED(quick, bullet);
    ASSERT_ADDED(slow, bullet);
    transform_of(bullet)->position.x = 1;
    ASSERT_CHANGED(quick, bullet);
    transform_of(bullet)->position.x = 0;
    ASSERT_CHANGED(quick, bullet);
    ASSERT_QUIET(slow);
    ((pf_motion *)scene_get(bullet, PF_MOTION))->drag = 1;
    ASSERT_QUIET(quick);
    pf_tracker_destroy(quick);
    pf_tracker_destroy(slow);
}
END_TEST

START_TEST(an_object_that_starts_or_stops_matching_is_added_or_removed) {
    pf_tracker *tracker =
        TRACK(.types = {PF_MOTION}, .without = {scene.bulk}, .optional = {scene.tag, scene.cargo});
    pf_object parent = scene_create("parent", NO_OBJECT), child = scene_create("child", parent);
    ASSERT_QUIET(tracker);
    scene_add(child, PF_MOTION);
    ASSERT_ADDED(tracker, child);
    ASSERT_OK(pf_set_active(scene.world, parent, false));
    ASSERT_REMOVED(tracker, child);
    ASSERT_OK(pf_set_active(scene.world, parent, true));
    ASSERT_ADDED(tracker, child);
    scene_add(child, scene.bulk);
    ASSERT_REMOVED(tracker, child);
    ASSERT_OK(pf_remove(scene.world, child, scene.bulk));
    ASSERT_ADDED(tracker, child);
    scene_add(child, scene.tag);
    ASSERT_CHANGED(tracker, child);
    scene_add(child, scene.cargo);
    ASSERT_CHANGED(tracker, child);
    cargo_of(child)->weight++;
    ASSERT_CHANGED(tracker, child);
    ASSERT_OK(pf_remove(scene.world, child, scene.tag));
    ASSERT_CHANGED(tracker, child);
    pf_tracker_destroy(tracker);
}
END_TEST

START_TEST(a_reused_slot_is_a_removal_and_an_addition) {
    pf_tracker *tracker = track(NULL);
    pf_object old = scene_spawn("bullet");
    ASSERT_ADDED(tracker, old);
    ASSERT_OK(pf_destroy(scene.world, old));
    ASSERT_OK(pf_world_trim(scene.world));
    pf_object young = scene_spawn("bullet");
    ck_assert_uint_eq((uint32_t)young.id, (uint32_t)old.id);
    ASSERT_NEWS(tracker, old, young, NO_OBJECT);
    pf_tracker_destroy(tracker);
}
END_TEST

START_TEST(a_write_to_any_kind_of_field_is_a_change) {
    static const char *const plain[] = {"flag",
                                        "tiny",
                                        "small",
                                        "medium",
                                        "large",
                                        "byte",
                                        "word",
                                        "mask",
                                        "serial",
                                        "single",
                                        "precise",
                                        "plane.y",
                                        "space.z",
                                        "tint.w",
                                        "turn.w",
                                        "mood",
                                        "target",
                                        "part",
                                        "slot.owner",
                                        "shared",
                                        "numbers.2",
                                        "slot.counts.0",
                                        "pair.0.counts.0",
                                        "grid.2.1",
                                        "prices.ale",
                                        "heat",
                                        "pair.1.owner",
                                        "slots.0.counts.1"};
    static const char *const texts[] = {"title",   "next",          "pair.1.label", "words.1",
                                        "notes.0", "slots.0.label", "extra.list.4"};
    pf_object object = scene_spawn("sampler");
    pf_tracker *tracker = TRACK(.types = {scene.sampler});
    ASSERT_ADDED(tracker, object);
    char path[64];
    for (size_t i = 0; i < sizeof plain / sizeof *plain; i++) {
        snprintf(path, sizeof path, "Sampler.%s", plain[i]);
        *(uint8_t *)scene_field(object, path) ^= 1;
        ASSERT_CHANGED(tracker, object);
    }
    ((pf_component_ref *)scene_field(object, "Sampler.part"))->type = PF_SPRITE;
    ASSERT_CHANGED(tracker, object);
    ASSERT_OK(pf_list_resize(scene.world, scene_field(object, "Sampler.notes"), 1));
    ASSERT_CHANGED(tracker, object);
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        snprintf(path, sizeof path, "Sampler.%s", texts[i]);
        ASSERT_OK(pf_field_set(scene.world, object, path, pf_text("bullet")));
        ASSERT_CHANGED(tracker, object);
    }
    ASSERT_OK(pf_field_set(scene.world, object, "Sampler.extra.map.deep.0", pf_int(2)));
    ASSERT_CHANGED(tracker, object);
    ASSERT_OK(pf_map_remove(scene.world, scene_field(object, "Sampler.prices"), pf_text("ale")));
    ASSERT_CHANGED(tracker, object);
    pf_list_clear(scene.world, scene_field(object, "Sampler.numbers"));
    ASSERT_CHANGED(tracker, object);
    /* Every string and container moves, and keeps its value. */
    ASSERT_OK(pf_set(scene.world, object, scene.sampler, scene_get(object, scene.sampler)));
    ASSERT_QUIET(tracker);
    pf_tracker_destroy(tracker);
}
END_TEST

START_TEST(a_string_at_a_reused_address_is_a_change) {
    pf_object object = scene_create("", NO_OBJECT);
    pf_string *texture = &((pf_sprite *)scene_add(object, PF_SPRITE))->texture;
    ASSERT_OK(pf_string_set(scene.world, texture, "a.png"));
    pf_tracker *tracker = TRACK(.types = {PF_SPRITE});
    ASSERT_ADDED(tracker, object);
    /* As if it had been freed, and its memory given to another. */
    char *text = (char *)pf_string_text(*texture);
    text[0] = 'b';
    ASSERT_CHANGED(tracker, object);
    text[0] = 'a';
    pf_tracker_destroy(tracker);
}
END_TEST

typedef struct Padded {
    uint8_t small;
    uint64_t large;
    uint64_t hidden;
} Padded;

START_TEST(opaque_bytes_count_and_padding_does_not) {
    pf_type type = PF_REGISTER(scene.store, Padded, PF_FIELD(Padded, small, "u8"),
                               PF_FIELD(Padded, large, "u64"), PF_OPAQUE(Padded, hidden));
    pf_object object = scene_create("", NO_OBJECT);
    Padded *padded = scene_add(object, type);
    ASSERT_OK(LOAD_FILES(scene.store, "loose.types.yaml", "Loose: {fields: {a: u8, b: u64}}"));
    pf_type loose = pf_store_find_type(scene.store, "Loose");
    uint8_t *bytes = scene_add(object, loose);
    pf_tracker *tracker = TRACK(.types = {type, loose});
    ASSERT_ADDED(tracker, object);
    padded->hidden++;
    ASSERT_CHANGED(tracker, object);
    uint8_t *small = scene_field(object, "Loose.a");
    ck_assert(small < bytes + 15);
    small[1] ^= 1;
    ASSERT_QUIET(tracker);
    pf_tracker_destroy(tracker);
}
END_TEST

START_TEST(a_child_whose_parent_moved_has_a_changed_matrix) {
    pf_object ship = scene_spawn("ship"), barrel = scene_find(ship, "Left/Barrel");
    pf_tracker *tracker = TRACK(.types = {PF_SPRITE, PF_GLOBAL_MATRIX});
    ck_assert_uint_eq(poll(tracker).added_count, 2);
    transform_of(scene_find(ship, "Left"))->position.y++;
    ASSERT_CHANGED(tracker, barrel);
    pf_tracker_destroy(tracker);
}
END_TEST

START_TEST(a_warm_poll_allocates_nothing) {
    pf_tracker *tracker = TRACK(.types = {PF_SPRITE, scene.cargo}, .optional = {scene.links});
    pf_object ships[100] = {0};
    for (int frame = 0; frame < 6; frame++) {
        for (int i = 0; i < 100; i++) {
            if (i % 10 == 0 && ships[i].id)
                ASSERT_OK(pf_destroy(scene.world, ships[i]));
            if (i % 10 == 0 || !ships[i].id)
                ships[i] = scene_spawn("ship");
            cargo_of(scene_find(ships[i], "Right"))->weight++;
        }
        scene.counts.fail_all = frame == 5;
        pf_changes changes = poll(tracker);
        ck_assert_uint_eq(changes.changed_count, frame ? 90 : 0);
        ck_assert_uint_eq(changes.removed_count, frame ? 20 : 0);
    }
    pf_tracker_destroy(tracker);
}
END_TEST

START_TEST(it_follows_a_merge_and_a_reload_of_its_types) {
    test_folder folder = folder_create();
    folder_write(&folder, "a.types.yaml", "Fuel: {fields: {left: i32}}");
    folder_write(&folder, "tank.prefab.yaml", "components: {Cargo: {weight: 1}}");
    ASSERT_OK(pf_store_load(scene.store, folder.path));
    pf_type fuel = pf_store_find_type(scene.store, "Fuel");
    pf_tracker *needs = TRACK(.types = {fuel});
    pf_tracker *likes = TRACK(.types = {scene.cargo}, .optional = {fuel, PF_MOTION});
    pf_tracker *shuns = TRACK(.types = {scene.cargo}, .without = {fuel});
    pf_object tank = scene_spawn("tank");
    scene_add(tank, fuel);
    ASSERT_ADDED(needs, tank);
    ASSERT_ADDED(likes, tank);

    folder_write(&folder, "tank.prefab.yaml", "components: {Cargo: {weight: 2}}");
    folder_write(&folder, "a.types.yaml", "Fuel: {fields: {left: {type: i32, default: 5}}}");
    ASSERT_OK(pf_store_load(scene.store, folder.path));
    ASSERT_OK(pf_world_merge(scene.world));
    ASSERT_CHANGED(likes, tank);
    ASSERT_QUIET(needs);

    ASSERT_OK(pf_remove(scene.world, tank, fuel));
    ASSERT_OK(pf_world_trim(scene.world));
    folder_write(&folder, "a.types.yaml", "Fuel: {fields: {left: list<string>, kind: string}}");
    ASSERT_OK(pf_store_load(scene.store, folder.path));
    scene_add(tank, fuel);
    ASSERT_CHANGED(needs, tank);
    ASSERT_OK(pf_field_set(scene.world, tank, "Fuel.kind", pf_text("coal")));
    ASSERT_CHANGED(needs, tank);

    ASSERT_OK(pf_remove(scene.world, tank, fuel));
    ASSERT_OK(pf_world_trim(scene.world));
    folder_delete(&folder, "a.types.yaml");
    ASSERT_OK(pf_store_load(scene.store, folder.path));
    ck_assert_uint_eq(pf_store_find_type(scene.store, "Fuel"), 0);
    ASSERT_REMOVED(needs, tank);
    ASSERT_CHANGED(likes, tank);
    ASSERT_ADDED(shuns, tank);
    scene_add(tank, PF_MOTION);
    ASSERT_CHANGED(likes, tank);
    pf_tracker_destroy(needs);
    pf_tracker_destroy(likes);
    pf_tracker_destroy(shuns);
    folder_destroy(&folder);
}
END_TEST

START_TEST(it_outlives_its_world_and_store) {
    pf_object object = scene_spawn("sampler");
    pf_tracker *tracker = TRACK(.types = {scene.sampler, PF_SPRITE});
    ASSERT_ADDED(tracker, object);
    pf_world_destroy(scene.world);
    pf_store_destroy(scene.store);
    scene.world = NULL;
    scene.store = NULL;
    ASSERT_REMOVED(tracker, object);
    pf_tracker_destroy(tracker);
}
END_TEST

static void replace_tracker(const pf_hook_event *event) {
    pf_tracker **tracker = event->user;
    pf_tracker_destroy(*tracker);
    *tracker = track(NULL);
}

START_TEST(a_hook_at_the_worlds_end_may_destroy_and_create_one) {
    pf_tracker *tracker = track(NULL);
    ASSERT_OK(pf_world_set_hooks(scene.world, PF_MOTION,
                                 &(pf_hooks){.destroy = replace_tracker, .user = &tracker}));
    scene_spawn("bullet");
    scene_new_world(NULL);
    scene_spawn("bullet");
    ASSERT_QUIET(tracker);
    pf_tracker_destroy(tracker);
}
END_TEST

START_TEST(a_spread_spawn_is_added_when_it_is_done) {
    pf_tracker *tracker = TRACK(.types = {scene.cargo, PF_GLOBAL_MATRIX});
    pf_spawning spawning = pf_spawn_begin(scene.world, scene_prefab("row"), 3, NULL);
    for (bool done = false; !done;) {
        ASSERT_QUIET(tracker);
        ASSERT_OK(pf_spawn_advance(scene.world, spawning, 0, NULL, &done));
    }
    ck_assert_uint_eq(poll(tracker).added_count, 3 * ROW_LENGTH);
    pf_tracker_destroy(tracker);
}
END_TEST

START_TEST(bad_arguments_are_refused) {
    ck_assert_ptr_null(pf_tracker_create(NULL, NULL));
    ASSERT_LAST_ERROR(PF_ERROR_ARGUMENT, "world");
    ck_assert_ptr_null(pf_tracker_create(scene.world, &(pf_query_desc){.types = {9999}}));
    ASSERT_LAST_ERROR(PF_ERROR_NOT_FOUND, "9999");
    scene.counts.fail_at = scene.counts.calls + 1;
    ck_assert_ptr_null(pf_tracker_create(scene.world, NULL));
    ASSERT_LAST_ERROR(PF_ERROR_MEMORY, "memory");
    pf_changes changes;
    ASSERT_FAILS(pf_tracker_poll(NULL, &changes), PF_ERROR_ARGUMENT, "tracker");
    pf_tracker *tracker = track(NULL);
    ASSERT_FAILS(pf_tracker_poll(tracker, NULL), PF_ERROR_ARGUMENT, "changes");
    pf_tracker_destroy(tracker);
    pf_tracker_destroy(NULL);
}
END_TEST

/* The model walks all trees, and spells out what each matching object holds. */

enum {
    MOST_OBJECTS = 4096,
    ROOT_COUNT = 24,
    TEXT_SIZE = 256
};

typedef struct portrait {
    pf_object object;
    char text[TEXT_SIZE];
} portrait;

typedef struct watcher {
    pf_query_desc desc;
    pf_tracker *tracker;
    portrait known[MOST_OBJECTS];
    size_t known_count, news[3];
    bool failed; /* so that a value which changed and changed back may be told */
} watcher;

static void describe(pf_object object, pf_type type, char *text) {
    const void *value = pf_get(scene.world, object, type);
    char *end = text + strlen(text);
    size_t room = TEXT_SIZE - strlen(text);
    if (!value || type == scene.tag) {
        snprintf(end, room, value ? "+" : "-");
    } else if (type == scene.cargo) {
        snprintf(end, room, "[%d]", (int)((const Cargo *)value)->weight);
    } else if (type == PF_SPRITE) {
        const pf_sprite *sprite = value;
        snprintf(end, room, "[%s %d]", pf_string_text(sprite->texture), (int)sprite->layer);
    } else {
        const pf_list *points = &((const pf_collider *)value)->points;
        snprintf(end, room, "[%g", (double)((const pf_collider *)value)->radius);
        for (size_t i = 0; i < pf_list_count(points); i++)
            snprintf(text + strlen(text), TEXT_SIZE - strlen(text), " %g,%g",
                     (double)((const pf_vec2 *)pf_list_at(points, i))->x,
                     (double)((const pf_vec2 *)pf_list_at(points, i))->y);
    }
}

static bool paint(const pf_query_desc *desc, pf_object object, portrait *result) {
    *result = (portrait){.object = object};
    if ((!desc->include_inactive && !pf_active_in_hierarchy(scene.world, object)) ||
        (desc->without[0] && pf_get(scene.world, object, desc->without[0])))
        return false;
    for (const pf_type *type = desc->types; *type; type++) {
        if (!pf_get(scene.world, object, *type))
            return false;
        describe(object, *type, result->text);
    }
    for (const pf_type *type = desc->optional; *type; type++)
        describe(object, *type, result->text);
    return true;
}

static const portrait *find(const portrait *all, size_t count, pf_object object) {
    for (size_t i = 0; i < count; i++)
        if (all[i].object.id == object.id)
            return &all[i];
    return NULL;
}

static size_t mentions(const pf_object *objects, size_t count, pf_object object) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += objects[i].id == object.id;
    return found;
}

static void check_poll(watcher *self, const pf_object *roots, pf_changes changes) {
    static portrait now[MOST_OBJECTS];
    size_t count = 0, added = 0, changed = 0, removed = 0;
    for (const pf_object *root = roots; root < roots + ROOT_COUNT; root++)
        for (pf_object at = *root; at.id; at = pf_next_in_tree(scene.world, *root, at))
            count += count < MOST_OBJECTS - 1 && paint(&self->desc, at, &now[count]);
    bool right = true;
    for (const portrait *is = now; is < now + count; is++) {
        const portrait *was = find(self->known, self->known_count, is->object);
        size_t told = mentions(changes.changed, changes.changed_count, is->object);
        bool differs = was && (strcmp(was->text, is->text) != 0 || (self->failed && told));
        right &=
            told == differs && mentions(changes.added, changes.added_count, is->object) == !was;
        added += !was;
        changed += differs;
    }
    for (const portrait *was = self->known; was < self->known + self->known_count; was++) {
        bool gone = !find(now, count, was->object);
        right &= mentions(changes.removed, changes.removed_count, was->object) == gone;
        removed += gone;
    }
    ck_assert(right);
    ck_assert(added == changes.added_count && changed == changes.changed_count &&
              removed == changes.removed_count);
    memcpy(self->known, now, count * sizeof *now);
    self->known_count = count;
    self->news[0] += added;
    self->news[1] += changed;
    self->news[2] += removed;
}

static void write_something(uint64_t *random, pf_object object) {
    static const char *const textures[] = {"", "a.png", "b.png", "wing.png", "a long name.png"};
    pf_sprite *sprite = pf_get(scene.world, object, PF_SPRITE);
    pf_collider *collider = pf_get(scene.world, object, PF_COLLIDER);
    Cargo *cargo = pf_get(scene.world, object, scene.cargo);
    uint32_t choice = random_below(random, 5), number = random_below(random, 5);
    if (choice == 0 && sprite)
        ASSERT_OK(pf_string_set(scene.world, &sprite->texture, textures[number]));
    else if (choice == 1 && sprite)
        sprite->layer = (int32_t)number;
    else if (choice == 2 && collider)
        ASSERT_OK(pf_list_resize(scene.world, &collider->points, number));
    else if (choice == 3 && collider && number < pf_list_count(&collider->points))
        ((pf_vec2 *)pf_list_at(&collider->points, number))->y++;
    else if (cargo)
        cargo->weight = (int32_t)number;
}

static void change_something(uint64_t *random, pf_object *roots) {
    uint32_t which = random_below(random, ROOT_COUNT), choice = random_below(random, 40);
    pf_object object = random_object(random, roots[which]);
    pf_type types[] = {scene.tag, scene.cargo, PF_SPRITE, PF_COLLIDER};
    pf_type type = types[random_below(random, 4)];
    if (choice < 2) {
        ASSERT_OK(pf_destroy(scene.world, roots[which]));
        roots[which] = scene_spawn(which ? "ship" : "row");
    } else if (choice == 2) {
        ASSERT_OK(pf_world_trim(scene.world));
    } else if (choice == 3 && object.id != roots[which].id) {
        ASSERT_OK(pf_destroy(scene.world, object));
    } else if (choice < 7) {
        ASSERT_OK(pf_set_active(scene.world, object, choice != 4));
    } else if (choice < 15 && pf_get(scene.world, object, type)) {
        ASSERT_OK(pf_remove(scene.world, object, type));
    } else if (choice < 15) {
        scene_add(object, type);
    } else {
        write_something(random, object);
    }
}

START_TEST(polls_agree_with_a_naive_model_also_when_some_fail) {
    static watcher watchers[3];
    memset(watchers, 0, sizeof watchers);
    watchers[0].desc = (pf_query_desc){.types = {scene.cargo}};
    watchers[1].desc = (pf_query_desc){
        .types = {PF_SPRITE}, .without = {scene.tag}, .optional = {PF_COLLIDER, scene.cargo}};
    watchers[2].desc = (pf_query_desc){.types = {PF_COLLIDER, scene.cargo},
                                       .optional = {scene.tag, PF_SPRITE},
                                       .include_inactive = true};
    pf_object roots[ROOT_COUNT];
    for (size_t i = 0; i < ROOT_COUNT; i++)
        roots[i] = scene_spawn(i ? "ship" : "row");
    for (size_t i = 0; i < 3; i++)
        watchers[i].tracker = track(&watchers[i].desc);
    uint64_t random = (uint64_t)_i + 1;
    size_t failures = 0;
    for (int step = 0; step < 500; step++) {
        for (uint32_t edits = random_below(&random, 8); edits; edits--)
            change_something(&random, roots);
        watcher *self = &watchers[random_below(&random, 3)];
        if (_i % 2)
            scene.counts.fail_at = scene.counts.calls + 1 + random_below(&random, 4);
        pf_changes changes;
        pf_status status = pf_tracker_poll(self->tracker, &changes);
        scene.counts.fail_at = 0;
        if (status == PF_OK)
            check_poll(self, roots, changes);
        else
            ck_assert(status == PF_ERROR_MEMORY && !changes.added_count);
        self->failed = status != PF_OK;
        failures += self->failed;
    }
    ck_assert(_i % 2 ? failures > 20 : failures == 0);
    for (size_t i = 0; i < 3; i++) {
        ck_assert(watchers[i].news[0] && watchers[i].news[1] && watchers[i].news[2]);
        pf_tracker_destroy(watchers[i].tracker);
    }
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_test(tests, each_tracker_goes_at_its_own_pace);
    tcase_add_test(tests, an_object_that_starts_or_stops_matching_is_added_or_removed);
    tcase_add_test(tests, a_reused_slot_is_a_removal_and_an_addition);
    tcase_add_test(tests, a_write_to_any_kind_of_field_is_a_change);
    tcase_add_test(tests, a_string_at_a_reused_address_is_a_change);
    tcase_add_test(tests, opaque_bytes_count_and_padding_does_not);
    tcase_add_test(tests, a_child_whose_parent_moved_has_a_changed_matrix);
    tcase_add_test(tests, a_warm_poll_allocates_nothing);
    tcase_add_test(tests, it_follows_a_merge_and_a_reload_of_its_types);
    tcase_add_test(tests, it_outlives_its_world_and_store);
    tcase_add_test(tests, a_hook_at_the_worlds_end_may_destroy_and_create_one);
    tcase_add_test(tests, a_spread_spawn_is_added_when_it_is_done);
    tcase_add_test(tests, bad_arguments_are_refused);
    tcase_add_loop_test(tests, polls_agree_with_a_naive_model_also_when_some_fail, 0, 6);
}
