/* Validating and cutting UTF-8, and measuring how alike two names are. */
#include "base/base.h"

#include <stdio.h>

/* Names are compared by at most this many bytes, which bounds the cost of a suggestion. */
#define COMPARED_LENGTH 64
#define CASE_COST 1
#define EDIT_COST 4

static bool is_continuation(char byte) {
    return ((uint8_t)byte & 0xC0) == 0x80;
}

pfi_text pfi_text_cut(pfi_text text, size_t limit) {
    if (text.length <= limit)
        return text;
    size_t length = limit;
    while (length > 0 && limit - length < 3 && is_continuation(text.data[length]))
        length--;
    return (pfi_text){text.data, length};
}

/* The length of the character of several bytes at `at`; 0 if it is malformed. */
static size_t sequence_length(const char *at, size_t left) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t lead = (uint8_t)at[0];
    if (lead < 0xC0 || lead >= 0xF8)
        return 0;
    size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (length > left)
        return 0;
    uint32_t code = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if (!is_continuation(at[i]))
            return 0;
        code = code << 6 | ((uint8_t)at[i] & 0x3FU);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < smallest[length] || code > 0x10FFFF || surrogate ? 0 : length;
}

size_t pfi_text_valid_length(pfi_text text) {
    size_t at = 0;
    while (at < text.length) {
        uint64_t word;
        if (text.length - at >= sizeof word) {
            memcpy(&word, text.data + at, sizeof word);
            if (!pfi_unusual_bytes(word)) {
                at += sizeof word;
                continue;
            }
        }
        uint8_t byte = (uint8_t)text.data[at];
        size_t length =
            byte < 0x80 ? byte != 0 : sequence_length(text.data + at, text.length - at);
        if (length == 0)
            break;
        at += length;
    }
    return at;
}

bool pfi_text_valid(pfi_text text) {
    return pfi_text_valid_length(text) == text.length;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t replacement_cost(char a, char b) {
    if (a == b)
        return 0;
    bool letter = (a | 0x20) >= 'a' && (a | 0x20) <= 'z';
    return letter && (a ^ b) == 0x20 ? CASE_COST : EDIT_COST;
}

/* An edit inserts, deletes or replaces a byte, or swaps two neighbours. */
static size_t edit_distance(pfi_text a, pfi_text b) {
    size_t a_length = smaller(a.length, COMPARED_LENGTH);
    size_t b_length = smaller(b.length, COMPARED_LENGTH);
    size_t rows[3][COMPARED_LENGTH + 1] = {{0}};
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j * EDIT_COST;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i * EDIT_COST;
        for (size_t j = 1; j <= b_length; j++) {
            row[j] = smaller(smaller(above[j], row[j - 1]) + EDIT_COST,
                             above[j - 1] + replacement_cost(a.data[i - 1], b.data[j - 1]));
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                row[j] = smaller(row[j], two_above[j - 2] + EDIT_COST);
        }
    }
    return rows[a_length % 3][b_length];
}

void pfi_nearest_offer(pfi_nearest *nearest, pfi_text candidate) {
    if (candidate.length == 0)
        return;
    size_t distance = edit_distance(nearest->wanted, candidate);
    if (nearest->best.length == 0 || distance < nearest->distance) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

const char *pfi_nearest_hint(pfi_nearest *nearest) {
    if (nearest->best.length == 0)
        return "";
    snprintf(nearest->hint, sizeof nearest->hint, "; did you mean '%.*s'?",
             PFI_SHOW(nearest->best));
    return nearest->hint;
}
