/* Applying what a save says of each object: its details, groups, instructions and carried items.
 */
#include "instance/restore/restorer.h"

#include <prefab/groups.h>

#include <math.h>

static void pass_warning_on(void *user, pf_severity severity, const pf_error *problem) {
    pfi_restorer *self = user;
    (void)severity;
    PFI_RESTORE_WARN(self, problem->status, "the saved object '%.*s': %s", PFI_SHOW(self->holder),
                     problem->message);
}

static pfi_text saved_name(pfi_address address) {
    return address.node ? address.origin->skeleton.nodes[address.node].name
                        : pfi_record_name(address.record);
}

static pf_status terminate(pfi_restorer *self, const msgpack_object *packed, const char **text) {
    *text = pfi_arena_duplicate(&self->arena, packed->via.str.ptr, packed->via.str.size);
    return *text ? PF_OK : PF_ERROR_MEMORY;
}

static pf_status read_reference(void *context, const msgpack_object *packed, bool keep,
                                pf_object *result) {
    pfi_restorer *self = context;
    const pf_restore_desc *desc = self->desc;
    bool outside = packed->type == MSGPACK_OBJECT_STR;
    pfi_text name;
    (void)keep;
    if (outside) {
        name = pfi_packed_text(packed);
        PFI_TRY(terminate(self, packed, &name.data));
        *result =
            desc->object_of ? desc->object_of(desc->user, self->world, name.data) : (pf_object){0};
    } else {
        pfi_address address;
        PFI_TRY(pfi_restore_address(self, packed, &address));
        PFI_TRY(pfi_restore_find(self, address, result));
        name = saved_name(address);
    }
    if (pfi_live_chunk(self->world, *result))
        return PF_OK;
    *result = (pf_object){0};
    PFI_RESTORE_WARN(
        self, PF_ERROR_NOT_FOUND, "'%.*s' referred to '%.*s', which is %s, so that is now null",
        PFI_SHOW(self->holder), PFI_SHOW(name), outside ? "the key of no object" : "gone");
    return PF_OK;
}

static pf_status carry(pfi_restorer *self, const pfi_item *item) {
    return pfi_carry(self, item->subject, (pfi_carried_item){.detail = item->detail}, item->value,
                     NULL);
}

static void warn_of_lost_node(pfi_restorer *self, const pfi_origin *origin, const char *what) {
    PFI_RESTORE_WARN(self, PF_ERROR_NOT_FOUND,
                     "an instance of '%.*s' no longer has '%.*s', so %s is ignored",
                     PFI_SHOW(origin->name), PFI_SHOW(self->holder), what);
}

static pf_status destroy(pfi_restorer *self, const pfi_item *item) {
    uint32_t node;
    PFI_TRY(pfi_restore_find_node(self, item->subject, &node));
    if (node != PFI_NO_NODE)
        return PF_OK; /* it was not made */
    if (!item->is_carried)
        warn_of_lost_node(self, item->subject.origin, "its removal");
    return carry(self, item);
}

static pf_status join(pfi_restorer *self, const pfi_item *item, pf_object member) {
    const char *group;
    if (item->value->via.str.size == 0)
        return PFI_FAIL_DAMAGED("a group has no name");
    PFI_TRY(terminate(self, item->value, &group));
    if (member.id)
        return !item->is_carried && pf_group_has(self->world, group, member)
                   ? PFI_FAIL_DAMAGED("an object joins one group twice")
                   : pf_group_add(self->world, group, member);
    PFI_RESTORE_WARN(self, PF_ERROR_NOT_FOUND,
                     "'%.*s' is gone, so it does not join group '%.200s'", PFI_SHOW(self->holder),
                     group);
    return carry(self, item);
}

static bool is_time(const msgpack_object *packed) {
    return packed->type == MSGPACK_OBJECT_FLOAT64 && isfinite(packed->via.f64);
}

/* Null if the store's types have no such field. */
static const pfi_type *type_at(const pfi_restorer *self, const char *path) {
    const pfi_type *type;
    pfi_text rest;
    bool found =
        pfi_field_path_component(self->world->schema, pfi_text_of(path), &type, &rest) == PF_OK &&
        pfi_field_path_type(type, rest, &type) == PF_OK;
    return found ? type : NULL;
}

static pf_status leave_instruction_out(pfi_restorer *self, const pfi_item *item, pf_status status,
                                       const char *path, const char *why) {
    PFI_RESTORE_WARN(self, status, "left out an instruction to set %.200s of '%.*s': %s", path,
                     PFI_SHOW(self->holder), why);
    return carry(self, item);
}

static pf_status schedule(pfi_restorer *self, const pfi_item *item, pf_object object) {
    const msgpack_object *parts = item->value->via.array.ptr;
    if (item->value->via.array.size != 4 || !is_time(&parts[0]) || !is_time(&parts[1]) ||
        parts[0].via.f64 > parts[1].via.f64 || parts[2].type != MSGPACK_OBJECT_STR)
        return PFI_FAIL_DAMAGED("an instruction lacks its delay or its path");
    const char *path;
    PFI_TRY(terminate(self, &parts[2], &path));
    const pfi_type *type = object.id ? type_at(self, path) : NULL;
    if (!type)
        return leave_instruction_out(self, item, PF_ERROR_NOT_FOUND, path,
                                     object.id ? "the field is gone" : "the object is gone");
    pfi_temporary value;
    PFI_TRY(PFI_PUSH(self->world->allocator, &self->scheduled, object));
    PFI_TRY(pfi_temporary_make(&self->world->heap, type, 0, pf_default(), &value));
    pf_status status = pfi_decode(&self->decoder, type, value.value, &parts[3]);
    if (status == PF_OK)
        status = pfi_schedule_put(self->world, object,
                                  (pfi_delay){parts[0].via.f64, parts[1].via.f64}, path, &value);
    if (status != PF_OK)
        pfi_temporary_drop(&self->world->heap, &value);
    if (status == PF_ERROR_TYPE || status == PF_ERROR_NOT_FOUND)
        return leave_instruction_out(self, item, status, path, pf_last_error()->message);
    return status;
}

/* A detail that an object's entry can have, or a carried one of components. */
static pf_status edit(pfi_restorer *self, const pfi_item *item, pf_object object) {
    pf_world *world = self->world;
    bool is_member = item->subject.record->root && !item->subject.record->alone;
    if (item->is_carried &&
        (item->detail == PFI_DETAIL_NAME
             ? pfi_is_touched(world, object, PFI_NAME_COMPONENT, 0)
             : item->detail == PFI_DETAIL_ACTIVE && pfi_is_activity_touched(world, object)))
        return PF_OK;
    if (item->detail == PFI_DETAIL_NAME) {
        PFI_TRY(pfi_put_name(world, pfi_index(object), pfi_packed_text(item->value)));
        return is_member ? pfi_touch(world, object, PFI_NAME_COMPONENT, 0) : PF_OK;
    }
    if (item->detail == PFI_DETAIL_ACTIVE) {
        pfi_put_active(world, pfi_index(object), item->value->via.boolean);
        pfi_touch_activity(world, object, is_member);
        return PF_OK;
    }
    return pfi_restore_components(self, item, object);
}

static pf_status apply(pfi_restorer *self, const pfi_item *item) {
    pf_object object;
    PFI_TRY(pfi_restore_find(self, item->subject, &object));
    self->holder = saved_name(item->subject);
    if (item->detail == PFI_DETAIL_DESTROY)
        return destroy(self, item);
    if (item->detail == PFI_DETAIL_JOIN)
        return join(self, item, object);
    if (item->detail == PFI_DETAIL_SCHEDULE)
        return schedule(self, item, object);
    if (object.id)
        return edit(self, item, object);
    if (item->subject.node)
        warn_of_lost_node(self, item->subject.origin, "what was saved of it");
    return carry(self, item);
}

static const msgpack_object nil;

/* If the node of a member that is alone returns, the instance is not to have it too. */
static pf_status carry_departure(pfi_restorer *self, const pfi_record *record) {
    pfi_record *root = record->root;
    if (!record->alone || root == record || root->alone || root->skipped)
        return PF_OK;
    return carry(self, &(pfi_item){.subject = {root, root->origin, record->node},
                                   .detail = PFI_DETAIL_DESTROY,
                                   .value = &nil});
}

static pf_status fill_object(pfi_restorer *self, pfi_record *record) {
    const msgpack_object *const *details = record->details;
    pf_object object = record->object;
    self->holder = pfi_record_name(record);
    if (!object.id && (record->skipped || record->carried))
        return PF_OK;
    if (!object.id)
        warn_of_lost_node(self, record->root->origin, "what was saved of it");
    bool is_whole = details[PFI_DETAIL_REST] && (record->alone || !record->root);
    if (record->alone) {
        PFI_TRY(pfi_put_name(self->world, pfi_index(object), self->holder));
        pfi_put_active(self->world, pfi_index(object), pfi_record_active(record));
    }
    for (pfi_detail detail = is_whole ? PFI_DETAIL_REST : PFI_DETAIL_NAME;
         detail < PFI_OBJECT_DETAILS; detail++) {
        pfi_item item = {
            .subject = {.record = record}, .detail = detail, .value = details[detail]};
        if (!item.value || (is_whole && detail == PFI_DETAIL_REMOVE))
            continue;
        if (is_whole && (detail == PFI_DETAIL_REST || detail == PFI_DETAIL_CHANGE))
            item.detail = PFI_DETAIL_ADD;
        PFI_TRY(object.id ? edit(self, &item, object) : carry(self, &item));
    }
    PFI_TRY(carry_departure(self, record));
    if (record->former)
        PFI_TRY(carry_departure(self, record->former));
    const msgpack_object *gone = record->alone ? NULL : details[PFI_DETAIL_GONE];
    for (uint32_t i = 0; gone && i < gone->via.array.size; i++)
        PFI_TRY(apply(self, &(pfi_item){.subject = {record, record->origin,
                                                    (uint32_t)gone->via.array.ptr[i].via.u64},
                                        .detail = PFI_DETAIL_DESTROY,
                                        .value = &nil}));
    return PF_OK;
}

static pf_status join_group(pfi_restorer *self, const msgpack_object *run) {
    const msgpack_object *parts =
        run->type == MSGPACK_OBJECT_ARRAY && run->via.array.size ? run->via.array.ptr : NULL;
    if (!parts || parts->type != MSGPACK_OBJECT_STR || parts->via.str.size == 0)
        return PFI_FAIL_DAMAGED("a group has no name");
    for (uint32_t i = 1; i < run->via.array.size; i++) {
        pfi_item item = {.detail = PFI_DETAIL_JOIN, .value = parts};
        PFI_TRY(pfi_restore_address(self, &parts[i], &item.subject));
        PFI_TRY(apply(self, &item));
    }
    return PF_OK;
}

static pf_status give_instruction(pfi_restorer *self, const msgpack_object *packed) {
    if (packed->type != MSGPACK_OBJECT_ARRAY || packed->via.array.size != 5)
        return PFI_FAIL_DAMAGED("an instruction lacks its delay or its path");
    msgpack_object rest = {MSGPACK_OBJECT_ARRAY, {.array = {4, packed->via.array.ptr + 1}}};
    pfi_item item = {.detail = PFI_DETAIL_SCHEDULE, .value = &rest};
    PFI_TRY(pfi_restore_address(self, packed->via.array.ptr, &item.subject));
    return apply(self, &item);
}

pf_status pfi_restore_contents(pfi_restorer *self) {
    /* What is passed over sets the last error, which a success must leave alone. */
    pfi_saved_error before;
    pfi_error_save(&before);
    self->log = (pf_log){pass_warning_on, self};
    self->decoder = (pfi_decoder){.heap = &self->world->heap,
                                  .read_ref = read_reference,
                                  .context = self,
                                  .log = &self->log,
                                  .in_save = true};
    for (pfi_record *record = self->records; record < self->records_end; record++)
        PFI_TRY(fill_object(self, record));
    for (uint32_t i = 0; i < self->sections[PFI_SAVE_GROUPS].size; i++)
        PFI_TRY(join_group(self, &self->sections[PFI_SAVE_GROUPS].ptr[i]));
    for (uint32_t i = 0; i < self->sections[PFI_SAVE_INSTRUCTIONS].size; i++)
        PFI_TRY(give_instruction(self, &self->sections[PFI_SAVE_INSTRUCTIONS].ptr[i]));
    for (uint32_t i = 0; i < self->sections[PFI_SAVE_CARRIED].size; i++)
        PFI_TRY(apply(self, &self->items[i]));
    pfi_error_restore(&before);
    return pfi_carry_prefabs(self);
}
