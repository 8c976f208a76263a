/* prefab show: one prefab's resolved tree. */
#include "cli/io.h"
#include "cli/options.h"
#include "cli/subcommands.h"

static int show(pf_store *store, const char *name) {
    pf_world *world = pf_world_create(store, NULL);
    if (!world)
        return cli_fail_last_error();
    pf_object root = pf_instantiate(world, name, NULL);
    int status = root.id ? cli_writer_status(pf_write_outline(world, &root, 1, cli_output()))
                         : cli_fail_last_error();
    pf_world_destroy(world);
    return status;
}

int show_main(int argc, char **argv) {
    const char *store_path = NULL;
    const cli_option options[] = {CLI_STORE_OPTION(&store_path)};
    const cli_syntax syntax = {
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .summary = "Prints a prefab's objects, with every value and each reference as a path.",
        .options = options,
        .option_count = CLI_COUNT_OF(options),
    };
    cli_arguments arguments;
    if (!cli_parse(argc, argv, &syntax, &arguments))
        return arguments.status;
    pf_store *store = cli_load_store(store_path);
    if (!store)
        return CLI_BAD_INPUT;
    int status = show(store, arguments.operands[0]);
    pf_store_destroy(store);
    return status;
}
