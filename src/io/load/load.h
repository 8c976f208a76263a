/* Loading or reloading a folder or a pack: one synchronous call, which any thread may make. */
#ifndef PFI_LOAD_H
#define PFI_LOAD_H

#include "io/files/files.h"
#include "text/text.h"

#include <uv.h>

typedef struct pfi_listed_file {
    const char *path; /* the caller's path after the folder's base, then the relative name */
    pfi_text name;    /* the relative name without its suffix: "ships/fighter" */
    bool clashes;     /* with an earlier file's name, which has been reported */
    bool gone;        /* only from pfi_folder_list_changed */
} pfi_listed_file;

typedef PFI_ARRAY(pfi_listed_file) pfi_file_list;

/* The prefab and types files below a folder. */
typedef struct pfi_folder {
    pfi_arena arena;
    const char *real_path;
    pfi_text base; /* may be set once it is open; it lies just before each listed file's path */
    pfi_file_list types, prefabs;    /* each sorted by name */
    PFI_ARRAY(const char *) visited; /* the folders, relative to the root, which is "" */
} pfi_folder;

/* Free the folder after a failure too. */
pf_status pfi_folder_open(pfi_folder *folder, const pf_allocator *allocator, const char *path);
/* Reports what cannot be listed, and prefab names that clash, and goes on. It stops if the task is
 * cancelled, which it does not report. */
pf_status pfi_folder_list(pfi_folder *folder, const char *path, pfi_task *task,
                          pfi_faults *faults);
void pfi_folder_free(pfi_folder *folder);

/* Whether `path` is that of this file, however the folder was spelled. */
bool pfi_folder_same_file(const pfi_listed_file *file, const char *path);
/* Makes names that clash equal. The name is valid UTF-8, and keeps its length. */
void pfi_folder_fold_case(char *name);
void pfi_folder_sort(pfi_file_list *list);
pf_status pfi_folder_report_clashes(pfi_arena *arena, pfi_file_list *prefabs, pfi_faults *faults);

/* In place of a listing: gives the folder only the prefab files among `changed`. If reading those
 * is not `enough` to bring the loaded layer up to date, it gives none. */
pf_status pfi_folder_list_changed(pfi_folder *folder, const char *path, pfi_layer *loaded,
                                  const char *const *changed, size_t count, bool *enough);
/* Before the folder's prefab files are added to the loaded layer. */
pf_status pfi_folder_note_spellings(pfi_folder *folder, pfi_layer *loaded);

/* Error recovery keeps what is good of a folder that has faults, so that it can be checked
 * further. A file that does not load leaves a stand-in, an empty source, under its name and
 * aliases. Nothing then reports the name as unknown, and what is made from it fails quietly.
 *
 * It starts all zero, and lasts for all the layers of one scratch store. */
typedef struct pfi_recovery {
    size_t layers;   /* that were committed in spite of faults */
    bool types_lost; /* so later layers cannot have their components checked either */
} pfi_recovery;

/* A prefab file that is not yet in a loaded folder, or not yet with this content. */
typedef struct pfi_offer {
    const char *file; /* a path below the folder, whose name clashes with no other file's */
    pfi_text content;
    /* Writes it. It is called once the load is known to be good; after that, only the commit can
     * fail. */
    pf_status (*accept)(void *user);
    void *user;
} pfi_offer;

/* The callbacks run on the loading thread, and must not load or unload. Either may be null. */
typedef struct pfi_load_options {
    /* Counts files read and prefabs compiled. `done` never falls; `total` may grow. A load that
     * succeeds ends with the two equal. */
    void (*progress)(void *user, size_t done, size_t total);
    /* Asked before each folder, file and prefab. True ends the load with PF_ERROR_CANCELLED,
     * which is not logged. */
    bool (*cancelled)(void *user);
    void *user;
    /* Compiles every prefab that it brings before the commit, on a first load too. */
    bool compile;
    /* Ends with PF_ERROR_CANCELLED unless the path is loaded. */
    bool reload_only;
    /* Unless there are none: the only files that came, changed or went since this folder was last
     * loaded WITH SUCCESS, as paths below it ("ships/fighter.prefab.yaml"). Repeats and names of
     * other files do no harm. A name that is or was a folder, or a types file, makes it read all.
     * A pack is always read whole. */
    const char *const *changed;
    size_t changed_count;
    /* How many bytes at the start of the path are a working folder, with its slash, that the
     * caller put there. Errors and the names of files leave them out. Not with `offer`. */
    size_t base_length;
    /* Optional, in place of `changed`: loads the folder as if this were its one changed file. */
    const pfi_offer *offer;
    /* Optional: after a success, it has the first warning of an edit that was held back, if any.
     */
    pfi_saved_error *warning;
    /* Optional: the load compiles nothing, and commits what it can even though it fails. */
    pfi_recovery *recovery;
} pfi_load_options;

typedef struct pfi_load_result {
    /* Those whose source came, changed or went, each once. Empty after a failure. */
    PFI_ARRAY(pf_prefab *) prefabs;
    bool changed; /* the store is at a new epoch: types alone may have changed */
    const pf_allocator *allocator;
} pfi_load_result;

/* All or nothing, and every error goes to the store's log. `options` and `result` may be null.
 * The result is overwritten, and is to be freed; after a failure it is all zero. */
pf_status pfi_load(pf_store *store, const char *path, const pfi_load_options *options,
                   pfi_load_result *result);
/* One that is all zero is ignored. */
void pfi_load_result_free(pfi_load_result *result);

/* checker.c: pf_check of a loaded store's paths, with its program's types, that keeps no one
 * waiting. A checker belongs to one thread, and ends before its store. */

typedef struct pfi_checker pfi_checker;

typedef struct pfi_problem {
    pf_severity severity;
    pf_error error;
    const char *prefab; /* whose file it is in; or "" */
} pfi_problem;

/* It lasts until the next poll. */
typedef struct pfi_check_report {
    const pfi_problem *problems;
    size_t count, errors, warnings;
    bool outdated; /* the check for this stamp has not ended */
} pfi_check_report;

pfi_checker *pfi_checker_create(pf_store *store);
/* Null is ignored. */
void pfi_checker_destroy(pfi_checker *self);
/* Gives what the last check found. It starts another if `stamp` is new, or files have changed. */
pf_status pfi_checker_poll(pfi_checker *self, uint64_t stamp, pfi_check_report *report);

#endif
