/* Reading MessagePack one item at a time. */
#include "cli/packed.h"

/* For the formats from 0xC0 to 0xDF, the bytes of the number or size that follows the first. */
static const uint8_t widths[32] = {0, 0, 0, 0, 1, 2, 4, 1, 2, 4, 4, 8, 1, 2, 4, 8,
                                   1, 2, 4, 8, 0, 0, 0, 0, 0, 1, 2, 4, 2, 4, 2, 4};

static msgpack_object integer(uint64_t bits, bool negative) {
    return (msgpack_object){negative ? MSGPACK_OBJECT_NEGATIVE_INTEGER
                                     : MSGPACK_OBJECT_POSITIVE_INTEGER,
                            {.u64 = bits}};
}

static msgpack_object signed_integer(uint64_t bits, size_t width) {
    uint64_t sign = (uint64_t)1 << (8 * width - 1);
    return integer((bits ^ sign) - sign, (bits & sign) != 0);
}

static msgpack_object real(uint64_t bits, size_t width) {
    if (width == sizeof(double))
        return (msgpack_object){MSGPACK_OBJECT_FLOAT64, {.u64 = bits}};
    uint32_t narrow_bits = (uint32_t)bits;
    float narrow;
    memcpy(&narrow, &narrow_bits, sizeof narrow);
    return (msgpack_object){MSGPACK_OBJECT_FLOAT32, {.f64 = narrow}};
}

static msgpack_object container(bool is_map, uint64_t size) {
    return is_map ? (msgpack_object){MSGPACK_OBJECT_MAP, {.map = {(uint32_t)size, NULL}}}
                  : (msgpack_object){MSGPACK_OBJECT_ARRAY, {.array = {(uint32_t)size, NULL}}};
}

static msgpack_object bytes_of(msgpack_object_type type, uint64_t size) {
    return (msgpack_object){type, {.str = {(uint32_t)size, NULL}}};
}

static msgpack_object decode(uint8_t first, uint64_t number, size_t width) {
    if (first < 0x80 || first >= 0xE0)
        return signed_integer(first, 1);
    if (first < 0xA0)
        return container(first < 0x90, first & 0x0FU);
    if (first < 0xC0)
        return bytes_of(MSGPACK_OBJECT_STR, first & 0x1FU);
    if (first < 0xC2)
        return (msgpack_object){.type = MSGPACK_OBJECT_NIL};
    if (first < 0xC4)
        return (msgpack_object){MSGPACK_OBJECT_BOOLEAN, {.boolean = first == 0xC3}};
    if (first < 0xCA)
        return bytes_of(MSGPACK_OBJECT_BIN, number + (first >= 0xC7));
    if (first < 0xCC)
        return real(number, width);
    if (first < 0xD0)
        return integer(number, false);
    if (first < 0xD4)
        return signed_integer(number, (size_t)1 << (first - 0xD0));
    if (first < 0xD9)
        return bytes_of(MSGPACK_OBJECT_BIN, 1 + (1U << (first - 0xD4)));
    return first < 0xDC ? bytes_of(MSGPACK_OBJECT_STR, number) : container(first >= 0xDE, number);
}

bool cli_packed_next(pfi_text *bytes, msgpack_object *item) {
    if (bytes->length == 0)
        return false;
    const uint8_t *data = (const uint8_t *)bytes->data;
    size_t width = data[0] >= 0xC0 && data[0] < 0xE0 ? widths[data[0] - 0xC0] : 0;
    size_t size = 1 + width;
    if (size > bytes->length)
        return false;
    uint64_t number = 0;
    for (size_t i = 1; i < size; i++)
        number = number << 8 | data[i];
    *item = decode(data[0], number, width);
    if (item->type == MSGPACK_OBJECT_STR || item->type == MSGPACK_OBJECT_BIN) {
        if (item->via.str.size > bytes->length - size)
            return false;
        item->via.str.ptr = bytes->data + size;
        size += item->via.str.size;
    }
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
