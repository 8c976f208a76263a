/* Packing MessagePack into a memory buffer with msgpack-c. */
#ifndef PFI_WRITER_H
#define PFI_WRITER_H

#include "base/base.h"

#include <msgpack.h>

/* Write with the msgpack_pack_ functions on `packer`, and look at `status` once at the end: after
 * a failure, further writes are dropped. Only pfi_writer_clear forgets a failure. */
typedef struct pfi_writer {
    msgpack_packer packer;
    const pf_allocator *allocator;
    PFI_ARRAY(char) bytes;
    pf_status status;
} pfi_writer;

/* The writer must not move afterwards. */
void pfi_writer_init(pfi_writer *writer, const pf_allocator *allocator);
/* Starts again, and keeps the memory. */
void pfi_writer_clear(pfi_writer *writer);
void pfi_writer_free(pfi_writer *writer);

void pfi_write_text(pfi_writer *writer, pfi_text text);
/* Bytes that are MessagePack already. */
void pfi_write_raw(pfi_writer *writer, const void *bytes, size_t size);

/* A map whose size is known only at its end. The caller counts the keys. */
typedef struct pfi_growing_map {
    size_t start;
    uint32_t count;
} pfi_growing_map;

pfi_growing_map pfi_write_map_begin(pfi_writer *writer);
void pfi_write_map_end(pfi_writer *writer, pfi_growing_map map);

/* Makes room for `size` more bytes, or sets the writer's status. */
PFI_COLD bool pfi_writer_grow(pfi_writer *writer, size_t size);

/* The packer's callback. */
static inline int pfi_writer_append(void *context, const char *bytes, size_t size) {
    pfi_writer *writer = context;
    size_t count = writer->bytes.count;
    if (PFI_UNLIKELY(writer->status != PF_OK || size >= writer->bytes.capacity - count) &&
        !pfi_writer_grow(writer, size))
        return -1;
    memcpy(writer->bytes.items + count, bytes, size);
    writer->bytes.count = count + size;
    return 0;
}

/* For hot paths, in place of &writer->packer: the compiler sees the callback, and inlines it. */
#define PFI_PACKER(writer) (&(msgpack_packer){writer, pfi_writer_append})

#endif
