/* Taking what a restore leaves out from the save, for the world to carry. */
#include "instance/restore/restorer.h"

static pf_status open_carried(pfi_restorer *self) {
    const pf_allocator *allocator = self->world->allocator;
    if (self->carried)
        return PF_OK;
    self->carried = pfi_carried_create(allocator);
    if (!self->carried)
        return PF_ERROR_MEMORY;
    for (size_t i = 0; i < self->roots.count; i++)
        PFI_TRY(PFI_PUSH(allocator, &self->carried->companions, self->roots.items[i]));
    return PF_OK;
}

/* Its bytes are written by pfi_carry_prefabs. */
static pf_status number_prefab(pfi_restorer *self, pfi_origin *origin, uint32_t *number) {
    if (!origin->carried) {
        PFI_TRY(PFI_PUSH(self->world->allocator, &self->carried->prefabs, (pfi_span){0}));
        origin->carried = (uint32_t)self->carried->prefabs.count;
    }
    *number = origin->carried - 1;
    return PF_OK;
}

static pf_status translate(pfi_restorer *self, pfi_address from, pfi_carried_address *to) {
    *to = (pfi_carried_address){0};
    PFI_TRY(pfi_restore_find(self, from, &to->object));
    if (to->object.id)
        return PF_OK;
    pfi_record *record = from.record;
    /* A listed member that its instance has lost. */
    if (!from.node && !record->carried && record->root)
        from = (pfi_address){record->root, record->root->origin, record->node};
    *to = (pfi_carried_address){from.record->object, from.record->carried, 0, from.node};
    return from.node ? number_prefab(self, from.origin, &to->prefab) : PF_OK;
}

static pf_status readdress(void *context, pfi_writer *writer, const msgpack_object *packed) {
    pfi_restorer *self = context;
    pfi_address saved;
    pfi_carried_address address;
    PFI_TRY(pfi_restore_address(self, packed, &saved));
    PFI_TRY(translate(self, saved, &address));
    msgpack_pack_uint64(&writer->packer, self->carried->addresses.count);
    return PFI_PUSH(self->world->allocator, &self->carried->addresses, address);
}

/* Null is ignored. */
static pf_status keep(pfi_restorer *self, const msgpack_object *packed, pfi_span *span) {
    pfi_writer *bytes = &self->carried->bytes;
    span->start = bytes->bytes.count;
    if (packed)
        PFI_TRY(pfi_copy_readdressed(bytes, packed, &(pfi_readdresser){readdress, self}));
    span->size = bytes->bytes.count - span->start;
    return PF_OK;
}

pf_status pfi_carry(pfi_restorer *self, pfi_address subject, pfi_carried_item item,
                    const msgpack_object *value, const msgpack_object *dropped) {
    if (self->desc->discard_skipped)
        return PF_OK;
    PFI_TRY(open_carried(self));
    PFI_TRY(translate(self, subject, &item.subject));
    PFI_TRY(keep(self, value, &item.value));
    PFI_TRY(keep(self, dropped, &item.dropped));
    return PFI_PUSH(self->world->allocator, &self->carried->items, item);
}

/* Members that were made without the instance stay where they are when it returns. */
static pf_status keep_gone(pfi_restorer *self, const pfi_record *root, pfi_span *span) {
    const msgpack_object *gone = root->details[PFI_DETAIL_GONE];
    uint32_t count = gone ? gone->via.array.size : 0, all = count;
    for (const pfi_record *member = root->next_member; member; member = member->next_member)
        all += !member->carried;
    msgpack_object *nodes = pfi_arena_allocate(&self->arena, all, sizeof *nodes);
    if (!nodes)
        return PF_ERROR_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        nodes[i] = gone->via.array.ptr[i];
    for (const pfi_record *member = root->next_member; member; member = member->next_member)
        if (!member->carried)
            nodes[count++] =
                (msgpack_object){MSGPACK_OBJECT_POSITIVE_INTEGER, {.u64 = member->node}};
    return keep(self, &(msgpack_object){MSGPACK_OBJECT_ARRAY, {.array = {all, nodes}}}, span);
}

static pf_status carry_object(pfi_restorer *self, const pfi_record *record) {
    const pfi_record *parent =
        record->parent && record->parent->carried ? record->parent : record->host;
    pfi_skipped_object object = {.parent = {parent ? parent->object : self->desc->parent,
                                            parent ? parent->carried : 0, 0, 0},
                                 .is_top = !parent,
                                 .prefab = PFI_NO_NODE};
    for (pfi_detail detail = PFI_DETAIL_REST; detail < PFI_OBJECT_DETAILS; detail++)
        PFI_TRY(keep(self, record->details[detail], &object.details[detail]));
    if (record->origin) {
        PFI_TRY(number_prefab(self, record->origin, &object.prefab));
        PFI_TRY(keep_gone(self, record, &object.details[PFI_DETAIL_GONE]));
    } else if (record->root) {
        pfi_text text = pfi_record_name(record);
        msgpack_object name = {MSGPACK_OBJECT_STR, {.str = {(uint32_t)text.length, text.data}}};
        msgpack_object active = {MSGPACK_OBJECT_BOOLEAN, {.boolean = pfi_record_active(record)}};
        object.root = record->root->carried;
        object.node = record->node;
        PFI_TRY(keep(self, &name, &object.name));
        PFI_TRY(keep(self, &active, &object.active));
    }
    return PFI_PUSH(self->world->allocator, &self->carried->objects, object);
}

pf_status pfi_carry_objects(pfi_restorer *self) {
    uint32_t count = 0;
    if (self->desc->discard_skipped)
        return PF_OK;
    for (pfi_record *record = self->records; record < self->records_end; record++)
        if (record->skipped || (!record->object.id && record->root->skipped))
            record->carried = ++count;
    if (count)
        PFI_TRY(open_carried(self));
    for (const pfi_record *record = self->records; count && record < self->records_end; record++)
        if (record->carried)
            PFI_TRY(carry_object(self, record));
    return PF_OK;
}

pf_status pfi_carry_prefabs(pfi_restorer *self) {
    for (uint32_t i = 0; i < self->origin_count; i++) {
        const pfi_origin *origin = &self->origins[i];
        if (!origin->carried)
            continue;
        msgpack_object packed;
        PFI_TRY(pfi_read(&self->reader, origin->packed.data, origin->packed.length, &packed));
        PFI_TRY(keep(self, &packed, &self->carried->prefabs.items[origin->carried - 1]));
    }
    return PF_OK;
}
