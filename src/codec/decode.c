/* Reading unpacked MessagePack over a value, by its descriptor. */
#include "codec/decoding.h"

pfi_place pfi_decoding_place(const pfi_decoding *decoding) {
    const pfi_decoder *decoder = decoding->decoder;
    return decoder->locate && decoding->near ? decoder->locate(decoder->context, decoding->near)
                                             : (pfi_place){0};
}

pf_status pfi_decoding_admit(const pfi_decoding *decoding, const pfi_type *type,
                             const pfi_field *field, bool *taken) {
    bool transient = field->flags & PF_FIELD_TRANSIENT, absent = pfi_field_absent(type, field);
    *taken = !transient && !absent;
    if (transient)
        PFI_DECODING_WARN(decoding, PF_ERROR_TYPE,
                          "%.*s.%.*s is transient, so its stored value is ignored",
                          PFI_SHOW(type->name.text), PFI_SHOW(field->name.text));
    else if (absent && !decoding->decoder->in_save)
        return pfi_fail_absent_field(type, field);
    return PF_OK;
}

PFI_COLD static pf_status fail_mismatch(const pfi_type *type, const msgpack_object *packed) {
    return PFI_FAIL(PF_ERROR_TYPE, "expected %.*s, but found %s", PFI_SHOW(type->name.text),
                    pfi_packed_kind_name(packed));
}

PFI_COLD static pf_status fail_within(pf_status status, const char *part, size_t index) {
    pfi_error_context("%s %zu", part, index);
    return status;
}

/* Whether the failure is that of a saved value that no longer fits, which is then only a warning.
 */
PFI_COLD static bool leaves_out(const pfi_decoding *decoding, pf_status status) {
    if (!decoding->owner || (status != PF_ERROR_TYPE && status != PF_ERROR_NOT_FOUND))
        return false;
    PFI_DECODING_WARN(decoding, status, "%.*s.%.*s: a value is left out: %s",
                      PFI_SHOW(decoding->owner->name.text), PFI_SHOW(decoding->field),
                      pf_last_error()->message);
    return true;
}

/* The forms that most fields come in take no call. */
PFI_INLINE pf_status decode(pfi_decoding *decoding, const pfi_type *type, void *value,
                            const msgpack_object *packed, bool keep) {
    if (type->id == PF_F32 && packed->type == MSGPACK_OBJECT_FLOAT32) {
        *(float *)value = (float)packed->via.f64;
        return PF_OK;
    }
    if (type->id == PF_I32 && packed->type == MSGPACK_OBJECT_POSITIVE_INTEGER &&
        packed->via.u64 <= INT32_MAX) {
        *(int32_t *)value = (int32_t)packed->via.u64;
        return PF_OK;
    }
    if (type->kind == PFI_KIND_VECTOR && packed->type == MSGPACK_OBJECT_ARRAY &&
        packed->via.array.size == type->count) {
        const msgpack_object *parts = packed->via.array.ptr;
        uint32_t i = 0;
        for (; i < type->count && parts[i].type == MSGPACK_OBJECT_FLOAT32; i++)
            ((float *)value)[i] = (float)parts[i].via.f64;
        if (i == type->count)
            return PF_OK;
    }
    return pfi_decode_value(decoding, type, value, packed, keep);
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
        return fail_mismatch(type, packed);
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
            return fail_mismatch(type, packed);
        pointer = (void *)(uintptr_t)packed->via.u64;
    }
    memcpy(value, &pointer, sizeof pointer);
    return PF_OK;
}

static pf_status decode_string(const pfi_decoder *decoder, const pfi_type *type, pf_string *string,
                               const msgpack_object *packed) {
    pf_string made = {0};
    if (packed->type != MSGPACK_OBJECT_STR && packed->type != MSGPACK_OBJECT_NIL)
        return fail_mismatch(type, packed);
    if (packed->type == MSGPACK_OBJECT_STR && packed->via.str.size > 0) {
        PFI_TRY(pfi_string_make(decoder->heap, pfi_packed_text(packed), &made));
        if (type->kind == PFI_KIND_PREFAB && decoder->saw_prefab)
            decoder->saw_prefab(decoder->context, pfi_packed_text(packed));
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
        decoding->near = packed->via.str.ptr;
    if (packed->type != MSGPACK_OBJECT_NIL && decoder->read_ref)
        PFI_TRY(decoder->read_ref(decoder->context, packed, keep, &target));
    *reference = target;
    return PF_OK;
}

static pf_status decode_ref_extension(pfi_decoding *decoding, const pfi_type *type,
                                      pf_object *reference, const msgpack_object *packed,
                                      bool keep) {
    if (packed->type != MSGPACK_OBJECT_EXT)
        return fail_mismatch(type, packed);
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
        return fail_mismatch(type, packed);
    const msgpack_object *target = &packed->via.array.ptr[0], *name = &packed->via.array.ptr[1];
    pf_type id = 0;
    if (name->type == MSGPACK_OBJECT_STR) {
        const pfi_type *component = pfi_schema_find(decoder->heap->schema, pfi_packed_text(name));
        if (!component || component->kind != PFI_KIND_STRUCT) {
            decoding->near = name->via.str.ptr;
            PFI_DECODING_WARN(decoding, PF_ERROR_NOT_FOUND,
                              "there is no component type '%.*s', so a reference to one is null",
                              PFI_SHOW(pfi_packed_text(name)));
            return clear_component_ref(reference);
        }
        id = component->id;
    } else if (decoder->in_process && name->type == MSGPACK_OBJECT_POSITIVE_INTEGER) {
        id = (pf_type)name->via.u64;
    } else if (name->type != MSGPACK_OBJECT_NIL) {
        return PFI_FAIL(PF_ERROR_TYPE, "expected a component type's name, but found %s",
                        pfi_packed_kind_name(name));
    }
    PFI_TRY(decode_ref(decoding, type, &reference->object, target, keep));
    reference->type = id;
    return PF_OK;
}

static pf_status reset(pfi_decoding *decoding, const pfi_type *type, void *value) {
    return pfi_value_assign(decoding->decoder->heap, type, value, pf_default());
}

PFI_INLINE pf_status decode_field(pfi_decoding *decoding, const pfi_field *field, uint8_t *value,
                                  const msgpack_object *packed, bool keep) {
    const pfi_type *type = field->type;
    /* In a copy, a transient field has the default of its own struct, not of the one around it. */
    if (PFI_UNLIKELY(type->holds & PFI_HOLDS_TRANSIENTS) && type->kind == PFI_KIND_STRUCT &&
        decoding->decoder->in_process)
        PFI_TRY(reset(decoding, type, value + field->offset));
    return decode(decoding, type, value + field->offset, packed,
                  keep || (field->flags & PF_FIELD_KEEP));
}

PFI_COLD static pf_status fail_field_name(const pfi_type *type, const msgpack_object *key) {
    return PFI_FAIL(PF_ERROR_TYPE, "expected the name of a field of %.*s, but found %s",
                    PFI_SHOW(type->name.text), pfi_packed_kind_name(key));
}

static PFI_NOINLINE pf_status decode_saved_fields(const pfi_decoder *decoder, const pfi_type *type,
                                                  uint8_t *value, const msgpack_object_map *fields,
                                                  bool keep) {
    pfi_decoding decoding = {.decoder = decoder, .owner = type};
    for (uint32_t i = 0; i < fields->size; i++) {
        const msgpack_object_kv *entry = &fields->ptr[i];
        /* Going on here too means that a struct fails only before any of it has changed. */
        if (entry->key.type != MSGPACK_OBJECT_STR) {
            decoding.field = pfi_text_of("?");
            (void)leaves_out(&decoding, fail_field_name(type, &entry->key));
            continue;
        }
        decoding.field = pfi_packed_text(&entry->key);
        const pfi_field *field = pfi_type_field(type, decoding.field);
        bool taken = true;
        if (field)
            PFI_TRY(pfi_decoding_admit(&decoding, type, field, &taken));
        if (!taken)
            continue;
        pf_status status = field ? decode_field(&decoding, field, value, &entry->val, keep)
                                 : pfi_fail_unknown_field(type, decoding.field);
        if (status != PF_OK && !leaves_out(&decoding, status))
            return status;
    }
    return PF_OK;
}

/* False if the entry is not that of the struct's gaps. */
static bool decode_gaps(const pfi_type *type, uint8_t *value, const msgpack_object_kv *entry) {
    if (entry->key.type != MSGPACK_OBJECT_NIL || entry->val.type != MSGPACK_OBJECT_ARRAY ||
        entry->val.via.array.size != type->gap_count)
        return false;
    for (uint32_t i = 0; i < type->gap_count; i++) {
        const msgpack_object *bytes = &entry->val.via.array.ptr[i];
        if (bytes->type != MSGPACK_OBJECT_BIN || bytes->via.bin.size != type->gaps[i].size)
            return false;
        memcpy(value + type->gaps[i].offset, bytes->via.bin.ptr, type->gaps[i].size);
    }
    return true;
}

static pf_status decode_struct(pfi_decoding *decoding, const pfi_type *type, uint8_t *value,
                               const msgpack_object *packed, bool keep) {
    if (packed->type != MSGPACK_OBJECT_MAP)
        return packed->type == MSGPACK_OBJECT_NIL ? PF_OK : fail_mismatch(type, packed);
    if (decoding->decoder->in_save)
        return decode_saved_fields(decoding->decoder, type, value, &packed->via.map, keep);
    uint32_t expected = 0;
    bool has_paths = false;
    for (uint32_t i = 0; i < packed->via.map.size; i++) {
        const msgpack_object_kv *entry = &packed->via.map.ptr[i];
        if (entry->key.type != MSGPACK_OBJECT_STR) {
            if (decoding->decoder->in_process && decode_gaps(type, value, entry))
                continue;
            return fail_field_name(type, &entry->key);
        }
        pfi_text name = pfi_packed_text(&entry->key);
        decoding->near = name.data;

        /* What the encoder wrote comes in declared order, and needs no search. */
        while (expected < type->field_count && (type->fields[expected].flags & PF_FIELD_TRANSIENT))
            expected++;
        const pfi_field *field;
        if (expected < type->field_count &&
            pfi_text_equal(type->fields[expected].name.text, name)) {
            field = &type->fields[expected++];
        } else {
            field = pfi_type_field(type, name);
            has_paths |= !field;
            bool taken = false;
            if (field)
                PFI_TRY(pfi_decoding_admit(decoding, type, field, &taken));
            if (!taken)
                continue;
            expected = (uint32_t)(field - type->fields) + 1;
        }
        pf_status status = decode_field(decoding, field, value, &entry->val, keep);
        if (PFI_UNLIKELY(status != PF_OK)) {
            pfi_error_context("%.*s.%.*s", PFI_SHOW(type->name.text), PFI_SHOW(name));
            return status;
        }
    }
    return has_paths ? pfi_decode_path_keys(decoding, type, value, packed, keep) : PF_OK;
}

/* An element beyond the end of a vector or array may be dropped only if it is the default. */
static pf_status check_surplus(pfi_decoding *decoding, const pfi_type *type,
                               const msgpack_object *packed, bool keep) {
    pfi_heap *heap = decoding->decoder->heap;
    const pfi_type *element = type->element;
    pfi_temporary surplus, standard;
    PFI_TRY(pfi_temporary_make(heap, element, 0, pf_default(), &surplus));
    pf_status status = decode(decoding, element, surplus.value, packed, keep);
    if (status == PF_OK)
        status = pfi_temporary_make(heap, element, 0, pf_default(), &standard);
    if (status == PF_OK) {
        if (!pfi_value_equal(element, surplus.value, standard.value))
            status =
                PFI_FAIL(PF_ERROR_TYPE, "%.*s holds only %u elements, so this one would be lost",
                         PFI_SHOW(type->name.text), (unsigned)type->count);
        pfi_temporary_drop(heap, &standard);
    }
    pfi_temporary_drop(heap, &surplus);
    return status;
}

/* Elements that the data lacks keep their values, as a gained field does. */
static pf_status decode_array(pfi_decoding *decoding, const pfi_type *type, uint8_t *value,
                              const msgpack_object *packed, bool keep) {
    if (packed->type != MSGPACK_OBJECT_ARRAY)
        return fail_mismatch(type, packed);
    const pfi_type *element = type->element;
    for (size_t i = 0; i < packed->via.array.size; i++) {
        const msgpack_object *part = &packed->via.array.ptr[i];
        pf_status status = PF_OK;
        if (i >= type->count) {
            status = check_surplus(decoding, type, part, keep);
        } else {
            bool fits = part->type == MSGPACK_OBJECT_MAP || part->type == MSGPACK_OBJECT_NIL;
            if (element->kind == PFI_KIND_STRUCT && fits)
                status = reset(decoding, element, value + i * element->size);
            if (status == PF_OK)
                status = decode(decoding, element, value + i * element->size, part, keep);
        }
        if (status != PF_OK && !leaves_out(decoding, status))
            return fail_within(status, "element", i);
    }
    return PF_OK;
}

pf_status pfi_decode_elements(pfi_decoding *decoding, pf_list *list, size_t first,
                              const msgpack_object *packed, bool keep) {
    const pfi_type *element = list->private_type;
    size_t count = packed->via.array.size;
    PFI_TRY(pfi_list_resize(decoding->decoder->heap, list, first + count));
    size_t end = first;
    for (size_t i = 0; i < count; i++) {
        pf_status status =
            decode(decoding, element, pfi_list_at(list, end), &packed->via.array.ptr[i], keep);
        if (PFI_LIKELY(status == PF_OK))
            end++;
        else if (!leaves_out(decoding, status))
            return fail_within(status, "element", i);
    }
    return end == first + count ? PF_OK : pfi_list_resize(decoding->decoder->heap, list, end);
}

static pf_status decode_list(pfi_decoding *decoding, const pfi_type *type, pf_list *list,
                             const msgpack_object *packed, bool keep) {
    if (packed->type != MSGPACK_OBJECT_ARRAY && packed->type != MSGPACK_OBJECT_NIL)
        return fail_mismatch(type, packed);
    PFI_TRY(pfi_list_bind(list, type->element));
    pfi_list_clear(decoding->decoder->heap, list);
    return packed->type == MSGPACK_OBJECT_NIL
               ? PF_OK
               : pfi_decode_elements(decoding, list, 0, packed, keep);
}

pf_status pfi_decode_key(pfi_decoding *decoding, const pf_map *map, const msgpack_object *packed,
                         bool keep, pfi_temporary *key) {
    pfi_heap *heap = decoding->decoder->heap;
    const pfi_type *type = map->private_type->key;
    PFI_TRY(pfi_temporary_make(heap, type, map->private_depth, pf_default(), key));
    pf_status status = pfi_decode_value(decoding, type, key->value, packed, keep);
    if (status != PF_OK)
        pfi_temporary_drop(heap, key);
    return status;
}

static pf_status decode_entry(pfi_decoding *decoding, pf_map *map, const msgpack_object_kv *entry,
                              bool keep) {
    pfi_heap *heap = decoding->decoder->heap;
    const pfi_type *type = map->private_type;
    size_t count = pf_map_count(map);
    pfi_temporary key;
    PFI_TRY(pfi_decode_key(decoding, map, &entry->key, keep, &key));
    void *value = NULL;
    bool null = pfi_key_null(type->key, key.value);
    pf_status status = null ? PF_OK : pfi_map_ensure(heap, map, key.value, &value);
    pfi_temporary_drop(heap, &key);
    PFI_TRY(status);
    if (null) {
        /* One that was saved as null had been destroyed, and says nothing of the game's changes.
         */
        if (!decoding->decoder->in_save || entry->key.type != MSGPACK_OBJECT_NIL)
            PFI_DECODING_WARN(decoding, PF_ERROR_NOT_FOUND,
                              "an entry of a %.*s is dropped, because its key is null",
                              PFI_SHOW(type->name.text));
        return PF_OK;
    }
    if (pf_map_count(map) == count) {
        /* In a copy, remapping may make two keys one. The later wins, as in pfi_value_copy. */
        bool stored = !decoding->decoder->in_process;
        if (stored && !(type->key->holds & PFI_HOLDS_PREFABS))
            return PFI_FAIL(decoding->decoder->in_save ? PF_ERROR_TYPE : PF_ERROR_FORMAT,
                            "duplicate key: an earlier entry has the same one");
        if (stored)
            PFI_DECODING_WARN(decoding, PF_ERROR_EXISTS,
                              "two keys of a %.*s name one prefab, so the later value is used",
                              PFI_SHOW(type->name.text));
        PFI_TRY(reset(decoding, type->element, value));
    }
    status = decode(decoding, type->element, value, &entry->val, keep);
    if (PFI_UNLIKELY(status != PF_OK))
        pfi_map_remove(heap, map, value);
    return status;
}

static pf_status decode_entries(pfi_decoding *decoding, pf_map *map, const msgpack_object *packed,
                                bool keep) {
    for (size_t i = 0; i < packed->via.map.size; i++) {
        const msgpack_object_kv *entry = &packed->via.map.ptr[i];
        pf_status status = decode_entry(decoding, map, entry, keep);
        if (PFI_LIKELY(status == PF_OK) || leaves_out(decoding, status))
            continue;
        if (entry->key.type != MSGPACK_OBJECT_STR)
            return fail_within(status, "entry", i);
        pfi_error_context("entry '%.*s'", PFI_SHOW(pfi_packed_text(&entry->key)));
        return status;
    }
    return PF_OK;
}

static pf_status decode_map(pfi_decoding *decoding, const pfi_type *type, pf_map *map,
                            const msgpack_object *packed, bool keep) {
    if (packed->type != MSGPACK_OBJECT_MAP && packed->type != MSGPACK_OBJECT_NIL)
        return fail_mismatch(type, packed);
    PFI_TRY(pfi_map_bind(map, type));
    pfi_map_clear(decoding->decoder->heap, map);
    return packed->type == MSGPACK_OBJECT_NIL ? PF_OK
                                              : decode_entries(decoding, map, packed, keep);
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
    case MSGPACK_OBJECT_ARRAY:
        PFI_TRY(pfi_any_set_list(heap, type, any));
        return pfi_decode_elements(decoding, &any->private_as.list, 0, packed, keep);
    case MSGPACK_OBJECT_MAP:
        PFI_TRY(pfi_any_set_map(heap, type, any));
        return decode_entries(decoding, &any->private_as.map, packed, keep);
    case MSGPACK_OBJECT_EXT: {
        pf_object target = {0};
        PFI_TRY(decode_ref_extension(decoding, type, &target, packed, keep));
        pfi_any_set_scalar(heap, any, pf_ref(target));
        return PF_OK;
    }
    case MSGPACK_OBJECT_BIN:
        return fail_mismatch(type, packed);
    default:
        pfi_any_set_scalar(heap, any, number_of(packed));
        return PF_OK;
    }
}

pf_status pfi_decode_value(pfi_decoding *decoding, const pfi_type *type, void *value,
                           const msgpack_object *packed, bool keep) {
    if (packed->type == MSGPACK_OBJECT_STR)
        decoding->near = packed->via.str.ptr;
    switch (type->kind) {
    case PFI_KIND_BOOL:
        if (packed->type != MSGPACK_OBJECT_BOOLEAN)
            break;
        *(bool *)value = packed->via.boolean;
        return PF_OK;
    case PFI_KIND_INT:
    case PFI_KIND_UINT:
    case PFI_KIND_FLOAT:
        return decode_number(type, value, packed);
    case PFI_KIND_ENUM:
        return decode_enum(type, value, packed);
    case PFI_KIND_POINTER:
        return decode_pointer(decoding, type, value, packed);
    case PFI_KIND_OPAQUE:
        break;
    case PFI_KIND_STRING:
    case PFI_KIND_PREFAB:
        return decode_string(decoding->decoder, type, value, packed);
    case PFI_KIND_REF:
        return decode_ref(decoding, type, value, packed, keep);
    case PFI_KIND_COMPONENT_REF:
        return decode_component_ref(decoding, type, value, packed, keep);
    case PFI_KIND_STRUCT:
        return decode_struct(decoding, type, value, packed, keep);
    case PFI_KIND_VECTOR:
    case PFI_KIND_ARRAY:
        return decode_array(decoding, type, value, packed, keep);
    case PFI_KIND_LIST:
        return decode_list(decoding, type, value, packed, keep);
    case PFI_KIND_MAP:
        return decode_map(decoding, type, value, packed, keep);
    case PFI_KIND_ANY:
        return decode_any(decoding, type, value, packed, keep);
    }
    return fail_mismatch(type, packed);
}

pf_status pfi_decode(const pfi_decoder *decoder, const pfi_type *type, void *value,
                     const msgpack_object *packed) {
    pfi_decoding decoding = {.decoder = decoder};
    pf_status status = pfi_decode_value(&decoding, type, value, packed, false);
    if (PFI_UNLIKELY(status != PF_OK))
        pfi_error_place(pfi_decoding_place(&decoding));
    return status;
}
