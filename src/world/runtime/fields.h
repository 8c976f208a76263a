/* The first part of a field path, for what gets, sets and schedules by one. */
#ifndef PFI_FIELDS_H
#define PFI_FIELDS_H

#include "types/types.h"

typedef struct pfi_field_start {
    pfi_heap *heap;
    pfi_located component;
    pfi_text rest; /* the path after the component's name */
} pfi_field_start;

/* Checks its arguments, and finds the component that the path starts with. */
pf_status pfi_field_start_find(pf_world *world, pf_object object, const char *path,
                               pfi_field_start *start);
/* Puts the path before the last error's message, unless `status` is PF_OK. Gives `status`. */
pf_status pfi_field_blame(pf_status status, const char *path);

#endif
