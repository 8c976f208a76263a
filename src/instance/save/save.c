/* Saving: choosing the objects, and putting the sections together. */
#include "instance/save/saver.h"

/* More than the magic, the keys and the checksum take. */
#define FRAME_BYTES 256U

static pf_status check_roots(const pf_world *world, const pf_save_desc *desc, pfi_table *seen) {
    if (desc->root_count == 0)
        return PF_OK;
    for (const pf_object *root = desc->roots; root < desc->roots + desc->root_count; root++) {
        PFI_TRY(pfi_world_check(world, *root));
        PFI_TRY(pfi_table_insert(world->allocator, seen, pfi_hash_word(root->id), (void *)root));
    }
    for (const pf_object *root = desc->roots; root < desc->roots + desc->root_count; root++) {
        for (uint32_t index = pfi_index(*root); index;
             index = pfi_next_in_tree(world, pfi_index(*root), index)) {
            pf_object object = pfi_handle(world, index);
            const void *found = pfi_table_at(seen, pfi_hash_word(object.id));
            if (found && found != root)
                return PFI_FAIL(PF_ERROR_ARGUMENT,
                                "the root '%.*s' is given twice, or lies inside another",
                                PFI_SHOW(pfi_object_name(world, index)));
        }
    }
    return PF_OK;
}

static pf_status index_objects(pfi_saver *self) {
    const pf_world *world = self->world;
    const pf_save_desc *desc = self->desc;
    if (desc->partial) {
        pfi_table seen = {0};
        pf_status status = check_roots(world, desc, &seen);
        pfi_table_free(world->allocator, &seen);
        PFI_TRY(status);
        return pfi_save_index(self, desc->roots, desc->root_count);
    }
    PFI_ARRAY(pf_object) roots = {0};
    pf_status status = PF_OK;
    for (uint32_t index = 0; status == PF_OK && (index = pfi_next_root(world, index)) != 0;)
        status = PFI_PUSH(world->allocator, &roots, pfi_handle(world, index));
    if (status == PF_OK)
        status = pfi_save_index(self, roots.items, roots.count);
    PFI_ARRAY_FREE(world->allocator, &roots);
    return status;
}

static pf_status write_save(pfi_saver *self, pfi_writer *file) {
    static pf_status (*const sections[PFI_SAVE_SECTIONS])(pfi_saver *) = {
        pfi_save_prefabs, pfi_save_objects, pfi_save_groups, pfi_save_instructions,
        pfi_save_carried};
    PFI_TRY(index_objects(self));
    PFI_TRY(pfi_save_choose_entries(self));
    /* The prefabs come last, since the other sections say which carried ones are in use. */
    for (size_t i = 1; i <= PFI_SAVE_SECTIONS; i++) {
        self->encoder.writer = self->section = &self->sections[i % PFI_SAVE_SECTIONS];
        PFI_TRY(sections[i % PFI_SAVE_SECTIONS](self));
        PFI_TRY(self->section->status);
    }
    size_t total = FRAME_BYTES;
    for (size_t i = 0; i < PFI_SAVE_SECTIONS; i++)
        total += self->sections[i].bytes.count;
    PFI_TRY(PFI_RESERVE(file->allocator, &file->bytes, total));
    pfi_container_write_start(file, &pfi_save_format);
    for (size_t i = 0; i < PFI_SAVE_SECTIONS; i++) {
        size_t size = self->sections[i].bytes.count;
        if (size > UINT32_MAX)
            return PFI_FAIL(PF_ERROR_LIMIT, "%zu bytes of %s are too many for one save", size,
                            pfi_save_section_keys[i]);
        pfi_write_word(file, pfi_save_section_keys[i]);
        msgpack_pack_bin(&file->packer, size);
        pfi_write_raw(file, self->sections[i].bytes.items, size);
        PFI_TRY(file->status);
    }
    pfi_checksum_tables tables;
    pfi_checksum_tables_fill(&tables);
    pfi_container_write_checksum(file, &tables);
    return file->status;
}

pf_status pf_world_save(pf_world *world, pf_sink sink, const pf_save_desc *desc) {
    static const pf_save_desc whole_world;
    PFI_TRY(pfi_world_check_exclusive(world));
    desc = desc ? desc : &whole_world;
    if (!sink.write)
        return PFI_FAIL_NULL("the sink's function");
    if (!desc->roots && desc->root_count)
        return PFI_FAIL_NULL("roots");
    if (desc->roots && !desc->partial)
        return PFI_FAIL(PF_ERROR_ARGUMENT, "to save only `roots`, set `partial` too");
    pfi_world_sync(world);
    pfi_saver self = {.world = world,
                      .desc = desc,
                      .subtree = {.world = world, .arena = {.allocator = world->allocator}}};
    self.encoder = (pfi_encoder){.schema = world->schema,
                                 .write_ref = pfi_save_reference,
                                 .context = &self,
                                 .in_save = true};
    pfi_writer file;
    pfi_writer_init(&file, world->allocator);
    for (size_t i = 0; i < PFI_SAVE_SECTIONS; i++)
        pfi_writer_init(&self.sections[i], world->allocator);
    world->frozen++;
    pf_status status = write_save(&self, &file);
    if (status == PF_OK && !sink.write(sink.user, file.bytes.items, file.bytes.count))
        status = PFI_FAIL(PF_ERROR_IO, "the save could not be written: the sink refused it");
    world->frozen--;
    if (status == PF_OK)
        pfi_save_note_streamed(&self);
    pfi_writer_free(&file);
    for (size_t i = 0; i < PFI_SAVE_SECTIONS; i++)
        pfi_writer_free(&self.sections[i]);
    pfi_reader_free(&self.reader);
    PFI_ARRAY_FREE(world->allocator, &self.joins);
    PFI_ARRAY_FREE(world->allocator, &self.instructions);
    PFI_ARRAY_FREE(world->allocator, &self.carried_prefabs);
    pfi_table_free(world->allocator, &self.versions);
    pfi_table_free(world->allocator, &self.pruned);
    pfi_table_free(world->allocator, &self.claimed);
    PFI_ARRAY_FREE(world->allocator, &self.prefabs);
    pfi_subtree_index_free(&self.subtree);
    return status;
}
