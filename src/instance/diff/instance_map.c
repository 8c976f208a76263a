/* Relating an instance's live objects and its blueprint's nodes. */
#include "instance/diff/diff.h"

static pf_status index_binding(pfi_instance_map *map) {
    const pfi_binding *binding = map->instance.binding;
    for (uint32_t node = map->top; binding && node < pfi_instance_map_end(map); node++) {
        const pf_object *entry = &binding->objects[node];
        if (entry->id)
            PFI_TRY(pfi_table_insert(map->world->allocator, &map->nodes, pfi_hash_word(entry->id),
                                     (void *)entry));
    }
    return PF_OK;
}

pf_status pfi_instance_map_init(pfi_instance_map *map, const pf_world *world,
                                pfi_instance instance) {
    *map = (pfi_instance_map){.world = world, .instance = instance};
    return index_binding(map);
}

pf_status pfi_instance_map_of(pfi_instance_map *map, pf_world *world, pf_object root) {
    *map = (pfi_instance_map){0};
    PFI_TRY(pfi_world_check(world, root));
    PFI_TRY(pfi_orphan_settle(world, pfi_index(root)));
    pfi_nested found = {0};
    if (!pfi_instance_at(world, pfi_index(root), &found.owner) &&
        !pfi_nested_at(world, pfi_index(root), &found))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "object '%.*s' is not the root of a prefab's instance",
                        PFI_SHOW(pfi_object_name(world, pfi_index(root))));
    *map = (pfi_instance_map){.world = world, .instance = found.owner, .top = found.node};
    return index_binding(map);
}

void pfi_instance_map_free(pfi_instance_map *map) {
    if (map->world)
        pfi_table_free(map->world->allocator, &map->nodes);
}

static pf_object if_alive(const pf_world *world, pf_object object) {
    return pfi_live_chunk(world, object) ? object : (pf_object){0};
}

pf_object pfi_instance_map_object(const pfi_instance_map *map, uint32_t node) {
    return node == PFI_NO_NODE ? (pf_object){0}
                               : if_alive(map->world, pfi_instance_object(&map->instance, node));
}

uint32_t pfi_instance_map_node(const pfi_instance_map *map, pf_object object) {
    if (!map->instance.binding) {
        uint32_t node = pfi_instance_node(&map->instance, object);
        return pfi_instance_map_covers(map, node) ? node : PFI_NO_NODE;
    }
    const pf_object *entry = pfi_table_at(&map->nodes, pfi_hash_word(object.id));
    return entry ? (uint32_t)(entry - map->instance.binding->objects) : PFI_NO_NODE;
}

bool pfi_instance_map_in_place(const pfi_instance_map *map, uint32_t node) {
    pf_object object = pfi_instance_map_object(map, node);
    if (!object.id || node == map->top)
        return object.id != 0;
    pf_object parent =
        pfi_instance_map_object(map, map->instance.blueprint->layout->nodes[node].parent);
    return parent.id && pfi_parent(map->world, pfi_index(object)) == pfi_index(parent);
}

bool pfi_instance_map_in_order(const pfi_instance_map *map, uint32_t node) {
    const pf_world *world = map->world;
    const pfi_node *nodes = map->instance.blueprint->layout->nodes;
    uint32_t last = 0;
    for (uint32_t child = pfi_first_child(world, pfi_index(pfi_instance_map_object(map, node)));
         child; child = pfi_next_sibling(world, child)) {
        uint32_t found = pfi_instance_map_node(map, pfi_handle(world, child));
        if (found == PFI_NO_NODE || nodes[found].parent != node)
            continue;
        if (found < last)
            return false;
        last = found;
    }
    return true;
}

static pf_object live_target(const pfi_instance_map *map, pf_object in_prototype) {
    return pfi_instance_map_object(
        map, pfi_layout_node(map->instance.blueprint->layout, PFI_PROTOTYPE_ROOT, in_prototype));
}

static bool same_target(const void *context, pf_object live, pf_object in_prototype) {
    const pfi_instance_map *map = context;
    return if_alive(map->world, live).id == live_target(map, in_prototype).id;
}

pfi_ref_rule pfi_instance_map_rule(const pfi_instance_map *map) {
    return (pfi_ref_rule){same_target, map};
}

static pf_object map_reference(void *map, pf_object in_prototype, bool keep) {
    (void)keep;
    return live_target(map, in_prototype);
}

pfi_copy pfi_instance_map_copier(const pfi_instance_map *map, pf_world *world) {
    return (pfi_copy){.heap = &world->heap,
                      .map = map_reference,
                      .context = (void *)map,
                      .log = &world->registry->log,
                      .reset_transients = true};
}
