/* Planning a change to each prefab, and the one short step that publishes it. */
#include "store/pending.h"

#include "store/notes.h"

static bool same_aliases(const pfi_directory *old, const pfi_directory *now) {
    size_t end = now->listings_by_name.count;
    if (old->listings_by_name.count != end)
        return false;
    for (size_t i = now->prefab_count; i < end; i++) {
        pfi_text alias = now->listings[i].claim->name;
        if (pfi_directory_find(old, alias) != pfi_directory_find(now, alias))
            return false;
    }
    return true;
}

/* Whether any source came, changed or went. */
static bool compare_sources(pfi_pending *pending) {
    const pfi_catalog *catalog = pending->store->catalog;
    for (size_t i = 0; i < pending->directory.prefab_count; i++) {
        const pfi_listing *listing = &pending->directory.listings[i];
        pending->updates[listing->prefab->number].source = listing->claim->source;
    }
    bool any = false;
    for (size_t i = 0; i < catalog->prefabs.count; i++) {
        pfi_update *update = &pending->updates[i];
        const pfi_source *old = catalog->prefabs.items[i]->state->source;
        update->changed =
            old && update->source ? !pfi_source_same(old, update->source) : old != update->source;
        any |= update->changed;
    }
    return any;
}

pf_status pfi_pending_plan(pfi_pending *pending) {
    pf_store *store = pending->store;
    const pf_allocator *allocator = &store->registry.allocator;
    pending->known = store->catalog->prefabs.count;
    pfi_schema *current = pfi_registry_current(&store->registry);
    pending->schema = pfi_schema_retain(pending->draft ? pending->draft : current);
    pending->new_schema = pending->schema != current;
    pfi_schema_release(current);

    PFI_TRY(PFI_RESERVE(allocator, &store->catalog->layers, 1));
    PFI_TRY(pfi_directory_build(allocator, pending->layers, pending->layer_count,
                                &pending->directory));
    PFI_TRY(pfi_catalog_enrol(store, &pending->directory));
    pending->updates =
        pfi_allocate_zeroed(allocator, store->catalog->prefabs.count, sizeof *pending->updates);
    if (!pending->updates)
        return PF_ERROR_MEMORY;
    bool differs = compare_sources(pending) || pending->new_schema || !pending->same_types ||
                   !same_aliases(&store->catalog->directory, &pending->directory);
    pending->old_epoch = atomic_load(&store->registry.epoch);
    pending->epoch = pending->old_epoch + differs;
    return PF_OK;
}

static void update_prefab(const pfi_pending *pending, pfi_prefab_state *state,
                          pfi_update *update) {
    bool untouched = pending->traced && !update->affected;
    state->source = update->source;
    if (update->failed || (untouched && state->failed_at == pending->old_epoch))
        state->failed_at = pending->epoch;

    pf_blueprint *old = state->blueprint;
    if (old && untouched && pfi_notes_of(old)->checked == pending->old_epoch) {
        pfi_notes_of(old)->checked = pending->epoch;
    } else if (update->blueprint || update->changed || (old && old->schema != pending->schema)) {
        state->blueprint = update->blueprint;
        update->blueprint = old;
        if (state->blueprint)
            pfi_notes_of(state->blueprint)->checked = pending->epoch;
    }
}

/* Readers hold no layer, but only sources, so this needs no more than the writer's lock. */
static void hand_over_layers(pfi_pending *pending) {
    pfi_catalog *catalog = pending->store->catalog;
    for (size_t i = 0; i < catalog->layers.count; i++)
        catalog->layers.items[i]->in_store = false;
    for (size_t i = 0; i < pending->layer_count; i++)
        pending->layers[i]->in_store = true;
    for (size_t i = 0; i < catalog->layers.count; i++)
        if (!catalog->layers.items[i]->in_store)
            pfi_layer_destroy(catalog->layers.items[i]);
    for (size_t i = 0; i < pending->layer_count; i++)
        catalog->layers.items[i] = pending->layers[i];
    catalog->layers.count = pending->layer_count;
}

/* The registry raises the epoch under the catalog's lock, so whoever sees the new epoch finds the
 * new prefabs. Where nothing differs the sources are still swapped, as lines may have moved. */
pf_status pfi_pending_publish(pfi_pending *pending) {
    pfi_catalog *catalog = pending->store->catalog;
    size_t source_bytes = 0;
    for (size_t i = 0; i < pending->layer_count; i++)
        source_bytes += pfi_layer_source_bytes(pending->layers[i]);

    pfi_lock_enter(catalog->lock);
    pf_status status = pending->epoch == pending->old_epoch
                           ? PF_OK
                           : pfi_registry_commit(&pending->store->registry);
    if (status == PF_OK) {
        for (size_t i = 0; i < catalog->prefabs.count; i++)
            update_prefab(pending, catalog->prefabs.items[i]->state, &pending->updates[i]);
        pfi_directory old = catalog->directory;
        catalog->directory = pending->directory;
        pending->directory = old;
        catalog->source_bytes = source_bytes;
    }
    pfi_lock_leave(catalog->lock);
    PFI_TRY(status);
    pending->published = true;
    hand_over_layers(pending);
    return PF_OK;
}

void pfi_pending_free(pfi_pending *pending) {
    pf_store *store = pending->store;
    for (size_t i = 0; pending->updates && i < store->catalog->prefabs.count; i++) {
        if (pending->updates[i].blueprint)
            pf_blueprint_close(pending->updates[i].blueprint);
        if (pending->published && pending->updates[i].changed)
            pfi_prefab_forget_mentions(store->catalog->prefabs.items[i]);
    }
    if (!pending->published)
        pfi_catalog_truncate(store, pending->known);
    pfi_release(&store->registry.allocator, pending->updates);
    pfi_directory_free(&store->registry.allocator, &pending->directory);
    pfi_schema_release(pending->schema);
}
