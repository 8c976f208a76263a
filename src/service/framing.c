/* Scanning a stream for whole messages without allocating, and packing envelopes. */
#include "service/framing.h"

#include <msgpack.h>
#include <stdio.h>

enum {
    PART_ARRAY,
    PART_TYPE,
    PART_ID,
    PART_METHOD,
    PART_PARAMS
};
enum {
    TYPE_REQUEST,
    TYPE_RESPONSE,
    TYPE_NOTIFICATION
};

typedef enum family {
    INTEGER,
    BYTES,
    ARRAY,
    MAP,
    OTHER,
    UNUSED
} family;

/* An object starts with a byte, then a number of `width` bytes: its value or its length. */
typedef struct head {
    family family;
    unsigned width;
    uint64_t number; /* what the first byte adds to that */
} head;

static head read_first_byte(uint8_t first) {
    if (first < 0x80 || first >= 0xE0)
        return (head){INTEGER, 0, first};
    if (first < 0xA0)
        return (head){first < 0x90 ? MAP : ARRAY, 0, first & 0x0FU};
    if (first < 0xC0)
        return (head){BYTES, 0, first & 0x1FU};
    if (first < 0xC4)
        return (head){first == 0xC1 ? UNUSED : OTHER, 0, 0};
    if (first < 0xC7) /* bin */
        return (head){BYTES, 1U << (first - 0xC4), 0};
    if (first < 0xCA) /* ext, whose type follows its length */
        return (head){OTHER, 1U << (first - 0xC7), 1};
    if (first < 0xCC) /* float */
        return (head){OTHER, 0, 4U << (first - 0xCA)};
    if (first < 0xD4)
        return (head){INTEGER, 1U << (first & 3), 0};
    if (first < 0xD9) /* fixext */
        return (head){OTHER, 0, 1 + (1U << (first - 0xD4))};
    if (first < 0xDC) /* str */
        return (head){BYTES, 1U << (first - 0xD9), 0};
    return (head){first < 0xDE ? ARRAY : MAP, 2U << (first & 1), 0};
}

/* Notes a part of the envelope, whose head is from `at` to `end`. False if it has a wrong value.
 */
static bool take_part(pfi_frame *frame, uint64_t number, size_t at, size_t end) {
    switch (frame->part++) {
    case PART_ARRAY:
        frame->is_request = number == 4;
        return number == 3 || number == 4;
    case PART_TYPE:
        if (!frame->is_request)
            frame->part = PART_METHOD;
        return number == (frame->is_request ? TYPE_REQUEST : TYPE_NOTIFICATION);
    case PART_ID:
        frame->id_at = (uint8_t)at;
        frame->id_size = (uint8_t)(end - at);
        return true;
    default:
        frame->method_at = end;
        frame->params_at = end + (size_t)number;
        return true;
    }
}

pfi_frame_state pfi_frame_scan(pfi_frame *frame, const char *bytes, size_t size, size_t limit) {
    static const family expected[] = {ARRAY, INTEGER, INTEGER, BYTES};
    if (frame->size == 0)
        frame->pending = 1;
    while (frame->pending > 0 && frame->size < size) {
        size_t at = (size_t)frame->size;
        head next = read_first_byte((uint8_t)bytes[at]);
        bool in_envelope = frame->part < PART_PARAMS;
        if (in_envelope ? next.family != expected[frame->part] : next.family == UNUSED)
            return PFI_FRAME_FOREIGN;
        size_t end = at + 1 + next.width;
        if (end > size)
            return PFI_FRAME_PARTIAL;
        uint64_t number = 0;
        for (size_t i = at + 1; i < end; i++)
            number = number << 8 | (uint8_t)bytes[i];
        number += next.number;
        if (in_envelope && !take_part(frame, number, at, end))
            return PFI_FRAME_FOREIGN;
        frame->size = end;
        frame->pending--;
        if (next.family == ARRAY || next.family == MAP)
            frame->pending += next.family == MAP ? 2 * number : number;
        else if (next.family != INTEGER)
            frame->size += number;
        /* Each pending object takes a byte at least. The id is awaited, to address the refusal. */
        if (frame->part > PART_ID && frame->size + frame->pending > limit)
            return PFI_FRAME_TOO_LARGE;
    }
    return frame->pending == 0 && frame->size <= size ? PFI_FRAME_WHOLE : PFI_FRAME_PARTIAL;
}

static int append(void *context, const char *bytes, size_t size) {
    pfi_envelope *envelope = context;
    memcpy(envelope->bytes + envelope->size, bytes, size);
    envelope->size += size;
    return 0;
}

static void pack_string(msgpack_packer *packer, const char *string) {
    size_t length = strlen(string);
    msgpack_pack_str(packer, length);
    msgpack_pack_str_body(packer, string, length);
}

static msgpack_packer begin(pfi_envelope *envelope, pfi_text id) {
    msgpack_packer packer = {envelope, append};
    envelope->size = 0;
    msgpack_pack_array(&packer, id.length > 0 ? 4 : 3);
    msgpack_pack_int(&packer, id.length > 0 ? TYPE_RESPONSE : TYPE_NOTIFICATION);
    if (id.length > 0)
        append(envelope, id.data, id.length);
    else
        pack_string(&packer, "error");
    return packer;
}

void pfi_envelope_success(pfi_envelope *envelope, pfi_text id) {
    msgpack_packer packer = begin(envelope, id);
    msgpack_pack_nil(&packer);
}

/* A client may fail on a string that is not UTF-8, and a message can quote any bytes. */
static void mend_text(char *text) {
    size_t length = strlen(text);
    for (size_t at = 0;
         (at += pfi_text_valid_length((pfi_text){text + at, length - at})) < length;)
        text[at] = '?';
}

void pfi_envelope_failure(pfi_envelope *envelope, pfi_text id) {
    const pf_error *error = pf_last_error();
    char message[2 * PFI_MESSAGE_SIZE];
    if (*error->file && error->line > 0)
        snprintf(message, sizeof message, "%s:%d:%d: %s", error->file, error->line, error->column,
                 error->message);
    else
        snprintf(message, sizeof message, "%s%s%s", error->file, *error->file ? ": " : "",
                 error->message);
    mend_text(message);
    msgpack_packer packer = begin(envelope, id);
    msgpack_pack_array(&packer, 2);
    pack_string(&packer, pf_status_name(pfi_failure()));
    pack_string(&packer, message);
    if (id.length > 0)
        msgpack_pack_nil(&packer);
}
