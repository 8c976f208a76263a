/* The course of an import: finding its files, converting, writing and checking. */
#include "import/import.h"

#include <prefab/check.h>

#define LIST(format) &(format),
const import_format *const import_formats[] = {IMPORT_FORMATS(LIST) NULL};

static bool convert(import *run, const char *naming_root) {
    import_scan_output(run);
    if (!import_find_sources(run, naming_root))
        return false;
    /* What a file requires joins the list on the way. */
    for (size_t i = 0; i < run->files.count; i++) {
        import_file *file = run->files.items[i];
        run->current = file->path;
        file->failed = !file->format->convert(run, file);
        run->summary.files += !file->failed;
        if (file->failed)
            import_count_failed(run, file);
        if (!run->quiet)
            run->desc->progress(run->desc->log.user,
                                0.5 * (double)(i + 1) / (double)run->files.count);
    }
    run->current = NULL;
    return true;
}

/* A file's names depend on all that it nests, which only converting it tells. So that is first
 * done in silence, and the result is kept if its names were right and it had nothing to say. */
static import *convert_source(const import_desc *desc) {
    import *trial = import_create(desc);
    bool quiet = trial->quiet = pfi_is_file(desc->source);
    bool converted = convert(trial, NULL);
    const char *common = quiet && converted ? import_common_folder(trial) : NULL;
    import *run = trial;
    if (quiet && (!common || trial->summary.errors || trial->summary.warnings ||
                  strcmp(common, trial->naming_root) != 0)) {
        run = import_create(desc);
        common = common ? import_print(run, "%s", common).data : NULL;
        import_destroy(trial);
        converted = convert(run, common);
    }
    run->quiet = false;
    if (converted)
        return run;
    import_destroy(run);
    return NULL;
}

static void relay(void *run, pf_severity severity, const pf_error *problem) {
    pfi_place place = {problem->file, problem->line, problem->column};
    import_report(run, severity, place, "%s", problem->message);
}

static void check(import *run) {
    pf_check_counts counts;
    pf_check_desc desc = {.store.log = {relay, run}};
    if (pf_check(&run->desc->output, 1, &desc, &counts) != PF_OK && counts.errors == 0)
        import_last_error(run, NULL);
}

static int compare_omissions(const void *a, const void *b) {
    return strcmp((*(import_omission *const *)a)->what_and_why,
                  (*(import_omission *const *)b)->what_and_why);
}

static bool run_import(const import_desc *desc) {
    if (destination_check_folder(desc->output) != PF_OK) {
        desc->log.write(desc->log.user, PF_SEVERITY_ERROR, pf_last_error());
        return false;
    }
    import *converted = convert_source(desc);
    if (!converted)
        return false;
    bool written = import_find_sound(converted) && import_write(converted);
    /* The check loads the whole store, so all but the summary is freed first. */
    import *run = import_create(desc);
    run->summary = converted->summary;
    for (size_t i = 0; i < converted->omissions.count; i++)
        import_left_out(run, converted->omissions.items[i]->what_and_why,
                        converted->omissions.items[i]->count);
    import_destroy(converted);
    if (written)
        check(run);
    IMPORT_SORT(&run->omissions, compare_omissions);
    run->summary.omissions = run->omissions.items;
    run->summary.omission_count = run->omissions.count;
    desc->summarize(desc->log.user, &run->summary);
    bool succeeded = run->summary.errors == 0;
    import_destroy(run);
    return succeeded;
}

bool import_run(const import_desc *desc) {
    pfi_arena arena = {.allocator = &import_heap};
    import_desc with_slashes = *desc;
    with_slashes.source = pfi_copy_path(&arena, desc->source);
    with_slashes.output = pfi_copy_path(&arena, desc->output);
    bool succeeded = run_import(&with_slashes);
    pfi_arena_free(&arena);
    return succeeded;
}
