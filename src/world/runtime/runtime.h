/* Listing pending instructions, and putting them back, for saves. */
#ifndef PFI_SCHEDULE_H
#define PFI_SCHEDULE_H

#include "types/types.h"
#include "world/storage/access.h"

/* It is due somewhere between these, in seconds from now. */
typedef struct pfi_delay {
    double earliest, latest;
} pfi_delay;

/* It borrows from the instruction. */
typedef struct pfi_scheduled {
    uint64_t serial; /* rises with each one that is given */
    pf_object object;
    pfi_delay delay;
    const char *path;
    const pfi_type *type;
    const void *value;
} pfi_scheduled;

typedef PFI_ARRAY(pfi_scheduled) pfi_scheduled_list;

/* Appends an object's, in any order. */
pf_status pfi_schedule_list(const pf_world *world, pf_object object, pfi_scheduled_list *list);
/* As pf_schedule, without its checks. Takes the value on success. */
pf_status pfi_schedule_put(pf_world *world, pf_object object, pfi_delay delay, const char *path,
                           pfi_temporary *value);

#endif
