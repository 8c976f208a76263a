/* Which values of live objects are the game's own: those that it has set, or that a save or a
 * merge has seen to differ from their prefab's. They stay when the prefab changes, also while
 * equal to it.
 *
 * A mark holds for one generation of a handle, so spawning and destroying never come here. */
#ifndef PFI_TOUCHED_H
#define PFI_TOUCHED_H

#include "types/types.h"
#include "world/storage/access.h"

struct pfi_node;

/* An object's name is marked as if it were this component's only field. */
#define PFI_NAME_COMPONENT 0U

/* The offset that marks a component as one that the game added, though its prefab may have it now.
 */
#define PFI_ADDED UINT32_MAX

/* A field is its offset in its component. No struct is marked: its fields stand in for it. */
bool pfi_is_touched(const pf_world *world, pf_object object, pf_type component, uint32_t offset);
pf_status pfi_touch(pf_world *world, pf_object object, pf_type component, uint32_t offset);
void pfi_untouch(pf_world *world, pf_object object, pf_type component, uint32_t offset);
void pfi_untouch_component(pf_world *world, pf_object object, pf_type component);
void pfi_untouch_object(pf_world *world, pf_object object);
/* The same for the active flag, whose mark needs no memory. */
bool pfi_is_activity_touched(const pf_world *world, pf_object object);
void pfi_touch_activity(pf_world *world, pf_object object, bool touched);
/* Marks the name and the active flag where they are not the node's. */
pf_status pfi_touch_if_unlike(pf_world *world, pf_object object, const struct pfi_node *node);
pf_status pfi_touches_copy(pf_world *world, pf_object to, pf_object from);

/* After this, marking any of the component's fields cannot fail. */
pf_status pfi_touches_reserve(pf_world *world, pf_object object, const pfi_type *component);
/* `part` of the component is being set to `value`, which may lie there already unless it is a
 * struct. Of a struct with several fields, only those that change count as set. */
void pfi_touch_part(pf_world *world, pf_object object, pfi_located component, pfi_located part,
                    const void *value);

/* Assigns at the end of `path` and marks that, all or nothing. It runs no hook. */
pf_status pfi_world_assign(pf_world *world, pf_object object, pfi_located component, pfi_text path,
                           pf_value value);

/* Frees the marks of the pages that have no marked object left. */
void pfi_touches_trim(pf_world *world);
size_t pfi_touches_size(const pf_world *world);

#endif
