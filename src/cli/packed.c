/* Reading MessagePack one item at a time. */
#include "cli/packed.h"

#include "codec/codec.h"

bool cli_packed_next(pfi_text *bytes, msgpack_object *item) {
    if (bytes->length == 0)
        return false;
    pfi_header header = pfi_header_read(bytes->data, bytes->length);
    if (header.size == 0 || pfi_header_body(header) > bytes->length - header.size)
        return false;
    size_t size = header.size + (size_t)pfi_header_body(header);
    uint32_t count = (uint32_t)header.number;
    if (header.family == PFI_FAMILY_MAP)
        *item = (msgpack_object){MSGPACK_OBJECT_MAP, {.map = {count, NULL}}};
    else if (header.family == PFI_FAMILY_ARRAY)
        *item = (msgpack_object){MSGPACK_OBJECT_ARRAY, {.array = {count, NULL}}};
    else if (header.family == PFI_FAMILY_TEXT)
        *item = (msgpack_object){MSGPACK_OBJECT_STR, {.str = {count, bytes->data + header.size}}};
    else if (header.family == PFI_FAMILY_BINARY)
        *item = (msgpack_object){MSGPACK_OBJECT_BIN, {.bin = {count, bytes->data + header.size}}};
    /* Only a container would take memory from the zone. */
    else if (msgpack_unpack(bytes->data, size, NULL, &(msgpack_zone){0}, item) !=
             MSGPACK_UNPACK_SUCCESS)
        *item = (msgpack_object){.type = MSGPACK_OBJECT_NIL};
    *bytes = (pfi_text){bytes->data + size, bytes->length - size};
    return true;
}

uint64_t cli_packed_members(const msgpack_object *item) {
    if (item->type == MSGPACK_OBJECT_MAP)
        return 2 * (uint64_t)item->via.map.size;
    return item->type == MSGPACK_OBJECT_ARRAY ? item->via.array.size : 0;
}

bool cli_packed_skip(pfi_text *bytes, uint64_t *left) {
    msgpack_object item;
    while (*left > 0 && cli_packed_next(bytes, &item))
        *left = *left - 1 + cli_packed_members(&item);
    return *left == 0;
}
