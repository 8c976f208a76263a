/* Hashing bytes, and removing from a hash table. */
#include "base/base.h"

/* The two halves of the 128-bit product, combined: every input bit reaches every output bit. */
PFI_INLINE uint64_t fold(uint64_t a, uint64_t b) {
#ifdef __SIZEOF_INT128__
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
#else
    uint64_t a_low = (uint32_t)a, b_low = (uint32_t)b, a_high = a >> 32, b_high = b >> 32;
    return (a * b) ^ (a_high * b_high + ((a_high * b_low) >> 32) + ((a_low * b_high) >> 32));
#endif
}

uint64_t pfi_hash_bytes(const void *bytes, size_t size) {
    /* The fractions of the square roots of 3, 5 and 7. */
    const uint64_t first_salt = 0xBB67AE8584CAA73BU, second_salt = 0x3C6EF372FE94F82BU,
                   last_salt = 0xA54FF53A5F1D36F1U;
    const uint8_t *at = bytes;
    uint64_t state = second_salt, first = 0, second = 0;
    size_t left = size;
    for (; left > 16; left -= 16, at += 16)
        state = fold(pfi_load64(at) ^ first_salt, pfi_load64(at + 8) ^ state);
    /* Overlapping loads take the rest without a loop. */
    if (left >= 8) {
        first = pfi_load64(at);
        second = pfi_load64(at + left - 8);
    } else if (left >= 4) {
        first = pfi_load32(at);
        second = pfi_load32(at + left - 4);
    } else if (left > 0) {
        first = (uint64_t)at[0] << 16 | (uint64_t)at[left / 2] << 8 | at[left - 1];
    }
    return fold(fold(first ^ first_salt, second ^ state) ^ size, last_salt);
}

void pfi_table_remove(pfi_table *table, uint64_t hash, const void *item) {
    if (table->count == 0)
        return;
    pfi_table_entry *entries = table->entries;
    size_t mask = table->capacity - 1, gap = (size_t)hash & mask;
    while (entries[gap].item && (entries[gap].item != item || entries[gap].hash != hash))
        gap = (gap + 1) & mask;
    if (!entries[gap].item)
        return;
    /* Each later entry whose probe passed over the gap moves into it, so no tombstone is left. */
    for (size_t at = (gap + 1) & mask; entries[at].item; at = (at + 1) & mask) {
        if (((at - (size_t)entries[at].hash) & mask) >= ((at - gap) & mask)) {
            entries[gap] = entries[at];
            gap = at;
        }
    }
    entries[gap] = (pfi_table_entry){0};
    table->count--;
}
