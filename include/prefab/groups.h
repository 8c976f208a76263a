/* Named sets of objects. A group exists while it has members, and a destroyed object leaves. */
#ifndef PF_GROUPS_H
#define PF_GROUPS_H

#include <prefab/base.h>

PF_BEGIN_DECLARATIONS

/* Adding a member again changes nothing. */
PF_API pf_status pf_group_add(pf_world *world, const char *group, pf_object object);
/* PF_ERROR_NOT_FOUND if the object is no member. */
PF_API pf_status pf_group_remove(pf_world *world, const char *group, pf_object object);
PF_API bool pf_group_has(const pf_world *world, const char *group, pf_object object);

/* Both fill up to `capacity` entries, in the order of joining, and return how many there are. */
PF_API size_t pf_group_members(const pf_world *world, const char *group, pf_object *members,
                               size_t capacity);
/* A name lasts as long as its group. */
PF_API size_t pf_groups_of(const pf_world *world, pf_object object, const char **groups,
                           size_t capacity);

PF_END_DECLARATIONS

#endif
