/* prefab spawn: instantiates a prefab, changes and steps the instances, and prints them. */
#include "cli/assignment.h"
#include "cli/io.h"
#include "cli/shell/shell.h"
#include "cli/commands/commands.h"

#include <stdlib.h>
#include <string.h>

#define STRATEGIES "compiled, handwritten, reflected or serialized"
#define NO_SECONDS (-1.0F)
#define NO_STEPS SIZE_MAX

typedef struct request {
    const char *name, *strategy_name;
    pf_strategy strategy;
    size_t count, steps;
    float seconds;
    cli_words layers, assignments;
    bool json;
} request;

static bool find_strategy(const char *name, pf_strategy *strategy) {
    for (int number = 0; pf_strategy_name((pf_strategy)number); number++) {
        *strategy = (pf_strategy)number;
        if (strcmp(name, pf_strategy_name(*strategy)) == 0)
            return true;
    }
    return false;
}

static int complete_request(request *asked) {
    if (asked->strategy_name && !find_strategy(asked->strategy_name, &asked->strategy))
        return cli_fail_usage("spawn", "unknown strategy '%s': use " STRATEGIES,
                              asked->strategy_name);
    if ((asked->steps == NO_STEPS) != (asked->seconds < 0))
        return cli_fail_usage("spawn", "--steps and --dt go together");
    if (asked->steps == NO_STEPS)
        asked->steps = 0;
    for (size_t i = 0; i < asked->assignments.count; i++)
        if (!cli_assignment_valid(asked->assignments.items[i]))
            return cli_fail_usage("spawn",
                                  "--set takes PATH:Type.field=VALUE, not '%s'; the root's path "
                                  "is '.'",
                                  asked->assignments.items[i]);
    return CLI_SUCCESS;
}

static int change_and_print(pf_world *world, const pf_object *roots, const request *asked) {
    for (size_t i = 0; i < asked->assignments.count; i++) {
        int status = cli_assign(world, roots, asked->count, asked->assignments.items[i]);
        if (status != CLI_SUCCESS)
            return status;
    }
    for (size_t step = 0; step < asked->steps; step++)
        if (pf_world_step(world, asked->seconds) != PF_OK)
            return cli_fail_last_error();
    return cli_writer_status(asked->json
                                 ? pf_write_json(world, roots, asked->count, cli_output())
                                 : pf_write_outline(world, roots, asked->count, cli_output()));
}

static int spawn(pf_world *world, const request *asked) {
    pf_prefab *prefab = pf_store_find_prefab(pf_world_store(world), asked->name);
    const pf_spawn_desc desc = {.strategy = asked->strategy};
    /* The roots are fetched afterwards, so that the library is the first to judge the count. */
    if (!prefab || pf_instantiate_many(world, prefab, asked->count, NULL, &desc) != PF_OK)
        return cli_fail_last_error();
    pf_object *roots = calloc(asked->count + 1, sizeof *roots);
    if (!roots)
        return cli_fail("out of memory for %zu instances", asked->count);
    pf_world_roots(world, roots, asked->count);
    int status = change_and_print(world, roots, asked);
    free(roots);
    return status;
}

static int run(request *asked) {
    int status = complete_request(asked);
    if (status != CLI_SUCCESS)
        return status;
    pf_store *store = cli_load_layers(asked->layers);
    if (!store)
        return CLI_BAD_INPUT;
    pf_world *world = pf_world_create(store, NULL);
    status = world ? spawn(world, asked) : cli_fail_last_error();
    pf_world_destroy(world);
    pf_store_destroy(store);
    return status;
}

int spawn_main(int argc, char **argv) {
    request asked = {.count = 1, .steps = NO_STEPS, .seconds = NO_SECONDS};
    const cli_option options[] = {
        CLI_LAYERS_OPTION(&asked.layers),
        {"--count", "N", "how many instances (default: 1)", .number = &asked.count},
        {"--strategy", "S", STRATEGIES " (default: compiled)", .text = &asked.strategy_name},
        {"--set", "PATH:Type.field=VALUE", "set a field in every instance; may be repeated",
         .words = &asked.assignments},
        {"--steps", "N", "then step the world N times", .number = &asked.steps},
        {"--dt", "SECONDS", "the length of each step", .seconds = &asked.seconds},
        {"--json", NULL, "print an array with one tree per instance", .flag = &asked.json},
    };
    const cli_syntax syntax = {
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .summary = "Instantiates a prefab and prints the instances. In --set, the root's PATH is "
                   "'.' and VALUE is YAML:\n\n"
                   "  prefab spawn NAME --set '.:Motion.velocity=[1, 0, 0]' --steps 10 --dt 0.1",
        .options = options,
        .option_count = CLI_COUNT_OF(options),
    };
    cli_arguments arguments;
    bool parsed = cli_parse(argc, argv, &syntax, &arguments);
    asked.name = parsed ? arguments.operands[0] : NULL;
    int status = parsed ? run(&asked) : arguments.status;
    cli_words_free(&asked.assignments);
    cli_words_free(&asked.layers);
    return status;
}
