/* Limiting the memory that some calls take, through whichever allocator, and knowing how much of
 * it is still held. A block counts until it is released, by any thread. */
#ifndef PFI_METER_H
#define PFI_METER_H

#include "base/table.h"

#include <stdatomic.h>

typedef enum pfi_refusal {
    PFI_REFUSED_NOTHING,
    PFI_REFUSED_WORK,   /* the calls asked for too much in all */
    PFI_REFUSED_HOLDING /* too much is held already */
} pfi_refusal;

typedef struct pfi_meter {
    const pf_allocator *allocator; /* of the table */
    pfi_table blocks;
    atomic_size_t held;
    size_t most_held, work_left;
    pfi_refusal refusal; /* the first since it was started */
    struct pfi_meter *next, *outer;
} pfi_meter;

/* The meter must not move until it is closed. */
pf_status pfi_meter_open(pfi_meter *meter, const pf_allocator *allocator);
/* One that is all zero is ignored. */
void pfi_meter_close(pfi_meter *meter);

/* Until the stop, this thread's allocations fail where the meter would hold more than `most_held`,
 * or where they would come to more than `work` in all, released or not. */
void pfi_meter_start(pfi_meter *meter, size_t most_held, size_t work);
void pfi_meter_stop(pfi_meter *meter);

/* For base/memory.c, which needs the other two only while this is not null. */
extern pfi_meter *_Atomic pfi_meters;
void *pfi_meters_allocate(const pf_allocator *allocator, size_t size);
void pfi_meters_forget(const void *block);

#endif
