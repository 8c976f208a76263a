/* prefab header: C structs and their registration, from a store's declared types. */
#include "codegen/codegen.h"
#include "cli/io.h"
#include "cli/shell/shell.h"
#include "cli/output_file.h"
#include "cli/commands/commands.h"
#include "io/io.h"

#include <stdlib.h>

static pf_status write_text(const char *path, void *text) {
    return pfi_write_bytes(path, *(const pfi_text *)text, NULL);
}

static int deliver(pfi_text text, const cli_output_file *output) {
    if (!text.data)
        return cli_fail("out of memory");
    if (output->path)
        return cli_output_file_write(output, write_text, &text) == PF_OK ? CLI_SUCCESS
                                                                         : cli_fail_last_error();
    return cli_writer_status(
        fwrite(text.data, 1, text.length, stdout) == text.length ? PF_OK : PF_ERROR_IO);
}

static int write_header(const pf_store *store, const char *prefix, const cli_output_file *output) {
    pf_reflection *reflection = pf_reflection_open(store);
    if (!reflection)
        return cli_fail_last_error();
    header_plan plan;
    size_t size = 0;
    char *text = header_plan_make(&plan, reflection, prefix) ? header_code(&plan, &size) : NULL;
    char *stamped = text ? cli_stamp((pfi_text){text, size}, false, &size) : NULL;
    int status = deliver((pfi_text){stamped, size}, output);
    free(stamped);
    free(text);
    header_plan_free(&plan);
    pf_reflection_close(reflection);
    return status;
}

static int run(cli_words layers, const char *prefix, const cli_output_file *output) {
    if (prefix && !header_prefix_valid(prefix))
        return cli_fail_usage("header", "--prefix must start an unreserved C identifier, not '%s'",
                              prefix);
    pf_store *store = cli_load_layers(layers);
    if (!store)
        return CLI_BAD_INPUT;
    int status = write_header(store, prefix, output);
    pf_store_destroy(store);
    return status;
}

int header_main(int argc, char **argv) {
    cli_words layers = {0};
    cli_output_file output = {.is_own = cli_is_stamped};
    const char *prefix = NULL;
    const cli_option options[] = {
        CLI_LAYERS_OPTION(&layers),
        {"-o", "FILE", "write to this file, not to standard output", .text = &output.path},
        CLI_REPLACE_OPTION(&output.replace),
        {"--prefix", "TEXT", "start the name of each type and function with this",
         .text = &prefix},
    };
    const cli_syntax syntax = {
        .summary = "Writes a C and C++ header with the declared types and their registration.",
        .options = options,
        .option_count = CLI_COUNT_OF(options),
    };
    cli_arguments arguments;
    if (cli_parse(argc, argv, &syntax, &arguments))
        arguments.status = run(layers, prefix, &output);
    cli_words_free(&layers);
    return arguments.status;
}
