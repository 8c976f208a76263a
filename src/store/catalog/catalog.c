/* The catalog: a store's prefabs, and finding them by name. */
#include "store/catalog/catalog.h"

#include <stdlib.h>

#define NAMES_PER_VISIT 256
/* One rename can break every prefab, and a program may ask for many names that are not there. */
#define MAX_COMPARED_NAMES 500000

/* A batch is an array of these, and then their names. */
typedef struct prefab_block {
    pf_prefab prefab;
    pfi_prefab_state state;
    uint64_t hash;
} prefab_block;

static bool prefab_named(const void *prefab, const void *name) {
    return pfi_text_equal(((const pf_prefab *)prefab)->name, *(const pfi_text *)name);
}

pf_prefab *pfi_catalog_entry(const pfi_catalog *catalog, pfi_text name) {
    return pfi_table_find(&catalog->prefabs_by_name, pfi_name_hash(name), prefab_named, &name);
}

/* Readers go on meanwhile, so the larger table is made aside. */
static pf_status grow_table(pf_store *store, size_t more) {
    const pf_allocator *allocator = &store->registry.allocator;
    pfi_table old = store->catalog->prefabs_by_name, larger = {0};
    if (more <= old.capacity / 2 - old.count)
        return PF_OK;
    PFI_TRY(pfi_table_reserve(allocator, &larger, old.count + more));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].item)
            (void)pfi_table_insert(allocator, &larger, old.entries[i].hash, old.entries[i].item);
    pfi_lock_enter(store->catalog->lock);
    store->catalog->prefabs_by_name = larger;
    pfi_lock_leave(store->catalog->lock);
    pfi_table_free(allocator, &old);
    return PF_OK;
}

/* Likewise, so that every entry could be loaded. */
static pf_status grow_loaded(pf_store *store) {
    pfi_catalog *catalog = store->catalog;
    size_t capacity = catalog->prefabs.capacity;
    if (capacity <= catalog->loaded.capacity)
        return PF_OK;
    pf_prefab **old = catalog->loaded.items;
    void *larger = pfi_allocate(&store->registry.allocator, capacity * sizeof(pf_prefab *));
    if (!larger)
        return PF_ERROR_MEMORY;
    pfi_lock_enter(catalog->lock);
    if (old)
        memcpy(larger, (void *)old, catalog->loaded.count * sizeof(pf_prefab *));
    catalog->loaded.items = (pf_prefab **)larger;
    catalog->loaded.capacity = capacity;
    pfi_lock_leave(catalog->lock);
    pfi_release(&store->registry.allocator, (void *)old);
    return PF_OK;
}

/* The catalog has room for them. */
static void fill_batch(pf_store *store, const pfi_layer *layer, prefab_block *block, char *names) {
    pfi_catalog *catalog = store->catalog;
    for (size_t i = 0; i < layer->prefabs.count; i++) {
        for (pfi_claim *claim = layer->prefabs.items[i]; claim; claim = claim->next_alias) {
            if (claim->prefab)
                continue;
            block->hash = claim->hash;
            block->prefab = (pf_prefab){
                .store = store,
                .number = (uint32_t)catalog->prefabs.count,
                .name = {memcpy(names, claim->name.data, claim->name.length), claim->name.length},
                .state = &block->state,
            };
            (void)pfi_table_insert(&store->registry.allocator, &catalog->prefabs_by_name,
                                   block->hash, block);
            claim->prefab = catalog->prefabs.items[catalog->prefabs.count++] = &block->prefab;
            names += claim->name.length + 1;
            block++;
        }
    }
}

pf_status pfi_catalog_enrol(pf_store *store, const pfi_layer *layer) {
    const pf_allocator *allocator = &store->registry.allocator;
    pfi_catalog *catalog = store->catalog;
    size_t count = 0, names_size = 0;
    for (size_t i = 0; i < layer->prefabs.count; i++) {
        for (pfi_claim *claim = layer->prefabs.items[i]; claim; claim = claim->next_alias) {
            claim->prefab =
                pfi_table_find(&catalog->prefabs_by_name, claim->hash, prefab_named, &claim->name);
            count += !claim->prefab;
            names_size += claim->prefab ? 0 : claim->name.length + 1;
        }
    }
    if (count == 0)
        return PF_OK;
    PFI_TRY(PFI_RESERVE(allocator, &catalog->prefabs, count));
    PFI_TRY(PFI_RESERVE(allocator, &catalog->batches, 1));
    PFI_TRY(grow_table(store, count));
    PFI_TRY(grow_loaded(store));
    prefab_block *batch = pfi_allocate_zeroed(allocator, 1, count * sizeof *batch + names_size);
    if (!batch)
        return PF_ERROR_MEMORY;
    catalog->batches.items[catalog->batches.count++] = batch;
    pfi_lock_enter(catalog->lock);
    fill_batch(store, layer, batch, (char *)(batch + count));
    pfi_lock_leave(catalog->lock);
    return PF_OK;
}

void pfi_catalog_truncate(pf_store *store, size_t count) {
    const pf_allocator *allocator = &store->registry.allocator;
    pfi_catalog *catalog = store->catalog;
    while (catalog->prefabs.count > count) {
        prefab_block *block = (prefab_block *)catalog->prefabs.items[--catalog->prefabs.count];
        pfi_lock_enter(catalog->lock);
        pfi_table_remove(&catalog->prefabs_by_name, block->hash, block);
        pfi_lock_leave(catalog->lock);
        pfi_release(allocator, block->state.links);
        if (block == catalog->batches.items[catalog->batches.count - 1])
            pfi_release(allocator, catalog->batches.items[--catalog->batches.count]);
    }
}

int pfi_prefab_order(const void *left, const void *right) {
    return pfi_name_order((*(pf_prefab *const *)left)->name, (*(pf_prefab *const *)right)->name);
}

int pfi_prefab_number_order(const void *left, const void *right) {
    uint32_t a = (*(pf_prefab *const *)left)->number, b = (*(pf_prefab *const *)right)->number;
    return (a > b) - (a < b);
}

pfi_update *pfi_catalog_touch(pf_prefab *prefab) {
    pfi_catalog *catalog = prefab->store->catalog;
    pfi_prefab_state *state = prefab->state;
    if (!state->update.touched) {
        state->update =
            (pfi_update){.meaning = state->meaning, .source = state->source, .touched = true};
        *(catalog->last_touched ? &catalog->last_touched->state->update.next_touched
                                : &catalog->first_touched) = prefab;
        catalog->last_touched = prefab;
    }
    return &state->update;
}

void pfi_catalog_set_source(pf_prefab *prefab, pfi_source *source) {
    pfi_catalog *catalog = prefab->store->catalog;
    pfi_prefab_state *state = prefab->state;
    pf_prefab **loaded = catalog->loaded.items;
    if (source && !state->source) {
        state->position = catalog->loaded.count++;
        loaded[state->position] = prefab;
        catalog->unsorted |= state->position > 0 &&
                             pfi_name_order(loaded[state->position - 1]->name, prefab->name) > 0;
    } else if (!source && state->source) {
        pf_prefab *last = loaded[--catalog->loaded.count];
        last->state->position = state->position;
        loaded[state->position] = last;
        catalog->unsorted |= last != prefab;
    }
    state->source = source;
}

pf_prefab *pfi_catalog_find(pf_store *store, pfi_text name) {
    pfi_lock_enter(store->catalog->lock);
    const pf_prefab *entry = pfi_catalog_entry(store->catalog, name);
    pf_prefab *prefab = entry ? entry->state->meaning : NULL;
    pfi_lock_leave(store->catalog->lock);
    return prefab;
}

pf_prefab *pfi_catalog_find_spawnable(pf_store *store, pfi_text name) {
    pf_prefab *prefab = pfi_catalog_find(store, name);
    pfi_lock_enter(store->catalog->lock);
    const pfi_source *source = prefab ? prefab->state->source : NULL;
    bool spawnable = source && pfi_source_data_type(source).length == 0;
    pfi_lock_leave(store->catalog->lock);
    return spawnable ? prefab : NULL;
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

/* Copies the loaded prefabs from number `first` in name order on, and gives their total. */
static size_t copy_prefabs(pfi_catalog *catalog, size_t first, pf_prefab **prefabs,
                           size_t capacity) {
    pfi_lock_enter(catalog->lock);
    size_t total = catalog->loaded.count;
    if (catalog->unsorted && capacity > 0) {
        qsort((void *)catalog->loaded.items, total, sizeof(pf_prefab *), pfi_prefab_order);
        for (size_t i = 0; i < total; i++)
            catalog->loaded.items[i]->state->position = i;
        catalog->unsorted = false;
    }
    for (size_t i = 0; i < capacity && first + i < total; i++)
        prefabs[i] = catalog->loaded.items[first + i];
    pfi_lock_leave(catalog->lock);
    return total;
}

static bool can_afford_suggestion(pfi_catalog *catalog) {
    pfi_lock_enter(catalog->lock);
    bool affordable = catalog->compared_names < MAX_COMPARED_NAMES;
    if (affordable)
        catalog->compared_names += catalog->loaded.count;
    pfi_lock_leave(catalog->lock);
    return affordable;
}

/* Comparing names is slow, so it happens between short visits to the lock. */
pf_status pfi_fail_unknown_prefab(pf_store *store, pfi_text name, bool suggests) {
    pfi_nearest nearest = {.wanted = name};
    pf_prefab *prefabs[NAMES_PER_VISIT];
    size_t total = suggests && can_afford_suggestion(store->catalog);
    for (size_t first = 0; first < total; first += NAMES_PER_VISIT) {
        total = copy_prefabs(store->catalog, first, prefabs, NAMES_PER_VISIT);
        for (size_t i = 0; i < NAMES_PER_VISIT && first + i < total; i++)
            pfi_nearest_offer(&nearest, prefabs[i]->name);
    }
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "unknown prefab '%.*s'%s", PFI_SHOW(name),
                    pfi_nearest_hint(&nearest));
}

pf_prefab *pf_store_find_prefab(pf_store *store, const char *name) {
    if (!pfi_given(store, "store") || !pfi_given(name, "name"))
        return NULL;
    pfi_text wanted = pfi_text_of(name);
    pf_prefab *prefab = pfi_catalog_find(store, wanted);
    if (!prefab)
        (void)pfi_fail_unknown_prefab(store, wanted, true);
    return prefab;
}

size_t pf_store_prefabs(pf_store *store, pf_prefab **prefabs, size_t capacity) {
    if (!store || (!prefabs && capacity > 0)) {
        (void)PFI_FAIL_NULL(store ? "prefabs" : "store");
        return 0;
    }
    return copy_prefabs(store->catalog, 0, prefabs, capacity);
}

const char *pf_prefab_name(const pf_prefab *prefab) {
    return pfi_given(prefab, "prefab") ? prefab->name.data : NULL;
}
