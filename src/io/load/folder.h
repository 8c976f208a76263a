/* Finding the prefab and types files below a folder. */
#ifndef PFI_FOLDER_H
#define PFI_FOLDER_H

#include "base/base.h"
#include "store/store.h"
#include "text/text.h"

typedef struct pfi_listed_file {
    const char *path; /* the caller's path after the folder's base, then the relative name */
    pfi_text name;    /* the relative name without its suffix: "ships/fighter" */
    bool clashes;     /* with an earlier file's name, which has been reported */
    bool gone;        /* only from pfi_folder_sift */
} pfi_listed_file;

typedef PFI_ARRAY(pfi_listed_file) pfi_file_list;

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

typedef enum pfi_file_role {
    PFI_ROLE_NONE,
    PFI_ROLE_TYPES,
    PFI_ROLE_PREFAB
} pfi_file_role;

/* Whether a file or folder of this name is passed over. */
bool pfi_folder_ignores(pfi_text name);
/* Cuts the suffix off the name. */
pfi_file_role pfi_folder_role(pfi_text *name);
/* Whether `path` is that of this file, however the folder was spelled. */
bool pfi_folder_same_file(const pfi_listed_file *file, const char *path);
/* Makes names that clash equal. The name is valid UTF-8, and keeps its length. */
void pfi_folder_fold_case(char *name);
void pfi_folder_sort(pfi_file_list *list);
pf_status pfi_folder_report_clashes(pfi_arena *arena, pfi_file_list *prefabs, pfi_faults *faults);

/* folder_changes.c */

/* In place of a listing: gives the folder only the prefab files among `changed`. If reading those
 * is not `enough` to bring the loaded layer up to date, it gives none. */
pf_status pfi_folder_sift(pfi_folder *folder, const char *path, pfi_layer *loaded,
                          const char *const *changed, size_t count, bool *enough);
/* Before the folder's prefab files are added to the loaded layer. */
pf_status pfi_folder_note_spellings(pfi_folder *folder, pfi_layer *loaded);

#endif
