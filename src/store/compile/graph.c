/* Making a dependency graph: following bases and nested prefabs, and counting what they come to.
 */
#include "store/compile/compilation.h"

/* Beyond the limit, so that a long cycle is still told as one. */
#define MAX_TRAIL ((size_t)4 * PFI_MAX_NESTING)

typedef struct edge_key {
    const pfi_unit *from;
    pfi_text name;
} edge_key;

static bool edge_matches(const void *edge, const void *wanted) {
    const edge_key *key = wanted;
    return pfi_text_equal(pfi_edge_name(key->from, edge), key->name);
}

pfi_edge *pfi_unit_edge(const pfi_unit *unit, pfi_text name) {
    return pfi_table_find(&unit->edges_by_name, pfi_name_hash(name), edge_matches,
                          &(edge_key){unit, name});
}

static pf_status add_edge(pfi_dependency_graph *graph, pfi_unit *unit, pfi_dependency dependency) {
    pfi_edge *edge = pfi_arena_allocate(&graph->arena, 1, sizeof *edge);
    if (!edge)
        return PF_ERROR_MEMORY;
    edge->dependency = dependency;
    PFI_TRY(PFI_PUSH(graph->arena.allocator, &unit->edges, edge));
    return pfi_table_insert(graph->arena.allocator, &unit->edges_by_name,
                            pfi_name_hash(pfi_edge_name(unit, edge)), edge);
}

static pf_status read_notes(pfi_dependency_graph *graph, pfi_unit *unit) {
    const pfi_provenance *provenance = pfi_provenance_of(unit->revision.blueprint);
    if (unit->revision.current) {
        unit->cost = provenance->cost;
        return PF_OK;
    }
    unit->cost.objects = unit->cost.own_objects = provenance->cost.own_objects;
    for (size_t i = 0; i < provenance->dependencies.count; i++)
        PFI_TRY(add_edge(graph, unit, provenance->dependencies.items[i]));
    return PF_OK;
}

static pf_status read_edges(pfi_dependency_graph *graph, pfi_unit *unit, pfi_entries *entries) {
    const pfi_source *source = unit->revision.source;
    PFI_TRY(pfi_entries_read(source, entries));
    unit->cost.own_objects = entries->count;
    bool all_plain = !entries->having[PFI_ENTRY_PREFAB]; /* a target needs a prefab above it */
    for (size_t i = 0; !all_plain && i < entries->count; i++) {
        unit->cost.own_objects -= !pfi_entry_is_plain(&entries->items[i]);
        if (!entries->items[i].values[PFI_ENTRY_PREFAB])
            continue;
        pfi_text name = pfi_scanned_text(entries->items[i].values[PFI_ENTRY_PREFAB]);
        pfi_edge *edge = pfi_unit_edge(unit, name);
        if (edge)
            edge->dependency.uses++;
        else
            PFI_TRY(add_edge(
                graph, unit,
                (pfi_dependency){(size_t)(name.data - source->bytes), name.length, .uses = 1}));
    }
    unit->cost.objects = unit->cost.own_objects;
    return PF_OK;
}

/* A damaged source has no edges; compiling it will tell why. */
static pf_status read_source(pfi_dependency_graph *graph, pfi_unit *unit) {
    pfi_entries inner = {0};
    pfi_entries *entries = unit == graph->root ? &graph->root_entries : &inner;
    pf_status status = read_edges(graph, unit, entries);
    if (status != PF_OK || entries == &inner)
        pfi_entries_free(unit->revision.source, entries);
    return status == PF_ERROR_MEMORY ? status : PF_OK;
}

/* Puts a new unit on the trail; or gives null, if the prefab is not loaded. */
static pf_status enter_unit(pfi_dependency_graph *graph, pf_prefab *prefab, pfi_unit **entered) {
    const pf_allocator *allocator = graph->arena.allocator;
    pfi_unit *unit = pfi_arena_allocate(&graph->arena, 1, sizeof *unit);
    if (!unit)
        return PF_ERROR_MEMORY;
    PFI_TRY(PFI_PUSH(allocator, &graph->units, unit));
    unit->prefab = prefab;
    unit->revision = pfi_view_read(graph->view, prefab);
    if (!unit->revision.source)
        return PF_OK;
    PFI_TRY(
        pfi_table_insert(allocator, &graph->units_by_prefab, pfi_hash_word(prefab->number), unit));
    PFI_TRY(PFI_PUSH(allocator, &graph->trail, unit));
    unit->level = graph->trail.count;
    *entered = unit;
    if (unit == graph->root && graph->checking) {
        pf_blueprint_close(unit->revision.blueprint);
        unit->revision = (pfi_revision){.source = unit->revision.source};
    }
    return unit->revision.blueprint ? read_notes(graph, unit) : read_source(graph, unit);
}

static void append(char text[PFI_MESSAGE_SIZE], size_t *length, pfi_text more) {
    more = pfi_text_cut(more, PFI_MESSAGE_SIZE - *length);
    memcpy(text + *length, more.data, more.length);
    *length += more.length;
}

/* The trail has come back to `first`. The fault lies with the edge that it left by. */
static pf_status note_cycle(pfi_dependency_graph *graph, const pfi_unit *first) {
    pfi_edge *edge = first->edges.items[first->edges_followed - 1];
    graph->has_cycle = true;
    if (edge->cycle)
        return PF_OK;
    char text[PFI_MESSAGE_SIZE];
    size_t length = 0;
    edge->leads_cycle = true;
    for (size_t i = first->level - 1; i < graph->trail.count; i++) {
        pfi_text name = graph->trail.items[i]->prefab->name;
        edge->leads_cycle &= strcmp(first->prefab->name.data, name.data) <= 0;
        append(text, &length, name);
        append(text, &length, pfi_text_of(" -> "));
    }
    append(text, &length, first->prefab->name);
    edge->cycle = pfi_arena_duplicate(&graph->arena, text, length);
    return edge->cycle ? PF_OK : PF_ERROR_MEMORY;
}

static pf_status follow_edge(pfi_dependency_graph *graph, pfi_unit *from) {
    pfi_edge *edge = from->edges.items[from->edges_followed++];
    pf_prefab *prefab = pfi_view_find(graph->view, pfi_edge_name(from, edge));
    if (!prefab)
        return PF_OK;
    edge->unit = pfi_table_at(&graph->units_by_prefab, pfi_hash_word(prefab->number));
    if (edge->unit)
        return edge->unit->level > 0 ? note_cycle(graph, edge->unit) : PF_OK;
    if (graph->trail.count < MAX_TRAIL)
        return enter_unit(graph, prefab, &edge->unit);
    graph->cut_short = true;
    return PF_OK;
}

static pf_status leave_unit(pfi_dependency_graph *graph, pfi_unit *unit) {
    for (size_t i = 0; i < unit->edges.count; i++) {
        const pfi_edge *edge = unit->edges.items[i];
        if (!edge->unit || edge->unit->level > 0)
            continue;
        if (unit->cost.objects <= graph->object_limit)
            unit->cost.objects += edge->dependency.uses * edge->unit->cost.objects;
        if (unit->cost.depth <= edge->unit->cost.depth)
            unit->cost.depth = edge->unit->cost.depth + 1;
    }
    if (unit->cost.objects > graph->object_limit)
        unit->cost.objects = graph->object_limit + 1;
    unit->level = 0;
    graph->trail.count--;
    return PFI_PUSH(graph->arena.allocator, &graph->order, unit);
}

pf_status pfi_graph_make(pfi_dependency_graph *graph, const pfi_catalog_view *view,
                         pf_prefab *prefab, bool checking) {
    size_t limit = view->store->limits.prefab_objects;
    *graph = (pfi_dependency_graph){
        .view = view,
        .checking = checking,
        .object_limit = limit < INT32_MAX ? limit : INT32_MAX,
        .arena = {.allocator = &view->store->registry.allocator},
    };
    PFI_TRY(enter_unit(graph, prefab, &graph->root));
    if (!graph->root)
        return pfi_fail_unloaded(prefab);
    while (graph->trail.count > 0) {
        pfi_unit *unit = graph->trail.items[graph->trail.count - 1];
        if (unit->edges_followed < unit->edges.count)
            PFI_TRY(follow_edge(graph, unit));
        else
            PFI_TRY(leave_unit(graph, unit));
    }
    return PF_OK;
}

void pfi_graph_free(pfi_dependency_graph *graph) {
    const pf_allocator *allocator = graph->arena.allocator;
    if (graph->root)
        pfi_entries_free(graph->root->revision.source, &graph->root_entries);
    for (size_t i = 0; i < graph->units.count; i++) {
        pfi_unit *unit = graph->units.items[i];
        pf_blueprint_close(unit->revision.blueprint);
        pfi_source_release(unit->revision.source);
        PFI_ARRAY_FREE(allocator, &unit->edges);
        pfi_table_free(allocator, &unit->edges_by_name);
    }
    PFI_ARRAY_FREE(allocator, &graph->units);
    PFI_ARRAY_FREE(allocator, &graph->trail);
    PFI_ARRAY_FREE(allocator, &graph->order);
    pfi_table_free(allocator, &graph->units_by_prefab);
    pfi_arena_free(&graph->arena);
}
