/* Making and comparing the defaults of a schema's types. */
#include "types/schema/builder.h"

static void copy_plain(const pfi_type *type, uint8_t *to, const uint8_t *from) {
    if (type->kind == PF_KIND_STRUCT) {
        for (const pfi_field *at = type->fields; at < type->fields + type->field_count; at++)
            if (!(at->flags & PF_FIELD_TRANSIENT))
                copy_plain(at->type, to + at->offset, from + at->offset);
    } else if (type->kind == PF_KIND_ARRAY) {
        for (size_t offset = 0; offset < type->size; offset += type->element->size)
            copy_plain(type->element, to + offset, from + offset);
    } else if (type->holds == 0 && type->kind != PF_KIND_OPAQUE) {
        memcpy(to, from, type->size);
    }
}

void pfi_copy_plain_fields(const pfi_type *type, void *to, const void *from) {
    for (const pfi_field *at = type->fields; at < type->fields + type->field_count; at++)
        copy_plain(at->type, (uint8_t *)to + at->offset, (const uint8_t *)from + at->offset);
}

static pf_status read_field_default(pfi_builder *builder, const pfi_named_type *named,
                                    const pfi_member_pair *pair, const pfi_type *type,
                                    void *value) {
    pfi_heap *heap = &builder->schema->storage->defaults->heap;
    if (pair->registered && pair->registered->default_text.length > 0)
        PFI_TRY(pfi_string_make(heap, pair->registered->default_text, value));
    if (!pair->declared || !pair->declared->stored_default)
        return PF_OK;
    pf_status status = builder->build.declared->read_default(
        named->declared->origin, pair->declared->stored_default, heap, builder->build.faults->log,
        type, value);
    if (status != PF_OK) {
        pfi_error_context("the default of field '%.*s' of '%.*s'", PFI_SHOW(pair->name.text),
                          PFI_SHOW(named->name.text));
        pfi_error_place(pair->declared->default_place);
    }
    return pfi_builder_note(builder, NULL, status);
}

/* Over the defaults of its fields' types: the program's, then the declaration's. */
static pf_status fill_struct(pfi_builder *builder, const pfi_named_type *named, uint8_t *value) {
    const pfi_type *type = named->type;
    if (named->registered && named->registered->defaults)
        pfi_copy_plain_fields(type, value, named->registered->defaults);
    for (uint32_t i = 0; i < type->field_count; i++)
        PFI_TRY(read_field_default(builder, named, &named->pairs[i], type->fields[i].type,
                                   value + type->fields[i].offset));
    /* A file's reader checks the fields that it declares, since only it knows if one has a
     * default. */
    for (uint32_t i = 0; i < type->field_count; i++) {
        const pfi_field *field = &type->fields[i];
        if (named->pairs[i].declared ||
            pfi_range_check(&field->range, field->type, value + field->offset) == PF_OK)
            continue;
        pfi_error_context("the default of field '%.*s' of '%.*s'", PFI_SHOW(field->name.text),
                          PFI_SHOW(named->name.text));
        PFI_TRY(pfi_builder_note(builder, NULL, PF_ERROR_TYPE));
    }
    return PF_OK;
}

/* The first that a file declares, so that a program and a tool read its files alike. */
static int32_t first_value(const pfi_named_type *named) {
    const pfi_member *first = NULL;
    int32_t value = named->type->values[0].value;
    for (uint32_t i = 0; i < named->type->value_count; i++) {
        const pfi_member *declared = named->pairs[i].declared;
        if (declared && (!first || declared < first)) {
            first = declared;
            value = named->type->values[i].value;
        }
    }
    return value;
}

static pf_status make_default(pfi_builder *builder, pfi_built built) {
    pfi_defaults *defaults = builder->schema->storage->defaults;
    pfi_default *entry = pfi_arena_allocate(&defaults->arena, 1, sizeof *entry);
    void *value = entry ? pfi_arena_allocate(&defaults->arena, 1, built.type->size) : NULL;
    if (!value)
        return PF_ERROR_MEMORY;
    *entry = (pfi_default){built.type, value, defaults->first};
    defaults->first = entry;
    /* While the type has no default, this makes one from those of its parts. */
    builder->schema->defaults[built.type->id] = NULL;
    PFI_TRY(pfi_value_init(&defaults->heap, built.type, value));
    builder->schema->defaults[built.type->id] = value;
    if (built.type->kind == PF_KIND_ENUM)
        *(int32_t *)value = first_value(built.named);
    return built.type->kind == PF_KIND_STRUCT ? fill_struct(builder, built.named, value) : PF_OK;
}

static pf_status fail_too_large(pfi_built built) {
    const pfi_definition *declared = built.named ? built.named->declared : NULL;
    return PFI_FAIL_AT(PF_ERROR_LIMIT, declared ? declared->place : (pfi_place){0},
                       "with '%.*s', the defaults of all types take over %u MiB",
                       PFI_SHOW(built.type->name.text), PFI_MAX_DEFAULTS_MIB);
}

pf_status pfi_builder_make_defaults(pfi_builder *builder) {
    pfi_defaults *defaults = builder->schema->storage->defaults;
    pfi_heap *heap = &defaults->heap;
    pf_status status = PF_OK;
    heap->schema = builder->schema;
    for (size_t i = 0; status == PF_OK && i < builder->built.count; i++) {
        status = make_default(builder, builder->built.items[i]);
        if (defaults->budget.exceeded)
            status = fail_too_large(builder->built.items[i]);
    }
    /* A later schema may keep these defaults after this one is gone. */
    heap->schema = NULL;
    return status;
}

/* Field by field, since pfi_value_equal passes over transient ones. A compound's default follows
 * from those of its parts. */
static bool defaults_equal(const pfi_type *type, const uint8_t *a, const uint8_t *b) {
    if (type->kind == PF_KIND_ENUM)
        return memcmp(a, b, type->size) == 0;
    for (uint32_t i = 0; i < type->field_count; i++) {
        const pfi_field *field = &type->fields[i];
        if (field->type->kind != PF_KIND_OPAQUE &&
            !pfi_value_equal(field->type, a + field->offset, b + field->offset))
            return false;
    }
    return true;
}

bool pfi_schemas_equal(const pfi_schema *a, const pfi_schema *b) {
    if (a->count != b->count)
        return false;
    for (pf_type id = 1; id < a->count; id++)
        if (a->types[id] != b->types[id])
            return false;
    for (pf_type id = 1; id < a->count; id++)
        if (a->types[id] && !defaults_equal(a->types[id], a->defaults[id], b->defaults[id]))
            return false;
    return true;
}
