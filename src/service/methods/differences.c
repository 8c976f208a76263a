/* The methods that list how an instance differs from its prefab, and write that back. */
#include "service/methods/table.h"

#include "io/io.h"

#include <prefab/spawn.h>

/* What an item of the list takes, at least. */
#define ITEM_SIZE 64

static const char *const kinds[] = {"field",          "component_added", "component_removed",
                                    "name",           "active",          "object_added",
                                    "object_removed", "object_moved",    "child_order"};

static uint32_t position_of(const pf_differences *all, const pf_difference *difference) {
    return pfi_layout_node(all->blueprint->layout, PFI_PROTOTYPE_ROOT, difference->original);
}

static void write_difference(pfi_call *call, pfi_writer *out, const pf_differences *all,
                             const pf_difference *difference) {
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
    pfi_write_map_end(out, map);
}

static pf_status method_differences(pfi_call *call) {
    pf_differences *all = pf_differences_of(call->target.served->world, call->target.object);
    if (!all)
        return pfi_failure();
    pf_status status = pfi_reply_check(call, all->count, ITEM_SIZE);
    if (status == PF_OK)
        msgpack_pack_array(&call->result->packer, all->count);
    for (size_t i = 0; status == PF_OK && i < all->count; i++)
        write_difference(call, call->result, all, &all->items[i]);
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

const pfi_method pfi_difference_methods[] = {
    {PFI_METHOD(differences, "handle", 1, 1), .flags = PFI_METHOD_ON_OBJECT},
    {PFI_METHOD(apply, "handle, options", 1, 1),
     .flags = PFI_METHOD_ADDS | PFI_METHOD_ON_OBJECT | PFI_METHOD_WRITES,
     .options = {"prefab", "difference"}},
    {.run = NULL},
};
