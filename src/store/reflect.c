/* Describing a schema's types in the public structs of a reflection. */
#include "store/store.h"

#include <prefab/reflect.h>
#include <stdlib.h>

/* It lies in its own arena. Names and defaults are the schema's. */
struct pf_reflection {
    pfi_arena arena;
    pf_store *store; /* retained */
    pfi_schema *schema;
    pf_type_info *by_id;      /* all zero for an id with no type */
    const pfi_type **ordered; /* each after its parts */
    size_t count;
};

static pf_status list_former_names(pfi_arena *arena, const pfi_name *name,
                                   const char *const **result) {
    static const char *const none[] = {NULL};
    *result = none;
    if (name->former_count == 0)
        return PF_OK;
    const char **names = pfi_arena_allocate(arena, name->former_count + 1, sizeof *names);
    if (!names)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < name->former_count; i++)
        names[i] = name->former[i].data;
    *result = names;
    return PF_OK;
}

static pf_status describe_fields(pf_reflection *reflection, const pfi_type *type,
                                 pf_type_info *info) {
    pf_field_info *fields =
        pfi_arena_allocate(&reflection->arena, type->field_count, sizeof *fields);
    if (!fields)
        return PF_ERROR_MEMORY;
    for (uint32_t i = 0; i < type->field_count; i++) {
        const pfi_field *field = &type->fields[i];
        fields[i] = (pf_field_info){.name = field->name.text.data,
                                    .type = &reflection->by_id[field->type->id],
                                    .offset = field->offset,
                                    .flags = field->flags,
                                    .description = field->description,
                                    .range = field->range};
        PFI_TRY(list_former_names(&reflection->arena, &field->name, &fields[i].renamed_from));
    }
    info->fields = fields;
    info->field_count = type->field_count;
    return PF_OK;
}

static pf_status describe_values(pfi_arena *arena, const pfi_type *type, pf_type_info *info) {
    pf_enum_value_desc *values = pfi_arena_allocate(arena, type->value_count, sizeof *values);
    if (!values)
        return PF_ERROR_MEMORY;
    for (uint32_t i = 0; i < type->value_count; i++) {
        values[i].name = type->values[i].name.text.data;
        values[i].description = type->values[i].description;
        values[i].value = type->values[i].value;
        PFI_TRY(list_former_names(arena, &type->values[i].name, &values[i].renamed_from));
    }
    info->values = values;
    info->value_count = type->value_count;
    return PF_OK;
}

static pf_status describe(pf_reflection *reflection, const pfi_type *type) {
    pf_type_info *info = &reflection->by_id[type->id];
    bool built_in = type->id < PFI_BUILTIN_COUNT;
    *info = (pf_type_info){.id = type->id,
                           .kind = type->kind,
                           .name = type->name.text.data,
                           .size = type->size,
                           .alignment = type->alignment,
                           .built_in = built_in,
                           .registered = type->registered && !built_in,
                           .description = type->description,
                           .shared = type->shared.data,
                           .defaults = reflection->schema->defaults[type->id]};
    /* What an `any` holds, and how many bytes are opaque, are not elements to a caller. */
    if (type->element && type->kind != PF_KIND_ANY) {
        info->element = &reflection->by_id[type->element->id];
        info->key = type->key ? &reflection->by_id[type->key->id] : NULL;
        info->count = type->count;
    }
    if (type->kind == PF_KIND_STRUCT)
        PFI_TRY(describe_fields(reflection, type, info));
    if (type->kind == PF_KIND_ENUM)
        PFI_TRY(describe_values(&reflection->arena, type, info));
    return list_former_names(&reflection->arena, &type->name, &info->renamed_from);
}

static int by_depth_and_name(const void *first, const void *second) {
    const pfi_type *a = *(const pfi_type *const *)first, *b = *(const pfi_type *const *)second;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    return strcmp(a->name.text.data, b->name.text.data);
}

static pf_status describe_all(pf_reflection *reflection) {
    const pfi_schema *schema = reflection->schema;
    pfi_arena *arena = &reflection->arena;
    reflection->by_id = pfi_arena_allocate(arena, schema->count, sizeof *reflection->by_id);
    reflection->ordered = pfi_arena_allocate(arena, schema->count, sizeof *reflection->ordered);
    if (!reflection->by_id || !reflection->ordered)
        return PF_ERROR_MEMORY;
    for (pf_type id = 1; id < schema->count; id++) {
        if (!schema->types[id])
            continue;
        PFI_TRY(describe(reflection, schema->types[id]));
        reflection->ordered[reflection->count++] = schema->types[id];
    }
    qsort((void *)reflection->ordered, reflection->count, sizeof *reflection->ordered,
          by_depth_and_name);
    return PF_OK;
}

pf_reflection *pf_reflection_open(const pf_store *store) {
    if (!pfi_given(store, "store"))
        return NULL;
    pfi_arena arena = {.allocator = &store->registry.allocator};
    pf_reflection *reflection = pfi_arena_allocate(&arena, 1, sizeof *reflection);
    if (!reflection)
        return NULL;
    reflection->arena = arena;
    /* A store is const to its user while its locks are taken. */
    reflection->store = pfi_store_retain((pf_store *)store);
    reflection->schema = pfi_registry_current(&reflection->store->registry);
    if (describe_all(reflection) == PF_OK)
        return reflection;
    pf_reflection_close(reflection);
    return NULL;
}

void pf_reflection_close(pf_reflection *reflection) {
    if (!reflection)
        return;
    pfi_schema_release(reflection->schema);
    pf_store *store = reflection->store;
    pfi_arena arena = reflection->arena;
    pfi_arena_free(&arena);
    pfi_store_release(store);
}

size_t pf_reflection_count(const pf_reflection *reflection) {
    return pfi_given(reflection, "reflection") ? reflection->count : 0;
}

const pf_type_info *pf_reflection_at(const pf_reflection *reflection, size_t position) {
    if (!reflection)
        (void)PFI_FAIL_NULL("reflection");
    else if (position >= reflection->count)
        (void)PFI_FAIL(PF_ERROR_ARGUMENT, "position %zu is past the store's %zu types", position,
                       reflection->count);
    else
        return &reflection->by_id[reflection->ordered[position]->id];
    return NULL;
}

const pf_type_info *pf_reflection_type(const pf_reflection *reflection, pf_type type) {
    if (!reflection)
        (void)PFI_FAIL_NULL("reflection");
    else if (!pfi_schema_type(reflection->schema, type))
        (void)pfi_fail_unknown_type_id(type);
    else
        return &reflection->by_id[type];
    return NULL;
}
