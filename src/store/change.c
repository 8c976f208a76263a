/* Changing what a store holds: all that can fail comes first, then one short step publishes it. */
#include "store/change.h"

#include "codec/reader.h"
#include "store/catalog.h"
#include "store/declarations.h"
#include "world/blueprint.h"

struct pfi_change {
    pf_store *store;
    pfi_layer *layer; /* the change's own: the new one, or after the commit the one it replaced */
    pfi_layer *replaced;
    pfi_layer **stack; /* the layers as they will be */
    size_t stack_count;
    bool drafted; /* the registry's draft is of this stack */
};

typedef enum placement {
    IN_PLACE,
    ON_TOP,
    TOPMOST
} placement;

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

static pf_status stack_layer(pfi_change *change, const char *name, placement where) {
    const pf_allocator *allocator = &change->store->registry.allocator;
    pfi_catalog *catalog = change->store->catalog;
    size_t count = catalog->layers.count;
    PFI_TRY(PFI_RESERVE(allocator, &catalog->layers, 1));
    change->layer = pfi_layer_create(allocator, name);
    change->stack = (pfi_layer **)pfi_allocate_zeroed(allocator, count + 1, sizeof(pfi_layer *));
    if (!change->layer || !change->stack)
        return PF_ERROR_MEMORY;
    change->layer->topmost = where == TOPMOST;
    bool placed = false;
    for (size_t i = 0; i < count; i++) {
        pfi_layer *old = catalog->layers.items[i];
        bool same = old->topmost == change->layer->topmost && strcmp(old->name, name) == 0;
        if (!placed && (old->topmost || (same && where == IN_PLACE))) {
            change->stack[change->stack_count++] = change->layer;
            placed = true;
        }
        if (same)
            change->replaced = old;
        else
            change->stack[change->stack_count++] = old;
    }
    if (!placed)
        change->stack[change->stack_count++] = change->layer;
    return PF_OK;
}

static pfi_change *begin(pf_store *store, const char *layer, placement where) {
    if (!store || !layer) {
        (void)PFI_FAIL_NULL(store ? "layer" : "store");
        return NULL;
    }
    pfi_change *change = pfi_allocate_zeroed(&store->registry.allocator, 1, sizeof *change);
    if (!change)
        return NULL;
    change->store = store;
    pfi_registry_enter(&store->registry);
    if (stack_layer(change, layer, where) == PF_OK)
        return change;
    end_change(change);
    return NULL;
}

pfi_change *pfi_change_begin(pf_store *store, const char *layer) {
    return begin(store, layer, IN_PLACE);
}

pfi_change *pfi_change_begin_on_top(pf_store *store, const char *layer) {
    return begin(store, layer, ON_TOP);
}

static const pfi_schema *draft_schema(pfi_change *change) {
    pfi_registry *registry = &change->store->registry;
    pfi_layer_types *types =
        pfi_layers_types(&registry->allocator, change->stack, change->stack_count);
    if (!types)
        return NULL;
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

pf_status pfi_change_reserve(pfi_change *change, size_t names) {
    return pfi_layer_reserve(change->layer, names);
}

pf_status pfi_change_add_prefab(pfi_change *change, pfi_text name, pfi_source *source,
                                const pfi_text *aliases, size_t alias_count) {
    return pfi_layer_add_prefab(change->layer, name, source, aliases, alias_count);
}

/* Gives each listing its prefab, and each prefab of the store, by number, its update. */
static update *plan_updates(pf_store *store, const pfi_directory *directory) {
    if (pfi_catalog_enrol(store, directory) != PF_OK)
        return NULL;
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
    for (size_t i = 0; i < change->stack_count; i++)
        catalog->layers.items[i] = change->stack[i];
    catalog->layers.count = change->stack_count;
    change->layer = change->replaced;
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

static pf_status read_aliases(pfi_arena *arena, const msgpack_object *list, pfi_text **aliases,
                              size_t *count) {
    if (!list || list->type == MSGPACK_OBJECT_NIL)
        return PF_OK;
    if (list->type != MSGPACK_OBJECT_ARRAY)
        return PFI_FAIL(PF_ERROR_FORMAT, "'aliases' is %s, not an array",
                        pfi_packed_kind_name(list));
    *aliases = pfi_arena_allocate(arena, list->via.array.size, sizeof **aliases);
    if (!*aliases)
        return PF_ERROR_MEMORY;
    for (; *count < list->via.array.size; ++*count) {
        const msgpack_object *alias = &list->via.array.ptr[*count];
        if (alias->type != MSGPACK_OBJECT_STR)
            return PFI_FAIL(PF_ERROR_FORMAT, "an alias is %s, not a string",
                            pfi_packed_kind_name(alias));
        (*aliases)[*count] = pfi_packed_text(alias);
    }
    return PF_OK;
}

static pf_status add_with_listed_aliases(pfi_layer *layer, pfi_text name, pfi_source *source) {
    pfi_reader reader = {0};
    pfi_arena arena = {.allocator = layer->arena.allocator};
    msgpack_object root;
    pfi_text *aliases = NULL;
    size_t count = 0;
    pf_status status = pfi_read(&reader, source->bytes, source->size, &root);
    if (status == PF_OK)
        status = read_aliases(&arena, pfi_packed_find(&root, "aliases"), &aliases, &count);
    if (status == PF_OK)
        status = pfi_layer_add_prefab(layer, name, source, aliases, count);
    pfi_arena_free(&arena);
    pfi_reader_free(&reader);
    return status;
}

pf_status pfi_store_put(pf_store *store, pfi_text name, pfi_source *source) {
    if (!store || !source)
        return PFI_FAIL_NULL(store ? "source" : "store");
    PFI_TRY(pfi_prefab_name_check(name));
    pfi_change *change = begin(store, "", TOPMOST);
    if (!change)
        return pf_last_error()->status;
    /* This layer declares no types, so the schema stays. */
    change->drafted = true;
    pf_status status =
        change->replaced ? pfi_layer_copy_prefabs(change->layer, change->replaced, name) : PF_OK;
    if (status == PF_OK)
        status = add_with_listed_aliases(change->layer, name, source);
    if (status == PF_OK)
        status = apply(change);
    end_change(change);
    return status;
}
