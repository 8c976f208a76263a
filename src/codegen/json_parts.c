/* The pieces of JSON Schema that both values and files are described with. */
#include "codegen/json_schema.h"

#include "text/text.h"

#include <stdarg.h>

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

/* An editor takes a name such as 1 or true for a number or a flag, where a store reads text. */
static void allow_other_kinds(schema_writer *out, json_t *choices, const json_t *names) {
    static const char *const kinds[] = {[PFI_YAML_NULL] = "null",
                                        [PFI_YAML_BOOL] = "boolean",
                                        [PFI_YAML_INTEGER] = "integer",
                                        [PFI_YAML_FLOAT] = "number"};
    unsigned seen = 1U << PFI_YAML_TEXT;
    for (size_t i = 0; i < json_array_size(names); i++) {
        pfi_text name = pfi_text_of(json_string_value(json_array_get(names, i)));
        pfi_yaml_type kind =
            pfi_yaml_resolve(&(pfi_yaml){.kind = PFI_YAML_SCALAR, .text = name, .plain = true});
        if (!(seen & 1U << kind))
            schema_append(out, choices, json_pack("{ss}", "type", kinds[kind]));
        seen |= 1U << kind;
    }
}

json_t *schema_choice(schema_writer *out, schema_names names, const char *what) {
    const char *message = schema_format(out, "Expected %s.", what);
    json_t *choices = json_array();
    /* An empty "enum" is not valid, and this pattern matches nothing. */
    schema_append(
        out, choices,
        json_array_size(names.current) > 0
            ? json_pack("{sOss}", "enum", names.current, "errorMessage", message)
            : json_pack("{ssssss}", "type", "string", "pattern", "$.", "errorMessage", message));
    /* A pattern, since editors offer all that an "enum" has. */
    for (size_t i = 0; i < json_array_size(names.former); i++) {
        const char *name = json_string_value(json_array_get(names.former, i));
        schema_append(out, choices,
                      json_pack("{ssssss}", "type", "string", "pattern",
                                schema_format(out, "^%s$", schema_literal(out, name, false)),
                                "errorMessage", message));
    }
    allow_other_kinds(out, choices, names.current);
    allow_other_kinds(out, choices, names.former);
    json_decref(names.current);
    json_decref(names.former);
    return json_pack("{so}", "anyOf", choices);
}

json_t *schema_name(schema_writer *out, const pfi_name *name) {
    schema_names names = schema_names_start();
    schema_names_add(out, names, name);
    return schema_choice(out, names, name->text.data);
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
