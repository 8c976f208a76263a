/* Capturing in steps, for a caller that stores the result itself. */
#ifndef PFI_CAPTURE_H
#define PFI_CAPTURE_H

#include "store/store.h"
#include "world/world.h"

/* What pf_capture would store, for the caller to release; or null and an error. */
pfi_source *pfi_capture_source(pf_world *world, pf_object root, const char *name, bool variant);

/* The prefab that a captured part is to go into, which knows the paths of its objects. */
typedef struct pfi_capture_surroundings {
    bool (*has)(void *context, pf_object object);
    pf_status (*write_path)(void *context, pfi_writer *writer, pf_object from, pf_object to);
    void *context;
} pfi_capture_surroundings;

/* An instance as a variant with no name, whose references may lead into the surroundings. */
pfi_source *pfi_capture_part(pf_world *world, pf_object root,
                             const pfi_capture_surroundings *surroundings);
/* The key by which an override names a prefab's object, in the arena. */
pf_status pfi_override_path(pf_world *world, pfi_arena *arena, pfi_level target, pfi_text *path);

/* Whether it is the root of an instance of any version of the prefab, which may be null. */
bool pfi_is_instance_of(const pf_world *world, pf_object root, const pf_prefab *prefab);
/* The instance, which has not changed since it was captured, becomes one of the result. */
pf_status pfi_capture_plan_adoption(pfi_plan *plan, pf_object root, pf_blueprint *blueprint);

#endif
