/* Reading JSON, of which libyaml refuses surrogate pairs, long keys, and some characters and
 * tabs, and takes U+0085 and U+2028 for line breaks. */
#include "text/syntax/json.h"

#include <stdio.h>

#define MARK "\xEF\xBB\xBF"
#define ESCAPE_LENGTH ((size_t)6)

static bool is_surrogate(uint32_t unit, uint32_t first) {
    return (unit & ~0x3FFU) == first;
}

static uint32_t joined(uint32_t high, uint32_t low) {
    return 0x10000 + ((high & 0x3FF) << 10) + (low & 0x3FF);
}

static size_t put_character(char *out, uint32_t code) {
    static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    size_t more = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (size_t i = more; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3F));
    out[0] = (char)(leads[more] | code);
    return more + 1;
}

static size_t mark_length(pfi_text text) {
    return text.length >= 3 && memcmp(text.data, MARK, 3) == 0 ? 3 : 0;
}

pf_status pfi_yaml_transcode(pfi_arena *arena, pfi_text *text) {
    const uint8_t *bytes = (const uint8_t *)text->data;
    if (text->length < 2 || text->length % 2)
        return PF_OK;
    size_t high = (bytes[0] == 0xFF && bytes[1] == 0xFE) || (bytes[0] && !bytes[1]);
    if (!high && !(bytes[0] == 0xFE && bytes[1] == 0xFF) && bytes[0])
        return PF_OK;
    char *out = pfi_arena_allocate(arena, text->length, 2);
    if (!out)
        return PF_ERROR_MEMORY;
    size_t length = 0;
    for (size_t at = 0, waiting = 0; at < text->length; at += 2) {
        uint32_t unit = (uint32_t)bytes[at + high] << 8 | bytes[at + 1 - high];
        if (unit == 0 || is_surrogate(unit, 0xDC00) != (waiting != 0))
            return PF_OK;
        bool starts = is_surrogate(unit, 0xD800) && at + 2 < text->length;
        if (!starts)
            length +=
                put_character(out + length, waiting ? joined((uint32_t)waiting, unit) : unit);
        waiting = starts ? unit : 0;
    }
    if (pfi_text_valid((pfi_text){out, length}))
        *text = (pfi_text){out, length};
    return PF_OK;
}

/* What the \u escape at this offset stands for, or else UINT32_MAX. */
static uint32_t unit_at(pfi_text text, size_t at) {
    char digits[] = "0x0000";
    pfi_integer unit;
    if (at + ESCAPE_LENGTH > text.length || text.data[at] != '\\' || text.data[at + 1] != 'u')
        return UINT32_MAX;
    memcpy(digits + 2, text.data + at + 2, 4);
    return pfi_parse_integer((pfi_text){digits, ESCAPE_LENGTH}, &unit) ? (uint32_t)unit.magnitude
                                                                       : UINT32_MAX;
}

/* The character of the pair of escapes at this offset, or else 0. */
static uint32_t pair_at(pfi_text text, size_t at) {
    uint32_t high = unit_at(text, at);
    uint32_t low = is_surrogate(high, 0xD800) ? unit_at(text, at + ESCAPE_LENGTH) : 0;
    return is_surrogate(low, 0xDC00) ? joined(high, low) : 0;
}

typedef struct scanner {
    pfi_text text;
    size_t at;
    yaml_mark_t mark;
    pfi_event_taker take; /* null while the text is only being recognized */
    void *user;
    char *room; /* for a string, as long as the text */
    pf_status status;
} scanner;

static char peek(const scanner *in) {
    return (char)(in->at < in->text.length ? in->text.data[in->at] : 0);
}

static void advance(scanner *in, size_t count) {
    while (count-- > 0) {
        char byte = in->text.data[in->at++];
        in->mark.index += (byte & 0xC0) != 0x80;
        if (byte == '\n' || (byte == '\r' && peek(in) != '\n'))
            in->mark = (yaml_mark_t){.index = in->mark.index, .line = in->mark.line + 1};
        else
            in->mark.column += (byte & 0xC0) != 0x80;
    }
}

/* What comes after any white space. */
static char next(scanner *in) {
    while (peek(in) && strchr(" \t\r\n", peek(in)))
        advance(in, 1);
    return peek(in);
}

static bool skip(scanner *in, char wanted) {
    if (next(in) != wanted)
        return false;
    advance(in, 1);
    return true;
}

static bool emit(scanner *in, yaml_event_t event) {
    event.end_mark = in->mark;
    if (in->take)
        in->status = in->take(in->user, &event);
    return in->status == PF_OK;
}

/* Gives the length of its character, or 0 if it is no escape. */
static size_t scan_escape(scanner *in, char *out) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    uint32_t pair = pair_at(in->text, in->at), unit = unit_at(in->text, in->at);
    if (pair || unit < 0xD800 || (unit >= 0xE000 && unit <= 0xFFFF)) {
        advance(in, pair ? 2 * ESCAPE_LENGTH : ESCAPE_LENGTH);
        return put_character(out, pair ? pair : unit);
    }
    const char *letter = in->at + 1 < in->text.length
                             ? memchr(letters, in->text.data[in->at + 1], sizeof letters - 1)
                             : NULL;
    if (!letter)
        return 0;
    advance(in, 2);
    *out = meanings[letter - letters];
    return 1;
}

static bool scan_string(scanner *in) {
    if (next(in) != '"')
        return false;
    yaml_event_t event = {.type = YAML_SCALAR_EVENT, .start_mark = in->mark};
    size_t length = 0;
    for (advance(in, 1); peek(in) != '"';) {
        char unkept[4], *out = in->room ? in->room + length : unkept;
        size_t added = 1;
        *out = peek(in);
        if (*out == '\\')
            added = scan_escape(in, out);
        else if ((uint8_t)*out < ' ')
            added = 0;
        else
            advance(in, 1);
        if (added == 0)
            return false;
        length += added;
    }
    advance(in, 1);
    event.data.scalar.value = (yaml_char_t *)in->room;
    event.data.scalar.length = length;
    event.data.scalar.style = YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    return emit(in, event);
}

/* Python writes NaN and Infinity, and JavaScript all the digits of 1e20. */
static bool scan_word(scanner *in) {
    pfi_text word = {in->text.data + in->at, 0};
    while (in->at + word.length < in->text.length && !strchr(" \t\r\n,]}", word.data[word.length]))
        word.length++;
    bool number = pfi_yaml_is_decimal(word);
    bool real = number ? !pfi_parse_integer(word, &(pfi_integer){0})
                       : pfi_text_is(word, "NaN") || pfi_text_is(word, "Infinity") ||
                             pfi_text_is(word, "-Infinity");
    if (!number && !real && !pfi_text_is(word, "true") && !pfi_text_is(word, "false") &&
        !pfi_text_is(word, "null"))
        return false;
    yaml_event_t event = {.type = YAML_SCALAR_EVENT, .start_mark = in->mark};
    event.data.scalar.value = (yaml_char_t *)word.data;
    event.data.scalar.length = word.length;
    event.data.scalar.style = YAML_PLAIN_SCALAR_STYLE;
    event.data.scalar.tag = real ? (yaml_char_t *)YAML_FLOAT_TAG : NULL;
    advance(in, word.length);
    return emit(in, event);
}

static bool scan_bracket(scanner *in, yaml_event_type_t type) {
    yaml_event_t event = {.type = type, .start_mark = in->mark};
    if (type == YAML_MAPPING_START_EVENT)
        event.data.mapping_start.style = YAML_FLOW_MAPPING_STYLE;
    else if (type == YAML_SEQUENCE_START_EVENT)
        event.data.sequence_start.style = YAML_FLOW_SEQUENCE_STYLE;
    advance(in, 1);
    return emit(in, event);
}

static bool scan(scanner *in) {
    char closers[PFI_MAX_YAML_DEPTH];
    size_t depth = 0;
    in->at = mark_length(in->text);
    if (!next(in) || !strchr("{[\"", peek(in)))
        return false;
    do {
        if (depth > 0 && closers[depth - 1] == '}' && !(scan_string(in) && skip(in, ':')))
            return false;
        char first = next(in);
        bool opens = first == '{' || first == '[';
        if (opens) {
            if (depth == sizeof closers ||
                !scan_bracket(in,
                              first == '{' ? YAML_MAPPING_START_EVENT : YAML_SEQUENCE_START_EVENT))
                return false;
            closers[depth++] = first == '{' ? '}' : ']';
        } else if (!(first == '"' ? scan_string(in) : scan_word(in))) {
            return false;
        }
        for (; depth > 0 && next(in) == closers[depth - 1]; depth--, opens = false)
            if (!scan_bracket(in, YAML_SEQUENCE_END_EVENT))
                return false;
        if (depth > 0 && !opens && !skip(in, ','))
            return false;
    } while (depth > 0);
    return !next(in) && in->at == in->text.length;
}

bool pfi_json_recognize(pfi_text text, yaml_mark_t *end) {
    scanner in = {.text = text};
    bool whole = scan(&in);
    if (!pfi_text_valid((pfi_text){text.data, in.at}))
        return false;
    *end = in.mark;
    return whole;
}

bool pfi_yaml_is_json(pfi_text text) {
    return pfi_json_recognize(text, &(yaml_mark_t){0});
}

pf_status pfi_json_parse(pfi_arena *arena, pfi_text text, pfi_event_taker take, void *user) {
    scanner in = {.text = text, .take = take, .user = user};
    in.room = pfi_arena_allocate(arena, text.length, 1);
    if (!in.room)
        return PF_ERROR_MEMORY;
    scan(&in);
    return in.status;
}

/* The offset of the next pair, or the text's length. */
static size_t find_pair(pfi_text text, size_t at) {
    for (const char *slash;
         at < text.length && (slash = memchr(text.data + at, '\\', text.length - at)); at++) {
        at = (size_t)(slash - text.data);
        if (pair_at(text, at))
            return at;
    }
    return text.length;
}

/* Writes each pair of a quoted scalar as one shorter escape, and spaces after the scalar. */
static void respell(pfi_text scalar, char *out) {
    size_t length = 0, owed = 0;
    for (size_t at = 0; at < scalar.length;) {
        uint32_t code = pair_at(scalar, at);
        size_t count = code ? 2 * ESCAPE_LENGTH : scalar.data[at] == '\\' ? 2 : 1;
        if (code)
            snprintf(out + length, count, "\\U%08X", (unsigned)code);
        else
            memcpy(out + length, scalar.data + at, count);
        length += code ? count - 2 : count;
        owed += code ? 2 : 0;
        at += count;
    }
    memset(out + length, ' ', owed);
}

/* libyaml's marks count characters. */
static size_t seek(pfi_text text, size_t *at, size_t *index, size_t wanted) {
    for (; *index < wanted && *at < text.length; ++*index)
        for (++*at; *at < text.length && (text.data[*at] & 0xC0) == 0x80;)
            ++*at;
    return *at;
}

/* Only libyaml can tell which pairs are inside double quotes, so it first reads a copy in which
 * they are harmless. If that has a fault, it is the text in which to find it. */
pf_status pfi_json_join_surrogates(pfi_arena *arena, pfi_text *text) {
    size_t first = find_pair(*text, 0);
    if (first == text->length)
        return PF_OK;
    char *masked = pfi_arena_duplicate(arena, text->data, text->length);
    char *mended = pfi_arena_duplicate(arena, text->data, text->length);
    yaml_parser_t parser;
    if (!masked || !mended || !yaml_parser_initialize(&parser))
        return PFI_FAIL(PF_ERROR_MEMORY, "out of memory while reading YAML");
    for (size_t at = first; at < text->length; at = find_pair(*text, at + 1))
        masked[at + 2] = masked[at + 2 + ESCAPE_LENGTH] = 'E';
    yaml_parser_set_input_string(&parser, (const unsigned char *)masked, text->length);
    yaml_event_t event;
    size_t at = mark_length(*text), index = 0, depth = 0;
    bool ended = false;
    while (!ended && depth <= PFI_MAX_YAML_DEPTH && yaml_parser_parse(&parser, &event)) {
        depth += event.type == YAML_MAPPING_START_EVENT || event.type == YAML_SEQUENCE_START_EVENT;
        depth -= event.type == YAML_MAPPING_END_EVENT || event.type == YAML_SEQUENCE_END_EVENT;
        if (event.type == YAML_SCALAR_EVENT &&
            event.data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE) {
            size_t start = seek(*text, &at, &index, event.start_mark.index);
            size_t end = seek(*text, &at, &index, event.end_mark.index);
            respell((pfi_text){text->data + start, end - start}, mended + start);
        }
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    bool starved = parser.error == YAML_MEMORY_ERROR;
    yaml_parser_delete(&parser);
    text->data = ended ? mended : masked;
    return starved ? PFI_FAIL(PF_ERROR_MEMORY, "out of memory while reading YAML") : PF_OK;
}
