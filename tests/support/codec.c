/* A store, a value, and a notation for MessagePack, for the tests of the value codec. */
#include "support/codec.h"

#include "base/base.h"
#include "store/store.h"
#include "support/suite.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define GONE_ID 404
#define KEEP_OFFSET 1000
#define DELIMITERS ",:]}"

codec_fixture codec;

PFI_PRINTF(2, 3) static void append(char text[CODEC_TEXT_SIZE], const char *format, ...) {
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    int added = vsnprintf(text + length, CODEC_TEXT_SIZE - length, format, arguments);
    va_end(arguments);
    ck_assert_uint_lt(length + (size_t)added, CODEC_TEXT_SIZE);
}

void codec_open(void) {
    static pf_allocator plain;
    plain = pfi_allocator_or_default((pf_allocator){0});
    codec = (codec_fixture){0};
    codec.store =
        pf_store_create(&(pf_store_desc){.allocator = test_allocator_use(&codec.counts)});
    ck_assert_ptr_nonnull(codec.store);
    pfi_writer_init(&codec.input, &plain);
    pfi_writer_init(&codec.output, &codec.store->registry.allocator);
}

static void drop_value(void) {
    if (!codec.value)
        return;
    pfi_value_release(&codec.heap, codec.type, codec.value);
    ck_assert_uint_eq(codec.heap.strings.count, 0);
    free(codec.value);
    pfi_heap_free(&codec.heap);
    pfi_schema_release(codec.schema);
}

void codec_close(void) {
    drop_value();
    pfi_writer_free(&codec.input);
    pfi_writer_free(&codec.output);
    pf_store_destroy(codec.store);
    ck_assert_uint_eq(codec.counts.blocks, 0);
}

void codec_use(const char *type) {
    drop_value();
    pf_type id = pf_store_find_type(codec.store, type);
    ck_assert_msg(id != 0, "%s", pf_last_error()->message);
    codec.schema = pfi_registry_current(&codec.store->registry);
    codec.heap = (pfi_heap){.allocator = &codec.store->registry.allocator, .schema = codec.schema};
    codec.type = pfi_schema_type(codec.schema, id);
    codec.value = malloc(codec.type->size ? codec.type->size : 1);
    ASSERT_OK(pfi_value_init(&codec.heap, codec.type, codec.value));
}

static void pack_word(pfi_text word) {
    msgpack_packer *packer = &codec.input.packer;
    pfi_text stem = {word.data, word.length - 1};
    pfi_integer integer;
    float single;
    double wide;
    if (pfi_text_is(word, "nil")) {
        msgpack_pack_nil(packer);
    } else if (pfi_text_is(word, "true") || pfi_text_is(word, "false")) {
        (word.data[0] == 't' ? msgpack_pack_true : msgpack_pack_false)(packer);
    } else if (word.data[0] == '@') {
        uint8_t id = (uint8_t)strtoul(word.data + 1, NULL, 10);
        msgpack_pack_ext(packer, 1, PFI_EXTENSION_REF);
        msgpack_pack_uint8(packer, id);
    } else if (pfi_parse_integer(word, &integer)) {
        if (integer.negative)
            msgpack_pack_int64(packer, (int64_t)(0 - integer.magnitude));
        else
            msgpack_pack_uint64(packer, integer.magnitude);
    } else if (word.data[stem.length] == 'f' && pfi_parse_float(stem, &single)) {
        msgpack_pack_float(packer, single);
    } else if (word.data[stem.length] == 'd' && pfi_parse_double(stem, &wide)) {
        msgpack_pack_double(packer, wide);
    } else {
        pfi_write_text(&codec.input, word);
    }
}

/* Returns the text after the object. */
static const char *pack_notation(const char *text) {
    if (*text == '\'') {
        size_t length = strcspn(text + 1, "'");
        pfi_write_text(&codec.input, (pfi_text){text + 1, length});
        return text + length + 2;
    }
    if (*text != '[' && *text != '{') {
        size_t length = strcspn(text, DELIMITERS);
        ck_assert_uint_gt(length, 0);
        pack_word((pfi_text){text, length});
        return text + length;
    }
    bool map = *text++ == '{';
    pfi_write_raw(&codec.input, map ? "\xDE\0" : "\xDC\0", 3);
    size_t count_at = codec.input.bytes.count - 1, members = 0;
    for (; *text != (map ? '}' : ']'); members++) {
        text = pack_notation(text);
        text += strspn(text, ",: ");
    }
    codec.input.bytes.items[count_at] = (char)(map ? members / 2 : members);
    return text + 1;
}

static void show(char *text, const msgpack_object *packed);

static void show_members(char *text, const msgpack_object *packed) {
    bool map = packed->type == MSGPACK_OBJECT_MAP;
    append(text, map ? "{" : "[");
    for (uint32_t i = 0; i < (map ? packed->via.map.size : packed->via.array.size); i++) {
        append(text, "%s", i ? ", " : "");
        if (map) {
            show(text, &packed->via.map.ptr[i].key);
            append(text, ": ");
        }
        show(text, map ? &packed->via.map.ptr[i].val : &packed->via.array.ptr[i]);
    }
    append(text, map ? "}" : "]");
}

static void show_bytes(char *text, const char *bytes, size_t size) {
    pfi_reader reader = {0};
    msgpack_object packed;
    ASSERT_OK(pfi_read(&reader, bytes, size, &packed));
    show(text, &packed);
    pfi_reader_free(&reader);
}

static void show(char *text, const msgpack_object *packed) {
    char number[PFI_NUMBER_SIZE];
    switch (packed->type) {
    case MSGPACK_OBJECT_BOOLEAN:
        append(text, packed->via.boolean ? "true" : "false");
        break;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        append(text, "%" PRIu64, packed->via.u64);
        break;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        append(text, "%" PRId64, packed->via.i64);
        break;
    case MSGPACK_OBJECT_FLOAT32:
        pfi_format_float((float)packed->via.f64, number);
        append(text, "%sf", number);
        break;
    case MSGPACK_OBJECT_FLOAT64:
        pfi_format_double(packed->via.f64, number);
        append(text, "%sd", number);
        break;
    case MSGPACK_OBJECT_STR:
        append(text, packed->via.str.size ? "%.*s" : "'%.*s'", PFI_SHOW(pfi_packed_text(packed)));
        break;
    case MSGPACK_OBJECT_ARRAY:
    case MSGPACK_OBJECT_MAP:
        show_members(text, packed);
        break;
    case MSGPACK_OBJECT_EXT:
        ck_assert_int_eq(packed->via.ext.type, PFI_EXTENSION_REF);
        append(text, "@");
        show_bytes(text, packed->via.ext.ptr, packed->via.ext.size);
        break;
    case MSGPACK_OBJECT_BIN:
        append(text, "bytes");
        break;
    default:
        ck_assert_int_eq(packed->type, MSGPACK_OBJECT_NIL);
        append(text, "nil");
    }
}

static pf_status write_ref(void *context, pfi_writer *writer, pf_object reference, bool keep) {
    (void)context;
    msgpack_pack_uint64(&writer->packer, reference.id + (keep ? KEEP_OFFSET : 0));
    return PF_OK;
}

static pf_status read_ref(void *context, const msgpack_object *packed, bool keep,
                          pf_object *result) {
    (void)context;
    if (packed->type != MSGPACK_OBJECT_POSITIVE_INTEGER)
        return pf_fail(PF_ERROR_CALLBACK, "no reference");
    result->id = packed->via.u64 == GONE_ID ? 0 : packed->via.u64 + (keep ? KEEP_OFFSET : 0);
    return PF_OK;
}

static void saw_prefab(void *context, const pfi_type *type, pfi_text name) {
    (void)context;
    (void)type;
    append(codec.prefabs, "%.*s\n", PFI_SHOW(name));
}

static pfi_place locate(void *bytes, const char *text) {
    return (pfi_place){"input", 1, (int)(text - (const char *)bytes) + 1};
}

static void record(void *user, pf_severity severity, const pf_error *problem) {
    (void)user;
    ck_assert_int_eq(severity, PF_SEVERITY_WARNING);
    append(codec.warnings, "%s\n", problem->message);
}

pf_status codec_decode_bytes(const void *bytes, size_t size) {
    pfi_decoder decoder = {.heap = &codec.heap,
                           .read_ref = read_ref,
                           .saw_prefab = saw_prefab,
                           .locate = locate,
                           .context = (void *)bytes,
                           .log = &(pf_log){record, NULL},
                           .in_process = codec.in_process};
    codec.warnings[0] = codec.prefabs[0] = '\0';
    pfi_reader reader = {0};
    msgpack_object packed;
    pf_status status = pfi_read(&reader, bytes, size, &packed);
    if (status == PF_OK)
        status = pfi_decode(&decoder, codec.type, codec.value, &packed);
    pfi_reader_free(&reader);
    return status;
}

pf_status codec_decode(const char *notation) {
    pfi_writer_clear(&codec.input);
    ck_assert_str_eq(pack_notation(notation), "");
    return codec_decode_bytes(codec.input.bytes.items, codec.input.bytes.count);
}

pf_status codec_encode(void) {
    pfi_encoder encoder = {.writer = &codec.output,
                           .schema = codec.schema,
                           .write_ref = write_ref,
                           .in_process = codec.in_process};
    pfi_writer_clear(&codec.output);
    return pfi_encode(&encoder, codec.type, codec.value);
}

const char *codec_show(void) {
    static char text[CODEC_TEXT_SIZE];
    text[0] = '\0';
    ASSERT_OK(codec_encode());
    show_bytes(text, codec.output.bytes.items, codec.output.bytes.count);
    return text;
}
