/* A loader: loads on a thread of its own, and watching for changes. */
#ifndef PFI_WATCH_H
#define PFI_WATCH_H

#include "io/load/load.h"

#include <prefab/loader.h>
#include <uv.h>

/* A watcher notices that a folder tree or a pack has changed, and decides when and how much to
 * reload. It runs on the thread of its loop. Times are the loop's, in milliseconds. */

/* More changed files than this are a burst, after which everything is read. */
#define PFI_FEW_FILES 16
/* The system drops events in silence when a queue, which all the watchers of a loop share, is
 * full. So after this many in one turn of the loop, each must be told to distrust them. */
#define PFI_FLOOD 512

typedef struct pfi_watch_loop {
    uv_loop_t uv;
    const pf_allocator *allocator;
    size_t events; /* counts up; the owner resets it */
} pfi_watch_loop;

typedef struct pfi_watcher {
    pfi_watch_loop *loop;
    const char *root;
    uint64_t settle;
    struct pfi_watch *watches;
    uint64_t anchor_fingerprint, tree_fingerprint;
    uint64_t next_check;
    bool blind; /* something has no watch, so the whole tree is checked from time to time */
    /* Where watches are deep: hashes of the subfolders' names and of the states of files that a
     * load has read or is going to; and whether events were lost, which may all have been reads.
     */
    pfi_table known;
    bool unsure;

    /* What has changed since the last load that succeeded: these files, or if none, all. */
    char *files[PFI_FEW_FILES];
    size_t file_count;
    bool whole;

    bool waiting; /* for changes to settle */
    uint64_t due, latest;
} pfi_watcher;

/* Watches nothing until pfi_watcher_prepare. `root` is absolute, ends with no slash, and lasts. */
void pfi_watcher_open(pfi_watcher *watcher, pfi_watch_loop *loop, const char *root,
                      uint64_t settle);
/* Its handles are freed in the loop's next turn. One that is all zero is ignored. */
void pfi_watcher_close(pfi_watcher *watcher);

/* Call it before each load, so that no change falls between the two. A failure is news that the
 * watcher has become blind; the load can go ahead. */
pf_status pfi_watcher_prepare(pfi_watcher *watcher);
/* Call it after each load. */
void pfi_watcher_loaded(pfi_watcher *watcher, pf_status status);

/* Anything may have changed. */
void pfi_watcher_distrust(pfi_watcher *watcher);
/* How long until it should be asked again; 0 if it is time to reload. */
uint64_t pfi_watcher_wait(pfi_watcher *watcher);

/* What a loader's two threads share. Neither allocates, logs or does input under the lock. */

typedef enum pfi_slot {
    PFI_SLOT_PROGRESS,
    PFI_SLOT_FIRST, /* the end of the first load, which no reload hides */
    PFI_SLOT_RELOADED,
    PFI_SLOT_RELOAD_FAILED,
    PFI_SLOT_WARNING,
    PFI_SLOT_CANCELLED,
    PFI_SLOT_COUNT
} pfi_slot;

typedef struct pfi_message {
    uint64_t order; /* from 1, over the whole loader; 0 in an empty slot */
    pf_load_event event;
} pfi_message;

/* What one request has to tell since the last poll: the newest event of each sort. Its size is
 * fixed, so telling never needs memory, and never piles up. All zero is empty. A message's
 * `changed` is a block that the mailbox owns. */
typedef struct pfi_mailbox {
    pfi_message messages[PFI_SLOT_COUNT];
    pfi_saved_error first_error, reload_error, warning;
} pfi_mailbox;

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

struct pf_loader {
    pf_store *store;
    const pf_allocator *allocator;
    uv_thread_t thread;
    uv_async_t wake;
    atomic_bool stopping, has_mail;

    /* Under the lock. */
    pfi_lock *lock;
    pfi_request *first_queued, *last_queued, *with_mail;

    /* The game's. `buffer` is for the next poll, and `lent` is the one that the last returned. */
    pfi_table requests;
    pf_load_request last_id;
    pfi_request *delivered;
    struct pfi_poll_buffer *buffer, *lent;

    /* The worker's. */
    pfi_watch_loop loop;
    uv_timer_t timer;
    pfi_request *watches, *last_watch;
    uint64_t messages_sent;
};

/* The worker's thread. It returns once `stopping` is set. */
void pfi_loader_work(void *argument);

#endif
