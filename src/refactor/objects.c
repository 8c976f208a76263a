/* Renaming an object. Its entry gets the new name first. The paths to change are then those that
 * the compiler follows to it by its former one. */
#include "refactor/rename.h"

typedef struct object {
    pf_prefab *prefab;
    pf_blueprint *blueprint;
    uint32_t node;
} object;

/* A prefab's name may have a colon of its own. */
static pf_status find_object(const refactor_renaming *renaming, object *found) {
    pf_store *store = renaming->workspace->store;
    const char *given = renaming->given.data, *first = strchr(given, ':'), *colon = first;
    if (!first)
        return PFI_FAIL(
            PF_ERROR_ARGUMENT,
            "name an object with its prefab and its path, as in 'fighter:Left/Muzzle'");
    while (colon &&
           !(found->prefab = pfi_catalog_find(store, (pfi_text){given, (size_t)(colon - given)})))
        colon = strchr(colon + 1, ':');
    if (!colon) {
        (void)pfi_fail_unknown_prefab(store, (pfi_text){given, (size_t)(first - given)}, true);
        return pfi_failure();
    }
    found->blueprint = pf_blueprint_open(found->prefab);
    pf_object handle =
        found->blueprint ? pf_blueprint_find(found->blueprint, colon + 1) : (pf_object){0};
    if (!handle.id)
        return pfi_failure();
    found->node = pfi_layout_node(found->blueprint->layout, PFI_PROTOTYPE_ROOT, handle);
    return PF_OK;
}

/* With no other prefab in it, a file's entries are its objects. */
static pfi_lineage lineage_of(const object *wanted) {
    return pfi_provenance_of(wanted->blueprint)->lineages
               ? pfi_provenance_lineage(wanted->blueprint, wanted->node)
               : (pfi_lineage){.entry = wanted->node};
}

/* The entry of the object's own file that gives it its name, or would; or null. */
static pfi_yaml *naming_entry(const refactor_workspace *workspace, const object *wanted,
                              const pfi_written_entry *entries, size_t count) {
    pfi_lineage lineage = lineage_of(wanted);
    pfi_yaml *own = entries[lineage.entry].node, *found = lineage.origin ? NULL : own;
    for (size_t i = lineage.entry + 1; i < count; i++)
        if (entries[i].outer == own && entries[i].target &&
            pfi_yaml_find(entries[i].node, "name") &&
            refactor_override_target(workspace, &entries[i], NULL) == lineage.origin)
            found = entries[i].node;
    return found;
}

/* It says where to go instead, since a rename there reaches other prefabs too. */
static pf_status fail_inherited(const object *wanted, const pfi_written_entry *entries) {
    const pfi_yaml *inner = pfi_yaml_find(entries[lineage_of(wanted).entry].node, "prefab");
    return PFI_FAIL(
        PF_ERROR_ARGUMENT,
        "'%.*s' has the object from '%.*s'; rename it there, or give it a 'name' in an "
        "override",
        PFI_SHOW(wanted->prefab->name), PFI_SHOW(inner->text));
}

static pf_status name_entry(refactor_renaming *renaming, const object *wanted, refactor_file *file,
                            pfi_yaml *entry) {
    refactor_workspace *workspace = renaming->workspace;
    /* The former names that came with a default name would go with it. */
    size_t count = 0;
    const pfi_former_name *inherited =
        pfi_blueprint_former_names(wanted->blueprint, wanted->node, &count);
    count = pfi_yaml_find(entry, "name") ? 0 : count;
    pfi_text *former = pfi_arena_allocate(&workspace->arena, count + 1, sizeof *former);
    if (!former)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        former[i] = inherited[i].name;
    former[count] = renaming->baseline.old_name;
    PFI_TRY(refactor_put_text(file, entry, "name", renaming->new_name));
    return refactor_record_names(file, entry, "renamed_from", former,
                                 count + (former[count].length > 0), renaming->new_name);
}

static pf_status declare(refactor_renaming *renaming, object *wanted) {
    refactor_workspace *workspace = renaming->workspace;
    refactor_baseline *baseline = &renaming->baseline;
    PFI_TRY(find_object(renaming, wanted));
    refactor_file *file = refactor_file_of(workspace, wanted->prefab);
    if (file)
        file->may_differ = true;
    PFI_TRY(refactor_baseline_take(workspace, baseline));
    baseline->old_name = wanted->blueprint->layout->nodes[wanted->node].name;
    baseline->new_name = renaming->new_name;
    if (pfi_text_equal(baseline->old_name, baseline->new_name))
        return PFI_FAIL(PF_ERROR_EXISTS, "the object has that name already");
    if (!file)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "'%.*s' is in a pack, which cannot be edited",
                        PFI_SHOW(wanted->prefab->name));
    if (refactor_file_is_data(file))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "'%.*s' is shared data, which has no objects",
                        PFI_SHOW(wanted->prefab->name));
    pfi_written_entry *entries = NULL;
    size_t count = 0;
    PFI_TRY(refactor_list_entries(workspace, file, &entries, &count));
    pfi_yaml *entry = naming_entry(workspace, wanted, entries, count);
    return entry ? name_entry(renaming, wanted, file, entry) : fail_inherited(wanted, entries);
}

pf_status refactor_rename_object(refactor_renaming *renaming) {
    refactor_workspace *workspace = renaming->workspace;
    const refactor_baseline *baseline = &renaming->baseline;
    object wanted = {0};
    PFI_TRY(refactor_load(workspace, NULL));
    pf_status status = declare(renaming, &wanted);
    pf_blueprint_close(wanted.blueprint);
    PFI_TRY(status);
    PFI_TRY(refactor_verify(workspace, baseline));
    /* A lower layer is also loaded without this one, and the object then has its old name. */
    size_t layer = refactor_file_of(workspace, wanted.prefab)->layer;
    for (size_t i = 0; i < baseline->count; i++) {
        refactor_file *file = refactor_file_of(workspace, baseline->blueprints[i]->prefab);
        if (file && file->layer >= layer)
            file->may_mention = refactor_may_have(file, baseline->old_name);
    }
    PFI_TRY(refactor_find_stale_paths(workspace, baseline->old_name, baseline->new_name,
                                      &renaming->mentions));
    return refactor_replace_mentions(workspace, &renaming->mentions, baseline->old_name,
                                     baseline->new_name);
}
