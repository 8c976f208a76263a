/* Staging a change to each name that it touches, and the one short step that publishes it. */
#include "store/change/staging.h"

const pfi_schema *pfi_change_stage_types(pfi_change *change) {
    pfi_registry *registry = &change->store->registry;
    pfi_layer_types *types =
        pfi_layers_types(&registry->allocator, change->stack, change->stack_count);
    if (types)
        change->schema = pfi_declarations_try(registry, types, change->stack_count, change->log);
    pfi_release(&registry->allocator, types);
    return change->schema;
}

static void touch_names(const pfi_claim *own) {
    for (const pfi_claim *claim = own; claim; claim = claim->next_alias)
        pfi_catalog_touch(claim->prefab);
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

static void dismiss_lost_layers(const pfi_change *change) {
    const pfi_catalog *catalog = change->store->catalog;
    for (size_t i = 0; i < catalog->layers.count; i++)
        catalog->layers.items[i]->rank = 0;
    rank_layers(change->stack, change->stack_count);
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

static void touch_all(pfi_change *change) {
    const pfi_catalog *catalog = change->store->catalog;
    dismiss_lost_layers(change);
    for (size_t i = 0; change->layer && i < change->layer->prefabs.count; i++) {
        pfi_claim *own = change->layer->prefabs.items[i];
        link_claims(own);
        touch_names(own);
        if (!own->layer->topmost)
            overtake_put(own);
    }
    for (size_t i = 0; i < catalog->layers.count; i++)
        for (pfi_claim *own = catalog->layers.items[i]->leaving; own; own = own->next_leaving)
            touch_names(own);
}

/* Whether the name comes to mean anything else. */
static bool resolve(pfi_change *change, pfi_prefab_state *state) {
    pfi_update *update = &state->update;
    const pfi_claim *winner = pfi_claim_winner(state->claims, 1);
    update->meaning = winner ? winner->owner->prefab : NULL;
    update->source = winner && winner->owner == winner ? winner->source : NULL;
    update->affected = update->changed = state->source && update->source
                                             ? !pfi_source_same(state->source, update->source)
                                             : state->source != update->source;
    bool differs = update->changed || update->meaning != state->meaning;
    change->displaces |= differs && state->meaning;
    return differs;
}

static bool declares_the_same(const pfi_layer *layer, const pfi_layer *previous) {
    if (!layer || !previous)
        return false;
    bool same = previous->types.count == layer->types.count;
    for (size_t i = 0; same && i < layer->types.count; i++)
        same = pfi_source_same(previous->types.items[i], layer->types.items[i]);
    return same || layer->amended;
}

pf_status pfi_change_stage_names(pfi_change *change) {
    pf_store *store = change->store;
    pfi_layer *layer = change->layer;
    change->known = store->catalog->prefabs.count;
    if (layer) {
        PFI_TRY(PFI_RESERVE(&store->registry.allocator, &store->catalog->layers, 1));
        if (layer->amended)
            PFI_TRY(pfi_layer_reserve(layer->amended, layer->claims_by_name.count));
        PFI_TRY(pfi_catalog_enrol(store, layer));
        change->enrolled = true;
    }
    touch_all(change);
    bool differs = change->new_schema || !declares_the_same(layer, change->previous);
    for (pf_prefab *at = store->catalog->first_touched; at; at = at->state->update.next_touched) {
        differs |= resolve(change, at->state);
        const pf_prefab *meaning = at->state->update.meaning;
        PFI_TRY(pfi_aliases_stage(&store->registry, at->name,
                                  meaning && meaning != at ? &meaning->name : NULL));
    }
    change->old_epoch = atomic_load(&store->registry.epoch);
    change->epoch = change->old_epoch + differs;
    return PF_OK;
}

static void update_prefab(const pfi_change *change, pf_prefab *prefab) {
    pfi_prefab_state *state = prefab->state;
    pfi_update *update = &state->update;
    state->meaning = update->meaning;
    pfi_catalog_set_source(prefab, update->source);
    if (update->affected)
        state->checked = state->failed_at = 0;
    if (update->failed)
        state->failed_at = change->epoch;
    if (update->blueprint || update->changed)
        update->blueprint = pfi_catalog_set_blueprint(prefab, update->blueprint, change->epoch);
}

/* Readers hold no layer, but only sources, so this needs no more than the writer's lock. */
static void hand_over_layers(const pfi_change *change) {
    pfi_catalog *catalog = change->store->catalog;
    for (size_t i = 0; i < catalog->layers.count; i++) {
        pfi_layer *layer = catalog->layers.items[i];
        for (const pfi_claim *own = layer->leaving; own; own = own->next_leaving)
            unlink_claims(own);
        if (layer->rank == 0)
            pfi_layer_destroy(layer);
        else
            pfi_layer_remove_dismissed(layer);
    }
    if (change->layer && change->layer->amended)
        pfi_layer_amend(change->layer);
    memmove((void *)catalog->layers.items, (void *)change->stack,
            change->stack_count * sizeof(pfi_layer *));
    catalog->layers.count = change->stack_count;
}

static size_t source_bytes_of(const pfi_change *change) {
    const pfi_layer *arriving = change->layer;
    size_t bytes = arriving && arriving->amended ? pfi_layer_source_bytes(arriving) : 0;
    for (size_t i = 0; i < change->stack_count; i++)
        bytes += pfi_layer_source_bytes(change->stack[i]);
    return bytes;
}

/* The registry raises the epoch under the catalog's lock, so whoever sees the new epoch finds the
 * new prefabs. Where nothing differs the sources are still swapped, as lines may have moved. */
pf_status pfi_change_publish(pfi_change *change) {
    pfi_catalog *catalog = change->store->catalog;
    size_t source_bytes = source_bytes_of(change);
    pfi_lock_enter(catalog->lock);
    /* An unload brings no layer, or one that only keeps types, and asks no world to migrate. */
    bool migrates = change->layer && !change->layer->unloaded;
    pf_status status = change->epoch == change->old_epoch
                           ? PF_OK
                           : pfi_registry_commit(&change->store->registry, migrates);
    if (status == PF_OK) {
        for (pf_prefab *at = catalog->first_touched; at; at = at->state->update.next_touched)
            update_prefab(change, at);
        if (!change->traced && change->epoch != change->old_epoch)
            catalog->floor = change->epoch;
        else if (catalog->epoch != change->old_epoch)
            catalog->floor = change->old_epoch;
        catalog->epoch = change->epoch;
        catalog->source_bytes = source_bytes;
        if (change->layer && !change->layer->topmost)
            catalog->compared_names = 0;
    }
    pfi_lock_leave(catalog->lock);
    PFI_TRY(status);
    hand_over_layers(change);
    return PF_OK;
}

static void take_back(const pfi_change *change) {
    const pfi_catalog *catalog = change->store->catalog;
    for (size_t i = 0; change->enrolled && i < change->layer->prefabs.count; i++)
        unlink_claims(change->layer->prefabs.items[i]);
    for (size_t i = 0; i < catalog->layers.count; i++)
        pfi_layer_keep_dismissed(catalog->layers.items[i]);
    rank_layers(catalog->layers.items, catalog->layers.count);
    pfi_catalog_truncate(change->store, change->known);
}

void pfi_change_unstage(pfi_change *change, bool published) {
    pfi_catalog *catalog = change->store->catalog;
    for (pf_prefab *at = catalog->first_touched; at;) {
        pfi_update update = at->state->update;
        at->state->update = (pfi_update){0};
        pf_blueprint_close(update.blueprint);
        if (published && update.changed)
            pfi_prefab_unlink(at);
        at = update.next_touched;
    }
    catalog->first_touched = catalog->last_touched = NULL;
    if (published)
        pfi_catalog_shed_blueprints(change->store);
    else
        take_back(change);
}
