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
 * Reports that, and gives how many of the pairs after this one are such pieces. */
static size_t report_split_type(pfi_yaml_reader *out, const pfi_yaml *mapping, size_t pair) {
    pfi_yaml *value = pfi_yaml_value(mapping, pair);
    long open = value->plain ? open_brackets(value->text) : 0;
    size_t next = pair + 1;
    for (; open > 0 && next < mapping->count && pfi_yaml_empty(pfi_yaml_value(mapping, next));
         next++)
        open += open_brackets(pfi_yaml_key(mapping, next)->text);
    if (next > pair + 1)
        pfi_yaml_fault(out, value, PF_ERROR_FORMAT,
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
        pfi_yaml_read_value(out, field->type, value);
    }
    out->owner = pfi_text_of("");
}

static void write_field_details(pfi_yaml_reader *out, const pfi_type *owner, pfi_yaml *name,
                                pfi_yaml *details) {
    enum {
        TYPE,
        DEFAULT,
        KEEP,
        TRANSIENT,
        STATE,
        RENAMED_FROM,
        COUNT
    };
    static const char *const keys[COUNT] = {"type",      "default", "keep",
                                            "transient", "state",   "renamed_from"};
    size_t faults = out->faults->count;
    for (size_t pair = 0; pair < details->count; pair++) {
        pfi_yaml *key = pfi_yaml_key(details, pair), *value = pfi_yaml_value(details, pair);
        if (pfi_report_split_number(out, details, pair))
            continue;
        size_t which = pfi_yaml_keyword(out, key, keys, COUNT, "a field");
        if (which != DEFAULT && which != COUNT)
            pfi_yaml_pack_key(out, key->text, key);
        if (which == TYPE) {
            pfi_yaml_pack_name(out, value, "a type");
            pair += report_split_type(out, details, pair);
        } else if (which == DEFAULT) {
            write_default(out, owner, name, key, value);
        } else if (which == RENAMED_FROM) {
            pfi_yaml_pack_names(out, value, "a former name");
        } else if (which != COUNT) {
            pfi_yaml_read_bool(out, value);
        }
    }
    if (out->faults->count == faults && !pfi_yaml_find(details, "type"))
        pfi_yaml_fault(out, name, PF_ERROR_FORMAT, "the field '%.*s' has no 'type'",
                       PFI_SHOW(name->text));
}

static void write_fields(pfi_yaml_reader *out, const pfi_type *owner, pfi_yaml *fields) {
    if (!pfi_yaml_require(out, fields, PFI_YAML_MAPPING, "a mapping of fields by name"))
        return;
    msgpack_pack_array(&out->writer.packer, fields->count);
    for (size_t pair = 0; pair < fields->count; pair++) {
        pfi_yaml *name = pfi_yaml_key(fields, pair), *value = pfi_yaml_value(fields, pair);
        pfi_open_map map = pfi_yaml_open_map(out);
        write_name(out, name, "a field's name");
        if (value->kind == PFI_YAML_MAPPING) {
            write_field_details(out, owner, name, value);
        } else {
            pfi_yaml_pack_key(out, pfi_text_of("type"), value);
            pfi_yaml_pack_name(out, value, "a type");
            pair += report_split_type(out, fields, pair);
        }
        pfi_yaml_close_map(out, map);
    }
}

/* `named` if the name was the key of these details, and is not among them. */
static void write_enum_details(pfi_yaml_reader *out, pfi_yaml *details, bool named) {
    enum {
        VALUE,
        RENAMED_FROM,
        NAME,
        COUNT
    };
    static const char *const keys[COUNT] = {"value", "renamed_from", "name"};
    size_t count = named ? NAME : COUNT, faults = out->faults->count;
    for (size_t pair = 0; pair < details->count; pair++) {
        pfi_yaml *key = pfi_yaml_key(details, pair), *value = pfi_yaml_value(details, pair);
        size_t which = pfi_yaml_keyword(out, key, keys, count, "an enum value");
        if (which == count)
            continue;
        pfi_yaml_pack_key(out, key->text, key);
        if (which == VALUE)
            pfi_yaml_read_integer(out, value, true, sizeof(int32_t));
        else if (which == RENAMED_FROM)
            pfi_yaml_pack_names(out, value, "a former name");
        else
            pfi_yaml_pack_name(out, value, "an enum value's name");
    }
    if (!named && out->faults->count == faults && !pfi_yaml_find(details, "name"))
        pfi_yaml_fault(out, details, PF_ERROR_FORMAT, "the enum value has no 'name'");
}

/* Either may be null: `name` if the details have it, and `details` if there are none. */
static void write_enum_value(pfi_yaml_reader *out, pfi_yaml *name, pfi_yaml *details) {
    pfi_open_map map = pfi_yaml_open_map(out);
    if (name)
        write_name(out, name, "an enum value's name");
    if (details && details->kind == PFI_YAML_MAPPING) {
        write_enum_details(out, details, name != NULL);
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

static void write_type_details(pfi_yaml_reader *out, pfi_yaml *name, pfi_yaml *details) {
    enum {
        FIELDS,
        ENUM,
        RENAMED_FROM,
        COUNT
    };
    static const char *const keys[COUNT] = {"fields", "enum", "renamed_from"};
    const pfi_type *type = out->schema ? pfi_schema_find(out->schema, name->text) : NULL;
    for (size_t pair = 0; pair < details->count; pair++) {
        pfi_yaml *key = pfi_yaml_key(details, pair), *value = pfi_yaml_value(details, pair);
        size_t which = pfi_yaml_keyword(out, key, keys, COUNT, "a type");
        if (which == COUNT)
            continue;
        pfi_yaml_pack_key(out, key->text, key);
        if (which == FIELDS)
            write_fields(out, type, value);
        else if (which == ENUM)
            write_enum(out, value);
        else
            pfi_yaml_pack_names(out, value, "a former name");
    }
    bool has_fields = pfi_yaml_find(details, "fields"), has_enum = pfi_yaml_find(details, "enum");
    if (has_fields && has_enum)
        pfi_yaml_fault(out, name, PF_ERROR_FORMAT, "the type '%.*s' has both 'fields' and 'enum'",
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
