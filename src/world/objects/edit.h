/* The single steps that edits, destroying and plans share. */
#ifndef PFI_EDIT_H
#define PFI_EDIT_H

#include "world/objects/objects.h"

/* Makes a listed child the last child of a live parent, if that takes no memory, makes no cycle
 * and changes no activity. Otherwise it does nothing, and gives false. */
bool pfi_link_simply(pf_world *world, pf_object object, uint32_t parent);
/* Takes the object from its parent, just before it is destroyed. It cannot fail. */
void pfi_unlink(pf_world *world, uint32_t index);
/* Makes the subtree dormant or not, as its flags and its parent now call for. True if that was a
 * change, which pfi_announce_activity then tells to the hooks. */
bool pfi_refresh_activity(pf_world *world, uint32_t root);
void pfi_announce_activity(pf_world *world, uint32_t root);
/* Takes over `name`. The object's extra is reserved. */
void pfi_install_name(pf_world *world, uint32_t index, pf_string name);
void pfi_groups_leave_all(pf_world *world, pfi_extra *extra);
/* The local transform that would keep the object where it is, below `parent` (or 0 for none). */
pf_status pfi_transform_below(const pf_world *world, uint32_t index, uint32_t parent,
                              pf_transform *local);

/* The steps of pfi_component_add: find raw memory for the component, and either give it back or,
 * once it holds a value, make it the object's. `column` is the type's. */
void *pfi_cell_claim(pf_world *world, uint32_t index, pfi_column *column);
void pfi_cell_abandon(pf_world *world, uint32_t index, const pfi_column *column, void *cell);
void pfi_cell_install(pf_world *world, uint32_t index, pfi_column *column);

/* Claims a cell and fills it: with a copy, or if `copy` is null with the default. A null column
 * gives null. */
PFI_INLINE void *pfi_cell_make(pf_world *world, uint32_t index, pfi_column *column,
                               const pfi_type *type, pfi_copy *copy, const void *from) {
    void *cell = column ? pfi_cell_claim(world, index, column) : NULL;
    if (!cell || (copy ? pfi_value_copy(copy, type, cell, from, false)
                       : pfi_value_init(&world->heap, type, cell)) == PF_OK)
        return cell;
    pfi_cell_abandon(world, index, column, cell);
    return NULL;
}

/* Runs the destroy hooks of a component that the object has, and drops it. The type's column has
 * been made. */
void pfi_component_remove(pf_world *world, uint32_t index, pf_type type, void *component);

void pfi_destroy_doomed(pf_world *world);

/* After the outermost ending, carries out the destroys that have waited for it. */
PFI_INLINE void pfi_destroy_postponed(pf_world *world) {
    if (PFI_UNLIKELY(world->doomed.count) && !world->endings)
        pfi_destroy_doomed(world);
}

#endif
