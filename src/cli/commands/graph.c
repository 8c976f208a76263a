/* prefab graph: what each prefab depends on, as Graphviz DOT. */
#include "cli/commands/commands.h"

#include <stdlib.h>

/* Graphviz refuses a string that runs for 16 KiB without a break. */
#define LONGEST_RUN 4000
/* Unicode has a picture of each control character of ASCII. */
#define CONTROL_PICTURES 0x2400
#define DELETE_PICTURE 0x2421

typedef struct edge {
    const char *from;
    char *to; /* an alias is replaced by the prefab's name */
    pf_dependency_kind kind;
    bool missing;
} edge;

typedef struct graph {
    cli_command *command;
    PFI_ARRAY(edge) edges;
    const char *current;
    bool out_of_memory;
} graph;

static const char *const edge_attributes[] = {
    [PF_DEPENDENCY_BASE] = "label=\"base\", style=bold, arrowhead=empty",
    [PF_DEPENDENCY_NESTED] = "label=\"nested\"",
    [PF_DEPENDENCY_FIELD] = "label=\"field\", style=dashed",
};

static void add_edge(void *user, const pf_dependency *dependency) {
    graph *all = user;
    pfi_arena *arena = &all->command->arena;
    const char *name = dependency->prefab ? pf_prefab_name(dependency->prefab) : dependency->name;
    edge added = {all->current, pfi_arena_duplicate(arena, name, strlen(name)), dependency->kind,
                  !dependency->prefab};
    all->out_of_memory |= !added.to || PFI_PUSH(arena->allocator, &all->edges, added) != PF_OK;
}

static pf_status collect(graph *all) {
    const cli_command *command = all->command;
    PFI_TRY(PFI_RESERVE(command->arena.allocator, &all->edges, 1)); /* qsort takes no null */
    for (size_t i = 0; i < command->prefab_count; i++) {
        all->current = pf_prefab_name(command->prefabs[i]);
        PFI_TRY(pf_prefab_dependencies(command->prefabs[i], add_edge, all));
    }
    return all->out_of_memory ? PFI_FAIL(PF_ERROR_MEMORY, "out of memory") : PF_OK;
}

/* A node is labelled with its name, in which Graphviz expands backslashes and entities. It takes
 * a name that starts with '%' for one of its own. */
static void print_name(const char *name) {
    putchar('"');
    pfi_text text = pfi_text_of(name);
    for (size_t at = 0, run = 0; at < text.length;) {
        if (++run > LONGEST_RUN / sizeof "&#9249;") {
            fputs("\\\n", stdout);
            run = 0;
        }
        size_t start = at;
        unsigned code = pfi_next_character(text, &at);
        if (code < ' ' || code == 0x7F)
            printf("&#%u;", code == 0x7F ? DELETE_PICTURE : CONTROL_PICTURES + code);
        else if (pfi_is_control(code) || code == '&' || (code == '%' && start == 0))
            printf("&#%u;", code);
        else
            printf("%s%.*s", code == '"' || code == '\\' ? "\\" : "", (int)(at - start),
                   name + start);
    }
    putchar('"');
}

static int by_target(const void *first, const void *second) {
    const edge *a = first, *b = second;
    return strcmp(a->to, b->to);
}

static int by_ends_and_kind(const void *first, const void *second) {
    const edge *a = first, *b = second;
    int order = strcmp(a->from, b->from);
    if (order == 0)
        order = by_target(a, b);
    return order != 0 ? order : (int)a->kind - (int)b->kind;
}

static void print_node(const char *name, const char *attributes) {
    fputs("  ", stdout);
    print_name(name);
    printf("%s;\n", attributes);
}

static void print_graph(graph *all) {
    puts("digraph prefabs {\n  rankdir=LR;\n  node [shape=box];");
    for (size_t i = 0; i < all->command->prefab_count; i++)
        print_node(pf_prefab_name(all->command->prefabs[i]), "");
    edge *edges = all->edges.items, *end = edges + all->edges.count;
    qsort(edges, all->edges.count, sizeof *edges, by_target);
    for (const edge *at = edges; at < end; at++)
        if (at->missing && (at == edges || by_target(at - 1, at) != 0))
            print_node(at->to, " [label=\"\\N\\n(missing)\", color=red, style=dashed]");
    qsort(edges, all->edges.count, sizeof *edges, by_ends_and_kind);
    for (const edge *at = edges; at < end; at++) {
        if (at > edges && by_ends_and_kind(at - 1, at) == 0)
            continue;
        fputs("  ", stdout);
        print_name(at->from);
        fputs(" -> ", stdout);
        print_name(at->to);
        printf(" [%s];\n", edge_attributes[at->kind]);
    }
    puts("}");
}

int graph_main(cli_command *command) {
    const cli_option options[] = {CLI_LAYERS_OPTION(command), {0}};
    if (!cli_parse(command, NULL,
                   "Prints each prefab's base, nested prefabs and prefab fields as Graphviz DOT.",
                   options) ||
        !cli_load(command, true))
        return command->status;
    graph all = {.command = command};
    pf_status status = collect(&all);
    if (status == PF_OK)
        print_graph(&all);
    PFI_ARRAY_FREE(command->arena.allocator, &all.edges);
    return cli_exit_status(status);
}
