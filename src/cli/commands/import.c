/* prefab import: other tools' files as a folder of YAML prefabs and types. */
#include "import/import.h"
#include "cli/shell/shell.h"
#include "cli/progress.h"
#include "cli/commands/commands.h"

/* A scene or a prefab keeps its name when the model that it is made of lies beside it. */
static const import_format *const formats[] = {
    &import_godot,
    &import_unity,
    &import_gltf,
    NULL,
};

static void write_log(void *user, pf_severity severity, const pf_error *problem) {
    cli_progress_clear(user);
    cli_log().write(NULL, severity, problem);
}

static void show_progress(void *user, double done) {
    cli_progress_show(user, done);
}

static void print_count(size_t count, const char *noun, const char *after) {
    printf("%zu %s%s%s", count, noun, count == 1 ? "" : "s", after);
}

static void summarize(void *user, const import_summary *summary) {
    cli_progress_clear(user);
    fputs("imported ", stdout);
    print_count(summary->files, "file", ": ");
    print_count(summary->prefabs, "prefab", ", ");
    print_count(summary->objects, "object", ", ");
    print_count(summary->components, "component", ", ");
    print_count(summary->types, "type", "\n");
    print_count(summary->written, "file", " written, ");
    printf("%zu unchanged; ", summary->unchanged);
    print_count(summary->errors, "error", ", ");
    print_count(summary->warnings, "warning", "\n");
    if (summary->omission_count)
        puts("left out:");
    for (size_t i = 0; i < summary->omission_count; i++) {
        printf("%7zu ", summary->omissions[i]->count);
        cli_print_escaped(stdout, summary->omissions[i]->what_and_why);
        putchar('\n');
    }
}

int import_main(int argc, char **argv) {
    const char *folder = NULL;
    const cli_option options[] = {{"-o", "DIR", "the folder to write into", .text = &folder}};
    const cli_syntax syntax = {
        .operands = "SOURCE",
        .min_operands = 1,
        .max_operands = 1,
        .summary = "Converts a glTF, Godot or Unity file, or a folder of them, to YAML prefabs.",
        .options = options,
        .option_count = CLI_COUNT_OF(options),
    };
    cli_arguments arguments;
    if (!cli_parse(argc, argv, &syntax, &arguments))
        return arguments.status;
    if (!folder || !*folder)
        return cli_fail_usage(argv[0], "give the folder to write into, as -o DIR");
    cli_progress progress = {0};
    import_desc desc = {.source = arguments.operands[0],
                        .output = folder,
                        .formats = formats,
                        .log = {write_log, &progress},
                        .progress = show_progress,
                        .summarize = summarize};
    return import_run(&desc) ? CLI_SUCCESS : CLI_BAD_INPUT;
}
