/* Writing a pack, whose bytes depend on nothing but the store's contents. */
#include "store/pack/pack.h"

#define PIECE_SIZE ((size_t)64 << 10)

static pf_status check_size(const pfi_source *source) {
    if (source->size <= UINT32_MAX)
        return PF_OK;
    return PFI_FAIL_AT(PF_ERROR_LIMIT, (pfi_place){.file = source->file},
                       "a document of %zu bytes is too large for a pack", source->size);
}

static void write_binary(pfi_writer *writer, const pfi_source *source) {
    msgpack_pack_bin(&writer->packer, source->size);
    pfi_write_raw(writer, source->bytes, source->size);
}

static pf_status write_entry(pfi_writer *writer, const pfi_checksum_tables *tables,
                             const pfi_stored_prefab *prefab) {
    const pfi_source *source = prefab->source;
    PFI_TRY(check_size(source));
    if (pfi_prefab_name_check(prefab->name) != PF_OK) {
        pfi_error_place((pfi_place){.file = source->file});
        return PF_ERROR_ARGUMENT;
    }
    msgpack_pack_array(&writer->packer, PFI_PACK_INDEX_FIELDS);
    pfi_write_text(writer, prefab->name);
    msgpack_pack_uint32(&writer->packer, (uint32_t)source->size);
    msgpack_pack_uint32(&writer->packer, pfi_checksum(tables, source->bytes, source->size));
    msgpack_pack_array(&writer->packer, prefab->alias_count);
    for (size_t i = 0; i < prefab->alias_count; i++)
        pfi_write_text(writer, prefab->aliases[i]);
    return PF_OK;
}

static pf_status write_head(pfi_writer *writer, const pfi_contents *contents) {
    pfi_checksum_tables tables;
    pfi_checksum_tables_fill(&tables);
    PFI_TRY(check_size(contents->types));
    pfi_container_write_start(writer, &PFI_PACK_FORMAT);
    pfi_write_word(writer, "types");
    write_binary(writer, contents->types);
    pfi_write_word(writer, "index");
    msgpack_pack_array(&writer->packer, contents->count);
    for (size_t i = 0; i < contents->count; i++)
        PFI_TRY(write_entry(writer, &tables, &contents->prefabs[i]));
    pfi_container_write_checksum(writer, &tables);
    return PF_OK;
}

static pf_status flush(pfi_writer *writer, pf_sink sink) {
    PFI_TRY(writer->status);
    if (!sink.write(sink.user, writer->bytes.items, writer->bytes.count))
        return PFI_FAIL(PF_ERROR_IO, "the pack could not be written: the sink refused it");
    pfi_writer_clear(writer);
    return PF_OK;
}

static pf_status write_pack(pfi_writer *writer, const pfi_contents *contents, pf_sink sink) {
    PFI_TRY(write_head(writer, contents));
    pfi_write_word(writer, "prefabs");
    msgpack_pack_array(&writer->packer, contents->count);
    for (size_t i = 0; i < contents->count; i++) {
        if (writer->bytes.count >= PIECE_SIZE)
            PFI_TRY(flush(writer, sink));
        write_binary(writer, contents->prefabs[i].source);
    }
    return flush(writer, sink);
}

pf_status pf_store_write_pack(pf_store *store, pf_sink sink, const pf_pack_desc *desc) {
    if (!sink.write)
        return PFI_FAIL_NULL("the sink's function");
    pfi_contents contents;
    PFI_TRY(desc && desc->patch ? pfi_contents_take_patch(store, &contents)
                                : pfi_contents_take(store, &contents));
    pfi_writer writer;
    pfi_writer_init(&writer, contents.arena.allocator);
    pf_status status = write_pack(&writer, &contents, sink);
    pfi_writer_free(&writer);
    pfi_contents_free(&contents);
    return status;
}
