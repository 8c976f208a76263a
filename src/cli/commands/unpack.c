/* prefab unpack: a store as a folder of YAML files. */
#include "cli/io.h"
#include "cli/shell/shell.h"
#include "cli/output_file.h"
#include "cli/commands/commands.h"
#include "import/import.h"

#include <stdlib.h>
#include <string.h>

#define TYPES_NAME "store"

typedef struct planned_file {
    char *path;
    char *text;
    size_t size;
} planned_file;

typedef struct plan {
    const char *folder;
    bool replace;
    planned_file *files; /* only those that differ from what is there */
    size_t count;
} plan;

static bool collect(void *user, const void *bytes, size_t size) {
    planned_file *file = user;
    char *larger = realloc(file->text, file->size + size + 1);
    if (!larger)
        return false;
    memcpy(larger + file->size, bytes, size);
    file->text = larger;
    file->size += size;
    return true;
}

static bool has_same_text(const planned_file *file) {
    FILE *stream = fopen(file->path, "rb");
    if (!stream)
        return false;
    size_t at = 0;
    while (at < file->size && getc(stream) == (unsigned char)file->text[at])
        at++;
    bool same = at == file->size && getc(stream) == EOF;
    fclose(stream);
    return same;
}

static int check_destination(const plan *all, planned_file *file, bool *needed) {
    bool exists;
    *needed = false;
    if (destination_check_file(all->folder, file->path, &exists) != PF_OK)
        return cli_fail_last_error();
    *needed = !(exists && has_same_text(file));
    if (*needed && exists && !all->replace)
        return cli_fail("'%s' exists and is different; --replace replaces it and keeps a backup",
                        file->path);
    return CLI_SUCCESS;
}

static void free_file(planned_file *file) {
    free(file->path);
    free(file->text);
}

/* For the types if `prefab` is null. A store admits only names that are paths below a folder. */
static int plan_file(plan *all, pf_store *store, pf_prefab *prefab) {
    const char *name = prefab ? pf_prefab_name(prefab) : TYPES_NAME;
    size_t size = strlen(all->folder) + strlen(name) + sizeof "/.prefab.yaml";
    planned_file file = {.path = malloc(size)};
    if (!file.path)
        return cli_fail("out of memory");
    snprintf(file.path, size, "%s/%s.%s.yaml", all->folder, name, prefab ? "prefab" : "types");

    pf_sink sink = {collect, &file};
    bool needed = false;
    int status = CLI_SUCCESS;
    if ((prefab ? pf_prefab_write_yaml(prefab, sink) : pf_store_write_types_yaml(store, sink)) !=
        PF_OK)
        status = cli_fail_last_error();
    else if (file.size > 0)
        status = check_destination(all, &file, &needed);
    if (needed)
        all->files[all->count++] = file;
    else
        free_file(&file);
    return status;
}

static pf_status write_text(const char *path, void *user) {
    const planned_file *file = user;
    return destination_write(path, (pfi_text){file->text, file->size});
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
static int unpack(plan *all, pf_store *store, pf_prefab *const *prefabs, size_t count) {
    if (destination_check_folder(all->folder) != PF_OK)
        return cli_fail_last_error();
    int status = CLI_SUCCESS;
    for (size_t i = 0; i <= count; i++)
        if (plan_file(all, store, i < count ? prefabs[i] : NULL) != CLI_SUCCESS)
            status = CLI_BAD_INPUT;
    if (status == CLI_SUCCESS && destination_make_folder(all->folder) != PF_OK)
        status = cli_fail_last_error();
    for (size_t i = 0; i < all->count; i++) {
        if (status == CLI_SUCCESS)
            status = write_file(all, &all->files[i]);
        free_file(&all->files[i]);
    }
    if (status == CLI_SUCCESS)
        warn_if_it_does_not_load(all->folder);
    return status;
}

static int run(cli_words layers, plan *all) {
    pf_store *store = cli_load_layers(layers);
    size_t count = 0;
    pf_prefab **prefabs = store ? cli_prefabs(store, &count) : NULL;
    int status = CLI_BAD_INPUT;
    if (prefabs) {
        all->files = calloc(count + 1, sizeof *all->files);
        status = all->files ? unpack(all, store, prefabs, count) : cli_fail("out of memory");
    }
    free(all->files);
    free((void *)prefabs);
    pf_store_destroy(store);
    return status;
}

int unpack_main(int argc, char **argv) {
    cli_words layers = {0};
    plan all = {0};
    const cli_option options[] = {
        CLI_LAYERS_OPTION(&layers),
        {"-o", "DIR", "the folder to write into", .text = &all.folder},
        CLI_REPLACE_OPTION(&all.replace),
        {"--force", NULL, "the same as --replace", .flag = &all.replace},
    };
    const cli_syntax syntax = {
        .summary = "Writes the store's prefabs and types as a folder of YAML files.",
        .options = options,
        .option_count = CLI_COUNT_OF(options),
    };
    cli_arguments arguments;
    if (cli_parse(argc, argv, &syntax, &arguments))
        arguments.status =
            all.folder && *all.folder
                ? run(layers, &all)
                : cli_fail_usage(argv[0], "give the folder to write into, as -o DIR");
    cli_words_free(&layers);
    return arguments.status;
}
