/* Godot's classes as component types, from tables of their properties and defaults. */
#include "import/godot/godot.h"

#include <float.h>
#include <math.h>

/* A class is "Name:Parent", then " property=default" on that line and on those that start with a
 * space. A default's form tells the property's type. */
static const char *const godot_3[] = {
#include "import/godot/classes_3.inc"
    NULL};
static const char *const godot_4[] = {
#include "import/godot/classes_4.inc"
    NULL};

static const struct {
    const char *name;
    godot_space space;
} spaces[] = {{"Node", GODOT_NOWHERE},      {"Resource", GODOT_NOWHERE},
              {"Viewport", GODOT_VIEWPORT}, {"CanvasLayer", GODOT_LAYER},
              {"Node2D", GODOT_2D},         {"Control", GODOT_CONTROL},
              {"Spatial", GODOT_3D},        {"Node3D", GODOT_3D}};

static const struct {
    const char *name;
    pf_type element;
} lists[] = {{"Floats", PF_F32},    {"Integers", PF_I32},  {"Strings", PF_STRING},
             {"Vector2s", PF_VEC2}, {"Vector3s", PF_VEC3}, {"Vector4s", PF_VEC4}};

static const pf_type vectors[] = {[2] = PF_VEC2, [3] = PF_VEC3, [4] = PF_VEC4};

static bool is_f32(const import_value *value) {
    return godot_is_number(value) && (!isfinite(value->number) || fabs(value->number) <= FLT_MAX);
}

static import_value *fit_float(import *run, const import_value *value) {
    char text[PFI_NUMBER_SIZE];
    double number = value->number;
    if (isfinite(number))
        pfi_parse_double((pfi_text){text, pfi_format_float((float)number, text)}, &number);
    return import_float(run, number);
}

static import_value *fit_items(import *run, const import_value *value, import_kind kind,
                               pf_type element) {
    if (value->kind != IMPORT_LIST && value->kind != IMPORT_VECTOR)
        return NULL;
    import_value *result = import_new(run, kind);
    for (size_t i = 0; i < value->count; i++) {
        import_value *item = godot_fit(run, &(import_field){.type = element}, value->items[i]);
        if (!item)
            return NULL;
        IMPORT_PUSH(run, result, item);
    }
    return result;
}

import_value *godot_fit(import *run, const import_field *field, import_value *value) {
    bool whole = value->kind == IMPORT_INT || value->kind == IMPORT_BOOL;
    if (field->is_list)
        return fit_items(run, value, IMPORT_LIST, field->type);
    switch (field->type) {
    case PF_ANY:
        return value;
    case PF_STRING:
        return value->kind == IMPORT_TEXT ? value : NULL;
    case PF_BOOL:
        return whole ? import_bool(run, value->integer != 0) : NULL;
    case PF_F32:
        return is_f32(value) ? fit_float(run, value) : NULL;
    case PF_I32:
    case PF_I64:
        if (value->kind == IMPORT_INT && (field->type == PF_I64 || fabs(value->number) < 0x1p31))
            return value;
        if (value->kind == IMPORT_FLOAT && fabs(value->number) < 0x1p31)
            return import_int(run, (int64_t)value->number);
        return value->kind == IMPORT_BOOL ? import_int(run, value->integer) : NULL;
    default:
        return value->count < PFI_COUNT_OF(vectors) && vectors[value->count] == field->type
                   ? fit_items(run, value, IMPORT_VECTOR, PF_F32)
                   : NULL;
    }
}

const import_field *godot_field(import *run, const godot_class *owner, pfi_text name) {
    return import_find(run, &owner->fields, name);
}

static void add_field(import *run, godot_class *owner, import_field field) {
    import_field *known =
        import_intern(run, &owner->fields, pfi_text_of(field.name), sizeof field);
    if (!known->name)
        IMPORT_PUSH(run, &owner->fields, known);
    *known = field;
}

static void read_fields(import *run, godot_class *owner, pfi_text line) {
    while (import_skip(&line, " ")) {
        import_field field = {.name = import_copy(run, import_take(&line, '=')).data};
        import_value *value = godot_parse_value(run, &line);
        if (!value)
            return;
        field.type = value->kind == IMPORT_BOOL       ? PF_BOOL
                     : value->kind == IMPORT_INT      ? PF_I64
                     : value->kind == IMPORT_FLOAT    ? PF_F32
                     : value->kind == IMPORT_TEXT     ? PF_STRING
                     : godot_is_call(value, "Vector") ? vectors[value->count]
                                                      : PF_ANY;
        for (size_t i = 0; i < PFI_COUNT_OF(lists); i++)
            if (godot_is_call(value, lists[i].name))
                field = (import_field){field.name, lists[i].element, .is_list = true};
        field.initial = godot_fit(run, &field, value);
        add_field(run, owner, field);
    }
}

static void inherit(import *run, godot_class *heir, const godot_class *parent) {
    heir->space = parent->space;
    heir->is_container = parent->is_container;
    for (size_t i = 0; i < parent->fields.count; i++)
        add_field(run, heir, *parent->fields.items[i]);
}

godot_class *godot_class_named(const godot_scene *scene, pfi_text name) {
    import *run = scene->run;
    const char *const *line = scene->format == 2 ? godot_3 : godot_4;
    godot_class *found = import_intern(run, (const void *)line, name, sizeof *found);
    if (found->name.data)
        return found;
    found->name = import_copy(run, name);
    found->is_old = scene->format == 2;
    const char *start = import_print(run, "%s:", found->name.data).data;
    while (*line && (**line == ' ' || strncmp(*line, start, strlen(start)) != 0))
        line++;
    if (!*line)
        return found;
    const char *parent = *line + strlen(start);
    size_t length = strcspn(parent, " ");
    inherit(run, found, godot_class_named(scene, (pfi_text){parent, length}));
    read_fields(run, found, pfi_text_of(parent + length));
    while (*++line && **line == ' ')
        read_fields(run, found, pfi_text_of(*line));
    for (size_t i = 0; i < PFI_COUNT_OF(spaces); i++)
        if (pfi_text_is(name, spaces[i].name))
            found->space = spaces[i].space;
    found->is_container |= pfi_text_is(name, "Container");
    return found;
}

const import_field godot_common_fields[] = {
    {.name = "other_properties", .type = PF_ANY, .is_map = true},
    {.name = "script", .type = PF_ANY},
    {.name = "script_variables", .type = PF_ANY, .is_map = true},
    {0}};

import_type *godot_type_of(import *run, godot_class *owner) {
    if (owner->type)
        return owner->type;
    size_t count = owner->fields.count;
    /* A built-in type, or one of another format, has each of these names. */
    bool taken = pfi_text_is(owner->name, "Transform") ||
                 (count > 0 && IMPORT_IS_AMONG(owner->name, "Sprite", "Animation", "Image",
                                               "Material", "Mesh", "Skin"));
    pfi_text name = import_print(run, "%s%s", owner->name.data, taken ? "_" : "");
    bool versioned = owner->is_old && count > 0;
    owner->type =
        import_type_named(run, versioned ? import_print(run, "%s_v3", owner->name.data) : name);
    if (versioned)
        owner->type->former_name = name;
    if (count == 0)
        return owner->type;
    import_field *fields =
        import_allocate(run, count + PFI_COUNT_OF(godot_common_fields), sizeof *fields);
    for (size_t i = 0; i < count; i++)
        fields[i] = *owner->fields.items[i];
    memcpy(fields + count, godot_common_fields, sizeof godot_common_fields);
    owner->type->fixed_fields = fields;
    return owner->type;
}
