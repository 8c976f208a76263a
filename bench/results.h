/* What a run has measured, and its three forms of output. */
#ifndef BENCH_RESULTS_H
#define BENCH_RESULTS_H

#include "bench/harness/harness.h"

#include <stdio.h>

typedef struct bench_row {
    const char *workload, *subject;
    bench_case which;
    bool scaling;   /* one of the batches at other sizes */
    size_t size;    /* the workload's objects */
    size_t objects; /* that one run handles */
    size_t samples;
    double median, p99;      /* nanoseconds for one run */
    double spread;           /* the interquartile range over the median */
    double allocations;      /* in one run, once warm */
    double bytes_per_object; /* that the subject held at the end of its first run */
} bench_row;

/* What each further unedited instance takes, per object. */
typedef struct bench_footprint {
    const char *workload;
    double component_bytes, total_bytes;
} bench_footprint;

/* One number from a suite other than spawning. */
typedef struct bench_figure {
    const char *suite, *name, *unit;
    double value;
} bench_figure;

#define BENCH_MOST_FIGURES 192

typedef struct bench_results {
    char machine[200];
    bench_row *rows; /* those of one workload and size are together, and by case */
    size_t row_count;
    bench_footprint *footprints;
    size_t footprint_count;
    const char *suite; /* that is running */
    bench_figure figures[BENCH_MOST_FIGURES];
    size_t figure_count;
} bench_results;

/* The row of that subject and case, for the same workload and size; or null. */
const bench_row *bench_find(const bench_results *results, const bench_row *beside,
                            bench_case which, const char *subject);
/* The row's time as a multiple of another subject's in the same case; 0 where there is none. */
double bench_ratio(const bench_results *results, const bench_row *row, const char *subject);
/* The same for the floor, for cases that make or destroy the workload's objects. */
double bench_floor_ratio(const bench_results *results, const bench_row *row);
/* How many decimals show three significant digits or so. */
int bench_decimals(double number);
int bench_figure_decimals(const bench_figure *figure);

void bench_print_table(const bench_results *results);
void bench_print_json(const bench_results *results);
void bench_write_html(const bench_results *results, FILE *page);

#endif
