/* A ring of snapshots, each with a copy of the model, and detours that end in a rollback. */
#include "support/model_state.h"
#include "support/saves.h"

#define RING_SIZE 6
#define LONGEST_LEG 25

typedef struct moment {
    pf_snapshot *snapshot;
    const model_host *owner; /* null once its world is gone */
    model_course course;
    uint64_t checksum;
    text_buffer save;
    size_t edition;
    bool astray; /* taken in a detour */
} moment;

struct model_ring {
    model_world *model;
    uint64_t random; /* its own, so that the run draws the numbers that a straight one does */
    bool astray;
    moment moments[RING_SIZE];
    size_t excluded;           /* or MODEL_TYPES */
    size_t replays, crossings; /* rollbacks to another step, and into another world */
};

static uint32_t below(model_ring *ring, uint32_t limit) {
    return random_below(&ring->random, limit);
}

/* Objects are listed in the order of their births. */
static model_object *born_as(const model_list *list, const model_object *object) {
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (list->items[middle]->birth == object->birth)
            return list->items[middle];
        if (list->items[middle]->birth < object->birth)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static model_list copy_list(const model_list *list, const model_list *copies) {
    model_list copy = {0};
    for (size_t i = 0; i < list->count; i++)
        model_append(&copy, born_as(copies, list->items[i]));
    return copy;
}

static model_course copy_course(const model_course *course) {
    model_course copy = *course;
    copy.live = (model_list){0};
    for (size_t i = 0; i < course->live.count; i++) {
        model_object *object = model_allocate(0, sizeof *object);
        *object = *course->live.items[i];
        model_append(&copy.live, object);
    }
    for (size_t i = 0; i < copy.live.count; i++) {
        model_object *object = copy.live.items[i];
        object->parent = object->parent ? born_as(&copy.live, object->parent) : NULL;
        object->children = copy_list(&object->children, &copy.live);
    }
    for (size_t i = 0; i < MODEL_GROUPS; i++)
        copy.groups[i] = copy_list(&course->groups[i], &copy.live);
    return copy;
}

/* What is in `earlier` too has lasted, and must not have moved. */
static void find_components(model_world *model, const model_list *earlier) {
    for (size_t i = 0; i < model->now.live.count; i++) {
        model_object *object = model->now.live.items[i];
        const model_object *was = born_as(earlier, object);
        for (size_t type = 0; type < MODEL_TYPES; type++) {
            model_value *value = &object->values[type];
            if (!value->present)
                continue;
            value->address = pf_get(model->world, object->handle, model->types[type].id);
            MODEL_REQUIRE(model, value->address != NULL);
            if (was && was->values[type].present)
                MODEL_REQUIRE(model, value->address == was->values[type].address);
        }
    }
}

static bool has_handle(const model_list *list, pf_object handle) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i]->handle.id == handle.id)
            return true;
    return false;
}

/* Where two detours gave out one handle, the model cannot tell whether its object has lasted. */
static void keep_excluded(model_world *model, size_t type, const model_list *earlier) {
    for (size_t i = 0; i < model->now.live.count; i++) {
        model_object *object = model->now.live.items[i];
        const model_object *was = born_as(earlier, object);
        if (was) {
            object->values[type] = was->values[type];
        } else if (has_handle(earlier, object->handle)) {
            pf_remove(model->world, object->handle, model->types[type].id);
            object->values[type] = (model_value){0};
        }
    }
}

/* Now and then, an allocation of the next call fails. */
static void begin_call(model_ring *ring, const char *operation) {
    test_allocator *counts = &ring->model->counts;
    ring->model->operation = operation;
    if (below(ring, 4) == 0)
        counts->fail_at = counts->calls + 1 + below(ring, below(ring, 2) ? 4 : 100);
}

static bool end_call(model_ring *ring, bool success) {
    success = model_succeeded(ring->model, success);
    ring->model->counts.fail_at = 0;
    return success;
}

/* By way of a clone, since a save marks the values that differ, and later saves show that. */
static text_buffer save_world(model_world *model) {
    text_buffer save = {0};
    pf_world *clone = pf_world_clone(model->world, NULL);
    MODEL_REQUIRE(model, pf_world_save(clone, (pf_sink){buffer_write, &save}, NULL) == PF_OK);
    pf_world_destroy(clone);
    return save;
}

/* After a failure the moment is as it was. */
static bool take(model_ring *ring, moment *into) {
    model_world *model = ring->model;
    begin_call(ring, "take");
    pf_snapshot *snapshot =
        into->owner == model->host ? into->snapshot : pf_snapshot_create(model->world);
    bool taken = end_call(ring, snapshot && pf_snapshot_take(snapshot) == PF_OK);
    if (snapshot != into->snapshot)
        pf_snapshot_destroy(taken ? into->snapshot : snapshot);
    if (!taken)
        return false;
    model_free_course(&into->course);
    free(into->save.text);
    *into = (moment){.snapshot = snapshot,
                     .owner = model->host,
                     .course = copy_course(&model->now),
                     .checksum = pf_world_checksum(model->world),
                     .save = save_world(model),
                     .edition = model->edition,
                     .astray = ring->astray};
    return true;
}

static void compare_with(model_world *model, const moment *then) {
    model_compare(model);
    model_compare_sockets(model, true);
    MODEL_REQUIRE(model, pf_world_checksum(model->world) == then->checksum);
    text_buffer save = save_world(model);
    MODEL_REQUIRE(model, model->options.excluded ||
                             (save.length == then->save.length &&
                              memcmp(save.text, then->save.text, save.length) == 0));
    free(save.text);
}

static bool try_restore(model_ring *ring, const moment *then, model_host *host) {
    model_world *model = ring->model;
    uint64_t checksum = pf_world_checksum(host->world);
    model->restores++;
    begin_call(ring, "restore");
    pf_status status = then->owner == host ? pf_snapshot_restore(then->snapshot)
                                           : pf_snapshot_restore_into(then->snapshot, host->world);
    if (end_call(ring, status == PF_OK))
        return true;
    MODEL_REQUIRE(model, pf_world_checksum(host->world) == checksum);
    model_compare(model);
    return false;
}

/* Into either world, where the run then goes on. */
static void restore(model_ring *ring, const moment *then) {
    model_world *model = ring->model;
    model_host *host = &model->hosts[below(ring, 2)];
    if (!host->world || model->options.excluded || below(ring, 2))
        host = model->host;
    model_refresh_sockets(host);
    while (!try_restore(ring, then, host))
        continue;
    ring->crossings += host != then->owner;
    model_course earlier = model->now;
    bool same_world = host == model->host;
    model->now = copy_course(&then->course);
    model->host = host;
    model->world = host->world;
    if (ring->excluded < MODEL_TYPES)
        keep_excluded(model, ring->excluded, &earlier.live);
    find_components(model, same_world ? &earlier.live : &(model_list){0});
    model_free_course(&earlier);
    compare_with(model, then);
}

/* A clone takes the place of the other world, and the run goes on in it. */
static void move_to_clone(model_ring *ring) {
    model_world *model = ring->model;
    model_host *other = &model->hosts[model->host == model->hosts];
    model_close_host(other);
    for (size_t i = 0; i < RING_SIZE; i++)
        if (ring->moments[i].owner == other)
            ring->moments[i].owner = NULL;
    uint64_t checksum = pf_world_checksum(model->world);
    begin_call(ring, "clone the world");
    pf_world *clone = pf_world_clone(model->world, &(pf_world_desc){.user = other});
    if (end_call(ring, clone != NULL)) {
        model_open_host(model, other, clone);
        find_components(model, &(model_list){0});
    }
    model_compare(model);
    MODEL_REQUIRE(model, pf_world_checksum(model->world) == checksum);
}

/* Other operations, from the present or from any snapshot. It leaves `kept` alone. */
static void stray(model_ring *ring, const moment *kept) {
    model_world *model = ring->model;
    const moment *start = &ring->moments[below(ring, RING_SIZE)];
    if (start->snapshot && below(ring, 2))
        restore(ring, start);
    model->now.random += 1 + below(ring, UINT32_MAX);
    for (size_t steps = below(ring, LONGEST_LEG); steps > 0; steps--) {
        model_step(model, NULL);
        model_free_objects(&model->destroyed);
        moment *into = &ring->moments[below(ring, RING_SIZE)];
        if (into != kept && below(ring, 12) == 0)
            take(ring, into);
    }
    model_compare(model);
}

static void make_detour(model_ring *ring, const moment *present) {
    ring->astray = true;
    for (size_t legs = 1 + below(ring, 3); legs > 0; legs--)
        stray(ring, present);
    ring->astray = false;
    /* The store does not go back, so steps from before a reload would play differently now. */
    const moment *end = &ring->moments[below(ring, RING_SIZE)];
    if (!end->snapshot || end->astray || end->edition != present->edition || below(ring, 3) == 0)
        end = present;
    ring->replays += end->course.step != present->course.step;
    restore(ring, end);
}

void model_wander(model_ring *ring) {
    if (below(ring, 60) == 0)
        move_to_clone(ring);
    moment *into = &ring->moments[below(ring, RING_SIZE)];
    if (below(ring, 5) == 0 && take(ring, into) && below(ring, 4) == 0)
        make_detour(ring, into);
}

model_ring *model_ring_create(model_world *model) {
    model_ring *ring = model_allocate(0, sizeof *ring);
    ring->model = model;
    ring->random = ~model->options.seed;
    ring->excluded = MODEL_TYPES;
    for (size_t type = 0; model->options.excluded && type < MODEL_TYPES; type++)
        if (strcmp(model->types[type].name, model->options.excluded) == 0)
            ring->excluded = type;
    if (model->options.excluded) {
        MODEL_REQUIRE(model, ring->excluded < MODEL_TYPES);
        ASSERT_OK(pf_snapshot_exclude(model->world, model->types[ring->excluded].id, true));
    }
    return ring;
}

void model_ring_destroy(model_ring *ring) {
    MODEL_REQUIRE(ring->model, ring->replays > 0 && ring->crossings > 0);
    for (size_t i = 0; i < RING_SIZE; i++) {
        pf_snapshot_destroy(ring->moments[i].snapshot);
        model_free_course(&ring->moments[i].course);
        free(ring->moments[i].save.text);
    }
    free(ring);
}
