/* Writing an instance's changes back into its prefab's file. Calling this links libuv and libyaml.
 */
#ifndef PF_APPLY_H
#define PF_APPLY_H

#include <prefab/capture.h>

PF_BEGIN_DECLARATIONS

typedef struct pf_apply_desc {
    /* Whose file gets the changes: by default the root's prefab. It may be a base of that, one
     * that is nested in it, or one that it is nested in. */
    pf_prefab *prefab;
} pf_apply_desc;

/* Applies one difference from a current list. If that is null, it applies all that the prefab can
 * own: not those of objects outside it, nor references to such objects. Only those values change
 * in the file, and overrides that would hide them from this instance go. The store has the new
 * version at once, and the instance is one of that; others follow in pf_world_merge.
 *
 * A failure has changed nothing. It is PF_ERROR_BUSY if the file says something else than when it
 * was loaded or the instance has not been merged since, and PF_ERROR_DENIED if the prefab comes
 * from a pack or a capture. It also fails if any prefab would stop compiling. */
PF_API pf_status pf_apply(pf_world *world, pf_object root, const pf_difference *difference,
                          const pf_apply_desc *desc);

PF_END_DECLARATIONS

#endif
