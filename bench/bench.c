/* The bench subcommand: its options, and which workloads it measures at which sizes. */
#include "bench/bench.h"

#include "bench/measure.h"
#include "bench/memory.h"
#include "bench/subjects/subjects.h"
#include "bench/suites/suites.h"
#include "bench/workloads.h"
#include "cli/shell/shell.h"
#include "cli/output_file.h"
#include "cli/progress.h"
#include "io/io.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

#define DEFAULT_OBJECTS 5000
#define MOST_OBJECTS 100000000
#define SECONDS_EACH 0.025
/* Above this many objects only batches are timed, and above the next only the fastest subjects. */
#define MOST_FOR_ALL_CASES 100000
#define MOST_FOR_ALL_SUBJECTS 500000
/* The other sizes go up to this. */
#define LARGEST_SCALING 500000
#define MOST_SUBJECTS 16

typedef struct bench {
    size_t objects;
    uint32_t cases;
    bool scaling;
    bench_results results;
    /* For the progress bar: the share of the run that is done, and that the current plan has. */
    double done, share;
    cli_progress progress;
} bench;

static void show_progress(void *user, double done) {
    bench *self = user;
    cli_progress_show(&self->progress, self->done + self->share * done);
}

static bool measure(bench *self, bench_workload *workload, size_t objects, bool scaling,
                    double share) {
    const bench_subject *subjects[MOST_SUBJECTS] = {&bench_floor,
                                                    &bench_strategies[PF_CLONE_COMPILED]};
    size_t count = 2;
    if (objects <= (scaling ? MOST_FOR_ALL_CASES : MOST_FOR_ALL_SUBJECTS))
        for (size_t i = 1; i < BENCH_STRATEGY_COUNT; i++)
            subjects[count++] = &bench_strategies[i];
    if (!scaling && objects <= MOST_FOR_ALL_SUBJECTS) {
        subjects[count++] = &bench_bare_msgpack;
        subjects[count++] = &bench_threads;
        subjects[count++] = &bench_unshared_threads;
    }
    for (const bench_subject *const *peer = bench_peers; *peer && count + 1 < MOST_SUBJECTS;
         peer++)
        subjects[count++] = *peer;
    bench_workload_resize(workload, objects);
    bench_plan plan = {subjects,      scaling ? 1U << BENCH_BATCH : self->cases,
                       scaling,       SECONDS_EACH,
                       show_progress, self};
    self->share = share;
    bool measured = bench_measure(&self->results, workload, &plan);
    self->done += share;
    return measured;
}

/* The other sizes are a tenth of the main one, and then up by tens. */
static bool measure_workload(bench *self, bench_workload *workload, double share) {
    double end = self->done + share;
    if (!measure(self, workload, self->objects, false, share * 0.7))
        return false;
    size_t sizes[] = {self->objects / 10, self->objects * 10, self->objects * 100};
    for (size_t i = 0; self->scaling && i < CLI_COUNT_OF(sizes); i++) {
        bool differs =
            (sizes[i] < self->objects ? sizes[i] : sizes[i] / 2) >= workload->objects_each;
        if (differs && sizes[i] <= LARGEST_SCALING &&
            !measure(self, workload, sizes[i], true, share * 0.1))
            return false;
    }
    self->done = end;
    return bench_measure_footprint(&self->results, workload);
}

static bool measure_standard(bench *self) {
    bool measured = true;
    for (bench_shape shape = 0; measured && shape < BENCH_STANDARD_COUNT; shape++) {
        bench_workload workload;
        measured = bench_workload_standard(&workload, shape, self->objects) &&
                   measure_workload(self, &workload, 1.0 / BENCH_STANDARD_COUNT);
        bench_workload_close(&workload);
    }
    return measured;
}

static bool measure_named(bench *self, const char *path, char **names, size_t count) {
    pf_store *store = bench_load_store(path, cli_log());
    bench_workload workload;
    bool measured = store != NULL;
    /* A wrong name is better found before the first is timed. */
    for (size_t i = 0; measured && i < count; i++)
        measured = bench_workload_user(&workload, store, path, names[i]);
    for (size_t i = 0; measured && i < count; i++)
        measured = bench_workload_user(&workload, store, path, names[i]) &&
                   measure_workload(self, &workload, 1.0 / (double)count);
    pf_store_destroy(store);
    return measured;
}

static void describe_machine(char *text, size_t size) {
    uv_cpu_info_t *processors = NULL;
    int count = 0;
    uv_utsname_t system = {0};
    bool known = uv_cpu_info(&processors, &count) == 0 && count > 0;
    uv_os_uname(&system);
#if defined(__clang__)
    const char *compiler = "clang " __clang_version__;
#elif defined(__GNUC__)
    const char *compiler = "gcc " __VERSION__;
#else
    const char *compiler = "an unknown compiler";
#endif
    snprintf(text, size, "%.80s, %d threads, %.20s %.20s, %.40s",
             known ? processors->model : "an unknown processor", count, system.sysname,
             system.machine, compiler);
    uv_free_cpu_info(processors, count);
}

/* The batch is always among them, since the floor is timed with it. */
static int choose_cases(bench *self, const cli_words *names) {
    self->cases =
        names->count || self->objects > MOST_FOR_ALL_CASES ? 1U << BENCH_BATCH : UINT32_MAX;
    self->scaling = names->count == 0;
    for (size_t i = 0; i < names->count; i++) {
        bench_case which = 0;
        while (which < BENCH_CASE_COUNT && strcmp(bench_cases[which].name, names->items[i]) != 0)
            which++;
        if (which == BENCH_CASE_COUNT) {
            int status = cli_fail_usage("bench", "'%s' is none of these cases", names->items[i]);
            for (which = 0; which < BENCH_CASE_COUNT; which++)
                fprintf(stderr, "  %-14s %s\n", bench_cases[which].name,
                        bench_cases[which].meaning);
            return status;
        }
        self->cases |= 1U << which;
    }
    return CLI_SUCCESS;
}

static const struct {
    const char *name;
    bool (*run)(bench_results *results, double scale);
} suites[] = {
    {"spawn", NULL},
    {"store", bench_suite_store},
    {"reload", bench_suite_reload},
    {"growth", bench_suite_growth},
    {"service", bench_suite_service},
};
#define SUITE_NAMES "spawn (default), store, reload, growth, service or all"

static bool is_chosen(const char *chosen, size_t suite) {
    return strcmp(chosen, "all") == 0 || strcmp(chosen, suites[suite].name) == 0;
}

static bool run_suites(bench *self, const char *chosen, const char *store,
                       const cli_arguments *names) {
    bool measured = true;
    for (size_t i = 0; measured && i < CLI_COUNT_OF(suites); i++) {
        self->results.suite = suites[i].name;
        if (!is_chosen(chosen, i))
            continue;
        if (suites[i].run)
            measured = suites[i].run(&self->results, (double)self->objects / DEFAULT_OBJECTS);
        else if (names->operand_count)
            measured = measure_named(self, store, names->operands, names->operand_count);
        else
            measured = measure_standard(self);
    }
    return measured;
}

static pf_status write_page(void *results, pf_sink sink) {
    char *text = NULL;
    size_t size = 0;
    FILE *page = open_memstream(&text, &size);
    if (page)
        bench_write_html(results, page);
    bool made = page && !ferror(page);
    made = page && fclose(page) == 0 && made;
    char *stamped = made ? cli_stamp((pfi_text){text, size}, true, &size) : NULL;
    made = stamped != NULL;
    bool taken = made && sink.write(sink.user, stamped, size);
    free(stamped);
    free(text);
    return taken ? PF_OK : made ? PF_ERROR_IO : pf_fail(PF_ERROR_MEMORY, "out of memory");
}

static pf_status write_page_file(const char *path, void *results) {
    return pfi_write_atomically(path, write_page, results, NULL);
}

static pf_status abandon_page(void *user, pf_sink sink) {
    (void)user;
    (void)sink;
    return PF_ERROR_CANCELLED;
}

int bench_main(int argc, char **argv) {
    bench self = {.objects = DEFAULT_OBJECTS};
    cli_output_file html = {.is_own = cli_is_stamped};
    const char *suite = "spawn";
    bool json = false;
    cli_words stores = {0}, cases = {0};
    const cli_option options[] = {
        {"--store", "PATH", "a folder of prefabs, or a pack (default: " CLI_DEFAULT_STORE ")",
         .words = &stores},
        {"--objects", "N", "objects in each workload (default: 5000)", .number = &self.objects,
         .minimum = 1},
        {"--suite", "SUITE", SUITE_NAMES, .text = &suite},
        {"--case", "CASE", "time only the batch and this case; may be repeated", .words = &cases},
        {"--json", NULL, "print JSON instead of tables", .flag = &json},
        {"--html", "FILE", "also write a page with charts", .text = &html.path},
        CLI_REPLACE_OPTION(&html.replace),
    };
    const cli_syntax syntax = {
        "[NAME...]",
        0,
        SIZE_MAX,
        "Compares the clone strategies on the standard workloads, or on prefabs of the store.",
        options,
        CLI_COUNT_OF(options)};
    cli_arguments arguments;
    bool parsed = cli_parse(argc, argv, &syntax, &arguments);
    int status = parsed ? choose_cases(&self, &cases) : arguments.status;
    if (parsed && status == CLI_SUCCESS && stores.count > 1)
        status = cli_fail_usage(argv[0], "give one --store; `pack --merge` makes one of several");
    const char *store = stores.count ? stores.items[0] : CLI_DEFAULT_STORE;
    cli_words_free(&stores);
    cli_words_free(&cases);
    if (!parsed || status != CLI_SUCCESS)
        return status;
    size_t chosen = 0;
    while (chosen < CLI_COUNT_OF(suites) && !is_chosen(suite, chosen))
        chosen++;
    if (chosen == CLI_COUNT_OF(suites))
        return cli_fail_usage("bench", "--suite takes " SUITE_NAMES ", not '%s'", suite);
    if (self.objects > MOST_OBJECTS)
        return cli_fail("%zu objects are more than a world's limit of %d", self.objects,
                        MOST_OBJECTS);

    /* A wrong path is better found now, but an old page is lost only once there is a new one. */
    if (html.path && (cli_output_file_check(&html, &(bool){false}) != PF_OK ||
                      pf_write_file(html.path, abandon_page, NULL, NULL) != PF_ERROR_CANCELLED))
        return cli_fail_last_error();

    describe_machine(self.results.machine, sizeof self.results.machine);
    bool measured = run_suites(&self, suite, store, &arguments);
    cli_progress_clear(&self.progress);
    if (!measured)
        status = cli_fail_last_error();
    else
        (json ? bench_print_json : bench_print_table)(&self.results);
    if (measured && html.path &&
        cli_output_file_write(&html, write_page_file, &self.results) != PF_OK)
        status = cli_fail_last_error();
    free(self.results.rows);
    free(self.results.footprints);
    return status;
}
