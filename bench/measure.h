/* Timing a workload's trials, interleaved, into rows. False sets the last error. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "bench/results.h"

typedef struct bench_plan {
    const bench_subject *const *subjects; /* ended by null */
    uint32_t cases;                       /* a bit for each */
    bool scaling;
    double seconds_each; /* that a trial may take, unless its fewest samples take longer */
    /* Told how much of this plan is done, from 0 to 1. */
    void (*progress)(void *user, double done);
    void *user;
} bench_plan;

bool bench_measure(bench_results *results, const bench_workload *workload, const bench_plan *plan);
bool bench_measure_footprint(bench_results *results, const bench_workload *workload);

#endif
