/* Refusing a move that would leave another prefab's override with no target. */
#include "io/apply/applier.h"

/* Whether the node is one of the owner's, which will still have it. */
static bool stays(const pfi_applier *self, pfi_level level) {
    const pf_prefab *owner = self->owner->authored.blueprint->prefab;
    while (level.blueprint && level.blueprint->prefab != owner)
        level = pfi_level_inner(level);
    const pfi_planned *planned = level.blueprint ? self->planned.items[level.node] : NULL;
    return planned && (!pfi_planned_is_lost(planned) || pfi_planned_for(self, planned->object));
}

static bool moves_any(const pfi_applier *self) {
    for (size_t i = 0; i < self->chosen.count; i++)
        if (self->chosen.items[i].kind == PF_DIFFERENCE_OBJECT_MOVED)
            return true;
    return false;
}

static pf_status compile_as_it_was(const pfi_change *change, pf_prefab *prefab,
                                   pf_blueprint **old) {
    pfi_catalog_view before = {change->store, change->schema, change->old_epoch,
                               .before_change = true};
    pfi_dependency_graph graph;
    pf_status status = pfi_graph_make(&graph, &before, prefab, false);
    if (status == PF_OK)
        status = pfi_graph_compile(&graph, old);
    pfi_graph_free(&graph);
    return status == PF_ERROR_MEMORY ? status : PF_OK;
}

static pf_status check_overrides(const pfi_applier *self, const pfi_change *change,
                                 pf_prefab *prefab) {
    const pfi_provenance *now = pfi_provenance_of(prefab->state->update.blueprint);
    pf_blueprint *old = NULL;
    pfi_authored authored = {0};
    pf_status status = pfi_authored_open(&authored, prefab->state->update.blueprint);
    for (size_t i = 0; status == PF_OK && i < authored.entries.count; i++) {
        if (now->subjects[i] != PFI_NO_NODE)
            continue;
        if (!old)
            status = compile_as_it_was(change, prefab, &old);
        if (!old)
            break;
        uint32_t node = pfi_provenance_of(old)->subjects[i];
        /* A swap leaves no trace of the object that it replaced. */
        bool swaps = authored.entries.items[i].values[PFI_ENTRY_PREFAB];
        if (node != PFI_NO_NODE && (swaps || stays(self, (pfi_level){old, node})))
            status = PFI_FAIL(PF_ERROR_NOT_FOUND,
                              "the override of '%.*s' in '%s' would lose its target; give the "
                              "object an id, and name it by that there",
                              PFI_SHOW(old->layout->nodes[node].name), prefab->name.data);
    }
    pfi_authored_close(&authored);
    pf_blueprint_close(old);
    return status;
}

pf_status pfi_apply_check_dependents(const pfi_applier *self, const pfi_change *change) {
    for (pf_prefab *at = moves_any(self) ? self->store->catalog->first_touched : NULL; at;
         at = at->state->update.next_touched)
        if (at->state->update.blueprint && at->state->update.affected &&
            !at->state->update.changed)
            PFI_TRY(check_overrides(self, change, at));
    return PF_OK;
}
