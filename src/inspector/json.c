/* JSON to and from MessagePack, with exact integers and shortest floats. */
#include "inspector/inspector.h"

#include "text/text.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>

/* jansson refuses integers from 2^63, so it reads all numbers as reals, and each one's exact value
 * comes from the text. Its objects keep their order, so the numbers come in the same order. */
#define JSON_OPTIONS (JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES)

/* `*text` is valid JSON from outside a string, with a number still to come. */
static pfi_text take_number(const char **text) {
    const char *at = *text;
    for (bool quoted = false; quoted || !strchr("-0123456789", *at); at++) {
        if (*at == '"')
            quoted = !quoted;
        else if (*at == '\\')
            at++;
    }
    *text = at + strspn(at, "+-.0123456789Ee");
    return (pfi_text){at, (size_t)(*text - at)};
}

/* jansson has limited the depth. */
static void pack_value(pfi_writer *out, json_t *value, const char **text) {
    msgpack_packer *packer = &out->packer;
    if (json_is_object(value)) {
        msgpack_pack_map(packer, json_object_size(value));
        for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
            pfi_write_word(out, json_object_iter_key(at));
            pack_value(out, json_object_iter_value(at), text);
        }
    } else if (json_is_array(value)) {
        msgpack_pack_array(packer, json_array_size(value));
        for (size_t i = 0; i < json_array_size(value); i++)
            pack_value(out, json_array_get(value, i), text);
    } else if (json_is_string(value)) {
        pfi_write_word(out, json_string_value(value));
    } else if (json_is_number(value)) {
        pfi_integer integer;
        if (pfi_parse_integer(take_number(text), &integer))
            pfi_write_integer(out, integer);
        else
            msgpack_pack_double(packer, json_number_value(value));
    } else if (json_is_boolean(value)) {
        pfi_write_flag(out, json_is_true(value));
    } else {
        msgpack_pack_nil(packer);
    }
}

pf_status pfi_json_pack(pfi_text text, pfi_writer *out) {
    json_error_t error;
    json_t *value = json_loadb(text.data, text.length, JSON_OPTIONS, &error);
    if (!value)
        return PFI_FAIL(PF_ERROR_FORMAT, "'%.*s' is not JSON: %s", PFI_SHOW(text), error.text);
    pack_value(out, value, &text.data);
    json_decref(value);
    return out->status;
}

static void put(pf_sink sink, const char *text) {
    sink.write(sink.user, text, strlen(text));
}

/* A whole double keeps its point, since in an `any` it differs from the integer. */
static void put_real(pf_sink sink, double number, bool narrow) {
    char text[PFI_NUMBER_SIZE];
    if (narrow)
        pfi_format_float((float)number, text);
    else
        pfi_format_double(number, text);
    put(sink, text);
    if (isfinite(number) && !strpbrk(text, ".e") && (!narrow || (number == 0 && signbit(number))))
        put(sink, ".0");
}

static void put_scalar(pf_sink sink, const msgpack_object *item, bool is_key) {
    if (item->type == MSGPACK_OBJECT_STR || item->type == MSGPACK_OBJECT_BIN) {
        pfi_escape_json(pfi_packed_text(item), sink);
        return;
    }
    bool real = item->type == MSGPACK_OBJECT_FLOAT32 || item->type == MSGPACK_OBJECT_FLOAT64;
    bool quoted = is_key || (real && !isfinite(item->via.f64));
    char text[PFI_NUMBER_SIZE] = "null";
    if (item->type == MSGPACK_OBJECT_POSITIVE_INTEGER)
        snprintf(text, sizeof text, "%" PRIu64, item->via.u64);
    else if (item->type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
        snprintf(text, sizeof text, "%" PRId64, item->via.i64);
    if (quoted)
        put(sink, "\"");
    if (real)
        put_real(sink, item->via.f64, item->type == MSGPACK_OBJECT_FLOAT32);
    else if (item->type == MSGPACK_OBJECT_BOOLEAN)
        put(sink, item->via.boolean ? "true" : "false");
    else
        put(sink, text);
    if (quoted)
        put(sink, "\"");
}

typedef struct open_container {
    uint64_t members, written;
    bool is_map;
} open_container;

/* Writes what goes before the next member, and tells whether that is a key. */
static bool start_member(pf_sink sink, open_container *parent) {
    bool is_key = parent->is_map && parent->written % 2 == 0;
    if (parent->written++ > 0)
        put(sink, parent->is_map && !is_key ? ": " : ", ");
    return is_key;
}

pf_status pfi_json_write(pfi_text bytes, const pf_allocator *allocator, pf_sink sink) {
    PFI_ARRAY(open_container) open = {0};
    pf_status status = PF_OK;
    for (msgpack_object item; status == PF_OK && pfi_packed_next(&bytes, &item);) {
        bool is_key = open.count > 0 && start_member(sink, &open.items[open.count - 1]);
        open_container inner = {pfi_packed_members(&item), 0, item.type == MSGPACK_OBJECT_MAP};
        if (!inner.is_map && item.type != MSGPACK_OBJECT_ARRAY) {
            put_scalar(sink, &item, is_key);
        } else if (is_key) {
            status = PFI_FAIL(PF_ERROR_FORMAT, "the answer has a map key that JSON cannot hold");
        } else {
            put(sink, inner.is_map ? "{" : "[");
            status = PFI_PUSH(allocator, &open, inner);
        }
        while (open.count > 0 &&
               open.items[open.count - 1].written == open.items[open.count - 1].members)
            put(sink, open.items[--open.count].is_map ? "}" : "]");
    }
    PFI_ARRAY_FREE(allocator, &open);
    return status;
}
