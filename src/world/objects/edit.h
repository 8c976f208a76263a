/* Changes of structure, below the checks and hooks of the public functions. */
#ifndef PFI_EDIT_H
#define PFI_EDIT_H

#include "world/storage/node.h"

/* After this, pfi_link with the same arguments cannot fail. `parent` and `before` may be 0. */
pf_status pfi_link_reserve(pf_world *world, uint32_t index, uint32_t parent, uint32_t before);
/* Moves the object before a child of `parent`, or to their end. It leaves activity alone. */
void pfi_link(pf_world *world, uint32_t index, uint32_t parent, uint32_t before);
/* Appends the parentless roots of a chunk's `slots`; their links and the parent's extra are
 * reserved. */
void pfi_link_roots(pf_world *world, const pfi_chunk *chunk, uint64_t slots, uint32_t parent);
/* Takes the object from its parent, just before it is destroyed. It cannot fail. */
void pfi_unlink(pf_world *world, uint32_t index);

/* Whether the object, which may be 0, is `root` or a descendant of it. */
bool pfi_is_inside(const pf_world *world, uint32_t index, uint32_t root);

/* Makes the subtree dormant or not, as its flags and its parent now call for. True if that was a
 * change, which pfi_announce_activity then tells to the hooks. */
bool pfi_refresh_activity(pf_world *world, uint32_t root);
void pfi_announce_activity(pf_world *world, uint32_t root);
void pfi_put_active(pf_world *world, uint32_t index, bool active);

/* Takes over `name`. The object's extra is reserved. */
void pfi_install_name(pf_world *world, uint32_t index, pf_string name);
/* `name` is valid text. */
pf_status pfi_put_name(pf_world *world, uint32_t index, pfi_text name);

/* The object lacks the component. It gets a copy of `value`, or the defaults if that is null. */
void *pfi_component_add(pf_world *world, uint32_t index, const pfi_type *type, const void *value);
/* The steps of that: find raw memory for the component, and either give it back or, once it holds
 * a value, make it the object's. `column` is the type's. */
void *pfi_cell_claim(pf_world *world, uint32_t index, pfi_column *column);
void pfi_cell_abandon(pf_world *world, uint32_t index, const pfi_column *column, void *cell);
void pfi_cell_install(pf_world *world, uint32_t index, pfi_column *column);
/* Releases an added component, or marks a layout's as removed. `column` is the type's. */
void pfi_component_drop(pf_world *world, uint32_t index, pfi_column *column, void *value);

/* Destroys a subtree and runs no hook. */
void pfi_discard(pf_world *world, uint32_t root);
/* Releases the values of a slot's first `count` cells. */
void pfi_release_cells(pf_world *world, const pfi_layout *layout, uint8_t *slot, uint32_t count);

void pfi_groups_leave_all(pf_world *world, pfi_extra *extra);

#endif
