/* Renaming a prefab, a type or a field, and the steps that every rename takes. */
#include "refactor/rename.h"

const char *refactor_kind_name(refactor_kind kind) {
    static const char *const names[REFACTOR_KIND_COUNT] = {"prefab", "object", "type", "field"};
    return names[kind];
}

static pf_status fail_former(pfi_text given, pfi_text current) {
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "'%.*s' is only another name of '%.*s'; rename that",
                    PFI_SHOW(given), PFI_SHOW(current));
}

/* `holder` is the current name of what answers to the new one. */
static pf_status fail_taken(const refactor_renaming *renaming, const char *what, pfi_text holder) {
    if (pfi_text_equal(holder, renaming->new_name))
        return PFI_FAIL(PF_ERROR_EXISTS, "there is a %s '%.*s' already", what, PFI_SHOW(holder));
    return PFI_FAIL(PF_ERROR_EXISTS, "the %s '%.*s' answers to '%.*s', as old saves may need",
                    what, PFI_SHOW(holder), PFI_SHOW(renaming->new_name));
}

static pf_status fail_packed(pfi_text name, const char *pack) {
    return PFI_FAIL(PF_ERROR_ARGUMENT, "'%.*s' is in the pack '%s', which cannot be edited",
                    PFI_SHOW(name), pack);
}

/* Brings the files that have the name in reach of the comparison. */
static void suspect(const refactor_workspace *workspace, pfi_text name) {
    for (size_t i = 0; i < workspace->files.count; i++) {
        refactor_file *file = workspace->files.items[i];
        file->may_differ = file->may_differ || refactor_may_have(file, name);
    }
}

/* Whether an instance in some prefab is named after this one's root. */
static bool lends_name(const refactor_baseline *baseline, const pf_prefab *prefab) {
    for (size_t i = 0; i < baseline->count; i++) {
        const pf_blueprint *outer = baseline->blueprints[i];
        const pfi_lineage *lineages = pfi_provenance_of(outer)->lineages;
        for (uint32_t node = 1; lineages && node < outer->layout->node_count; node++)
            if (lineages[node].base == prefab && lineages[node].name_borrowed)
                return true;
    }
    return false;
}

/* A root with no name is named after its file. Where that name is a part of other prefabs' paths,
 * which a program may follow too, the root keeps it, and the former ones that its aliases gave. */
static pf_status keep_root_name(refactor_workspace *workspace, refactor_file *file, pfi_yaml *root,
                                pfi_text name) {
    const pfi_yaml *aliases = pfi_yaml_find(root, "aliases");
    size_t count = !aliases ? 0 : aliases->text.length > 0 ? 1 : aliases->count;
    pfi_text *former = pfi_arena_allocate(&workspace->arena, count, sizeof *former);
    if (!former)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        former[i] = pfi_path_last_part((aliases->count ? aliases->items[i] : aliases)->text);
    PFI_TRY(refactor_put_text(file, root, "name", name));
    return refactor_record_names(file, root, "renamed_from", former, count, name);
}

static pf_status move_prefab(refactor_renaming *renaming, refactor_file *file, bool keeps_name) {
    refactor_workspace *workspace = renaming->workspace;
    pfi_yaml *root = refactor_root(workspace, file);
    if (!root)
        return pfi_failure();
    if (keeps_name && !pfi_yaml_find(root, "name"))
        PFI_TRY(keep_root_name(workspace, file, root, renaming->baseline.old_name));
    PFI_TRY(refactor_record_names(file, root, "aliases", &renaming->given, 1, renaming->new_name));
    return refactor_move(workspace, file, renaming->new_name);
}

static pf_status check_prefab(const refactor_renaming *renaming, const pf_prefab *prefab) {
    pf_store *store = renaming->workspace->store;
    if (!prefab)
        return pfi_fail_unknown_prefab(store, renaming->given, true);
    if (!pfi_text_equal(prefab->name, renaming->given))
        return fail_former(renaming->given, prefab->name);
    for (const pfi_claim *claim = prefab->state->claims; claim; claim = claim->next_rival)
        if (claim->owner == claim && pfi_is_file(claim->layer->name))
            return fail_packed(prefab->name, claim->source->file);
    const pf_prefab *holder = pfi_catalog_find(store, renaming->new_name);
    if (holder && (holder != prefab || pfi_text_equal(prefab->name, renaming->new_name)))
        return fail_taken(renaming, "prefab", holder->name);
    pfi_text stem = renaming->new_name;
    PFI_TRY(pfi_prefab_name_check(stem));
    if (pfi_folder_role(&stem) != PFI_ROLE_NONE)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "give the name without the file's ending: '%.*s'",
                        PFI_SHOW(stem));
    return PF_OK;
}

/* Each layer's version of it moves, so that the highest still hides the others. */
static pf_status rename_prefab(refactor_renaming *renaming) {
    refactor_workspace *workspace = renaming->workspace;
    refactor_baseline *baseline = &renaming->baseline;
    PFI_TRY(refactor_load(workspace, &renaming->given));
    refactor_subject subject = refactor_find_prefab(workspace, renaming->given);
    PFI_TRY(check_prefab(renaming, subject.prefab));
    refactor_file_of(workspace, subject.prefab)->may_differ = true;
    suspect(workspace, renaming->new_name);
    PFI_TRY(refactor_baseline_take(workspace, baseline));
    PFI_TRY(refactor_find_mentions(workspace, subject, &renaming->mentions));
    PFI_TRY(refactor_replace_mentions(workspace, &renaming->mentions, renaming->given,
                                      renaming->new_name));
    baseline->old_name = pfi_path_last_part(renaming->given);
    baseline->new_name = pfi_path_last_part(renaming->new_name);
    bool keeps_name = !pfi_text_equal(baseline->old_name, baseline->new_name) &&
                      lends_name(baseline, subject.prefab);
    for (size_t i = 0; i < workspace->files.count; i++) {
        refactor_file *file = workspace->files.items[i];
        if (file->role != PFI_ROLE_TYPES && pfi_text_equal(file->listed.name, renaming->given))
            PFI_TRY(move_prefab(renaming, file, keeps_name));
    }
    return PF_OK;
}

/* Of a type or a field, in every layer's declaration. */
static pf_status rename_declared(refactor_renaming *renaming, refactor_subject subject,
                                 pfi_text old_name) {
    refactor_workspace *workspace = renaming->workspace;
    refactor_mentions *mentions = &renaming->mentions;
    bool declared = false;
    if (subject.type->id < PFI_BUILTIN_COUNT)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "'%.*s' is built in",
                        PFI_SHOW(subject.type->name.text));
    const pfi_name *name = subject.field ? &subject.field->name : &subject.type->name;
    for (size_t i = 0; i < name->former_count; i++)
        suspect(workspace, name->former[i]);
    suspect(workspace, renaming->new_name);
    PFI_TRY(refactor_baseline_take(workspace, &renaming->baseline));
    PFI_TRY(refactor_find_mentions(workspace, subject, mentions));
    PFI_TRY(refactor_replace_mentions(workspace, mentions, old_name, renaming->new_name));
    for (size_t i = 0; i < mentions->count; i++) {
        const refactor_mention *at = &mentions->items[i];
        if (at->role != ROLE_DECLARATION || !pfi_text_equal(at->written, old_name))
            continue;
        declared = true;
        PFI_TRY(refactor_record_names(at->file, at->details, "renamed_from", &old_name, 1,
                                      renaming->new_name));
    }
    return declared ? PF_OK
                    : PFI_FAIL(PF_ERROR_ARGUMENT,
                               "'%.*s' is declared in a pack, which cannot be edited",
                               PFI_SHOW(subject.type->name.text));
}

static pf_status fail_unknown_type(const refactor_workspace *workspace, pfi_text name) {
    pfi_nearest nearest = {.wanted = name};
    pfi_schema_offer_names(workspace->schema, &nearest);
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "unknown type '%.*s'%s", PFI_SHOW(name),
                    pfi_nearest_hint(&nearest));
}

static pf_status rename_type(refactor_renaming *renaming) {
    refactor_workspace *workspace = renaming->workspace;
    PFI_TRY(refactor_load(workspace, &renaming->given));
    const pfi_type *type = refactor_find_type(workspace, renaming->given).type;
    const pfi_type *holder = refactor_find_type(workspace, renaming->new_name).type;
    if (!type)
        return fail_unknown_type(workspace, renaming->given);
    if (!pfi_text_equal(type->name.text, renaming->given))
        return fail_former(renaming->given, type->name.text);
    if (holder && (holder != type || pfi_text_equal(type->name.text, renaming->new_name)))
        return fail_taken(renaming, "type", holder->name.text);
    if (!pfi_expression_is_name(renaming->new_name))
        return PFI_FAIL(PF_ERROR_ARGUMENT,
                        "a type's name cannot have '<', '>', a comma, or a space at an end");
    return rename_declared(renaming, (refactor_subject){.type = type}, renaming->given);
}

static pfi_text after_last_dot(pfi_text name) {
    const char *dot = strrchr(name.data, '.');
    return dot ? pfi_text_of(dot + 1) : name;
}

static pf_status fail_unknown_field(const refactor_workspace *workspace, pfi_text name) {
    pfi_text field = after_last_dot(name);
    if (field.length == name.length)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "name a field with its type, as in 'Sprite.color'");
    name.length -= field.length + 1;
    const pfi_type *type = refactor_find_type(workspace, name).type;
    return type ? pfi_fail_unknown_field(type, field) : fail_unknown_type(workspace, name);
}

static pf_status rename_field(refactor_renaming *renaming) {
    refactor_workspace *workspace = renaming->workspace;
    pfi_text given = renaming->given;
    pfi_text sought = after_last_dot(given);
    PFI_TRY(refactor_load(workspace, &sought));
    refactor_subject subject = refactor_find_field(workspace, given);
    if (!subject.field)
        return fail_unknown_field(workspace, given);
    pfi_text owner = subject.type->name.text, name = subject.field->name.text;
    if (given.length <= name.length || given.data[given.length - name.length - 1] != '.' ||
        !pfi_text_is(name, given.data + given.length - name.length))
        return fail_former(given, name);
    /* The new name may be given with its type too. */
    if (renaming->new_name.length > owner.length + 1 &&
        strncmp(renaming->new_name.data, owner.data, owner.length) == 0 &&
        renaming->new_name.data[owner.length] == '.')
        renaming->new_name = pfi_text_of(renaming->new_name.data + owner.length + 1);
    if (strchr(renaming->new_name.data, '.') &&
        !pfi_name_covers(&subject.field->name, renaming->new_name))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "a field stays in its type; give a name with no dot");
    const pfi_field *holder = pfi_type_field(subject.type, renaming->new_name);
    if (holder && (holder != subject.field || pfi_text_equal(name, renaming->new_name)))
        return fail_taken(renaming, "field", holder->name.text);
    renaming->baseline.field = subject.field;
    return rename_declared(renaming, subject, name);
}

static pf_status run(refactor_renaming *renaming, refactor_kind kind) {
    static pf_status (*const edits[REFACTOR_KIND_COUNT])(refactor_renaming *) = {
        rename_prefab, refactor_rename_object, rename_type, rename_field};
    if (renaming->new_name.length == 0 || !pfi_text_valid(renaming->new_name))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "the new name is %s",
                        renaming->new_name.length ? "not valid UTF-8" : "empty");
    PFI_TRY(edits[kind](renaming));
    return refactor_conclude(renaming->workspace, &renaming->baseline);
}

pf_status refactor_rename(refactor_workspace *workspace, refactor_kind kind, const char *old_name,
                          const char *new_name) {
    refactor_renaming renaming = {
        .workspace = workspace, .given = pfi_text_of(old_name), .new_name = pfi_text_of(new_name)};
    pf_status status = run(&renaming, kind);
    refactor_baseline_free(&renaming.baseline);
    PFI_ARRAY_FREE(workspace->arena.allocator, &renaming.mentions);
    return status;
}
