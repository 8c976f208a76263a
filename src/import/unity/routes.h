/* The way from a modification's property path to a field path. */
#ifndef UNITY_ROUTES_H
#define UNITY_ROUTES_H

#include "import/unity/unity.h"

#define MANAGED "managedReferences"
/* A damaged size must not make a store allocate gigabytes. */
#define MAX_LIST_LENGTH 1000000
#define MAX_CREATED_LENGTH 1000

/* What becomes of a modification. From UNFIT on, it is kept as data. */
typedef enum outcome {
    APPLIED,
    TARGET_GONE,
    TARGET_REMOVED,
    PAST_END,
    MANAGED_GONE,
    UNFIT,
    LENGTH_UNKNOWN,
    IN_PLACEHOLDER,
    MAYBE_IN_PLACEHOLDER
} outcome;

/* What one instance has set at a field path of one target, or below it. */
typedef struct edit {
    bool by_present_name, resized;
    size_t length;
    unity_array *array;
} edit;

typedef struct changer {
    import *run;
    import_prefab *output;
    unity_instance *instance;
    import_value *kept; /* the modifications that stay data */
    size_t stale;
    const pfi_yaml *first_stale;
    PFI_ARRAY(struct array_change *) arrays;
} changer;

/* A property path on its way to becoming a field path. */
typedef struct route {
    const unity_item *target;
    pfi_text whole, rest;
    import_step steps[UNITY_MAX_DEPTH];
    size_t length;
    unity_field *field;
    const pfi_yaml *original; /* what the component's own document has there, if anything */
    const pfi_yaml *sibling;  /* for a list's element, the first that the document has */
    size_t new_from;          /* as in an import_setting */
    outcome fate;
    bool resizes, renamed;
    bool grown;   /* it leads through an element that a modification has added */
    bool creates; /* a managed reference, whose type is the value */
    bool packed;  /* it ends at an array of no declared type, and means this element or the size */
    size_t element;
} route;

/* What is between the brackets of "name[...]"; or absent. */
pfi_text unity_subscript(pfi_text segment, const char *name);
const edit *unity_edit_by(import *run, const unity_item *item, const route *way);
/* Notes that the target has all that the route leads through. */
edit *unity_add_edit(import *run, const route *way);
/* Starts again at a managed reference: at its data, if the path goes on. */
void unity_enter_managed(const changer *state, route *way, pfi_text id);
/* "Assembly Namespace.Class". */
bool unity_may_name_class(const pfi_yaml *value);
/* Before 2021 a modification makes a managed reference by setting a field to a class, and gives
 * it no id. This one is the same for all that lead through the field, and above Unity's own. */
int64_t unity_invented_id(pfi_text path);
pfi_text unity_id_text(import *run, int64_t id);
bool unity_follow(const changer *state, route *way);

#endif
