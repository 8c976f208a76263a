/* A service's life, and finding and running the method that a request names. */
#include "service/calls/calls.h"

#include "io/io.h"
#include "store/store.h"

#include <uv.h>

#define MAX_OPTIONS 5
#define MAX_HEADER_SIZE 5

typedef struct method_entry {
    pfi_text name;
    pfi_method *run;
    bool adds; /* to what the server holds */
    const char *usage;
    uint32_t required, allowed; /* arguments, without the options */
    const char *options[MAX_OPTIONS + 1];
} method_entry;

static pf_status ping(pfi_call *call) {
    (void)call;
    return PF_OK;
}

static pf_status subscribe(pfi_call *call) {
    call->caller->subscribed = true;
    return PF_OK;
}

static pf_status unsubscribe(pfi_call *call) {
    call->caller->subscribed = false;
    return PF_OK;
}

/* clang-format off */
#define PLAIN(name) {#name, sizeof #name - 1}, name, false
#define METHOD(name) {#name, sizeof #name - 1}, pfi_method_##name, false
#define ADDING(name) {#name, sizeof #name - 1}, pfi_method_##name, true

static const method_entry methods[] = {
    {PLAIN(ping), "", 0, 0, {0}},
    {ADDING(instantiate), "name, options", 1, 1, {"count", "strategy", "parent", "world", "values"}},
    {METHOD(destroy), "handle or handles", 1, 1, {0}},
    {METHOD(get), "handle, key", 1, 2, {0}},
    {ADDING(set), "handle, key, value or handle, values", 2, 2, {0}},
    {ADDING(clone), "handle, options", 1, 1, {"count", "strategy", "parent", "shallow", "values"}},
    {ADDING(attach), "handle, parent, options", 1, 2, {"keep_global", "before"}},
    {ADDING(create), "name, options", 0, 1, {"parent", "world", "components"}},
    {ADDING(add_component), "handle, type, fields or handle, components", 2, 2, {0}},
    {METHOD(remove_component), "handle, type or types", 2, 2, {0}},
    {ADDING(rename), "handle, name", 2, 2, {0}},
    {METHOD(set_active), "handle, active", 2, 2, {0}},
    {ADDING(join_group), "handle, group", 2, 2, {0}},
    {METHOD(leave_group), "handle, group", 2, 2, {0}},
    {METHOD(group_members), "group, options", 1, 1, {"world"}},
    {METHOD(groups_of), "handle", 1, 1, {0}},
    {METHOD(find), "handle, path", 2, 2, {0}},
    {METHOD(global_transform), "handle", 1, 1, {0}},
    {METHOD(prefab_of), "handle", 1, 1, {0}},
    {METHOD(roots), "options", 0, 0, {"world"}},
    {METHOD(query), "types, options", 0, 1, {"world", "limit", "cursor", "include_inactive", "without"}},
    {ADDING(step), "seconds, options", 1, 1, {"world", "count"}},
    {METHOD(list), "", 0, 0, {0}},
    {METHOD(types), "", 0, 0, {0}},
    {METHOD(get_prefab), "name, options", 1, 1, {"yaml"}},
    {ADDING(put_prefab), "name, content, options", 2, 2, {"replace"}},
    {ADDING(capture), "handle, name, options", 2, 2, {"variant", "replace"}},
    {METHOD(worlds), "", 0, 0, {0}},
    {ADDING(create_world), "name", 1, 1, {0}},
    {METHOD(drop_world), "name", 1, 1, {0}},
    {METHOD(saves), "", 0, 0, {0}},
    {METHOD(save_world), "world, save, options", 0, 2, {"replace"}},
    {ADDING(load_world), "world, save, options", 0, 2, {"parent", "skip_missing"}},
    {METHOD(stats), "", 0, 0, {0}},
    {PLAIN(subscribe), "", 0, 0, {0}},
    {PLAIN(unsubscribe), "", 0, 0, {0}},
};
/* clang-format on */

/* The host may change its working folder. Links stay, as a reload follows them afresh. */
static pf_status keep_folder(pfi_service *service, const char *folder) {
    if (!*folder)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "the folder's path is empty");
    pfi_arena arena = {.allocator = service->allocator};
    size_t length = strlen(folder);
    if (*folder != '/') {
        const char *working = pfi_real_path(&arena, ".");
        folder = working ? pfi_join_path(&arena, working, folder) : NULL;
    }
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

pf_status pfi_reply_check(const pfi_call *call, size_t count, size_t item_size) {
    size_t limit = call->service->limits.reply_size;
    size_t used = call->result->bytes.count - call->start;
    if (used <= limit &&
        (count <= 1 ? count * item_size <= limit - used : count <= (limit - used) / item_size))
        return call->result->status;
    return PFI_FAIL(PF_ERROR_LIMIT, "the reply would be larger than the limit of %zu bytes",
                    limit);
}

pf_status pfi_reply_reserve(pfi_call *call, size_t count, size_t item_size) {
    PFI_TRY(pfi_reply_check(call, count, item_size));
    size_t size = count * item_size + MAX_HEADER_SIZE;
    PFI_TRY(pfi_reply_check(call, 1, size));
    /* A writer grows when it would be exactly full. */
    return PFI_RESERVE(call->result->allocator, &call->result->bytes, size + 1);
}

pf_status pfi_reply_handles(pfi_call *call, size_t count, pf_object **objects) {
    PFI_TRY(pfi_reply_reserve(call, count, PFI_PACKED_HANDLE_SIZE));
    *objects = pfi_arena_allocate(&call->arena, count, sizeof **objects);
    return *objects ? PF_OK : PF_ERROR_MEMORY;
}

PFI_COLD static pf_status fail_method(pfi_text name) {
    name.length = pfi_text_valid_length(name);
    pfi_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < PFI_COUNT_OF(methods); i++)
        pfi_nearest_offer(&nearest, methods[i].name);
    return PFI_FAIL(PF_ERROR_METHOD, "unknown method '%.*s'%s", PFI_SHOW(name),
                    pfi_nearest_hint(&nearest));
}

static pf_status check_option(pfi_call *call, const method_entry *method,
                              const msgpack_object *key, unsigned *seen) {
    const char *name = NULL;
    PFI_TRY(pfi_take_text(call, key, "an option's name", &name));
    for (unsigned i = 0; method->options[i]; i++) {
        if (strcmp(name, method->options[i]) != 0)
            continue;
        if (*seen & 1U << i)
            return PFI_FAIL(PF_ERROR_ARGUMENT, "the option '%s' is given twice", name);
        *seen |= 1U << i;
        return PF_OK;
    }
    pfi_nearest nearest = {.wanted = pfi_text_of(name)};
    for (const char *const *known = method->options; *known; known++)
        pfi_nearest_offer(&nearest, pfi_text_of(*known));
    return PFI_FAIL(PF_ERROR_ARGUMENT, "unknown option '%.*s' of %s%s", PFI_SHOW(nearest.wanted),
                    method->name.data, pfi_nearest_hint(&nearest));
}

static pf_status sort_arguments(pfi_call *call, const method_entry *method,
                                const msgpack_object_array *params) {
    const msgpack_object *given = params->ptr;
    uint32_t count = params->size, required = method->required, allowed = method->allowed;
    /* After a key or a type comes a value, which may well be nil or a map. */
    if (count > 1 && given[1].type == MSGPACK_OBJECT_STR &&
        (method->run == pfi_method_set || (method->run == pfi_method_add_component && count > 2)))
        required = allowed = 3;
    while (count > required && given[count - 1].type == MSGPACK_OBJECT_NIL)
        count--;
    if (count > required && given[count - 1].type == MSGPACK_OBJECT_MAP)
        call->options = &given[--count];
    if (count == allowed + 1 && method->options[0] && !call->options)
        return pfi_fail_kind("the options", "a map", &given[allowed]);
    if (count < required || count > allowed)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "too %s arguments for %s(%s)",
                        count < required ? "few" : "many", method->name.data, method->usage);
    for (uint32_t i = 0; i < count; i++)
        if (i < required || given[i].type != MSGPACK_OBJECT_NIL)
            call->arguments[i] = &given[i];
    unsigned seen = 0;
    for (uint32_t i = 0; call->options && i < call->options->via.map.size; i++)
        PFI_TRY(check_option(call, method, &call->options->via.map.ptr[i].key, &seen));
    return PF_OK;
}

static pf_status run(pfi_call *call, const method_entry *method, const msgpack_object *params) {
    pfi_writer *result = call->result;
    if (params->type != MSGPACK_OBJECT_ARRAY)
        return pfi_fail_kind("the parameters", "an array", params);
    PFI_TRY(sort_arguments(call, method, &params->via.array));
    /* So that nil can be written once a method has changed something. */
    PFI_TRY(result->status);
    PFI_TRY(PFI_RESERVE(result->allocator, &result->bytes, 2));
    call->service->visits = 0;
    PFI_TRY(method->run(call));
    if (result->bytes.count == call->start)
        msgpack_pack_nil(PFI_PACKER(result));
    return pfi_reply_check(call, 0, 0);
}

pf_status pfi_service_blame(const pfi_service *service, pf_status status) {
    if (status != PF_ERROR_MEMORY || service->meter.refusal == PFI_REFUSED_NOTHING)
        return status;
    return PFI_FAIL(PF_ERROR_LIMIT, "%s would pass the limit of %zu bytes of memory",
                    service->meter.refusal == PFI_REFUSED_WORK ? "this alone"
                                                               : "what the server holds",
                    service->limits.memory);
}

/* A method that adds nothing gets more room, so that a full server can be read, saved and emptied.
 */
static pf_status run_metered(pfi_call call, const method_entry *method,
                             const msgpack_object *params) {
    pfi_service *service = call.service;
    size_t limit = service->limits.memory;
    size_t room = method->adds || limit > SIZE_MAX / 2 ? limit : limit + limit / 2;
    pfi_meter_start(&service->meter, room, limit);
    pf_status status = run(&call, method, params);
    pfi_meter_stop(&service->meter);
    if (call.arena.blocks)
        pfi_arena_free(&call.arena);
    return status;
}

/* Worlds keep the room of what was destroyed. Gives whether less is held than `before`. */
static bool reclaim(pfi_service *service, pfi_writer *result, size_t start, size_t before) {
    pfi_saved_error error;
    pfi_error_save(&error);
    for (size_t i = 0; i < service->worlds.count; i++)
        (void)pf_world_trim(service->worlds.items[i].world);
    pfi_error_restore(&error);
    result->bytes.count = start;
    result->status = PF_OK;
    return service->meter.held < before;
}

pf_status pfi_service_call(pfi_service *service, pfi_caller *caller, pfi_text method,
                           const msgpack_object *params, pfi_writer *result) {
    PFI_TRY(pfi_service_check(service));
    const method_entry *entry = methods;
    while (!pfi_text_equal(entry->name, method))
        if (++entry == methods + PFI_COUNT_OF(methods))
            return fail_method(method);
    pfi_call call = {.service = service,
                     .caller = caller,
                     .result = result,
                     .start = result->bytes.count,
                     .arena = {.allocator = service->allocator}};
    size_t held = service->meter.held;
    pf_status status = run_metered(call, entry, params);
    if (status == PF_OK)
        return status;
    if (status == PF_ERROR_MEMORY && service->meter.refusal == PFI_REFUSED_HOLDING &&
        reclaim(service, result, call.start, held))
        status = run_metered(call, entry, params);
    return pfi_service_blame(service, status);
}
