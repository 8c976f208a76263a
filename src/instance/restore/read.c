/* Reading and checking a save's frame and table of objects. */
#include "instance/restore/restorer.h"

static pf_status read_sections(pfi_restorer *self, const void *bytes, size_t size) {
    pfi_cursor cursor = {.bytes = bytes, .size = size};
    pfi_text bodies[PFI_SAVE_SECTIONS];
    PFI_TRY(pfi_container_read_start(&cursor, &pfi_save_format));
    size_t count = cursor.version == 1 ? PFI_SAVE_CARRIED : PFI_SAVE_SECTIONS;
    if (cursor.key_count != 3 + count)
        return pfi_container_fail(&cursor, &pfi_save_format);
    for (size_t i = 0; i < count; i++) {
        pfi_cursor_expect(&cursor, pfi_save_section_keys[i]);
        bodies[i] = pfi_cursor_binary(&cursor);
    }
    pfi_checksum_tables tables;
    pfi_checksum_tables_fill(&tables);
    PFI_TRY(pfi_container_read_checksum(&cursor, &pfi_save_format, &tables));
    if (cursor.at != size)
        return PFI_FAIL_DAMAGED("bytes follow its end");
    PFI_TRY(pfi_restore_read_prefabs(self, bodies[PFI_SAVE_PREFABS]));
    for (size_t i = PFI_SAVE_OBJECTS; i < count; i++) {
        msgpack_object section;
        pf_status status = pfi_read(&self->reader, bodies[i].data, bodies[i].length, &section);
        if (status != PF_OK) {
            pfi_error_context("the save's %s", pfi_save_section_keys[i]);
            return status;
        }
        if (section.type != MSGPACK_OBJECT_ARRAY)
            return PFI_FAIL_DAMAGED("a section is no array");
        self->sections[i] = section.via.array;
    }
    return PF_OK;
}

/* The elements of an array of just that size, or null. */
static const msgpack_object *tuple(const msgpack_object *packed, uint32_t size) {
    return packed->type == MSGPACK_OBJECT_ARRAY && packed->via.array.size == size
               ? packed->via.array.ptr
               : NULL;
}

static bool is_below(const msgpack_object *packed, size_t limit) {
    return packed->type == MSGPACK_OBJECT_POSITIVE_INTEGER && packed->via.u64 < limit;
}

/* PFI_OBJECT_DETAILS for any other key. Most details are changes, which come last. */
static pfi_detail detail_named(const msgpack_object *key) {
    for (pfi_detail detail = PFI_OBJECT_DETAILS; detail--;)
        if (pfi_packed_is(key, pfi_detail_formats[detail].key))
            return detail;
    return PFI_OBJECT_DETAILS;
}

static pf_status read_details(pfi_record *record, const msgpack_object *details) {
    bool sound = details->type == MSGPACK_OBJECT_MAP;
    for (uint32_t i = 0; sound && i < details->via.map.size; i++) {
        const msgpack_object_kv *entry = &details->via.map.ptr[i];
        pfi_detail detail = detail_named(&entry->key);
        sound = detail != PFI_OBJECT_DETAILS && !record->details[detail] &&
                entry->val.type == pfi_detail_formats[detail].type &&
                (detail != PFI_DETAIL_GONE || record->origin);
        if (sound)
            record->details[detail] = &entry->val;
    }
    return sound ? PF_OK
                 : PFI_FAIL_DAMAGED("an object has an unknown, repeated or mistyped detail");
}

/* `details` may be null. */
static pf_status read_account(pfi_restorer *self, pfi_record *record, const msgpack_object *origin,
                              const msgpack_object *details) {
    if (is_below(origin, self->origin_count)) {
        record->origin = &self->origins[origin->via.u64];
        record->root = record;
    } else if (origin->type != MSGPACK_OBJECT_NIL && origin->type != MSGPACK_OBJECT_ARRAY) {
        return PFI_FAIL_DAMAGED("an object's prefab is not in the table");
    }
    return details ? read_details(record, details) : PF_OK;
}

static pf_status read_record(pfi_restorer *self, uint32_t entry) {
    const msgpack_object *packed = &self->sections[PFI_SAVE_OBJECTS].ptr[entry];
    uint32_t size = packed->type == MSGPACK_OBJECT_ARRAY ? packed->via.array.size : 0;
    pfi_record *record = &self->records[entry];
    if (size != 2 && size != 3 && size != 5)
        return PFI_FAIL_DAMAGED("an object is no array of two, three or five");
    const msgpack_object *parts = packed->via.array.ptr;
    if (is_below(parts, entry))
        record->parent = &self->records[parts->via.u64];
    else if (parts->type != MSGPACK_OBJECT_NIL)
        return PFI_FAIL_DAMAGED("an object's parent is no earlier object");
    PFI_TRY(read_account(self, record, &parts[1], size > 2 ? &parts[2] : NULL));
    if (size < 5)
        return PF_OK;
    record->fallback = pfi_arena_allocate(&self->arena, 1, sizeof *record);
    if (!record->fallback)
        return PF_ERROR_MEMORY;
    record->fallback->parent = record;
    self->has_fallbacks = true;
    return read_account(self, record->fallback, &parts[3], &parts[4]);
}

pf_status pfi_restore_address(const pfi_restorer *self, const msgpack_object *packed,
                              pfi_address *address) {
    const msgpack_object *lost = tuple(packed, 3), *part = lost ? lost : tuple(packed, 2),
                         *entry = part ? part : packed;
    if (!is_below(entry, self->sections[PFI_SAVE_OBJECTS].size))
        return PFI_FAIL_DAMAGED("it names an object that is not in the table");
    if (lost && !is_below(&lost[2], self->origin_count))
        return PFI_FAIL_DAMAGED("it names a prefab that is not in the table");
    pfi_record *record = &self->records[entry->via.u64];
    pfi_origin *origin = lost ? &self->origins[lost[2].via.u64] : record->origin;
    if (part && !(origin && is_below(&part[1], origin->skeleton.node_count) && part[1].via.u64))
        return PFI_FAIL_DAMAGED("it names a node that is not in the skeleton");
    *address = (pfi_address){record, origin, part ? (uint32_t)part[1].via.u64 : 0};
    return PF_OK;
}

pfi_text pfi_record_name(const pfi_record *record) {
    if (record->details[PFI_DETAIL_NAME])
        return pfi_packed_text(record->details[PFI_DETAIL_NAME]);
    return record->root ? record->root->origin->skeleton.nodes[record->node].name
                        : pfi_text_of("");
}

bool pfi_record_active(const pfi_record *record) {
    if (record->details[PFI_DETAIL_ACTIVE])
        return record->details[PFI_DETAIL_ACTIVE]->via.boolean;
    const pfi_origin *origin = record->root ? record->root->origin : NULL;
    return !origin || !origin->active || origin->active[record->node];
}

void pfi_record_place(pfi_record *record) {
    pfi_record *parent = record->parent;
    record->in_place = record->node && parent && parent->root == record->root &&
                       parent->node == record->root->origin->skeleton.nodes[record->node].parent;
    if (parent && record->in_place) {
        parent->reordered |= record->node < parent->last_child;
        parent->interleaved |= parent->has_others;
        parent->last_child = record->node;
    } else if (parent) {
        parent->has_others = true;
    }
}

static pf_status relate_fallback(const pfi_restorer *self, const pfi_record *record,
                                 const msgpack_object *source) {
    pfi_record *fallback = record->fallback;
    if (!record->node || (fallback->origin && fallback->details[PFI_DETAIL_REST]))
        return PFI_FAIL_DAMAGED("an object has a fallback that it cannot use");
    if (fallback->origin)
        return PF_OK;
    const msgpack_object *part = tuple(source, 2);
    pfi_record *root = part && is_below(part, self->sections[PFI_SAVE_OBJECTS].size)
                           ? self->records[part->via.u64].fallback
                           : NULL;
    if (!root || !root->origin || !is_below(&part[1], root->origin->skeleton.node_count) ||
        !part[1].via.u64)
        return PFI_FAIL_DAMAGED("an object's fallback is no node of another's");
    fallback->root = root;
    fallback->node = (uint32_t)part[1].via.u64;
    fallback->next_member = root->next_member;
    root->next_member = fallback;
    return PF_OK;
}

/* A member may come before its root, so this waits until all records are read. */
static pf_status relate(pfi_restorer *self, uint32_t entry) {
    const msgpack_object *source = &self->sections[PFI_SAVE_OBJECTS].ptr[entry].via.array.ptr[1];
    pfi_record *record = &self->records[entry], *parent = record->parent;
    if (source->type == MSGPACK_OBJECT_ARRAY) {
        pfi_address address;
        PFI_TRY(pfi_restore_address(self, source, &address));
        if (source->via.array.size != 2)
            return PFI_FAIL_DAMAGED("an object's origin is no array of two");
        pfi_record *root = record->root = address.record;
        record->node = address.node;
        record->next_member = root->next_member;
        root->next_member = record;
    }
    bool missing = pfi_record_is_missing(record);
    if (missing && !self->desc->skip_missing)
        return PFI_FAIL(PF_ERROR_NOT_FOUND,
                        "the save has '%.*s', an instance of prefab '%.*s', which is not loaded",
                        PFI_SHOW(pfi_record_name(record)), PFI_SHOW(record->origin->name));
    if (missing)
        PFI_RESTORE_WARN(self, PF_ERROR_NOT_FOUND,
                         "the saved object '%.*s' is left out: its prefab '%.*s' is not loaded",
                         PFI_SHOW(pfi_record_name(record)), PFI_SHOW(record->origin->name));
    record->skipped = missing || (parent && parent->skipped);
    pfi_record_place(record);
    return record->fallback ? relate_fallback(self, record, source + 2) : PF_OK;
}

/* `claims` has, for each node number, the last root that accounted for it. */
static pf_status claim(const pfi_record **claims, const pfi_record *root, uint64_t node) {
    if (claims[node] == root)
        return PFI_FAIL_DAMAGED("it has one node of an instance twice");
    claims[node] = root;
    return PF_OK;
}

static pf_status check_members(const pfi_record **claims, const pfi_record *root) {
    for (const pfi_record *member = root->next_member; member; member = member->next_member)
        PFI_TRY(claim(claims, root, member->node));
    const msgpack_object *gone = root->details[PFI_DETAIL_GONE];
    for (uint32_t i = 0; gone && i < gone->via.array.size; i++) {
        const msgpack_object *node = &gone->via.array.ptr[i];
        if (!is_below(node, root->origin->skeleton.node_count) || node->via.u64 == 0)
            return PFI_FAIL_DAMAGED("it removes a node that is not in the skeleton");
        PFI_TRY(claim(claims, root, node->via.u64));
    }
    return PF_OK;
}

static pf_status read_item(pfi_restorer *self, const msgpack_object *packed, pfi_item *item) {
    const msgpack_object *parts = tuple(packed, 3);
    if (!parts || parts[1].type != MSGPACK_OBJECT_STR)
        return PFI_FAIL_DAMAGED("a carried item is no array of an address, a key and a value");
    PFI_TRY(pfi_restore_address(self, parts, &item->subject));
    item->value = &parts[2];
    item->is_carried = true;
    item->detail = PFI_DETAIL_NAME;
    while (item->detail < PFI_DETAILS &&
           !pfi_text_is(pfi_packed_text(&parts[1]), pfi_detail_formats[item->detail].key))
        item->detail++;
    if (item->detail == PFI_DETAILS ||
        item->value->type != pfi_detail_formats[item->detail].type ||
        (item->detail == PFI_DETAIL_DESTROY && !item->subject.node))
        return PFI_FAIL_DAMAGED("a carried item is unknown or mistyped");
    if (item->detail == PFI_DETAIL_DESTROY) {
        item->next_removal = item->subject.record->removals;
        item->subject.record->removals = item;
    }
    return PF_OK;
}

pf_status pfi_restore_read(pfi_restorer *self, const void *bytes, size_t size) {
    PFI_TRY(read_sections(self, bytes, size));
    msgpack_object_array items = self->sections[PFI_SAVE_CARRIED];
    uint32_t count = self->sections[PFI_SAVE_OBJECTS].size, most_nodes = 0;
    pfi_record *records = pfi_arena_allocate(&self->arena, count, sizeof *records);
    self->items = pfi_arena_allocate(&self->arena, items.size, sizeof *self->items);
    if (!records || !self->items)
        return PF_ERROR_MEMORY;
    self->records = records;
    self->records_end = records + count;
    for (uint32_t i = 0; i < self->origin_count; i++)
        if (most_nodes < self->origins[i].skeleton.node_count)
            most_nodes = self->origins[i].skeleton.node_count;
    for (uint32_t i = 0; i < count; i++)
        PFI_TRY(read_record(self, i));
    for (uint32_t i = 0; i < count; i++)
        PFI_TRY(relate(self, i));
    const pfi_record **claims =
        (const pfi_record **)pfi_arena_allocate(&self->arena, most_nodes, sizeof(pfi_record *));
    if (!claims)
        return PF_ERROR_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        if (records[i].origin)
            PFI_TRY(check_members(claims, &records[i]));
        else if (records[i].fallback && records[i].fallback->origin)
            PFI_TRY(check_members(claims, records[i].fallback));
    for (uint32_t i = 0; i < items.size; i++)
        PFI_TRY(read_item(self, &items.ptr[i], &self->items[i]));
    return PF_OK;
}
