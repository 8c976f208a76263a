/* Reading the arguments and options of a call. */
#include "service/calls/calls.h"

#include "store/store.h"

pf_status pfi_take_text(pfi_call *call, const msgpack_object *packed, const char *what,
                        const char **result) {
    if (!packed)
        return PF_OK;
    if (packed->type != MSGPACK_OBJECT_STR)
        return pfi_fail_kind(what, "a string", packed);
    pfi_text text = pfi_packed_text(packed);
    *result = text.length ? pfi_arena_duplicate(&call->arena, text.data, text.length) : "";
    return *result ? PF_OK : PF_ERROR_MEMORY;
}

pf_status pfi_take_flag(const msgpack_object *packed, const char *what, bool *result) {
    if (packed->type != MSGPACK_OBJECT_BOOLEAN)
        return pfi_fail_kind(what, "true or false", packed);
    *result = packed->via.boolean;
    return PF_OK;
}

pf_status pfi_take_component(pfi_call *call, pf_world *world, const msgpack_object *name,
                             const pfi_type **result) {
    const char *text = NULL;
    PFI_TRY(pfi_take_text(call, name, "a type's name", &text));
    *result = pfi_schema_component_named(pfi_world_heap(world)->schema, pfi_text_of(text));
    return *result ? PF_OK : pfi_failure();
}

const msgpack_object *pfi_one_or_many(const msgpack_object *packed, size_t *count) {
    bool many = packed->type == MSGPACK_OBJECT_ARRAY;
    *count = many ? packed->via.array.size : 1;
    return many ? packed->via.array.ptr : packed;
}

const msgpack_object *pfi_option(const pfi_call *call, const char *name) {
    return pfi_packed_setting(call->options, name);
}

pf_status pfi_option_flag(const pfi_call *call, const char *name, bool *result) {
    const msgpack_object *value = pfi_option(call, name);
    return value ? pfi_take_flag(value, name, result) : PF_OK;
}

pf_status pfi_option_count(const pfi_call *call, const char *name, size_t *result) {
    const msgpack_object *value = pfi_option(call, name);
    return value ? pfi_take_count(value, name, result) : PF_OK;
}

static bool read_digits(const char *digits, uint64_t *number) {
    *number = 0;
    for (const char *at = digits; at < digits + PFI_DIGITS; at++) {
        bool decimal = *at >= '0' && *at <= '9';
        if (!decimal && (*at < 'a' || *at > 'f'))
            return false;
        *number = *number << 4 | (uint64_t)(decimal ? *at - '0' : *at - 'a' + 10);
    }
    return true;
}

static bool read_identifier(const msgpack_object *packed, char letter, uint64_t *number) {
    if (packed->type != MSGPACK_OBJECT_STR || packed->via.str.size != PFI_HANDLE_LENGTH)
        return false;
    const char *text = packed->via.str.ptr;
    return text[0] == letter && text[PFI_DASH_AT] == '-' && read_digits(text + 1, number) &&
           read_digits(text + PFI_DASH_AT + 1, number);
}

bool pfi_is_handle(const msgpack_object *packed) {
    uint64_t number;
    return read_identifier(packed, PFI_HANDLE_LETTER, &number);
}

pf_status pfi_take_identifier(const pfi_call *call, const msgpack_object *packed, char letter,
                              const char *what, pfi_served_world **served, uint64_t *number) {
    if (packed->type != MSGPACK_OBJECT_STR)
        return pfi_fail_kind(what, "a string", packed);
    if (!read_identifier(packed, letter, number))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "%s is not a %s that a server gave out", what,
                        letter == PFI_HANDLE_LETTER     ? "handle"
                        : letter == PFI_SNAPSHOT_LETTER ? "snapshot"
                                                        : "cursor");
    for (size_t i = 0; i < call->service->worlds.count; i++) {
        pfi_served_world *world = &call->service->worlds.items[i];
        if (memcmp(world->identity, packed->via.str.ptr + 1, PFI_DIGITS) != 0)
            continue;
        if (*served && *served != world)
            return PFI_FAIL(PF_ERROR_ARGUMENT, "%s is of another world: '%s', not '%s'", what,
                            world->name, (*served)->name);
        *served = world;
        return PF_OK;
    }
    return PFI_FAIL(PF_ERROR_STALE, "%s is of a world that was dropped, or of another server",
                    what);
}

pf_status pfi_take_target(const pfi_call *call, const msgpack_object *packed, const char *what,
                          pfi_target *target) {
    if (!packed)
        return PF_OK;
    PFI_TRY(pfi_take_identifier(call, packed, PFI_HANDLE_LETTER, what, &target->served,
                                &target->object.id));
    if (!pf_alive(target->served->world, target->object))
        return PFI_FAIL(PF_ERROR_STALE, "%s is stale: it has been destroyed", what);
    return PF_OK;
}

pf_status pfi_take_world(pfi_call *call, const msgpack_object *packed, pfi_served_world **served) {
    const char *name = NULL;
    if (!packed)
        return PF_OK;
    PFI_TRY(pfi_take_text(call, packed, "the world's name", &name));
    pfi_served_world *found = pfi_worlds_find(call->service, name);
    if (found) {
        *served = found;
        return PF_OK;
    }
    pfi_nearest nearest = {.wanted = pfi_text_of(name)};
    for (size_t i = 0; i < call->service->worlds.count; i++)
        pfi_nearest_offer(&nearest, pfi_text_of(call->service->worlds.items[i].name));
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "unknown world '%.*s'%s", PFI_SHOW(nearest.wanted),
                    pfi_nearest_hint(&nearest));
}

pf_status pfi_take_place(pfi_call *call, pfi_target *place) {
    PFI_TRY(pfi_take_world(call, pfi_option(call, "world"), &place->served));
    PFI_TRY(pfi_take_target(call, pfi_option(call, "parent"), "the parent", place));
    if (!place->served)
        place->served = call->service->worlds.items;
    return PF_OK;
}

pf_status pfi_take_types(pfi_call *call, pf_world *world, const msgpack_object *names,
                         const char *what, pf_type *types, uint32_t capacity) {
    if (!names)
        return PF_OK;
    if (names->type != MSGPACK_OBJECT_ARRAY)
        return pfi_fail_kind(what, "an array of names", names);
    if (names->via.array.size > capacity)
        return PFI_FAIL(PF_ERROR_LIMIT, "%s: a query takes at most %u types", what,
                        (unsigned)capacity);
    for (uint32_t i = 0; i < names->via.array.size; i++) {
        const pfi_type *type = NULL;
        PFI_TRY(pfi_take_component(call, world, &names->via.array.ptr[i], &type));
        types[i] = type->id;
    }
    return PF_OK;
}

pf_status pfi_take_scan(pfi_call *call, pfi_served_world **served, uint64_t *position) {
    const msgpack_object *cursor = pfi_option(call, "cursor");
    PFI_TRY(pfi_take_world(call, pfi_option(call, "world"), served));
    if (cursor)
        PFI_TRY(
            pfi_take_identifier(call, cursor, PFI_CURSOR_LETTER, "the cursor", served, position));
    *served = *served ? *served : call->service->worlds.items;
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
