/* Random edits, also by hooks, among spread spawns, rollbacks and trims. Queries, matrices, a
 * tracker and the pairs of hooks are held to a walk of the hierarchy. */
#include "support/scene.h"

#include <math.h>
#include <stdlib.h>

#define MOST 16384
#define CROWD 900
#define ROUNDS 400

typedef struct objects {
    pf_object items[MOST];
    size_t count;
} objects;

static uint64_t state;
static objects visible, heard, tracked;
static pf_spawning spawning;
static int depth;

static size_t below(size_t count) {
    return random_below(&state, (uint32_t)count);
}

static size_t position(const objects *list, pf_object object) {
    size_t at = list->count;
    while (at && list->items[at - 1].id != object.id)
        at--;
    return at ? at - 1 : list->count;
}

static void enter(objects *list, pf_object object) {
    if (list->count == MOST || position(list, object) < list->count)
        ck_abort_msg("an object came twice");
    list->items[list->count++] = object;
}

static void leave(objects *list, pf_object object) {
    size_t at = position(list, object);
    if (at == list->count)
        ck_abort_msg("an object went that had not come");
    list->items[at] = list->items[--list->count];
}

/* It may be stale, hidden or dying. */
static pf_object any(void) {
    if (heard.count && below(3) == 0)
        return heard.items[heard.count - 1 - below(heard.count < 8 ? heard.count : 8)];
    return visible.count ? visible.items[below(visible.count)] : NO_OBJECT;
}

static const char *any_prefab(void) {
    return below(6) ? below(2) ? "ship" : "bullet" : "level";
}

/* Many of these calls are refused, and then change nothing. */
static void edit(pf_object object) {
    pf_world *world = scene.world;
    pf_type type = (pf_type[]){PF_TRANSFORM, scene.cargo, scene.tag, scene.bulk}[below(4)];
    pf_spawn_desc desc = {.parent = below(2) ? any() : NO_OBJECT};
    bool has_room = pf_world_count(world) < CROWD;
    pf_transform *transform = pf_get(world, object, PF_TRANSFORM);
    switch (below(14)) {
    case 0:
    case 1:
        if (has_room)
            pf_instantiate(world, any_prefab(), &desc);
        break;
    case 2:
        if (has_room)
            pf_clone(world, object, &desc);
        break;
    case 3:
        pf_destroy(world, object);
        break;
    case 4:
        pf_destroy_many(world, (pf_object[]){object, any(), object}, 3);
        break;
    case 5:
        pf_attach(world, object, any(), PF_ATTACH_KEEP_LOCAL);
        break;
    case 6:
        pf_attach_before(world, object, any(), PF_ATTACH_KEEP_GLOBAL);
        break;
    case 7:
        pf_detach(world, object, PF_ATTACH_KEEP_LOCAL);
        break;
    case 8:
        pf_add(world, object, type);
        break;
    case 9:
        pf_remove(world, object, type);
        break;
    case 10:
        pf_set_active(world, object, below(3));
        break;
    case 11:
        pf_revert(world, object, NULL);
        break;
    case 12:
        pf_group_add(world, "group", below(2) ? object : pf_create(world, NULL, object));
        break;
    default:
        if (transform)
            transform->position.x = (float)below(100);
    }
}

static void meddle(const pf_hook_event *event) {
    if (depth > 2 || below(12))
        return;
    depth++;
    pf_object near = below(2) ? event->object : pf_parent(event->world, event->object);
    edit(below(2) ? near : any());
    depth--;
}

static void on_create(const pf_hook_event *event) {
    enter(&heard, event->object);
    meddle(event);
}

static void on_destroy(const pf_hook_event *event) {
    leave(&heard, event->object);
    meddle(event);
}

static void walk(void) {
    static pf_object roots[MOST];
    visible.count = 0;
    for (size_t i = pf_world_roots(scene.world, roots, MOST); i--;)
        for (pf_object at = roots[i]; at.id; at = pf_next_in_tree(scene.world, roots[i], at))
            visible.items[visible.count++] = at;
    ck_assert_uint_eq(visible.count, pf_world_count(scene.world));
}

static size_t count_with(pf_type type, bool inactive_too) {
    size_t count = 0;
    for (size_t i = 0; i < visible.count; i++)
        count += pf_get(scene.world, visible.items[i], type) &&
                 (inactive_too || pf_active_in_hierarchy(scene.world, visible.items[i]));
    return count;
}

static void check_activity(void) {
    for (size_t i = 0; i < visible.count; i++) {
        pf_object object = visible.items[i], parent = pf_parent(scene.world, object);
        if (pf_active_in_hierarchy(scene.world, object) !=
            (pf_active(scene.world, object) &&
             (!parent.id || pf_active_in_hierarchy(scene.world, parent))))
            ck_abort_msg("an object's activity is not its parent's");
    }
}

static void check_matrices(void) {
    ASSERT_OK(pf_world_propagate(scene.world));
    pf_query query;
    pf_query_desc desc = {.types = PF_TYPES(PF_GLOBAL_MATRIX),
                          .optional = PF_TYPES(scene.cargo),
                          .include_inactive = true};
    size_t count = 0;
    for (pf_query_begin(&query, scene.world, &desc); pf_query_next(&query);) {
        for (size_t row = 0; row < query.count; row++, count++) {
            pf_object object = pf_query_object(&query, row);
            float matrix[16];
            if (pf_global_matrix(scene.world, object, matrix) != PF_OK ||
                fabsf(matrix[12] - PF_ROW(&query, pf_matrix, 0, row)->m[12]) > 0.01F ||
                pf_get(scene.world, object, scene.cargo) !=
                    (query.data[1] ? PF_ROW(&query, void, 1, row) : NULL))
                ck_abort_msg("a row is wrong");
        }
    }
    ck_assert_uint_eq(count, visible.count);
}

static void check_tracker(pf_tracker *tracker) {
    pf_changes changes;
    ASSERT_OK(pf_tracker_poll(tracker, &changes));
    for (size_t i = 0; i < changes.removed_count; i++)
        leave(&tracked, changes.removed[i]);
    for (size_t i = 0; i < changes.added_count; i++)
        enter(&tracked, changes.added[i]);
    ck_assert_uint_eq(tracked.count, count_with(scene.cargo, false));
}

/* Tall, with its types scattered over a tree. */
static void capture_level(void) {
    pf_object nodes[150] = {scene_create(NULL, NO_OBJECT)};
    for (size_t i = 1; i < sizeof nodes / sizeof *nodes; i++) {
        nodes[i] = scene_create(NULL, nodes[below(i)]);
        if (below(8))
            ((pf_transform *)scene_add(nodes[i], PF_TRANSFORM))->position.x = (float)i;
        if (!below(6))
            scene_add(nodes[i], scene.cargo);
    }
    ck_assert(pf_capture(scene.world, nodes[0], "level", NULL));
    ASSERT_OK(pf_destroy(scene.world, nodes[0]));
}

static void go_on_spawning(void) {
    bool done = false;
    if (!spawning.id)
        spawning = pf_spawn_begin(scene.world, scene_prefab(any_prefab()), below(3),
                                  &(pf_spawn_desc){.parent = below(2) ? any() : NO_OBJECT});
    else if (!below(30) ? pf_spawn_cancel(scene.world, spawning) == PF_OK
                        : pf_spawn_advance(scene.world, spawning, 0, NULL, &done) != PF_OK || done)
        spawning.id = 0;
}

START_TEST(all_views_of_a_busy_world_agree) {
    state = (uint64_t)_i + 1;
    visible.count = heard.count = tracked.count = 0;
    spawning.id = 0;
    capture_level();
    bool hooked = _i % 4;
    if (hooked)
        ASSERT_OK(pf_world_set_hooks(scene.world, scene.cargo,
                                     &(pf_hooks){.create = on_create, .destroy = on_destroy}));
    pf_tracker *tracker =
        pf_tracker_create(scene.world, &(pf_query_desc){.types = PF_TYPES(scene.cargo)});
    pf_snapshot *snapshots[] = {pf_snapshot_create(scene.world), pf_snapshot_create(scene.world)};
    for (size_t round = 0; round < ROUNDS; round++) {
        size_t choice = below(24);
        if (choice == 0)
            pf_snapshot_take(snapshots[below(2)]);
        else if (choice == 1)
            pf_snapshot_restore(snapshots[below(2)]);
        else if (choice == 2)
            ASSERT_OK(pf_world_trim(scene.world));
        else if (choice == 3 || (spawning.id && choice < 18))
            go_on_spawning();
        else
            edit(any());
        walk();
        check_activity();
        ck_assert_uint_eq(scene_count(PF_TRANSFORM), count_with(PF_TRANSFORM, false));
        if (hooked && !spawning.id)
            ck_assert_uint_eq(heard.count, count_with(scene.cargo, true));
        if (!below(3))
            check_matrices();
        if (!below(5))
            check_tracker(tracker);
    }
    scene_new_world(NULL);
    ck_assert_uint_eq(heard.count, 0);
    pf_tracker_destroy(tracker);
    pf_snapshot_destroy(snapshots[0]);
    pf_snapshot_destroy(snapshots[1]);
}
END_TEST

void add_tests(TCase *tests) {
    scene_use(tests);
    tcase_add_loop_test(tests, all_views_of_a_busy_world_agree, 0, 8);
}
