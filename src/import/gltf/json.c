/* Reading the JSON of a .gltf or .glb file, and naming the path of a value that is wrong. */
#include "import/gltf/gltf.h"

#include <float.h>
#include <math.h>

#define HEADER_SIZE 20 /* a .glb's own, and that of its first chunk */
/* Starts the string that stands for a large integer, as it is written and as it is read. */
#define MARK_WRITTEN "\"\\u0000\\u0000#"
#define MARK_READ "\0\0#"
/* Keeps data within the store's limits on the nesting of types and of values. */
#define DATA_DEPTH 24

static size_t word_at(pfi_text bytes, size_t offset) {
    size_t word = 0;
    for (size_t i = 4; i-- > 0;)
        word = (word << 8) | (unsigned char)bytes.data[offset + i];
    return word;
}

static bool unwrap_binary(import *run, pfi_place place, pfi_text *content) {
    if (content->length < HEADER_SIZE)
        return import_error(run, place, "the binary glTF file is cut short in its header");
    if (word_at(*content, 4) != 2)
        return import_error(run, place, "this is binary glTF version %zu; export it as glTF 2.0",
                            word_at(*content, 4));
    size_t total = word_at(*content, 8);
    size_t length = word_at(*content, 12);
    if (total > content->length)
        return import_error(run, place,
                            "the binary glTF file is cut short: it has %zu of %zu bytes",
                            content->length, total);
    if (memcmp(content->data + 16, "JSON", 4) != 0)
        return import_error(run, place, "the first chunk, at byte 12, is not JSON");
    if (total < HEADER_SIZE || length > total - HEADER_SIZE)
        return import_error(run, place, "the JSON chunk, at byte 12, runs past the file's end");
    *content = (pfi_text){content->data + HEADER_SIZE, length};
    import_skip(content, "\xEF\xBB\xBF");
    /* Padding should be spaces, but some exporters write zeros. */
    while (content->length > 0 && content->data[content->length - 1] == '\0')
        content->length--;
    return true;
}

/* A whole string, a whole number, or one byte. */
static pfi_text token_at(pfi_text text, size_t start) {
    static const char in_number[] = "0123456789+-.eE";
    size_t end = start;
    if (text.data[start] == '"') {
        for (end++; end < text.length && text.data[end] != '"'; end++)
            end += text.data[end] == '\\';
        end = end < text.length ? end + 1 : text.length;
    } else {
        while (end < text.length && memchr(in_number, text.data[end], sizeof in_number - 1))
            end++;
    }
    return (pfi_text){text.data + start, end > start ? end - start : 1};
}

static bool is_integer(pfi_text token) {
    size_t at = token.data[0] == '-';
    while (at < token.length && token.data[at] >= '0' && token.data[at] <= '9')
        at++;
    return at == token.length && token.data[at - 1] != '-';
}

/* Makes an integer from 2^63 a marked string, and one that no 64 bits hold a float. */
static void respell_integers(pfi_text text, pfi_writer *output) {
    pfi_writer_clear(output);
    for (size_t at = 0; at < text.length;) {
        pfi_text token = token_at(text, at);
        at += token.length;
        pfi_integer integer = {0};
        bool whole = is_integer(token);
        bool parsed = whole && pfi_parse_integer(token, &integer);
        bool marked = parsed && !integer.negative && integer.magnitude > INT64_MAX;
        if (marked)
            pfi_write_raw(output, MARK_WRITTEN, strlen(MARK_WRITTEN));
        pfi_write_raw(output, token.data, token.length);
        if (marked || (whole && !parsed))
            pfi_write_raw(output, marked ? "\"" : ".0", marked ? 1 : 2);
    }
}

static pfi_text text_of(const json_t *json) {
    return (pfi_text){json_string_value(json), json_string_length(json)};
}

/* Whether this stands for an integer from 2^63, which jansson cannot hold. */
static bool is_large_integer(const json_t *json, pfi_integer *integer) {
    size_t mark = sizeof MARK_READ - 1;
    pfi_text text = text_of(json);
    return text.length > mark && memcmp(text.data, MARK_READ, mark) == 0 &&
           pfi_parse_integer((pfi_text){text.data + mark, text.length - mark}, integer);
}

static json_t *parse(import *run, pfi_place place, pfi_text text) {
    json_error_t error;
    json_t *json = json_loadb(text.data, text.length, JSON_ALLOW_NUL, &error);
    if (!json && json_error_code(&error) == json_error_numeric_overflow) {
        respell_integers(text, &run->writer);
        json =
            json_loadb(run->writer.bytes.items, run->writer.bytes.count, JSON_ALLOW_NUL, &error);
    }
    if (!json) {
        place.line = error.line > 0 ? error.line : 1;
        place.column = error.column > 0 ? error.column : 1;
        import_error(run, place, "invalid JSON: %s", error.text);
    }
    return json;
}

json_t *gltf_read(import *run, const import_file *file, size_t *size) {
    pfi_arena arena = {.allocator = &import_heap};
    pfi_place place = {.file = file->path};
    pfi_text content = pfi_text_of("");
    json_t *json = NULL;
    if (import_read(run, file->path, &arena, &content) &&
        (!import_skip(&(pfi_text){content.data, content.length}, "glTF") ||
         unwrap_binary(run, place, &content)))
        json = parse(run, place, content);
    *size = content.length;
    pfi_arena_free(&arena);
    return json;
}

static const char *path_of(import *run, const gltf_value *value) {
    if (!value->owner)
        return "";
    const char *start = path_of(run, value->owner);
    return value->key ? import_print(run, "%s%s%s", start, *start ? "." : "", value->key).data
                      : import_print(run, "%s[%zu]", start, value->index).data;
}

void gltf_report(gltf_document *document, pf_severity severity, const gltf_value *value,
                 const char *format, ...) {
    if (document->failed)
        return;
    import *run = document->run;
    va_list arguments;
    va_start(arguments, format);
    const char *message = import_vprint(run, format, arguments).data;
    va_end(arguments);
    pfi_place place = {.file = document->file->path};
    import_report(run, severity, place, "%s: %s", path_of(run, value), message);
    document->failed = severity == PF_SEVERITY_ERROR;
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

pfi_text gltf_text(gltf_document *document, const gltf_value *owner, const char *key) {
    return text_of(gltf_typed(document, owner, key, JSON_STRING).json);
}

double gltf_number(gltf_document *document, gltf_value value, double fallback) {
    pfi_integer large;
    if (!value.json)
        return fallback;
    if (is_large_integer(value.json, &large))
        return (double)large.magnitude;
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

static import_value *scalar_data(import *run, const json_t *json) {
    pfi_integer large;
    if (is_large_integer(json, &large))
        return import_integer(run, large);
    if (json_is_string(json))
        return import_text(run, text_of(json));
    if (json_is_integer(json))
        return import_int(run, json_integer_value(json));
    if (json_is_real(json))
        return import_float(run, json_real_value(json));
    if (json_is_boolean(json))
        return import_bool(run, json_is_true(json));
    return import_null(run);
}

static import_value *data_at(import *run, json_t *json, int depth, size_t *cut) {
    if (!json_is_array(json) && !json_is_object(json))
        return scalar_data(run, json);
    if (depth == DATA_DEPTH) {
        ++*cut;
        return import_null(run);
    }
    import_value *value = import_new(run, json_is_array(json) ? IMPORT_LIST : IMPORT_RECORD);
    for (size_t i = 0; i < json_array_size(json); i++)
        IMPORT_PUSH(run, value, data_at(run, json_array_get(json, i), depth + 1, cut));
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
        import_put_field(run, value, pfi_text_of(json_object_iter_key(at)),
                         data_at(run, json_object_iter_value(at), depth + 1, cut));
    return value;
}

import_value *gltf_data(gltf_document *document, const gltf_value *holder, json_t *json) {
    size_t cut = 0;
    import_value *value = data_at(document->run, json, 0, &cut);
    if (cut > 0) {
        gltf_warn(document, holder, "what is nested more than %d deep is left out", DATA_DEPTH);
        import_left_out(document->run, "values in glTF extras: they are nested too deeply", cut);
    }
    return value;
}
