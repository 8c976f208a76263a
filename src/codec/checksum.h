/* The checksum of stored bytes: CRC-32, as zlib and PNG have it. */
#ifndef PFI_CHECKSUM_H
#define PFI_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* Eight bytes a step take 8 KiB of tables. They are quick to fill, and no global has to be. */
typedef struct pfi_checksum_tables {
    uint32_t slices[8][256];
} pfi_checksum_tables;

void pfi_checksum_tables_fill(pfi_checksum_tables *tables);
uint32_t pfi_checksum(const pfi_checksum_tables *tables, const void *bytes, size_t size);

#endif
