/* What has been added to a query's objects, changed or removed, since a tracker last asked.
 *
 * A tracker compares the query's columns with its own copy of them, so it finds a change however
 * it was made, and only a poll costs time. Each tracker goes at its own pace. */
#ifndef PF_CHANGES_H
#define PF_CHANGES_H

#include <prefab/query.h>

PF_BEGIN_DECLARATIONS

typedef struct pf_tracker pf_tracker; /* belongs on its world's thread */

/* The arrays are the tracker's, and last until its next poll. The same calls give the same order.
 */
typedef struct pf_changes {
    const pf_object *removed; /* they no longer match, and may have been destroyed */
    const pf_object *added;   /* they match, and did not before */
    const pf_object *changed; /* a column has another value, or an optional one came or went */
    size_t removed_count, added_count, changed_count;
} pf_changes;

/* It copies the descriptor. The first poll gives every object that matches as added. */
PF_API pf_tracker *pf_tracker_create(pf_world *world, const pf_query_desc *desc);
/* Before or after its world and store. Null is ignored. */
PF_API void pf_tracker_destroy(pf_tracker *tracker);

/* With PF_GLOBAL_MATRIX as a column, it first calls pf_world_propagate. Once the world has been
 * destroyed, nothing matches. After a failure `changes` is empty, and the next poll has them all.
 */
PF_API pf_status pf_tracker_poll(pf_tracker *tracker, pf_changes *changes);

PF_END_DECLARATIONS

#endif
