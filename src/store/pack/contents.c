/* Taking a snapshot of a store, under the writer's lock. */
#include "store/pack/contents.h"

#include "store/catalog/catalog.h"
#include "store/document/declarations.h"

#include <stdlib.h>

static int compare_prefabs(const void *left, const void *right) {
    return pfi_name_order(((const pfi_stored_prefab *)left)->name,
                          ((const pfi_stored_prefab *)right)->name);
}

/* The layers from one rank up. */
typedef struct selection {
    pfi_layer *const *layers;
    size_t count;
} selection;

static bool wins(selection from, const pfi_claim *claim) {
    return pfi_claim_winner(claim->prefab->state->claims, from.layers[0]->rank) == claim;
}

/* Counts each prefab's aliases, and writes them too where it has room. Higher ones come first. */
static void gather_aliases(pfi_contents *contents, selection from) {
    for (size_t at = from.count; at-- > 0;) {
        for (size_t i = 0; i < from.layers[at]->prefabs.count; i++) {
            const pfi_claim *own = from.layers[at]->prefabs.items[i];
            pfi_stored_prefab *owner =
                own->next_alias
                    ? bsearch(&(pfi_stored_prefab){.name = own->name}, contents->prefabs,
                              contents->count, sizeof *owner, compare_prefabs)
                    : NULL;
            for (const pfi_claim *alias = own->next_alias; owner && alias;
                 alias = alias->next_alias) {
                if (!wins(from, alias))
                    continue;
                if (owner->aliases)
                    owner->aliases[owner->alias_count] = alias->prefab->name;
                owner->alias_count++;
            }
        }
    }
}

static pf_status copy_prefabs(pfi_contents *contents, selection from) {
    size_t room = 0;
    for (size_t at = 0; at < from.count; at++)
        room += from.layers[at]->prefabs.count;
    contents->prefabs = pfi_arena_allocate(&contents->arena, room, sizeof *contents->prefabs);
    if (!contents->prefabs)
        return PF_ERROR_MEMORY;
    for (size_t at = 0; at < from.count; at++) {
        for (size_t i = 0; i < from.layers[at]->prefabs.count; i++) {
            const pfi_claim *own = from.layers[at]->prefabs.items[i];
            if (wins(from, own))
                contents->prefabs[contents->count++] = (pfi_stored_prefab){
                    .name = own->prefab->name, .source = pfi_source_retain(own->source)};
        }
    }
    qsort(contents->prefabs, contents->count, sizeof *contents->prefabs, compare_prefabs);
    gather_aliases(contents, from);
    for (size_t i = 0; i < contents->count; i++) {
        pfi_stored_prefab *prefab = &contents->prefabs[i];
        prefab->aliases =
            pfi_arena_allocate(&contents->arena, prefab->alias_count, sizeof(pfi_text));
        prefab->alias_count = 0;
        if (!prefab->aliases)
            return PF_ERROR_MEMORY;
    }
    gather_aliases(contents, from);
    return PF_OK;
}

static pf_status copy_layers(pf_store *store, bool patch, pfi_contents *contents) {
    const pf_allocator *allocator = &store->registry.allocator;
    pfi_layer *const *layers = store->catalog->layers.items;
    size_t count = store->catalog->layers.count;
    size_t loaded = count - (count > 0 && layers[count - 1]->topmost);
    size_t first = patch && loaded > 0 ? loaded - 1 : 0;
    contents->schema = pfi_registry_current(&store->registry);
    contents->types = pfi_declarations_write(allocator, contents->schema, layers, count, first);
    if (!contents->types)
        return pfi_failure();
    return copy_prefabs(contents, (selection){count ? layers + first : NULL, count - first});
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

pfi_source *pfi_prefab_source(pf_prefab *prefab) {
    pfi_lock *lock = prefab->store->catalog->lock;
    pfi_lock_enter(lock);
    pfi_source *source = prefab->state->source ? pfi_source_retain(prefab->state->source) : NULL;
    pfi_lock_leave(lock);
    if (!source)
        (void)pfi_fail_unloaded(prefab);
    return source;
}
