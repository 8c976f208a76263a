/* Getting and setting fields by path, now or after a delay.
 *
 * A field path is a component's name and then, joined by dots, field names, list indexes, map
 * keys and x, y, z, w: "Transform.position.x", "Pilot.items.0", "Pilot.resist.ice". It can name
 * a key that is text, a boolean, a number or an enum value; for any other, such as a ref, take the
 * map from pf_field and use pf_map_get or pf_map_put. */
#ifndef PF_FIELDS_H
#define PF_FIELDS_H

#include <prefab/values.h>

PF_BEGIN_DECLARATIONS

/* The field's address, and in `type` (which may be null) its type. The address lasts as long as
 * the component; inside a list or map, as long as a pointer to an element does. */
PF_API void *pf_field(pf_world *world, pf_object object, const char *path, pf_type *type);
/* Copies the field to `result`, as a borrowed view. A number, be it in an `any`, converts to any
 * numeric `type` that can hold it; any other field must be of `type`. */
PF_API pf_status pf_field_get(pf_world *world, pf_object object, const char *path, pf_type type,
                              void *result);
/* Runs the component's changed hook. A last segment that is a new map key adds it. */
PF_API pf_status pf_field_set(pf_world *world, pf_object object, const char *path, pf_value value);

/* An instruction: the step in which `seconds` have passed ends with this pf_field_set. Path and
 * value are checked now. They run soonest first, and those due together in the order given; one
 * that a hook gives during a step waits for a later step. One whose object is gone is dropped,
 * and one whose field is gone is dropped with a warning. */
PF_API pf_status pf_schedule(pf_world *world, pf_object object, float seconds, const char *path,
                             pf_value value);
PF_API size_t pf_scheduled_count(const pf_world *world, pf_object object);
/* Drops the object's pending instructions. */
PF_API pf_status pf_unschedule(pf_world *world, pf_object object);

PF_END_DECLARATIONS

#endif
