/* Noticing that a folder tree or a pack has changed, and deciding when and how much to reload. */
#include "io/watch/watch.h"

#include <stdio.h>

#define ANCHOR_INTERVAL 250
#define BLIND_INTERVAL 1000
#define FILE_CLOCK_TICK 20 /* Windows moves it every 16 ms */
#define LONGEST_WAIT 1000
#define PATH_SIZE 4096

typedef enum watch_kind {
    WATCH_FOLDER,
    WATCH_LINKED_FOLDER, /* a load may know it by another name */
    WATCH_PARENT,        /* the folder that holds the root */
    WATCH_ANCHOR,
    WATCH_FILE_ANCHOR /* a load reads it, unless it is a folder */
} watch_kind;

typedef struct pfi_watch {
    uv_fs_event_t handle;
    struct pfi_watch *next;
    const pf_allocator *allocator;
    pfi_watcher *watcher;
    watch_kind kind;
    size_t below; /* where the part of the path that is below the root starts */
    char path[];
} pfi_watch;

static uint64_t now(const pfi_watcher *watcher) {
    return uv_now(&watcher->loop->uv);
}

static void forget_files(pfi_watcher *watcher) {
    while (watcher->file_count > 0)
        pfi_release(watcher->loop->allocator, watcher->files[--watcher->file_count]);
}

static void wait_to_settle(pfi_watcher *watcher) {
    uint64_t due = now(watcher) + watcher->settle, patience = 4 * watcher->settle;
    if (!watcher->waiting)
        watcher->latest = now(watcher) + (patience > LONGEST_WAIT ? patience : LONGEST_WAIT);
    watcher->waiting = true;
    watcher->due = due < watcher->latest ? due : watcher->latest;
}

void pfi_watcher_distrust(pfi_watcher *watcher) {
    forget_files(watcher);
    watcher->whole = true;
    wait_to_settle(watcher);
}

/* False if the list cannot take it. */
static bool remember_file(pfi_watcher *watcher, const char *below) {
    for (size_t i = 0; i < watcher->file_count; i++)
        if (strcmp(watcher->files[i], below) == 0)
            return true;
    if (watcher->whole || watcher->blind || watcher->file_count == PFI_FEW_FILES)
        return false;
    char *copy = pfi_duplicate(watcher->loop->allocator, below, strlen(below));
    if (copy)
        watcher->files[watcher->file_count++] = copy;
    return copy != NULL;
}

/* False if it was known already. */
static bool learn(pfi_watcher *watcher, uint64_t fact) {
    if (pfi_table_at(&watcher->known, fact))
        return false;
    /* Without memory for it, a read only causes a reload that changes nothing. */
    (void)pfi_table_insert(watcher->loop->allocator, &watcher->known, fact, watcher);
    return true;
}

static uint64_t hash_of(const char *below) {
    return pfi_hash_bytes(below, strlen(below));
}

/* As on FAT, where two edits can leave the same fingerprint. */
static bool has_coarse_times(const char *path) {
    uv_stat_t status;
    return pfi_ask_about(path, true, &status) == 0 && status.st_mtim.tv_nsec == 0 &&
           status.st_ctim.tv_nsec == 0;
}

/* A deep watch also tells of the reads of a load, and of a folder whose entries have changed. */
static bool is_echo(pfi_watcher *watcher, const char *path, int events) {
    if (!pfi_watches_are_deep || events != UV_CHANGE)
        return false;
    return pfi_entry_kind_of(path, true) == PFI_PATH_FOLDER ||
           (!learn(watcher, pfi_path_fingerprint(path, true)) && !has_coarse_times(path));
}

static bool lies_in_ignored(const char *below) {
    for (;; below++) {
        size_t length = strcspn(below, "/");
        if (pfi_folder_ignores((pfi_text){below, length}))
            return true;
        below += length;
        if (!*below)
            return false;
    }
}

/* A link that goes is noticed by its fingerprint, and a folder by its own watch or its name. */
static void hear_of_entry(const pfi_watch *watch, const char *name, int events) {
    pfi_watcher *watcher = watch->watcher;
    char path[PATH_SIZE];
    int length = snprintf(path, sizeof path, "%s/%s", watch->path, name);
    if (length < 0 || length >= PATH_SIZE) {
        pfi_watcher_distrust(watcher);
        return;
    }
    if (lies_in_ignored(pfi_use_slashes(path + (size_t)length - strlen(name))))
        return;
    pfi_path_kind kind = pfi_entry_kind_of(path, false);
    bool plain = kind == PFI_PATH_FILE || kind == PFI_PATH_ABSENT;
    /* Windows may tell of what has gone by its short name, such as "GOBLIN~1.YAM". */
    watcher->unsure |= pfi_watches_are_deep && kind == PFI_PATH_ABSENT && strchr(name, '~');
    const char *below = path + watch->below;
    below += *below == '/';
    if (kind != PFI_PATH_FOLDER && pfi_table_at(&watcher->known, hash_of(below)))
        plain = false;
    else if ((plain && !pfi_names_content(name)) || is_echo(watcher, path, events))
        return;
    if (plain && watch->kind == WATCH_FOLDER && remember_file(watcher, below))
        wait_to_settle(watcher);
    else
        pfi_watcher_distrust(watcher);
}

static void hear(uv_fs_event_t *handle, const char *name, int events, int code) {
    const pfi_watch *watch = handle->data;
    pfi_watcher *watcher = watch->watcher;
    /* A deep watch has a queue of its own, and tells when that was full. */
    watcher->loop->events += !pfi_watches_are_deep;
    if (pfi_watches_are_deep && code == 0 && !name) {
        watcher->unsure = true;
    } else if (code < 0 || !name || !name[0] || strcmp(name, ".") == 0) {
        pfi_watcher_distrust(watcher);
    } else if (watch->kind == WATCH_FILE_ANCHOR) {
        if (!is_echo(watcher, watch->path, events))
            pfi_watcher_distrust(watcher);
    } else if (watch->kind == WATCH_PARENT) {
        if (strcmp(name, watcher->root + pfi_folder_length(watcher->root)) == 0 &&
            !is_echo(watcher, watcher->root, events))
            pfi_watcher_distrust(watcher);
    } else {
        hear_of_entry(watch, name, events);
    }
}

static void free_watch(uv_handle_t *handle) {
    pfi_watch *watch = handle->data;
    pfi_release(watch->allocator, watch);
}

static size_t close_watches(pfi_watch *watch) {
    size_t count = 0;
    for (; watch; watch = watch->next, count++)
        uv_close((uv_handle_t *)&watch->handle, free_watch);
    return count;
}

/* The starting of watches over a whole tree. */
typedef struct starting {
    pfi_watcher *watcher;
    pfi_saved_error error; /* of the first that could not start */
} starting;

static int start_watch(pfi_watch *watch) {
    bool folder = watch->kind < WATCH_ANCHOR;
    if (watch->kind == WATCH_ANCHOR || (!folder && !pfi_is_file(watch->path)))
        return 0;
    return pfi_watch_start(&watch->handle, hear, watch->path, folder, watch->kind != WATCH_PARENT);
}

static void note_refusal(starting *work, int code, const char *path) {
    /* What is gone or unreadable is the load's to report, and its parent hears of its return. */
    if (code == 0 || code == UV_ENOENT || code == UV_ENOTDIR || code == UV_EACCES ||
        work->error.status != PF_OK)
        return;
    if (code == UV_ENOSPC || code == UV_EMFILE || code == UV_ENFILE)
        pfi_error_set(PF_ERROR_LIMIT, (pfi_place){path, 0, 0},
                      "cannot watch '%s': the system has no more watches (on Linux, raise "
                      "fs.inotify.max_user_watches or max_user_instances)",
                      path);
    else
        pfi_fail_file(code, "watch", path);
    pfi_error_save(&work->error);
}

static pf_status add_watch(starting *work, watch_kind kind, pfi_text path, size_t below) {
    pfi_watcher *watcher = work->watcher;
    const pf_allocator *allocator = watcher->loop->allocator;
    pfi_watch *watch =
        pfi_allocate_zeroed(allocator, 1, sizeof *watch + path.length + sizeof "/.");
    if (!watch)
        return PF_ERROR_MEMORY;
    uv_fs_event_init(&watcher->loop->uv, &watch->handle);
    watch->handle.data = watch;
    watch->next = watcher->watches;
    watch->allocator = allocator;
    watch->watcher = watcher;
    watch->kind = kind;
    watch->below = below;
    memcpy(watch->path, path.data, path.length);
    watcher->watches = watch;
    note_refusal(work, start_watch(watch), watch->path);
    return PF_OK;
}

/* An anchor is the root or a link, which can change with no event in any folder. */
static pf_status add_anchor(starting *work, const char *path, bool is_read) {
    work->watcher->anchor_fingerprint += pfi_path_fingerprint(path, is_read);
    if (pfi_watches_are_deep && is_read)
        (void)learn(work->watcher, pfi_path_fingerprint(path, true));
    return add_watch(work, is_read ? WATCH_FILE_ANCHOR : WATCH_ANCHOR, pfi_text_of(path), 0);
}

static pf_status see(void *user, pfi_sight sight, const char *path, const char *below) {
    pfi_watcher *watcher = ((starting *)user)->watcher;
    if (sight == PFI_SIGHT_LINK)
        return add_anchor(user, path, pfi_names_content(path + pfi_folder_length(path)));
    if (pfi_watches_are_deep && sight == PFI_SIGHT_FILE && pfi_names_content(below))
        (void)learn(watcher, pfi_path_fingerprint(path, true));
    if (sight != PFI_SIGHT_FOLDER && sight != PFI_SIGHT_LINKED_FOLDER)
        return PF_OK;
    if (pfi_watches_are_deep && *below && pfi_entry_kind_of(path, false) != PFI_PATH_LINK)
        return pfi_table_insert(watcher->loop->allocator, &watcher->known, hash_of(below),
                                watcher);
    return add_watch(user, sight == PFI_SIGHT_FOLDER ? WATCH_FOLDER : WATCH_LINKED_FOLDER,
                     pfi_text_of(path), (size_t)(below - path));
}

/* The old watches leave last, so the system keeps its watches of the folders that have stayed. A
 * deep one leaves first, as it keeps a deleted folder from going. */
static pf_status start_watches(pfi_watcher *watcher) {
    pfi_watch *old = pfi_watches_are_deep ? NULL : watcher->watches;
    if (pfi_watches_are_deep)
        close_watches(watcher->watches);
    watcher->watches = NULL;
    watcher->anchor_fingerprint = 0;
    pfi_table_free(watcher->loop->allocator, &watcher->known);
    starting work = {.watcher = watcher};
    pfi_folder_scan scan = {watcher->loop->allocator, see, &work, NULL};
    pfi_text parent = {watcher->root, pfi_folder_length(watcher->root)};
    pf_status status = add_watch(&work, WATCH_PARENT, parent, 0);
    if (status == PF_OK)
        status = add_anchor(&work, watcher->root, true);
    if (status == PF_OK)
        status = pfi_walk_folder(&scan, watcher->root, &watcher->tree_fingerprint);
    close_watches(old);
    return status == PF_OK && work.error.status != PF_OK ? pfi_error_restore(&work.error) : status;
}

void pfi_watcher_open(pfi_watcher *watcher, pfi_watch_loop *loop, const char *root,
                      uint64_t settle) {
    *watcher = (pfi_watcher){.loop = loop, .root = root, .settle = settle, .whole = true};
}

void pfi_watcher_close(pfi_watcher *watcher) {
    if (!watcher->loop)
        return;
    forget_files(watcher);
    pfi_table_free(watcher->loop->allocator, &watcher->known);
    /* The end of a watch takes room in the system's queue too. */
    watcher->loop->events += close_watches(watcher->watches);
    *watcher = (pfi_watcher){0};
}

static pf_status renew_watches(pfi_watcher *watcher) {
    bool was_blind = watcher->blind, had_watches = watcher->watches != NULL;
    pf_status status = start_watches(watcher);
    /* The watches of folders that have left the tree are free only now. */
    if (status == PF_ERROR_LIMIT && had_watches && !was_blind)
        status = start_watches(watcher);
    watcher->blind = status != PF_OK;
    if (!watcher->blind || was_blind)
        return PF_OK;
    pfi_error_context("changes will be looked for only once a second");
    return status;
}

pf_status pfi_watcher_prepare(pfi_watcher *watcher) {
    watcher->waiting = false;
    pf_status status = watcher->whole ? renew_watches(watcher) : PF_OK;
    /* Where fingerprints decide, an edit after the load's read must not have the time of one. */
    if (pfi_watches_are_deep || watcher->blind)
        uv_sleep(FILE_CLOCK_TICK);
    return status;
}

void pfi_watcher_loaded(pfi_watcher *watcher, pf_status status) {
    uv_update_time(&watcher->loop->uv);
    if (status == PF_OK) {
        forget_files(watcher);
        watcher->whole = false;
    } else if (status == PF_ERROR_MEMORY) {
        /* No edit is needed to mend this. */
        watcher->waiting = true;
        watcher->due = watcher->latest = now(watcher) + LONGEST_WAIT;
    }
}

static bool anchors_moved(pfi_watcher *watcher) {
    uint64_t before = watcher->anchor_fingerprint;
    watcher->anchor_fingerprint = 0;
    for (const pfi_watch *at = watcher->watches; at; at = at->next)
        if (at->kind >= WATCH_ANCHOR)
            watcher->anchor_fingerprint +=
                pfi_path_fingerprint(at->path, at->kind == WATCH_FILE_ANCHOR);
    return watcher->anchor_fingerprint != before;
}

static bool tree_moved(pfi_watcher *watcher) {
    uint64_t before = watcher->tree_fingerprint;
    pfi_folder_scan scan = {.allocator = watcher->loop->allocator};
    return pfi_walk_folder(&scan, watcher->root, &watcher->tree_fingerprint) != PF_OK ||
           watcher->tree_fingerprint != before;
}

uint64_t pfi_watcher_wait(pfi_watcher *watcher) {
    uint64_t time = now(watcher);
    if (time >= watcher->next_check) {
        if (watcher->blind ? tree_moved(watcher)
                           : anchors_moved(watcher) || (watcher->unsure && tree_moved(watcher)))
            pfi_watcher_distrust(watcher);
        watcher->unsure = false;
        uv_update_time(&watcher->loop->uv);
        watcher->next_check = now(watcher) + (watcher->blind ? BLIND_INTERVAL : ANCHOR_INTERVAL);
    }
    /* A root that is missing is most likely being replaced. */
    if (watcher->waiting && time >= watcher->due && time < watcher->latest &&
        pfi_entry_kind_of(watcher->root, true) == PFI_PATH_ABSENT)
        watcher->due = watcher->latest;
    uint64_t next = watcher->next_check;
    if (watcher->waiting && watcher->due < next)
        next = watcher->due;
    return next > time ? next - time : 0;
}
