/* Taking a snapshot of a store, under the writer's lock. */
#include "store/contents.h"

#include "store/catalog.h"
#include "store/declarations.h"

static pf_status copy_text(pfi_arena *arena, pfi_text text, pfi_text *copy) {
    *copy = (pfi_text){pfi_arena_duplicate(arena, text.data, text.length), text.length};
    return copy->data ? PF_OK : PF_ERROR_MEMORY;
}

static pfi_stored_prefab *owner_of(pfi_contents *contents, const pfi_directory *directory,
                                   size_t alias) {
    const pfi_listing *owner = pfi_directory_owner(directory, &directory->listings[alias]);
    return &contents->prefabs[owner - directory->listings];
}

static pf_status copy_aliases(pfi_contents *contents, const pfi_directory *directory) {
    size_t first = directory->prefab_count, end = directory->listings_by_name.count;
    pfi_text *aliases = pfi_arena_allocate(&contents->arena, end - first, sizeof *aliases);
    if (!aliases)
        return PF_ERROR_MEMORY;
    for (size_t i = first; i < end; i++)
        owner_of(contents, directory, i)->alias_count++;
    for (size_t i = 0; i < contents->count; i++) {
        contents->prefabs[i].aliases = aliases;
        aliases += contents->prefabs[i].alias_count;
        contents->prefabs[i].alias_count = 0;
    }
    for (size_t i = first; i < end; i++) {
        pfi_stored_prefab *owner = owner_of(contents, directory, i);
        PFI_TRY(copy_text(&contents->arena, directory->listings[i].claim->name,
                          &owner->aliases[owner->alias_count++]));
    }
    return PF_OK;
}

static pf_status copy_prefabs(pfi_contents *contents, const pfi_directory *directory) {
    contents->prefabs =
        pfi_arena_allocate(&contents->arena, directory->prefab_count, sizeof *contents->prefabs);
    if (!contents->prefabs)
        return PF_ERROR_MEMORY;
    for (; contents->count < directory->prefab_count; contents->count++) {
        const pfi_claim *claim = directory->listings[contents->count].claim;
        pfi_stored_prefab *prefab = &contents->prefabs[contents->count];
        PFI_TRY(copy_text(&contents->arena, claim->name, &prefab->name));
        prefab->source = pfi_source_retain(claim->source);
    }
    return copy_aliases(contents, directory);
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
    if (first == 0)
        return copy_prefabs(contents, &store->catalog->directory);
    pfi_directory directory;
    PFI_TRY(pfi_directory_build(allocator, layers + first, count - first, &directory));
    pf_status status = copy_prefabs(contents, &directory);
    pfi_directory_free(allocator, &directory);
    return status;
}

static pf_status take(pf_store *store, bool patch, pfi_contents *contents) {
    *contents = (pfi_contents){0};
    if (!store)
        return PFI_FAIL_NULL("store");
    contents->arena.allocator = &store->registry.allocator;
    pfi_registry_enter(&store->registry);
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
