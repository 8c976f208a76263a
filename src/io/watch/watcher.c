/* Noticing that a folder tree or a pack has changed, and deciding when and how much to reload. */
#include "io/watch/watcher.h"

#include "io/files/files.h"
#include "io/files/walk.h"
#include "io/load/folder.h"

#include <stdio.h>

#define ANCHOR_INTERVAL 250
#define BLIND_INTERVAL 1000
#define LONGEST_WAIT 1000
#define PATH_SIZE 4096

typedef enum sentry_post {
    POST_FOLDER,
    POST_LINKED_FOLDER,
    POST_PARENT, /* the folder that holds the root */
    POST_ANCHOR,
    POST_FILE_ANCHOR
} sentry_post;

typedef struct pfi_sentry {
    uv_fs_event_t handle;
    struct pfi_sentry *next;
    const pf_allocator *allocator;
    pfi_watcher *watcher;
    sentry_post post;
    size_t below; /* where the part of the path that is below the root starts */
    char path[];
} pfi_sentry;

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

/* A folder that goes is noticed by its own sentry, and a link that goes by its stamp. */
static void hear_of_entry(const pfi_sentry *sentry, const char *name) {
    pfi_watcher *watcher = sentry->watcher;
    char path[PATH_SIZE];
    int length = snprintf(path, sizeof path, "%s/%s", sentry->path, name);
    if (length < 0 || length >= PATH_SIZE) {
        pfi_watcher_distrust(watcher);
        return;
    }
    pfi_entry_kind kind = pfi_entry_kind_of(path, false);
    bool plain = kind == PFI_ENTRY_FILE || kind == PFI_ENTRY_MISSING;
    if (plain && !pfi_names_content(name))
        return;
    const char *below = path + sentry->below;
    if (plain && sentry->post == POST_FOLDER && remember_file(watcher, below + (*below == '/')))
        wait_to_settle(watcher);
    else
        pfi_watcher_distrust(watcher);
}

static void hear(uv_fs_event_t *handle, const char *name, int events, int code) {
    (void)events;
    const pfi_sentry *sentry = handle->data;
    pfi_watcher *watcher = sentry->watcher;
    watcher->loop->events++;
    if (code < 0 || !name || !name[0] || strcmp(name, ".") == 0 ||
        sentry->post == POST_FILE_ANCHOR) {
        pfi_watcher_distrust(watcher);
    } else if (sentry->post == POST_PARENT) {
        if (strcmp(name, strrchr(watcher->root, '/') + 1) == 0)
            pfi_watcher_distrust(watcher);
    } else if (!pfi_folder_ignores(pfi_text_of(name))) {
        hear_of_entry(sentry, name);
    }
}

static void free_sentry(uv_handle_t *handle) {
    pfi_sentry *sentry = handle->data;
    pfi_release(sentry->allocator, sentry);
}

static size_t dismiss(pfi_sentry *sentry) {
    size_t count = 0;
    for (; sentry; sentry = sentry->next, count++)
        uv_close((uv_handle_t *)&sentry->handle, free_sentry);
    return count;
}

/* The posting of sentries over a whole tree. */
typedef struct posting {
    pfi_watcher *watcher;
    pfi_saved_error error; /* of the first that could not start */
} posting;

static int start_sentry(pfi_sentry *sentry) {
    if (sentry->post == POST_ANCHOR)
        return 0;
    if (sentry->post == POST_FILE_ANCHOR)
        return pfi_is_file(sentry->path)
                   ? uv_fs_event_start(&sentry->handle, hear, sentry->path, 0)
                   : 0;
    /* libuv names an event of the folder itself by the path's last part, which no entry shares. */
    char *end = sentry->path + strlen(sentry->path);
    memcpy(end, "/.", sizeof "/.");
    int code = uv_fs_event_start(&sentry->handle, hear, sentry->path, 0);
    *end = '\0';
    return code;
}

static void note_refusal(posting *work, int code, const char *path) {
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

static pf_status post_sentry(posting *work, sentry_post post, pfi_text path, size_t below) {
    pfi_watcher *watcher = work->watcher;
    const pf_allocator *allocator = watcher->loop->allocator;
    pfi_sentry *sentry =
        pfi_allocate_zeroed(allocator, 1, sizeof *sentry + path.length + sizeof "/.");
    if (!sentry)
        return PF_ERROR_MEMORY;
    uv_fs_event_init(&watcher->loop->uv, &sentry->handle);
    sentry->handle.data = sentry;
    sentry->next = watcher->sentries;
    sentry->allocator = allocator;
    sentry->watcher = watcher;
    sentry->post = post;
    sentry->below = below;
    memcpy(sentry->path, path.data, path.length);
    watcher->sentries = sentry;
    note_refusal(work, start_sentry(sentry), sentry->path);
    return PF_OK;
}

static pf_status see(void *user, pfi_sight sight, const char *path, const char *below) {
    static const sentry_post posts[] = {[PFI_SIGHT_FOLDER] = POST_FOLDER,
                                        [PFI_SIGHT_LINKED_FOLDER] = POST_LINKED_FOLDER,
                                        [PFI_SIGHT_ANCHOR] = POST_ANCHOR,
                                        [PFI_SIGHT_FILE_ANCHOR] = POST_FILE_ANCHOR};
    posting *work = user;
    if (posts[sight] >= POST_ANCHOR)
        work->watcher->anchor_stamp += pfi_entry_stamp(path, sight == PFI_SIGHT_FILE_ANCHOR);
    return post_sentry(work, posts[sight], pfi_text_of(path), (size_t)(below - path));
}

/* The old sentries leave last, so the system keeps its watches of the folders that have stayed. */
static pf_status post_sentries(pfi_watcher *watcher) {
    pfi_sentry *old = watcher->sentries;
    watcher->sentries = NULL;
    watcher->anchor_stamp = 0;
    posting work = {.watcher = watcher};
    pfi_folder_scan survey = {watcher->loop->allocator, see, &work};
    pfi_text parent = {watcher->root, (size_t)(strrchr(watcher->root, '/') - watcher->root)};
    pf_status status = post_sentry(&work, POST_PARENT, parent, 0);
    if (status == PF_OK)
        status = pfi_folder_scan_walk(&survey, watcher->root, &watcher->tree_stamp);
    dismiss(old);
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
    /* The end of a watch takes room in the system's queue too. */
    watcher->loop->events += dismiss(watcher->sentries);
    *watcher = (pfi_watcher){0};
}

pf_status pfi_watcher_prepare(pfi_watcher *watcher) {
    watcher->waiting = false;
    if (!watcher->whole)
        return PF_OK;
    bool was_blind = watcher->blind, had_sentries = watcher->sentries != NULL;
    pf_status status = post_sentries(watcher);
    /* The watches of folders that have left the tree are free only now. */
    if (status == PF_ERROR_LIMIT && had_sentries && !was_blind)
        status = post_sentries(watcher);
    watcher->blind = status != PF_OK;
    if (!watcher->blind || was_blind)
        return PF_OK;
    pfi_error_context("changes will be looked for only once a second");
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
    uint64_t before = watcher->anchor_stamp;
    watcher->anchor_stamp = 0;
    for (const pfi_sentry *at = watcher->sentries; at; at = at->next)
        if (at->post >= POST_ANCHOR)
            watcher->anchor_stamp += pfi_entry_stamp(at->path, at->post == POST_FILE_ANCHOR);
    return watcher->anchor_stamp != before;
}

static bool tree_moved(pfi_watcher *watcher) {
    uint64_t before = watcher->tree_stamp;
    pfi_folder_scan survey = {.allocator = watcher->loop->allocator};
    return pfi_folder_scan_walk(&survey, watcher->root, &watcher->tree_stamp) != PF_OK ||
           watcher->tree_stamp != before;
}

uint64_t pfi_watcher_wait(pfi_watcher *watcher) {
    uint64_t time = now(watcher);
    if (time >= watcher->next_check) {
        if (watcher->blind ? tree_moved(watcher) : anchors_moved(watcher))
            pfi_watcher_distrust(watcher);
        uv_update_time(&watcher->loop->uv);
        watcher->next_check = now(watcher) + (watcher->blind ? BLIND_INTERVAL : ANCHOR_INTERVAL);
    }
    /* A root that is missing is most likely being replaced. */
    if (watcher->waiting && time >= watcher->due && time < watcher->latest &&
        pfi_entry_kind_of(watcher->root, true) == PFI_ENTRY_MISSING)
        watcher->due = watcher->latest;
    uint64_t next = watcher->next_check;
    if (watcher->waiting && watcher->due < next)
        next = watcher->due;
    return next > time ? next - time : 0;
}
