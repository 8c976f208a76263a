/* Following a field path through a value, or through a type alone. */
#include "types/paths/paths.h"

pf_status pfi_field_path_next(pfi_text *path, pfi_text *segment) {
    pfi_text whole = *path;
    bool more = pfi_path_split(path, '.', segment);
    if (!more)
        *path = (pfi_text){"", 0};
    if (segment->length == 0 || (more && path->length == 0))
        return PFI_FAIL(PF_ERROR_FORMAT, "a field path has an empty segment in '%.*s'",
                        PFI_SHOW(whole));
    return PF_OK;
}

pf_status pfi_field_path_component(const pfi_schema *schema, pfi_text path, const pfi_type **type,
                                   pfi_text *rest) {
    pfi_text name;
    char plain[PFI_SEGMENT_SIZE];
    PFI_TRY(pfi_field_path_next(&path, &name));
    pfi_segment_unescape(name, plain, &name);
    *type = pfi_schema_component_named(schema, name);
    *rest = path;
    return *type ? PF_OK : pfi_failure();
}

static pf_status parse_index(const pfi_type *type, pfi_text segment, size_t *index) {
    *index = 0;
    for (size_t i = 0; i < segment.length; i++) {
        size_t digit = (size_t)(segment.data[i] - '0');
        if (digit > 9)
            return PFI_FAIL(PF_ERROR_TYPE, "expected an index into %s, but got '%.*s'",
                            type->name.text.data, PFI_SHOW(segment));
        if (*index > (SIZE_MAX - digit) / 10)
            return PFI_FAIL(PF_ERROR_NOT_FOUND, "no element at index %.*s", PFI_SHOW(segment));
        *index = *index * 10 + digit;
    }
    return PF_OK;
}

static pf_status find_field(const pfi_type *type, pfi_text segment, pfi_field *member) {
    char plain[PFI_SEGMENT_SIZE];
    pfi_segment_unescape(segment, plain, &segment);
    const pfi_field *field = pfi_type_field(type, segment);
    if (!field || pfi_field_absent(type, field)) {
        (void)(field ? pfi_fail_absent_field(type, field) : pfi_fail_unknown_field(type, segment));
        return PF_ERROR_NOT_FOUND;
    }
    if (field->type->kind == PF_KIND_OPAQUE)
        return PFI_FAIL(PF_ERROR_NOT_FOUND, "field '%.*s' of %s is opaque", PFI_SHOW(segment),
                        type->name.text.data);
    *member = *field;
    return PF_OK;
}

static pf_status find_axis(const pfi_type *type, pfi_text segment, size_t *index) {
    static const char *const axes[] = {"x", "y", "z", "w"};
    for (*index = 0; *index < type->count && *index < PFI_COUNT_OF(axes); ++*index)
        if (pfi_text_is(segment, axes[*index]))
            return PF_OK;
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "%s has no part '%.*s', only %.*s", type->name.text.data,
                    PFI_SHOW(segment), (int)type->count * 3 - 2, "x, y, z, w");
}

/* A part that lies at a fixed offset: of a struct, a vector or an array. */
static pf_status find_member(const pfi_type *type, pfi_text segment, pfi_field *member) {
    size_t index = 0;
    if (type->kind == PF_KIND_STRUCT)
        return find_field(type, segment, member);
    if (type->kind == PF_KIND_VECTOR) {
        PFI_TRY(find_axis(type, segment, &index));
    } else if (type->kind == PF_KIND_ARRAY) {
        PFI_TRY(parse_index(type, segment, &index));
        PFI_TRY(pfi_list_check_index(index, type->count));
    } else {
        return PFI_FAIL(PF_ERROR_TYPE, "%s has no parts, so no '%.*s'", type->name.text.data,
                        PFI_SHOW(segment));
    }
    *member = (pfi_field){.type = type->element, .offset = (uint32_t)index * type->element->size};
    return PF_OK;
}

/* The map at that place, be it inside an `any`, and its type; or null. */
static pf_map *map_at(const pfi_located *at, const pfi_type **type) {
    *type = at->type->kind == PF_KIND_ANY ? at->type->element : at->type;
    if (at->type->kind == PF_KIND_ANY)
        return pf_any_map(at->value);
    return at->type->kind == PF_KIND_MAP ? at->value : NULL;
}

static pf_status read_key(const pf_map *map, const pfi_type *type, pfi_text segment,
                          pfi_key *key) {
    PFI_TRY(pfi_map_check(map, type));
    return pfi_key_from_segment(key, type->key, map, segment);
}

static pf_status step_into_map(pfi_heap *heap, pfi_located *at, pf_map *map, const pfi_type *type,
                               pfi_text segment) {
    pfi_key key;
    PFI_TRY(read_key(map, type, segment, &key));
    if (heap)
        PFI_TRY(pfi_map_bind(map, type));
    void *value = pfi_map_lookup(map, &key);
    if (!value && heap)
        PFI_TRY(pfi_map_put(heap, map, &key, pf_default(), &value));
    if (!value)
        return PFI_FAIL(PF_ERROR_NOT_FOUND, "the map has no key '%.*s'", PFI_SHOW(segment));
    *at = (pfi_located){type->element, value, at->flags};
    return PF_OK;
}

static pf_status step_into_list(pfi_located *at, const pf_list *list, const pfi_type *element,
                                pfi_text segment) {
    size_t index = 0;
    PFI_TRY(pfi_list_check(list, element));
    PFI_TRY(parse_index(at->type, segment, &index));
    PFI_TRY(pfi_list_check_index(index, list->private_count));
    *at = (pfi_located){element, pfi_list_at(list, index), at->flags};
    return PF_OK;
}

pf_status pfi_field_path_step_adding(pfi_heap *heap, pfi_located *at, pfi_text segment) {
    const pfi_type *type = NULL;
    pf_map *map = map_at(at, &type);
    if (map)
        return step_into_map(heap, at, map, type, segment);
    if (at->type->kind == PF_KIND_LIST)
        return step_into_list(at, at->value, at->type->element, segment);
    if (at->type->kind == PF_KIND_ANY) {
        const pf_list *list = pf_any_list(at->value);
        if (!list)
            return PFI_FAIL(PF_ERROR_NOT_FOUND, "the any is no list or map, so has no '%.*s'",
                            PFI_SHOW(segment));
        return step_into_list(at, list, at->type, segment);
    }
    pfi_field member;
    PFI_TRY(find_member(at->type, segment, &member));
    *at =
        (pfi_located){member.type, (uint8_t *)at->value + member.offset, at->flags | member.flags};
    return PF_OK;
}

pf_status pfi_field_path_find(pfi_located *at, pfi_text path) {
    while (path.length) {
        pfi_text segment;
        PFI_TRY(pfi_field_path_next(&path, &segment));
        PFI_TRY(pfi_field_path_step(at, segment));
    }
    return PF_OK;
}

/* Where an assignment goes: under `key` in `map`, or without a map to `at` itself. */
typedef struct target {
    pfi_located at;
    pf_map *map;
    const pfi_type *map_type;
    pfi_key key;
    pfi_located holder; /* the component or container's element in whose bytes `at` lies */
} target;

static pf_status find_target(pfi_located at, pfi_text path, target *found) {
    found->at = found->holder = at;
    found->map = NULL;
    while (path.length) {
        pfi_text segment;
        PFI_TRY(pfi_field_path_next(&path, &segment));
        if (path.length == 0)
            found->map = map_at(&found->at, &found->map_type);
        if (found->map)
            return read_key(found->map, found->map_type, segment, &found->key);
        pf_kind kind = found->at.type->kind;
        PFI_TRY(pfi_field_path_step(&found->at, segment));
        if (kind == PF_KIND_LIST || kind == PF_KIND_MAP || kind == PF_KIND_ANY)
            found->holder = found->at;
    }
    return PF_OK;
}

/* A field's default is the one that it has in its holder: a scale's is not a vec3's. */
static pf_value resolve_default(const pfi_heap *heap, const target *to, pf_value value) {
    const uint8_t *standard = value.kind == PF_VALUE_DEFAULT && to->at.type != to->holder.type
                                  ? pfi_value_default(heap, to->holder.type)
                                  : NULL;
    if (!standard)
        return value;
    return pf_data(to->at.type->id,
                   standard + ((uint8_t *)to->at.value - (uint8_t *)to->holder.value));
}

pf_status pfi_field_path_assign(pfi_heap *heap, pfi_located at, pfi_text path, pf_value value) {
    target to;
    PFI_TRY(find_target(at, path, &to));
    if (!to.map)
        return pfi_value_assign(heap, to.at.type, to.at.value, resolve_default(heap, &to, value));
    PFI_TRY(pfi_map_bind(to.map, to.map_type));
    return pfi_map_put(heap, to.map, &to.key, value, NULL);
}

pf_status pfi_field_path_build(pfi_heap *heap, pfi_located at, pfi_text path, pf_value value,
                               pfi_temporary *result) {
    target to;
    PFI_TRY(find_target(at, path, &to));
    if (!to.map)
        return pfi_temporary_make(heap, to.at.type, pfi_value_depth(to.at.type, to.at.value),
                                  resolve_default(heap, &to, value), result);
    if (!to.key.native && !pfi_text_valid(to.key.text))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "the key is not valid UTF-8");
    return pfi_temporary_make(heap, to.map_type->element, to.map->private_depth, value, result);
}

static pf_status step_type(const pfi_type **type, pfi_text segment) {
    const pfi_type *from = *type;
    pfi_field member = {.type = from->element};
    if (from->kind == PF_KIND_ANY)
        return PF_OK;
    if (from->kind == PF_KIND_LIST) {
        size_t index = 0;
        PFI_TRY(parse_index(from, segment, &index));
    } else if (from->kind == PF_KIND_MAP) {
        pfi_key key;
        PFI_TRY(pfi_key_from_segment(&key, from->key, NULL, segment));
    } else {
        PFI_TRY(find_member(from, segment, &member));
    }
    *type = member.type;
    return PF_OK;
}

pf_status pfi_field_path_type(const pfi_type *type, pfi_text path, const pfi_type **result) {
    while (path.length) {
        pfi_text segment;
        PFI_TRY(pfi_field_path_next(&path, &segment));
        PFI_TRY(step_type(&type, segment));
    }
    *result = type;
    return PF_OK;
}
