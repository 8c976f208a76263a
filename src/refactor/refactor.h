/* Changing a store's files as a whole: renaming, finding uses, and giving ids.
 *
 * A workspace has the files in memory, and a store that is loaded from them. A refactoring edits
 * the former, reloads the latter and compares it with what it was. Only a save writes anything. */
#ifndef REFACTOR_H
#define REFACTOR_H

#include "io/io.h"

#include <stdio.h>

typedef struct refactor_workspace refactor_workspace;

/* `layers` are folders and packs, lowest first, and last as long as the workspace. The log hears
 * of each fault in the files as they are. Packs are never changed. Null after a failure. */
refactor_workspace *refactor_open(const char *const *layers, size_t count, pf_log log);
/* Null is ignored. */
void refactor_close(refactor_workspace *workspace);

/* A workspace takes one of the next three calls. After a failure it can only be closed. */

typedef enum refactor_kind {
    REFACTOR_PREFAB, /* or shared data */
    REFACTOR_OBJECT, /* named as PREFAB:PATH */
    REFACTOR_TYPE,
    REFACTOR_FIELD, /* named as TYPE.FIELD */
    REFACTOR_KIND_COUNT
} refactor_kind;

const char *refactor_kind_name(refactor_kind kind);

pf_status refactor_rename(refactor_workspace *workspace, refactor_kind kind, const char *old_name,
                          const char *new_name);
/* Gives an id to each object below a root that has none. */
pf_status refactor_add_ids(refactor_workspace *workspace);

typedef struct refactor_use {
    pfi_place place;    /* with no line in a pack */
    const char *prefab; /* that the file is; null for types */
    const char *role;   /* such as "base" or "component" */
    const char *text;   /* all of the key or value that has the name */
} refactor_use;

/* Of the prefab, type and field that answer to the name, in order of file and line. The list lasts
 * as long as the workspace. */
pf_status refactor_list_uses(refactor_workspace *workspace, const char *name,
                             const refactor_use **uses, size_t *count);

size_t refactor_changed_files(const refactor_workspace *workspace);
pf_status refactor_print_diff(const refactor_workspace *workspace, FILE *stream);
/* All or nothing. It fails if one of the files has changed on disk since it was read. */
pf_status refactor_save(refactor_workspace *workspace);

#endif
