/* The steps of compiling a stored prefab, in their order, and how they report. */
#include "store/compile.h"

#include "store/catalog.h"

/* Each suggestion compares every prefab's name. */
#define MAX_SUGGESTIONS 8
#define MAX_COMPARED_NAMES 500000
/* A few bytes of a file, such as a resize, can ask for any amount. No instance holds more. */
#define MAX_VALUES_GIB 2

/* One file may hold many prefabs, so without a line it does not say which. */
pf_status pfi_compile_fault(pfi_compilation *compilation, pf_status status, pfi_place place) {
    if (status == PF_ERROR_MEMORY && compilation->values.exceeded) {
        compilation->values.exceeded = false;
        status = PFI_FAIL(PF_ERROR_LIMIT,
                          "the prefab's lists, maps and strings take more than the "
                          "limit of %d GiB",
                          MAX_VALUES_GIB);
    }
    if (status == PF_OK || status == PF_ERROR_MEMORY)
        return status;
    compilation->failed = true;
    pfi_error_place(place);
    if (pf_last_error()->line == 0)
        pfi_error_context("prefab '%.*s'", PFI_SHOW(compilation->unit->prefab->name));
    return pfi_faults_note(compilation->faults, status);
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

/* One rename can break every prefab, so between two loads there is a limit for all together. */
static bool can_afford_suggestion(pf_store *store) {
    uint64_t epoch = atomic_load(&store->registry.epoch);
    if (atomic_exchange(&store->compared_epoch, epoch) != epoch)
        atomic_store(&store->compared_names, 0);
    return atomic_fetch_add(&store->compared_names, pf_store_prefabs(store, NULL, 0)) <
           MAX_COMPARED_NAMES;
}

pf_status pfi_compile_fail_unknown_prefab(pfi_compilation *compilation, pfi_text name) {
    pfi_nearest nearest = {.wanted = name};
    pf_store *store = compilation->recipe->library->store;
    if (compilation->suggestions++ < MAX_SUGGESTIONS && can_afford_suggestion(store))
        pfi_catalog_suggest(store, &nearest);
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "unknown prefab '%.*s'%s", PFI_SHOW(name),
                    pfi_nearest_hint(&nearest));
}

static pf_status run_steps(pfi_compilation *compilation, pfi_entries *unread,
                           pf_blueprint **blueprint) {
    if (compilation->entries == unread)
        PFI_TRY(pfi_entries_read(compilation->source, unread));
    PFI_TRY(pfi_compile_structure(compilation));
    PFI_TRY(pfi_compile_order(compilation));
    PFI_TRY(pfi_sketch_settle(&compilation->sketch));
    if (compilation->recipe->checking && compilation->log.write)
        PFI_TRY(pfi_compile_check_identity(compilation));
    PFI_TRY(pfi_compile_values(compilation));
    if (compilation->failed)
        return PF_OK;
    PFI_TRY(pfi_compile_flatten(compilation, blueprint));
    return pfi_compile_notes(compilation, *blueprint);
}

pf_status pfi_compile(const pfi_recipe *recipe, const pfi_unit *unit, pfi_faults *faults,
                      pf_blueprint **blueprint) {
    const pfi_source *source = unit->edition.source;
    pfi_entries unread = {0};
    pfi_compilation compilation = {
        .recipe = recipe,
        .unit = unit,
        .source = source,
        .entries =
            unit == recipe->root && recipe->root_entries.items ? &recipe->root_entries : &unread,
        .faults = faults,
        .at_hand = pfi_source_locate(source, NULL),
        .values = {.source = recipe->arena.allocator, .left = (size_t)MAX_VALUES_GIB << 30},
    };
    if (faults->log && faults->log->write)
        compilation.log = (pf_log){pass_warning_on, &compilation};
    pfi_sketch_init(&compilation.sketch, recipe->arena.allocator, recipe->library->schema);
    pf_allocator bounded = pfi_budget_allocator(&compilation.values);
    compilation.sketch.heap.allocator = &bounded;

    pf_status status = run_steps(&compilation, &unread, blueprint);
    if (status != PF_OK) {
        pf_blueprint_close(*blueprint);
        *blueprint = NULL;
        status = pfi_compile_fault(&compilation, status, pfi_source_locate(source, NULL));
    }
    pfi_table_free(recipe->arena.allocator, &compilation.replacing);
    pfi_sketch_free(&compilation.sketch);
    pfi_entries_free(source, &unread);
    return status;
}
