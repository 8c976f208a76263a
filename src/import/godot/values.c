/* Converting a node's properties: to values, with sub-resources written where they are used, and
 * from Godot's several spellings of position, rotation and scale to a Transform. */
#include "import/godot/godot.h"

#include <float.h>
#include <math.h>

/* Below the 64 levels of an `any`, with room for a connection and for a packed array's vectors. */
#define MAX_DEPTH 56
/* Repeats of shared sub-resources may add this many values, and two for each byte of the scene. */
#define BASE_ALLOWANCE 20000
#define DEGREE (3.14159265358979323846 / 180)

static pfi_place place_of(const godot_converter *converter, const import_value *value) {
    return (pfi_place){converter->scene->file->path, value->line, value->column};
}

/* Not an error, since by now other scenes may have nested this one. */
static import_value *discard(godot_converter *converter, const import_value *value,
                             const char *fault) {
    import_warn(converter->run, place_of(converter, value), "the %.*s %s, and becomes null",
                PFI_SHOW(value->text), fault);
    return import_dropped(converter->run, "faulty values: they are null");
}

static void spend(godot_converter *converter, size_t values) {
    if (converter->repeating > 0)
        converter->repeated += values;
}

import_value *godot_convert_path(import *run, godot_node *origin, pfi_text path) {
    if (path.length == 0)
        return import_null(run);
    const godot_node *target = godot_resolve(origin, path);
    if (!target)
        return import_text(run, path);
    return import_text_as(run, IMPORT_REF, target->parent ? target->path : pfi_text_of("/"));
}

import_value *godot_convert_file(import *run, const import_file *file, pfi_text path) {
    return file ? import_text_as(run, IMPORT_PREFAB, file->name) : import_text(run, path);
}

static import_value *convert_list(godot_converter *converter, import_value *const *items,
                                  size_t count) {
    import_value *list = import_new(converter->run, IMPORT_LIST);
    for (size_t i = 0; i < count; i++)
        IMPORT_PUSH(converter->run, list, godot_convert(converter, items[i]));
    return list;
}

/* A resource is a dictionary and not a record, because an override replaces it whole. The keys
 * that are not properties start with a sign that no property does. */
static import_value *new_object(import *run, pfi_text class_name) {
    import_value *object = import_new(run, IMPORT_DICTIONARY);
    import_put_text(run, object, "@class", class_name);
    return object;
}

static import_value *convert_dictionary(godot_converter *converter, const import_value *value) {
    import *run = converter->run;
    bool plain = true;
    for (size_t i = 0; i < value->count; i += 2)
        plain &= value->items[i]->kind == IMPORT_TEXT || value->items[i]->kind == IMPORT_INT;
    import_value *result = plain && value->kind == IMPORT_RECORD
                               ? new_object(run, value->text)
                               : import_new(run, plain ? IMPORT_DICTIONARY : IMPORT_LIST);
    converter->depth += !plain;
    for (size_t i = 0; i < value->count; i += 2) {
        import_value *key = plain ? godot_convert(converter, value->items[i]) : NULL;
        if (key)
            import_put(run, result, key, godot_convert(converter, value->items[i + 1]));
        else
            IMPORT_PUSH(run, result, convert_list(converter, &value->items[i], 2));
    }
    converter->depth -= !plain;
    return result;
}

/* A node path in a resource starts where that class of resource says. */
static godot_node *origin_in(const godot_converter *converter, pfi_text class_name) {
    godot_node *holder = converter->holder;
    if (pfi_text_is(class_name, "ViewportTexture"))
        return converter->scene->root;
    if (!pfi_text_is(class_name, "Animation"))
        return NULL;
    pfi_text root = holder->traits.animation_root;
    return root.data ? godot_resolve(holder, root) : holder->parent;
}

static import_value *convert_sub_resource(godot_converter *converter, godot_resource *resource) {
    import *run = converter->run;
    pfi_text class_name = godot_find_text(resource->section->heading, "type");
    import_value *object = new_object(run, class_name.data ? class_name : pfi_text_of("Resource"));
    import_put_text(run, object, "@id", resource->id);
    spend(converter, 4 + (class_name.length + resource->id.length) / 16);
    bool repeats = resource->used;
    if (resource->open ||
        (repeats && converter->repeated >= BASE_ALLOWANCE + 2 * converter->scene->size)) {
        import_left_out(run, "repeats of shared sub-resources: the first with that @id is whole",
                        1);
        return object;
    }
    godot_node *origin = converter->origin;
    converter->origin = origin_in(converter, class_name);
    converter->sub_resources += !repeats;
    converter->repeating += repeats;
    resource->used = resource->open = true;
    for (const godot_property *field = resource->section->properties; field; field = field->next) {
        spend(converter, 1 + field->name.length / 16);
        import_put_field(run, object, field->name, godot_convert(converter, field->value));
    }
    resource->open = false;
    converter->repeating -= repeats;
    converter->origin = origin;
    return object;
}

static import_value *convert_base64(godot_converter *converter, const import_value *value) {
    static const char digits[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    import_value *list = import_new(converter->run, IMPORT_LIST);
    pfi_text text = value->items[0]->text;
    while (text.length > 0 && text.data[text.length - 1] == '=')
        text.length--;
    spend(converter, text.length);
    uint32_t bits = 0, count = 0;
    for (size_t i = 0; i < text.length; i++) {
        const char *digit = memchr(digits, text.data[i], sizeof digits - 1);
        if (!digit || text.length % 4 == 1)
            return discard(converter, value, "is not valid base64");
        bits = bits << 6 | (uint32_t)(digit - digits);
        count += 6;
        if (count >= 8) {
            count -= 8;
            uint8_t byte = (uint8_t)(bits >> count);
            if (!converter->bytes[byte])
                converter->bytes[byte] = import_int(converter->run, byte);
            IMPORT_PUSH(converter->run, list, converter->bytes[byte]);
        }
    }
    return list;
}

/* Constructors of real numbers, which Godot writes without a point where they are whole. */
typedef struct reals {
    const char *name;
    size_t count; /* or zero for any number of groups */
    size_t group; /* how many make one vector */
} reals;

static const reals constructors[] = {
    {"Vector2", 2, 2},
    {"Vector3", 3, 3},
    {"Vector4", 4, 4},
    {"Color", 4, 4},
    {"Rect2", 4, 4},
    {"Plane", 4, 4},
    {"Quat", 4, 4},
    {"Quaternion", 4, 4},
    {"AABB", 6, 1},
    {"Transform2D", 6, 1},
    {"Basis", 9, 1},
    {"Transform", 12, 1},
    {"Transform3D", 12, 1},
    {"Projection", 16, 1},
    {"PoolRealArray", 0, 1},
    {"PackedFloat32Array", 0, 1},
    {"PackedFloat64Array", 0, 1},
    {"PoolVector2Array", 0, 2},
    {"PackedVector2Array", 0, 2},
    {"PoolVector3Array", 0, 3},
    {"PackedVector3Array", 0, 3},
    {"PackedVector4Array", 0, 4},
    {"PoolColorArray", 0, 4},
    {"PackedColorArray", 0, 4},
};

static import_value *convert_reals(godot_converter *converter, const import_value *value,
                                   const reals *form) {
    import *run = converter->run;
    if (form->count ? value->count != form->count : value->count % form->group != 0)
        return discard(converter, value, "has the wrong count of numbers");
    spend(converter, value->count);
    import_value *list = import_new(run, IMPORT_LIST);
    for (size_t i = 0; i < value->count; i++) {
        if (!godot_is_number(value->items[i]))
            return discard(converter, value, "holds something other than a number");
        value->items[i]->kind = IMPORT_FLOAT;
    }
    for (size_t i = 0; i < value->count; i += form->group) {
        import_value *group = form->group == 1 ? value->items[i] : import_new(run, IMPORT_VECTOR);
        for (size_t axis = 0; form->group > 1 && axis < form->group; axis++)
            IMPORT_PUSH(run, group, value->items[i + axis]);
        IMPORT_PUSH(run, list, group);
    }
    return form->count == form->group ? list->items[0] : list;
}

/* An array is as a constructor that is not known. */
static import_value *convert_call(godot_converter *converter, const import_value *value) {
    bool external = godot_is_call(value, "ExtResource");
    if (external || godot_is_call(value, "SubResource")) {
        godot_resource *resource = godot_resource_of(converter->scene, value);
        if (!resource)
            return discard(converter, value, "names no resource of this file");
        if (!external)
            return convert_sub_resource(converter, resource);
        spend(converter, resource->path.length / 16);
        return godot_convert_file(converter->run, resource->file, resource->path);
    }
    if (value->count > 0 && value->items[0]->kind == IMPORT_TEXT) {
        if (godot_is_call(value, "PackedByteArray") && value->count == 1)
            return convert_base64(converter, value);
        if (godot_is_call(value, "Resource"))
            return godot_convert(converter, value->count == 2 ? value->items[1] : value->items[0]);
    }
    for (size_t i = 0; i < PFI_COUNT_OF(constructors); i++)
        if (godot_is_call(value, constructors[i].name))
            return convert_reals(converter, value, &constructors[i]);
    return convert_list(converter, value->items, value->count);
}

static import_value *convert_container(godot_converter *converter, const import_value *value) {
    if (converter->depth >= MAX_DEPTH) {
        import_warn(converter->run, place_of(converter, value),
                    "this value lies more than %d deep, and becomes null", MAX_DEPTH);
        return import_dropped(converter->run, "values that nest too deep for a field");
    }
    converter->depth++;
    import_value *result = value->kind == IMPORT_LIST ? convert_call(converter, value)
                                                      : convert_dictionary(converter, value);
    converter->depth--;
    return result;
}

import_value *godot_convert(godot_converter *converter, import_value *value) {
    spend(converter, 1 + value->text.length / 16);
    if (value->kind == IMPORT_TEXT)
        return import_text(converter->run, value->text);
    if (value->kind == IMPORT_REF)
        return godot_convert_path(converter->run, converter->origin, value->text);
    return value->kind >= IMPORT_LIST ? convert_container(converter, value) : value;
}

static bool set_matrix(const godot_node *node, import_entry *entry, const import_value *value) {
    import *run = node->scene->run;
    import_matrix matrix;
    import_pose pose;
    if (!godot_matrix(value, &matrix))
        return false;
    bool exact = import_decompose(&matrix, &pose);
    if (!godot_is_call(value, "Basis"))
        import_set_transform(run, entry, "position", pose.position);
    import_set_transform(run, entry, "rotation", pose.rotation);
    import_set_transform(run, entry, "scale", pose.scale);
    if (!exact)
        import_left_out(run, "shears in Transforms: the class's component keeps the matrix", 1);
    /* A matrix that is inherited as data has to be replaced there too. */
    return exact && !node->traits.has_matrix;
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

static bool set_angles(const godot_node *node, import_entry *entry, const import_value *value,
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
    import_set_transform(node->scene->run, entry, "rotation", rotation);
    return true;
}

static void set_offset(import *run, import_entry *entry, const char *axis,
                       const import_value *value) {
    if (!godot_is_number(value))
        return;
    import_step path[] = {{.name = pfi_text_of("position")}, {.name = pfi_text_of(axis)}};
    import_set_path(run, import_transform_of(run, entry),
                    (import_setting){path, 2, import_float(run, value->number), false, 0});
}

/* Godot can be built with doubles. The margin is for the length of a matrix's axis. */
static bool too_large(const import_value *value) {
    for (size_t i = 0; i < value->count; i++)
        if (isfinite(value->items[i]->number) && fabs(value->items[i]->number) > FLT_MAX / 2)
            return true;
    return isfinite(value->number) && fabs(value->number) > FLT_MAX / 2;
}

bool godot_set_transform(const godot_node *node, import_entry *entry,
                         const godot_property *property) {
    import *run = node->scene->run;
    const import_value *value = property->value;
    pfi_text name = property->name;
    bool old = node->scene->format == 2;
    /* A plain Node has no place, so such a property is its script's. */
    if (pfi_text_is(node->traits.class_name, "Node") || too_large(value))
        return false;
    if (IMPORT_IS_AMONG(name, "transform", "basis"))
        return set_matrix(node, entry, value);
    if (pfi_text_is(name, "rotation"))
        return set_angles(node, entry, value, 1);
    if (pfi_text_is(name, "rotation_degrees") || (old && pfi_text_is(name, "rect_rotation")))
        return set_angles(node, entry, value, DEGREE);
    bool scales = pfi_text_is(name, "scale") || (old && pfi_text_is(name, "rect_scale"));
    bool moves = pfi_text_is(name, "position") ||
                 (old && IMPORT_IS_AMONG(name, "translation", "rect_position"));
    double numbers[4] = {0, 0, scales ? 1 : 0, 0};
    if ((scales || moves) && read_vector(value, numbers)) {
        import_set_transform(run, entry, scales ? "scale" : "position", numbers);
        return true;
    }
    if (pfi_text_is(name, "quaternion") && godot_numbers(value, numbers, 4)) {
        import_set_transform(run, entry, "rotation", numbers);
        return true;
    }
    /* Offsets stay data as well, since the other two and the anchors mean nothing without them. */
    if (pfi_text_is(name, old ? "margin_left" : "offset_left"))
        set_offset(run, entry, "x", value);
    if (pfi_text_is(name, old ? "margin_top" : "offset_top"))
        set_offset(run, entry, "y", value);
    return false;
}
