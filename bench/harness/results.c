/* Ratios between the rows of one run. */
#include "bench/results.h"

#include <string.h>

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

int bench_decimals(double number) {
    return number < 0.1 ? 4 : number < 10 ? 2 : number < 100 ? 1 : 0;
}

int bench_figure_decimals(const bench_figure *figure) {
    return figure->value == (double)(long long)figure->value ? 0 : bench_decimals(figure->value);
}
