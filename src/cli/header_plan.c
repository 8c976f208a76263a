/* The types that go into a generated header, and the identifier of everything in it. */
#include "codegen/generator.h"

#include <ctype.h>
#include <stdlib.h>

#define DEFAULT_PREFIX "prefab_"

static bool list_types(header_plan *plan, const pf_reflection *reflection) {
    size_t total = pf_reflection_count(reflection), last_id = 0;
    plan->count = 0;
    plan->types = calloc(total, sizeof *plan->types);
    if (!plan->types)
        return false;
    for (size_t i = 0; i < total; i++) {
        const pf_type_info *info = pf_reflection_at(reflection, i);
        if (info->built_in || (info->kind != PF_KIND_STRUCT && info->kind != PF_KIND_ENUM))
            continue;
        header_type *type = &plan->types[plan->count++];
        type->info = info;
        type->member_names =
            (const char **)calloc(info->field_count + info->value_count + 1, sizeof(char *));
        if (!type->member_names)
            return false;
        if (last_id < info->id)
            last_id = info->id;
    }
    plan->by_id = (const header_type **)calloc(last_id + 1, sizeof(header_type *));
    for (size_t i = 0; plan->by_id && i < plan->count; i++)
        plan->by_id[plan->types[i].info->id] = &plan->types[i];
    return plan->by_id != NULL;
}

static bool name_frame(header_plan *plan, const char *prefix) {
    char *guard = header_join(prefix, "types_h");
    if (!guard)
        return false;
    for (char *at = guard; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    plan->guard = header_scope_take(&plan->file_scope, "", guard);
    free(guard);
    plan->ids_name = header_scope_take(&plan->file_scope, prefix, "types");
    plan->function_name = header_scope_take(&plan->file_scope, prefix, "register_types");
    return plan->guard && plan->ids_name && plan->function_name;
}

/* A scope's names go through this twice: the first round places those that need no change. */
static bool give_name(header_scope *scope, int round, const char *prefix, const char *text,
                      const char **name) {
    if (round == 0)
        return header_scope_take_exact(scope, prefix, text, name);
    if (!*name)
        *name = header_scope_take(scope, prefix, text);
    return *name != NULL;
}

/* The guard is a macro, so no scope may use its name. */
static bool name_types(header_plan *plan, const char *prefix) {
    bool good = header_scope_take(&plan->id_scope, "", plan->guard);
    for (int round = 0; round < 2; round++)
        for (header_type *type = plan->types; good && type < plan->types + plan->count; type++)
            good = give_name(&plan->file_scope, round, prefix, type->info->name, &type->name) &&
                   give_name(&plan->id_scope, round, "", type->info->name, &type->id_name);
    return good;
}

static bool name_fields(const header_plan *plan, header_type *type) {
    bool good = header_scope_take(&type->field_scope, "", plan->guard);
    for (int round = 0; round < 2; round++)
        for (size_t i = 0; good && i < type->info->field_count; i++)
            good = give_name(&type->field_scope, round, "", type->info->fields[i].name,
                             &type->member_names[i]);
    return good;
}

static bool name_constants(header_plan *plan, header_type *type) {
    char *prefix = header_join(type->name, "_");
    bool good = prefix != NULL;
    for (int round = 0; round < 2; round++)
        for (size_t i = 0; good && i < type->info->value_count; i++)
            good = give_name(&plan->file_scope, round, prefix, type->info->values[i].name,
                             &type->member_names[i]);
    free(prefix);
    return good;
}

bool header_plan_make(header_plan *plan, const pf_reflection *reflection, const char *prefix) {
    *plan = (header_plan){0};
    bool good = list_types(plan, reflection) &&
                name_frame(plan, prefix ? prefix : DEFAULT_PREFIX) &&
                name_types(plan, prefix ? prefix : "");
    for (size_t i = 0; good && i < plan->count; i++) {
        header_type *type = &plan->types[i];
        good = type->info->kind == PF_KIND_ENUM ? name_constants(plan, type)
                                                : name_fields(plan, type);
    }
    return good;
}

void header_plan_free(header_plan *plan) {
    for (size_t i = 0; i < plan->count; i++) {
        free((void *)plan->types[i].member_names);
        header_scope_free(&plan->types[i].field_scope);
    }
    free(plan->types);
    free((void *)plan->by_id);
    header_scope_free(&plan->file_scope);
    header_scope_free(&plan->id_scope);
}
