/* prefab check: every problem of a store, and then how many there were. */
#include "cli/io.h"
#include "cli/shell/shell.h"
#include "cli/commands/commands.h"

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

static int check(cli_words layers, bool strict) {
    const char *fallback = CLI_DEFAULT_STORE;
    if (layers.count == 0)
        layers = (cli_words){&fallback, 1};
    pf_check_counts counts;
    pf_status status =
        pf_check(layers.items, layers.count, &(pf_check_desc){.store.log = cli_log()}, &counts);
    if (status != PF_OK && counts.errors == 0)
        return cli_fail_last_error();
    printf("%zu prefab%s: %zu error%s, %zu warning%s\n", counts.prefabs, plural(counts.prefabs),
           counts.errors, plural(counts.errors), counts.warnings, plural(counts.warnings));
    return counts.errors > 0 || (strict && counts.warnings > 0) ? CLI_BAD_INPUT : CLI_SUCCESS;
}

int check_main(int argc, char **argv) {
    cli_words layers = {0};
    bool strict = false;
    const cli_option options[] = {
        CLI_LAYERS_OPTION(&layers),
        {"--strict", NULL, "fail on warnings too", .flag = &strict},
    };
    const cli_syntax syntax = {
        .summary = "Reports every problem in the store's files, and counts them.",
        .options = options,
        .option_count = CLI_COUNT_OF(options),
    };
    cli_arguments arguments;
    if (cli_parse(argc, argv, &syntax, &arguments))
        arguments.status = check(layers, strict);
    cli_words_free(&layers);
    return arguments.status;
}
