/* Objects as an indented outline, for people to read. Programs should use pf_write_json.
 * These are not in the runtime library. */
#ifndef PF_OUTLINE_H
#define PF_OUTLINE_H

#include <prefab/base.h>

PF_BEGIN_DECLARATIONS

/* Writes one tree per root: a line for each object, and under it one for each component.
 *
 *     Fighter
 *       Pilot: {main_gun: Left/Barrel, items: ["flare"]}
 *       - Left (inactive)
 *         - Barrel
 *
 * A reference is a path from the object that holds it, or with a leading "/" from that tree's
 * root. A child whose name is absent or shared has its position among its siblings after it, as
 * in "Gun[2]". Control characters, those of the text's direction too, are escaped. Beyond 32
 * levels, a line gives its depth in place of more indentation, and a path starts with "...". */
PF_API pf_status pf_write_outline(pf_world *world, const pf_object *roots, size_t count,
                                  pf_sink sink);

/* The same for a prefab, with where its parts came from:
 *
 *     Ace (variant of ships/fighter)
 *       Hull: {health: 150}
 *         # health from prefabs/ships/ace.prefab.yaml
 *       - Left (instance of weapons/turret)
 *         # Collider removed by prefabs/ships/ace.prefab.yaml */
PF_API pf_status pf_prefab_write_outline(pf_prefab *prefab, pf_sink sink);

PF_END_DECLARATIONS

#endif
