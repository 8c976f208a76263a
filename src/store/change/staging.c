/* Planning a change to each name that it touches, and the one short step that publishes it. */
#include "store/change/staging.h"

#include "types/types.h"

pfi_update *pfi_pending_touch(pfi_pending *pending, pf_prefab *prefab) {
    pfi_prefab_state *state = prefab->state;
    if (!state->update.touched) {
        state->update =
            (pfi_update){.meaning = state->meaning, .source = state->source, .touched = true};
        *(pending->last_touched ? &pending->last_touched->state->update.next_touched
                                : &pending->first_touched) = prefab;
        pending->last_touched = prefab;
    }
    return &state->update;
}

static void touch_names(pfi_pending *pending, const pfi_claim *own) {
    for (const pfi_claim *claim = own; claim; claim = claim->next_alias)
        pfi_pending_touch(pending, claim->prefab);
}

static void link_claims(pfi_claim *own) {
    for (pfi_claim *claim = own; claim; claim = claim->next_alias) {
        claim->next_rival = claim->prefab->state->claims;
        claim->prefab->state->claims = claim;
    }
}

static void unlink_claims(const pfi_claim *own) {
    for (const pfi_claim *claim = own; claim; claim = claim->next_alias) {
        pfi_claim **link = &claim->prefab->state->claims;
        while (*link != claim)
            link = &(*link)->next_rival;
        *link = claim->next_rival;
    }
}

static void rank_layers(pfi_layer *const *layers, size_t count) {
    for (size_t i = 0; i < count; i++)
        layers[i]->rank = i + 1;
}

static void dismiss_lost_layers(const pfi_pending *pending) {
    const pfi_catalog *catalog = pending->store->catalog;
    for (size_t i = 0; i < catalog->layers.count; i++)
        catalog->layers.items[i]->rank = 0;
    rank_layers(pending->layers, pending->layer_count);
    for (size_t i = 0; i < catalog->layers.count; i++) {
        const pfi_layer *layer = catalog->layers.items[i];
        for (size_t at = 0; layer->rank == 0 && at < layer->prefabs.count; at++)
            pfi_claim_dismiss(layer->prefabs.items[at]);
    }
}

static bool same_bytes(const pfi_source *a, const pfi_source *b) {
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

/* What was put gives way to a version that is loaded later, unless that is hidden or no news. */
static void overtake_put(const pfi_claim *loaded) {
    pfi_claim *put = NULL;
    for (pfi_claim *rival = loaded->prefab->state->claims; rival; rival = rival->next_rival) {
        if (rival == loaded || rival->owner != rival)
            continue;
        if (rival->layer->topmost)
            put = rival;
        else if (rival->leaving ? same_bytes(rival->source, loaded->source)
                                : rival->layer->rank > loaded->layer->rank)
            return;
    }
    if (put)
        pfi_claim_dismiss(put);
}

static void touch_all(pfi_pending *pending) {
    const pfi_catalog *catalog = pending->store->catalog;
    dismiss_lost_layers(pending);
    for (size_t i = 0; pending->arriving && i < pending->arriving->prefabs.count; i++) {
        pfi_claim *own = pending->arriving->prefabs.items[i];
        link_claims(own);
        touch_names(pending, own);
        if (!own->layer->topmost)
            overtake_put(own);
    }
    for (size_t i = 0; i < catalog->layers.count; i++)
        for (pfi_claim *own = catalog->layers.items[i]->leaving; own; own = own->next_leaving)
            touch_names(pending, own);
}

/* Whether the name comes to mean anything else. */
static bool resolve(pfi_pending *pending, pfi_prefab_state *state) {
    pfi_update *update = &state->update;
    const pfi_claim *winner = pfi_claim_winner(state->claims, 1);
    update->meaning = winner ? winner->owner->prefab : NULL;
    update->source = winner && winner->owner == winner ? winner->source : NULL;
    update->affected = update->changed = state->source && update->source
                                             ? !pfi_source_same(state->source, update->source)
                                             : state->source != update->source;
    bool differs = update->changed || update->meaning != state->meaning;
    pending->displaces |= differs && state->meaning;
    return differs;
}

pf_status pfi_pending_plan(pfi_pending *pending) {
    pf_store *store = pending->store;
    pending->known = store->catalog->prefabs.count;
    pfi_schema *current = pfi_registry_current(&store->registry);
    pending->schema = pfi_schema_retain(pending->draft ? pending->draft : current);
    pending->new_schema = pending->schema != current;
    pfi_schema_release(current);

    PFI_TRY(PFI_RESERVE(&store->registry.allocator, &store->catalog->layers, 1));
    if (pending->arriving) {
        PFI_TRY(pfi_layer_prepare_amendment(pending->arriving));
        PFI_TRY(pfi_catalog_enrol(store, pending->arriving));
        pending->enrolled = true;
    }
    touch_all(pending);
    bool differs = pending->new_schema || !pending->same_types;
    for (pf_prefab *at = pending->first_touched; at; at = at->state->update.next_touched) {
        differs |= resolve(pending, at->state);
        const pf_prefab *meaning = at->state->update.meaning;
        PFI_TRY(pfi_aliases_stage(&store->registry, at->name,
                                  meaning && meaning != at ? &meaning->name : NULL));
    }
    pending->old_epoch = atomic_load(&store->registry.epoch);
    pending->epoch = pending->old_epoch + differs;
    return PF_OK;
}

static void update_prefab(const pfi_pending *pending, pf_prefab *prefab) {
    pfi_prefab_state *state = prefab->state;
    pfi_update *update = &state->update;
    state->meaning = update->meaning;
    pfi_catalog_set_source(prefab, update->source);
    if (update->affected)
        state->checked = state->failed_at = 0;
    if (update->failed)
        state->failed_at = pending->epoch;
    if (update->blueprint || update->changed)
        update->blueprint = pfi_catalog_set_blueprint(prefab, update->blueprint, pending->epoch);
}

/* Readers hold no layer, but only sources, so this needs no more than the writer's lock. */
static void hand_over_layers(const pfi_pending *pending) {
    pfi_catalog *catalog = pending->store->catalog;
    for (size_t i = 0; i < catalog->layers.count; i++) {
        pfi_layer *layer = catalog->layers.items[i];
        for (const pfi_claim *own = layer->leaving; own; own = own->next_leaving)
            unlink_claims(own);
        if (layer->rank == 0)
            pfi_layer_destroy(layer);
        else
            pfi_layer_remove_dismissed(layer);
    }
    if (pending->arriving)
        pfi_layer_amend(pending->arriving);
    for (size_t i = 0; i < pending->layer_count; i++)
        pending->layers[i]->in_store = true;
    memmove((void *)catalog->layers.items, (void *)pending->layers,
            pending->layer_count * sizeof(pfi_layer *));
    catalog->layers.count = pending->layer_count;
}

static size_t source_bytes_of(const pfi_pending *pending) {
    const pfi_layer *arriving = pending->arriving;
    size_t bytes = arriving && arriving->amended ? pfi_layer_source_bytes(arriving) : 0;
    for (size_t i = 0; i < pending->layer_count; i++)
        bytes += pfi_layer_source_bytes(pending->layers[i]);
    return bytes;
}

/* The registry raises the epoch under the catalog's lock, so whoever sees the new epoch finds the
 * new prefabs. Where nothing differs the sources are still swapped, as lines may have moved. */
pf_status pfi_pending_publish(pfi_pending *pending) {
    pfi_catalog *catalog = pending->store->catalog;
    size_t source_bytes = source_bytes_of(pending);
    pfi_lock_enter(catalog->lock);
    pf_status status = pending->epoch == pending->old_epoch
                           ? PF_OK
                           : pfi_registry_commit(&pending->store->registry);
    if (status == PF_OK) {
        for (pf_prefab *at = pending->first_touched; at; at = at->state->update.next_touched)
            update_prefab(pending, at);
        if (!pending->traced && pending->epoch != pending->old_epoch)
            catalog->floor = pending->epoch;
        else if (catalog->epoch != pending->old_epoch)
            catalog->floor = pending->old_epoch;
        catalog->epoch = pending->epoch;
        catalog->source_bytes = source_bytes;
        if (pending->arriving && !pending->arriving->topmost)
            catalog->compared_names = 0;
    }
    pfi_lock_leave(catalog->lock);
    PFI_TRY(status);
    pending->published = true;
    hand_over_layers(pending);
    return PF_OK;
}

static void take_back(const pfi_pending *pending) {
    const pfi_catalog *catalog = pending->store->catalog;
    for (size_t i = 0; pending->enrolled && i < pending->arriving->prefabs.count; i++)
        unlink_claims(pending->arriving->prefabs.items[i]);
    for (size_t i = 0; i < catalog->layers.count; i++)
        pfi_layer_keep_dismissed(catalog->layers.items[i]);
    rank_layers(catalog->layers.items, catalog->layers.count);
    pfi_catalog_truncate(pending->store, pending->known);
}

void pfi_pending_free(pfi_pending *pending) {
    for (pf_prefab *at = pending->first_touched; at;) {
        pfi_update update = at->state->update;
        at->state->update = (pfi_update){0};
        pf_blueprint_close(update.blueprint);
        if (pending->published && update.changed)
            pfi_prefab_forget_mentions(at);
        at = update.next_touched;
    }
    if (pending->published)
        pfi_catalog_shed_blueprints(pending->store);
    else
        take_back(pending);
    pfi_schema_release(pending->schema);
}
