/* Keeping what restores left out, and copying it from one save's addresses to another's. */
#include "instance/format/format.h"

pfi_carried *pfi_carried_create(const pf_allocator *allocator) {
    pfi_carried *carried = pfi_allocate_zeroed(allocator, 1, sizeof *carried);
    if (!carried || !(carried->users = pfi_allocate(allocator, sizeof *carried->users))) {
        pfi_release(allocator, carried);
        return NULL;
    }
    atomic_init(carried->users, 1);
    pfi_writer_init(&carried->bytes, allocator);
    return carried;
}

void pfi_carried_free(pfi_carried *carried) {
    while (carried) {
        const pf_allocator *allocator = carried->bytes.allocator;
        pfi_carried *next = carried->next;
        if (atomic_fetch_sub(carried->users, 1) == 1) {
            pfi_writer_free(&carried->bytes);
            pfi_release(allocator, carried->prefabs.items);
            pfi_release(allocator, carried->addresses.items);
            pfi_release(allocator, carried->objects.items);
            pfi_release(allocator, carried->items.items);
            pfi_release(allocator, carried->companions.items);
            pfi_release(allocator, (void *)carried->users);
        }
        pfi_release(allocator, carried);
        carried = next;
    }
}

pf_status pfi_carried_share(const pfi_carried *carried, pfi_carried **result) {
    *result = NULL;
    for (pfi_carried **link = result; carried; carried = carried->next, link = &(*link)->next) {
        *link = pfi_allocate(carried->bytes.allocator, sizeof **link);
        if (!*link) {
            pfi_carried_free(*result);
            return PF_ERROR_MEMORY;
        }
        **link = *carried;
        (*link)->next = NULL;
        atomic_fetch_add(carried->users, 1);
    }
    return PF_OK;
}

bool pfi_carried_same(const pfi_carried *a, const pfi_carried *b) {
    for (; a && b && a->users == b->users && a->streamed == b->streamed; a = a->next)
        b = b->next;
    return !a && !b;
}

bool pfi_carried_has_companion(const pf_world *world, const pfi_carried *carried) {
    for (size_t i = 0; i < carried->companions.count; i++)
        if (pfi_live_chunk(world, carried->companions.items[i]))
            return true;
    return false;
}

/* Whatever else it holds hangs from the objects that were restored with it. */
static bool is_needed(const pf_world *world, pfi_carried *carried, bool was_empty) {
    if (carried->companions.count ? pfi_carried_has_companion(world, carried) : !was_empty)
        return true;
    carried->streamed = true;
    for (size_t i = 0; i < carried->items.count; i++)
        if (pfi_live_chunk(world, carried->items.items[i].subject.object))
            return true;
    for (size_t i = 0; i < carried->objects.count; i++)
        if (!carried->objects.items[i].is_top &&
            pfi_live_chunk(world, carried->objects.items[i].parent.object))
            return true;
    return false;
}

void pfi_carried_renew(const pf_world *world, pfi_carried **list, pfi_carried *added,
                       bool was_empty) {
    while (*list) {
        pfi_carried *carried = *list;
        if (is_needed(world, carried, was_empty)) {
            list = &carried->next;
            continue;
        }
        *list = carried->next;
        carried->next = NULL;
        pfi_carried_free(carried);
    }
    *list = added;
}

static pf_status write_handle(void *context, pfi_writer *writer, pf_object reference, bool keep) {
    (void)context;
    (void)keep;
    msgpack_pack_uint64(&writer->packer, reference.id);
    return PF_OK;
}

pf_status pfi_fingerprint(const pf_world *world, const pfi_type *type, const void *value,
                          uint64_t *result) {
    pfi_writer writer;
    pfi_writer_init(&writer, world->allocator);
    pf_status status = pfi_encode(
        &(pfi_encoder){.writer = &writer, .schema = world->schema, .write_ref = write_handle},
        type, value);
    *result = pfi_hash_bytes(writer.bytes.items, writer.bytes.count);
    pfi_writer_free(&writer);
    return status;
}

/* A key that has become null is written as the encoder writes one. */
static pf_status copy_reference(pfi_writer *writer, const msgpack_object_ext *reference,
                                const pfi_readdresser *readdresser, bool is_key) {
    pfi_reader reader = {0};
    pfi_writer body;
    msgpack_object target;
    pfi_writer_init(&body, writer->allocator);
    pf_status status = pfi_read(&reader, reference->ptr, reference->size, &target);
    if (status == PF_OK &&
        (target.type == MSGPACK_OBJECT_NIL || target.type == MSGPACK_OBJECT_STR))
        msgpack_pack_object(&body.packer, target);
    else if (status == PF_OK)
        status = readdresser->write(readdresser->context, &body, &target);
    status = status == PF_OK ? body.status : status;
    if (status == PF_OK && !(is_key && (uint8_t)*body.bytes.items == PFI_PACKED_NIL))
        msgpack_pack_ext(&writer->packer, body.bytes.count, PFI_EXTENSION_REF);
    pfi_write_raw(writer, body.bytes.items, body.bytes.count);
    pfi_writer_free(&body);
    pfi_reader_free(&reader);
    return status;
}

static pf_status copy(pfi_writer *writer, const msgpack_object *packed,
                      const pfi_readdresser *readdresser, bool is_key) {
    if (packed->type == MSGPACK_OBJECT_EXT && packed->via.ext.type == PFI_EXTENSION_REF)
        return copy_reference(writer, &packed->via.ext, readdresser, is_key);
    if (packed->type == MSGPACK_OBJECT_ARRAY) {
        msgpack_pack_array(&writer->packer, packed->via.array.size);
        for (uint32_t i = 0; i < packed->via.array.size; i++)
            PFI_TRY(copy(writer, &packed->via.array.ptr[i], readdresser, false));
    } else if (packed->type == MSGPACK_OBJECT_MAP) {
        msgpack_pack_map(&writer->packer, packed->via.map.size);
        for (uint32_t i = 0; i < packed->via.map.size; i++) {
            PFI_TRY(copy(writer, &packed->via.map.ptr[i].key, readdresser, true));
            PFI_TRY(copy(writer, &packed->via.map.ptr[i].val, readdresser, false));
        }
    } else {
        msgpack_pack_object(&writer->packer, *packed);
    }
    return PF_OK;
}

pf_status pfi_copy_readdressed(pfi_writer *writer, const msgpack_object *packed,
                               const pfi_readdresser *readdresser) {
    PFI_TRY(copy(writer, packed, readdresser, false));
    return writer->status;
}
