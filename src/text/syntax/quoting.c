/* Telling which text needs quotes in YAML, and quoting it. */
#include "text/quoting.h"

#include "text/escape/escape.h"

#include <stdio.h>

#define ESCAPE_SIZE 8

/* Besides controls: what YAML forbids, and spaces that would mislead the eye. */
static bool needs_escape(uint32_t code) {
    return pfi_is_control(code) || code == 0xA0 || code == 0x200B || code == 0xFEFF ||
           code == 0xFFFE || code == 0xFFFF;
}

static bool has_escapes(pfi_text text) {
    for (size_t at = 0; at < text.length;)
        if (needs_escape(pfi_next_character(text, &at)))
            return true;
    return false;
}

static bool has(pfi_text text, char byte) {
    return text.length > 0 && memchr(text.data, byte, text.length);
}

static bool is_letter(char byte) {
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

static bool is_reserved_word(pfi_text text) {
    static const char *const words[] = {"y",    "n",     "yes",  "no",  "on",  "off",
                                        "true", "false", "null", "nan", "inf", "infinity"};
    char lower[sizeof "infinity"] = "";
    if (text.length >= sizeof lower)
        return false;
    for (size_t at = 0; at < text.length; at++)
        lower[at] = (char)(text.data[at] | 0x20);
    for (size_t i = 0; i < PFI_COUNT_OF(words); i++)
        if (strcmp(lower, words[i]) == 0)
            return true;
    return false;
}

/* Readers differ over numbers, dates and signs, so only starts that none of those has are safe. */
static bool starts_safely(pfi_text text) {
    char first = text.data[0];
    if (first == '.')
        return has(text, '/') &&
               (text.data[1] == '/' || (text.data[1] == '.' && text.data[2] == '/'));
    if (first == '_')
        return text.length > 1 && is_letter(text.data[1]);
    return is_letter(first) || (uint8_t)first >= 0x80 || first == '$' || first == '/';
}

pfi_quoting pfi_quoting_for(pfi_text text) {
    if (text.length == 0 || !starts_safely(text) || is_reserved_word(text) || has_escapes(text))
        return PFI_QUOTE_ALWAYS;
    pfi_quoting quoting = PFI_QUOTE_NEVER;
    for (size_t at = 0; at < text.length; at++) {
        bool last = at + 1 == text.length;
        if (text.data[at] == ':' && (last || text.data[at + 1] == ' '))
            return PFI_QUOTE_ALWAYS;
        if (text.data[at] == ' ' && (last || text.data[at + 1] == '#'))
            return PFI_QUOTE_ALWAYS;
        if (strchr(",[]{}:?", text.data[at]))
            quoting = PFI_QUOTE_IN_FLOW;
    }
    return quoting;
}

size_t pfi_text_columns(pfi_text text) {
    size_t columns = 0;
    for (size_t at = 0; at < text.length; at++)
        columns += ((uint8_t)text.data[at] & 0xC0) != 0x80;
    return columns;
}

static bool suits_single_quotes(pfi_text text) {
    return (has(text, '"') || has(text, '\\')) && !has(text, '\'') && !has_escapes(text);
}

/* Gives the length of what stands for the character in double quotes; 0 if that is itself. */
static size_t escape(uint32_t code, char text[ESCAPE_SIZE]) {
    static const char special[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    const char *found = code < 0x80 ? memchr(special, (int)code, sizeof special - 1) : NULL;
    if (found)
        return (size_t)snprintf(text, ESCAPE_SIZE, "\\%c", letters[found - special]);
    if (needs_escape(code))
        return (size_t)snprintf(text, ESCAPE_SIZE, "\\u%04X", (unsigned)(code & 0xFFFF));
    return 0;
}

size_t pfi_quoted_width(pfi_text text, pfi_quoting quoting) {
    if (quoting == PFI_QUOTE_NEVER)
        return pfi_text_columns(text);
    size_t width = strlen("''");
    if (suits_single_quotes(text))
        return width + pfi_text_columns(text);
    for (size_t at = 0; at < text.length;) {
        char escaped[ESCAPE_SIZE];
        size_t length = escape(pfi_next_character(text, &at), escaped);
        width += length ? length : 1;
    }
    return width;
}

void pfi_write_quoted(pfi_writer *writer, pfi_text text) {
    bool single = suits_single_quotes(text);
    pfi_write_raw(writer, single ? "'" : "\"", 1);
    for (size_t at = 0; at < text.length;) {
        char escaped[ESCAPE_SIZE];
        size_t start = at;
        uint32_t code = pfi_next_character(text, &at);
        size_t length = single ? 0 : escape(code, escaped);
        pfi_write_raw(writer, length ? escaped : text.data + start, length ? length : at - start);
    }
    pfi_write_raw(writer, single ? "'" : "\"", 1);
}

bool pfi_text_suits_block(pfi_text text) {
    if (text.length > 0 && text.data[text.length - 1] == '\n')
        text.length--;
    uint32_t before = '\n';
    for (size_t at = 0; at < text.length;) {
        uint32_t code = pfi_next_character(text, &at);
        if (code == '\n' ? before == ' ' : needs_escape(code))
            return false;
        before = code;
    }
    return before != '\n' && before != ' ' && text.data[0] != '\n' && text.data[0] != ' ';
}
