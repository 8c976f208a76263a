/* Turning a types file into the declarations that are its stored form. */
#include "text/read/reader.h"

/* How many '<' are still open at the end of the text. */
static long open_brackets(pfi_text text) {
    long open = 0;
    for (size_t at = 0; at < text.length; at++)
        open += (text.data[at] == '<') - (text.data[at] == '>');
    return open;
}

/* In "{type: map<string, i32>}", YAML ends the value at the comma and takes the rest for a key.
 * This reports that, and gives how many of the pairs after this one are such pieces. */
static size_t write_field_type(pfi_yaml_reader *out, const pfi_yaml *mapping, size_t pair) {
    pfi_yaml *value = pfi_yaml_value(mapping, pair);
    pfi_yaml_pack_name(out, value, "a type");
    long open = value->plain ? open_brackets(value->text) : 0;
    size_t next = pair + 1;
    for (; open > 0 && next < mapping->count && pfi_yaml_empty(pfi_yaml_value(mapping, next));
         next++)
        open += open_brackets(pfi_yaml_key(mapping, next)->text);
    if (next > pair + 1)
        PFI_YAML_FAULT(out, value, PF_ERROR_FORMAT,
                       "inside { } the type '%.*s, %.*s' is split at its comma; add quotes "
                       "around it",
                       PFI_SHOW(value->text), PFI_SHOW(pfi_yaml_key(mapping, pair + 1)->text));
    return next - pair - 1;
}

static void write_name(pfi_yaml_reader *out, pfi_yaml *name, const char *wanted) {
    pfi_yaml_pack_key(out, pfi_text_of("name"), name);
    pfi_yaml_pack_name(out, name, wanted);
}

static void write_default(pfi_yaml_reader *out, const pfi_type *owner, pfi_yaml *name,
                          pfi_yaml *key, pfi_yaml *value) {
    const pfi_field *field = owner ? pfi_type_field(owner, name->text) : NULL;
    if (!field)
        return;
    out->owner = owner->name.text;
    out->field = name->text;
    if (pfi_type_lacks_text(field->type)) {
        pfi_yaml_warn(out, key, "a pointer cannot be set from text; the default is ignored");
    } else {
        pfi_yaml_pack_key(out, key->text, key);
        out->range = &field->range;
        pfi_yaml_read_value(out, field->type, value);
        out->range = NULL;
    }
    out->owner = pfi_text_of("");
}

/* A field with no `default` has the program's or its type's, which its range may shut out. */
static void check_unwritten_default(pfi_yaml_reader *out, const pfi_type *owner, pfi_yaml *name) {
    const pfi_field *field = owner ? pfi_type_field(owner, name->text) : NULL;
    if (!field || pfi_field_absent(owner, field) ||
        pfi_range_check(&field->range, field->type,
                        (const char *)out->schema->defaults[owner->id] + field->offset) == PF_OK)
        return;
    pfi_error_context("the field '%.*s' needs a 'default'", PFI_SHOW(name->text));
    pfi_yaml_blame(out, name);
}

static void write_bound(pfi_yaml_reader *out, pfi_yaml *value) {
    pfi_integer integer;
    if (pfi_parse_integer(value->text, &integer))
        pfi_write_integer(&out->writer, integer);
    else
        pfi_yaml_read_float(out, value, sizeof(double));
}

/* A type, a field or an enum value, and the keys that its details may have. */
typedef struct declaration {
    const char *what, *keys[9];
    size_t key_count;
} declaration;

static const declaration a_type = {"a type", {"fields", "enum", "renamed_from", "description"}, 4};
static const declaration a_field = {
    "a field",
    {"type", "default", "keep", "transient", "state", "renamed_from", "description", "min", "max"},
    9};
static const declaration a_named_value = {
    "an enum value", {"value", "renamed_from", "description"}, 3};
static const declaration a_listed_value = {
    "an enum value", {"value", "renamed_from", "name", "description"}, 4};

static bool write_details(pfi_yaml_reader *out, const declaration *sort, const pfi_type *owner,
                          pfi_yaml *name, pfi_yaml *details);

static void write_fields(pfi_yaml_reader *out, const pfi_type *owner, pfi_yaml *fields) {
    if (!pfi_yaml_require(out, fields, PFI_YAML_MAPPING, "a mapping of fields by name"))
        return;
    msgpack_pack_array(&out->writer.packer, fields->count);
    for (size_t pair = 0; pair < fields->count; pair++) {
        pfi_yaml *name = pfi_yaml_key(fields, pair), *value = pfi_yaml_value(fields, pair);
        pfi_open_map map = pfi_yaml_open_map(out);
        write_name(out, name, "a field's name");
        if (value->kind != PFI_YAML_MAPPING) {
            pfi_yaml_pack_key(out, pfi_text_of("type"), value);
            pair += write_field_type(out, fields, pair);
        } else if (write_details(out, &a_field, owner, name, value) &&
                   !pfi_yaml_find(value, "type")) {
            PFI_YAML_FAULT(out, name, PF_ERROR_FORMAT, "the field '%.*s' has no 'type'",
                           PFI_SHOW(name->text));
        }
        if (!pfi_yaml_find(value, "default"))
            check_unwritten_default(out, owner, name);
        pfi_yaml_close_map(out, map);
    }
}

/* Either may be null: `name` if the details have it, and `details` if there are none. */
static void write_enum_value(pfi_yaml_reader *out, pfi_yaml *name, pfi_yaml *details) {
    pfi_open_map map = pfi_yaml_open_map(out);
    if (name)
        write_name(out, name, "an enum value's name");
    if (details && details->kind == PFI_YAML_MAPPING) {
        if (write_details(out, name ? &a_named_value : &a_listed_value, NULL, name, details) &&
            !name && !pfi_yaml_find(details, "name"))
            PFI_YAML_FAULT(out, details, PF_ERROR_FORMAT, "the enum value has no 'name'");
    } else if (details && !pfi_yaml_null(details)) {
        pfi_yaml_pack_key(out, pfi_text_of("value"), details);
        pfi_yaml_read_integer(out, details, true, sizeof(int32_t));
    }
    pfi_yaml_close_map(out, map);
}

static void write_enum(pfi_yaml_reader *out, pfi_yaml *values) {
    bool by_name = values->kind == PFI_YAML_MAPPING;
    if (!by_name && !pfi_yaml_require(out, values, PFI_YAML_SEQUENCE, "a list of names"))
        return;
    msgpack_pack_array(&out->writer.packer, values->count);
    for (size_t i = 0; i < values->count; i++) {
        if (by_name)
            write_enum_value(out, pfi_yaml_key(values, i), pfi_yaml_value(values, i));
        else if (values->items[i]->kind == PFI_YAML_MAPPING)
            write_enum_value(out, NULL, values->items[i]);
        else
            write_enum_value(out, values->items[i], NULL);
    }
}

/* `owner` is the type that is being declared, if it is known yet. False after a fault. */
static bool write_details(pfi_yaml_reader *out, const declaration *sort, const pfi_type *owner,
                          pfi_yaml *name, pfi_yaml *details) {
    size_t faults = out->faults->count;
    for (size_t pair = 0; pair < details->count; pair++) {
        pfi_yaml *key = pfi_yaml_key(details, pair), *value = pfi_yaml_value(details, pair);
        if ((sort == &a_field && pfi_report_split_number(out, details, pair)) ||
            pfi_yaml_keyword(out, key, sort->keys, sort->key_count, sort->what) == sort->key_count)
            continue;
        if (pfi_text_is(key->text, "default")) {
            write_default(out, owner, name, key, value);
            continue;
        }
        pfi_yaml_pack_key(out, key->text, key);
        if (pfi_text_is(key->text, "type"))
            pair += write_field_type(out, details, pair);
        else if (pfi_text_is(key->text, "fields"))
            write_fields(out, owner, value);
        else if (pfi_text_is(key->text, "enum"))
            write_enum(out, value);
        else if (pfi_text_is(key->text, "value"))
            pfi_yaml_read_integer(out, value, true, sizeof(int32_t));
        else if (pfi_text_is(key->text, "name"))
            pfi_yaml_pack_name(out, value, "an enum value's name");
        else if (pfi_text_is(key->text, "renamed_from"))
            pfi_yaml_pack_names(out, value, "a former name");
        else if (pfi_text_is(key->text, "min") || pfi_text_is(key->text, "max"))
            write_bound(out, value);
        else if (!pfi_text_is(key->text, "description"))
            pfi_yaml_read_bool(out, value);
        else if (pfi_yaml_require(out, value, PFI_YAML_SCALAR, "text"))
            pfi_yaml_pack_text(out, value->text, value);
    }
    return out->faults->count == faults;
}

static void write_type_details(pfi_yaml_reader *out, pfi_yaml *name, pfi_yaml *details) {
    const pfi_type *type = out->schema ? pfi_schema_find(out->schema, name->text) : NULL;
    write_details(out, &a_type, type, name, details);
    bool has_fields = pfi_yaml_find(details, "fields"), has_enum = pfi_yaml_find(details, "enum");
    if (has_fields && has_enum)
        PFI_YAML_FAULT(out, name, PF_ERROR_FORMAT, "the type '%.*s' has both 'fields' and 'enum'",
                       PFI_SHOW(name->text));
    if (!has_fields && !has_enum) {
        pfi_yaml_pack_key(out, pfi_text_of("fields"), name);
        msgpack_pack_array(&out->writer.packer, 0);
    }
}

static void write_types(pfi_yaml_reader *out, pfi_yaml *root) {
    if (!pfi_yaml_require(out, root, PFI_YAML_MAPPING, "a mapping of types by name"))
        return;
    msgpack_pack_array(&out->writer.packer, root->count);
    for (size_t pair = 0; pair < root->count; pair++) {
        pfi_yaml *name = pfi_yaml_key(root, pair), *details = pfi_yaml_value(root, pair);
        pfi_open_map map = pfi_yaml_open_map(out);
        write_name(out, name, "a type's name");
        if (pfi_yaml_require(out, details, PFI_YAML_MAPPING, "a mapping with 'fields' or 'enum'"))
            write_type_details(out, name, details);
        pfi_yaml_close_map(out, map);
    }
}

pfi_source *pfi_types_from_text(const pfi_text_options *options, pfi_text_file file,
                                pfi_faults *faults) {
    pfi_yaml_reader out;
    pfi_yaml *root =
        pfi_yaml_reader_begin(&out, options->allocator, options->schema, file, faults);
    if (root)
        write_types(&out, root);
    pfi_source *source = pfi_yaml_reader_source(&out);
    pfi_yaml_reader_end(&out);
    return source;
}
