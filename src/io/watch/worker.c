/* A loader's own thread: it takes turns at queued loads and at watches that are due. */
#include "io/watch/watch.h"

#include <stdlib.h>

#define PROGRESS_STEP 0.01F

/* Replaces the slot's message, which has no list. A failure or a warning takes the last error. */
static void put(pfi_mailbox *box, pfi_slot slot, pfi_message message) {
    message.event.error = (pf_error){.message = "", .file = ""};
    if (message.event.kind == PF_LOAD_FAILED || message.event.kind == PF_LOAD_WARNING) {
        pfi_saved_error *saved = slot == PFI_SLOT_FIRST     ? &box->first_error
                                 : slot == PFI_SLOT_WARNING ? &box->warning
                                                            : &box->reload_error;
        pfi_error_save(saved);
        message.event.error =
            (pf_error){saved->status, saved->message, saved->file, saved->line, saved->column};
    }
    box->messages[slot] = message;
}

/* After the `last` event the request is the game's, to free. */
static void send_event(pfi_request *request, pfi_slot slot, pf_load_event event, bool last) {
    pf_loader *loader = request->loader;
    event.request = request->id;
    event.path = request->path;
    event.reload = request->reload;
    event.finished = slot == PFI_SLOT_FIRST || (last && !request->finished);
    event.last = last;
    request->finished |= event.finished;
    event.progress = event.kind == PF_LOAD_DONE ? 1 : request->progress;
    pfi_message message = {++loader->messages_sent, event};

    pfi_lock_enter(loader->lock);
    put(&request->boxes[request->filling], slot, message);
    request->ended = last;
    if (!request->has_mail) {
        request->has_mail = true;
        request->next_with_mail = loader->with_mail;
        loader->with_mail = request;
    }
    atomic_store(&loader->has_mail, true);
    pfi_lock_leave(loader->lock);
}

/* Takes back an event that the game has not seen; all zero if there is none. */
static pf_load_event recall_event(pfi_request *request, pfi_slot slot) {
    pfi_lock_enter(request->loader->lock);
    pfi_message *message = &request->boxes[request->filling].messages[slot];
    pf_load_event event = message->event;
    *message = (pfi_message){0};
    pfi_lock_leave(request->loader->lock);
    return event;
}

/* Adds to an event's list what only an earlier one has. The earlier list is freed either way. */
static pf_status absorb(const pf_allocator *allocator, pf_load_event *event,
                        const pf_load_event *earlier) {
    size_t total = event->changed_count + earlier->changed_count;
    pf_prefab **all =
        earlier->changed_count ? pfi_allocate_zeroed(allocator, total, sizeof *all) : NULL;
    if (all) {
        memcpy(all, earlier->changed, earlier->changed_count * sizeof *all);
        for (size_t i = 0; i < event->changed_count; i++)
            all[earlier->changed_count + i] = event->changed[i];
        qsort(all, total, sizeof *all, pfi_prefab_number_order);
        pfi_release(allocator, (void *)event->changed);
        event->changed = all;
        event->changed_count = 1;
        for (size_t i = 1; i < total; i++)
            if (all[i] != all[event->changed_count - 1])
                all[event->changed_count++] = all[i];
    }
    pfi_release(allocator, (void *)earlier->changed);
    return all || earlier->changed_count == 0 ? PF_OK : PF_ERROR_MEMORY;
}

static void send_warning(pfi_request *request) {
    pfi_error_drop_base((pfi_text){request->root, request->base_length});
    pfi_log_last_error(&request->loader->store->registry.log, PF_SEVERITY_WARNING);
    send_event(request, PFI_SLOT_WARNING, (pf_load_event){.kind = PF_LOAD_WARNING}, false);
}

/* A reload tells of none, as it may turn out to have changed nothing. */
static void note_progress(void *user, size_t done, size_t total) {
    pfi_request *request = user;
    float progress = total > 0 ? (float)done / (float)total : 0;
    if (request->reload || progress < request->progress + PROGRESS_STEP)
        return;
    request->progress = progress;
    send_event(request, PFI_SLOT_PROGRESS, (pf_load_event){.kind = PF_LOAD_PROGRESS}, false);
}

static bool is_cancelled(void *user) {
    pfi_request *request = user;
    return atomic_load(&request->cancelled) || atomic_load(&request->loader->stopping);
}

/* Null, and no failure, for a path that leads nowhere: the load says why. */
static pf_status name_layer(const pfi_request *request, char **layer) {
    pfi_arena arena = {.allocator = request->loader->allocator};
    const char *real = pfi_real_path(&arena, request->root);
    *layer = real ? pfi_duplicate(arena.allocator, real, strlen(real)) : NULL;
    pfi_arena_free(&arena);
    return *layer || pfi_failure() != PF_ERROR_MEMORY ? PF_OK : PF_ERROR_MEMORY;
}

/* To the store, a link that has come to lead elsewhere is another path, so the old must go. */
static pf_status load_watched(pfi_request *request, pfi_load_options *options,
                              pfi_load_result *result) {
    pf_loader *loader = request->loader;
    char *layer, *old = request->layer;
    PFI_TRY(name_layer(request, &layer));
    options->reload_only = old && layer && strcmp(old, layer) == 0;
    pf_status status = pfi_load(loader->store, request->root, options, result);
    if (status != PF_OK || !layer) {
        pfi_release(loader->allocator, layer);
        return status;
    }
    if (old && strcmp(old, layer) != 0) {
        result->changed = true;
        pf_status unloaded = pfi_store_unload(loader->store, old, NULL);
        if (unloaded != PF_OK && unloaded != PF_ERROR_NOT_FOUND) {
            pfi_error_context("'%s' stays loaded", old);
            send_warning(request);
        }
    }
    if (!options->reload_only)
        pfi_store_expect_reloads(loader->store);
    request->layer = layer;
    pfi_release(loader->allocator, old);
    return PF_OK;
}

/* Gives the event that tells how it went, which owns its list. `changed` is about the store. */
static pf_load_event run_load(pfi_request *request, bool *changed) {
    pfi_watcher *watcher = &request->watcher;
    if (is_cancelled(request))
        return (pf_load_event){.kind = PF_LOAD_CANCELLED};
    if (request->desc.watch && pfi_watcher_prepare(watcher) != PF_OK)
        send_warning(request);
    pfi_saved_error held_back = {0};
    pfi_load_options options = {.progress = note_progress,
                                .warning = &held_back,
                                .cancelled = is_cancelled,
                                .user = request,
                                .compile = !request->desc.lazy,
                                .changed = (const char *const *)watcher->files,
                                .changed_count = watcher->file_count,
                                .base_length = request->base_length};
    pfi_load_result result = {0};
    pf_status status = request->desc.watch
                           ? load_watched(request, &options, &result)
                           : pfi_load(request->loader->store, request->root, &options, &result);
    if (request->desc.watch)
        pfi_watcher_loaded(watcher, status);
    if (status != PF_OK)
        return (pf_load_event){.kind = status == PF_ERROR_CANCELLED ? PF_LOAD_CANCELLED
                                                                    : PF_LOAD_FAILED};
    if (pfi_error_restore(&held_back) != PF_OK)
        send_event(request, PFI_SLOT_WARNING, (pf_load_event){.kind = PF_LOAD_WARNING}, false);
    *changed = result.changed || result.prefabs.count > 0;
    return (pf_load_event){.kind = PF_LOAD_DONE,
                           .changed = result.prefabs.items,
                           .changed_count = result.prefabs.count};
}

static void end_as_cancelled(pfi_request *request) {
    pfi_watcher_close(&request->watcher);
    send_event(request, PFI_SLOT_CANCELLED, (pf_load_event){.kind = PF_LOAD_CANCELLED}, true);
}

/* Joins the back of the list, so that a busy watch cannot starve another. */
static void enlist(pf_loader *loader, pfi_request *request) {
    request->next_watch = NULL;
    *(loader->watches ? &loader->last_watch->next_watch : &loader->watches) = request;
    loader->last_watch = request;
}

static void load_first(pf_loader *loader, pfi_request *request) {
    bool watch = request->desc.watch, changed = false;
    if (watch)
        pfi_watcher_open(&request->watcher, &loader->loop, request->root,
                         request->desc.settle_milliseconds);
    pf_load_event event = run_load(request, &changed);
    if (event.kind == PF_LOAD_CANCELLED) {
        end_as_cancelled(request);
        return;
    }
    request->failing = event.kind == PF_LOAD_FAILED;
    if (watch)
        enlist(loader, request);
    send_event(request, PFI_SLOT_FIRST, event, !watch);
}

static void reload(pf_loader *loader, pfi_request *request) {
    bool changed = false, was_failing = request->failing;
    request->reload = true;
    request->progress = 0;
    pf_load_event event = run_load(request, &changed);
    request->failing = event.kind == PF_LOAD_FAILED;
    if (request->failing) {
        send_event(request, PFI_SLOT_RELOAD_FAILED, event, false);
    } else if (event.kind == PF_LOAD_DONE && (changed || was_failing)) {
        pf_load_event unseen = recall_event(request, PFI_SLOT_RELOADED);
        if (absorb(loader->allocator, &event, &unseen) != PF_OK) {
            pfi_error_context("the list of changed prefabs is incomplete");
            send_warning(request);
        }
        send_event(request, PFI_SLOT_RELOADED, event, false);
    } else if (event.kind == PF_LOAD_CANCELLED) {
        atomic_store(&request->cancelled, true);
    } else {
        pfi_release(loader->allocator, (void *)event.changed);
    }
}

/* Ends the watches that are cancelled, and reloads at most one, so that none is judged on old
 * news. Gives how long the thread may sleep. */
static uint64_t tend_watches(pf_loader *loader) {
    bool flooded = loader->loop.events >= PFI_FLOOD;
    loader->loop.events = 0;
    uint64_t sleep = UINT64_MAX;
    pfi_request *next = loader->watches, *due = NULL;
    loader->watches = NULL;
    for (pfi_request *request = next; request; request = next) {
        next = request->next_watch;
        if (is_cancelled(request)) {
            end_as_cancelled(request);
            continue;
        }
        if (flooded)
            pfi_watcher_distrust(&request->watcher);
        uint64_t wait = pfi_watcher_wait(&request->watcher);
        sleep = wait < sleep ? wait : sleep;
        if (wait == 0 && !due)
            due = request;
        else
            enlist(loader, request);
    }
    if (due) {
        enlist(loader, due);
        reload(loader, due);
    }
    return sleep;
}

static pfi_request *take_queued(pf_loader *loader) {
    pfi_lock_enter(loader->lock);
    pfi_request *request = loader->first_queued;
    if (request)
        loader->first_queued = request->next_queued;
    pfi_lock_leave(loader->lock);
    return request;
}

/* Without this, a timer that is due at the start of a turn would leave the loop to sleep on. */
static void end_turn(uv_timer_t *timer) {
    uv_stop(timer->loop);
}

void pfi_loader_work(void *argument) {
    pf_loader *loader = argument;
    while (!atomic_load(&loader->stopping)) {
        uint64_t sleep = tend_watches(loader);
        pfi_request *request = take_queued(loader);
        if (request) {
            load_first(loader, request);
            sleep = 0;
        }
        uv_update_time(&loader->loop.uv);
        if (sleep == 0 || sleep == UINT64_MAX)
            uv_timer_stop(&loader->timer);
        else
            uv_timer_start(&loader->timer, end_turn, sleep, 0);
        uv_run(&loader->loop.uv, sleep == 0 ? UV_RUN_NOWAIT : UV_RUN_ONCE);
    }
    for (pfi_request *request = loader->watches; request; request = request->next_watch)
        pfi_watcher_close(&request->watcher);
}
