/* prefab pack: a store as one file. */
#include "cli/commands/commands.h"

#include "store/store.h"

/* Those of every layer, since a patch can break what lies below it. */
static int compile_all(const cli_command *command, const char *output) {
    size_t broken = 0;
    for (size_t i = 0; i < command->prefab_count; i++) {
        if (pf_prefab_compile(command->prefabs[i]) != PF_OK) {
            cli_fail_last_error();
            broken++;
        }
    }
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
    const packing *pack = user;
    return pf_store_write_pack(pack->store, sink, &pack->desc);
}

/* As with a compiler's -o, a folder that is missing is a mistake, and is not made. */
static pf_status write_file(const char *path, void *pack) {
    return pfi_write_atomically(path, write_pack, pack, NULL);
}

static bool is_pack(pfi_text content) {
    pfi_cursor cursor = {.bytes = content.data, .size = content.length};
    return pfi_container_read_start(&cursor, &PFI_PACK_FORMAT) == PF_OK;
}

int pack_main(cli_command *command) {
    cli_output_file output = {.is_own = is_pack};
    bool merge = false;
    const cli_option options[] = {
        CLI_LAYERS_OPTION(command),
        {"-o", "FILE", "the pack to write", .text = &output.path},
        {"--merge", NULL, "pack every --store, not just the last", .flag = &merge},
        CLI_REPLACE_OPTION(&output.replace),
        {0},
    };
    if (!cli_parse(command, NULL,
                   "Writes a store as one file, if all its prefabs compile. With several --store\n"
                   "options it writes the last, as a patch to load over the others.",
                   options))
        return command->status;
    if (!output.path || !*output.path)
        return cli_fail_usage("pack", "pack needs -o FILE");
    if (!cli_load(command, true) || compile_all(command, output.path) != CLI_SUCCESS)
        return CLI_BAD_INPUT;
    return cli_exit_status(
        cli_output_file_write(&output, write_file, &(packing){command->store, {.patch = !merge}}));
}
