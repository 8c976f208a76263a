/* The figures of one run, and the ratios between its rows. */
#include "bench/harness/harness.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

const bench_row *bench_find(const bench_results *results, const bench_row *beside,
                            bench_case which, const char *subject) {
    for (const bench_row *row = results->rows; row < results->rows + results->row_count; row++)
        if (row->which == which && row->size == beside->size && row->scaling == beside->scaling &&
            row->workload == beside->workload && strcmp(row->subject, subject) == 0)
            return row;
    return NULL;
}

static double ratio(const bench_row *row, const bench_row *other) {
    return other && other->median > 0 ? row->median / other->median : 0;
}

double bench_ratio(const bench_results *results, const bench_row *row, const char *subject) {
    return ratio(row, bench_find(results, row, row->which, subject));
}

double bench_floor_ratio(const bench_results *results, const bench_row *row) {
    bool comparable = bench_cases[row->which].copies || row->which == BENCH_BY_HAND;
    return comparable ? ratio(row, bench_find(results, row, BENCH_BATCH, "floor")) : 0;
}

void bench_add_figure(bench_results *results, const char *name, double value, const char *unit) {
    if (results->figure_count < BENCH_MOST_FIGURES)
        results->figures[results->figure_count++] =
            (bench_figure){results->suite, name, unit, value};
}

static int compare_samples(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

double bench_median(double *samples, size_t count) {
    qsort(samples, count, sizeof *samples, compare_samples);
    return samples[(count - 1) / 2];
}

double bench_milliseconds(void) {
    return (double)uv_hrtime() / 1e6;
}
