/* Making sure that a store means the same after a refactoring. */
#ifndef REFACTOR_VERIFY_H
#define REFACTOR_VERIFY_H

#include "refactor/workspace.h"

/* The store before any edit. Start one all zero, and free it after a failure too. */
typedef struct refactor_baseline {
    pfi_schema *schema;
    pf_blueprint **blueprints; /* of the prefabs in reach, by name */
    size_t count;
    /* The changes of name that are meant: of objects, and of one field. */
    pfi_text old_name, new_name;
    const pfi_field *field;
} refactor_baseline;

/* It fails unless every prefab compiles. A prefab is in reach if its file may mention or may
 * differ, if it is in a pack, or if it is made from one in reach. No other's file may be edited.
 */
pf_status refactor_baseline_take(refactor_workspace *workspace, refactor_baseline *baseline);
void refactor_baseline_free(refactor_baseline *baseline);

/* Reloads the store, which may gain ids. The error says what else differs. */
pf_status refactor_verify(refactor_workspace *workspace, const refactor_baseline *baseline);
/* The same, and then turns the edited trees into text. */
pf_status refactor_conclude(refactor_workspace *workspace, const refactor_baseline *baseline);

#endif
