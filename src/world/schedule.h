/* Listing pending instructions, and putting them back, for saves. */
#ifndef PFI_SCHEDULE_H
#define PFI_SCHEDULE_H

#include "types/value.h"
#include "world/access.h"

/* It is due somewhere between these, in seconds from now. */
typedef struct pfi_delay {
    double earliest, latest;
} pfi_delay;

/* It borrows from the instruction. */
typedef struct pfi_pending {
    pf_object object; /* it may be stale */
    pfi_delay delay;
    uint64_t serial;
    const char *path;
    const pfi_type *type;
    const void *value;
} pfi_pending;

/* All of them in the order given, in the arena; or null and an error. */
pfi_pending *pfi_schedule_list(const pf_world *world, pfi_arena *arena, size_t *count);
/* As pf_schedule, without its checks. Takes the value on success. */
pf_status pfi_schedule_put(pf_world *world, pf_object object, pfi_delay delay, const char *path,
                           pfi_temporary *value);

#endif
