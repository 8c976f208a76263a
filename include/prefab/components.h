/* The built-in components. Defaults are zero, but for no rotation, a scale of 1 and white. */
#ifndef PF_COMPONENTS_H
#define PF_COMPONENTS_H

#include <prefab/values.h>

PF_BEGIN_DECLARATIONS

/* Relative to the parent. In one that is passed to a call, a rotation of all zeros is left out,
 * and so is a scale of all zeros beside it: a spawn keeps the original's, and a setter takes the
 * defaults. For a scale of 0, give a rotation too, as pf_transform_identity does. */
typedef struct pf_transform {
    pf_vec3 position;
    pf_quat rotation;
    pf_vec3 scale;
} pf_transform;

/* Column-major, for column vectors: the position is in m[12] to m[14]. */
typedef struct pf_matrix {
    float m[16];
} pf_matrix;

/* In the parent's space; pf_world_step applies it. */
typedef struct pf_motion {
    pf_vec3 velocity, acceleration;
    float drag;
} pf_motion;

typedef struct pf_sprite {
    pf_string texture;
    pf_vec4 color;
    int32_t layer;
} pf_sprite;

enum {
    PF_SHAPE_CIRCLE,
    PF_SHAPE_BOX,
    PF_SHAPE_POLYGON
};

typedef struct pf_collider {
    int32_t shape;
    float radius;
    pf_vec2 size;
    pf_list points; /* of pf_vec2 */
} pf_collider;

/* The default Transform. */
PF_API pf_transform pf_transform_identity(void);

/* acceleration / drag and velocity / drag, per axis. Without drag, an axis that accelerates or
 * moves gives an infinity of its sign, and any other gives 0. */
PF_API pf_vec3 pf_terminal_velocity(const pf_motion *motion);
PF_API pf_vec3 pf_stopping_distance(const pf_motion *motion);

PF_END_DECLARATIONS

#endif
