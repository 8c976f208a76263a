/* The types that go into a generated header, and the identifier of everything in it. */
#ifndef CLI_HEADER_PLAN_H
#define CLI_HEADER_PLAN_H

#include "cli/header_names.h"

#include <prefab/reflect.h>

typedef struct header_type {
    const pf_type_info *info;
    const char *name;
    const char *id_name;       /* its member in the struct of ids */
    const char **member_names; /* of its fields, or its enum's constants */
    header_scope field_scope;
} header_type;

typedef struct header_plan {
    const char *guard, *ids_name, *function_name;
    header_type *types; /* each after those that it is made of */
    size_t count;
    const header_type **by_id;
    header_scope file_scope, id_scope;
} header_plan;

/* `prefix` is null or valid. False if memory ran out; free the plan either way. */
bool header_plan_make(header_plan *plan, const pf_reflection *reflection, const char *prefix);
void header_plan_free(header_plan *plan);

#endif
