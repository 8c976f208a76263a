/* prefab schema: a JSON Schema of a store's files, for editors. */
#include "cli/commands/commands.h"

#include "codegen/codegen.h"

static pf_status write_file(const char *path, void *text) {
    return pfi_write_bytes(path, *(const pfi_text *)text, NULL);
}

int schema_main(cli_command *command) {
    cli_output_file output = {.is_own = codegen_is_own_schema};
    const cli_option options[] = {
        CLI_LAYERS_OPTION(command),
        {"-o", "FILE", "write to this file, not to standard output", .text = &output.path},
        CLI_REPLACE_OPTION(&output.replace),
        {0},
    };
    if (!cli_parse(command, NULL,
                   "Writes a JSON Schema, with which an editor completes and checks the store's\n"
                   "prefab, data and types files.",
                   options) ||
        !cli_load(command, false))
        return command->status;
    pfi_text text = {0};
    pf_status status = codegen_make_schema(command->store, &command->arena, &text);
    if (status == PF_OK && output.path)
        status = cli_output_file_write(&output, write_file, &text);
    else if (status == PF_OK)
        fwrite(text.data, 1, text.length, stdout);
    return cli_exit_status(status);
}
