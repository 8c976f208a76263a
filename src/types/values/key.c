/* Map keys to look for: from an argument, from a path, or under a prefab's other names. */
#include "types/values/internal.h"

bool pfi_key_null(const pfi_type *type, const void *native) {
    if (type->kind == PF_KIND_REF || type->kind == PF_KIND_COMPONENT_REF)
        return ((const pf_object *)native)->id == 0;
    return type->kind == PF_KIND_ANY && ((const pf_any *)native)->private_kind == PF_ANY_NULL;
}

static bool takes_text(const pfi_type *type) {
    return type->kind == PF_KIND_STRING || type->kind == PF_KIND_PREFAB ||
           type->kind == PF_KIND_ANY;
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
    pf_value given = type->kind == PF_KIND_ANY ? pfi_argument_unwrap(argument) : argument;
    if (given.kind == PF_VALUE_TEXT && takes_text(type)) {
        key->native = NULL;
        key->text = pfi_text_of(given.as.text);
    } else if (given.kind == PF_VALUE_REF && type->kind == PF_KIND_REF) {
        key->room.private_as.object = given.as.object;
    } else if (type->kind == PF_KIND_ANY && (unsigned)given.kind < PF_VALUE_DATA) {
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

/* The boolean, integer or float that the text spells; or else a default. */
static pf_value guess_scalar(pfi_text text) {
    pfi_integer integer;
    double number;
    if (pfi_text_is(text, "true") || pfi_text_is(text, "false"))
        return pf_bool(pfi_text_is(text, "true"));
    if (pfi_parse_integer(text, &integer))
        return integer.negative ? pf_int(-(int64_t)(integer.magnitude - 1) - 1)
                                : pf_uint(integer.magnitude);
    return pfi_parse_double(text, &number) ? pf_float(number) : pf_default();
}

/* From plain text: true or false, a number, or an enum's name or number. */
static pf_status parse_scalar(const pfi_type *type, void *value, pfi_text text) {
    const pfi_enum_value *named = pfi_type_enum_named(type, text);
    if (named)
        return pfi_number_write(type, value, pf_int(named->value));
    /* Read at the field's own width, so that it rounds as the same text in a file does. */
    float narrow;
    double wide;
    if (type->id == PF_F32 && pfi_parse_float(text, &narrow))
        return pfi_number_write(type, value, pf_float(narrow));
    if (type->kind == PF_KIND_FLOAT && pfi_parse_double(text, &wide))
        return pfi_number_write(type, value, pf_float(wide));
    pf_value scalar = guess_scalar(text);
    if (type->kind == PF_KIND_ENUM && scalar.kind != PF_VALUE_INT && scalar.kind != PF_VALUE_UINT)
        return pfi_fail_unknown_enum_value(type, text);
    if (scalar.kind == PF_VALUE_DEFAULT)
        return PFI_FAIL(PF_ERROR_TYPE, "expected %s, but got '%.*s'", type->name.text.data,
                        PFI_SHOW(text));
    return pfi_scalar_write(NULL, type, value, scalar);
}

pf_status pfi_key_from_segment(pfi_key *key, const pfi_type *type, const pf_map *map,
                               pfi_text segment) {
    start_key(key, NULL);
    key->escaped = !pfi_segment_unescape(segment, key->plain, &key->text);
    if (pfi_type_is_scalar(type)) {
        key->native = &key->room;
        return parse_scalar(type, &key->room, key->text);
    }
    if (!takes_text(type))
        return PFI_FAIL(PF_ERROR_TYPE, "a path cannot name a key of type %s, as '%.*s' would",
                        type->name.text.data, PFI_SHOW(segment));
    if (type->kind != PF_KIND_ANY || !map)
        return PF_OK;
    pf_value scalar = guess_scalar(key->text);
    if (scalar.kind != PF_VALUE_DEFAULT && !pfi_map_lookup(map, key)) {
        key->room = pfi_any_of(scalar, 0);
        if (pfi_map_find(map, &key->room))
            key->native = &key->room;
    }
    return PF_OK;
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

static pf_status note_renamed(void *renamed, pf_kind kind, void *part) {
    const pf_string *string = part;
    if (kind == PF_KIND_STRING && pfi_aliases_any(*string, pfi_string_view(*string), exists, NULL))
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
    if (map->private_type->key->kind != PF_KIND_PREFAB)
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
    pf_status status = type->kind == PF_KIND_ANY ? pfi_any_set_text(heap, result->value, text)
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
