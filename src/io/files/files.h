/* Paths, files and folders, with synchronous libuv calls. */
#ifndef PFI_FILES_H
#define PFI_FILES_H

#include "io/files/platform.h"
#include "store/store.h"

#include <prefab/file.h>
#include <sys/stat.h>

/* Sets the last error to "cannot `action` 'path': why" for libuv's `code`, and gives its status.
 */
pf_status pfi_fail_file(int code, const char *action, const char *path);

/* Takes `base`, a folder with its last slash, off the path in the last error from this file's
 * functions, so that it reads as the caller wrote it. An empty one changes nothing. */
void pfi_error_drop_base(pfi_text base);

/* Turns the system's other separator, if it has one, into slashes. Null stays null. */
char *pfi_use_slashes(char *path);
/* With slashes, as all the paths that this file's functions give; or null and an error. */
char *pfi_copy_path(pfi_arena *arena, const char *path);
/* Of all that comes before the last name. */
size_t pfi_folder_length(const char *path);
/* Whether a name cannot follow it directly. */
bool pfi_needs_separator(const char *folder);

/* PF_ERROR_ARGUMENT if the system cannot store one of the names, or would take it for another. */
pf_status pfi_check_storable_path(const char *path);
/* The same for a relative path that comes from a prefab's name, where only slashes part names. */
pf_status pfi_check_storable_below(const char *below);

/* The absolute path with no link in it; or null and an error. */
char *pfi_real_path(pfi_arena *arena, const char *path);

/* With the working folder before it, unless it starts at a root; or null and an error. Links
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
/* Gives how many of its first bytes it read: none of what is no regular file, or cannot be read.
 */
size_t pfi_read_start(const char *path, char *start, size_t size);
/* As pfi_read_file, into a new source that is named by the path; or null and an error. */
pfi_source *pfi_read_source(const pf_allocator *allocator, const char *path, size_t limit);

/* PF_ERROR_ARGUMENT for a caller's path that is null or empty. */
pf_status pfi_check_path_given(const char *path);
/* With one slash between them; or null and an error. */
char *pfi_join_path(pfi_arena *arena, const char *folder, const char *name);

typedef enum pfi_path_kind {
    PFI_PATH_ABSENT,
    PFI_PATH_FOLDER,
    PFI_PATH_FILE, /* or a device, a pipe or a socket */
    PFI_PATH_LINK
} pfi_path_kind;

/* These four give libuv's code. After a failure the status is all zero. */
int pfi_ask_about(const char *path, bool follow_links, uv_stat_t *status);
int pfi_remove_file(const char *path);
int pfi_remove_folder(const char *path);
/* It replaces a file at `to`, and waits a moment for other programs to let go of either. */
int pfi_rename_file(const char *from, const char *to);
/* Of a uv_stat_t, with S_IFREG, S_IFDIR or S_IFLNK. */
#define PFI_HAS_TYPE(status, type) (((status).st_mode & S_IFMT) == (type))

/* What cannot be asked about is absent. */
pfi_path_kind pfi_entry_kind_of(const char *path, bool follow_links);
/* With links followed, but a broken link, or what cannot be asked about, counts as a file. */
pfi_path_kind pfi_path_kind_of(const char *path);
/* Whether the path, with its links followed, exists and is no folder. */
bool pfi_is_file(const char *path);
/* A fingerprint of which folder the path leads to; or, with `files`, which state of which file. */
uint64_t pfi_path_fingerprint(const char *path, bool files);

typedef enum pfi_file_role {
    PFI_ROLE_NONE,
    PFI_ROLE_TYPES,
    PFI_ROLE_PREFAB
} pfi_file_role;

/* Whether a file or folder of this name is passed over. */
bool pfi_folder_ignores(pfi_text name);
/* Cuts the suffix off the name. */
pfi_file_role pfi_folder_role(pfi_text *name);
/* Whether it is the name of a prefab or types file. */
bool pfi_names_content(const char *name);

/* What a walk meets. It passes over what pfi_folder_ignores, and enters no folder twice. */
typedef enum pfi_sight {
    PFI_SIGHT_FOLDER,        /* before it is listed */
    PFI_SIGHT_LINKED_FOLDER, /* the same, of one that is reached through a link */
    PFI_SIGHT_LINK,          /* before what it leads to */
    PFI_SIGHT_FILE,          /* or a broken link */
    PFI_SIGHT_LINK_UPWARDS,  /* to a folder that contains it, so it is not followed */
    PFI_SIGHT_SECOND_NAME,   /* of a folder that has been listed */
    PFI_SIGHT_FAILURE        /* the last error says why the path is passed over */
} pfi_sight;

typedef struct pfi_folder_scan {
    const pf_allocator *allocator;
    /* Optional. `below` is the end of `path`, after the root and its slash. A failure ends the
     * walk. */
    pf_status (*see)(void *user, pfi_sight sight, const char *path, const char *below);
    void *user;
    pfi_arena *paths; /* optional: where the paths that `see` is told are to last */
} pfi_folder_scan;

/* Walks all that a load of a path depends on. The `fingerprint`, if one is wanted, stands for the
 * names, sizes and times of the files that a load would read; the root may then be no folder. */
pf_status pfi_walk_folder(const pfi_folder_scan *scan, const char *root, uint64_t *fingerprint);

/* Writing a file atomically and durably: into a hidden file beside it, which then takes its name.
 * prefab/file.h has the contract, but these two replace any file and keep no backup. */
pf_status pfi_write_atomically(const char *path, pf_file_content content, void *user,
                               const pf_file_desc *desc);
/* Makes the folders that lead to the path, and its last name too if a slash follows that. */
pf_status pfi_make_folders_for(pfi_arena *arena, const char *path);
/* For content that is in memory already. */
pf_status pfi_write_bytes(const char *path, pfi_text bytes, const pf_file_desc *desc);

/* transaction.c: changing several files, all or none, and none that someone else has changed. */

typedef struct pfi_file_change {
    const char *path;
    pfi_text old;         /* the bytes that it must still have; null data if it must not exist */
    pfi_text content;     /* what it gets */
    const char *moved_to; /* optional: a path where nothing is, whose folders are made */
    bool keep;            /* a numbered backup, as pfi_replacement does */
} pfi_file_change;

/* Start one as {.arena = arena}. */
typedef struct pfi_transaction {
    pfi_arena *arena;
    struct pfi_staged_file *files;
    size_t count;
} pfi_transaction;

/* Makes the changes, which have to last until the end. A failure leaves every file as it was, and
 * is PF_ERROR_BUSY for one that differs from `old` and PF_ERROR_EXISTS for one that is in the way.
 * Each file changes atomically, but a crash can come between two. */
pf_status pfi_transaction_apply(pfi_transaction *transaction, const pfi_file_change *changes,
                                size_t count);
/* Keeps what was applied, if anything, or puts the old files back. False if one would not go
 * back. It needs no memory, and sets no error. */
bool pfi_transaction_end(pfi_transaction *transaction, bool keep);

typedef struct pfi_replacement {
    pfi_arena *arena;
    const char *path;
    /* Keeps the file that is there as the first of "NAME.~1~", "NAME.~2~"... that is free, as
     * `cp --backup=numbered` does. Loads pass over those. */
    bool keep;

    const char *backup; /* or null */
    bool written;       /* it can be, though the write failed at its last step */
} pfi_replacement;

/* Writes a file atomically, as pf_write_file does. */
typedef pf_status pfi_file_writer(const char *path, void *user);

/* Sets the last two fields. */
pf_status pfi_replace_file(pfi_replacement *replacement, pfi_file_writer *write, void *user);

#endif
