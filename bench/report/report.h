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

/* Whether the row is the first for its workload in its suite. */
static inline bool bench_starts_section(const bench_results *results, const bench_row *row) {
    return row == results->rows || row[-1].workload != row->workload ||
           bench_suite_of(row[-1].which) != bench_suite_of(row->which);
}

/* The row after the last of that section. */
static inline const bench_row *bench_section_end(const bench_results *results,
                                                 const bench_row *row) {
    do
        row++;
    while (row != bench_rows_end(results) && !bench_starts_section(results, row));
    return row;
}

/* What follows a workload's name in a heading. */
static inline const char *bench_section_topic(const bench_row *row) {
    return row->which >= BENCH_TAKE ? ": snapshots and saves" : "";
}

#endif
