/* A service's named worlds: making, dropping and stepping them. */
#include "service/calls/calls.h"

#include "store/store.h"
#include "world/world.h"

#include <float.h>
#include <stdio.h>

/* Other clients wait for a call, so its work is bounded. */
#define MAX_STEPS 10000
#define MAX_OBJECT_STEPS 10000000

pf_status pfi_worlds_add(pfi_service *service, const char *name, pf_world *world) {
    PFI_TRY(PFI_RESERVE(service->allocator, &service->worlds, 1));
    pfi_served_world added = {.world = world, .owned = !world};
    if (!world)
        added.world = pf_world_create(service->store,
                                      &(pf_world_desc){.max_objects = service->limits.objects});
    if (!added.world)
        return pfi_failure();
    snprintf(added.name, sizeof added.name, "%s", name);
    pfi_write_digits(service->next_identity++, added.identity);
    service->worlds.items[service->worlds.count++] = added;
    return PF_OK;
}

size_t pfi_world_restrain(const pfi_service *service, pf_world *world) {
    size_t own = world->max_objects, limit = service->limits.objects;
    /* A game may have filled its world beyond it, and a world's limit is never below its count. */
    if (limit < own)
        world->max_objects = limit > world->count ? limit : world->count;
    return own;
}

static pfi_served_world *find_world(const pfi_service *service, const char *name) {
    for (size_t i = 0; i < service->worlds.count; i++)
        if (strcmp(service->worlds.items[i].name, name) == 0)
            return &service->worlds.items[i];
    return NULL;
}

pf_status pfi_take_world(pfi_call *call, const msgpack_object *packed, pfi_served_world **home) {
    const char *name = NULL;
    if (!packed)
        return PF_OK;
    PFI_TRY(pfi_take_text(call, packed, "the world's name", &name));
    pfi_served_world *found = find_world(call->service, name);
    if (found) {
        *home = found;
        return PF_OK;
    }
    pfi_nearest nearest = {.wanted = pfi_text_of(name)};
    for (size_t i = 0; i < call->service->worlds.count; i++)
        pfi_nearest_offer(&nearest, pfi_text_of(call->service->worlds.items[i].name));
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "unknown world '%.*s'%s", PFI_SHOW(nearest.wanted),
                    pfi_nearest_hint(&nearest));
}

pf_status pfi_take_place(pfi_call *call, pfi_target *place) {
    PFI_TRY(pfi_take_world(call, pfi_option(call, "world"), &place->home));
    PFI_TRY(pfi_take_target(call, pfi_option(call, "parent"), "the parent", place));
    if (!place->home)
        place->home = call->service->worlds.items;
    return PF_OK;
}

bool pfi_is_plain_name(const char *name) {
    pfi_text text = pfi_text_of(name);
    return text.length <= PFI_MAX_PLAIN_NAME && !strchr(name, '/') && pfi_text_valid(text) &&
           pfi_prefab_name_check(text) == PF_OK;
}

pf_status pfi_take_plain_name(pfi_call *call, const msgpack_object *packed, const char *what,
                              const char **name) {
    PFI_TRY(pfi_take_text(call, packed, what, name));
    if (!pfi_is_plain_name(*name))
        return PFI_FAIL(PF_ERROR_ARGUMENT,
                        "%s must have 1 to %d bytes, with no slash, backslash or control "
                        "character, and not start with '.' or '~$'",
                        what, PFI_MAX_PLAIN_NAME);
    return PF_OK;
}

pf_status pfi_method_worlds(pfi_call *call) {
    pfi_writer *out = call->result;
    msgpack_pack_array(&out->packer, call->service->worlds.count);
    for (size_t i = 0; i < call->service->worlds.count; i++) {
        const pfi_served_world *served = &call->service->worlds.items[i];
        msgpack_pack_map(&out->packer, 2);
        pfi_write_word(out, "name");
        pfi_write_word(out, served->name);
        pfi_write_word(out, "objects");
        msgpack_pack_uint64(&out->packer, pf_world_count(served->world));
    }
    return PF_OK;
}

pf_status pfi_method_create_world(pfi_call *call) {
    pfi_service *service = call->service;
    const char *name = NULL;
    PFI_TRY(pfi_take_plain_name(call, call->arguments[0], "the world's name", &name));
    if (find_world(service, name))
        return PFI_FAIL(PF_ERROR_EXISTS, "the world '%s' exists already", name);
    if (service->worlds.count >= service->limits.worlds)
        return PFI_FAIL(PF_ERROR_LIMIT, "the server has reached its limit of %zu worlds",
                        service->limits.worlds);
    return pfi_worlds_add(service, name, NULL);
}

pf_status pfi_method_drop_world(pfi_call *call) {
    pfi_served_world *first = call->service->worlds.items, *dropped = first;
    PFI_TRY(pfi_take_world(call, call->arguments[0], &dropped));
    if (dropped == first)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "the world 'main' cannot be dropped");
    pf_world_destroy(dropped->world);
    size_t later = --call->service->worlds.count - (size_t)(dropped - first);
    memmove(dropped, dropped + 1, later * sizeof *dropped);
    return PF_OK;
}

pf_status pfi_method_step(pfi_call *call) {
    pfi_served_world *home = call->service->worlds.items;
    double seconds = 0;
    size_t count = 1;
    PFI_TRY(pfi_take_number(call->arguments[0], "the seconds", &seconds));
    PFI_TRY(pfi_take_world(call, pfi_option(call, "world"), &home));
    PFI_TRY(pfi_option_count(call, "count", &count));
    if (!(seconds >= 0 && seconds <= FLT_MAX))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a step's seconds must be finite and not negative");
    size_t objects = pf_world_count(home->world);
    size_t limit = objects > MAX_OBJECT_STEPS / MAX_STEPS ? MAX_OBJECT_STEPS / objects : MAX_STEPS;
    if (count > 1 && count > limit)
        return PFI_FAIL(PF_ERROR_LIMIT,
                        "the limit is %zu steps in one call, for a world of %zu objects",
                        limit ? limit : 1, objects);
    for (size_t i = 0; i < count; i++)
        PFI_TRY(pf_world_step(home->world, (float)seconds));
    return PF_OK;
}
