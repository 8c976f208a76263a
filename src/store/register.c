/* The public calls that register a program's types and find a store's. */
#include "store/store.h"

/* Null stays null. */
static pf_status copy_text(pfi_arena *arena, const char *text, pfi_text *copy) {
    if (!text)
        return PF_OK;
    copy->length = strlen(text);
    copy->data = pfi_arena_duplicate(arena, text, copy->length);
    return copy->data ? PF_OK : PF_ERROR_MEMORY;
}

static pf_status copy_name(pfi_arena *arena, const char *text, const char *const *renamed_from,
                           pfi_name *name) {
    PFI_TRY(copy_text(arena, text, &name->text));
    while (renamed_from && renamed_from[name->former_count])
        name->former_count++;
    pfi_text *former = pfi_arena_allocate(arena, name->former_count, sizeof *former);
    if (!former)
        return PF_ERROR_MEMORY;
    name->former = former;
    for (size_t i = 0; renamed_from && i < name->former_count; i++)
        PFI_TRY(copy_text(arena, renamed_from[i], &former[i]));
    return PF_OK;
}

static pf_status fail_unnamed(const char *what, size_t index, const char *type) {
    return PFI_FAIL(PF_ERROR_ARGUMENT, "the name of %s %zu of '%s' is null", what, index, type);
}

static pf_status copy_field(pfi_arena *arena, const pf_field_desc *desc, pfi_member *field) {
    field->offset = desc->offset;
    field->size = desc->size;
    field->range = desc->range;
    field->flags = desc->flags | (desc->type ? 0U : PF_FIELD_TRANSIENT);
    PFI_TRY(copy_name(arena, desc->name, desc->renamed_from, &field->name));
    PFI_TRY(copy_text(arena, desc->type, &field->type));
    PFI_TRY(copy_text(arena, desc->description, &field->description));
    return copy_text(arena, desc->default_text, &field->default_text);
}

static pf_status copy_struct(pfi_arena *arena, const pf_struct_desc *desc,
                             pfi_definition *definition) {
    if (!desc->name)
        return PFI_FAIL_NULL("the struct's name");
    if (!desc->fields && desc->field_count > 0)
        return PFI_FAIL_NULL("the array of fields");
    PFI_TRY(copy_name(arena, desc->name, desc->renamed_from, &definition->name));
    PFI_TRY(copy_text(arena, desc->description, &definition->description));
    PFI_TRY(pfi_type_check_limits(&(pfi_type){.name = definition->name}, desc->size));
    pfi_member *fields = pfi_arena_allocate(arena, desc->field_count, sizeof *fields);
    if (!fields)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < desc->field_count; i++) {
        if (!desc->fields[i].name)
            return fail_unnamed("field", i, desc->name);
        PFI_TRY(copy_field(arena, &desc->fields[i], &fields[i]));
    }
    definition->members = fields;
    definition->member_count = desc->field_count;
    definition->size = desc->size;
    definition->alignment = desc->alignment;
    if (desc->defaults) {
        void *defaults = pfi_arena_allocate(arena, 1, desc->size);
        if (!defaults)
            return PF_ERROR_MEMORY;
        definition->defaults = memcpy(defaults, desc->defaults, desc->size);
    }
    return PF_OK;
}

static pf_status copy_enum(pfi_arena *arena, const pf_enum_desc *desc,
                           pfi_definition *definition) {
    if (!desc->name)
        return PFI_FAIL_NULL("the enum's name");
    if (!desc->values && desc->value_count > 0)
        return PFI_FAIL_NULL("the array of values");
    PFI_TRY(copy_name(arena, desc->name, desc->renamed_from, &definition->name));
    PFI_TRY(copy_text(arena, desc->description, &definition->description));
    pfi_member *values = pfi_arena_allocate(arena, desc->value_count, sizeof *values);
    if (!values)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < desc->value_count; i++) {
        const pf_enum_value_desc *value = &desc->values[i];
        if (!value->name)
            return fail_unnamed("value", i, desc->name);
        PFI_TRY(copy_name(arena, value->name, value->renamed_from, &values[i].name));
        PFI_TRY(copy_text(arena, value->description, &values[i].description));
        values[i].value = value->value;
    }
    definition->is_enum = true;
    definition->members = values;
    definition->member_count = desc->value_count;
    return PF_OK;
}

static pfi_registration *start_registration(pf_store *store, const void *desc) {
    if (!pfi_given(store, "the store") || !pfi_given(desc, "the descriptor"))
        return NULL;
    pfi_arena arena = {.allocator = &store->registry.allocator};
    pfi_registration *registration = pfi_arena_allocate(&arena, 1, sizeof *registration);
    if (registration)
        registration->arena = arena;
    return registration;
}

/* `status` is that of copying the descriptor. */
static pf_type finish_registration(pf_store *store, pfi_registration *registration,
                                   pf_status status) {
    if (status == PF_OK) {
        pfi_faults faults = {0};
        (void)pfi_definition_check(&store->registry.allocator, &registration->definition, &faults);
        status = pfi_faults_finish(&faults);
    }
    pf_type id = 0;
    if (status == PF_OK)
        (void)pfi_registry_register(&store->registry, registration, &id);
    else
        pfi_registration_free(registration);
    return id;
}

/* Some versions of GCC lose their place after a large array of structs, and then leave the probe's
 * last byte set, which is padding. */
static pf_status copy_probe(pfi_registration *registration, const uint8_t *probe, size_t size) {
    pfi_definition *definition = &registration->definition;
    if (!probe || size <= definition->size || probe[size - 1] != 0)
        return PF_OK;
    definition->member_bytes = (const uint8_t *)pfi_arena_duplicate(
        &registration->arena, (const char *)probe, definition->size);
    return definition->member_bytes ? PF_OK : PF_ERROR_MEMORY;
}

pf_type pf_private_register_struct(pf_store *store, const pf_struct_desc *desc, const void *probe,
                                   size_t probe_size) {
    pfi_registration *registration = start_registration(store, desc);
    if (!registration)
        return 0;
    pf_status status = copy_struct(&registration->arena, desc, &registration->definition);
    if (status == PF_OK)
        status = copy_probe(registration, probe, probe_size);
    return finish_registration(store, registration, status);
}

pf_type pf_store_register_struct(pf_store *store, const pf_struct_desc *desc) {
    return pf_private_register_struct(store, desc, NULL, 0);
}

pf_type pf_store_register_enum(pf_store *store, const pf_enum_desc *desc) {
    pfi_registration *registration = start_registration(store, desc);
    if (!registration)
        return 0;
    return finish_registration(store, registration,
                               copy_enum(&registration->arena, desc, &registration->definition));
}

/* A store is const to its user while its locks are taken, and its container types made. */
static pfi_registry *registry_of(const pf_store *store) {
    return (pfi_registry *)&store->registry;
}

pf_type pf_store_find_type(const pf_store *store, const char *name) {
    if (!pfi_given(store, "the store") || !pfi_given(name, "the name"))
        return 0;
    pfi_text text = pfi_text_of(name);
    pfi_schema *schema = pfi_registry_current(registry_of(store));
    const pfi_type *type = pfi_schema_find(schema, text);
    pf_type id = type ? type->id : 0;
    if (!type && strchr(name, '<')) {
        (void)pfi_registry_add_expression(registry_of(store), text, &id);
    } else if (!type) {
        pfi_nearest nearest = {.wanted = text};
        pfi_schema_offer_names(schema, &nearest);
        (void)PFI_FAIL(PF_ERROR_NOT_FOUND, "unknown type '%.*s'%s", PFI_SHOW(text),
                       pfi_nearest_hint(&nearest));
    }
    pfi_schema_release(schema);
    return id;
}

const char *pf_store_type_name(const pf_store *store, pf_type type) {
    if (!pfi_given(store, "the store"))
        return NULL;
    pfi_schema *schema = pfi_registry_current(registry_of(store));
    const pfi_type *found = pfi_schema_type(schema, type);
    pfi_schema_release(schema);
    if (found)
        return found->name.text.data;
    (void)pfi_fail_unknown_type_id(type);
    return NULL;
}
