/* The command's entry point: it picks the subcommand. */
#include "cli/commands/commands.h"

#include "cli/shell/shell.h"

typedef struct subcommand {
    const char *name, *operands, *summary;
    int (*run)(cli_command *command);
} subcommand;

static const subcommand subcommands[] = {
    {"init", "FOLDER", "start a project with a store and a program", init_main},
    {"list", "", "print the names of the store's prefabs", list_main},
    {"show", "NAME", "print a prefab's objects and values", show_main},
    {"spawn", "NAME", "instantiate a prefab and print the instances", spawn_main},
    {"check", "", "report every problem in the store", check_main},
    {"diff", "A B", "name the first object and field in which two saves differ", diff_main},
    {"graph", "", "print the prefabs' dependencies as Graphviz DOT", graph_main},
    {"uses", "NAME", "list where a prefab, shared data, a type or a field is used", uses_main},
    {"rename", "KIND OLD NEW", "rename a prefab, object, type or field in every file",
     rename_main},
    {"ids", "", "write an id for each object that has none", ids_main},
    {"header", "", "write C structs for the declared types", header_main},
    {"schema", "", "write a JSON Schema of the store's files, for editors", schema_main},
    {"unpack", "-o DIR", "write the store as a folder of YAML files", unpack_main},
    {"pack", "-o FILE", "write the store as one file", pack_main},
    {"import", "SOURCE", "convert glTF, Godot or Unity files to prefabs", import_main},
    {"serve", "", "serve the store and its worlds over MessagePack-RPC", serve_main},
    {"inspect", "", "see and edit the store and a world in a browser", inspect_main},
    {"call", "METHOD", "call a method of a server, with JSON", call_main},
    {"bench", "[NAME...]", "time spawning, and a game's frame", bench_main},
};

static void print_help(FILE *stream) {
    fputs("Usage: prefab SUBCOMMAND [OPTION...]\n\n"
          "Stores game-object hierarchies and instantiates them by name.\n\n"
          "Subcommands:\n",
          stream);
    for (size_t i = 0; i < PFI_COUNT_OF(subcommands); i++)
        fprintf(stream, "  %-7s %-12s %s\n", subcommands[i].name, subcommands[i].operands,
                subcommands[i].summary);
    fputs("\nOptions:\n"
          "  --store PATH     a folder of prefabs, or a pack (default: " CLI_DEFAULT_STORE ")\n"
          "  -h, --help       print this help, or a subcommand's\n"
          "  --version        print the version\n\n"
          "The exit status is 0 on success, 1 for bad input and 2 for bad usage.\n",
          stream);
}

/* Where the subcommand's name is, after any options; argc if it is nowhere. */
static int find_name(int argc, char **argv) {
    int at = 1;
    while (at < argc && argv[at][0] == '-')
        at += strcmp(argv[at], "--store") == 0 && at + 1 < argc ? 2 : 1;
    return at;
}

static int run_without_subcommand(int argc, char **argv) {
    if (cli_has_option(argc, argv, "--help") || cli_has_option(argc, argv, "-h")) {
        print_help(stdout);
        return CLI_SUCCESS;
    }
    if (argc > 1 && strncmp(argv[1], "--store", strlen("--store")) != 0)
        return cli_fail_usage(NULL, "expected a subcommand, not '%s'", argv[1]);
    print_help(stderr);
    return CLI_BAD_USAGE;
}

static int run_subcommand(const subcommand *chosen, int argc, char **argv) {
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    cli_command command = {argc, argv, .arena.allocator = &allocator};
    int status = chosen->run(&command);
    pf_store_destroy(command.store);
    pfi_arena_free(&command.arena);
    return status;
}

static int run(int argc, char **argv) {
    if (cli_has_option(argc, argv, "--version")) {
        printf("prefab %s\n", pf_version());
        return CLI_SUCCESS;
    }
    int at = find_name(argc, argv);
    if (at >= argc)
        return run_without_subcommand(argc, argv);
    char *name = argv[at];
    for (; at > 1; at--)
        argv[at] = argv[at - 1];
    argv[1] = name;
    for (size_t i = 0; i < PFI_COUNT_OF(subcommands); i++)
        if (strcmp(name, subcommands[i].name) == 0)
            return run_subcommand(&subcommands[i], argc - 1, argv + 1);
    return cli_fail_usage(NULL, "unknown subcommand '%s'", name);
}

static int run_and_flush(int argc, char **argv) {
    return cli_finish_output(run(argc, argv));
}

int main(int argc, char **argv) {
    return cli_run_process(run_and_flush, argc, argv);
}
