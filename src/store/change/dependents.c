/* Finding the prefabs that are made, however indirectly, from what a change touches. */
#include "store/change/staging.h"
#include "store/document/entries.h"

/* Most sources name no other prefab, and this shows it without unpacking them. */
static bool may_mention(const pfi_source *source) {
    pfi_text key = pfi_text_of(pfi_entry_key_name(PFI_ENTRY_PREFAB));
    const char *end = source->bytes + source->size;
    for (const char *at = source->bytes; (size_t)(end - at) >= key.length; at++) {
        at = memchr(at, key.data[0], (size_t)(end - at) - key.length + 1);
        if (!at || memcmp(at, key.data, key.length) == 0)
            return at != NULL;
    }
    return false;
}

static bool any_mention(const void *mention, const void *key) {
    (void)mention;
    (void)key;
    return true;
}

/* Names are known by their hash alone: a wrong match only costs a second look at a prefab. */
static pfi_mention *first_mention(const pfi_catalog *catalog, uint64_t hash) {
    return pfi_table_find(&catalog->mentions, hash, any_mention, NULL);
}

/* The table has room. */
static void add_mention(pf_prefab *user, uint64_t hash) {
    pfi_catalog *catalog = user->store->catalog;
    pfi_mention *first = first_mention(catalog, hash);
    pfi_mention *mention = &user->state->mentions[user->state->mention_count++];
    *mention = (pfi_mention){hash, user, first, first ? first->next : NULL};
    if (mention->next)
        mention->next->previous = mention;
    if (first)
        first->next = mention;
    else
        (void)pfi_table_insert(&user->store->registry.allocator, &catalog->mentions, hash,
                               mention);
}

static void remove_mention(pf_store *store, const pfi_mention *mention) {
    pfi_table *firsts = &store->catalog->mentions;
    if (mention->next)
        mention->next->previous = mention->previous;
    if (mention->previous) {
        mention->previous->next = mention->next;
        return;
    }
    pfi_table_remove(firsts, mention->hash, mention);
    if (mention->next)
        (void)pfi_table_insert(&store->registry.allocator, firsts, mention->hash, mention->next);
}

void pfi_prefab_forget_mentions(pf_prefab *prefab) {
    pfi_prefab_state *state = prefab->state;
    while (state->mention_count > 0)
        remove_mention(prefab->store, &state->mentions[--state->mention_count]);
    pfi_release(&prefab->store->registry.allocator, state->mentions);
    state->mentions = NULL;
    if (!state->unread) {
        state->unread = true;
        state->next_unread = prefab->store->catalog->unread;
        prefab->store->catalog->unread = prefab;
    }
}

static pf_status note_mentions(pf_prefab *prefab, const pfi_entries *entries) {
    const pf_allocator *allocator = &prefab->store->registry.allocator;
    size_t count = 0;
    for (size_t i = 0; i < entries->count; i++)
        count += entries->items[i].values[PFI_ENTRY_PREFAB] != NULL;
    PFI_TRY(pfi_table_reserve(allocator, &prefab->store->catalog->mentions, count));
    prefab->state->mentions = pfi_allocate_zeroed(allocator, count, sizeof(pfi_mention));
    if (!prefab->state->mentions)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < entries->count; i++) {
        const msgpack_object *name = entries->items[i].values[PFI_ENTRY_PREFAB];
        if (name)
            add_mention(prefab, pfi_hash_bytes(name->via.str.ptr, name->via.str.size));
    }
    return PF_OK;
}

/* A damaged source mentions nothing: no change to another could mend it. */
static pf_status read_mentions(pf_prefab *prefab) {
    const pfi_source *source = prefab->state->source;
    if (!source || !may_mention(source))
        return PF_OK;
    pfi_entries entries = {0};
    pf_status status = pfi_entries_read(source, &entries);
    if (status == PF_OK)
        status = note_mentions(prefab, &entries);
    pfi_entries_free(source, &entries);
    return status == PF_ERROR_MEMORY ? status : PF_OK;
}

/* A load leaves this to the first change that needs it, so that a game which only loads pays
 * nothing. One that is about to change is affected whatever it mentions. */
static pf_status read_unread(pfi_catalog *catalog) {
    for (pf_prefab **link = &catalog->unread; *link;) {
        pfi_prefab_state *state = (*link)->state;
        if (state->update.changed) {
            link = &state->next_unread;
            continue;
        }
        PFI_TRY(read_mentions(*link));
        state->unread = false;
        *link = state->next_unread;
    }
    return PF_OK;
}

typedef struct tracer {
    pfi_pending *pending;
    PFI_ARRAY(const pf_prefab *) queue; /* names whose users are affected */
} tracer;

static pf_status enqueue(tracer *trace, const pf_prefab *name) {
    return PFI_PUSH(&name->store->registry.allocator, &trace->queue, name);
}

/* An alias may lead to it from any layer that has it. */
static pf_status enqueue_with_aliases(tracer *trace, const pf_prefab *prefab) {
    for (const pfi_claim *own = prefab->state->claims; own; own = own->next_rival)
        for (const pfi_claim *alias = own->next_alias; own->owner == own && alias;
             alias = alias->next_alias)
            if (alias->prefab->state->meaning == prefab)
                PFI_TRY(enqueue(trace, alias->prefab));
    return enqueue(trace, prefab);
}

static pf_status affect_users(tracer *trace, const pf_prefab *name) {
    const pfi_mention *mention =
        first_mention(name->store->catalog, pfi_hash_bytes(name->name.data, name->name.length));
    for (; mention; mention = mention->next) {
        pfi_update *update = pfi_pending_touch(trace->pending, mention->user);
        if (!update->affected)
            PFI_TRY(enqueue_with_aliases(trace, mention->user));
        update->affected = true;
    }
    return PF_OK;
}

static pf_status spread(tracer *trace) {
    pfi_pending *pending = trace->pending;
    pfi_catalog *catalog = pending->store->catalog;
    if (pending->new_schema) {
        for (size_t i = 0; i < catalog->prefabs.count; i++)
            pfi_pending_touch(pending, catalog->prefabs.items[i])->affected = true;
        return PF_OK;
    }
    for (const pf_prefab *at = pending->first_touched; at; at = at->state->update.next_touched) {
        if (at->state->update.changed)
            PFI_TRY(enqueue_with_aliases(trace, at));
        else if (at->state->update.meaning != at->state->meaning)
            PFI_TRY(enqueue(trace, at));
    }
    if (trace->queue.count > 0)
        PFI_TRY(read_unread(catalog));
    while (trace->queue.count > 0)
        PFI_TRY(affect_users(trace, trace->queue.items[--trace->queue.count]));
    return PF_OK;
}

pf_status pfi_pending_trace(pfi_pending *pending) {
    tracer trace = {.pending = pending};
    pf_status status = spread(&trace);
    pending->traced = status == PF_OK;
    PFI_ARRAY_FREE(&pending->store->registry.allocator, &trace.queue);
    return status;
}
