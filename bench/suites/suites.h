/* The suites beside that of spawning. False sets the last error. */
#ifndef BENCH_SUITES_H
#define BENCH_SUITES_H

#include "bench/harness/harness.h"

/* Rows for the plan's cases on the `game` world; the suite chooses the subjects. */
bool bench_suite_frame(bench_results *results, size_t objects, bench_plan plan);
/* The same for snapshots, on that world and on `custom_edited`. */
bool bench_suite_snapshot(bench_results *results, size_t objects, bench_plan plan);
bool bench_suite_frame_memory(bench_results *results, size_t objects);

/* `scale` multiplies the suite's sizes; it is --objects over its default. */
bool bench_suite_store(bench_results *results, double scale);
bool bench_suite_reload(bench_results *results, double scale);
bool bench_suite_growth(bench_results *results, double scale);
bool bench_suite_service(bench_results *results, double scale);

/* At least `least`. */
static inline size_t bench_scaled(size_t count, double scale, size_t least) {
    size_t scaled = (size_t)((double)count * scale);
    return scaled > least ? scaled : least;
}

#endif
