/* A JSON Schema for the values of each type, in every spelling that a file may use. */
#include "codegen/json_schema.h"

#include "text/text.h"

#include <ctype.h>
#include <math.h>

/* Structs of structs multiply their field paths. Past this many, any ending is accepted. */
#define MAX_PATHS 256

#define NOT_FINITE "^\\s*[-+]?\\.?([iI][nN][fF]([iI][nN][iI][tT][yY])?|[nN][aA][nN])\\s*$"
#define FLAG                                                                                      \
    "^\\s*([tT][rR][uU][eE]|[fF][aA][lL][sS][eE]|[yY][eE][sS]|[nN][oO]|[oO][nN]|[oO][fF][fF])"    \
    "\\s*$"
#define SEGMENT "([^.\\\\]|\\\\.)+"

static const char *const axes[] = {"x", "y", "z", "w"};

/* A definition's name is part of a URI, so all but letters and digits are spelled in hex. */
static const char *definition_of(schema_writer *out, const char *sort, const pfi_type *type) {
    pfi_text name = type->name.text;
    char *plain = pfi_arena_allocate(&out->arena, name.length + 1, sizeof "-FF"), *to = plain;
    out->failed |= !plain;
    for (size_t i = 0; plain && i < name.length; i++) {
        unsigned char letter = (unsigned char)name.data[i];
        if (isalnum(letter) || letter == '_')
            *to++ = (char)letter;
        else
            to += snprintf(to, sizeof "-FF", "-%02X", letter);
    }
    return schema_format(out, "%s.%s", sort, plain ? plain : "");
}

const char *schema_names_definition(schema_writer *out, const pfi_type *data) {
    return data ? definition_of(out, "data", data) : "prefabName";
}

static json_t *bound(double number) {
    return fabs(number) < 0x1p53 && number == floor(number) ? json_integer((json_int_t)number)
                                                            : json_real(number);
}

/* A scalar is read from its text, so a number may be in quotes. */
static json_t *number(schema_writer *out, const pfi_type *type, const pf_range *range) {
    bool whole = type->kind != PF_KIND_FLOAT, is_signed = type->kind == PF_KIND_INT;
    json_t *schema =
        json_pack("{s[ss]ssss}", "type", whole ? "integer" : "number", "string", "pattern",
                  whole ? SCHEMA_NUMBER : SCHEMA_NUMBER "|" NOT_FINITE, "errorMessage",
                  whole ? "Expected a whole number." : "Expected a number.");
    double highest = (double)pfi_low_bits(type->size * 8 - is_signed);
    if (range && range->has_minimum)
        schema_put(out, schema, "minimum", bound(range->minimum));
    else if (whole)
        schema_put(out, schema, "minimum", bound(is_signed ? -highest - 1 : 0));
    if (range && range->has_maximum)
        schema_put(out, schema, "maximum", bound(range->maximum));
    else if (whole)
        schema_put(out, schema, "maximum", bound(highest));
    return schema;
}

static json_t *exactly(size_t count, json_t *items) {
    return json_pack("{sssosIsI}", "type", "array", "items", items, "minItems", (json_int_t)count,
                     "maxItems", (json_int_t)count);
}

static json_t *vector(schema_writer *out, const pfi_type *type, const pf_range *range) {
    json_t *element = schema_value(out, type->element, range), *members = json_object();
    for (size_t i = 0; i < type->count && i < PFI_COUNT_OF(axes); i++)
        schema_put(out, members, axes[i], json_incref(element));
    json_t *schema = exactly(type->count, element);
    schema_put(out, schema, "type", json_pack("[ss]", "array", "object"));
    schema_put(out, schema, "properties", members);
    schema_put(out, schema, "additionalProperties", json_false());
    return schema;
}

static json_t *enumeration(schema_writer *out, const pfi_type *type) {
    schema_names names = schema_names_start();
    json_t *descriptions = json_array();
    for (const pfi_enum_value *at = type->values; at < type->values + type->value_count; at++) {
        schema_names_add(out, names, &at->name);
        schema_append(out, descriptions, json_string(at->description ? at->description : ""));
    }
    const char *what = schema_format(out, "a value of %s", type->name.text.data);
    json_t *schema = schema_choice(out, names, true, what),
           *choices = json_object_get(schema, "anyOf");
    schema_put(out, json_array_get(choices, 0), "enumDescriptions", descriptions);
    return schema;
}

static json_t *prefab_name(schema_writer *out, const pfi_type *type) {
    const pfi_type *data = type->shared.length ? pfi_schema_find(out->types, type->shared) : NULL;
    return json_pack("{s[o{s[ss]si}]}", "anyOf",
                     schema_reference(out, schema_names_definition(out, data)), "type", "null",
                     "string", "maxLength", 0);
}

static json_t *map(schema_writer *out, const pfi_type *type, const pf_range *range) {
    json_t *key = schema_value(out, type->key, NULL);
    json_t *value = schema_value(out, type->element, range);
    json_t *schema =
        json_pack("{s[sss]sOso}", "type", "object", "array", "null", "additionalProperties", value,
                  "items", exactly(2, json_pack("[OO]", key, value)));
    if (type->key->kind == PF_KIND_ENUM || type->key->kind == PF_KIND_PREFAB)
        schema_put(out, schema, "propertyNames", json_incref(key));
    if (type->key->kind == PF_KIND_ENUM) {
        json_t *offered = json_object();
        for (uint32_t i = 0; i < type->key->value_count; i++)
            schema_put(out, offered, type->key->values[i].name.text.data, json_incref(value));
        schema_put(out, schema, "properties", offered);
    }
    json_decref(key);
    json_decref(value);
    return schema;
}

json_t *schema_typed(schema_writer *out, const pfi_type *type, const pf_range *range,
                     const char *description) {
    const char *name = type->name.text.data;
    if (!description || !*description)
        description = type->description;
    return schema_described(schema_value(out, type, range),
                            description ? schema_format(out, "%s (%s)", description, name) : name);
}

static bool is_ignored(const pfi_field *field) {
    return (field->flags & PF_FIELD_TRANSIENT) || pfi_type_lacks_text(field->type);
}

static json_t *field_value(schema_writer *out, const pfi_field *field) {
    if (is_ignored(field))
        return json_pack("{sssb}", "description", "A value for this field is ignored.",
                         "doNotSuggest", true);
    return schema_typed(out, field->type, &field->range, field->description);
}

/* `start` is a regular expression for a field path. */
static void put_path(schema_writer *out, json_t *paths, const char *start, const char *rest,
                     json_t *value) {
    schema_put(out, paths, schema_format(out, "^%s%s$", start, rest), value);
}

static const char *field_pattern(schema_writer *out, const pfi_name *name) {
    const char *any = schema_literal(out, name->text.data, true);
    for (size_t i = 0; i < name->former_count; i++)
        any = schema_format(out, "%s|%s", any, schema_literal(out, name->former[i].data, true));
    return name->former_count ? schema_format(out, "(%s)", any) : any;
}

/* Adds the field paths that go on from `start`, which leads to a value of the type. */
static void put_paths(schema_writer *out, json_t *paths, const char *start, const pfi_type *type,
                      const pf_range *range) {
    if (!type || type->kind == PF_KIND_ANY || json_object_size(paths) > MAX_PATHS) {
        put_path(out, paths, start, "\\..+", json_object());
        return;
    }
    for (const pfi_field *at = type->fields; at && at < type->fields + type->field_count; at++) {
        const char *path = schema_format(out, "%s\\.%s", start, field_pattern(out, &at->name));
        put_path(out, paths, path, "", field_value(out, at));
        put_paths(out, paths, path, is_ignored(at) ? NULL : at->type, &at->range);
    }
    if (!type->element)
        return;
    const char *segment = "[0-9]+";
    if (type->kind == PF_KIND_VECTOR) {
        segment = schema_format(out, "[%.*s]", (int)type->count, "xyzw");
    } else if (type->kind == PF_KIND_LIST) {
        put_path(out, paths, start, "\\.append", schema_value(out, type, range));
        put_path(out, paths, start, "\\.resize",
                 schema_value(out, pfi_builtin_type(PF_U32), NULL));
    } else if (type->kind == PF_KIND_MAP) {
        put_path(out, paths, start, "\\.remove", schema_list(schema_value(out, type->key, NULL)));
        segment = "(?!remove$)" SEGMENT;
    }
    const char *path = schema_format(out, "%s\\.%s", start, segment);
    put_path(out, paths, path, "", schema_value(out, type->element, range));
    put_paths(out, paths, path, type->element, range);
}

static json_t *structure(schema_writer *out, const pfi_type *type) {
    json_t *fields = json_object(), *paths = json_object();
    for (const pfi_field *at = type->fields; at < type->fields + type->field_count; at++) {
        schema_put_named(out, fields, &at->name, field_value(out, at));
        const char *path = field_pattern(out, &at->name);
        if (strpbrk(path, "\\"))
            put_path(out, paths, path, "", field_value(out, at));
        put_paths(out, paths, path, is_ignored(at) ? NULL : at->type, &at->range);
    }
    json_t *schema = schema_mapping(fields);
    schema_put(out, schema, "patternProperties", paths);
    return schema;
}

static json_t *describe(schema_writer *out, const pfi_type *type, const pf_range *range) {
    switch (type->kind) {
    case PF_KIND_BOOL:
        return json_pack("{s[ss]ssss}", "type", "boolean", "string", "pattern", FLAG,
                         "errorMessage", "Expected true or false.");
    case PF_KIND_INT:
    case PF_KIND_UINT:
    case PF_KIND_FLOAT:
        return number(out, type, range);
    case PF_KIND_VECTOR:
        return vector(out, type, range);
    case PF_KIND_ENUM:
        return enumeration(out, type);
    case PF_KIND_STRING:
    case PF_KIND_REF:
        return json_pack("{s[ssss]ss}", "type", "string", "number", "boolean", "null",
                         "errorMessage", "Expected text.");
    case PF_KIND_PREFAB:
        return prefab_name(out, type);
    case PF_KIND_COMPONENT_REF:
        return json_pack("{s[sss]sssisiss}", "type", "string", "array", "null", "pattern",
                         "^$|.:.", "minItems", 2, "maxItems", 2, "errorMessage",
                         "Expected path:Type, such as Left:Sprite.");
    case PF_KIND_STRUCT:
        return structure(out, type);
    case PF_KIND_ARRAY:
        return exactly(type->count, schema_value(out, type->element, range));
    case PF_KIND_LIST:
        return schema_list(schema_value(out, type->element, range));
    case PF_KIND_MAP:
        return map(out, type, range);
    default:
        return json_object();
    }
}

json_t *schema_value(schema_writer *out, const pfi_type *type, const pf_range *range) {
    if (range && pfi_range_given(range))
        return describe(out, type, range);
    const char *name = definition_of(out, "type", type);
    if (!out->failed && !json_object_get(out->definitions, name))
        schema_put(out, out->definitions, name, describe(out, type, NULL));
    return schema_reference(out, name);
}
