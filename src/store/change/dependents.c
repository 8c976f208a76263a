/* Finding the prefabs that are made, however indirectly, from what a change touches. */
#include "store/change/staging.h"

/* A link in the list of the prefabs whose sources give one name after `prefab`. */
typedef struct pfi_dependent {
    uint64_t hash;
    pf_prefab *prefab;
    struct pfi_dependent *previous, *next;
} pfi_dependent;

/* Most sources name no other prefab, and this shows it without unpacking them. */
static bool may_name_prefab(const pfi_source *source) {
    pfi_text key = pfi_text_of(pfi_entry_key_name(PFI_ENTRY_PREFAB));
    const char *end = source->bytes + source->size;
    for (const char *at = source->bytes; (size_t)(end - at) >= key.length; at++) {
        at = memchr(at, key.data[0], (size_t)(end - at) - key.length + 1);
        if (!at || memcmp(at, key.data, key.length) == 0)
            return at != NULL;
    }
    return false;
}

/* The table has room. Names are known by their hash alone: a wrong match only costs a second look
 * at a prefab. */
static void add_link(pf_prefab *prefab, uint64_t hash) {
    pfi_catalog *catalog = prefab->store->catalog;
    pfi_dependent *first = pfi_table_at(&catalog->dependents, hash);
    pfi_dependent *link = &prefab->state->links[prefab->state->link_count++];
    *link = (pfi_dependent){hash, prefab, first, first ? first->next : NULL};
    if (link->next)
        link->next->previous = link;
    if (first)
        first->next = link;
    else
        (void)pfi_table_insert(&prefab->store->registry.allocator, &catalog->dependents, hash,
                               link);
}

static void remove_link(pf_store *store, const pfi_dependent *link) {
    pfi_table *firsts = &store->catalog->dependents;
    if (link->next)
        link->next->previous = link->previous;
    if (link->previous) {
        link->previous->next = link->next;
        return;
    }
    pfi_table_remove(firsts, link->hash, link);
    if (link->next)
        (void)pfi_table_insert(&store->registry.allocator, firsts, link->hash, link->next);
}

void pfi_prefab_unlink(pf_prefab *prefab) {
    pfi_prefab_state *state = prefab->state;
    while (state->link_count > 0)
        remove_link(prefab->store, &state->links[--state->link_count]);
    pfi_release(&prefab->store->registry.allocator, state->links);
    state->links = NULL;
    if (!state->unread) {
        state->unread = true;
        state->next_unread = prefab->store->catalog->unread;
        prefab->store->catalog->unread = prefab;
    }
}

static pf_status add_links(pf_prefab *prefab, const pfi_entries *entries) {
    const pf_allocator *allocator = &prefab->store->registry.allocator;
    size_t count = entries->having[PFI_ENTRY_PREFAB];
    PFI_TRY(pfi_table_reserve(allocator, &prefab->store->catalog->dependents, count));
    prefab->state->links = pfi_allocate_zeroed(allocator, count, sizeof(pfi_dependent));
    if (!prefab->state->links)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < entries->count; i++) {
        const char *name = entries->items[i].values[PFI_ENTRY_PREFAB];
        if (name)
            add_link(prefab, pfi_name_hash(pfi_scanned_text(name)));
    }
    return PF_OK;
}

/* A damaged source depends on nothing: no change to another could mend it. */
static pf_status read_links(pf_prefab *prefab) {
    const pfi_source *source = prefab->state->source;
    if (!source || !may_name_prefab(source))
        return PF_OK;
    pfi_entries entries = {0};
    pf_status status = pfi_entries_read(source, &entries);
    if (status == PF_OK)
        status = add_links(prefab, &entries);
    pfi_entries_free(source, &entries);
    return status == PF_ERROR_MEMORY ? status : PF_OK;
}

/* A load leaves this to the first change that needs it, so that a game which only loads pays
 * nothing. One that is about to change is affected whatever it depends on. */
static pf_status read_unread(pfi_catalog *catalog) {
    for (pf_prefab **link = &catalog->unread; *link;) {
        pfi_prefab_state *state = (*link)->state;
        if (state->update.changed) {
            link = &state->next_unread;
            continue;
        }
        PFI_TRY(read_links(*link));
        state->unread = false;
        *link = state->next_unread;
    }
    return PF_OK;
}

void pfi_store_expect_reloads(pf_store *store) {
    if (pfi_registry_enter(&store->registry) != PF_OK)
        return;
    (void)read_unread(store->catalog);
    pfi_registry_leave(&store->registry);
}

/* Names whose dependents are affected. */
typedef PFI_ARRAY(const pf_prefab *) name_queue;

static pf_status enqueue(name_queue *queue, const pf_prefab *name) {
    return PFI_PUSH(&name->store->registry.allocator, queue, name);
}

/* An alias may lead to it from any layer that has it. */
static pf_status enqueue_with_aliases(name_queue *queue, const pf_prefab *prefab) {
    for (const pfi_claim *own = prefab->state->claims; own; own = own->next_rival)
        for (const pfi_claim *alias = own->next_alias; own->owner == own && alias;
             alias = alias->next_alias)
            if (alias->prefab->state->meaning == prefab)
                PFI_TRY(enqueue(queue, alias->prefab));
    return enqueue(queue, prefab);
}

static pf_status spread(pfi_catalog *catalog, name_queue *queue) {
    for (const pf_prefab *at = catalog->first_touched; at; at = at->state->update.next_touched) {
        if (at->state->update.changed)
            PFI_TRY(enqueue_with_aliases(queue, at));
        else if (at->state->update.meaning != at->state->meaning)
            PFI_TRY(enqueue(queue, at));
    }
    if (queue->count > 0)
        PFI_TRY(read_unread(catalog));
    while (queue->count > 0) {
        pfi_text name = queue->items[--queue->count]->name;
        const pfi_dependent *link = pfi_table_at(&catalog->dependents, pfi_name_hash(name));
        for (; link; link = link->next) {
            pfi_update *update = pfi_catalog_touch(link->prefab);
            if (!update->affected)
                PFI_TRY(enqueue_with_aliases(queue, link->prefab));
            update->affected = true;
        }
    }
    return PF_OK;
}

pf_status pfi_change_trace_dependents(pfi_change *change) {
    pfi_catalog *catalog = change->store->catalog;
    for (size_t i = 0; change->new_schema && i < catalog->prefabs.count; i++)
        pfi_catalog_touch(catalog->prefabs.items[i])->affected = true;
    name_queue queue = {0};
    pf_status status = change->new_schema ? PF_OK : spread(catalog, &queue);
    change->traced = status == PF_OK;
    PFI_ARRAY_FREE(&change->store->registry.allocator, &queue);
    return status;
}
