/* Putting what earlier restores left out into a save. */
#include "instance/save/saver.h"
#include "instance/spawn/spawn.h"

/* Where this save puts the things of one restore. */
typedef struct pfi_saved_carried {
    struct pfi_saved_carried *next;
    pfi_saver *saver;
    pfi_carried *carried;
    uint32_t *entries; /* by skipped object; PFI_NO_NODE for one that is not in this save */
    uint32_t *prefabs; /* the same, until it is first used */
    uint32_t *first_absent, *next_absent; /* by skipped object: the members that are not */
} saved_carried;

static bool is_saved(const saved_carried *self, pfi_carried_address address) {
    return address.skipped ? self->entries[address.skipped - 1] != PFI_NO_NODE
                           : pfi_saved_object_of(self->saver, address.object) != NULL;
}

/* `address` is saved, and listed. */
static uint32_t entry_of(const saved_carried *self, pfi_carried_address address) {
    return address.skipped ? self->entries[address.skipped - 1]
                           : pfi_saved_object_of(self->saver, address.object)->entry;
}

/* Never just some of them, or two saves would each have the skipped roots. */
static bool takes_companions(const pfi_saver *saver, const pfi_carried *carried) {
    bool any = false;
    for (size_t i = 0; i < carried->companions.count; i++) {
        if (!pfi_live_chunk(saver->world, carried->companions.items[i]))
            continue;
        if (!pfi_saved_object_of(saver, carried->companions.items[i]))
            return false;
        any = true;
    }
    return any;
}

static void choose_objects(saved_carried *self) {
    const pfi_carried *carried = self->carried;
    bool with_companions = takes_companions(self->saver, carried),
         has_left = carried->streamed && !pfi_carried_has_companion(self->saver->world, carried);
    for (size_t i = 0; i < carried->objects.count; i++) {
        const pfi_skipped_object *object = &carried->objects.items[i];
        bool has_parent = object->parent.skipped || object->parent.object.id;
        bool follows_parent =
            has_parent ? is_saved(self, object->parent) : !self->saver->desc->partial;
        if (object->is_top ? with_companions || (follows_parent && !has_left) : follows_parent)
            self->entries[i] = 0;
        pfi_saved_object *parent = pfi_saved_object_of(self->saver, object->parent.object);
        if (parent && self->entries[i] == 0)
            parent->listed = true;
    }
}

pf_status pfi_save_choose_carried(pfi_saver *saver) {
    pfi_arena *arena = &saver->subtree.arena;
    saved_carried **end = &saver->carried;
    for (pfi_carried *carried = pfi_host_of(saver->world)->carried; carried;
         carried = carried->next) {
        saved_carried *self = *end = pfi_arena_allocate(arena, 1, sizeof *self);
        if (!self)
            return PF_ERROR_MEMORY;
        size_t count = carried->objects.count;
        *self = (saved_carried){.saver = saver,
                                .carried = carried,
                                .entries = pfi_no_nodes(arena, count),
                                .prefabs = pfi_no_nodes(arena, carried->prefabs.count),
                                .first_absent = pfi_no_nodes(arena, count),
                                .next_absent = pfi_no_nodes(arena, count)};
        if (!self->entries || !self->prefabs || !self->first_absent || !self->next_absent)
            return PF_ERROR_MEMORY;
        choose_objects(self);
        end = &self->next;
    }
    return PF_OK;
}

void pfi_save_number_carried(pfi_saver *saver) {
    for (saved_carried *self = saver->carried; self; self = self->next) {
        for (uint32_t i = 0; i < self->carried->objects.count; i++) {
            uint32_t root = self->carried->objects.items[i].root;
            if (self->entries[i] != PFI_NO_NODE) {
                self->entries[i] = saver->entry_count++;
            } else if (root) {
                self->next_absent[i] = self->first_absent[root - 1];
                self->first_absent[root - 1] = i;
            }
        }
    }
}

static pfi_text bytes_of(const saved_carried *self, pfi_span span) {
    return (pfi_text){self->carried->bytes.bytes.items + span.start, span.size};
}

static pf_status write_prefab(const saved_carried *self, pfi_writer *writer, uint32_t prefab) {
    pfi_saver *saver = self->saver;
    if (self->prefabs[prefab] == PFI_NO_NODE) {
        self->prefabs[prefab] = (uint32_t)(saver->prefabs.count + saver->carried_prefabs.count);
        PFI_TRY(PFI_PUSH(saver->world->allocator, &saver->carried_prefabs,
                         bytes_of(self, self->carried->prefabs.items[prefab])));
    }
    msgpack_pack_uint32(&writer->packer, self->prefabs[prefab]);
    return PF_OK;
}

static pf_status write_address(const saved_carried *self, pfi_writer *writer,
                               pfi_carried_address address) {
    if (address.object.id && !address.node)
        return pfi_save_reference(self->saver, writer, address.object, false);
    if (!is_saved(self, address)) {
        msgpack_pack_nil(&writer->packer);
        return PF_OK;
    }
    if (address.node)
        msgpack_pack_array(&writer->packer, 3);
    msgpack_pack_uint32(&writer->packer, entry_of(self, address));
    if (!address.node)
        return PF_OK;
    msgpack_pack_uint32(&writer->packer, address.node);
    return write_prefab(self, writer, address.prefab);
}

static pf_status readdress(void *context, pfi_writer *writer, const msgpack_object *position) {
    const saved_carried *self = context;
    return write_address(self, writer, self->carried->addresses.items[position->via.u64]);
}

static pf_status unpack(const saved_carried *self, pfi_span span, msgpack_object *packed) {
    pfi_reader_clear(&self->saver->reader);
    return pfi_read(&self->saver->reader, bytes_of(self, span).data, span.size, packed);
}

static pf_status write_detail(saved_carried *self, pfi_detail detail, pfi_span value) {
    msgpack_object packed;
    pfi_save_detail_key(self->saver, detail);
    PFI_TRY(unpack(self, value, &packed));
    return pfi_copy_readdressed(self->saver->section, &packed,
                                &(pfi_readdresser){readdress, self});
}

/* A member that went with a destroyed parent is gone too. */
static pf_status write_gone(const saved_carried *self, size_t root, pfi_growing_map *details) {
    pfi_span span = self->carried->objects.items[root].details[PFI_DETAIL_GONE];
    msgpack_packer *packer = &self->saver->section->packer;
    msgpack_object gone = {0};
    if (span.size)
        PFI_TRY(unpack(self, span, &gone));
    size_t count = gone.via.array.size;
    for (uint32_t i = self->first_absent[root]; i != PFI_NO_NODE; i = self->next_absent[i])
        count++;
    if (!count)
        return PF_OK;
    details->count++;
    pfi_save_detail_key(self->saver, PFI_DETAIL_GONE);
    msgpack_pack_array(packer, count);
    for (uint32_t i = 0; i < gone.via.array.size; i++)
        msgpack_pack_object(packer, gone.via.array.ptr[i]);
    for (uint32_t i = self->first_absent[root]; i != PFI_NO_NODE; i = self->next_absent[i])
        msgpack_pack_uint32(packer, self->carried->objects.items[i].node);
    return PF_OK;
}

static pf_status write_object(saved_carried *self, size_t position) {
    pfi_skipped_object object = self->carried->objects.items[position];
    pfi_writer *writer = self->saver->section;
    msgpack_pack_array(&writer->packer, 3);
    pfi_save_number(self->saver,
                    is_saved(self, object.parent) ? entry_of(self, object.parent) : PFI_NO_NODE);
    if (object.prefab != PFI_NO_NODE) {
        PFI_TRY(write_prefab(self, writer, object.prefab));
    } else if (object.root && self->entries[object.root - 1] != PFI_NO_NODE) {
        msgpack_pack_array(&writer->packer, 2);
        pfi_save_number(self->saver, self->entries[object.root - 1]);
        pfi_save_number(self->saver, object.node);
    } else {
        msgpack_pack_nil(&writer->packer);
        if (!object.details[PFI_DETAIL_NAME].size)
            object.details[PFI_DETAIL_NAME] = object.name;
        if (!object.details[PFI_DETAIL_ACTIVE].size)
            object.details[PFI_DETAIL_ACTIVE] = object.active;
    }
    pfi_growing_map details = pfi_write_map_begin(writer);
    PFI_TRY(write_gone(self, position, &details));
    for (pfi_detail detail = PFI_DETAIL_REST; detail < PFI_OBJECT_DETAILS; detail++) {
        details.count += object.details[detail].size > 0;
        if (object.details[detail].size)
            PFI_TRY(write_detail(self, detail, object.details[detail]));
    }
    pfi_write_map_end(writer, details);
    return PF_OK;
}

pf_status pfi_save_skipped_objects(pfi_saver *saver) {
    saver->holder = (pf_object){0};
    for (saved_carried *self = saver->carried; self; self = self->next)
        for (size_t i = 0; i < self->carried->objects.count; i++)
            if (self->entries[i] != PFI_NO_NODE)
                PFI_TRY(write_object(self, i));
    return PF_OK;
}

/* Leaves the item without a value if the game has since made it void. */
static pf_status bring_up_to_date(const saved_carried *self, pfi_carried_item *item) {
    const pf_world *world = self->saver->world;
    if (!is_saved(self, item->subject)) {
        item->value.size = 0;
        return PF_OK;
    }
    if (!item->component)
        return PF_OK;
    const uint8_t *component =
        pfi_component(world, pfi_index(item->subject.object), item->component->id);
    if (!component || !pfi_type_same(item->component, world->schema->types[item->component->id])) {
        item->value.size = 0;
        return PF_OK;
    }
    uint64_t now = item->fingerprint;
    if (item->field)
        PFI_TRY(pfi_fingerprint(world, item->field, component + item->offset, &now));
    if (now != item->fingerprint) {
        item->detail = PFI_DETAIL_INSERT;
        item->value = item->dropped;
    }
    return PF_OK;
}

/* Only counts them unless `writes`. */
static pf_status write_items(pfi_saver *saver, bool writes, size_t *count) {
    for (saved_carried *self = saver->carried; self; self = self->next) {
        for (size_t i = 0; i < self->carried->items.count; i++) {
            pfi_carried_item item = self->carried->items.items[i];
            PFI_TRY(bring_up_to_date(self, &item));
            *count += item.value.size > 0;
            if (!item.value.size || !writes)
                continue;
            saver->holder = item.subject.object;
            msgpack_pack_array(&saver->section->packer, 3);
            PFI_TRY(write_address(self, saver->section, item.subject));
            PFI_TRY(write_detail(self, item.detail, item.value));
        }
    }
    return PF_OK;
}

pf_status pfi_save_carried(pfi_saver *saver) {
    size_t count = 0;
    PFI_TRY(write_items(saver, false, &count));
    msgpack_pack_array(&saver->section->packer, count);
    return write_items(saver, true, &count);
}

void pfi_save_note_streamed(const pfi_saver *saver) {
    for (saved_carried *self = saver->carried; saver->desc->partial && self; self = self->next)
        self->carried->streamed |= takes_companions(saver, self->carried);
}
