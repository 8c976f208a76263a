/* The start and the checksum of a binary file, and reading its frame without allocating. */
#include "codec/codec.h"

#include <inttypes.h>

#define REVERSED_POLYNOMIAL 0xEDB88320U
#define LEAST_PARTED_BYTES 16384U

/* Slice n holds the remainder of a byte that has n zero bytes after it. */
void pfi_checksum_tables_fill(pfi_checksum_tables *tables) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t remainder = byte;
        for (int bit = 0; bit < 8; bit++)
            remainder = remainder >> 1 ^ (remainder & 1 ? REVERSED_POLYNOMIAL : 0);
        tables->slices[0][byte] = remainder;
    }
    for (size_t slice = 1; slice < PFI_COUNT_OF(tables->slices); slice++) {
        for (size_t byte = 0; byte < 256; byte++) {
            uint32_t shorter = tables->slices[slice - 1][byte];
            tables->slices[slice][byte] = shorter >> 8 ^ tables->slices[0][shorter & 0xFF];
        }
    }
}

PFI_INLINE uint32_t add_eight(const uint32_t (*slices)[256], uint32_t sum, const uint8_t *at) {
    sum ^= at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
    return (slices[3][at[4]] ^ slices[2][at[5]] ^ slices[1][at[6]] ^ slices[0][at[7]]) ^
           (slices[7][sum & 0xFF] ^ slices[6][sum >> 8 & 0xFF]) ^
           (slices[5][sum >> 16 & 0xFF] ^ slices[4][sum >> 24]);
}

/* Of two remainders, whose highest bits stand for 1. */
static uint32_t multiply(uint32_t a, uint32_t b) {
    uint32_t product = 0;
    for (; a; a <<= 1, b = b >> 1 ^ (b & 1 ? REVERSED_POLYNOMIAL : 0))
        product ^= a >> 31 ? b : 0;
    return product;
}

/* Each step waits for the one before it, so three parts of `part` bytes are summed side by side.
 */
static uint32_t add_in_parts(const uint32_t (*slices)[256], uint32_t first, const uint8_t *at,
                             size_t part) {
    uint32_t second = 0, third = 0;
    for (const uint8_t *end = at + part; at != end; at += 8) {
        first = add_eight(slices, first, at);
        second = add_eight(slices, second, at + part);
        third = add_eight(slices, third, at + 2 * part);
    }
    uint32_t shift = 1U << 31; /* becomes what that many zero bytes multiply a sum by */
    for (uint32_t power = shift >> 8; part; part >>= 1, power = multiply(power, power))
        shift = part & 1 ? multiply(shift, power) : shift;
    return multiply(multiply(first, shift) ^ second, shift) ^ third;
}

uint32_t pfi_checksum(const pfi_checksum_tables *tables, const void *bytes, size_t size) {
    const uint32_t(*slices)[256] = tables->slices;
    const uint8_t *at = bytes;
    uint32_t sum = UINT32_MAX;
    if (size >= LEAST_PARTED_BYTES) {
        size_t part = size / 24 * 8;
        sum = add_in_parts(slices, sum, at, part);
        at += 3 * part;
        size -= 3 * part;
    }
    for (; size >= 8; size -= 8, at += 8)
        sum = add_eight(slices, sum, at);
    for (; size > 0; size--, at++)
        sum = sum >> 8 ^ slices[0][(sum ^ *at) & 0xFF];
    return ~sum;
}

void pfi_container_write_start(pfi_writer *writer, const pfi_container_format *format) {
    msgpack_pack_map(&writer->packer, format->key_count);
    pfi_write_text_entry(writer, "magic", format->magic);
    pfi_write_number_entry(writer, "version", format->version);
}

void pfi_container_write_checksum(pfi_writer *writer, const pfi_checksum_tables *tables) {
    uint32_t sum = pfi_checksum(tables, writer->bytes.items, writer->bytes.count);
    pfi_write_number_entry(writer, "checksum", sum);
}

PFI_INLINE bool has_bytes(pfi_cursor *cursor, size_t count) {
    if (PFI_UNLIKELY(!cursor->failed && count > cursor->size - cursor->at))
        cursor->failed = cursor->cut = true;
    return !cursor->failed;
}

PFI_INLINE uint32_t read_header(pfi_cursor *cursor, pfi_family family) {
    if (!has_bytes(cursor, 1))
        return 0;
    pfi_header header = pfi_header_read(cursor->bytes + cursor->at, cursor->size - cursor->at);
    cursor->cut = header.family == family && header.size == 0;
    cursor->failed = cursor->cut || header.family != family || header.number > UINT32_MAX;
    if (cursor->failed)
        return 0;
    cursor->at += header.size;
    return (uint32_t)header.number;
}

PFI_INLINE pfi_text read_body(pfi_cursor *cursor, size_t length) {
    if (!has_bytes(cursor, length))
        return (pfi_text){"", 0};
    cursor->at += length;
    return (pfi_text){cursor->bytes + cursor->at - length, length};
}

uint32_t pfi_cursor_number(pfi_cursor *cursor) {
    return read_header(cursor, PFI_FAMILY_UINT);
}

uint32_t pfi_cursor_array(pfi_cursor *cursor) {
    return read_header(cursor, PFI_FAMILY_ARRAY);
}

pfi_text pfi_cursor_text(pfi_cursor *cursor) {
    return read_body(cursor, read_header(cursor, PFI_FAMILY_TEXT));
}

pfi_text pfi_cursor_binary(pfi_cursor *cursor) {
    return read_body(cursor, read_header(cursor, PFI_FAMILY_BINARY));
}

void pfi_cursor_expect(pfi_cursor *cursor, const char *text) {
    size_t start = cursor->at;
    pfi_text wanted = pfi_text_of(text);
    bool same = read_header(cursor, PFI_FAMILY_TEXT) == wanted.length &&
                pfi_text_equal(read_body(cursor, wanted.length), wanted);
    if (!same && !cursor->failed) {
        cursor->failed = true;
        cursor->at = start;
    }
}

pf_status pfi_container_fail(const pfi_cursor *cursor, const pfi_container_format *format) {
    if (cursor->cut)
        return PFI_FAIL(PF_ERROR_FORMAT, "the %s is damaged: it ends too soon, after %zu bytes",
                        format->noun, cursor->size);
    return PFI_FAIL(PF_ERROR_FORMAT, "the %s is damaged at byte %zu", format->noun, cursor->at);
}

pf_status pfi_container_read_start(pfi_cursor *cursor, const pfi_container_format *format) {
    uint32_t key_count = read_header(cursor, PFI_FAMILY_MAP);
    pfi_cursor_expect(cursor, "magic");
    pfi_cursor_expect(cursor, format->magic);
    if (cursor->failed && (!cursor->cut || cursor->size == 0))
        return PFI_FAIL(PF_ERROR_FORMAT, "this is not a %s: %s", format->noun,
                        cursor->cut ? "it is empty" : "it does not start with the magic string");
    pfi_cursor_expect(cursor, "version");
    uint32_t version = pfi_cursor_number(cursor);
    if (version > format->version)
        return PFI_FAIL(PF_ERROR_VERSION,
                        "the %s is in format version %" PRIu32 ", and this library reads up to "
                        "version %" PRIu32 "; it needs a newer prefab",
                        format->noun, version, format->version);
    if (version == 0 || key_count > format->key_count ||
        (key_count < format->key_count && version == format->version))
        return pfi_container_fail(cursor, format);
    cursor->version = version;
    cursor->key_count = key_count;
    return PF_OK;
}

pf_status pfi_container_read_checksum(pfi_cursor *cursor, const pfi_container_format *format,
                                      const pfi_checksum_tables *tables) {
    size_t covered = cursor->at;
    pfi_cursor_expect(cursor, "checksum");
    uint32_t sum = pfi_cursor_number(cursor);
    if (cursor->failed)
        return pfi_container_fail(cursor, format);
    if (sum != pfi_checksum(tables, cursor->bytes, covered))
        return PFI_FAIL(PF_ERROR_FORMAT,
                        "the %s is damaged: its first %zu bytes do not match their checksum",
                        format->noun, covered);
    return PF_OK;
}
