/* The side of a loader that the game's thread calls. */
#include "io/watch/watch.h"

#include <inttypes.h>
#include <stdlib.h>

#define DEFAULT_SETTLE 50

/* Room for all that one poll can deliver. The events lie after the messages. */
typedef struct pfi_poll_buffer {
    size_t capacity;
    pfi_message messages[];
} pfi_poll_buffer;

static void close_loop(pf_loader *loader, bool has_wake) {
    if (has_wake)
        uv_close((uv_handle_t *)&loader->wake, NULL);
    uv_close((uv_handle_t *)&loader->timer, NULL);
    while (uv_loop_close(&loader->loop.uv) == UV_EBUSY)
        uv_run(&loader->loop.uv, UV_RUN_NOWAIT);
}

static pf_status start(pf_loader *loader) {
    int code = uv_loop_init(&loader->loop.uv);
    if (code == 0) {
        uv_timer_init(&loader->loop.uv, &loader->timer);
        code = uv_async_init(&loader->loop.uv, &loader->wake, NULL);
        bool has_wake = code == 0;
        if (has_wake)
            code = pfi_thread_start(&loader->thread, pfi_loader_work, loader);
        if (code == 0)
            return PF_OK;
        close_loop(loader, has_wake);
    }
    char reason[128];
    return PFI_FAIL(code == UV_ENOMEM ? PF_ERROR_MEMORY : PF_ERROR_LIMIT,
                    "cannot start the loader's thread: %s",
                    uv_strerror_r(code, reason, sizeof reason));
}

pf_loader *pf_loader_create(pf_store *store) {
    if (!pfi_given(store, "store"))
        return NULL;
    const pf_allocator *allocator = &store->registry.allocator;
    pf_loader *loader = pfi_allocate_zeroed(allocator, 1, sizeof *loader);
    if (!loader)
        return NULL;
    loader->store = store;
    loader->allocator = loader->loop.allocator = allocator;
    loader->lock = pfi_lock_create(allocator);
    if (loader->lock && start(loader) == PF_OK) {
        pfi_store_retain(store);
        return loader;
    }
    if (loader->lock)
        pfi_lock_destroy(allocator, loader->lock);
    pfi_release(allocator, loader);
    return NULL;
}

static void clear_mailbox(pfi_mailbox *box, const pf_allocator *allocator) {
    for (size_t slot = 0; slot < PFI_SLOT_COUNT; slot++) {
        pfi_release(allocator, (void *)box->messages[slot].event.changed);
        box->messages[slot] = (pfi_message){0};
    }
}

static void free_request(pf_loader *loader, pfi_request *request) {
    clear_mailbox(&request->boxes[0], loader->allocator);
    clear_mailbox(&request->boxes[1], loader->allocator);
    pfi_release(loader->allocator, request->layer);
    pfi_release(loader->allocator, request);
}

/* Ends the life of what the last poll returned. */
static void take_back(pf_loader *loader) {
    while (loader->delivered) {
        pfi_request *request = loader->delivered;
        loader->delivered = request->next_delivered;
        if (request->retired)
            free_request(loader, request);
        else
            clear_mailbox(&request->boxes[!request->filling], loader->allocator);
    }
    if (loader->lent != loader->buffer)
        pfi_release(loader->allocator, loader->lent);
    loader->lent = NULL;
}

void pf_loader_destroy(pf_loader *loader) {
    if (!loader)
        return;
    pf_store *store = loader->store;
    const pf_allocator *allocator = loader->allocator;
    atomic_store(&loader->stopping, true);
    uv_async_send(&loader->wake);
    uv_thread_join(&loader->thread);
    close_loop(loader, true);
    take_back(loader);
    for (size_t i = 0; i < loader->requests.capacity; i++)
        if (loader->requests.entries[i].item)
            free_request(loader, loader->requests.entries[i].item);
    pfi_table_free(allocator, &loader->requests);
    pfi_release(allocator, loader->buffer);
    pfi_lock_destroy(allocator, loader->lock);
    pfi_release(allocator, loader);
    pfi_store_release(store);
}

/* All that a request's events need is taken when it is made, so that a poll cannot fail. */
static pf_status make_room(pf_loader *loader) {
    PFI_TRY(pfi_table_reserve(loader->allocator, &loader->requests, 1));
    size_t needed = (loader->requests.count + 1) * PFI_SLOT_COUNT;
    if (loader->buffer && loader->buffer->capacity >= needed)
        return PF_OK;
    size_t size = 2 * needed * (sizeof(pfi_message) + sizeof(pf_load_event));
    pfi_poll_buffer *buffer = pfi_allocate(loader->allocator, sizeof *buffer + size);
    if (!buffer)
        return PF_ERROR_MEMORY;
    buffer->capacity = 2 * needed;
    if (loader->buffer != loader->lent)
        pfi_release(loader->allocator, loader->buffer);
    loader->buffer = buffer;
    return PF_OK;
}

/* Links stay unresolved, as they may lead elsewhere by the next reload. */
static pfi_request *make_request(pf_loader *loader, const char *path) {
    pfi_arena arena = {.allocator = loader->allocator};
    const char *absolute = pfi_absolute_path(&arena, path);
    size_t size = absolute ? strlen(absolute) + 1 : 0, given_size = strlen(path) + 1;
    pfi_request *request =
        absolute ? pfi_allocate_zeroed(loader->allocator, 1, sizeof *request + given_size + size)
                 : NULL;
    if (request) {
        char *given = memcpy(request + 1, path, given_size),
             *root = memcpy(given + given_size, absolute, size);
        for (size_t length = size - 1; length > pfi_root_length(root) && root[length - 1] == '/';
             length--)
            root[length - 1] = '\0';
        request->loader = loader;
        request->base_length = pfi_root_length(path) > 0 ? 0 : size - given_size;
        request->path = given;
        request->root = root;
    }
    pfi_arena_free(&arena);
    return request;
}

pf_load_request pf_loader_load(pf_loader *loader, const char *path, const pf_load_desc *desc) {
    pf_status status = loader ? pfi_check_path_given(path) : PFI_FAIL_NULL("loader");
    pfi_request *request =
        status == PF_OK && make_room(loader) == PF_OK ? make_request(loader, path) : NULL;
    if (!request)
        return 0;
    if (desc)
        request->desc = *desc;
    if (request->desc.settle_milliseconds == 0)
        request->desc.settle_milliseconds = DEFAULT_SETTLE;
    request->id = ++loader->last_id;
    pfi_table_insert(loader->allocator, &loader->requests, pfi_hash_word(request->id), request);

    pfi_lock_enter(loader->lock);
    *(loader->first_queued ? &loader->last_queued->next_queued : &loader->first_queued) = request;
    loader->last_queued = request;
    pfi_lock_leave(loader->lock);
    uv_async_send(&loader->wake);
    return loader->last_id;
}

pf_status pf_loader_cancel(pf_loader *loader, pf_load_request request) {
    if (!loader)
        return PFI_FAIL_NULL("loader");
    if (request == 0 || request > loader->last_id)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "this loader has made no request %" PRIu64, request);
    pfi_request *found = pfi_table_at(&loader->requests, pfi_hash_word(request));
    if (!found)
        return PFI_FAIL(PF_ERROR_STALE, "request %" PRIu64 " has ended", request);
    atomic_store(&found->cancelled, true);
    uv_async_send(&loader->wake);
    return PF_OK;
}

static void collect_mail(pf_loader *loader) {
    pfi_lock_enter(loader->lock);
    loader->delivered = loader->with_mail;
    loader->with_mail = NULL;
    for (pfi_request *request = loader->delivered; request; request = request->next_with_mail) {
        request->next_delivered = request->next_with_mail;
        request->filling = !request->filling;
        request->has_mail = false;
        request->retired = request->ended;
    }
    atomic_store(&loader->has_mail, false);
    pfi_lock_leave(loader->lock);
}

static int compare_messages(const void *first, const void *second) {
    const pfi_message *a = first, *b = second;
    return (a->order > b->order) - (a->order < b->order);
}

size_t pf_loader_poll(pf_loader *loader, const pf_load_event **events) {
    if (events)
        *events = NULL;
    if (!pfi_given(loader, "loader") || !pfi_given(events, "events"))
        return 0;
    take_back(loader);
    if (!atomic_load(&loader->has_mail))
        return 0;
    collect_mail(loader);
    pfi_poll_buffer *buffer = loader->lent = loader->buffer;
    size_t count = 0;
    for (pfi_request *request = loader->delivered; request; request = request->next_delivered) {
        const pfi_mailbox *box = &request->boxes[!request->filling];
        for (size_t slot = 0; slot < PFI_SLOT_COUNT; slot++)
            if (box->messages[slot].order)
                buffer->messages[count++] = box->messages[slot];
        if (request->retired)
            pfi_table_remove(&loader->requests, pfi_hash_word(request->id), request);
    }
    qsort(buffer->messages, count, sizeof *buffer->messages, compare_messages);
    pf_load_event *sorted = (pf_load_event *)(buffer->messages + buffer->capacity);
    for (size_t i = 0; i < count; i++)
        sorted[i] = buffer->messages[i].event;
    *events = sorted;
    return count;
}
