/* Setting a Transform, making one of a matrix, and converting its axes. */
#include "import/core/core.h"

#include <math.h>

/* The cosine between axes that still counts as a right angle: files round to a few digits. */
#define SHEAR_TOLERANCE 2e-3
/* What is left of a direction that lies along the others. */
#define NEGLIGIBLE 1e-6

static double dot(const double *a, const double *b) {
    return (a[0] * b[0]) + (a[1] * b[1]) + (a[2] * b[2]);
}

static void cross(const double *a, const double *b, double *product) {
    for (size_t i = 0; i < 3; i++)
        product[i] = (a[(i + 1) % 3] * b[(i + 2) % 3]) - (a[(i + 2) % 3] * b[(i + 1) % 3]);
}

/* Gives the former length. */
static double normalize(double *axis) {
    double length = hypot(hypot(axis[0], axis[1]), axis[2]);
    for (size_t i = 0; i < 3; i++)
        axis[i] = length > 0 && isfinite(length) ? axis[i] / length : 0;
    return length;
}

/* Turns one axis to a right angle with the known ones, and knows it unless nothing is left. */
static void straighten(double axes[3][3], bool *known, size_t axis) {
    for (size_t other = 0; other < 3; other++) {
        double along = known[other] ? dot(axes[axis], axes[other]) : 0;
        for (size_t i = 0; i < 3; i++)
            axes[axis][i] -= along * axes[other][i];
    }
    known[axis] = normalize(axes[axis]) > NEGLIGIBLE;
}

/* Makes up the axes that have no direction, so that the three are right-handed. */
static void complete(double axes[3][3], bool *known) {
    for (size_t axis = 0; axis < 3; axis++) {
        size_t next = (axis + 1) % 3;
        size_t last = (axis + 2) % 3;
        for (size_t attempt = 0; attempt < 3 && !known[axis]; attempt++) {
            for (size_t i = 0; i < 3; i++)
                axes[axis][i] = i == (axis + attempt) % 3;
            if (known[next] && known[last])
                cross(axes[next], axes[last], axes[axis]);
            straighten(axes, known, axis);
        }
    }
}

static size_t axis_by_diagonal(double axes[3][3], double sign) {
    size_t best = 0;
    for (size_t axis = 1; axis < 3; axis++) {
        if (sign * axes[axis][axis] > sign * axes[best][best])
            best = axis;
    }
    return best;
}

/* Starts from the largest member, since the others are divided by it. */
static void to_quaternion(double axes[3][3], double *rotation) {
    double trace = axes[0][0] + axes[1][1] + axes[2][2];
    size_t i = axis_by_diagonal(axes, 1);
    size_t j = (i + 1) % 3;
    size_t k = (i + 2) % 3;
    rotation[i] = axes[j][k] - axes[k][j];
    if (trace > 0) {
        rotation[j] = axes[k][i] - axes[i][k];
        rotation[k] = axes[i][j] - axes[j][i];
        rotation[3] = 1 + trace;
    } else {
        rotation[3] = rotation[i];
        rotation[i] = 1 + axes[i][i] - axes[j][j] - axes[k][k];
        rotation[j] = axes[i][j] + axes[j][i];
        rotation[k] = axes[i][k] + axes[k][i];
    }
    double length = sqrt(dot(rotation, rotation) + (rotation[3] * rotation[3]));
    if (rotation[3] < 0)
        length = -length;
    for (size_t member = 0; member < 4; member++)
        rotation[member] = rotation[member] == 0 ? 0 : rotation[member] / length;
}

bool import_decompose(const import_matrix *matrix, import_pose *pose) {
    import_matrix unit = *matrix;
    bool exact = true;
    for (size_t axis = 0; axis < 3; axis++) {
        pose->position[axis] = matrix->origin[axis];
        pose->scale[axis] = normalize(unit.axes[axis]);
        exact = exact && isfinite(pose->scale[axis]);
    }
    for (size_t axis = 0; axis < 3; axis++)
        exact = exact && fabs(dot(unit.axes[axis], unit.axes[(axis + 1) % 3])) < SHEAR_TOLERANCE;

    bool known[3] = {false, false, false};
    for (size_t axis = 0; axis < 3; axis++)
        straighten(unit.axes, known, axis);
    complete(unit.axes, known);

    double normal[3];
    cross(unit.axes[0], unit.axes[1], normal);
    if (dot(normal, unit.axes[2]) < 0) {
        size_t mirrored = axis_by_diagonal(unit.axes, -1);
        pose->scale[mirrored] = -pose->scale[mirrored];
        for (size_t i = 0; i < 3; i++)
            unit.axes[mirrored][i] = -unit.axes[mirrored][i];
    }
    to_quaternion(unit.axes, pose->rotation);
    return exact;
}

import_component *import_transform_of(import *run, import_entry *entry) {
    return import_component_of(run, entry, pfi_text_of("Transform"));
}

void import_set_transform(import *run, import_entry *entry, const char *field,
                          const double *numbers) {
    import_set(run, import_transform_of(run, entry), pfi_text_of(field),
               import_vector(run, numbers, strcmp(field, "rotation") == 0 ? 4 : 3));
}

static void negate(import *run, import_value **number) {
    if ((*number)->kind == IMPORT_INT || (*number)->kind == IMPORT_FLOAT)
        *number = import_float(run, 0 - (*number)->number);
}

/* The mirror of a position has the opposite x, and that of a rotation the opposite y and z. Each
 * number changes by itself, so an override of one needs nothing from its base. */
static void reverse_x(import *run, import_setting *setting) {
    pfi_text field = setting->path[0].name;
    const char *axes = pfi_text_is(field, "position")   ? "x"
                       : pfi_text_is(field, "rotation") ? "yz"
                                                        : "";
    const import_value *given = setting->value;
    if (setting->length == 1) {
        /* Other settings may share the value. */
        setting->value = import_new(run, given->kind);
        for (size_t i = 0; i < given->count; i++)
            IMPORT_PUSH(run, setting->value, given->items[i]);
    }
    for (; *axes; axes++) {
        size_t index = (size_t)(*axes - 'x');
        const import_step *last = &setting->path[setting->length - 1];
        if (setting->length == 1 && index < given->count)
            negate(run, &setting->value->items[index]);
        else if (setting->length == 2 &&
                 (last->name.data ? last->name.data[0] == *axes : last->index == index))
            negate(run, &setting->value);
    }
}

void import_convert_axes(import *run) {
    for (size_t i = 0; i < run->prefabs.count; i++) {
        const import_prefab *prefab = run->prefabs.items[i];
        for (size_t n = 0; prefab->file->format->reverses_x && n < prefab->entries.count; n++) {
            import_component *transform =
                import_find(run, &prefab->entries.items[n]->components, pfi_text_of("Transform"));
            for (size_t k = 0; transform && k < transform->settings.count; k++)
                reverse_x(run, &transform->settings.items[k]);
        }
    }
}
