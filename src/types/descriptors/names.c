/* Finding a type's fields and enum values. */
#include "types/descriptors/descriptors.h"

static bool was_called(const pfi_name *name, pfi_text text) {
    for (size_t i = 0; i < name->former_count; i++)
        if (pfi_text_equal(name->former[i], text))
            return true;
    return false;
}

bool pfi_name_covers(const pfi_name *name, pfi_text text) {
    return pfi_text_equal(name->text, text) || was_called(name, text);
}

static bool name_matches(const void *item, const void *key) {
    return pfi_name_covers(item, *(const pfi_text *)key);
}

void *pfi_names_find(const pfi_table *table, pfi_text text) {
    return pfi_table_find(table, pfi_name_hash(text), name_matches, &text);
}

const pfi_field *pfi_type_field(const pfi_type *type, pfi_text name) {
    if (type->kind == PFI_KIND_STRUCT && type->members.count)
        return pfi_names_find(&type->members, name);
    for (uint32_t i = 0; i < type->field_count + type->absent_count; i++)
        if (pfi_name_covers(&type->fields[i].name, name))
            return &type->fields[i];
    return NULL;
}

const pfi_enum_value *pfi_type_enum_named(const pfi_type *type, pfi_text name) {
    if (type->kind == PFI_KIND_ENUM && type->members.count)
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
