/* One query on several threads, whose workers defer their spawns and destroys. */
#include "example.h"

#include <pthread.h>

enum {
    WORKERS = 4
};

/* A game would keep its threads; this scheduler starts them for each task. */
typedef struct worker {
    pthread_t thread;
    pf_task *task;
    void *context;
    int number, count;
} worker;

static void *work(void *user) {
    const worker *self = user;
    for (int item = self->number; item < self->count; item += WORKERS)
        self->task(item, item + 1, (uint32_t)self->number, self->context);
    return NULL;
}

static void *enqueue(pf_task *task, int count, int least, void *context, void *user) {
    (void)least;
    worker *workers = user;
    for (int i = 0; i < WORKERS; i++) {
        workers[i] = (worker){.task = task, .context = context, .number = i, .count = count};
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            exit(1);
    }
    return workers;
}

static void finish(void *enqueued, void *user) {
    (void)user;
    for (int i = 0; i < WORKERS; i++)
        pthread_join(((worker *)enqueued)[i].thread, NULL);
}

/* Each bullet past the wall becomes a spark. */
static void hit_wall(const pf_job *job) {
    while (pf_query_next(job->query))
        for (size_t row = 0; row < job->query->count; row++) {
            const pf_transform *place = PF_ROW(job->query, pf_transform, 0, row);
            if (place->position.x < 900)
                continue;
            pf_defer_instantiate(
                job->commands, "effects/spark",
                &(pf_spawn_desc){.parent = *(pf_object *)job->user, .transforms = place});
            pf_defer_destroy(job->commands, pf_query_object(job->query, row));
        }
}

int main(void) {
    pf_store *store = load_prefabs();
    pf_world *world = create_world(store);
    pf_object sparks = pf_create(world, "Sparks", (pf_object){0});
    for (int i = 0; i < 1000; i++)
        check(pf_field_set(world, spawn(world, "weapons/bullet"), "Transform.position.x",
                           pf_int(i)));

    worker workers[WORKERS];
    pf_job_desc job = {.run = hit_wall, .user = &sparks, .scheduler = {enqueue, finish, workers}};
    check(pf_query_parallel(world, &(pf_query_desc){.types = PF_TYPES(PF_TRANSFORM)}, &job));

    const pf_transform *first = pf_get(world, pf_first_child(world, sparks), PF_TRANSFORM);
    printf("%zu sparks, the first at %g\n", pf_child_count(world, sparks), first->position.x);
    pf_world_destroy(world);
    pf_store_destroy(store);
}

/* Output:
 * 100 sparks, the first at 900
 */
