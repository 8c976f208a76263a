/* Which suites a run has, and which workloads it measures at which sizes. */
#include "bench/bench.h"

#include "base/base.h"
#include "bench/subjects/subjects.h"
#include "bench/suites/suites.h"

#include <stdlib.h>
#include <uv.h>

/* Above this many objects only batches are timed, and above the next only the fastest subjects. */
#define MOST_FOR_ALL_CASES 100000
#define MOST_FOR_ALL_SUBJECTS 500000
/* The other sizes go up to this. */
#define LARGEST_SCALING 500000
#define MOST_SUBJECTS 16

typedef struct bench {
    const bench_request *request;
    bench_results *results;
    /* For the progress bar: the share of the run that is done, and that the current plan has. */
    double done, share;
} bench;

static void show_progress(void *user, double done) {
    bench *self = user;
    self->request->progress(NULL, self->done + self->share * done);
}

static bool measure(bench *self, bench_workload *workload, size_t objects, bool scaling,
                    double share) {
    const bench_subject *subjects[MOST_SUBJECTS] = {&bench_floor,
                                                    &bench_strategies[PF_CLONE_COMPILED]};
    size_t count = 2;
    const bench_request *request = self->request;
    if (objects <= (scaling ? MOST_FOR_ALL_CASES : MOST_FOR_ALL_SUBJECTS))
        for (size_t i = 1; i < BENCH_STRATEGY_COUNT; i++)
            subjects[count++] = &bench_strategies[i];
    if (!scaling && !request->summary && objects <= MOST_FOR_ALL_SUBJECTS) {
        subjects[count++] = &bench_bare_msgpack;
        subjects[count++] = &bench_threads;
        subjects[count++] = &bench_unshared_threads;
    }
    for (const bench_subject *const *peer = bench_peers; *peer && count + 1 < MOST_SUBJECTS;
         peer++)
        subjects[count++] = *peer;
    bench_workload_resize(workload, objects);
    /* The batch is always among the cases, since the floor is timed with it. */
    bench_case_set cases = BENCH_CASE_BIT(BENCH_BATCH) | (request->cases & BENCH_SPAWN_CASES);
    if (!scaling && !request->summary && !request->cases && objects <= MOST_FOR_ALL_CASES)
        cases = BENCH_SPAWN_CASES;
    bench_plan plan = {subjects, cases, scaling, show_progress, self};
    self->share = share;
    bool measured = bench_measure(self->results, workload, &plan);
    self->done += share;
    return measured;
}

/* The other sizes are a tenth of the main one, and then up by tens. */
static bool measure_workload(bench *self, bench_workload *workload, double share) {
    size_t objects = self->request->objects;
    if (self->request->summary)
        return measure(self, workload, objects, false, share);
    double end = self->done + share;
    if (!measure(self, workload, objects, false, share * 0.7))
        return false;
    size_t sizes[] = {objects / 10, objects * 10, objects * 100};
    for (size_t i = 0; !self->request->cases && i < PFI_COUNT_OF(sizes); i++) {
        bool differs = (sizes[i] < objects ? sizes[i] : sizes[i] / 2) >= workload->objects_each;
        if (differs && sizes[i] <= LARGEST_SCALING &&
            !measure(self, workload, sizes[i], true, share * 0.1))
            return false;
    }
    self->done = end;
    return bench_measure_footprint(self->results, workload);
}

static bool measure_standard(bench *self) {
    bool measured = true;
    for (bench_kind kind = 0; measured && kind < BENCH_STANDARD_COUNT; kind++) {
        bench_workload workload;
        measured = bench_workload_standard(&workload, kind, self->request->objects) &&
                   measure_workload(self, &workload, 1.0 / BENCH_STANDARD_COUNT);
        bench_workload_close(&workload);
    }
    return measured;
}

static bool measure_named(bench *self, const char *path, char **names, size_t count) {
    pf_store *store = bench_load_store(path, self->request->log);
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

static bool measure_spawning(bench *self) {
    const bench_request *request = self->request;
    return request->name_count
               ? measure_named(self, request->store, request->names, request->name_count)
               : measure_standard(self);
}

/* For a suite that has these cases. */
static bench_plan begin_suite(bench *self, bench_case_set cases) {
    self->done = 0;
    self->share = 1;
    if (self->request->cases)
        cases &= self->request->cases;
    return (bench_plan){.cases = cases, .progress = show_progress, .user = self};
}

static bool measure_frame(bench *self) {
    const bench_request *request = self->request;
    bench_plan plan = begin_suite(self, BENCH_FRAME_CASES);
    return (!plan.cases || bench_suite_frame(self->results, request->objects, plan)) &&
           (request->cases || bench_suite_frame_memory(self->results, request->objects));
}

static bool measure_snapshots(bench *self) {
    bench_plan plan = begin_suite(self, BENCH_SNAPSHOT_CASES);
    return !plan.cases || bench_suite_snapshot(self->results, self->request->objects, plan);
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

/* A suite either times cases, or gives only figures. */
static const struct {
    const char *name;
    bool (*run)(bench_results *results, double scale);
    bool (*measure)(bench *self);
    bench_case_set cases;
} suites[] = {
    {"spawn", .measure = measure_spawning, .cases = BENCH_SPAWN_CASES},
    {"frame", .measure = measure_frame, .cases = BENCH_FRAME_CASES},
    {"snapshot", .measure = measure_snapshots, .cases = BENCH_SNAPSHOT_CASES},
    {"store", .run = bench_suite_store},
    {"reload", .run = bench_suite_reload},
    {"growth", .run = bench_suite_growth},
    {"service", .run = bench_suite_service},
};

static bool is_named(const char *chosen, size_t suite) {
    return strcmp(chosen, "all") == 0 || strcmp(chosen, suites[suite].name) == 0;
}

bool bench_is_suite(const char *name) {
    for (size_t i = 0; i < PFI_COUNT_OF(suites); i++)
        if (is_named(name, i))
            return true;
    return false;
}

static bool is_chosen(const bench_request *request, size_t suite) {
    if (request->suite)
        return is_named(request->suite, suite);
    if (request->summary || request->name_count)
        return is_named("spawn", suite);
    return (suites[suite].cases & (request->cases ? request->cases : UINT64_MAX)) != 0;
}

bench_case_set bench_cases_of(const bench_request *request) {
    bench_case_set cases = 0;
    for (size_t i = 0; i < PFI_COUNT_OF(suites); i++)
        cases |= is_chosen(request, i) ? suites[i].cases : 0;
    return cases;
}

bool bench_run(const bench_request *request, bench_results *results) {
    bench self = {.request = request, .results = results};
    describe_machine(results->machine, sizeof results->machine);
    bool measured = true;
    for (size_t i = 0; measured && i < PFI_COUNT_OF(suites); i++) {
        results->suite = suites[i].name;
        if (!is_chosen(request, i))
            continue;
        if (suites[i].run)
            measured = suites[i].run(results, (double)request->objects / BENCH_DEFAULT_OBJECTS);
        else
            measured = suites[i].measure(&self);
    }
    return measured;
}

void bench_results_free(bench_results *results) {
    free(results->rows);
    free(results->footprints);
}
