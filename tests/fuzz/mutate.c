/* Mutators that keep MessagePack well formed, and checksums right, so that decoders are reached.
 */
#include "fuzz/harness.h"

#include "codec/codec.h"

#include <stdlib.h>

#define MOST_VALUES 4096
#define TEXT_GROWTH 32

/* Every value of a document, parents first. */
typedef struct values {
    msgpack_object *items[MOST_VALUES];
    size_t count;
    msgpack_zone *zone;
    unsigned seed;
} values;

static size_t pick(unsigned *seed, size_t limit) {
    return (size_t)rand_r(seed) % limit;
}

static void *allocate(values *all, size_t size) {
    void *block = msgpack_zone_malloc(all->zone, (size + 8) / 8 * 8);
    REQUIRE(block);
    return block;
}

/* A map's keys and values lie as an array's elements do. */
static size_t width_of(const msgpack_object *value) {
    return value->type == MSGPACK_OBJECT_MAP ? 2 : value->type == MSGPACK_OBJECT_ARRAY;
}

static void gather(values *all, msgpack_object *value) {
    if (all->count == MOST_VALUES)
        return;
    all->items[all->count++] = value;
    if (value->type == MSGPACK_OBJECT_BIN && value->via.bin.size == 0)
        value->via.bin.ptr = "";
    size_t count = width_of(value) ? width_of(value) * value->via.array.size : 0;
    for (size_t i = 0; i < count; i++)
        gather(all, &value->via.array.ptr[i]);
}

static msgpack_object copy_of(values *all, msgpack_object value) {
    size_t count = width_of(&value) ? width_of(&value) * value.via.array.size : 0;
    if (count) {
        msgpack_object *items = allocate(all, count * sizeof *items);
        for (size_t i = 0; i < count; i++)
            items[i] = copy_of(all, value.via.array.ptr[i]);
        value.via.array.ptr = items;
    }
    return value;
}

static msgpack_object any_value(values *all) {
    static const uint64_t edges[] = {0,   1,     2,         3,          64,
                                     255, 65536, INT32_MAX, UINT32_MAX, UINT64_MAX};
    if (pick(&all->seed, 2))
        return copy_of(all, *all->items[pick(&all->seed, all->count)]);
    msgpack_object value = {.type = (msgpack_object_type)pick(&all->seed, MSGPACK_OBJECT_MAP + 1)};
    uint64_t edge = edges[pick(&all->seed, sizeof edges / sizeof *edges)];
    if (value.type == MSGPACK_OBJECT_STR)
        value.via.str = (msgpack_object_str){0, ""};
    else if (width_of(&value))
        value.via.array = (msgpack_object_array){0};
    else if (value.type == MSGPACK_OBJECT_BOOLEAN)
        value.via.boolean = edge & 1;
    else
        value.via.u64 = value.type == MSGPACK_OBJECT_NEGATIVE_INTEGER ? ~edge : edge;
    return value;
}

/* Removes an element, repeats one, or inserts a new one. */
static void change_elements(values *all, msgpack_object *value) {
    msgpack_object_array old = value->via.array;
    size_t width = width_of(value), at = pick(&all->seed, old.size + 1), way = pick(&all->seed, 3);
    msgpack_object *items = allocate(all, (old.size + 1) * width * sizeof *items), *end = items;
    for (size_t i = 0; i <= old.size; i++) {
        for (size_t j = 0; i == at && way > 0 && j < width; j++)
            *end++ = way == 1 && i < old.size ? old.ptr[i * width + j] : any_value(all);
        for (size_t j = 0; i < old.size && (i != at || way > 0) && j < width; j++)
            *end++ = old.ptr[i * width + j];
    }
    value->via.array = (msgpack_object_array){(uint32_t)((size_t)(end - items) / width), items};
}

/* `text` is a string or a binary. */
static uint8_t *make_room(values *all, msgpack_object *text, size_t capacity) {
    uint8_t *bytes = allocate(all, capacity);
    if (text->via.str.size)
        memcpy(bytes, text->via.str.ptr, text->via.str.size);
    text->via.str.ptr = (const char *)bytes;
    return bytes;
}

static void change_value(values *all, msgpack_object *value) {
    bool keeps_kind = pick(&all->seed, 3) > 0;
    if (keeps_kind && width_of(value)) {
        change_elements(all, value);
    } else if (keeps_kind && value->type == MSGPACK_OBJECT_STR) {
        size_t size = value->via.str.size, capacity = size + TEXT_GROWTH;
        uint8_t *bytes = make_room(all, value, capacity);
        value->via.str.size = (uint32_t)LLVMFuzzerMutate(bytes, size, capacity);
    } else if (keeps_kind && value->type == MSGPACK_OBJECT_POSITIVE_INTEGER) {
        value->via.u64 += pick(&all->seed, 7) - 3;
    } else {
        *value = any_value(all);
    }
}

/* As msgpack_unpack, which alone would allocate whatever a damaged size asks for. */
static bool unpack(pfi_reader *reader, const uint8_t *data, size_t size, msgpack_object *root,
                   values *all) {
    if (pfi_read(reader, data, size, root) != PF_OK)
        return false;
    all->zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    REQUIRE(all->zone);
    gather(all, root);
    return true;
}

/* Frees what was unpacked and written. */
static size_t finish(pfi_reader *reader, values *all, pfi_writer *out, uint8_t *data, size_t size,
                     size_t capacity) {
    if (out->status == PF_OK && out->bytes.count <= capacity) {
        size = out->bytes.count;
        memcpy(data, out->bytes.items, size);
    }
    pfi_writer_free(out);
    msgpack_zone_free(all->zone);
    pfi_reader_free(reader);
    return size;
}

size_t fuzz_mutate_packed(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    values all = {.seed = seed};
    pfi_reader reader = {0};
    msgpack_object root;
    if (pick(&all.seed, 5) == 0 || !unpack(&reader, data, size, &root, &all)) {
        pfi_reader_free(&reader);
        return LLVMFuzzerMutate(data, size, capacity);
    }
    change_value(&all, all.items[pick(&all.seed, all.count)]);
    pfi_writer out;
    pfi_writer_init(&out, &fuzz_allocator);
    msgpack_pack_object(&out.packer, root);
    return finish(&reader, &all, &out, data, size, capacity);
}

/* A pack's index has the size and the checksum of each prefab. */
static void mend_index(const msgpack_object *root, const pfi_checksum_tables *tables) {
    const msgpack_object *index = pfi_packed_find(root, "index");
    const msgpack_object *prefabs = pfi_packed_find(root, "prefabs");
    if (!index || !prefabs || width_of(index) != 1 || width_of(prefabs) != 1)
        return;
    for (size_t i = 0; i < index->via.array.size && i < prefabs->via.array.size; i++) {
        msgpack_object entry = index->via.array.ptr[i], prefab = prefabs->via.array.ptr[i];
        if (width_of(&entry) != 1 || entry.via.array.size < 3 || prefab.type != MSGPACK_OBJECT_BIN)
            continue;
        msgpack_object number = {MSGPACK_OBJECT_POSITIVE_INTEGER, {.u64 = prefab.via.bin.size}};
        entry.via.array.ptr[1] = number;
        number.via.u64 = pfi_checksum(tables, prefab.via.bin.ptr, prefab.via.bin.size);
        entry.via.array.ptr[2] = number;
    }
}

static void seal(pfi_writer *out, const msgpack_object *root) {
    pfi_checksum_tables tables;
    pfi_checksum_tables_fill(&tables);
    mend_index(root, &tables);
    const msgpack_object *checksum = pfi_packed_find(root, "checksum");
    if (!checksum) {
        msgpack_pack_object(&out->packer, *root);
        return;
    }
    msgpack_pack_map(&out->packer, root->via.map.size);
    for (size_t i = 0; i < root->via.map.size; i++) {
        const msgpack_object_kv *pair = &root->via.map.ptr[i];
        if (&pair->val == checksum) {
            pfi_container_write_checksum(out, &tables);
        } else {
            msgpack_pack_object(&out->packer, pair->key);
            msgpack_pack_object(&out->packer, pair->val);
        }
    }
}

size_t fuzz_mutate_container(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    values all = {.seed = seed};
    pfi_reader reader = {0};
    msgpack_object root;
    if (pick(&all.seed, 40) == 0 || !unpack(&reader, data, size, &root, &all)) {
        pfi_reader_free(&reader);
        return LLVMFuzzerMutate(data, size, capacity);
    }
    /* Mostly a binary, as those hold all but the frame. */
    msgpack_object *value = all.items[pick(&all.seed, all.count)];
    for (size_t tries = 0; tries < 20 && value->type != MSGPACK_OBJECT_BIN; tries++)
        value = all.items[pick(&all.seed, all.count)];
    if (value->type == MSGPACK_OBJECT_BIN) {
        size_t length = value->via.bin.size, room = 2 * length + TEXT_GROWTH;
        uint8_t *bytes = make_room(&all, value, room);
        value->via.bin.size = (uint32_t)fuzz_mutate_packed(bytes, length, room, all.seed);
    } else {
        change_value(&all, value);
    }
    pfi_writer out;
    pfi_writer_init(&out, &fuzz_allocator);
    seal(&out, &root);
    return finish(&reader, &all, &out, data, size, capacity);
}
