/* Taking a snapshot of a store, under the writer's lock. */
#include "store/pack/pack.h"

#include <stdlib.h>

static int compare_prefabs(const void *left, const void *right) {
    return pfi_name_order(((const pfi_stored_prefab *)left)->name,
                          ((const pfi_stored_prefab *)right)->name);
}

static bool wins(const pfi_claim *claim, size_t lowest_rank) {
    return pfi_claim_winner(claim->prefab->state->claims, lowest_rank) == claim;
}

/* Counts the prefab's aliases, and writes them too if it has room. Higher ones come first. */
static void gather_aliases(pfi_stored_prefab *prefab, const pfi_claim *winner,
                           size_t lowest_rank) {
    prefab->alias_count = 0;
    for (const pfi_claim *own = winner, *lower; own; own = lower) {
        for (const pfi_claim *alias = own->next_alias; alias; alias = alias->next_alias) {
            if (!wins(alias, lowest_rank))
                continue;
            if (prefab->aliases)
                prefab->aliases[prefab->alias_count] = alias->prefab->name;
            prefab->alias_count++;
        }
        lower = NULL;
        for (const pfi_claim *at = own->prefab->state->claims; at; at = at->next_rival)
            if (at->owner == at && at->layer->rank < own->layer->rank &&
                (!lower || at->layer->rank > lower->layer->rank))
                lower = at;
    }
}

static pf_status copy_prefabs(pfi_contents *contents, const pfi_layer *layer, size_t lowest_rank) {
    for (size_t i = 0; i < layer->prefabs.count; i++) {
        const pfi_claim *own = layer->prefabs.items[i];
        if (!wins(own, lowest_rank))
            continue;
        pfi_stored_prefab *prefab = &contents->prefabs[contents->count++];
        prefab->name = own->prefab->name;
        prefab->source = pfi_source_retain(own->source);
        gather_aliases(prefab, own, lowest_rank);
        prefab->aliases =
            pfi_arena_allocate(&contents->arena, prefab->alias_count, sizeof(pfi_text));
        if (!prefab->aliases)
            return PF_ERROR_MEMORY;
        gather_aliases(prefab, own, lowest_rank);
    }
    return PF_OK;
}

static pf_status copy_layers(pf_store *store, bool patch, pfi_contents *contents) {
    const pf_allocator *allocator = &store->registry.allocator;
    pfi_layer *const *layers = store->catalog->layers.items;
    size_t count = store->catalog->layers.count;
    size_t loaded = count - (count > 0 && layers[count - 1]->topmost);
    size_t first = patch && loaded > 0 ? loaded - 1 : 0;
    contents->schema = pfi_registry_current(&store->registry);
    pfi_layer_types *types = pfi_layers_types(allocator, layers, count);
    if (types)
        contents->types = pfi_declarations_write(allocator, contents->schema, types, count, first);
    pfi_release(allocator, types);
    if (!contents->types)
        return pfi_failure();
    /* A name that wins in any of the layers is loaded. */
    contents->prefabs = pfi_arena_allocate(&contents->arena, store->catalog->loaded.count,
                                           sizeof *contents->prefabs);
    if (!contents->prefabs)
        return PF_ERROR_MEMORY;
    for (size_t at = first; at < count; at++)
        PFI_TRY(copy_prefabs(contents, layers[at], layers[first]->rank));
    qsort(contents->prefabs, contents->count, sizeof *contents->prefabs, compare_prefabs);
    return PF_OK;
}

static pf_status take(pf_store *store, bool patch, pfi_contents *contents) {
    *contents = (pfi_contents){0};
    if (!store)
        return PFI_FAIL_NULL("store");
    contents->arena.allocator = &store->registry.allocator;
    PFI_TRY(pfi_registry_enter(&store->registry));
    pf_status status = copy_layers(store, patch, contents);
    pfi_registry_leave(&store->registry);
    if (status != PF_OK)
        pfi_contents_free(contents);
    return status;
}

pf_status pfi_contents_take(pf_store *store, pfi_contents *contents) {
    return take(store, false, contents);
}

pf_status pfi_contents_take_patch(pf_store *store, pfi_contents *contents) {
    return take(store, true, contents);
}

void pfi_contents_free(pfi_contents *contents) {
    for (size_t i = 0; i < contents->count; i++)
        pfi_source_release(contents->prefabs[i].source);
    pfi_source_release(contents->types);
    pfi_schema_release(contents->schema);
    pfi_arena_free(&contents->arena);
    *contents = (pfi_contents){0};
}
