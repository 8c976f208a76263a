/* Building types in the order of their dependencies, without recursing from type to type. */
#include "types/schema/builder.h"

#include <stdio.h>

/* Finding the nearest name reads every name, so a flood of faults goes without. */
#define MAX_HINTS 100
#define CYCLE_TEXT_SIZE 600

/* Puts the descriptor in the staged schema, or frees it for an identical one from the past. */
static pf_status adopt(pfi_builder *builder, pfi_descriptor *descriptor,
                       const pfi_named_type *named, const pfi_type **result) {
    const pfi_type *type = pfi_history_identical(builder->build.history, &descriptor->type);
    if (type) {
        pfi_descriptors_free(descriptor);
    } else {
        type = &descriptor->type;
        descriptor->next = builder->schema->storage->fresh;
        builder->schema->storage->fresh = descriptor;
    }
    PFI_TRY(PFI_PUSH(builder->allocator, &builder->built, (pfi_built){type, named}));
    PFI_TRY(pfi_schema_add(builder->schema, type));
    *result = type;
    return PF_OK;
}

static pf_status make_compound(pfi_builder *builder, pfi_compound compound,
                               const pfi_type **result) {
    *result = pfi_schema_compound(builder->schema, compound);
    if (*result)
        return PF_OK;
    pfi_descriptor *descriptor = NULL;
    PFI_TRY(pfi_descriptor_create_compound(builder->allocator, compound, &descriptor));
    descriptor->type.id = pfi_history_compound(builder->build.history, compound);
    pf_status status =
        descriptor->type.id ? PF_OK : pfi_schema_new_id(builder->schema, &descriptor->type.id);
    if (status == PF_OK)
        return adopt(builder, descriptor, NULL, result);
    pfi_descriptors_free(descriptor);
    return status;
}

/* It keeps its id when the struct is renamed. */
static pf_status make_shared(pfi_builder *builder, const pfi_name *name, const pfi_type **result) {
    *result = pfi_schema_shared(builder->schema, name);
    if (*result)
        return PF_OK;
    pfi_descriptor *descriptor = pfi_descriptor_create_shared(builder->allocator, name);
    if (!descriptor)
        return PF_ERROR_MEMORY;
    pfi_type *type = &descriptor->type;
    const pfi_type *current = pfi_schema_shared(builder->build.current, name);
    pf_type id =
        current ? current->id : pfi_history_named(builder->build.history, type->name.text);
    type->id = builder->schema->types[id] ? 0 : id;
    pf_status status = type->id ? PF_OK : pfi_schema_new_id(builder->schema, &type->id);
    if (status == PF_OK)
        return adopt(builder, descriptor, NULL, result);
    pfi_descriptors_free(descriptor);
    return status;
}

/* The names of the type that is or will be called so, and whether it is a struct; or null. */
static const pfi_name *names_of(const pfi_builder *builder, pfi_text name, bool *is_struct) {
    const pfi_named_type *named = pfi_names_find(&builder->type_names, name);
    if (named) {
        *is_struct = !(named->registered ? named->registered : named->declared)->is_enum;
        return &named->name;
    }
    const pfi_type *type = pfi_schema_named(builder->schema, name);
    *is_struct = type && type->kind == PF_KIND_STRUCT;
    return type ? &type->name : NULL;
}

static pf_status fail_unknown_type(const pfi_builder *builder, pfi_text name) {
    if (pfi_text_is(name, "list") || pfi_text_is(name, "map") || pfi_text_is(name, "array"))
        return PFI_FAIL(PF_ERROR_FORMAT,
                        "'%.*s' is incomplete; write list<T>, map<K, V> or array<T, N>",
                        PFI_SHOW(name));
    if (pfi_text_is(name, "shared"))
        return PFI_FAIL(PF_ERROR_FORMAT, "'shared' is incomplete; write shared<T>");
    pfi_nearest nearest = {.wanted = name};
    if (builder->build.faults->count < MAX_HINTS) {
        pfi_schema_offer_names(builder->build.base, &nearest);
        for (size_t i = 0; i < builder->type_count; i++)
            pfi_nearest_offer(&nearest, builder->types[i].name.text);
    }
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "unknown type '%.*s'%s", PFI_SHOW(name),
                    pfi_nearest_hint(&nearest));
}

static pf_status fail_cycle(const pfi_named_type *first) {
    char path[CYCLE_TEXT_SIZE] = "";
    size_t length = 0;
    for (const pfi_named_type *at = first; at && length < sizeof path; at = at->needs)
        length +=
            (size_t)snprintf(path + length, sizeof path - length, "%.*s.%.*s -> ",
                             PFI_SHOW(at->name.text), PFI_SHOW(at->pairs[at->resolved].name.text));
    return PFI_FAIL(PF_ERROR_CYCLE,
                    "a type cannot contain itself, even through a container: %s%s%.*s; use a "
                    "'ref' to another object, or 'any'",
                    path, length < sizeof path ? "" : "... -> ", PFI_SHOW(first->name.text));
}

/* One attempt at an expression. With no result, no error and nothing needed, a part is broken. */
typedef struct type_lookup {
    pfi_builder *builder;
    pf_status status;
    pfi_named_type *needed; /* to be built before the next attempt */
    /* A program registers its types one by one, and before it loads those of files. */
    bool shares_ahead;
} type_lookup;

static const pfi_type *look_up_name(void *context, pfi_text name) {
    type_lookup *lookup = context;
    const pfi_type *type = pfi_schema_named(lookup->builder->schema, name);
    if (type)
        return type;
    pfi_named_type *named = pfi_names_find(&lookup->builder->type_names, name);
    if (!named)
        lookup->status = fail_unknown_type(lookup->builder, name);
    else if (named->state == PFI_BUILD_STARTED)
        lookup->status = fail_cycle(named);
    else if (named->state == PFI_BUILD_WAITING)
        lookup->needed = named;
    return NULL;
}

static const pfi_type *look_up_compound(void *context, pfi_compound compound) {
    type_lookup *lookup = context;
    const pfi_type *type = NULL;
    lookup->status = make_compound(lookup->builder, compound, &type);
    return type;
}

static const pfi_type *look_up_shared(void *context, pfi_text name) {
    type_lookup *lookup = context;
    bool is_struct;
    const pfi_name *names = names_of(lookup->builder, name, &is_struct);
    const pfi_type *type = NULL;
    if (!names && !lookup->shares_ahead)
        lookup->status = fail_unknown_type(lookup->builder, name);
    else if (names && !is_struct)
        lookup->status = PFI_FAIL(PF_ERROR_TYPE, "'%.*s' is not a struct, so it cannot be shared",
                                  PFI_SHOW(name));
    else
        lookup->status =
            make_shared(lookup->builder, names ? names : &(pfi_name){.text = name}, &type);
    return type;
}

static const pfi_type *look_up(type_lookup *lookup, pfi_text expression) {
    return pfi_expression_resolve(
        expression, &(pfi_resolver){look_up_name, look_up_compound, look_up_shared, lookup});
}

static const pfi_type *look_up_field(type_lookup *lookup, const pfi_member *field) {
    if (field->type.data)
        return look_up(lookup, field->type);
    if (field->size > 0 && field->size <= PFI_MAX_TYPE_SIZE)
        return look_up_compound(
            lookup, (pfi_compound){.kind = PF_KIND_OPAQUE, .count = (uint32_t)field->size});
    lookup->status =
        PFI_FAIL(PF_ERROR_ARGUMENT, "an opaque field cannot have %zu bytes", field->size);
    return NULL;
}

/* Looks up the types of its fields, until one needs another named type built first. */
static pf_status resolve_fields(pfi_builder *builder, pfi_named_type *named) {
    for (; named->resolved < named->pair_count; named->resolved++) {
        pfi_member_pair *pair = &named->pairs[named->resolved];
        type_lookup lookup = {.builder = builder, .shares_ahead = true};
        const pfi_member *field = pair->registered;
        const pfi_type *type = NULL;
        if (field)
            type = pair->registered_type = look_up_field(&lookup, field);
        if (pair->declared && (type || !field)) {
            field = pair->declared;
            lookup.shares_ahead = false;
            type = pair->declared_type = look_up_field(&lookup, field);
        }
        named->needs = lookup.needed;
        if (named->needs)
            return PF_OK;
        if (!type)
            named->broken = true;
        if (lookup.status != PF_OK && field)
            pfi_error_in_field(&named->name, &pair->name, field->type_place);
        PFI_TRY(pfi_builder_note(builder, named, lookup.status));
    }
    return PF_OK;
}

static pf_status finish(pfi_builder *builder, pfi_named_type *named) {
    named->state = PFI_BUILD_FINISHED;
    if (named->broken)
        return PF_OK;
    pfi_descriptor *descriptor = pfi_descriptor_create(builder->allocator, &named->name);
    if (!descriptor)
        return PF_ERROR_MEMORY;
    pf_status status = pfi_builder_describe(builder, named, descriptor);
    if (status == PF_OK && !named->broken)
        return adopt(builder, descriptor, named, &named->type);
    pfi_descriptors_free(descriptor);
    return status;
}

static pf_status build_with_parts(pfi_builder *builder, pfi_named_type *named) {
    while (named) {
        if (named->state == PFI_BUILD_WAITING) {
            named->state = PFI_BUILD_STARTED;
            PFI_TRY(pfi_builder_match_members(builder, named));
        }
        PFI_TRY(resolve_fields(builder, named));
        if (named->needs) {
            named->needs->waiter = named;
            named = named->needs;
        } else {
            PFI_TRY(finish(builder, named));
            named = named->waiter;
            if (named)
                named->needs = NULL;
        }
    }
    return PF_OK;
}

/* A program may have containers of its own, so a container type lasts as long as its parts, even
 * if no field has it any more. The result is null if it cannot. */
static pf_status carry_over(pfi_builder *builder, const pfi_type *old, const pfi_type **result) {
    *result = builder->schema->types[old->id];
    if (!*result && old->shared.length > 0) {
        bool is_struct;
        const pfi_name *names = names_of(builder, old->shared, &is_struct);
        return is_struct ? make_shared(builder, names, result) : PF_OK;
    }
    if (*result || !pfi_type_is_compound(old) || !old->element)
        return PF_OK;
    pfi_compound compound = pfi_compound_of(old);
    PFI_TRY(carry_over(builder, old->element, &compound.element));
    if (old->key)
        PFI_TRY(carry_over(builder, old->key, &compound.key));
    if (!compound.element || (old->key && !compound.key))
        return PF_OK;
    pfi_saved_error saved;
    pfi_error_save(&saved);
    if (make_compound(builder, compound, result) == PF_ERROR_MEMORY)
        return PF_ERROR_MEMORY;
    if (!*result)
        (void)pfi_error_restore(&saved);
    return PF_OK;
}

static pf_status build_all(pfi_builder *builder) {
    const pfi_build *build = &builder->build;
    PFI_TRY(pfi_builder_match_types(builder));
    for (size_t i = 0; i < builder->type_count; i++)
        if (builder->types[i].state == PFI_BUILD_WAITING)
            PFI_TRY(build_with_parts(builder, &builder->types[i]));
    if (build->expression.length > 0) {
        type_lookup lookup = {.builder = builder};
        (void)look_up(&lookup, build->expression);
        PFI_TRY(lookup.status);
    }
    for (pf_type id = build->base->count; id < build->current->count; id++) {
        const pfi_type *carried;
        if (build->current->types[id])
            PFI_TRY(carry_over(builder, build->current->types[id], &carried));
    }
    return pfi_builder_make_defaults(builder);
}

pfi_schema *pfi_build_schema(const pfi_build *build) {
    const pf_allocator *allocator = build->base->storage->allocator;
    pfi_builder builder = {.build = *build,
                           .allocator = allocator,
                           .schema = pfi_schema_extend(build->base, build->current->count),
                           .scratch = {.allocator = allocator}};
    (void)pfi_faults_note(build->faults, builder.schema ? build_all(&builder) : PF_ERROR_MEMORY);
    PFI_ARRAY_FREE(allocator, &builder.built);
    pfi_arena_free(&builder.scratch);
    if (build->faults->count == 0)
        return builder.schema;
    pfi_schema_release(builder.schema);
    return NULL;
}
