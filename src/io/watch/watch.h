/* What a loader's two threads share. Neither allocates, logs or does input under the lock. */
#ifndef PFI_LOADER_STATE_H
#define PFI_LOADER_STATE_H

#include "base/base.h"
#include "io/watch/mailbox.h"
#include "io/watch/watcher.h"

#include <stdatomic.h>

typedef struct pfi_request {
    pf_loader *loader;
    pf_load_request id;
    pf_load_desc desc;
    const char *path, *root; /* as given, and absolute; both lie after the struct */
    size_t base_length;      /* of what `root` has before `path` */
    atomic_bool cancelled;

    /* Under the lock. A poll swaps the boxes, so the worker never writes what the game reads. */
    pfi_mailbox boxes[2];
    unsigned filling;
    bool has_mail, ended; /* once it has ended, the worker no longer touches it */
    struct pfi_request *next_queued, *next_with_mail;

    /* The game's. */
    struct pfi_request *next_delivered;
    bool retired;

    /* The worker's. */
    struct pfi_request *next_watch;
    pfi_watcher watcher;
    char *layer; /* the real path that a watch last loaded, which is the store's name for it */
    bool reload, failing, finished;
    float progress;
} pfi_request;

/* Room for all that one poll can deliver. The events lie after the letters. */
typedef struct pfi_tray {
    size_t capacity;
    pfi_letter letters[];
} pfi_tray;

struct pf_loader {
    pf_store *store;
    const pf_allocator *allocator;
    uv_thread_t thread;
    uv_async_t wake;
    atomic_bool stopping, has_mail;

    /* Under the lock. */
    pfi_lock *lock;
    pfi_request *first_queued, *last_queued, *with_mail;

    /* The game's. `tray` is for the next poll, and `lent` is the one that the last returned. */
    pfi_table requests;
    pf_load_request last_id;
    pfi_request *delivered;
    pfi_tray *tray, *lent;

    /* The worker's. */
    pfi_watch_loop loop;
    uv_timer_t timer;
    pfi_request *watches, *last_watch;
    uint64_t letters_sent;
};

/* The worker's thread. It returns once `stopping` is set. */
void pfi_loader_work(void *argument);

#endif
