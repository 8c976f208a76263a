/* Relating an instance's live objects and its blueprint's nodes. */
#include "instance/diff/diff.h"

#include "world/world.h"

pf_status pfi_roster_init(pfi_roster *roster, const pf_world *world, pfi_instance instance) {
    *roster = (pfi_roster){.world = world, .instance = instance};
    for (uint32_t node = 0; instance.binding && node < instance.blueprint->layout->node_count;
         node++) {
        const pf_object *entry = &instance.binding->objects[node];
        if (entry->id)
            PFI_TRY(pfi_table_insert(world->allocator, &roster->nodes, pfi_hash_word(entry->id),
                                     (void *)entry));
    }
    return PF_OK;
}

pf_status pfi_roster_of(pfi_roster *roster, const pf_world *world, pf_object root) {
    *roster = (pfi_roster){0};
    PFI_TRY(pfi_world_check(world, root));
    pfi_instance instance;
    if (!pfi_instance_at(world, pfi_index(root), &instance))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "object '%.*s' is not the root of a prefab's instance",
                        PFI_SHOW(pfi_object_name(world, pfi_index(root))));
    return pfi_roster_init(roster, world, instance);
}

void pfi_roster_free(pfi_roster *roster) {
    if (roster->world)
        pfi_table_free(roster->world->allocator, &roster->nodes);
}

static pf_object if_alive(const pf_world *world, pf_object object) {
    return pfi_live_chunk(world, object) ? object : (pf_object){0};
}

pf_object pfi_roster_object(const pfi_roster *roster, uint32_t node) {
    return node == PFI_NO_NODE
               ? (pf_object){0}
               : if_alive(roster->world, pfi_instance_object(&roster->instance, node));
}

static bool same_handle(const void *entry, const void *object) {
    return ((const pf_object *)entry)->id == ((const pf_object *)object)->id;
}

uint32_t pfi_roster_node(const pfi_roster *roster, pf_object object) {
    if (!roster->instance.binding)
        return pfi_instance_node(&roster->instance, object);
    const pf_object *entry =
        pfi_table_find(&roster->nodes, pfi_hash_word(object.id), same_handle, &object);
    return entry ? (uint32_t)(entry - roster->instance.binding->objects) : PFI_NO_NODE;
}

bool pfi_roster_in_place(const pfi_roster *roster, uint32_t node) {
    pf_object object = pfi_roster_object(roster, node);
    if (!object.id || node == 0)
        return object.id != 0;
    pf_object parent =
        pfi_roster_object(roster, roster->instance.blueprint->layout->nodes[node].parent);
    return parent.id && pfi_parent(roster->world, pfi_index(object)) == pfi_index(parent);
}

bool pfi_roster_in_order(const pfi_roster *roster, uint32_t node) {
    const pf_world *world = roster->world;
    const pfi_node *nodes = roster->instance.blueprint->layout->nodes;
    uint32_t last = 0;
    for (uint32_t child = pfi_first_child(world, pfi_index(pfi_roster_object(roster, node)));
         child; child = pfi_next_sibling(world, child)) {
        uint32_t found = pfi_roster_node(roster, pfi_handle(world, child));
        if (found == PFI_NO_NODE || nodes[found].parent != node)
            continue;
        if (found < last)
            return false;
        last = found;
    }
    return true;
}

static pf_object live_target(const pfi_roster *roster, pf_object in_prototype) {
    return pfi_roster_object(roster, pfi_layout_node(roster->instance.blueprint->layout,
                                                     PFI_PROTOTYPE_ROOT, in_prototype));
}

static bool same_target(const void *context, pf_object live, pf_object in_prototype) {
    const pfi_roster *roster = context;
    return if_alive(roster->world, live).id == live_target(roster, in_prototype).id;
}

pfi_ref_rule pfi_roster_rule(const pfi_roster *roster) {
    return (pfi_ref_rule){same_target, roster};
}

static pf_object map_reference(void *roster, pf_object in_prototype, bool keep) {
    (void)keep;
    return live_target(roster, in_prototype);
}

pfi_copy pfi_roster_copier(const pfi_roster *roster, pf_world *world) {
    return (pfi_copy){.heap = &world->heap,
                      .map = map_reference,
                      .context = (void *)roster,
                      .log = &world->registry->log,
                      .reset_transients = true};
}
