/* Walking all that a load of a path depends on, to watch it or to tell whether it has changed. */
#ifndef PFI_SURVEY_H
#define PFI_SURVEY_H

#include "base/base.h"

typedef enum pfi_sight {
    PFI_SIGHT_FOLDER,
    PFI_SIGHT_LINKED_FOLDER, /* reached through a link, so a load may know it by another name */
    PFI_SIGHT_ANCHOR,        /* the root or a link, which can change with no event in any folder */
    PFI_SIGHT_FILE_ANCHOR    /* likewise, and a load reads it unless it is a folder */
} pfi_sight;

typedef struct pfi_folder_scan {
    const pf_allocator *allocator;
    /* Optional. A folder is told before it is listed. `below` is the end of `path`, after the root
     * and its slash. A failure ends the walk. */
    pf_status (*see)(void *user, pfi_sight sight, const char *path, const char *below);
    void *user;
} pfi_folder_scan;

/* `root` ends with no slash, unless that is all of it. `stamp` stands for the names, sizes and
 * times of the files that a load would read. What cannot be read is passed over. */
pf_status pfi_folder_scan_walk(const pfi_folder_scan *survey, const char *root, uint64_t *stamp);

typedef enum pfi_entry_kind {
    PFI_ENTRY_MISSING,
    PFI_ENTRY_FILE,
    PFI_ENTRY_FOLDER,
    PFI_ENTRY_LINK
} pfi_entry_kind;

/* Whether it is the name of a prefab or types file. */
bool pfi_names_content(const char *name);
pfi_entry_kind pfi_entry_kind_of(const char *path, bool follow_links);
/* Stands for which folder the path leads to; or, with `files`, which state of which file. */
uint64_t pfi_entry_stamp(const char *path, bool files);

#endif
