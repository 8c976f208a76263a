/* A service's life, and its named worlds, into which it merges each load and says so. */
#include "service/state/state.h"

#include "codec/codec.h"
#include "io/io.h"
#include "store/store.h"

#include <inttypes.h>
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
    snprintf(added.identity, sizeof added.identity, "%016" PRIx64, service->next_identity++);
    service->worlds.items[service->worlds.count++] = added;
    return PF_OK;
}

void pfi_served_world_free(const pfi_service *service, pfi_served_world *served) {
    for (size_t i = 0; i < served->snapshots.count; i++)
        pf_snapshot_destroy(served->snapshots.items[i].snapshot);
    PFI_ARRAY_FREE(service->allocator, &served->snapshots);
    for (size_t i = 0; i < PFI_MAX_TRACKERS; i++)
        pf_tracker_destroy(served->trackers[i].tracker);
    for (size_t i = 0; i < served->remains.count; i++)
        pfi_release(service->allocator, served->remains.items[i]);
    PFI_ARRAY_FREE(service->allocator, &served->remains);
    if (served->owned)
        pf_world_destroy(served->world);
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

static pf_server_limits with_defaults(pf_server_limits given) {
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
    if (desc->world)
        pfi_tether_tie(&service->tether, desc->world);
    return pfi_worlds_add(service, "main", desc->world);
}

pfi_service *pfi_service_create(pf_store *store, const pf_server_desc *desc,
                                pfi_transport transport) {
    pfi_service *service = pfi_allocate(&store->registry.allocator, sizeof *service);
    if (!service)
        return NULL;
    *service = (pfi_service){.store = store,
                             .allocator = &store->registry.allocator,
                             .limits = with_defaults(desc->limits),
                             .read_only = desc->read_only,
                             .playing.may_pause = desc->may_pause,
                             .transport = transport};
    if (start(service, desc) == PF_OK)
        return service;
    pfi_service_destroy(service);
    return NULL;
}

void pfi_service_destroy(pfi_service *service) {
    if (!service)
        return;
    pfi_checker_destroy(service->checker);
    pfi_meter_close(&service->meter);
    pfi_tether_untie(&service->tether);
    for (size_t i = 0; i < service->worlds.count; i++)
        pfi_served_world_free(service, &service->worlds.items[i]);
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

/* Its one parameter is a map of `size` entries. */
static void begin_notification(const pfi_service *service, pfi_writer *out, const char *method,
                               size_t size) {
    pfi_writer_init(out, service->allocator);
    msgpack_pack_array(&out->packer, 3);
    msgpack_pack_int(&out->packer, PFI_MESSAGE_NOTIFICATION);
    pfi_write_word(out, method);
    msgpack_pack_array(&out->packer, 1);
    msgpack_pack_map(&out->packer, size);
}

static void send_out(const pfi_service *service, pfi_writer *out) {
    if (out->status != PF_OK)
        pfi_warn(&service->store->registry.log, out->status, (pfi_place){0},
                 "subscribers could not be told of a load, for lack of memory");
    else if (service->transport.broadcast)
        service->transport.broadcast(service->transport.context, out->bytes.items,
                                     out->bytes.count);
    pfi_writer_free(out);
}

void pfi_write_valid_entry(pfi_writer *writer, const char *key, const char *string) {
    pfi_text text = pfi_text_of(string);
    text.length = pfi_text_valid_length(text);
    pfi_write_word(writer, key);
    pfi_write_text(writer, text);
}

static void tell_failure(pfi_service *service, const pf_error *error) {
    pfi_writer out;
    service->announced_epoch = 0;
    begin_notification(service, &out, "reload_failed", 5);
    pfi_write_valid_entry(&out, "code", pf_status_name(error->status));
    pfi_write_valid_entry(&out, "message", error->message);
    pfi_write_valid_entry(&out, "file", error->file);
    pfi_write_number_entry(&out, "line", (uint64_t)error->line);
    pfi_write_number_entry(&out, "column", (uint64_t)error->column);
    send_out(service, &out);
}

/* A watch sees the files that the server wrote itself, and its load of those is no news. */
static void tell_success(pfi_service *service, const pf_load_event *event) {
    uint64_t epoch = atomic_load(&service->store->registry.epoch);
    if (event->changed_count == 0 && epoch == service->announced_epoch)
        return;
    service->announced_epoch = epoch;
    pfi_writer out;
    begin_notification(service, &out, "reloaded", 1);
    pfi_write_word(&out, "prefabs");
    msgpack_pack_array(&out.packer, event->changed_count);
    for (size_t i = 0; i < event->changed_count; i++)
        pfi_write_text(&out, event->changed[i]->name);
    send_out(service, &out);
}

/* Subscribers hear also of a merge that has used up the limit, so only merges are metered. */
void pfi_service_announce(pfi_service *service, const pf_load_event *event) {
    service->news += event->kind == PF_LOAD_FAILED || event->kind == PF_LOAD_DONE;
    if (event->kind == PF_LOAD_FAILED)
        tell_failure(service, &event->error);
    if (event->kind != PF_LOAD_DONE)
        return;
    tell_success(service, event);
    size_t work = service->limits.memory;
    for (size_t i = 0; i < service->worlds.count; i++) {
        const pfi_served_world *served = &service->worlds.items[i];
        if (!served->owned)
            continue;
        pfi_meter_start(&service->meter, service->limits.memory, work);
        pf_status status = pfi_service_blame(service, pf_world_merge(served->world));
        pfi_meter_stop(&service->meter);
        work = service->meter.work_left;
        if (status == PF_OK)
            continue;
        pfi_error_context("the world '%s' keeps its old instances", served->name);
        pfi_log_last_error(&service->store->registry.log, PF_SEVERITY_WARNING);
        tell_failure(service, pf_last_error());
    }
}

void pfi_announce(pfi_service *service, pf_prefab *const *changed, size_t count) {
    size_t most_held = service->meter.most_held, work = service->meter.work_left;
    pfi_meter_stop(&service->meter);
    pfi_service_announce(
        service,
        &(pf_load_event){.kind = PF_LOAD_DONE, .changed = changed, .changed_count = count});
    pfi_meter_start(&service->meter, most_held, work);
}
