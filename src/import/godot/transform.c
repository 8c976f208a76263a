/* Turning Godot's several spellings of position, rotation and scale into a Transform. */
#include "import/godot/transform.h"

#include "import/core/matrix.h"

#include <float.h>
#include <math.h>

#define DEGREE (3.14159265358979323846 / 180)

static import_component *transform_of(import *job, import_entry *entry) {
    return import_component_of(job, entry, pfi_text_of("Transform"));
}

static void set_vector(import *job, import_entry *entry, const char *field, const double *numbers,
                       size_t count) {
    import_set(job, transform_of(job, entry), pfi_text_of(field),
               import_vector(job, numbers, count));
}

/* A 3D basis is written row by row, and a 2D one axis by axis. */
static bool read_matrix(const godot_value *value, import_matrix *matrix) {
    double n[12] = {0};
    if (godot_is_call(value, "Transform2D") && godot_numbers(value, n, 6)) {
        *matrix = (import_matrix){{{n[0], n[1], 0}, {n[2], n[3], 0}, {0, 0, 1}}, {n[4], n[5], 0}};
        return true;
    }
    bool whole = godot_is_call(value, "Transform3D") || godot_is_call(value, "Transform");
    if (!(whole || godot_is_call(value, "Basis")) || !godot_numbers(value, n, whole ? 12 : 9))
        return false;
    *matrix = (import_matrix){{{n[0], n[3], n[6]}, {n[1], n[4], n[7]}, {n[2], n[5], n[8]}},
                              {n[9], n[10], n[11]}};
    return true;
}

bool godot_is_sheared(const godot_value *value) {
    import_matrix matrix;
    return read_matrix(value, &matrix) && !import_decompose(&matrix, &(import_pose){0});
}

static bool set_matrix(const godot_node *node, import_entry *entry, const godot_value *value) {
    import *job = node->scene->importer->job;
    import_matrix matrix;
    import_pose pose;
    if (!read_matrix(value, &matrix))
        return false;
    bool exact = import_decompose(&matrix, &pose);
    if (!godot_is_call(value, "Basis"))
        set_vector(job, entry, "position", pose.position, 3);
    set_vector(job, entry, "rotation", pose.rotation, 4);
    set_vector(job, entry, "scale", pose.scale, 3);
    if (!exact)
        import_left_out(job, "shears in Transforms: the class's component keeps the matrix", 1);
    /* A matrix that is inherited as data has to be replaced there too. */
    return exact && !node->traits.has_matrix;
}

/* A Vector2 leaves the third number alone. */
static bool read_vector(const godot_value *value, double numbers[3]) {
    return (godot_is_call(value, "Vector2") && godot_numbers(value, numbers, 2)) ||
           (godot_is_call(value, "Vector3") && godot_numbers(value, numbers, 3));
}

/* Multiplies a quaternion, from the right, by a turn about an axis. */
static void turn(double rotation[4], int axis, double angle) {
    double sine = sin(angle / 2), cosine = cos(angle / 2);
    int second = (axis + 1) % 3, third = (axis + 2) % 3;
    double a = rotation[axis], b = rotation[second], c = rotation[third], w = rotation[3];
    rotation[axis] = a * cosine + w * sine;
    rotation[second] = b * cosine + c * sine;
    rotation[third] = c * cosine - b * sine;
    rotation[3] = w * cosine - a * sine;
}

static bool set_angles(const godot_node *node, import_entry *entry, const godot_value *value,
                       double unit) {
    static const char orders[][4] = {"YXZ", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"};
    double angles[3] = {0, 0, value->number}, rotation[4] = {0, 0, 0, 1};
    if (!godot_is_number(value) &&
        !(godot_is_call(value, "Vector3") && godot_numbers(value, angles, 3)))
        return false;
    if (!isfinite(angles[0] + angles[1] + angles[2]))
        return false;
    for (const char *axis = orders[node->traits.rotation_order]; *axis; axis++)
        turn(rotation, *axis - 'X', angles[*axis - 'X'] * unit);
    set_vector(node->scene->importer->job, entry, "rotation", rotation, 4);
    return true;
}

static void set_offset(import *job, import_entry *entry, const char *axis,
                       const godot_value *value) {
    if (!godot_is_number(value))
        return;
    import_step *path = import_allocate(job, 2, sizeof *path);
    path[0].name = pfi_text_of("position");
    path[1].name = pfi_text_of(axis);
    import_set_path(job, transform_of(job, entry),
                    (import_setting){path, 2, import_float(job, value->number), false});
}

/* Godot can be built with doubles. The margin is for the length of a matrix's axis. */
static bool too_large(const godot_value *value) {
    for (const godot_value *item = value->first; item; item = item->next)
        if (isfinite(item->number) && fabs(item->number) > FLT_MAX / 2)
            return true;
    return isfinite(value->number) && fabs(value->number) > FLT_MAX / 2;
}

bool godot_set_transform(const godot_node *node, import_entry *entry,
                         const godot_property *property) {
    import *job = node->scene->importer->job;
    const godot_value *value = property->value;
    pfi_text name = property->name;
    bool old = node->scene->format == 2;
    /* A plain Node has no place, so such a property is its script's. */
    if (pfi_text_is(node->traits.class_name, "Node") || too_large(value))
        return false;
    if (pfi_text_is(name, "transform") || pfi_text_is(name, "basis"))
        return set_matrix(node, entry, value);
    if (pfi_text_is(name, "rotation"))
        return set_angles(node, entry, value, 1);
    if (pfi_text_is(name, "rotation_degrees") || (old && pfi_text_is(name, "rect_rotation")))
        return set_angles(node, entry, value, DEGREE);
    bool scales = pfi_text_is(name, "scale") || (old && pfi_text_is(name, "rect_scale"));
    bool moves = pfi_text_is(name, "position") ||
                 (old && (pfi_text_is(name, "translation") || pfi_text_is(name, "rect_position")));
    double numbers[4] = {0, 0, scales ? 1 : 0, 0};
    if ((scales || moves) && read_vector(value, numbers)) {
        set_vector(job, entry, scales ? "scale" : "position", numbers, 3);
        return true;
    }
    if (pfi_text_is(name, "quaternion") && godot_numbers(value, numbers, 4)) {
        set_vector(job, entry, "rotation", numbers, 4);
        return true;
    }
    /* Offsets stay data as well, since the other two and the anchors mean nothing without them. */
    if (pfi_text_is(name, old ? "margin_left" : "offset_left"))
        set_offset(job, entry, "x", value);
    if (pfi_text_is(name, old ? "margin_top" : "offset_top"))
        set_offset(job, entry, "y", value);
    return false;
}
