/* A growing memory buffer behind a msgpack-c packer. */
#include "codec/msgpack/msgpack.h"

#define SMALLEST_GROWTH 256
#define LONGEST_HEADER 6
#define FIXMAP_MOST 15

void pfi_writer_init(pfi_writer *writer, const pf_allocator *allocator) {
    *writer = (pfi_writer){.allocator = allocator};
    msgpack_packer_init(&writer->packer, writer, pfi_writer_append);
}

void pfi_writer_clear(pfi_writer *writer) {
    writer->bytes.count = 0;
    writer->status = PF_OK;
}

void pfi_writer_free(pfi_writer *writer) {
    PFI_ARRAY_FREE(writer->allocator, &writer->bytes);
    writer->status = PF_OK;
}

bool pfi_writer_grow(pfi_writer *writer, size_t size) {
    size_t more = size < SMALLEST_GROWTH ? SMALLEST_GROWTH : size;
    if (writer->status == PF_OK)
        writer->status = PFI_RESERVE(writer->allocator, &writer->bytes, more);
    return writer->status == PF_OK;
}

void pfi_write_text(pfi_writer *writer, pfi_text text) {
    if (PFI_UNLIKELY(text.length > UINT32_MAX) && writer->status == PF_OK)
        writer->status =
            PFI_FAIL(PF_ERROR_LIMIT, "a string of %zu bytes is too long to store", text.length);
    msgpack_pack_str(PFI_PACKER(writer), text.length);
    if (text.length > 0)
        msgpack_pack_str_body(PFI_PACKER(writer), text.data, text.length);
}

void pfi_write_integer(pfi_writer *writer, pfi_integer integer) {
    if (integer.negative)
        msgpack_pack_int64(&writer->packer, -(int64_t)(integer.magnitude - 1) - 1);
    else
        msgpack_pack_uint64(&writer->packer, integer.magnitude);
}

void pfi_write_text_entry(pfi_writer *writer, const char *key, const char *text) {
    pfi_write_word(writer, key);
    pfi_write_word(writer, text);
}

void pfi_write_number_entry(pfi_writer *writer, const char *key, uint64_t number) {
    pfi_write_word(writer, key);
    msgpack_pack_uint64(&writer->packer, number);
}

void pfi_write_flag_entry(pfi_writer *writer, const char *key, bool flag) {
    pfi_write_word(writer, key);
    pfi_write_flag(writer, flag);
}

void pfi_write_raw(pfi_writer *writer, const void *bytes, size_t size) {
    if (size > 0)
        pfi_writer_append(writer, bytes, size);
}

static bool take_bytes(void *writer, const void *bytes, size_t size) {
    pfi_write_raw(writer, bytes, size);
    return true;
}

pf_sink pfi_writer_sink(pfi_writer *writer) {
    return (pf_sink){take_bytes, writer};
}

pfi_growing_map pfi_write_map_begin(pfi_writer *writer) {
    pfi_growing_map map = {writer->bytes.count, 0};
    msgpack_pack_map(PFI_PACKER(writer), 0);
    return map;
}

/* A header needs the size of its body, so it is written second. This moves it, from `end` on, to
 * the place of the `reserved` bytes at `start`. */
static void move_header(pfi_writer *writer, size_t start, size_t reserved, size_t end) {
    if (writer->status != PF_OK)
        return;
    char header[LONGEST_HEADER], *place = writer->bytes.items + start;
    size_t size = writer->bytes.count - end;
    memcpy(header, writer->bytes.items + end, size);
    if (size != reserved)
        memmove(place + size, place + reserved, end - start - reserved);
    memcpy(place, header, size);
    writer->bytes.count -= reserved;
}

void pfi_write_map_end(pfi_writer *writer, pfi_growing_map map) {
    if (map.count <= FIXMAP_MOST && writer->status == PF_OK) {
        /* The one-byte header ends with its size. */
        ((uint8_t *)writer->bytes.items)[map.start] += (uint8_t)map.count;
        return;
    }
    size_t end = writer->bytes.count;
    msgpack_pack_map(&writer->packer, map.count);
    move_header(writer, map.start, 1, end);
}

void pfi_write_extension_end(pfi_writer *writer, size_t start, int8_t type) {
    size_t end = writer->bytes.count;
    msgpack_pack_ext(&writer->packer, end - start, type);
    move_header(writer, start, 0, end);
}

double pfi_single_widen(uint32_t bits) {
    uint32_t fraction = bits & PFI_SINGLE_FRACTION;
    if (!(bits & PFI_SINGLE_EXPONENT))
        return fraction * (bits & PFI_SINGLE_SIGN ? -0x1p-149 : 0x1p-149);
    uint64_t wide = (uint64_t)(bits & PFI_SINGLE_SIGN) << 32 | UINT64_C(0x7FF) << 52 |
                    (uint64_t)fraction << PFI_FRACTION_GROWTH;
    double number;
    memcpy(&number, &wide, sizeof number);
    return number;
}
