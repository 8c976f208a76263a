/* The blueprints that a store keeps for the next caller, oldest first, and how much they take. */
#include "store/catalog/catalog.h"

/* What a store's files earn it, beyond two prefabs that are at the limit. */
#define ALLOWANCE_PER_PREFAB 4096
#define ALLOWANCE_PER_SOURCE_BYTE 64

uint64_t pfi_catalog_allowance(const pf_store *store, size_t prefabs, size_t source_bytes) {
    return 2 * pfi_weight_limit(store) + (uint64_t)prefabs * ALLOWANCE_PER_PREFAB +
           (uint64_t)source_bytes * ALLOWANCE_PER_SOURCE_BYTE;
}

static size_t bytes_of(const pf_blueprint *blueprint) {
    const pfi_layout *layout = blueprint->layout;
    return sizeof *blueprint + (size_t)blueprint->stride * blueprint->repeats + sizeof *layout +
           layout->node_count * sizeof *layout->nodes +
           layout->cell_count * sizeof *layout->cells + layout->word_count * sizeof *layout->words;
}

pf_blueprint *pfi_catalog_set_blueprint(pf_prefab *prefab, pf_blueprint *blueprint,
                                        uint64_t epoch) {
    pfi_catalog *catalog = prefab->store->catalog;
    pfi_prefab_state *state = prefab->state;
    pf_blueprint *old = state->blueprint;
    if (old) {
        *(state->older ? &state->older->state->newer : &catalog->oldest) = state->newer;
        *(state->newer ? &state->newer->state->older : &catalog->newest) = state->older;
        catalog->compiled--;
        catalog->compiled_bytes -= bytes_of(old);
        catalog->compiled_weight -= pfi_provenance_of(old)->cost.weight;
    }
    state->blueprint = blueprint;
    state->checked = blueprint ? epoch : 0;
    if (blueprint) {
        state->older = catalog->newest;
        state->newer = NULL;
        *(state->older ? &state->older->state->newer : &catalog->oldest) = prefab;
        catalog->newest = prefab;
        catalog->compiled++;
        catalog->compiled_bytes += bytes_of(blueprint);
        catalog->compiled_weight += pfi_provenance_of(blueprint)->cost.weight;
    }
    return old;
}

static bool is_unwanted(pf_store *store, const pf_blueprint *oldest) {
    const pfi_catalog *catalog = store->catalog;
    pfi_schema *schema = pfi_registry_current(&store->registry);
    bool outdated = oldest->schema != schema;
    pfi_schema_release(schema);
    return outdated || atomic_load(&store->users) == 0 ||
           catalog->compiled_weight >
               pfi_catalog_allowance(store, catalog->loaded.count, catalog->source_bytes);
}

void pfi_catalog_shed_blueprints(pf_store *store) {
    pfi_catalog *catalog = store->catalog;
    for (;;) {
        pfi_lock_enter(catalog->lock);
        pf_prefab *oldest = catalog->oldest;
        const pf_blueprint *blueprint = oldest ? oldest->state->blueprint : NULL;
        pf_blueprint *unwanted = blueprint && is_unwanted(store, blueprint)
                                     ? pfi_catalog_set_blueprint(oldest, NULL, 0)
                                     : NULL;
        pfi_lock_leave(catalog->lock);
        if (!unwanted)
            return;
        pf_blueprint_close(unwanted);
    }
}

pf_prefab *pfi_view_find(const pfi_catalog_view *view, pfi_text name) {
    if (!view->after_change)
        return pfi_catalog_find(view->store, name);
    const pf_prefab *entry = pfi_catalog_entry(view->store->catalog, name);
    if (!entry)
        return NULL;
    return entry->state->update.touched ? entry->state->update.meaning : entry->state->meaning;
}

pfi_revision pfi_view_read(const pfi_catalog_view *view, const pf_prefab *prefab) {
    const pfi_catalog *catalog = view->store->catalog;
    const pfi_prefab_state *state = prefab->state;
    pfi_update update = view->after_change ? state->update : (pfi_update){0};
    uint64_t published =
        view->after_change ? atomic_load(&view->store->registry.epoch) : view->epoch;
    pfi_lock_enter(catalog->lock);
    pfi_revision revision = {update.touched ? update.source : state->source, update.blueprint,
                             update.blueprint != NULL};
    if (!update.blueprint && !update.changed && state->blueprint) {
        revision.blueprint = state->blueprint;
        revision.current =
            !update.affected && pfi_catalog_holds(catalog, state->checked, published);
    }
    if (revision.source)
        pfi_source_retain(revision.source);
    if (revision.blueprint)
        pfi_blueprint_retain(revision.blueprint);
    pfi_lock_leave(catalog->lock);
    return revision;
}

/* Not if the store has changed meanwhile. If another thread was first, its blueprint takes this
 * one's place, so that all share one. */
void pfi_view_keep(const pfi_catalog_view *view, pf_prefab *prefab, pfi_revision *revision) {
    if (view->after_change)
        pfi_catalog_touch(prefab)->blueprint = pfi_blueprint_retain(revision->blueprint);
    if (view->before_change || view->after_change)
        return;
    pf_store *store = view->store;
    pfi_prefab_state *state = prefab->state;
    pf_blueprint *unwanted = NULL;
    pfi_lock_enter(store->catalog->lock);
    if (pfi_catalog_holds(store->catalog, state->checked, view->epoch)) {
        unwanted = revision->blueprint;
        revision->blueprint = pfi_blueprint_retain(state->blueprint);
    } else if (atomic_load(&store->registry.epoch) == view->epoch &&
               state->source == revision->source) {
        unwanted = pfi_catalog_set_blueprint(prefab, pfi_blueprint_retain(revision->blueprint),
                                             view->epoch);
    }
    pfi_lock_leave(store->catalog->lock);
    pf_blueprint_close(unwanted);
    pfi_catalog_shed_blueprints(store);
}

pf_store_memory pf_store_measure(const pf_store *store) {
    if (!pfi_given(store, "store"))
        return (pf_store_memory){0};
    const pfi_catalog *catalog = store->catalog;
    pfi_lock_enter(catalog->lock);
    pf_store_memory memory = {catalog->loaded.count, catalog->compiled, catalog->source_bytes,
                              catalog->compiled_bytes};
    pfi_lock_leave(catalog->lock);
    return memory;
}
