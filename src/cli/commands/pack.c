/* prefab pack: a store as one file. */
#include "cli/io.h"
#include "cli/shell/shell.h"
#include "cli/output_file.h"
#include "cli/commands/commands.h"
#include "io/io.h"
#include "store/store.h"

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
static pf_status write_file(const char *path, void *job) {
    return pfi_write_atomically(path, write_pack, job, NULL);
}

static bool is_pack(pfi_text content) {
    pfi_cursor cursor = {.bytes = content.data, .size = content.length};
    return pfi_container_read_start(&cursor, &PFI_PACK_FORMAT) == PF_OK;
}

static int pack(cli_words layers, const cli_output_file *output, bool merge) {
    pf_store *store = cli_load_layers(layers);
    if (!store)
        return CLI_BAD_INPUT;
    int status = compile_all(store, output->path);
    if (status == CLI_SUCCESS &&
        cli_output_file_write(output, write_file, &(packing){store, {.patch = !merge}}) != PF_OK)
        status = cli_fail_last_error();
    pf_store_destroy(store);
    return status;
}

int pack_main(int argc, char **argv) {
    cli_words layers = {0};
    cli_output_file output = {.is_own = is_pack};
    bool merge = false;
    const cli_option options[] = {
        CLI_LAYERS_OPTION(&layers),
        {"-o", "FILE", "the pack to write", .text = &output.path},
        {"--merge", NULL, "pack every --store, not just the last", .flag = &merge},
        CLI_REPLACE_OPTION(&output.replace),
    };
    const cli_syntax syntax = {
        .summary = "Writes a store as one file, if all its prefabs compile. With several --store\n"
                   "options it writes the last, as a patch to load over the others.",
        .options = options,
        .option_count = CLI_COUNT_OF(options),
    };
    cli_arguments arguments;
    if (cli_parse(argc, argv, &syntax, &arguments))
        arguments.status = output.path && *output.path
                               ? pack(layers, &output, merge)
                               : cli_fail_usage(argv[0], "pack needs -o FILE");
    cli_words_free(&layers);
    return arguments.status;
}
