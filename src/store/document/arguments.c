/* Stored arguments. Their types lie in other files, so their scalars are text until a compile. */
#include "store/document/document.h"

pf_status pfi_argument_check_type(const pfi_type *type) {
    if (type->kind == PF_KIND_ANY || type->kind == PF_KIND_COMPONENT_REF ||
        type->kind == PF_KIND_POINTER || type->kind == PF_KIND_OPAQUE)
        return PFI_FAIL(PF_ERROR_TYPE, "no parameter can hold %s", type->name.text.data);
    for (uint32_t i = 0; i < type->field_count; i++)
        PFI_TRY(pfi_argument_check_type(type->fields[i].type));
    if (type->key)
        PFI_TRY(pfi_argument_check_type(type->key));
    return type->element ? pfi_argument_check_type(type->element) : PF_OK;
}

bool pfi_argument_is_null(pfi_text text) {
    return text.length == 0 || pfi_text_is(text, "~") || pfi_text_is_word(text, "null");
}

static pf_status settle_flag(pfi_text text, msgpack_object *value) {
    bool flag;
    if (!pfi_parse_flag(text, &flag))
        return PFI_FAIL(PF_ERROR_TYPE, "expected true or false, but found '%.*s'", PFI_SHOW(text));
    *value = (msgpack_object){MSGPACK_OBJECT_BOOLEAN, {.boolean = flag}};
    return PF_OK;
}

static pf_status settle_number(const pfi_type *type, pfi_text text, msgpack_object *value) {
    pfi_integer integer;
    float single;
    double wide;
    if (type->id == PF_F32 && pfi_parse_float(text, &single))
        *value = (msgpack_object){MSGPACK_OBJECT_FLOAT64, {.f64 = single}};
    else if (pfi_parse_integer(text, &integer))
        *value =
            integer.negative && integer.magnitude
                ? (msgpack_object){MSGPACK_OBJECT_NEGATIVE_INTEGER, {.u64 = 0 - integer.magnitude}}
                : (msgpack_object){MSGPACK_OBJECT_POSITIVE_INTEGER, {.u64 = integer.magnitude}};
    else if (pfi_parse_double(text, &wide))
        *value = (msgpack_object){MSGPACK_OBJECT_FLOAT64, {.f64 = wide}};
    else
        return PFI_FAIL(PF_ERROR_TYPE, "expected a number, but found '%.*s'%s", PFI_SHOW(text),
                        memchr(text.data, ',', text.length) ? "; write decimals with a point"
                                                            : "");
    return PF_OK;
}

static pf_status settle_enum(const pfi_type *type, pfi_text text, msgpack_object *value) {
    if (pfi_type_enum_named(type, text))
        return PF_OK;
    if (settle_number(type, text, value) == PF_OK && value->type != MSGPACK_OBJECT_FLOAT64 &&
        value->via.i64 >= INT32_MIN && value->via.i64 <= INT32_MAX &&
        pfi_type_enum_numbered(type, (int32_t)value->via.i64))
        return PF_OK;
    return pfi_fail_unknown_enum_value(type, text);
}

static pf_status settle_text(const pfi_type *type, pfi_text text, msgpack_object *value) {
    if (type->kind == PF_KIND_BOOL)
        return settle_flag(text, value);
    if (type->kind == PF_KIND_ENUM)
        return settle_enum(type, text, value);
    if (pfi_type_is_number(type))
        return settle_number(type, text, value);
    if (pfi_argument_is_null(text) && type->kind != PF_KIND_STRING)
        value->type = MSGPACK_OBJECT_NIL;
    return PF_OK;
}

static pf_status check_range(const pfi_type *type, const pf_range *range,
                             const msgpack_object *value) {
    if (!range || !pfi_type_is_number(type))
        return PF_OK;
    if (value->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        return pfi_range_check_number(range, type, (double)value->via.u64);
    if (value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
        return pfi_range_check_number(range, type, (double)value->via.i64);
    bool is_float = value->type == MSGPACK_OBJECT_FLOAT32 || value->type == MSGPACK_OBJECT_FLOAT64;
    return is_float ? pfi_range_check_number(range, type, value->via.f64) : PF_OK;
}

static pf_status settle_pair(const pfi_type *type, const pf_range *range,
                             msgpack_object_kv *pair) {
    if (type->kind == PF_KIND_MAP) {
        PFI_TRY(pfi_argument_settle(type->key, NULL, &pair->key));
        return pfi_argument_settle(type->element, range, &pair->val);
    }
    pfi_text name;
    pfi_struct_key key;
    PFI_TRY(pfi_take_key(&pair->key, &name));
    PFI_TRY(pfi_struct_key_parse(type, name, &key));
    bool assigns = key.edit == PFI_KEY_ASSIGN || key.edit == PFI_KEY_APPEND;
    pf_status status = pfi_argument_settle(key.type, assigns ? key.range : NULL, &pair->val);
    if (status != PF_OK)
        pfi_error_context("%.*s.%.*s", PFI_SHOW(type->name.text), PFI_SHOW(name));
    return status;
}

pf_status pfi_argument_settle(const pfi_type *type, const pf_range *range, msgpack_object *value) {
    if (value->type == MSGPACK_OBJECT_STR)
        PFI_TRY(settle_text(type, pfi_packed_text(value), value));
    if (value->type == MSGPACK_OBJECT_ARRAY && type->element && !type->key) {
        if (type->count && type->count != value->via.array.size)
            return PFI_FAIL(PF_ERROR_TYPE, "%s takes %u values, but here are %u",
                            type->name.text.data, (unsigned)type->count,
                            (unsigned)value->via.array.size);
        for (uint32_t i = 0; i < value->via.array.size; i++)
            PFI_TRY(pfi_argument_settle(type->element, range, &value->via.array.ptr[i]));
    }
    bool has_keys = type->kind == PF_KIND_MAP || type->kind == PF_KIND_STRUCT;
    for (uint32_t i = 0; has_keys && value->type == MSGPACK_OBJECT_MAP && i < value->via.map.size;
         i++)
        PFI_TRY(settle_pair(type, range, &value->via.map.ptr[i]));
    return check_range(type, range, value);
}
