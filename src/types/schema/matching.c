/* Deciding which definitions belong together, and what names and ids the results have. */
#include "types/schema/builder.h"

pf_status pfi_builder_note(pfi_builder *builder, pfi_named_type *named, pf_status status) {
    if (status == PF_OK || status == PF_ERROR_MEMORY)
        return status;
    if (named)
        named->broken = true;
    return pfi_faults_note(builder->build.faults, status);
}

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

static void index_names(pfi_builder *builder, const pfi_named_type *named) {
    for (size_t i = 0; i <= named->name.former_count; i++) {
        pfi_text text = pfi_name_at(&named->name, i);
        if (!pfi_names_find(&builder->type_names, text))
            pfi_table_put(&builder->type_names, pfi_name_hash(text), named);
    }
}

static pf_status fail_both_match(const pfi_name *first, const pfi_name *second,
                                 const pfi_name *registered, pfi_place place) {
    return PFI_FAIL_AT(PF_ERROR_EXISTS, place,
                       "'%.*s' and '%.*s' are both declared, but the program has them as names "
                       "of '%.*s'",
                       PFI_SHOW(first->text), PFI_SHOW(second->text), PFI_SHOW(registered->text));
}

/* Higher layers come first. A declaration that loses still lends its names, since the files of
 * its own layer use them. */
static pf_status match_declaration(pfi_builder *builder, const pfi_definition *definition) {
    pfi_named_type *named = find_by_any_name(&builder->type_names, &definition->name);
    if (!named) {
        named = &builder->types[builder->type_count++];
        named->name = definition->name;
    }
    if (!named->declared)
        named->declared = definition;
    else if (named->declared->layer == definition->layer)
        return pfi_builder_note(builder, named,
                                fail_both_match(&named->declared->name, &definition->name,
                                                &named->name, definition->place));
    PFI_TRY(merge_names(&builder->scratch, &named->name, &definition->name, &builder->type_names));
    index_names(builder, named);
    return PF_OK;
}

static pf_status match_layer(pfi_builder *builder, const pfi_definition *definitions,
                             size_t count) {
    pfi_table names;
    PFI_TRY(pfi_table_in_arena(&builder->scratch,
                               pfi_names_count(definitions, count, sizeof *definitions), &names));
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
            PFI_TRY(match_declaration(builder, at));
    }
    return PF_OK;
}

/* Where a named type looks for its id, best first. */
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

static bool has_id(const void *named, const void *id) {
    return ((const pfi_named_type *)named)->id == *(const pf_type *)id;
}

static void claim_id(const pfi_builder *builder, pfi_named_type *named, id_source source,
                     pfi_table *claims) {
    if (source != REGISTERED_ID && named->id)
        return;
    size_t last = source == SAME_NAME ? 0 : named->name.former_count;
    for (size_t i = 0; source != REGISTERED_ID && !named->id && i <= last; i++) {
        pf_type id = id_from(&builder->build, source, pfi_name_at(&named->name, i));
        if (!builder->schema->types[id] && !pfi_table_find(claims, pfi_hash_word(id), has_id, &id))
            named->id = id;
    }
    if (named->id)
        pfi_table_put(claims, pfi_hash_word(named->id), named);
}

static pf_status assign_ids(pfi_builder *builder) {
    pfi_table claims;
    PFI_TRY(pfi_table_in_arena(&builder->scratch, builder->type_count, &claims));
    for (int source = 0; source < ID_SOURCE_COUNT; source++)
        for (size_t i = 0; i < builder->type_count; i++)
            claim_id(builder, &builder->types[i], (id_source)source, &claims);
    for (size_t i = 0; i < builder->type_count; i++)
        if (!builder->types[i].id)
            PFI_TRY(pfi_schema_new_id(builder->schema, &builder->types[i].id));
    return PF_OK;
}

pf_status pfi_builder_match_types(pfi_builder *builder) {
    const pfi_build *build = &builder->build;
    const pfi_definition *declared = build->declared ? build->declared->definitions : NULL;
    size_t end = declared ? build->declared->count : 0;
    size_t name_count = pfi_names_count(declared, end, sizeof *declared);
    size_t most = end;
    for (const pfi_registration *at = build->registrations; at; at = at->older, most++)
        name_count += 1 + at->definition.name.former_count;
    PFI_TRY(pfi_table_in_arena(&builder->scratch, name_count, &builder->type_names));
    builder->types = pfi_arena_allocate(&builder->scratch, most, sizeof(pfi_named_type));
    if (!builder->types)
        return PF_ERROR_MEMORY;

    for (const pfi_registration *at = build->registrations; at; at = at->older) {
        pfi_named_type *named = &builder->types[builder->type_count++];
        named->registered = &at->definition;
        named->name = at->definition.name;
        named->id = at->id;
        index_names(builder, named);
    }
    while (end > 0) {
        size_t start = end - 1;
        while (start > 0 && declared[start - 1].layer == declared[start].layer)
            start--;
        PFI_TRY(match_layer(builder, declared + start, end - start));
        end = start;
    }
    return assign_ids(builder);
}

static pf_status match_member(pfi_builder *builder, pfi_named_type *named, const pfi_table *names,
                              const pfi_member *member) {
    const pfi_member *registered =
        named->registered ? find_by_any_name(names, &member->name) : NULL;
    if (!registered) {
        named->pairs[named->pair_count++] =
            (pfi_member_pair){.name = member->name, .declared = member};
        return PF_OK;
    }
    pfi_member_pair *pair = &named->pairs[registered - named->registered->members];
    if (pair->declared)
        return pfi_builder_note(builder, named,
                                fail_both_match(&pair->declared->name, &member->name,
                                                &registered->name, member->place));
    pair->declared = member;
    return merge_names(&builder->scratch, &pair->name, &member->name, names);
}

pf_status pfi_builder_match_members(pfi_builder *builder, pfi_named_type *named) {
    const pfi_definition *registered = named->registered, *declared = named->declared;
    if (declared && declared->broken) {
        named->broken = true;
        return PF_OK;
    }
    if (registered && declared && registered->is_enum != declared->is_enum) {
        pf_status status =
            PFI_FAIL_AT(PF_ERROR_TYPE, declared->place,
                        "'%.*s' is declared as %s, but the program registered %s",
                        PFI_SHOW(named->name.text), declared->is_enum ? "an enum" : "a struct",
                        declared->is_enum ? "a struct" : "an enum");
        return pfi_builder_note(builder, named, pfi_builder_contradiction(builder, status));
    }

    size_t registered_count = registered ? registered->member_count : 0;
    size_t declared_count = declared ? declared->member_count : 0;
    named->pairs = pfi_arena_allocate(&builder->scratch, registered_count + declared_count,
                                      sizeof *named->pairs);
    if (!named->pairs)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < registered_count; i++) {
        const pfi_member *member = &registered->members[i];
        named->pairs[i] = (pfi_member_pair){.name = member->name, .registered = member};
    }
    named->pair_count = registered_count;

    pfi_table names = {0};
    if (registered && declared)
        PFI_TRY(pfi_names_index(&builder->scratch, registered->members, registered_count,
                                sizeof(pfi_member), &names));
    for (size_t i = 0; i < declared_count; i++)
        PFI_TRY(match_member(builder, named, &names, &declared->members[i]));
    /* An enum's values have no types to look up. */
    if ((registered && registered->is_enum) || (declared && declared->is_enum))
        named->resolved = named->pair_count;
    return PF_OK;
}
