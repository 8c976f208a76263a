/* What the file layer needs of POSIX or of Windows beyond libuv. An `int` result is libuv's code,
 * and none of these sets the last error. */
#ifndef PFI_FILES_PLATFORM_H
#define PFI_FILES_PLATFORM_H

#include "base/base.h"

#include <stdio.h>
#include <uv.h>

/* Whether the byte parts the names of a path. */
bool pfi_is_separator(char byte);
/* Of "/", and on Windows of "C:/", "C:" or "//server/share/"; 0 for a path that has none. */
size_t pfi_root_length(const char *path);
/* Whether a path that has a root still depends on the working folder, as "C:x" does. */
bool pfi_root_is_partial(const char *path);
/* Why no file or folder here can have this one name; or null. */
const char *pfi_name_fault(pfi_text name);

/* Whether the failure may pass when another program closes the file. */
bool pfi_is_held_open(int code);
/* One try at putting a file in the place of another that may be open. */
int pfi_try_rename(const char *from, const char *to);

/* Null where the system cannot flush the whole file system of an open file. */
extern int (*const pfi_flush_file_system)(uv_file file);

/* Whether one watch covers all the folders below its own. Such a watch also tells of mere reads,
 * and a second below it would keep people from moving those folders. */
extern const bool pfi_watches_are_deep;
/* Of a folder, or else of a file. `path` has room for two more bytes. An event of the folder
 * itself has the name "." or none. */
int pfi_watch_start(uv_fs_event_t *handle, uv_fs_event_cb hear, char *path, bool folder,
                    bool deep);

/* It takes none of the program's signals. */
int pfi_thread_start(uv_thread_t *thread, void (*work)(void *user), void *user);

/* A stream whose bytes can be had, as open_memstream makes. It must not move while it is open. */
typedef struct pfi_memory_stream {
    FILE *stream;
    char *text; /* ended by a NUL */
    size_t size;
} pfi_memory_stream;

bool pfi_memory_stream_open(pfi_memory_stream *memory);
/* Brings `text` and `size` up to date, until the next write. False if any write has failed. */
bool pfi_memory_stream_flush(pfi_memory_stream *memory);
/* Frees the text too. One that did not open is ignored. */
void pfi_memory_stream_close(pfi_memory_stream *memory);

#endif
