/* The results as tables that fit 100 columns. */
#include "bench/report/report.h"

#include "text/text.h"

static void print_number(double number, int width) {
    if (number == 0)
        printf(" %*s", width, "-");
    else
        printf(" %*.*f", width, bench_decimals(number), number);
}

static bool starts_table(const bench_results *results, const bench_row *row) {
    return row == results->rows || row[-1].workload != row->workload ||
           row[-1].scaling != row->scaling;
}

/* The rows of whole worlds come last. */
static const bench_row *end_of_spawning(const bench_results *results) {
    const bench_row *row = results->rows;
    while (row != bench_rows_end(results) && !row->frame)
        row++;
    return row;
}

static void print_heading(const bench_row *row) {
    putchar('\n');
    pfi_put_escaped(stdout, row->workload);
    if (row->scaling)
        printf(", a batch at other sizes\n");
    else
        printf(", %zu objects\n", row->size);
    printf("%-13s %-11s %9s %6s %9s %9s %7s %8s %9s %8s\n", row->scaling ? "objects" : "case",
           "subject", "median us", "spread", "p99 us", "ns/object", "allocs", "B/object",
           "x serial.", "x floor");
}

static void print_times(const bench_row *row) {
    printf(" %-11s", row->subject);
    print_number(row->median / 1000, 9);
    printf(" %5.0f%%", row->spread * 100);
    print_number(row->p99 / 1000, 9);
    print_number(row->median / (double)row->objects, 9);
    printf(" %7.0f", row->allocations);
}

static void print_row(const bench_results *results, const bench_row *row) {
    if (!starts_table(results, row) && row[-1].which == row->which && row[-1].size == row->size)
        printf("%-13s", "");
    else if (row->scaling)
        printf("%-13zu", row->size);
    else
        printf("%-13s", bench_cases[row->which].name);
    print_times(row);
    print_number(row->bytes_per_object, 8);
    print_number(bench_ratio(results, row, "serialized"), 9);
    print_number(bench_floor_ratio(results, row), 8);
    putchar('\n');
}

static void print_peer(const bench_results *results, const char *peer) {
    printf("\n%s's time over compiled's: above 1, compiled is faster\n", peer);
    for (const bench_row *row = results->rows; row != bench_rows_end(results); row++) {
        if (row->scaling || row->frame || strcmp(row->subject, peer) != 0)
            continue;
        printf("%-8s %-13s", row->workload, bench_cases[row->which].name);
        print_number(bench_ratio(results, row, "compiled"), 8);
        putchar('\n');
    }
}

static void print_spawning(const bench_results *results, const bench_row *end) {
    for (const bench_row *row = results->rows; row < end; row++) {
        if (starts_table(results, row))
            print_heading(row);
        print_row(results, row);
    }
    printf("\nbytes per object in each further instance\n%10s %10s  %s\n", "components",
           "overhead", "workload");
    for (size_t i = 0; i < results->footprint_count; i++) {
        const bench_footprint *footprint = &results->footprints[i];
        printf("%10.1f %10.1f  ", footprint->component_bytes,
               footprint->total_bytes - footprint->component_bytes);
        pfi_put_escaped(stdout, footprint->workload);
        putchar('\n');
    }
    for (const bench_subject *const *peer = bench_peers; *peer; peer++)
        print_peer(results, (*peer)->name);

    printf("\na batch, as a multiple of the floor (one memcpy of its components' bytes)\n");
    printf("%11s %11s %11s %11s  %s\n", "compiled", "handwritten", "reflected", "serialized",
           "workload");
    for (const bench_row *row = results->rows; row < end; row++) {
        if (row->scaling || !starts_table(results, row))
            continue;
        for (pf_strategy strategy = PF_CLONE_COMPILED; pf_strategy_name(strategy); strategy++) {
            const bench_row *batch =
                bench_find(results, row, BENCH_BATCH, pf_strategy_name(strategy));
            print_number(batch ? bench_floor_ratio(results, batch) : 0,
                         strategy == PF_CLONE_COMPILED ? 10 : 11);
        }
        printf("  ");
        pfi_put_escaped(stdout, row->workload);
        putchar('\n');
    }
}

/* Only snapshots have a floor. */
static void print_world(const bench_results *results, const bench_row *first) {
    bool floor = first->which >= BENCH_TAKE;
    int width = floor ? 11 : 17;
    printf("\n%s, %zu objects%s\n%-*s %7s %-11s %9s %6s %9s %9s %7s %10s%s\n", first->workload,
           first->size, bench_section_topic(first), width, "case", "objects", "subject",
           "median us", "spread", "p99 us", "ns/object", "allocs", "x compiled",
           floor ? "  x floor" : "");
    for (const bench_row *row = first, *end = bench_section_end(results, first); row < end;
         row++) {
        if (row == first || row[-1].which != row->which)
            printf("%-*s %7zu", width, bench_cases[row->which].name, row->objects);
        else
            printf("%*s", width + 8, "");
        print_times(row);
        print_number(bench_ratio(results, row, "compiled"), 10);
        if (floor)
            print_number(bench_floor_ratio(results, row), 8);
        putchar('\n');
    }
}

void bench_print_table(const bench_results *results) {
    printf("%.99s\n", results->machine);
    const bench_row *frame = end_of_spawning(results);
    if (frame != results->rows)
        print_spawning(results, frame);
    for (; frame != bench_rows_end(results); frame = bench_section_end(results, frame))
        print_world(results, frame);
    for (size_t i = 0; i < results->figure_count; i++) {
        const bench_figure *figure = &results->figures[i];
        if (i == 0 || figure[-1].suite != figure->suite)
            printf("\n%s\n", figure->suite);
        printf("  %-64s %12.*f %s\n", figure->name, bench_figure_decimals(figure), figure->value,
               figure->unit);
    }
}

void bench_print_summary(const bench_results *results) {
    printf("%.99s\nA batch's median time in microseconds, and as a multiple of the floor "
           "(one memcpy of its bytes)\n\n%-10s %7s %8s",
           results->machine, "workload", "objects", "floor");
    for (pf_strategy strategy = PF_CLONE_COMPILED; pf_strategy_name(strategy); strategy++)
        printf(" %16s", pf_strategy_name(strategy));
    putchar('\n');
    for (const bench_row *row = results->rows; row != bench_rows_end(results); row++) {
        if (strcmp(row->subject, "floor") != 0)
            continue;
        size_t length = strlen(row->workload);
        pfi_put_escaped(stdout, row->workload);
        printf("%*s %7zu", length < 10 ? 10 - (int)length : 0, "", row->size);
        print_number(row->median / 1000, 8);
        for (pf_strategy strategy = PF_CLONE_COMPILED; pf_strategy_name(strategy); strategy++) {
            const bench_row *batch =
                bench_find(results, row, BENCH_BATCH, pf_strategy_name(strategy));
            print_number(batch ? batch->median / 1000 : 0, 8);
            print_number(batch ? bench_floor_ratio(results, batch) : 0, 6);
            putchar(batch ? 'x' : ' ');
        }
        putchar('\n');
    }
}
