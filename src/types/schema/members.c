/* Describing a struct or an enum, from its members as the program and a file have them. */
#include "types/schema/builder.h"

#include <math.h>

/* Up to this many, comparing each name is quicker than hashing one. */
#define FEW_MEMBERS 8
/* From here on, a double does not tell whole numbers apart. */
#define INEXACT_INTEGER 0x1p53

/* Whether what files hold for `declared` can be read as `registered`. */
static bool compatible(const pfi_type *registered, const pfi_type *declared) {
    if (registered->id == declared->id ||
        (pfi_type_is_number(registered) && pfi_type_is_number(declared)))
        return true;
    if (registered->kind != declared->kind || registered->count < declared->count ||
        !registered->element)
        return false;
    return compatible(registered->element, declared->element) &&
           (!registered->key || compatible(registered->key, declared->key));
}

static pf_status check_registered_field(const pfi_member_pair *pair) {
    const pfi_member *field = pair->registered;
    const pfi_type *type = pair->registered_type;
    if (field->size != type->size)
        return PFI_FAIL(PF_ERROR_TYPE, "its size is %zu bytes, but that of '%.*s' is %lu",
                        field->size, PFI_SHOW(type->name.text), (unsigned long)type->size);
    if (field->default_text.data && type->kind != PF_KIND_STRING && type->kind != PF_KIND_PREFAB)
        return PFI_FAIL(PF_ERROR_TYPE, "default_text is for a string or a prefab, not for '%.*s'",
                        PFI_SHOW(type->name.text));
    if (pair->declared && !compatible(type, pair->declared_type))
        return PFI_FAIL_AT(PF_ERROR_TYPE, pair->declared->type_place,
                           "it is declared as '%.*s', but the program registered it as '%.*s'",
                           PFI_SHOW(pair->declared_type->name.text), PFI_SHOW(type->name.text));
    return PF_OK;
}

/* The flags may be partly the program's and partly a file's. */
static pf_status check_flags(const pfi_field *field) {
    bool transient = field->flags & PF_FIELD_TRANSIENT;
    if ((field->flags & PF_FIELD_STATE) && (transient || field->type->kind == PF_KIND_POINTER))
        return PFI_FAIL(PF_ERROR_TYPE,
                        "it is state, which is always saved, and %s, which never is",
                        transient ? "transient" : "a pointer");
    return PF_OK;
}

static pf_status check_range(const pfi_field *field) {
    const pf_range *range = &field->range;
    const pfi_type *number = pfi_type_numbers(field->type);
    if (!number && pfi_range_given(range))
        return PFI_FAIL(PF_ERROR_TYPE,
                        "min and max are for numbers, and vectors and containers of them, not "
                        "for '%.*s'",
                        PFI_SHOW(field->type->name.text));
    if (number && number->kind != PF_KIND_FLOAT &&
        ((range->has_minimum && fabs(range->minimum) >= INEXACT_INTEGER) ||
         (range->has_maximum && fabs(range->maximum) >= INEXACT_INTEGER)))
        return PFI_FAIL(PF_ERROR_LIMIT, "an integer's min and max must be between -2^53 and 2^53");
    return PF_OK;
}

/* A file's words win over the program's. Either may be null. */
static pf_status copy_description(pfi_arena *arena, const pfi_text *registered,
                                  const pfi_text *declared, const char **copy) {
    const pfi_text *text = declared && declared->length > 0 ? declared : registered;
    if (!text || text->length == 0)
        return PF_OK;
    *copy = pfi_arena_duplicate(arena, text->data, text->length);
    return *copy ? PF_OK : PF_ERROR_MEMORY;
}

/* `pair` is a member's or a named type. */
#define COPY_DESCRIPTION(arena, pair, copy)                                                       \
    copy_description(arena, (pair)->registered ? &(pair)->registered->description : NULL,         \
                     (pair)->declared ? &(pair)->declared->description : NULL, copy)

/* Puts a field after `end`, as C would, and gives the new end. */
static uint64_t place_field(pfi_type *type, pfi_field *field, uint64_t end) {
    uint32_t alignment = field->type->alignment;
    uint64_t offset = (end + alignment - 1) / alignment * alignment;
    field->offset = (uint32_t)offset;
    if (type->alignment < alignment)
        type->alignment = alignment;
    return offset + field->type->size;
}

static pf_status lay_out(pfi_builder *builder, const pfi_named_type *named,
                         pfi_descriptor *descriptor, pfi_field *fields) {
    pfi_type *type = &descriptor->type;
    uint64_t size = 0;
    type->alignment = 1;
    type->empty_structs = type->field_count == 0;
    for (uint32_t i = 0; i < type->field_count; i++) {
        const pfi_type *part = fields[i].type;
        type->holds |=
            part->holds | (fields[i].flags & PF_FIELD_TRANSIENT ? PFI_HOLDS_TRANSIENTS : 0U);
        type->empty_structs += part->empty_structs;
        if (type->depth <= part->depth)
            type->depth = part->depth + 1;
        if (!named->registered)
            size = place_field(type, &fields[i], size);
    }
    PFI_TRY(pfi_type_check_limits(type, size));
    if (named->registered)
        return pfi_check_struct_bytes(&builder->scratch, named->registered, descriptor);
    type->size = (uint32_t)pfi_align((size_t)size, type->alignment);
    return PF_OK;
}

static bool is_unbuilt(const pfi_build *build, const pfi_named_type *named, pfi_text field) {
    const pfi_type *known = pfi_schema_type(build->current, named->id);
    const pfi_field *before = known ? pfi_type_field(known, field) : NULL;
    return before ? (before->flags & PFI_FIELD_UNBUILT) != 0
                  : build->staging && build->staging->reloading;
}

static pf_status describe_struct(pfi_builder *builder, pfi_named_type *named,
                                 pfi_descriptor *descriptor) {
    pfi_type *type = &descriptor->type;
    pfi_field *fields = pfi_arena_allocate(&descriptor->arena, named->pair_count, sizeof *fields);
    if (!fields)
        return PF_ERROR_MEMORY;
    type->kind = PF_KIND_STRUCT;
    type->fields = fields;
    for (size_t i = 0; i < named->pair_count; i++) {
        const pfi_member_pair *pair = &named->pairs[i];
        PFI_TRY(pfi_name_copy(&descriptor->arena, &pair->name, &fields[i].name));
        PFI_TRY(COPY_DESCRIPTION(&descriptor->arena, pair, &fields[i].description));
        if (pair->declared)
            fields[i].range = pair->declared->range;
        fields[i].type = pair->registered ? pair->registered_type : pair->declared_type;
        fields[i].flags = pair->declared ? pair->declared->flags : 0;
        if (pair->registered || !named->registered)
            type->field_count++;
        else
            type->absent_count++;
        if (i >= type->field_count && is_unbuilt(&builder->build, named, pair->name.text))
            fields[i].flags |= PFI_FIELD_UNBUILT;
        pf_status status = PF_OK;
        if (pair->registered) {
            fields[i].flags |= pair->registered->flags;
            fields[i].offset = (uint32_t)pair->registered->offset;
            if (!pfi_range_given(&fields[i].range))
                fields[i].range = pair->registered->range;
            status = pfi_builder_contradiction(builder, check_registered_field(pair));
        }
        if (status == PF_OK)
            status = check_flags(&fields[i]);
        if (status == PF_OK)
            status = check_range(&fields[i]);
        if (status != PF_OK)
            pfi_error_in_field(&named->name, &pair->name,
                               pair->declared ? pair->declared->place : (pfi_place){0});
        PFI_TRY(pfi_builder_note(builder, named, status));
    }
    if (named->broken)
        return PF_OK;
    pf_status status = lay_out(builder, named, descriptor, fields);
    if (status != PF_OK && !named->registered)
        pfi_error_place(named->declared->place);
    return pfi_builder_note(builder, named, status);
}

/* A declared value that the program's enum lacks has no number there, so it is left out. */
static pf_status describe_enum(const pfi_named_type *named, pfi_descriptor *descriptor) {
    size_t count = named->registered ? named->registered->member_count : named->pair_count;
    pfi_enum_value *values = pfi_arena_allocate(&descriptor->arena, count, sizeof *values);
    if (!values)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        const pfi_member_pair *pair = &named->pairs[i];
        PFI_TRY(pfi_name_copy(&descriptor->arena, &pair->name, &values[i].name));
        PFI_TRY(COPY_DESCRIPTION(&descriptor->arena, pair, &values[i].description));
        values[i].value = (pair->registered ? pair->registered : pair->declared)->value;
    }
    pfi_type *type = &descriptor->type;
    type->kind = PF_KIND_ENUM;
    type->size = sizeof(int32_t);
    type->alignment = _Alignof(int32_t);
    type->values = values;
    type->value_count = (uint32_t)count;
    return PF_OK;
}

pf_status pfi_builder_describe(pfi_builder *builder, pfi_named_type *named,
                               pfi_descriptor *descriptor) {
    pfi_type *type = &descriptor->type;
    type->id = named->id;
    type->registered = named->registered != NULL;
    PFI_TRY(COPY_DESCRIPTION(&descriptor->arena, named, &type->description));
    bool is_enum = (named->registered ? named->registered : named->declared)->is_enum;
    PFI_TRY(is_enum ? describe_enum(named, descriptor)
                    : describe_struct(builder, named, descriptor));
    size_t count = (size_t)type->field_count + type->absent_count + type->value_count;
    if (count <= FEW_MEMBERS)
        return PF_OK;
    return is_enum ? pfi_names_index(&descriptor->arena, type->values, count, sizeof *type->values,
                                     &type->members)
                   : pfi_names_index(&descriptor->arena, type->fields, count, sizeof *type->fields,
                                     &type->members);
}
