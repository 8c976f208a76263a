/* The steps of writing a file, which a transaction takes in another order. An `int` result is
 * libuv's code. */
#ifndef PFI_FILES_WRITING_H
#define PFI_FILES_WRITING_H

#include "io/files/files.h"

#include <uv.h>

#define PFI_TEMPORARY_NAME_SIZE 64

typedef struct pfi_made_folder {
    const char *path;
    struct pfi_made_folder *earlier;
} pfi_made_folder;

typedef struct pfi_file_writing {
    pfi_arena *arena;
    const char *path;     /* the caller's, for messages */
    const char *target;   /* where its links lead */
    size_t folder_length; /* of the target up to its last slash, with that */
    bool replaces, flushed_later;
    int permissions; /* of the file that it replaces */
    char *temporary;
    uv_file file;
    char *buffer;
    size_t buffered;
    int code;              /* of the first write that failed */
    pfi_made_folder *made; /* the latest first */
} pfi_file_writing;

static inline int ended(uv_fs_t *request, int code) {
    uv_fs_req_cleanup(request);
    return code;
}

pf_status pfi_make_folders(pfi_file_writing *writing);
void pfi_remove_folders(const pfi_made_folder *made);
pf_status pfi_find_target(pfi_file_writing *writing);
/* Beside the target. A failure leaves none. */
pf_status pfi_write_temporary(pfi_file_writing *writing, pf_file_content content, void *user);
/* The content of a pfi_text. */
pf_status pfi_text_content(void *text, pf_sink sink);
/* The folder is the first `length` bytes of the path. */
int pfi_flush_folder(char *path, size_t length);
/* Gives the numbered backup's path; or null and an error. */
const char *pfi_make_backup(pfi_arena *arena, const char *path);

#endif
