/* prefab import: other tools' files as a folder of YAML prefabs and types. */
#include "cli/commands/commands.h"

#include "import/import.h"

static void summarize(void *user, const import_summary *summary) {
    (void)user;
    cli_progress_clear();
    fputs("imported ", stdout);
    cli_print_count(summary->files, "file", ": ");
    cli_print_count(summary->prefabs, "prefab", ", ");
    cli_print_count(summary->objects, "object", ", ");
    cli_print_count(summary->components, "component", ", ");
    cli_print_count(summary->types, "type", summary->gltf_axes ? ", in glTF's axes\n" : "\n");
    cli_print_count(summary->written, "file", " written, ");
    printf("%zu unchanged", summary->unchanged);
    if (summary->moved || summary->removed)
        printf(", %zu moved, %zu removed", summary->moved, summary->removed);
    fputs("; ", stdout);
    cli_print_count(summary->errors, "error", ", ");
    cli_print_count(summary->warnings, "warning", "\n");
    if (summary->omission_count)
        puts("left out:");
    for (size_t i = 0; i < summary->omission_count; i++) {
        printf("%7zu ", summary->omissions[i]->count);
        pfi_put_escaped(stdout, summary->omissions[i]->what_and_why);
        putchar('\n');
    }
}

int import_main(cli_command *command) {
    const char *folder = NULL, *axes = NULL;
    const cli_option options[] = {{"-o", "DIR", "the folder to write into", .text = &folder},
                                  {"--axes", "gltf|source",
                                   "the axes of transforms (default: DIR's, or else source)",
                                   .text = &axes},
                                  {0}};
    if (!cli_parse(command, "SOURCE",
                   "Converts a glTF, Godot or Unity file, or a folder of them, to YAML prefabs.",
                   options))
        return command->status;
    if (!folder || !*folder)
        return cli_fail_usage("import", "give the folder to write into, as -o DIR");
    if (axes && strcmp(axes, "gltf") != 0 && strcmp(axes, "source") != 0)
        return cli_fail_usage("import", "--axes takes gltf or source");
    import_desc desc = {.source = command->operands[0],
                        .output = folder,
                        .formats = import_formats,
                        .log = cli_log(),
                        .progress = cli_progress_show,
                        .summarize = summarize};
    if (axes)
        desc.axes = strcmp(axes, "gltf") == 0 ? IMPORT_AXES_GLTF : IMPORT_AXES_SOURCE;
    return import_run(&desc) ? CLI_SUCCESS : CLI_BAD_INPUT;
}
