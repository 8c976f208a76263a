/* Reading a node's own place from Godot's several spellings of it. */
#include "import/godot/godot.h"

#include <float.h>
#include <math.h>

#define DEGREE (3.14159265358979323846 / 180)
#define SETTING(name, old_name, member, count)                                                    \
    { {name, old_name}, offsetof(godot_placement, member), count }

/* What places a Control, by its names in Godot 4 and 3. */
static const struct {
    const char *names[2];
    size_t offset, count;
} control_settings[] = {SETTING("offset_left", "margin_left", offsets[0], 1),
                        SETTING("offset_top", "margin_top", offsets[1], 1),
                        SETTING("offset_right", "margin_right", offsets[2], 1),
                        SETTING("offset_bottom", "margin_bottom", offsets[3], 1),
                        SETTING("anchor_left", "anchor_left", anchors[0], 1),
                        SETTING("anchor_top", "anchor_top", anchors[1], 1),
                        SETTING("anchor_right", "anchor_right", anchors[2], 1),
                        SETTING("anchor_bottom", "anchor_bottom", anchors[3], 1),
                        SETTING("grow_horizontal", "grow_horizontal", grow[0], 1),
                        SETTING("grow_vertical", "grow_vertical", grow[1], 1),
                        SETTING("custom_minimum_size", "rect_min_size", minimum, 2),
                        SETTING("pivot_offset", "rect_pivot_offset", pivot, 2),
                        SETTING("pivot_offset_ratio", "", pivot_ratio, 2),
                        SETTING("layout_direction", "", direction, 1)};

typedef struct reading {
    import *run;
    godot_node *node;
    godot_placement *place;
    godot_property *last; /* the property, or what has been added after it */
    bool old;
} reading;

/* Adds the property that Godot itself would have saved. Without `call` it is one number. */
static void respell(reading *in, const char *name, const char *call, const double *numbers,
                    size_t count) {
    import_value *value =
        call ? import_vector(in->run, numbers, count) : import_float(in->run, *numbers);
    if (call) {
        value->kind = IMPORT_LIST;
        value->text = pfi_text_of(call);
    }
    godot_property *added = import_allocate(in->run, 1, sizeof *added);
    *added = (godot_property){pfi_text_of(name), value, in->last->next};
    in->last = in->last->next = added;
}

static void respell_matrix(reading *in) {
    import_matrix matrix = godot_matrix_of(&in->place->pose);
    double numbers[12];
    for (size_t i = 0; i < 12; i++)
        numbers[i] = i < 9 ? matrix.axes[i % 3][i / 3] : matrix.origin[i - 9];
    respell(in, "transform", "Transform3D", numbers, 12);
}

static void respell_parts(reading *in, const import_matrix *matrix) {
    const double *x = matrix->axes[0], *y = matrix->axes[1];
    double sign = x[0] * y[1] < x[1] * y[0] ? -1 : 1, angle = atan2(x[1], x[0]);
    double scale[2] = {hypot(x[0], x[1]), sign * hypot(y[0], y[1])};
    double skew = atan2(-sign * (x[0] * y[0] + x[1] * y[1]), fabs(x[0] * y[1] - x[1] * y[0]));
    respell(in, in->place->space == GODOT_LAYER ? "offset" : "position", "Vector2", matrix->origin,
            2);
    respell(in, "rotation", NULL, &angle, 1);
    respell(in, "scale", "Vector2", scale, 2);
    if (!in->old && in->place->space == GODOT_2D)
        respell(in, "skew", NULL, &skew, 1);
}

static unsigned read_matrix(reading *in, const import_value *value) {
    import_matrix matrix;
    if (!godot_matrix(value, &matrix))
        return 0;
    bool whole = !godot_is_call(value, "Basis"), flat = godot_is_call(value, "Transform2D");
    if (!whole)
        memcpy(matrix.origin, in->place->pose.position, sizeof matrix.origin);
    if (!import_decompose(&matrix, &in->place->pose))
        import_left_out(in->run, "shears in Transforms: the class's component keeps them", 1);
    if (in->place->space == GODOT_ANYWHERE)
        in->place->space = flat ? GODOT_2D : GODOT_3D;
    else if (flat && in->node->traits.class && in->node->traits.class->space != GODOT_ANYWHERE)
        respell_parts(in, &matrix);
    return GODOT_ROTATION | GODOT_SCALE | (whole ? GODOT_POSITION : 0U);
}

/* A Vector2 leaves the third number alone. */
static bool read_vector(const import_value *value, double numbers[3]) {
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

static unsigned read_angles(reading *in, const import_value *value, double unit) {
    static const char orders[][4] = {"YXZ", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"};
    double angles[3] = {0, 0, value->number}, rotation[4] = {0, 0, 0, 1};
    if (!godot_is_number(value) &&
        !(godot_is_call(value, "Vector3") && godot_numbers(value, angles, 3)))
        return 0;
    if (!isfinite(angles[0] + angles[1] + angles[2]))
        return 0;
    for (const char *axis = orders[in->place->rotation_order]; *axis; axis++)
        turn(rotation, *axis - 'X', angles[*axis - 'X'] * unit);
    memcpy(in->place->pose.rotation, rotation, sizeof rotation);
    if (pfi_text_is(in->last->name, "rotation_degrees") && godot_is_number(value))
        respell(in, "rotation", NULL, &(double){value->number * unit}, 1);
    return GODOT_ROTATION;
}

/* A Control's position and size are only other ways to set its offsets. */
static void read_control(reading *in, pfi_text name, const import_value *value) {
    double *offsets = in->place->offsets, numbers[2] = {value->number};
    bool pair = godot_numbers(value, numbers, 2);
    for (size_t i = 0; i < PFI_COUNT_OF(control_settings); i++)
        if (pfi_text_is(name, control_settings[i].names[in->old]) &&
            (control_settings[i].count == 2 ? pair : godot_is_number(value)))
            memcpy((char *)in->place + control_settings[i].offset, numbers,
                   control_settings[i].count * sizeof *numbers);
    bool moves = pfi_text_is(name, in->old ? "rect_position" : "position");
    if (!pair || !(moves || pfi_text_is(name, in->old ? "rect_size" : "size")))
        return;
    for (size_t axis = 0; axis < 2; axis++) {
        offsets[axis + 2] =
            numbers[axis] + (moves ? offsets[axis + 2] - offsets[axis] : offsets[axis]);
        offsets[axis] = moves ? numbers[axis] : offsets[axis];
    }
    for (size_t side = 0; side < 4; side++)
        respell(in, control_settings[side].names[in->old], NULL, &offsets[side], 1);
}

/* Godot can be built with doubles. The margin is for the length of a matrix's axis. */
static bool too_large(const import_value *value) {
    for (size_t i = 0; i < value->count; i++)
        if (isfinite(value->items[i]->number) && fabs(value->items[i]->number) > FLT_MAX / 2)
            return true;
    return isfinite(value->number) && fabs(value->number) > FLT_MAX / 2;
}

/* Gives the parts of the pose that the property sets. */
static unsigned read_pose(reading *in, pfi_text name, const import_value *value) {
    import_pose *pose = &in->place->pose;
    godot_space space = in->place->space;
    if (IMPORT_IS_AMONG(name, "transform", "basis") && space != GODOT_CONTROL)
        return read_matrix(in, value);
    if (pfi_text_is(name, "rotation"))
        return read_angles(in, value, 1);
    if (pfi_text_is(name, "rotation_degrees") || (in->old && pfi_text_is(name, "rect_rotation")))
        return read_angles(in, value, DEGREE);
    if (pfi_text_is(name, "scale") || (in->old && pfi_text_is(name, "rect_scale")))
        return read_vector(value, pose->scale) ? GODOT_SCALE : 0;
    if (pfi_text_is(name, "quaternion"))
        return godot_numbers(value, pose->rotation, 4) ? GODOT_ROTATION : 0;
    bool moves = space == GODOT_LAYER ? pfi_text_is(name, "offset")
                                      : pfi_text_is(name, "position") ||
                                            (in->old && pfi_text_is(name, "translation"));
    return moves && space != GODOT_CONTROL && read_vector(value, pose->position) ? GODOT_POSITION
                                                                                 : 0;
}

static void read_property(reading *in) {
    godot_placement *place = in->place;
    pfi_text name = in->last->name;
    const import_value *value = in->last->value;
    if (too_large(value))
        return;
    if (place->space == GODOT_VIEWPORT && pfi_text_is(name, "size"))
        godot_numbers(value, place->minimum, 2);
    if (place->space == GODOT_NOWHERE || place->space == GODOT_VIEWPORT)
        return;
    if (!in->old && pfi_text_is(name, "top_level"))
        place->top_level = value->integer != 0;
    if (place->space == GODOT_2D && pfi_text_is(name, "skew") && value->number != 0)
        import_left_out(in->run, "shears in Transforms: the class's component keeps them", 1);
    if (place->space == GODOT_ANYWHERE &&
        IMPORT_IS_AMONG(name, "margin_left", "margin_top", "offset_left", "offset_top"))
        place->space = GODOT_CONTROL;
    if (place->space == GODOT_CONTROL)
        read_control(in, name, value);
    unsigned parts = read_pose(in, name, value);
    in->node->moved |= parts;
    if (parts && in->node->traits.class && in->node->traits.class->space == GODOT_3D &&
        !pfi_text_is(name, "transform"))
        respell_matrix(in);
}

void godot_read_placement(godot_node *node, const godot_section *section) {
    import *run = node->scene->run;
    godot_placement *place = import_allocate(run, 1, sizeof *place);
    if (node->traits.placement) {
        *place = *node->traits.placement;
    } else {
        *place = (godot_placement){.pose = godot_unmoved, .grow = {1, 1}};
        place->space = node->traits.class ? node->traits.class->space : GODOT_ANYWHERE;
        const import_field *size = place->space == GODOT_VIEWPORT
                                       ? godot_field(run, node->traits.class, pfi_text_of("size"))
                                       : NULL;
        for (size_t axis = 0; size && axis < 2; axis++)
            place->minimum[axis] = size->initial->items[axis]->number;
    }
    node->traits.placement = place;
    const import_value *order = godot_find(section->properties, "rotation_order");
    if (order && order->kind == IMPORT_INT && order->integer >= 0 && order->integer < 6)
        place->rotation_order = order->integer + 1;
    reading in = {run, node, place, section->properties, node->scene->format == 2};
    for (; in.last; in.last = in.last->next)
        read_property(&in);
}
