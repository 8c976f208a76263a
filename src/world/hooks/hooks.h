/* Running hooks. A listener's create and destroy hooks always come in pairs.
 *
 * Events take their cause from the world. It is PF_CAUSE_EDIT wherever the game's code runs, hooks
 * included; a call with another cause sets that around the hooks that it runs. */
#ifndef PFI_HOOKS_H
#define PFI_HOOKS_H

#include "world/storage/storage.h"

/* How far the hooks of one new instance have come. */
typedef struct pfi_birth {
    pf_object root;
    uint32_t cloned; /* the nodes that are past their clone hooks */
    /* Create hooks: up to and with this node and type. */
    uint32_t node;
    pf_type type;
    /* The component whose hooks are running, until it is removed; and how many listeners have
     * had their turn. */
    pf_object object;
    size_t heard;
    struct pfi_birth *outer;
} pfi_birth;

typedef PFI_ARRAY(pf_object) pfi_roots;

/* What the world knows of a spawn that is spread over several calls. */
typedef struct pfi_spawning {
    pfi_birth birth; /* of the instance that it has come to */
    struct pfi_spawning *next;
} pfi_spawning;

PFI_INLINE pf_hook_event pfi_event(pf_world *world, const pf_hooks *hooks, pf_object object,
                                   pf_type type, void *component) {
    return (pf_hook_event){
        world, hooks->user ? hooks->user : world->user, object, type, component, world->cause};
}

/* The kinds of hooks that the object's subtree may have. */
PFI_INLINE uint32_t pfi_hooks_below(const pf_world *world, const pfi_chunk *chunk, uint32_t root) {
    return pfi_is_plain_root(chunk, root) ? chunk->pool->hooks : world->hook_kinds;
}

/* Seals every hook that begins before the outermost returns, and warns of that. */
PFI_COLD void pfi_hooks_run_away(pf_world *world, pf_type last);
void pfi_run_sealed(pf_world *world, void (*hook)(const pf_hook_event *),
                    const pf_hook_event *event);

/* For the hooks that can cause their own kind. From the limit on, and until the outermost returns,
 * each runs sealed: so hooks that branch end as soon as a single chain does. */
PFI_INLINE void pfi_run_nested(pf_world *world, void (*hook)(const pf_hook_event *),
                               pf_hook_event event) {
    world->cause = PF_CAUSE_EDIT;
    if (PFI_UNLIKELY(++world->hook_depth >= PFI_MAX_HOOK_DEPTH || world->runaway))
        pfi_run_sealed(world, hook, &event);
    else
        hook(&event);
    if (--world->hook_depth == 0)
        world->runaway = false;
    world->cause = event.cause;
}

/* Runs the create hooks of a new instance whose slot is marked unborn, and clears that mark. An
 * earlier hook may have destroyed it. */
void pfi_run_create_hooks(pf_world *world, pf_object root);
/* The same for the roots from `first` on. Hooks may stack more on them, and take those off again.
 */
void pfi_run_create_hooks_from(pf_world *world, const pfi_roots *roots, size_t first);
/* The same in steps: up to the next object that has a create hook, and with it. True when the
 * instance is done. */
bool pfi_birth_advance(pf_world *world, pfi_birth *birth);
/* For one component that has just been added. Its hook may remove it again. */
void pfi_run_create_hook(pf_world *world, uint32_t index, pf_type type);

/* During its spawn: whether the object still has the component that was copied into its slot. */
bool pfi_is_copied(const pf_world *world, uint32_t index, pf_type type);

/* Runs one listener's destroy hook, if it has one. */
PFI_INLINE void pfi_tell_destroyed(pf_world *world, const pf_hooks *hooks, pf_object object,
                                   pf_type type, void *component) {
    if (hooks->destroy)
        pfi_run_nested(world, hooks->destroy, pfi_event(world, hooks, object, type, component));
}

/* For one component that is about to go; the last listener first. An ending covers it. */
void pfi_run_destroy_hook(pf_world *world, uint32_t index, pf_type type, void *component);
/* For all the components of one object, the last first. An ending covers it. */
void pfi_run_destroy_hooks(pf_world *world, uint32_t index);
/* Whether the component's destroy hooks have begun. */
bool pfi_has_ended(const pf_world *world, uint32_t index, pf_type type);

void pfi_run_active_hooks(pf_world *world, uint32_t index, bool active);
/* Runs the component's changed hooks, unless its create hooks have yet to run. */
void pfi_world_changed(pf_world *world, pf_object object, pf_type type);

#endif
