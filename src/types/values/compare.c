/* Comparing and hashing values, which must agree. Containers go by their own types, which their
 * blocks were laid out for. */
#include "types/values/internal.h"

static bool strings_equal(const pf_string *a, const pf_string *b) {
    return a->private_text == b->private_text ||
           pfi_text_equal(pfi_string_view(*a), pfi_string_view(*b));
}

static bool is_text(void *text, pfi_text other) {
    return pfi_text_equal(*(const pfi_text *)text, other);
}

static bool prefabs_equal(const pf_string *a, const pf_string *b) {
    if (strings_equal(a, b))
        return true;
    pfi_text left = pfi_string_view(*a), right = pfi_string_view(*b);
    /* A string of a type's default has no way to its store. */
    bool knows = a->private_text && pfi_string_header_of(*a)->owner->schema;
    return pfi_aliases_any(knows ? *a : *b, left, is_text, &right);
}

static bool refs_match(const pfi_ref_rule *rule, pf_object a, pf_object b) {
    return rule ? rule->same(rule->context, a, b) : a.id == b.id;
}

static bool elements_match(const pfi_ref_rule *rule, const pfi_type *element, const uint8_t *a,
                           const uint8_t *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!pfi_value_matches(rule, element, a + i * element->size, b + i * element->size))
            return false;
    return true;
}

static bool fields_match(const pfi_ref_rule *rule, const pfi_type *type, const uint8_t *a,
                         const uint8_t *b) {
    for (uint32_t i = 0; i < type->field_count; i++) {
        const pfi_field *field = &type->fields[i];
        if (!(field->flags & PF_FIELD_TRANSIENT) &&
            !pfi_value_matches(rule, field->type, a + field->offset, b + field->offset))
            return false;
    }
    return true;
}

static bool lists_match(const pfi_ref_rule *rule, const pf_list *a, const pf_list *b) {
    if (a->private_count == 0 || a->private_count != b->private_count)
        return a->private_count == b->private_count;
    return pfi_type_same(a->private_type, b->private_type) &&
           elements_match(rule, a->private_type, a->private_items, b->private_items,
                          a->private_count);
}

static bool maps_match(const pfi_ref_rule *rule, const pf_map *a, const pf_map *b) {
    if (a->private_count == 0 || a->private_count != b->private_count)
        return a->private_count == b->private_count;
    if (!pfi_map_type_same(a->private_type, b->private_type))
        return false;
    pf_map_entry left = {0};
    pf_map_entry right = {0};
    while (pf_map_next(a, &left) && pf_map_next(b, &right))
        if (!pfi_value_matches(rule, a->private_type->key, left.key, right.key) ||
            !pfi_value_matches(rule, a->private_type->element, left.value, right.value))
            return false;
    return true;
}

/* What tells a null, boolean, number or reference from others of its kind. */
static uint64_t scalar_bits(const pf_any *any) {
    if (any->private_kind == PF_ANY_NULL)
        return 0;
    return any->private_kind == PF_ANY_BOOL ? any->private_as.boolean : any->private_as.natural;
}

/* An `any` holds a null reference as null. */
static bool as_reference(const pf_any *any, pf_object *reference) {
    *reference = any->private_kind == PF_ANY_REF ? any->private_as.object : (pf_object){0};
    return any->private_kind == PF_ANY_REF || any->private_kind == PF_ANY_NULL;
}

static bool anys_match(const pfi_ref_rule *rule, const pf_any *a, const pf_any *b) {
    pf_object left, right;
    if (as_reference(a, &left) && as_reference(b, &right))
        return refs_match(rule, left, right);
    if (a->private_kind != b->private_kind)
        return false;
    switch (a->private_kind) {
    case PF_ANY_STRING:
        return strings_equal(&a->private_as.string, &b->private_as.string);
    case PF_ANY_LIST:
        return lists_match(rule, &a->private_as.list, &b->private_as.list);
    case PF_ANY_MAP:
        return maps_match(rule, &a->private_as.map, &b->private_as.map);
    default:
        return scalar_bits(a) == scalar_bits(b);
    }
}

/* Under a rule, the type of a reference to nothing does not count: no file could hold it. */
static bool component_refs_match(const pfi_ref_rule *rule, const pf_component_ref *a,
                                 const pf_component_ref *b) {
    return refs_match(rule, a->object, b->object) &&
           (a->type == b->type || (rule && (!a->object.id || !b->object.id)));
}

bool pfi_value_matches(const pfi_ref_rule *rule, const pfi_type *type, const void *a,
                       const void *b) {
    switch (type->kind) {
    case PF_KIND_STRING:
        return strings_equal(a, b);
    case PF_KIND_PREFAB:
        return prefabs_equal(a, b);
    case PF_KIND_REF:
        return refs_match(rule, *(const pf_object *)a, *(const pf_object *)b);
    case PF_KIND_COMPONENT_REF:
        return component_refs_match(rule, a, b);
    case PF_KIND_STRUCT:
        return type->size == 0 || fields_match(rule, type, a, b);
    case PF_KIND_ARRAY:
        return type->size == 0 || elements_match(rule, type->element, a, b, type->count);
    case PF_KIND_LIST:
        return lists_match(rule, a, b);
    case PF_KIND_MAP:
        return maps_match(rule, a, b);
    case PF_KIND_ANY:
        return anys_match(rule, a, b);
    default:
        return memcmp(a, b, type->size) == 0;
    }
}

bool pfi_value_equal(const pfi_type *type, const void *a, const void *b) {
    return pfi_value_matches(NULL, type, a, b);
}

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
        return mix(scalar_bits(any), any->private_kind);
    }
}

uint64_t pfi_key_hash(const pfi_type *type, const void *native) {
    const pf_component_ref *reference = native;
    switch (type->kind) {
    case PF_KIND_STRING:
    case PF_KIND_PREFAB:
        return hash_string(native);
    case PF_KIND_REF:
        return mix(((const pf_object *)native)->id, 0);
    case PF_KIND_COMPONENT_REF:
        return mix(reference->object.id, reference->type);
    case PF_KIND_STRUCT:
        return hash_fields(type, native);
    case PF_KIND_ARRAY:
        return hash_elements(type->element, native, type->count);
    case PF_KIND_LIST:
        return hash_list(native);
    case PF_KIND_MAP:
        return hash_map(native);
    case PF_KIND_ANY:
        return hash_any(native);
    default:
        return pfi_hash_bytes(native, type->size);
    }
}
