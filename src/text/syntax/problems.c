/* Telling a file's encoding, and explaining in plain words why libyaml stopped. */
#include "text/syntax/problems.h"

#include <stdio.h>

static bool starts_with(pfi_text text, const char *bytes, size_t count) {
    return text.length >= count && memcmp(text.data, bytes, count) == 0;
}

pf_status pfi_yaml_choose_encoding(yaml_parser_t *parser, pfi_text_file file) {
    pfi_text content = file.content;
    if (starts_with(content, "\xFF\xFE\0\0", 4) || starts_with(content, "\0\0\xFE\xFF", 4))
        return PFI_FAIL_AT(PF_ERROR_FORMAT, ((pfi_place){file.name, 1, 1}),
                           "the file is UTF-32; save it as UTF-8");
    if (content.length >= 2 && content.length % 2 == 0 && !content.data[0] != !content.data[1])
        yaml_parser_set_encoding(parser,
                                 content.data[0] ? YAML_UTF16LE_ENCODING : YAML_UTF16BE_ENCODING);
    return PF_OK;
}

/* Walks a file by code units, counting lines and characters. */
typedef struct cursor {
    pfi_text content;
    yaml_encoding_t encoding;
    size_t offset;
    pfi_place place;
} cursor;

static size_t unit_size(const cursor *at) {
    return at->encoding == YAML_UTF16LE_ENCODING || at->encoding == YAML_UTF16BE_ENCODING ? 2 : 1;
}

static bool at_end(const cursor *at) {
    return at->offset + unit_size(at) > at->content.length;
}

static unsigned peek(const cursor *at) {
    if (at_end(at))
        return 0;
    const uint8_t *bytes = (const uint8_t *)at->content.data + at->offset;
    if (unit_size(at) == 1)
        return bytes[0];
    size_t high = at->encoding == YAML_UTF16LE_ENCODING;
    return (unsigned)bytes[high] << 8 | bytes[1 - high];
}

static void advance(cursor *at) {
    unsigned unit = peek(at);
    at->offset += unit_size(at);
    bool continues = unit_size(at) == 1 ? (unit & 0xC0) == 0x80 : (unit & 0xFC00) == 0xDC00;
    if (unit == '\n' || (unit == '\r' && peek(at) != '\n')) {
        at->place.line++;
        at->place.column = 1;
    } else if (!continues) {
        at->place.column++;
    }
}

static cursor cursor_start(const yaml_parser_t *parser, pfi_text_file file) {
    cursor at = {file.content, parser->encoding, 0, {file.name, 1, 1}};
    if (peek(&at) == 0xFEFF)
        at.offset = 2;
    else if (starts_with(file.content, "\xEF\xBB\xBF", 3))
        at.offset = 3;
    return at;
}

static pf_status explain_encoding(const yaml_parser_t *parser, pfi_text_file file) {
    cursor at = cursor_start(parser, file);
    size_t offset = parser->problem_offset;
    /* libyaml points to where a broken sequence ends, and people look for where it starts. */
    size_t valid = unit_size(&at) == 1 ? pfi_text_valid_length(file.content) : offset;
    while (!at_end(&at) && at.offset < offset && at.offset < valid)
        advance(&at);
    if (strstr(parser->problem, "control characters"))
        return PFI_FAIL_AT(PF_ERROR_FORMAT, at.place,
                           "the control character U+%04X is not allowed in YAML",
                           (unsigned)parser->problem_value);
    return PFI_FAIL_AT(PF_ERROR_FORMAT, at.place,
                       "the text is not valid %s (%s); save the file as UTF-8",
                       unit_size(&at) == 1 ? "UTF-8" : "UTF-16", parser->problem);
}

/* Whether the line's indentation, which includes the dashes of list items, has a tab. */
static bool find_tab(cursor *at, int line) {
    while (!at_end(at) && at->place.line < line)
        advance(at);
    for (;;) {
        while (peek(at) == ' ')
            advance(at);
        if (peek(at) != '-')
            return peek(at) == '\t';
        advance(at);
    }
}

static bool take(cursor *at, unsigned unit) {
    if (peek(at) != unit)
        return false;
    advance(at);
    return true;
}

static bool take_all(cursor *at, const char *ascii) {
    cursor ahead = *at;
    while (*ascii && take(&ahead, (uint8_t)*ascii))
        ascii++;
    if (*ascii == '\0')
        *at = ahead;
    return *ascii == '\0';
}

static bool at_no_break_space(cursor at) {
    return (unit_size(&at) == 2 || take(&at, 0xC2)) && peek(&at) == 0xA0;
}

/* What pasting or merging leaves behind, and libyaml stumbles over only afterwards. Searches the
 * lines from `first` to `last`, and leaves the cursor at what it names. */
static const char *find_stray_text(cursor *at, int first, int last) {
    for (; !at_end(at) && at->place.line <= last; advance(at)) {
        cursor ahead = *at;
        bool line_start = at->place.column == 1;
        if (line_start && take_all(&ahead, "<<<<<<< "))
            return "the file has an unresolved merge conflict";
        if (at->place.line < first)
            continue;
        if (line_start && take_all(&ahead, "```"))
            return "this is a Markdown code fence, not YAML; remove the line";
        if ((line_start || take(&ahead, ':') || take(&ahead, '-')) && at_no_break_space(ahead)) {
            *at = ahead;
            return "this is a no-break space (U+00A0), where YAML needs a plain space";
        }
    }
    return NULL;
}

static const char *advice(const char *problem) {
    if (strstr(problem, "mapping values are not allowed"))
        return "; check the indentation, and put quotes around text that has ': ' in it";
    if (strstr(problem, "expected key") || strstr(problem, "expected '-'"))
        return "; check the indentation";
    if (strstr(problem, "cannot start any token"))
        return "; put quotes around text that starts with it";
    if (strstr(problem, "escape"))
        return "; in single quotes a backslash is only a backslash";
    return "";
}

pf_status pfi_yaml_explain(const yaml_parser_t *parser, pfi_text_file file) {
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return PFI_FAIL_AT(PF_ERROR_MEMORY, ((pfi_place){file.name, 0, 0}),
                           "out of memory while reading YAML");
    if (parser->error == YAML_READER_ERROR)
        return explain_encoding(parser, file);

    pfi_place place = {file.name, (int)parser->problem_mark.line + 1,
                       (int)parser->problem_mark.column + 1};
    cursor at = cursor_start(parser, file);
    if (parser->error == YAML_SCANNER_ERROR && find_tab(&at, place.line) &&
        at.place.column == place.column)
        return PFI_FAIL_AT(PF_ERROR_FORMAT, at.place,
                           "this line is indented with a tab; YAML allows only spaces");
    at = cursor_start(parser, file);
    const char *stray = find_stray_text(&at, place.line - 1, place.line);
    if (stray)
        return PFI_FAIL_AT(PF_ERROR_FORMAT, at.place, "%s", stray);
    char context[160] = "";
    if (parser->context && parser->context_mark.line != parser->problem_mark.line)
        snprintf(context, sizeof context, " %s that starts on line %zu", parser->context,
                 parser->context_mark.line + 1);
    return PFI_FAIL_AT(PF_ERROR_FORMAT, place, "invalid YAML: %s%s%s", parser->problem, context,
                       advice(parser->problem));
}
