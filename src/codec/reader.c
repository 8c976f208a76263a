/* Scanning MessagePack for damage, then unpacking it with msgpack-c at any allowed depth. */
#include "codec/reader.h"

/* msgpack-c's stack is fixed when it is built, and holds this many containers. */
#define LIBRARY_DEPTH 32
#define LARGEST_KEPT_ZONE ((size_t)16 << 20)

typedef enum item_kind {
    ITEM_PLAIN,
    ITEM_TEXT,
    ITEM_ARRAY,
    ITEM_MAP,
    ITEM_INVALID,
    ITEM_CUT
} item_kind;

/* What an object's first bytes declare: a count of bytes, elements or entries that follow. */
typedef struct item {
    item_kind kind;
    uint64_t count;
} item;

/* The formats from 0xC0 to 0xDF: each has a count of `width` bytes, plus `fixed`. */
static const struct {
    uint8_t kind, width, fixed;
} formats[32] = {
    {ITEM_PLAIN, 0, 0}, {ITEM_INVALID, 0, 0},                     /* nil, never used */
    {ITEM_PLAIN, 0, 0}, {ITEM_PLAIN, 0, 0},                       /* false, true */
    {ITEM_PLAIN, 1, 0}, {ITEM_PLAIN, 2, 0},   {ITEM_PLAIN, 4, 0}, /* bin */
    {ITEM_PLAIN, 1, 1}, {ITEM_PLAIN, 2, 1},   {ITEM_PLAIN, 4, 1}, /* ext */
    {ITEM_PLAIN, 0, 4}, {ITEM_PLAIN, 0, 8},                       /* float */
    {ITEM_PLAIN, 0, 1}, {ITEM_PLAIN, 0, 2},   {ITEM_PLAIN, 0, 4}, {ITEM_PLAIN, 0, 8}, /* uint */
    {ITEM_PLAIN, 0, 1}, {ITEM_PLAIN, 0, 2},   {ITEM_PLAIN, 0, 4}, {ITEM_PLAIN, 0, 8}, /* int */
    {ITEM_PLAIN, 0, 2}, {ITEM_PLAIN, 0, 3},   {ITEM_PLAIN, 0, 5}, /* fixext 1, 2, 4 */
    {ITEM_PLAIN, 0, 9}, {ITEM_PLAIN, 0, 17},                      /* fixext 8, 16 */
    {ITEM_TEXT, 1, 0},  {ITEM_TEXT, 2, 0},    {ITEM_TEXT, 4, 0},  /* str */
    {ITEM_ARRAY, 2, 0}, {ITEM_ARRAY, 4, 0},                       /* array */
    {ITEM_MAP, 2, 0},   {ITEM_MAP, 4, 0},                         /* map */
};

/* Moves `at` past the object's header. */
PFI_INLINE item read_header(const uint8_t *bytes, size_t size, size_t *at) {
    if (PFI_UNLIKELY(*at == size))
        return (item){ITEM_CUT, 0};
    uint8_t first = bytes[(*at)++];
    /* The commonest object of all; a constant here spares the loop a wait for the table. */
    if (first == 0xCA)
        return (item){ITEM_PLAIN, sizeof(float)};
    if (first < 0x80 || first >= 0xE0)
        return (item){ITEM_PLAIN, 0};
    if (first < 0xA0)
        return (item){first < 0x90 ? ITEM_MAP : ITEM_ARRAY, first & 0x0FU};
    if (first < 0xC0)
        return (item){ITEM_TEXT, first & 0x1FU};
    size_t width = formats[first - 0xC0].width;
    if (PFI_UNLIKELY(width > size - *at))
        return (item){ITEM_CUT, 0};
    uint64_t count = 0;
    for (; width > 0; width--)
        count = count << 8 | bytes[(*at)++];
    return (item){(item_kind)formats[first - 0xC0].kind, count + formats[first - 0xC0].fixed};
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
    size_t outer_left[PFI_MAX_PACKED_DEPTH];
    size_t at = 0, left = 1, depth = 0;
    extent found = {0};
    do {
        size_t start = at;
        item next = read_header(bytes, size, &at);
        left--;
        if (next.kind == ITEM_PLAIN || next.kind == ITEM_TEXT) {
            if (PFI_UNLIKELY(next.count > size - at))
                return fail_at_byte(start, cut);
            if (next.kind == ITEM_TEXT &&
                PFI_UNLIKELY(!valid_text(bytes + at, (size_t)next.count)))
                return fail_at_byte(start, "a string is not UTF-8, or has a NUL in it");
            found.has_empty_text |= next.kind == ITEM_TEXT && next.count == 0;
            at += (size_t)next.count;
        } else if (next.kind == ITEM_ARRAY || next.kind == ITEM_MAP) {
            uint64_t members = next.kind == ITEM_MAP ? next.count * 2 : next.count;
            if (PFI_UNLIKELY(members > size - at))
                return fail_at_byte(start,
                                    "the data ends too soon for a container's declared size");
            if (PFI_UNLIKELY(depth == PFI_MAX_PACKED_DEPTH))
                return PFI_FAIL(PF_ERROR_LIMIT, "MessagePack at byte %zu nests deeper than %d",
                                start, PFI_MAX_PACKED_DEPTH);
            outer_left[depth++] = left;
            left = (size_t)members;
            found.members += left;
            if (depth > found.depth)
                found.depth = depth;
        } else {
            return fail_at_byte(start, next.kind == ITEM_CUT ? cut : "no format starts with 0xC1");
        }
        while (left == 0 && depth > 0)
            left = outer_left[--depth];
    } while (left > 0);
    if (at != size)
        return fail_at_byte(at, "more bytes follow the end of the data");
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
    size_t body = from->at;
    item next = levels > 0 ? read_header((const uint8_t *)from->bytes, from->size, &body)
                           : (item){ITEM_PLAIN, 0};
    if (next.kind != ITEM_ARRAY && next.kind != ITEM_MAP) {
        msgpack_unpack_return outcome =
            msgpack_unpack(from->bytes, from->size, &from->at, from->zone, result);
        return outcome == MSGPACK_UNPACK_SUCCESS || outcome == MSGPACK_UNPACK_EXTRA_BYTES;
    }
    from->at = body;
    uint32_t count = (uint32_t)next.count;
    size_t each = next.kind == ITEM_MAP ? sizeof(msgpack_object_kv) : sizeof(msgpack_object);
    void *members =
        count < SIZE_MAX / 2 / each ? msgpack_zone_malloc(from->zone, count * each) : NULL;
    if (!members)
        return false;
    bool built = true;
    if (next.kind == ITEM_ARRAY) {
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

/* msgpack-c leaves an empty string's pointer null until it has read a longer one. This replaces
 * those, and gives true once no more can follow, which is never if `whole` is set. */
static bool mend_empty_text(msgpack_object *object, bool whole) {
    if (object->type == MSGPACK_OBJECT_STR) {
        if (object->via.str.ptr)
            return !whole && object->via.str.size > 0;
        object->via.str.ptr = "";
    }
    for (uint32_t i = 0; object->type == MSGPACK_OBJECT_ARRAY && i < object->via.array.size; i++)
        if (mend_empty_text(&object->via.array.ptr[i], whole))
            return true;
    for (uint32_t i = 0; object->type == MSGPACK_OBJECT_MAP && i < object->via.map.size; i++)
        if (mend_empty_text(&object->via.map.ptr[i].key, whole) ||
            mend_empty_text(&object->via.map.ptr[i].val, whole))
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
        mend_empty_text(result, levels > 0);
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

const char *pfi_packed_kind_name(const msgpack_object *object) {
    switch (object->type) {
    case MSGPACK_OBJECT_NIL:
        return "null";
    case MSGPACK_OBJECT_BOOLEAN:
        return "a boolean";
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        return "an integer";
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        return "a float";
    case MSGPACK_OBJECT_STR:
        return "a string";
    case MSGPACK_OBJECT_ARRAY:
        return "an array";
    case MSGPACK_OBJECT_MAP:
        return "a map";
    case MSGPACK_OBJECT_BIN:
        return "binary data";
    default:
        return "an extension";
    }
}
