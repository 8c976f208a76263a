/* Stored type declarations from a short notation, and a store's types to look at. */
#include "support/declare.h"

#include "codec/codec.h"
#include "store/store.h"

#include <check.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_LAYERS 4

typedef struct notation {
    const char *at, *line_start;
    int line;
    pfi_writer writer;
    PFI_ARRAY(pfi_mark) marks;
} notation;

static void skip_space(notation *text) {
    for (; *text->at == ' ' || *text->at == '\n'; text->at++) {
        if (*text->at == '\n') {
            text->line++;
            text->line_start = text->at + 1;
        }
    }
}

static void pack_word(notation *text) {
    const char *start = text->at;
    bool quoted = *start == '\'';
    pfi_text word = {start + quoted, strcspn(start + quoted, quoted ? "'" : " \n]}")};
    text->at = word.data + word.length + quoted;
    msgpack_packer *packer = &text->writer.packer;
    char *end;
    double number = strtod(start, &end);
    if (end == text->at && memchr(word.data, '.', word.length)) {
        msgpack_pack_double(packer, number);
    } else if (end == text->at) {
        msgpack_pack_int64(packer, (int64_t)number);
    } else if (pfi_text_is(word, "true")) {
        msgpack_pack_true(packer);
    } else if (pfi_text_is(word, "false")) {
        msgpack_pack_false(packer);
    } else if (pfi_text_is(word, "null")) {
        msgpack_pack_nil(packer);
    } else {
        pfi_write_text(&text->writer, word);
        pfi_mark mark = {(uint32_t)(text->writer.bytes.count - word.length), text->line,
                         (int32_t)(start - text->line_start + 1)};
        if (PFI_PUSH(text->writer.allocator, &text->marks, mark) != PF_OK)
            abort();
    }
}

static void pack_value(notation *text) {
    bool is_map = *text->at == '{';
    if (!is_map && *text->at != '[') {
        pack_word(text);
        return;
    }
    /* The widest header, whose count is filled in afterwards. */
    pfi_write_raw(&text->writer, is_map ? "\xdf...." : "\xdd....", 5);
    size_t header_end = text->writer.bytes.count;
    uint32_t count = 0;
    text->at++;
    for (skip_space(text); *text->at != (is_map ? '}' : ']'); skip_space(text), count++) {
        if (!*text->at || strchr("]}", *text->at))
            ck_abort_msg("the brackets of a declaration do not match");
        pack_value(text);
    }
    text->at++;
    count /= is_map ? 2 : 1;
    for (size_t i = 1; i <= 4; i++, count >>= 8)
        text->writer.bytes.items[header_end - i] = (char)(count & 0xFF);
}

static pfi_source *make_source(pf_store *store, size_t number, const char *layer) {
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    notation text = {.at = layer, .line_start = layer, .line = 1};
    pfi_writer_init(&text.writer, &allocator);
    pack_value(&text);
    char file[32];
    snprintf(file, sizeof file, "layer%zu", number);
    pfi_source *source =
        pfi_source_create(&store->registry.allocator, file, text.writer.bytes.items,
                          text.writer.bytes.count, text.marks.items, text.marks.count);
    PFI_ARRAY_FREE(&allocator, &text.marks);
    pfi_writer_free(&text.writer);
    return source;
}

pfi_schema *draft_layers(pf_store *store, const char *const *layers) {
    pfi_source *sources[MAX_LAYERS];
    pfi_layer_types types[MAX_LAYERS];
    size_t count = 0;
    for (; count < MAX_LAYERS && layers[count]; count++) {
        sources[count] = make_source(store, count, layers[count]);
        if (!sources[count])
            break;
        types[count] = (pfi_layer_types){&sources[count], 1};
    }
    pfi_schema *draft =
        layers[count] ? NULL : pfi_declarations_stage(&store->registry, types, count);
    for (size_t i = 0; i < count; i++)
        pfi_source_release(sources[i]);
    return draft;
}

pf_status declare_layers(pf_store *store, const char *const *layers) {
    pfi_registry_enter(&store->registry);
    pf_status status = draft_layers(store, layers) ? pfi_registry_commit(&store->registry, false)
                                                   : pf_last_error()->status;
    pfi_registry_leave(&store->registry);
    return status;
}

const pfi_type *declared_type(pf_store *store, const char *name) {
    pfi_schema *schema = pfi_registry_current(&store->registry);
    const pfi_type *type = pfi_schema_find(schema, pfi_text_of(name));
    pfi_schema_release(schema);
    return type;
}

const pfi_field *declared_field(pf_store *store, const char *type, const char *field) {
    const pfi_type *owner = declared_type(store, type);
    ck_assert_msg(owner, "there is no type %s", type);
    const pfi_field *found = pfi_type_field(owner, pfi_text_of(field));
    ck_assert_msg(found, "%s has no field %s", type, field);
    return found;
}

const void *declared_default(pf_store *store, const char *type, const char *field) {
    const pfi_type *owner = declared_type(store, type);
    ck_assert_msg(owner, "there is no type %s", type);
    pfi_schema *schema = pfi_registry_current(&store->registry);
    const char *value = schema->defaults[owner->id];
    pfi_schema_release(schema);
    return value + (field ? declared_field(store, type, field)->offset : 0);
}
