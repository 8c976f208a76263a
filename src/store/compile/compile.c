/* The steps of compiling a stored prefab, in their order, and how they report. */
#include "store/compile/compilation.h"

#include "store/catalog/catalog.h"
#include "store/catalog/notes.h"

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
    return pfi_type_faults_note(compilation->faults, status);
}

static void pass_warning_on(void *user, pf_severity severity, const pf_error *problem) {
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
    pf_store *store = compilation->recipe->library->store;
    if (compilation->suggestions++ < MAX_SUGGESTIONS)
        pfi_catalog_suggest(store, &nearest);
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "unknown prefab '%.*s'%s", PFI_SHOW(name),
                    pfi_nearest_hint(&nearest));
}

static size_t count_of(const msgpack_object *names) {
    return names ? names->via.array.size : 0;
}

static pf_status charge_entries(pfi_compilation *compilation) {
    const pfi_entries *entries = compilation->entries;
    uint64_t notes = count_of(entries->aliases);
    for (size_t i = 0; i < entries->count; i++)
        notes += count_of(entries->items[i].values[PFI_ENTRY_RENAMED_FROM]) +
                 (entries->items[i].values[PFI_ENTRY_ID] != NULL);
    return pfi_compile_charge(compilation, (uint64_t)entries->count * PFI_OBJECT_WEIGHT +
                                               notes * PFI_NOTE_WEIGHT +
                                               2 * (uint64_t)compilation->source->size);
}

static pf_status run_steps(pfi_compilation *compilation, pfi_entries *unread,
                           pf_blueprint **blueprint) {
    if (compilation->entries == unread)
        PFI_TRY(pfi_entries_read(compilation->source, unread));
    PFI_TRY(charge_entries(compilation));
    PFI_TRY(pfi_compile_structure(compilation));
    PFI_TRY(pfi_compile_order(compilation));
    PFI_TRY(pfi_sketch_settle(&compilation->sketch));
    if (compilation->recipe->checking && compilation->log.write)
        PFI_TRY(pfi_compile_check_identity(compilation));
    /* What is inherited has been counted. */
    size_t left = compilation->values.left;
    compilation->values.left = SIZE_MAX;
    pf_status status = pfi_sketch_copy_values(&compilation->sketch);
    compilation->values.left = left;
    PFI_TRY(status);
    PFI_TRY(pfi_compile_values(compilation));
    if (compilation->failed)
        return PF_OK;
    PFI_TRY(pfi_compile_flatten(compilation, blueprint));
    return pfi_compile_notes(compilation, *blueprint);
}

pf_status pfi_compile(const pfi_recipe *recipe, pfi_unit *unit, pfi_type_faults *faults,
                      pf_blueprint **blueprint) {
    const pfi_source *source = unit->edition.source;
    pfi_entries unread = {0};
    size_t room =
        (size_t)((pfi_weight_limit(unit->prefab->store) - unit->work) / PFI_HEAP_BYTE_WEIGHT);
    pfi_compilation compilation = {
        .recipe = recipe,
        .unit = unit,
        .source = source,
        .entries =
            unit == recipe->root && recipe->root_entries.items ? &recipe->root_entries : &unread,
        .faults = faults,
        .at_hand = pfi_source_locate(source, NULL),
        .excess = pfi_source_locate(source, NULL),
        .values = {.source = recipe->arena.allocator, .left = room},
    };
    if (faults->log && faults->log->write)
        compilation.log = (pf_log){pass_warning_on, &compilation};
    pfi_sketch_init(&compilation.sketch, recipe->arena.allocator, recipe->library->schema);
    pf_allocator bounded = pfi_budget_allocator(&compilation.values);
    compilation.sketch.heap.allocator = &bounded;

    pf_status status = run_steps(&compilation, &unread, blueprint);
    unit->own_weight = (uint64_t)(room - compilation.values.left) * PFI_HEAP_BYTE_WEIGHT;
    unit->weight += unit->own_weight;
    unit->work += unit->own_weight;
    if (status == PF_OK && *blueprint) {
        pfi_notes *notes = pfi_notes_of(*blueprint);
        notes->own_weight = unit->own_weight;
        notes->weight = unit->weight;
        notes->work = unit->work;
    } else if (status != PF_OK) {
        pf_blueprint_close(*blueprint);
        *blueprint = NULL;
        status = status == PF_ERROR_MEMORY && compilation.values.exceeded
                     ? pfi_type_faults_note(faults,
                                            pfi_fail_too_heavy(unit->prefab, compilation.excess))
                     : pfi_compile_fault(&compilation, status, pfi_source_locate(source, NULL));
    }
    pfi_table_free(recipe->arena.allocator, &compilation.replacing);
    pfi_sketch_free(&compilation.sketch);
    pfi_entries_free(source, &unread);
    return status;
}
