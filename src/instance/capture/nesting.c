/* What a capture is made from: the instances in it, and what it keeps of the prefab that it
 * replaces. The captured instance becomes one of the new version, so no merge adds to it again. */
#include "instance/capture/capturer.h"

/* A walk over the prefabs that the captured one would be made from. */
typedef struct ancestry {
    const pfi_capture *capture;
    PFI_ARRAY(pf_prefab *) found;
    pfi_table seen;
    pf_status status;
} ancestry;

static pf_status add_ancestor(ancestry *walk, const char *written, pf_prefab *prefab) {
    const pfi_capture *capture = walk->capture;
    if (pfi_text_is(capture->name, written) ||
        (prefab && pfi_text_equal(capture->name, prefab->name)))
        return PFI_FAIL(PF_ERROR_CYCLE,
                        "prefab '%.*s' would be made from itself; choose another name",
                        PFI_SHOW(capture->name));
    if (!prefab || pfi_table_at(&walk->seen, pfi_hash_word(prefab->number)))
        return PF_OK;
    PFI_TRY(pfi_table_insert(capture->world->allocator, &walk->seen, pfi_hash_word(prefab->number),
                             prefab));
    return PFI_PUSH(capture->world->allocator, &walk->found, prefab);
}

static void visit_dependency(void *user, const pf_dependency *dependency) {
    ancestry *walk = user;
    if (walk->status == PF_OK && dependency->kind != PF_DEPENDENCY_FIELD)
        walk->status = add_ancestor(walk, dependency->name, dependency->prefab);
}

static pf_status end_walk(ancestry *walk) {
    for (size_t i = 0; walk->status == PF_OK && i < walk->found.count; i++) {
        pf_status status = pf_prefab_dependencies(walk->found.items[i], visit_dependency, walk);
        walk->status = status == PF_OK ? walk->status : status;
    }
    pfi_release(walk->capture->world->allocator, (void *)walk->found.items);
    pfi_table_free(walk->capture->world->allocator, &walk->seen);
    return walk->status;
}

/* Whether the prefab has the capture's name, or is made from what has. */
static pf_status ask_if_made_from(const pfi_capture *capture, pf_prefab *prefab, bool *made) {
    ancestry walk = {.capture = capture};
    walk.status = add_ancestor(&walk, prefab->name.data, prefab);
    *made = end_walk(&walk) == PF_ERROR_CYCLE;
    return walk.status == PF_ERROR_MEMORY ? PF_ERROR_MEMORY : PF_OK;
}

/* Null unless the object is the root of an instance whose prefab is loaded under its own name. */
static pf_prefab *prefab_at(const pf_world *world, uint32_t index) {
    pfi_instance instance;
    pf_prefab *prefab =
        pfi_instance_at(world, index, &instance) ? instance.blueprint->prefab : NULL;
    return prefab && pfi_catalog_find_spawnable(prefab->store, prefab->name) == prefab ? prefab
                                                                                       : NULL;
}

/* A nested instance that no other in the capture accounts for. It is all zero for none. */
static pf_status find_part(pfi_capture *capture, const pfi_indexed_object *indexed,
                           pfi_instance *instance) {
    pfi_nested nested;
    *instance = (pfi_instance){0};
    if (indexed->nested || !pfi_nested_at(capture->world, pfi_index(indexed->object), &nested))
        return PF_OK;
    pf_prefab *prefab = pfi_nested_version(nested.owner.blueprint, nested.node)->prefab;
    return pfi_catalog_find_spawnable(prefab->store, prefab->name) == prefab
               ? pfi_subtree_index_describe(&capture->subtree, capture->world, &nested, NULL,
                                            instance)
               : PF_OK;
}

static pf_status nest_instances(pfi_capture *capture, bool variant, bool parts, ancestry *walk) {
    for (size_t i = variant ? 0 : 1; i < capture->subtree.objects.count; i++) {
        pfi_indexed_object *indexed = &capture->subtree.objects.items[i];
        pfi_instance instance = {0};
        if (prefab_at(capture->world, pfi_index(indexed->object)))
            (void)pfi_instance_at(capture->world, pfi_index(indexed->object), &instance);
        else if (parts || i == 0)
            PFI_TRY(find_part(capture, indexed, &instance));
        /* An instance of a prefab that has gone is written out in full. */
        if (instance.blueprint) {
            pf_prefab *prefab = instance.blueprint->prefab;
            PFI_TRY(add_ancestor(walk, prefab->name.data, prefab));
            PFI_TRY(pfi_subtree_index_nest(&capture->subtree, indexed, instance));
        } else if (i == 0) {
            return PFI_FAIL(PF_ERROR_ARGUMENT,
                            "a variant needs the root of an instance whose prefab is loaded");
        }
    }
    return PF_OK;
}

pf_status pfi_capture_find_nested(pfi_capture *capture, bool variant, bool parts) {
    ancestry walk = {.capture = capture};
    walk.status = nest_instances(capture, variant, parts, &walk);
    return end_walk(&walk);
}

bool pfi_is_instance_of(const pf_world *world, pf_object root, const pf_prefab *prefab) {
    pfi_instance instance;
    return prefab && pfi_instance_at(world, pfi_index(root), &instance) &&
           pfi_catalog_find_spawnable(prefab->store, instance.blueprint->prefab->name) == prefab;
}

/* A prefab that does not compile now is left out, and so is written in full. */
static pf_status open_if_sound(pf_prefab *prefab, pf_blueprint **blueprint) {
    *blueprint = pf_blueprint_open(prefab);
    return *blueprint || pfi_failure() != PF_ERROR_MEMORY ? PF_OK : PF_ERROR_MEMORY;
}

static pf_status begin_copy(pfi_capture *capture, pf_prefab *prefab, pfi_binding **copy) {
    pf_blueprint *blueprint = NULL;
    PFI_TRY(PFI_RESERVE(capture->world->allocator, &capture->opened, 1));
    PFI_TRY(open_if_sound(prefab, &blueprint));
    if (!blueprint)
        return PF_OK;
    capture->opened.items[capture->opened.count++] = blueprint;
    *copy = pfi_arena_allocate(&capture->subtree.arena, 1,
                               sizeof **copy + blueprint->layout->node_count * sizeof(pf_object));
    if (!*copy)
        return PF_ERROR_MEMORY;
    (*copy)->blueprint = blueprint;
    return PF_OK;
}

/* Binds each copy of another prefab in the blueprint, by the entry that brought it. */
static pf_status bind_copies(pfi_capture *capture, pfi_binding **copies) {
    const pf_blueprint *own = capture->own.instance.blueprint;
    for (uint32_t node = 0; node < own->layout->node_count; node++) {
        pfi_lineage lineage = pfi_provenance_lineage(own, node);
        pf_object object = pfi_instance_map_object(&capture->own, node);
        pfi_binding **copy = &copies[lineage.entry];
        if (lineage.inherited && lineage.origin == 0 &&
            pfi_subtree_index_find(&capture->subtree, object))
            PFI_TRY(begin_copy(capture, lineage.base, copy));
        if (lineage.inherited && *copy && lineage.origin < (*copy)->blueprint->layout->node_count)
            (*copy)->objects[lineage.origin] = object;
    }
    return PF_OK;
}

pf_status pfi_capture_keep_nesting(pfi_capture *capture) {
    const pf_blueprint *own = capture->own.instance.blueprint;
    pf_blueprint *newest = NULL;
    PFI_TRY(open_if_sound(capture->replaced, &newest));
    bool current = newest && newest == own;
    pf_blueprint_close(newest);
    size_t count = 0;
    for (uint32_t node = 0; current && node < own->layout->node_count; node++)
        if (count <= pfi_provenance_lineage(own, node).entry)
            count = (size_t)pfi_provenance_lineage(own, node).entry + 1;
    if (count == 0)
        return PF_OK;
    pfi_binding **copies =
        (pfi_binding **)pfi_arena_allocate(&capture->subtree.arena, count, sizeof(pfi_binding *));
    if (!copies)
        return PF_ERROR_MEMORY;
    PFI_TRY(bind_copies(capture, copies));
    for (size_t i = 0; i < count; i++) {
        const pfi_binding *copy = copies[i];
        if (copy)
            PFI_TRY(pfi_subtree_index_nest(
                &capture->subtree, pfi_subtree_index_find(&capture->subtree, copy->objects[0]),
                (pfi_instance){copy->blueprint, copy->objects[0], copy}));
    }
    return PF_OK;
}

/* Whether the prefab is the replaced one, or a variant of it. */
static pf_status ask_if_based(const pfi_capture *capture, pf_prefab *prefab, bool *based) {
    while (prefab && prefab != capture->replaced) {
        pf_blueprint *blueprint = NULL;
        PFI_TRY(open_if_sound(prefab, &blueprint));
        prefab = blueprint ? pfi_provenance_lineage(blueprint, 0).base : NULL;
        pf_blueprint_close(blueprint);
    }
    *based = prefab != NULL;
    return PF_OK;
}

/* Whether the program, or a prefab that is made from the replaced one, added the object. */
static pf_status ask_if_added(const pfi_capture *capture, const pfi_instance_map *outer,
                              pf_object object, bool *added) {
    uint32_t node = pfi_instance_map_node(outer, object);
    *added = node == PFI_NO_NODE;
    if (*added)
        return PF_OK;
    pfi_lineage lineage = pfi_provenance_lineage(outer->instance.blueprint, node);
    for (size_t i = 0; i < lineage.override_count && !*added; i++) {
        const pf_override *change = &pfi_provenance_of(outer->instance.blueprint)
                                         ->overrides.items[lineage.first_override + i];
        if (change->kind == PF_OVERRIDE_OBJECT_ADDED && change->prefab != capture->replaced)
            PFI_TRY(ask_if_made_from(capture, change->prefab, added));
    }
    return PF_OK;
}

static pf_status check_additions(const pfi_capture *capture, const pfi_instance_map *outer) {
    const pfi_indexed_object *objects = capture->subtree.objects.items;
    uint32_t node = pfi_instance_map_node(outer, objects->object);
    bool based = false, added = false;
    if (node != PFI_NO_NODE)
        PFI_TRY(ask_if_based(capture, pfi_provenance_lineage(outer->instance.blueprint, node).base,
                             &based));
    for (size_t i = 1; based && i < capture->subtree.objects.count; i++) {
        PFI_TRY(ask_if_added(capture, outer, objects[i].object, &added));
        if (added)
            return PFI_FAIL(
                PF_ERROR_CYCLE,
                "the object is part of '%s', which is made from '%.*s' and so would get '%.*s' "
                "twice; capture an instance of '%.*s' itself, or choose another name",
                outer->instance.blueprint->prefab->name.data, PFI_SHOW(capture->name),
                PFI_SHOW(pfi_object_name(capture->world, pfi_index(objects[i].object))),
                PFI_SHOW(capture->name));
    }
    return PF_OK;
}

pf_status pfi_capture_check_outer(const pfi_capture *capture) {
    const pf_world *world = capture->world;
    uint32_t index = pfi_index(capture->subtree.objects.items->object);
    pfi_nested nested;
    if (!pfi_instance_at(world, index, &nested.owner) && !pfi_nested_at(world, index, &nested))
        return PF_OK;
    pfi_instance_map outer;
    pf_status status = pfi_instance_map_init(&outer, world, nested.owner);
    if (status == PF_OK)
        status = check_additions(capture, &outer);
    pfi_instance_map_free(&outer);
    return status;
}

/* An instance that the program attached goes on following its own prefab, so it is not bound a
 * second time: the copy of it that the blueprint has counts as destroyed. */
static bool is_attached(const pf_world *world, uint32_t index, pf_object root) {
    pfi_nested nested;
    return prefab_at(world, index) || (pfi_nested_at(world, index, &nested) &&
                                       (nested.orphan || nested.owner.root.id != root.id));
}

static void bind_children(const pf_world *world, pfi_binding *binding, uint32_t parent) {
    const pfi_layout *layout = binding->blueprint->layout;
    uint32_t index = pfi_first_child(world, pfi_index(binding->objects[parent]));
    for (uint32_t node = pfi_layout_first_child(layout, parent); index && node != PFI_NO_NODE;
         node = layout->nodes[node].next, index = pfi_next_sibling(world, index))
        if (!is_attached(world, index, binding->objects[0]))
            binding->objects[node] = pfi_handle(world, index);
}

pf_status pfi_capture_plan_adoption(pfi_plan *plan, pf_object root, pf_blueprint *blueprint) {
    pf_world *world = plan->world;
    const pfi_layout *layout = blueprint->layout;
    PFI_TRY(pfi_plan_check_thawed(plan));
    for (size_t i = 0; i < layout->types.count; i++)
        PFI_TRY(pfi_world_hold(world, layout->types.items[i]));
    pfi_binding *binding = pfi_binding_create(world, blueprint);
    if (!binding)
        return PF_ERROR_MEMORY;
    binding->objects[0] = root;
    for (uint32_t node = 0; node < layout->node_count; node++)
        if (binding->objects[node].id)
            bind_children(world, binding, node);
    return pfi_plan_bind(plan, root, binding);
}
