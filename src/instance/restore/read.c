/* Reading and checking a save's frame, skeletons and table of objects. */
#include "instance/restore/restorer.h"
#include "instance/spawn/spawn.h"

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
    for (size_t i = 0; i < count; i++) {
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

/* The active flag and the traits of a node. */
static bool read_traits(const msgpack_object *node, pfi_traits *traits) {
    const msgpack_object_array *list = &node[3].via.array;
    if (node[2].type != MSGPACK_OBJECT_BOOLEAN || node[3].type != MSGPACK_OBJECT_ARRAY ||
        list->size == 0 || list->size > 1 + PFI_MOST_TRAITS)
        return false;
    traits->count = list->size - 1;
    for (uint32_t i = 0; i < list->size; i++) {
        if (list->ptr[i].type != MSGPACK_OBJECT_POSITIVE_INTEGER)
            return false;
        *(i ? &traits->items[i - 1] : &traits->whole) = list->ptr[i].via.u64;
    }
    return true;
}

static pf_status read_origin(pfi_restorer *self, const msgpack_object *packed,
                             pfi_origin *origin) {
    const msgpack_object *parts = tuple(packed, 3);
    if (!parts || parts[0].type != MSGPACK_OBJECT_STR || parts[1].type != MSGPACK_OBJECT_ARRAY ||
        parts[1].via.array.size == 0 || parts[2].type != MSGPACK_OBJECT_ARRAY)
        return PFI_FAIL_DAMAGED("a prefab lacks its name, its nodes or its ids");
    uint32_t node_count = parts[1].via.array.size, id_count = parts[2].via.array.size;
    pfi_sibling *nodes = pfi_arena_allocate(&self->arena, node_count, sizeof *nodes);
    pfi_id *ids = pfi_arena_allocate(&self->arena, id_count, sizeof *ids);
    bool has_traits = !tuple(parts[1].via.array.ptr, 2);
    pfi_traits *traits = pfi_arena_allocate(&self->arena, node_count, sizeof *traits);
    if (!nodes || !ids || !traits)
        return PF_ERROR_MEMORY;
    for (uint32_t i = 0; i < node_count; i++) {
        const msgpack_object *node = tuple(&parts[1].via.array.ptr[i], has_traits ? 4 : 2);
        if (!node || !(i ? is_below(node, i) : node->type == MSGPACK_OBJECT_NIL) ||
            node[1].type != MSGPACK_OBJECT_STR)
            return PFI_FAIL_DAMAGED("a prefab's node lacks a name, or an earlier parent");
        if (has_traits && !read_traits(node, &traits[i]))
            return PFI_FAIL_DAMAGED("a prefab's node lacks its active flag or its traits");
        nodes[i] = (pfi_sibling){.parent = i ? (uint32_t)node->via.u64 : PFI_NO_NODE,
                                 .name = pfi_packed_text(&node[1])};
    }
    for (uint32_t i = 0; i < id_count; i++) {
        const msgpack_object *id = tuple(&parts[2].via.array.ptr[i], 3);
        if (!id || !is_below(&id[0], node_count) || !is_below(&id[1], node_count) ||
            id[2].type != MSGPACK_OBJECT_STR)
            return PFI_FAIL_DAMAGED("a prefab's id lacks a scope, a node or a name");
        ids[i] =
            (pfi_id){(uint32_t)id[0].via.u64, (uint32_t)id[1].via.u64, pfi_packed_text(&id[2])};
    }
    origin->name = pfi_packed_text(parts);
    origin->skeleton =
        (pfi_skeleton){nodes, node_count, ids, id_count, has_traits ? traits : NULL};
    origin->packed = packed;
    origin->prefab = pfi_catalog_find(pfi_host_of(self->world)->store, origin->name);
    return PF_OK;
}

static pf_status read_details(pfi_record *record, const msgpack_object *details) {
    uint32_t known = 0;
    for (pfi_detail detail = 0; detail < PFI_OBJECT_DETAILS; detail++) {
        const pfi_detail_format *format = &pfi_detail_formats[detail];
        const msgpack_object *value = record->details[detail] =
            pfi_packed_find(details, format->key);
        known +=
            value && value->type == format->type && (detail != PFI_DETAIL_GONE || record->origin);
    }
    if (details->type != MSGPACK_OBJECT_MAP || known != details->via.map.size)
        return PFI_FAIL_DAMAGED("an object has an unknown, repeated or mistyped detail");
    return PF_OK;
}

static pf_status read_record(pfi_restorer *self, uint32_t entry) {
    const msgpack_object *packed = &self->sections[PFI_SAVE_OBJECTS].ptr[entry];
    const msgpack_object *detailed = tuple(packed, 3),
                         *parts = detailed ? detailed : tuple(packed, 2);
    pfi_record *record = &self->records[entry];
    if (!parts)
        return PFI_FAIL_DAMAGED("an object is no array of two or three");
    if (is_below(parts, entry))
        record->parent = &self->records[parts->via.u64];
    else if (parts->type != MSGPACK_OBJECT_NIL)
        return PFI_FAIL_DAMAGED("an object's parent is no earlier object");
    if (is_below(&parts[1], self->sections[PFI_SAVE_PREFABS].size)) {
        record->origin = &self->origins[parts[1].via.u64];
        record->root = record;
    } else if (parts[1].type != MSGPACK_OBJECT_NIL && parts[1].type != MSGPACK_OBJECT_ARRAY) {
        return PFI_FAIL_DAMAGED("an object's prefab is not in the table");
    }
    return detailed ? read_details(record, &parts[2]) : PF_OK;
}

pf_status pfi_restore_address(const pfi_restorer *self, const msgpack_object *packed,
                              pfi_address *address) {
    const msgpack_object *lost = tuple(packed, 3), *part = lost ? lost : tuple(packed, 2),
                         *entry = part ? part : packed;
    if (!is_below(entry, self->sections[PFI_SAVE_OBJECTS].size))
        return PFI_FAIL_DAMAGED("it names an object that is not in the table");
    if (lost && !is_below(&lost[2], self->sections[PFI_SAVE_PREFABS].size))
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
    if (!origin || !origin->skeleton.traits)
        return true;
    const msgpack_object *nodes = origin->packed->via.array.ptr[1].via.array.ptr;
    return nodes[record->node].via.array.ptr[2].via.boolean;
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
        record->in_place = parent && parent->root == root &&
                           parent->node == root->origin->skeleton.nodes[record->node].parent;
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
    if (parent && record->in_place) {
        parent->reordered |= record->node < parent->last_child;
        parent->interleaved |= parent->has_others;
        parent->last_child = record->node;
    } else if (parent) {
        parent->has_others = true;
    }
    return PF_OK;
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
    msgpack_object_array prefabs = self->sections[PFI_SAVE_PREFABS];
    msgpack_object_array items = self->sections[PFI_SAVE_CARRIED];
    uint32_t count = self->sections[PFI_SAVE_OBJECTS].size, most_nodes = 0;
    self->origins = pfi_arena_allocate(&self->arena, prefabs.size, sizeof *self->origins);
    pfi_record *records = pfi_arena_allocate(&self->arena, count, sizeof *records);
    self->items = pfi_arena_allocate(&self->arena, items.size, sizeof *self->items);
    if (!self->origins || !records || !self->items)
        return PF_ERROR_MEMORY;
    self->records = records;
    self->records_end = records + count;
    for (uint32_t i = 0; i < prefabs.size; i++) {
        PFI_TRY(read_origin(self, &prefabs.ptr[i], &self->origins[i]));
        if (most_nodes < self->origins[i].skeleton.node_count)
            most_nodes = self->origins[i].skeleton.node_count;
    }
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
    for (uint32_t i = 0; i < items.size; i++)
        PFI_TRY(read_item(self, &items.ptr[i], &self->items[i]));
    return PF_OK;
}
