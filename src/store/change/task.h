/* A task is one load as its caller sees it: how far it is, whether to go on, and what it did. */
#ifndef PFI_TASK_H
#define PFI_TASK_H

#include "base/base.h"

/* All zero is a plain load that nobody follows. */
typedef struct pfi_task {
    void (*progress)(void *user, size_t done, size_t total);
    bool (*cancelled)(void *user);
    void *user;
    /* Optional: the last word before the commit, once all has compiled. */
    pf_status (*approve)(void *approver);
    void *approver;
    bool compile;     /* every prefab that it brings, before the commit */
    bool reload_only; /* it is cancelled if its layer is not loaded */
    const char *path; /* as the caller spelled it; or null */
    size_t done, total;

    /* The commit sets these. The caller frees the array. */
    PFI_ARRAY(pf_prefab *) prefabs; /* whose source came, changed or went, if it has a path */
    bool changed;                   /* the epoch rose */
    bool quiet;                     /* the failure has been logged, or is not to be */
} pfi_task;

/* PF_ERROR_CANCELLED if the caller wants to stop. */
static inline pf_status pfi_task_poll(pfi_task *task) {
    if (!task->cancelled || !task->cancelled(task->user))
        return PF_OK;
    task->quiet = true;
    return PFI_FAIL(PF_ERROR_CANCELLED, "the load was cancelled");
}

static inline void pfi_task_advance(pfi_task *task) {
    task->done++;
    if (task->progress)
        task->progress(task->user, task->done, task->total);
}

#endif
