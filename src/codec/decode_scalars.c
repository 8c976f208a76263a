/* Decoding the values that have no members and plain structs of them, and charging values to a
 * budget. */
#include "codec/decoding.h"

#define COST_OF_A_VALUE 8

pf_status pfi_decoder_spend(const pfi_decoder *decoder, size_t count, size_t size) {
    if (count > *decoder->budget / (size + COST_OF_A_VALUE))
        return PFI_FAIL(PF_ERROR_LIMIT, "the values of one request pass the limit of %zu MiB",
                        PFI_VALUE_BUDGET >> 20);
    *decoder->budget -= count * (size + COST_OF_A_VALUE);
    return PF_OK;
}

pf_status pfi_decoder_spend_on_defaults(const pfi_decoder *decoder, size_t count,
                                        const pfi_type *type) {
    const void *standard = pfi_value_default(decoder->heap, type);
    size_t held = standard ? pfi_value_spare_size(type, standard) : 0;
    return pfi_decoder_spend(decoder, count, type->size + (size_t)type->empty_structs + held);
}

pf_status pfi_fail_mismatch(const pfi_type *type, const msgpack_object *packed) {
    return PFI_FAIL(PF_ERROR_TYPE, "expected %.*s, but found %s", PFI_SHOW(type->name.text),
                    pfi_packed_kind_name(packed));
}

/* PF_VALUE_DEFAULT for anything else. */
static pf_value number_of(const msgpack_object *packed) {
    switch (packed->type) {
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        return pf_uint(packed->via.u64);
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return pf_int(packed->via.i64);
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return pf_float(packed->via.f64);
    default:
        return pf_default();
    }
}

static pf_status decode_number(const pfi_type *type, void *value, const msgpack_object *packed) {
    pf_value number = number_of(packed);
    if (number.kind == PF_VALUE_DEFAULT)
        return pfi_fail_mismatch(type, packed);
    uint32_t bits;
    if (type->id != PF_F32 || number.kind != PF_VALUE_FLOAT ||
        !pfi_single_narrow(number.as.number, &bits))
        return pfi_number_write(type, value, number);
    memcpy(value, &bits, sizeof bits);
    return PF_OK;
}

static pf_status decode_enum(const pfi_type *type, int32_t *value, const msgpack_object *packed) {
    if (packed->type != MSGPACK_OBJECT_STR)
        return decode_number(type, value, packed);
    const pfi_enum_value *named = pfi_type_enum_named(type, pfi_packed_text(packed));
    if (!named)
        return pfi_fail_unknown_enum_value(type, pfi_packed_text(packed));
    *value = named->value;
    return PF_OK;
}

static pf_status decode_pointer(pfi_decoding *decoding, const pfi_type *type, void *value,
                                const msgpack_object *packed) {
    void *pointer = NULL;
    if (packed->type != MSGPACK_OBJECT_NIL) {
        if (!decoding->decoder->in_process) {
            PFI_DECODING_WARN(decoding, PF_ERROR_TYPE,
                              "a pointer cannot be stored, so its value is ignored");
            return PF_OK;
        }
        if (packed->type != MSGPACK_OBJECT_POSITIVE_INTEGER)
            return pfi_fail_mismatch(type, packed);
        pointer = (void *)(uintptr_t)packed->via.u64;
    }
    memcpy(value, &pointer, sizeof pointer);
    return PF_OK;
}

static pf_status decode_string(const pfi_decoder *decoder, const pfi_type *type, pf_string *string,
                               const msgpack_object *packed) {
    pf_string made = {0};
    if (packed->type != MSGPACK_OBJECT_STR && packed->type != MSGPACK_OBJECT_NIL)
        return pfi_fail_mismatch(type, packed);
    if (packed->type == MSGPACK_OBJECT_STR && packed->via.str.size > 0) {
        PFI_TRY(pfi_string_make(decoder->heap, pfi_packed_text(packed), &made));
        if (type->kind == PF_KIND_PREFAB && decoder->saw_prefab)
            decoder->saw_prefab(decoder->context, type, pfi_packed_text(packed));
    }
    pfi_string_release(string);
    *string = made;
    return PF_OK;
}

static pf_status decode_target(pfi_decoding *decoding, pf_object *reference,
                               const msgpack_object *packed, bool keep) {
    const pfi_decoder *decoder = decoding->decoder;
    pf_object target = {0};
    if (packed->type == MSGPACK_OBJECT_STR)
        decoding->last_string = packed->via.str.ptr;
    if (packed->type != MSGPACK_OBJECT_NIL && decoder->read_ref)
        PFI_TRY(decoder->read_ref(decoder->context, packed, keep, &target));
    *reference = target;
    return PF_OK;
}

static pf_status decode_ref_extension(pfi_decoding *decoding, const pfi_type *type,
                                      pf_object *reference, const msgpack_object *packed,
                                      bool keep) {
    if (packed->type != MSGPACK_OBJECT_EXT)
        return pfi_fail_mismatch(type, packed);
    if (packed->via.ext.type != PFI_EXTENSION_REF)
        return PFI_FAIL(PF_ERROR_TYPE, "expected %.*s, but found an extension of unknown type %d",
                        PFI_SHOW(type->name.text), packed->via.ext.type);
    pfi_reader reader = {0};
    msgpack_object body;
    pf_status status = pfi_read(&reader, packed->via.ext.ptr, packed->via.ext.size, &body);
    if (status == PF_OK)
        status = decode_target(decoding, reference, &body, keep);
    pfi_reader_free(&reader);
    return status;
}

static pf_status decode_ref(pfi_decoding *decoding, const pfi_type *type, pf_object *reference,
                            const msgpack_object *packed, bool keep) {
    return decoding->decoder->in_save && packed->type != MSGPACK_OBJECT_NIL
               ? decode_ref_extension(decoding, type, reference, packed, keep)
               : decode_target(decoding, reference, packed, keep);
}

static pf_status clear_component_ref(pf_component_ref *reference) {
    reference->object.id = 0;
    reference->type = 0;
    return PF_OK;
}

static pf_status decode_component_ref(pfi_decoding *decoding, const pfi_type *type,
                                      pf_component_ref *reference, const msgpack_object *packed,
                                      bool keep) {
    const pfi_decoder *decoder = decoding->decoder;
    if (packed->type == MSGPACK_OBJECT_NIL)
        return clear_component_ref(reference);
    if (packed->type != MSGPACK_OBJECT_ARRAY || packed->via.array.size != 2)
        return pfi_fail_mismatch(type, packed);
    const msgpack_object *target = &packed->via.array.ptr[0], *name = &packed->via.array.ptr[1];
    pf_type id = 0;
    if (name->type == MSGPACK_OBJECT_STR) {
        const pfi_type *component = pfi_schema_find(decoder->heap->schema, pfi_packed_text(name));
        if (!component || component->kind != PF_KIND_STRUCT) {
            decoding->last_string = name->via.str.ptr;
            PFI_DECODING_WARN(decoding, PF_ERROR_NOT_FOUND,
                              "there is no component type '%.*s', so a reference to one is null",
                              PFI_SHOW(pfi_packed_text(name)));
            return clear_component_ref(reference);
        }
        id = component->id;
    } else if (decoder->in_process && name->type == MSGPACK_OBJECT_POSITIVE_INTEGER) {
        id = (pf_type)name->via.u64;
    } else if (name->type != MSGPACK_OBJECT_NIL) {
        return pfi_fail_expected("a component type's name", name);
    }
    PFI_TRY(decode_ref(decoding, type, &reference->object, target, keep));
    reference->type = id;
    return PF_OK;
}

static pf_status decode_any(pfi_decoding *decoding, const pfi_type *type, pf_any *any,
                            const msgpack_object *packed, bool keep) {
    pfi_heap *heap = decoding->decoder->heap;
    switch (packed->type) {
    case MSGPACK_OBJECT_BOOLEAN:
        pfi_any_set_scalar(heap, any, pf_bool(packed->via.boolean));
        return PF_OK;
    case MSGPACK_OBJECT_STR:
        return pfi_any_set_text(heap, any, pfi_packed_text(packed));
    case MSGPACK_OBJECT_EXT: {
        pf_object target = {0};
        PFI_TRY(decode_ref_extension(decoding, type, &target, packed, keep));
        pfi_any_set_scalar(heap, any, pf_ref(target));
        return PF_OK;
    }
    case MSGPACK_OBJECT_BIN:
        return pfi_fail_mismatch(type, packed);
    default:
        pfi_any_set_scalar(heap, any, number_of(packed));
        return PF_OK;
    }
}

pf_status pfi_decode_scalar(pfi_decoding *decoding, const pfi_type *type, void *value,
                            const msgpack_object *packed, bool keep) {
    if (packed->type == MSGPACK_OBJECT_STR)
        decoding->last_string = packed->via.str.ptr;
    switch (type->kind) {
    case PF_KIND_BOOL:
        if (packed->type != MSGPACK_OBJECT_BOOLEAN)
            break;
        *(bool *)value = packed->via.boolean;
        return PF_OK;
    case PF_KIND_INT:
    case PF_KIND_UINT:
    case PF_KIND_FLOAT:
        return decode_number(type, value, packed);
    case PF_KIND_ENUM:
        return decode_enum(type, value, packed);
    case PF_KIND_POINTER:
        return decode_pointer(decoding, type, value, packed);
    case PF_KIND_STRING:
    case PF_KIND_PREFAB:
        return decode_string(decoding->decoder, type, value, packed);
    case PF_KIND_REF:
        return decode_ref(decoding, type, value, packed, keep);
    case PF_KIND_COMPONENT_REF:
        return decode_component_ref(decoding, type, value, packed, keep);
    case PF_KIND_ANY:
        return decode_any(decoding, type, value, packed, keep);
    case PF_KIND_VECTOR:
    case PF_KIND_OPAQUE:
    case PF_KIND_STRUCT:
    case PF_KIND_ARRAY:
    case PF_KIND_LIST:
    case PF_KIND_MAP:
        break;
    }
    return pfi_fail_mismatch(type, packed);
}

/* Null unless that many floats come next. */
PFI_INLINE const char *read_singles(const char *at, float *values, uint32_t count) {
    for (uint32_t i = 0; i < count; i++, at += 1 + sizeof(float)) {
        if ((uint8_t)*at != PFI_PACKED_SINGLE)
            return NULL;
        values[i] = pfi_scanned_single(at);
    }
    return at;
}

/* Only what can cause no warning, since it may be read again. Null for anything else. */
PFI_INLINE const char *read_plain_field(const pfi_decoder *decoder, const pfi_type *type,
                                        void *value, const char *at, pf_status *status) {
    uint8_t first = (uint8_t)*at;
    if (type->kind == PF_KIND_VECTOR)
        return first == PFI_PACKED_FIXARRAY + type->count
                   ? read_singles(at + 1, value, type->count)
                   : NULL;
    if (type->id == PF_F32 && first == PFI_PACKED_SINGLE)
        return read_singles(at, value, 1);
    if (type->id == PF_I32 && first <= INT8_MAX) {
        *(int32_t *)value = first;
        return at + 1;
    }
    msgpack_object item;
    at = pfi_scanned_next(at, &item);
    if (type->kind == PF_KIND_STRING)
        *status = decode_string(decoder, type, value, &item);
    else if (pfi_type_is_scalar(type))
        *status =
            pfi_decode_scalar(&(pfi_decoding){.decoder = decoder}, type, value, &item, false);
    else
        return NULL;
    return *status == PF_OK ? at : NULL;
}

pf_status pfi_decode_plain(const pfi_decoder *decoder, const pfi_type *type, void *value,
                           const char *scanned, const char **end) {
    pfi_header map = pfi_scanned_header(scanned);
    const char *at = scanned + map.size;
    *end = NULL;
    if (map.family != PFI_FAMILY_MAP || type->field_count == 0)
        return PF_OK;
    const pfi_field *field = type->fields, *none = field + type->field_count;
    for (uint64_t left = map.number; left > 0; left--, field++) {
        if (((uint8_t)*at & ~PFI_FIXED_MOST) != PFI_PACKED_FIXSTR)
            return PF_OK;
        pfi_text name = pfi_scanned_text(at);
        while (field != none && !pfi_text_equal_in_line(field->name.text, name))
            field++;
        if (field == none || (field->flags & PF_FIELD_TRANSIENT))
            return PF_OK;
        pf_status status = PF_OK;
        at = read_plain_field(decoder, field->type, (uint8_t *)value + field->offset,
                              name.data + name.length, &status);
        if (!at)
            return status == PF_ERROR_MEMORY ? status : PF_OK;
    }
    *end = at;
    return PF_OK;
}
