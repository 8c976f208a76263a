/* Deciding which definitions belong together, and what names and ids the results have. */
#include "types/schema/builder.h"

/* Adds the names of `other` to `name`, but for those in `taken`, which may be null. A name that
 * one of the two has left behind gives way to the other's. */
static pf_status merge_names(pfi_arena *scratch, pfi_name *name, const pfi_name *other,
                             const pfi_table *taken) {
    if (pfi_name_equal(name, other))
        return PF_OK;
    pfi_text *former =
        pfi_arena_allocate(scratch, name->former_count + other->former_count + 1, sizeof *former);
    if (!former)
        return PF_ERROR_MEMORY;
    bool renamed = pfi_name_covers(other, name->text) && !pfi_name_covers(name, other->text);
    pfi_name merged = {renamed ? other->text : name->text, former, 0};
    for (size_t i = renamed ? 0 : 1; i <= name->former_count; i++)
        former[merged.former_count++] = pfi_name_at(name, i);
    for (size_t i = 0; i <= other->former_count; i++) {
        pfi_text text = pfi_name_at(other, i);
        if (!pfi_name_covers(&merged, text) && !(taken && pfi_names_find(taken, text)))
            former[merged.former_count++] = text;
    }
    *name = merged;
    return PF_OK;
}

static void *find_by_any_name(const pfi_table *table, const pfi_name *name) {
    void *found = NULL;
    for (size_t i = 0; !found && i <= name->former_count; i++)
        found = pfi_names_find(table, pfi_name_at(name, i));
    return found;
}

static void index_plan(pfi_builder *builder, const pfi_type_build *plan) {
    for (size_t i = 0; i <= plan->name.former_count; i++) {
        pfi_text text = pfi_name_at(&plan->name, i);
        if (!pfi_names_find(&builder->plan_names, text))
            pfi_table_put(&builder->plan_names, pfi_name_hash(text), plan);
    }
}

static pf_status fail_both_bind(const pfi_name *first, const pfi_name *second,
                                const pfi_name *registered, pfi_place place) {
    return PFI_FAIL_AT(PF_ERROR_EXISTS, place,
                       "'%.*s' and '%.*s' are both declared, but the program has them as names "
                       "of '%.*s'",
                       PFI_SHOW(first->text), PFI_SHOW(second->text), PFI_SHOW(registered->text));
}

/* Higher layers come first. A declaration that loses still lends its names, since the files of
 * its own layer use them. */
static pf_status plan_declaration(pfi_builder *builder, const pfi_definition *definition) {
    pfi_type_build *plan = find_by_any_name(&builder->plan_names, &definition->name);
    if (!plan) {
        plan = &builder->plans[builder->plan_count++];
        plan->name = definition->name;
    }
    if (!plan->declared)
        plan->declared = definition;
    else if (plan->declared->layer == definition->layer)
        return pfi_builder_note(builder, plan,
                                fail_both_bind(&plan->declared->name, &definition->name,
                                               &plan->name, definition->place));
    PFI_TRY(merge_names(&builder->scratch, &plan->name, &definition->name, &builder->plan_names));
    index_plan(builder, plan);
    return PF_OK;
}

static size_t count_names(const pfi_definition *definitions, size_t count) {
    size_t names = 0;
    for (size_t i = 0; i < count; i++)
        names += 1 + definitions[i].name.former_count;
    return names;
}

static pf_status plan_layer(pfi_builder *builder, const pfi_definition *definitions,
                            size_t count) {
    pfi_table names;
    PFI_TRY(pfi_table_in_arena(&builder->scratch, count_names(definitions, count), &names));
    for (const pfi_definition *at = definitions; at < definitions + count; at++) {
        if (at->name.text.length == 0)
            continue;
        pfi_text taken;
        const pfi_definition *other =
            (const pfi_definition *)pfi_names_put(&names, &at->name, &taken);
        if (other)
            PFI_TRY(pfi_builder_note(builder, NULL,
                                     pfi_fail_twice("type", taken, at->place, other->place)));
        else
            PFI_TRY(plan_declaration(builder, at));
    }
    return PF_OK;
}

/* Where a plan looks for its id, best first. */
typedef enum id_source {
    REGISTERED_ID,
    SAME_NAME,
    ANY_CURRENT_NAME,
    ANY_PAST_NAME,
    ID_SOURCE_COUNT
} id_source;

static pf_type id_from(const pfi_build *build, id_source source, pfi_text name) {
    if (source == ANY_PAST_NAME)
        return pfi_history_named(build->history, name);
    const pfi_type *type = pfi_schema_named(build->current, name);
    return type && (source == ANY_CURRENT_NAME || pfi_text_equal(type->name.text, name)) ? type->id
                                                                                         : 0;
}

static bool has_id(const void *plan, const void *id) {
    return ((const pfi_type_build *)plan)->id == *(const pf_type *)id;
}

static void claim_id(const pfi_builder *builder, pfi_type_build *plan, id_source source,
                     pfi_table *claims) {
    if (source != REGISTERED_ID && plan->id)
        return;
    size_t last = source == SAME_NAME ? 0 : plan->name.former_count;
    for (size_t i = 0; source != REGISTERED_ID && !plan->id && i <= last; i++) {
        pf_type id = id_from(&builder->build, source, pfi_name_at(&plan->name, i));
        if (!builder->draft->types[id] && !pfi_table_find(claims, pfi_hash_word(id), has_id, &id))
            plan->id = id;
    }
    if (plan->id)
        pfi_table_put(claims, pfi_hash_word(plan->id), plan);
}

static pf_status assign_ids(pfi_builder *builder) {
    pfi_table claims;
    PFI_TRY(pfi_table_in_arena(&builder->scratch, builder->plan_count, &claims));
    for (int source = 0; source < ID_SOURCE_COUNT; source++)
        for (size_t i = 0; i < builder->plan_count; i++)
            claim_id(builder, &builder->plans[i], (id_source)source, &claims);
    for (size_t i = 0; i < builder->plan_count; i++)
        if (!builder->plans[i].id)
            PFI_TRY(pfi_schema_new_id(builder->draft, &builder->plans[i].id));
    return PF_OK;
}

pf_status pfi_builder_plan(pfi_builder *builder) {
    const pfi_build *build = &builder->build;
    const pfi_definition *declared = build->declared ? build->declared->definitions : NULL;
    size_t end = declared ? build->declared->count : 0;
    size_t name_count = count_names(declared, end);
    size_t most_plans = end;
    for (const pfi_registration *at = build->registrations; at; at = at->older, most_plans++)
        name_count += count_names(&at->definition, 1);
    PFI_TRY(pfi_table_in_arena(&builder->scratch, name_count, &builder->plan_names));
    builder->plans = pfi_arena_allocate(&builder->scratch, most_plans, sizeof(pfi_type_build));
    if (!builder->plans)
        return PF_ERROR_MEMORY;

    for (const pfi_registration *at = build->registrations; at; at = at->older) {
        pfi_type_build *plan = &builder->plans[builder->plan_count++];
        plan->registered = &at->definition;
        plan->name = at->definition.name;
        plan->id = at->id;
        index_plan(builder, plan);
    }
    while (end > 0) {
        size_t start = end - 1;
        while (start > 0 && declared[start - 1].layer == declared[start].layer)
            start--;
        PFI_TRY(plan_layer(builder, declared + start, end - start));
        end = start;
    }
    return assign_ids(builder);
}

static pf_status bind_declared(pfi_builder *builder, pfi_type_build *plan, const pfi_table *names,
                               const pfi_member *member) {
    const pfi_member *registered =
        plan->registered ? find_by_any_name(names, &member->name) : NULL;
    if (!registered) {
        plan->bindings[plan->binding_count++] =
            (pfi_type_name_owner){.name = member->name, .declared = member};
        return PF_OK;
    }
    pfi_type_name_owner *binding = &plan->bindings[registered - plan->registered->members];
    if (binding->declared)
        return pfi_builder_note(builder, plan,
                                fail_both_bind(&binding->declared->name, &member->name,
                                               &registered->name, member->place));
    binding->declared = member;
    return merge_names(&builder->scratch, &binding->name, &member->name, names);
}

pf_status pfi_builder_bind(pfi_builder *builder, pfi_type_build *plan) {
    const pfi_definition *registered = plan->registered, *declared = plan->declared;
    if (declared && declared->broken) {
        plan->broken = true;
        return PF_OK;
    }
    if (registered && declared && registered->is_enum != declared->is_enum)
        return pfi_builder_note(
            builder, plan,
            PFI_FAIL_AT(PF_ERROR_TYPE, declared->place,
                        "'%.*s' is declared as %s, but the program registered %s",
                        PFI_SHOW(plan->name.text), declared->is_enum ? "an enum" : "a struct",
                        declared->is_enum ? "a struct" : "an enum"));

    size_t registered_count = registered ? registered->member_count : 0;
    size_t declared_count = declared ? declared->member_count : 0, name_count = 0;
    plan->bindings = pfi_arena_allocate(&builder->scratch, registered_count + declared_count,
                                        sizeof *plan->bindings);
    if (!plan->bindings)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < registered_count; i++) {
        const pfi_member *member = &registered->members[i];
        plan->bindings[i] = (pfi_type_name_owner){.name = member->name, .registered = member};
        name_count += 1 + member->name.former_count;
    }
    plan->binding_count = registered_count;

    pfi_table names = {0};
    pfi_text taken;
    if (registered && declared) {
        PFI_TRY(pfi_table_in_arena(&builder->scratch, name_count, &names));
        for (size_t i = 0; i < registered_count; i++)
            (void)pfi_names_put(&names, &registered->members[i].name, &taken);
    }
    for (size_t i = 0; i < declared_count; i++)
        PFI_TRY(bind_declared(builder, plan, &names, &declared->members[i]));
    /* An enum's values have no types to look up. */
    if ((registered && registered->is_enum) || (declared && declared->is_enum))
        plan->resolved = plan->binding_count;
    return PF_OK;
}
