/* Global transforms. Sums run in double, so that long chains lose little. */
#include "world/objects/edit.h"

#include <prefab/hierarchy.h>

#include <math.h>

/* What it writes is the same on every processor. In ISO C, gcc fuses arithmetic only where it
 * makes one vector of alternating sums and differences, as those of a quaternion product are. */
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#elif defined(__FP_FAST_FMA)
#pragma GCC push_options
#pragma GCC optimize("no-tree-vectorize")
#endif

#define ROUNDING 1e-12

typedef struct quaternion {
    double x, y, z, w;
} quaternion;

/* A transform as a matrix, which is exact. The products of the rotations and of the scales are so
 * only where scales are even and positive; elsewhere they choose among equal ways to write it. */
typedef struct frame {
    double columns[4][3]; /* the three axes, then the position */
    quaternion rotation;
    bool mirrored[3]; /* the product of the scales is negative */
    bool flat;        /* one of them is zero */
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
static quaternion normalized(quaternion q) {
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
    pf_quat given = transform->rotation;
    quaternion rotation = normalized((quaternion){given.x, given.y, given.z, given.w});
    for (int column = 0; column < 4; column++) {
        for (int axis = 0; axis < 3; axis++)
            inner->columns[column][axis] *= scale[axis];
        rotate(rotation, inner->columns[column]);
    }
    for (int axis = 0; axis < 3; axis++) {
        inner->columns[3][axis] += position[axis];
        inner->mirrored[axis] ^= scale[axis] < 0;
        inner->flat |= scale[axis] == 0;
    }
    inner->rotation = multiply(rotation, inner->rotation);
}

static frame world_frame(const pf_world *world, uint32_t index) {
    frame result = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}, {0, 0, 0, 1}, {false}, false};
    for (; index; index = pfi_parent(world, index)) {
        const pf_transform *transform = pfi_component(world, index, PF_TRANSFORM);
        if (transform)
            lift(&result, transform);
    }
    return result;
}

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Turns a rotation the shortest way, so that it takes `axis` along `wanted`, whose length is 1. A
 * half turn goes about the axis `pivot`. */
static quaternion aim(quaternion rotation, int axis, const double wanted[3], int pivot) {
    double now[3] = {axis == 0, axis == 1, axis == 2};
    rotate(rotation, now);
    double side = dot(now, wanted) < -0.5 ? -1 : 1;
    if (side < 0)
        rotation = multiply(rotation, (quaternion){pivot == 0, pivot == 1, pivot == 2, 0});
    quaternion arc = {side * (now[1] * wanted[2] - now[2] * wanted[1]),
                      side * (now[2] * wanted[0] - now[0] * wanted[2]),
                      side * (now[0] * wanted[1] - now[1] * wanted[0]),
                      1 + side * dot(now, wanted)};
    /* What is left of rounding would turn an exact zero into a tiny number. */
    return fabs(arc.x) + fabs(arc.y) + fabs(arc.z) < ROUNDING
               ? rotation
               : multiply(normalized(arc), rotation);
}

/* Exact unless the matrix has shear. Then its longest axis is, and the plane of the two longest.
 */
static pf_transform to_transform(const frame *whole) {
    double scale[3], first[3], second[3];
    int longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        double length = sqrt(dot(whole->columns[axis], whole->columns[axis]));
        scale[axis] = whole->mirrored[axis] ? -length : length;
        longest = length > fabs(scale[longest]) ? axis : longest;
    }
    int next =
        (longest + (fabs(scale[(longest + 1) % 3]) >= fabs(scale[(longest + 2) % 3]) ? 1 : 2)) % 3;
    quaternion rotation = whole->rotation;
    for (int i = 0; i < 3; i++) {
        first[i] = scale[longest] != 0 ? whole->columns[longest][i] / scale[longest] : 0;
        second[i] = scale[next] != 0 ? whole->columns[next][i] / scale[next] : 0;
    }
    rotation = aim(rotation, longest, first, next);
    double lean = dot(first, second);
    for (int i = 0; i < 3; i++)
        second[i] -= lean * first[i];
    double left = sqrt(dot(second, second));
    if (left > ROUNDING)
        rotation = aim(rotation, next,
                       (double[]){second[0] / left, second[1] / left, second[2] / left}, longest);
    const double *position = whole->columns[3];
    return (pf_transform){
        {(float)position[0], (float)position[1], (float)position[2]},
        {(float)rotation.x, (float)rotation.y, (float)rotation.z, (float)rotation.w},
        {(float)scale[0], (float)scale[1], (float)scale[2]}};
}

static double determinant(const double a[3], const double b[3], const double c[3]) {
    return a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0]) +
           a[2] * (b[0] * c[1] - b[1] * c[0]);
}

/* The vector in terms of the axes, whose determinant is `whole`. */
static void solve(const double axes[][3], double whole, double vector[3]) {
    const double solved[3] = {determinant(vector, axes[1], axes[2]) / whole,
                              determinant(axes[0], vector, axes[2]) / whole,
                              determinant(axes[0], axes[1], vector) / whole};
    memcpy(vector, solved, sizeof solved);
}

pf_status pfi_offset_below(const pf_world *world, uint32_t parent, double offset[3]) {
    const frame outer = world_frame(world, parent);
    double whole = determinant(outer.columns[0], outer.columns[1], outer.columns[2]);
    if (outer.flat || whole == 0)
        return PFI_FAIL(PF_ERROR_ARGUMENT,
                        "cannot move an object below a parent whose scale is zero");
    solve(outer.columns, whole, offset);
    return PF_OK;
}

pf_status pfi_transform_below(const pf_world *world, uint32_t index, uint32_t parent,
                              pf_transform *local) {
    frame inner = world_frame(world, index);
    const frame outer = world_frame(world, parent);
    const double(*axes)[3] = outer.columns;
    double whole = determinant(axes[0], axes[1], axes[2]);
    if (outer.flat || whole == 0)
        return PFI_FAIL(PF_ERROR_ARGUMENT,
                        "cannot keep the global transform below a parent whose scale is zero");
    for (int axis = 0; axis < 3; axis++) {
        inner.columns[3][axis] -= axes[3][axis];
        inner.mirrored[axis] ^= outer.mirrored[axis];
    }
    for (int column = 0; column < 4; column++)
        solve(axes, whole, inner.columns[column]);
    quaternion back = {-outer.rotation.x, -outer.rotation.y, -outer.rotation.z, outer.rotation.w};
    inner.rotation = multiply(back, inner.rotation);
    *local = to_transform(&inner);
    return PF_OK;
}

pf_status pf_global_transform(const pf_world *world, pf_object object, pf_transform *transform) {
    PFI_TRY(pfi_world_check(world, object));
    if (!transform)
        return PFI_FAIL_NULL("the transform");
    const frame result = world_frame(world, pfi_index(object));
    *transform = to_transform(&result);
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

#if !defined(__clang__) && defined(__FP_FAST_FMA)
#pragma GCC pop_options
#endif
