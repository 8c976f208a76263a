/* Gets the JSON out of a .gltf or .glb file. */
#include "import/gltf/gltf.h"

#include "base/base.h"

#define HEADER_SIZE 20 /* a .glb's own, and that of its first chunk */
/* Starts the string that stands for a large integer, as it is written and as it is read. */
#define MARK_WRITTEN "\"\\u0000\\u0000#"
#define MARK_READ "\0\0#"

typedef PFI_ARRAY(char) characters;

static size_t word_at(pfi_text bytes, size_t offset) {
    size_t word = 0;
    for (size_t i = 4; i-- > 0;)
        word = (word << 8) | (unsigned char)bytes.data[offset + i];
    return word;
}

static bool is_binary(pfi_text content) {
    return import_skip(&content, "glTF");
}

static bool unwrap_binary(import *job, pfi_place place, pfi_text *content) {
    if (content->length < HEADER_SIZE)
        return import_error(job, place, "the binary glTF file is cut short in its header");
    if (word_at(*content, 4) != 2)
        return import_error(job, place, "this is binary glTF version %zu; export it as glTF 2.0",
                            word_at(*content, 4));
    size_t total = word_at(*content, 8);
    size_t length = word_at(*content, 12);
    if (total > content->length)
        return import_error(job, place,
                            "the binary glTF file is cut short: it has %zu of %zu bytes",
                            content->length, total);
    if (memcmp(content->data + 16, "JSON", 4) != 0)
        return import_error(job, place, "the first chunk, at byte 12, is not JSON");
    if (total < HEADER_SIZE || length > total - HEADER_SIZE)
        return import_error(job, place, "the JSON chunk, at byte 12, runs past the file's end");
    *content = (pfi_text){content->data + HEADER_SIZE, length};
    import_skip(content, "\xEF\xBB\xBF");
    /* Padding should be spaces, but some exporters write zeros. */
    while (content->length > 0 && content->data[content->length - 1] == '\0')
        content->length--;
    return true;
}

static void append(characters *output, pfi_text text) {
    if (PFI_RESERVE(import_allocator(), output, text.length) != PF_OK || !output->items)
        return;
    memcpy(output->items + output->count, text.data, text.length);
    output->count += text.length;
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
static characters respell_integers(pfi_text text) {
    characters output = {0};
    for (size_t at = 0; at < text.length;) {
        pfi_text token = token_at(text, at);
        at += token.length;
        pfi_integer integer = {0};
        bool whole = is_integer(token);
        bool parsed = whole && pfi_parse_integer(token, &integer);
        bool marked = parsed && !integer.negative && integer.magnitude > INT64_MAX;
        if (marked)
            append(&output, pfi_text_of(MARK_WRITTEN));
        append(&output, token);
        if (marked || (whole && !parsed))
            append(&output, pfi_text_of(marked ? "\"" : ".0"));
    }
    return output;
}

bool gltf_is_large_integer(const json_t *json, uint64_t *integer) {
    size_t mark = sizeof MARK_READ - 1;
    size_t length = json_string_length(json);
    pfi_integer parsed;
    if (length <= mark || memcmp(json_string_value(json), MARK_READ, mark) != 0 ||
        !pfi_parse_integer((pfi_text){json_string_value(json) + mark, length - mark}, &parsed))
        return false;
    *integer = parsed.magnitude;
    return true;
}

static json_t *parse(import *job, pfi_place place, pfi_text text) {
    json_error_t error;
    json_t *json = json_loadb(text.data, text.length, JSON_ALLOW_NUL, &error);
    if (!json && json_error_code(&error) == json_error_numeric_overflow) {
        characters respelled = respell_integers(text);
        json = json_loadb(respelled.items, respelled.count, JSON_ALLOW_NUL, &error);
        PFI_ARRAY_FREE(import_allocator(), &respelled);
    }
    if (!json) {
        place.line = error.line > 0 ? error.line : 1;
        place.column = error.column > 0 ? error.column : 1;
        import_error(job, place, "invalid JSON: %s", error.text);
    }
    return json;
}

json_t *gltf_read(import *job, const import_file *file, size_t *size) {
    pfi_arena arena = {.allocator = import_allocator()};
    pfi_place place = {.file = file->path};
    pfi_text content = pfi_text_of("");
    json_t *json = NULL;
    if (import_read(job, file->path, &arena, &content) &&
        (!is_binary(content) || unwrap_binary(job, place, &content)))
        json = parse(job, place, content);
    *size = content.length;
    pfi_arena_free(&arena);
    return json;
}
