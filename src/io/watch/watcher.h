/* Noticing that a folder tree or a pack has changed, and deciding when and how much to reload.
 * All of it runs on the thread of its loop. Times are the loop's, in milliseconds. */
#ifndef PFI_WATCHER_H
#define PFI_WATCHER_H

#include "base/base.h"

#include <uv.h>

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
    struct pfi_sentry *sentries;
    uint64_t anchor_stamp, tree_stamp;
    uint64_t next_check;
    bool blind; /* something has no watch, so the whole tree is checked from time to time */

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

#endif
