/* Scanning a stream for whole messages without allocating, and packing envelopes. */
#include "service/transport/hub.h"

#include <stdio.h>

enum {
    PART_ARRAY,
    PART_TYPE,
    PART_ID,
    PART_METHOD,
    PART_PARAMS
};

/* Some clients write every integer as a signed one, and every string as a binary. */
static bool can_be_part(uint8_t part, pfi_family family) {
    switch (part) {
    case PART_ARRAY:
        return family == PFI_FAMILY_ARRAY;
    case PART_TYPE:
    case PART_ID:
        return family == PFI_FAMILY_UINT || family == PFI_FAMILY_INT;
    case PART_METHOD:
        return family == PFI_FAMILY_TEXT || family == PFI_FAMILY_BINARY;
    default:
        return family != PFI_FAMILY_UNUSED;
    }
}

/* Notes a part of the envelope, whose header is from `at` to `end`. False for a wrong value. */
static bool take_part(pfi_frame *frame, uint64_t number, size_t at, size_t end) {
    switch (frame->part++) {
    case PART_ARRAY:
        frame->is_request = number == 4;
        return number == 3 || number == 4;
    case PART_TYPE:
        if (!frame->is_request)
            frame->part = PART_METHOD;
        return number == (frame->is_request ? PFI_MESSAGE_REQUEST : PFI_MESSAGE_NOTIFICATION);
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
    pfi_scanner *scanned = &frame->scanned;
    if (scanned->size == 0)
        scanned->left = 1;
    while (scanned->left > 0 && scanned->size < size) {
        size_t at = (size_t)scanned->size;
        pfi_header next = pfi_scanner_step(scanned, bytes, size);
        if (!can_be_part(frame->part, next.family))
            return PFI_FRAME_FOREIGN;
        if (next.size == 0)
            return PFI_FRAME_PARTIAL;
        if (frame->part < PART_PARAMS && !take_part(frame, next.number, at, at + next.size))
            return PFI_FRAME_FOREIGN;
        /* Each object left takes a byte at least. The id is awaited, to address the refusal. */
        if (frame->part > PART_ID && scanned->size + scanned->left > limit)
            return PFI_FRAME_TOO_LARGE;
    }
    return scanned->left == 0 && scanned->size <= size ? PFI_FRAME_WHOLE : PFI_FRAME_PARTIAL;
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
    msgpack_pack_int(&packer, id.length > 0 ? PFI_MESSAGE_RESPONSE : PFI_MESSAGE_NOTIFICATION);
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
