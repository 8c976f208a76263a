/* Stamping out copies of a prototype: the part of the compiled strategy that cannot fail. */
#ifndef PFI_STAMP_H
#define PFI_STAMP_H

#include "types/value.h"
#include "world/pool.h"

#include <prefab/components.h>

/* Turns the prototype's bytes at `to` into the instance with this root. */
PFI_INLINE void pfi_stamp_fix(const pf_blueprint *blueprint, uint8_t *to, pf_object root) {
    const uint8_t *from = blueprint->prototype;
    for (size_t i = 0, count = blueprint->refs.count; i < count; i++) {
        uint32_t offset = blueprint->refs.items[i];
        ((pf_object *)(void *)(to + offset))->id =
            ((const pf_object *)(const void *)(from + offset))->id - PFI_PROTOTYPE_ROOT.id +
            root.id;
    }
    for (size_t i = 0, count = blueprint->pointers.count; i < count; i++) {
        uint32_t offset = blueprint->pointers.items[i];
        *(void **)(void *)(to + offset) =
            to + ((const uint8_t *)*(void *const *)(const void *)(from + offset) - from);
    }
    for (size_t i = 0; i < blueprint->maps.count; i++)
        pfi_map_reindex((pf_map *)(void *)(to + blueprint->maps.items[i]));
}

PFI_INLINE void pfi_stamp(const pf_blueprint *blueprint, uint8_t *to, pf_object root) {
    memcpy(to, blueprint->prototype, blueprint->stride);
    pfi_stamp_fix(blueprint, to, root);
}

/* Makes `count` instances of the pool's blueprint, and runs no hook. `roots` and `transforms` may
 * be null and `parent` 0. A parent is not dormant, and with transforms the root has a Transform.
 */
pf_status pfi_stamp_many(pf_world *world, pfi_pool *pool, size_t count, pf_object *roots,
                         const pf_transform *transforms, uint32_t parent);

#endif
