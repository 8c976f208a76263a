/* Keeping a file that is about to be replaced. */
#ifndef PFI_BACKUP_H
#define PFI_BACKUP_H

#include "base/base.h"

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
/* Puts back the backup of a file that was written, or removes a file that has none. It needs no
 * memory. */
bool pfi_replacement_undo(const pfi_replacement *replacement);

#endif
