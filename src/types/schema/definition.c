/* Checking a definition by itself. */
#include "types/schema/builder.h"

#include <math.h>

#define MAX_FORMER_NAMES 256

void pfi_error_in_field(const pfi_name *type, const pfi_name *field, pfi_place place) {
    pfi_error_context("field '%.*s' of '%.*s'", PFI_SHOW(field->text), PFI_SHOW(type->text));
    pfi_error_place(place);
}

pf_status pfi_fail_twice(const char *what, pfi_text name, pfi_place place, pfi_place first) {
    if (first.file && first.line > 0)
        return PFI_FAIL_AT(PF_ERROR_EXISTS, place,
                           "the %s '%.*s' is defined twice; the other is at %s:%d:%d", what,
                           PFI_SHOW(name), first.file, first.line, first.column);
    return PFI_FAIL_AT(PF_ERROR_EXISTS, place, "the %s '%.*s' is defined twice%s%s", what,
                       PFI_SHOW(name), first.file ? "; the other is in " : "",
                       first.file ? first.file : "");
}

void pfi_registration_free(pfi_registration *registration) {
    if (registration) {
        pfi_arena arena = registration->arena;
        pfi_arena_free(&arena);
    }
}

static pf_status check_name(const pfi_name *name, const char *what, pfi_place place) {
    if (name->former_count > MAX_FORMER_NAMES)
        return PFI_FAIL_AT(PF_ERROR_LIMIT, place, "a %s has more than %d former names", what,
                           MAX_FORMER_NAMES);
    for (size_t i = 0; i <= name->former_count; i++) {
        pfi_text text = pfi_name_at(name, i);
        if (text.length == 0 || !pfi_text_valid(text))
            return PFI_FAIL_AT(PF_ERROR_FORMAT, place, "a %s's %sname is %s", what,
                               i ? "former " : "", text.length ? "not valid UTF-8" : "empty");
        for (size_t earlier = 0; earlier < i; earlier++)
            if (pfi_text_equal(pfi_name_at(name, earlier), text))
                return PFI_FAIL_AT(PF_ERROR_EXISTS, place,
                                   "the %s '%.*s' has the name '%.*s' twice", what,
                                   PFI_SHOW(name->text), PFI_SHOW(text));
    }
    return PF_OK;
}

static pf_status check_type_name(const pfi_name *name, pfi_place place) {
    PFI_TRY(check_name(name, "type", place));
    for (size_t i = 0; i <= name->former_count; i++) {
        pfi_text text = pfi_name_at(name, i);
        if (text.length > PFI_MAX_TYPE_NAME_LENGTH)
            return PFI_FAIL_AT(PF_ERROR_LIMIT, place, "the type name '%.*s' is over %d bytes long",
                               PFI_SHOW(text), PFI_MAX_TYPE_NAME_LENGTH);
        if (!pfi_expression_is_name(text))
            return PFI_FAIL_AT(PF_ERROR_FORMAT, place,
                               "'%.*s' cannot name a type: a type's name has no '<', '>' or ',' "
                               "in it, and no space at either end",
                               PFI_SHOW(text));
        if (pfi_builtin_name(text))
            return PFI_FAIL_AT(PF_ERROR_EXISTS, place, "'%.*s' is the name of a built-in type",
                               PFI_SHOW(text));
    }
    return PF_OK;
}

static pf_status check_description(pfi_text description, pfi_place place) {
    return pfi_text_valid(description)
               ? PF_OK
               : PFI_FAIL_AT(PF_ERROR_FORMAT, place, "a description is not valid UTF-8");
}

static pf_status check_field(const pfi_member *field) {
    if (field->flags & ~(uint32_t)(PF_FIELD_KEEP | PF_FIELD_TRANSIENT | PF_FIELD_STATE))
        return PFI_FAIL(
            PF_ERROR_ARGUMENT,
            "it has flags other than PF_FIELD_KEEP, PF_FIELD_TRANSIENT and PF_FIELD_STATE");
    if (!pfi_text_valid(field->default_text))
        return PFI_FAIL(PF_ERROR_FORMAT, "its default text is not valid UTF-8");
    const pf_range *range = &field->range;
    if ((range->has_minimum && !isfinite(range->minimum)) ||
        (range->has_maximum && !isfinite(range->maximum)))
        return PFI_FAIL(PF_ERROR_FORMAT,
                        "its min and max must be finite; leave out one that is not");
    if (range->has_minimum && range->has_maximum && range->minimum > range->maximum)
        return PFI_FAIL(PF_ERROR_FORMAT, "its min is above its max");
    if (!field->type.data)
        return PF_OK;
    if (field->type.length == 0)
        return PFI_FAIL(PF_ERROR_FORMAT, "it has no type");
    if (!pfi_text_valid(field->type))
        return PFI_FAIL(PF_ERROR_FORMAT, "its type is not valid UTF-8");
    return pfi_expression_check(field->type);
}

static bool has_number(const void *member, const void *number) {
    return ((const pfi_member *)member)->value == *(const int32_t *)number;
}

static pf_status check_number(pfi_table *numbers, const pfi_member *member) {
    uint64_t hash = pfi_hash_word((uint32_t)member->value);
    const pfi_member *other = pfi_table_find(numbers, hash, has_number, &member->value);
    if (other)
        return PFI_FAIL_AT(PF_ERROR_EXISTS, member->place,
                           "the values '%.*s' and '%.*s' both have the number %ld",
                           PFI_SHOW(other->name.text), PFI_SHOW(member->name.text),
                           (long)member->value);
    pfi_table_put(numbers, hash, member);
    return PF_OK;
}

static pf_status check_member(const pfi_definition *definition, const pfi_member *member,
                              pfi_table *names, pfi_table *numbers) {
    const char *what = definition->is_enum ? "value" : "field";
    pf_status status = check_name(&member->name, what, member->place);
    if (status == PF_OK)
        status = check_description(member->description, member->place);
    if (status == PF_OK) {
        pfi_text taken;
        const pfi_member *other = (const pfi_member *)pfi_names_put(names, &member->name, &taken);
        if (other)
            status = pfi_fail_twice(definition->is_enum ? "value name" : "field name", taken,
                                    member->place, other->place);
        else if (definition->is_enum)
            status = check_number(numbers, member);
    }
    if (status != PF_OK) {
        pfi_error_context("in '%.*s'", PFI_SHOW(definition->name.text));
    } else if (!definition->is_enum) {
        status = check_field(member);
        if (status != PF_OK)
            pfi_error_in_field(&definition->name, &member->name, member->type_place);
    }
    return status;
}

static pf_status check_members(pfi_arena *scratch, const pfi_definition *definition,
                               pfi_faults *faults) {
    size_t name_count =
        pfi_names_count(definition->members, definition->member_count, sizeof(pfi_member));
    pfi_table names, numbers;
    if (pfi_table_in_arena(scratch, name_count, &names) != PF_OK ||
        pfi_table_in_arena(scratch, definition->member_count, &numbers) != PF_OK)
        return pfi_faults_note(faults, PF_ERROR_MEMORY);
    for (size_t i = 0; i < definition->member_count; i++)
        PFI_TRY(pfi_faults_note(
            faults, check_member(definition, &definition->members[i], &names, &numbers)));
    if (definition->is_enum && definition->member_count == 0 && !definition->broken)
        return pfi_faults_note(faults, PFI_FAIL_AT(PF_ERROR_FORMAT, definition->place,
                                                   "the enum '%.*s' has no values",
                                                   PFI_SHOW(definition->name.text)));
    return PF_OK;
}

pf_status pfi_definition_check(const pf_allocator *allocator, pfi_definition *definition,
                               pfi_faults *faults) {
    size_t before = faults->count;
    pf_status status = check_type_name(&definition->name, definition->place);
    if (status == PF_OK)
        status = check_description(definition->description, definition->place);
    if (status != PF_OK) {
        /* With no name, it cannot stand in the way of another type. */
        *definition = (pfi_definition){.broken = true, .layer = definition->layer};
        return pfi_faults_note(faults, status);
    }
    pfi_arena scratch = {.allocator = allocator};
    status = check_members(&scratch, definition, faults);
    pfi_arena_free(&scratch);
    if (faults->count > before)
        definition->broken = true;
    return status;
}
