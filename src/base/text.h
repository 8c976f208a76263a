/* Pieces of text: comparing, validating, and suggesting the nearest name. */
#ifndef PFI_TEXT_H
#define PFI_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Borrowed bytes with no NUL after them. */
typedef struct pfi_text {
    const char *data;
    size_t length;
} pfi_text;

/* At most `limit` bytes, without splitting a character. */
pfi_text pfi_text_cut(pfi_text text, size_t limit);

/* The two arguments of "%.*s", cut to what a message can hold. */
#define PFI_SHOW(text) (int)pfi_text_cut(text, 200).length, (text).data ? (text).data : ""

static inline pfi_text pfi_text_of(const char *string) {
    return (pfi_text){string ? string : "", string ? strlen(string) : 0};
}

static inline bool pfi_text_equal(pfi_text a, pfi_text b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool pfi_text_is(pfi_text text, const char *string) {
    return pfi_text_equal(text, pfi_text_of(string));
}

/* `word` is all lower-case letters. */
static inline bool pfi_text_is_word(pfi_text text, const char *word) {
    if (text.length != strlen(word))
        return false;
    for (size_t at = 0; at < text.length; at++)
        if ((text.data[at] | 0x20) != word[at])
            return false;
    return true;
}

/* Not zero if any of the eight bytes is a NUL or beyond ASCII. */
static inline uint64_t pfi_unusual_bytes(uint64_t word) {
    return (word | (word - 0x0101010101010101U)) & 0x8080808080808080U;
}

/* Well-formed UTF-8 with no NUL in it. */
bool pfi_text_valid(pfi_text text);
/* The length of the longest start of the text that is valid. */
size_t pfi_text_valid_length(pfi_text text);

/* Finds, of the candidates offered, the nearest to a name. Start one as {.wanted = name}. */
typedef struct pfi_nearest {
    pfi_text wanted, best;
    size_t distance;
    char hint[240];
} pfi_nearest;

void pfi_nearest_offer(pfi_nearest *nearest, pfi_text candidate);
/* "; did you mean 'best'?", or "" if nothing was offered. */
const char *pfi_nearest_hint(pfi_nearest *nearest);

#endif
