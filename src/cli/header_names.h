/* Turning free text into identifiers that are safe, and distinct, in C and C++. */
#ifndef CLI_HEADER_NAMES_H
#define CLI_HEADER_NAMES_H

#include <stdbool.h>
#include <stddef.h>

/* The identifier `first` + `second`, where `first` is a safe start of one and `second` any text.
 * The caller frees it. It is null if memory ran out, as are the results below. */
char *header_join(const char *first, const char *second);
/* Whether the text can start an identifier that no language or library reserves. */
bool header_prefix_valid(const char *prefix);

/* Identifiers that must differ. All zero is empty. */
typedef struct header_scope {
    struct header_name *slots;
    size_t count, capacity;
} header_scope;

/* Takes `prefix` + `text` if that needs no change and is free. The result is then that identifier,
 * and else null. False if memory ran out. Offer all names here first, so that none of them is
 * displaced by one that had to be changed. */
bool header_scope_take_exact(header_scope *scope, const char *prefix, const char *text,
                             const char **result);
/* Takes the nearest identifier that is safe and free. It lasts as long as the scope. */
const char *header_scope_take(header_scope *scope, const char *prefix, const char *text);
void header_scope_free(header_scope *scope);

#endif
