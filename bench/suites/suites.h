/* The suites beside that of spawning. Each gives a list of figures; false sets the last error. */
#ifndef BENCH_SUITES_H
#define BENCH_SUITES_H

#include "bench/results.h"

/* `scale` multiplies the suite's sizes; it is --objects over its default. */
bool bench_suite_store(bench_results *results, double scale);
bool bench_suite_reload(bench_results *results, double scale);
bool bench_suite_growth(bench_results *results, double scale);
bool bench_suite_service(bench_results *results, double scale);

/* At least `least`. */
size_t bench_scaled(size_t count, double scale, size_t least);
/* The strings last as long as the results. */
void bench_add_figure(bench_results *results, const char *name, double value, const char *unit);
/* It sorts the samples. */
double bench_median(double *samples, size_t count);
double bench_milliseconds(void);

#endif
