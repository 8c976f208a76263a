/* Reads a glTF document's values, and names the JSON path of one that is wrong. */
#include "import/gltf/gltf.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#define PATH_STEPS 8
#define PATH_SIZE 200
#define MESSAGE_SIZE 400
/* Keeps data within the store's limits on the nesting of types and of values. */
#define DATA_DEPTH 24

static void write_path(const gltf_value *value, char path[PATH_SIZE]) {
    const gltf_value *steps[PATH_STEPS];
    size_t count = 0;
    for (; value->owner && count < PATH_STEPS; value = value->owner)
        steps[count++] = value;
    path[0] = '\0';
    while (count-- > 0) {
        size_t used = strlen(path);
        if (steps[count]->key)
            snprintf(path + used, PATH_SIZE - used, "%s%s", used ? "." : "", steps[count]->key);
        else
            snprintf(path + used, PATH_SIZE - used, "[%zu]", steps[count]->index);
    }
}

PFI_PRINTF(4, 0)
static void report(gltf_document *document, const gltf_value *value, bool fails,
                   const char *format, va_list arguments) {
    if (document->failed)
        return;
    char path[PATH_SIZE];
    char message[MESSAGE_SIZE];
    write_path(value, path);
    vsnprintf(message, sizeof message, format, arguments);
    pfi_place place = {.file = document->file->path};
    if (fails)
        import_error(document->job, place, "%s: %s", path, message);
    else
        import_warn(document->job, place, "%s: %s", path, message);
    document->failed = fails;
}

void gltf_fail(gltf_document *document, const gltf_value *value, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(document, value, true, format, arguments);
    va_end(arguments);
}

void gltf_warn(gltf_document *document, const gltf_value *value, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(document, value, false, format, arguments);
    va_end(arguments);
}

gltf_value gltf_member(const gltf_value *owner, const char *key) {
    json_t *json = json_object_get(owner->json, key);
    return (gltf_value){.json = json_is_null(json) ? NULL : json, .owner = owner, .key = key};
}

gltf_value gltf_element(const gltf_value *owner, size_t index) {
    return (gltf_value){
        .json = json_array_get(owner->json, index), .owner = owner, .index = index};
}

gltf_value gltf_typed(gltf_document *document, const gltf_value *owner, const char *key,
                      json_type type) {
    static const char *const names[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array", [JSON_STRING] = "a string"};
    gltf_value value = gltf_member(owner, key);
    if (value.json && json_typeof(value.json) != type) {
        gltf_fail(document, &value, "expected %s", names[type]);
        value.json = NULL;
    }
    return value;
}

static pfi_text text_of(const json_t *json) {
    return (pfi_text){json_string_value(json), json_string_length(json)};
}

pfi_text gltf_text(gltf_document *document, const gltf_value *owner, const char *key) {
    return text_of(gltf_typed(document, owner, key, JSON_STRING).json);
}

double gltf_number(gltf_document *document, gltf_value value, double fallback) {
    uint64_t large;
    if (!value.json)
        return fallback;
    if (gltf_is_large_integer(value.json, &large))
        return (double)large;
    if (json_is_number(value.json))
        return json_number_value(value.json);
    gltf_fail(document, &value, "expected a number");
    return fallback;
}

bool gltf_numbers(gltf_document *document, const gltf_value *owner, const char *key,
                  double *numbers, size_t count) {
    gltf_value list = gltf_member(owner, key);
    if (!list.json)
        return false;
    if (json_array_size(list.json) != count)
        gltf_fail(document, &list, "expected an array of %zu numbers", count);
    for (size_t i = 0; i < count; i++) {
        gltf_value element = gltf_element(&list, i);
        numbers[i] = gltf_number(document, element, 0);
        if (fabs(numbers[i]) > FLT_MAX)
            gltf_fail(document, &element, "the number is too large for a 32-bit float");
    }
    return !document->failed;
}

size_t gltf_index(gltf_document *document, gltf_value value, gltf_array array) {
    if (!value.json)
        return GLTF_NONE;
    const gltf_value *target = &document->arrays[array];
    size_t count = json_array_size(target->json);
    double number = gltf_number(document, value, 0);
    if (number < 0 || number >= (double)count || number != floor(number))
        gltf_fail(document, &value, "%.15g is not an index of '%s', which has %zu", number,
                  target->key, count);
    if (document->failed)
        return GLTF_NONE;
    document->used[array][(size_t)number] = true;
    return (size_t)number;
}

static import_value *scalar_data(import *job, const json_t *json) {
    uint64_t large;
    if (gltf_is_large_integer(json, &large)) {
        import_value *value = import_new(job, IMPORT_UINT);
        value->integer = (int64_t)large;
        return value;
    }
    if (json_is_string(json))
        return import_text(job, IMPORT_TEXT, text_of(json));
    if (json_is_integer(json))
        return import_int(job, json_integer_value(json));
    if (json_is_real(json))
        return import_float(job, json_real_value(json));
    if (json_is_boolean(json))
        return import_bool(job, json_is_true(json));
    return import_new(job, IMPORT_NULL);
}

/* NOLINTNEXTLINE(misc-no-recursion): DATA_DEPTH bounds it. */
static import_value *data_at(import *job, json_t *json, int depth, size_t *cut) {
    if (!json_is_array(json) && !json_is_object(json))
        return scalar_data(job, json);
    if (depth == DATA_DEPTH) {
        ++*cut;
        return import_new(job, IMPORT_NULL);
    }
    import_value *value = import_new(job, json_is_array(json) ? IMPORT_LIST : IMPORT_RECORD);
    for (size_t i = 0; i < json_array_size(json); i++)
        import_append(job, value, data_at(job, json_array_get(json, i), depth + 1, cut));
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
        import_put_field(job, value, pfi_text_of(json_object_iter_key(at)),
                         data_at(job, json_object_iter_value(at), depth + 1, cut));
    return value;
}

import_value *gltf_data(gltf_document *document, const gltf_value *holder, json_t *json) {
    size_t cut = 0;
    import_value *value = data_at(document->job, json, 0, &cut);
    if (cut > 0) {
        gltf_warn(document, holder, "what is nested more than %d deep is left out", DATA_DEPTH);
        import_left_out(document->job, "values in glTF extras: they are nested too deeply", cut);
    }
    return value;
}
