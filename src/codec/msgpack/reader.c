/* Reading MessagePack: item by item, or whole once it is scanned for damage. */
#include "codec/msgpack/msgpack.h"

#define PACKED_DOUBLE 0xCB
#define LARGEST_KEPT_ZONE ((size_t)16 << 20)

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

/* Of any format but float 32. */
static const char *read_any_item(const char *at, msgpack_object *item) {
    const uint8_t *bytes = (const uint8_t *)at;
    pfi_header header = pfi_scanned_header(at);
    const char *body = at + header.size;
    uint32_t count = (uint32_t)header.number;
    if (header.family == PFI_FAMILY_UINT) {
        *item = (msgpack_object){MSGPACK_OBJECT_POSITIVE_INTEGER, {.u64 = header.number}};
    } else if (header.family == PFI_FAMILY_INT) {
        uint64_t sign = header.size > 1 ? pfi_bit(8 * header.size - 9) : 0x80;
        item->type = header.number & sign ? MSGPACK_OBJECT_NEGATIVE_INTEGER
                                          : MSGPACK_OBJECT_POSITIVE_INTEGER;
        item->via.u64 = (header.number ^ sign) - sign;
    } else if (header.family == PFI_FAMILY_TEXT) {
        *item = (msgpack_object){MSGPACK_OBJECT_STR, {.str = {count, body}}};
    } else if (header.family == PFI_FAMILY_BINARY) {
        *item = (msgpack_object){MSGPACK_OBJECT_BIN, {.bin = {count, body}}};
    } else if (header.family == PFI_FAMILY_MAP) {
        *item = (msgpack_object){MSGPACK_OBJECT_MAP, {.map = {count, NULL}}};
    } else if (header.family == PFI_FAMILY_ARRAY) {
        *item = (msgpack_object){MSGPACK_OBJECT_ARRAY, {.array = {count, NULL}}};
    } else if (bytes[0] == PACKED_DOUBLE) {
        uint64_t bits = 0;
        for (size_t i = 1; i <= sizeof bits; i++)
            bits = bits << 8 | bytes[i];
        *item = (msgpack_object){MSGPACK_OBJECT_FLOAT64, {.u64 = bits}};
    } else if (header.number > 0) {
        *item =
            (msgpack_object){MSGPACK_OBJECT_EXT, {.ext = {(int8_t)body[0], count - 1, body + 1}}};
    } else {
        *item = (msgpack_object){bytes[0] >= PFI_PACKED_FALSE ? MSGPACK_OBJECT_BOOLEAN
                                                              : MSGPACK_OBJECT_NIL,
                                 {.boolean = bytes[0] > PFI_PACKED_FALSE}};
    }
    return body + pfi_header_body(header);
}

PFI_INLINE const char *read_item(const char *at, msgpack_object *item) {
    uint8_t first = (uint8_t)*at;
    if (first >= PFI_PACKED_FIXSTR && first <= PFI_PACKED_FIXSTR + PFI_FIXED_MOST) {
        item->type = MSGPACK_OBJECT_STR;
        item->via.str = (msgpack_object_str){first & PFI_FIXED_MOST, at + 1};
        return at + 1 + item->via.str.size;
    }
    if (first == PFI_PACKED_SINGLE) {
        item->type = MSGPACK_OBJECT_FLOAT32;
        item->via.f64 = pfi_scanned_single(at);
        return at + 1 + sizeof(float);
    }
    if (first > INT8_MAX && first < PFI_PACKED_FIXARRAY) {
        item->type = MSGPACK_OBJECT_MAP;
        item->via.map = (msgpack_object_map){first & 0x0FU, NULL};
        return at + 1;
    }
    if (first >= PFI_PACKED_FIXARRAY && first < PFI_PACKED_FIXSTR) {
        item->type = MSGPACK_OBJECT_ARRAY;
        item->via.array = (msgpack_object_array){first & 0x0FU, NULL};
        return at + 1;
    }
    if (first > INT8_MAX)
        return read_any_item(at, item);
    item->type = MSGPACK_OBJECT_POSITIVE_INTEGER;
    item->via.u64 = first;
    return at + 1;
}

const char *pfi_scanned_next(const char *scanned, msgpack_object *item) {
    return read_item(scanned, item);
}

bool pfi_packed_next(pfi_text *bytes, msgpack_object *item) {
    pfi_scanner scanner = {.left = 1};
    if (bytes->length == 0)
        return false;
    pfi_header header = pfi_scanner_step(&scanner, bytes->data, bytes->length);
    if (header.size == 0 || scanner.size > bytes->length)
        return false;
    *item = pfi_scanned_item(bytes->data);
    *bytes = (pfi_text){bytes->data + scanner.size, bytes->length - (size_t)scanner.size};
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

static pf_status fail_at_byte(size_t at, const char *problem) {
    return PFI_FAIL(PF_ERROR_FORMAT, "damaged MessagePack at byte %zu: %s", at, problem);
}

pfi_header pfi_input_check(const char *start, const char *at, const char *end) {
    size_t left = (size_t)(end - at);
    pfi_header next = left > 0 ? pfi_header_read(at, left) : (pfi_header){0};
    const char *problem;
    if (next.size == 0 || next.size + pfi_header_body(next) > left)
        problem = "the data ends too soon";
    else if (next.family == PFI_FAMILY_TEXT &&
             !pfi_text_valid((pfi_text){at + next.size, (size_t)next.number}))
        problem = "a string is not UTF-8, or has a NUL in it";
    else if (next.family == PFI_FAMILY_UNUSED)
        problem = "no format starts with 0xC1";
    else if (next.size + pfi_header_members(next) > left)
        problem = "the data ends too soon for a container's declared size";
    else
        return next;
    (void)fail_at_byte((size_t)(at - start), problem);
    return (pfi_header){0};
}

pf_status pfi_input_scan(pfi_input *input, size_t depth) {
    uint64_t outer[PFI_MAX_PACKED_DEPTH]; /* for each open container, the objects after it */
    pfi_input rest = *input;
    size_t open = depth;
    for (uint64_t left = 1;;) {
        pfi_header next;
        PFI_TRY(pfi_input_next(&rest, &next));
        left--;
        if (next.family >= PFI_FAMILY_ARRAY) {
            if (PFI_UNLIKELY(open == PFI_MAX_PACKED_DEPTH))
                return PFI_FAIL(PF_ERROR_LIMIT, "MessagePack at byte %zu nests deeper than %d",
                                (size_t)(rest.at - next.size - input->start),
                                PFI_MAX_PACKED_DEPTH);
            outer[open++] = left;
            left = pfi_header_members(next);
            input->members += (size_t)left;
        }
        for (; left == 0; left = outer[--open]) {
            if (open == depth) {
                input->at = rest.at;
                return PF_OK;
            }
        }
    }
}

pf_status pfi_input_scan_whole(pfi_input *input) {
    PFI_TRY(pfi_input_scan(input, 0));
    return input->at == input->end ? PF_OK
                                   : fail_at_byte((size_t)(input->at - input->start),
                                                  "more bytes follow the end of the data");
}

/* A zone keeps only its first chunk when it is cleared, so that chunk is made to hold it all. */
static bool prepare_zone(pfi_reader *reader, size_t members) {
    size_t wanted = MSGPACK_ZONE_CHUNK_SIZE;
    while (wanted < LARGEST_KEPT_ZONE && wanted / sizeof(msgpack_object) < members)
        wanted *= 2;
    if (reader->has_zone && reader->zone.chunk_size < wanted &&
        msgpack_zone_is_empty(&reader->zone))
        pfi_reader_free(reader);
    if (!reader->has_zone)
        reader->has_zone = msgpack_zone_init(&reader->zone, wanted);
    return reader->has_zone;
}

_Static_assert(sizeof(msgpack_object_kv) == 2 * sizeof(msgpack_object), "an entry is two objects");

/* Gives the byte after those objects, or null for lack of memory. */
static const char *unpack(msgpack_zone *zone, const char *at, msgpack_object *item, size_t count) {
    for (const msgpack_object *end = item + count; item != end; item++) {
        at = read_item(at, item);
        size_t members = (size_t)pfi_packed_members(item);
        if (members == 0)
            continue;
        void *block = members < SIZE_MAX / 2 / sizeof *item
                          ? msgpack_zone_malloc_no_align(zone, members * sizeof *item)
                          : NULL;
        if (item->type == MSGPACK_OBJECT_MAP)
            item->via.map.ptr = block;
        else
            item->via.array.ptr = block;
        at = block ? unpack(zone, at, block, members) : NULL;
        if (!at)
            break;
    }
    return at;
}

static pf_status fail_unpacking(void) {
    return PFI_FAIL(PF_ERROR_MEMORY, "out of memory while unpacking MessagePack");
}

pf_status pfi_scanned_unpack(pfi_reader *reader, const char **scanned, msgpack_object *result) {
    *result = (msgpack_object){MSGPACK_OBJECT_NIL, {.array = {0, NULL}}};
    if (!*scanned)
        return PF_OK;
    *scanned = reader->has_zone || prepare_zone(reader, 0)
                   ? unpack(&reader->zone, *scanned, result, 1)
                   : NULL;
    return *scanned ? PF_OK : fail_unpacking();
}

pf_status pfi_read(pfi_reader *reader, const void *bytes, size_t size, msgpack_object *result) {
    if (!bytes && size > 0)
        return PFI_FAIL_NULL("the MessagePack data");
    pfi_input input = pfi_input_of(bytes ? bytes : "", size);
    PFI_TRY(pfi_input_scan_whole(&input));
    /* Only members take memory from the zone. */
    return (input.members == 0 || prepare_zone(reader, input.members)) &&
                   unpack(&reader->zone, input.start, result, 1)
               ? PF_OK
               : fail_unpacking();
}

void pfi_reader_clear(pfi_reader *reader) {
    if (reader->has_zone)
        msgpack_zone_clear(&reader->zone);
}

void pfi_reader_free(pfi_reader *reader) {
    if (reader->has_zone)
        msgpack_zone_destroy(&reader->zone);
    *reader = (pfi_reader){0};
}

const msgpack_object *pfi_packed_find(const msgpack_object *map, const char *key) {
    if (!map || map->type != MSGPACK_OBJECT_MAP)
        return NULL;
    pfi_text wanted = pfi_text_of(key);
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        const msgpack_object_kv *entry = &map->via.map.ptr[i];
        if (entry->key.type == MSGPACK_OBJECT_STR &&
            pfi_text_equal(pfi_packed_text(&entry->key), wanted))
            return &entry->val;
    }
    return NULL;
}

const msgpack_object *pfi_packed_setting(const msgpack_object *map, const char *key) {
    const msgpack_object *value = pfi_packed_find(map, key);
    return value && value->type != MSGPACK_OBJECT_NIL ? value : NULL;
}

const char *pfi_packed_kind_name(const msgpack_object *object) {
    static const char *const names[] = {
        [MSGPACK_OBJECT_NIL] = "null",
        [MSGPACK_OBJECT_BOOLEAN] = "a boolean",
        [MSGPACK_OBJECT_POSITIVE_INTEGER] = "an integer",
        [MSGPACK_OBJECT_NEGATIVE_INTEGER] = "an integer",
        [MSGPACK_OBJECT_FLOAT32] = "a float",
        [MSGPACK_OBJECT_FLOAT64] = "a float",
        [MSGPACK_OBJECT_STR] = "a string",
        [MSGPACK_OBJECT_ARRAY] = "an array",
        [MSGPACK_OBJECT_MAP] = "a map",
        [MSGPACK_OBJECT_BIN] = "binary data",
        [MSGPACK_OBJECT_EXT] = "an extension",
    };
    return names[object->type];
}

pf_status pfi_fail_kind(const char *what, const char *wanted, const msgpack_object *found) {
    return PFI_FAIL(PF_ERROR_ARGUMENT, "%s must be %s, not %s", what, wanted,
                    pfi_packed_kind_name(found));
}

pf_status pfi_fail_expected(const char *wanted, const msgpack_object *found) {
    return PFI_FAIL(PF_ERROR_TYPE, "expected %.200s, but found %s", wanted,
                    pfi_packed_kind_name(found));
}

pf_status pfi_take_number(const msgpack_object *packed, const char *what, double *result) {
    if (packed->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        *result = (double)packed->via.u64;
    else if (packed->type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
        *result = (double)packed->via.i64;
    else if (packed->type == MSGPACK_OBJECT_FLOAT32 || packed->type == MSGPACK_OBJECT_FLOAT64)
        *result = packed->via.f64;
    else
        return pfi_fail_kind(what, "a number", packed);
    return PF_OK;
}

/* One beyond 32 bits is over every limit, so it need not be exact. */
pf_status pfi_take_count(const msgpack_object *packed, const char *what, size_t *result) {
    double number = 0;
    PFI_TRY(pfi_take_number(packed, what, &number));
    if (!(number >= 0) || (number < UINT32_MAX && number != (double)(uint32_t)number))
        return PFI_FAIL(PF_ERROR_ARGUMENT, "%s must be a whole number, and not negative", what);
    *result = number < UINT32_MAX ? (size_t)number : UINT32_MAX;
    return PF_OK;
}

pf_status pfi_take_key(const msgpack_object *packed, pfi_text *key) {
    if (packed->type != MSGPACK_OBJECT_STR)
        return pfi_fail_kind("a key", "a string", packed);
    *key = pfi_packed_text(packed);
    return key->length > 0 ? PF_OK : PFI_FAIL(PF_ERROR_ARGUMENT, "a key is empty");
}

bool pfi_single_narrow(double number, uint32_t *bits) {
    uint64_t wide;
    memcpy(&wide, &number, sizeof wide);
    uint32_t sign = (uint32_t)(wide >> 32) & PFI_SINGLE_SIGN;
    if (isnan(number)) {
        uint32_t fraction = (uint32_t)(wide >> PFI_FRACTION_GROWTH) & PFI_SINGLE_FRACTION;
        *bits = sign | PFI_SINGLE_EXPONENT | (fraction ? fraction : PFI_SINGLE_QUIET);
        return true;
    }
    double steps = (sign ? -number : number) * 0x1p149;
    if (steps > PFI_SINGLE_FRACTION || steps != (uint32_t)steps)
        return false;
    *bits = sign | (uint32_t)steps;
    return true;
}
