/* Reading a client's values, which may be transient, and of which none is passed over. */
#include "service/calls/wire_values.h"

#include "base/base.h"
#include "codec/codec.h"
#include "text/text.h"
#include "types/types.h"

#include <math.h>

#define COST_OF_A_VALUE 8

static pf_status read_value(const pfi_wire_reader *reader, const pfi_type *type, void *value,
                            const msgpack_object *packed);

pf_status pfi_wire_spend(const pfi_wire_reader *reader, size_t count, size_t size) {
    if (count > *reader->budget / (size + COST_OF_A_VALUE))
        return PFI_FAIL(PF_ERROR_LIMIT, "the values of one request pass the limit of %zu MiB",
                        PFI_VALUE_BUDGET >> 20);
    *reader->budget -= count * (size + COST_OF_A_VALUE);
    return PF_OK;
}

pf_status pfi_wire_spend_on_defaults(const pfi_wire_reader *reader, size_t count,
                                     const pfi_type *type) {
    const void *standard = pfi_value_default(reader->heap, type);
    size_t held = standard ? pfi_value_spare_size(type, standard) : 0;
    return pfi_wire_spend(reader, count, type->size + (size_t)type->empty_structs + held);
}

static pf_status fail_expected(const char *wanted, const msgpack_object *found) {
    return PFI_FAIL(PF_ERROR_TYPE, "expected %.200s, but found %s", wanted,
                    pfi_packed_kind_name(found));
}

pf_status pfi_wire_key(const msgpack_object *packed, pfi_text *key) {
    if (packed->type != MSGPACK_OBJECT_STR)
        return pfi_fail_kind("a key", "a string", packed);
    *key = pfi_packed_text(packed);
    if (key->length == 0 || !pfi_text_valid(*key))
        return PFI_FAIL(PF_ERROR_ARGUMENT,
                        "a key is empty, has a NUL in it, or is not valid UTF-8");
    return PF_OK;
}

static pf_status read_reference(const pfi_wire_reader *reader, const msgpack_object *packed,
                                pf_object *result) {
    const msgpack_object *handle =
        pfi_is_handle(packed) ? packed : pfi_packed_find(packed, "handle");
    pfi_target target = {.home = reader->holder.home};
    if (handle) {
        PFI_TRY(pfi_take_target(reader->call, handle, "the target", &target));
    } else if (packed->type == MSGPACK_OBJECT_STR && packed->via.str.size > 0) {
        const char *path =
            pfi_arena_duplicate(reader->arena, packed->via.str.ptr, packed->via.str.size);
        if (!path)
            return PF_ERROR_MEMORY;
        target = reader->holder;
        PFI_TRY(pfi_follow_path(reader->call, &target, path));
    } else if (packed->type != MSGPACK_OBJECT_NIL && packed->type != MSGPACK_OBJECT_STR) {
        return fail_expected("a handle, a map with a handle, a path or nil", packed);
    }
    *result = target.object;
    return PF_OK;
}

static pf_status read_component_reference(const pfi_wire_reader *reader, pf_component_ref *value,
                                          const msgpack_object *packed) {
    const msgpack_object *named = pfi_packed_find(packed, "type");
    msgpack_object target = *packed;
    pfi_text name = {0}, path;
    value->object.id = 0;
    value->type = 0;
    if (packed->type == MSGPACK_OBJECT_NIL)
        return PF_OK;
    if (named) {
        PFI_TRY(pfi_wire_key(named, &name));
    } else if (packed->type == MSGPACK_OBJECT_STR) {
        name = pfi_packed_text(packed);
        if (!pfi_path_split(&name, ':', &path) || path.length == 0)
            name.length = 0;
        target.via.str.size = (uint32_t)path.length;
    }
    if (name.length == 0)
        return fail_expected("a map with a handle and a type, or \"TARGET:Type\"", packed);
    const pfi_type *type = pfi_schema_component_named(reader->heap->schema, name);
    if (!type)
        return pfi_failure();
    value->type = type->id;
    return read_reference(reader, &target, &value->object);
}

static pf_status read_scalar(const pfi_wire_reader *reader, const pfi_type *type, void *value,
                             const msgpack_object *packed) {
    msgpack_object special = {.type = MSGPACK_OBJECT_FLOAT64};
    if (type->kind == PFI_KIND_FLOAT && packed->type == MSGPACK_OBJECT_STR &&
        pfi_parse_double(pfi_packed_text(packed), &special.via.f64) && !isfinite(special.via.f64))
        packed = &special;
    return pfi_decode(&(pfi_decoder){.heap = reader->heap}, type, value, packed);
}

/* A number that has no name can stay, but not be set. */
static pf_status read_enum(const pfi_wire_reader *reader, const pfi_type *type, int32_t *value,
                           const msgpack_object *packed) {
    int32_t before = *value;
    PFI_TRY(read_scalar(reader, type, value, packed));
    if (*value != before && !pfi_type_enum_numbered(type, *value))
        return PFI_FAIL(PF_ERROR_TYPE, "%.*s has no value %ld", PFI_SHOW(type->name.text),
                        (long)*value);
    return PF_OK;
}

static pf_status read_elements(const pfi_wire_reader *reader, const pfi_type *element,
                               uint8_t *items, const msgpack_object_array *array) {
    for (size_t i = 0; i < array->size; i++) {
        pf_status status = read_value(reader, element, items + i * element->size, &array->ptr[i]);
        if (status != PF_OK) {
            pfi_error_context("element %zu", i);
            return status;
        }
    }
    return PF_OK;
}

static pf_status resize(const pfi_wire_reader *reader, pf_list *list, size_t count) {
    if (count > list->private_count)
        PFI_TRY(
            pfi_wire_spend_on_defaults(reader, count - list->private_count, list->private_type));
    return pfi_list_resize(reader->heap, list, count);
}

static pf_status append(const pfi_wire_reader *reader, pf_list *list,
                        const msgpack_object *packed) {
    if (packed->type != MSGPACK_OBJECT_ARRAY)
        return fail_expected("an array", packed);
    size_t first = list->private_count;
    if (packed->via.array.size == 0)
        return PF_OK;
    PFI_TRY(resize(reader, list, first + packed->via.array.size));
    return read_elements(reader, list->private_type, pfi_list_at(list, first), &packed->via.array);
}

/* With no value, it removes the key. */
static pf_status read_entry(const pfi_wire_reader *reader, pf_map *map,
                            const msgpack_object *packed_key, const msgpack_object *packed) {
    const pfi_type *type = map->private_type;
    size_t count = pf_map_count(map);
    pfi_temporary key;
    void *value = NULL;
    PFI_TRY(pfi_wire_spend_on_defaults(reader, 1, type->key));
    PFI_TRY(pfi_wire_spend_on_defaults(reader, 1, type->element));
    PFI_TRY(pfi_temporary_make(reader->heap, type->key, map->private_depth, pf_default(), &key));
    pf_status status = read_value(reader, type->key, key.value, packed_key);
    if (status == PF_OK && packed)
        status = pfi_map_ensure(reader->heap, map, key.value, &value);
    else if (status == PF_OK)
        value = pfi_map_find(map, key.value);
    pfi_temporary_drop(reader->heap, &key);
    PFI_TRY(status);
    if (!value)
        return PFI_FAIL(PF_ERROR_NOT_FOUND, "a key to remove is not in the map");
    if (!packed) {
        pfi_map_remove(reader->heap, map, value);
        return PF_OK;
    }
    if (pf_map_count(map) == count)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "duplicate key: an earlier entry has the same one");
    return read_value(reader, type->element, value, packed);
}

static pf_status read_entries(const pfi_wire_reader *reader, pf_map *map,
                              const msgpack_object *packed) {
    if (packed->type == MSGPACK_OBJECT_MAP) {
        for (uint32_t i = 0; i < packed->via.map.size; i++)
            PFI_TRY(
                read_entry(reader, map, &packed->via.map.ptr[i].key, &packed->via.map.ptr[i].val));
        return PF_OK;
    }
    if (packed->type != MSGPACK_OBJECT_ARRAY)
        return fail_expected("a map, or an array of [key, value]", packed);
    for (uint32_t i = 0; i < packed->via.array.size; i++) {
        const msgpack_object *pair = &packed->via.array.ptr[i];
        if (pair->type != MSGPACK_OBJECT_ARRAY || pair->via.array.size != 2)
            return fail_expected("a pair, as [key, value]", pair);
        PFI_TRY(read_entry(reader, map, &pair->via.array.ptr[0], &pair->via.array.ptr[1]));
    }
    return PF_OK;
}

/* What to read as a reference, if the map is one. */
static const msgpack_object *reference_in(const msgpack_object *map) {
    const msgpack_object *handle = pfi_packed_find(map, "handle");
    uint32_t size = map->via.map.size;
    if (handle && pfi_is_handle(handle) && size == (pfi_packed_find(map, "ref") ? 2U : 1U))
        return handle;
    return size == 1 ? pfi_packed_find(map, "$ref") : NULL;
}

static pf_status read_any(const pfi_wire_reader *reader, const pfi_type *type, pf_any *any,
                          const msgpack_object *packed) {
    if (packed->type == MSGPACK_OBJECT_EXT)
        return fail_expected("any", packed);
    if (packed->type == MSGPACK_OBJECT_ARRAY) {
        PFI_TRY(pfi_any_set_list(reader->heap, type, any));
        return append(reader, pf_any_list(any), packed);
    }
    if (packed->type != MSGPACK_OBJECT_MAP)
        return read_scalar(reader, type, any, packed);
    const msgpack_object *reference = reference_in(packed);
    if (!reference) {
        PFI_TRY(pfi_any_set_map(reader->heap, type, any));
        return read_entries(reader, pf_any_map(any), packed);
    }
    pf_object target = {0};
    PFI_TRY(read_reference(reader, reference, &target));
    pfi_any_set_scalar(reader->heap, any, pf_ref(target));
    return PF_OK;
}

/* Of a struct, or of a vector that is given as a map. */
static pf_status read_members(const pfi_wire_reader *reader, pfi_located at,
                              const msgpack_object *packed) {
    if (packed->type != MSGPACK_OBJECT_MAP)
        return fail_expected(at.type->name.text.data, packed);
    for (uint32_t i = 0; i < packed->via.map.size; i++) {
        pfi_text key = {0};
        PFI_TRY(pfi_wire_key(&packed->via.map.ptr[i].key, &key));
        pf_status status = pfi_wire_assign(reader, at, key, &packed->via.map.ptr[i].val);
        if (status != PF_OK) {
            pfi_error_context("%.*s", PFI_SHOW(key));
            return status;
        }
    }
    return PF_OK;
}

static pf_status read_value(const pfi_wire_reader *reader, const pfi_type *type, void *value,
                            const msgpack_object *packed) {
    bool text = packed->type == MSGPACK_OBJECT_STR, nil = packed->type == MSGPACK_OBJECT_NIL;
    PFI_TRY(pfi_wire_spend(reader, 1, text ? packed->via.str.size : 0));
    if (text && !pfi_text_valid(pfi_packed_text(packed)))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a string has a NUL in it, or is not valid UTF-8");
    if (pfi_type_lacks_text(type))
        return PFI_FAIL(PF_ERROR_TYPE, "a pointer cannot be set by a client");
    switch (type->kind) {
    case PFI_KIND_ENUM:
        return read_enum(reader, type, value, packed);
    case PFI_KIND_REF:
        return read_reference(reader, packed, value);
    case PFI_KIND_COMPONENT_REF:
        return read_component_reference(reader, value, packed);
    case PFI_KIND_STRUCT:
        return read_members(reader, (pfi_located){type, value, 0}, packed);
    case PFI_KIND_VECTOR:
    case PFI_KIND_ARRAY:
        if (packed->type != MSGPACK_OBJECT_ARRAY)
            return read_members(reader, (pfi_located){type, value, 0}, packed);
        if (packed->via.array.size != type->count)
            return PFI_FAIL(PF_ERROR_TYPE, "%.*s takes %u values, but here are %u",
                            PFI_SHOW(type->name.text), (unsigned)type->count,
                            (unsigned)packed->via.array.size);
        if (type->kind == PFI_KIND_ARRAY && type->element->kind != PFI_KIND_ENUM)
            PFI_TRY(pfi_value_assign(reader->heap, type, value, pf_default()));
        return read_elements(reader, type->element, value, &packed->via.array);
    case PFI_KIND_LIST:
        PFI_TRY(pfi_list_bind(value, type->element));
        pfi_list_clear(reader->heap, value);
        return nil ? PF_OK : append(reader, value, packed);
    case PFI_KIND_MAP:
        PFI_TRY(pfi_map_bind(value, type));
        pfi_map_clear(reader->heap, value);
        return nil ? PF_OK : read_entries(reader, value, packed);
    case PFI_KIND_ANY:
        return read_any(reader, type, value, packed);
    default:
        return read_scalar(reader, type, value, packed);
    }
}

static pf_status edit_list(const pfi_wire_reader *reader, pfi_located at, bool appends,
                           const msgpack_object *packed) {
    pf_list *list = at.type->kind == PFI_KIND_ANY ? pf_any_list(at.value) : at.value;
    size_t count = 0;
    if (at.type->kind == PFI_KIND_LIST)
        PFI_TRY(pfi_list_bind(list, at.type->element));
    if (appends)
        return append(reader, list, packed);
    PFI_TRY(pfi_take_count(packed, "the size", &count));
    return resize(reader, list, count);
}

static pf_status remove_keys(const pfi_wire_reader *reader, pfi_located at,
                             const msgpack_object *packed) {
    pf_map *map = at.type->kind == PFI_KIND_ANY ? pf_any_map(at.value) : at.value;
    if (at.type->kind == PFI_KIND_MAP)
        PFI_TRY(pfi_map_bind(map, at.type));
    if (packed->type != MSGPACK_OBJECT_ARRAY)
        return fail_expected("an array of keys", packed);
    for (uint32_t i = 0; i < packed->via.array.size; i++)
        PFI_TRY(read_entry(reader, map, &packed->via.array.ptr[i], NULL));
    return PF_OK;
}

pf_status pfi_wire_start(const pfi_call *call, pfi_arena *arena, pfi_target *target, pfi_text key,
                         pfi_field_start *start) {
    char *text = pfi_arena_duplicate(arena, key.data, key.length);
    if (!text)
        return PF_ERROR_MEMORY;
    const char *field = text;
    pfi_text path;
    if (pfi_path_split(&key, ':', &path)) {
        text[path.length] = '\0';
        field += path.length + 1;
        PFI_TRY(pfi_follow_path(call, target, text));
    }
    return pfi_field_start_find(target->home->world, target->object, field, start);
}

pf_status pfi_wire_enter(pfi_located *at, pfi_text *path) {
    /* A field's own name may have a dot or a backslash in it. */
    const pfi_field *whole =
        at->type->kind == PFI_KIND_STRUCT ? pfi_type_field(at->type, *path) : NULL;
    if (whole && !pfi_field_absent(at->type, whole)) {
        *at = (pfi_located){whole->type, (uint8_t *)at->value + whole->offset, 0};
        path->length = 0;
        return PF_OK;
    }
    pfi_text segment;
    PFI_TRY(pfi_field_path_next(path, &segment));
    return pfi_field_path_step(at, segment);
}

pf_status pfi_wire_assign(const pfi_wire_reader *reader, pfi_located at, pfi_text path,
                          const msgpack_object *packed) {
    while (path.length > 0) {
        bool any = at.type->kind == PFI_KIND_ANY, appends = pfi_text_is(path, "append");
        bool list = any ? pf_any_list(at.value) != NULL : at.type->kind == PFI_KIND_LIST;
        bool map = any ? pf_any_map(at.value) != NULL : at.type->kind == PFI_KIND_MAP;
        pfi_text rest = path, first;
        if (list && (appends || pfi_text_is(path, "resize")))
            return edit_list(reader, at, appends, packed);
        if (map && pfi_text_is(path, "remove"))
            return remove_keys(reader, at, packed);
        if (map && !pfi_path_split(&rest, '.', &first)) {
            if (!any)
                PFI_TRY(pfi_wire_spend_on_defaults(reader, 1, at.type->element));
            PFI_TRY(pfi_field_path_step_adding(reader->heap, &at, path));
            break;
        }
        PFI_TRY(pfi_wire_enter(&at, &path));
    }
    return read_value(reader, at.type, at.value, packed);
}
