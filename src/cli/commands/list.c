/* prefab list, show and check: what a store holds, and what is wrong with it. */
#include "cli/commands/commands.h"

/* Reports every prefab that does not compile. */
static int count_objects(pf_prefab *const *prefabs, size_t count, size_t *objects) {
    int status = CLI_SUCCESS;
    for (size_t i = 0; i < count; i++) {
        pf_blueprint *blueprint = pf_blueprint_open(prefabs[i]);
        if (blueprint) {
            objects[i] = pf_blueprint_count(blueprint);
            pf_blueprint_close(blueprint);
        } else {
            status = cli_fail_last_error();
        }
    }
    return status;
}

/* It counts first, so that a failure leaves no half of a document. */
static int print_json(cli_command *command) {
    size_t count = command->prefab_count;
    size_t *objects = pfi_arena_allocate(&command->arena, count + 1, sizeof *objects);
    if (!objects)
        return cli_fail_last_error();
    if (count_objects(command->prefabs, count, objects) != CLI_SUCCESS)
        return CLI_BAD_INPUT;
    putchar('[');
    for (size_t i = 0; i < count; i++) {
        printf("%s\n  {\"name\": ", i > 0 ? "," : "");
        pfi_put_json_string(stdout, pf_prefab_name(command->prefabs[i]));
        printf(", \"objects\": %zu}", objects[i]);
    }
    puts(count > 0 ? "\n]" : "]");
    return CLI_SUCCESS;
}

int list_main(cli_command *command) {
    bool json = false, data = false;
    const cli_option options[] = {
        CLI_LAYERS_OPTION(command),
        {"--data", NULL, "list the shared data in place of the prefabs", .flag = &data},
        {"--json", NULL, "print an array of objects with \"name\" and \"objects\"", .flag = &json},
        {0},
    };
    if (!cli_parse(command, NULL, "Prints the names of the store's prefabs, sorted.", options) ||
        !cli_load(command, true))
        return command->status;
    size_t kept = 0;
    for (size_t i = 0; i < command->prefab_count; i++)
        if (pf_prefab_is_shared_data(command->prefabs[i]) == data)
            command->prefabs[kept++] = command->prefabs[i];
    command->prefab_count = kept;
    if (json)
        return print_json(command);
    for (size_t i = 0; i < command->prefab_count; i++) {
        pfi_put_escaped(stdout, pf_prefab_name(command->prefabs[i]));
        putchar('\n');
    }
    return CLI_SUCCESS;
}

int show_main(cli_command *command) {
    const cli_option options[] = {CLI_LAYERS_OPTION(command), {0}};
    if (!cli_parse(
            command, "NAME",
            "Prints a prefab's resolved tree, and which file each overridden value is from.",
            options) ||
        !cli_load(command, false))
        return command->status;
    pf_prefab *prefab = pf_store_find_prefab(command->store, command->operands[0]);
    return prefab ? cli_exit_status(pf_prefab_write_outline(prefab, pfi_stream_sink(stdout)))
                  : cli_fail_last_error();
}

int check_main(cli_command *command) {
    bool strict = false;
    const cli_option options[] = {
        CLI_LAYERS_OPTION(command),
        {"--strict", NULL, "fail on warnings too", .flag = &strict},
        {0},
    };
    if (!cli_parse(command, NULL, "Reports every problem in the store's files, and counts them.",
                   options))
        return command->status;
    pf_check_counts counts;
    pf_status status = pf_check(command->layers.items, command->layers.count,
                                &(pf_check_desc){.store.log = cli_log()}, &counts);
    if (status != PF_OK && counts.errors == 0)
        return cli_fail_last_error();
    cli_print_count(counts.prefabs, "prefab", ": ");
    cli_print_count(counts.errors, "error", ", ");
    cli_print_count(counts.warnings, "warning", "\n");
    return counts.errors > 0 || (strict && counts.warnings > 0) ? CLI_BAD_INPUT : CLI_SUCCESS;
}
