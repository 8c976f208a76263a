/* What the suites share. */
#include "bench/suites/suites.h"

#include <stdlib.h>
#include <uv.h>

size_t bench_scaled(size_t count, double scale, size_t least) {
    size_t scaled = (size_t)((double)count * scale);
    return scaled > least ? scaled : least;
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
