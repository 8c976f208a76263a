/* prefab rename, ids and uses. */
#include "cli/commands/commands.h"

#include "refactor/refactor.h"

#define DRY_RUN_OPTION(target)                                                                    \
    { "--dry-run", NULL, "change nothing, and print a diff for `patch -p1`", .flag = (target) }

static refactor_workspace *open_workspace(const cli_command *command) {
    return refactor_open(command->layers.items, command->layers.count, cli_log());
}

/* Saves or shows what a refactoring with that status has made, and closes the workspace. */
static int finish(refactor_workspace *workspace, pf_status status, bool dry_run) {
    if (status == PF_OK)
        status = dry_run ? refactor_print_diff(workspace, stdout) : refactor_save(workspace);
    if (status == PF_OK && !dry_run)
        cli_print_count(refactor_changed_files(workspace), "file", " changed\n");
    int exit_status = cli_exit_status(status);
    refactor_close(workspace);
    return exit_status;
}

int rename_main(cli_command *command) {
    bool dry_run = false;
    const cli_option options[] = {CLI_LAYERS_OPTION(command), DRY_RUN_OPTION(&dry_run), {0}};
    if (!cli_parse(command, "KIND OLD NEW",
                   "Renames something in every file, and keeps the old name for old saves.\n\n"
                   "  prefab rename prefab ships/fighter ships/scout     (or shared data)\n"
                   "  prefab rename object ships/fighter:Left/Muzzle Barrel\n"
                   "  prefab rename type Pilot Crew\n"
                   "  prefab rename field Pilot.hp health",
                   options))
        return command->status;
    refactor_kind kind = 0;
    while (kind < REFACTOR_KIND_COUNT &&
           strcmp(command->operands[0], refactor_kind_name(kind)) != 0)
        kind++;
    if (kind == REFACTOR_KIND_COUNT)
        return cli_fail_usage("rename", "unknown kind '%s': use prefab, object, type or field",
                              command->operands[0]);
    refactor_workspace *workspace = open_workspace(command);
    if (!workspace)
        return cli_fail_last_error();
    return finish(workspace,
                  refactor_rename(workspace, kind, command->operands[1], command->operands[2]),
                  dry_run);
}

int ids_main(cli_command *command) {
    bool dry_run = false;
    const cli_option options[] = {CLI_LAYERS_OPTION(command), DRY_RUN_OPTION(&dry_run), {0}};
    if (!cli_parse(command, NULL, "Writes an id for each object below a root that has none.",
                   options))
        return command->status;
    refactor_workspace *workspace = open_workspace(command);
    if (!workspace)
        return cli_fail_last_error();
    return finish(workspace, refactor_add_ids(workspace), dry_run);
}

static void print_use(const refactor_use *use) {
    pfi_put_escaped(stdout, use->place.file);
    if (use->place.line > 0) {
        printf(":%d:%d", use->place.line, use->place.column);
    } else if (use->prefab) {
        fputs(": ", stdout);
        pfi_put_escaped(stdout, use->prefab);
    }
    printf(": %s: ", use->role);
    pfi_put_escaped(stdout, use->text);
    putchar('\n');
}

static void print_use_as_json(const refactor_use *use, bool first) {
    printf("%s\n  {\"file\": ", first ? "" : ",");
    pfi_put_json_string(stdout, use->place.file);
    printf(", \"line\": %d, \"column\": %d, \"prefab\": ", use->place.line, use->place.column);
    if (use->prefab)
        pfi_put_json_string(stdout, use->prefab);
    else
        fputs("null", stdout);
    printf(", \"role\": \"%s\", \"text\": ", use->role);
    pfi_put_json_string(stdout, use->text);
    putchar('}');
}

static void print_uses(const refactor_use *uses, size_t count, bool json) {
    if (json)
        putchar('[');
    for (size_t i = 0; i < count; i++) {
        if (json)
            print_use_as_json(&uses[i], i == 0);
        else
            print_use(&uses[i]);
    }
    if (json)
        puts(count > 0 ? "\n]" : "]");
}

int uses_main(cli_command *command) {
    bool json = false;
    const cli_option options[] = {
        CLI_LAYERS_OPTION(command),
        {"--json", NULL, "print an array with an object for each use", .flag = &json},
        {0},
    };
    if (!cli_parse(command, "NAME",
                   "Prints each place that uses a prefab, shared data, a type or a TYPE.FIELD.",
                   options))
        return command->status;
    refactor_workspace *workspace = open_workspace(command);
    const refactor_use *uses = NULL;
    size_t count = 0;
    int status = cli_exit_status(
        workspace ? refactor_list_uses(workspace, command->operands[0], &uses, &count)
                  : pfi_failure());
    if (status == CLI_SUCCESS)
        print_uses(uses, count, json);
    refactor_close(workspace);
    return status;
}
