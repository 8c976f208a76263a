/* Compiling against a change before it is published, and judging whether it broke anything. */
#include "store/change/staging.h"
#include "store/compile/compile.h"

#include <stdlib.h>

/* Each suggestion compares every prefab's name. */
#define MAX_SUGGESTIONS 8

typedef struct recompilation {
    pfi_change *change;
    pfi_catalog_view before, after;
    PFI_ARRAY(pf_prefab *) due;
    bool reload;
    size_t suggestions;
    uint64_t spent, allowance; /* in weight */
    pfi_faults refusals;       /* all logged already */
} recompilation;

static pfi_source *staged_source(const pf_prefab *prefab) {
    const pfi_prefab_state *state = prefab->state;
    return state->update.touched ? state->update.source : state->source;
}

static bool failed_before(const pfi_change *change, const pf_prefab *prefab) {
    return pfi_catalog_holds(change->store->catalog, prefab->state->failed_at, change->old_epoch);
}

/* A base or nested prefab that nothing has the name of. */
typedef struct missing_prefab {
    const pfi_unit *unit; /* null if there is none */
    pfi_text name;
} missing_prefab;

/* The root's own come first. */
static missing_prefab find_missing(const pfi_dependency_graph *graph) {
    for (size_t i = 0; !graph->cut_short && i < graph->units.count; i++) {
        const pfi_unit *unit = graph->units.items[i];
        for (size_t at = 0; at < unit->edges.count; at++)
            if (!unit->edges.items[at]->unit)
                return (missing_prefab){unit, pfi_edge_name(unit, unit->edges.items[at])};
    }
    return (missing_prefab){0};
}

/* The compiler would call it an error, and suggest names that are about to go. */
static pf_status fail_missing(recompilation *self, missing_prefab missing) {
    const pfi_catalog *catalog = self->change->store->catalog;
    pfi_nearest nearest = {.wanted = missing.name};
    for (size_t i = 0; self->suggestions < MAX_SUGGESTIONS && i < catalog->prefabs.count; i++) {
        const pf_prefab *other = catalog->prefabs.items[i];
        if (other != missing.unit->prefab && staged_source(other))
            pfi_nearest_offer(&nearest, other->name);
    }
    self->suggestions++;
    return PFI_FAIL_AT(
        PF_ERROR_NOT_FOUND, pfi_source_locate(missing.unit->revision.source, missing.name.data),
        "prefab '%.*s' needs the unknown prefab '%.*s'%s", PFI_SHOW(missing.unit->prefab->name),
        PFI_SHOW(missing.name), pfi_nearest_hint(&nearest));
}

static pf_status run(recompilation *self, pfi_dependency_graph *graph) {
    pf_blueprint *blueprint = NULL;
    pf_status status = pfi_graph_compile(graph, &blueprint);
    pf_blueprint_close(blueprint);
    self->spent += graph->spent;
    return status;
}

/* A prefab that nobody has used yet has to be tried. It fails only for lack of memory. */
static pf_status ask_if_sound_before(recompilation *self, pf_prefab *prefab, bool *sound) {
    *sound = false;
    if (failed_before(self->change, prefab))
        return PF_OK;
    pfi_saved_error failure;
    pfi_error_save(&failure);
    pfi_dependency_graph graph;
    pf_status status = pfi_graph_make(&graph, &self->before, prefab, false);
    if (status == PF_OK)
        status = find_missing(&graph).unit ? PF_ERROR_NOT_FOUND : run(self, &graph);
    pfi_graph_free(&graph);
    if (status == PF_ERROR_MEMORY)
        return status;
    *sound = status == PF_OK;
    pfi_error_restore(&failure);
    return PF_OK;
}

static bool holds_failure(const pfi_dependency_graph *graph) {
    for (size_t i = 0; i < graph->units.count; i++)
        if (graph->units.items[i]->prefab->state->update.failed)
            return true;
    return false;
}

/* The graph has failed with the last error, which has been logged unless a prefab is missing. */
static pf_status judge_failure(recompilation *self, const pfi_dependency_graph *graph,
                               missing_prefab missing) {
    pf_prefab *prefab = graph->root->prefab;
    pfi_update *update = &prefab->state->update;
    bool refused = update->affected && (self->reload || !missing.unit);
    if (refused && !update->changed)
        PFI_TRY(ask_if_sound_before(self, prefab, &refused));
    if (missing.unit && (refused || missing.unit == graph->root))
        pfi_log_last_error(&prefab->store->registry.log,
                           refused ? PF_SEVERITY_ERROR : PF_SEVERITY_WARNING);
    if (refused)
        (void)pfi_faults_note(&self->refusals, pfi_failure());

    update->failed = true;
    if (refused && missing.unit)
        pfi_catalog_touch(missing.unit->prefab)->failed = true;
    for (size_t i = 0; refused && !missing.unit && i < graph->units.count; i++)
        if (!graph->units.items[i]->revision.current)
            pfi_catalog_touch(graph->units.items[i]->prefab)->failed = true;
    return PF_OK;
}

/* Once the change is refused it goes on, to log other faults, but none of them twice. */
static pf_status try_prefab(recompilation *self, pf_prefab *prefab) {
    pfi_dependency_graph graph;
    pf_status status = pfi_graph_make(&graph, &self->after, prefab, false);
    if (status == PF_OK && !(self->refusals.count > 0 && holds_failure(&graph))) {
        missing_prefab missing = find_missing(&graph);
        status = missing.unit ? fail_missing(self, missing) : run(self, &graph);
        if (status != PF_OK && status != PF_ERROR_MEMORY)
            status = judge_failure(self, &graph, missing);
    }
    pfi_graph_free(&graph);
    return status;
}

static bool is_settled(const pfi_change *change, const pf_prefab *prefab) {
    const pfi_catalog *catalog = change->store->catalog;
    pfi_lock_enter(catalog->lock);
    bool ready = pfi_catalog_holds(catalog, prefab->state->checked, change->old_epoch);
    pfi_lock_leave(catalog->lock);
    return ready || failed_before(change, prefab);
}

static pf_status fail_too_much(const recompilation *self, const pf_prefab *prefab) {
    return PFI_FAIL_AT(
        PF_ERROR_LIMIT, pfi_source_locate(staged_source(prefab), NULL),
        "with '%.*s', the prefabs to compile take more than the limit of %llu bytes "
        "for all together, which rises with prefab_bytes",
        PFI_SHOW(prefab->name), (unsigned long long)self->allowance);
}

static pf_status try_all(recompilation *self, pfi_task *task) {
    pf_store *store = self->change->store;
    for (pf_prefab *at = store->catalog->first_touched; at; at = at->state->update.next_touched)
        if (at->state->update.source &&
            (at->state->update.affected || (task->compile && !is_settled(self->change, at))))
            PFI_TRY(PFI_PUSH(&store->registry.allocator, &self->due, at));
    pf_prefab **due = self->due.items;
    size_t count = self->due.count;
    if (count > 1)
        qsort((void *)due, count, sizeof(pf_prefab *), pfi_prefab_order);
    task->total += count;
    for (size_t i = 0; i < count; i++) {
        PFI_TRY(pfi_task_poll(task));
        if (!due[i]->state->update.blueprint)
            PFI_TRY(try_prefab(self, due[i]));
        if (self->spent > self->allowance && self->refusals.count > 0)
            break;
        if (self->spent > self->allowance)
            return fail_too_much(self, due[i]);
        pfi_task_advance(task);
    }
    task->quiet = self->refusals.count > 0;
    return pfi_faults_finish(&self->refusals);
}

pf_status pfi_change_recompile(pfi_change *change, pfi_task *task, bool reload) {
    pf_store *store = change->store;
    size_t source_bytes = store->catalog->source_bytes + pfi_layer_source_bytes(change->layer);
    recompilation self = {
        .change = change,
        .before = {store, pfi_registry_current(&store->registry), change->old_epoch,
                   .before_change = true},
        .after = {store, change->schema, change->epoch, .after_change = true},
        .reload = reload,
        .allowance = pfi_catalog_allowance(store, store->catalog->prefabs.count, source_bytes)};
    pf_status status = try_all(&self, task);
    pfi_schema_release(self.before.schema);
    PFI_ARRAY_FREE(&store->registry.allocator, &self.due);
    return status;
}
