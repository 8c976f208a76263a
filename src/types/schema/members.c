/* Describing a struct or an enum, from its members as the program and a file have them. */
#include "types/schema/builder.h"
#include "types/values/scalar.h"

/* Up to this many, comparing each name is quicker than hashing one. */
#define FEW_MEMBERS 8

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

static pf_status check_registered_field(const pfi_type_name_owner *binding) {
    const pfi_member *field = binding->registered;
    const pfi_type *type = binding->registered_type;
    if (field->size != type->size)
        return PFI_FAIL(PF_ERROR_TYPE, "its size is %zu bytes, but that of '%.*s' is %lu",
                        field->size, PFI_SHOW(type->name.text), (unsigned long)type->size);
    if (field->default_text.data && type->kind != PFI_KIND_STRING && type->kind != PFI_KIND_PREFAB)
        return PFI_FAIL(PF_ERROR_TYPE, "default_text is for a string or a prefab, not for '%.*s'",
                        PFI_SHOW(type->name.text));
    if (binding->declared && !compatible(type, binding->declared_type))
        return PFI_FAIL_AT(PF_ERROR_TYPE, binding->declared->type_place,
                           "it is declared as '%.*s', but the program registered it as '%.*s'",
                           PFI_SHOW(binding->declared_type->name.text), PFI_SHOW(type->name.text));
    return PF_OK;
}

/* The flags may be partly the program's and partly a file's. */
static pf_status check_flags(const pfi_field *field) {
    bool transient = field->flags & PF_FIELD_TRANSIENT;
    if ((field->flags & PF_FIELD_STATE) && (transient || field->type->kind == PFI_KIND_POINTER))
        return PFI_FAIL(PF_ERROR_TYPE,
                        "it is state, which is always saved, and %s, which never is",
                        transient ? "transient" : "a pointer");
    return PF_OK;
}

/* Puts a field after `end`, as C would, and gives the new end. */
static uint64_t place_field(pfi_type *type, pfi_field *field, uint64_t end) {
    uint32_t alignment = field->type->alignment;
    uint64_t offset = (end + alignment - 1) / alignment * alignment;
    field->offset = (uint32_t)offset;
    if (type->alignment < alignment)
        type->alignment = alignment;
    return offset + field->type->size;
}

static pf_status lay_out(pfi_builder *builder, const pfi_type_build *plan,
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
        if (!plan->registered)
            size = place_field(type, &fields[i], size);
    }
    PFI_TRY(pfi_type_check_limits(type, size));
    if (plan->registered)
        return pfi_check_struct_bytes(&builder->scratch, plan->registered, descriptor);
    type->size = (uint32_t)pfi_align((size_t)size, type->alignment);
    return PF_OK;
}

static pf_status describe_struct(pfi_builder *builder, pfi_type_build *plan,
                                 pfi_descriptor *descriptor) {
    pfi_type *type = &descriptor->type;
    pfi_field *fields =
        pfi_arena_allocate(&descriptor->arena, plan->binding_count, sizeof *fields);
    if (!fields)
        return PF_ERROR_MEMORY;
    type->kind = PFI_KIND_STRUCT;
    type->fields = fields;
    for (size_t i = 0; i < plan->binding_count; i++) {
        const pfi_type_name_owner *binding = &plan->bindings[i];
        PFI_TRY(pfi_name_copy(&descriptor->arena, &binding->name, &fields[i].name));
        fields[i].type = binding->registered ? binding->registered_type : binding->declared_type;
        fields[i].flags = binding->declared ? binding->declared->flags : 0;
        if (binding->registered || !plan->registered)
            type->field_count++;
        else
            type->absent_count++;
        pf_status status = PF_OK;
        if (binding->registered) {
            fields[i].flags |= binding->registered->flags;
            fields[i].offset = (uint32_t)binding->registered->offset;
            status = check_registered_field(binding);
        }
        if (status == PF_OK)
            status = check_flags(&fields[i]);
        if (status != PF_OK)
            pfi_error_in_field(&plan->name, &binding->name,
                               binding->declared ? binding->declared->place : (pfi_place){0});
        PFI_TRY(pfi_builder_note(builder, plan, status));
    }
    if (plan->broken)
        return PF_OK;
    pf_status status = lay_out(builder, plan, descriptor, fields);
    if (status != PF_OK && !plan->registered)
        pfi_error_place(plan->declared->place);
    return pfi_builder_note(builder, plan, status);
}

/* A declared value that the program's enum lacks has no number there, so it is left out. */
static pf_status describe_enum(const pfi_type_build *plan, pfi_descriptor *descriptor) {
    size_t count = plan->registered ? plan->registered->member_count : plan->binding_count;
    pfi_enum_value *values = pfi_arena_allocate(&descriptor->arena, count, sizeof *values);
    if (!values)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        const pfi_type_name_owner *binding = &plan->bindings[i];
        PFI_TRY(pfi_name_copy(&descriptor->arena, &binding->name, &values[i].name));
        values[i].value = (binding->registered ? binding->registered : binding->declared)->value;
    }
    pfi_type *type = &descriptor->type;
    type->kind = PFI_KIND_ENUM;
    type->size = sizeof(int32_t);
    type->alignment = _Alignof(int32_t);
    type->values = values;
    type->value_count = (uint32_t)count;
    return PF_OK;
}

static const pfi_name *member_name(const pfi_type *type, size_t index) {
    return type->kind == PFI_KIND_ENUM ? &type->values[index].name : &type->fields[index].name;
}

static pf_status index_members(pfi_descriptor *descriptor) {
    pfi_type *type = &descriptor->type;
    size_t count = (size_t)type->field_count + type->absent_count + type->value_count;
    if (count <= FEW_MEMBERS)
        return PF_OK;
    size_t name_count = 0;
    for (size_t i = 0; i < count; i++)
        name_count += 1 + member_name(type, i)->former_count;
    PFI_TRY(pfi_table_in_arena(&descriptor->arena, name_count, &type->members));
    pfi_text taken;
    for (size_t i = 0; i < count; i++)
        (void)pfi_names_put(&type->members, member_name(type, i), &taken);
    return PF_OK;
}

pf_status pfi_builder_describe(pfi_builder *builder, pfi_type_build *plan,
                               pfi_descriptor *descriptor) {
    descriptor->type.id = plan->id;
    descriptor->type.registered = plan->registered != NULL;
    if ((plan->registered ? plan->registered : plan->declared)->is_enum)
        PFI_TRY(describe_enum(plan, descriptor));
    else
        PFI_TRY(describe_struct(builder, plan, descriptor));
    return index_members(descriptor);
}
