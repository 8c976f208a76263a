/* Merging a struct's keys that are field paths, such as "position.x" and "items.append". */
#include "codec/decoding.h"

pfi_key_edit pfi_key_edit_named(pfi_kind container, pfi_text segment) {
    bool any = container == PFI_KIND_ANY;
    bool list = any || container == PFI_KIND_LIST, map = any || container == PFI_KIND_MAP;
    if (list && pfi_text_is(segment, "append"))
        return PFI_KEY_APPEND;
    if (list && pfi_text_is(segment, "resize"))
        return PFI_KEY_RESIZE;
    return map && pfi_text_is(segment, "remove") ? PFI_KEY_REMOVE : PFI_KEY_ASSIGN;
}

static pf_status enter_field(pfi_struct_key *key, const pfi_field *field) {
    key->transient |= (field->flags & PF_FIELD_TRANSIENT) != 0;
    if (!key->transient && pfi_field_absent(key->type, field))
        return pfi_fail_absent_field(key->type, field);
    key->type = field->type;
    return PF_OK;
}

pf_status pfi_struct_key_parse(const pfi_type *type, pfi_text text, pfi_struct_key *key) {
    *key = (pfi_struct_key){.path = text, .type = type};
    /* A field's own name may have a dot or a backslash in it. */
    const pfi_field *whole = type->kind == PFI_KIND_STRUCT ? pfi_type_field(type, text) : NULL;
    if (whole)
        return enter_field(key, whole);
    pfi_text rest = text;
    for (bool more = true; more;) {
        pfi_text segment;
        more = pfi_path_split(&rest, '.', &segment);
        if (segment.length == 0)
            return PFI_FAIL(PF_ERROR_FORMAT, "the field path '%.*s' has an empty segment",
                            PFI_SHOW(text));
        key->edit = more ? PFI_KEY_ASSIGN : pfi_key_edit_named(key->type->kind, segment);
        if (key->edit != PFI_KEY_ASSIGN) {
            key->path.length -= segment.length + 1;
            break;
        }
        key->in_map = key->type->kind == PFI_KIND_MAP;
        if (key->type->kind != PFI_KIND_STRUCT) {
            PFI_TRY(pfi_field_path_type(key->type, segment, &key->type));
            continue;
        }
        char plain[PFI_SEGMENT_SIZE];
        pfi_segment_unescape(segment, plain, &segment);
        const pfi_field *field = pfi_type_field(key->type, segment);
        if (!field)
            return pfi_fail_unknown_field(key->type, segment);
        PFI_TRY(enter_field(key, field));
    }
    return PF_OK;
}

/* Within a phase, keys apply as they were written. */
typedef enum key_phase {
    PHASE_WHOLE,
    PHASE_SIZE,
    PHASE_PATH,
    PHASE_APPEND,
    PHASE_COUNT
} key_phase;

typedef struct path_key {
    const pfi_type *owner;
    pfi_text text;
    pfi_text target; /* the text without its action */
    pfi_key_edit action;
    key_phase phase;
} path_key;

static path_key classify(const pfi_type *owner, pfi_text text) {
    pfi_text rest = text, last;
    while (pfi_path_split(&rest, '.', &last)) {
    }
    if (last.length == text.length)
        return (path_key){owner, text, text, PFI_KEY_ASSIGN, PHASE_WHOLE};

    path_key plain = {owner, text, text, PFI_KEY_ASSIGN, PHASE_PATH};
    pfi_struct_key parsed;
    if (pfi_key_edit_named(PFI_KIND_ANY, last) == PFI_KEY_ASSIGN ||
        pfi_struct_key_parse(owner, text, &parsed) != PF_OK || parsed.edit == PFI_KEY_ASSIGN)
        return plain;
    return (path_key){owner, text, parsed.path, parsed.edit,
                      parsed.edit == PFI_KEY_APPEND ? PHASE_APPEND : PHASE_SIZE};
}

/* The last error is the reason. */
static void warn_ignored(const pfi_decoding *decoding, const path_key *key) {
    PFI_DECODING_WARN(decoding, PF_ERROR_NOT_FOUND, "%.*s.%.*s is ignored: %s",
                      PFI_SHOW(key->owner->name.text), PFI_SHOW(key->text),
                      pf_last_error()->message);
}

/* Null if the segment names none. */
static const pfi_field *field_named(const pfi_type *type, pfi_text segment) {
    char plain[PFI_SEGMENT_SIZE];
    pfi_text name;
    if (type->kind != PFI_KIND_STRUCT || !pfi_segment_unescape(segment, plain, &name))
        return NULL;
    return pfi_type_field(type, name);
}

/* Moves `at` to the key's target. One that is gone is no failure: `reached` stays false. */
static pf_status follow(const pfi_decoding *decoding, const path_key *key, pfi_located *at,
                        bool *reached) {
    pfi_text rest = key->target;
    for (bool more = true; more;) {
        pfi_text segment;
        more = pfi_path_split(&rest, '.', &segment);
        if (segment.length == 0)
            return PFI_FAIL(PF_ERROR_FORMAT, "the field path has an empty segment");
        const pfi_field *field = field_named(at->type, segment);
        bool taken = true;
        if (field)
            PFI_TRY(pfi_decoding_admit(decoding, at->type, field, &taken));
        if (!taken)
            return PF_OK;
        /* What an `any` holds may change with a base prefab, as a list's length may. */
        bool dynamic = at->type->kind == PFI_KIND_ANY;
        pf_status status = more || key->action != PFI_KEY_ASSIGN
                               ? pfi_field_path_step(at, segment)
                               : pfi_field_path_step_adding(decoding->decoder->heap, at, segment);
        if (status == PF_ERROR_NOT_FOUND || (status == PF_ERROR_TYPE && dynamic)) {
            warn_ignored(decoding, key);
            return PF_OK;
        }
        PFI_TRY(status);
    }
    *reached = true;
    return PF_OK;
}

static pf_status resize(pfi_decoding *decoding, pf_list *list, const msgpack_object *packed) {
    pfi_heap *heap = decoding->decoder->heap;
    uint32_t count = 0;
    PFI_TRY(
        pfi_decode_value(decoding, pfi_schema_type(heap->schema, PF_U32), &count, packed, false));
    return pfi_list_resize(heap, list, count);
}

static pf_status remove_keys(pfi_decoding *decoding, const path_key *key, pf_map *map,
                             const msgpack_object *packed, bool keep) {
    pfi_heap *heap = decoding->decoder->heap;
    for (size_t i = 0; i < packed->via.array.size; i++) {
        const msgpack_object *wanted = &packed->via.array.ptr[i];
        pfi_temporary native;
        PFI_TRY(pfi_decode_key(decoding, map, wanted, keep, &native));
        void *value = pfi_map_find(map, native.value);
        pfi_temporary_drop(heap, &native);
        if (value)
            pfi_map_remove(heap, map, value);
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

static pf_status change_container(pfi_decoding *decoding, const path_key *key, pfi_located at,
                                  const msgpack_object *packed) {
    bool on_map = key->action == PFI_KEY_REMOVE, keep = at.flags & PF_FIELD_KEEP;
    if (key->action != PFI_KEY_RESIZE && packed->type != MSGPACK_OBJECT_ARRAY)
        return PFI_FAIL(PF_ERROR_TYPE, "expected an array of %s, but found %s",
                        on_map ? "keys" : "elements", pfi_packed_kind_name(packed));
    void *container = at.value;
    if (at.type->kind == PFI_KIND_ANY)
        container = on_map ? (void *)pf_any_map(at.value) : (void *)pf_any_list(at.value);
    else if (on_map)
        PFI_TRY(pfi_map_bind(container, at.type));
    else
        PFI_TRY(pfi_list_bind(container, at.type->element));
    if (!container) {
        (void)PFI_FAIL(PF_ERROR_TYPE, "the value there is not a %s", on_map ? "map" : "list");
        warn_ignored(decoding, key);
        return PF_OK;
    }
    if (on_map)
        return remove_keys(decoding, key, container, packed, keep);
    if (key->action == PFI_KEY_RESIZE)
        return resize(decoding, container, packed);
    return pfi_decode_elements(decoding, container, pf_list_count(container), packed, keep);
}

static pf_status apply(pfi_decoding *decoding, const path_key *key, pfi_located at,
                       const msgpack_object *packed) {
    decoding->near = key->text.data;
    bool reached = false;
    PFI_TRY(follow(decoding, key, &at, &reached));
    if (!reached)
        return PF_OK;
    if (key->action == PFI_KEY_ASSIGN)
        return pfi_decode_value(decoding, at.type, at.value, packed, at.flags & PF_FIELD_KEEP);
    return change_container(decoding, key, at, packed);
}

pf_status pfi_decode_path_keys(pfi_decoding *decoding, const pfi_type *type, void *value,
                               const msgpack_object *packed, bool keep) {
    /* Looking for a target that is gone sets the last error, which a success must leave alone. */
    pfi_saved_error before;
    pfi_error_save(&before);
    pfi_located start = {type, value, keep ? PF_FIELD_KEEP : 0};
    for (key_phase phase = PHASE_WHOLE; phase < PHASE_COUNT; phase++) {
        for (uint32_t i = 0; i < packed->via.map.size; i++) {
            const msgpack_object_kv *entry = &packed->via.map.ptr[i];
            if (entry->key.type != MSGPACK_OBJECT_STR)
                continue;
            path_key key = classify(type, pfi_packed_text(&entry->key));
            if (key.phase != phase || pfi_type_field(type, key.text))
                continue;
            pf_status status = apply(decoding, &key, start, &entry->val);
            if (status != PF_OK) {
                pfi_error_context("%.*s.%.*s", PFI_SHOW(type->name.text), PFI_SHOW(key.text));
                return status;
            }
        }
    }
    pfi_error_restore(&before);
    return PF_OK;
}
