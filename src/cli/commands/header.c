/* prefab header: C structs and their registration, from a store's declared types. */
#include "cli/commands/commands.h"

#include "codegen/codegen.h"

typedef struct request {
    const pf_store *store;
    const char *prefix;
} request;

static pf_status generate(void *user, FILE *stream) {
    const request *asked = user;
    return codegen_write_header(asked->store, asked->prefix, stream);
}

int header_main(cli_command *command) {
    cli_output_file output = {.is_own = cli_is_generated};
    const char *prefix = NULL;
    const cli_option options[] = {
        CLI_LAYERS_OPTION(command),
        {"-o", "FILE", "write to this file, not to standard output", .text = &output.path},
        CLI_REPLACE_OPTION(&output.replace),
        {"--prefix", "TEXT", "start the name of each type and function with this",
         .text = &prefix},
        {0},
    };
    if (!cli_parse(command, NULL,
                   "Writes a C and C++ header with the declared types and their registration.",
                   options))
        return command->status;
    if (prefix && !codegen_prefix_valid(prefix))
        return cli_fail_usage("header", "--prefix must start an unreserved C identifier, not '%s'",
                              prefix);
    if (!cli_load(command, false))
        return command->status;
    return cli_exit_status(
        cli_write_generated(&output, false, generate, &(request){command->store, prefix}));
}
