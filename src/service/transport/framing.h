/* Finding where a MessagePack-RPC message ends in a stream, and the envelopes of our own. */
#ifndef PFI_FRAMING_H
#define PFI_FRAMING_H

#include "codec/codec.h"

typedef enum pfi_frame_state {
    PFI_FRAME_PARTIAL,
    PFI_FRAME_WHOLE,
    PFI_FRAME_TOO_LARGE,
    PFI_FRAME_FOREIGN /* no request or notification starts so */
} pfi_frame_state;

/* How far one message has been scanned; all zero before its first byte. Offsets are from there. */
typedef struct pfi_frame {
    pfi_scanner scanned;
    uint8_t part; /* of the envelope, that comes next */
    bool is_request;
    uint8_t id_at, id_size; /* the size is 0 until the id is known */
    size_t method_at, params_at;
} pfi_frame;

/* Goes on from where it stopped, so `bytes` is the same message with more of it. */
pfi_frame_state pfi_frame_scan(pfi_frame *frame, const char *bytes, size_t size, size_t limit);

#define PFI_ENVELOPE_SIZE (2 * PFI_MESSAGE_SIZE + 128)

/* It has room for any error, so that a client can be told that memory has run out. */
typedef struct pfi_envelope {
    size_t size;
    char bytes[PFI_ENVELOPE_SIZE];
} pfi_envelope;

/* All of a response but its result. `id` is packed, as the client sent it. */
void pfi_envelope_success(pfi_envelope *envelope, pfi_text id);
/* The last error as a response, or with an empty id as the notification "error". */
void pfi_envelope_failure(pfi_envelope *envelope, pfi_text id);

#endif
