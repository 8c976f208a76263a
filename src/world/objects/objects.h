/* Keeping and running hooks. A listener's create and destroy hooks always come in pairs. */
#ifndef PFI_HOOKS_H
#define PFI_HOOKS_H

#include "world/storage/records.h"

enum {
    PFI_HOOK_CLONE = 1,
    PFI_HOOK_CREATE = 2,
    PFI_HOOK_DESTROY = 4,
    PFI_HOOK_ACTIVE = 8,
    PFI_HOOK_CHANGED = 16,
    PFI_SPAWN_HOOKS = PFI_HOOK_CLONE | PFI_HOOK_CREATE
};

/* All who listen to one type. */
typedef struct pfi_listeners {
    PFI_ARRAY(pf_hooks) sets; /* in the order of their coming */
    uint32_t kinds;
    bool create; /* whether any has a create hook */
} pfi_listeners;

/* Never null. The result lasts until hooks are next set. */
PFI_INLINE const pfi_listeners *pfi_hooks_of(const pf_world *world, pf_type type) {
    static const pfi_listeners none;
    return type < world->hooks.count ? &world->hooks.items[type] : &none;
}

uint32_t pfi_hooks_of_layout(const pf_world *world, const pfi_layout *layout);
void pfi_hooks_free(pf_world *world);

PFI_INLINE pf_hook_event pfi_event(pf_world *world, uint32_t index, pf_type type,
                                   void *component) {
    return (pf_hook_event){world, world->user, pfi_handle(world, index), type, component};
}

/* Runs the create hooks of a new instance whose slot is marked unborn, and clears that mark. An
 * earlier hook may have destroyed it. */
void pfi_run_create_hooks(pf_world *world, pf_object root);
/* For one component that has just been added. Its hook may remove it again. */
void pfi_run_create_hook(pf_world *world, uint32_t index, pf_type type);
/* Runs one listener's destroy hook, if it has one. */
void pfi_tell_destroyed(pf_world *world, const pf_hooks *hooks, uint32_t index, pf_type type,
                        void *component);
/* For one component that is about to go; the last listener first. */
void pfi_run_destroy_hook(pf_world *world, uint32_t index, pf_type type, void *component);
/* For all the components of one object, which it marks as ended. */
void pfi_run_destroy_hooks(pf_world *world, uint32_t index);
void pfi_run_active_hooks(pf_world *world, uint32_t index, bool active);

#endif
