/* The methods that list how an instance differs from its prefab, revert that, and write it back.
 */
#include "service/methods/table.h"

#include "instance/instance.h"
#include "io/io.h"
#include "store/store.h"

#include <prefab/hierarchy.h>
#include <prefab/spawn.h>

/* What an item of the list takes, at least. */
#define ITEM_SIZE 64

static const char *const kinds[] = {"field",          "component_added", "component_removed",
                                    "name",           "active",          "object_added",
                                    "object_removed", "object_moved",    "child_order"};

static uint32_t position_of(const pf_differences *all, const pf_difference *difference) {
    return pfi_layout_node(all->blueprint->layout, PFI_PROTOTYPE_ROOT, difference->original);
}

/* It leaves the map open. */
static pfi_growing_map write_difference(pfi_call *call, const pf_differences *all,
                                        const pf_difference *difference) {
    pfi_writer *out = call->result;
    const pfi_served_world *served = call->target.served;
    bool added = !difference->original.id;
    pfi_growing_map map = pfi_write_map_begin(out);
    map.count = 2U + (difference->object.id != 0) + !added + (difference->component != 0) +
                (difference->field[0] != '\0');
    pfi_write_text_entry(out, "kind", kinds[difference->kind]);
    pfi_write_text_entry(out, "name",
                         added ? pf_name(served->world, difference->object)
                               : pf_blueprint_name(all->blueprint, difference->original));
    if (difference->object.id) {
        pfi_write_word(out, "handle");
        pfi_write_handle(out, served, difference->object);
    }
    if (!added)
        pfi_write_number_entry(out, "position", position_of(all, difference));
    if (difference->component)
        pfi_write_text_entry(out, "component",
                             served->world->schema->types[difference->component]->name.text.data);
    if (difference->field[0])
        pfi_write_text_entry(out, "field", difference->field);
    return map;
}

/* An object, as a node of an instance. */
typedef struct member {
    pfi_instance instance; /* with no blueprint if it is of none */
    uint32_t node;
} member;

/* An orphan is only described, since looking must not change the world. */
static pf_status try_instance_at(pfi_subtree_index *orphans, pf_world *world, pf_object root,
                                 pf_object object, member *found) {
    pfi_nested nested;
    pfi_instance instance = {0};
    if (!pfi_instance_at(world, pfi_index(root), &instance)) {
        if (pfi_is_left_alone(world, pfi_index(root), &nested))
            PFI_TRY(pfi_subtree_index_describe(orphans, world, &nested, NULL, &instance));
        else if (pfi_nested_at(world, pfi_index(root), &nested) && !nested.orphan)
            instance = nested.owner;
    }
    uint32_t node = instance.blueprint ? pfi_instance_node(&instance, object) : PFI_NO_NODE;
    if (node != PFI_NO_NODE)
        *found = (member){instance, node};
    return PF_OK;
}

static pf_status find_member(pfi_subtree_index *orphans, pf_world *world, pf_object object,
                             member *found) {
    for (pf_object at = object; at.id && !found->instance.blueprint; at = pf_parent(world, at))
        PFI_TRY(try_instance_at(orphans, world, at, object, found));
    if (found->instance.blueprint || !object.id)
        return PF_OK;
    /* It may have been moved out from under the root that it was spawned with. */
    const pfi_chunk *chunk = pfi_chunk_of(world, pfi_index(object));
    pf_object root = pfi_slot_root(chunk, pfi_slot_of(chunk, pfi_index(object)));
    return pf_alive(world, root) ? try_instance_at(orphans, world, root, object, found) : PF_OK;
}

static bool is_from_base(pfi_level level) {
    const pfi_heritage *heritage = level.blueprint->heritage;
    return heritage[0].from && heritage[0].copy == heritage[level.node].copy;
}

/* Of a prefab on the way inwards from the instance's own. */
static const char *role_of(pfi_level outer, pfi_level at) {
    if (outer.blueprint)
        return is_from_base(outer) ? "base" : "nested";
    return pfi_level_inner(at).blueprint && !is_from_base(at) ? "outer" : "own";
}

static void write_owners(pfi_writer *out, member subject, const pf_difference *difference) {
    pfi_level top = {subject.instance.blueprint, subject.node}, outer = {0};
    size_t count = 0;
    for (pfi_level at = top; at.blueprint; at = pfi_level_inner(at))
        count += pfi_apply_can_own(at, at.blueprint == top.blueprint, difference);
    msgpack_pack_array(&out->packer, count);
    for (pfi_level at = top; at.blueprint; outer = at, at = pfi_level_inner(at)) {
        if (!pfi_apply_can_own(at, at.blueprint == top.blueprint, difference))
            continue;
        msgpack_pack_map(&out->packer, 2);
        pfi_write_text_entry(out, "name", at.blueprint->prefab->name.data);
        pfi_write_text_entry(out, "role", role_of(outer, at));
    }
}

static void write_with_owners(pfi_call *call, member subject, const pf_difference *difference) {
    pf_differences all = {.blueprint = subject.instance.blueprint};
    pfi_growing_map map = write_difference(call, &all, difference);
    if (difference->original.id)
        subject.node = position_of(&all, difference);
    pfi_write_word(call->result, "root");
    pfi_write_handle(call->result, call->target.served, subject.instance.root);
    pfi_write_word(call->result, "prefabs");
    write_owners(call->result, subject, difference);
    map.count += 2;
    pfi_write_map_end(call->result, map);
}

static pf_status write_alone(pfi_call *call, pfi_subtree_index *orphans) {
    pf_world *world = call->target.served->world;
    pf_object object = call->target.object;
    member self = {0}, parent = {0};
    PFI_TRY(pfi_world_check_exclusive(world));
    pfi_world_sync(world);
    PFI_TRY(find_member(orphans, world, object, &self));
    if (self.node == 0)
        PFI_TRY(find_member(orphans, world, pf_parent(world, object), &parent));
    pf_differences *all = NULL;
    if (self.instance.blueprint && !(all = pfi_differences_at(world, self.instance, self.node)))
        return pfi_failure();
    bool added =
        parent.instance.blueprint && pfi_instance_node(&parent.instance, object) == PFI_NO_NODE;
    msgpack_pack_array(&call->result->packer, added + (all ? all->count : 0));
    if (added)
        write_with_owners(
            call, parent,
            &(pf_difference){.kind = PF_DIFFERENCE_OBJECT_ADDED, .object = object, .field = ""});
    for (size_t i = 0; all && i < all->count; i++)
        write_with_owners(call, self, &all->items[i]);
    pf_differences_free(all);
    return PF_OK;
}

static pf_status method_differences(pfi_call *call) {
    bool alone = false;
    PFI_TRY(pfi_option_flag(call, "alone", &alone));
    if (alone) {
        pfi_subtree_index orphans = {.world = call->target.served->world,
                                     .arena.allocator = call->service->allocator};
        pf_status status = write_alone(call, &orphans);
        pfi_subtree_index_free(&orphans);
        return status;
    }
    pf_differences *all = pf_differences_of(call->target.served->world, call->target.object);
    if (!all)
        return pfi_failure();
    pf_status status = pfi_reply_check(call, all->count, ITEM_SIZE);
    if (status == PF_OK)
        msgpack_pack_array(&call->result->packer, all->count);
    for (size_t i = 0; status == PF_OK && i < all->count; i++)
        pfi_write_map_end(call->result, write_difference(call, all, &all->items[i]));
    pf_differences_free(all);
    return status;
}

static bool has_text(const msgpack_object *map, const char *key, const char *text) {
    const msgpack_object *value = pfi_packed_setting(map, key);
    return value ? pfi_packed_is(value, text) : text[0] == '\0';
}

static pf_status find_difference(pfi_call *call, const pf_differences *all,
                                 const msgpack_object *wanted, const pf_difference **found) {
    if (wanted->type != MSGPACK_OBJECT_MAP)
        return pfi_fail_kind("the difference", "a map", wanted);
    pfi_target target = {.served = call->target.served};
    const msgpack_object *position = pfi_packed_setting(wanted, "position");
    PFI_TRY(pfi_take_target(call, pfi_packed_setting(wanted, "handle"), "the difference's object",
                            &target));
    for (const pf_difference *each = all->items; each && each < all->items + all->count; each++) {
        const pfi_type *component = target.served->world->schema->types[each->component];
        bool same_object = each->object.id
                               ? each->object.id == target.object.id
                               : position && position->type == MSGPACK_OBJECT_POSITIVE_INTEGER &&
                                     position->via.u64 == position_of(all, each);
        *found = each;
        if (same_object && has_text(wanted, "kind", kinds[each->kind]) &&
            has_text(wanted, "field", each->field) &&
            (each->field[0] ||
             has_text(wanted, "component", each->component ? component->name.text.data : "")))
            return PF_OK;
    }
    return PFI_FAIL(PF_ERROR_NOT_FOUND, "the instance does not have that difference now");
}

static pf_status method_apply(pfi_call *call) {
    const char *name = NULL;
    pfi_apply_options options = {0};
    PFI_TRY(pfi_take_text(call, pfi_option(call, "prefab"), "the prefab's name", &name));
    if (name && !(options.prefab = pf_store_find_prefab(call->service->store, name)))
        return pfi_failure();
    const msgpack_object *wanted = pfi_option(call, "difference");
    if (!wanted)
        return pfi_folder_apply(call, call->target, NULL, options);
    pf_differences *all = pf_differences_of(call->target.served->world, call->target.object);
    const pf_difference *one = NULL;
    pf_status status = all ? find_difference(call, all, wanted, &one) : pfi_failure();
    if (status == PF_OK)
        status = pfi_folder_apply(call, call->target, one, options);
    pf_differences_free(all);
    return status;
}

static void write_returned(pfi_call *call, uint32_t node) {
    pfi_nested nested = {0};
    const pf_world *world = call->target.served->world;
    uint32_t root = pfi_index(call->target.object);
    if (pfi_live_chunk(world, call->target.object) &&
        (pfi_instance_at(world, root, &nested.owner) || pfi_nested_at(world, root, &nested)))
        pfi_write_handle(call->result, call->target.served,
                         pfi_instance_object(&nested.owner, node));
}

static pf_status method_revert(pfi_call *call) {
    pf_world *world = call->target.served->world;
    const msgpack_object *wanted = pfi_option(call, "difference");
    const pf_difference *one = NULL;
    pf_differences *all = NULL;
    pf_status status = pfi_reply_reserve(call, 1, PFI_PACKED_HANDLE_SIZE);
    if (status == PF_OK && wanted) {
        all = pf_differences_of(world, call->target.object);
        status = all ? find_difference(call, all, wanted, &one) : pfi_failure();
    }
    size_t own_limit = pfi_world_restrain(call->service, world);
    if (status == PF_OK)
        status = pf_revert(world, call->target.object, one);
    world->max_objects = own_limit;
    if (status == PF_OK && one && one->kind == PF_DIFFERENCE_OBJECT_REMOVED)
        write_returned(call, position_of(all, one));
    pf_differences_free(all);
    return status;
}

const pfi_method pfi_difference_methods[] = {
    {PFI_METHOD(differences, "handle, options", 1, 1), .flags = PFI_METHOD_ON_OBJECT,
     .options = {"alone"}},
    {PFI_METHOD(revert, "handle, options", 1, 1), .flags = PFI_METHOD_ADDS | PFI_METHOD_ON_OBJECT,
     .options = {"difference"}},
    {PFI_METHOD(apply, "handle, options", 1, 1),
     .flags = PFI_METHOD_ADDS | PFI_METHOD_ON_OBJECT | PFI_METHOD_WRITES,
     .options = {"prefab", "difference"}},
    {.run = NULL},
};
