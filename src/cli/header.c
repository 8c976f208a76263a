/* prefab header: C structs and their registration, from a store's declared types. */
#include "cli/header_code.h"
#include "cli/io.h"
#include "cli/options.h"
#include "cli/subcommands.h"

#include <stdlib.h>

typedef struct header_file {
    char *text;
    size_t size;
} header_file;

static pf_status give_text(void *user, pf_sink sink) {
    const header_file *file = user;
    return sink.write(sink.user, file->text, file->size) ? PF_OK : PF_ERROR_IO;
}

static int deliver(header_file *file, const char *path) {
    if (!file->text)
        return cli_fail("out of memory");
    if (!path)
        return cli_writer_status(give_text(file, cli_output()));
    return pf_write_file(path, give_text, file, NULL) == PF_OK ? CLI_SUCCESS
                                                               : cli_fail_last_error();
}

static int write_header(const pf_store *store, const char *prefix, const char *path) {
    pf_reflection *reflection = pf_reflection_open(store);
    if (!reflection)
        return cli_fail_last_error();
    header_plan plan;
    header_file file = {0};
    if (header_plan_make(&plan, reflection, prefix))
        file.text = header_code(&plan, &file.size);
    int status = deliver(&file, path);
    free(file.text);
    header_plan_free(&plan);
    pf_reflection_close(reflection);
    return status;
}

static int run(cli_words layers, const char *prefix, const char *path) {
    if (prefix && !header_prefix_valid(prefix))
        return cli_fail_usage("header", "--prefix must start an unreserved C identifier, not '%s'",
                              prefix);
    pf_store *store = cli_load_layers(layers);
    if (!store)
        return CLI_BAD_INPUT;
    int status = write_header(store, prefix, path);
    pf_store_destroy(store);
    return status;
}

int header_main(int argc, char **argv) {
    cli_words layers = {0};
    const char *path = NULL, *prefix = NULL;
    const cli_option options[] = {
        CLI_LAYERS_OPTION(&layers),
        {"-o", "FILE", "write to this file, not to standard output", .text = &path},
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
        arguments.status = run(layers, prefix, path);
    cli_words_free(&layers);
    return arguments.status;
}
