/* Listing the instances of a prefab. pf_prefab_of, in spawn.h, goes the other way. */
#ifndef PF_INSTANCES_H
#define PF_INSTANCES_H

#include <prefab/base.h>

PF_BEGIN_DECLARATIONS

typedef struct pf_instances_desc {
    bool variants; /* also the instances of its variants, and of theirs */
} pf_instances_desc;

/* Fills up to `capacity` entries with the roots of the prefab's instances, nested and inactive
 * ones included, and returns how many there are. They come in the order of a query. `desc` may be
 * null. */
PF_API size_t pf_world_instances(const pf_world *world, const pf_prefab *prefab, pf_object *roots,
                                 size_t capacity, const pf_instances_desc *desc);

/* Whether `base` is the prefab's base, or its base's, and so on. No prefab is a variant of itself.
 * It compiles the prefab if need be, and is false, with the error, if that fails. */
PF_API bool pf_prefab_is_variant_of(pf_prefab *prefab, const pf_prefab *base);

PF_END_DECLARATIONS

#endif
