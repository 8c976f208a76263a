/* Writing, scanning and unpacking MessagePack, as if it were damaged. */
#ifndef PFI_MSGPACK_H
#define PFI_MSGPACK_H

#include "base/base.h"

#include <prefab/values.h>

#include <float.h>
#include <math.h>
#include <msgpack.h>

/* The first element of a MessagePack-RPC message. */
enum {
    PFI_MESSAGE_REQUEST,
    PFI_MESSAGE_RESPONSE,
    PFI_MESSAGE_NOTIFICATION
};

/* Write with the msgpack_pack_ functions on `packer`, and look at `status` once at the end: after
 * a failure, further writes are dropped. Only pfi_writer_clear forgets a failure. */
typedef struct pfi_writer {
    msgpack_packer packer;
    const pf_allocator *allocator;
    PFI_ARRAY(char) bytes;
    pf_status status;
} pfi_writer;

/* The writer must not move afterwards. */
void pfi_writer_init(pfi_writer *writer, const pf_allocator *allocator);
/* Starts again, and keeps the memory. */
void pfi_writer_clear(pfi_writer *writer);
void pfi_writer_free(pfi_writer *writer);

void pfi_write_text(pfi_writer *writer, pfi_text text);
void pfi_write_integer(pfi_writer *writer, pfi_integer integer);
/* Each writes an entry of a map. */
void pfi_write_text_entry(pfi_writer *writer, const char *key, const char *text);
void pfi_write_number_entry(pfi_writer *writer, const char *key, uint64_t number);
void pfi_write_flag_entry(pfi_writer *writer, const char *key, bool flag);
/* Bytes that are MessagePack already. */
void pfi_write_raw(pfi_writer *writer, const void *bytes, size_t size);
/* Appends any bytes. It never refuses, so look at the writer's status afterwards. */
pf_sink pfi_writer_sink(pfi_writer *writer);

/* A map whose size is known only at its end. The caller counts the keys. */
typedef struct pfi_growing_map {
    size_t start;
    uint32_t count;
} pfi_growing_map;

pfi_growing_map pfi_write_map_begin(pfi_writer *writer);
void pfi_write_map_end(pfi_writer *writer, pfi_growing_map map);
/* Makes the bytes from `start` on the body of an extension. */
void pfi_write_extension_end(pfi_writer *writer, size_t start, int8_t type);

/* Makes room for `size` more bytes, or sets the writer's status. */
PFI_COLD bool pfi_writer_grow(pfi_writer *writer, size_t size);

/* The packer's callback. */
static inline int pfi_writer_append(void *context, const char *bytes, size_t size) {
    pfi_writer *writer = context;
    size_t count = writer->bytes.count;
    if (PFI_UNLIKELY(writer->status != PF_OK || size >= writer->bytes.capacity - count) &&
        !pfi_writer_grow(writer, size))
        return -1;
    memcpy(writer->bytes.items + count, bytes, size);
    writer->bytes.count = count + size;
    return 0;
}

/* For hot paths, in place of &writer->packer: the compiler sees the callback, and inlines it. */
#define PFI_PACKER(writer) (&(msgpack_packer){writer, pfi_writer_append})

static inline pfi_text pfi_written(const pfi_writer *writer) {
    return (pfi_text){writer->bytes.items, writer->bytes.count};
}

static inline void pfi_write_word(pfi_writer *writer, const char *word) {
    pfi_write_text(writer, pfi_text_of(word));
}

PFI_INLINE void pfi_write_flag(pfi_writer *writer, bool flag) {
    pfi_writer_append(writer, flag ? "\xC3" : "\xC2", 1); /* MessagePack's true and false */
}

/* A number or a boolean; anything else is nil. */
PFI_INLINE void pfi_write_scalar(pfi_writer *writer, pf_value value) {
    if (value.kind == PF_VALUE_INT)
        msgpack_pack_int64(PFI_PACKER(writer), value.as.integer);
    else if (value.kind == PF_VALUE_UINT)
        msgpack_pack_uint64(PFI_PACKER(writer), value.as.natural);
    else if (value.kind == PF_VALUE_FLOAT)
        msgpack_pack_double(PFI_PACKER(writer), value.as.number);
    else if (value.kind == PF_VALUE_BOOL)
        pfi_write_flag(writer, value.as.boolean);
    else
        msgpack_pack_nil(&writer->packer);
}

#define PFI_MAX_PACKED_DEPTH 256
/* First bytes. A fixarray's has its size added, and a fixstr's its length, up to the most. */
#define PFI_PACKED_NIL 0xC0
#define PFI_PACKED_UNUSED 0xC1
#define PFI_PACKED_FALSE 0xC2
#define PFI_PACKED_TRUE 0xC3
#define PFI_PACKED_SINGLE 0xCA
#define PFI_PACKED_UINT8 0xCC
#define PFI_PACKED_UINT16 0xCD
#define PFI_PACKED_UINT64 0xCF
#define PFI_PACKED_FIXARRAY 0x90
#define PFI_PACKED_FIXSTR 0xA0
#define PFI_FIXED_MOST 31

/* Owns what it has unpacked, whose strings point into the input. All zero is ready for use.
 * Its memory is malloc's, since msgpack-c's zone takes no allocator. */
typedef struct pfi_reader {
    msgpack_zone zone;
    bool has_zone;
} pfi_reader;

/* Unpacks exactly one object, of any depth up to the limit. It first scans, without allocating,
 * for depth, declared sizes, completeness, valid text and trailing bytes. */
pf_status pfi_read(pfi_reader *reader, const void *bytes, size_t size, msgpack_object *result);
/* Drops all that was unpacked, and keeps some memory for the next. */
void pfi_reader_clear(pfi_reader *reader);
void pfi_reader_free(pfi_reader *reader);

/* `object` is a string. */
static inline pfi_text pfi_packed_text(const msgpack_object *object) {
    return (pfi_text){object->via.str.ptr, object->via.str.size};
}

static inline bool pfi_packed_is(const msgpack_object *packed, const char *text) {
    return packed->type == MSGPACK_OBJECT_STR && pfi_text_is(pfi_packed_text(packed), text);
}

/* The value under a string key; null if there is none, or if `map` is no map. */
const msgpack_object *pfi_packed_find(const msgpack_object *map, const char *key);
/* The same, and null for nil too. */
const msgpack_object *pfi_packed_setting(const msgpack_object *map, const char *key);
/* "a string", "a map" and so on, for messages. */
const char *pfi_packed_kind_name(const msgpack_object *object);
/* PF_ERROR_TYPE, for a value that its field cannot hold. */
pf_status pfi_fail_expected(const char *wanted, const msgpack_object *found);
/* These fail with PF_ERROR_ARGUMENT, and `what` names the object in the message. */
pf_status pfi_fail_kind(const char *what, const char *wanted, const msgpack_object *found);
pf_status pfi_take_number(const msgpack_object *packed, const char *what, double *result);
pf_status pfi_take_count(const msgpack_object *packed, const char *what, size_t *result);
pf_status pfi_take_key(const msgpack_object *packed, pfi_text *key);

/* What the first bytes of an object tell, which msgpack-c can only read of a whole one. */
typedef enum pfi_family {
    PFI_FAMILY_UINT,   /* its number is its value */
    PFI_FAMILY_INT,    /* the same, in two's complement of the width that it was written in */
    PFI_FAMILY_OTHER,  /* nil, a boolean, a float or an extension: that many bytes follow */
    PFI_FAMILY_BINARY, /* likewise */
    PFI_FAMILY_TEXT,   /* likewise */
    PFI_FAMILY_ARRAY,  /* that many elements follow */
    PFI_FAMILY_MAP,    /* that many entries follow */
    PFI_FAMILY_UNUSED  /* no object starts with 0xC1 */
} pfi_family;

typedef struct pfi_header {
    pfi_family family;
    unsigned size; /* of the header itself; 0 if the bytes end inside it */
    uint64_t number;
} pfi_header;

/* The formats from 0xC0 to 0xDF: each has a number of `width` bytes, to which `fixed` is added. */
typedef struct pfi_header_format {
    uint8_t family, width, fixed;
} pfi_header_format;

extern const pfi_header_format pfi_header_formats[32];

/* There is at least one byte, and that alone tells the family. */
PFI_INLINE pfi_header pfi_header_read(const void *start, size_t size) {
    const uint8_t *bytes = start;
    uint8_t first = bytes[0];
    /* The commonest object of all; a constant here spares a loop the wait for the table. */
    if (first == PFI_PACKED_SINGLE)
        return (pfi_header){PFI_FAMILY_OTHER, 1, sizeof(float)};
    if (first == PFI_PACKED_UINT16 && size > sizeof(uint16_t))
        return (pfi_header){PFI_FAMILY_UINT, 3, (uint64_t)bytes[1] << 8 | bytes[2]};
    if (first < 0x80)
        return (pfi_header){PFI_FAMILY_UINT, 1, first};
    if (first < 0xA0)
        return (pfi_header){first < 0x90 ? PFI_FAMILY_MAP : PFI_FAMILY_ARRAY, 1, first & 0x0FU};
    if (first < 0xC0)
        return (pfi_header){PFI_FAMILY_TEXT, 1, first & 0x1FU};
    if (first >= 0xE0)
        return (pfi_header){PFI_FAMILY_INT, 1, first};
    pfi_header_format format = pfi_header_formats[first - 0xC0];
    if (PFI_UNLIKELY(format.width >= size))
        return (pfi_header){(pfi_family)format.family, 0, 0};
    uint64_t number = 0;
    for (size_t i = 1; i <= format.width; i++)
        number = number << 8 | bytes[i];
    return (pfi_header){(pfi_family)format.family, 1U + format.width, number + format.fixed};
}

/* How many bytes follow the header of an object that is no container. */
PFI_INLINE uint64_t pfi_header_body(pfi_header header) {
    return header.family >= PFI_FAMILY_OTHER && header.family <= PFI_FAMILY_TEXT ? header.number
                                                                                 : 0;
}

/* How many objects follow the header of a container; a map's entry is two. */
PFI_INLINE uint64_t pfi_header_members(pfi_header header) {
    if (header.family == PFI_FAMILY_MAP)
        return 2 * header.number;
    return header.family == PFI_FAMILY_ARRAY ? header.number : 0;
}

/* How far bytes have been scanned, which may yet be arriving. For one object, {.left = 1}. */
typedef struct pfi_scanner {
    uint64_t size; /* so far, with the declared bytes that have yet to arrive */
    uint64_t left; /* objects that are declared and not begun */
} pfi_scanner;

/* Passes the next header and its body. Its first byte is there; unless all of the header is, the
 * scanner stays. */
PFI_INLINE pfi_header pfi_scanner_step(pfi_scanner *scanner, const void *bytes, size_t size) {
    size_t at = (size_t)scanner->size;
    pfi_header next = pfi_header_read((const char *)bytes + at, size - at);
    if (PFI_UNLIKELY(next.size == 0))
        return next;
    scanner->size += next.size;
    scanner->left--;
    if (next.family < PFI_FAMILY_ARRAY)
        scanner->size += pfi_header_body(next);
    else
        scanner->left += pfi_header_members(next);
    return next;
}

/* Bytes that are being scanned for damage. Start one with pfi_input_of. */
typedef struct pfi_input {
    const char *start, *at, *end;
    size_t members; /* of the containers that pfi_input_scan has passed; a map's entry is two */
} pfi_input;

static inline pfi_input pfi_input_of(const char *bytes, size_t size) {
    return (pfi_input){bytes, bytes, bytes + size, 0};
}

/* The header of the item at `at`; or a size of 0 and an error, unless it is whole and sound. */
pfi_header pfi_input_check(const char *start, const char *at, const char *end);

/* Four bytes, the highest first. */
PFI_INLINE uint32_t pfi_packed_word(const char *at) {
    const uint8_t *bytes = (const uint8_t *)at;
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 |
           bytes[3];
}

/* Whether the text is a short name in ASCII, which two overlapping loads cover. */
PFI_INLINE bool pfi_is_short_ascii(const char *text, size_t length) {
    if (length >= 4 && length <= 8)
        return !pfi_unusual_bytes((uint64_t)pfi_load32(text) << 32 |
                                  pfi_load32(text + length - 4));
    return length > 8 && length <= 16 &&
           !(pfi_unusual_bytes(pfi_load64(text)) |
             pfi_unusual_bytes(pfi_load64(text + length - 8)));
}

/* Passes a scalar, a string, or the header of a container. The commonest formats take no call
 * where even the largest of them would fit. */
PFI_INLINE pf_status pfi_input_next(pfi_input *input, pfi_header *header) {
    const char *at = input->at;
    uint8_t first = input->end - at > PFI_FIXED_MOST ? (uint8_t)*at : PFI_PACKED_UNUSED;
    size_t length = (size_t)first - PFI_PACKED_FIXSTR;
    if (pfi_is_short_ascii(at + 1, length)) {
        *header = (pfi_header){PFI_FAMILY_TEXT, 1, length};
        input->at += 1 + length;
    } else if (first == PFI_PACKED_SINGLE) {
        *header = (pfi_header){PFI_FAMILY_OTHER, 1, sizeof(float)};
        input->at += 1 + sizeof(float);
    } else if (first < PFI_PACKED_FIXSTR) {
        *header = pfi_header_read(at, 1);
        input->at++;
    } else if (first == PFI_PACKED_UINT16) {
        *header = pfi_header_read(at, 1 + sizeof(uint16_t));
        input->at += header->size;
    } else if (first == PFI_PACKED_UINT64) {
        *header = (pfi_header){PFI_FAMILY_UINT, 9,
                               (uint64_t)pfi_packed_word(at + 1) << 32 | pfi_packed_word(at + 5)};
        input->at += header->size;
    } else if (first == PFI_PACKED_NIL) {
        *header = (pfi_header){PFI_FAMILY_OTHER, 1, 0};
        input->at++;
    } else if (first == PFI_PACKED_UINT8) {
        *header = (pfi_header){PFI_FAMILY_UINT, 2, (uint8_t)at[1]};
        input->at += header->size;
    } else {
        *header = pfi_input_check(input->start, at, input->end);
        if (PFI_UNLIKELY(header->size == 0))
            return PF_ERROR_FORMAT;
        input->at += header->size + pfi_header_body(*header);
    }
    return PF_OK;
}

/* Passes one object with all its members. It lies inside `depth` containers. */
pf_status pfi_input_scan(pfi_input *input, size_t depth);
/* The same for the last object, which lies in none. */
pf_status pfi_input_scan_whole(pfi_input *input);

/* These read an object that has been scanned, by its first byte. */

/* Moves `*scanned` past the object. Null gives nil, with a size of zero as an array or a map. */
pf_status pfi_scanned_unpack(pfi_reader *reader, const char **scanned, msgpack_object *result);
/* A container comes without its members. It gives the byte after the item. */
const char *pfi_scanned_next(const char *scanned, msgpack_object *item);

static inline msgpack_object pfi_scanned_item(const char *scanned) {
    msgpack_object item;
    pfi_scanned_next(scanned, &item);
    return item;
}

PFI_INLINE pfi_header pfi_scanned_header(const char *scanned) {
    return pfi_header_read(scanned, SIZE_MAX);
}

/* It is a string. */
PFI_INLINE pfi_text pfi_scanned_text(const char *scanned) {
    size_t length = (size_t)(uint8_t)*scanned - PFI_PACKED_FIXSTR;
    if (PFI_LIKELY(length <= PFI_FIXED_MOST))
        return (pfi_text){scanned + 1, length};
    pfi_header header = pfi_scanned_header(scanned);
    return (pfi_text){scanned + header.size, (size_t)header.number};
}

/* It is a float 32. */
PFI_INLINE float pfi_scanned_single(const char *scanned) {
    uint32_t bits = pfi_packed_word(scanned + 1);
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

/* Takes one item from the front of `bytes`: a scalar, a string, or a container's size without its
 * members, so any depth needs no recursion. False, with nothing taken, if the bytes end first. */
bool pfi_packed_next(pfi_text *bytes, msgpack_object *item);
/* How many items follow as the members of this one; a map's entry is two. */
uint64_t pfi_packed_members(const msgpack_object *item);
/* Takes items until `*left` objects, with their members, have gone. False if the bytes end first;
 * it can then go on with more. */
bool pfi_packed_skip(pfi_text *bytes, uint64_t *left);

/* A msgpack_object holds all floats as doubles. The processor's conversion changes a signalling
 * NaN, and in a host that flushes subnormals to zero, those too. So these two kinds of f32 travel
 * as doubles, and are converted by their bits. */
#define PFI_SINGLE_SIGN 0x80000000U
#define PFI_SINGLE_EXPONENT 0x7F800000U
#define PFI_SINGLE_FRACTION 0x007FFFFFU
#define PFI_SINGLE_QUIET 0x00400000U
#define PFI_FRACTION_GROWTH (DBL_MANT_DIG - FLT_MANT_DIG)

/* A NaN or a subnormal. */
PFI_INLINE bool pfi_single_fragile(uint32_t bits) {
    uint32_t magnitude = bits & ~PFI_SINGLE_SIGN;
    return magnitude > PFI_SINGLE_EXPONENT || magnitude - 1 < PFI_SINGLE_FRACTION;
}

/* Of a fragile f32. */
double pfi_single_widen(uint32_t bits);
/* False unless `number` is a NaN, or exactly a subnormal f32 or zero. */
bool pfi_single_narrow(double number, uint32_t *bits);

PFI_INLINE void pfi_write_single(pfi_writer *writer, const void *value) {
    uint32_t bits;
    float number;
    memcpy(&bits, value, sizeof bits);
    memcpy(&number, value, sizeof number);
    if (PFI_UNLIKELY(pfi_single_fragile(bits)))
        msgpack_pack_double(&writer->packer, pfi_single_widen(bits));
    else
        msgpack_pack_float(PFI_PACKER(writer), number);
}

#endif
