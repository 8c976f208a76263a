/* Running hooks. A component's create and destroy hooks always come in pairs. */
#ifndef PFI_HOOKS_H
#define PFI_HOOKS_H

#include "world/world.h"

enum {
    PFI_HOOK_CLONE = 1,
    PFI_HOOK_CREATE = 2,
    PFI_HOOK_DESTROY = 4,
    PFI_HOOK_ACTIVE = 8,
    PFI_HOOK_CHANGED = 16,
    PFI_SPAWN_HOOKS = PFI_HOOK_CLONE | PFI_HOOK_CREATE
};

/* Never null. The result lasts until hooks are next set. */
const pf_hooks *pfi_hooks_of(const pf_world *world, pf_type type);
uint32_t pfi_hooks_of_layout(const pf_world *world, const pfi_layout *layout);

PFI_INLINE pf_hook_event pfi_event(pf_world *world, uint32_t index, pf_type type,
                                   void *component) {
    return (pf_hook_event){world, world->user, pfi_handle(world, index), type, component};
}

/* Runs the create hooks of a new instance whose slot is marked unborn, and clears that mark. An
 * earlier hook may have destroyed it. */
void pfi_run_create_hooks(pf_world *world, pf_object root);
/* For one component that has just been added. Its hook may remove it again. */
void pfi_run_create_hook(pf_world *world, uint32_t index, pf_type type);
void pfi_run_destroy_hook(pf_world *world, uint32_t index, pf_type type, void *component);
/* For all the components of one object, which it marks as ended. */
void pfi_run_destroy_hooks(pf_world *world, uint32_t index);
void pfi_run_active_hooks(pf_world *world, uint32_t index, bool active);

#endif
