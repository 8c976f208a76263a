/* The benchmark: running it, and reporting what it has measured. */
#ifndef BENCH_H
#define BENCH_H

#include "bench/harness/harness.h"
#include "bench/report/report.h"

#define BENCH_DEFAULT_OBJECTS 5000
#define BENCH_SUITE_NAMES                                                                         \
    "spawn, frame, snapshot (the defaults), store, reload, growth, service or all"

typedef struct bench_request {
    const char *suite;    /* null for the defaults, or those that have the cases or prefabs */
    size_t objects;       /* in each workload; the other suites scale their sizes by it */
    bench_case_set cases; /* to time, beside the batch; 0 for all, other sizes and memory */
    bool summary;         /* only the batch, under the strategies and the floor */
    /* Prefabs to time in place of the standard workloads. */
    const char *store;
    char **names;
    size_t name_count;
    pf_log log;
    void (*progress)(void *user, double done); /* from 0 to 1; `user` is null */
} bench_request;

bool bench_is_suite(const char *name);
/* The cases that the request's suites can time. */
bench_case_set bench_cases_of(const bench_request *request);
/* The results start all zero, and are freed either way. False sets the last error. */
bool bench_run(const bench_request *request, bench_results *results);
void bench_results_free(bench_results *results);

#endif
