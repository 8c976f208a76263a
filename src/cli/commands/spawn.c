/* prefab spawn: instantiates a prefab, changes and steps the instances, and prints them. */
#include "cli/commands/commands.h"

#include "instance/instance.h"

#include <stdlib.h>

#define STRATEGIES "compiled, handwritten, reflected or serialized"
#define NO_SECONDS (-1.0F)
#define NO_STEPS SIZE_MAX

typedef struct request {
    const char *strategy_name;
    pf_strategy strategy;
    size_t count, steps;
    float seconds;
    cli_words assignments, arguments;
    bool json;
} request;

/* Where the path and the field end in an assignment, PATH:Type.field=VALUE. */
typedef struct cuts {
    size_t colon, equals;
} cuts;

/* The first of the `wanted` characters that no backslash escapes, or else the end. */
static size_t find_unescaped(const char *text, size_t at, const char *wanted) {
    while (text[at] && !strchr(wanted, text[at]))
        at += text[at] == '\\' && text[at + 1] ? 2 : 1;
    return at;
}

static cuts find_cuts(const char *text) {
    size_t colon = find_unescaped(text, 0, ":=");
    return (cuts){colon, find_unescaped(text, colon, "=")};
}

static bool is_assignment(const char *text) {
    cuts at = find_cuts(text);
    return at.colon > 0 && at.equals > at.colon + 1 && text[at.equals] == '=';
}

/* Below each root. */
static int assign(pf_world *world, const pf_object *roots, size_t count, const char *text) {
    char *path = strdup(text);
    if (!path)
        return cli_fail("out of memory");
    cuts at = find_cuts(text);
    path[at.colon] = path[at.equals] = '\0';
    const char *field = path + at.colon + 1;
    const char *value = path + at.equals + 1;
    int status = CLI_SUCCESS;
    for (size_t i = 0; i < count && status == CLI_SUCCESS; i++) {
        pf_object object = pf_find(world, roots[i], path);
        if (!object.id || pf_field_set_yaml(world, object, field, value) != PF_OK)
            status = cli_fail("--set %s:%s: %s", path, field, pf_last_error()->message);
    }
    free(path);
    return status;
}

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
    for (size_t i = 0; i < asked->arguments.count; i++)
        if (!strchr(asked->arguments.items[i], '='))
            return cli_fail_usage("spawn", "--with takes NAME=VALUE, not '%s'",
                                  asked->arguments.items[i]);
    for (size_t i = 0; i < asked->assignments.count; i++)
        if (!is_assignment(asked->assignments.items[i]))
            return cli_fail_usage("spawn",
                                  "--set takes PATH:Type.field=VALUE, not '%s'; the root's path "
                                  "is '.'",
                                  asked->assignments.items[i]);
    return CLI_SUCCESS;
}

static int change_and_print(pf_world *world, const pf_object *roots, const request *asked) {
    for (size_t i = 0; i < asked->assignments.count; i++) {
        int status = assign(world, roots, asked->count, asked->assignments.items[i]);
        if (status != CLI_SUCCESS)
            return status;
    }
    for (size_t step = 0; step < asked->steps; step++)
        if (pf_world_step(world, asked->seconds) != PF_OK)
            return cli_fail_last_error();
    return cli_exit_status((asked->json ? pf_write_json : pf_write_outline)(
        world, roots, asked->count, pfi_stream_sink(stdout)));
}

static pf_status read_argument(pfi_argument_list *list, const char *text) {
    const char *equals = strchr(text, '=');
    pfi_located room;
    PFI_TRY(pfi_argument_list_add(list, (pfi_text){text, (size_t)(equals - text)}, 0, &room));
    pf_status status = pfi_argument_from_text(list->heap, room.type, equals + 1, room.value);
    if (status != PF_OK)
        pfi_error_context("--with %.200s", text);
    return status;
}

/* The roots are fetched afterwards, so that the library is the first to judge the count. */
static pf_status instantiate(pf_world *world, pf_prefab *prefab, const request *asked) {
    pfi_argument_list list;
    pf_status status = pfi_argument_list_begin(&list, world, prefab);
    for (size_t i = 0; status == PF_OK && i < asked->arguments.count; i++)
        status = read_argument(&list, asked->arguments.items[i]);
    const pf_spawn_desc desc = {.strategy = asked->strategy,
                                .arguments = list.arguments.items,
                                .argument_count = list.arguments.count};
    if (status == PF_OK)
        status = pf_instantiate_many(world, prefab, asked->count, NULL, &desc);
    pfi_argument_list_end(&list);
    return status;
}

static int spawn(pf_world *world, const char *name, const request *asked) {
    pf_prefab *prefab = pf_store_find_prefab(pf_world_store(world), name);
    if (!prefab || instantiate(world, prefab, asked) != PF_OK)
        return cli_fail_last_error();
    pf_object *roots = calloc(asked->count + 1, sizeof *roots);
    if (!roots)
        return cli_fail("out of memory for %zu instances", asked->count);
    pf_world_roots(world, roots, asked->count);
    int status = change_and_print(world, roots, asked);
    free(roots);
    return status;
}

int spawn_main(cli_command *command) {
    request asked = {.count = 1, .steps = NO_STEPS, .seconds = NO_SECONDS};
    const cli_option options[] = {
        CLI_LAYERS_OPTION(command),
        {"--count", "N", "how many instances (default: 1)", .number = &asked.count},
        {"--strategy", "S", STRATEGIES " (default: compiled)", .text = &asked.strategy_name},
        {"--with", "NAME=VALUE", "set a parameter; may be repeated", .words = &asked.arguments},
        {"--set", "PATH:Type.field=VALUE", "set a field in every instance; may be repeated",
         .words = &asked.assignments},
        {"--steps", "N", "then step the world N times", .number = &asked.steps},
        {"--dt", "SECONDS", "the length of each step", .seconds = &asked.seconds},
        {"--json", NULL, "print an array with one tree per instance", .flag = &asked.json},
        {0},
    };
    if (!cli_parse(command, "NAME",
                   "Instantiates a prefab and prints the instances. In --set, the root's PATH is "
                   "'.' and VALUE is YAML:\n\n"
                   "  prefab spawn NAME --set '.:Motion.velocity=[1, 0, 0]' --steps 10 --dt 0.1",
                   options))
        return command->status;
    int status = complete_request(&asked);
    if (status != CLI_SUCCESS)
        return status;
    if (!cli_load(command, false))
        return command->status;
    pf_world *world = pf_world_create(command->store, NULL);
    status = world ? spawn(world, command->operands[0], &asked) : cli_fail_last_error();
    pf_world_destroy(world);
    return status;
}
