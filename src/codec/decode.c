/* Reading unpacked MessagePack over a value, by its descriptor. */
#include "codec/decoding.h"

static pf_status decode_by_kind(pfi_decoding *decoding, const pfi_type *type, void *value,
                                const msgpack_object *packed, bool keep);
static pf_status decode_strictly(pfi_decoding *decoding, const pfi_type *type, void *value,
                                 const msgpack_object *packed);
static pf_status decode_path_keys(pfi_decoding *decoding, const pfi_type *type, void *value,
                                  const msgpack_object *packed, bool keep);

PFI_COLD static pf_status fail_within(pf_status status, const char *part, size_t index) {
    pfi_error_context("%s %zu", part, index);
    return status;
}

/* Whether the failure is that of a saved value that no longer fits, which is then only a warning.
 */
PFI_COLD static bool passes_over(const pfi_decoding *decoding, pf_status status) {
    if (!decoding->owner || (status != PF_ERROR_TYPE && status != PF_ERROR_NOT_FOUND))
        return false;
    PFI_DECODING_WARN(decoding, status, "%.*s.%.*s: a value is left out: %s",
                      PFI_SHOW(decoding->owner->name.text), PFI_SHOW(decoding->field),
                      pf_last_error()->message);
    return true;
}

PFI_INLINE bool has_members(const pfi_type *type) {
    return type->kind == PF_KIND_STRUCT || type->kind == PF_KIND_VECTOR ||
           type->kind == PF_KIND_ARRAY || type->kind == PF_KIND_LIST ||
           type->kind == PF_KIND_MAP || type->kind == PF_KIND_ANY;
}

PFI_INLINE pf_status decode_leniently(pfi_decoding *decoding, const pfi_type *type, void *value,
                                      const msgpack_object *packed, bool keep) {
    if (pfi_decode_usual(type, value, packed))
        return PF_OK;
    return has_members(type) ? decode_by_kind(decoding, type, value, packed, keep)
                             : pfi_decode_scalar(decoding, type, value, packed, keep);
}

PFI_INLINE pf_status decode(pfi_decoding *decoding, const pfi_type *type, void *value,
                            const msgpack_object *packed, bool keep) {
    return PFI_UNLIKELY(decoding->strict) ? decode_strictly(decoding, type, value, packed)
                                          : decode_leniently(decoding, type, value, packed, keep);
}

static pf_status reset(pfi_decoding *decoding, const pfi_type *type, void *value) {
    return pfi_value_assign(decoding->decoder->heap, type, value, pf_default());
}

PFI_INLINE pf_status decode_field(pfi_decoding *decoding, const pfi_field *field, uint8_t *value,
                                  const msgpack_object *packed, bool keep) {
    const pfi_type *type = field->type;
    /* In a copy, a transient field has the default of its own struct, not of the one around it. */
    if (PFI_UNLIKELY(type->holds & PFI_HOLDS_TRANSIENTS) && type->kind == PF_KIND_STRUCT &&
        decoding->decoder->in_process)
        PFI_TRY(reset(decoding, type, value + field->offset));
    return decode_leniently(decoding, type, value + field->offset, packed,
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
            (void)passes_over(&decoding, fail_field_name(type, &entry->key));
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
        if (status != PF_OK && !passes_over(&decoding, status))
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
        return packed->type == MSGPACK_OBJECT_NIL ? PF_OK : pfi_fail_mismatch(type, packed);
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
        decoding->last_string = name.data;

        /* Most keys come in declared order, so one walk over the fields finds them all. */
        while (expected < type->field_count &&
               !pfi_text_equal_in_line(type->fields[expected].name.text, name))
            expected++;
        const pfi_field *field;
        if (PFI_LIKELY(expected < type->field_count &&
                       !(type->fields[expected].flags & PF_FIELD_TRANSIENT))) {
            field = &type->fields[expected++];
        } else {
            field = pfi_type_field(type, name);
            has_paths |= !field;
            bool taken = false;
            if (field)
                PFI_TRY(pfi_decoding_admit(decoding, type, field, &taken));
            if (!taken)
                continue;
        }
        pf_status status = decode_field(decoding, field, value, &entry->val, keep);
        if (PFI_UNLIKELY(status != PF_OK)) {
            pfi_error_context("%.*s.%.*s", PFI_SHOW(type->name.text), PFI_SHOW(name));
            return status;
        }
    }
    return has_paths ? decode_path_keys(decoding, type, value, packed, keep) : PF_OK;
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
        return pfi_fail_mismatch(type, packed);
    const pfi_type *element = type->element;
    for (size_t i = 0; i < packed->via.array.size; i++) {
        const msgpack_object *part = &packed->via.array.ptr[i];
        pf_status status = PF_OK;
        if (i >= type->count) {
            status = check_surplus(decoding, type, part, keep);
        } else {
            bool fits = part->type == MSGPACK_OBJECT_MAP || part->type == MSGPACK_OBJECT_NIL;
            if (element->kind == PF_KIND_STRUCT && fits)
                status = reset(decoding, element, value + i * element->size);
            if (status == PF_OK)
                status = decode(decoding, element, value + i * element->size, part, keep);
        }
        if (status != PF_OK && !passes_over(decoding, status))
            return fail_within(status, "element", i);
    }
    return PF_OK;
}

PFI_INLINE pf_status resize(const pfi_decoding *decoding, pf_list *list, size_t count) {
    const pfi_decoder *decoder = decoding->decoder;
    if (decoding->strict && count > list->private_count)
        PFI_TRY(pfi_decoder_spend_on_defaults(decoder, count - list->private_count,
                                              list->private_type));
    return pfi_list_resize(decoder->heap, list, count);
}

/* Reads an array over a list's elements from `first` on, which it adds. The list has its type. */
static pf_status decode_elements(pfi_decoding *decoding, pf_list *list, size_t first,
                                 const msgpack_object *packed, bool keep) {
    const pfi_type *element = list->private_type;
    size_t count = packed->via.array.size;
    PFI_TRY(resize(decoding, list, first + count));
    size_t end = first;
    for (size_t i = 0; i < count; i++) {
        pf_status status =
            decode(decoding, element, pfi_list_at(list, end), &packed->via.array.ptr[i], keep);
        if (PFI_LIKELY(status == PF_OK))
            end++;
        else if (!passes_over(decoding, status))
            return fail_within(status, "element", i);
    }
    return end == first + count ? PF_OK : pfi_list_resize(decoding->decoder->heap, list, end);
}

static pf_status decode_list(pfi_decoding *decoding, const pfi_type *type, pf_list *list,
                             const msgpack_object *packed, bool keep) {
    if (packed->type != MSGPACK_OBJECT_ARRAY && packed->type != MSGPACK_OBJECT_NIL)
        return decoding->strict ? pfi_fail_expected("an array", packed)
                                : pfi_fail_mismatch(type, packed);
    PFI_TRY(pfi_list_bind(list, type->element));
    pfi_list_clear(decoding->decoder->heap, list);
    return packed->type == MSGPACK_OBJECT_NIL ? PF_OK
                                              : decode_elements(decoding, list, 0, packed, keep);
}

/* Drop `key` afterwards, unless this fails. The map has its type. */
static pf_status decode_key(pfi_decoding *decoding, const pf_map *map,
                            const msgpack_object *packed, bool keep, pfi_temporary *key) {
    pfi_heap *heap = decoding->decoder->heap;
    const pfi_type *type = map->private_type->key;
    if (decoding->strict) {
        PFI_TRY(pfi_decoder_spend_on_defaults(decoding->decoder, 1, type));
        PFI_TRY(pfi_decoder_spend_on_defaults(decoding->decoder, 1, map->private_type->element));
    }
    PFI_TRY(pfi_temporary_make(heap, type, map->private_depth, pf_default(), key));
    pf_status status = decode(decoding, type, key->value, packed, keep);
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
    PFI_TRY(decode_key(decoding, map, &entry->key, keep, &key));
    void *value = NULL;
    bool null = pfi_key_null(type->key, key.value) && !decoding->strict;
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
        pf_status refusal = decoding->decoder->in_save ? PF_ERROR_TYPE : PF_ERROR_FORMAT;
        if (decoding->strict || (stored && !(type->key->holds & PFI_HOLDS_PREFABS)))
            return PFI_FAIL(decoding->strict ? PF_ERROR_ARGUMENT : refusal,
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
        if (PFI_LIKELY(status == PF_OK) || passes_over(decoding, status))
            continue;
        if (entry->key.type != MSGPACK_OBJECT_STR)
            return fail_within(status, "entry", i);
        pfi_error_context("entry '%.*s'", PFI_SHOW(pfi_packed_text(&entry->key)));
        return status;
    }
    return PF_OK;
}

static pf_status decode_pairs(pfi_decoding *decoding, pf_map *map, const msgpack_object *packed) {
    if (packed->type != MSGPACK_OBJECT_ARRAY)
        return pfi_fail_expected("a map, or an array of [key, value]", packed);
    for (uint32_t i = 0; i < packed->via.array.size; i++) {
        const msgpack_object *pair = &packed->via.array.ptr[i];
        if (pair->type != MSGPACK_OBJECT_ARRAY || pair->via.array.size != 2)
            return pfi_fail_expected("a pair, as [key, value]", pair);
        msgpack_object_kv entry = {pair->via.array.ptr[0], pair->via.array.ptr[1]};
        PFI_TRY(decode_entry(decoding, map, &entry, false));
    }
    return PF_OK;
}

static pf_status decode_map(pfi_decoding *decoding, const pfi_type *type, pf_map *map,
                            const msgpack_object *packed, bool keep) {
    bool is_map = packed->type == MSGPACK_OBJECT_MAP, is_nil = packed->type == MSGPACK_OBJECT_NIL;
    if (!is_map && !is_nil && !decoding->strict)
        return pfi_fail_mismatch(type, packed);
    PFI_TRY(pfi_map_bind(map, type));
    pfi_map_clear(decoding->decoder->heap, map);
    if (is_map)
        return decode_entries(decoding, map, packed, keep);
    return is_nil ? PF_OK : decode_pairs(decoding, map, packed);
}

static pf_status decode_any(pfi_decoding *decoding, const pfi_type *type, pf_any *any,
                            const msgpack_object *packed, bool keep) {
    if (packed->type == MSGPACK_OBJECT_ARRAY) {
        PFI_TRY(pfi_any_set_list(decoding->decoder->heap, type, any));
        return decode_elements(decoding, &any->private_as.list, 0, packed, keep);
    }
    if (packed->type != MSGPACK_OBJECT_MAP)
        return pfi_decode_scalar(decoding, type, any, packed, keep);
    PFI_TRY(pfi_any_set_map(decoding->decoder->heap, type, any));
    return decode_entries(decoding, &any->private_as.map, packed, keep);
}

static pf_status decode_by_kind(pfi_decoding *decoding, const pfi_type *type, void *value,
                                const msgpack_object *packed, bool keep) {
    if (packed->type == MSGPACK_OBJECT_STR)
        decoding->last_string = packed->via.str.ptr;
    switch (type->kind) {
    case PF_KIND_STRUCT:
        return decode_struct(decoding, type, value, packed, keep);
    case PF_KIND_VECTOR:
    case PF_KIND_ARRAY:
        return decode_array(decoding, type, value, packed, keep);
    case PF_KIND_LIST:
        return decode_list(decoding, type, value, packed, keep);
    case PF_KIND_MAP:
        return decode_map(decoding, type, value, packed, keep);
    case PF_KIND_ANY:
        return decode_any(decoding, type, value, packed, keep);
    default:
        return pfi_decode_scalar(decoding, type, value, packed, keep);
    }
}

static pf_status remove_keys(pfi_decoding *decoding, const pfi_path_key *key, pf_map *map,
                             const msgpack_object *packed, bool keep) {
    pfi_heap *heap = decoding->decoder->heap;
    for (size_t i = 0; i < packed->via.array.size; i++) {
        const msgpack_object *wanted = &packed->via.array.ptr[i];
        pfi_temporary native;
        PFI_TRY(decode_key(decoding, map, wanted, keep, &native));
        void *value = pfi_map_find(map, native.value);
        pfi_temporary_drop(heap, &native);
        if (value)
            pfi_map_remove(heap, map, value);
        else if (decoding->strict)
            return PFI_FAIL(PF_ERROR_NOT_FOUND, "a key to remove is not in the map");
        else if (wanted->type == MSGPACK_OBJECT_STR)
            PFI_DECODING_WARN(decoding, PF_ERROR_NOT_FOUND, "%.*s.%.*s: the map has no key '%.*s'",
                              PFI_SHOW(key->owner->name.text), PFI_SHOW(key->text),
                              PFI_SHOW(pfi_packed_text(wanted)));
        else
            PFI_DECODING_WARN(decoding, PF_ERROR_NOT_FOUND,
                              "%.*s.%.*s: element %zu is no key of the map",
                              PFI_SHOW(key->owner->name.text), PFI_SHOW(key->text), i);
    }
    return PF_OK;
}

static pf_status decode_size(pfi_decoding *decoding, pf_list *list, const msgpack_object *packed) {
    const pfi_type *type = pfi_builtin_type(PF_U32);
    uint32_t stored = 0;
    size_t requested = 0;
    PFI_TRY(decoding->strict ? pfi_take_count(packed, "the size", &requested)
                             : decode_by_kind(decoding, type, &stored, packed, false));
    return resize(decoding, list, decoding->strict ? requested : stored);
}

/* Does to the key's target what the key asks for. */
/* [position, how many to take out there, elements to put in...] */
static pf_status decode_splice(pfi_decoding *decoding, pf_list *list,
                               const msgpack_object *packed) {
    const msgpack_object_array *given = &packed->via.array;
    pfi_heap *heap = decoding->decoder->heap;
    size_t position = 0, removed = 0, count = pf_list_count(list);
    if (given->size < 2)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a splice starts with a position and a count");
    PFI_TRY(pfi_take_count(&given->ptr[0], "the position", &position));
    PFI_TRY(pfi_take_count(&given->ptr[1], "the count", &removed));
    if (position > count || removed > count - position)
        return PFI_FAIL(PF_ERROR_NOT_FOUND, "the splice goes past the list's end, at %zu", count);
    /* Each element that comes or goes moves those after it. */
    PFI_TRY(pfi_decoder_spend(decoding->decoder, removed + given->size - 2,
                              (count - position) * list->private_type->size));
    PFI_TRY(pfi_decoder_spend_on_defaults(decoding->decoder, given->size - 2, list->private_type));
    for (size_t i = 0; i < removed; i++)
        pfi_list_remove(heap, list, position);
    for (size_t i = 2; i < given->size; i++) {
        void *element = NULL;
        PFI_TRY(pfi_list_insert(heap, list, position++, pf_default(), &element));
        PFI_TRY(decode(decoding, list->private_type, element, &given->ptr[i], false));
    }
    return PF_OK;
}

static pf_status apply_key(pfi_decoding *decoding, const pfi_path_key *key, pfi_located at,
                           const msgpack_object *packed) {
    if (key->edit == PFI_KEY_ASSIGN)
        return decode(decoding, at.type, at.value, packed, at.flags & PF_FIELD_KEEP);
    bool on_map = key->edit == PFI_KEY_REMOVE, keep = at.flags & PF_FIELD_KEEP;
    if (key->edit != PFI_KEY_RESIZE && packed->type != MSGPACK_OBJECT_ARRAY)
        return pfi_fail_expected(on_map ? "an array of keys" : "an array of elements", packed);
    void *container = at.value;
    if (at.type->kind == PF_KIND_ANY)
        container = on_map ? (void *)pf_any_map(at.value) : (void *)pf_any_list(at.value);
    else if (on_map)
        PFI_TRY(pfi_map_bind(container, at.type));
    else
        PFI_TRY(pfi_list_bind(container, at.type->element));
    if (!container) {
        (void)PFI_FAIL(PF_ERROR_TYPE, "the value there is not a %s", on_map ? "map" : "list");
        pfi_path_key_ignore(decoding, key);
        return PF_OK;
    }
    if (on_map)
        return remove_keys(decoding, key, container, packed, keep);
    if (key->edit == PFI_KEY_SPLICE)
        return decode_splice(decoding, container, packed);
    if (key->edit == PFI_KEY_RESIZE)
        return decode_size(decoding, container, packed);
    return decode_elements(decoding, container, pf_list_count(container), packed, keep);
}

/* Applies those keys of a struct's map that are not just a field's name. */
static pf_status decode_path_keys(pfi_decoding *decoding, const pfi_type *type, void *value,
                                  const msgpack_object *packed, bool keep) {
    /* Looking for a target that is gone sets the last error, which a success must leave alone. */
    pfi_saved_error before;
    pfi_error_save(&before);
    for (pfi_key_phase phase = PFI_PHASE_WHOLE; phase < PFI_PHASE_COUNT; phase++) {
        for (uint32_t i = 0; i < packed->via.map.size; i++) {
            const msgpack_object_kv *entry = &packed->via.map.ptr[i];
            if (entry->key.type != MSGPACK_OBJECT_STR)
                continue;
            pfi_path_key key = pfi_path_key_classify(type, pfi_packed_text(&entry->key));
            if (key.phase != phase || pfi_type_field(type, key.text))
                continue;
            decoding->last_string = key.text.data;
            pfi_located at = {type, value, keep ? PF_FIELD_KEEP : 0};
            bool reached = false;
            pf_status status = pfi_path_key_follow(decoding, &key, &at, &reached);
            if (reached)
                status = apply_key(decoding, &key, at, &entry->val);
            if (status != PF_OK) {
                pfi_error_context("%.*s.%.*s", PFI_SHOW(type->name.text), PFI_SHOW(key.text));
                return status;
            }
        }
    }
    pfi_error_restore(&before);
    return PF_OK;
}

/* Of a struct, or of a vector or an array that is given as a map. */
static pf_status decode_members(const pfi_decoder *decoder, pfi_located at,
                                const msgpack_object *packed) {
    if (packed->type != MSGPACK_OBJECT_MAP)
        return pfi_fail_mismatch(at.type, packed);
    for (uint32_t i = 0; i < packed->via.map.size; i++) {
        pfi_text key = {0};
        PFI_TRY(pfi_take_key(&packed->via.map.ptr[i].key, &key));
        pf_status status = pfi_decode_at(decoder, at, key, &packed->via.map.ptr[i].val);
        if (status != PF_OK) {
            pfi_error_context("%.*s", PFI_SHOW(key));
            return status;
        }
    }
    return PF_OK;
}

/* A number that has no name can stay, but not be set. */
static pf_status decode_named(pfi_decoding *decoding, const pfi_type *type, int32_t *value,
                              const msgpack_object *packed) {
    int32_t before = *value;
    PFI_TRY(pfi_decode_scalar(decoding, type, value, packed, false));
    if (*value != before && !pfi_type_enum_numbered(type, *value))
        return PFI_FAIL(PF_ERROR_TYPE, "%.*s has no value %ld", PFI_SHOW(type->name.text),
                        (long)*value);
    return PF_OK;
}

static pf_status decode_strictly(pfi_decoding *decoding, const pfi_type *type, void *value,
                                 const msgpack_object *packed) {
    const pfi_decoder *decoder = decoding->decoder;
    size_t length = packed->type == MSGPACK_OBJECT_STR ? packed->via.str.size : 0;
    bool taken = true, fixed = type->kind == PF_KIND_VECTOR || type->kind == PF_KIND_ARRAY;
    PFI_TRY(pfi_decoder_spend(decoder, 1, length));
    PFI_TRY(decoder->read_form(decoder->context, type, value, packed, &taken));
    if (taken)
        return PF_OK;
    if (type->kind == PF_KIND_ENUM)
        return decode_named(decoding, type, value, packed);
    if (type->kind == PF_KIND_STRUCT || (fixed && packed->type != MSGPACK_OBJECT_ARRAY))
        return decode_members(decoder, (pfi_located){type, value, 0}, packed);
    if (fixed && packed->via.array.size != type->count)
        return PFI_FAIL(PF_ERROR_TYPE, "%.*s takes %u values, but here are %u",
                        PFI_SHOW(type->name.text), (unsigned)type->count,
                        (unsigned)packed->via.array.size);
    if (type->kind == PF_KIND_ARRAY && type->element->kind != PF_KIND_ENUM)
        PFI_TRY(reset(decoding, type, value));
    return decode_by_kind(decoding, type, value, packed, false);
}

pf_status pfi_decode_at(const pfi_decoder *decoder, pfi_located at, pfi_text path,
                        const msgpack_object *packed) {
    pfi_decoding decoding = {.decoder = decoder, .strict = true};
    pfi_path_key key = {.owner = at.type, .text = path};
    PFI_TRY(pfi_path_key_require(decoder, path, &at, &key.edit));
    return apply_key(&decoding, &key, at, packed);
}

pf_status pfi_decode(const pfi_decoder *decoder, const pfi_type *type, void *value,
                     const msgpack_object *packed) {
    pfi_decoding decoding = {.decoder = decoder, .strict = decoder->strict};
    pf_status status = PFI_UNLIKELY(decoder->strict)
                           ? decode_strictly(&decoding, type, value, packed)
                           : decode_by_kind(&decoding, type, value, packed, false);
    if (PFI_UNLIKELY(status != PF_OK))
        pfi_error_place(pfi_decoding_place(&decoding));
    return status;
}
