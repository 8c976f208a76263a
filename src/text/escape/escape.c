/* Finding the characters that are not safe to show, and writing escapes in their place. */
#include "text/escape/escape.h"

#include <stdio.h>

#define ESCAPE_SIZE sizeof "\\uffff"
#define REPLACEMENT_CHARACTER 0xFFFDU

uint32_t pfi_next_character(pfi_text text, size_t *at) {
    const char *start = text.data + *at;
    uint8_t first = (uint8_t)text.data[(*at)++];
    if (first < 0x80)
        return first;
    size_t following = first < 0xE0 ? 1 : first < 0xF0 ? 2 : 3;
    if (following > text.length - *at || !pfi_text_valid((pfi_text){start, following + 1}))
        return PFI_MALFORMED;
    uint32_t code = first & (0x3FU >> following);
    for (; following > 0; following--)
        code = code << 6 | ((uint8_t)text.data[(*at)++] & 0x3FU);
    return code;
}

bool pfi_is_control(uint32_t code) {
    return code < ' ' || (code >= 0x7F && code < 0xA0) || code == 0x061C || code == 0x200E ||
           code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* Writes the escape of a control or of a malformed byte. `first` is its first byte. */
typedef void speller(uint32_t code, uint8_t first, char escape[ESCAPE_SIZE]);

static void spell_plain(uint32_t code, uint8_t first, char escape[ESCAPE_SIZE]) {
    unsigned number = code == PFI_MALFORMED ? first : code & 0xFFFFU;
    snprintf(escape, ESCAPE_SIZE, number <= UINT8_MAX ? "\\x%02x" : "\\u%04x", number);
}

static void spell_json(uint32_t code, uint8_t first, char escape[ESCAPE_SIZE]) {
    if (first == '\n' || first == '\r' || first == '\t')
        snprintf(escape, ESCAPE_SIZE, "\\%c", first == '\n' ? 'n' : first == '\r' ? 'r' : 't');
    else
        snprintf(escape, ESCAPE_SIZE, "\\u%04x",
                 code == PFI_MALFORMED ? REPLACEMENT_CHARACTER : code & 0xFFFFU);
}

static void write_escaped(pfi_text text, const char *special, speller *spell, pf_sink sink) {
    size_t written = 0;
    for (size_t at = 0; at < text.length;) {
        unsigned byte = (uint8_t)text.data[at];
        if ((byte | ' ') - 'a' < 26 ||
            byte - '0' < 10) { /* letters and digits: most of any text */
            at++;
            continue;
        }
        size_t start = at;
        uint32_t code = pfi_next_character(text, &at);
        char escape[ESCAPE_SIZE] = {'\\', text.data[start]};
        if (code == PFI_MALFORMED || pfi_is_control(code))
            spell(code, (uint8_t)text.data[start], escape);
        else if (!strchr(special, text.data[start]))
            continue;
        sink.write(sink.user, text.data + written, start - written);
        sink.write(sink.user, escape, strlen(escape));
        written = at;
    }
    if (written < text.length)
        sink.write(sink.user, text.data + written, text.length - written);
}

void pfi_escape_plain(pfi_text text, const char *special, pf_sink sink) {
    write_escaped(text, special, spell_plain, sink);
}

void pfi_escape_json(pfi_text text, pf_sink sink) {
    sink.write(sink.user, "\"", 1);
    write_escaped(text, "\"\\", spell_json, sink);
    sink.write(sink.user, "\"", 1);
}
