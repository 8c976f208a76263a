/* Making, comparing and freeing type descriptors. */
#include "types/descriptors/descriptors.h"

#include <stdio.h>

/* Empty structs take no memory, so the size does not bound the time that a walk takes. */
#define MAX_EMPTY_STRUCTS 65536U

pfi_descriptor *pfi_descriptor_create(const pf_allocator *allocator, const pfi_name *name) {
    pfi_arena arena = {.allocator = allocator};
    pfi_descriptor *descriptor = pfi_arena_allocate(&arena, 1, sizeof *descriptor);
    if (!descriptor || pfi_name_copy(&arena, name, &descriptor->type.name) != PF_OK) {
        pfi_arena_free(&arena);
        return NULL;
    }
    descriptor->arena = arena;
    return descriptor;
}

void pfi_descriptors_free(pfi_descriptor *first) {
    while (first) {
        pfi_arena arena = first->arena;
        first = first->next;
        pfi_arena_free(&arena);
    }
}

pf_status pfi_type_check_limits(const pfi_type *type, uint64_t size) {
    if (size > PFI_MAX_TYPE_SIZE)
        return PFI_FAIL(PF_ERROR_LIMIT, "'%.*s' is larger than the %u bytes that a type may have",
                        PFI_SHOW(type->name.text), PFI_MAX_TYPE_SIZE);
    if (type->depth > PFI_MAX_TYPE_DEPTH)
        return PFI_FAIL(PF_ERROR_LIMIT, "'%.*s' nests types more than %d deep",
                        PFI_SHOW(type->name.text), PFI_MAX_TYPE_DEPTH);
    if (type->empty_structs > MAX_EMPTY_STRUCTS)
        return PFI_FAIL(PF_ERROR_LIMIT, "'%.*s' holds more than %u empty structs",
                        PFI_SHOW(type->name.text), MAX_EMPTY_STRUCTS);
    return PF_OK;
}

uint64_t pfi_type_nominal_size(const pfi_type *type) {
    /* Opaque bytes may hold pointers, so nothing is known of their size. */
    static const uint8_t sizes[PF_KIND_ANY + 1] = {
        [PF_KIND_POINTER] = 8,        [PF_KIND_OPAQUE] = 128,
        [PF_KIND_STRING] = 8,         [PF_KIND_PREFAB] = 8,
        [PF_KIND_COMPONENT_REF] = 16, [PF_KIND_LIST] = 24,
        [PF_KIND_MAP] = 24,           [PF_KIND_ANY] = 32};
    if (type->kind == PF_KIND_ARRAY)
        return type->count * pfi_type_nominal_size(type->element);
    if (type->kind != PF_KIND_STRUCT)
        return sizes[type->kind] ? sizes[type->kind] : type->size;
    uint64_t size = 0;
    for (uint32_t i = 0; i < type->field_count; i++)
        size += pfi_type_nominal_size(type->fields[i].type);
    return size;
}

static pf_status name_compound(pfi_descriptor *descriptor) {
    pfi_type *type = &descriptor->type;
    const char *element = type->element ? type->element->name.text.data : "";
    const char *key = type->key ? type->key->name.text.data : "";
    size_t size = strlen(element) + strlen(key) + sizeof "opaque<4294967295, >";
    char *text = pfi_arena_allocate(&descriptor->arena, size, 1);
    if (!text)
        return PF_ERROR_MEMORY;
    if (type->kind == PF_KIND_LIST)
        (void)snprintf(text, size, "list<%s>", element);
    else if (type->kind == PF_KIND_MAP)
        (void)snprintf(text, size, "map<%s, %s>", key, element);
    else if (type->kind == PF_KIND_ARRAY)
        (void)snprintf(text, size, "array<%s, %lu>", element, (unsigned long)type->count);
    else
        (void)snprintf(text, size, "opaque<%lu>", (unsigned long)type->count);
    type->name.text = pfi_text_of(text);
    return PF_OK;
}

static uint32_t larger(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static pf_status lay_out_compound(pfi_type *type) {
    const pfi_type *element = type->element, *key = type->key;
    uint64_t size = type->count;
    type->alignment = 1;
    if (element) {
        type->holds = element->holds;
        type->depth = element->depth + 1;
        if (key) {
            size = sizeof(pf_map);
            type->alignment = _Alignof(pf_map);
            type->holds |= key->holds | PFI_HOLDS_CONTAINERS;
            type->depth = larger(type->depth, key->depth + 1);
            type->value_offset = (uint32_t)pfi_align(key->size, element->alignment);
            type->entry_size = (uint32_t)pfi_align((size_t)type->value_offset + element->size,
                                                   larger(key->alignment, element->alignment));
        } else if (type->kind == PF_KIND_LIST) {
            size = sizeof(pf_list);
            type->alignment = _Alignof(pf_list);
            type->holds |= PFI_HOLDS_CONTAINERS;
        } else {
            size *= element->size;
            type->empty_structs = type->count * element->empty_structs;
            type->alignment = element->alignment;
        }
    }
    type->size = (uint32_t)size;
    return pfi_type_check_limits(type, size);
}

pf_status pfi_descriptor_create_compound(const pf_allocator *allocator, pfi_compound compound,
                                         pfi_descriptor **result) {
    pfi_descriptor *descriptor = pfi_descriptor_create(allocator, &(pfi_name){.text = {"", 0}});
    if (!descriptor)
        return PF_ERROR_MEMORY;
    descriptor->type.kind = compound.kind;
    descriptor->type.key = compound.key;
    descriptor->type.element = compound.element;
    descriptor->type.count = compound.count;
    pf_status status = name_compound(descriptor);
    if (status == PF_OK)
        status = lay_out_compound(&descriptor->type);
    if (status == PF_OK)
        *result = descriptor;
    else
        pfi_descriptors_free(descriptor);
    return status;
}

pfi_descriptor *pfi_descriptor_create_shared(const pf_allocator *allocator, const pfi_name *name) {
    pfi_descriptor *descriptor = pfi_descriptor_create(allocator, name);
    if (!descriptor)
        return NULL;
    pfi_text target = descriptor->type.name.text;
    pfi_text *texts =
        pfi_arena_allocate(&descriptor->arena, name->former_count + 1, sizeof *texts);
    for (size_t i = 0; i <= name->former_count; i++) {
        size_t size = pfi_name_at(name, i).length + sizeof "shared<>";
        char *text = texts ? pfi_arena_allocate(&descriptor->arena, size, 1) : NULL;
        if (!text) {
            pfi_descriptors_free(descriptor);
            return NULL;
        }
        texts[i] = pfi_shared_name(pfi_name_at(name, i), text);
    }
    descriptor->type = *pfi_builtin_type(PF_PREFAB);
    descriptor->type.id = 0;
    descriptor->type.name = (pfi_name){texts[0], texts + 1, name->former_count};
    descriptor->type.shared = target;
    return descriptor;
}

pfi_text pfi_shared_name(pfi_text name, char *room) {
    int length = snprintf(room, name.length + sizeof "shared<>", "shared<%.*s>", (int)name.length,
                          name.data);
    return (pfi_text){room, (size_t)length};
}

static bool same_words(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool pfi_type_identical(const pfi_type *a, const pfi_type *b) {
    /* What is not compared follows from the rest. */
    if (a->id != b->id || a->kind != b->kind || a->size != b->size ||
        a->alignment != b->alignment || a->registered != b->registered ||
        a->field_count != b->field_count || a->absent_count != b->absent_count ||
        a->value_count != b->value_count || a->element != b->element || a->key != b->key ||
        a->count != b->count || !pfi_name_equal(&a->name, &b->name) ||
        !same_words(a->description, b->description))
        return false;
    for (uint32_t i = 0; i < a->field_count + a->absent_count; i++) {
        const pfi_field *x = &a->fields[i], *y = &b->fields[i];
        if (x->type != y->type || x->offset != y->offset || x->flags != y->flags ||
            !pfi_name_equal(&x->name, &y->name) || !same_words(x->description, y->description) ||
            !pfi_range_equal(&x->range, &y->range))
            return false;
    }
    for (uint32_t i = 0; i < a->value_count; i++)
        if (a->values[i].value != b->values[i].value ||
            !pfi_name_equal(&a->values[i].name, &b->values[i].name) ||
            !same_words(a->values[i].description, b->values[i].description))
            return false;
    return true;
}
