/* The blueprints that a store keeps for the next caller, oldest first, and how much they take. */
#include "store/catalog/catalog.h"
#include "store/catalog/notes.h"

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
        catalog->compiled_weight -= pfi_notes_of(old)->weight;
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
        catalog->compiled_weight += pfi_notes_of(blueprint)->weight;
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

pf_store_memory pf_store_measure(const pf_store *store) {
    if (!store) {
        (void)PFI_FAIL_NULL("store");
        return (pf_store_memory){0};
    }
    const pfi_catalog *catalog = store->catalog;
    pfi_lock_enter(catalog->lock);
    pf_store_memory memory = {catalog->loaded.count, catalog->compiled, catalog->source_bytes,
                              catalog->compiled_bytes};
    pfi_lock_leave(catalog->lock);
    return memory;
}
