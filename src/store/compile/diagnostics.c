/* What compiling tells its user: faults, a passed limit, and siblings with no identity. */
#include "store/compile/compilation.h"

/* Each suggestion compares every prefab's name. */
#define MAX_SUGGESTIONS 8

pf_status pfi_fail_too_heavy(const pf_prefab *prefab, pfi_place place) {
    return PFI_FAIL_AT(PF_ERROR_LIMIT, place,
                       "prefab '%.*s' is too large: with all that it is made from, it takes more "
                       "than the limit of %zu bytes (prefab_bytes)",
                       PFI_SHOW(prefab->name), prefab->store->limits.prefab_bytes);
}

/* One file may hold many prefabs, so without a line it does not say which. */
pf_status pfi_compile_fault(pfi_compilation *compilation, pf_status status, pfi_place place) {
    if (status == PF_ERROR_MEMORY && compilation->values.exceeded)
        compilation->excess = place;
    if (status == PF_OK || status == PF_ERROR_MEMORY)
        return status;
    compilation->failed = true;
    pfi_error_place(place);
    if (pf_last_error()->line == 0)
        pfi_error_context("prefab '%.*s'", PFI_SHOW(compilation->unit->prefab->name));
    return pfi_faults_note(compilation->faults, status);
}

void pfi_compile_warn(void *user, pf_severity severity, const pf_error *problem) {
    const pfi_compilation *compilation = user;
    const pf_log *log = compilation->faults->log;
    pfi_place place = {problem->file, problem->line, problem->column};
    (void)severity;
    if (place.file[0] == '\0')
        place = compilation->at_hand;
    if (place.line > 0)
        pfi_warn(log, problem->status, place, "%s", problem->message);
    else
        pfi_warn(log, problem->status, place, "prefab '%.*s': %s",
                 PFI_SHOW(compilation->unit->prefab->name), problem->message);
}

pf_status pfi_compile_fail_unknown_prefab(pfi_compilation *compilation, pfi_text name) {
    return pfi_fail_unknown_prefab(compilation->graph->view->store, name,
                                   compilation->suggestions++ < MAX_SUGGESTIONS);
}

pf_status pfi_compile_check_sort(const pfi_compilation *compilation, pfi_text name,
                                 const pfi_source *source, pfi_text wanted) {
    const pfi_schema *schema = compilation->graph->view->schema;
    pfi_text actual = pfi_source_data_type(source);
    if (actual.length && wanted.length
            ? pfi_schema_find(schema, actual) == pfi_schema_find(schema, wanted)
            : actual.length == wanted.length)
        return PF_OK;
    return PFI_FAIL(PF_ERROR_TYPE, "'%.*s' is %s%.*s, and not %s%.*s", PFI_SHOW(name),
                    actual.length ? "shared data of type " : "a prefab", PFI_SHOW(actual),
                    wanted.length ? "shared data of type " : "a prefab", PFI_SHOW(wanted));
}

typedef struct identity {
    bool has_id;
    bool warned;         /* this and the next are kept for the first sibling of each name */
    uint32_t without_id; /* of that name */
} identity;

static pf_status count_namesakes(pfi_build_tree *tree, identity *identities) {
    /* The id that a nested root has in its own prefab is the same in every instance. */
    for (size_t i = 0; i < tree->ids.count; i++) {
        const pfi_tree_id *id = tree->ids.items[i];
        if (id->scope != id->node)
            identities[pfi_tree_current(id->node)->number].has_id = true;
    }
    for (size_t position = 1; position < tree->settled.count; position++) {
        const pfi_tree_node *node = tree->settled.items[position], *first = NULL;
        PFI_TRY(pfi_tree_first_namesake(tree, node, &first));
        identities[first->number].without_id += !identities[node->number].has_id && !node->unknown;
    }
    return PF_OK;
}

static void warn_of_namesakes(pfi_compilation *compilation, const pfi_entry *entry, pfi_text name,
                              unsigned count) {
    static const char advice[] = "so only their contents tell them apart; give each an id";
    pfi_place place = pfi_compile_place(compilation, entry, PFI_ENTRY_NAME);
    if (name.length > 0)
        pfi_warn(&compilation->log, PF_ERROR_AMBIGUOUS, place,
                 "%u siblings are named '%.*s' and have no id, %s", count, PFI_SHOW(name), advice);
    else
        pfi_warn(&compilation->log, PF_ERROR_AMBIGUOUS, place,
                 "%u siblings have no name and no id, %s", count, advice);
}

/* Namesakes that this prefab neither adds nor names are another file's matter. */
pf_status pfi_compile_check_identity(pfi_compilation *compilation) {
    pfi_build_tree *tree = &compilation->tree;
    identity *identities = pfi_arena_allocate(&tree->arena, tree->nodes.count, sizeof(identity));
    if (!identities)
        return PF_ERROR_MEMORY;
    PFI_TRY(count_namesakes(tree, identities));
    for (size_t i = 1; i < compilation->entries->count; i++) {
        const pfi_entry *entry = &compilation->entries->items[i];
        const pfi_tree_node *node = compilation->subjects[i], *first = NULL;
        bool names = !entry->values[PFI_ENTRY_TARGET] || entry->values[PFI_ENTRY_NAME] ||
                     (entry->values[PFI_ENTRY_PREFAB] && node->name_borrowed);
        if (!names || node->lost_to || !node->parent || identities[node->number].has_id)
            continue;
        PFI_TRY(pfi_tree_first_namesake(tree, node, &first));
        identity *group = &identities[first->number];
        if (group->without_id > 1 && !group->warned)
            warn_of_namesakes(compilation, entry, node->name, group->without_id);
        group->warned = true;
    }
    return PF_OK;
}
