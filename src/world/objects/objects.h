/* Live objects: their structure, instances, marks and plans. */
#ifndef PFI_OBJECTS_H
#define PFI_OBJECTS_H

#include "world/hooks/hooks.h"
#include "world/objects/instances.h"

#include <prefab/components.h>

/* Changes of structure, below the checks and hooks of the public functions. */

/* After this, pfi_link with the same arguments cannot fail. `parent` and `before` may be 0. */
pf_status pfi_link_reserve(pf_world *world, uint32_t index, uint32_t parent, uint32_t before);
/* Moves the object before a child of `parent`, or to their end. It leaves activity alone. */
void pfi_link(pf_world *world, uint32_t index, uint32_t parent, uint32_t before);
/* Both steps, to the end of the children. */
PFI_INLINE pf_status pfi_link_last(pf_world *world, uint32_t index, uint32_t parent) {
    PFI_TRY(pfi_link_reserve(world, index, parent, 0));
    pfi_link(world, index, parent, 0);
    return PF_OK;
}
/* Both steps, for an object that no hook knows of yet, whose activity then follows. */
pf_status pfi_attach_new(pf_world *world, uint32_t index, uint32_t parent);
/* Appends the parentless roots of a chunk's `slots`; their links and the parent's extra are
 * reserved. */
void pfi_link_roots(pf_world *world, const pfi_chunk *chunk, uint64_t slots, uint32_t parent);

/* The next object without a parent that is not hidden, by index; start from 0. */
uint32_t pfi_next_root(const pf_world *world, uint32_t index);
/* Whether the object, which may be 0, is `root` or a descendant of it. */
bool pfi_is_inside(const pf_world *world, uint32_t index, uint32_t root);

/* Turns a global offset into the one that gives it below `parent`, which may be 0. */
pf_status pfi_offset_below(const pf_world *world, uint32_t parent, double offset[3]);

void pfi_put_active(pf_world *world, uint32_t index, bool active);

/* `name` is valid text. */
pf_status pfi_put_name(pf_world *world, uint32_t index, pfi_text name);

/* The object lacks the component. It gets a copy of `value`, or the defaults if that is null. */
void *pfi_component_add(pf_world *world, uint32_t index, const pfi_type *type, const void *value);
/* The object's component; or null and an error that names what is missing. */
void *pfi_world_require(pf_world *world, pf_object object, const pfi_type *type);
/* Releases an added component, or marks a layout's as removed. `column` is the type's. */
void pfi_component_drop(pf_world *world, uint32_t index, pfi_column *column, void *value);

/* Destroys a subtree, with its hooks. It is not dying, and no component in it is ending. */
void pfi_destroy(pf_world *world, uint32_t root, pf_cause cause);
/* Destroys a subtree and runs no hook. */
void pfi_discard(pf_world *world, uint32_t root);
/* Releases the strings and containers of these slots. */
void pfi_release_slots(pf_world *world, const pfi_chunk *chunk, uint64_t slots);

PFI_INLINE bool pfi_slots_may_own(const pf_world *world, const pfi_layout *layout) {
    return layout->parts.count || (layout->strings.count && pfi_heap_may_count(&world->heap));
}

/* Releases the values of a slot's first `count` cells. */
void pfi_release_cells(pf_world *world, const pfi_layout *layout, uint8_t *slot, uint32_t count);

/* An object's membership of a group, for saves. */
typedef struct pfi_join {
    uint64_t serial; /* rises with each join in a world */
    pf_object object;
    const char *group; /* the world has one address for it */
} pfi_join;

typedef PFI_ARRAY(pfi_join) pfi_joins;

/* Appends those of a live object. */
pf_status pfi_groups_list(const pf_world *world, pf_object object, pfi_joins *joins);
/* The steps of a mirror. The second leaves the objects' extras alone, and the third needs them to
 * have no group. */
pf_status pfi_groups_prepare_copy(pf_world *to, const pf_world *from, pfi_relocation *values);
void pfi_groups_clear(pf_world *world);
void pfi_groups_copy(pf_world *to, const pf_world *from, pfi_relocation *values);

typedef struct pfi_member_of {
    pfi_text group;
    pf_object previous; /* the member before it that is not hidden, or null */
    const struct pfi_membership *at;
} pfi_member_of;

/* Steps `each`, which starts all zero, through a live object's groups in the order of joining. */
bool pfi_groups_next(const pf_world *world, uint32_t index, pfi_member_of *each);

/* The objects of a spread spawn are hidden, with all that is attached below them. */

void pfi_set_hidden(pf_world *world, uint32_t root, bool hidden);
/* Shows all that is hidden. */
void pfi_reveal_all(pf_world *world);
size_t pfi_hidden_count(const pf_world *world);
/* Fails if moving the object below `parent`, which may be 0, would take it out of a hidden copy.
 */
pf_status pfi_check_stays_hidden(const pf_world *world, uint32_t index, uint32_t parent);
/* Puts a hidden root below `parent`, or with 0 takes it away again and leaves its activity. Its
 * link is reserved. */
void pfi_place_hidden(pf_world *world, uint32_t root, uint32_t parent);

/* Which values of live objects are the game's own: those that it has set, or that a save or a
 * merge has seen to differ from their prefab's. They stay when the prefab changes, also while
 * equal to it.
 *
 * A mark holds for one generation of a handle, so spawning and destroying never come here. */

/* An object's name is marked as if it were this component's only field. */
#define PFI_NAME_COMPONENT 0U

/* The offset that marks a component as one that the game added, though its prefab may have it now.
 */
#define PFI_ADDED UINT32_MAX

/* A field is its offset in its component. No struct is marked: its fields stand in for it. */
bool pfi_is_touched(const pf_world *world, pf_object object, pf_type component, uint32_t offset);
bool pfi_is_component_touched(const pf_world *world, pf_object object, pf_type component);
/* The lanes of an index's page that have any mark, perhaps for an object that is gone. */
uint64_t pfi_touched_lanes(const pf_world *world, uint32_t index);
pf_status pfi_touch(pf_world *world, pf_object object, pf_type component, uint32_t offset);
void pfi_untouch(pf_world *world, pf_object object, pf_type component, uint32_t offset);
void pfi_untouch_component(pf_world *world, pf_object object, pf_type component);
void pfi_untouch_object(pf_world *world, pf_object object);
/* The same for the active flag, whose mark needs no memory. */
bool pfi_is_activity_touched(const pf_world *world, pf_object object);
void pfi_touch_activity(pf_world *world, pf_object object, bool touched);
/* Marks the name and the active flag where they are not the node's. */
pf_status pfi_touch_if_unlike(pf_world *world, pf_object object, const pfi_node *node);
pf_status pfi_touches_copy(pf_world *world, pf_object to, pf_object from);

/* For new objects side by side in the page that starts at `first`, in three steps: room for more
 * fields, clearing what earlier objects left in their lanes, and marking, which cannot fail. */
pf_status pfi_touches_reserve_page(pf_world *world, uint32_t first, size_t fields);
void pfi_touches_claim_lanes(pf_world *world, uint32_t first, uint64_t lanes,
                             const uint32_t *generations);
void pfi_touch_lanes(pf_world *world, uint32_t first, uint64_t lanes, pf_type component,
                     uint32_t offset);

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
/* Copies all marks into `result`, which starts empty and is to be freed after a failure too.
 * `move` changes a mark's offset, or gives false to leave it out. */
pf_status pfi_touches_convert(pf_world *world,
                              bool (*move)(const void *context, pf_type component,
                                           uint32_t *offset),
                              const void *context, pfi_touches *result);
void pfi_touches_free(pf_world *world, pfi_touches *touches);
/* The steps of a mirror. */
pf_status pfi_touches_prepare_copy(pf_world *to, const pf_world *from);
void pfi_touches_copy_all(pf_world *to, const pf_world *from);

/* No rotation is all zero, so one that is marks a transform that was not filled in. */
PFI_INLINE bool pfi_transform_is_partial(const pf_transform *given) {
    uint64_t halves[2];
    memcpy(halves, &given->rotation, sizeof halves);
    return !halves[1] && !halves[0];
}

/* Overwrites a transform, but for the parts that `given` leaves out. */
PFI_INLINE void pfi_transform_put(pf_transform *to, const pf_transform *given) {
    if (PFI_LIKELY(!pfi_transform_is_partial(given))) {
        *to = *given;
        return;
    }
    to->position = given->position;
    if (given->scale.x != 0 || given->scale.y != 0 || given->scale.z != 0)
        to->scale = given->scale;
}

/* A setter's argument. A Transform is completed with defaults, in `room`. */
PFI_INLINE pf_value pfi_complete_argument(pf_value value, pf_transform *room) {
    if (value.kind == PF_VALUE_DATA && value.type == PF_TRANSFORM && value.as.data) {
        *room = pf_transform_identity();
        pfi_transform_put(room, value.as.data);
        value.as.data = room;
    }
    return value;
}

/* A plan makes many edits all or nothing: each gets its memory when it is planned, and the world
 * looks unchanged until the plan is carried out, which cannot fail. */

/* Start one with pfi_plan_begin. Until it ends, the world is frozen. */
typedef struct pfi_plan {
    pf_world *world;
    pf_cause cause;
    pfi_arena arena;
    PFI_ARRAY(struct pfi_step) steps;
    /* By type, while it is being planned: changed hooks run for pfi_plan_announce alone. */
    const bool *announced;
    size_t announced_count;
} pfi_plan;

pfi_plan pfi_plan_begin(pf_world *world);
/* Fails if the world was frozen already, and in a destroy hook. */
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
pf_status pfi_plan_announce(pfi_plan *plan, pf_object object, pf_type component);
pf_status pfi_plan_remove(pfi_plan *plan, pf_object object, const pfi_type *type);

#endif
