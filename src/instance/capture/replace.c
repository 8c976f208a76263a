/* Capturing an instance over its own prefab: what the new version keeps of the old, and making the
 * instance one of the new version, so that no merge gives it again what it has. */
#include "instance/capture/capturer.h"

#include "store/store.h"
#include "world/world.h"

/* Null unless the object is the root of an instance whose prefab is loaded under its own name. */
static pf_prefab *prefab_at(const pf_world *world, uint32_t index) {
    pfi_instance instance;
    pf_prefab *prefab =
        pfi_instance_at(world, index, &instance) ? instance.blueprint->prefab : NULL;
    return prefab && pfi_catalog_find(prefab->store, prefab->name) == prefab ? prefab : NULL;
}

bool pfi_is_instance_of(const pf_world *world, pf_object root, const pf_prefab *prefab) {
    pfi_instance instance;
    return prefab && pfi_instance_at(world, pfi_index(root), &instance) &&
           pfi_catalog_find(prefab->store, instance.blueprint->prefab->name) == prefab;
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
    *copy = pfi_arena_allocate(&capture->census.arena, 1,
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
        pfi_lineage lineage = pfi_notes_lineage(own, node);
        pf_object object = pfi_roster_object(&capture->own, node);
        pfi_binding **copy = &copies[lineage.entry];
        if (lineage.inherited && lineage.origin == 0 && pfi_census_find(&capture->census, object))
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
        if (count <= pfi_notes_lineage(own, node).entry)
            count = (size_t)pfi_notes_lineage(own, node).entry + 1;
    if (count == 0)
        return PF_OK;
    pfi_binding **copies =
        (pfi_binding **)pfi_arena_allocate(&capture->census.arena, count, sizeof(pfi_binding *));
    if (!copies)
        return PF_ERROR_MEMORY;
    PFI_TRY(bind_copies(capture, copies));
    for (size_t i = 0; i < count; i++) {
        const pfi_binding *copy = copies[i];
        if (copy)
            PFI_TRY(pfi_census_add_household(
                &capture->census, pfi_census_find(&capture->census, copy->objects[0]),
                (pfi_instance){copy->blueprint, copy->objects[0], copy}));
    }
    return PF_OK;
}

/* Whether the prefab is the replaced one, or a variant of it. */
static pf_status ask_if_based(const pfi_capture *capture, pf_prefab *prefab, bool *based) {
    while (prefab && prefab != capture->replaced) {
        pf_blueprint *blueprint = NULL;
        PFI_TRY(open_if_sound(prefab, &blueprint));
        prefab = blueprint ? pfi_notes_lineage(blueprint, 0).base : NULL;
        pf_blueprint_close(blueprint);
    }
    *based = prefab != NULL;
    return PF_OK;
}

/* Whether the program, or a prefab that is made from the replaced one, added the object. */
static pf_status ask_if_added(const pfi_capture *capture, const pfi_roster *outer,
                              pf_object object, bool *added) {
    uint32_t node = pfi_roster_node(outer, object);
    *added = node == PFI_NO_NODE;
    if (*added)
        return PF_OK;
    pfi_lineage lineage = pfi_notes_lineage(outer->instance.blueprint, node);
    for (size_t i = 0; i < lineage.override_count && !*added; i++) {
        const pf_override *change =
            &pfi_notes_of(outer->instance.blueprint)->overrides.items[lineage.first_override + i];
        if (change->kind == PF_OVERRIDE_OBJECT_ADDED && change->prefab != capture->replaced)
            PFI_TRY(pfi_capture_ask_if_made_from(capture, change->prefab, added));
    }
    return PF_OK;
}

static pf_status check_additions(const pfi_capture *capture, const pfi_roster *outer) {
    const pfi_resident *residents = capture->census.residents.items;
    uint32_t node = pfi_roster_node(outer, residents->object);
    bool based = false, added = false;
    if (node != PFI_NO_NODE)
        PFI_TRY(ask_if_based(capture, pfi_notes_lineage(outer->instance.blueprint, node).base,
                             &based));
    for (size_t i = 1; based && i < capture->census.residents.count; i++) {
        PFI_TRY(ask_if_added(capture, outer, residents[i].object, &added));
        if (added)
            return PFI_FAIL(
                PF_ERROR_CYCLE,
                "the object is part of '%s', which is made from '%.*s' and so would get '%.*s' "
                "twice; capture an instance of '%.*s' itself, or choose another name",
                outer->instance.blueprint->prefab->name.data, PFI_SHOW(capture->name),
                PFI_SHOW(pfi_object_name(capture->world, pfi_index(residents[i].object))),
                PFI_SHOW(capture->name));
    }
    return PF_OK;
}

pf_status pfi_capture_check_outer(const pfi_capture *capture) {
    const pf_world *world = capture->world;
    pf_status status = PF_OK;
    for (uint32_t index = pfi_index(capture->census.residents.items->object);
         index && status == PF_OK; index = pfi_parent(world, index)) {
        pfi_instance instance;
        if (!pfi_instance_at(world, index, &instance))
            continue;
        pfi_roster outer;
        status = pfi_roster_init(&outer, world, instance);
        if (status == PF_OK)
            status = check_additions(capture, &outer);
        pfi_roster_free(&outer);
    }
    return status;
}

/* An instance that the program attached goes on following its own prefab, so it is not bound a
 * second time: the copy of it that the blueprint has counts as destroyed. */
static void bind_children(const pf_world *world, pfi_binding *binding, uint32_t parent) {
    const pfi_layout *layout = binding->blueprint->layout;
    uint32_t index = pfi_first_child(world, pfi_index(binding->objects[parent]));
    for (uint32_t node = pfi_layout_first_child(layout, parent); index && node != PFI_NO_NODE;
         node = layout->nodes[node].next, index = pfi_next_sibling(world, index))
        if (!prefab_at(world, index))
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
