/* One field of all the objects that match a query, as one packed array.
 *
 * The order is the query's, so arrays line up until an object starts or stops matching. The field
 * is a number, bool, enum, ref or vector, or an array of those, at a path (fields.h) that starts
 * with one of the query's `types` and passes through no list, map or `any`. */
#ifndef PF_BULK_H
#define PF_BULK_H

#include <prefab/query.h>

PF_BEGIN_DECLARATIONS

/* Both fill up to `capacity` entries, and give in `count` how many objects match. `type` must be
 * the field's own. */
PF_API pf_status pf_bulk_objects(pf_world *world, const pf_query_desc *desc, pf_object *objects,
                                 size_t capacity, size_t *count);
PF_API pf_status pf_bulk_read(pf_world *world, const pf_query_desc *desc, const char *path,
                              pf_type type, void *values, size_t capacity, size_t *count);

/* Writes as a query's pointers would, and then runs the component's changed hooks. It is
 * PF_ERROR_ARGUMENT unless exactly `count` objects match, and PF_ERROR_TYPE for a number that is
 * no value of the field's enum. */
PF_API pf_status pf_bulk_write(pf_world *world, const pf_query_desc *desc, const char *path,
                               pf_type type, const void *values, size_t count);

PF_END_DECLARATIONS

#endif
