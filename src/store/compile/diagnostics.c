/* How the steps of compiling report faults and warnings, and stay within the limit. */
#include "store/compile/compilation.h"

/* Each suggestion compares every prefab's name. */
#define MAX_SUGGESTIONS 8

pf_status pfi_fail_too_heavy(const pf_prefab *prefab, pfi_place place) {
    return PFI_FAIL_AT(PF_ERROR_LIMIT, place,
                       "prefab '%.*s' is too large: with all that it is made from, it takes more "
                       "than the limit of %zu bytes (prefab_bytes)",
                       PFI_SHOW(prefab->name), prefab->store->limits.prefab_bytes);
}

pf_status pfi_compile_charge(pfi_compilation *compilation, uint64_t weight) {
    pfi_budget *budget = &compilation->values;
    uint64_t bytes = weight / PFI_HEAP_BYTE_WEIGHT;
    budget->exceeded |= bytes > budget->left;
    if (budget->exceeded)
        return PF_ERROR_MEMORY;
    budget->left -= (size_t)bytes;
    return PF_OK;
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
    pfi_nearest nearest = {.wanted = name};
    pf_store *store = compilation->graph->view->store;
    if (compilation->suggestions++ < MAX_SUGGESTIONS)
        pfi_catalog_suggest(store, &nearest);
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "unknown prefab '%.*s'%s", PFI_SHOW(name),
                    pfi_nearest_hint(&nearest));
}
