/* Finding the prefabs that are made, however indirectly, from what a change touches. */
#include "store/entries.h"
#include "store/pending.h"

/* One prefab that is made from another. Lists of these are linked by position, from 1. */
typedef struct user {
    uint32_t prefab;
    size_t next;
} user;

typedef struct tracer {
    pfi_pending *pending;
    PFI_ARRAY(user) users;
    size_t *first_user; /* by prefab */
    uint32_t *queue;
    size_t queued;
} tracer;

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

static pf_status note_mentions(pfi_prefab_state *state, const pfi_entries *entries) {
    size_t count = 0;
    for (size_t i = 0; i < entries->count; i++)
        count += entries->items[i].values[PFI_ENTRY_PREFAB] != NULL;
    state->mentions = pfi_allocate_zeroed(state->source->allocator, count, sizeof(pfi_mention));
    if (!state->mentions)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < entries->count; i++) {
        const msgpack_object *name = entries->items[i].values[PFI_ENTRY_PREFAB];
        if (name)
            state->mentions[state->mention_count++] = (pfi_mention){
                (size_t)(name->via.str.ptr - state->source->bytes), name->via.str.size};
    }
    return PF_OK;
}

/* A damaged source mentions nothing: no change to another could mend it. */
static pf_status learn_mentions(pfi_prefab_state *state) {
    if (!state->mentions_known && may_mention(state->source)) {
        pfi_entries entries = {0};
        pf_status status = pfi_entries_read(state->source, &entries);
        if (status == PF_OK)
            status = note_mentions(state, &entries);
        pfi_entries_free(state->source, &entries);
        if (status == PF_ERROR_MEMORY)
            return status;
    }
    state->mentions_known = true;
    return PF_OK;
}

static void affect(tracer *trace, uint32_t prefab) {
    pfi_update *update = &trace->pending->updates[prefab];
    if (!update->affected)
        trace->queue[trace->queued++] = prefab;
    update->affected = true;
}

static pf_status link_prefab(tracer *trace, const pf_prefab *prefab) {
    const pf_store *store = prefab->store;
    pfi_prefab_state *state = prefab->state;
    PFI_TRY(learn_mentions(state));
    for (size_t i = 0; i < state->mention_count; i++) {
        pfi_text name = {state->source->bytes + state->mentions[i].offset,
                         state->mentions[i].length};
        const pf_prefab *inner = pfi_directory_find(&trace->pending->directory, name);
        if (inner != pfi_directory_find(&store->catalog->directory, name)) {
            affect(trace, prefab->number);
        } else if (inner) {
            PFI_TRY(PFI_PUSH(&store->registry.allocator, &trace->users,
                             (user){prefab->number, trace->first_user[inner->number]}));
            trace->first_user[inner->number] = trace->users.count;
        }
    }
    return PF_OK;
}

static pf_status spread(tracer *trace) {
    const pfi_pending *pending = trace->pending;
    const pfi_catalog *catalog = pending->store->catalog;
    for (uint32_t i = 0; i < catalog->prefabs.count; i++) {
        if (pending->updates[i].changed || pending->new_schema)
            affect(trace, i);
        else if (pending->updates[i].source && pending->epoch != pending->old_epoch)
            PFI_TRY(link_prefab(trace, catalog->prefabs.items[i]));
    }
    for (size_t i = 0; trace->users.count > 0 && i < trace->queued; i++)
        for (size_t at = trace->first_user[trace->queue[i]]; at;
             at = trace->users.items[at - 1].next)
            affect(trace, trace->users.items[at - 1].prefab);
    return PF_OK;
}

pf_status pfi_pending_trace(pfi_pending *pending) {
    const pf_allocator *allocator = &pending->store->registry.allocator;
    size_t count = pending->store->catalog->prefabs.count;
    tracer trace = {.pending = pending,
                    .first_user = pfi_allocate_zeroed(allocator, count, sizeof(size_t)),
                    .queue = pfi_allocate_zeroed(allocator, count, sizeof(uint32_t))};
    pf_status status = trace.first_user && trace.queue ? spread(&trace) : PF_ERROR_MEMORY;
    pending->traced = status == PF_OK;
    PFI_ARRAY_FREE(allocator, &trace.users);
    pfi_release(allocator, trace.first_user);
    pfi_release(allocator, trace.queue);
    return status;
}
