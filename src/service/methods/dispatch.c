/* Finding the method that a request names, checking its arguments, and running it. */
#include "service/methods/methods.h"
#include "service/methods/table.h"

static pf_status method_ping(pfi_call *call) {
    (void)call;
    return PF_OK;
}

static pf_status method_subscribe(pfi_call *call) {
    call->caller->subscribed = true;
    return PF_OK;
}

static pf_status method_unsubscribe(pfi_call *call) {
    call->caller->subscribed = false;
    return PF_OK;
}

const pfi_method pfi_connection_methods[] = {
    {PFI_METHOD(ping, "", 0, 0)},
    {PFI_METHOD(subscribe, "", 0, 0)},
    {PFI_METHOD(unsubscribe, "", 0, 0)},
    {.run = NULL},
};

#define LIST_TABLE(topic) pfi_##topic##_methods,
static const pfi_method *const tables[] = {PFI_METHOD_TABLES(LIST_TABLE)};

PFI_COLD static pf_status fail_method(pfi_text name) {
    pfi_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < PFI_COUNT_OF(tables); i++)
        for (const pfi_method *method = tables[i]; method->run; method++)
            pfi_nearest_offer(&nearest, method->name);
    return PFI_FAIL(PF_ERROR_METHOD, "unknown method '%.*s'%s", PFI_SHOW(name),
                    pfi_nearest_hint(&nearest));
}

static const pfi_method *find_method(pfi_text name) {
    for (size_t i = 0; i < PFI_COUNT_OF(tables); i++)
        for (const pfi_method *method = tables[i]; method->run; method++)
            if (pfi_text_equal(method->name, name))
                return method;
    return NULL;
}

static pf_status check_option(pfi_call *call, const pfi_method *method, const msgpack_object *key,
                              unsigned *seen) {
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

static pf_status sort_arguments(pfi_call *call, const pfi_method *method,
                                const msgpack_object_array *params) {
    const msgpack_object *given = params->ptr;
    uint32_t count = params->size, required = method->required, allowed = method->allowed;
    /* After a key or a type comes a value, which may well be nil or a map. */
    if (count > 1 && given[1].type == MSGPACK_OBJECT_STR &&
        (method->flags & (PFI_METHOD_NEEDS_VALUE | (count > 2 ? PFI_METHOD_TAKES_VALUE : 0))))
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

static pf_status run(pfi_call *call, const pfi_method *method, const msgpack_object *params) {
    pfi_writer *result = call->result;
    PFI_TRY(sort_arguments(call, method, &params->via.array));
    /* So that nil can be written once a method has changed something. */
    PFI_TRY(result->status);
    PFI_TRY(PFI_RESERVE(result->allocator, &result->bytes, 2));
    if (method->flags & PFI_METHOD_ON_OBJECT)
        PFI_TRY(pfi_take_target(call, call->arguments[0], "the object", &call->target));
    PFI_TRY(method->flags & PFI_METHOD_WRITES ? pfi_folder_write(call, method->run)
                                              : method->run(call));
    if (result->bytes.count == call->start)
        msgpack_pack_nil(PFI_PACKER(result));
    return pfi_reply_check(call, 0, 0);
}

/* A method that adds nothing gets more room, so that a full server can be read, saved and emptied.
 */
static pf_status run_metered(pfi_call call, const pfi_method *method,
                             const msgpack_object *params) {
    pfi_service *service = call.service;
    size_t limit = service->limits.memory;
    size_t room =
        (method->flags & PFI_METHOD_ADDS) || limit > SIZE_MAX / 2 ? limit : limit + limit / 2;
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
    const pfi_method *entry = find_method(method);
    if (!entry)
        return fail_method(method);
    pfi_call call = {.service = service,
                     .caller = caller,
                     .result = result,
                     .start = result->bytes.count,
                     .arena = {.allocator = service->allocator},
                     .budget = PFI_VALUE_BUDGET};
    size_t held = service->meter.held;
    pf_status status = run_metered(call, entry, params);
    if (status == PF_OK)
        return status;
    if (status == PF_ERROR_MEMORY && service->meter.refusal == PFI_REFUSED_HOLDING &&
        reclaim(service, result, call.start, held))
        status = run_metered(call, entry, params);
    return pfi_service_blame(service, status);
}
