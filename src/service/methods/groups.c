/* The methods on groups. */
#include "service/methods/table.h"

#include <prefab/groups.h>

static pf_status take_group(pfi_call *call, const msgpack_object *packed, const char **group) {
    PFI_TRY(pfi_take_text(call, packed, "the group's name", group));
    return **group ? PF_OK : PFI_FAIL(PF_ERROR_ARGUMENT, "the group's name is empty");
}

static pf_status method_join_group(pfi_call *call) {
    const char *group = NULL;
    PFI_TRY(take_group(call, call->arguments[1], &group));
    return pf_group_add(call->target.served->world, group, call->target.object);
}

static pf_status method_leave_group(pfi_call *call) {
    const char *group = NULL;
    PFI_TRY(take_group(call, call->arguments[1], &group));
    return pf_group_remove(call->target.served->world, group, call->target.object);
}

static pf_status method_group_members(pfi_call *call) {
    pfi_served_world *served = call->service->worlds.items;
    const char *group = NULL;
    pf_object *members = NULL;
    PFI_TRY(take_group(call, call->arguments[0], &group));
    PFI_TRY(pfi_take_world(call, pfi_option(call, "world"), &served));
    size_t count = pf_group_members(served->world, group, NULL, 0);
    PFI_TRY(pfi_reply_handles(call, count, &members));
    pf_group_members(served->world, group, members, count);
    pfi_write_handles(call->result, served, members, count);
    return PF_OK;
}

static pf_status method_groups_of(pfi_call *call) {
    size_t count = pf_groups_of(call->target.served->world, call->target.object, NULL, 0);
    const char **groups = (const char **)pfi_arena_allocate(&call->arena, count, sizeof *groups);
    if (!groups)
        return PF_ERROR_MEMORY;
    pf_groups_of(call->target.served->world, call->target.object, groups, count);
    msgpack_pack_array(&call->result->packer, count);
    for (size_t i = 0; i < count; i++) {
        PFI_TRY(pfi_reply_check(call, 0, 0));
        pfi_write_word(call->result, groups[i]);
    }
    return PF_OK;
}

const pfi_method pfi_group_methods[] = {
    {PFI_METHOD(join_group, "handle, group", 2, 2),
     .flags = PFI_METHOD_ADDS | PFI_METHOD_ON_OBJECT},
    {PFI_METHOD(leave_group, "handle, group", 2, 2), .flags = PFI_METHOD_ON_OBJECT},
    {PFI_METHOD(group_members, "group, options", 1, 1), .options = {"world"}},
    {PFI_METHOD(groups_of, "handle", 1, 1), .flags = PFI_METHOD_ON_OBJECT},
    {.run = NULL},
};
