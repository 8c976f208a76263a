/* prefab pack: a store as one file. */
#include "cli/io.h"
#include "cli/options.h"
#include "cli/subcommands.h"

#include <stdlib.h>

/* Those of every layer, since a patch can break what lies below it. */
static int compile_all(pf_store *store, const char *output) {
    size_t count, broken = 0;
    pf_prefab **prefabs = cli_prefabs(store, &count);
    if (!prefabs)
        return CLI_BAD_INPUT;
    for (size_t i = 0; i < count; i++) {
        if (pf_prefab_compile(prefabs[i]) != PF_OK) {
            cli_fail_last_error();
            broken++;
        }
    }
    free((void *)prefabs);
    if (broken == 0)
        return CLI_SUCCESS;
    return cli_fail("%zu %s not compile, so '%s' was not written", broken,
                    broken == 1 ? "prefab does" : "prefabs do", output);
}

typedef struct packing {
    pf_store *store;
    pf_pack_desc desc;
} packing;

static pf_status write_pack(void *user, pf_sink sink) {
    const packing *job = user;
    return pf_store_write_pack(job->store, sink, &job->desc);
}

/* As with a compiler's -o, a folder that is missing is a mistake, and is not made. */
static int pack(cli_words layers, const char *output, bool merge) {
    pf_store *store = cli_load_layers(layers);
    if (!store)
        return CLI_BAD_INPUT;
    int status = compile_all(store, output);
    if (status == CLI_SUCCESS &&
        pf_write_file(output, write_pack, &(packing){store, {.patch = !merge}}, NULL) != PF_OK)
        status = cli_fail_last_error();
    pf_store_destroy(store);
    return status;
}

int pack_main(int argc, char **argv) {
    cli_words layers = {0};
    const char *output = NULL;
    bool merge = false;
    const cli_option options[] = {
        CLI_LAYERS_OPTION(&layers),
        {"-o", "FILE", "the pack to write", .text = &output},
        {"--merge", NULL, "pack every --store, not just the last", .flag = &merge},
    };
    const cli_syntax syntax = {
        .summary = "Writes a store as one file, if all its prefabs compile. With several --store\n"
                   "options it writes the last, as a patch to load over the others.",
        .options = options,
        .option_count = CLI_COUNT_OF(options),
    };
    cli_arguments arguments;
    if (cli_parse(argc, argv, &syntax, &arguments))
        arguments.status = output && *output ? pack(layers, output, merge)
                                             : cli_fail_usage(argv[0], "pack needs -o FILE");
    cli_words_free(&layers);
    return arguments.status;
}
