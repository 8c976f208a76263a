/* Finding where files name something, by what each key and value means. */
#ifndef REFACTOR_MENTIONS_H
#define REFACTOR_MENTIONS_H

#include "refactor/workspace.h"

/* A prefab; or a type, and perhaps one of its fields. */
typedef struct refactor_subject {
    pf_prefab *prefab;
    const pfi_type *type;
    const pfi_field *field;
} refactor_subject;

typedef enum refactor_role {
    ROLE_DECLARATION,
    ROLE_BASE,
    ROLE_NESTED,
    ROLE_SWAP,
    ROLE_VALUE,
    ROLE_COMPONENT,
    ROLE_REMOVAL,
    ROLE_FIELD,
    ROLE_TYPE,
    ROLE_BINDING,
    ROLE_PATH
} refactor_role;

typedef struct refactor_mention {
    refactor_file *file;
    refactor_role role;
    pfi_yaml *scalar;
    pfi_text written;  /* a part of the scalar's text */
    bool escaped;      /* as a segment of a path */
    pfi_yaml *details; /* of a declaration: the value of that key */
} refactor_mention;

typedef PFI_ARRAY(refactor_mention) refactor_mentions;

/* Each finds nothing, and no error, if the store has no such thing. Former names count. */
refactor_subject refactor_find_prefab(const refactor_workspace *workspace, pfi_text name);
refactor_subject refactor_find_type(const refactor_workspace *workspace, pfi_text name);
refactor_subject refactor_find_field(const refactor_workspace *workspace, pfi_text name);

/* These two add to the list, from the files that refactor_seek has marked. */

/* Under any of the subject's names. */
pf_status refactor_find_mentions(refactor_workspace *workspace, refactor_subject subject,
                                 refactor_mentions *found);
/* The segments of paths that say `former`, and lead to an object that is now named `current`. */
pf_status refactor_find_stale_paths(refactor_workspace *workspace, pfi_text former,
                                    pfi_text current, refactor_mentions *found);

/* Edits each mention that says `old_name`. It sorts the list. */
pf_status refactor_replace_mentions(refactor_workspace *workspace, refactor_mentions *mentions,
                                    pfi_text old_name, pfi_text new_name);
/* By file, line and column, with each once. */
void refactor_sort_mentions(refactor_mentions *mentions);

#endif
