/* The inspector's side of HTTP: its page's files, and the service's methods in JSON. */
#ifndef PFI_INSPECTOR_H
#define PFI_INSPECTOR_H

#include "codec/codec.h"

/* A NUL follows the text. */
pf_status pfi_json_pack(pfi_text text, pfi_writer *out);
/* Writes one whole packed object on one line. The sink must remember it if it refuses. */
pf_status pfi_json_write(pfi_text bytes, const pf_allocator *allocator, pf_sink sink);

typedef struct pfi_page_file {
    const char *name;
    const unsigned char *bytes;
    size_t size;
} pfi_page_file;

/* The script `embed` makes it from the folder `page`. The last has no name. */
extern const pfi_page_file pfi_page_files[];

#endif
