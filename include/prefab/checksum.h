/* Telling whether two worlds are in the same state, and where they are not.
 *
 * The state is which handles are alive; each object's name, parent, place among its siblings and
 * active flag; its components, by the names of their types and fields; its groups, with their
 * order; and its scheduled instructions, with the time that they have left. Transient, opaque and
 * pointer fields are no part of it, nor are excluded types and a spread spawn's hidden objects.
 * Floats count by their bits, but all NaNs are one. */
#ifndef PF_CHECKSUM_H
#define PF_CHECKSUM_H

#include <prefab/base.h>

PF_BEGIN_DECLARATIONS

/* The same in every process, build and platform with this release. It only reads the world and
 * allocates nothing. It is 0, with an error, for a null world and during a parallel query. */
PF_API uint64_t pf_world_checksum(pf_world *world);

typedef enum pf_pairing {
    /* For a clone, a peer or a replay. They differ just where their checksums would. */
    PF_PAIR_BY_HANDLE,
    /* For loaded saves: by the names on the way from a root, and namesakes in their order. Handles
     * and the order of roots do not count, and a stale reference is null. */
    PF_PAIR_BY_PLACE
} pf_pairing;

/* Each pair is the first world's and the second's. Text that does not fit ends in "...". */
typedef struct pf_mismatch {
    bool found;           /* otherwise all is zero */
    pf_object objects[2]; /* null in a world that lacks it */
    char path[512];       /* from its root's name on, as "Ship[2]/Left" for the third Ship */
    /* A field path, as "Pilot.items.2"; or "(object)", "(name)", "(parent)", "(next sibling)",
     * "(active)", "(groups)" or "(scheduled)". */
    char field[256];
    char values[2][256]; /* as in an outline; "absent" for what one lacks */
} pf_mismatch;

/* Finds the first difference. The worlds may be of two stores, but belong to this thread. This is
 * not in the runtime library. */
PF_API pf_status pf_world_compare(pf_world *first, pf_world *second, pf_pairing pairing,
                                  pf_mismatch *mismatch);

PF_END_DECLARATIONS

#endif
