/* Changing what a store holds: all that can fail comes first, then one short step publishes it. */
#include "store/change.h"

#include "store/catalog.h"
#include "store/declarations.h"
#include "world/blueprint.h"

struct pfi_change {
    pf_store *store;
    pfi_layer *layer;  /* the change's own: the new one, or after the commit the one it replaced */
    pfi_layer **stack; /* the layers as they will be */
    size_t stack_count, position;
    bool drafted; /* the registry's draft is of this stack */
};

/* What a commit does to one prefab. */
typedef struct update {
    pfi_source *source;
    bool unchanged;
    pf_blueprint *outdated;
} update;

static void end_change(pfi_change *change) {
    pfi_registry *registry = &change->store->registry;
    pfi_registry_leave(registry);
    pfi_layer_destroy(change->layer);
    pfi_release(&registry->allocator, (void *)change->stack);
    pfi_release(&registry->allocator, change);
}

static pf_status stack_layer(pfi_change *change, const char *name) {
    const pf_allocator *allocator = &change->store->registry.allocator;
    pfi_catalog *catalog = change->store->catalog;
    size_t count = catalog->layers.count;
    PFI_TRY(PFI_RESERVE(allocator, &catalog->layers, 1));
    change->layer = pfi_layer_create(allocator, name);
    change->stack = (pfi_layer **)pfi_allocate_zeroed(allocator, count + 1, sizeof(pfi_layer *));
    if (!change->layer || !change->stack)
        return PF_ERROR_MEMORY;
    change->position = count;
    for (size_t i = 0; i < count; i++) {
        change->stack[i] = catalog->layers.items[i];
        if (strcmp(change->stack[i]->name, name) == 0)
            change->position = i;
    }
    change->stack[change->position] = change->layer;
    change->stack_count = change->position == count ? count + 1 : count;
    return PF_OK;
}

pfi_change *pfi_change_begin(pf_store *store, const char *layer) {
    if (!store || !layer) {
        (void)PFI_FAIL_NULL(store ? "layer" : "store");
        return NULL;
    }
    pfi_change *change = pfi_allocate_zeroed(&store->registry.allocator, 1, sizeof *change);
    if (!change)
        return NULL;
    change->store = store;
    pfi_registry_enter(&store->registry);
    if (stack_layer(change, layer) == PF_OK)
        return change;
    end_change(change);
    return NULL;
}

static const pfi_schema *draft_schema(pfi_change *change) {
    pfi_registry *registry = &change->store->registry;
    pfi_layer_types *types =
        pfi_allocate_zeroed(&registry->allocator, change->stack_count, sizeof *types);
    if (!types)
        return NULL;
    for (size_t i = 0; i < change->stack_count; i++)
        types[i] = (pfi_layer_types){change->stack[i]->types.items, change->stack[i]->types.count};
    const pfi_schema *schema = pfi_declarations_draft(registry, types, change->stack_count);
    pfi_release(&registry->allocator, types);
    change->drafted = schema != NULL;
    return schema;
}

const pfi_schema *pfi_change_set_types(pfi_change *change, pfi_source *const *sources,
                                       size_t count) {
    change->drafted = false;
    if (pfi_layer_set_types(change->layer, sources, count) != PF_OK)
        return NULL;
    return draft_schema(change);
}

pf_status pfi_change_add_prefab(pfi_change *change, pfi_text name, pfi_source *source,
                                const pfi_text *aliases, size_t alias_count) {
    return pfi_layer_add_prefab(change->layer, name, source, aliases, alias_count);
}

/* Gives each listing its prefab, and each prefab of the store, by number, its update. */
static update *plan_updates(pf_store *store, const pfi_directory *directory) {
    for (size_t i = 0; i < directory->prefab_count; i++) {
        pfi_listing *listing = &directory->listings[i];
        listing->prefab = pfi_catalog_enrol(store, listing->claim);
        if (!listing->prefab)
            return NULL;
    }
    update *updates = pfi_allocate_zeroed(&store->registry.allocator,
                                          store->catalog->prefabs.count, sizeof *updates);
    for (size_t i = 0; updates && i < directory->prefab_count; i++) {
        const pfi_listing *listing = &directory->listings[i];
        const pfi_source *old = listing->prefab->state->source;
        updates[listing->prefab->number] = (update){
            .source = listing->claim->source,
            .unchanged = old && pfi_source_same(old, listing->claim->source),
        };
    }
    return updates;
}

/* Swaps `directory` for the catalog's. The registry raises the epoch under the catalog's lock, so
 * whoever sees the new epoch finds the new prefabs. */
static pf_status publish(pf_store *store, pfi_directory *directory, update *updates) {
    pfi_catalog *catalog = store->catalog;
    pfi_lock_enter(catalog->lock);
    pf_status status = pfi_registry_commit(&store->registry);
    if (status == PF_OK) {
        pfi_schema *schema = pfi_registry_current(&store->registry);
        for (size_t i = 0; i < catalog->prefabs.count; i++) {
            pfi_prefab_state *state = catalog->prefabs.items[i]->state;
            state->source = updates[i].source;
            if (state->blueprint &&
                (!updates[i].unchanged || state->blueprint->schema != schema)) {
                updates[i].outdated = state->blueprint;
                state->blueprint = NULL;
            }
        }
        pfi_schema_release(schema);
        pfi_directory old = catalog->directory;
        catalog->directory = *directory;
        *directory = old;
    }
    pfi_lock_leave(catalog->lock);
    return status;
}

static void hand_over_layer(pfi_change *change) {
    pfi_catalog *catalog = change->store->catalog;
    pfi_layer **place = &catalog->layers.items[change->position];
    pfi_layer *replaced = change->position < catalog->layers.count ? *place : NULL;
    *place = change->layer;
    catalog->layers.count = change->stack_count;
    change->layer = replaced;
}

static pf_status apply(pfi_change *change) {
    pf_store *store = change->store;
    const pf_allocator *allocator = &store->registry.allocator;
    if (!change->drafted && !draft_schema(change))
        return pf_last_error()->status;
    pfi_directory directory;
    PFI_TRY(pfi_directory_build(allocator, change->stack, change->stack_count, &directory));

    size_t known = store->catalog->prefabs.count;
    update *updates = plan_updates(store, &directory);
    pf_status status = updates ? publish(store, &directory, updates) : PF_ERROR_MEMORY;
    if (status == PF_OK) {
        hand_over_layer(change);
        for (size_t i = 0; i < known; i++)
            if (updates[i].outdated)
                pf_blueprint_close(updates[i].outdated);
    } else {
        pfi_catalog_truncate(store, known);
    }
    pfi_release(allocator, updates);
    pfi_directory_free(allocator, &directory);
    return status;
}

pf_status pfi_change_commit(pfi_change *change) {
    pf_status status = apply(change);
    end_change(change);
    return status;
}

void pfi_change_abandon(pfi_change *change) {
    if (change)
        end_change(change);
}
