/* Reading the arguments and options of a call. */
#include "service/calls/calls.h"

#include "world/world.h"

pf_status pfi_fail_kind(const char *what, const char *wanted, const msgpack_object *found) {
    return PFI_FAIL(PF_ERROR_ARGUMENT, "%s must be %s, not %s", what, wanted,
                    pfi_packed_kind_name(found));
}

pf_status pfi_take_text(pfi_call *call, const msgpack_object *packed, const char *what,
                        const char **result) {
    if (packed->type != MSGPACK_OBJECT_STR)
        return pfi_fail_kind(what, "a string", packed);
    pfi_text text = pfi_packed_text(packed);
    if (!pfi_text_valid(text))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "%s has a NUL in it, or is not valid UTF-8", what);
    *result = text.length ? pfi_arena_duplicate(&call->arena, text.data, text.length) : "";
    return *result ? PF_OK : PF_ERROR_MEMORY;
}

pf_status pfi_take_number(const msgpack_object *packed, const char *what, double *result) {
    if (packed->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        *result = (double)packed->via.u64;
    else if (packed->type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
        *result = (double)packed->via.i64;
    else if (packed->type == MSGPACK_OBJECT_FLOAT32 || packed->type == MSGPACK_OBJECT_FLOAT64)
        *result = packed->via.f64;
    else
        return pfi_fail_kind(what, "a number", packed);
    return PF_OK;
}

/* One beyond 32 bits is over every limit, so it need not be exact. */
pf_status pfi_take_count(const msgpack_object *packed, const char *what, size_t *result) {
    double number = 0;
    PFI_TRY(pfi_take_number(packed, what, &number));
    if (!(number >= 0) || (number < UINT32_MAX && number != (double)(uint32_t)number))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "%s must be a whole number, and not negative", what);
    *result = number < UINT32_MAX ? (size_t)number : UINT32_MAX;
    return PF_OK;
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
    const msgpack_object *value = call->options ? pfi_packed_find(call->options, name) : NULL;
    return value && value->type != MSGPACK_OBJECT_NIL ? value : NULL;
}

pf_status pfi_option_flag(const pfi_call *call, const char *name, bool *result) {
    const msgpack_object *value = pfi_option(call, name);
    return value ? pfi_take_flag(value, name, result) : PF_OK;
}

pf_status pfi_option_count(const pfi_call *call, const char *name, size_t *result) {
    const msgpack_object *value = pfi_option(call, name);
    return value ? pfi_take_count(value, name, result) : PF_OK;
}
