/* CRC-32, eight bytes at a step. */
#include "codec/checksum.h"

#include "base/base.h"

#define REVERSED_POLYNOMIAL 0xEDB88320U

/* Slice n holds the remainder of a byte that has n zero bytes after it. */
void pfi_checksum_tables_fill(pfi_checksum_tables *tables) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t remainder = byte;
        for (int bit = 0; bit < 8; bit++)
            remainder = remainder >> 1 ^ (remainder & 1 ? REVERSED_POLYNOMIAL : 0);
        tables->slices[0][byte] = remainder;
    }
    for (size_t slice = 1; slice < PFI_COUNT_OF(tables->slices); slice++) {
        for (size_t byte = 0; byte < 256; byte++) {
            uint32_t shorter = tables->slices[slice - 1][byte];
            tables->slices[slice][byte] = shorter >> 8 ^ tables->slices[0][shorter & 0xFF];
        }
    }
}

uint32_t pfi_checksum(const pfi_checksum_tables *tables, const void *bytes, size_t size) {
    const uint32_t(*slices)[256] = tables->slices;
    const uint8_t *at = bytes;
    uint32_t sum = UINT32_MAX;
    for (; size >= 8; size -= 8, at += 8) {
        sum ^= at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
        sum = (slices[3][at[4]] ^ slices[2][at[5]] ^ slices[1][at[6]] ^ slices[0][at[7]]) ^
              (slices[7][sum & 0xFF] ^ slices[6][sum >> 8 & 0xFF]) ^
              (slices[5][sum >> 16 & 0xFF] ^ slices[4][sum >> 24]);
    }
    for (; size > 0; size--, at++)
        sum = sum >> 8 ^ slices[0][(sum ^ *at) & 0xFF];
    return ~sum;
}
