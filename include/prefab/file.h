/* Writing a file all or nothing. Calling this links libuv. */
#ifndef PF_FILE_H
#define PF_FILE_H

#include <prefab/base.h>

PF_BEGIN_DECLARATIONS

/* Writes a file's whole content to `sink`. Any status but PF_OK abandons the file. */
typedef pf_status (*pf_file_content)(void *user, pf_sink sink);

typedef struct pf_file_desc {
    pf_allocator allocator; /* malloc and free */
    bool make_folders;      /* those that the path leads through; a failure removes them again */
    /* Also replaces what a person may have written. A text file is then kept beside the new one,
     * as the first of "NAME.~1~", "NAME.~2~"... that is free. */
    bool replace;
} pf_file_desc;

/* Creates or replaces a regular file, and has it on the disk before returning. Readers, and the
 * disk after a crash, see the old content or the new. A link is followed, and a file that is
 * replaced keeps its permissions. A failure leaves the old file, unless its message says that
 * only the last step failed, the flush of the folder. A crash may leave a hidden
 * ".prefab-*.tmp" beside the file, which loads pass over and which may be deleted.
 *
 * Without `replace`, it is PF_ERROR_EXISTS to write over a prefab or types file, or to write a
 * pack or a save over any text. */
PF_API pf_status pf_write_file(const char *path, pf_file_content content, void *user,
                               const pf_file_desc *desc);

PF_END_DECLARATIONS

#endif
