/* Writing MessagePack with the places that it came from, and reporting faults at YAML nodes. */
#include "text/read/reader.h"

pfi_yaml *pfi_yaml_reader_begin(pfi_yaml_reader *out, const pf_allocator *allocator,
                                const pfi_schema *schema, pfi_text_file file, pfi_faults *faults) {
    *out = (pfi_yaml_reader){.arena = {.allocator = allocator},
                             .file = file.name,
                             .schema = schema,
                             .faults = faults,
                             .warnings = faults->log,
                             .earlier_faults = faults->count};
    pfi_writer_init(&out->writer, allocator);
    return pfi_yaml_parse(&out->arena, file, faults);
}

bool pfi_yaml_reader_succeeded(pfi_yaml_reader *out) {
    pfi_place place = {out->file, 0, 0};
    if (out->writer.status != PF_OK)
        PFI_REPORT(out->faults, PF_ERROR_MEMORY, place, "out of memory while reading YAML");
    else if (out->writer.bytes.count > UINT32_MAX)
        PFI_REPORT(out->faults, PF_ERROR_LIMIT, place, "the values are over the limit of 4 GiB");
    return out->faults->count == out->earlier_faults;
}

pfi_source *pfi_yaml_reader_source(pfi_yaml_reader *out) {
    if (!pfi_yaml_reader_succeeded(out))
        return NULL;
    pfi_source *source =
        pfi_source_create(out->writer.allocator, out->file, out->writer.bytes.items,
                          out->writer.bytes.count, out->marks.items, out->marks.count);
    if (!source)
        pfi_faults_report(out->faults);
    return source;
}

void pfi_yaml_reader_end(pfi_yaml_reader *out) {
    const pf_allocator *allocator = out->arena.allocator;
    PFI_ARRAY_FREE(allocator, &out->marks);
    PFI_ARRAY_FREE(allocator, &out->keys);
    pfi_table_free(allocator, &out->seen_keys);
    pfi_writer_free(&out->writer);
    pfi_arena_free(&out->arena);
}

static pfi_place place_of(const pfi_yaml_reader *out, const pfi_yaml *node) {
    return (pfi_place){out->file, node->line, node->column};
}

/* False if the node has just had this said of it, by way of another alias. */
static bool is_news(pfi_yaml *node, const char *message) {
    uint32_t hash = (uint32_t)pfi_hash_bytes(message, strlen(message)) | 1;
    bool news = node->reported != hash;
    node->reported = hash;
    return news;
}

void pfi_yaml_blame(pfi_yaml_reader *out, pfi_yaml *node) {
    if (!is_news(node, pf_last_error()->message))
        return;
    pfi_error_place(place_of(out, node));
    if (out->owner.length > 0)
        pfi_error_context("%.*s%s%.*s", PFI_SHOW(out->owner), out->field.length ? "." : "",
                          PFI_SHOW(out->field));
    pfi_faults_report(out->faults);
}

void pfi_yaml_expected(pfi_yaml_reader *out, pfi_yaml *node, const char *wanted) {
    if (node->kind == PFI_YAML_SCALAR && !pfi_yaml_empty(node))
        PFI_YAML_FAULT(out, node, PF_ERROR_TYPE, "expected %s, but found '%.*s'", wanted,
                       PFI_SHOW(node->text));
    else
        PFI_YAML_FAULT(out, node, PF_ERROR_TYPE, "expected %s, but found %s", wanted,
                       node->kind == PFI_YAML_SEQUENCE  ? "a list"
                       : node->kind == PFI_YAML_MAPPING ? "a mapping"
                                                        : "no value");
}

void pfi_yaml_warn(pfi_yaml_reader *out, pfi_yaml *node, const char *message) {
    if (is_news(node, message))
        pfi_warn(out->warnings, PF_ERROR_TYPE, place_of(out, node), "%.*s.%.*s: %s",
                 PFI_SHOW(out->owner), PFI_SHOW(out->field), message);
}

bool pfi_yaml_require(pfi_yaml_reader *out, pfi_yaml *node, pfi_yaml_kind kind,
                      const char *wanted) {
    if (node->kind == kind || pfi_yaml_null(node))
        return true;
    pfi_yaml_expected(out, node, wanted);
    return false;
}

size_t pfi_yaml_keyword(pfi_yaml_reader *out, pfi_yaml *key, const char *const *names,
                        size_t count, const char *what) {
    if (!pfi_yaml_require(out, key, PFI_YAML_SCALAR, "a key"))
        return count;
    for (size_t i = 0; i < count; i++)
        if (pfi_text_is(key->text, names[i]))
            return i;
    pfi_nearest nearest = {.wanted = key->text};
    for (size_t i = 0; i < count; i++)
        pfi_nearest_offer(&nearest, pfi_text_of(names[i]));
    PFI_YAML_FAULT(out, key, PF_ERROR_FORMAT, "unknown key '%.*s' in %s%s", PFI_SHOW(key->text),
                   what, pfi_nearest_hint(&nearest));
    return count;
}

void pfi_yaml_pack_text(pfi_yaml_reader *out, pfi_text text, const pfi_yaml *node) {
    pfi_write_text(&out->writer, text);
    if (out->writer.status != PF_OK)
        return;
    pfi_mark mark = {(uint32_t)(out->writer.bytes.count - text.length), node->line, node->column};
    out->writer.status = PFI_PUSH(out->writer.allocator, &out->marks, mark);
}

bool pfi_yaml_pack_name(pfi_yaml_reader *out, pfi_yaml *node, const char *wanted) {
    if (node->text.length == 0)
        pfi_yaml_expected(out, node, wanted);
    else
        pfi_yaml_pack_text(out, node->text, node);
    return node->text.length > 0;
}

void pfi_yaml_pack_names(pfi_yaml_reader *out, pfi_yaml *node, const char *wanted) {
    bool many = node->kind == PFI_YAML_SEQUENCE || pfi_yaml_empty(node);
    size_t count = many ? node->count : 1;
    msgpack_pack_array(&out->writer.packer, count);
    for (size_t i = 0; i < count; i++)
        pfi_yaml_pack_name(out, many ? node->items[i] : node, wanted);
}

pfi_open_map pfi_yaml_open_map(pfi_yaml_reader *out) {
    return (pfi_open_map){pfi_write_map_begin(&out->writer).start, out->keys.count,
                          out->marks.count};
}

void pfi_yaml_end_key(pfi_yaml_reader *out, size_t offset, pfi_yaml *node) {
    if (out->writer.status != PF_OK)
        return;
    pfi_written_key key = {offset, out->writer.bytes.count - offset, node};
    out->writer.status = PFI_PUSH(out->writer.allocator, &out->keys, key);
}

void pfi_yaml_pack_key(pfi_yaml_reader *out, pfi_text text, pfi_yaml *node) {
    size_t offset = out->writer.bytes.count;
    pfi_yaml_pack_text(out, text, node);
    pfi_yaml_end_key(out, offset, node);
}

typedef struct key_search {
    const char *bytes;
    const pfi_written_key *key;
} key_search;

static bool key_matches(const void *item, const void *wanted) {
    const pfi_written_key *key = item;
    const key_search *search = wanted;
    return key->length == search->key->length &&
           memcmp(search->bytes + key->offset, search->bytes + search->key->offset, key->length) ==
               0;
}

static void report_repeated_keys(pfi_yaml_reader *out, pfi_written_key *keys, size_t count) {
    const char *bytes = out->writer.bytes.items;
    out->writer.status = pfi_table_reserve(out->writer.allocator, &out->seen_keys, count);
    if (out->writer.status != PF_OK)
        return;
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = pfi_hash_bytes(bytes + keys[i].offset, keys[i].length);
        const pfi_written_key *earlier =
            pfi_table_find(&out->seen_keys, hash, key_matches, &(key_search){bytes, &keys[i]});
        if (!earlier)
            pfi_table_put(&out->seen_keys, hash, &keys[i]);
        else if (keys[i].node->kind != PFI_YAML_SCALAR)
            PFI_YAML_FAULT(out, keys[i].node, PF_ERROR_FORMAT,
                           "duplicate key; the first is on line %d", earlier->node->line);
        else
            PFI_YAML_FAULT(out, keys[i].node, PF_ERROR_FORMAT,
                           "duplicate key '%.*s'; it means the same as '%.*s' on line %d",
                           PFI_SHOW(keys[i].node->text), PFI_SHOW(earlier->node->text),
                           earlier->node->line);
    }
    for (size_t i = 0; i < count; i++)
        pfi_table_remove(&out->seen_keys, pfi_hash_bytes(bytes + keys[i].offset, keys[i].length),
                         &keys[i]);
}

void pfi_yaml_close_map(pfi_yaml_reader *out, pfi_open_map map) {
    size_t count = out->keys.count - map.first_key;
    out->keys.count = map.first_key;
    if (out->writer.status == PF_OK && count > 1)
        report_repeated_keys(out, out->keys.items + map.first_key, count);

    /* A header of over one byte moves the map's strings. */
    size_t end = out->writer.bytes.count;
    pfi_write_map_end(&out->writer, (pfi_growing_map){map.offset, (uint32_t)count});
    uint32_t growth = (uint32_t)(out->writer.bytes.count - end);
    for (size_t i = map.first_mark; growth > 0 && i < out->marks.count; i++)
        out->marks.items[i].offset += growth;
}

char *pfi_yaml_reader_allocate(pfi_yaml_reader *out, size_t size) {
    char *room = pfi_arena_allocate(&out->arena, size, 1);
    if (!room)
        out->writer.status = PF_ERROR_MEMORY;
    return room;
}
