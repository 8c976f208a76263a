/* After a load: merging it into the server's own worlds, and telling subscribers. */
#include "service/calls/calls.h"

#include "store/store.h"

/* Its one parameter is a map of `size` entries. */
static void begin(const pfi_service *service, pfi_writer *out, const char *method, size_t size) {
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

/* A file's name may be any bytes, but a client may refuse a string that is not UTF-8. */
static void write_valid(pfi_writer *out, const char *key, const char *string) {
    pfi_text text = pfi_text_of(string);
    text.length = pfi_text_valid_length(text);
    pfi_write_word(out, key);
    pfi_write_text(out, text);
}

static void tell_failure(pfi_service *service, const pf_error *error) {
    pfi_writer out;
    service->announced_epoch = 0;
    begin(service, &out, "reload_failed", 5);
    write_valid(&out, "code", pf_status_name(error->status));
    write_valid(&out, "message", error->message);
    write_valid(&out, "file", error->file);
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
    begin(service, &out, "reloaded", 1);
    pfi_write_word(&out, "prefabs");
    msgpack_pack_array(&out.packer, event->changed_count);
    for (size_t i = 0; i < event->changed_count; i++)
        pfi_write_text(&out, event->changed[i]->name);
    send_out(service, &out);
}

/* Subscribers hear also of a merge that has used up the limit, so only merges are metered. */
void pfi_service_announce(pfi_service *service, const pf_load_event *event) {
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
