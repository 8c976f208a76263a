/* Saving what names objects: references, groups and instructions. */
#include "instance/save/saver.h"

#include <stdlib.h>

static pf_status write_outsider(const pfi_saver *self, pfi_writer *writer, pf_object outside) {
    pf_world *world = self->world;
    const pf_save_desc *desc = self->desc;
    const char *key = desc->key_of ? desc->key_of(desc->user, world, outside) : NULL;
    pfi_text name = pfi_object_name(world, pfi_index(outside)),
             holder = self->holder.id ? pfi_object_name(world, pfi_index(self->holder))
                                      : pfi_text_of("a skipped object");
    if (!key) {
        pfi_warn(self->in_fallbacks ? NULL : pfi_world_log(world), PF_ERROR_NOT_FOUND,
                 (pfi_place){0},
                 "'%.*s' refers to '%.*s', which is outside the save, so that is saved as null",
                 PFI_SHOW(holder), PFI_SHOW(name));
        msgpack_pack_nil(&writer->packer);
        return PF_OK;
    }
    if (!pfi_text_valid(pfi_text_of(key)))
        return PFI_FAIL(PF_ERROR_CALLBACK, "the key for '%.*s' is not UTF-8", PFI_SHOW(name));
    pfi_write_word(writer, key);
    return PF_OK;
}

pf_status pfi_save_reference(void *saver, pfi_writer *writer, pf_object reference, bool keep) {
    const pfi_saver *self = saver;
    const pfi_saved_object *target = pfi_saved_object_of(self, reference);
    (void)keep;
    if (!target) {
        if (pfi_live_chunk(self->world, reference))
            return write_outsider(self, writer, reference);
        msgpack_pack_nil(&writer->packer);
        return PF_OK;
    }
    bool is_pruned = pfi_saved_handle(self, target).id != reference.id;
    if (target->listed && !is_pruned) {
        msgpack_pack_uint32(&writer->packer, target->entry);
        return PF_OK;
    }
    uint32_t index = pfi_index(reference);
    msgpack_pack_array(&writer->packer, 2);
    msgpack_pack_uint32(&writer->packer, target->root->entry);
    msgpack_pack_uint32(&writer->packer, is_pruned
                                             ? pfi_node_of(pfi_chunk_of(self->world, index), index)
                                             : target->node);
    return PF_OK;
}

/* Of items that start with their serial. */
static int by_serial(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

pf_status pfi_save_groups(pfi_saver *self) {
    pfi_joins *joins = &self->joins;
    for (size_t i = 0; self->world->groups.count && i < self->subtree.objects.count; i++)
        PFI_TRY(pfi_groups_list(self->world, self->subtree.objects.items[i].object, joins));
    if (joins->count)
        qsort(joins->items, joins->count, sizeof *joins->items, by_serial);
    size_t runs = 0;
    for (size_t i = 0; i < joins->count; i++)
        runs += i == 0 || joins->items[i].group != joins->items[i - 1].group;
    msgpack_pack_array(&self->section->packer, runs);
    for (size_t at = 0, end = 0; at < joins->count;) {
        while (end < joins->count && joins->items[end].group == joins->items[at].group)
            end++;
        msgpack_pack_array(&self->section->packer, 1 + end - at);
        pfi_write_word(self->section, joins->items[at].group);
        for (; at < end; at++)
            PFI_TRY(pfi_save_reference(self, self->section, joins->items[at].object, false));
    }
    return PF_OK;
}

/* The root of a pruned instance speaks for all of its members. */
static pf_status list_instructions(pfi_saver *self, const pfi_saved_object *object) {
    pf_object handle = pfi_saved_handle(self, object);
    if (!object->pruned)
        return pfi_schedule_list(self->world, handle, &self->instructions);
    const pfi_layout *layout = object->root->version->blueprint->layout;
    for (uint32_t node = 0; !object->node && node < layout->node_count; node++) {
        pf_object member = pfi_layout_object(layout, handle, node);
        if (pfi_live_chunk(self->world, member))
            PFI_TRY(pfi_schedule_list(self->world, member, &self->instructions));
    }
    return PF_OK;
}

pf_status pfi_save_instructions(pfi_saver *self) {
    pfi_scheduled_list *list = &self->instructions;
    pfi_writer *writer = self->section;
    for (size_t i = 0; self->world->schedule.agendas.count && i < self->subtree.objects.count; i++)
        PFI_TRY(list_instructions(self, &self->objects[i]));
    size_t saved = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].type->kind != PF_KIND_POINTER &&
            list->items[i].type->kind != PF_KIND_OPAQUE)
            list->items[saved++] = list->items[i];
    if (saved)
        qsort(list->items, saved, sizeof *list->items, by_serial);
    msgpack_pack_array(&writer->packer, saved);
    for (size_t i = 0; i < saved; i++) {
        const pfi_scheduled *instruction = &list->items[i];
        self->holder = instruction->object;
        msgpack_pack_array(&writer->packer, 5);
        PFI_TRY(pfi_save_reference(self, writer, instruction->object, false));
        msgpack_pack_double(&writer->packer, instruction->delay.earliest);
        msgpack_pack_double(&writer->packer, instruction->delay.latest);
        pfi_write_word(writer, instruction->path);
        PFI_TRY(pfi_encode(&self->encoder, instruction->type, instruction->value));
    }
    return PF_OK;
}
