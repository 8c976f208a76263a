/* The pieces of JSON Schema that both values and files are described with. */
#include "codegen/json_schema.h"

#include "text/text.h"

#include <stdarg.h>

#define NO_TEXT "$." /* a pattern that nothing matches */

void schema_put(schema_writer *out, json_t *object, const char *key, json_t *value) {
    out->failed |= json_object_set_new(object, key, value) != 0;
}

void schema_append(schema_writer *out, json_t *array, json_t *value) {
    out->failed |= json_array_append_new(array, value) != 0;
}

const char *schema_format(schema_writer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = pfi_arena_allocate(&out->arena, size, 1);
    out->failed |= !text;
    if (!text)
        return "";
    va_start(arguments, format);
    (void)vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

json_t *schema_reference(schema_writer *out, const char *definition) {
    return json_pack("{ss}", "$ref", schema_format(out, "#/definitions/%s", definition));
}

/* Keys beside a "$ref" would be ignored. */
json_t *schema_described(json_t *schema, const char *description) {
    return json_pack("{ss*s[o]}", "description", description, "allOf", schema);
}

json_t *schema_mapping(json_t *properties) {
    return json_pack("{s[ss]sosb}", "type", "object", "null", "properties", properties,
                     "additionalProperties", false);
}

json_t *schema_list(json_t *item) {
    return json_pack("{s[ss]so}", "type", "array", "null", "items", item);
}

const char *schema_literal(schema_writer *out, const char *text, bool in_path) {
    char *pattern = pfi_arena_allocate(&out->arena, strlen(text) + 1, sizeof "\\\\?\\.");
    out->failed |= !pattern;
    for (char *to = pattern; pattern && *text; *to++ = *text++) {
        for (const char *escape = "\\\\?"; in_path && strchr("/:.$=\\", *text) && *escape;)
            *to++ = *escape++;
        if (strchr("^$\\.*+?()[]{}|", *text))
            *to++ = '\\';
    }
    return pattern ? pattern : "";
}

schema_names schema_names_start(void) {
    return (schema_names){json_array(), json_array()};
}

void schema_names_add(schema_writer *out, schema_names names, const pfi_name *name) {
    for (size_t i = 0; i <= name->former_count; i++) {
        pfi_text text = pfi_name_at(name, i);
        schema_append(out, i ? names.former : names.current, json_stringn(text.data, text.length));
    }
}

/* An editor takes a name such as 1 or true for a number or a flag, where a store reads text. This
 * gives a bit for each pfi_yaml_type among the names. */
static unsigned kinds_of(const json_t *names) {
    unsigned kinds = 0;
    for (size_t i = 0; i < json_array_size(names); i++) {
        pfi_text name = pfi_text_of(json_string_value(json_array_get(names, i)));
        kinds |= 1U << pfi_yaml_resolve(
                     &(pfi_yaml){.kind = PFI_YAML_SCALAR, .text = name, .plain = true});
    }
    return kinds;
}

/* Matches each name, and what `first` does. */
static const char *pattern_of(schema_writer *out, const char *first, const json_t *names) {
    size_t size = strlen(first) + 1;
    for (size_t i = 0; i < json_array_size(names); i++)
        size += 2 * json_string_length(json_array_get(names, i)) + sizeof "|^$";
    char *pattern = pfi_arena_allocate(&out->arena, size, 1);
    out->failed |= !pattern;
    if (!pattern)
        return "";
    size_t length = (size_t)snprintf(pattern, size, "%s", first);
    for (size_t i = 0; i < json_array_size(names); i++)
        length += (size_t)snprintf(
            pattern + length, size - length, "|^%s$",
            schema_literal(out, json_string_value(json_array_get(names, i)), false));
    return pattern;
}

/* Editors offer all that an "enum" has, so the other spellings are a pattern. */
json_t *schema_choice(schema_writer *out, schema_names names, bool numbered, const char *what) {
    static const char *const kind_names[] = {[PFI_YAML_TEXT] = "string",
                                             [PFI_YAML_NULL] = "null",
                                             [PFI_YAML_BOOL] = "boolean",
                                             [PFI_YAML_INTEGER] = "integer",
                                             [PFI_YAML_FLOAT] = "number"};
    unsigned kinds = 1U << PFI_YAML_TEXT | (unsigned)numbered << PFI_YAML_INTEGER |
                     kinds_of(names.current) | kinds_of(names.former);
    json_t *types = json_array(), *choices = json_array();
    for (size_t kind = 0; kind < PFI_COUNT_OF(kind_names); kind++)
        if (kinds & 1U << kind)
            schema_append(out, types, json_string(kind_names[kind]));
    const char *message = schema_format(out, "Expected %s.", what);
    if (json_array_size(names.current) > 0)
        schema_append(out, choices,
                      json_pack("{sOss}", "enum", names.current, "errorMessage", message));
    const char *pattern = pattern_of(out, numbered ? SCHEMA_NUMBER : NO_TEXT, names.former);
    schema_append(
        out, choices,
        json_pack("{sossss}", "type", types, "pattern", pattern, "errorMessage", message));
    json_decref(names.current);
    json_decref(names.former);
    return json_pack("{so}", "anyOf", choices);
}

json_t *schema_name(schema_writer *out, const pfi_name *name) {
    schema_names names = schema_names_start();
    schema_names_add(out, names, name);
    return schema_choice(out, names, false, name->text.data);
}

void schema_put_named(schema_writer *out, json_t *properties, const pfi_name *name,
                      json_t *value) {
    for (size_t i = 0; i < name->former_count; i++)
        schema_put(out, properties, name->former[i].data,
                   json_pack("{sss[O]sb}", "description",
                             schema_format(out, "A former name of %s.", name->text.data), "allOf",
                             value, "doNotSuggest", true));
    schema_put(out, properties, name->text.data, value);
}
