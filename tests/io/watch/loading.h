/* A folder, a store and a loader, with an allocator that can fail or hold the loader's thread. */
#ifndef TESTS_LOADING_H
#define TESTS_LOADING_H

#include "support/folder.h"
#include "support/suite.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define PATH_SIZE 1024

/* What the polls have returned so far. */
typedef struct heard {
    size_t kinds[PF_LOAD_WARNING + 1], reloads, finished, ended;
    pf_load_event last; /* but for progress; its pointers are not kept */
    char message[PATH_SIZE], file[PATH_SIZE];
} heard;

static struct {
    test_folder folder;
    pf_store *store;
    pf_loader *loader;
    pthread_t game;
    heard heard;
    atomic_size_t blocks, game_calls, worker_calls;
    atomic_size_t fail_from, fail_to, hold_at; /* numbers of the worker's calls; 0 is never */
    atomic_bool held, game_fails;
} rig;

static inline void nap(long milliseconds) {
    nanosleep(&(struct timespec){0, milliseconds * 1000000}, NULL);
}

/* Gives up after a minute or more. */
#define WAIT_UNTIL(condition)                                                                     \
    for (int naps = 0; !(condition); nap(1))                                                      \
        if (++naps > 60000)                                                                       \
    ck_abort_msg("never: %s; last heard: %s", #condition, rig.heard.message)
#define POLL_UNTIL(condition) WAIT_UNTIL((hear(), (condition)))

static inline void *rig_allocate(void *user, size_t size) {
    (void)user;
    bool fail;
    if (pthread_equal(pthread_self(), rig.game)) {
        rig.game_calls++;
        fail = rig.game_fails;
    } else {
        size_t call = ++rig.worker_calls;
        for (; call == rig.hold_at; nap(1))
            rig.held = true;
        fail = call >= rig.fail_from && call <= rig.fail_to;
    }
    void *block = fail ? NULL : malloc(size);
    rig.blocks += block != NULL;
    return block;
}

static inline void rig_release(void *user, void *block) {
    (void)user;
    rig.blocks--;
    free(block);
}

/* The loader's thread will stop in that many more allocations, until it is let go. */
static inline void hold_worker_in(size_t calls) {
    rig.held = false;
    rig.hold_at = rig.worker_calls + calls;
}

static inline void let_worker_go(void) {
    rig.hold_at = 0;
}

static inline void rig_start(void) {
    rig.heard = (heard){0};
    rig.worker_calls = rig.fail_from = rig.fail_to = 0;
    rig.store = pf_store_create(&(pf_store_desc){.allocator = {rig_allocate, rig_release, NULL}});
    rig.loader = pf_loader_create(rig.store);
    ck_assert_ptr_nonnull(rig.loader);
}

static inline void rig_stop(void) {
    pf_loader_destroy(rig.loader);
    pf_store_destroy(rig.store);
    ck_assert_uint_eq(rig.blocks, 0);
}

static inline void rig_open(void) {
    rig.game = pthread_self();
    rig.folder = folder_create();
    rig_start();
}

static inline void rig_close(void) {
    rig_stop();
    folder_destroy(&rig.folder);
}

static inline void hear(void) {
    const pf_load_event *events;
    size_t count = pf_loader_poll(rig.loader, &events);
    for (size_t i = 0; i < count; i++) {
        rig.heard.kinds[events[i].kind]++;
        rig.heard.reloads += events[i].reload;
        rig.heard.finished += events[i].finished;
        rig.heard.ended += events[i].last;
        if (events[i].kind != PF_LOAD_PROGRESS)
            rig.heard.last = events[i];
        if (events[i].error.status != PF_OK) {
            snprintf(rig.heard.message, PATH_SIZE, "%s", events[i].error.message);
            snprintf(rig.heard.file, PATH_SIZE, "%s", events[i].error.file);
        }
    }
}
#define HEARD(kind) rig.heard.kinds[PF_LOAD_##kind]

/* A path in the rig's folder, which lasts for the next few calls. */
static inline const char *at(const char *name) {
    static char paths[4][PATH_SIZE];
    static size_t turn;
    char *path = paths[turn++ % 4];
    snprintf(path, PATH_SIZE, "%s/%s", rig.folder.path, name);
    return path;
}

/* A prefab whose Sprite has that layer. */
static inline void write_layer(const char *file, int layer) {
    char text[64];
    snprintf(text, sizeof text, "components: {Sprite: {layer: %d}}\n", layer);
    folder_write(&rig.folder, file, text);
}

/* The prefabs game/p0, game/p1... */
static inline void write_many(int count, int layer) {
    for (int i = 0; i < count; i++) {
        char file[64];
        snprintf(file, sizeof file, "game/p%d.prefab.yaml", i);
        write_layer(file, layer);
    }
}

/* -1 if there is no such prefab, and -2 if it has no Sprite. */
static inline int layer_of(const char *name) {
    pf_prefab *prefab = pf_store_find_prefab(rig.store, name);
    pf_blueprint *blueprint = prefab ? pf_blueprint_open(prefab) : NULL;
    if (!blueprint)
        return -1;
    const pf_sprite *sprite =
        pf_blueprint_get(blueprint, pf_blueprint_object(blueprint, 0), PF_SPRITE);
    int layer = sprite ? sprite->layer : -2;
    pf_blueprint_close(blueprint);
    return layer;
}

static inline pf_load_request start_load(const char *path, bool watch) {
    pf_load_desc desc = {.watch = watch, .settle_milliseconds = 10};
    pf_load_request request = pf_loader_load(rig.loader, path, &desc);
    ck_assert_uint_ne(request, 0);
    return request;
}

/* Waits for the first load, and forgets what was heard. */
static inline pf_load_request watch(const char *path) {
    rig.heard = (heard){0};
    pf_load_request request = start_load(path, true);
    POLL_UNTIL(HEARD(DONE) > 0);
    rig.heard = (heard){0};
    return request;
}

#endif
