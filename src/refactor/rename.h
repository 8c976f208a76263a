/* One rename in progress. */
#ifndef REFACTOR_RENAME_H
#define REFACTOR_RENAME_H

#include "refactor/mentions.h"
#include "refactor/verify.h"

typedef struct refactor_renaming {
    refactor_workspace *workspace;
    pfi_text given; /* the old name, as the user spelled it */
    pfi_text new_name;
    refactor_baseline baseline;
    refactor_mentions mentions;
} refactor_renaming;

/* Loads the workspace, and makes the edits that the last reload is to carry out. */
pf_status refactor_rename_object(refactor_renaming *renaming);

#endif
