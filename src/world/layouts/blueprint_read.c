/* Reading a blueprint's objects and values. */
#include "world/layouts/layouts.h"

static pf_object object_of(const pf_blueprint *blueprint, uint32_t node) {
    return node == PFI_NO_NODE ? (pf_object){0}
                               : pfi_layout_object(blueprint->layout, PFI_PROTOTYPE_ROOT, node);
}

static uint32_t node_of(const pf_blueprint *blueprint, uint64_t object) {
    return pfi_layout_node(blueprint->layout, PFI_PROTOTYPE_ROOT, (pf_object){object});
}

uint32_t pfi_blueprint_checked_node(const pf_blueprint *blueprint, pf_object object) {
    uint32_t node = blueprint ? node_of(blueprint, object.id) : PFI_NO_NODE;
    if (node == PFI_NO_NODE)
        (void)(blueprint ? PFI_FAIL(PF_ERROR_ARGUMENT, "the object is not one of this blueprint's")
                         : PFI_FAIL_NULL("the blueprint"));
    return node;
}

static const pfi_node *checked_node(const pf_blueprint *blueprint, pf_object object) {
    uint32_t node = pfi_blueprint_checked_node(blueprint, object);
    return node == PFI_NO_NODE ? NULL : &blueprint->layout->nodes[node];
}

size_t pf_blueprint_count(const pf_blueprint *blueprint) {
    return checked_node(blueprint, PFI_PROTOTYPE_ROOT) ? blueprint->layout->node_count : 0;
}

pf_object pf_blueprint_object(const pf_blueprint *blueprint, size_t position) {
    if (position < pf_blueprint_count(blueprint))
        return object_of(blueprint, (uint32_t)position);
    if (blueprint)
        (void)PFI_FAIL(PF_ERROR_NOT_FOUND, "the blueprint has no object at position %zu",
                       position);
    return (pf_object){0};
}

pf_object pf_blueprint_parent(const pf_blueprint *blueprint, pf_object object) {
    const pfi_node *node = checked_node(blueprint, object);
    return object_of(blueprint, node ? node->parent : PFI_NO_NODE);
}

const char *pf_blueprint_name(const pf_blueprint *blueprint, pf_object object) {
    const pfi_node *node = checked_node(blueprint, object);
    return node ? node->name.data : NULL;
}

bool pf_blueprint_active(const pf_blueprint *blueprint, pf_object object) {
    const pfi_node *node = checked_node(blueprint, object);
    return node && node->active;
}

static void *component(const pf_blueprint *blueprint, pf_object object, pf_type type) {
    return (void *)pfi_prototype_component(blueprint, node_of(blueprint, object.id), type);
}

const void *pf_blueprint_get(const pf_blueprint *blueprint, pf_object object, pf_type type) {
    return checked_node(blueprint, object) && pfi_schema_component(blueprint->schema, type)
               ? component(blueprint, object, type)
               : NULL;
}

static pf_status locate_field(const pf_blueprint *blueprint, pf_object object, const char *path,
                              pfi_located *at) {
    if (!path)
        return PFI_FAIL_NULL("the path");
    pfi_text rest;
    PFI_TRY(pfi_field_path_component(blueprint->schema, pfi_text_of(path), &at->type, &rest));
    at->value = component(blueprint, object, at->type->id);
    if (!at->value)
        return PFI_FAIL(PF_ERROR_NOT_FOUND, "the object has no %s", at->type->name.text.data);
    return pfi_field_path_find(at, rest);
}

const void *pf_blueprint_field(const pf_blueprint *blueprint, pf_object object, const char *path,
                               pf_type *type) {
    pfi_located at = {0};
    if (!checked_node(blueprint, object) || locate_field(blueprint, object, path, &at) != PF_OK)
        return NULL;
    if (type)
        *type = at.type->id;
    return at.value;
}

static uint64_t tree_parent(const void *blueprint, uint64_t object) {
    return pf_blueprint_parent(blueprint, (pf_object){object}).id;
}

static uint64_t tree_first_child(const void *context, uint64_t object) {
    const pf_blueprint *blueprint = context;
    return object_of(blueprint,
                     pfi_layout_first_child(blueprint->layout, node_of(blueprint, object)))
        .id;
}

static uint64_t tree_next_sibling(const void *context, uint64_t object) {
    const pf_blueprint *blueprint = context;
    return object_of(blueprint, blueprint->layout->nodes[node_of(blueprint, object)].next).id;
}

static pfi_text tree_name(const void *context, uint64_t object) {
    const pf_blueprint *blueprint = context;
    return blueprint->layout->nodes[node_of(blueprint, object)].name;
}

static uint64_t tree_root(const void *blueprint, uint64_t object) {
    (void)blueprint;
    (void)object;
    return PFI_PROTOTYPE_ROOT.id;
}

/* Every path starts at the root, so a leading id needs no search for its scope. */
static uint64_t tree_by_id(const void *blueprint, uint64_t object, pfi_text id, bool leading) {
    (void)leading;
    return object_of(blueprint, pfi_blueprint_id(blueprint, node_of(blueprint, object), id)).id;
}

pf_object pf_blueprint_find(const pf_blueprint *blueprint, const char *path) {
    pfi_tree tree = {blueprint, tree_parent, tree_first_child, tree_next_sibling,
                     tree_name, tree_root,   tree_by_id,       NULL};
    pf_object found = {0};
    if (pfi_given(path, "the path") && checked_node(blueprint, PFI_PROTOTYPE_ROOT) &&
        pfi_path_walk(&tree, PFI_PROTOTYPE_ROOT.id, pfi_text_of(path), &found.id) == PF_OK)
        return found;
    return (pf_object){0};
}
