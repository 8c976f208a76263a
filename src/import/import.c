/* The course of an import: gathering, converting, writing and checking. */
#include "import/core/job.h"

#include "import/output/output.h"
#include "io/io.h"

#include <prefab/check.h>
#include <stdlib.h>

static import *start(const import_desc *desc, import_summary *summary) {
    import *job = pfi_allocate_zeroed(import_allocator(), 1, sizeof *job);
    *summary = (import_summary){0};
    job->desc = desc;
    job->summary = summary;
    job->arena.allocator = job->present.arena.allocator = import_allocator();
    pfi_writer_init(&job->writer, import_allocator());
    pfi_checksum_tables_fill(&job->checksums);
    import_survey(job);
    return job;
}

/* Values may borrow from an importer's state, so this waits until they are written. */
static void finish_formats(import *job) {
    for (size_t i = 0; job->states && job->desc->formats[i]; i++)
        if (job->states[i] && job->desc->formats[i]->finish)
            job->desc->formats[i]->finish(job, job->states[i]);
    job->states = NULL;
}

static void end(import *job) {
    pfi_folder_free(&job->present);
    pfi_writer_free(&job->writer);
    pfi_table_free(import_allocator(), &job->index);
    pfi_arena_free(&job->arena);
    pfi_release(import_allocator(), job);
}

static bool convert(import *job, const char *naming_root) {
    if (!import_gather(job, naming_root))
        return false;
    const import_format *const *formats = job->desc->formats;
    size_t format_count = 0;
    while (formats[format_count])
        format_count++;
    job->states = (void **)import_allocate(job, format_count, sizeof(void *));
    /* What a file requires joins the list on the way. */
    for (size_t i = 0; i < job->inputs.count; i++) {
        import_input *input = job->inputs.items[i];
        size_t format = 0;
        while (format + 1 < format_count && formats[format] != input->format)
            format++;
        job->current = input->file.path;
        input->failed = !input->format->convert(job, &job->states[format], &input->file);
        job->summary->files += !input->failed;
        import_left_out(job, "files with errors", input->failed);
        if (!job->quiet)
            job->desc->progress(job->desc->log.user,
                                0.5 * (double)(i + 1) / (double)job->inputs.count);
    }
    job->current = NULL;
    return true;
}

/* A file's names depend on all that it nests, which only converting it tells. So that is first
 * done in silence, and the result is kept if its names were right and it had nothing to say. */
static import *convert_source(const import_desc *desc, import_summary *summary) {
    import *trial = start(desc, summary);
    bool quiet = trial->quiet = pfi_is_file(desc->source);
    bool converted = convert(trial, NULL);
    const char *common = quiet && converted ? import_common_folder(trial) : NULL;
    import *job = trial;
    if (quiet && (!common || summary->errors || summary->warnings ||
                  strcmp(common, trial->naming_root) != 0)) {
        finish_formats(trial);
        job = start(desc, summary);
        common = common ? import_format_text(job, "%s", common).data : NULL;
        end(trial);
        converted = convert(job, common);
    }
    job->quiet = false;
    if (converted)
        return job;
    end(job);
    return NULL;
}

static void relay(void *user, pf_severity severity, const pf_error *problem) {
    pfi_place place = {problem->file, problem->line, problem->column};
    if (severity == PF_SEVERITY_ERROR)
        import_error(user, place, "%s", problem->message);
    else
        import_warn(user, place, "%s", problem->message);
}

static void check(import *job) {
    pf_check_counts counts;
    pf_check_desc desc = {.store.log = {relay, job}};
    if (pf_check(&job->desc->output, 1, &desc, &counts) != PF_OK && counts.errors == 0)
        import_last_error(job, NULL);
}

static bool has_sound_prefab(const import *job) {
    for (size_t i = 0; i < job->prefabs.count; i++)
        if (job->prefabs.items[i]->sound)
            return true;
    return false;
}

static int compare_omissions(const void *a, const void *b) {
    return strcmp((*(import_omission *const *)a)->what_and_why,
                  (*(import_omission *const *)b)->what_and_why);
}

bool import_run(const import_desc *desc) {
    if (destination_check_folder(desc->output) != PF_OK) {
        desc->log.write(desc->log.user, PF_SEVERITY_ERROR, pf_last_error());
        return false;
    }
    import_summary summary;
    import *job = convert_source(desc, &summary);
    if (!job)
        return false;
    import_find_sound(job);
    if (has_sound_prefab(job))
        import_write(job);
    finish_formats(job);
    if (!job->abandoned && summary.written + summary.unchanged > 0)
        check(job);
    summary.omissions = job->omissions.items;
    summary.omission_count = job->omissions.count;
    if (job->omissions.count)
        qsort((void *)job->omissions.items, job->omissions.count, sizeof(import_omission *),
              compare_omissions);
    desc->summarize(desc->log.user, &summary);
    end(job);
    return summary.errors == 0;
}
