/* prefab graph: what each prefab depends on, as Graphviz DOT. */
#include "cli/io.h"
#include "cli/shell/shell.h"
#include "cli/commands/commands.h"
#include "text/text.h"

#include <stdlib.h>
#include <string.h>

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
    pf_prefab **prefabs;
    size_t prefab_count;
    edge *edges;
    size_t edge_count, capacity;
    const char *current;
    bool out_of_memory;
} graph;

static const char *const edge_attributes[] = {
    [PF_DEPENDENCY_BASE] = "label=\"base\", style=bold, arrowhead=empty",
    [PF_DEPENDENCY_NESTED] = "label=\"nested\"",
    [PF_DEPENDENCY_FIELD] = "label=\"field\", style=dashed",
};

static bool make_room(graph *all) {
    if (all->edge_count < all->capacity)
        return true;
    size_t capacity = all->capacity * 2 + 64;
    edge *edges = realloc(all->edges, capacity * sizeof *edges);
    if (!edges)
        return false;
    all->edges = edges;
    all->capacity = capacity;
    return true;
}

static void add_edge(void *user, const pf_dependency *dependency) {
    graph *all = user;
    const char *name = dependency->prefab ? pf_prefab_name(dependency->prefab) : dependency->name;
    char *to = make_room(all) ? strdup(name) : NULL;
    if (to)
        all->edges[all->edge_count++] =
            (edge){all->current, to, dependency->kind, !dependency->prefab};
    else
        all->out_of_memory = true;
}

static int collect(graph *all, pf_store *store) {
    all->prefabs = cli_prefabs(store, &all->prefab_count);
    if (!all->prefabs)
        return CLI_BAD_INPUT;
    if (!make_room(all))
        return cli_fail("out of memory");
    for (size_t i = 0; i < all->prefab_count; i++) {
        all->current = pf_prefab_name(all->prefabs[i]);
        if (pf_prefab_dependencies(all->prefabs[i], add_edge, all) != PF_OK)
            return cli_fail_last_error();
    }
    return all->out_of_memory ? cli_fail("out of memory") : CLI_SUCCESS;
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
    for (size_t i = 0; i < all->prefab_count; i++)
        print_node(pf_prefab_name(all->prefabs[i]), "");
    const edge *end = all->edges + all->edge_count;
    qsort(all->edges, all->edge_count, sizeof *all->edges, by_target);
    for (const edge *at = all->edges; at < end; at++)
        if (at->missing && (at == all->edges || by_target(at - 1, at) != 0))
            print_node(at->to, " [label=\"\\N\\n(missing)\", color=red, style=dashed]");
    qsort(all->edges, all->edge_count, sizeof *all->edges, by_ends_and_kind);
    for (const edge *at = all->edges; at < end; at++) {
        if (at > all->edges && by_ends_and_kind(at - 1, at) == 0)
            continue;
        fputs("  ", stdout);
        print_name(at->from);
        fputs(" -> ", stdout);
        print_name(at->to);
        printf(" [%s];\n", edge_attributes[at->kind]);
    }
    puts("}");
}

static int write_graph(cli_words layers) {
    pf_store *store = cli_load_layers(layers);
    if (!store)
        return CLI_BAD_INPUT;
    graph all = {0};
    int status = collect(&all, store);
    if (status == CLI_SUCCESS && all.edges)
        print_graph(&all);
    for (size_t i = 0; all.edges && i < all.edge_count; i++)
        free(all.edges[i].to);
    free(all.edges);
    free((void *)all.prefabs);
    pf_store_destroy(store);
    return status;
}

int graph_main(int argc, char **argv) {
    cli_words layers = {0};
    const cli_option options[] = {CLI_LAYERS_OPTION(&layers)};
    const cli_syntax syntax = {
        .summary = "Prints each prefab's base, nested prefabs and prefab fields as Graphviz DOT.",
        .options = options,
        .option_count = CLI_COUNT_OF(options),
    };
    cli_arguments arguments;
    if (cli_parse(argc, argv, &syntax, &arguments))
        arguments.status = write_graph(layers);
    cli_words_free(&layers);
    return arguments.status;
}
