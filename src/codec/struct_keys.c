/* Merging a struct's keys that are field paths, such as "position.x" and "items.append". */
#include "codec/decoding.h"

#include "base/base.h"
#include "types/types.h"

typedef enum key_action {
    ACTION_ASSIGN,
    ACTION_RESIZE,
    ACTION_REMOVE,
    ACTION_APPEND
} key_action;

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
    key_action action;
    key_phase phase;
} path_key;

/* A last segment is an action only on a container that has it, or on an `any`. So a struct may
 * have a field named "append", and a map a key named "resize". */
static path_key classify(const pfi_type *owner, pfi_text text) {
    pfi_text rest = text, last;
    while (pfi_path_split(&rest, '.', &last)) {
    }
    if (last.length == text.length)
        return (path_key){owner, text, text, ACTION_ASSIGN, PHASE_WHOLE};

    path_key plain = {owner, text, text, ACTION_ASSIGN, PHASE_PATH};
    key_action action = pfi_text_is(last, "resize")   ? ACTION_RESIZE
                        : pfi_text_is(last, "remove") ? ACTION_REMOVE
                        : pfi_text_is(last, "append") ? ACTION_APPEND
                                                      : ACTION_ASSIGN;
    pfi_text target = {text.data, text.length - last.length - 1};
    const pfi_type *type;
    if (action == ACTION_ASSIGN || pfi_field_path_type(owner, target, &type) != PF_OK)
        return plain;
    if (type->kind != PFI_KIND_ANY &&
        type->kind != (action == ACTION_REMOVE ? PFI_KIND_MAP : PFI_KIND_LIST))
        return plain;
    return (path_key){owner, text, target, action,
                      action == ACTION_APPEND ? PHASE_APPEND : PHASE_SIZE};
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
        pf_status status = more || key->action != ACTION_ASSIGN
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
    bool on_map = key->action == ACTION_REMOVE, keep = at.flags & PF_FIELD_KEEP;
    if (key->action != ACTION_RESIZE && packed->type != MSGPACK_OBJECT_ARRAY)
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
    if (key->action == ACTION_RESIZE)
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
    if (key->action == ACTION_ASSIGN)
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
