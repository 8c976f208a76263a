/* A queue of bytes. All zero is an empty one. */
#ifndef PFI_QUEUE_H
#define PFI_QUEUE_H

#include "base/base.h"

/* The bytes from `start` on are yet to be used. */
typedef struct pfi_queue {
    PFI_ARRAY(char) bytes;
    size_t start;
} pfi_queue;

static inline size_t pfi_queue_size(const pfi_queue *queue) {
    return queue->bytes.count - queue->start;
}

/* Of one that has had bytes. */
static inline const char *pfi_queue_front(const pfi_queue *queue) {
    return queue->bytes.items + queue->start;
}

bool pfi_queue_add(const pf_allocator *allocator, pfi_queue *queue, const char *bytes,
                   size_t size);
/* Moves no more bytes than have been used, so that the work is linear. */
void pfi_queue_tidy(const pf_allocator *allocator, pfi_queue *queue);

#endif
