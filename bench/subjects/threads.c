/* Worlds on one thread and on two, sharing a store. */
#include "bench/subjects/subjects.h"

#include <stdlib.h>
#include <uv.h>

/* Enough work for each thread that starting it does not count. */
#define ROUNDS 2000
#define MOST_INSTANCES 500

typedef struct worker {
    uv_thread_t thread;
    pf_store *own_store;
    pf_world *world;
    const char *name;
    size_t instances;
    bool failed;
} worker;

static size_t worker_count(const bench_trial *trial) {
    return trial->which == BENCH_TWO_THREADS ? 2 : 1;
}

static bool supports(const bench_workload *workload, bench_case which) {
    (void)workload;
    return which == BENCH_ONE_THREAD || which == BENCH_TWO_THREADS;
}

static bool supports_two(const bench_workload *workload, bench_case which) {
    (void)workload;
    return which == BENCH_TWO_THREADS;
}

static void work(void *argument) {
    const worker self = *(worker *)argument;
    pf_object roots[MOST_INSTANCES];
    bool failed = false;
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < self.instances; i++)
            roots[i] = pf_instantiate(self.world, self.name, NULL);
        for (size_t i = 0; i < self.instances; i++)
            failed |= pf_destroy(self.world, roots[i]) != PF_OK;
    }
    ((worker *)argument)->failed = failed;
}

static bool open_worlds(bench_trial *trial) {
    const bench_workload *workload = trial->workload;
    worker *workers = trial->state = bench_allocate(worker_count(trial), sizeof *workers);
    size_t instances = workload->instances < MOST_INSTANCES ? workload->instances : MOST_INSTANCES;
    trial->objects = worker_count(trial) * ROUNDS * instances * workload->objects_each;
    for (size_t i = 0; workers && i < worker_count(trial); i++) {
        workers[i] = (worker){.name = workload->name, .instances = instances};
        pf_store *store = workload->store;
        if (trial->subject == &bench_unshared_threads)
            store = workers[i].own_store = bench_load_store(workload->path, (pf_log){0});
        workers[i].world = store ? pf_world_create(store, NULL) : NULL;
        if (!workers[i].world)
            return false;
    }
    return workers != NULL;
}

/* The last worker runs on this thread. */
static bool run(bench_trial *trial) {
    worker *workers = trial->state, *own = &workers[worker_count(trial) - 1];
    if (own != workers && uv_thread_create(&workers->thread, work, workers) != 0)
        return pf_fail(PF_ERROR_LIMIT, "cannot start a thread") == PF_OK;
    work(own);
    if (own != workers)
        uv_thread_join(&workers->thread);
    return !(workers->failed || own->failed) ||
           pf_fail(PF_ERROR_CALLBACK, "a thread failed to spawn") == PF_OK;
}

static void close_worlds(bench_trial *trial) {
    worker *workers = trial->state;
    for (size_t i = 0; workers && i < worker_count(trial); i++) {
        pf_world_destroy(workers[i].world);
        pf_store_destroy(workers[i].own_store);
    }
    free(workers);
}

const bench_subject bench_threads = {.name = "compiled",
                                     .supports = supports,
                                     .open = open_worlds,
                                     .run = run,
                                     .close = close_worlds};

const bench_subject bench_unshared_threads = {.name = "two stores",
                                              .supports = supports_two,
                                              .open = open_worlds,
                                              .run = run,
                                              .close = close_worlds};
