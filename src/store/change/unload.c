/* Unloading layers and prefabs. Each is a change in which no prefab arrives. */
#include "store/change/staging.h"

/* What becomes of the types of unloaded layers. Each is tried in turn. */
typedef enum dropping {
    DROP_ALL,
    DROP_OWN,
    DROP_NONE
} dropping;

/* They are copied, so that they do not keep the whole of a pack. */
static pf_status keep_types(pfi_change *change, const pfi_layer *old) {
    const pf_allocator *allocator = old->arena.allocator;
    pfi_layer *layer = change->layer = pfi_layer_create(allocator, old->name);
    if (!layer)
        return PF_ERROR_MEMORY;
    change->stack[change->stack_count++] = layer;
    layer->unloaded = true;
    PFI_TRY(PFI_RESERVE(allocator, &layer->types, old->types.count));
    for (size_t i = 0; i < old->types.count; i++) {
        const pfi_source *from = old->types.items[i];
        pfi_source *copy = pfi_source_create(allocator, from->file, from->bytes, from->size,
                                             from->marks, from->mark_count);
        if (!copy)
            return pfi_failure();
        layer->types.items[layer->types.count++] = copy;
    }
    return PF_OK;
}

static pf_status remove_layer(pfi_change *change, const pfi_layer *unwanted, dropping types) {
    const pfi_catalog *catalog = change->store->catalog;
    change->stack = (pfi_layer **)pfi_allocate_zeroed(&change->store->registry.allocator,
                                                      catalog->layers.count, sizeof(pfi_layer *));
    if (!change->stack)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < catalog->layers.count; i++) {
        pfi_layer *layer = catalog->layers.items[i];
        if (layer == unwanted && types == DROP_NONE)
            PFI_TRY(keep_types(change, layer));
        else if (layer != unwanted && !(layer->unloaded && types == DROP_ALL))
            change->stack[change->stack_count++] = layer;
    }
    return pfi_change_apply(change, NULL);
}

static const pfi_layer *find_layer(const pfi_catalog *catalog, const char *name,
                                   const char *path) {
    const pfi_layer *found = NULL;
    for (size_t i = 0; i < catalog->layers.count; i++) {
        const pfi_layer *layer = catalog->layers.items[i];
        if (layer->unloaded || layer->topmost)
            continue;
        if (strcmp(layer->name, name) == 0)
            return layer;
        if (path && layer->path && strcmp(layer->path, path) == 0)
            found = layer;
    }
    return found;
}

static pf_status unload_layer(pf_store *store, const pfi_layer *layer) {
    pfi_saved_error before;
    pfi_error_save(&before);
    for (int types = DROP_ALL;; types++) {
        /* It has no log, as there is another way to try. */
        pfi_change change = {.store = store};
        pf_status status = remove_layer(&change, layer, (dropping)types);
        pfi_layer_destroy(change.layer);
        pfi_release(&store->registry.allocator, (void *)change.stack);
        pfi_registry_abandon(&store->registry);
        if (status == PF_OK)
            pfi_error_restore(&before);
        if (status == PF_OK || status == PF_ERROR_MEMORY || types == DROP_NONE)
            return status;
    }
}

pf_status pfi_store_unload(pf_store *store, const char *name, const char *path) {
    PFI_TRY(pfi_registry_enter(&store->registry));
    const pfi_layer *layer = find_layer(store->catalog, name, path);
    pf_status status = layer ? unload_layer(store, layer) : PF_ERROR_NOT_FOUND;
    pfi_registry_leave(&store->registry);
    if (layer)
        return status;
    return path ? PFI_FAIL(status, "'%s' is not loaded", path)
                : PFI_FAIL(status, "the pack is not loaded from memory");
}

/* From every layer, or a lower one's version would take its place. Their folders then have a file
 * that they lack, so the next load reads all. */
static pf_status remove_prefab(const pf_prefab *prefab) {
    const pfi_catalog *catalog = prefab->store->catalog;
    if (!prefab->state->source)
        return pfi_fail_unloaded(prefab);
    for (pfi_claim *claim = prefab->state->claims; claim; claim = claim->next_rival) {
        if (claim->owner != claim)
            continue;
        pfi_claim_dismiss(claim);
        pfi_schema_release(claim->layer->schema);
        claim->layer->schema = NULL;
    }
    pfi_change change = {.store = prefab->store,
                         .stack = catalog->layers.items,
                         .stack_count = catalog->layers.count,
                         .keeps_types = true};
    return pfi_change_apply(&change, NULL);
}

pf_status pf_prefab_unload(pf_prefab *prefab) {
    if (!prefab)
        return PFI_FAIL_NULL("prefab");
    PFI_TRY(pfi_registry_enter(&prefab->store->registry));
    pf_status status = remove_prefab(prefab);
    pfi_registry_leave(&prefab->store->registry);
    return status;
}
