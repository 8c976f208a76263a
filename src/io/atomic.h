/* Writing a file atomically and durably: into a hidden file beside it, which then takes its name.
 * prefab/file.h has the contract, and pf_write_file for content that comes through a sink. */
#ifndef PFI_ATOMIC_H
#define PFI_ATOMIC_H

#include "base/text.h"

#include <prefab/file.h>

/* pf_write_file, for content that is in memory already. */
pf_status pfi_write_bytes(const char *path, pfi_text bytes, const pf_file_desc *desc);

#endif
