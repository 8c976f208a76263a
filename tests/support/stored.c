/* Putting MessagePack into a store directly, without files or YAML. */
#include "support/stored.h"

#include "support/suite.h"

#include <stdlib.h>

#define MAX_BYTES 4096
#define MAX_NAMES 8

/* It allocates nothing, so that only the store's own allocations can fail. */
typedef struct packing {
    const char *text, *at;
    uint8_t bytes[MAX_BYTES];
    pfi_mark marks[MAX_BYTES / 2];
    size_t size, mark_count;
} packing;

/* Check's assertions each write to a file, which is too slow for every byte. */
static void require(bool condition, const packing *packed) {
    if (!condition)
        ck_abort_msg("cannot pack %s", packed->text);
}

static void put(packing *packed, uint64_t number, size_t size) {
    require(packed->size + size <= MAX_BYTES, packed);
    while (size-- > 0)
        packed->bytes[packed->size++] = (uint8_t)(number >> (8 * size));
}

static char peek(packing *packed) {
    packed->at += strspn(packed->at, " \n,:");
    require(*packed->at != '\0', packed);
    return *packed->at;
}

static void pack_string(packing *packed, pfi_text string) {
    require(string.length < 256, packed);
    put(packed, 0xD900 | string.length, 2);
    pfi_mark mark = {(uint32_t)packed->size, 1, 1};
    for (const char *at = packed->text; at < string.data; at++) {
        mark.line += *at == '\n';
        mark.column = *at == '\n' ? 1 : mark.column + 1;
    }
    packed->marks[packed->mark_count++] = mark;
    for (size_t i = 0; i < string.length; i++)
        put(packed, (uint8_t)string.data[i], 1);
}

static void pack_scalar(packing *packed) {
    bool quoted = *packed->at == '\'';
    pfi_text word = {packed->at + quoted, strcspn(packed->at + quoted, quoted ? "'" : " \n,:]}")};
    packed->at = word.data + word.length + quoted;
    char *end = NULL;
    long long number = strtoll(word.data, &end, 10);
    if (!quoted && end == packed->at) {
        put(packed, 0xD3, 1);
        put(packed, (uint64_t)number, 8);
    } else if (!quoted && pfi_text_is(word, "nil")) {
        put(packed, 0xC0, 1);
    } else if (!quoted && (pfi_text_is(word, "true") || pfi_text_is(word, "false"))) {
        put(packed, pfi_text_is(word, "true") ? 0xC3 : 0xC2, 1);
    } else {
        pack_string(packed, word);
    }
}

static void pack_value(packing *packed) {
    char opening = peek(packed);
    if (opening != '{' && opening != '[') {
        pack_scalar(packed);
        return;
    }
    packed->at++;
    put(packed, opening == '{' ? 0xDE0000 : 0xDC0000, 3);
    uint8_t *header_count = &packed->bytes[packed->size - 1];
    size_t count = 0;
    for (; peek(packed) != (opening == '{' ? '}' : ']'); count++)
        pack_value(packed);
    packed->at++;
    require(count < 256, packed);
    *header_count = (uint8_t)(opening == '{' ? count / 2 : count);
}

pfi_source *stored_source(pf_store *store, const char *file, const char *text) {
    packing packed = {.text = text, .at = text};
    pack_value(&packed);
    return pfi_source_create(&store->registry.allocator, file, packed.bytes, packed.size,
                             packed.marks, packed.mark_count);
}

static pf_status set_types(pf_store *store, pfi_change *change, const char *text) {
    pfi_source *source = stored_source(store, "types", text);
    bool done = source && pfi_change_set_types(change, &source, 1);
    pfi_source_release(source);
    return done ? PF_OK : pf_last_error()->status;
}

static pf_status add_prefab(pf_store *store, pfi_change *change, const char *names,
                            const char *text) {
    pfi_text parts[MAX_NAMES];
    size_t count = 0;
    const char *at = names;
    do {
        parts[count] = (pfi_text){at, strcspn(at, "=")};
        at += parts[count++].length;
    } while (*at++ && count < MAX_NAMES);
    pfi_source *source = stored_source(store, names, text);
    if (!source)
        return PF_ERROR_MEMORY;
    pf_status status = pfi_layer_add_prefab(change->layer, parts[0], source, parts + 1, count - 1);
    pfi_source_release(source);
    return status;
}

pf_status commit_layer(pf_store *store, const char *layer, const char *types,
                       const char *const *prefabs) {
    pfi_change *change = pfi_change_begin(store, layer);
    if (!change)
        return pf_last_error()->status;
    pf_status status = types ? set_types(store, change, types) : PF_OK;
    for (; status == PF_OK && prefabs[0]; prefabs += 2)
        status = add_prefab(store, change, prefabs[0], prefabs[1]);
    if (status == PF_OK)
        return pfi_change_commit(change, NULL);
    pfi_change_abandon(change);
    return status;
}

pf_prefab *commit_bytes(pf_store *store, const char *name, const void *bytes, size_t size) {
    pfi_source *source = pfi_source_create(&store->registry.allocator, name, bytes, size, NULL, 0);
    pfi_change *change = pfi_change_begin(store, name);
    ck_assert(source && change);
    ASSERT_OK(pfi_layer_add_prefab(change->layer, pfi_text_of(name), source, NULL, 0));
    pfi_source_release(source);
    ASSERT_OK(pfi_change_commit(change, NULL));
    return pf_store_find_prefab(store, name);
}
