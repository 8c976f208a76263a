/* prefab bench: the options of the benchmark, and where its report goes. */
#include "cli/commands/commands.h"

#include "bench/bench.h"

#define MOST_OBJECTS 100000000

static int choose_cases(const cli_words *names, bench_case_set *cases) {
    for (size_t i = 0; i < names->count; i++) {
        bench_case which = 0;
        while (which < BENCH_CASE_COUNT && strcmp(bench_cases[which].name, names->items[i]) != 0)
            which++;
        if (which == BENCH_CASE_COUNT) {
            int status = cli_fail_usage("bench", "'%s' is none of these cases", names->items[i]);
            for (which = 0; which < BENCH_CASE_COUNT; which++)
                fprintf(stderr, "  %-17s %s\n", bench_cases[which].name,
                        bench_cases[which].meaning);
            return status;
        }
        *cases |= BENCH_CASE_BIT(which);
    }
    return CLI_SUCCESS;
}

static pf_status write_page(void *results, FILE *page) {
    bench_write_html(results, page);
    return PF_OK;
}

static pf_status abandon_page(void *user, pf_sink sink) {
    (void)user;
    (void)sink;
    return PF_ERROR_CANCELLED;
}

/* A wrong path is better found first, but an old page is lost only once there is a new one. */
static int run(const bench_request *request, bool json, const cli_output_file *html) {
    if (html->path && (cli_output_file_check(html, &(bool){false}) != PF_OK ||
                       pf_write_file(html->path, abandon_page, NULL, NULL) != PF_ERROR_CANCELLED))
        return cli_fail_last_error();
    bench_results results = {0};
    pf_status status = bench_run(request, &results) ? PF_OK : pfi_failure();
    cli_progress_clear();
    if (status == PF_OK)
        (json               ? bench_print_json
         : request->summary ? bench_print_summary
                            : bench_print_table)(&results);
    if (status == PF_OK && html->path)
        status = cli_write_generated(html, true, write_page, &results);
    bench_results_free(&results);
    return status == PF_OK ? CLI_SUCCESS : cli_fail_last_error();
}

int bench_main(cli_command *command) {
    bench_request request = {
        .objects = BENCH_DEFAULT_OBJECTS, .log = cli_log(), .progress = cli_progress_show};
    cli_output_file html = {.is_own = cli_is_generated};
    bool json = false;
    cli_words cases = {0};
    const cli_option options[] = {
        {"--store", "PATH", "a folder of prefabs, or a pack (default: " CLI_DEFAULT_STORE ")",
         .words = &command->layers},
        {"--objects", "N", "objects in each workload (default: 5000)", .number = &request.objects,
         .minimum = 1},
        {"--suite", "SUITE", BENCH_SUITE_NAMES, .text = &request.suite},
        {"--case", "CASE", "time only this case, and in spawn the batch; may be repeated",
         .words = &cases},
        {"--summary", NULL, "time only a batch of each workload, and print one table",
         .flag = &request.summary},
        {"--json", NULL, "print JSON instead of tables", .flag = &json},
        {"--html", "FILE", "also write a page with charts", .text = &html.path},
        CLI_REPLACE_OPTION(&html.replace),
        {0},
    };
    if (!cli_parse(
            command, "[NAME...]",
            "Times spawning, of the standard workloads or of prefabs of the store, a frame, "
            "and snapshots.",
            options))
        return command->status;
    if (choose_cases(&cases, &request.cases) != CLI_SUCCESS)
        return CLI_BAD_USAGE;
    if (command->layers.count > 1)
        return cli_fail_usage("bench", "give one --store; `pack --merge` makes one of several");
    if (request.suite && !bench_is_suite(request.suite))
        return cli_fail_usage("bench", "--suite takes " BENCH_SUITE_NAMES ", not '%s'",
                              request.suite);
    if (request.summary &&
        (request.cases || (request.suite && strcmp(request.suite, "spawn") != 0)))
        return cli_fail_usage("bench", "--summary takes no --case, and no other suite than spawn");
    if (request.objects > MOST_OBJECTS)
        return cli_fail("%zu objects are more than a world's limit of %d", request.objects,
                        MOST_OBJECTS);
    request.store = command->layers.items[0];
    request.names = command->operands;
    request.name_count = command->operand_count;
    for (bench_case which = 0; which < BENCH_CASE_COUNT; which++)
        if (request.cases & ~bench_cases_of(&request) & BENCH_CASE_BIT(which))
            return cli_fail_usage("bench", "the case '%s' needs --suite %s",
                                  bench_cases[which].name, bench_suite_of(which));
    return run(&request, json, &html);
}
