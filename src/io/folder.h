/* Finding the prefab and types files below a folder. */
#ifndef PFI_FOLDER_H
#define PFI_FOLDER_H

#include "base/memory.h"
#include "base/text.h"
#include "text/faults.h"

typedef struct pfi_listed_file {
    const char *path; /* the caller's path, then the relative name */
    pfi_text name;    /* the relative name without its suffix: "ships/fighter" */
    bool clashes;     /* with an earlier file's name, which has been reported */
} pfi_listed_file;

typedef PFI_ARRAY(pfi_listed_file) pfi_file_list;

typedef struct pfi_folder {
    pfi_arena arena;
    const char *real_path;
    pfi_file_list types, prefabs; /* each sorted by name */
} pfi_folder;

/* Reports what cannot be listed, and prefab names that clash, and goes on. False if the folder
 * itself could not be opened. Free it either way. */
bool pfi_folder_list(pfi_folder *folder, const pf_allocator *allocator, const char *path,
                     pfi_faults *faults);
void pfi_folder_free(pfi_folder *folder);

#endif
