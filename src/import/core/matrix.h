/* Turns a matrix into a Transform's position, rotation and scale. */
#ifndef IMPORT_MATRIX_H
#define IMPORT_MATRIX_H

#include <stdbool.h>

typedef struct import_matrix {
    double axes[3][3]; /* where x, y and z go: axes[0] is the basis's first column */
    double origin[3];
} import_matrix;

typedef struct import_pose {
    double position[3];
    double rotation[4]; /* x, y, z and w: of length one, and w is not negative */
    double scale[3];
} import_pose;

/* A mirror makes one scale negative: the one that leaves the least rotation. An axis of length
 * zero has the scale zero, and the others give the rotation. False if the pose only comes near
 * the matrix, which is sheared or not finite. */
bool import_decompose(const import_matrix *matrix, import_pose *pose);

#endif
