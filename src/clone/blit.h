/* Stamping out copies of a prototype: the part of the compiled strategy that cannot fail. */
#ifndef PFI_STAMP_H
#define PFI_STAMP_H

#include "world/world.h"

#include <prefab/components.h>

#define PFI_LEAST_SMALL_SLOT 32U
#define PFI_MOST_SMALL_SLOT 128U

PFI_INLINE bool pfi_slot_is_small(size_t size) {
    return size >= PFI_LEAST_SMALL_SLOT && size <= PFI_MOST_SMALL_SLOT;
}

/* For the slot of a lone object, this costs less than the call to memcpy. */
PFI_INLINE void pfi_copy_small_slot(uint8_t *to, const uint8_t *from, size_t size) {
    memcpy(to, from, 32);
    if (size > 64)
        memcpy(to + 32, from + 32, 32);
    if (size > 96)
        memcpy(to + 64, from + 64, 32);
    memcpy(to + size - 32, from + size - 32, 32);
}

/* Writes one instance into a slot that has been taken. */
void pfi_blit(const pf_blueprint *blueprint, uint8_t *to, pf_object root);

/* Whether a byte copy is all that pfi_blit does, and a small one. */
PFI_INLINE bool pfi_blits_in_line(const pf_blueprint *blueprint) {
    return !blueprint->refs.count && !blueprint->pointers.count &&
           pfi_slot_is_small(blueprint->stride);
}

/* Makes `count` instances of the pool's blueprint, and runs no hook. `roots` and `transforms` may
 * be null and `parent` 0. A parent is not dormant, and with transforms the root has a Transform.
 */
pf_status pfi_blit_many(pf_world *world, pfi_pool *pool, size_t count, pf_object *roots,
                        const pf_transform *transforms, uint32_t parent);

/* Makes `count` clones of an unedited instance whose layout has no parts, and runs no hook. */
pf_status pfi_blit_clones(pf_world *world, pf_object source, size_t count, pf_object *copies);

#endif
