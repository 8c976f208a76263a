/* The results as one page that needs no other file: charts in SVG, and every row in a table. */
#include "bench/report/report.h"

#include "text/text.h"

#include <math.h>

#define CHART_WIDTH 480
#define BARS_LEFT 96
#define BARS_WIDTH 310
#define BAR_STEP 24
#define PLOT_LEFT 52
#define PLOT_WIDTH 330
#define PLOT_HEIGHT 220
#define MARGIN 12

static const char *const series[] = {"floor",     "compiled",   "handwritten",
                                     "reflected", "serialized", "EnTT"};
static const char *const colors[] = {"#777777", "#0072b2", "#009e73",
                                     "#b8860b", "#d55e00", "#b0569a"};
#define SERIES_COUNT (sizeof series / sizeof *series)

/* A logarithmic axis, from one power of ten to another. */
typedef struct axis {
    int low, high;
} axis;

static const axis empty_axis = {99, -99};

static void axis_include(axis *range, double value) {
    int power = value > 0 ? (int)floor(log10(value)) : 0;
    range->low = power < range->low ? power : range->low;
    range->high = power + 1 > range->high ? power + 1 : range->high;
}

/* From 0 to 1. */
static double axis_place(axis range, double value) {
    return value > 0 ? (log10(value) - range.low) / (range.high - range.low) : 0;
}

static bool write_without_markup(void *page, const void *bytes, size_t size) {
    const char *text = bytes;
    for (size_t at = 0; at < size; at++)
        fprintf(page, strchr("<>&\"'", text[at]) ? "&#%d;" : "%c", text[at]);
    return true;
}

static void print_text(FILE *page, const char *text) {
    pfi_escape_plain(pfi_text_of(text), "", (pf_sink){write_without_markup, page});
}

static void print_number(FILE *page, double number) {
    if (number != 0)
        fprintf(page, "%.*f", bench_decimals(number), number);
}

static void print_power(FILE *page, int power) {
    static const char *const suffixes[] = {"", "k", "M", "G"};
    int thousands = power < 3 ? 0 : power < 12 ? power / 3 : 3;
    fprintf(page, "%g%s</text>\n", pow(10, power - 3 * thousands), suffixes[thousands]);
}

static void open_chart(FILE *page, const char *caption, int height) {
    fprintf(page,
            "<figure><figcaption>%s</figcaption>\n<svg viewBox='0 0 %d %d' role='img' "
            "aria-label=\"%s\">\n",
            caption, CHART_WIDTH, height, caption);
}

static void print_x_axis(FILE *page, axis range, int left, int width, int bottom) {
    for (int power = range.low; power <= range.high; power++) {
        double x = left + width * axis_place(range, pow(10, power));
        fprintf(page,
                "<path class='grid' d='M%.1f %dV%d'/><text x='%.1f' y='%d' text-anchor='middle'>",
                x, MARGIN, bottom, x, bottom + 16);
        print_power(page, power);
    }
}

static size_t series_of(const bench_row *row) {
    size_t which = 0;
    while (which + 1 < SERIES_COUNT && strcmp(series[which], row->subject) != 0)
        which++;
    return which;
}

/* `length` is from 0 to 1. */
static void print_bar(FILE *page, const bench_row *row, int y, double length, double number,
                      const char *unit) {
    double width = BARS_WIDTH * length;
    fprintf(page,
            "<text x='%d' y='%d' text-anchor='end'>%s</text><rect x='%d' y='%d' width='%.1f' "
            "height='16' fill='%s'/><text x='%.1f' y='%d'>",
            BARS_LEFT - 8, y + 16, row->subject, BARS_LEFT, y + 4, width, colors[series_of(row)],
            BARS_LEFT + width + 6, y + 16);
    print_number(page, number);
    fprintf(page, "%s</text>\n", unit);
}

static void print_bars(FILE *page, const bench_results *results, const bench_row *first) {
    const bench_row *rows[SERIES_COUNT];
    axis range = empty_axis;
    int bottom = MARGIN, y = MARGIN;
    for (size_t i = 0; i < SERIES_COUNT; i++) {
        rows[i] = bench_find(results, first, BENCH_BATCH, series[i]);
        if (rows[i]) {
            axis_include(&range, bench_floor_ratio(results, rows[i]) / 1.5);
            axis_include(&range, bench_floor_ratio(results, rows[i]));
            bottom += BAR_STEP;
        }
    }
    open_chart(page, "A batch, as a multiple of the floor (log scale)", bottom + 2 * MARGIN);
    print_x_axis(page, range, BARS_LEFT, BARS_WIDTH, bottom);
    for (size_t i = 0; i < SERIES_COUNT; i++) {
        if (!rows[i])
            continue;
        double ratio = bench_floor_ratio(results, rows[i]);
        print_bar(page, rows[i], y, axis_place(range, ratio), ratio, "&times;");
        y += BAR_STEP;
    }
    fputs("</svg></figure>\n", page);
}

/* A chart for each case. The cases differ too much in size to share a scale. */
static void print_frame(FILE *page, const bench_results *results, const bench_row *first) {
    const bench_row *last = bench_section_end(results, first);
    for (const bench_row *end = first; end < last; first = end) {
        double longest = 1;
        for (; end < last && end->which == first->which; end++)
            longest = fmax(longest, end->median);
        char caption[160];
        snprintf(caption, sizeof caption, "%s: %s", bench_cases[first->which].name,
                 bench_cases[first->which].meaning);
        open_chart(page, caption, (int)(end - first) * BAR_STEP);
        for (const bench_row *row = first; row < end; row++) {
            print_bar(page, row, (int)(row - first) * BAR_STEP, row->median / longest,
                      row->median / 1000, " &micro;s");
        }
        fputs("</svg></figure>\n", page);
    }
}

/* A series' batch at the next size above that of `after`, which may be null. */
static const bench_row *next_point(const bench_results *results, const bench_row *first,
                                   size_t which, const bench_row *after) {
    const bench_row *next = NULL;
    for (const bench_row *row = first; row != bench_rows_end(results); row++)
        if (row->workload == first->workload && row->which == BENCH_BATCH &&
            strcmp(row->subject, series[which]) == 0 && (!after || row->size > after->size) &&
            (!next || row->size < next->size))
            next = row;
    return next;
}

static void print_line(FILE *page, const bench_results *results, const bench_row *first,
                       size_t which, axis across, axis up) {
    double last_x = 0, last_y = 0;
    for (const bench_row *row = NULL; (row = next_point(results, first, which, row)) != NULL;) {
        double cost = row->median / (double)row->objects;
        double x = PLOT_LEFT + PLOT_WIDTH * axis_place(across, (double)row->size);
        double y = MARGIN + PLOT_HEIGHT * (1 - axis_place(up, cost));
        if (last_x > 0)
            fprintf(page, "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s' stroke-width='2'/>", last_x,
                    last_y, x, y, colors[which]);
        fprintf(page,
                "<circle cx='%.1f' cy='%.1f' r='3.5' fill='%s'><title>%s, %zu objects: %.3g ns "
                "each</title></circle>\n",
                x, y, colors[which], series[which], row->size, cost);
        last_x = x;
        last_y = y;
    }
    if (last_x > 0)
        fprintf(page, "<text x='%d' y='%zu' style='fill:%s'>&#9679; %s</text>\n",
                PLOT_LEFT + PLOT_WIDTH + 10, MARGIN + 10 + 18 * which, colors[which],
                series[which]);
}

static void print_scaling(FILE *page, const bench_results *results, const bench_row *first) {
    axis across = empty_axis, up = empty_axis;
    for (size_t i = 0; i < SERIES_COUNT; i++) {
        for (const bench_row *row = NULL; (row = next_point(results, first, i, row)) != NULL;) {
            axis_include(&across, (double)row->size);
            axis_include(&up, row->median / (double)row->objects);
        }
    }
    open_chart(page, "Nanoseconds per object, against objects in the batch (log scales)",
               PLOT_HEIGHT + 3 * MARGIN);
    print_x_axis(page, across, PLOT_LEFT, PLOT_WIDTH, MARGIN + PLOT_HEIGHT);
    for (int power = up.low; power <= up.high; power++) {
        double y = MARGIN + PLOT_HEIGHT * (1 - axis_place(up, pow(10, power)));
        fprintf(page,
                "<path class='grid' d='M%d %.1fh%d'/><text x='%d' y='%.1f' text-anchor='end'>",
                PLOT_LEFT, y, PLOT_WIDTH, PLOT_LEFT - 8, y + 4);
        print_power(page, power);
    }
    for (size_t i = 0; i < SERIES_COUNT; i++)
        print_line(page, results, first, i, across, up);
    fputs("</svg></figure>\n", page);
}

static void print_rows(FILE *page, const bench_results *results, const bench_row *first) {
    const char *reference = first->frame ? "compiled" : "serialized";
    fprintf(page,
            "<details><summary>Every case</summary><table>\n<tr><th>case<th>subject<th>median "
            "&micro;s<th>spread<th>p99 &micro;s"
            "<th>ns/object<th>allocations<th>bytes/object<th>&times; %s<th>&times; floor\n",
            reference);
    for (const bench_row *row = first, *end = bench_section_end(results, first);
         row < end && !row->scaling; row++) {
        if (row == first || row[-1].which != row->which)
            fprintf(page, "<tr class='case'><td title=\"%s\">%s", bench_cases[row->which].meaning,
                    bench_cases[row->which].name);
        else
            fputs("<tr><td>", page);
        fprintf(page, "<td>%s<td>", row->subject);
        print_number(page, row->median / 1000);
        fprintf(page, "<td>%.0f%%", row->spread * 100);
        const double cells[] = {row->p99 / 1000,
                                row->median / (double)row->objects,
                                row->allocations,
                                row->bytes_per_object,
                                bench_ratio(results, row, reference),
                                bench_floor_ratio(results, row)};
        for (size_t i = 0; i < sizeof cells / sizeof *cells; i++) {
            fputs("<td>", page);
            print_number(page, cells[i]);
        }
        fputc('\n', page);
    }
    fputs("</table></details>\n", page);
}

static void print_figures(FILE *page, const bench_results *results) {
    for (size_t i = 0; i < results->figure_count; i++) {
        const bench_figure *figure = &results->figures[i];
        if (i == 0 || figure[-1].suite != figure->suite)
            fprintf(page, "%s<h2>%s</h2><table>\n", i ? "</table>" : "", figure->suite);
        fprintf(page, "<tr><td>%s<td>%.*f %s\n", figure->name, bench_figure_decimals(figure),
                figure->value, figure->unit);
    }
    if (results->figure_count)
        fputs("</table>\n", page);
}

void bench_write_html(const bench_results *results, FILE *page) {
    fputs(
        "<!doctype html>\n<html lang='en'><meta charset='utf-8'>\n"
        "<meta name='viewport' content='width=device-width'><title>What objects cost</title>\n"
        "<style>:root{color-scheme:light dark}\n"
        "body{font:15px/1.4 system-ui,sans-serif;max-width:1040px;margin:2em auto;padding:0 1em}\n"
        "section{display:flex;flex-wrap:wrap;gap:1em 2em}figure{margin:0;flex:1 1 400px}\n"
        "svg text{font-size:12px;fill:currentColor}.grid{stroke:#8884}details{overflow-x:auto}\n"
        "table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}\n"
        "td,th{padding:1px "
        "8px;text-align:right}td:nth-child(-n+2),th:nth-child(-n+2){text-align:left}\n"
        ".case{border-top:1px solid #8884}</style>\n<h1>What objects cost</h1>\n<p>",
        page);
    print_text(page, results->machine);
    fputs(". Medians of one run; lower is better. The floor is one warm <code>memcpy</code> of "
          "the components' bytes.</p>\n",
          page);
    for (const bench_row *row = results->rows; row != bench_rows_end(results); row++) {
        if (!bench_starts_section(results, row))
            continue;
        fputs("<h2>", page);
        print_text(page, row->workload);
        fprintf(page, ", %zu objects%s</h2>\n<section>", row->size, bench_section_topic(row));
        if (row->frame) {
            print_frame(page, results, row);
        } else {
            print_bars(page, results, row);
            print_scaling(page, results, row);
        }
        fputs("</section>\n", page);
        print_rows(page, results, row);
    }
    print_figures(page, results);
    fputs("</html>\n", page);
}
