/* The objects and overrides of a prefab's file, as YAML. */
#include "refactor/workspace.h"

pf_status refactor_list_entries(refactor_workspace *workspace, refactor_file *file,
                                pfi_written_entry **entries, size_t *count) {
    return refactor_root(workspace, file) ? pfi_edit_list_entries(file->edit, entries, count)
                                          : pfi_failure();
}

pf_prefab *refactor_entry_prefab(const refactor_workspace *workspace, const pfi_yaml *entry) {
    const pfi_yaml *name = pfi_yaml_find(entry, "prefab");
    return name ? pfi_catalog_find(workspace->store, name->text) : NULL;
}

uint32_t refactor_override_target(const refactor_workspace *workspace,
                                  const pfi_written_entry *override, pf_prefab **base) {
    pf_prefab *inner = refactor_entry_prefab(workspace, override->outer);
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
