/* Writing live hierarchies as JSON. */
#include <prefab/text.h>

#include "text/print/printer.h"
#include "text/print/print.h"

#include <prefab/hierarchy.h>
#include <prefab/world.h>

typedef struct json_writer {
    pfi_printer printer;
    pfi_tree_index index;
} json_writer;

static void put_reference(void *user, pf_object target, const pf_type *component) {
    json_writer *json = user;
    pfi_printer *out = &json->printer;
    size_t position = pfi_tree_position(&json->index, target);
    if (position == PFI_OUTSIDE && !pf_alive(json->index.world, target)) {
        pfi_print(out, "null");
        return;
    }
    pfi_print(out, "{\"ref\":");
    if (position != PFI_OUTSIDE)
        pfi_print_natural(out, position);
    else
        pfi_print(out, "null");
    if (component) {
        const pfi_type *type = pfi_schema_type(json->index.schema, *component);
        pfi_print(out, ",\"type\":");
        if (type)
            pfi_print_name(out, &type->name);
        else
            pfi_print(out, "null");
    }
    pfi_print(out, "}");
}

/* All of an object up to its children. */
static void open_object(json_writer *json, pf_object object) {
    pfi_printer *out = &json->printer;
    pf_world *world = json->index.world;
    pfi_print(out, "{\"name\":");
    pfi_print_string(out, pfi_text_of(pf_name(world, object)));
    pfi_print(out, pf_active(world, object) ? ",\"active\":true" : ",\"active\":false");
    pfi_print(out, ",\"components\":{");
    size_t count = pfi_tree_components(&json->index, object);
    for (size_t i = 0; i < count; i++) {
        const pfi_type *type = json->index.types[i];
        pfi_print(out, i > 0 ? "," : "");
        pfi_print_member(out, &type->name, type, pf_get(world, object, type->id));
    }
    pfi_print(out, "},\"children\":[");
}

/* Closes a childless object and the ancestors that end with it, and gives the next to open. */
static pf_object close_objects(json_writer *json, pf_object root, pf_object object) {
    for (; object.id != 0; object = pf_parent(json->index.world, object)) {
        pfi_print(&json->printer, "]}");
        if (object.id == root.id)
            break;
        pf_object sibling = pf_next_sibling(json->index.world, object);
        if (sibling.id != 0) {
            pfi_print(&json->printer, ",");
            return sibling;
        }
    }
    return (pf_object){0};
}

static void put_tree(json_writer *json, pf_object root) {
    for (pf_object object = root; object.id != 0 && !json->printer.refused;) {
        open_object(json, object);
        pf_object child = pf_first_child(json->index.world, object);
        object = child.id != 0 ? child : close_objects(json, root, object);
    }
}

static pf_status write_trees(json_writer *json, const pf_object *roots, size_t count) {
    pfi_printer *out = &json->printer;
    pfi_print(out, "[");
    for (size_t i = 0; i < count && !out->refused; i++) {
        pfi_print(out, i > 0 ? ",\n" : "\n");
        put_tree(json, roots[i]);
    }
    pfi_print(out, count > 0 ? "\n]\n" : "]\n");
    return pfi_print_finish(out);
}

/* All that can fail but the sink comes before the first byte. */
pf_status pf_write_json(pf_world *world, const pf_object *roots, size_t count, pf_sink sink) {
    PFI_TRY(pfi_print_check(world, roots, count, sink));
    json_writer json = {
        .printer = {.sink = sink, .json = true, .print_reference = put_reference, .user = &json}};
    pf_status status = pfi_tree_index_make(&json.index, world, roots, count);
    if (status == PF_OK)
        status = write_trees(&json, roots, count);
    pfi_tree_index_free(&json.index);
    return status;
}
