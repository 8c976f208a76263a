/* Global transforms, and those that a program gives in part. */
#ifndef PFI_TRANSFORM_H
#define PFI_TRANSFORM_H

#include "world/storage/records.h"

#include <prefab/components.h>

/* The local transform that would keep the object where it is, below `parent` (or 0 for none). */
pf_status pfi_transform_below(const pf_world *world, uint32_t index, uint32_t parent,
                              pf_transform *local);
bool pfi_transform_equal(const pf_transform *a, const pf_transform *b);

/* No rotation is all zero, so one that is marks a transform that was not filled in. */
PFI_INLINE bool pfi_transform_is_partial(const pf_transform *given) {
    uint64_t halves[2];
    memcpy(halves, &given->rotation, sizeof halves);
    return !halves[1] && !halves[0];
}

/* Overwrites a transform, but for the parts that `given` leaves out. */
PFI_INLINE void pfi_transform_put(pf_transform *to, const pf_transform *given) {
    if (PFI_LIKELY(!pfi_transform_is_partial(given))) {
        *to = *given;
        return;
    }
    to->position = given->position;
    if (given->scale.x != 0 || given->scale.y != 0 || given->scale.z != 0)
        to->scale = given->scale;
}

/* A setter's argument. A Transform is completed with defaults, in `room`. */
PFI_INLINE pf_value pfi_complete_argument(pf_value value, pf_transform *room) {
    if (value.kind == PF_VALUE_DATA && value.type == PF_TRANSFORM && value.as.data) {
        *room = pf_transform_identity();
        pfi_transform_put(room, value.as.data);
        value.as.data = room;
    }
    return value;
}

#endif
