/* The serialized strategy: pack the original, unpack it, and build the copy from that alone.
 *
 * A piece is an array of nodes, each [parent, name, active, {type name: fields}]. A reference into
 * the copy is a negative number that gives its piece and node, and any other is its handle. */
#include "clone/cloner.h"

enum {
    NODE_PARENT,
    NODE_NAME,
    NODE_ACTIVE,
    NODE_COMPONENTS,
    NODE_SIZE
};

static pf_status write_ref(void *cloner, pfi_writer *writer, pf_object reference, bool keep) {
    pfi_position position;
    if (pfi_cloner_remaps(cloner, reference, keep, &position))
        msgpack_pack_int64(&writer->packer,
                           -1 - (int64_t)((uint64_t)position.piece << 32 | position.node));
    else
        msgpack_pack_uint64(&writer->packer, pfi_cloner_outside(cloner, reference).id);
    return writer->status;
}

static pf_status read_ref(void *cloner, const msgpack_object *packed, bool keep,
                          pf_object *result) {
    (void)keep;
    if (packed->type == MSGPACK_OBJECT_NEGATIVE_INTEGER) {
        uint64_t place = (uint64_t)(-1 - packed->via.i64);
        *result = pfi_cloner_copy_at(
            cloner, (pfi_position){.piece = (uint32_t)(place >> 32), .node = (uint32_t)place});
    } else {
        result->id = packed->via.u64;
    }
    return PF_OK;
}

static pf_status pack_piece(pfi_cloner *cloner, const pfi_piece *piece) {
    const pfi_layout *layout = piece->pool->layout;
    const pfi_schema *schema = cloner->world->schema;
    pfi_encoder encoder = {.writer = &cloner->writer,
                           .schema = schema,
                           .write_ref = write_ref,
                           .context = cloner,
                           .in_process = true};
    msgpack_packer *packer = &cloner->writer.packer;
    msgpack_pack_array(packer, layout->node_count);
    for (const pfi_node *node = layout->nodes; node < layout->nodes + layout->node_count; node++) {
        msgpack_pack_array(packer, NODE_SIZE);
        msgpack_pack_uint32(packer, node->parent + 1);
        pfi_write_text(&cloner->writer, node->name);
        (node->active ? msgpack_pack_true : msgpack_pack_false)(packer);
        msgpack_pack_map(packer, node->end_cell - node->first_cell);
        for (uint32_t i = node->first_cell; i < node->end_cell; i++) {
            const pfi_type *type = schema->types[layout->cells[i].id];
            pfi_write_text(&cloner->writer, type->name.text);
            PFI_TRY(pfi_encode(&encoder, type, pfi_piece_original(cloner, piece, i)));
        }
    }
    return cloner->writer.status;
}

/* Finds the piece's pool from the structure that was unpacked. */
static pf_status find_pool(pfi_cloner *cloner, pfi_piece *piece) {
    pfi_structure_clear(&cloner->structure);
    for (uint32_t at = 0; at < piece->unpacked.via.array.size; at++) {
        const msgpack_object *node = piece->unpacked.via.array.ptr[at].via.array.ptr;
        const msgpack_object_map *components = &node[NODE_COMPONENTS].via.map;
        PFI_TRY(pfi_structure_add_node(&cloner->structure, (uint32_t)node[NODE_PARENT].via.u64 - 1,
                                       pfi_packed_text(&node[NODE_NAME]),
                                       node[NODE_ACTIVE].via.boolean));
        for (uint32_t i = 0; i < components->size; i++) {
            const pfi_type *type = pfi_schema_component_named(
                cloner->world->schema, pfi_packed_text(&components->ptr[i].key));
            PFI_TRY(type ? pfi_structure_add_type(&cloner->structure, type->id)
                         : PF_ERROR_NOT_FOUND);
        }
    }
    /* After a merge, a lookup may give another pool than the other strategies use. */
    if (pfi_layout_has_structure(piece->pool->layout, &cloner->structure))
        return PF_OK;
    pfi_pool *pool =
        pfi_pool_of_structure(cloner->world, &cloner->structure, piece->pool->blueprint);
    if (!pool)
        return pfi_failure();
    piece->pool = pool;
    return PF_OK;
}

static pf_status begin(pfi_cloner *cloner) {
    pfi_writer_clear(&cloner->writer);
    msgpack_pack_array(&cloner->writer.packer, cloner->pieces.count);
    for (size_t i = 0; i < cloner->pieces.count; i++)
        PFI_TRY(pack_piece(cloner, &cloner->pieces.items[i]));
    msgpack_object pieces;
    pfi_reader_clear(&cloner->reader);
    PFI_TRY(pfi_read(&cloner->reader, cloner->writer.bytes.items, cloner->writer.bytes.count,
                     &pieces));
    for (size_t i = 0; i < cloner->pieces.count; i++) {
        cloner->pieces.items[i].unpacked = pieces.via.array.ptr[i];
        PFI_TRY(find_pool(cloner, &cloner->pieces.items[i]));
    }
    return PF_OK;
}

static pf_status fill(pfi_cloner *cloner, const pfi_piece *piece) {
    pf_world *world = cloner->world;
    const pfi_layout *layout = piece->pool->layout;
    pfi_decoder decoder = {.heap = &world->heap,
                           .read_ref = read_ref,
                           .context = cloner,
                           .log = &world->registry->log,
                           .in_process = true};
    pf_status status = PF_OK;
    uint32_t made = 0;
    for (uint32_t at = 0; status == PF_OK && at < layout->node_count; at++) {
        const msgpack_object *node = piece->unpacked.via.array.ptr[at].via.array.ptr;
        const msgpack_object_map *components = &node[NODE_COMPONENTS].via.map;
        for (uint32_t i = 0; status == PF_OK && i < components->size; i++) {
            const pfi_type *type = world->schema->types[layout->cells[made].id];
            void *value = piece->to + layout->cells[made].offset;
            status = pfi_value_init(&world->heap, type, value);
            if (status == PF_OK) {
                made++;
                status = pfi_decode(&decoder, type, value, &components->ptr[i].val);
            }
        }
    }
    if (status != PF_OK)
        pfi_release_cells(world, layout, piece->to, made);
    return status;
}

const pfi_strategy pfi_serialized = {"serialized", begin, fill};
