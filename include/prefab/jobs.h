/* One query on the threads of the game's own job system. The library starts none.
 *
 * A worker may read and write its rows, and read whatever no other worker writes: by pf_get,
 * pf_field_get, walks and queries of its own. A call that would change the world or allocate, such
 * as a spawn, pf_set or pf_string_set, is PF_ERROR_BUSY there: a worker defers it as a command.
 * Commands apply once all workers are done, on the caller's thread, in the order that one thread
 * would have recorded them. */
#ifndef PF_JOBS_H
#define PF_JOBS_H

#include <prefab/hierarchy.h>
#include <prefab/query.h>
#include <prefab/spawn.h>

PF_BEGIN_DECLARATIONS

/* Does the items from `first` up to, but not including, `end`. */
typedef void pf_task(int first, int end, uint32_t worker, void *context);

/* A parallel for. Its callbacks have the types of Box2D 3's, so one pair serves both. */
typedef struct pf_scheduler {
    /* Has `task` called on ranges that cover each of `count` items once, on any threads and in any
     * order. `least` is the smallest range that is worth a call. It returns what `finish` is to
     * wait for, or null if all is done already. Without it, the caller's thread does the work. */
    void *(*enqueue)(pf_task *task, int count, int least, void *context, void *user);
    void (*finish)(void *enqueued, void *user);
    void *user;
} pf_scheduler;

typedef struct pf_commands pf_commands;

/* One part of the query. It and its commands last for the call of `run`, on that thread. */
typedef struct pf_job {
    pf_world *world;
    pf_query *query; /* begun, and confined to the part's rows */
    pf_commands *commands;
    uint32_t worker; /* as the scheduler gave it, for scratch memory of the game's */
    void *user;
} pf_job;

typedef struct pf_job_desc {
    void (*run)(const pf_job *job); /* required */
    void *user;
    pf_scheduler scheduler;
} pf_job_desc;

/* Calls `run` for each part, and then applies the commands. One whose object or new parent is gone
 * by then is dropped. One that fails, when it is recorded or applied, is left out while the others
 * apply; the result is then the first failure. A hook may call this if it may spawn. */
PF_API pf_status pf_query_parallel(pf_world *world, const pf_query_desc *query,
                                   const pf_job_desc *desc);

/* These two give a pending handle, which later commands of the same job take as an object, as a
 * parent, and as a reference anywhere in a value. To all other calls it is stale.
 * `prepare` runs, and its `user` is needed, when the command applies. */
PF_API pf_object pf_defer_instantiate(pf_commands *commands, const char *name,
                                      const pf_spawn_desc *desc);
PF_API pf_object pf_defer_find(pf_commands *commands, pf_object from, const char *path);

/* Each records the call of its name, with a deep copy of its arguments. */
PF_API pf_status pf_defer_destroy(pf_commands *commands, pf_object object);
PF_API pf_status pf_defer_add(pf_commands *commands, pf_object object, pf_type type);
PF_API pf_status pf_defer_set(pf_commands *commands, pf_object object, pf_type type,
                              const void *value);
/* It is no failure if the object has no such component by then. */
PF_API pf_status pf_defer_remove(pf_commands *commands, pf_object object, pf_type type);
PF_API pf_status pf_defer_field_set(pf_commands *commands, pf_object object, const char *path,
                                    pf_value value);
PF_API pf_status pf_defer_attach(pf_commands *commands, pf_object object, pf_object parent,
                                 pf_attach_mode mode);
PF_API pf_status pf_defer_detach(pf_commands *commands, pf_object object, pf_attach_mode mode);
PF_API pf_status pf_defer_set_active(pf_commands *commands, pf_object object, bool active);

/* For any other edit: `call` gets the object and a copy of the `size` bytes at `data`. It may do
 * anything but destroy the world. */
PF_API pf_status pf_defer_call(pf_commands *commands, pf_object object,
                               pf_status (*call)(pf_world *world, pf_object object, void *data),
                               const void *data, size_t size);

PF_END_DECLARATIONS

#endif
