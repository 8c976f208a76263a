/* A world of `custom` objects whose containers have all been edited. */
#include "bench/subjects/worlds.h"

#include <stdlib.h>
#include <string.h>

/* As `prefab header` would declare it. */
typedef struct custom {
    int32_t number;
    pf_string text;
    pf_object owner;
    pf_list numbers;
    pf_map squads;
} custom;

typedef struct crowd {
    pf_world *world;
    pf_type type;
    size_t count, volley, turn;
    pf_object *objects, *replaced; /* in one array */
} crowd;

static bool fail(const char *message) {
    return pf_fail(PF_ERROR_CALLBACK, message) == PF_OK;
}

static bool grow_list(pf_world *world, pf_list *list, pf_value value) {
    const void *was = pf_list_count(list) ? pf_list_at(list, 0) : NULL;
    return pf_list_append(world, list, value) &&
           (pf_list_at(list, 0) != was || fail("an edited list is still in its slot"));
}

bool bench_grow_containers(pf_world *world, pf_object object) {
    custom *own = pf_get(world, object, pf_store_find_type(pf_world_store(world), "Custom"));
    if (!own)
        return false;
    const void *was = pf_map_get(&own->squads, pf_text("red"));
    bool grown = grow_list(world, &own->numbers, pf_int(9)) &&
                 pf_map_put(world, &own->squads, pf_text("green"), pf_default());
    for (pf_map_entry entry = {0}; grown && pf_map_next(&own->squads, &entry);)
        grown = grow_list(world, entry.value, pf_ref(object));
    return grown && (pf_map_get(&own->squads, pf_text("red")) != was ||
                     fail("an edited map is still in its slot"));
}

static bool spawn(crowd *self, pf_object *objects, size_t count) {
    for (size_t i = 0; i < count; i++) {
        objects[i] = pf_instantiate(self->world, "custom", NULL);
        if (!objects[i].id || !bench_grow_containers(self->world, objects[i]))
            return false;
    }
    return true;
}

static pf_world *open_crowd(bench_trial *trial) {
    crowd *self = trial->state = bench_allocate(1, sizeof *self);
    if (!self)
        return NULL;
    size_t count = trial->workload->instances;
    *self = (crowd){.world = pf_world_create(trial->workload->store, NULL),
                    .type = pf_store_find_type(trial->workload->store, "Custom"),
                    .count = count,
                    .volley = bench_volley(count),
                    .objects = bench_allocate(count + bench_volley(count), sizeof(pf_object))};
    if (!self->world || !self->objects)
        return NULL;
    self->replaced = self->objects + count;
    return spawn(self, self->objects, count) ? self->world : NULL;
}

static pf_object *oldest_volley(const crowd *self) {
    return self->objects + self->turn % (self->count / self->volley) * self->volley;
}

/* It replaces the oldest objects, and writes a field and an element of each. */
static bool advance(bench_trial *trial) {
    crowd *self = trial->state;
    pf_object *oldest = oldest_volley(self);
    self->turn++;
    memcpy(self->replaced, oldest, self->volley * sizeof *oldest);
    if (pf_destroy_many(self->world, oldest, self->volley) != PF_OK ||
        !spawn(self, oldest, self->volley))
        return false;
    for (size_t i = 0; i < self->count; i++) {
        custom *own = pf_get(self->world, self->objects[i], self->type);
        *(int32_t *)pf_list_at(&own->numbers, 0) += ++own->number;
    }
    return true;
}

static void rewind_crowd(bench_trial *trial) {
    crowd *self = trial->state;
    self->turn--;
    memcpy(oldest_volley(self), self->replaced, self->volley * sizeof *self->replaced);
}

/* The digest is the sum of all numbers, and of the squads' members that are their own object. */
static bool check(bench_trial *trial) {
    const crowd *self = trial->state;
    trial->digest = pf_world_count(self->world);
    for (size_t i = 0; i < self->count; i++) {
        const custom *own = pf_get(self->world, self->objects[i], self->type);
        if (!own)
            return fail("a custom object is gone");
        trial->digest += (uint64_t)own->number;
        for (size_t at = 0; at < pf_list_count(&own->numbers); at++)
            trial->digest += *(uint32_t *)pf_list_at(&own->numbers, at);
        for (pf_map_entry entry = {0}; pf_map_next(&own->squads, &entry);)
            for (size_t at = 0; at < pf_list_count(entry.value); at++)
                trial->digest +=
                    ((pf_object *)pf_list_at(entry.value, at))->id == self->objects[i].id;
    }
    return true;
}

static void close_crowd(bench_trial *trial) {
    crowd *self = trial->state;
    if (!self)
        return;
    pf_world_destroy(self->world);
    free(self->objects);
    free(self);
}

const bench_world bench_custom_world = {open_crowd, advance, rewind_crowd, check, close_crowd};
