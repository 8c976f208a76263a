/* A service's life, and its named worlds. */
#include "service/calls/calls.h"

#include "io/io.h"
#include "store/store.h"

#include <stdio.h>
#include <uv.h>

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

pfi_served_world *pfi_worlds_find(const pfi_service *service, const char *name) {
    for (size_t i = 0; i < service->worlds.count; i++)
        if (strcmp(service->worlds.items[i].name, name) == 0)
            return &service->worlds.items[i];
    return NULL;
}

/* The host may change its working folder. Links stay, as a reload follows them afresh. */
static pf_status keep_folder(pfi_service *service, const char *folder) {
    if (!*folder)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "the folder's path is empty");
    pfi_arena arena = {.allocator = service->allocator};
    size_t length = strlen(folder);
    folder = pfi_absolute_path(&arena, folder);
    service->folder = folder ? pfi_duplicate(service->allocator, folder, strlen(folder)) : NULL;
    service->base_length = folder ? strlen(folder) - length : 0;
    pfi_arena_free(&arena);
    return service->folder ? PF_OK : pfi_failure();
}

static size_t or_default(size_t value, size_t fallback) {
    return value ? value : fallback;
}

pf_server_limits pfi_service_limits(pf_server_limits given) {
    return (pf_server_limits){.message_size = or_default(given.message_size, (size_t)16 << 20),
                              .reply_size = or_default(given.reply_size, (size_t)64 << 20),
                              .queued_size = or_default(given.queued_size, (size_t)4 << 20),
                              .connections = or_default(given.connections, 1024),
                              .objects = or_default(given.objects, 1000000),
                              .worlds = or_default(given.worlds, 64),
                              .memory = or_default(given.memory, (size_t)512 << 20),
                              .disk = or_default(given.disk, (size_t)1 << 30)};
}

static pf_status start(pfi_service *service, const pf_server_desc *desc) {
    PFI_TRY(pfi_meter_open(&service->meter, service->allocator));
    if (desc->folder)
        PFI_TRY(keep_folder(service, desc->folder));
    /* Identities need only differ from those of other servers, so the clock will do at a pinch. */
    if (uv_random(NULL, NULL, &service->next_identity, sizeof service->next_identity, 0, NULL) < 0)
        service->next_identity = pfi_hash_word(uv_hrtime());
    if (desc->world) {
        service->tether = (pfi_tether){desc->world, desc->world->tethers};
        desc->world->tethers = &service->tether;
    }
    return pfi_worlds_add(service, "main", desc->world);
}

pfi_service *pfi_service_create(pf_store *store, const pf_server_desc *desc,
                                pfi_transport transport) {
    pfi_service *service = pfi_allocate(&store->registry.allocator, sizeof *service);
    if (!service)
        return NULL;
    *service = (pfi_service){.store = store,
                             .allocator = &store->registry.allocator,
                             .limits = pfi_service_limits(desc->limits),
                             .read_only = desc->read_only,
                             .transport = transport};
    if (start(service, desc) == PF_OK)
        return service;
    pfi_service_destroy(service);
    return NULL;
}

void pfi_service_destroy(pfi_service *service) {
    if (!service)
        return;
    pfi_meter_close(&service->meter);
    if (service->tether.world) {
        pfi_tether **link = &service->tether.world->tethers;
        while (*link != &service->tether)
            link = &(*link)->next;
        *link = service->tether.next;
    }
    for (size_t i = 0; i < service->worlds.count; i++)
        if (service->worlds.items[i].owned)
            pf_world_destroy(service->worlds.items[i].world);
    PFI_ARRAY_FREE(service->allocator, &service->worlds);
    pfi_release(service->allocator, service->folder);
    pfi_release(service->allocator, service);
}

pf_status pfi_service_check(const pfi_service *service) {
    if (service->worlds.items->owned)
        return PF_OK;
    if (!service->tether.world)
        return PFI_FAIL(PF_ERROR_STALE, "the game has destroyed the server's world");
    return pfi_world_check_idle(service->tether.world);
}

pf_status pfi_service_blame(const pfi_service *service, pf_status status) {
    if (status != PF_ERROR_MEMORY || service->meter.refusal == PFI_REFUSED_NOTHING)
        return status;
    return PFI_FAIL(PF_ERROR_LIMIT, "%s would pass the limit of %zu bytes of memory",
                    service->meter.refusal == PFI_REFUSED_WORK ? "this alone"
                                                               : "what the server holds",
                    service->limits.memory);
}
