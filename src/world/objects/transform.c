/* Global transforms. Sums run in double, so that long chains lose little. */
#include "world/objects/edit.h"

#include <prefab/hierarchy.h>

#include <math.h>

/* What it writes is the same on every processor. In ISO C, gcc never fuses arithmetic anyway. */
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#endif

typedef struct quaternion {
    double x, y, z, w;
} quaternion;

/* A transform both as a matrix, which is exact, and as a rotation and a scale. */
typedef struct frame {
    double columns[4][3]; /* the three axes, then the position */
    quaternion rotation;
    double scale[3];
} frame;

pf_transform pf_transform_identity(void) {
    return (pf_transform){.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
}

static quaternion multiply(quaternion a, quaternion b) {
    return (quaternion){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                        a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

/* Files hold rounded rotations, and one that is all zero counts as none. */
static quaternion normalized(pf_quat rotation) {
    quaternion q = {rotation.x, rotation.y, rotation.z, rotation.w};
    double length = sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    return length > 0 ? (quaternion){q.x / length, q.y / length, q.z / length, q.w / length}
                      : (quaternion){0, 0, 0, 1};
}

static void rotate(quaternion q, double vector[3]) {
    quaternion turned = multiply(multiply(q, (quaternion){vector[0], vector[1], vector[2], 0}),
                                 (quaternion){-q.x, -q.y, -q.z, q.w});
    vector[0] = turned.x;
    vector[1] = turned.y;
    vector[2] = turned.z;
}

/* Carries a frame from the space of an object with this Transform into that of its parent. */
static void lift(frame *inner, const pf_transform *transform) {
    const double scale[3] = {transform->scale.x, transform->scale.y, transform->scale.z};
    const double position[3] = {transform->position.x, transform->position.y,
                                transform->position.z};
    quaternion rotation = normalized(transform->rotation);
    for (int column = 0; column < 4; column++) {
        for (int axis = 0; axis < 3; axis++)
            inner->columns[column][axis] *= scale[axis];
        rotate(rotation, inner->columns[column]);
    }
    for (int axis = 0; axis < 3; axis++) {
        inner->columns[3][axis] += position[axis];
        inner->scale[axis] *= scale[axis];
    }
    inner->rotation = multiply(rotation, inner->rotation);
}

static frame world_frame(const pf_world *world, uint32_t index) {
    frame result = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}, {0, 0, 0, 1}, {1, 1, 1}};
    for (; index; index = pfi_parent(world, index)) {
        const pf_transform *transform = pfi_component(world, index, PF_TRANSFORM);
        if (transform)
            lift(&result, transform);
    }
    return result;
}

static pf_transform to_transform(const double position[3], quaternion rotation,
                                 const double scale[3]) {
    return (pf_transform){
        {(float)position[0], (float)position[1], (float)position[2]},
        {(float)rotation.x, (float)rotation.y, (float)rotation.z, (float)rotation.w},
        {(float)scale[0], (float)scale[1], (float)scale[2]}};
}

static double determinant(const double a[3], const double b[3], const double c[3]) {
    return a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

pf_status pfi_transform_below(const pf_world *world, uint32_t index, uint32_t parent,
                              pf_transform *local) {
    const frame inner = world_frame(world, index), outer = world_frame(world, parent);
    const double(*axes)[3] = outer.columns;
    double whole = determinant(axes[0], axes[1], axes[2]), offset[3], scale[3];
    for (int axis = 0; axis < 3; axis++) {
        if (whole == 0 || outer.scale[axis] == 0)
            return PFI_FAIL(PF_ERROR_ARGUMENT,
                            "cannot keep the global transform below a parent whose scale is zero");
        offset[axis] = inner.columns[3][axis] - axes[3][axis];
        scale[axis] = inner.scale[axis] / outer.scale[axis];
    }
    const double position[3] = {determinant(offset, axes[1], axes[2]) / whole,
                                determinant(axes[0], offset, axes[2]) / whole,
                                determinant(axes[0], axes[1], offset) / whole};
    quaternion back = {-outer.rotation.x, -outer.rotation.y, -outer.rotation.z, outer.rotation.w};
    *local = to_transform(position, multiply(back, inner.rotation), scale);
    return PF_OK;
}

pf_status pf_global_transform(const pf_world *world, pf_object object, pf_transform *transform) {
    PFI_TRY(pfi_world_check(world, object));
    if (!transform)
        return PFI_FAIL_NULL("the transform");
    const frame result = world_frame(world, pfi_index(object));
    *transform = to_transform(result.columns[3], result.rotation, result.scale);
    return PF_OK;
}

pf_status pf_global_matrix(const pf_world *world, pf_object object, float matrix[16]) {
    PFI_TRY(pfi_world_check(world, object));
    if (!matrix)
        return PFI_FAIL_NULL("the matrix");
    const frame result = world_frame(world, pfi_index(object));
    for (size_t column = 0; column < 4; column++) {
        for (size_t axis = 0; axis < 3; axis++)
            matrix[column * 4 + axis] = (float)result.columns[column][axis];
        matrix[column * 4 + 3] = column == 3 ? 1 : 0;
    }
    return PF_OK;
}
