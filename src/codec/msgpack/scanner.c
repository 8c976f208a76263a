/* Reading MessagePack one item at a time, as it arrives. */
#include "codec/msgpack/msgpack.h"

const pfi_header_format pfi_header_formats[32] = {
    {PFI_FAMILY_OTHER, 0, 0},  /* nil */
    {PFI_FAMILY_UNUSED, 0, 0}, /* never used */
    {PFI_FAMILY_OTHER, 0, 0},  /* false */
    {PFI_FAMILY_OTHER, 0, 0},  /* true */
    {PFI_FAMILY_BINARY, 1, 0}, /* bin 8 */
    {PFI_FAMILY_BINARY, 2, 0}, /* bin 16 */
    {PFI_FAMILY_BINARY, 4, 0}, /* bin 32 */
    {PFI_FAMILY_OTHER, 1, 1},  /* ext 8, whose type follows its length */
    {PFI_FAMILY_OTHER, 2, 1},  /* ext 16 */
    {PFI_FAMILY_OTHER, 4, 1},  /* ext 32 */
    {PFI_FAMILY_OTHER, 0, 4},  /* float 32 */
    {PFI_FAMILY_OTHER, 0, 8},  /* float 64 */
    {PFI_FAMILY_UINT, 1, 0},   /* uint 8 */
    {PFI_FAMILY_UINT, 2, 0},   /* uint 16 */
    {PFI_FAMILY_UINT, 4, 0},   /* uint 32 */
    {PFI_FAMILY_UINT, 8, 0},   /* uint 64 */
    {PFI_FAMILY_INT, 1, 0},    /* int 8 */
    {PFI_FAMILY_INT, 2, 0},    /* int 16 */
    {PFI_FAMILY_INT, 4, 0},    /* int 32 */
    {PFI_FAMILY_INT, 8, 0},    /* int 64 */
    {PFI_FAMILY_OTHER, 0, 2},  /* fixext 1 */
    {PFI_FAMILY_OTHER, 0, 3},  /* fixext 2 */
    {PFI_FAMILY_OTHER, 0, 5},  /* fixext 4 */
    {PFI_FAMILY_OTHER, 0, 9},  /* fixext 8 */
    {PFI_FAMILY_OTHER, 0, 17}, /* fixext 16 */
    {PFI_FAMILY_TEXT, 1, 0},   /* str 8 */
    {PFI_FAMILY_TEXT, 2, 0},   /* str 16 */
    {PFI_FAMILY_TEXT, 4, 0},   /* str 32 */
    {PFI_FAMILY_ARRAY, 2, 0},  /* array 16 */
    {PFI_FAMILY_ARRAY, 4, 0},  /* array 32 */
    {PFI_FAMILY_MAP, 2, 0},    /* map 16 */
    {PFI_FAMILY_MAP, 4, 0},    /* map 32 */
};

bool pfi_packed_next(pfi_text *bytes, msgpack_object *item) {
    pfi_scanner scanner = {.left = 1};
    if (bytes->length == 0)
        return false;
    pfi_header header = pfi_scanner_step(&scanner, bytes->data, bytes->length);
    if (header.size == 0 || scanner.size > bytes->length)
        return false;
    size_t size = (size_t)scanner.size;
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

uint64_t pfi_packed_members(const msgpack_object *item) {
    if (item->type == MSGPACK_OBJECT_MAP)
        return 2 * (uint64_t)item->via.map.size;
    return item->type == MSGPACK_OBJECT_ARRAY ? item->via.array.size : 0;
}

bool pfi_packed_skip(pfi_text *bytes, uint64_t *left) {
    msgpack_object item;
    while (*left > 0 && pfi_packed_next(bytes, &item))
        *left = *left - 1 + pfi_packed_members(&item);
    return *left == 0;
}
