/* Reading files and asking about paths, with synchronous libuv calls. */
#ifndef PFI_FILES_H
#define PFI_FILES_H

#include "store/store.h"

/* Sets the last error to "cannot `action` 'path': why" for libuv's `code`, and gives its status.
 */
pf_status pfi_fail_file(int code, const char *action, const char *path);

/* Takes `base`, a folder with its last slash, off the path in the last error from this file's
 * functions, so that it reads as the caller wrote it. An empty one changes nothing. */
void pfi_error_drop_base(pfi_text base);

/* The absolute path with no link in it; or null and an error. */
char *pfi_real_path(pfi_arena *arena, const char *path);

/* With the working folder before it, unless it starts with a slash; or null and an error. Links
 * and ".." stay as they are. */
char *pfi_absolute_path(pfi_arena *arena, const char *path);

typedef struct pfi_folder_entry {
    const char *path; /* the folder's, joined with the name */
    const char *name; /* the end of the path */
    bool is_link;
    bool is_folder; /* with links followed, so a broken link is none */
} pfi_folder_entry;

/* All of a folder but "." and "..", in the arena, sorted by the bytes of the names. After a
 * failure ("cannot list...") there are none. */
pf_status pfi_list_folder(pfi_arena *arena, const char *path, pfi_folder_entry **entries,
                          size_t *count);

/* Reads a whole file of at most `limit` bytes into the arena. */
pf_status pfi_read_file(pfi_arena *arena, const char *path, size_t limit, pfi_text *content);
/* The same, into a new source that is named by the path; or null and an error. */
pfi_source *pfi_read_source(const pf_allocator *allocator, const char *path, size_t limit);

/* With one slash between them; or null and an error. */
char *pfi_join_path(pfi_arena *arena, const char *folder, const char *name);

/* Whether a real path is that real folder, or below it. */
bool pfi_path_lies_in(const char *path, const char *folder);
/* For a table of paths. */
bool pfi_same_path(const void *item, const void *path);

typedef enum pfi_path_kind {
    PFI_PATH_ABSENT,
    PFI_PATH_FOLDER,
    PFI_PATH_OTHER /* a file, a broken link, or what cannot be asked about */
} pfi_path_kind;

pfi_path_kind pfi_path_kind_of(const char *path);

/* Whether the path, with its links followed, exists and is no folder. */
bool pfi_is_file(const char *path);

#endif
