/* Writing a file atomically and durably: into a hidden file beside it, which then takes its name.
 * prefab/file.h has the contract, but these two replace any file and keep no backup. */
#ifndef PFI_ATOMIC_H
#define PFI_ATOMIC_H

#include "base/base.h"

#include <prefab/file.h>

pf_status pfi_write_atomically(const char *path, pf_file_content content, void *user,
                               const pf_file_desc *desc);
/* For content that is in memory already. */
pf_status pfi_write_bytes(const char *path, pfi_text bytes, const pf_file_desc *desc);

#endif
