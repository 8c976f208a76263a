/* Giving one world the state of another. A snapshot is a world too, so taking it, restoring it and
 * cloning are all this.
 *
 * Like a plan, it gets all its memory first and then cannot fail. It only reads the source. */
#ifndef PFI_MIRROR_H
#define PFI_MIRROR_H

#include "world/runtime/runtime.h"

/* Start one as {.to, .from, .shares}. Both worlds are idle, and have one store and one mark.
 * The source fits the other's schema. */
typedef struct pfi_mirror {
    pf_world *to;
    const pf_world *from;
    bool shares; /* the source's strings, since both stay on one thread */

    pfi_relocation values;
    pfi_spare_cell *cells, **cells_end; /* for large components, in the order of their need */
} pfi_mirror;

/* Nothing that a program can see changes, and after a failure there is nothing to end. */
pf_status pfi_mirror_prepare(pfi_mirror *mirror);
/* Runs destroy hooks, and copies the state. */
void pfi_mirror_carry_out(pfi_mirror *mirror);
/* After that: the pool that stands for one of the source's. Null gives null. */
pfi_pool *pfi_mirrored_pool(const pfi_mirror *mirror, const pfi_pool *source);
/* And last, runs the other hooks. */
void pfi_mirror_announce(pfi_mirror *mirror);

#endif
