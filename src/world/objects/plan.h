/* A plan makes many edits all or nothing: each gets its memory when it is planned, and the world
 * looks unchanged until the plan is carried out, which cannot fail. */
#ifndef PFI_PLAN_H
#define PFI_PLAN_H

#include "types/types.h"
#include "world/objects/binding.h"

/* Start one with pfi_plan_begin. Until it ends, the world is frozen. */
typedef struct pfi_plan {
    pf_world *world;
    pfi_arena arena;
    PFI_ARRAY(struct pfi_step) steps;
} pfi_plan;

pfi_plan pfi_plan_begin(pf_world *world);
/* Fails if the world was frozen already. */
pf_status pfi_plan_check_thawed(const pfi_plan *plan);
/* Changes values, then links, then destroys; then runs changed hooks, and last create hooks in the
 * order planned. */
void pfi_plan_carry_out(pfi_plan *plan);
void pfi_plan_abandon(pfi_plan *plan);

/* An object with no parent or components, which is destroyed if the plan is abandoned. */
pf_status pfi_plan_create(pfi_plan *plan, pf_object *object);
/* With what is below it by then. */
pf_status pfi_plan_destroy(pfi_plan *plan, pf_object object);
/* To the end of the children of `parent`, which may be null. A move that would by then make a
 * cycle is left out. */
pf_status pfi_plan_move(pfi_plan *plan, pf_object object, pf_object parent);
pf_status pfi_plan_rename(pfi_plan *plan, pf_object object, pfi_text name);
pf_status pfi_plan_activate(pfi_plan *plan, pf_object object, bool active);
/* Takes over the binding, also if it fails. */
pf_status pfi_plan_bind(pfi_plan *plan, pf_object root, pfi_binding *binding);

/* `copy` makes the new value from `from`. `field` is where it goes, in the object's component. */
pf_status pfi_plan_set(pfi_plan *plan, pf_object object, pf_type component, const pfi_type *type,
                       void *field, pfi_copy *copy, const void *from);
pf_status pfi_plan_add(pfi_plan *plan, pf_object object, const pfi_type *type, pfi_copy *copy,
                       const void *from);
pf_status pfi_plan_remove(pfi_plan *plan, pf_object object, const pfi_type *type);

#endif
