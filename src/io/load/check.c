/* Checking a store: load what can be loaded, compile it all, and tell the problems in order. */
#include "io/load/load.h"

#include <prefab/check.h>
#include <stdlib.h>

typedef struct finding {
    pf_severity severity;
    pf_error problem;
} finding;

typedef struct checker {
    pf_allocator allocator;
    pfi_arena texts;
    PFI_ARRAY(finding) findings;
    bool has_errors, out_of_memory;
    pf_check_counts counts;
} checker;

static void hear(void *user, pf_severity severity, const pf_error *problem) {
    checker *check = user;
    if (check->out_of_memory || problem->status == PF_ERROR_MEMORY) {
        check->out_of_memory = true;
        return;
    }
    finding found = {severity, *problem};
    found.problem.file = pfi_arena_duplicate(&check->texts, problem->file, strlen(problem->file));
    if (found.problem.file)
        found.problem.message =
            pfi_arena_duplicate(&check->texts, problem->message, strlen(problem->message));
    check->out_of_memory = !found.problem.file || !found.problem.message ||
                           PFI_PUSH(&check->allocator, &check->findings, found) != PF_OK;
    check->has_errors |= severity == PF_SEVERITY_ERROR;
}

/* A failure need not be logged, but then some other error must account for it. */
static void account_for(checker *check, pf_status status) {
    if (status == PF_ERROR_MEMORY)
        check->out_of_memory = true;
    else if (status != PF_OK && !check->has_errors)
        hear(check, PF_SEVERITY_ERROR, pf_last_error());
}

/* False if a whole layer is lost, since whatever needs it would look faulty. */
static bool load_layers(checker *check, pf_store *store, const char *const *paths, size_t count) {
    pfi_recovery recovery = {0};
    for (size_t i = 0; i < count && !check->out_of_memory; i++) {
        size_t recovered = recovery.layers;
        pf_status status =
            pfi_load(store, paths[i], &(pfi_load_options){.recovery = &recovery}, NULL);
        account_for(check, status);
        if (status != PF_OK && recovery.layers == recovered)
            return false;
    }
    return true;
}

/* No prefab can set them. That may be meant, or may be half of a rename. */
static void check_absent_fields(checker *check, pf_store *store) {
    pfi_schema *schema = pfi_registry_current(&store->registry);
    for (pf_type id = 1; id < schema->count; id++) {
        const pfi_type *type = pfi_schema_type(schema, id);
        for (uint32_t i = 0; type && i < type->absent_count; i++)
            pfi_warn(&(pf_log){hear, check}, PF_ERROR_NOT_FOUND, (pfi_place){0},
                     "the program's %.*s has no field '%.*s', so no prefab can set it",
                     PFI_SHOW(type->name.text),
                     PFI_SHOW(type->fields[type->field_count + i].name.text));
    }
    pfi_schema_release(schema);
}

static void check_prefabs(checker *check, pf_store *store) {
    size_t count = pf_store_prefabs(store, NULL, 0);
    pf_prefab **prefabs = pfi_arena_allocate(&check->texts, count, sizeof *prefabs);
    if (!prefabs) {
        check->out_of_memory = true;
        return;
    }
    check->counts.prefabs = pf_store_prefabs(store, prefabs, count);
    bool recovered = check->has_errors;
    pfi_saved_error unlogged = {.status = PF_OK};
    for (size_t i = 0; i < count && !check->out_of_memory; i++) {
        const pfi_source *source = prefabs[i]->state->source;
        bool stands_in = recovered && source && source->size == 0;
        if (stands_in)
            continue;
        pf_status status = pf_prefab_check(prefabs[i]);
        check->out_of_memory |= status == PF_ERROR_MEMORY;
        if (status != PF_OK)
            pfi_error_save(&unlogged);
    }
    if (unlogged.status != PF_OK)
        account_for(check, pfi_error_restore(&unlogged));
}

static int by_place(const void *first, const void *second) {
    const finding *a = first, *b = second;
    int order = strcmp(a->problem.file, b->problem.file);
    if (order != 0)
        return order;
    if (a->problem.line != b->problem.line)
        return a->problem.line < b->problem.line ? -1 : 1;
    if (a->problem.column != b->problem.column)
        return a->problem.column < b->problem.column ? -1 : 1;
    if (a->severity != b->severity)
        return a->severity == PF_SEVERITY_ERROR ? -1 : 1;
    return strcmp(a->problem.message, b->problem.message);
}

static pf_status pass_on(checker *check, const pf_log *log) {
    finding *findings = check->findings.items;
    const pf_error *first = NULL;
    if (check->findings.count > 1)
        qsort(findings, check->findings.count, sizeof *findings, by_place);
    for (size_t i = 0; i < check->findings.count; i++) {
        if (i > 0 && by_place(&findings[i - 1], &findings[i]) == 0)
            continue;
        if (findings[i].severity == PF_SEVERITY_WARNING)
            check->counts.warnings++;
        else if (check->counts.errors++ == 0)
            first = &findings[i].problem;
        if (log->write)
            log->write(log->user, findings[i].severity, &findings[i].problem);
    }
    if (check->out_of_memory) {
        (void)PFI_FAIL(PF_ERROR_MEMORY, "out of memory, so the check is incomplete");
        pfi_log_last_error(log, PF_SEVERITY_ERROR);
        check->counts.errors++;
        return PF_ERROR_MEMORY;
    }
    if (!first)
        return PF_OK;
    return PFI_FAIL_AT(first->status, ((pfi_place){first->file, first->line, first->column}), "%s",
                       first->message);
}

static pf_status check_paths(const char *const *paths, size_t count) {
    if (!paths && count > 0)
        return PFI_FAIL_NULL("paths");
    for (size_t i = 0; i < count; i++)
        if (!paths[i] || !*paths[i])
            return PFI_FAIL(PF_ERROR_ARGUMENT, "the path is %s", paths[i] ? "empty" : "null");
    return PF_OK;
}

static pf_status register_types(const pf_check_desc *desc, pf_store *store) {
    uint64_t errors = pfi_error_count();
    pf_status status = desc->register_types ? desc->register_types(desc->user, store) : PF_OK;
    if (status != PF_OK && pfi_error_count() == errors)
        return PFI_FAIL(status, "the program could not register its types");
    return status;
}

pf_status pf_check(const char *const *paths, size_t path_count, const pf_check_desc *desc,
                   pf_check_counts *counts) {
    if (counts)
        *counts = (pf_check_counts){0};
    PFI_TRY(check_paths(paths, path_count));
    pf_check_desc given = desc ? *desc : (pf_check_desc){0};
    checker check = {.allocator = pfi_allocator_or_default(given.store.allocator)};
    check.texts.allocator = &check.allocator;
    pf_store_desc scratch = given.store;
    scratch.log = (pf_log){hear, &check};
    pf_store *store = pf_store_create(&scratch);
    if (!store)
        return pfi_failure();

    pf_status status = register_types(&given, store);
    account_for(&check, status);
    if (status == PF_OK && load_layers(&check, store, paths, path_count)) {
        check_absent_fields(&check, store);
        check_prefabs(&check, store);
    }
    pf_store_destroy(store);

    status = pass_on(&check, &given.store.log);
    PFI_ARRAY_FREE(&check.allocator, &check.findings);
    pfi_arena_free(&check.texts);
    if (counts)
        *counts = check.counts;
    return status;
}
