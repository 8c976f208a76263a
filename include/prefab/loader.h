/* Loading and watching folders and packs off the game's thread. Calling these links libuv.
 *
 * A loader belongs to one thread. Its work runs on a thread of its own, so the store's allocator
 * and log are called from there too. A load takes effect in the store as soon as it is complete,
 * all or nothing; live instances change only in pf_world_merge. */
#ifndef PF_LOADER_H
#define PF_LOADER_H

#include <prefab/base.h>

PF_BEGIN_DECLARATIONS

typedef struct pf_loader pf_loader;

/* One load or watch of one loader; 0 is none. */
typedef uint64_t pf_load_request;

typedef enum pf_load_event_kind {
    PF_LOAD_PROGRESS, /* of a first load */
    PF_LOAD_DONE,
    PF_LOAD_FAILED,    /* the store is as it was; a watch goes on */
    PF_LOAD_CANCELLED, /* the store is as it was; the last event of a watch */
    PF_LOAD_WARNING    /* an edit waits for a rebuild, or a watch is short of resources */
} pf_load_event_kind;

/* What it points to lasts until the loader's next poll. */
typedef struct pf_load_event {
    pf_load_event_kind kind;
    pf_load_request request;
    const char *path; /* as it was given */
    bool finished;    /* its first load is done, failed or cancelled: once for each request */
    bool last;        /* no event of this request follows; a watch ends only when cancelled */
    bool reload;      /* a watch saw a change; false for its first load */
    float progress;   /* from 0 to 1 */
    pf_error error;   /* the first, if it failed; or the warning */
    pf_prefab *const *changed; /* when done: those whose files came, changed or went */
    size_t changed_count;
} pf_load_event;

typedef struct pf_load_desc {
    bool watch; /* loads it again whenever it changes, until cancelled or unloaded */
    bool lazy;  /* leaves compiling to each prefab's first use */
    uint32_t settle_milliseconds; /* how long a change must be over before a reload; 50 */
} pf_load_desc;

PF_API pf_loader *pf_loader_create(pf_store *store);
/* Cancels all, and waits for its thread. Null is ignored. */
PF_API void pf_loader_destroy(pf_loader *loader);

/* Starts to read, parse and compile a folder or a pack. Loads finish in the order asked for. */
PF_API pf_load_request pf_loader_load(pf_loader *loader, const char *path,
                                      const pf_load_desc *desc);
/* Stops a load or a watch, without waiting. A load that was complete already still reports so.
 * Once a poll has returned a request's last event, this fails with PF_ERROR_STALE. */
PF_API pf_status pf_loader_cancel(pf_loader *loader, pf_load_request request);

/* Call it once a frame. It sets `events` to all that happened since the last call, and returns how
 * many those are. It never blocks, and with nothing to tell it allocates nothing. Of a watch's
 * reloads since the last call, those that succeeded are one event, and so are those that failed.
 */
PF_API size_t pf_loader_poll(pf_loader *loader, const pf_load_event **events);

PF_END_DECLARATIONS

#endif
