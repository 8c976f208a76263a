/* Turning Godot's variants into an import's values, with sub-resources written where they are
 * used. */
#include "import/godot/values.h"

/* Below the 64 levels of an `any`, with room for a connection and for a packed array's vectors. */
#define MAX_DEPTH 56
/* Repeats of shared sub-resources may add this many values, and two for each byte of the scene. */
#define BASE_ALLOWANCE 20000

godot_converter godot_start_values(godot_scene *scene) {
    return (godot_converter){.job = scene->importer->job,
                             .scene = scene,
                             .allowance = BASE_ALLOWANCE + 2 * scene->size};
}

static pfi_place place_of(const godot_converter *converter, const godot_value *value) {
    return (pfi_place){converter->scene->file->path, value->line, value->column};
}

/* Not an error, since by now other scenes may have nested this one. */
static import_value *discard(godot_converter *converter, const godot_value *value,
                             const char *fault) {
    import_warn(converter->job, place_of(converter, value), "the %.*s %s, and becomes null",
                PFI_SHOW(value->text), fault);
    import_left_out(converter->job, "faulty values: they are null", 1);
    return import_new(converter->job, IMPORT_NULL);
}

static void spend(godot_converter *converter, size_t values) {
    if (converter->repeating > 0)
        converter->allowance -= values < converter->allowance ? values : converter->allowance;
}

import_value *godot_convert_path(import *job, godot_node *origin, pfi_text path) {
    if (path.length == 0)
        return import_new(job, IMPORT_NULL);
    const godot_node *target = godot_resolve(origin, path);
    if (!target)
        return import_text(job, IMPORT_TEXT, path);
    return import_text(job, IMPORT_REF, target->parent ? target->path : pfi_text_of("/"));
}

import_value *godot_convert_file(import *job, const godot_resource *resource) {
    return resource->file ? import_text(job, IMPORT_PREFAB, resource->file->name)
                          : import_text(job, IMPORT_TEXT, resource->path);
}

static import_value *convert_list(godot_converter *converter, const godot_value *value) {
    import_value *list = import_new(converter->job, IMPORT_LIST);
    for (const godot_value *item = value->first; item; item = item->next)
        import_append(converter->job, list, godot_convert(converter, item));
    return list;
}

static void put(import *job, import_value *map, pfi_text key, import_value *item) {
    import_put(job, map, import_text(job, IMPORT_TEXT, key), item);
}

/* A resource is a dictionary and not a record, because an override replaces it whole. The keys
 * that are not properties start with a sign that no property does. */
static import_value *new_object(import *job, pfi_text class_name) {
    import_value *object = import_new(job, IMPORT_DICTIONARY);
    put(job, object, pfi_text_of("@class"), import_text(job, IMPORT_TEXT, class_name));
    return object;
}

static import_value *convert_dictionary(godot_converter *converter, const godot_value *value) {
    import *job = converter->job;
    bool plain = true;
    for (const godot_value *key = value->first; key; key = key->next->next)
        plain &= key->kind == GODOT_STRING || key->kind == GODOT_INT;
    import_value *result = plain && value->kind == GODOT_OBJECT
                               ? new_object(job, value->text)
                               : import_new(job, plain ? IMPORT_DICTIONARY : IMPORT_LIST);
    converter->depth += !plain;
    for (const godot_value *key = value->first; key; key = key->next->next) {
        import_value *first = godot_convert(converter, key);
        import_value *second = godot_convert(converter, key->next);
        if (plain) {
            import_put(job, result, first, second);
        } else {
            import_value *pair = import_new(job, IMPORT_LIST);
            import_append(job, pair, first);
            import_append(job, pair, second);
            import_append(job, result, pair);
        }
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
    import *job = converter->job;
    pfi_text class_name = godot_find_text(resource->section->heading, "type");
    import_value *object = new_object(job, class_name.data ? class_name : pfi_text_of("Resource"));
    put(job, object, pfi_text_of("@id"), import_text(job, IMPORT_TEXT, resource->id));
    spend(converter, 4 + (class_name.length + resource->id.length) / 16);
    bool repeats = resource->used;
    if (resource->open || (repeats && converter->allowance == 0)) {
        import_left_out(job, "repeats of shared sub-resources: the first with that @id is whole",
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
        put(job, object, field->name, godot_convert(converter, field->value));
    }
    resource->open = false;
    converter->repeating -= repeats;
    converter->origin = origin;
    return object;
}

static import_value *convert_base64(godot_converter *converter, const godot_value *value) {
    static const char digits[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    import_value *list = import_new(converter->job, IMPORT_LIST);
    pfi_text text = value->first->text;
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
                converter->bytes[byte] = import_int(converter->job, byte);
            import_append(converter->job, list, converter->bytes[byte]);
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

static import_value *convert_reals(godot_converter *converter, const godot_value *value,
                                   const reals *shape) {
    import *job = converter->job;
    if (shape->count ? value->count != shape->count : value->count % shape->group != 0)
        return discard(converter, value, "has the wrong count of numbers");
    spend(converter, value->count);
    import_value *list = shape->count == shape->group ? NULL : import_new(job, IMPORT_LIST);
    double numbers[4];
    size_t count = 0;
    for (const godot_value *item = value->first; item; item = item->next) {
        if (!godot_is_number(item))
            return discard(converter, value, "holds something other than a number");
        numbers[count++] = item->number;
        if (count < shape->group)
            continue;
        import_value *group =
            count == 1 ? import_float(job, numbers[0]) : import_vector(job, numbers, count);
        if (!list)
            return group;
        import_append(job, list, group);
        count = 0;
    }
    return list;
}

static import_value *convert_call(godot_converter *converter, const godot_value *value) {
    bool external = godot_is_call(value, "ExtResource");
    if (external || godot_is_call(value, "SubResource")) {
        godot_resource *resource = godot_resource_of(converter->scene, value);
        if (!resource)
            return discard(converter, value, "names no resource of this file");
        if (!external)
            return convert_sub_resource(converter, resource);
        godot_locate(converter->scene, resource);
        spend(converter, resource->path.length / 16);
        return godot_convert_file(converter->job, resource);
    }
    if (value->first && value->first->kind == GODOT_STRING) {
        if (godot_is_call(value, "PackedByteArray") && value->count == 1)
            return convert_base64(converter, value);
        if (godot_is_call(value, "Resource"))
            return godot_convert(converter, value->count == 2 ? value->first->next : value->first);
    }
    for (size_t i = 0; i < PFI_COUNT_OF(constructors); i++)
        if (godot_is_call(value, constructors[i].name))
            return convert_reals(converter, value, &constructors[i]);
    return convert_list(converter, value);
}

static import_value *convert_container(godot_converter *converter, const godot_value *value) {
    if (converter->depth >= MAX_DEPTH) {
        import_warn(converter->job, place_of(converter, value),
                    "this value lies more than %d deep, and becomes null", MAX_DEPTH);
        import_left_out(converter->job, "values that nest too deep for a field", 1);
        return import_new(converter->job, IMPORT_NULL);
    }
    converter->depth++;
    import_value *result = value->kind == GODOT_CALL    ? convert_call(converter, value)
                           : value->kind == GODOT_ARRAY ? convert_list(converter, value)
                                                        : convert_dictionary(converter, value);
    converter->depth--;
    return result;
}

import_value *godot_convert(godot_converter *converter, const godot_value *value) {
    import *job = converter->job;
    spend(converter, 1 + value->text.length / 16);
    switch (value->kind) {
    case GODOT_NULL:
        return import_new(job, IMPORT_NULL);
    case GODOT_BOOL:
        return import_bool(job, value->integer != 0);
    case GODOT_INT:
        return import_int(job, value->integer);
    case GODOT_FLOAT:
        return import_float(job, value->number);
    case GODOT_STRING:
        return import_text(job, IMPORT_TEXT, value->text);
    case GODOT_NODE_PATH:
        return godot_convert_path(job, converter->origin, value->text);
    default:
        return convert_container(converter, value);
    }
}
