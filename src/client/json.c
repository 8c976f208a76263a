/* JSON to and from MessagePack, with exact integers and shortest floats. */
#include "client/client.h"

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
static void pack_value(rpc_client *client, json_t *value, const char **text) {
    msgpack_packer *packer = &client->output.packer;
    if (json_is_object(value)) {
        msgpack_pack_map(packer, json_object_size(value));
        for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
            pfi_write_word(&client->output, json_object_iter_key(at));
            pack_value(client, json_object_iter_value(at), text);
        }
    } else if (json_is_array(value)) {
        msgpack_pack_array(packer, json_array_size(value));
        for (size_t i = 0; i < json_array_size(value); i++)
            pack_value(client, json_array_get(value, i), text);
    } else if (json_is_string(value)) {
        pfi_write_word(&client->output, json_string_value(value));
    } else if (json_is_number(value)) {
        pfi_integer integer;
        if (pfi_parse_integer(take_number(text), &integer))
            pfi_write_integer(&client->output, integer);
        else
            msgpack_pack_double(packer, json_number_value(value));
    } else if (json_is_boolean(value)) {
        pfi_write_flag(&client->output, json_is_true(value));
    } else {
        msgpack_pack_nil(packer);
    }
}

bool rpc_pack_argument(rpc_client *client, const char *word) {
    if (!pfi_text_valid((pfi_text){word, strlen(word)}))
        return RPC_FAIL(PF_ERROR_ARGUMENT, "an argument is not UTF-8");
    if (strncmp(word, "\xEF\xBB\xBF", 3) == 0 && word[3] && strchr("{[\"", word[3]))
        word += 3;
    json_error_t error;
    json_t *value = json_loads(word, JSON_OPTIONS, &error);
    if (value) {
        pack_value(client, value, &word);
        json_decref(value);
    } else if (*word && strchr("{[\"", *word)) {
        return RPC_FAIL(PF_ERROR_ARGUMENT, "'%.200s' is not JSON: %s", word, error.text);
    } else {
        pfi_write_word(&client->output, word);
    }
    return true;
}

/* A whole double keeps its point, since in an `any` it differs from the integer. */
static void print_real(double number, bool narrow, const char *quote) {
    char text[PFI_NUMBER_SIZE];
    if (narrow)
        pfi_format_float((float)number, text);
    else
        pfi_format_double(number, text);
    bool marked =
        isfinite(number) && !strpbrk(text, ".e") && (!narrow || (number == 0 && signbit(number)));
    quote = isfinite(number) ? quote : "\"";
    printf("%s%s%s%s", quote, text, marked ? ".0" : "", quote);
}

/* A key is always quoted. */
static void print_scalar(const msgpack_object *item, bool is_key) {
    const char *quote = is_key ? "\"" : "";
    switch (item->type) {
    case MSGPACK_OBJECT_STR:
    case MSGPACK_OBJECT_BIN:
        pfi_escape_json(pfi_packed_text(item), pfi_stream_sink(stdout));
        break;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        print_real(item->via.f64, item->type == MSGPACK_OBJECT_FLOAT32, quote);
        break;
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        printf("%s%" PRIu64 "%s", quote, item->via.u64, quote);
        break;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        printf("%s%" PRId64 "%s", quote, item->via.i64, quote);
        break;
    case MSGPACK_OBJECT_BOOLEAN:
        printf("%s%s%s", quote, item->via.boolean ? "true" : "false", quote);
        break;
    default:
        printf("%snull%s", quote, quote);
    }
}

typedef struct open_container {
    uint64_t members, printed;
    bool is_map;
} open_container;

/* Prints what goes before the next member, and tells whether that is a key. */
static bool start_member(open_container *parent) {
    bool is_key = parent->is_map && parent->printed % 2 == 0;
    if (parent->printed++ > 0)
        fputs(parent->is_map && !is_key ? ": " : ", ", stdout);
    return is_key;
}

bool rpc_print_json(pfi_text bytes) {
    pf_allocator allocator = pfi_allocator_or_default((pf_allocator){0});
    PFI_ARRAY(open_container) open = {0};
    pf_status status = PF_OK;
    for (msgpack_object item; status == PF_OK && pfi_packed_next(&bytes, &item);) {
        bool is_key = open.count > 0 && start_member(&open.items[open.count - 1]);
        open_container inner = {pfi_packed_members(&item), 0, item.type == MSGPACK_OBJECT_MAP};
        if (!inner.is_map && item.type != MSGPACK_OBJECT_ARRAY) {
            print_scalar(&item, is_key);
        } else if (is_key) {
            status = PFI_FAIL(PF_ERROR_FORMAT, "the answer has a map key that JSON cannot hold");
        } else {
            putchar(inner.is_map ? '{' : '[');
            status = PFI_PUSH(&allocator, &open, inner);
        }
        while (open.count > 0 &&
               open.items[open.count - 1].printed == open.items[open.count - 1].members)
            putchar(open.items[--open.count].is_map ? '}' : ']');
    }
    PFI_ARRAY_FREE(&allocator, &open);
    return status == PF_OK;
}
