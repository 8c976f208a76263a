/* Saving the table of prefabs, with their skeletons. */
#include "instance/save/saver.h"
#include "instance/spawn/spawn.h"

/* A blueprint's nodes and ids as a save has them. */
typedef struct pfi_packed_skeleton {
    size_t size;
    char bytes[];
} pfi_packed_skeleton;

const pfi_saved_version *pfi_save_version_of(pfi_saver *self, pf_blueprint *blueprint) {
    const pf_allocator *allocator = self->world->allocator;
    uint64_t hash = pfi_hash_word((uintptr_t)blueprint);
    pfi_saved_version *version = pfi_table_at(&self->versions, hash);
    if (version)
        return version;
    version = pfi_arena_allocate(&self->subtree.arena, 1, sizeof *version);
    if (!version || pfi_table_insert(allocator, &self->versions, hash, version) != PF_OK)
        return NULL;
    *version = (pfi_saved_version){
        blueprint,
        pfi_catalog_find_spawnable(pfi_host_of(self->world)->store, blueprint->prefab->name),
        (uint32_t)self->prefabs.count, pfi_prefab_is_captured(blueprint)};
    return !version->prefab || PFI_PUSH(allocator, &self->prefabs, version) == PF_OK ? version
                                                                                     : NULL;
}

static pf_status write_skeleton(pfi_saver *self, const pf_blueprint *blueprint) {
    pfi_writer *writer = self->section;
    pfi_skeleton skeleton;
    PFI_TRY(pfi_skeleton_of(&self->subtree.arena, blueprint, &skeleton));
    msgpack_pack_array(&writer->packer, skeleton.node_count);
    for (uint32_t node = 0; node < skeleton.node_count; node++) {
        const pfi_traits *traits = &skeleton.traits[node];
        uint32_t count = node ? traits->count : 0;
        msgpack_pack_array(PFI_PACKER(writer), 4);
        pfi_save_number(self, skeleton.nodes[node].parent);
        pfi_write_text(writer, skeleton.nodes[node].name);
        pfi_write_flag(writer, blueprint->layout->nodes[node].active);
        msgpack_pack_array(PFI_PACKER(writer), 1 + count);
        msgpack_pack_uint64(PFI_PACKER(writer), traits->whole);
        for (uint32_t i = 0; i < count; i++)
            msgpack_pack_uint64(PFI_PACKER(writer), traits->items[i]);
    }
    msgpack_pack_array(&writer->packer, skeleton.id_count);
    for (size_t id = 0; id < skeleton.id_count; id++) {
        msgpack_pack_array(PFI_PACKER(writer), 3);
        pfi_save_number(self, skeleton.ids[id].scope);
        pfi_save_number(self, skeleton.ids[id].node);
        pfi_write_text(writer, skeleton.ids[id].name);
    }
    return writer->status;
}

/* Worlds on other threads may be doing the same, and all get the same bytes. */
static pf_status keep_skeleton(pf_blueprint *blueprint, const char *bytes, size_t size) {
    pfi_packed_skeleton *packed = pfi_allocate(blueprint->heap.allocator, sizeof *packed + size),
                        *none = NULL;
    if (!packed)
        return PF_ERROR_MEMORY;
    packed->size = size;
    memcpy(packed->bytes, bytes, size);
    if (!atomic_compare_exchange_strong(&blueprint->skeleton, &none, packed))
        pfi_release(blueprint->heap.allocator, packed);
    return PF_OK;
}

static pf_status write_prefab(pfi_saver *self, const pfi_saved_version *version) {
    pfi_writer *writer = self->section;
    msgpack_pack_array(&writer->packer, 3);
    pfi_write_text(writer, version->prefab->name);
    const pfi_packed_skeleton *packed = atomic_load(&version->blueprint->skeleton);
    if (packed) {
        pfi_write_raw(writer, packed->bytes, packed->size);
        return PF_OK;
    }
    size_t start = writer->bytes.count;
    PFI_TRY(write_skeleton(self, version->blueprint));
    return keep_skeleton(version->blueprint, writer->bytes.items + start,
                         writer->bytes.count - start);
}

pf_status pfi_save_prefabs(pfi_saver *self) {
    msgpack_pack_array(&self->section->packer, self->prefabs.count + self->carried_prefabs.count);
    for (size_t i = 0; i < self->prefabs.count; i++)
        PFI_TRY(write_prefab(self, self->prefabs.items[i]));
    for (size_t i = 0; i < self->carried_prefabs.count; i++)
        pfi_write_raw(self->section, self->carried_prefabs.items[i].data,
                      self->carried_prefabs.items[i].length);
    return PF_OK;
}
