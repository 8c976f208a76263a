/* The steps of a spawn under any strategy: allocate, copy, hooks, and undoing it on failure. */
#ifndef PFI_SPAWN_H
#define PFI_SPAWN_H

#include "clone/cloner.h"

#include <prefab/spawn.h>

typedef struct pfi_spawner {
    pfi_cloner job;
    /* The roots made so far. A create hook may spawn, so each spawn stacks its own on top. */
    PFI_ARRAY(pf_object) roots;
} pfi_spawner;

/* Whether a descriptor, which may be null, asks for nothing but the defaults. */
PFI_INLINE bool pfi_spawn_is_plain(const pf_spawn_desc *desc) {
    return !desc || (desc->strategy == PF_CLONE_COMPILED && !desc->parent.id && !desc->shallow &&
                     !desc->transforms && !desc->prepare);
}

/* Checks the strategy and the parent. */
pf_status pfi_spawn_check(const pf_world *world, const pf_spawn_desc *desc);
/* Copies the planned job `rounds` times. `roots` takes a handle for each piece of each round. */
pf_status pfi_spawn(pfi_spawner *spawner, size_t rounds, pf_object *roots,
                    const pf_spawn_desc *desc);

#endif
