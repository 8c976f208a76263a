/* Opening a prefab: refusing what is too large, then compiling its graph from the inside out.
 *
 * Its blueprint is kept until its source, the schema or a prefab that it is made from changes,
 * which the first open after each change to the store finds out. */
#include "store/compile/compilation.h"

/* How often commits may overtake a graph, before they have to wait for it. */
#define TRIES_WITHOUT_LOCK 3

/* Null if the unit's problems are for its own check to tell. */
static const pf_log *log_of(const pfi_dependency_graph *graph, const pfi_unit *unit) {
    return graph->checking && unit != graph->root ? NULL : &graph->view->store->registry.log;
}

static pf_status report_cycles(const pfi_dependency_graph *graph, const pfi_unit *unit,
                               pfi_faults *faults) {
    for (size_t i = 0; i < unit->edges.count; i++) {
        const pfi_edge *edge = unit->edges.items[i];
        if (!edge->cycle)
            continue;
        faults->log = graph->checking && !edge->leads_cycle ? NULL : log_of(graph, unit);
        pfi_place place = pfi_source_locate(unit->revision.source, pfi_edge_name(unit, edge).data);
        PFI_TRY(pfi_faults_note(faults, PFI_FAIL_AT(PF_ERROR_CYCLE, place,
                                                    "a prefab contains itself, in the cycle %s",
                                                    edge->cycle)));
    }
    return PF_OK;
}

static bool exceeds_limits(const pfi_dependency_graph *graph, const pfi_unit *unit) {
    return unit->cost.objects > graph->object_limit || unit->cost.depth > PFI_MAX_NESTING;
}

/* Where in the root's file a limit is first passed. */
static pfi_place place_of_excess(const pfi_dependency_graph *graph, bool too_deep) {
    const pfi_source *source = graph->root->revision.source;
    uint64_t objects = 0;
    for (size_t i = 0; i < graph->root_entries.count; i++) {
        const pfi_entry *entry = &graph->root_entries.items[i];
        const char *name = entry->values[PFI_ENTRY_PREFAB];
        const pfi_unit *inner =
            name ? pfi_unit_edge(graph->root, pfi_scanned_text(name))->unit : NULL;
        objects += inner ? inner->cost.objects : pfi_entry_is_plain(entry);
        if (too_deep ? inner && inner->cost.depth >= PFI_MAX_NESTING
                     : objects > graph->object_limit)
            return pfi_entry_place(source, entry, name ? PFI_ENTRY_PREFAB : PFI_ENTRY_NAME);
    }
    return pfi_source_locate(source, NULL);
}

static pf_status refuse_excess(pfi_dependency_graph *graph, pfi_faults *faults) {
    const pfi_unit *root = graph->root;
    if (graph->has_cycle) {
        for (size_t i = 0; i < graph->order.count; i++)
            PFI_TRY(report_cycles(graph, graph->order.items[i], faults));
        return PF_OK;
    }
    if (!graph->root_entries.items)
        PFI_TRY(pfi_entries_read(root->revision.source, &graph->root_entries));
    faults->log = log_of(graph, root);
    for (size_t i = 0; graph->checking && !graph->cut_short && i < root->edges.count; i++)
        if (root->edges.items[i]->unit && exceeds_limits(graph, root->edges.items[i]->unit))
            faults->log = NULL;

    bool too_deep = root->cost.depth > PFI_MAX_NESTING;
    pfi_place place = place_of_excess(graph, too_deep);
    if (too_deep)
        pfi_error_set(PF_ERROR_LIMIT, place,
                      "prefab '%.*s' has variants and nested prefabs deeper than the limit of %u",
                      PFI_SHOW(root->prefab->name), PFI_MAX_NESTING);
    else
        pfi_error_set(PF_ERROR_LIMIT, place,
                      "prefab '%.*s' has too many objects: the limit for one prefab is %llu",
                      PFI_SHOW(root->prefab->name), (unsigned long long)graph->object_limit);
    return pfi_faults_note(faults, PF_ERROR_LIMIT);
}

/* If it has a blueprint, its edges were read from the provenance of that. */
static bool still_right(const pfi_dependency_graph *graph, const pfi_unit *unit) {
    const pf_blueprint *blueprint = unit->revision.blueprint;
    if (!blueprint || blueprint->schema != graph->view->schema)
        return false;
    for (size_t i = 0; i < unit->edges.count; i++) {
        const pfi_dependency *used = &unit->edges.items[i]->dependency;
        const pfi_unit *inner = unit->edges.items[i]->unit;
        if (!inner || !inner->revision.current || inner->prefab != used->prefab ||
            pfi_provenance_of(inner->revision.blueprint)->version != used->version)
            return false;
    }
    return true;
}

/* Each stops rising where it is past any limit. */
#define BEYOND_LIMITS ((uint64_t)1 << 56)

static uint64_t add_times(uint64_t sum, uint64_t count, uint64_t each) {
    return each > 0 && count > (BEYOND_LIMITS - sum) / each ? BEYOND_LIMITS : sum + count * each;
}

/* From the root inwards, so that the first heavy unit shows what all would come to. */
static void count_copies(const pfi_dependency_graph *graph) {
    graph->root->compiles = 1;
    for (size_t at = graph->order.count; at-- > 0;) {
        pfi_unit *unit = graph->order.items[at];
        unit->copies = add_times(unit->copies, 1, unit->compiles);
        for (size_t i = 0; i < unit->edges.count; i++) {
            const pfi_edge *edge = unit->edges.items[i];
            if (!edge->unit)
                continue;
            edge->unit->compiles = add_times(edge->unit->compiles, 1, unit->compiles);
            edge->unit->copies =
                add_times(edge->unit->copies, edge->dependency.uses, unit->copies);
        }
    }
}

static void inherit_weight(pfi_unit *unit) {
    uint64_t inner_work = 0;
    for (size_t i = 0; i < unit->edges.count; i++) {
        const pfi_edge *edge = unit->edges.items[i];
        if (!edge->unit || !edge->unit->revision.current)
            continue;
        unit->cost.weight =
            add_times(unit->cost.weight, edge->dependency.uses, edge->unit->cost.weight);
        inner_work = add_times(inner_work, 1, edge->unit->cost.work);
    }
    unit->cost.work = add_times(inner_work, 1, unit->cost.weight);
}

/* Afterwards the unit's revision is current, unless it has a fault or depends on one that has. */
static pf_status run_unit(pfi_dependency_graph *graph, pfi_unit *unit, pfi_faults *faults) {
    pfi_revision *revision = &unit->revision;
    bool was_current = revision->current;
    if (was_current || still_right(graph, unit)) {
        unit->cost = pfi_provenance_of(revision->blueprint)->cost;
    } else {
        pf_blueprint_close(revision->blueprint);
        revision->blueprint = NULL;
        PFI_TRY(report_cycles(graph, unit, faults));
        faults->log = log_of(graph, unit);
        inherit_weight(unit);
        if (unit->cost.work > pfi_weight_limit(unit->prefab->store))
            return pfi_faults_note(
                faults,
                pfi_fail_too_heavy(unit->prefab, pfi_source_locate(revision->source, NULL)));
        PFI_TRY(pfi_compile(graph, unit, faults, &revision->blueprint));
        graph->spent += unit->cost.weight;
    }
    revision->current = revision->blueprint != NULL;
    if (revision->current && !was_current && (unit != graph->root || !graph->checking))
        pfi_view_keep(graph->view, unit->prefab, revision);
    return PF_OK;
}

/* Each unit adds its share to the root's work, which is refused as soon as that is too much. */
static pf_status run_units(pfi_dependency_graph *graph, pfi_faults *faults) {
    const pfi_unit *root = graph->root;
    uint64_t work = 0;
    count_copies(graph);
    for (size_t i = 0; i < graph->order.count; i++) {
        pfi_unit *unit = graph->order.items[i];
        PFI_TRY(run_unit(graph, unit, faults));
        /* One that was current has not been followed to its dependencies, so it stands for them.
         */
        work = add_times(work, unit->copies,
                         unit->edges.count ? unit->cost.own_weight : unit->cost.weight);
        if (unit->edges.count == 0)
            work = add_times(work, unit->compiles, unit->cost.work - unit->cost.weight);
        if (unit == root || work <= pfi_weight_limit(root->prefab->store))
            continue;
        if (faults->count > 0)
            return PF_OK;
        faults->log = log_of(graph, root);
        return pfi_faults_note(
            faults,
            pfi_fail_too_heavy(root->prefab, pfi_source_locate(root->revision.source, NULL)));
    }
    return PF_OK;
}

pf_status pfi_graph_compile(pfi_dependency_graph *graph, pf_blueprint **blueprint) {
    pfi_faults faults = {0};
    PFI_TRY((exceeds_limits(graph, graph->root) ? refuse_excess : run_units)(graph, &faults));
    PFI_TRY(pfi_faults_finish(&faults));
    *blueprint = pfi_blueprint_retain(graph->root->revision.blueprint);
    return PF_OK;
}

static uint64_t epoch_of(pf_store *store) {
    return atomic_load(&store->registry.epoch);
}

/* A commit raises the epoch and changes the prefabs under the catalog's lock. So whatever is read
 * after this is of the view's epoch, unless the store's has moved on. */
static pfi_catalog_view open_view(pf_store *store) {
    pfi_catalog_view view = {.store = store};
    pfi_lock_enter(store->catalog->lock);
    view.epoch = epoch_of(store);
    view.schema = pfi_registry_current(&store->registry);
    pfi_lock_leave(store->catalog->lock);
    return view;
}

/* A graph holds all that it needs, so once it is wholly of one version, so is the result. */
static pf_status make_graph(pfi_dependency_graph *graph, pfi_catalog_view *view, pf_prefab *prefab,
                            bool checking) {
    pf_store *store = prefab->store;
    for (int tries = 0;; tries++) {
        bool locks = tries >= TRIES_WITHOUT_LOCK && pfi_registry_enter(&store->registry) == PF_OK;
        *view = open_view(store);
        pf_status status = pfi_graph_make(graph, view, prefab, checking);
        if (locks)
            pfi_registry_leave(&store->registry);
        if (locks || status != PF_OK || epoch_of(store) == view->epoch)
            return status;
        pfi_graph_free(graph);
        pfi_schema_release(view->schema);
    }
}

static PFI_NOINLINE pf_status compile(pf_prefab *prefab, bool checking,
                                      const pfi_path_observer *observer,
                                      pf_blueprint **blueprint) {
    /* Looking for what is gone sets the last error, which a success must leave alone. */
    pfi_saved_error before;
    pfi_error_save(&before);
    pfi_catalog_view view;
    pfi_dependency_graph graph;
    pf_status status = make_graph(&graph, &view, prefab, checking);
    graph.observer = observer;
    if (status == PF_OK)
        status = pfi_graph_compile(&graph, blueprint);
    pfi_graph_free(&graph);
    pfi_schema_release(view.schema);
    if (status == PF_OK)
        pfi_error_restore(&before);
    return status;
}

pf_blueprint *pf_blueprint_open(pf_prefab *prefab) {
    if (!pfi_given(prefab, "prefab"))
        return NULL;
    pf_store *store = prefab->store;
    pf_blueprint *blueprint = NULL;
    pfi_lock_enter(store->catalog->lock);
    if (pfi_catalog_holds(store->catalog, prefab->state->checked, epoch_of(store)))
        blueprint = pfi_blueprint_retain(prefab->state->blueprint);
    pfi_lock_leave(store->catalog->lock);
    if (!blueprint)
        (void)compile(prefab, false, NULL, &blueprint);
    return blueprint;
}

pf_status pf_prefab_compile(pf_prefab *prefab) {
    pf_blueprint *blueprint = pf_blueprint_open(prefab);
    if (!blueprint)
        return pfi_failure();
    pf_blueprint_close(blueprint);
    return PF_OK;
}

pf_status pfi_prefab_observe(pf_prefab *prefab, const pfi_path_observer *observer) {
    pf_blueprint *blueprint = NULL;
    pf_status status = compile(prefab, true, observer, &blueprint);
    pf_blueprint_close(blueprint);
    return status;
}

pf_status pf_prefab_check(pf_prefab *prefab) {
    return prefab ? pfi_prefab_observe(prefab, NULL) : PFI_FAIL_NULL("prefab");
}
