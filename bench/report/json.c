/* The results as JSON. */
#include "bench/report/report.h"

#include "text/text.h"

static void print_ratio(const char *name, double ratio) {
    if (ratio == 0)
        printf(", \"%s\": null", name);
    else
        printf(", \"%s\": %.5g", name, ratio);
}

static void print_rows(const bench_results *results, const char *name, bool scaling) {
    const char *separator = "";
    printf(",\n \"%s\": [", name);
    for (const bench_row *row = results->rows; row != bench_rows_end(results); row++) {
        if (row->scaling != scaling)
            continue;
        printf("%s\n  {\"workload\": ", separator);
        pfi_put_json_string(stdout, row->workload);
        printf(", \"case\": \"%s\", \"subject\": \"%s\", \"objects\": %zu, \"samples\": %zu",
               bench_cases[row->which].name, row->subject, row->objects, row->samples);
        printf(
            ", \"median_ns\": %.1f, \"spread\": %.3f, \"p99_ns\": %.1f, \"ns_per_object\": %.5g",
            row->median, row->spread, row->p99, row->median / (double)row->objects);
        printf(", \"allocations\": %.6g, \"bytes_per_object\": %.5g", row->allocations,
               row->bytes_per_object);
        print_ratio("ratio_to_serialized", bench_ratio(results, row, "serialized"));
        print_ratio("ratio_to_floor", bench_floor_ratio(results, row));
        print_ratio("ratio_to_compiled", bench_ratio(results, row, "compiled"));
        putchar('}');
        separator = ",";
    }
    putchar(']');
}

void bench_print_json(const bench_results *results) {
    printf("{\"version\": \"%s\", \"machine\": ", pf_version());
    pfi_put_json_string(stdout, results->machine);
    print_rows(results, "results", false);
    print_rows(results, "scaling", true);
    printf(",\n \"memory\": [");
    for (size_t i = 0; i < results->footprint_count; i++) {
        const bench_footprint *footprint = &results->footprints[i];
        printf("%s\n  {\"workload\": ", i ? "," : "");
        pfi_put_json_string(stdout, footprint->workload);
        printf(", \"component_bytes_per_object\": %.1f, \"overhead_bytes_per_object\": %.1f}",
               footprint->component_bytes, footprint->total_bytes - footprint->component_bytes);
    }
    printf("],\n \"figures\": [");
    for (size_t i = 0; i < results->figure_count; i++) {
        const bench_figure *figure = &results->figures[i];
        printf("%s\n  {\"suite\": \"%s\", \"name\": \"%s\", \"value\": %.8g, \"unit\": \"%s\"}",
               i ? "," : "", figure->suite, figure->name, figure->value, figure->unit);
    }
    printf("]}\n");
}
