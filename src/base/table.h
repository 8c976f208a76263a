/* Hashing, and a hash table of items that the caller owns and compares. */
#ifndef PFI_TABLE_H
#define PFI_TABLE_H

#include "base/memory.h"

/* Well mixed in all bits. Not stable across versions or machines: never store it. */
uint64_t pfi_hash_bytes(const void *bytes, size_t size);

PFI_INLINE uint64_t pfi_hash_word(uint64_t word) {
    word = (word ^ (word >> 32)) * 0x9E3779B97F4A7C15U;
    return word ^ (word >> 32);
}

typedef struct pfi_table_entry {
    uint64_t hash;
    void *item; /* null in an unused entry */
} pfi_table_entry;

/* Linear probing, at most half full; all zero is empty. */
typedef struct pfi_table {
    pfi_table_entry *entries;
    size_t count, capacity;
} pfi_table;

/* The item with this hash for which `matches(item, key)` holds, or null. */
PFI_INLINE void *pfi_table_find(const pfi_table *table, uint64_t hash,
                                bool (*matches)(const void *item, const void *key),
                                const void *key) {
    if (table->count == 0)
        return NULL;
    size_t mask = table->capacity - 1;
    for (size_t at = (size_t)hash & mask; table->entries[at].item; at = (at + 1) & mask)
        if (table->entries[at].hash == hash && matches(table->entries[at].item, key))
            return table->entries[at].item;
    return NULL;
}

/* After this, `more` insertions cannot fail. */
pf_status pfi_table_reserve(const pf_allocator *allocator, pfi_table *table, size_t more);
pf_status pfi_table_insert(const pf_allocator *allocator, pfi_table *table, uint64_t hash,
                           void *item);
/* Removes that very item, if it is there. It never allocates, and may move other entries. */
void pfi_table_remove(pfi_table *table, uint64_t hash, const void *item);
void pfi_table_free(const pf_allocator *allocator, pfi_table *table);

#endif
