/* Hashing map keys, and making ones to look for. */
#include "types/values/key.h"

#include "base/base.h"
#include "types/values/aliases.h"
#include "types/values/any.h"
#include "types/values/map.h"
#include "types/values/scalar.h"

static uint64_t mix(uint64_t hash, uint64_t word) {
    return pfi_hash_word(pfi_hash_word(hash + 1) ^ word);
}

static uint64_t hash_string(const pf_string *string) {
    return string->private_text ? pfi_string_header_of(*string)->hash : 0;
}

uint64_t pfi_key_hash_text(pfi_text text) {
    return text.length ? pfi_hash_bytes(text.data, text.length) : 0;
}

static uint64_t hash_elements(const pfi_type *element, const uint8_t *items, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count && element->size; i++)
        hash = mix(hash, pfi_key_hash(element, items + i * element->size));
    return mix(hash, count);
}

static uint64_t hash_fields(const pfi_type *type, const uint8_t *value) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < type->field_count && type->size; i++)
        if (!(type->fields[i].flags & PF_FIELD_TRANSIENT))
            hash = mix(hash, pfi_key_hash(type->fields[i].type, value + type->fields[i].offset));
    return hash;
}

static uint64_t hash_list(const pf_list *list) {
    return hash_elements(list->private_type, list->private_items, list->private_count);
}

static uint64_t hash_map(const pf_map *map) {
    uint64_t hash = 0;
    for (pf_map_entry entry = {0}; pf_map_next(map, &entry);)
        hash = mix(mix(hash, pfi_key_hash(map->private_type->key, entry.key)),
                   pfi_key_hash(map->private_type->element, entry.value));
    return hash;
}

static uint64_t hash_any(const pf_any *any) {
    switch (any->private_kind) {
    case PF_ANY_STRING:
        return hash_string(&any->private_as.string);
    case PF_ANY_LIST:
        return hash_list(&any->private_as.list);
    case PF_ANY_MAP:
        return hash_map(&any->private_as.map);
    default:
        return mix(pfi_any_bits(any), any->private_kind);
    }
}

uint64_t pfi_key_hash(const pfi_type *type, const void *native) {
    const pf_component_ref *reference = native;
    switch (type->kind) {
    case PFI_KIND_STRING:
    case PFI_KIND_PREFAB:
        return hash_string(native);
    case PFI_KIND_REF:
        return mix(((const pf_object *)native)->id, 0);
    case PFI_KIND_COMPONENT_REF:
        return mix(reference->object.id, reference->type);
    case PFI_KIND_STRUCT:
        return hash_fields(type, native);
    case PFI_KIND_ARRAY:
        return hash_elements(type->element, native, type->count);
    case PFI_KIND_LIST:
        return hash_list(native);
    case PFI_KIND_MAP:
        return hash_map(native);
    case PFI_KIND_ANY:
        return hash_any(native);
    default:
        return pfi_hash_bytes(native, type->size);
    }
}

bool pfi_key_null(const pfi_type *type, const void *native) {
    if (type->kind == PFI_KIND_REF || type->kind == PFI_KIND_COMPONENT_REF)
        return ((const pf_object *)native)->id == 0;
    return type->kind == PFI_KIND_ANY && ((const pf_any *)native)->private_kind == PF_ANY_NULL;
}

static bool takes_text(const pfi_type *type) {
    return type->kind == PFI_KIND_STRING || type->kind == PFI_KIND_PREFAB ||
           type->kind == PFI_KIND_ANY;
}

static void start_key(pfi_key *key, const void *native) {
    key->native = native;
    key->text = (pfi_text){"", 0};
    key->escaped = key->literal = false;
}

pf_status pfi_key_from_argument(pfi_key *key, const pfi_schema *schema, const pfi_type *type,
                                pf_value argument) {
    start_key(key, &key->room);
    /* No check that an enum has the value: a program may look for any key that it has read. */
    if (pfi_argument_is_data(argument, type)) {
        key->native = argument.as.data;
        return PF_OK;
    }
    if (argument.kind == PF_VALUE_DEFAULT)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a map's key cannot be null or a default");
    if (pfi_type_is_scalar(type))
        return pfi_scalar_write(schema, type, &key->room, argument);
    pf_value given = type->kind == PFI_KIND_ANY ? pfi_argument_unwrap(argument) : argument;
    if (given.kind == PF_VALUE_TEXT && takes_text(type)) {
        key->native = NULL;
        key->text = pfi_text_of(given.as.text);
    } else if (given.kind == PF_VALUE_REF && type->kind == PFI_KIND_REF) {
        key->room.private_as.object = given.as.object;
    } else if (type->kind == PFI_KIND_ANY && (unsigned)given.kind < PF_VALUE_DATA) {
        key->room = pfi_any_of(given, 0);
    } else {
        return pfi_fail_argument(schema, type, argument);
    }
    return PF_OK;
}

bool pfi_segment_unescape(pfi_text segment, char plain[PFI_SEGMENT_SIZE], pfi_text *result) {
    *result = segment;
    if (segment.length == 0 || !memchr(segment.data, '\\', segment.length))
        return true;
    if (segment.length > PFI_SEGMENT_SIZE)
        return false;
    *result = (pfi_text){plain, pfi_path_unescape(segment, plain)};
    return true;
}

pf_status pfi_key_from_segment(pfi_key *key, const pfi_type *type, const pf_map *map,
                               pfi_text segment) {
    start_key(key, NULL);
    key->escaped = !pfi_segment_unescape(segment, key->plain, &key->text);
    if (pfi_type_is_scalar(type)) {
        key->native = &key->room;
        return pfi_scalar_parse(type, &key->room, key->text);
    }
    if (!takes_text(type))
        return PFI_FAIL(PF_ERROR_TYPE, "a path cannot name a key of type %s, as '%.*s' would",
                        type->name.text.data, PFI_SHOW(segment));
    pf_value scalar;
    if (type->kind == PFI_KIND_ANY && map && pfi_scalar_guess(key->text, &scalar) &&
        !pfi_map_lookup(map, key)) {
        key->room = pfi_any_of(scalar, 0);
        if (pfi_map_find(map, &key->room))
            key->native = &key->room;
    }
    return PF_OK;
}

bool pfi_key_matches_text(const pfi_key *key, const pfi_type *type, const void *native) {
    const pf_string *string = native;
    if (type->kind == PFI_KIND_ANY) {
        const pf_any *any = native;
        if (any->private_kind != PF_ANY_STRING)
            return false;
        string = &any->private_as.string;
    }
    return key->escaped ? pfi_path_matches(key->text, pfi_string_view(*string))
                        : pfi_text_equal(key->text, pfi_string_view(*string));
}

typedef struct renamed_search {
    const pf_map *map;
    void *value;
} renamed_search;

static bool finds_name(void *context, pfi_text name) {
    renamed_search *search = context;
    pfi_key key;
    start_key(&key, NULL);
    key.text = name;
    key.literal = true;
    search->value = pfi_map_lookup(search->map, &key);
    return search->value != NULL;
}

static bool exists(void *context, pfi_text name) {
    (void)context;
    (void)name;
    return true;
}

static pf_status note_renamed(void *renamed, pfi_kind kind, void *part) {
    const pf_string *string = part;
    if (kind == PFI_KIND_STRING &&
        pfi_aliases_any(*string, pfi_string_view(*string), exists, NULL))
        *(bool *)renamed = true;
    return PF_OK;
}

/* A key of several parts has too many spellings to try, so each entry is compared with it. */
static void *find_renamed_parts(const pf_map *map, const void *native) {
    const pfi_type *type = map->private_type->key;
    bool renamed = false;
    (void)pfi_value_visit(type, (void *)native, note_renamed, &renamed);
    for (pf_map_entry entry = {0}; renamed && pf_map_next(map, &entry);)
        if (pfi_value_equal(type, entry.key, native))
            return entry.value;
    return NULL;
}

void *pfi_key_find_renamed(const pf_map *map, const void *native, const pfi_key *key) {
    if (!native && key->literal)
        return NULL;
    if (map->private_type->key->kind != PFI_KIND_PREFAB)
        return native ? find_renamed_parts(map, native) : NULL;
    pf_string beside = {0};
    for (pf_map_entry entry = {0}; !beside.private_text && pf_map_next(map, &entry);)
        beside = *(const pf_string *)entry.key;
    renamed_search search = {map, NULL};
    (void)pfi_aliases_any(beside, native ? pfi_string_view(*(const pf_string *)native) : key->text,
                          finds_name, &search);
    return search.value;
}

static pf_status make_from_text(pfi_heap *heap, pfi_text text, const pfi_type *type, uint8_t depth,
                                pfi_temporary *result) {
    if (!pfi_text_valid(text))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "the key is not valid UTF-8");
    PFI_TRY(pfi_temporary_make(heap, type, depth, pf_default(), result));
    pf_status status = type->kind == PFI_KIND_ANY ? pfi_any_set_text(heap, result->value, text)
                                                  : pfi_string_make(heap, text, result->value);
    if (status != PF_OK)
        pfi_temporary_drop(heap, result);
    return status;
}

pf_status pfi_key_make(pfi_heap *heap, const pfi_key *key, const pfi_type *type, uint8_t depth,
                       pfi_temporary *result) {
    if (key->native)
        return pfi_temporary_make(heap, type, depth, pf_data(type->id, key->native), result);
    if (!key->escaped)
        return make_from_text(heap, key->text, type, depth, result);
    char *plain = pfi_allocate(heap->allocator, key->text.length);
    if (!plain)
        return PF_ERROR_MEMORY;
    pfi_text text = {plain, pfi_path_unescape(key->text, plain)};
    pf_status status = make_from_text(heap, text, type, depth, result);
    pfi_release(heap->allocator, plain);
    return status;
}
