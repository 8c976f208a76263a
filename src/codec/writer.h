/* Packing MessagePack into a memory buffer with msgpack-c. */
#ifndef PFI_WRITER_H
#define PFI_WRITER_H

#include "base/memory.h"
#include "base/text.h"

#include <msgpack.h>

/* Write with the msgpack_pack_ functions on `packer`, and look at `status` once at the end: after
 * a failure, further writes are dropped. Setting bytes.count to 0 starts again. */
typedef struct pfi_writer {
    msgpack_packer packer;
    const pf_allocator *allocator;
    PFI_ARRAY(char) bytes;
    pf_status status;
} pfi_writer;

/* The writer must not move afterwards. */
void pfi_writer_init(pfi_writer *writer, const pf_allocator *allocator);
void pfi_writer_free(pfi_writer *writer);

void pfi_write_text(pfi_writer *writer, pfi_text text);
/* Bytes that are MessagePack already. */
void pfi_write_raw(pfi_writer *writer, const void *bytes, size_t size);

#endif
