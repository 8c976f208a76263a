/* Converting properties to values, with sub-resources written where they are used. */
#include "import/godot/godot.h"

/* Below the 64 levels of an `any`, with room for a connection and for a packed array's vectors. */
#define MAX_DEPTH 56
/* Repeats of shared sub-resources may add this many values, and two for each byte of the scene. */
#define BASE_ALLOWANCE 20000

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

static void add_default(godot_converter *converter, import_value *object, pfi_text name,
                        import_value *value) {
    import_value **member =
        import_member(converter->run, object, import_text(converter->run, name));
    spend(converter, !*member);
    *member = *member ? *member : value;
}

/* Those of its script and of its class, apart from what every resource has and what is null. */
static void add_defaults(godot_converter *converter, import_value *object,
                         const godot_section *section, pfi_text class_name) {
    const import_value *named = godot_find(section->properties, "script");
    const godot_script *script = named ? godot_script_named(converter->scene, named) : NULL;
    for (size_t i = 0; script && i < script->exports.count; i++) {
        const godot_property *variable = script->exports.items[i];
        if (variable->value)
            add_default(converter, object, variable->name,
                        godot_convert(converter, variable->value));
    }
    const godot_class *owner = godot_class_named(converter->scene, class_name);
    for (size_t i = 0; i < owner->fields.count; i++) {
        const import_field *field = owner->fields.items[i];
        if (field->initial->kind != IMPORT_NULL && strncmp(field->name, "resource_", 9) != 0)
            add_default(converter, object, pfi_text_of(field->name),
                        (import_value *)field->initial);
    }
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
    if (class_name.data)
        add_defaults(converter, object, resource->section, class_name);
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
        const import_file *file = resource->file;
        if (file && file->format->is_data &&
            godot_load(converter->run, file, 0)->state != GODOT_LOADED)
            file = NULL;
        return godot_convert_file(converter->run, file, resource->path);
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
