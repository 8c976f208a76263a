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

/* The writer has all the room that it will need, so it never allocates. */
static pfi_writer *begin(pfi_envelope *envelope, pfi_text id) {
    pfi_writer *out = &envelope->writer;
    *out = (pfi_writer){.packer = {out, pfi_writer_append},
                        .bytes = {envelope->room, 0, sizeof envelope->room}};
    msgpack_pack_array(PFI_PACKER(out), id.length > 0 ? 4 : 3);
    msgpack_pack_int(PFI_PACKER(out),
                     id.length > 0 ? PFI_MESSAGE_RESPONSE : PFI_MESSAGE_NOTIFICATION);
    if (id.length > 0)
        pfi_writer_append(out, id.data, id.length);
    else
        pfi_write_word(out, "error");
    return out;
}

pfi_text pfi_envelope_success(pfi_envelope *envelope, pfi_text id) {
    pfi_writer *out = begin(envelope, id);
    msgpack_pack_nil(PFI_PACKER(out));
    return pfi_written(out);
}

/* A client may fail on a string that is not UTF-8, and a message can quote any bytes. */
static void mend_text(char *text) {
    size_t length = strlen(text);
    for (size_t at = 0;
         (at += pfi_text_valid_length((pfi_text){text + at, length - at})) < length;)
        text[at] = '?';
}

void pfi_describe_error(char message[PFI_DESCRIPTION_SIZE]) {
    const pf_error *error = pf_last_error();
    if (*error->file && error->line > 0)
        snprintf(message, PFI_DESCRIPTION_SIZE, "%s:%d:%d: %s", error->file, error->line,
                 error->column, error->message);
    else
        snprintf(message, PFI_DESCRIPTION_SIZE, "%s%s%s", error->file, *error->file ? ": " : "",
                 error->message);
    mend_text(message);
}

pfi_text pfi_envelope_failure(pfi_envelope *envelope, pfi_text id) {
    char message[PFI_DESCRIPTION_SIZE];
    pfi_describe_error(message);
    pfi_writer *out = begin(envelope, id);
    msgpack_pack_array(&out->packer, 2);
    pfi_write_word(out, pf_status_name(pfi_failure()));
    pfi_write_word(out, message);
    if (id.length > 0)
        msgpack_pack_nil(&out->packer);
    return pfi_written(out);
}
