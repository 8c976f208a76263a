/* Changing what a store holds, all or nothing.
 *
 * A store is a stack of layers, each a folder or a pack. Where layers share a prefab's or a
 * type's name, the later wins. A change gives the whole content of one layer, or amends one. */
#ifndef PFI_CHANGE_H
#define PFI_CHANGE_H

#include "store/catalog/catalog.h"

/* One load as its caller sees it: how far it is, whether to go on, and what it did. All zero is a
 * plain load that nobody follows. */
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
    pfi_saved_error *warning;       /* optional: takes the first of what was held back */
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

/* It is staged, perhaps compiled, and then published, and visits only the names that it touches.
 * What goes is each of the store's layers that is not in its stack, and each dismissed prefab. */
typedef struct pfi_change {
    pf_store *store;
    pfi_layer *layer;    /* that is being made, if any; null once the store has it */
    pfi_layer *previous; /* the loaded one that it replaces in its place, or null */

    /* The rest is this folder's own. */
    pfi_layer **stack; /* the layers as they will be, lowest first */
    size_t stack_count;
    const pf_log *log;  /* for faults in types; or null */
    pfi_schema *schema; /* as it will be; null until the types are staged */
    bool keeps_types;   /* so none need be staged */
    size_t known;       /* entries that the catalog had before */
    uint64_t old_epoch, epoch;
    bool displaces; /* a name that meant something comes to mean something else */
    bool enrolled, new_schema, traced;
    bool holds_back_types;   /* anyone may read this */
    pfi_saved_error warning; /* its status is PF_OK while nothing is held back */
} pfi_change;

/* The layer replaces the one of the same name in its place, or else goes on top. Other changes
 * wait until this one ends; spawning goes on. */
pfi_change *pfi_change_begin(pf_store *store, const char *layer);
/* The same, but the layer goes on top even if it replaces one. */
pfi_change *pfi_change_begin_on_top(pf_store *store, const char *layer);

static inline pfi_layer *pfi_change_previous(const pfi_change *change) {
    return change->previous;
}

/* A layer above the one that is being made, whose prefab of this name wins; or null. Not once
 * the change amends. */
const pfi_layer *pfi_change_hider(const pfi_change *change, pfi_text name);
/* Before any prefab is added: the previous layer stays, with its types and with each prefab that
 * is not dismissed, and gains those that are added. It gives the schema, which stays. */
const pfi_schema *pfi_change_amend(pfi_change *change);

/* Sets the layer's type declarations, and gives the schema that the store would then have, which
 * lasts until the next call or the change's end. Text is typed by calling this twice: without
 * defaults, and again with them. Each fault goes to the log, and the first is the last error.
 * On a reload, declarations that the program's own types contradict are held back, with a warning:
 * the layer keeps its previous ones, and is not to be given others. */
const pfi_schema *pfi_change_set_types(pfi_change *change, pfi_source *const *sources,
                                       size_t count);

/* Whether faults in a prefab file may be due to what the running program lacks. */
bool pfi_change_may_hold_back(const pfi_change *change, pfi_text content);
/* In place of adding that prefab: keeps its previous version, and warns with the last error. */
pf_status pfi_change_hold_back_prefab(pfi_change *change, pfi_text name);

/* Ends the change. If there is a task, and a previous layer or the task asks for it, it first
 * compiles the affected prefabs, and those that arrive if the task says so, and fails if it breaks
 * one. A failure has changed nothing; with no task, it has logged only faults in type
 * declarations. */
pf_status pfi_change_commit(pfi_change *change, pfi_task *task);
/* Ends it with no effect. Null is ignored. */
void pfi_change_abandon(pfi_change *change);

/* A whole change: adds or replaces one prefab, with the aliases that its source lists, in a layer
 * in memory above all loaded ones, until a load brings a new version of it. It retains the source.
 * With a task that compiles, it is judged as a reload is; with none, nothing is compiled. */
pf_status pfi_store_put(pf_store *store, pfi_text name, pfi_source *source, pfi_task *task);

/* Reads now what each loaded prefab is made from, which the first reload would otherwise have to.
 * If that fails, the reload still does. */
void pfi_store_expect_reloads(pf_store *store);

/* Unloads the layer of that name, or else the highest that was loaded by `path`, which may be
 * null. With neither it is PF_ERROR_NOT_FOUND, and the message is about `path`. */
pf_status pfi_store_unload(pf_store *store, const char *name, const char *path);

#endif
