/* Parsing Godot's text resource format: sections with a heading and properties. */
#include "import/godot/godot.h"

#include <limits.h>
#include <math.h>

#define MAX_NESTING 256
#define END (-1)

typedef struct parser {
    import *run;
    const char *path, *at, *end, *line_start;
    int line, depth;
} parser;

static pfi_place here(const parser *in) {
    ptrdiff_t column = in->at - in->line_start + 1;
    return (pfi_place){in->path, in->line, column < INT_MAX ? (int)column : INT_MAX};
}

/* Gives false. Without a path nothing is reported. */
#define FAIL(in, ...) ((in)->path && import_error((in)->run, __VA_ARGS__))

static int peek(const parser *in) {
    return in->at < in->end ? (unsigned char)*in->at : END;
}

static void advance(parser *in) {
    if (*in->at++ == '\n' && in->line < INT_MAX) {
        in->line++;
        in->line_start = in->at;
    }
}

/* The next character that is neither blank nor in a comment. */
static int next(parser *in) {
    for (bool comment = false; in->at < in->end; advance(in)) {
        comment = peek(in) == ';' || (comment && peek(in) != '\n' && peek(in) != '\r');
        if (!comment && (peek(in) > ' ' || peek(in) == 0))
            break;
    }
    return peek(in);
}

static bool take(parser *in, char wanted) {
    if (next(in) != wanted)
        return false;
    advance(in);
    return true;
}

static bool expected(parser *in, const char *what) {
    int found = next(in);
    if (found == END)
        return FAIL(in, here(in), "expected %s, but the file ends", what);
    if (found > ' ' && found < 0x7F)
        return FAIL(in, here(in), "expected %s, but found '%c'", what, found);
    return FAIL(in, here(in), "expected %s, but found the byte 0x%02X", what, found);
}

static bool is_digit(int letter) {
    return letter >= '0' && letter <= '9';
}

static bool in_word(int letter) {
    return is_digit(letter) || letter == '_' || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
}

bool godot_in_name(char letter) {
    return in_word(letter) || (unsigned char)letter >= 0x80;
}

static pfi_text read_word(parser *in) {
    next(in);
    const char *start = in->at;
    while (in_word(peek(in)))
        advance(in);
    return (pfi_text){start, (size_t)(in->at - start)};
}

static bool read_hex(parser *in, int digits, uint32_t *code) {
    for (*code = 0; digits > 0; digits--, advance(in)) {
        int letter = peek(in), lower = letter | 0x20;
        if (!is_digit(letter) && (lower < 'a' || lower > 'f'))
            return expected(in, "a hexadecimal digit");
        *code = *code * 16 + (uint32_t)(is_digit(letter) ? letter - '0' : lower - 'a' + 10);
    }
    return true;
}

/* What follows a \u or a \U. */
static bool read_code_point(parser *in, int digits, char **out) {
    pfi_place place = here(in);
    uint32_t code = 0, low = 0;
    if (!read_hex(in, digits, &code))
        return false;
    if (code >> 10 == 0x36 && in->end - in->at > 2 && memcmp(in->at, "\\u", 2) == 0) {
        in->at += 2;
        if (!read_hex(in, 4, &low))
            return false;
        if (low >> 10 == 0x37)
            code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
    }
    if (code > 0x10FFFF || code >> 11 == 0x1B)
        return FAIL(in, place, "the escape U+%04X is not a character", code);
    static const unsigned leads[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *(*out)++ = (char)(leads[more] | code >> 6 * more);
    while (more-- > 0)
        *(*out)++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return true;
}

static bool read_string(parser *in, pfi_text *text) {
    if (!take(in, '"'))
        return expected(in, "a string");
    size_t size = 0, rest = (size_t)(in->end - in->at);
    while (size < rest && in->at[size] != '"')
        size += in->at[size] == '\\' ? 2 : 1;
    if (size >= rest)
        return FAIL(in, here(in), "the string that starts here has no closing quote");
    const char *close = in->at + size;
    char *start = import_allocate(in->run, size + 1, 1), *out = start;
    while (in->at < close) {
        char letter = *in->at;
        advance(in);
        if (letter == '\r' && peek(in) == '\n')
            continue;
        if (letter == '\\') {
            static const char escapes[] = "btnfr", meanings[] = "\b\t\n\f\r";
            letter = *in->at;
            advance(in);
            if (letter == 'u' || letter == 'U') {
                if (!read_code_point(in, letter == 'u' ? 4 : 6, &out))
                    return false;
                continue;
            }
            const char *known = memchr(escapes, letter, sizeof escapes - 1);
            if (known)
                letter = meanings[known - escapes];
        }
        *out++ = letter;
    }
    advance(in);
    *text = (pfi_text){start, (size_t)(out - start)};
    return true;
}

static bool read_number(parser *in, import_value *value) {
    pfi_place place = here(in);
    const char *start = in->at;
    while (in_word(peek(in)) || peek(in) == '.' || peek(in) == '-' || peek(in) == '+')
        advance(in);
    pfi_text text = {start, (size_t)(in->at - start)};
    pfi_integer whole;
    if (pfi_parse_integer(text, &whole) &&
        whole.magnitude <= (uint64_t)INT64_MAX + whole.negative) {
        value->kind = IMPORT_INT;
        value->integer = (int64_t)(whole.negative ? 0 - whole.magnitude : whole.magnitude);
        value->number = (double)value->integer;
        return true;
    }
    value->kind = IMPORT_FLOAT;
    if (pfi_text_is(text, "-nan"))
        text = pfi_text_of("nan");
    return pfi_parse_double(text, &value->number) ||
           FAIL(in, place, "'%.*s' is not a number", PFI_SHOW(text));
}

/* #rgb, #rgba, #rrggbb or #rrggbbaa, after its sign. */
static bool read_color(parser *in, import_value *value) {
    parser ahead = *in;
    size_t length = read_word(&ahead).length, width = length > 4 ? 2 : 1;
    if (length != 3 && length != 4 && length != 6 && length != 8)
        return expected(in, "a colour of 3, 4, 6 or 8 digits");
    value->kind = IMPORT_LIST;
    value->text = pfi_text_of("Color");
    while (value->count < 4) {
        uint32_t full = width == 2 ? 0xFF : 0xF, level = full;
        if (value->count * width < length && !read_hex(in, (int)width, &level))
            return false;
        IMPORT_PUSH(in->run, value, import_float(in->run, (double)level / full));
    }
    return true;
}

static import_value *read_value(parser *in);

/* What follows an opening bracket. A comma may come last. */
static bool read_items(parser *in, import_value *value, char close, bool pairs) {
    while (!take(in, close)) {
        if (value->count > 0 && !take(in, ','))
            return expected(in, import_print(in->run, "',' or '%c'", close).data);
        if (take(in, close))
            break;
        for (int part = 0; part <= pairs; part++) {
            if (part == 1 && !take(in, ':'))
                return expected(in, "':' after a key");
            import_value *item = read_value(in);
            if (!item)
                return false;
            IMPORT_PUSH(in->run, value, item);
        }
    }
    return true;
}

/* The types in Array[T] or Dictionary[K, V], which the values themselves show. */
static bool skip_types(parser *in) {
    do {
        import_value script = {0};
        if (read_word(in).length == 0)
            return expected(in, "a type");
        if (take(in, '(') && !read_items(in, &script, ')', false))
            return false;
    } while (take(in, ','));
    return take(in, ']') || expected(in, "']' after a type");
}

static bool read_call(parser *in, import_value *value, pfi_text name) {
    bool container = IMPORT_IS_AMONG(name, "Array", "Dictionary");
    if (container && take(in, '[') && !skip_types(in))
        return false;
    if (!take(in, '('))
        return FAIL(in, (pfi_place){in->path, value->line, value->column}, "'%.*s' is not a value",
                    PFI_SHOW(name));
    if (pfi_text_is(name, "Object")) {
        value->kind = IMPORT_RECORD;
        value->text = read_word(in);
        take(in, ',');
        return value->text.length > 0 ? read_items(in, value, ')', true) : expected(in, "a class");
    }
    value->kind = IMPORT_LIST;
    value->text = name;
    if (!read_items(in, value, ')', false))
        return false;
    if (value->count == 1 && container) {
        *value = *value->items[0];
    } else if (value->count == 1 && value->items[0]->kind == IMPORT_TEXT &&
               IMPORT_IS_AMONG(name, "NodePath", "StringName")) {
        *value = *value->items[0];
        value->kind = pfi_text_is(name, "NodePath") ? IMPORT_REF : IMPORT_TEXT;
    }
    return true;
}

static bool read_named(parser *in, import_value *value) {
    pfi_text word = read_word(in);
    if (word.length == 0)
        return expected(in, "a value");
    if (IMPORT_IS_AMONG(word, "true", "false")) {
        value->kind = IMPORT_BOOL;
        value->integer = pfi_text_is(word, "true");
    } else if (IMPORT_IS_AMONG(word, "inf", "inf_neg", "nan")) {
        value->kind = IMPORT_FLOAT;
        value->number = pfi_text_is(word, "nan")   ? NAN
                        : pfi_text_is(word, "inf") ? INFINITY
                                                   : -INFINITY;
    } else if (!IMPORT_IS_AMONG(word, "null", "nil")) {
        return read_call(in, value, word);
    }
    return true;
}

static bool read_into(parser *in, import_value *value) {
    int first = peek(in);
    if (is_digit(first) || first == '-' || first == '+' || first == '.')
        return read_number(in, value);
    if (take(in, '[') || take(in, '{')) {
        value->kind = first == '[' ? IMPORT_LIST : IMPORT_DICTIONARY;
        return read_items(in, value, first == '[' ? ']' : '}', first == '{');
    }
    if (take(in, '#'))
        return read_color(in, value);
    if (first == '"' || take(in, '&') || take(in, '@') || take(in, '^')) {
        value->kind = first == '^' ? IMPORT_REF : IMPORT_TEXT;
        return read_string(in, &value->text);
    }
    return read_named(in, value);
}

static import_value *read_value(parser *in) {
    next(in);
    if (in->depth == MAX_NESTING) {
        (void)FAIL(in, here(in), "values nest more than %d deep", MAX_NESTING);
        return NULL;
    }
    import_value *value = import_null(in->run);
    value->line = in->line;
    value->column = here(in).column;
    in->depth++;
    bool read = read_into(in, value);
    in->depth--;
    return read ? value : NULL;
}

/* A property's name is quoted, or else is all that stands before the equals sign. */
static bool read_name(parser *in, pfi_text *name) {
    if (next(in) == '"')
        return read_string(in, name);
    *name = (pfi_text){in->at, 0};
    for (; peek(in) != '=' && (peek(in) >= ' ' || peek(in) == '\t'); advance(in))
        if (peek(in) > ' ')
            name->length = (size_t)(in->at - name->data) + 1;
    return name->length > 0 || expected(in, "a property's name");
}

static bool read_properties(parser *in, godot_property **link, bool heading) {
    while (heading ? !take(in, ']') : next(in) != '[' && next(in) != END) {
        godot_property *property = import_allocate(in->run, 1, sizeof *property);
        pfi_place place = here(in);
        if (heading) {
            property->name = read_word(in);
            if (property->name.length == 0)
                return expected(in, "a name or ']' in a heading");
        } else if (!read_name(in, &property->name)) {
            return false;
        }
        if (!take(in, '='))
            return FAIL(in, place, "expected '=' after '%.*s'", PFI_SHOW(property->name));
        property->value = read_value(in);
        if (!property->value)
            return false;
        *link = property;
        link = &property->next;
    }
    return true;
}

static bool check_start(parser *in, pfi_text content, bool is_resource) {
    const char *tag = is_resource ? "gd_resource" : "gd_scene";
    if (!is_resource && (import_skip(&content, "RSRC") || import_skip(&content, "RSCC")))
        return FAIL(in, (pfi_place){.file = in->path},
                    "this is a binary Godot scene; to save it as text, open it in Godot, "
                    "choose Scene > Save Scene As, and give it the extension .tscn");
    next(in);
    parser ahead = *in;
    return (take(&ahead, '[') && pfi_text_is(read_word(&ahead), tag)) ||
           FAIL(in, here(in), "not a Godot %s: it does not start with [%s", tag + strlen("gd_"),
                tag);
}

import_value *godot_parse_value(import *run, pfi_text *text) {
    parser in = {run, NULL, text->data, text->data + text->length, text->data, 1, 0};
    import_value *value = read_value(&in);
    *text = (pfi_text){in.at, (size_t)(in.end - in.at)};
    return value;
}

godot_section *godot_parse(import *run, const char *path, pfi_text content, bool is_resource) {
    const char *start = content.data ? content.data : "";
    parser in = {run, path, start, start + content.length, start, 1, 0};
    if (!check_start(&in, content, is_resource))
        return NULL;
    godot_section *first = NULL;
    for (godot_section **link = &first; next(&in) != END; link = &(*link)->next) {
        godot_section *section = *link = import_allocate(run, 1, sizeof *section);
        section->place = here(&in);
        advance(&in);
        section->tag = read_word(&in);
        if (!(section->tag.length > 0 || expected(&in, "a section's name")) ||
            !read_properties(&in, &section->heading, true) ||
            !read_properties(&in, &section->properties, false))
            return NULL;
    }
    return first;
}

import_value *godot_find(const godot_property *properties, const char *name) {
    import_value *found = NULL;
    for (; properties; properties = properties->next)
        if (pfi_text_is(properties->name, name))
            found = properties->value;
    return found;
}

pfi_text godot_find_text(const godot_property *properties, const char *name) {
    const import_value *value = godot_find(properties, name);
    bool text = value && (value->kind == IMPORT_TEXT || value->kind == IMPORT_REF);
    return text ? value->text : (pfi_text){0};
}

bool godot_is_number(const import_value *value) {
    return value->kind == IMPORT_INT || value->kind == IMPORT_FLOAT;
}

bool godot_is_call(const import_value *value, const char *name) {
    return value->kind == IMPORT_LIST && pfi_text_is(value->text, name);
}

bool godot_numbers(const import_value *value, double *numbers, size_t count) {
    if (value->kind != IMPORT_LIST || !value->text.data || value->count != count)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!godot_is_number(value->items[i]))
            return false;
        numbers[i] = value->items[i]->number;
    }
    return true;
}

/* A 3D basis is written row by row, and a 2D one axis by axis. */
bool godot_matrix(const import_value *value, import_matrix *matrix) {
    double n[12] = {0};
    if (godot_is_call(value, "Transform2D") && godot_numbers(value, n, 6)) {
        *matrix = (import_matrix){{{n[0], n[1], 0}, {n[2], n[3], 0}, {0, 0, 1}}, {n[4], n[5], 0}};
        return true;
    }
    bool whole = godot_is_call(value, "Transform3D") || godot_is_call(value, "Transform");
    if (!(whole || godot_is_call(value, "Basis")) || !godot_numbers(value, n, whole ? 12 : 9))
        return false;
    *matrix = (import_matrix){{{n[0], n[3], n[6]}, {n[1], n[4], n[7]}, {n[2], n[5], n[8]}},
                              {n[9], n[10], n[11]}};
    return true;
}
