/* Names with their former names, and finding a type's fields and enum values by them. */
#include "types/descriptors/descriptors.h"

bool pfi_name_covers(const pfi_name *name, pfi_text text) {
    if (pfi_text_equal_in_line(name->text, text))
        return true;
    for (size_t i = 0; i < name->former_count; i++)
        if (pfi_text_equal(name->former[i], text))
            return true;
    return false;
}

static bool name_matches(const void *item, const void *key) {
    return pfi_name_covers(item, *(const pfi_text *)key);
}

void *pfi_names_find(const pfi_table *table, pfi_text text) {
    return pfi_table_find(table, pfi_name_hash(text), name_matches, &text);
}

static pf_status copy_text(pfi_arena *arena, pfi_text text, pfi_text *copy) {
    *copy = (pfi_text){pfi_arena_duplicate(arena, text.data, text.length), text.length};
    return copy->data ? PF_OK : PF_ERROR_MEMORY;
}

pf_status pfi_name_copy(pfi_arena *arena, const pfi_name *name, pfi_name *copy) {
    *copy = (pfi_name){0};
    PFI_TRY(copy_text(arena, name->text, &copy->text));
    if (name->former_count == 0)
        return PF_OK;
    pfi_text *former = pfi_arena_allocate(arena, name->former_count, sizeof *former);
    if (!former)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < name->former_count; i++)
        PFI_TRY(copy_text(arena, name->former[i], &former[i]));
    copy->former = former;
    copy->former_count = name->former_count;
    return PF_OK;
}

bool pfi_name_equal(const pfi_name *a, const pfi_name *b) {
    if (a->former_count != b->former_count)
        return false;
    for (size_t i = 0; i <= a->former_count; i++)
        if (!pfi_text_equal(pfi_name_at(a, i), pfi_name_at(b, i)))
            return false;
    return true;
}

const pfi_name *pfi_names_put(pfi_table *table, const pfi_name *name, pfi_text *taken) {
    for (size_t i = 0; i <= name->former_count; i++) {
        *taken = pfi_name_at(name, i);
        const pfi_name *holder = pfi_names_find(table, *taken);
        if (holder)
            return holder;
        pfi_table_put(table, pfi_name_hash(*taken), name);
    }
    return NULL;
}

static const pfi_name *name_of(const void *items, size_t index, size_t size) {
    return (const void *)((const char *)items + index * size);
}

size_t pfi_names_count(const void *items, size_t count, size_t size) {
    size_t names = count;
    for (size_t i = 0; i < count; i++)
        names += name_of(items, i, size)->former_count;
    return names;
}

pf_status pfi_names_index(pfi_arena *arena, const void *items, size_t count, size_t size,
                          pfi_table *table) {
    PFI_TRY(pfi_table_in_arena(arena, pfi_names_count(items, count, size), table));
    pfi_text taken;
    for (size_t i = 0; i < count; i++)
        (void)pfi_names_put(table, name_of(items, i, size), &taken);
    return PF_OK;
}

const pfi_field *pfi_type_field(const pfi_type *type, pfi_text name) {
    if (type->kind == PF_KIND_STRUCT && type->members.count)
        return pfi_names_find(&type->members, name);
    for (uint32_t i = 0; i < type->field_count + type->absent_count; i++)
        if (pfi_name_covers(&type->fields[i].name, name))
            return &type->fields[i];
    return NULL;
}

const pfi_enum_value *pfi_type_enum_named(const pfi_type *type, pfi_text name) {
    if (type->kind == PF_KIND_ENUM && type->members.count)
        return pfi_names_find(&type->members, name);
    for (uint32_t i = 0; i < type->value_count; i++)
        if (pfi_name_covers(&type->values[i].name, name))
            return &type->values[i];
    return NULL;
}

const pfi_enum_value *pfi_type_enum_numbered(const pfi_type *type, int32_t value) {
    /* Most enums count from zero. */
    if ((uint32_t)value < type->value_count && type->values[value].value == value)
        return &type->values[value];
    for (uint32_t i = 0; i < type->value_count; i++)
        if (type->values[i].value == value)
            return &type->values[i];
    return NULL;
}

pf_status pfi_fail_unknown_field(const pfi_type *type, pfi_text name) {
    pfi_nearest nearest = {.wanted = name};
    for (uint32_t i = 0; i < type->field_count + type->absent_count; i++)
        if (!pfi_text_equal(type->fields[i].name.text, name))
            pfi_nearest_offer(&nearest, type->fields[i].name.text);
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "'%.*s' has no field '%.*s'%s", PFI_SHOW(type->name.text),
                    PFI_SHOW(name), pfi_nearest_hint(&nearest));
}

pf_status pfi_fail_absent_field(const pfi_type *type, const pfi_field *field) {
    return PFI_FAIL(PF_ERROR_NOT_FOUND,
                    "the program's struct '%.*s' has no field '%.*s'; register the field, or "
                    "declare it transient to ignore its values",
                    PFI_SHOW(type->name.text), PFI_SHOW(field->name.text));
}

pf_status pfi_fail_unknown_enum_value(const pfi_type *type, pfi_text name) {
    pfi_nearest nearest = {.wanted = name};
    for (uint32_t i = 0; i < type->value_count; i++)
        pfi_nearest_offer(&nearest, type->values[i].name.text);
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "'%.*s' has no value '%.*s'%s", PFI_SHOW(type->name.text),
                    PFI_SHOW(name), pfi_nearest_hint(&nearest));
}
