/* prefab show: one prefab's resolved tree. */
#include "cli/io.h"
#include "cli/shell/shell.h"
#include "cli/commands/commands.h"

static int show(cli_words layers, const char *name) {
    pf_store *store = cli_load_layers(layers);
    if (!store)
        return CLI_BAD_INPUT;
    pf_prefab *prefab = pf_store_find_prefab(store, name);
    int status = prefab ? cli_writer_status(pf_prefab_write_outline(prefab, cli_output()))
                        : cli_fail_last_error();
    pf_store_destroy(store);
    return status;
}

int show_main(int argc, char **argv) {
    cli_words layers = {0};
    const cli_option options[] = {CLI_LAYERS_OPTION(&layers)};
    const cli_syntax syntax = {
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .summary =
            "Prints a prefab's resolved tree, and which file each overridden value is from.",
        .options = options,
        .option_count = CLI_COUNT_OF(options),
    };
    cli_arguments arguments;
    if (cli_parse(argc, argv, &syntax, &arguments))
        arguments.status = show(layers, arguments.operands[0]);
    cli_words_free(&layers);
    return arguments.status;
}
