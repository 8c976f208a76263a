/* prefab list: the names of a store's prefabs. */
#include "cli/io.h"
#include "cli/shell/shell.h"
#include "cli/commands/commands.h"

#include <stdlib.h>

static int print_names(pf_prefab *const *prefabs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        cli_print_escaped(stdout, pf_prefab_name(prefabs[i]));
        putchar('\n');
    }
    return CLI_SUCCESS;
}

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
static int print_json(pf_prefab *const *prefabs, size_t count) {
    size_t *objects = calloc(count + 1, sizeof *objects);
    if (!objects)
        return cli_fail("out of memory");
    int status = count_objects(prefabs, count, objects);
    if (status == CLI_SUCCESS) {
        putchar('[');
        for (size_t i = 0; i < count; i++) {
            printf("%s\n  {\"name\": ", i > 0 ? "," : "");
            cli_print_json_string(pf_prefab_name(prefabs[i]));
            printf(", \"objects\": %zu}", objects[i]);
        }
        puts(count > 0 ? "\n]" : "]");
    }
    free(objects);
    return status;
}

static int list(pf_store *store, bool json) {
    size_t count;
    pf_prefab **prefabs = cli_prefabs(store, &count);
    if (!prefabs)
        return CLI_BAD_INPUT;
    int status = json ? print_json(prefabs, count) : print_names(prefabs, count);
    free((void *)prefabs);
    return status;
}

int list_main(int argc, char **argv) {
    cli_words layers = {0};
    bool json = false;
    const cli_option options[] = {
        CLI_LAYERS_OPTION(&layers),
        {"--json", NULL, "print an array of objects with \"name\" and \"objects\"", .flag = &json},
    };
    const cli_syntax syntax = {
        .summary = "Prints the names of the store's prefabs, sorted.",
        .options = options,
        .option_count = CLI_COUNT_OF(options),
    };
    cli_arguments arguments;
    bool parsed = cli_parse(argc, argv, &syntax, &arguments);
    pf_store *store = parsed ? cli_load_layers(layers) : NULL;
    cli_words_free(&layers);
    if (!store)
        return parsed ? CLI_BAD_INPUT : arguments.status;
    int status = list(store, json);
    pf_store_destroy(store);
    return status;
}
