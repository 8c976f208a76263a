/* Reading the head of an HTTP request. */
#ifndef PFI_REQUEST_H
#define PFI_REQUEST_H

#include "base/base.h"

/* A browser also sends the cookies of every other server on the machine. */
#define PFI_LONGEST_HEAD ((size_t)32 << 10)

/* Its texts lie in the input, and those of headers that are absent have null data. */
typedef struct pfi_request {
    pfi_text path; /* without its query */
    pfi_text host, origin, authorization;
    bool is_get, is_post, keep_alive;
    size_t head_size; /* 0 until all of the head has arrived */
    uint64_t body_size;
} pfi_request;

/* Reads from the start of the input, so it keeps nothing between calls. */
pf_status pfi_request_read(pfi_text input, pfi_request *request);

#endif
