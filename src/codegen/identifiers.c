/* Turning free text into identifiers that are safe, and distinct, in C and C++. */
#include "cli/header_names.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Room for what makes a name safe, and for the number that makes it distinct. */
#define SPARE_BYTES 32
/* Two bytes of UTF-8 become "u00e9", and four become "u1f680". */
#define MOST_BYTES_PER_BYTE 3

typedef struct header_name {
    char *text;
    size_t repeats;
} header_name;

static const char reserved_words[] =
    /* C11 to C23 */
    " alignas alignof asm auto bool break case char const constexpr continue default do double"
    " else enum extern false float for goto if inline int long nullptr register restrict return"
    " short signed sizeof static static_assert struct switch thread_local true typedef typeof"
    " typeof_unqual union unsigned void volatile while"
    /* C++ */
    " and and_eq bitand bitor catch char8_t char16_t char32_t class co_await co_return co_yield"
    " compl concept const_cast consteval constinit decltype delete dynamic_cast explicit export"
    " friend mutable namespace new noexcept not not_eq operator or or_eq private protected public"
    " reinterpret_cast requires static_cast std template this throw try typeid typename using"
    " virtual wchar_t xor xor_eq"
    /* What compilers and the standard headers define */
    " EOF HUGE_VAL INFINITY NAN NDEBUG NULL complex errno i386 linux main math_errhandling"
    " max_align_t noreturn nullptr_t offsetof ptrdiff_t size_t stderr stdin stdout unix ";

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool ends_with(const char *text, const char *end) {
    size_t length = strlen(text), end_length = strlen(end);
    return length >= end_length && strcmp(text + length - end_length, end) == 0;
}

/* The patterns that C sets aside for <stdint.h>. */
static bool is_integer_name(const char *name) {
    if (starts_with(name, "int") || starts_with(name, "uint"))
        return ends_with(name, "_t");
    static const char *const starts[] = {"INT",    "UINT",  "SIZE_",      "PTRDIFF_",
                                         "WCHAR_", "WINT_", "SIG_ATOMIC_"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (starts_with(name, starts[i]))
            return ends_with(name, "_MAX") || ends_with(name, "_MIN") || ends_with(name, "_C") ||
                   ends_with(name, "_WIDTH");
    return false;
}

static bool is_reserved(const char *name) {
    size_t length = strlen(name);
    for (const char *at = strstr(reserved_words, name); at; at = strstr(at + 1, name))
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return is_integer_name(name);
}

static bool starts_safely(const char *name) {
    return isalpha((unsigned char)name[0]) && !starts_with(name, "pf_") &&
           !starts_with(name, "pfi_") && !starts_with(name, "PF_");
}

/* Moves `text` past one character of valid UTF-8 beyond ASCII. */
static unsigned long take_code_point(const unsigned char **text) {
    unsigned char lead = *(*text)++;
    unsigned long code = lead & (lead >= 0xF0 ? 0x07U : lead >= 0xE0 ? 0x0FU : 0x1FU);
    while ((**text & 0xC0) == 0x80)
        code = code << 6 | (*(*text)++ & 0x3FU);
    return code;
}

/* C++ reserves every name with two underscores in a row, so runs become one. */
char *header_join(const char *first, const char *second) {
    size_t length = strlen(first);
    size_t size = length + strlen(second) * MOST_BYTES_PER_BYTE + SPARE_BYTES;
    char *name = calloc(size, 1);
    if (!name)
        return NULL;
    memcpy(name, first, length);
    for (const unsigned char *at = (const unsigned char *)second; *at;) {
        if (*at >= 0x80) {
            length +=
                (size_t)snprintf(name + length, size - length, "u%04lx", take_code_point(&at));
        } else if (isalnum(*at)) {
            name[length++] = (char)*at++;
        } else {
            if (length == 0 || name[length - 1] != '_')
                name[length++] = '_';
            at++;
        }
    }
    return name;
}

bool header_prefix_valid(const char *prefix) {
    for (const char *at = prefix; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            return false;
    return starts_safely(prefix) && !strstr(prefix, "__");
}

static char *make_safe(const char *prefix, const char *text) {
    char *name = header_join(prefix, text);
    if (!name)
        return NULL;
    size_t length = strlen(name);
    if (!starts_safely(name)) {
        memmove(name + 1, name, length);
        name[0] = 'n';
    } else if (is_reserved(name)) {
        name[length] = '_';
    }
    return name;
}

/* The name's slot, or the empty one where it belongs. */
static header_name *find_slot(const header_scope *scope, const char *name) {
    uint64_t hash = 0xCBF29CE484222325U;
    for (const char *at = name; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 0x100000001B3U;
    size_t at = (size_t)(hash ^ hash >> 32) % scope->capacity;
    while (scope->slots[at].text && strcmp(scope->slots[at].text, name) != 0)
        at = (at + 1) % scope->capacity;
    return &scope->slots[at];
}

static bool make_room(header_scope *scope) {
    if (scope->count < scope->capacity / 2)
        return true;
    header_scope larger = {.count = scope->count, .capacity = scope->capacity * 2 + 16};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < scope->capacity; i++)
        if (scope->slots[i].text)
            *find_slot(&larger, scope->slots[i].text) = scope->slots[i];
    free(scope->slots);
    *scope = larger;
    return true;
}

static const char *occupy(header_scope *scope, header_name *slot, char *name) {
    scope->count++;
    return slot->text = name;
}

bool header_scope_take_exact(header_scope *scope, const char *prefix, const char *text,
                             const char **result) {
    char *name = make_room(scope) ? make_safe(prefix, text) : NULL;
    if (!name)
        return false;
    header_name *slot = find_slot(scope, name);
    *result = NULL;
    if (!slot->text && starts_with(name, prefix) && strcmp(name + strlen(prefix), text) == 0)
        *result = occupy(scope, slot, name);
    else
        free(name);
    return true;
}

const char *header_scope_take(header_scope *scope, const char *prefix, const char *text) {
    char *name = make_room(scope) ? make_safe(prefix, text) : NULL;
    if (!name)
        return NULL;
    size_t length = strlen(name);
    const char *separator = name[length - 1] == '_' ? "" : "_";
    header_name *first = find_slot(scope, name), *slot = first;
    while (slot->text) {
        snprintf(name + length, SPARE_BYTES - 2, "%s%zu", separator, ++first->repeats + 1);
        slot = find_slot(scope, name);
    }
    return occupy(scope, slot, name);
}

void header_scope_free(header_scope *scope) {
    for (size_t i = 0; i < scope->capacity; i++)
        free(scope->slots[i].text);
    free(scope->slots);
    *scope = (header_scope){0};
}
