/* The shared data that a world has asked for, each at the version that it was first given. */
#include "instance/spawn/spawn.h"

#include <prefab/shared.h>

typedef struct pfi_known_data {
    struct pfi_known_data *next;
    pf_blueprint *blueprint;
    uint64_t hash;
    size_t length;
    char name[];
} known_data;

static bool is_named(const void *item, const void *name) {
    const known_data *known = item;
    return pfi_text_equal_in_line((pfi_text){known->name, known->length}, *(const pfi_text *)name);
}

static const known_data *learn(pfi_host *host, pfi_text name, uint64_t hash) {
    const pf_allocator *allocator = host->world.allocator;
    pf_prefab *prefab = pf_store_find_prefab(host->store, name.data);
    pf_blueprint *blueprint = prefab ? pf_blueprint_open(prefab) : NULL;
    if (!blueprint)
        return NULL;
    known_data *known = NULL;
    if (!pfi_provenance_of(blueprint)->data)
        (void)PFI_FAIL(PF_ERROR_TYPE, "'%.*s' is a prefab, not shared data", PFI_SHOW(name));
    else
        known = pfi_allocate(allocator, sizeof *known + name.length);
    if (!known || pfi_table_insert(allocator, &host->shared.all, hash, known) != PF_OK) {
        pfi_release(allocator, known);
        pf_blueprint_close(blueprint);
        return NULL;
    }
    *known = (known_data){host->shared.newest, blueprint, hash, name.length};
    memcpy(known->name, name.data, name.length);
    return host->shared.newest = known;
}

static PFI_NOINLINE const known_data *find_slowly(pfi_host *host, pfi_text name, uint64_t hash) {
    pfi_lock *lock = host->world.parallel ? host->shared.lock : NULL;
    if (lock)
        pfi_lock_enter(lock);
    const known_data *known = pfi_table_find(&host->shared.all, hash, is_named, &name);
    known = known ? known : learn(host, name, hash);
    if (lock)
        pfi_lock_leave(lock);
    else if (known && pfi_table_insert(host->world.allocator, &host->shared.settled, hash,
                                       (void *)known) != PF_OK)
        return NULL;
    return known;
}

const void *pf_shared(pf_world *world, const char *name, pf_type type) {
    if (pfi_world_check_given(world) != PF_OK || !pfi_given(name, "the name"))
        return NULL;
    pfi_host *host = pfi_host_of(world);
    pfi_text text = pfi_text_of(name);
    if (text.length == 0) {
        (void)PFI_FAIL(PF_ERROR_NOT_FOUND, "the name of the shared data is empty");
        return NULL;
    }
    uint64_t hash = pfi_name_hash(text);
    const known_data *known = pfi_table_find(&host->shared.settled, hash, is_named, &text);
    if (!known && !(known = find_slowly(host, text, hash)))
        return NULL;
    const pfi_type *actual = pfi_provenance_of(known->blueprint)->data;
    if (actual->id == type)
        return pfi_prototype_component(known->blueprint, 0, type);
    (void)PFI_FAIL(PF_ERROR_TYPE, "the shared data '%.*s' is of another type, %s", PFI_SHOW(text),
                   actual->name.text.data);
    return NULL;
}

/* What has been unloaded, or no longer compiles, stays, as instances do. */
static bool is_outdated(pfi_host *host, const known_data *known) {
    pf_prefab *prefab = pfi_catalog_find(host->store, (pfi_text){known->name, known->length});
    pf_blueprint *current = prefab ? pf_blueprint_open(prefab) : NULL;
    pf_blueprint_close(current);
    return current ? current != known->blueprint : prefab && pfi_failure() == PF_ERROR_MEMORY;
}

known_data *pfi_shared_take_outdated(pfi_host *host) {
    known_data *taken = NULL;
    for (known_data **link = &host->shared.newest; *link;) {
        known_data *known = *link;
        if (!is_outdated(host, known)) {
            link = &known->next;
            continue;
        }
        *link = known->next;
        pfi_table_remove(&host->shared.all, known->hash, known);
        pfi_table_remove(&host->shared.settled, known->hash, known);
        known->next = taken;
        taken = known;
    }
    return taken;
}

void pfi_shared_release(pfi_host *host, known_data *taken) {
    for (known_data *next; taken; taken = next) {
        next = taken->next;
        pf_blueprint_close(taken->blueprint);
        pfi_release(host->world.allocator, taken);
    }
}

void pfi_shared_free(pfi_host *host) {
    pfi_shared_release(host, host->shared.newest);
    pfi_table_free(host->world.allocator, &host->shared.all);
    pfi_table_free(host->world.allocator, &host->shared.settled);
}

bool pf_prefab_is_shared_data(pf_prefab *prefab) {
    pfi_source *source = pfi_given(prefab, "prefab") ? pfi_prefab_source(prefab) : NULL;
    bool is_data = source && pfi_source_data_type(source).length > 0;
    pfi_source_release(source);
    return is_data;
}
