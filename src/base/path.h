/* The syntax of paths, and walking an object path through any kind of tree. */
#ifndef PFI_PATH_H
#define PFI_PATH_H

#include "base/error.h"
#include "base/text.h"

/* Cuts `rest` at its first `separator` that no backslash escapes. `head` takes what is before it,
 * still escaped, and `rest` what is after. Without one, `head` takes all and the result is false.
 */
bool pfi_path_split(pfi_text *rest, char separator, pfi_text *head);
/* Whether `escaped`, once unescaped, is `plain`. */
bool pfi_path_matches(pfi_text escaped, pfi_text plain);
/* `plain` has room for escaped.length bytes. Returns the length, and writes no NUL. */
size_t pfi_path_unescape(pfi_text escaped, char *plain);
/* `escaped` has room for twice plain.length bytes. Returns the length, and writes no NUL. */
size_t pfi_path_escape(pfi_text plain, char *escaped);

/* What follows the last slash of a prefab's name or a file's path. */
pfi_text pfi_path_last_part(pfi_text name);

/* A tree whose objects are numbers, with 0 for none. */
typedef struct pfi_tree {
    const void *context;
    uint64_t (*parent)(const void *context, uint64_t object);
    uint64_t (*first_child)(const void *context, uint64_t object);
    uint64_t (*next_sibling)(const void *context, uint64_t object);
    pfi_text (*name)(const void *context, uint64_t object);
    /* What a leading "/" means from `object`. */
    uint64_t (*root)(const void *context, uint64_t object);
    /* What "$id" means: as a path's first segment, or inside the instance at `object`. */
    uint64_t (*by_id)(const void *context, uint64_t object, pfi_text id, bool leading);
    /* Optional, and then used instead of a scan: how many children have the escaped name, and the
     * first of them. */
    size_t (*by_name)(const void *context, uint64_t object, pfi_text escaped, uint64_t *first);
} pfi_tree;

/* Fails with PF_ERROR_NOT_FOUND (naming the nearest child), PF_ERROR_AMBIGUOUS or, for bad
 * syntax, PF_ERROR_FORMAT. */
pf_status pfi_path_walk(const pfi_tree *tree, uint64_t from, pfi_text path, uint64_t *found);

#endif
