/* Reading MessagePack: item by item, or whole with msgpack-c once it is scanned for damage. */
#include "codec/msgpack/msgpack.h"

/* msgpack-c's stack is fixed when it is built, and holds this many containers. */
#define LIBRARY_DEPTH 32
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

/* Most strings are short ASCII names, which two overlapping loads cover. */
PFI_INLINE bool valid_text(const uint8_t *bytes, size_t length) {
    if (length >= 8 && length <= 16) {
        uint64_t head, tail;
        memcpy(&head, bytes, sizeof head);
        memcpy(&tail, bytes + length - sizeof tail, sizeof tail);
        if (!(pfi_unusual_bytes(head) | pfi_unusual_bytes(tail)))
            return true;
    } else if (length >= 4 && length < 8) {
        uint32_t head, tail;
        memcpy(&head, bytes, sizeof head);
        memcpy(&tail, bytes + length - sizeof tail, sizeof tail);
        if (!pfi_unusual_bytes((uint64_t)head << 32 | tail))
            return true;
    }
    return length == 0 || pfi_text_valid((pfi_text){(const char *)bytes, length});
}

static pf_status fail_at_byte(size_t at, const char *problem) {
    return PFI_FAIL(PF_ERROR_FORMAT, "damaged MessagePack at byte %zu: %s", at, problem);
}

typedef struct extent {
    size_t depth;   /* of containers; 0 for a lone scalar */
    size_t members; /* of all containers; a map's entry is two */
    bool has_empty_text;
} extent;

static pf_status scan(const uint8_t *bytes, size_t size, extent *result) {
    static const char cut[] = "the data ends too soon";
    uint64_t after[PFI_MAX_PACKED_DEPTH]; /* for each container, the objects left once it ends */
    pfi_scanner scanner = {.left = 1};
    size_t depth = 0;
    extent found = {0};
    do {
        size_t start = (size_t)scanner.size;
        if (PFI_UNLIKELY(start == size))
            return fail_at_byte(start, cut);
        pfi_header next = pfi_scanner_step(&scanner, bytes, size);
        if (PFI_UNLIKELY(next.size == 0 || scanner.size > size))
            return fail_at_byte(start, cut);
        if (next.family < PFI_FAMILY_TEXT)
            continue;
        if (next.family == PFI_FAMILY_TEXT) {
            if (PFI_UNLIKELY(!valid_text(bytes + start + next.size, (size_t)next.number)))
                return fail_at_byte(start, "a string is not UTF-8, or has a NUL in it");
            found.has_empty_text |= next.number == 0;
            continue;
        }
        if (PFI_UNLIKELY(next.family == PFI_FAMILY_UNUSED))
            return fail_at_byte(start, "no format starts with 0xC1");
        uint64_t members = pfi_header_members(next), later = scanner.left - members;
        if (PFI_UNLIKELY(members > size - scanner.size))
            return fail_at_byte(start, "the data ends too soon for a container's declared size");
        while (depth > 0 && after[depth - 1] > later)
            depth--;
        if (PFI_UNLIKELY(depth == PFI_MAX_PACKED_DEPTH))
            return PFI_FAIL(PF_ERROR_LIMIT, "MessagePack at byte %zu nests deeper than %d", start,
                            PFI_MAX_PACKED_DEPTH);
        after[depth++] = later;
        found.members += (size_t)members;
        if (depth > found.depth)
            found.depth = depth;
    } while (scanner.left > 0);
    if (scanner.size != size)
        return fail_at_byte((size_t)scanner.size, "more bytes follow the end of the data");
    *result = found;
    return PF_OK;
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

typedef struct input {
    const char *bytes;
    size_t size, at;
    msgpack_zone *zone;
} input;

/* Builds the outermost `levels` of containers itself, so that what is left fits msgpack-c's stack.
 * The bytes have been scanned, so only memory can run out. */
static bool unpack(input *from, size_t levels, msgpack_object *result) {
    pfi_header next = levels > 0 ? pfi_header_read(from->bytes + from->at, from->size - from->at)
                                 : (pfi_header){0};
    if (pfi_header_members(next) == 0) {
        msgpack_unpack_return outcome =
            msgpack_unpack(from->bytes, from->size, &from->at, from->zone, result);
        return outcome == MSGPACK_UNPACK_SUCCESS || outcome == MSGPACK_UNPACK_EXTRA_BYTES;
    }
    from->at += next.size;
    uint32_t count = (uint32_t)next.number;
    size_t each =
        next.family == PFI_FAMILY_MAP ? sizeof(msgpack_object_kv) : sizeof(msgpack_object);
    void *members =
        count < SIZE_MAX / 2 / each ? msgpack_zone_malloc(from->zone, count * each) : NULL;
    if (!members)
        return false;
    bool built = true;
    if (next.family == PFI_FAMILY_ARRAY) {
        msgpack_object *elements = members;
        *result = (msgpack_object){MSGPACK_OBJECT_ARRAY, {.array = {count, elements}}};
        for (uint32_t i = 0; built && i < count; i++)
            built = unpack(from, levels - 1, &elements[i]);
    } else {
        msgpack_object_kv *entries = members;
        *result = (msgpack_object){MSGPACK_OBJECT_MAP, {.map = {count, entries}}};
        for (uint32_t i = 0; built && i < count; i++)
            built = unpack(from, levels - 1, &entries[i].key) &&
                    unpack(from, levels - 1, &entries[i].val);
    }
    return built;
}

/* msgpack-c leaves an empty string's pointer null until it has read a longer one. This points
 * those at `bytes`, since callers take offsets from there. It gives true once no more can follow,
 * which is never if `whole` is set. */
static bool mend_empty_text(msgpack_object *object, const char *bytes, bool whole) {
    if (object->type == MSGPACK_OBJECT_STR) {
        if (object->via.str.ptr)
            return !whole && object->via.str.size > 0;
        object->via.str.ptr = bytes;
    }
    for (uint32_t i = 0; object->type == MSGPACK_OBJECT_ARRAY && i < object->via.array.size; i++)
        if (mend_empty_text(&object->via.array.ptr[i], bytes, whole))
            return true;
    for (uint32_t i = 0; object->type == MSGPACK_OBJECT_MAP && i < object->via.map.size; i++)
        if (mend_empty_text(&object->via.map.ptr[i].key, bytes, whole) ||
            mend_empty_text(&object->via.map.ptr[i].val, bytes, whole))
            return true;
    return false;
}

pf_status pfi_read(pfi_reader *reader, const void *bytes, size_t size, msgpack_object *result) {
    if (!bytes && size > 0)
        return PFI_FAIL_NULL("the MessagePack data");
    extent found = {0};
    PFI_TRY(scan(bytes, size, &found));
    input from = {bytes, size, 0, &reader->zone};
    size_t levels = found.depth > LIBRARY_DEPTH ? found.depth - LIBRARY_DEPTH : 0;
    /* Only containers take memory from the zone. */
    if ((found.depth > 0 && !prepare_zone(reader, found.members)) ||
        !unpack(&from, levels, result))
        return PFI_FAIL(PF_ERROR_MEMORY, "out of memory while unpacking %zu bytes", size);
    if (found.has_empty_text)
        mend_empty_text(result, bytes, levels > 0);
    return PF_OK;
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
