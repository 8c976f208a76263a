/* Declaring a schema's types, as the program and the layers have them together. */
#include "store/document/document.h"

#include <math.h>
#include <stdlib.h>

typedef struct named_type {
    const pfi_type *type;
    const pfi_definition *declared; /* the highest declaration, or null */
} named_type;

typedef struct declarer {
    const pfi_schema *schema;
    pfi_writer writer;
    pfi_arena arena;
} declarer;

static void write_key(declarer *out, const char *key) {
    pfi_write_word(&out->writer, key);
}

/* Opens a map with the name's keys, and with room for `more`. */
static void open_named(declarer *out, const pfi_name *name, size_t more) {
    msgpack_pack_map(&out->writer.packer, 1U + (name->former_count > 0) + more);
    write_key(out, "name");
    pfi_write_text(&out->writer, name->text);
    if (name->former_count == 0)
        return;
    write_key(out, "renamed_from");
    msgpack_pack_array(&out->writer.packer, name->former_count);
    for (size_t i = 0; i < name->former_count; i++)
        pfi_write_text(&out->writer, name->former[i]);
}

static void write_flag(declarer *out, const char *key, bool set) {
    if (set) {
        write_key(out, key);
        msgpack_pack_true(&out->writer.packer);
    }
}

static void write_description(declarer *out, const char *description) {
    if (description) {
        write_key(out, "description");
        pfi_write_text(&out->writer, pfi_text_of(description));
    }
}

static void write_bound(declarer *out, const char *key, bool given, double bound) {
    if (!given)
        return;
    write_key(out, key);
    if (fabs(bound) < 0x1p53 && bound == (double)(int64_t)bound)
        msgpack_pack_int64(&out->writer.packer, (int64_t)bound);
    else
        msgpack_pack_double(&out->writer.packer, bound);
}

/* What reads the declarations has no program to register the struct later. */
static pf_status check_shared(const pfi_schema *schema, const pfi_type *type) {
    if (type->shared.length > 0 && !pfi_schema_component_named(schema, type->shared))
        return pfi_failure();
    if (type->kind == PF_KIND_MAP)
        PFI_TRY(check_shared(schema, type->key));
    return type->element && type->kind != PF_KIND_ANY ? check_shared(schema, type->element)
                                                      : PF_OK;
}

/* The default that the program gave a field, or null if that is the one of the field's type. */
static const void *registered_default(const pfi_schema *schema, const pfi_type *owner,
                                      const pfi_field *field) {
    const pfi_type *innermost = field->type;
    while (innermost->kind == PF_KIND_ARRAY)
        innermost = innermost->element;
    if (!owner->registered || pfi_field_absent(owner, field) || innermost->kind == PF_KIND_POINTER)
        return NULL;
    const void *value = (const char *)schema->defaults[owner->id] + field->offset;
    return pfi_value_equal(field->type, value, schema->defaults[field->type->id]) ? NULL : value;
}

/* A declared default stays as it was written: it may be partial, and it beats a program's. */
static pf_status write_field(declarer *out, const pfi_type *owner, const pfi_field *field,
                             const msgpack_object *declared) {
    const void *registered = declared ? NULL : registered_default(out->schema, owner, field);
    bool keep = field->flags & PF_FIELD_KEEP, transient = field->flags & PF_FIELD_TRANSIENT;
    bool state = field->flags & PF_FIELD_STATE;
    const pf_range *range = &field->range;
    if (check_shared(out->schema, field->type) != PF_OK) {
        pfi_error_context("field '%.*s' of '%.*s'", PFI_SHOW(field->name.text),
                          PFI_SHOW(owner->name.text));
        return pfi_failure();
    }
    open_named(out, &field->name,
               1U + keep + transient + state + (declared || registered) + range->has_minimum +
                   range->has_maximum + (field->description != NULL));
    write_key(out, "type");
    pfi_write_text(&out->writer, field->type->name.text);
    write_flag(out, "keep", keep);
    write_flag(out, "transient", transient);
    write_flag(out, "state", state);
    write_bound(out, "min", range->has_minimum, range->minimum);
    write_bound(out, "max", range->has_maximum, range->maximum);
    write_description(out, field->description);
    if (declared || registered)
        write_key(out, "default");
    if (declared)
        msgpack_pack_object(&out->writer.packer, *declared);
    if (!registered)
        return PF_OK;
    return pfi_encode(&(pfi_encoder){.writer = &out->writer, .schema = out->schema}, field->type,
                      registered);
}

static pf_status write_fields(declarer *out, named_type named) {
    const pfi_type *type = named.type;
    size_t count = (size_t)type->field_count + type->absent_count, opaque = 0;
    const void **defaults = (const void **)pfi_arena_allocate(&out->arena, count, sizeof(void *));
    if (!defaults)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; named.declared && i < named.declared->member_count; i++) {
        const pfi_member *member = &named.declared->members[i];
        const pfi_field *field = pfi_type_field(type, member->name.text);
        if (field)
            defaults[field - type->fields] = member->stored_default;
    }
    for (size_t i = 0; i < count; i++)
        opaque += type->fields[i].type->kind == PF_KIND_OPAQUE;
    write_key(out, "fields");
    msgpack_pack_array(&out->writer.packer, count - opaque);
    for (size_t i = 0; i < count; i++)
        if (type->fields[i].type->kind != PF_KIND_OPAQUE)
            PFI_TRY(write_field(out, type, &type->fields[i], defaults[i]));
    return PF_OK;
}

/* Where a program and a file number an enum differently, two values may want one number. */
static pf_status separate_numbers(pfi_arena *arena, pfi_enum_value *values, size_t count) {
    pfi_table taken;
    PFI_TRY(pfi_table_in_arena(arena, count, &taken));
    int32_t spare = 0;
    for (pfi_enum_value *at = values; at < values + count; at++) {
        while (pfi_table_at(&taken, pfi_hash_word((uint32_t)at->value)))
            at->value = spare++;
        pfi_table_put(&taken, pfi_hash_word((uint32_t)at->value), at);
    }
    return PF_OK;
}

/* The declared values come first, since the first is the default. */
static pf_status write_values(declarer *out, named_type named) {
    const pfi_type *type = named.type;
    size_t declared_count = named.declared ? named.declared->member_count : 0, count = 0;
    pfi_enum_value *values =
        pfi_arena_allocate(&out->arena, declared_count + type->value_count, sizeof *values);
    bool *listed = values ? pfi_arena_allocate(&out->arena, type->value_count, 1) : NULL;
    if (!listed)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < declared_count; i++) {
        const pfi_member *member = &named.declared->members[i];
        const pfi_enum_value *known = pfi_type_enum_named(type, member->name.text);
        pfi_enum_value *value = &values[count++];
        *value = known ? *known : (pfi_enum_value){member->name, member->value, NULL};
        if (known) {
            listed[known - type->values] = true;
        } else if (member->description.length > 0) {
            value->description = pfi_arena_duplicate(&out->arena, member->description.data,
                                                     member->description.length);
            if (!value->description)
                return PF_ERROR_MEMORY;
        }
    }
    for (size_t i = 0; i < type->value_count; i++)
        if (!listed[i])
            values[count++] = type->values[i];
    PFI_TRY(separate_numbers(&out->arena, values, count));

    write_key(out, "enum");
    msgpack_pack_array(&out->writer.packer, count);
    for (size_t i = 0; i < count; i++) {
        bool numbered = (size_t)values[i].value != i;
        open_named(out, &values[i].name, (size_t)numbered + (values[i].description != NULL));
        write_description(out, values[i].description);
        if (numbered) {
            write_key(out, "value");
            msgpack_pack_int32(&out->writer.packer, values[i].value);
        }
    }
    return PF_OK;
}

static int compare_types(const void *left, const void *right) {
    return pfi_name_order(((const named_type *)left)->type->name.text,
                          ((const named_type *)right)->type->name.text);
}

/* By name, since ids depend on what the store has held before. */
static pf_status write_types(declarer *out, const pfi_declared *declared, size_t first_layer) {
    const pfi_schema *schema = out->schema;
    named_type *types = pfi_arena_allocate(&out->arena, schema->count, sizeof *types);
    if (!types)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < declared->count; i++) {
        const pfi_type *type = pfi_schema_find(schema, declared->definitions[i].name.text);
        if (type)
            types[type->id].declared = &declared->definitions[i];
    }
    size_t count = 0;
    for (pf_type id = PFI_BUILTIN_COUNT; id < schema->count; id++) {
        named_type named = {schema->types[id], types[id].declared};
        if (named.type &&
            (named.type->kind == PF_KIND_STRUCT || named.type->kind == PF_KIND_ENUM) &&
            (!named.declared || named.declared->layer >= first_layer))
            types[count++] = named;
    }
    qsort(types, count, sizeof *types, compare_types);
    msgpack_pack_array(&out->writer.packer, count);
    for (size_t i = 0; i < count; i++) {
        open_named(out, &types[i].type->name, 1U + (types[i].type->description != NULL));
        write_description(out, types[i].type->description);
        PFI_TRY(types[i].type->kind == PF_KIND_ENUM ? write_values(out, types[i])
                                                    : write_fields(out, types[i]));
    }
    return out->writer.status;
}

pfi_source *pfi_declarations_write(const pf_allocator *allocator, const pfi_schema *schema,
                                   const pfi_layer_types *layers, size_t layer_count,
                                   size_t first) {
    pfi_declared *declared = pfi_declarations_read(allocator, layers, layer_count);
    if (!declared)
        return NULL;
    declarer out = {.schema = schema, .arena = {.allocator = allocator}};
    pfi_writer_init(&out.writer, allocator);
    pfi_source *source = NULL;
    if (write_types(&out, declared, first) == PF_OK)
        source = pfi_source_create(allocator, "", out.writer.bytes.items, out.writer.bytes.count,
                                   NULL, 0);
    pfi_writer_free(&out.writer);
    pfi_arena_free(&out.arena);
    declared->release(declared);
    return source;
}
