/* prefab unpack: a store as a folder of YAML files. */
#include "cli/commands/commands.h"

#include "import/import.h"

#define TYPES_NAME "store"

typedef struct planned_file {
    char *path;
    pfi_text text;
} planned_file;

typedef struct plan {
    cli_command *command;
    const char *folder;
    bool replace;
    planned_file *files; /* only those that differ from what is there */
    size_t count;
} plan;

/* The library gives a file's whole text in one piece. */
static bool keep_text(void *user, const void *bytes, size_t size) {
    plan *all = user;
    char *copy = pfi_arena_duplicate(&all->command->arena, bytes, size);
    all->files[all->count].text = (pfi_text){copy, size};
    return copy != NULL;
}

static bool has_same_text(const plan *all, const planned_file *file) {
    pfi_arena arena = {.allocator = all->command->arena.allocator};
    pfi_text found;
    bool same = pfi_read_file(&arena, file->path, file->text.length, &found) == PF_OK &&
                pfi_text_equal(found, file->text);
    pfi_arena_free(&arena);
    return same;
}

static int check_destination(const plan *all, planned_file *file, bool *needed) {
    bool exists;
    *needed = false;
    if (destination_check_file(all->folder, file->path, &exists) != PF_OK)
        return cli_fail_last_error();
    *needed = !(exists && has_same_text(all, file));
    if (*needed && exists && !all->replace)
        return cli_fail("'%s' exists and is different; --replace replaces it and keeps a backup",
                        file->path);
    return CLI_SUCCESS;
}

/* For the types if `prefab` is null. A store admits only names that are paths below a folder. */
static int plan_file(plan *all, pf_prefab *prefab) {
    const char *name = prefab ? pf_prefab_name(prefab) : TYPES_NAME;
    size_t size = strlen(all->folder) + strlen(name) + sizeof "/.prefab.yaml";
    planned_file *file = &all->files[all->count];
    *file = (planned_file){.path = pfi_arena_allocate(&all->command->arena, size, 1)};
    pf_sink sink = {keep_text, all};
    if (!file->path || (prefab ? pf_prefab_write_yaml(prefab, sink)
                               : pf_store_write_types_yaml(all->command->store, sink)) != PF_OK)
        return cli_fail_last_error();
    const char *sort = !prefab ? "types" : pf_prefab_is_shared_data(prefab) ? "data" : "prefab";
    snprintf(file->path, size, "%s/%s.%s.yaml", all->folder, name, sort);
    bool needed = false;
    int status = file->text.length > 0 ? check_destination(all, file, &needed) : CLI_SUCCESS;
    all->count += needed;
    return status;
}

static pf_status write_text(const char *path, void *user) {
    const planned_file *file = user;
    return destination_write(path, file->text);
}

/* It looks again, as a file system may take two of the names for one. */
static int write_file(const plan *all, planned_file *file) {
    bool needed;
    int status = check_destination(all, file, &needed);
    if (status == CLI_SUCCESS && needed &&
        cli_output_file_write(&(cli_output_file){file->path, all->replace, NULL}, write_text,
                              file) != PF_OK)
        return cli_fail_last_error();
    return status;
}

/* A pack may hold values whose type is gone, and the folder may hold other files that clash. */
static void warn_if_it_does_not_load(const char *folder) {
    pf_store *store = pf_store_create(NULL);
    if (store && pf_store_load(store, folder) != PF_OK) {
        char message[2048];
        pf_error problem = *pf_last_error();
        snprintf(message, sizeof message, "the folder is written, but does not load as it is: %s",
                 problem.message);
        problem.message = message;
        cli_log().write(NULL, PF_SEVERITY_WARNING, &problem);
    }
    pf_store_destroy(store);
}

/* Every file is checked before the first is written, and each refusal is reported. */
static int unpack(plan *all) {
    size_t count = all->command->prefab_count;
    all->files = pfi_arena_allocate(&all->command->arena, count + 1, sizeof *all->files);
    if (!all->files || destination_check_folder(all->folder) != PF_OK)
        return cli_fail_last_error();
    int status = CLI_SUCCESS;
    for (size_t i = 0; i <= count; i++)
        if (plan_file(all, i < count ? all->command->prefabs[i] : NULL) != CLI_SUCCESS)
            status = CLI_BAD_INPUT;
    if (status == CLI_SUCCESS && destination_make_folder(all->folder) != PF_OK)
        status = cli_fail_last_error();
    for (size_t i = 0; status == CLI_SUCCESS && i < all->count; i++)
        status = write_file(all, &all->files[i]);
    if (status == CLI_SUCCESS)
        warn_if_it_does_not_load(all->folder);
    return status;
}

int unpack_main(cli_command *command) {
    plan all = {.command = command};
    const cli_option options[] = {
        CLI_LAYERS_OPTION(command),
        {"-o", "DIR", "the folder to write into", .text = &all.folder},
        CLI_REPLACE_OPTION(&all.replace),
        {"--force", NULL, "the same as --replace", .flag = &all.replace},
        {0},
    };
    if (!cli_parse(command, NULL,
                   "Writes the store's prefabs and types as a folder of YAML files.", options))
        return command->status;
    if (!all.folder || !*all.folder)
        return cli_fail_usage("unpack", "give the folder to write into, as -o DIR");
    return cli_load(command, true) ? unpack(&all) : command->status;
}
