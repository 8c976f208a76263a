/* A job system of the smallest kind: threads that take a task's items in turn. */
#include "game.h"

static void take_items(worker_pool *pool, uint32_t worker) {
    for (int item; (item = SDL_AtomicAdd(&pool->next_item, 1)) < pool->item_count;)
        pool->task(item, item + 1, worker, pool->context);
}

/* Being woken with no task ends the thread. */
static int work(void *user) {
    worker_pool *pool = user;
    uint32_t worker = (uint32_t)SDL_AtomicAdd(&pool->started, 1) + 1;
    while (SDL_SemWait(pool->wake) == 0 && pool->task) {
        take_items(pool, worker);
        SDL_SemPost(pool->done);
    }
    return 0;
}

static void *enqueue(pf_task *task, int count, int least, void *context, void *user) {
    (void)least;
    worker_pool *pool = user;
    pool->task = task;
    pool->context = context;
    pool->item_count = count;
    SDL_AtomicSet(&pool->next_item, 0);
    for (int i = 0; i < pool->thread_count; i++)
        SDL_SemPost(pool->wake);
    return pool;
}

/* The main thread is worker 0. */
static void finish(void *enqueued, void *user) {
    (void)user;
    worker_pool *pool = enqueued;
    take_items(pool, 0);
    for (int i = 0; i < pool->thread_count; i++)
        SDL_SemWait(pool->done);
}

pf_scheduler start_workers(worker_pool *pool) {
    *pool = (worker_pool){.wake = SDL_CreateSemaphore(0), .done = SDL_CreateSemaphore(0)};
    int wanted = pool->wake && pool->done ? SDL_min(SDL_GetCPUCount() - 1, MAX_THREADS) : 0;
    while (pool->thread_count < wanted &&
           (pool->threads[pool->thread_count] = SDL_CreateThread(work, "worker", pool)))
        pool->thread_count++;
    return (pf_scheduler){enqueue, finish, pool};
}

void stop_workers(worker_pool *pool) {
    pool->task = NULL;
    for (int i = 0; i < pool->thread_count; i++)
        SDL_SemPost(pool->wake);
    for (int i = 0; i < pool->thread_count; i++)
        SDL_WaitThread(pool->threads[i], NULL);
    SDL_DestroySemaphore(pool->wake);
    SDL_DestroySemaphore(pool->done);
}
