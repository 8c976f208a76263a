/* The forms in which results are reported. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "bench/harness/harness.h"

/* These three print to standard output. */
void bench_print_table(const bench_results *results);
/* One line for each workload's batch. */
void bench_print_summary(const bench_results *results);
void bench_print_json(const bench_results *results);
void bench_write_html(const bench_results *results, FILE *page);

/* How many decimals show three significant digits or so. */
static inline int bench_decimals(double number) {
    return number < 0.1 ? 4 : number < 10 ? 2 : number < 100 ? 1 : 0;
}

static inline int bench_figure_decimals(const bench_figure *figure) {
    return figure->value == (double)(long long)figure->value ? 0 : bench_decimals(figure->value);
}

#endif
