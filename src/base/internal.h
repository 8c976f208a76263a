/* What allocation, meters, tables and locks need of each other. */
#ifndef PFI_BASE_INTERNAL_H
#define PFI_BASE_INTERNAL_H

#include "base/base.h"

/* Allocation needs the two functions only while this list of open meters is not null. */
extern pfi_meter *_Atomic pfi_meters;
extern pfi_lock *const pfi_meters_lock;
void *pfi_meters_allocate(const pf_allocator *allocator, size_t size);
void pfi_meters_forget(const void *block);

static inline size_t pfi_table_capacity_for(size_t count) {
    size_t capacity = 8;
    while (capacity / 2 < count)
        capacity *= 2;
    return capacity;
}

/* `table` has room. */
static inline void pfi_table_put_all(pfi_table *table, const pfi_table *from) {
    for (size_t at = 0; at < from->capacity; at++)
        if (from->entries[at].item)
            pfi_table_put(table, from->entries[at].hash, from->entries[at].item);
}

#endif
