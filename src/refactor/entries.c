/* The objects and overrides of a prefab's file, as YAML. */
#include "refactor/workspace.h"

/* With no `entries`, it only counts. */
static void list(refactor_entry entry, refactor_entry *entries, size_t *count) {
    const refactor_entry *self = entries ? &entries[*count] : NULL;
    if (entries)
        entries[*count] = entry;
    ++*count;
    for (size_t pair = 0; entry.node->kind == PFI_YAML_MAPPING && pair < entry.node->count;
         pair++) {
        const pfi_yaml *inner = pfi_yaml_value(entry.node, pair);
        pfi_text key = pfi_yaml_key(entry.node, pair)->text;
        for (size_t i = 0; pfi_text_is(key, "children") && i < inner->count; i++)
            list((refactor_entry){inner->items[i], NULL, self}, entries, count);
        for (size_t i = 0; pfi_text_is(key, "overrides") && i < inner->count; i++)
            list((refactor_entry){pfi_yaml_value(inner, i), pfi_yaml_key(inner, i), self}, entries,
                 count);
    }
}

pf_status refactor_list_entries(refactor_workspace *workspace, refactor_file *file,
                                refactor_entry **entries, size_t *count) {
    refactor_entry root = {.node = refactor_root(workspace, file)};
    size_t room = 0;
    if (!root.node)
        return pfi_failure();
    list(root, NULL, &room);
    *entries = pfi_arena_allocate(&workspace->arena, room, sizeof **entries);
    if (!*entries)
        return PF_ERROR_MEMORY;
    *count = 0;
    list(root, *entries, count);
    return PF_OK;
}

pf_prefab *refactor_entry_prefab(const refactor_workspace *workspace,
                                 const refactor_entry *entry) {
    const pfi_yaml *name = pfi_yaml_find(entry->node, "prefab");
    return name ? pfi_catalog_find(workspace->store, name->text) : NULL;
}

uint32_t refactor_override_target(const refactor_workspace *workspace,
                                  const refactor_entry *override, pf_prefab **base) {
    pf_prefab *inner = refactor_entry_prefab(workspace, override->parent);
    pf_blueprint *blueprint = inner ? pf_blueprint_open(inner) : NULL;
    pf_object found =
        blueprint ? pf_blueprint_find(blueprint, override->target->text.data) : (pf_object){0};
    uint32_t node =
        found.id ? pfi_layout_node(blueprint->layout, PFI_PROTOTYPE_ROOT, found) : PFI_NO_NODE;
    if (base && found.id)
        *base = node == 0 ? inner : pfi_provenance_lineage(blueprint, node).base;
    pf_blueprint_close(blueprint);
    return node;
}
