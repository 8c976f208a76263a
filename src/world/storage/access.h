/* What code that changes field values needs of a world, without seeing how objects are stored. */
#ifndef PFI_ACCESS_H
#define PFI_ACCESS_H

#include "types/types.h"

#include <prefab/world.h>

/* The world's heap. Its schema is first brought up to the store's, unless a hook is running;
 * types outlive a schema, but defaults do not. */
pfi_heap *pfi_world_heap(pf_world *world);
const pf_log *pfi_world_log(const pf_world *world);

/* Fails, naming the cause, for a null world and for an object that is not alive. */
pf_status pfi_world_check(const pf_world *world, pf_object object);
/* The object's component; or null and an error that names what is missing. */
void *pfi_world_require(pf_world *world, pf_object object, const pfi_type *type);
/* Runs the component's changed hooks, unless its create hooks have yet to run. */
void pfi_world_changed(pf_world *world, pf_object object, pf_type type);

/* A world's pending instructions; all zero is none. */
typedef struct pfi_schedule {
    PFI_ARRAY(struct pfi_instruction *) queue; /* a binary heap, soonest first */
    pfi_table agendas;                         /* each object's instructions */
    double now;
    uint64_t issued;
    size_t purge_at; /* the length at which those of dead objects are next dropped */
} pfi_schedule;

pfi_schedule *pfi_world_schedule(const pf_world *world);
/* Moves the clock, and runs what has come due. */
void pfi_schedule_advance(pf_world *world, float seconds);
void pfi_schedule_free(pf_world *world);

#endif
