/* Turns what a glTF node holds into components. */
#include "import/gltf/gltf.h"

#include <float.h>
#include <math.h>

#define QUARTER_PI 0.7853981633974483

/* clang-format off */
#define ASSET_FIELDS \
    {"name", .type = PF_STRING}, {"file", .type = PF_STRING}, {"index", .type = PF_I32}, \
    {"extras", .type = PF_ANY}

static const struct {
    const char *type;
    import_field fields[12];
} assets[] = {
    [GLTF_MESHES] = {"Mesh", {ASSET_FIELDS,
        {"materials", PF_STRING, .is_list = true}, {"weights", PF_F64, .is_list = true}}},
    [GLTF_CAMERAS] = {"Camera", {ASSET_FIELDS,
        {"type", .type = PF_STRING}, {"znear", .type = PF_F64}, {"zfar", .type = PF_F64},
        {"yfov", .type = PF_F64}, {"aspectRatio", .type = PF_F64},
        {"xmag", .type = PF_F64}, {"ymag", .type = PF_F64}}},
    [GLTF_LIGHT_LIST] = {"Light", {ASSET_FIELDS,
        {"type", .type = PF_STRING}, {"color", .type = PF_VEC3},
        {"intensity", .type = PF_F64}, {"range", .type = PF_F64},
        {"innerConeAngle", .type = PF_F64}, {"outerConeAngle", .type = PF_F64}}},
    [GLTF_SKINS] = {"Skin", {ASSET_FIELDS, {"joints", PF_REF, .is_list = true}, {"skeleton", .type = PF_REF}}},
};
/* clang-format on */

/* A component being filled from one of the document's objects. */
typedef struct filling {
    gltf_document *document;
    import_component *component;
    gltf_value source;
} filling;

static void set(const filling *target, const char *field, import_value *value) {
    import_set(target->document->run, target->component, pfi_text_of(field), value);
}

static void set_text(const filling *target, const char *field, pfi_text text) {
    set(target, field, import_text(target->document->run, text));
}

static void copy_number(const filling *target, const gltf_value *owner, const char *key,
                        double fallback) {
    double number = gltf_number(target->document, gltf_member(owner, key), fallback);
    set(target, key, import_float(target->document->run, number));
}

static void set_matrix(gltf_document *document, import_entry *entry, const gltf_value *node,
                       const double *columns) {
    import_matrix matrix;
    for (size_t axis = 0; axis < 3; axis++)
        memcpy(matrix.axes[axis], columns + (4 * axis), sizeof matrix.axes[axis]);
    memcpy(matrix.origin, columns + 12, sizeof matrix.origin);
    import_pose pose;
    bool exact = import_decompose(&matrix, &pose);
    gltf_value place = gltf_member(node, "matrix");
    for (size_t axis = 0; axis < 3; axis++) {
        exact = exact && fabs(columns[(4 * axis) + 3]) < FLT_EPSILON;
        if (fabs(pose.scale[axis]) > FLT_MAX)
            gltf_fail(document, &place, "the scale is too large for a 32-bit float");
    }
    if (!exact || fabs(columns[15] - 1) > 1e-4) {
        gltf_warn(document, &place, "a Transform cannot hold its shear or projection");
        import_left_out(document->run,
                        "shears and projections of glTF matrices: a Transform cannot hold them",
                        1);
    }
    import_set_transform(document->run, entry, "position", pose.position);
    import_set_transform(document->run, entry, "rotation", pose.rotation);
    import_set_transform(document->run, entry, "scale", pose.scale);
}

static void add_transform(gltf_document *document, import_entry *entry, const gltf_value *node) {
    static const struct {
        const char *key, *field;
        size_t count;
    } parts[] = {
        {"translation", "position", 3}, {"rotation", "rotation", 4}, {"scale", "scale", 3}};
    import_transform_of(document->run, entry);
    double numbers[16];
    bool has_matrix = gltf_numbers(document, node, "matrix", numbers, 16);
    if (has_matrix)
        set_matrix(document, entry, node, numbers);
    for (size_t i = 0; i < PFI_COUNT_OF(parts); i++) {
        if (!gltf_numbers(document, node, parts[i].key, numbers, parts[i].count))
            continue;
        if (has_matrix)
            gltf_warn(document, node, "'%s' replaces that part of 'matrix'", parts[i].key);
        import_set_transform(document->run, entry, parts[i].field, numbers);
    }
}

/* Adds the component for the asset that `index` points to, with what every asset has. */
static bool start_asset(gltf_document *document, import_entry *entry, gltf_array array,
                        gltf_value index, filling *asset) {
    size_t number = gltf_index(document, index, array);
    if (number == GLTF_NONE)
        return false;
    *asset = (filling){document,
                       import_component_of(document->run, entry, pfi_text_of(assets[array].type)),
                       gltf_element(&document->arrays[array], number)};
    asset->component->type->fixed_fields = assets[array].fields;
    set_text(asset, "name", gltf_text(document, &asset->source, "name"));
    set_text(asset, "file", pfi_text_of(document->file->relative));
    set(asset, "index", import_int(document->run, (int64_t)number));
    gltf_value extras = gltf_member(&asset->source, "extras");
    if (extras.json)
        set(asset, "extras", gltf_data(document, &extras, extras.json));
    return true;
}

static void fill_mesh(const filling *mesh, const gltf_value *node) {
    gltf_document *document = mesh->document;
    import *run = document->run;
    gltf_value primitives = gltf_typed(document, &mesh->source, "primitives", JSON_ARRAY);
    import_value *materials = import_new(run, IMPORT_LIST);
    for (size_t i = 0; i < json_array_size(primitives.json); i++) {
        gltf_value primitive = gltf_element(&primitives, i);
        size_t index = gltf_index(document, gltf_member(&primitive, "material"), GLTF_MATERIALS);
        gltf_value material = gltf_element(&document->arrays[GLTF_MATERIALS], index);
        IMPORT_PUSH(run, materials, import_text(run, gltf_text(document, &material, "name")));
    }
    set(mesh, "materials", materials);

    gltf_value weights = gltf_typed(document, node, "weights", JSON_ARRAY);
    if (!weights.json)
        weights = gltf_typed(document, &mesh->source, "weights", JSON_ARRAY);
    if (!weights.json)
        return;
    import_value *list = import_new(run, IMPORT_LIST);
    for (size_t i = 0; i < json_array_size(weights.json); i++)
        IMPORT_PUSH(run, list,
                    import_float(run, gltf_number(document, gltf_element(&weights, i), 0)));
    set(mesh, "weights", list);
}

static void fill_camera(const filling *camera) {
    pfi_text type = gltf_text(camera->document, &camera->source, "type");
    bool flat = pfi_text_is(type, "orthographic");
    if (!flat && !pfi_text_is(type, "perspective")) {
        gltf_fail(camera->document, &camera->source,
                  "'type' must be 'perspective' or 'orthographic'");
        return;
    }
    set_text(camera, "type", type);
    gltf_value lens = gltf_typed(camera->document, &camera->source, type.data, JSON_OBJECT);
    copy_number(camera, &lens, flat ? "xmag" : "yfov", 0);
    copy_number(camera, &lens, flat ? "ymag" : "aspectRatio", 0);
    copy_number(camera, &lens, "znear", 0);
    copy_number(camera, &lens, "zfar", INFINITY);
}

static void fill_light(const filling *light) {
    pfi_text type = gltf_text(light->document, &light->source, "type");
    set_text(light, "type", type);
    double color[3] = {1, 1, 1};
    gltf_numbers(light->document, &light->source, "color", color, 3);
    set(light, "color", import_vector(light->document->run, color, 3));
    copy_number(light, &light->source, "intensity", 1);
    copy_number(light, &light->source, "range", INFINITY);
    if (pfi_text_is(type, "spot")) {
        gltf_value spot = gltf_typed(light->document, &light->source, "spot", JSON_OBJECT);
        copy_number(light, &spot, "innerConeAngle", 0);
        copy_number(light, &spot, "outerConeAngle", QUARTER_PI);
    }
}

static import_value *reference_to(gltf_document *document, const import_prefab *prefab,
                                  gltf_value index, size_t *outside) {
    size_t node = gltf_index(document, index, GLTF_NODES);
    if (node == GLTF_NONE || document->nodes[node].prefab != prefab) {
        *outside += node != GLTF_NONE;
        return import_null(document->run);
    }
    pfi_text path =
        import_print(document->run, "$%.*s", PFI_SHOW(document->nodes[node].entry->id));
    return import_text_as(document->run, IMPORT_REF, path);
}

static void fill_skin(const filling *skin, const import_prefab *prefab) {
    gltf_document *document = skin->document;
    gltf_value joints = gltf_typed(document, &skin->source, "joints", JSON_ARRAY);
    import_value *list = import_new(document->run, IMPORT_LIST);
    size_t outside = 0;
    for (size_t i = 0; i < json_array_size(joints.json); i++)
        IMPORT_PUSH(document->run, list,
                    reference_to(document, prefab, gltf_element(&joints, i), &outside));
    set(skin, "joints", list);
    set(skin, "skeleton",
        reference_to(document, prefab, gltf_member(&skin->source, "skeleton"), &outside));
    if (outside > 0) {
        gltf_warn(document, &skin->source, "references to nodes outside the scene are null: %zu",
                  outside);
        import_left_out(document->run, "glTF joints: they are outside their skin's scene",
                        outside);
    }
}

void gltf_add_node_components(gltf_document *document, size_t index) {
    gltf_value node = gltf_element(&document->arrays[GLTF_NODES], index);
    gltf_value extensions = gltf_typed(document, &node, "extensions", JSON_OBJECT);
    gltf_value lit = gltf_typed(document, &extensions, GLTF_LIGHTS, JSON_OBJECT);
    import_entry *entry = document->nodes[index].entry;
    filling asset;
    add_transform(document, entry, &node);
    if (start_asset(document, entry, GLTF_MESHES, gltf_member(&node, "mesh"), &asset))
        fill_mesh(&asset, &node);
    if (start_asset(document, entry, GLTF_CAMERAS, gltf_member(&node, "camera"), &asset))
        fill_camera(&asset);
    if (start_asset(document, entry, GLTF_LIGHT_LIST, gltf_member(&lit, "light"), &asset))
        fill_light(&asset);
    if (start_asset(document, entry, GLTF_SKINS, gltf_member(&node, "skin"), &asset))
        fill_skin(&asset, document->nodes[index].prefab);
    gltf_add_extras(document, entry, &node);
}

static void set_extra(gltf_document *document, import_entry *entry, const gltf_value *extras,
                      const char *key, json_t *json) {
    import_component *component = import_component_of(document->run, entry, pfi_text_of("Extras"));
    import_set(document->run, component, pfi_text_of(key), gltf_data(document, extras, json));
}

void gltf_add_extras(gltf_document *document, import_entry *entry, const gltf_value *holder) {
    gltf_value extras = gltf_member(holder, "extras");
    if (extras.json && !json_is_object(extras.json))
        set_extra(document, entry, &extras, "value", extras.json);
    for (void *at = json_object_iter(extras.json); at;
         at = json_object_iter_next(extras.json, at)) {
        pfi_text key = pfi_text_of(json_object_iter_key(at));
        json_t *json = json_object_iter_value(at);
        /* A custom property must not merge into a component that the importer makes. */
        if (!json_is_object(json) || IMPORT_IS_AMONG(key, "", "Transform", "Mesh", "Camera",
                                                     "Light", "Skin", "Scene", "Extras")) {
            set_extra(document, entry, &extras, key.data, json);
            continue;
        }
        import_component *own = import_component_of(document->run, entry, key);
        for (void *field = json_object_iter(json); field;
             field = json_object_iter_next(json, field))
            import_set(document->run, own, pfi_text_of(json_object_iter_key(field)),
                       gltf_data(document, &extras, json_object_iter_value(field)));
    }
}
