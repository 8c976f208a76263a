/* The methods on groups. */
#include "service/calls/calls.h"

#include <prefab/groups.h>

static pf_status take_group(pfi_call *call, const msgpack_object *packed, const char **group) {
    PFI_TRY(pfi_take_text(call, packed, "the group's name", group));
    return **group ? PF_OK : PFI_FAIL(PF_ERROR_ARGUMENT, "the group's name is empty");
}

static pf_status change(pfi_call *call, pf_status (*how)(pf_world *, const char *, pf_object)) {
    pfi_target member = {0};
    const char *group = NULL;
    PFI_TRY(pfi_take_target(call, call->arguments[0], "the object", &member));
    PFI_TRY(take_group(call, call->arguments[1], &group));
    return how(member.home->world, group, member.object);
}

pf_status pfi_method_join_group(pfi_call *call) {
    return change(call, pf_group_add);
}

pf_status pfi_method_leave_group(pfi_call *call) {
    return change(call, pf_group_remove);
}

pf_status pfi_method_group_members(pfi_call *call) {
    pfi_served_world *home = call->service->worlds.items;
    const char *group = NULL;
    pf_object *members = NULL;
    PFI_TRY(take_group(call, call->arguments[0], &group));
    PFI_TRY(pfi_take_world(call, pfi_option(call, "world"), &home));
    size_t count = pf_group_members(home->world, group, NULL, 0);
    PFI_TRY(pfi_reply_handles(call, count, &members));
    pf_group_members(home->world, group, members, count);
    pfi_write_handles(call->result, home, members, count);
    return PF_OK;
}

pf_status pfi_method_groups_of(pfi_call *call) {
    pfi_target member = {0};
    PFI_TRY(pfi_take_target(call, call->arguments[0], "the object", &member));
    size_t count = pf_groups_of(member.home->world, member.object, NULL, 0);
    const char **groups = (const char **)pfi_arena_allocate(&call->arena, count, sizeof *groups);
    if (!groups)
        return PF_ERROR_MEMORY;
    pf_groups_of(member.home->world, member.object, groups, count);
    msgpack_pack_array(&call->result->packer, count);
    for (size_t i = 0; i < count; i++) {
        PFI_TRY(pfi_reply_check(call, 0, 0));
        pfi_write_word(call->result, groups[i]);
    }
    return PF_OK;
}
